//! Keeping output off the files that it is made from.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::bytes::{Error, Layer, Result};

/// The files that are being read, which not even `--force` may replace.
#[derive(Default)]
pub struct Sources {
    seen: HashSet<PathBuf>,
    canonical: HashSet<PathBuf>,
}

impl Sources {
    pub fn add(&mut self, layer: &Layer) {
        layer.origins().iter().for_each(|origin| self.add(&origin.layer));
        if let Some(path) = layer.file()
            && self.seen.insert(path.to_owned())
        {
            self.canonical.extend(fs::canonicalize(path));
        }
    }

    pub fn protect(&self, path: &Path) -> Result<()> {
        if path.exists() && fs::canonicalize(path).is_ok_and(|path| self.canonical.contains(&path)) {
            return Err(Error::io(path.display(), "this file is a source, and sources are never replaced"));
        }
        Ok(())
    }
}
