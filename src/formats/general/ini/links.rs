//! Which file of a mod an INI value names.
//!
//! Kohan gives only the end of a path, and which folder that continues depends on the key. So a value names
//! the file whose path ends like it, in any letter case.

use std::sync::Arc;

use foldhash::HashMap;

use crate::bytes::Address;
use crate::bytes::cache::Weigh;
use crate::formats::Place;
use crate::formats::kit::loose::{self, Neighbour};
use crate::formats::kit::outwards;

/// How far above a file, and how far below its top, a mod is looked for.
const DEEPEST_FOLDER: usize = 12;
const LONGEST_PATH_BYTES: usize = 260;

/// The archive or folder whose files refer to each other.
pub struct Mod<'a>(pub &'a dyn Place);

impl<'a> Mod<'a> {
    /// The nearest archive or Kohan mod around `file`. Failing that, the outermost folder that is open.
    pub fn around(file: &'a dyn Place) -> Option<Self> {
        let outer = || outwards(file).take(DEEPEST_FOLDER);
        let is_kohans = |folder: &dyn Place| {
            folder
                .named("Data")
                .is_some_and(|data| ["ModInfo.ini", "ObjectData"].iter().any(|it| data.named(it).is_some()))
        };
        let open_folder = || {
            let roots = file.roots();
            outer().filter(|folder| roots.iter().any(|root| root.address() == folder.address())).last()
        };
        outer().find(|it| it.bytes().is_some() || is_kohans(*it)).or_else(open_folder).map(Self)
    }

    /// Its files, without those inside the archives among them.
    pub fn files(&self) -> Vec<Neighbour> {
        loose::files(self.0, is_entered)
    }

    fn index(&self) -> Option<Arc<Index>> {
        let build = |files: Vec<Neighbour>| {
            let mut paths: HashMap<String, Vec<String>> = HashMap::default();
            for Neighbour { place, path } in files {
                paths.entry(place.name().to_lowercase()).or_default().push(path);
            }
            Index { paths }
        };
        loose::catalog(self.0, is_entered, build).ok()
    }
}

fn is_entered(_: &str, depth: usize) -> bool {
    depth <= DEEPEST_FOLDER
}

struct Index {
    /// From the top of the mod, by the file's name in lower case.
    paths: HashMap<String, Vec<String>>,
}

impl Weigh for Index {
    fn weight(&self) -> usize {
        self.paths.values().flatten().map(|path| path.len() + 128).sum()
    }
}

/// Follows the values of one INI file. The mod is not listed until a value looks like a path.
pub struct Finder<'a> {
    file: &'a dyn Place,
    index: Option<Option<(Mod<'a>, Arc<Index>)>>,
}

impl<'a> Finder<'a> {
    pub fn new(file: &'a dyn Place) -> Self {
        Self { file, index: None }
    }

    pub fn find(&mut self, value: &str) -> Option<Address> {
        let (_, extension) = value.rsplit_once('.').filter(|_| value.len() <= LONGEST_PATH_BYTES)?;
        if extension.is_empty() || !extension.chars().all(char::is_alphanumeric) {
            return None;
        }
        let names: Vec<&str> =
            value.split(['/', '\\']).filter(|name| !matches!(*name, "" | "." | "..")).collect();
        self.beside(&names).or_else(|| self.in_mod(&names))
    }

    /// The file at this path from the INI file's own folder.
    fn beside(&self, names: &[&str]) -> Option<Address> {
        let (first, rest) = names.split_first()?;
        let enter =
            |folder: Box<dyn Place>, name: &&str| folder.bytes().is_none().then(|| folder.named(name))?;
        let found = rest.iter().try_fold(self.file.sibling(first)?, enter)?;
        found.bytes().map(|_| found.address().clone())
    }

    /// Of several files that fit, the one with the shortest path wins.
    fn in_mod(&mut self, names: &[&str]) -> Option<Address> {
        let listed = || Mod::around(self.file).and_then(|top| top.index().map(|index| (top, index)));
        let (Mod(top), index) = self.index.get_or_insert_with(listed).as_ref()?;
        let fits = |path: &&String| {
            path.rsplit('/')
                .zip(names.iter().rev())
                .all(|(own, wanted)| own.to_lowercase() == wanted.to_lowercase())
        };
        let fitting = index.paths.get(&names.last()?.to_lowercase())?.iter().filter(fits);
        // A path that is shorter than the value fits too, as when the value starts at a drive, but less well.
        let best = fitting
            .min_by_key(|path| (names.len().saturating_sub(path.split('/').count()), path.len(), *path))?;
        Some(top.address().join(best))
    }
}
