//! Keeping output off the files that it is made from.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::bytes::{Error, Layer, Result};
use crate::library::{Library, Node};

/// The files that are being read, which not even `--force` may replace, and the folders that are being exported.
#[derive(Default)]
pub struct Sources {
    seen: HashSet<PathBuf>,
    /// These and the folders are without links, so that each has one spelling.
    files: HashSet<PathBuf>,
    folders: HashSet<PathBuf>,
}

impl Sources {
    /// For a node that has been decoded: its own file, and any that it took names, textures or tracks from.
    pub fn of(node: &Node) -> Self {
        let mut sources = Self::default();
        node.lineage().filter_map(Node::bytes).for_each(|bytes| sources.add(bytes));
        sources.add_in_use(node.library());
        sources
    }

    pub fn add(&mut self, layer: &Layer) {
        layer.origins().iter().for_each(|origin| self.add(&origin.layer));
        layer.file().into_iter().for_each(|path| self.add_path(path));
    }

    pub fn add_path(&mut self, path: &Path) {
        if self.seen.insert(path.to_owned()) {
            self.files.extend(fs::canonicalize(path));
        }
    }

    pub(super) fn add_node(&mut self, node: &Node) {
        match node.bytes() {
            Some(bytes) => self.add(bytes),
            None => self.folders.extend(node.path().and_then(|path| fs::canonicalize(path).ok())),
        }
    }

    pub(super) fn add_in_use(&mut self, library: &Library) {
        library.files_in_use().iter().for_each(|file| self.add(file));
    }

    pub fn protect(&self, path: &Path) -> Result<()> {
        let is_among = |known: &HashSet<PathBuf>, path: &Path| {
            !known.is_empty() && path.exists() && fs::canonicalize(path).is_ok_and(|it| known.contains(&it))
        };
        let cause = if is_among(&self.files, path) {
            "this file is a source, and sources are never replaced"
        } else if path.parent().is_some_and(|folder| is_among(&self.folders, folder)) {
            "this folder is a source, and nothing is written into those"
        } else {
            return Ok(());
        };
        Err(Error::io(path.display(), cause))
    }
}
