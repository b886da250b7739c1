//! The keys, and picking in both directions.

use std::sync::Arc;

use super::{codes, read};
use crate::asset::scene::{Form, Mesh};
use crate::asset::{Asset, Kind, Picture, Settings};
use crate::bytes::{Ranges, Trail};
use crate::internals::promises::inspect;
use crate::jobs::Progress;
use crate::library::check::check;
use crate::library::{Document, Element, Filter, Node};

pub fn picture(document: &Document) -> Arc<Picture> {
    document.asset.raster().unwrap().frames[0].picture().unwrap().unwrap()
}

fn form(document: &Document) -> Form {
    let Asset::Scene(scene) = &document.asset else { panic!("no scene: {:?}", document.problems) };
    scene.objects[0].form.clone()
}

pub fn mesh(document: &Document) -> Arc<Mesh> {
    let Form::Mesh(mesh) = form(document) else { panic!("no mesh") };
    mesh
}

/// The element's field, and its bytes in the file.
fn traced(node: &Node, element: Element) -> (String, Ranges) {
    let trace = node.trace(element, &Settings::new(), &Progress::default()).unwrap();
    (trace.spot.field_text().unwrap(), trace.trail.seen_from(node.bytes().unwrap()))
}

#[test]
fn a_pixel_leads_through_flip_stride_and_decompression_to_its_literal_and_back() {
    let body = "seq: [{id: colours, size: 6}, {id: pixels, size-eos: true, process: yaz0}]
-picture: {data: pixels, format: index8, width: 2, stride: 3, flip: true, transparent: 1, palette: {data: colours, format: r5g6b5le}}";
    let packed = [b"Yaz0\0\0\0\x05".as_slice(), &[0; 8], &[0xF8, 0, 1, 9, 2, 0]].concat();
    let node = read(body, &[&[0x00, 0xF8, 0xE0, 0x07, 0x1F, 0x00], packed.as_slice()].concat());
    let picture = picture(&node.decoded());
    assert_eq!(picture.pixels, [[0, 0, 255, 255], [255, 0, 0, 255], [255, 0, 0, 255], [0, 255, 0, 0]]);
    assert_eq!(
        traced(&node, Element::Pixel { frame: 0, x: 0, y: 0 }),
        ("pixels".into(), [22..23, 26..27].into_iter().collect())
    );
    assert_eq!(picture.source.elements(&Trail::new(node.bytes().unwrap().span(24, 1))), (3..4).into());
    inspect(&node);
}

#[test]
fn frames_meet_at_their_hotspots_and_a_failure_keeps_those_before_it() {
    let body = "seq: [{id: frames, type: frame, repeat: eos}]
types: {frame: {seq: [{id: x, type: u1}, {id: width, type: u1}, {id: pixels, size: width}]}}
-picture: {for: {f: frames}, data: f.pixels, format: grey8, width: f.width, hotspot: [f.x, 0]}";
    let node = read(body, &[0, 2, 1, 1, 2, 3, 1, 1, 1, 0, 0]);
    let document = node.decoded();
    let raster = document.asset.raster().unwrap();
    assert_eq!((node.kind(), raster.canvas.x, codes(&node)), (Kind::Sprite, 4, vec!["layout.picture.size"]));
    assert_eq!(raster.frames.iter().map(|frame| frame.area.at.x).collect::<Vec<_>>(), [2, 0]);
}

const POINTS: &str = "seq:
  - {id: scale, type: u1}
  - {id: points, type: point, repeat: expr, repeat-expr: 4}
  - {id: runs, type: run, repeat: eos}
types:
  point: {seq: [{id: x, type: u1}, {id: y, type: u1}]}
  run: {seq: [{id: corners, type: u1, repeat: expr, repeat-expr: 4}]}
";
const POINT_BYTES: [u8; 17] = [2, 0, 0, 1, 0, 0, 1, 1, 1, 0, 1, 2, 3, 3, 2, 1, 0];

fn with_topology(topology: &str) -> Node {
    let position = "['points[i].x * scale', 'points[i].y * scale', 0]";
    read(
        &format!(
            "{POINTS}-mesh: {{for: {{r: runs, i: r.corners}}, position: {position}, topology: {topology}}}"
        ),
        &POINT_BYTES,
    )
}

