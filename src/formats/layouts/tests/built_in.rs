//! Which layout reads what, and layouts inside the built-in games.

use super::{in_memory, layout, with};
use crate::asset::Kind;
use crate::bytes::Role;
use crate::formats::layouts::{Layouts, Standing};
use crate::internals::promises::inspect;
use crate::jobs::Progress;
use crate::library::{Coverage, Node, Selector};
use crate::testing::{folder_of, open};

fn first_of_type(archive: &str, type_name: &str) -> Node {
    open(archive)
        .descendants(&Progress::default())
        .unwrap()
        .into_iter()
        .find(|it| it.type_name() == type_name)
        .unwrap()
}

fn coverage(node: &Node) -> Coverage {
    Coverage::of(node, &node.decoded())
}

#[test]
fn an_extension_claims_a_file_only_with_a_checked_first_field() {
    let folder = folder_of(&[
        (
            "checked.ksy",
            b"meta: {id: checked, file-extension: [pak, dat]}\nseq: [{id: magic, contents: [1, 2]}]",
        ),
        ("loose.KSY", b"meta: {id: loose, file-extension: dat}\nseq: [{id: any, size: 2}]"),
        ("broken.ksy", b"meta: ["),
    ]);
    let top = in_memory(&[("a.DAT", &[1, 2]), ("b.dat", &[1, 3]), ("c.bin", &[1, 2]), ("d.dat", &[0, 0])]);
    let mut layouts = Layouts::clone(top.library().layouts());
    layouts.install(folder.path());
    let library = top.library().with_layouts(layouts);
    library.open_as(Selector::Name("d.dat".into()), Some("layout:loose")).unwrap();
    let types = ["a.DAT", "b.dat", "c.bin", "d.dat"]
        .map(|name| library.current(&top).unwrap().at(name).type_name().to_owned());
    assert_eq!(types, ["checked", "unknown", "unknown", "loose"]);
}

#[test]
fn a_layout_takes_over_a_type_and_the_coverage_says_whose_work_it_is() {
    let before = first_of_type("demo:/chum/COVE.DGC", "ANIMATION");
    let node = with(
        &before,
        Standing::Installed,
        layout("-match: {type: animation}\nseq: [{id: length, type: f4be}, {id: rest, size-eos: true}]"),
    );
    assert_eq!((node.type_name(), node.decoded().field("length").span.range()), ("ANIMATION", 0..4));
    assert_eq!((coverage(&before).by_layouts, Some(coverage(&node).by_layouts)), (0, node.size()));
    let level = node.library().node("demo:/chum/COVE.DGC/level").unwrap();
    assert_eq!(level.decoded().problems, open("demo:/chum/COVE.DGC/level").decoded().problems);
}

#[test]
fn a_refined_field_keeps_its_name_and_gains_children() {
    let before = first_of_type("demo:/chum/COVE.DGC", "MATERIAL");
    let unknown = before
        .decoded()
        .fields
        .roots()
        .iter()
        .find(|it| it.role == Role::Unknown && it.span.len > 1)
        .unwrap();
    let body = format!(
        "-match: {{type: MATERIAL, field: {}}}\nseq: [{{id: first, type: u1}}, {{id: unknown, size-eos: true}}]",
        unknown.name
    );
    let node = with(&before, Standing::Given, layout(&body));
    assert_eq!(node.decoded().field(&format!("{}.first", unknown.name)).span, unknown.span.sub(0, 1));
    let (old, new) = (coverage(&before), coverage(&node));
    assert_eq!((new.decoded, new.unknown, new.by_layouts), (old.decoded + 1, old.unknown - 1, 1));
    inspect(&node);
}

#[test]
fn a_field_glob_reaches_into_arrays_and_decompressed_layers() {
    let before = first_of_type("demo:/pilotwings/island.z64", "UPWT");
    let body = "-match: {type: UPWT, field: 'records[*].position.z'}\nseq: [{id: sign, type: b1}, {id: rest, type: b31}]";
    let (node, path) = (with(&before, Standing::Given, layout(body)), "RNGS.records[1].position.z");
    assert_eq!(node.decoded().field(&format!("{path}.rest")).span, before.decoded().field(path).span);
    inspect(&node);
}

#[test]
fn a_child_leaves_the_built_in_reading_as_it_is() {
    let body = "-match: {name: UNIT.tgr, child: raw}\nseq: [{id: a, size: 64}]\n-picture: {data: a, format: grey8, width: 8}";
    let node = with(&open("demo:/kohan/unit.tgr"), Standing::Installed, layout(body));
    assert_eq!((node.kind(), node.at("raw").kind()), (Kind::Sprite, Kind::Image));
}
