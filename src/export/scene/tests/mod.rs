mod looks;
mod reading;
mod structure;

use std::process::Command;
use std::sync::Arc;

use glam::{Mat4, Vec3, Vec4};
use serde_json::{Value, json};

use super::{obj, points};
use crate::asset::scene::samples::*;
use crate::asset::scene::*;
use crate::asset::{Asset, Kind};
use crate::bytes::Result;
use crate::jobs::Progress;
use crate::testing;

fn glb(scene: &Scene, extras: bool) -> Result<Vec<u8>> {
    super::glb(scene, &"game/scene".into(), extras)
}

fn document(file: &[u8]) -> Value {
    let length = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    serde_json::from_slice(&file[20..20 + length]).unwrap()
}

/// Every triangle that a reader would draw, counting each instance.
fn triangles_in(document: &Value) -> u64 {
    let index = |value: &Value| value.as_u64().map(|it| it as usize);
    let meshes = document["nodes"].as_array().unwrap().iter().filter_map(|node| index(&node["mesh"]));
    let primitives = meshes.flat_map(|mesh| document["meshes"][mesh]["primitives"].as_array().unwrap());
    let accessors = primitives.filter_map(|primitive| index(&primitive["indices"]));
    accessors.map(|accessor| document["accessors"][accessor]["count"].as_u64().unwrap() / 3).sum()
}

fn triangles_of(scene: &Scene) -> u64 {
    let count = |object: &Object| if let Form::Mesh(mesh) = &object.form { mesh.triangles.len() } else { 0 };
    scene.content().map(count).sum::<usize>() as u64
}

/// Z up: a square and a child that shares it, a path, and a sky.
fn village() -> Scene {
    let mesh = Form::from(square(textured(1, &[RED])));
    let mut scene = Scene::new(Up::Z)
        .with(Purpose::Content, Vec3::new(0.0, 0.0, 5.0), mesh.clone())
        .with(Purpose::Content, Vec3::new(1.0, 0.0, 5.0), mesh)
        .with(Purpose::Content, Vec3::X, path(&[Vec3::ZERO, Vec3::new(1.0, 2.0, 3.0)]))
        .with(Purpose::Backdrop, Vec3::ZERO, square(plain(BLUE)));
    scene.objects[1].parent = Some(0);
    scene
}

/// Everything that glTF forbids.
fn awkward() -> Scene {
    let mut torn = square(Material { colour: Vec4::new(7.0, -1.0, f32::NAN, 2.0), ..textured(1, &[RED]) });
    torn.vertices.iter_mut().for_each(|vertex| vertex.normal = Vec3::splat(3.0));
    torn.vertices[1].position.x = f32::NAN;
    torn.vertices[2].uv.x = f32::INFINITY;
    let mut empty = square(plain(RED));
    (empty.batches, empty.triangles) = Default::default();
    let mut scene = Scene::of_squares([(0.0, plain(RED)), (1.0, plain(RED)), (2.0, plain(RED))])
        .with(Purpose::Content, Vec3::ZERO, torn)
        .with(Purpose::Content, Vec3::ZERO, empty)
        .with(Purpose::Content, Vec3::NAN, square(plain(RED)))
        .with(Purpose::Content, Vec3::ZERO, path(&[Vec3::ZERO, Vec3::NAN]));
    scene.objects[0].world_from_object = Mat4::from_scale(Vec3::new(1.0, 0.0, 1.0));
    scene.objects[1].world_from_object =
        Mat4::from_scale(Vec3::new(3.0, 1.0, 1.0)) * Mat4::from_rotation_z(0.5);
    scene.objects[2].world_from_object = Mat4::from_scale(Vec3::NEG_ONE);
    scene.objects[2].parent = Some(0);
    scene.objects[0].name = "two\nf 1 2 3".into();
    scene
}

fn demo_scenes() -> Vec<(String, Scene)> {
    let nodes = testing::open("demo:").descendants(&Progress::default()).unwrap();
    let scenes = nodes.into_iter().filter(|node| node.kind() == Kind::Scene);
    let decoded = scenes.map(|node| match &node.decoded().asset {
        Asset::Scene(scene) => (node.address().to_string(), scene.clone()),
        _ => panic!("{node:?} gives no scene"),
    });
    decoded.collect()
}

