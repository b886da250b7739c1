//! Writing a file so that it appears whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

use crate::bytes::{Error, ErrorKind, Result};

const DRAFT_PREFIX: &str = ".assetscope-";
const DRAFT_SUFFIX: &str = ".part";
const KEPT: &str = "the file exists and is kept (--force replaces it)";

pub type Sink<'a> = BufWriter<&'a File>;

/// For a file that the user named. If that is a link, the file that it leads to is written.
pub fn write_file(path: &Path, bytes: impl AsRef<[u8]>, force: bool) -> Result<()> {
    write_with(&through_links(path), force, |sink| Ok(sink.write_all(bytes.as_ref())?)).map(drop)
}

/// For what the user could not make again: the old file is replaced only once the new one is on the disk.
pub fn replace_durably(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let fill = |sink: &mut Sink| {
        sink.write_all(bytes.as_ref())?;
        sink.flush()?;
        Ok(sink.get_ref().sync_all()?)
    };
    write_with(&through_links(path), true, fill).map(drop)
}

/// Where `path` leads, whether or not a file is there yet. A loop of links ends at one of them.
pub fn through_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

/// The ordinary file at `path`, if there is one. Anything else that is there must stay, and is an error.
pub fn replaceable(path: &Path) -> Result<Option<Metadata>> {
    let what = match path.symlink_metadata() {
        Err(_) => return Ok(None),
        Ok(found) if found.is_file() => return Ok(Some(found)),
        Ok(found) if found.is_symlink() => "a link",
        Ok(found) if found.is_dir() => "a folder",
        Ok(_) => "a pipe or a device",
    };
    Err(Error::io(path.display(), format_args!("this is {what}, and is left as it is")))
}

/// Gives a draft the permissions of the file that it will replace, and its owner where that is allowed.
fn inherit(draft: &File, old: &Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(draft, Some(old.uid()), Some(old.gid()));
    }
    // Some file systems have no permissions to keep.
    let _ = draft.set_permissions(old.permissions());
}

/// Fills a draft, and only then gives it the name `path`. The result can be read back.
///
/// A link is refused, since a name that comes from an archive must not lead out of its folder.
pub fn write_with(path: &Path, force: bool, fill: impl FnOnce(&mut Sink) -> Result<()>) -> Result<File> {
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::AlreadyExists if path.is_file() => Error::io(path.display(), KEPT),
        _ => Error::io(path.display(), error),
    };
    let old = replaceable(path)?;
    if !force && old.is_some() {
        return Err(failed(io::ErrorKind::AlreadyExists.into()));
    }
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        fs::create_dir_all(folder).map_err(failed)?;
    }
    let fill = |file: &File| {
        old.iter().for_each(|old| inherit(file, old));
        let mut sink = BufWriter::with_capacity(1 << 16, file);
        fill(&mut sink).and_then(|()| Ok(sink.flush()?)).map_err(|error| match error.kind() {
            ErrorKind::Io => Error::io(path.display(), error),
            _ => error,
        })
    };
    #[cfg(target_os = "linux")]
    if let Some(file) = unnamed::create_in(folder) {
        fill(&file)?;
        let named = match unnamed::link(&file, path) {
            // A link cannot replace a file; only a rename can.
            Err(error) if force && error.kind() == io::ErrorKind::AlreadyExists => {
                draft_in(folder, |draft| unnamed::link(&file, draft))
                    .and_then(|draft| fs::rename(draft.path(), path))
            }
            linked => linked,
        };
        return named.map(|()| file).map_err(failed);
    }
    // Unlike the default for temporary files, this gives the permissions of any new file.
    let draft = draft_in(folder, |draft| File::create_new(draft)).map_err(failed)?;
    fill(draft.as_file())?;
    give_name(draft.path(), path, force).map_err(failed)?;
    Ok(draft.into_file())
}

