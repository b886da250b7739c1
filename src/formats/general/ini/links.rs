//! Which file of a mod an INI value names.
//!
//! Kohan gives only the end of a path, and which folder that continues depends on the key. So a value names
//! the file whose path ends like it, in any letter case.

use std::sync::{Arc, LazyLock, Weak};

use foldhash::HashMap;

use crate::bytes::Address;
use crate::bytes::cache::{Store, Weigh};
use crate::formats::{Content, Place};

/// How far above a file, and how far below its top, a mod is looked for.
const DEEPEST_FOLDER: usize = 12;
/// A folder with more files is no mod, and the rest of it is left out.
const MOST_FILES: usize = 100_000;
const LONGEST_PATH_BYTES: usize = 260;

/// By where the content of a mod's top lies in memory. That differs once a folder has been read anew.
static INDEXES: LazyLock<Store<usize>> = LazyLock::new(|| Store::new(32 << 20));

/// The archive or folder whose files refer to each other.
pub struct Mod<'a>(pub &'a dyn Place);

impl<'a> Mod<'a> {
    /// The nearest archive or Kohan mod around `file`. Failing that, the outermost folder that is open.
    pub fn around(file: &'a dyn Place) -> Option<Self> {
        let outer = || std::iter::successors(file.outer(), |it| it.outer()).take(DEEPEST_FOLDER);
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

    /// Visits its files with their paths, without entering the archives among them.
    pub fn visit_files(&self, visit: &mut dyn FnMut(&dyn Place, String)) {
        let (mut pending, mut count) = (vec![(self.0.inner(), String::new(), 0)], 0);
        while let Some((places, prefix, depth)) = pending.pop().filter(|_| count < MOST_FILES) {
            count += places.len();
            for place in places {
                let path = format!("{prefix}{}", place.name());
                match place.bytes() {
                    Some(_) => visit(&*place, path),
                    None if depth < DEEPEST_FOLDER => pending.push((place.inner(), path + "/", depth + 1)),
                    None => {}
                }
            }
        }
    }

    fn index(&self) -> Option<Arc<Index>> {
        let content = &self.0.identity().content;
        let make = || {
            let mut paths: HashMap<String, Vec<String>> = HashMap::default();
            self.visit_files(&mut |file, path| {
                paths.entry(file.name().to_lowercase()).or_default().push(path);
            });
            Ok(Index { paths, _top: Arc::downgrade(content) })
        };
        INDEXES.get(Arc::as_ptr(content).addr(), make).ok()
    }
}

struct Index {
    /// From the top of the mod, by the file's name in lower case.
    paths: HashMap<String, Vec<String>>,
    /// Keeps anything else from being put at the address that this index goes by.
    _top: Weak<dyn Content>,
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
