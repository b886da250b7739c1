//! The collection that is embedded in the program.

use include_dir::{Dir, DirEntry, include_dir};

use crate::bytes::Layer;
use crate::formats::Entry;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/demo");

pub fn entry() -> Entry {
    Entry::folder(super::DEMO, list(&FILES))
}

#[cfg(any(test, feature = "internals"))]
impl super::Library {
    /// A folder of files in memory, in a library of its own. It takes the demo's address.
    pub fn in_memory<'a>(
        detail: super::Detail,
        files: impl IntoIterator<Item = (&'a str, crate::bytes::Bytes)>,
    ) -> super::Node {
        let library = Self::new(detail);
        let files =
            files.into_iter().map(|(name, bytes)| Entry::file(name, Layer::of_bytes(name, bytes))).collect();
        let state = super::node::State::new(Entry::folder(super::DEMO, files), None);
        *library.0.demo.lock() = Some(state.clone());
        super::Node::top(&library, state, super::DEMO.into())
    }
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
