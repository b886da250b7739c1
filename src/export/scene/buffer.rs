//! A glTF document being filled: its lists of things, its binary buffer, and the GLB file around them.

use std::collections::BTreeMap;

use glam::Vec3;
use serde_json::{Value, json};

use crate::asset::scene::Bounds;
use crate::bytes::{Result, limits};

// OpenGL's numbers, as glTF uses them.
pub const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
pub const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

#[derive(Default)]
pub struct Glb {
    /// Only lists that have members, as glTF allows no empty one.
    lists: BTreeMap<&'static str, Vec<Value>>,
    binary: Vec<u8>,
}

impl Glb {
    /// Adds to one of the document's lists, and gives the index there.
    pub fn push(&mut self, list: &'static str, item: Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8], target: Option<u32>) -> Result<usize> {
        limits::READ_BYTES.check((self.binary.len() + bytes.len()) as u64)?;
        let mut view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        Ok(self.push("bufferViews", view))
    }

    /// `accessor` says what type the items are.
    pub fn attribute<T: bytemuck::Pod>(&mut self, items: &[T], mut accessor: Value) -> Result<usize> {
        accessor["bufferView"] = self.view(bytemuck::cast_slice(items), Some(ARRAY_BUFFER))?.into();
        accessor["count"] = items.len().into();
        Ok(self.push("accessors", accessor))
    }

    pub fn positions(&mut self, positions: &[Vec3]) -> Result<usize> {
        let bounds = Bounds::around(positions.iter().copied());
        let (min, max) = bounds.map(|it| (it.min.to_array(), it.max.to_array())).unwrap_or_default();
        self.attribute(positions, json!({ "type": "VEC3", "componentType": FLOAT, "min": min, "max": max }))
    }

    pub fn indices(&mut self, indices: &[u32]) -> Result<usize> {
        let view = self.view(bytemuck::cast_slice(indices), Some(ELEMENT_ARRAY_BUFFER))?;
        let accessor = json!({ "bufferView": view, "type": "SCALAR", "componentType": UNSIGNED_INT, "count": indices.len() });
        Ok(self.push("accessors", accessor))
    }

    /// The file, given the rest of the document.
    pub fn finish(mut self, mut document: Value) -> Vec<u8> {
        if !self.binary.is_empty() {
            self.push("buffers", json!({ "byteLength": self.binary.len() }));
        }
        for (name, list) in self.lists {
            document[name] = list.into();
        }
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let mut file = b"glTF\x02\0\0\0size".to_vec();
        for (tag, chunk) in [(b"JSON", text), (b"BIN\0", self.binary)] {
            if !chunk.is_empty() {
                file.extend((chunk.len() as u32).to_le_bytes());
                file.extend(tag);
                file.extend(chunk);
            }
        }
        let size = file.len() as u32;
        file[8..12].copy_from_slice(&size.to_le_bytes());
        file
    }
}
