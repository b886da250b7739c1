//! Small archives made for one test, and the sample level with some fields overwritten.

use std::ops::Deref;

use glam::Mat4;
use tempfile::TempDir;

use super::*;
use crate::bytes::Trail;
use crate::formats::games::chum::names::hash;
use crate::formats::games::chum::types::Type;
use crate::testing::folder_of;

pub type Stored = (Type, String, Vec<u8>);

/// An archive, and the folder that keeps it on disk.
pub struct Opened(TempDir, Node);

impl Deref for Opened {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.1
    }
}

/// Opens the first of the files.
pub fn opened(files: &[(&str, &[u8])]) -> Opened {
    let folder = folder_of(files);
    let node = open(folder.path().join(files[0].0));
    Opened(folder, node)
}

impl Opened {
    pub fn path_of(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }
}

pub fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

/// A GameCube data file of one chunk, and its name file.
pub fn pair(records: &[Stored]) -> (Vec<u8>, Vec<u8>) {
    let (mut chunk, mut names) = (words(&[records.len() as u32]), String::new());
    for (kind, name, payload) in records {
        chunk.extend(words(&[payload.len() as u32 + 16, *kind as u32, hash(name), hash(name)]));
        chunk.extend(payload);
        names += &format!("{} \"{name}\"\n", hash(name).cast_signed());
    }
    chunk.resize(chunk.len().next_multiple_of(0x800), 0);
    let mut data = b"TotemTech Data v1.73".to_vec();
    data.resize(0x100, 0);
    data.extend(words(&[chunk.len() as u32]));
    data.resize(0x800, 0);
    ([data, chunk].concat(), names.into_bytes())
}

pub fn archive_of(records: &[Stored]) -> Opened {
    let (data, names) = pair(records);
    opened(&[("A.DGC", &data), ("A.NGC", &names)])
}

fn header(kind: Type) -> Vec<u8> {
    [vec![0; 96], kind.header().unwrap().0.to_be_bytes().to_vec(), vec![0; 2]].concat()
}

pub fn node(name: &str, parent: &str, resource: &str) -> Stored {
    let world = Mat4::IDENTITY.to_cols_array().map(f32::to_bits);
    let payload =
        [words(&[hash(parent), 0, 0, 0, hash(resource), 0]), vec![0; 256], words(&world), words(&world)];
    (Type::Node, name.to_owned(), payload.concat())
}

pub fn lod(name: &str, parts: &[&str]) -> Stored {
    let ids: Vec<u32> = parts.iter().map(|part| hash(part)).collect();
    let payload = [header(Type::Lod), vec![0; 17 + 10], words(&[ids.len() as u32]), words(&ids), words(&[0])];
    (Type::Lod, name.to_owned(), payload.concat())
}

pub fn empty_mesh(name: &str) -> Stored {
    (Type::Mesh, name.to_owned(), [header(Type::Mesh), words(&[0; 11])].concat())
}

/// One strip of four corners with no corner lists, as on PlayStation 2.
pub fn square(name: &str) -> Stored {
    let positions = [0., 0., 0., 1., 0., 0., 0., 1., 0., 1., 1., 0.].map(f32::to_bits);
    let strip = words(&[4, 0x0000_0001, 0x0002_0003, 0, 2]);
    let payload =
        [header(Type::Mesh), words(&[4]), words(&positions), words(&[0, 0, 1]), strip, words(&[0; 7])];
    (Type::Mesh, name.to_owned(), payload.concat())
}

/// A [`square`] with one material.
pub fn painted_square(name: &str, material: &str) -> Stored {
    let (kind, name, mut payload) = square(name);
    let at = payload.len() - 6 * 4;
    payload.splice(at..at + 4, words(&[1, hash(material)]));
    (kind, name, payload)
}

/// A red material.
pub fn material(name: &str, texture: &str) -> Stored {
    let colour = [1., 0., 0., 1.].map(f32::to_bits);
    (Type::Material, name.to_owned(), [words(&colour), vec![0; 85], words(&[hash(texture), 0])].concat())
}

/// Where a field of a record starts in its archive's data file.
pub fn offset_of(archive: &Node, record: &str, field: &str) -> usize {
    let span = archive.at(record).decoded().field(field).span;
    Trail::new(span).seen_from(archive.bytes().unwrap()).hull().unwrap().start as usize
}

/// A sample with one field of one record overwritten.
pub fn altered(name: &str, record: &str, field: &str, bytes: &[u8]) -> Opened {
    let names = name.replace(".D", ".N");
    let mut data = sample_bytes(name);
    data[offset_of(&sample(name), record, field)..][..bytes.len()].copy_from_slice(bytes);
    opened(&[(name, &data), (&names, &sample_bytes(&names))])
}