#[test]
fn strips_and_fans_restart_with_the_outermost_loop() {
    let triangles = |topology| mesh(&with_topology(topology).decoded()).triangles.clone();
    assert_eq!(triangles("triangles"), [[0, 1, 2], [3, 4, 5]]);
    assert_eq!(triangles("strip"), [[0, 1, 2], [2, 1, 3], [4, 5, 6], [6, 5, 7]]);
    assert_eq!(triangles("fan"), [[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]]);
}

#[test]
fn a_triangle_is_the_fields_that_its_expressions_read() {
    let node = with_topology("strip");
    assert_eq!(
        traced(&node, Element::Triangle(1)),
        ("points[2]".into(), [3..9, 10..13].into_iter().collect())
    );
    let triangles_of = |offset| {
        mesh(&node.decoded()).triangle_source.elements(&Trail::new(node.bytes().unwrap().span(offset, 1)))
    };
    assert_eq!(triangles_of(1), [0..1, 3..4].into_iter().collect());
    assert_eq!(triangles_of(0), (0..4).into());
}

#[test]
fn a_path_point_leads_through_a_value_instance() {
    let body = "seq: [{id: points, type: point, repeat: eos}]
types: {point: {seq: [{id: raw, type: s1}, {id: t, type: u1}], instances: {x: {value: raw / 2.0}}}}
-path: {for: {p: points}, position: [p.x, 0, 0], time: p.t}";
    let node = read(body, &[1, 0, 0xFD, 5]);
    let Form::Curve(curve) = form(&node.decoded()) else { panic!("no curve") };
    assert_eq!((curve.line[1].position.x, curve.line[1].time), (-1.5, 5.0));
    assert_eq!(traced(&node, Element::Point(1)), ("points[1]".into(), (2..4).into()));
}

#[test]
fn only_coordinates_that_are_stored_as_they_stand_can_be_dragged() {
    let node =
        read(&format!("{POINTS}-path: {{for: {{p: points}}, position: [p.y, p.x * 2, p.x]}}"), &POINT_BYTES);
    let Form::Curve(curve) = form(&node.decoded()) else { panic!("no curve") };
    let handle = curve.source.origin(1).unwrap().handle.unwrap();
    let moved: Vec<_> =
        handle.coordinates.iter().map(|it| (handle.base.start as i64 + it.offset, it.gradient)).collect();
    assert_eq!(moved, [(4, glam::Vec3::X), (3, glam::Vec3::Z)]);
}

#[test]
fn a_sound_has_channels_and_a_loop() {
    let node = read(
        "seq: [{id: s, size-eos: true}]\n-sound: {data: s, format: s2be, rate: 8000, channels: 2, loop: 1}",
        &[0, 1, 0, 2, 0, 3, 255, 255],
    );
    let sound = node.decoded().asset.sound().unwrap().clone();
    assert_eq!((sound.pcm().unwrap(), sound.loop_range), (vec![1, 2, 3, -1], Some(1..2)));
    assert_eq!(traced(&node, Element::Sample(1)).1, (4..8).into());
}

#[test]
fn a_table_takes_named_columns_and_a_filter() {
    let node = read(
        &format!(
            "{POINTS}-table: {{for: {{p: points}}, if: p.y == 1, columns: {{n: _index, twice: p.x * 2}}}}"
        ),
        &POINT_BYTES,
    );
    let Asset::Table(table) = &node.decoded().asset else { panic!("no table") };
    assert_eq!(
        (&table.columns, &table.rows[1].cells),
        (&vec!["n".into(), "twice".into()], &vec![3.into(), 2.into()])
    );
    assert_eq!(table.rows[1].span.as_ref().unwrap().range(), 7..9);
}

#[test]
fn listed_bytes_go_to_the_registry_and_are_counted_once() {
    let body = "seq: [{id: files, type: file, repeat: eos}]
types: {file: {seq: [{id: name, type: strz}, {id: len, type: u1}, {id: body, size: len}]}}
-files: {for: {f: files}, name: f.name, data: f.body}";
    let node = read(body, b"../a/b.txt\0\x0Cplain words\n\0\x01\x01");
    assert_eq!((node.at("__/a/b.txt").kind(), node.at("_").size()), (Kind::Text, Some(1)));
    let coverage =
        check(&[node], &Filter::default(), &Settings::new(), &Progress::default()).unwrap().coverage;
    assert_eq!((coverage.total(), coverage.by_layouts, coverage.unread), (27, 14, 1));
}
