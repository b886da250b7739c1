//! Every value of `expected.json`, which was computed without this code, in both byte orders.

use std::collections::BTreeMap;

use glam::{Mat4, Vec3};
use serde_json::{Value, json};

use super::*;
use crate::asset::scene::MarkerShape;
use crate::bytes::{self, Field, Trail, latin1};
use crate::formats::games::chum::types::Type;
use crate::jobs::Progress;
use crate::library::Coverage;
use crate::testing::{json, sha256};

fn assert_matches(found: &Value, expected: &Value, place: &str) {
    match (found, expected) {
        (Value::Number(found), Value::Number(expected)) if found.is_f64() || expected.is_f64() => {
            let (found, expected) = (found.as_f64().unwrap(), expected.as_f64().unwrap());
            assert!(
                (found - expected).abs() <= 0.001 + 0.0001 * expected.abs(),
                "{place}: {found} is not {expected}"
            );
        }
        (Value::Array(found), Value::Array(expected)) if found.len() == expected.len() => {
            found.iter().zip(expected).for_each(|(found, expected)| assert_matches(found, expected, place));
        }
        (Value::Object(found), Value::Object(expected)) if found.len() == expected.len() => {
            for (key, expected) in expected {
                assert_matches(
                    found.get(key).unwrap_or(&json!("missing")),
                    expected,
                    &format!("{place}.{key}"),
                );
            }
        }
        _ => assert_eq!(found, expected, "{place}"),
    }
}

/// A number, the name behind a hash, or a list of either.
fn plain(field: &Field) -> Value {
    match (&field.value, field.meaning.as_deref()) {
        (bytes::Value::None, _) => field.children().iter().map(|child| plain(&child)).collect(),
        (bytes::Value::Hex(_), Some("none")) => Value::Null,
        (bytes::Value::Hex(_), Some(name)) => json!(name),
        (value, _) => json!(value),
    }
}

fn bbox(points: impl IntoIterator<Item = Vec3>) -> Value {
    let (min, max) =
        points.into_iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), it| (min.min(it), max.max(it)));
    json!([min.to_array(), max.to_array()])
}

fn corners(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.triangles.iter().map(|triangle| triangle.map(|index| mesh.vertices[index as usize].position))
}

fn tally(names: impl IntoIterator<Item = String>) -> Value {
    let mut counts = BTreeMap::<String, usize>::new();
    names.into_iter().for_each(|name| *counts.entry(name).or_default() += 1);
    json!(counts)
}

