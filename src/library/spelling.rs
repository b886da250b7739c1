//! How a path is spelt in an address, so that a file has one address however it was named.
//!
//! On Windows an address has `/` between its names, a capital drive letter and no `\\?\`.

use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf, is_separator};

use super::DEMO;
use crate::bytes::Address;

/// The address of a path, which need not be UTF-8.
pub fn address_of_path(path: &Path) -> String {
    if let Some(text) = path.to_str() {
        return if cfg!(windows) { windows_address(text) } else { text.to_owned() };
    }
    let folder = parent_of(path).map_or_else(String::new, |folder| address_of_path(&folder));
    format!("{}/{}", folder.trim_end_matches(is_separator), name_of(path))
}

/// The standard library adds `\\?\` again wherever a long path needs it.
fn windows_address(path: &str) -> String {
    let has_drive =
        |path: &str| matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    // Explorer's "Copy as path" puts it in quotes.
    let path = path.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(path).replace('\\', "/");
    let mut plain = match path.strip_prefix("//?/") {
        Some(rest) if has_drive(rest) => rest.to_owned(),
        Some(rest) if let Some(share) = rest.strip_prefix("UNC/") => format!("//{share}"),
        _ => path,
    };
    if has_drive(&plain) {
        plain[..1].make_ascii_uppercase();
    }
    plain
}

/// `address` from the root of its disk and without `..`. What lies inside a file is left as it is.
pub fn absolute_address(address: &str) -> Address {
    let address = address_of_path(Path::new(address));
    if address.is_empty() || address.starts_with(DEMO) {
        return address.into();
    }
    // Windows would take a member called `aux` for a device, and drop the dot at the end of a name.
    let (on_disk, rest) = match split_on_disk(&address) {
        Some(split) => split,
        None if Path::new(&address).is_relative() => (Path::new("."), address.as_str()),
        None => return address.into(),
    };
    let Some(absolute) = absolute(on_disk) else { return address.into() };
    let top = Address::from(address_of_path(&as_stored(&absolute)));
    match rest.trim_start_matches('/') {
        "" => top,
        rest => top.join(rest),
    }
}

fn absolute(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let Some(roundabout) = path.ancestors().find(|start| start.ends_with("..")) else {
        return Some(path.components().collect());
    };
    let rest = path.strip_prefix(roundabout).ok()?;
    Some(roundabout.canonicalize().ok()?.components().chain(rest.components()).collect())
}

/// The longest start of `address` that exists on disk, and what follows it.
pub(super) fn split_on_disk(address: &str) -> Option<(&Path, &str)> {
    // Windows ignores dots and spaces at the end, so to it the member `a.zip/...` would be the archive.
    let exists = |path: &&Path| {
        path.symlink_metadata().is_ok() && !(cfg!(windows) && path.parent().is_some_and(Path::is_file))
    };
    let path = Path::new(address).ancestors().find(exists)?;
    Some((path.components().as_path(), &address[path.as_os_str().len()..]))
}

/// `path` in the letter case that the disk has, on the systems that find a file in any.
pub(super) fn as_stored(path: &Path) -> PathBuf {
    if !cfg!(any(windows, target_os = "macos")) {
        return path.to_owned();
    }
    // `C:a` lies in the current folder of its drive, and `C:/a`, which joining would give, does not.
    let has_drive = matches!(path.components().next(), Some(Component::Prefix(_)));
    let whole = (has_drive && !path.has_root()).then(|| std::path::absolute(path).ok()).flatten();
    let path = whole.as_deref().unwrap_or(path);
    fs::canonicalize(path).map_or_else(|_| path.to_owned(), |real| with_case_of(path, &real))
}