#[test]
fn gltf_keeps_hierarchy_and_instances_and_stands_upright() {
    let found = document(&glb(&village(), false).unwrap());
    let nodes = &found["nodes"];
    let root = glam::Quat::from_array(serde_json::from_value(nodes[0]["rotation"].clone()).unwrap());
    assert!((root * Vec3::Z).abs_diff_eq(Vec3::Y, 1e-6));
    let extras = json!({ "address": "game/scene" });
    assert_eq!(
        nodes[2],
        json!({ "translation": [0.0, 0.0, 5.0], "name": "object 0", "mesh": 0, "children": [3], "extras": extras })
    );
    assert_eq!(
        nodes[3],
        json!({ "translation": [1.0, 0.0, 0.0], "name": "object 1", "mesh": 0, "extras": extras })
    );
    assert_eq!(found["meshes"][1]["primitives"][0]["mode"], 3);
    assert_eq!((triangles_in(&found), found["images"].as_array().unwrap().len()), (4, 1));
    assert_eq!(triangles_in(&document(&glb(&village(), true).unwrap())), 6);
}

#[test]
fn equal_parts_are_written_alike_whether_or_not_they_are_shared() {
    let new_mesh = |colour| Form::from(square(textured(1, &[colour])));
    let of = |[first, second]: [Form; 2]| {
        Scene::new(Up::Y).with(Purpose::Content, Vec3::ZERO, first).with(Purpose::Content, Vec3::X, second)
    };
    let files = |scene: Scene| (glb(&scene, false).unwrap(), obj(&scene, "a", false).unwrap());
    let mesh = new_mesh(RED);
    assert!(files(of([mesh.clone(), mesh])) == files(of([RED, RED].map(new_mesh))));
    let (different, _) = files(of([RED, BLUE].map(new_mesh)));
    assert_eq!(document(&different)["images"].as_array().unwrap().len(), 2);
}

#[test]
fn a_sheared_or_flattened_placement_goes_into_the_vertices() {
    let found = document(&glb(&awkward(), false).unwrap());
    assert_eq!(triangles_in(&found), 7);
    assert_eq!(found["accessors"][0]["max"], json!([1.0, 0.0, 0.0]));
}

#[test]
fn obj_places_each_copy_with_y_up() {
    let files = obj(&village(), "village", false).unwrap();
    let names: Vec<_> = files.iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["village.obj", "village.mtl", "village_0.png"]);
    let [text, materials] = [0, 1].map(|file| str::from_utf8(&files[file].1).unwrap());
    for line in
        ["mtllib village.mtl", "v -1 5 1", "v 2 5 -1", "vt 0 0", "f 5/5 7/7 8/8", "v 2 3 -2", "l 9 10"]
    {
        assert!(text.lines().any(|it| it == line), "no {line} in {text}");
    }
    assert!(materials.contains("map_Kd -clamp on village_0.png"));

    let text = String::from_utf8(obj(&awkward(), "awkward", false).unwrap().remove(0).1).unwrap();
    assert_eq!(text.lines().filter(|line| line.starts_with("f ")).count(), 7);
    assert!(!text.contains("NaN") && !text.contains("inf"));
}

#[test]
fn points_stay_in_the_games_coordinates() {
    let mut scene = village();
    let Form::Curve(curve) = &mut scene.objects[2].form else { panic!() };
    Arc::get_mut(curve).unwrap().points[0].angles = Some([370.0, -5.5, 0.0]);
    let table = points(&scene);
    assert_eq!(table.columns[11..], ["heading", "pitch", "roll"]);
    assert_eq!(
        table.rows[0].cells[11..].iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["370.0", "-5.5", "0.0"]
    );
    let cells: Vec<_> = table.rows[1].cells.iter().map(ToString::to_string).collect();
    assert_eq!(cells, ["1", "object 2", "1.0", "2.0", "2.0", "3.0", "", "", "", "", "", "", "", ""]);
}

#[test]
#[ignore = "needs `npm ci` in tests/gltf"]
fn the_khronos_validator_accepts_every_scene() {
    let demo = demo_scenes();
    for family in ["pilotwings", "chum"] {
        assert!(demo.iter().any(|(address, _)| address.contains(family)), "no scene of {family}");
    }
    for (address, scene) in &demo {
        assert_eq!(triangles_in(&document(&glb(scene, false).unwrap())), triangles_of(scene), "{address}");
    }
    let built = [
        ("village", village()),
        ("awkward", awkward()),
        ("empty", Scene::default()),
        ("windmill", structure::windmill()),
        ("puppet", structure::puppet()),
    ];
    let scenes: Vec<_> =
        built.map(|(name, scene)| (name.to_owned(), scene)).into_iter().chain(demo).collect();
    let folder = tempfile::TempDir::new().unwrap();
    for (name, scene) in &scenes {
        for extras in [false, true] {
            let name = format!("{}.{extras}.glb", name.replace(['/', ':', '>'], "_"));
            std::fs::write(folder.path().join(name), glb(scene, extras).unwrap()).unwrap();
        }
    }
    let script = testing::in_repository("tests/gltf/validate.mjs");
    let output = Command::new("node").arg(script).arg(folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), format!("validated {}", scenes.len() * 2));
}