/// `expected` only says where to sample, and which name a dangling reference has.
fn measure(node: &Node, expected: &Value) -> Value {
    let document = node.decoded();
    let get = |path: &str| plain(&document.field(path));
    let column = |path: &str, name: &str| -> Value {
        (0..document.field(path).children().len())
            .map(|index| get(&format!("{path}[{index}].{name}")))
            .collect()
    };
    let samples = |position: &dyn Fn(&Value) -> Vec3| -> Value {
        let mut samples = expected["samples"].clone();
        samples
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|it| it["position"] = json!(position(it).to_array()));
        samples
    };
    let step = |value: &Value, steps: f64| (value.as_f64().unwrap() * steps).round() as usize;
    match node.type_name() {
        "BITMAP" => {
            let picture = document.asset.raster().unwrap().frames[0].picture().unwrap().unwrap();
            let mut found = json!({"top_left": picture.pixels[0], "rgba_sha256": sha256(picture.as_bytes())});
            for key in ["width", "height", "format", "palette_format", "opacity", "filter"] {
                found[key] = get(&format!("header.{key}"));
            }
            found
        }
        "MESH" => {
            let mesh = first_mesh(&scene(node));
            json!({
                "positions": get("position_count"), "uvs": get("uv_count"), "normals": get("normal_count"),
                "strips": get("strip_count"), "triangles": mesh.triangles.len(), "materials": get("materials"),
                "triangles_per_material": mesh.batches.iter().map(|it| it.triangles.len()).collect::<Vec<_>>(),
                "collision_shapes": [get("sphere_count"), get("box_count"), get("cylinder_count")],
                "bbox": bbox(corners(&mesh).flatten()),
                "signed_volume": corners(&mesh).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum::<f32>(),
            })
        }
        "SURFACE" => {
            let mesh = first_mesh(&scene(node));
            let patch_of = |vertex| mesh.vertex_source.origin(vertex).unwrap().values[0].1.clone();
            let position = |sample: &Value| {
                let first = (0..)
                    .step_by(25)
                    .find(|vertex| patch_of(*vertex).parse().ok() == sample["patch"].as_u64());
                mesh.vertices[first.unwrap() + step(&sample["t"], 4.0) * 5 + step(&sample["s"], 4.0)].position
            };
            let materials = column("patches", "material");
            json!({
                "points": get("point_count"), "patches": get("patch_count"), "edges": get("edge_count"),
                "normals": get("normal_count"), "tail_bytes": document.field("tail").span.len,
                "triangles": mesh.triangles.len(), "bbox": bbox(corners(&mesh).flatten()),
                "area_vector": corners(&mesh).map(|[a, b, c]| (b - a).cross(c - a) / 2.0).sum::<Vec3>().to_array(),
                "patches_per_material": tally(materials.as_array().unwrap().iter().map(|it| it.as_str().unwrap().into())),
                "samples": samples(&position),
            })
        }
        "SPLINE" => {
            let scene = scene(node);
            let (Form::Curve(curve), Form::Marker(marker)) = (&scene.objects[0].form, &scene.objects[1].form)
            else {
                panic!()
            };
            let MarkerShape::Lines(polyline) = &marker.shape else { panic!() };
            json!({
                "points": curve.points.len(), "sections": get("section_count"), "length": get("length"),
                "closed": fact(node, "Shape").unwrap() == "a loop", "polyline_points": polyline.len() + 1,
                "bbox": bbox(polyline.as_flattened().iter().copied()),
                "samples": samples(&|it| curve.line[step(&it["section"], 20.0) + step(&it["t"], 20.0)].position),
            })
        }
        "NODE" => json!({"parent": get("parent"), "resource": get("resource"), "world": get("world")}),
        "MATERIAL" => json!({
            "colour": get("colour"), "emission": get("emission"), "uv_matrix": get("uv_matrix"),
            "flags_b": get("flags"), "texture": get("texture"), "reflection": get("reflection"),
        }),
        "MATERIALANIM" => {
            let names = [
                "texture", "scroll", "scale", "rotation", "colour", "emission", "alpha", "track_7",
                "track_8", "track_9",
            ];
            let tracks = names.map(|name| {
                let keys = format!("{name}.keys");
                let values = column(&keys, if name.starts_with("track") { "unknown_value" } else { "value" });
                let frames = column(&keys, "frame");
                frames
                    .as_array()
                    .unwrap()
                    .iter()
                    .zip(values.as_array().unwrap())
                    .map(|it| json!(it))
                    .collect::<Value>()
            });
            json!({"material": get("material"), "seconds": get("seconds"), "tracks": tracks})
        }
        "SOUND" => {
            let sound = document.asset.sound().unwrap();
            let pcm = sound.pcm().unwrap();
            let stored: Vec<u8> = pcm.iter().flat_map(|sample| sample.to_le_bytes()).collect();
            assert_eq!(sound.len, pcm.len());
            json!({"sample_rate": sound.rate, "samples": sound.len, "first_samples": pcm[..16], "pcm_sha256": sha256(stored)})
        }
        "TXT" | "USERDEFINE" => {
            let stored = node.bytes().unwrap().all().after(4).read().unwrap();
            let text = if let Asset::Text(text) = &document.asset { Some(&text.text) } else { None };
            assert!(text.is_none_or(|text| *text == latin1(&stored)));
            json!({"length": get("length"), "sha256": sha256(stored), "text": text})
        }
        "LOD" => json!({
            "parts": get("parts"), "animations": column("animations", "record"),
            "sounds": document.fields.find("sounds").map_or(json!([]), |_| column("sounds", "record")),
        }),
        "SKIN" => json!({
            "parts": get("parts"), "bones": column("bones", "name"),
            "animations": column("animation_table.animations", "record"),
        }),
        "ROTSHAPE" => {
            json!({"material": get("materials[0]"), "mode": get("mode"), "origin": get("origins[0]"), "corners": get("corners")})
        }
        "WARP" => {
            json!({"materials": get("materials"), "bbox": bbox(corners(&first_mesh(&scene(node))).flatten())})
        }
        "LIGHT" => json!({"colour": get("colour"), "direction": get("direction"), "ambient": get("ambient")}),
        "OMNI" => json!({"colour": get("colour"), "range": [get("inner_range"), get("outer_range")]}),
        "HFOG" => json!({"colour": get("colour"), "world": get("world")}),
        "COLLISIONVOL" => json!({"transform": get("transform"), "volume_type": get("volume_type")}),
        "CAMERA" => json!({"fov": get("field_of_view"), "target": get("target")}),
        "GAMEOBJ" => json!({"resources": column("prefabs", "resource")}),
        "MATERIALOBJ" => json!({"entries": get("materials")}),
        _ => json!({"opaque": fact(node, "Layout").as_deref() == Some("not known")}),
    }
}

