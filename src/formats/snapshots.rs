//! Field paths, types and offsets are a promise to users' scripts and notes. These snapshots hold them still.
//!
//! Each has the first node of every type in full, and a digest of all nodes. After a change that is meant,
//! run the tests with `UPDATE_EXPECT=1` and read the difference.

use std::collections::HashSet;
use std::fmt::Write;

use crate::bytes::{Children, Name};
use crate::jobs::Progress;
use crate::library::{Detail, Library, Node};
use crate::testing::{in_repository, open, sha256};

/// How many of a list's elements are described.
const ELEMENTS: usize = 2;
const LONGEST_VALUE: usize = 60;

fn describe_fields(text: &mut String, fields: &Children, depth: usize) {
    for index in 0..fields.len() {
        let (Some(field), Some(name)) = (fields.get(index), fields.segment(index)) else { break };
        if matches!(name, Name::Index(_)) && index >= ELEMENTS {
            break;
        }
        let value: String = field.summary().chars().take(LONGEST_VALUE).collect();
        let link = field.link.as_ref().and_then(|it| it.as_str().rsplit('/').next()).unwrap_or_default();
        let (indent, span, role) = (depth * 2, &field.span, field.role);
        let line = format!("{name} {} {role:?} {span}+{} {value:?} {link}", field.storage, span.len);
        writeln!(text, "{:indent$}{}", "", line.trim_end()).unwrap();
        describe_fields(text, &field.children(), depth + 1);
    }
}

fn describe(node: &Node, top: &Node) -> String {
    let (document, address) = (node.decoded(), &node.address().as_str()[top.address().as_str().len()..]);
    let mut text = format!("{address}: {} {} {:?}\n", node.kind(), node.type_name(), node.size());
    for option in &document.remarks.options {
        writeln!(text, "  --set {}={}", option.key, option.value).unwrap();
    }
    describe_fields(&mut text, &document.fields.roots(), 1);
    text
}

fn assert_unchanged(name: &str, top: &Node) {
    let (mut shown, mut all, mut types) = (String::new(), String::new(), HashSet::new());
    let nodes = top.descendants(&Progress::default()).unwrap();
    for node in nodes.iter().filter(|node| !node.is_folder()) {
        let text = describe(node, top);
        if types.insert(node.type_name()) {
            shown += &text;
        }
        all += &text;
    }
    writeln!(shown, "All {} nodes: {}", nodes.len(), sha256(all)).unwrap();
    expect_test::expect_file![in_repository(&format!("tests/snapshots/{name}.txt"))].assert_eq(&shown);
}

#[test]
fn kohan() {
    assert_unchanged("kohan", &open("demo:/kohan"));
}

#[test]
fn pilotwings() {
    assert_unchanged("pilotwings", &open("demo:/pilotwings"));
}

#[test]
fn chum() {
    assert_unchanged("chum", &open("demo:/chum"));
}

#[test]
fn cdi() {
    assert_unchanged("cdi", &open("demo:/cdi"));
}

#[test]
fn general() {
    let files = super::samples().into_iter().map(|(name, bytes)| (name, bytes.into()));
    assert_unchanged("general", &Library::in_memory(Detail::Fields, files));
}
