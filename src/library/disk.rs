//! Files and folders on disk as nodes.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::node::State;
use super::spelling::name_of;
use super::{Document, Library, memory};
use crate::asset::{Asset, Kind};
use crate::bytes::cache::Cache;
use crate::bytes::limits::Limit;
use crate::bytes::{Error, Layer, Reader, Result};
use crate::formats::{Content, Context, Entry, Identity};

/// Folders that each link twice to the next would double the tree at every step.
const LINKS: Limit = Limit { code: "limit.disk.links", name: "links to folders inside such links", max: 3 };

/// A folder on disk. The library lists it itself, so that its files are shared nodes.
pub struct Directory(pub PathBuf);

impl Content for Directory {
    fn is_branch(&self) -> bool {
        true
    }

    fn decode(&self, _: &mut Reader, _: &mut Context) -> Result<Asset> {
        Ok(Asset::None)
    }
}

impl Library {
    pub(super) fn disk_state(&self, path: &Path) -> Arc<State> {
        let key = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        if let Some(known) = self.0.on_disk.lock().get(&key) {
            return self.own(known.clone());
        }
        let state = State::new(entry(path, &self.0.cache), Some(path.to_owned()));
        let state = self.0.on_disk.lock().entry(key).or_insert(state).clone();
        self.own(state)
    }

    /// Folders first, then files, each sorted by name.
    pub(super) fn list_directory(&self, path: &Path) -> Result<Vec<Arc<State>>> {
        let listing = fs::read_dir(path).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
        let listing = listing.map_err(|error| Error::io(path.display(), error))?;
        let mut states: Vec<_> =
            listing.iter().map(|it| self.disk_state(&path.join(it.file_name()))).collect();
        states.sort_by(|left, right| {
            let (left, right) = (&left.entry, &right.entry);
            let by_name =
                || natord::compare_ignore_case(&left.name, &right.name).then(left.name.cmp(&right.name));
            left.bytes.is_some().cmp(&right.bytes.is_some()).then_with(by_name)
        });
        Ok(states)
    }

    /// Every file on disk that has been read for more than telling its format.
    pub fn files_in_use(&self) -> Vec<Layer> {
        let known = self.0.on_disk.lock();
        known.values().filter_map(|state| state.entry.bytes.clone()).filter(Layer::is_in_use).collect()
    }

    /// Drops what is known of `path` and the folders around it, so that they are read anew.
    pub fn forget(&self, path: &Path) {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let is_affected = |known: &PathBuf, _: &mut _| known.starts_with(&path) || path.starts_with(known);
        let forgotten: Vec<(_, Arc<State>)> = self.0.on_disk.lock().extract_if(is_affected).collect();
        self.0.reloads.fetch_add(1, Ordering::SeqCst);
        self.0.cache.forget(forgotten.iter().flat_map(|(_, state)| state.retire()));
        let is_current = |it: &Document| !self.is_outdated(it);
        self.0.documents.retain(|_, document| document.downcast_ref().is_some_and(is_current));
        memory::release();
    }
}

fn entry(path: &Path, cache: &Cache) -> Entry {
    let name = name_of(path);
    let failure = match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => {
            return Entry::file(name, Layer::of_file(path, &metadata, cache));
        }
        Ok(metadata) if !metadata.is_dir() => {
            Error::unsupported("disk.not_a_file", "this is a device or a pipe, not a file")
        }
        Ok(_) if leads_back(path) => {
            Error::unsupported("disk.link_cycle", "this link leads back to a folder that holds it")
        }
        Ok(_) if let Err(error) = LINKS.check(links_on_the_way(path)) => error,
        Ok(_) => {
            return Entry::derived(
                name,
                Identity::new(Kind::Container, "folder", Directory(path.to_owned())),
            );
        }
        Err(error) => Error::io(path.display(), error),
    };
    Entry::derived(name, Identity::failed(failure))
}

/// For a link, how many links the way to it follows.
fn links_on_the_way(path: &Path) -> u64 {
    if path.is_symlink() { path.ancestors().filter(|it| it.is_symlink()).count() as u64 } else { 0 }
}

/// Whether `path` is a link to a folder that the way to it has passed through.
fn leads_back(path: &Path) -> bool {
    let (true, Ok(target), Ok(path)) = (path.is_symlink(), fs::canonicalize(path), std::path::absolute(path))
    else {
        return false;
    };
    path.ancestors()
        .skip(1)
        .filter_map(|folder| fs::canonicalize(folder).ok())
        .any(|it| it.starts_with(&target))
}
