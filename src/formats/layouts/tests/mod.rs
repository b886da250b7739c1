mod assets;
mod built_in;
mod faults;
mod language;
mod limits;
mod real;
mod shipped;
mod suite;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Layout, Layouts, Standing};
use crate::bytes::{Bytes, Field, Value};
use crate::library::{Detail, Document, Library, Node};

fn load(path: &Path, draft: Option<&str>, folders: &[PathBuf]) -> Layout {
    let mut loader = Library::new(Detail::Fields).layouts().loader.clone();
    loader.folders = folders.to_vec();
    loader.load(path, draft)
}

/// A layout's text after a `meta` that most tests can share.
fn layout(body: &str) -> Layout {
    let text = format!("meta: {{id: test, endian: le, encoding: ASCII}}\n{body}");
    load(Path::new("test.ksy"), Some(&text), &[])
}

fn with(node: &Node, standing: Standing, layout: Layout) -> Node {
    assert!(layout.is_usable(), "{:#?}", layout.faults);
    let mut layouts = Layouts::clone(node.library().layouts());
    layouts.add(standing, Arc::new(layout));
    node.library().with_layouts(layouts).current(node).unwrap()
}

fn pinned(node: &Node, layout: Layout) -> Node {
    with(node, Standing::Pinned(node.address().clone()), layout)
}

fn in_memory(files: &[(&str, &[u8])]) -> Node {
    Library::in_memory(
        Detail::Fields,
        files.iter().map(|(name, bytes)| (*name, Bytes::copy_from_slice(bytes))),
    )
}

fn read(body: &str, data: &[u8]) -> Node {
    pinned(&in_memory(&[("data", data)]).at("data"), layout(body))
}

fn find(document: &Document, path: &str) -> Option<Field> {
    document.fields.get(&document.fields.find(path)?)
}

/// The codes of a node's problems.
fn codes(node: &Node) -> Vec<&'static str> {
    node.decoded().problems.iter().map(|problem| problem.code).collect()
}

fn number(field: &Field) -> Option<f64> {
    field.value.as_f64().filter(|_| matches!(field.value, Value::Float(_) | Value::Double(_)))
}
