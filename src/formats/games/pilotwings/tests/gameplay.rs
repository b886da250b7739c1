//! Paths, missions, text and sound against their expected values.

use glam::Quat;
use serde_json::json;

use super::*;
use crate::asset::scene::{MarkerShape, Purpose};
use crate::bytes::Reader;
use crate::formats::games::pilotwings::container::form::Stored;
use crate::formats::games::pilotwings::gameplay::spline::{Spline, Tangents};
use crate::testing::sha256;

fn positions(curve: &Curve) -> impl Iterator<Item = Vec3> {
    curve.points.iter().map(|point| point.pose.position)
}

fn pose(angles: &[f32]) -> Quat {
    Quat::from_rotation_z(angles[0]) * Quat::from_rotation_x(angles[1]) * Quat::from_rotation_y(angles[2])
}

/// The markers whose bytes lie in a chunk.
fn markers<'a>(document: &'a Document, tag: &str) -> Vec<&'a Object> {
    let chunk = document.field(tag).span;
    scene(document)
        .objects
        .iter()
        .filter(|it| it.origin.as_ref().is_some_and(|origin| chunk.contains(&origin.focus)))
        .collect()
}

fn assert_objects(document: &Document, expected: &Json) {
    for (tag, records) in expected.as_object().unwrap() {
        assert_eq!(document.field(&format!("{tag}.records")).children().len(), items(records).len());
        let placed: Vec<&Json> = items(records).iter().filter(|it| !it.is_null()).collect();
        let found = markers(document, tag);
        assert!(found.iter().all(|it| scene(document).groups[it.group].purpose == Purpose::Guide));
        assert_close(
            found.iter().flat_map(|it| it.world_from_object.w_axis.truncate().to_array()),
            &json!(placed),
        );
    }
}

#[test]
fn flights_match_and_find_their_island() {
    for_each("PDAT", |node, expected| {
        let document = node.decoded();
        let curve = curve(&document);
        assert_eq!(curve.points.len(), expected["samples"]);
        assert_close(numbers(&document.field("PHDR.rate")), &expected["rate"]);
        assert_close([curve.points[1].pose.time * curve.points.len() as f32], &expected["seconds"]);
        assert_eq!(fact(&document, "Controller readings"), expected["input_packets"].to_string());
        assert_bounds(positions(curve), &expected["bbox"]);
        for (sample, expected) in expected["poses"].as_object().unwrap() {
            let (found, expected) = (curve.points[sample.parse::<usize>().unwrap()].pose, floats(expected));
            assert_close(found.position.to_array(), &json!(expected[..3]));
            assert!(found.rotation.unwrap().angle_between(pose(&expected[3..])) < 0.01);
        }
        let test = &expected["class_vehicle_test"];
        assert_eq!(option(&document, "terrain"), if test.is_null() { "none" } else { "0" });
        assert_eq!(meshes(scene(&document), "Terrain").is_empty(), test.is_null());
        if !test.is_null() {
            assert_close(
                ["class", "vehicle", "test"]
                    .iter()
                    .flat_map(|it| numbers(&document.field(&format!("RHDR.mission.{it}")))),
                test,
            );
            assert!(document.field("RHDR.mission").link.unwrap().as_str().ends_with("UPWT/0"));
        }
    });
}

#[test]
fn splines_match_in_each_tangent_mode() {
    for_each("SPTH", |node, expected| {
        let mode = expected["mode"].as_str().unwrap();
        assert_eq!(option(&node.decoded(), "tangents") == "velocity", mode == "velocity");
        let document = node.decoded_with(&[("tangents", mode)]);
        for (track, count) in expected["key_counts"].as_object().unwrap() {
            assert_close(
                numbers(&document.field(&format!("SCP{}.key_count", track.replace('#', "_")))),
                count,
            );
        }
        let keys = curve(&document).points.iter().map(|it| it.pose);
        assert_close(
            keys.flat_map(|it| [it.time, it.position.x, it.position.y, it.position.z]),
            &expected["keys"],
        );

        let stored = Stored::form(node.bytes().unwrap().clone(), *b"SPTH");
        let spline = Spline::read(&mut Reader::silent(&stored.layer), &stored).unwrap();
        let tangents = match mode {
            "eased" => Tangents::Eased,
            "chord" => Tangents::Chord,
            _ => Tangents::Velocity,
        };
        for (time, position) in expected["positions"].as_object().unwrap() {
            assert_close(spline.pose(time.parse().unwrap(), tangents).position.to_array(), position);
        }
        assert!(
            curve(&document).line.iter().all(|it| it.position == spline.pose(it.time, tangents).position)
        );
    });
}