fn measure_level(level: &Node) -> Value {
    let scene = scene(level);
    let group = |object: &crate::asset::scene::Object| scene.groups[object.group].name.as_str();
    let placed = scene
        .objects
        .iter()
        .filter(|it| !matches!(group(it), "Sky" | "Collision shapes"))
        .filter_map(|object| {
            let (_, record) = object.links.iter().rfind(|(name, _)| matches!(*name, "resource" | "part"))?;
            Some(level.library().node(record.as_str()).unwrap().type_name().to_owned())
        });
    let placed_corners = |world: Mat4, mesh: &Mesh| -> Vec<_> {
        corners(mesh).flatten().map(|it| world.transform_point3(it)).collect()
    };
    let drawn =
        scene.objects.iter().filter(|it| group(it) == "Geometry").flat_map(|object| match &object.form {
            Form::Mesh(mesh) => placed_corners(object.world_from_object, mesh),
            _ => Vec::new(),
        });
    let drawn: Vec<Vec3> = drawn.collect();
    json!({"placed": tally(placed), "triangles": drawn.len() / 3, "bbox": bbox(drawn)})
}

fn check_archive(name: &str) {
    let expected = &json(&sample_path("expected.json"))["archives"][name];
    let archive = sample(name);
    let (file, document) = (archive.bytes().unwrap(), archive.decoded());
    let nodes = archive.descendants(&Progress::default()).unwrap();
    let mut records: Vec<_> = nodes[1..].iter().filter(|node| node.bytes().is_some()).collect();
    let offset_of =
        |node: &Node| Trail::new(node.bytes().unwrap().all()).seen_from(file).hull().unwrap().start - 16;
    records.sort_by_key(|node| offset_of(node));
    let records = records.iter().zip(expected["records"].as_array().unwrap()).map(|(node, expected)| {
        let Value::Object(mut found) = measure(node, expected) else { panic!() };
        let common = json!({
            "name": fact(node, "Name"), "type": node.type_name(), "id": fact(node, "Id"), "offset": offset_of(node),
            "link": fact(node, "Link name").or_else(|| fact(node, "Name")), "size": node.size(),
            "payload_sha256": sha256(node.bytes().unwrap().all().read().unwrap()),
        });
        found.extend(common.as_object().unwrap().clone());
        assert_matches(&Value::Object(found.clone()), expected, node.name());
        found
    });
    let records: Vec<_> = records.collect();
    let names = fact(&archive, "Names").unwrap();
    let (name_count, name_file) = names.split_once(" in ").unwrap();
    let found = json!({
        "name_file": name_file, "names": name_count.parse::<usize>().unwrap(),
        "byte_order": if document.field("header.chunk_size").storage.to_string() == "u32be" { "big" } else { "little" },
        "file_size": file.len(), "sha256": sha256(file.all().read().unwrap()),
        "chunk_size": plain(&document.field("header.chunk_size")), "chunks": document.field("chunks").element_count(),
        "record_count": fact(&archive, "Records").unwrap().parse::<usize>().unwrap(),
        "type_counts": tally(records.iter().map(|it| it["type"].as_str().unwrap().to_owned())),
        "scene": archive.child("level").unwrap().map(|level| measure_level(&level)),
        "records": records,
    });
    assert_matches(&found, expected, name);
    assert_sound(&archive);
    let mut coverage = Coverage::default();
    nodes.iter().for_each(|node| coverage += Coverage::of(node, &node.decoded()));
    assert_eq!((coverage.unread, coverage.total()), (0, file.len()));
}

#[test]
fn the_gamecube_archive_matches() {
    check_archive("COVE.DGC");
}

#[test]
fn the_ps2_archive_matches() {
    check_archive("COVE.DPS");
}

#[test]
fn the_level_matches_in_little_endian() {
    check_archive("SWAPPED.DPS");
}

#[test]
fn type_ids_are_those_of_real_files() {
    assert_eq!(Type::ALL.len(), 28);
    assert_eq!([Type::World as u32, Type::Skel as u32], [0xCD23_D3F3, 0x7657_AB8A]);
}
