//! The collection that is embedded in the program.

use include_dir::{Dir, DirEntry, include_dir};

use crate::bytes::Layer;
use crate::bytes::cache::Cache;
use crate::formats::Entry;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/demo");

pub fn entry(cache: &Cache) -> Entry {
    Entry::folder(super::DEMO, list(&FILES, cache))
}

#[cfg(any(test, feature = "internals"))]
impl super::Library {
    /// A folder of files in memory, in a library of its own. It takes the demo's address.
    pub fn in_memory<'a>(
        detail: super::Detail,
        files: impl IntoIterator<Item = (&'a str, crate::bytes::Bytes)>,
    ) -> super::Node {
        let library = Self::new(detail);
        let files = files
            .into_iter()
            .map(|(name, bytes)| Entry::file(name, Layer::in_memory(name, bytes, &library.0.cache)))
            .collect();
        let state = super::node::State::new(Entry::folder(super::DEMO, files), None);
        *library.0.demo.lock() = Some(state.clone());
        super::Node::top(&library, state, super::DEMO.into())
    }
}

fn list(folder: &Dir<'static>, cache: &Cache) -> Vec<Entry> {
    let entries = folder.entries().iter().map(|entry| {
        let name = entry.path().file_name().unwrap_or_default().to_string_lossy();
        match entry {
            DirEntry::Dir(folder) => Entry::folder(name, list(folder, cache)),
            DirEntry::File(file) => Entry::file(name.clone(), Layer::in_memory(name, file.contents(), cache)),
        }
    });
    entries.collect()
}
