//! Real files, against what Kaitai's runtimes read with the published layouts.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::{find, load, number, pinned, with};
use crate::asset::Asset;
use crate::asset::scene::Form;
use crate::bytes::{Field, Severity, Value};
use crate::formats::layouts::Standing;
use crate::internals::promises::inspect;
use crate::jobs::Progress;
use crate::library::{Element, Node};
use crate::testing::{in_shared, json, open, settings, sha256};

fn real(path: &str) -> PathBuf {
    in_shared("samples/layouts/real").join(path)
}

/// Floats are read as text, because serde_json's own parser can be one bit off.
pub fn expected(path: &Path) -> Json {
    const FLOAT: &str = r#""type":"float","value":"#;
    let text = std::fs::read_to_string(path).unwrap();
    let quoted = text.split(FLOAT).enumerate().map(|(index, part)| match part.find([',', '}']) {
        Some(end) if index > 0 && !part.starts_with('"') => format!("\"{}\"{}", &part[..end], &part[end..]),
        _ => part.to_owned(),
    });
    serde_json::from_str(&quoted.collect::<Vec<_>>().join(FLOAT)).unwrap()
}

fn has_value(field: &Field, case: &Json, tolerance: f64) -> bool {
    let wanted = &case["value"];
    match (case["type"].as_str().unwrap(), &field.value) {
        ("int" | "enum" | "float", _) if let Some(number) = number(field) => {
            let wanted = wanted.as_f64().or_else(|| wanted.as_str()?.parse().ok()).unwrap();
            wanted.to_bits() == number.to_bits()
                || (wanted - number).abs() <= tolerance * wanted.abs().max(1.0)
        }
        ("float", value) => value.as_f64() == wanted.as_f64(),
        ("enum", _) if case["label"].as_str() != field.meaning.as_deref() => false,
        ("list", _) => {
            field.children().iter().map(|it| serde_json::to_value(it.value).unwrap()).collect::<Json>()
                == *wanted
        }
        ("int" | "enum" | "bool" | "str" | "stream", value) => {
            serde_json::to_value(value).unwrap() == *wanted
        }
        ("bytes", Value::Bytes(_)) => {
            let bytes = field.content().read().unwrap();
            case["sha256"]
                .as_str()
                .map_or_else(|| hex::encode(&bytes) == *wanted, |hash| sha256(&bytes) == hash)
        }
        ("length", Value::Text(text)) => text.chars().count() == *wanted,
        ("length", Value::Bytes(_)) => field.content().len == *wanted,
        ("length" | "array", _) => field.children().len() == *wanted,
        ("struct" | "same", value) => *value == Value::None && field.element_count().is_none(),
        _ => false,
    }
}

/// The fields that are not as `expected` lists them.
pub fn differences(node: &Node, expected: &[Json], tolerance: f64) -> Vec<String> {
    let document = node.decoded();
    let difference = |case: &Json| {
        let path = case["path"].as_str().unwrap();
        let field = find(&document, path);
        let is_right = match (case["type"].as_str().unwrap(), &field) {
            ("null", field) => field.is_none(),
            ("error", _) => document.problems.iter().any(|it| it.place.starts_with(path)),
            // Single bytes have no addresses of their own.
            (_, None) => {
                path.strip_suffix(']').and_then(|it| it.rsplit_once('[')).is_some_and(|(bytes, index)| {
                    let bytes = find(&document, bytes)
                        .filter(|it| it.is_leaf())
                        .map(|it| it.content().read().unwrap());
                    bytes.is_some_and(|bytes| bytes[index.parse::<usize>().unwrap()] == case["value"])
                })
            }
            (_, Some(field)) => {
                let (span, is_computed) = (&field.span, case["computed"] == true && !path.ends_with(']'));
                let is_placed = case["size"]
                    .as_u64()
                    .is_none_or(|size| size == span.len && (size == 0 || case["offset"] == span.start));
                has_value(field, case, tolerance) && if is_computed { span.len == 0 } else { is_placed }
            }
        };
        (!is_right)
            .then(|| format!("{field:?} ({:?} bytes), not {case}", field.as_ref().map(|it| it.span.len)))
    };
    expected.iter().filter_map(difference).collect()
}

#[test]
#[ignore = "reads ../shared"]
fn real_files_match_in_values_and_offsets() {
    let (index, mut wrong) = (json(&real("index.json")), Vec::new());
    for pair in index["pairs"].as_array().unwrap() {
        let path = |key: &str| real(pair[key].as_str().unwrap());
        let node = pinned(&open(path("file")), load(&path("ksy"), None, &[real("formats")]));
        let found = differences(&node, expected(&path("expected"))["fields"].as_array().unwrap(), 0.0);
        wrong.extend(found.iter().take(8).map(|it| format!("{}: {it:.300}", pair["file"])));
        let must_fail = !pair["error"].is_null() || pair["failing_instances"] != 0;
        let document = node.decoded();
        if (document.worst_problem() == Some(Severity::Error)) != must_fail {
            wrong.push(format!("{}: {:?}", pair["file"], document.problems.first()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(index["pairs"].as_array().unwrap().len(), 26);
}

fn with_example(file: &str, overlay: &str) -> Node {
    let layout = load(&in_shared("samples/layouts/examples").join(overlay), None, &[real("formats")]);
    with(&open(real(file)), Standing::Given, layout)
}

fn triangles(node: &Node) -> usize {
    let Asset::Scene(scene) = &node.decoded().asset else { panic!("{node:?} is no scene") };
    let Form::Mesh(mesh) = &scene.objects[0].form else { panic!("{node:?} has no mesh") };
    mesh.triangle_count()
}

#[test]
#[ignore = "reads ../shared"]
fn a_triangle_of_the_dog_leads_to_its_vertices() {
    let dog = with_example("quake_mdl/dog.mdl", "quake_mdl.overlay.yaml");
    assert_eq!(triangles(&dog), 367);
    let corner = dog.decoded().field("triangles[200].vertices[0]").value;
    for frame in ["0", "12"] {
        let trace =
            dog.trace(Element::Triangle(200), &settings(&[("frame", frame)]), &Progress::default()).unwrap();
        assert_eq!(
            trace.spot.field_text().unwrap(),
            format!("frames[{frame}].frames[0].vertices[{corner}].values")
        );
    }
    assert_eq!(dog.at("0").decoded().asset.raster().unwrap().frames.len(), 1);
}

#[test]
#[ignore = "reads ../shared"]
fn the_example_draws_the_solid_walls() {
    let walls = with_example("doom_wad/dm03.wad", "doom_wad.overlay.yaml").at("LINEDEFS");
    assert_eq!(triangles(&walls), 296);
    inspect(&walls);
}

#[test]
#[ignore = "reads ../shared"]
fn the_shipped_layouts_read_every_real_file_of_theirs_without_an_error() {
    for format in ["doom_wad", "quake_pak", "quake_mdl", "psx_tim"] {
        let files = open(real(format)).children(&Progress::default()).unwrap();
        for file in files.iter().filter(|file| !file.name().ends_with(".json")) {
            assert_eq!(
                (file.type_name(), file.problems_below(Severity::Error)),
                (format, Vec::new()),
                "{file:?}"
            );
        }
    }
    assert_eq!(triangles(&open(real("quake_mdl/dog.mdl"))), 367);
}