#[test]
fn keyframed_motion_matches() {
    for_each("3VUE", |node, expected| {
        let document = node.decoded();
        let curve = curve(&document);
        assert_eq!(curve.points.len(), expected["keys"]);
        assert_close(numbers(&document.field("COMM.model")), &expected["model"]);
        assert_bounds(positions(curve), &expected["bbox"]);
        assert_close(curve.points[10].pose.position.to_array(), &expected["key10_position"]);
        assert_close(
            (curve.points[10].pose.rotation.unwrap() * Vec3::Y).to_array(),
            &expected["key10_forward"],
        );
    });
}

#[test]
fn missions_and_island_objects_match() {
    for_each("UPWL", |node, expected| assert_objects(&node.decoded(), &expected["objects"]));
    for_each("UPWT", |node, expected| {
        let document = node.decoded();
        let field = |name: &str| numbers(&document.field(&format!("COMM.{name}")));
        assert_eq!(node.caption().unwrap(), format!("{} · Island Tour 1", expected["id"].as_str().unwrap()));
        let stated = json!([expected["class_vehicle_test"], expected["level"], expected["weather"]]);
        assert_close(["class", "vehicle", "test", "level", "weather"].into_iter().flat_map(field), &stated);
        assert_eq!(option(&document, "sky"), ["2", "3", "4", "2", "5", "6"][number(&expected["weather"])]);
        assert_objects(&document, &expected["objects"]);
        for (index, ring) in items(&expected["rings"]).iter().enumerate() {
            let field = |name: &str| numbers(&document.field(&format!("RNGS.records[{index}].{name}")));
            assert_close(field("kind"), &ring["kind"]);
            assert_close(
                field("unlocks").into_iter().take(field("unlock_count")[0] as usize),
                &ring["unlocks"],
            );
            let object = markers(&document, "RNGS")[index];
            let Form::Marker(marker) = &object.form else { panic!("no marker") };
            let wanted = [7.5, 10.0, 12.5, 17.5, 25.0][number(&ring["size"])];
            assert!(matches!(marker.shape, MarkerShape::Ring { axis: Vec3::Y, radius } if radius == wanted));
            let radians: Vec<f32> = floats(&ring["angles"]).into_iter().map(f32::to_radians).collect();
            assert!(Quat::from_mat4(&object.world_from_object).angle_between(pose(&radians)) < 0.01);
        }
    });
}

#[test]
fn text_matches() {
    for_each("ADAT", |node, expected| {
        let document = node.decoded();
        let lines = rows(&document)
            .into_iter()
            .map(|row| (row[0].to_string(), json!({"text": row[1], "bold": row[2]})));
        assert_eq!(Json::Object(lines.collect()), *expected);
    });
}

#[test]
fn sounds_match() {
    for_each("UVSX", |node, bank| {
        assert_eq!(children(node).len(), items(&bank["sounds"]).len());
        for (node, expected) in children(node).iter().zip(items(&bank["sounds"])) {
            let document = node.decoded();
            let sound = document.asset.sound().unwrap();
            assert_eq!(node.type_name() == "VADPCM", expected["type"] == "vadpcm");
            assert_eq!(json!([sound.rate, sound.len]), json!([bank["sample_rate"], expected["samples"]]));
            assert_eq!(json!(sound.loop_range.clone().map(|it| [it.start, it.end])), expected["loop"]);
            let bytes: Vec<u8> = sound.pcm().unwrap().into_iter().flat_map(i16::to_le_bytes).collect();
            assert_eq!(sha256(bytes), expected["pcm_s16le_sha256"]);
        }
    });
}
