//! Folders from the paths in an archive, with a distinct address for every member.

use std::collections::{HashMap, HashSet};

use super::Entry;
use crate::bytes::limits;

/// Builds nested folders. Folder names that differ only in letter case are one folder.
#[derive(Default)]
pub struct Tree {
    folders: Vec<(String, Tree)>,
    /// By lower-case name.
    folder_index: HashMap<String, usize>,
    files: Vec<Entry>,
    names: Names,
}

impl Tree {
    /// Adds `entry` below `folders`, and gives its path from the top as the address will spell it.
    pub fn insert<'a>(&mut self, folders: impl IntoIterator<Item = &'a str>, mut entry: Entry) -> String {
        let mut path = String::new();
        let mut tree = self;
        for name in
            folders.into_iter().filter(|name| !name.is_empty()).take(limits::PATH_DEPTH.max as usize / 2)
        {
            let index = *tree.folder_index.entry(name.to_lowercase()).or_insert_with(|| {
                tree.folders.push((tree.names.claim(name), Self::default()));
                tree.folders.len() - 1
            });
            let (name, folder) = &mut tree.folders[index];
            path.extend([name, "/"]);
            tree = folder;
        }
        entry.name = tree.names.claim(&entry.name);
        path.push_str(&entry.name);
        tree.files.push(entry);
        path
    }

    /// [`Tree::insert`] for an entry whose name is a path with `/` or `\` between its segments.
    pub fn insert_path(&mut self, mut entry: Entry) -> String {
        let path = std::mem::take(&mut entry.name);
        let mut segments = path.split(['/', '\\']);
        entry.name = segments.next_back().unwrap_or_default().to_owned();
        self.insert(segments, entry)
    }

    /// Folders first, then files, each sorted by name.
    pub fn into_entries(mut self) -> Vec<Entry> {
        self.folders.sort_by(|left, right| natord::compare_ignore_case(&left.0, &right.0));
        self.files.sort_by(|left, right| natord::compare_ignore_case(&left.name, &right.name));
        let folders = self.folders.into_iter().map(|(name, tree)| Entry::folder(name, tree.into_entries()));
        folders.chain(self.files).collect()
    }
}

/// Makes each name one segment of an address, unlike its siblings'. Names that are so already stay.
pub fn make_names_distinct(entries: &mut [Entry]) {
    let mut names = Names::default();
    for entry in entries {
        entry.name = names.claim(&entry.name);
    }
}

#[derive(Default)]
struct Names {
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl Names {
    fn claim(&mut self, wanted: &str) -> String {
        let clean = match wanted {
            "" | "." | ".." => "_".repeat(wanted.len().max(1)),
            _ => wanted.replace(|letter: char| letter.is_control() || matches!(letter, '/' | '\\'), "_"),
        };
        let mut name = clean.clone();
        while !self.taken.insert(name.clone()) {
            let repeats = self.repeats.entry(clean.clone()).or_insert(1);
            *repeats += 1;
            name = format!("{clean}~{repeats}");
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
}
