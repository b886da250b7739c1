//! The notes file. Every change reads it anew under a lock, so that no window loses another's notes.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Note, Notes, UnknownKeys};
use crate::bytes::{Error, Result};
use crate::library::writing::replace_durably;

const FORMAT: &str = "assetscope-notes";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format: String,
    version: u64,
    notes: T,
    #[serde(flatten)]
    unknown: UnknownKeys,
}

impl Notes {
    /// Reads an exported file, or the store's own.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self(Stored::read(path)?.notes))
    }

    /// What a file of these notes holds.
    pub fn as_file(&self) -> impl Serialize {
        self.stored(UnknownKeys::new())
    }

    fn stored(&self, unknown: UnknownKeys) -> Stored<&[Note]> {
        Stored { format: FORMAT.to_owned(), version: VERSION, notes: &self.0, unknown }
    }

    /// The file appears whole or not at all. Only a file of readable notes is ever replaced.
    pub(super) fn write(&self, path: &Path) -> Result<()> {
        let unknown = if path.is_file() { Stored::read(path)?.unknown } else { UnknownKeys::new() };
        replace_durably(
            path,
            serde_json::to_string_pretty(&self.stored(unknown)).map_err(io::Error::from)? + "\n",
        )
    }
}

impl Stored<Vec<Note>> {
    fn read(path: &Path) -> Result<Self> {
        let bytes = &fs::read(path).map_err(|error| Error::io(path.display(), error))?[..];
        let name = path.display();
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::damaged(
                "notes.damaged",
                format!("{name} is damaged or holds no notes, and is left as it is: {cause}"),
            )
        };
        // Editors on Windows put a byte order mark first.
        let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
        let head: Stored<Option<serde::de::IgnoredAny>> =
            serde_json::from_slice(bytes).map_err(|it| damaged(&it))?;
        if head.format != FORMAT {
            return Err(damaged(&format_args!("its format is {:?}", head.format)));
        }
        if head.version > VERSION {
            let version = head.version;
            return Err(Error::unsupported(
                "notes.newer",
                format!(
                    "{name} is from a newer assetscope (version {version}; this one reads {VERSION}), and is left as it is"
                ),
            ));
        }
        serde_json::from_slice(bytes).map_err(|it| damaged(&it))
    }
}

/// The user's notes, in a folder.
#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    pub fn of_user() -> Result<Self> {
        let missing = || Error::usage("there is no data folder for notes: set ASSETSCOPE_HOME");
        crate::library::data_folder().map(Self::in_folder).ok_or_else(missing)
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join("notes.json")
    }

    pub fn load(&self) -> Result<Notes> {
        let path = self.path();
        match path.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Notes::default()),
            // Reading a pipe would wait for ever.
            Ok(found) if !found.is_file() => Err(Error::io(path.display(), "this is not a file")),
            _ => Notes::read(&path),
        }
    }

    /// Writes some notes to a file that can be shared. Over the store itself, that would lose the others.
    pub fn export(&self, notes: &Notes, path: &Path) -> Result<()> {
        let place = |path: &Path| path.canonicalize().ok();
        if place(path).is_some_and(|target| Some(target) == place(&self.path())) {
            return Err(Error::usage(format!(
                "{} is where your notes are kept; export to another file",
                path.display()
            )));
        }
        notes.write(path)
    }

    /// Applies `change` to the notes as they are on disk now, and saves them.
    pub fn update<T>(&self, change: impl FnOnce(&mut Notes) -> T) -> Result<T> {
        // The notes file is replaced on each save, so it cannot hold the lock itself.
        let lock = || -> io::Result<File> {
            fs::create_dir_all(&self.folder)?;
            let file = File::options()
                .create(true)
                .write(true)
                .truncate(false)
                .open(self.folder.join("notes.lock"))?;
            file.lock()?;
            Ok(file)
        };
        let _held = lock().map_err(|error| Error::io(self.folder.display(), error))?;
        let mut notes = self.load()?;
        let result = change(&mut notes);
        notes.write(&self.path())?;
        Ok(result)
    }
}
