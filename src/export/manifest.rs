//! `manifest.json`: where every exported file came from, and what failed.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::layers::LayerRanges;
use super::{Failure, Format, Sources, encoding_failed};
use crate::bytes::{Address, Error, Result};
use crate::library::writing::{replaceable, write_with};

pub const NAME: &str = "manifest.json";
const VERSION: u32 = 1;
const GENERATOR: &str = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"));

#[derive(Serialize)]
pub struct Record {
    pub path: String,
    pub address: Address,
    pub format: Format,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<usize>,
    pub size: u64,
    pub sha256: String,
    pub options: BTreeMap<String, String>,
    pub layers: Vec<LayerRanges>,
    /// Whether edits lay over its source. The layers then say where the unedited bytes are.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
}

#[derive(Deserialize)]
struct Earlier {
    version: u32,
    generator: String,
    files: Vec<Json>,
}

#[derive(Serialize)]
struct Stored<'a> {
    version: u32,
    generator: &'static str,
    files: Vec<StoredRecord<'a>>,
    failures: &'a [Failure],
}

#[derive(Serialize)]
#[serde(untagged)]
enum StoredRecord<'a> {
    Earlier(&'a Json),
    New(&'a Record),
}

/// Exports into one folder share a manifest, so that it stays true of the whole folder.
pub struct Manifest {
    path: PathBuf,
    earlier: Vec<Json>,
    records: Vec<Record>,
}

impl Manifest {
    pub fn open(folder: &Path, force: bool, sources: &Sources) -> Result<Self> {
        let path = folder.join(NAME);
        // Reading a pipe would wait for ever.
        replaceable(&path)?;
        let stored =
            std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Earlier>(&bytes).ok());
        let is_ours =
            |it: &Earlier| it.version == VERSION && it.generator.starts_with(env!("CARGO_PKG_NAME"));
        let mut earlier = match stored.filter(is_ours) {
            Some(stored) => stored.files,
            None if path.exists() && !force => {
                let cause = "this is not a manifest that can be added to (--force replaces it)";
                return Err(Error::io(path.display(), cause));
            }
            None => sources.protect(&path).map(|()| Vec::new())?,
        };
        earlier.retain(|record| record["path"].as_str().is_some_and(|path| folder.join(path).is_file()));
        Ok(Self { path, earlier, records: Vec::new() })
    }

    pub fn add(&mut self, records: Vec<Record>) {
        self.records.extend(records);
    }

    pub fn save(&self, failures: &[Failure]) -> Result<()> {
        let written: HashSet<_> = self.records.iter().map(|record| Some(record.path.as_str())).collect();
        let kept = self.earlier.iter().filter(|record| !written.contains(&record["path"].as_str()));
        let files =
            kept.map(StoredRecord::Earlier).chain(self.records.iter().map(StoredRecord::New)).collect();
        let stored = Stored { version: VERSION, generator: GENERATOR, files, failures };
        write_with(&self.path, true, |sink| {
            serde_json::to_writer_pretty(sink, &stored).map_err(encoding_failed)
        })
        .map(drop)
    }
}
