//! A glTF document being filled: its lists of things, its binary buffer, and the GLB file around them.
//!
//! What a scene has thousands of is typed, since building that as JSON values would take most of an export.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::Serialize;
use serde_json::{Value, json};

use crate::asset::scene::Bounds;
use crate::bytes::{Result, limits};
use crate::export::encoding_failed;

// OpenGL's numbers, as glTF uses them.
pub const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
pub const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// glTF allows no empty list.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Document<'a> {
    asset: Value,
    scene: usize,
    scenes: Value,
    pub nodes: Vec<Node<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extensions_used: Option<[&'static str; 1]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accessors: Vec<Accessor>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    buffer_views: Vec<View>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    buffers: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub materials: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub meshes: Vec<Mesh<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub samplers: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub textures: Vec<Value>,
    #[serde(skip)]
    binary: Vec<u8>,
}

#[derive(Default, Serialize)]
pub struct Node<'a> {
    pub name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<[f32; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub translation: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mesh: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<usize>,
}

#[derive(Serialize)]
pub struct Mesh<'a> {
    pub name: &'a str,
    pub primitives: Vec<Primitive>,
}

#[derive(Serialize)]
pub struct Primitive {
    /// Accessors by name.
    pub attributes: BTreeMap<&'static str, usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub indices: Option<usize>,
    /// With none, triangles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<u32>,
    pub material: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Accessor {
    buffer_view: usize,
    r#type: &'static str,
    component_type: u32,
    count: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    normalized: bool,
    /// Widened, so that a reader of doubles finds them exact.
    #[serde(skip_serializing_if = "Option::is_none")]
    min: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<[f64; 3]>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct View {
    buffer: usize,
    byte_offset: usize,
    byte_length: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<u32>,
}

/// Adds to one of a document's lists, and gives the index there.
pub fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

impl<'a> Document<'a> {
    /// `root` becomes node 0.
    pub fn new(root: Node<'a>) -> Self {
        let generator = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"));
        let asset = json!({ "version": "2.0", "generator": generator });
        Self { asset, scenes: json!([{ "nodes": [0] }]), nodes: vec![root], ..Self::default() }
    }

    pub fn node(&mut self, parent: usize, node: Node<'a>) -> usize {
        let index = push(&mut self.nodes, node);
        self.nodes[parent].children.push(index);
        index
    }

    pub fn view(&mut self, bytes: &[u8], target: Option<u32>) -> Result<usize> {
        let (byte_offset, byte_length) = (self.binary.len(), bytes.len());
        limits::READ_BYTES.check((byte_offset + byte_length) as u64)?;
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        Ok(push(&mut self.buffer_views, View { buffer: 0, byte_offset, byte_length, target }))
    }

    /// Components of [`UNSIGNED_INT`] are indices, and those of [`UNSIGNED_SHORT`] stand for 0 to 1.
    pub fn accessor<T: bytemuck::Pod>(
        &mut self,
        items: &[T],
        r#type: &'static str,
        component_type: u32,
    ) -> Result<usize> {
        let target = if component_type == UNSIGNED_INT { ELEMENT_ARRAY_BUFFER } else { ARRAY_BUFFER };
        let buffer_view = self.view(bytemuck::cast_slice(items), Some(target))?;
        let (count, normalized) = (items.len(), component_type == UNSIGNED_SHORT);
        let accessor =
            Accessor { buffer_view, r#type, component_type, count, normalized, min: None, max: None };
        Ok(push(&mut self.accessors, accessor))
    }

    pub fn positions(&mut self, positions: &[Vec3]) -> Result<usize> {
        let (index, bounds) =
            (self.accessor(positions, "VEC3", FLOAT)?, Bounds::around(positions.iter().copied()));
        self.accessors[index].min = bounds.map(|it| it.min.as_dvec3().to_array());
        self.accessors[index].max = bounds.map(|it| it.max.as_dvec3().to_array());
        Ok(index)
    }

    pub fn indices(&mut self, indices: &[u32]) -> Result<usize> {
        self.accessor(indices, "SCALAR", UNSIGNED_INT)
    }

    pub fn into_glb(mut self) -> Result<Vec<u8>> {
        if !self.binary.is_empty() {
            self.buffers.push(json!({ "byteLength": self.binary.len() }));
        }
        let mut text = serde_json::to_vec(&self).map_err(encoding_failed)?;
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunks = [(b"JSON", &text), (b"BIN\0", &self.binary)].into_iter().filter(|it| !it.1.is_empty());
        let size = 12 + chunks.clone().map(|(_, chunk)| 8 + chunk.len()).sum::<usize>();
        let mut file = Vec::with_capacity(size);
        file.extend([*b"glTF", 2u32.to_le_bytes(), (size as u32).to_le_bytes()].as_flattened());
        for (tag, chunk) in chunks {
            file.extend([(chunk.len() as u32).to_le_bytes(), *tag].as_flattened());
            file.extend(chunk);
        }
        Ok(file)
    }
}
