//! Edits are made, saved and opened again, as a user would.

mod containers;
mod handles;
mod lists;
mod pictures;
mod random;
mod rom;
mod values;

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::*;
use crate::asset::Picture;
use crate::bytes::Severity;
use crate::jobs::Progress;
use crate::library::Node;
use crate::testing::{in_repository, open};

const ROM: &str = "assets/demo/pilotwings/island.z64";
const UNIT: &str = "assets/demo/kohan/unit.tgr";
const LEVEL: &str = "assets/demo/chum/COVE.DGC";
const DISC: &str = "assets/demo/cdi/disc.chd";
const RING: &str = "UPWT/0#RNGS.records[0].position.z";

/// A source with edits over it, and a folder to save to.
struct Session {
    source: Node,
    edited: Edited,
    folder: TempDir,
}

impl Session {
    /// `path` is absolute, or in the repository.
    fn of(path: impl AsRef<Path>) -> Self {
        let source = open(in_repository("").join(path));
        Self { edited: Edited::new(source.library()), source, folder: TempDir::new().unwrap() }
    }

    fn address(&self, rest: &str) -> Address {
        self.source.address().continued(rest)
    }

    /// As edited.
    fn node(&self, rest: &str) -> Node {
        self.edited.library().node(self.address(rest).as_str()).unwrap()
    }

    fn try_add(&mut self, edits: Vec<Edit>) -> Result<()> {
        self.edited.add(edits, &Progress::default()).map(|edited| self.edited = edited)
    }

    fn try_change(&mut self, rest: &str, change: Change) -> Result<()> {
        self.try_add(vec![Edit::new(self.address(rest), change)])
    }

    fn set(&mut self, rest: &str, text: &str) {
        self.try_change(rest, Change::Value(text.into())).unwrap();
    }

    fn refusal(&mut self, rest: &str, text: &str) -> String {
        self.try_change(rest, Change::Value(text.into())).unwrap_err().to_string()
    }

    fn write(&mut self, rest: &str, bytes: &[u8]) {
        self.try_change(rest, Change::Bytes(bytes.to_vec().into())).unwrap();
    }

    fn replace(&mut self, rest: &str, bytes: &[u8]) {
        self.try_change(rest, Change::Replace(bytes.to_vec().into())).unwrap();
    }

    fn try_paint(&mut self, rest: &str, picture: &Picture) -> Result<()> {
        let mut png = std::io::Cursor::new(Vec::new());
        let image = image::RgbaImage::from_raw(picture.size.x, picture.size.y, picture.as_bytes().to_vec());
        image.unwrap().write_to(&mut png, image::ImageFormat::Png).unwrap();
        self.try_change(rest, Change::Picture(png.into_inner().into()))
    }

    fn try_save(&self, name: &str, output: Output) -> Result<PathBuf> {
        let path = self.folder.path().join(name);
        save(&self.edited, &self.source, &path, output, true, &Progress::default()).map(|_| path)
    }

    /// A copy without errors, opened afresh.
    fn saved(&self) -> Node {
        let copy = open(self.try_save(&suggested_name(&self.source, Output::Copy), Output::Copy).unwrap());
        assert_eq!(copy.problems_below(Severity::Error), [""; 0]);
        copy
    }

    /// Why no copy can be saved. Nothing may be left behind.
    fn failure(&self) -> crate::bytes::Error {
        let error = self.try_save(&suggested_name(&self.source, Output::Copy), Output::Copy).unwrap_err();
        assert_eq!(self.folder.path().read_dir().unwrap().count(), 0);
        error
    }
}

/// The text of the field at an address that continues from `top`'s.
fn typed(top: &Node, rest: &str) -> String {
    let (node, field) = rest.split_once('#').unwrap();
    let node = if node.is_empty() { top.clone() } else { top.at(node) };
    Input::of(&node.decoded().field(field)).unwrap().text
}

/// As `cat` writes it.
fn content(node: &Node) -> Vec<u8> {
    node.unpacked_bytes().unwrap().unwrap().read_whole().unwrap()
}

fn frame(node: &Node, index: usize) -> Picture {
    let document = node.decoded();
    let raster = document.asset.raster().unwrap();
    Picture::clone(&raster.on_canvas(&raster.frames[index]).unwrap())
}

/// Bytes that do not compress.
fn noise(len: usize) -> Vec<u8> {
    let states = std::iter::successors(Some(1_u64), |it| {
        Some(it.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1))
    });
    states.skip(2).map(|state| (state >> 56) as u8).take(len).collect()
}

fn of_type(top: &Node, type_name: &str) -> Vec<Node> {
    let found: Vec<_> = top
        .descendants(&Progress::default())
        .unwrap()
        .into_iter()
        .filter(|it| it.type_name() == type_name)
        .collect();
    assert!(!found.is_empty(), "{top:?} has no {type_name}");
    found
}

fn path_in(top: &Node, node: &Node) -> String {
    node.address().below(top.address()).unwrap().to_owned()
}
