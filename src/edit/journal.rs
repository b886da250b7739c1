//! Unsaved edits on disk, one list for each source, so that they outlast a restart or a crash.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::list::List;
use super::{Edits, Recalled};
use crate::bytes::{Address, Error, Result};
use crate::jobs::Progress;
use crate::library::writing::replace_durably;
use crate::library::{DEMO, Node, address_of_path};

#[derive(Clone)]
pub struct Journal(PathBuf);

/// The same address however the node was reached.
fn absolute(node: &Node) -> Address {
    let address = node.address();
    match node.lineage().find_map(|outer| Some((outer, outer.path()?))) {
        Some((outer, path)) if !address.as_str().starts_with(DEMO) => {
            let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
            address.moved(outer.address(), &address_of_path(&whole).into())
        }
        _ => address.clone(),
    }
}

impl Journal {
    pub fn new(folder: PathBuf) -> Self {
        Self(folder)
    }

    fn path_for(&self, source: &Address) -> PathBuf {
        self.0.join(format!("{}.json", hex::encode(&Sha256::digest(source.as_str())[..8])))
    }

    /// Keeps those of `edits` that lie in `source`, in place of any that it had.
    pub fn keep(&self, source: &Node, edits: &Edits, progress: &Progress) -> Result<()> {
        let name = absolute(source);
        let path = self.path_for(&name);
        set_aside_if_unreadable(&path)?;
        if edits.below(source.address()).is_empty() {
            let removed = if path.exists() { std::fs::remove_file(&path) } else { Ok(()) };
            return removed.map_err(|error| Error::io(path.display(), error));
        }
        let mut list = List::of(source, edits, progress)?;
        list.source.name = name.to_string();
        replace_durably(&path, list.to_json()?)
    }

    /// The edits of the file that `root` is or lies in, or of the files in that folder.
    pub fn recall(&self, root: &Node, progress: &Progress) -> Result<Vec<Recalled>> {
        let library = root.library().unedited();
        if let Ok(file) = library.file_of(root.address().as_str()) {
            let path = self.path_for(&absolute(&file));
            return path.exists().then(|| List::read(&path)?.onto(&file, progress)).into_iter().collect();
        }
        let mut paths: Vec<_> =
            self.0.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|it| it == "json"));
        paths.sort();
        let (folder, mut recalled) = (absolute(root), Vec::new());
        // A list that cannot be read, or whose file is gone, stays where it is.
        for list in paths.iter().filter_map(|path| List::read(path).ok()) {
            let name = Address::from(list.source.name.as_str());
            if let Some(Ok(file)) =
                name.below(&folder).map(|it| library.node(root.address().continued(it).as_str()))
            {
                recalled.push(list.onto(&file, progress)?);
            }
        }
        Ok(recalled)
    }
}

/// A newer version's edits, or a file that was damaged, must not be written over.
fn set_aside_if_unreadable(path: &Path) -> Result<()> {
    if !path.exists() || List::read(path).is_ok() {
        return Ok(());
    }
    let aside = (1..).map(|number| path.with_extension(format!("{number}.kept"))).find(|it| !it.exists());
    std::fs::rename(path, aside.unwrap_or_default()).map_err(|error| Error::io(path.display(), error))
}