/// Links are kept, so the two paths agree only from their last names back to a link or to where `path` starts.
fn with_case_of(path: &Path, real: &Path) -> PathBuf {
    let folded = |name: &OsStr| name.to_string_lossy().to_lowercase();
    let stored = path.ancestors().zip(real.ancestors()).map_while(|(given, real)| {
        let (name, stored) = (given.file_name()?, real.file_name()?);
        (name == stored || folded(name) == folded(stored) && !given.is_symlink()).then_some(stored)
    });
    let names: Vec<_> = stored.collect();
    let mut respelt = path.ancestors().nth(names.len()).unwrap_or(Path::new("")).to_owned();
    respelt.extend(names.iter().rev());
    respelt
}

/// The folder that holds `path`, spelt the way `path` is.
pub(super) fn parent_of(path: &Path) -> Option<PathBuf> {
    match path.components().next_back()? {
        Component::Normal(_) => {
            Some(path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new(".")).to_owned())
        }
        Component::CurDir => Some("..".into()),
        Component::ParentDir => (fs::canonicalize(path).ok()?.parent().is_some()).then(|| path.join("..")),
        Component::Prefix(_) | Component::RootDir => None,
    }
}

/// A name that is not UTF-8 spells its stray bytes as `%E8`, and is found through its folder's listing.
pub(super) fn name_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str());
    if let Some(text) = name.to_str() {
        return text.replace(char::is_control, "_");
    }
    let mut spelt = String::new();
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        spelt += &chunk.valid().replace('%', "%25").replace(char::is_control, "_");
        spelt.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    // A file that really has this name keeps it.
    while path.with_file_name(&spelt).symlink_metadata().is_ok() {
        spelt.insert(0, '%');
    }
    spelt
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{folder_of, open};

    #[test]
    fn every_windows_spelling_gives_one_address() {
        for path in [r"C:\Games\a.tgx", r"c:/Games\a.tgx", r"\\?\c:\Games\a.tgx", r#""C:\Games\a.tgx""#] {
            assert_eq!(windows_address(path), "C:/Games/a.tgx");
        }
        for path in [r"\\nas\roms\a.z64", r"\\?\UNC\nas\roms\a.z64"] {
            assert_eq!(windows_address(path), "//nas/roms/a.z64");
        }
        assert_eq!(windows_address(r"\\?\Volume{1}\a"), "//?/Volume{1}/a");
        assert_eq!(windows_address(r"demo:\kohan\é"), "demo:/kohan/é");
    }

    #[test]
    fn names_take_the_letter_case_of_the_disk_as_far_as_the_paths_agree() {
        let respelt = |path, real| address_of_path(&with_case_of(Path::new(path), Path::new(real)));
        assert_eq!(respelt("ART/unit.TGR", "/mod/Art/Unit.tgr"), "Art/Unit.tgr");
        assert_eq!(respelt("../ÉTÉ", "/mod/été"), "../été");
        assert_eq!(respelt("/MOD/link/A", "/mod/target/a"), "/MOD/link/a");
    }

    #[test]
    fn a_file_has_one_address_from_its_folder_from_a_neighbour_and_by_itself() {
        let folder = folder_of(&[("art/a", b"a"), ("art/b", b"b")]);
        let (art, own) = (folder.path().join("art"), open(folder.path().join("art").join("a")));
        let listed = open(&art).child("a").unwrap().unwrap();
        let linked = open(art.join("b")).enclosing().unwrap().child("a").unwrap().unwrap();
        let roundabout = absolute_address(art.join("..").join("art").join("a").to_str().unwrap());
        assert_eq!([listed.address(), linked.address()], [own.address(); 2]);
        assert!(open(roundabout.as_str()).address() == &roundabout && !roundabout.as_str().contains(".."));
    }

    #[test]
    fn what_lies_inside_a_file_is_not_taken_for_a_path() {
        let folder = folder_of(&[("a.zip", b"")]);
        let archive = absolute_address(folder.path().join("a.zip").to_str().unwrap());
        for member in ["aux", "end.", "...", "C:/b#c"] {
            assert_eq!(absolute_address(archive.join(member).as_str()), archive.join(member));
        }
    }
}
