//! The fuzz targets of layouts.

use std::path::Path;
use std::sync::Arc;

use super::exercise::exercise_below;
use crate::bytes::Bytes;
use crate::formats::layouts::{Layouts, Standing};
use crate::library::{Detail, Library};

/// Among the shipped layouts, so that its imports find nothing on disk.
const PATH: &str = "built-in:/input.ksy";

/// Loads any text as a layout. Every fault must lie in a file that was read.
pub fn fuzz_layout_text(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let layout = Library::new(Detail::Fields).layouts().loader.load(Path::new(PATH), Some(&text));
    assert_eq!(layout.is_usable(), !layout.faults.iter().any(|fault| fault.is_error()));
    for fault in &layout.faults {
        assert!(
            fault.at.line > 0 && fault.at.column > 0 && layout.files.contains(&(*fault.at.file).into()),
            "{fault}"
        );
    }
}

/// Evaluates any text as an expression, among fields of every type.
pub fn fuzz_expression(bytes: &[u8]) {
    let expression = serde_json::Value::from(String::from_utf8_lossy(bytes));
    let text = format!(
        "meta: {{id: t, endian: le, encoding: UTF-8}}
seq:
  - {{id: i, type: s8}}
  - {{id: f, type: f4}}
  - {{id: s, type: str, size: 3}}
  - {{id: b, size: 3}}
  - {{id: e, type: u1, enum: n}}
  - {{id: a, type: p, repeat: eos}}
types: {{p: {{seq: [{{id: x, type: b1}}, {{id: y, type: b7}}]}}}}
enums: {{n: {{1: one}}}}
instances: {{v: {{value: {expression}}}}}"
    );
    exercise_layout(&text, b"\0\0\0\0\0\0\0\x80\0\0\xC0\x7F123\x01\x02\x03\x01\x80\x7F", 0);
}

/// Reads what follows the first zero with the layout before it.
pub fn fuzz_interpreter(bytes: &[u8]) {
    let (text, data) = bytes.split_at(bytes.iter().position(|byte| *byte == 0).unwrap_or(bytes.len()));
    exercise_layout(
        &String::from_utf8_lossy(text),
        data.get(1..).unwrap_or_default(),
        crc32fast::hash(bytes).into(),
    );
}

/// Does everything that a user can do with `data` and a layout for it. Every fault is a panic.
pub fn exercise_layout(text: &str, data: &[u8], seed: u64) {
    let top = Library::in_memory(Detail::Fields, [("input", Bytes::copy_from_slice(data))]);
    let mut layouts = Layouts::clone(top.library().layouts());
    let layout = layouts.loader.load(Path::new(PATH), Some(text));
    if layout.is_usable() {
        layouts.add(Standing::Pinned(top.address().clone()), Arc::new(layout));
        top.library()
            .with_layouts(layouts)
            .node(top.address().as_str())
            .iter()
            .for_each(|top| exercise_below(top, seed));
    }
}
