//! `*` and `?` in addresses, which the shells of Windows leave to the program.
//!
//! Only addresses are expanded, since the patterns of `--match` and `query` must stay as they are.

use std::path::Path;

use globset::GlobBuilder;

use crate::library::address_of_path;

/// On Windows, each address gives way to the files that it matches. One that matches none stays.
pub fn expand(addresses: &[String]) -> Vec<String> {
    let expand = |address: &String| match cfg!(windows).then(|| matches(address)) {
        Some(found) if !found.is_empty() => found,
        _ => vec![address.clone()],
    };
    addresses.iter().flat_map(expand).collect()
}

/// Sorted by name. Letter case is ignored, and what follows the last wildcard may lead into an archive.
fn matches(address: &str) -> Vec<String> {
    let Some(wildcard) = address.find(['*', '?']) else { return Vec::new() };
    let start = address[..wildcard].rfind('/').map_or(0, |slash| slash + 1);
    let end = address[wildcard..].find(['/', '#']).map_or(address.len(), |at| wildcard + at);
    let (folder, pattern, rest) = (Path::new(&address[..start]), &address[start..end], &address[end..]);

    // Brackets are common in the names of ROMs, and mean nothing to Windows.
    let escape = |part: &str| part.split('?').map(globset::escape).collect::<Vec<_>>().join("?");
    let pattern = pattern.split('*').map(escape).collect::<Vec<_>>().join("*");
    let Ok(glob) = GlobBuilder::new(&pattern).case_insensitive(true).build() else { return Vec::new() };
    let glob = glob.compile_matcher();

    let listing = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = listing.map(|entry| entry.file_name()).filter(|it| glob.is_match(it)).collect();
    names.sort();
    let found = names.iter().map(|name| address_of_path(&folder.join(name)) + rest);
    let goes_on = rest.split('#').next().is_some_and(|path| path.contains(['*', '?']));
    if goes_on { found.flat_map(|address| matches(&address)).collect() } else { found.collect() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::folder_of;

    #[test]
    fn wildcards_match_files_and_folders_and_brackets_are_plain() {
        let names = ["a/1.tgr", "a/2.TGR", "a/2.txt", "b/3.tgr", "game [!].z64", "game !.z64"];
        let folder = folder_of(&names.map(|name| (name, &[][..])));
        let top = address_of_path(folder.path()) + "/";
        let found = |pattern| matches(&format!("{top}{pattern}")).join(" ").replace(&top, "");
        assert_eq!(found("a/*.tgr"), "a/1.tgr a/2.TGR");
        assert_eq!(found("?/*.tgr#header"), "a/1.tgr#header a/2.TGR#header b/3.tgr#header");
        assert_eq!(found("*[!].z64/UVTX/0"), "game [!].z64/UVTX/0");
        assert_eq!(found("a/*.wav") + &found("a/1.tgr") + &found("a/1.tgr#frames[*]"), "");
    }
}