/// Makes a draft the file at `path`. Its own name may remain, and is the caller's to remove.
///
/// `tempfile` has this too, but fails on long paths on Windows, and on FAT and network volumes on macOS.
fn give_name(draft: &Path, path: &Path, force: bool) -> io::Result<()> {
    if force {
        return fs::rename(draft, path);
    }
    // Unlike a rename, a link never replaces a file.
    fs::hard_link(draft, path).or_else(|_| rename_if_free(draft, path))
}

/// For volumes without links. It cannot guard against a file that another program makes at this very moment.
fn rename_if_free(draft: &Path, path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
        Err(_) => fs::rename(draft, path),
    }
}

/// Files that can be opened and tested together before any of them gets its name.
pub struct Drafts(TempDir);

impl Drafts {
    /// They lie beside `path`, so that naming them moves nothing.
    pub fn beside(path: &Path) -> Result<Self> {
        let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let create =
            |()| tempfile::Builder::new().prefix(DRAFT_PREFIX).suffix(DRAFT_SUFFIX).tempdir_in(folder);
        fs::create_dir_all(folder)
            .and_then(create)
            .map(Self)
            .map_err(|error| Error::io(path.display(), error))
    }

    /// Fills the draft `name`, which is meant for `path`, and gives its own path.
    pub fn write(
        &self,
        name: &str,
        path: &Path,
        fill: impl FnOnce(&mut Sink) -> Result<()>,
    ) -> Result<PathBuf> {
        let draft = self.0.path().join(name);
        let write = || {
            let file = File::create_new(&draft)?;
            path.metadata().iter().for_each(|old| inherit(&file, old));
            let mut sink = BufWriter::with_capacity(1 << 16, &file);
            fill(&mut sink).and_then(|()| Ok(sink.flush()?))
        };
        match write() {
            Err(error) if error.kind() == ErrorKind::Io => Err(Error::io(path.display(), error)),
            written => written.map(|()| draft),
        }
    }

    /// Gives a draft its name.
    pub fn publish(&self, draft: &Path, path: &Path, force: bool) -> Result<()> {
        give_name(draft, path, force).map_err(|error| Error::io(path.display(), error))
    }
}

/// Refuses a path that cannot be written, or only with `force`.
pub fn require_writable(path: &Path, force: bool) -> Result<()> {
    match replaceable(path)? {
        Some(_) if !force => Err(Error::io(path.display(), KEPT)),
        _ => Ok(()),
    }
}

fn draft_in<F>(folder: &Path, create: impl FnMut(&Path) -> io::Result<F>) -> io::Result<NamedTempFile<F>> {
    tempfile::Builder::new().prefix(DRAFT_PREFIX).suffix(DRAFT_SUFFIX).make_in(folder, create)
}

/// Removes the drafts that a killed export left in `folder`.
pub fn clear_drafts(folder: &Path) {
    let is_draft = |name: &str| name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_draft) {
            // If it cannot be removed, nothing can be written here either, which is then reported.
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Files that have no name until they are linked, and so vanish with a process that is killed.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    const OPEN_FILES: &str = "/proc/self/fd";

    /// `None` on a file system that has no such files.
    pub fn create_in(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?;
        Path::new(OPEN_FILES).exists().then(|| file.into())
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let open = format!("{OPEN_FILES}/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, open, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::folder_of;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = folder_of(&[("out", b"old")]);
        let path = folder.path().join("out");
        let result = write_with(&path, true, |sink| {
            sink.write_all(&[0; 1 << 17])?;
            Err(io::Error::from(io::ErrorKind::StorageFull).into())
        });
        assert!(result.is_err());
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn with_or_without_links_a_draft_takes_only_a_free_name() {
        for name in [|draft: &Path, path: &Path| give_name(draft, path, false), rename_if_free] {
            let folder = folder_of(&[("draft", b"new"), ("taken", b"old")]);
            let [draft, taken, free] = ["draft", "taken", "free"].map(|name| folder.path().join(name));
            assert_eq!(name(&draft, &taken).unwrap_err().kind(), io::ErrorKind::AlreadyExists);
            name(&draft, &free).unwrap();
            assert_eq!([taken, free].map(|path| fs::read(path).unwrap()), [b"old", b"new"]);
        }
    }
}
