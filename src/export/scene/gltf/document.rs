//! A glTF document being filled: its lists of things, its binary buffer, and the GLB file around them.
//!
//! What a scene has thousands of is typed, since building that as JSON values would take most of an export.

use std::collections::BTreeMap;

use foldhash::HashMap;
use glam::Vec3;
use serde::Serialize;
use serde_json::{Value, json};

use crate::asset::scene::Bounds;
use crate::bytes::{Address, Result, limits};
use crate::export::encoding_failed;
use crate::export::scene::fingerprint::Fingerprint;

// OpenGL's numbers, as glTF uses them.
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// What the numbers of an accessor are for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Data {
    Indices,
    /// So many floats for each vertex.
    Floats(u8),
    /// Four 16-bit numbers for each vertex, which stand for 0 to 1.
    Fractions,
    /// Four 16-bit indices for each vertex.
    Joints,
    /// So many floats for each key of an animation, or for each joint.
    Keys(u8),
}

/// glTF allows no empty list.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Document<'a> {
    asset: Value,
    scene: usize,
    scenes: [Roots; 1],
    pub nodes: Vec<Node<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extensions_used: Option<[&'static str; 1]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accessors: Vec<Accessor>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub animations: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    buffer_views: Vec<View>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    buffers: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cameras: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub materials: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    meshes: Vec<Mesh<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub samplers: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skins: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub textures: Vec<Value>,
    #[serde(skip)]
    binary: Vec<u8>,
    /// Equal accessors and equal meshes are stored once.
    #[serde(skip)]
    known_accessors: HashMap<Fingerprint, usize>,
    #[serde(skip)]
    known_meshes: HashMap<Fingerprint, usize>,
}

#[derive(Default, Serialize)]
struct Roots {
    nodes: Vec<usize>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skin: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub camera: Option<usize>,
    pub extras: Source<'a>,
}

/// Where a node comes from.
#[derive(Clone, Default, Serialize)]
pub struct Source<'a> {
    /// With none, [`Document::node`] gives it that of the whole scene.
    pub address: Option<&'a Address>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub links: BTreeMap<&'static str, &'a Address>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'a str>,
}

#[derive(Hash, Serialize)]
pub struct Mesh<'a> {
    pub name: &'a str,
    pub primitives: Vec<Primitive>,
}

#[derive(Hash, Serialize)]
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
    min: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<Vec<f64>>,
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
        Self { asset, scenes: [Roots { nodes: vec![0] }], nodes: vec![root], ..Self::default() }
    }

    /// With no parent, it stands beside node 0.
    pub fn node(&mut self, parent: Option<usize>, mut node: Node<'a>) -> usize {
        node.extras.address = node.extras.address.or(self.nodes[0].extras.address);
        let index = push(&mut self.nodes, node);
        match parent {
            Some(parent) => self.nodes[parent].children.push(index),
            None => self.scenes[0].nodes.push(index),
        }
        index
    }

    pub fn mesh(&mut self, mesh: Mesh<'a>) -> usize {
        *self.known_meshes.entry(Fingerprint::of(&mesh)).or_insert_with(|| push(&mut self.meshes, mesh))
    }

    pub fn view(&mut self, bytes: &[u8], target: Option<u32>) -> Result<usize> {
        let (byte_offset, byte_length) = (self.binary.len(), bytes.len());
        limits::READ_BYTES.check((byte_offset + byte_length) as u64)?;
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        Ok(push(&mut self.buffer_views, View { buffer: 0, byte_offset, byte_length, target }))
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, items: &[T], data: Data) -> Result<usize> {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        let key = Fingerprint::of((bytes, data));
        if let Some(known) = self.known_accessors.get(&key) {
            return Ok(*known);
        }
        let (components, component_type, target) = match data {
            Data::Indices => (1, UNSIGNED_INT, Some(ELEMENT_ARRAY_BUFFER)),
            Data::Floats(components) => (components, FLOAT, Some(ARRAY_BUFFER)),
            Data::Fractions | Data::Joints => (4, UNSIGNED_SHORT, Some(ARRAY_BUFFER)),
            Data::Keys(components) => (components, FLOAT, None),
        };
        let r#type = match components {
            1 => "SCALAR",
            2 => "VEC2",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        let buffer_view = self.view(bytes, target)?;
        let (count, normalized) = (items.len(), data == Data::Fractions);
        let accessor =
            Accessor { buffer_view, r#type, component_type, count, normalized, min: None, max: None };
        Ok(*self.known_accessors.entry(key).or_insert(push(&mut self.accessors, accessor)))
    }

    pub fn positions(&mut self, positions: &[Vec3]) -> Result<usize> {
        let index = self.accessor(positions, Data::Floats(3))?;
        let bounds = Bounds::around(positions.iter().copied());
        self.accessors[index].min = bounds.map(|it| it.min.as_dvec3().to_array().into());
        self.accessors[index].max = bounds.map(|it| it.max.as_dvec3().to_array().into());
        Ok(index)
    }

    /// The times of an animation's keys, which must rise.
    pub fn times(&mut self, seconds: &[f32]) -> Result<usize> {
        let index = self.accessor(seconds, Data::Keys(1))?;
        self.accessors[index].min = seconds.first().map(|it| vec![f64::from(*it)]);
        self.accessors[index].max = seconds.last().map(|it| vec![f64::from(*it)]);
        Ok(index)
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
