//! Tests on a synthetic ROM, whose expected values come from the independent program that made it.

mod container;
mod damage;
#[cfg(feature = "window")]
mod drawing;
mod gameplay;
mod graphics;
mod retail;
mod tracing;

use std::path::PathBuf;

use glam::Vec3;
use serde_json::Value as Json;
use tempfile::TempDir;

use crate::asset::scene::{Curve, Form, Mesh, Object};
use crate::asset::{Asset, Scene};
use crate::bytes::{Field, Value};
use crate::library::{Document, Node};
use crate::testing::{folder_of, in_repository, json, open};

const ROMS: [&str; 3] = ["island.z64", "moved.v64", "moved.n64"];
/// The expected values are rounded.
const TOLERANCE: f32 = 0.02;

fn sample(name: &str) -> PathBuf {
    let folder = if name == ROMS[0] { "assets/demo/pilotwings" } else { "tests/samples/pilotwings64" };
    in_repository(folder).join(name)
}

fn expected() -> Json {
    json(&sample("expected.json"))
}

fn island() -> Node {
    open(sample(ROMS[0]))
}

fn island_bytes() -> Vec<u8> {
    std::fs::read(sample(ROMS[0])).unwrap()
}

/// Opens bytes as a file. The folder must outlive the node.
fn open_bytes(name: &str, bytes: &[u8]) -> (Node, TempDir) {
    let folder = folder_of(&[(name, bytes)]);
    (open(folder.path().join(name)), folder)
}

/// Calls `check` for every asset of a type in every byte order, with what is expected of it.
fn for_each(file_type: &str, check: impl Fn(&Node, &Json)) {
    let expected = expected();
    for rom in ROMS {
        let folder = open(sample(rom)).at(file_type);
        assert_eq!(children(&folder).len(), items(&expected[file_type]).len());
        children(&folder).iter().zip(items(&expected[file_type])).for_each(|(node, it)| check(node, it));
    }
}

fn children(node: &Node) -> Vec<Node> {
    node.children(&Default::default()).unwrap()
}

fn items(json: &Json) -> &[Json] {
    json.as_array().unwrap()
}

fn number(json: &Json) -> usize {
    json.as_u64().unwrap() as usize
}

fn floats(json: &Json) -> Vec<f32> {
    json.as_f64().map_or_else(|| items(json).iter().flat_map(floats).collect(), |it| vec![it as f32])
}

#[track_caller]
fn assert_close(found: impl IntoIterator<Item = f32>, expected: &Json) {
    let (found, expected): (Vec<f32>, _) = (found.into_iter().collect(), floats(expected));
    let is_close =
        found.len() == expected.len() && found.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= TOLERANCE);
    assert!(is_close, "{found:?} is not {expected:?}");
}

#[track_caller]
fn assert_bounds(points: impl IntoIterator<Item = Vec3>, expected: &Json) {
    let points: Vec<Vec3> = points.into_iter().collect();
    let corners = [Vec3::min, Vec3::max].map(|extreme| points.iter().copied().reduce(extreme).unwrap());
    assert_close(corners.iter().flat_map(Vec3::to_array), expected);
}

/// The numbers in a field and below it.
fn numbers(field: &Field) -> Vec<f32> {
    field
        .value
        .as_f64()
        .map_or_else(|| field.children().iter().flat_map(|it| numbers(&it)).collect(), |it| vec![it as f32])
}

/// One member of each element of a list.
fn column(document: &Document, list: &str, member: &str) -> Vec<Field> {
    (0..document.field(list).children().len())
        .map(|index| document.field(&format!("{list}[{index}].{member}")))
        .collect()
}

fn scene(document: &Document) -> &Scene {
    let Asset::Scene(scene) = &document.asset else { panic!("no scene: {:?}", document.problems) };
    scene
}

fn rows(document: &Document) -> Vec<&[Value]> {
    let Asset::Table(table) = &document.asset else { panic!("no table: {:?}", document.problems) };
    table.rows.iter().map(|row| row.cells.as_slice()).collect()
}

fn curve(document: &Document) -> &Curve {
    let Form::Curve(curve) = &scene(document).objects[0].form else { panic!("no curve") };
    curve
}

/// The meshes in the groups whose names start so.
fn meshes<'a>(scene: &'a Scene, group: &str) -> Vec<(&'a Object, &'a Mesh)> {
    let grouped = scene.objects.iter().filter(|object| scene.groups[object.group].name.starts_with(group));
    grouped
        .filter_map(|object| if let Form::Mesh(mesh) = &object.form { Some((object, &**mesh)) } else { None })
        .collect()
}

fn triangle_count(meshes: &[(&Object, &Mesh)]) -> usize {
    meshes.iter().map(|(_, mesh)| mesh.triangles.len()).sum()
}

fn fact(document: &Document, label: &str) -> String {
    document.remarks.facts.iter().find(|fact| fact.label == label).unwrap().value.clone()
}

fn option(document: &Document, key: &str) -> String {
    document.remarks.options.iter().find(|option| option.key == key).unwrap().value.clone()
}

/// A FORM of plain chunks.
fn form(file_type: &[u8; 4], chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let chunk =
        |tag: &[u8; 4], payload: &[u8]| [&tag[..], &(payload.len() as u32).to_be_bytes(), payload].concat();
    let body = chunks.iter().flat_map(|(tag, payload)| chunk(tag, payload));
    chunk(b"FORM", &file_type.iter().copied().chain(body).collect::<Vec<_>>())
}
