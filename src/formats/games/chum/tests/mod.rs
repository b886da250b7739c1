//! Tests of the whole family, through the library as a user reaches it.

mod borrowing;
mod build;
mod damage;
mod discs;
mod expected;
mod leniency;
mod opening;
mod views;

use std::sync::Arc;

use crate::asset::scene::{Form, Mesh};
use crate::asset::{Asset, Scene};
use crate::bytes::{Problem, Severity};
use crate::library::Node;
use crate::testing::{in_repository, open};

/// A resource of the sample level.
fn geometry(name: &str) -> String {
    format!("LEVELS/LVL_COVE/3DNODEGEOMETRY/{name}")
}

fn sample_bytes(name: &str) -> Vec<u8> {
    std::fs::read(sample_path(name)).unwrap()
}

fn bytes_of(node: &Node) -> Vec<u8> {
    node.bytes().unwrap().all().read().unwrap().to_vec()
}

#[track_caller]
fn assert_reports(node: &Node, severity: Severity, words: &str) {
    let problems = &node.decoded().problems;
    let is_match = |it: &Problem| it.severity == severity && it.coded().contains(words);
    assert!(problems.iter().any(is_match), "no {severity} says {words:?}: {problems:?}");
}

#[track_caller]
fn assert_sound(node: &Node) {
    assert_eq!(node.problems_below(Severity::Warning), Vec::<String>::new());
}

fn sample_path(name: &str) -> std::path::PathBuf {
    let folder = if name.ends_with("GC") { "assets/demo/chum" } else { "tests/samples/chum" };
    in_repository(folder).join(name)
}

fn sample(name: &str) -> Node {
    open(sample_path(name))
}

fn scene_with(node: &Node, settings: &[(&str, &str)]) -> Scene {
    match &node.decoded_with(settings).asset {
        Asset::Scene(scene) => scene.clone(),
        _ => panic!("{node:?} is not a scene: {:?}", node.decoded().problems),
    }
}

fn scene(node: &Node) -> Scene {
    scene_with(node, &[])
}

fn first_mesh(scene: &Scene) -> Arc<Mesh> {
    let mut meshes = scene.objects.iter().filter_map(|object| match &object.form {
        Form::Mesh(mesh) => Some(mesh.clone()),
        _ => None,
    });
    meshes.next().unwrap()
}

fn fact(node: &Node, label: &str) -> Option<String> {
    node.decoded().remarks.facts.iter().find(|fact| fact.label == label).map(|fact| fact.value.clone())
}
