//! Edits as JSON, with addresses that continue from their source's.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Change, Edit, Edits, read_file};
use crate::asset::Settings;
use crate::bytes::cache::{Key, Weigh};
use crate::bytes::{Address, Bytes, Error, Layer, Result};
use crate::jobs::Progress;
use crate::library::Node;

const FORMAT: &str = "assetscope edits";
const VERSION: u64 = 1;
const BLOCK_BYTES: u64 = 1 << 20;

/// Edits that were read from a file.
#[derive(Clone, Debug)]
pub struct Recalled {
    pub source: Address,
    pub edits: Edits,
    /// Whether they were made on other bytes than the source has now.
    pub has_source_changed: bool,
}

#[derive(Serialize, Deserialize)]
pub struct List {
    format: String,
    version: u64,
    pub source: Source,
    edits: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Source {
    /// In the journal, the whole path.
    pub name: String,
    #[serde(flatten)]
    content: Content,
}

/// Of the source, and then of the files that belong to it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Content {
    size: u64,
    crc32: String,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    address: String,
    #[serde(flatten)]
    change: StoredChange,
    #[serde(default)]
    old: String,
    #[serde(default, skip_serializing_if = "Settings::is_empty")]
    options: Settings,
    #[serde(default = "is_on_by_default")]
    on: bool,
}

fn is_on_by_default() -> bool {
    true
}

/// Bytes are in hexadecimal.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredChange {
    Value(String),
    Bytes(String),
    Picture(String),
    Replace(String),
    Patch(String),
}

impl List {
    /// Those of `edits` that lie in `source`.
    pub fn of(source: &Node, edits: &Edits, progress: &Progress) -> Result<Self> {
        let entry = |edit: &Edit| {
            let change = match &edit.change {
                Change::Value(text) => StoredChange::Value(text.clone()),
                Change::Bytes(bytes) => StoredChange::Bytes(hex::encode_upper(bytes)),
                Change::Picture(bytes) => StoredChange::Picture(hex::encode_upper(bytes)),
                Change::Replace(bytes) => StoredChange::Replace(hex::encode_upper(bytes)),
                Change::Patch(bytes) => StoredChange::Patch(hex::encode_upper(bytes)),
            };
            let address = edit.address.below(source.address())?.to_owned();
            Some(Entry {
                address,
                change,
                old: edit.old.clone(),
                options: edit.options.clone(),
                on: edit.is_on,
            })
        };
        let edits = edits.iter().filter_map(entry).collect();
        let source = Source { name: source.name().to_owned(), content: Content::of(source, progress)? };
        Ok(Self { format: FORMAT.to_owned(), version: VERSION, source, edits })
    }

    pub fn read(path: &Path) -> Result<Self> {
        let refuse = |cause: &dyn std::fmt::Display| Error::usage(format!("{}: {cause}", path.display()));
        let text = read_file(path)?;
        let json: serde_json::Value =
            serde_json::from_slice(text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&text))
                .map_err(|error| refuse(&format_args!("this is not a list of edits: {error}")))?;
        match json["version"].as_u64() {
            _ if json["format"] != FORMAT => Err(refuse(&"this is not a list of edits")),
            Some(version) if version > VERSION => {
                Err(refuse(&format_args!("these edits have version {version}, and need a newer assetscope")))
            }
            _ => serde_json::from_value(json).map_err(|error| refuse(&error)),
        }
    }

    pub fn to_json(&self) -> Result<String> {
        serde_json::to_string_pretty(self)
            .map(|text| text + "\n")
            .map_err(|error| Error::io("the edits", error))
    }

    /// The edits as they apply to `source`.
    pub fn onto(self, source: &Node, progress: &Progress) -> Result<Recalled> {
        let edit = |Entry { address, change, old, options, on }| {
            let bytes = |digits: String| {
                let refusal =
                    |_| Error::usage(format!("the edit of {address:?} has bytes that are not hexadecimal"));
                hex::decode(digits).map(Bytes::from).map_err(refusal)
            };
            let change = match change {
                StoredChange::Value(text) => Change::Value(text),
                StoredChange::Bytes(digits) => Change::Bytes(bytes(digits)?),
                StoredChange::Picture(digits) => Change::Picture(bytes(digits)?),
                StoredChange::Replace(digits) => Change::Replace(bytes(digits)?),
                StoredChange::Patch(digits) => Change::Patch(bytes(digits)?),
            };
            if address.split(['/', '\\', '#']).any(|name| name == "..") {
                return Err(Error::usage(format!("the edit of {address:?} leads out of its source")));
            }
            Ok(Edit { address: source.address().continued(&address), change, old, options, is_on: on })
        };
        Ok(Recalled {
            source: source.address().clone(),
            edits: self.edits.into_iter().map(edit).collect::<Result<_>>()?,
            has_source_changed: self.source.content != Content::of(source, progress)?,
        })
    }
}

/// Opens a list of edits, for any copy of its source.
pub fn read_list(path: &Path, source: &Node, progress: &Progress) -> Result<Recalled> {
    List::read(path)?.onto(source, progress)
}

impl Content {
    fn of(source: &Node, progress: &Progress) -> Result<Self> {
        let source = source.library().unedited().current(source)?;
        let (mut size, mut sum) = (0, crc32fast::Hasher::new());
        for file in source.bytes().into_iter().chain(&source.identity().content.partners(&*source.place())) {
            sum.combine(&crc32fast::Hasher::new_with_initial_len(crc32(file, progress)?, file.len()));
            size += file.len();
        }
        Ok(Self { size, crc32: format!("{:08X}", sum.finalize()) })
    }
}

#[derive(Hash)]
struct Crc32(u32);

impl Key for Crc32 {
    type Value = Self;
}

impl Weigh for Crc32 {
    fn weight(&self) -> usize {
        0
    }
}

/// It is remembered, since the journal asks after every edit.
pub fn crc32(bytes: &Layer, progress: &Progress) -> Result<u32> {
    let sum = || {
        let mut sum = crc32fast::Hasher::new();
        for block in bytes.all().blocks(BLOCK_BYTES) {
            progress.check()?;
            sum.update(&block.read()?);
        }
        Ok(Crc32(sum.finalize()))
    };
    Ok(bytes.all().cached(&Crc32(0), sum)?.0)
}
