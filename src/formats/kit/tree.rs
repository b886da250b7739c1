//! Folders from the paths in an archive, with a distinct address for every member.

use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};
use smol_str::{SmolStr, format_smolstr};

use crate::bytes::limits;
use crate::formats::Entry;

const USUAL_PATH_BYTES: usize = 96;

/// Builds nested folders. Folder names that differ only in letter case are one folder.
#[derive(Default)]
pub struct Tree {
    folders: Vec<(SmolStr, Tree)>,
    /// By lower-case name, and by each spelling that has been met.
    folder_index: HashMap<String, usize>,
    files: Vec<Entry>,
    names: Names,
}

impl Tree {
    /// Adds `entry` below `folders`, and gives its path from the top as the address will spell it.
    pub fn insert<'a>(&mut self, folders: impl IntoIterator<Item = &'a str>, mut entry: Entry) -> String {
        let mut path = String::with_capacity(USUAL_PATH_BYTES);
        let mut tree = self;
        for name in
            folders.into_iter().filter(|name| !name.is_empty()).take(limits::PATH_DEPTH.max as usize / 2)
        {
            let index = tree.folder(name);
            let (name, folder) = &mut tree.folders[index];
            path.extend([name.as_str(), "/"]);
            tree = folder;
        }
        entry.name = tree.names.claim(entry.name);
        path.push_str(&entry.name);
        tree.files.push(entry);
        path
    }

    /// The position of a folder, which is made if need be.
    fn folder(&mut self, name: &str) -> usize {
        if let Some(known) = self.folder_index.get(name) {
            return *known;
        }
        let index = *self.folder_index.entry(name.to_lowercase()).or_insert_with(|| {
            self.folders.push((self.names.claim(name.into()), Self::default()));
            self.folders.len() - 1
        });
        self.folder_index.insert(name.to_owned(), index);
        index
    }

    /// [`Tree::insert`] for an entry whose name is a path with `/` or `\` between its segments.
    pub fn insert_path(&mut self, mut entry: Entry) -> String {
        let path = std::mem::take(&mut entry.name);
        let mut segments = path.split(['/', '\\']);
        entry.name = segments.next_back().unwrap_or_default().into();
        self.insert(segments, entry)
    }

    /// Folders first, then files, each sorted by name.
    pub fn into_entries(mut self) -> Vec<Entry> {
        self.folders.sort_by(|left, right| natural_order(&left.0, &right.0));
        self.files.sort_by(|left, right| natural_order(&left.name, &right.name));
        let folders = self.folders.into_iter().map(|(name, tree)| Entry::folder(name, tree.into_entries()));
        folders.chain(self.files).collect()
    }
}

/// Names in an archive share long beginnings, which are passed over before the slow comparison.
fn natural_order(left: &str, right: &str) -> Ordering {
    let shared = left.bytes().zip(right.bytes()).take_while(|(left, right)| left == right).count();
    // Numbers of one length, as in most neighbours, go by their first digit that differs.
    let digits = |name: &str| name.as_bytes()[shared..].iter().take_while(|it| it.is_ascii_digit()).count();
    if digits(left) > 0 && digits(left) == digits(right) {
        return left.as_bytes()[shared].cmp(&right.as_bytes()[shared]);
    }
    let letters = left.as_bytes()[..shared].iter().rposition(u8::is_ascii_alphabetic).map_or(0, |at| at + 1);
    natord::compare_ignore_case(&left[letters..], &right[letters..])
}

/// Makes each name one segment of an address, unlike its siblings'. Names that are so already stay.
pub fn make_names_distinct(entries: &mut [Entry]) {
    let mut seen = HashSet::with_capacity_and_hasher(entries.len(), Default::default());
    if entries.iter().all(|entry| mended(&entry.name).is_none() && seen.insert(&entry.name)) {
        return;
    }
    let mut names = Names::default();
    for entry in entries {
        entry.name = names.claim(entry.name.clone());
    }
}

/// What stands for a name that cannot be one segment of an address.
fn mended(name: &str) -> Option<SmolStr> {
    let is_forbidden = |letter: char| letter.is_control() || matches!(letter, '/' | '\\');
    match name {
        "" | "." | ".." => Some("_".repeat(name.len().max(1)).into()),
        _ => name.contains(is_forbidden).then(|| name.replace(is_forbidden, "_").into()),
    }
}

#[derive(Default)]
struct Names {
    taken: HashSet<SmolStr>,
    repeats: HashMap<SmolStr, usize>,
}

impl Names {
    fn claim(&mut self, wanted: SmolStr) -> SmolStr {
        let clean = mended(&wanted).unwrap_or(wanted);
        let mut name = clean.clone();
        while !self.taken.insert(name.clone()) {
            let repeats = self.repeats.entry(clean.clone()).or_insert(1);
            *repeats += 1;
            name = format_smolstr!("{clean}~{repeats}");
        }
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_member_gets_an_address_of_its_own() {
        let mut tree = Tree::default();
        let paths = ["Art\\a", "ART/a", "art/a~2", "/../up", "Art", "tab\there"];
        let addresses = paths.map(|path| tree.insert_path(Entry::folder(path, Vec::new())));
        assert_eq!(addresses, ["Art/a", "Art/a~2", "Art/a~2~2", "__/up", "Art~2", "tab_here"]);
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded(2048))]

        #[test]
        fn a_shared_beginning_does_not_change_the_order(start in "[aB0 é_19]{0,4}", left in "[abA0 é19]{0,3}", right in "[abA0 é19]{0,3}") {
            let (left, right) = (format!("{start}{left}"), format!("{start}{right}"));
            proptest::prop_assert_eq!(natural_order(&left, &right), natord::compare_ignore_case(&left, &right));
        }
    }
}
