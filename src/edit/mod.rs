//! Edits: what the user changed, laid over sources that stay as they are, and saved as copies or patches.
//!
//! An [`Edit`] says what was meant, by address. [`Edited`] replays a list of them into patches and a library
//! that reads through those, so switching one off is replaying without it.

mod apply;
mod drag;
mod edited;
mod journal;
mod list;
pub mod patch;
mod picture;
mod save;
#[cfg(test)]
mod tests;
mod text;
mod value;
mod verify;
mod write_back;

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

pub use edited::{Edited, reaches};
pub use journal::Journal;
pub use list::{Recalled, read_list};
pub use save::{Output, Saved, save, suggested_name};
pub use value::{Input, InputKind, parse_hex};

use crate::asset::Settings;
use crate::bytes::{Address, Bytes, Error, Result, Value, limits};

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub address: Address,
    pub change: Change,
    /// What was there, in words. [`Edited::add`] fills it in.
    pub old: String,
    /// The node's options when the edit was made, such as the player colour that a picture is in.
    pub options: Settings,
    pub is_on: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// A field's value, as it was typed.
    Value(String),
    Bytes(Bytes),
    /// A picture file.
    Picture(Bytes),
    /// All of a node's bytes, as `cat` writes them.
    Replace(Bytes),
    /// A BPS or IPS file.
    Patch(Bytes),
}

impl Edit {
    pub fn new(address: Address, change: Change) -> Self {
        Self { address, change, old: String::new(), options: Settings::new(), is_on: true }
    }

    pub fn with_options(self, options: Settings) -> Self {
        Self { options, ..self }
    }

    pub fn value(field: Address, text: impl Into<String>) -> Self {
        Self::new(field, Change::Value(text.into()))
    }

    /// A change that is made of a file on disk.
    pub fn file(address: Address, change: fn(Bytes) -> Change, path: &Path) -> Result<Self> {
        Ok(Self::new(address, change(read_file(path)?.into())))
    }

    /// The counterpart of [`Edit::old`].
    pub fn new_text(&self) -> String {
        match &self.change {
            Change::Value(text) => text.clone(),
            Change::Bytes(bytes) => Value::Bytes(bytes.clone()).to_string(),
            Change::Picture(file) => format!("a picture of {}", size_and_crc(file)),
            Change::Replace(bytes) => size_and_crc(bytes),
            Change::Patch(file) => format!("a patch of {}", size_and_crc(file)),
        }
    }
}

fn size_and_crc(bytes: &[u8]) -> String {
    format!("{} bytes, CRC-32 {:08X}", bytes.len(), crc32fast::hash(bytes))
}

/// A file that the user named. Whatever keeps it from being read is the user's to mend.
fn read_file(path: &Path) -> Result<Vec<u8>> {
    let refuse =
        |cause: &dyn std::fmt::Display| Error::usage(format!("cannot read {}: {cause}", path.display()));
    let metadata = path.metadata().map_err(|error| refuse(&error))?;
    if !metadata.is_file() {
        return Err(refuse(&"this is not a file"));
    }
    limits::READ_BYTES.check(metadata.len()).map_err(|error| refuse(&error))?;
    std::fs::read(path).map_err(|error| refuse(&error))
}

/// Edits in the order that they apply. Cheap to clone, and never changed, so undo is the list before.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edits(Arc<[Edit]>);

impl Deref for Edits {
    type Target = [Edit];

    fn deref(&self) -> &[Edit] {
        &self.0
    }
}

impl FromIterator<Edit> for Edits {
    fn from_iter<I: IntoIterator<Item = Edit>>(edits: I) -> Self {
        Self(edits.into_iter().collect())
    }
}

impl Edits {
    pub fn switched(&self, index: usize, is_on: bool) -> Self {
        let switch = |(at, it): (usize, &Edit)| Edit {
            is_on: if at == index { is_on } else { it.is_on },
            ..it.clone()
        };
        self.iter().enumerate().map(switch).collect()
    }

    pub fn without(&self, index: usize) -> Self {
        self.iter().enumerate().filter(|(at, _)| *at != index).map(|(_, edit)| edit.clone()).collect()
    }

    /// Those at `outer` or in it.
    pub fn below(&self, outer: &Address) -> Self {
        self.iter().filter(|edit| edit.address.starts_with(outer)).cloned().collect()
    }

    pub fn outside(&self, outer: &Address) -> Self {
        self.iter().filter(|edit| !edit.address.starts_with(outer)).cloned().collect()
    }

    pub fn joined(&self, later: &Self) -> Self {
        self.iter().chain(later.iter()).cloned().collect()
    }
}
