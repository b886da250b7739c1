//! Writing a file so that it appears whole or not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::bytes::{Error, Layer, Result};

pub type Sink<'a> = BufWriter<&'a mut File>;

pub fn write_file(path: &Path, bytes: impl AsRef<[u8]>, force: bool) -> Result<()> {
    write_with(path, force, |sink| Ok(sink.write_all(bytes.as_ref())?)).map(drop)
}

/// Fills a temporary file beside `path` and then renames it. The result can be read back.
pub fn write_with(path: &Path, force: bool, fill: impl FnOnce(&mut Sink) -> Result<()>) -> Result<File> {
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::AlreadyExists if path.is_file() => {
            Error::io(path.display(), "the file exists and is kept (--force replaces it)")
        }
        _ => Error::io(path.display(), error),
    };
    if !force && path.is_file() {
        return Err(failed(io::ErrorKind::AlreadyExists.into()));
    }
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).map_err(failed)?;
    // Unlike the default for temporary files, this gives the permissions of any new file.
    let temporary = tempfile::Builder::new().suffix(".part").make_in(folder, |path| File::create_new(path));
    let mut temporary = temporary.map_err(failed)?;
    let mut sink = BufWriter::with_capacity(1 << 16, temporary.as_file_mut());
    fill(&mut sink)?;
    sink.into_inner().map_err(|error| failed(error.into_error()))?;
    let kept = if force { temporary.persist(path) } else { temporary.persist_noclobber(path) };
    kept.map_err(|error| failed(error.error))
}

/// The files that are being read, which not even `--force` may replace.
#[derive(Default)]
pub struct Sources {
    seen: HashSet<PathBuf>,
    canonical: HashSet<PathBuf>,
}

impl Sources {
    pub fn add(&mut self, layer: &Layer) {
        layer.origins().iter().for_each(|origin| self.add(&origin.layer));
        if let Some(path) = layer.file()
            && self.seen.insert(path.to_owned())
        {
            self.canonical.extend(fs::canonicalize(path));
        }
    }

    pub fn protect(&self, path: &Path) -> Result<()> {
        if fs::canonicalize(path).is_ok_and(|path| self.canonical.contains(&path)) {
            return Err(Error::io(path.display(), "this file is a source, and sources are never replaced"));
        }
        Ok(())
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
}
