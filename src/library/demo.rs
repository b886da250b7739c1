//! The collection that is embedded in the program.

use include_dir::{Dir, DirEntry, include_dir};

use crate::bytes::Layer;
use crate::formats::Entry;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/demo");

pub fn entry() -> Entry {
    Entry::folder(super::DEMO, list(&FILES))
}

fn list(folder: &Dir<'static>) -> Vec<Entry> {
    let entries = folder.entries().iter().map(|entry| {
        let name = entry.path().file_name().unwrap_or_default().to_string_lossy();
        match entry {
            DirEntry::Dir(folder) => Entry::folder(name, list(folder)),
            DirEntry::File(file) => Entry::file(name.clone(), Layer::of_bytes(name, file.contents())),
        }
    });
    entries.collect()
}
