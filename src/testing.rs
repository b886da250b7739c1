//! What the tests of every module share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::asset::{Settings, Sound};
use crate::bytes::{Check, Error, Field, Problem, Ranges, Result, Severity, Span};
use crate::jobs::Progress;
use crate::library::{Detail, Document, Library, Node};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0x5EED), failure_persistence: None, ..Config::default() }
}

/// A file of the repository, such as `tests/samples/…` or `assets/demo/…`.
pub fn in_repository(path: &str) -> PathBuf {
    // Under Wine this adds the drive.
    std::path::absolute(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

/// Other people's files, which lie beside the repository. Tests that need them are `#[ignore]`d.
pub fn in_shared(path: &str) -> PathBuf {
    let path = in_repository("../shared").join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

pub fn json(path: &Path) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Opens an address in a library of its own.
pub fn open(address: impl AsRef<Path>) -> Node {
    Library::new(Detail::Fields).node(address.as_ref().to_str().unwrap()).unwrap()
}

/// A temporary folder that holds these files.
pub fn folder_of(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

/// Decodes every node of the first file, then exercises some. Any fault is a panic.
pub fn assert_survives(files: &[(&str, &[u8])], seed: u64) {
    let folder = folder_of(files);
    let problems = open(folder.path().join(files[0].0)).problems_below(Severity::Note);
    assert!(!problems.iter().any(|problem| problem.contains(": internal")), "{problems:?}");
    crate::internals::exercise(files, seed);
}

/// A check that finds these bytes damaged.
pub struct BadBytes(pub Span);

impl Check for BadBytes {
    fn damage(&self, ranges: &Ranges, _: &Progress) -> Result<Vec<Error>> {
        let fault = ranges
            .overlaps(self.0.range())
            .then(|| Error::damaged("test.bad_bytes", "bad bytes").at(self.0.clone()));
        Ok(fault.into_iter().collect())
    }
}

pub fn settings(pairs: &[(&str, &str)]) -> Settings {
    pairs.iter().map(|(key, value)| ((*key).to_owned(), (*value).to_owned())).collect()
}

impl Node {
    /// The node at `path` below this one.
    pub fn at(&self, path: &str) -> Self {
        path.split('/').fold(self.clone(), |node, name| {
            node.child(name).unwrap().unwrap_or_else(|| panic!("{node:?} holds no {name}"))
        })
    }

    /// The document with default options.
    pub fn decoded(&self) -> Arc<Document> {
        self.decoded_with(&[])
    }

    pub fn decoded_with(&self, pairs: &[(&str, &str)]) -> Arc<Document> {
        self.document(&settings(pairs), &Progress::default()).unwrap()
    }

    /// The problems of this node and all below it that are at least this severe, each with its address and [placed](Problem::placed).
    pub fn problems_below(&self, least: Severity) -> Vec<String> {
        let mut found = Vec::new();
        let mut collect = |node: &Self, failure: Option<Error>| {
            if node.is_companion() {
                return Ok(());
            }
            let own = node.decoded().problems.clone();
            let failure =
                failure.map(Error::into_problem).filter(|it| own.iter().all(|own| own.message != it.message));
            let problems = own.into_iter().chain(failure);
            found.extend(
                problems
                    .filter(|it| it.severity >= least)
                    .map(|it| format!("{}: {}", node.address(), it.placed())),
            );
            Ok(())
        };
        self.walk(&Progress::default(), &mut collect).unwrap();
        found
    }
}

impl Problem {
    /// The code, then the numbers in the message: `chum.index 9 4`. Tests match this, so the wording is free.
    pub fn coded(&self) -> String {
        let words = self.message.split(|letter: char| !letter.is_ascii_alphanumeric());
        let numbers = words.filter(|word| word.starts_with(|letter: char| letter.is_ascii_digit()));
        [self.code].into_iter().chain(numbers).collect::<Vec<_>>().join(" ")
    }

    /// [`Problem::coded`] after the place, as a user is shown the message.
    pub fn placed(&self) -> String {
        Self { message: self.coded(), ..self.clone() }.to_string()
    }
}

impl Error {
    /// See [`Problem::placed`].
    pub fn placed(&self) -> String {
        self.clone().into_problem().placed()
    }
}

impl Document {
    pub fn field(&self, path: &str) -> Field {
        self.fields
            .find(path)
            .and_then(|path| self.fields.get(&path))
            .unwrap_or_else(|| panic!("no field {path}"))
    }
}

impl Sound {
    /// Every sample, channels interleaved.
    pub fn pcm(&self) -> Result<Vec<i16>> {
        let mut all = Vec::new();
        self.samples.decode(&mut |block| {
            all.extend_from_slice(block);
            Ok(())
        })?;
        Ok(all)
    }
}
