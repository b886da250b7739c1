//! A short report on a game that its owner can publish.
//!
//! It holds counts, hashes and the program's own words. Every word is a `&'static str`, so no text from a
//! file, and no path, can get in.

#[cfg(test)]
mod tests;
mod text;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use parking_lot::Mutex;
use serde::Serialize;

use crate::asset::Settings;
use crate::bytes::{Code, ErrorKind, Layer, Result, Severity};
use crate::formats::{Cases, Decoded, Guess, Guesses, Registry};
use crate::jobs::{Progress, contain_panic};
use crate::library::check::{Checked, check_with};
use crate::library::{Coverage, Detail, Document, FileHashes, Filter, Node};

const VERSION: u32 = 1;
/// A few files identify a release, and a folder may hold hundreds.
const MOST_HASHED: usize = 8;
/// Stands for a type whose name comes from the file.
const OTHER: &str = "other";

#[derive(Serialize)]
pub struct Report {
    format: &'static str,
    version: u32,
    /// The program's version.
    assetscope: &'static str,
    /// The largest first.
    files: Vec<File>,
    files_not_hashed: usize,
    checked: usize,
    /// The worst first.
    problems: Vec<Repeats>,
    guesses: Vec<Tested>,
    coverage: Vec<Covered>,
}

/// What a node is, in the program's own words.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Type {
    /// As `--open-as` takes it.
    format: &'static str,
    #[serde(rename = "type")]
    name: &'static str,
}

/// A disc, a ROM or an archive.
#[derive(Serialize)]
struct File {
    #[serde(flatten)]
    of: Type,
    /// What dump databases list: one for each track of a disc, and a ROM in big-endian order.
    hashes: Vec<Hashes>,
    /// For a ROM in another byte order.
    as_stored: Option<Hashes>,
    /// Why there are no hashes.
    failure: Option<Code>,
}

#[derive(Serialize)]
struct Hashes {
    size: u64,
    crc32: String,
    md5: String,
    sha1: String,
}

/// Every problem of one code and severity in one type.
#[derive(Serialize)]
struct Repeats {
    severity: Severity,
    code: Code,
    #[serde(flatten)]
    of: Type,
    count: usize,
    nodes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    /// In one case at least.
    Failed,
    Held,
    /// The files have no case of it.
    Untested,
}

#[derive(Serialize)]
struct Tested {
    code: Code,
    claim: &'static str,
    outcome: Outcome,
    #[serde(flatten)]
    cases: Cases,
}

#[derive(Serialize)]
struct Covered {
    #[serde(flatten)]
    of: Type,
    nodes: usize,
    #[serde(flatten)]
    bytes: Coverage,
}

/// What the threads of the walk have found so far.
#[derive(Default)]
struct Tally {
    coverage: BTreeMap<Type, (usize, Coverage)>,
    cases: BTreeMap<Code, Cases>,
    releases: Vec<Node>,
    /// Where the test of a guess had a bug.
    panics: Vec<Node>,
}

impl Report {
    /// It is about the files as they are stored, without any edits and without the user's layouts.
    pub fn of(nodes: &[Node], progress: &Progress) -> Result<Self> {
        let roots = as_stored(nodes)?;
        let tally = Mutex::new(Tally::default());
        let inspect = |node: &Node, document: &Document, coverage| {
            let cases = test_guesses(node, document, &progress.inner());
            tally.lock().add(node, coverage, cases);
        };
        let outcome =
            check_with(&roots, &Filter::default(), &Settings::new(), Detail::Fields, &inspect, progress)?;
        let Tally { coverage, cases, mut releases, panics } = tally.into_inner();
        // Whatever else was named is known only by its own hashes.
        let has_release = |root: &Node| releases.iter().any(|it| it.lineage().any(|outer| outer == root));
        let others = roots.iter().filter(|it| it.bytes().is_some() && !it.is_companion() && !has_release(it));
        releases.extend(others.cloned().collect::<Vec<_>>());
        releases.sort_by_cached_key(|node| (Reverse(node.size()), node.address().to_string()));
        releases.dedup();
        let files =
            releases.iter().take(MOST_HASHED).map(|node| File::of(node, progress)).collect::<Result<_>>()?;
        // A test that was cancelled has counted nothing.
        progress.check()?;
        let coverage = coverage.into_iter().filter(|(_, (_, bytes))| bytes.total() > 0);
        Ok(Self {
            format: "assetscope report",
            version: VERSION,
            assetscope: env!("CARGO_PKG_VERSION"),
            files,
            files_not_hashed: releases.len().saturating_sub(MOST_HASHED),
            checked: outcome.node_count,
            problems: Repeats::of(&outcome.kept, &panics),
            guesses: roots.first().map(|it| Tested::all(it.library().registry(), &cases)).unwrap_or_default(),
            coverage: coverage.map(|(of, (nodes, bytes))| Covered { of, nodes, bytes }).collect(),
        })
    }
}

fn as_stored(nodes: &[Node]) -> Result<Vec<Node>> {
    let Some(library) = nodes.first().map(|node| node.library().as_shipped()) else { return Ok(Vec::new()) };
    library.set_roots(nodes.iter().map(|node| node.address().clone()).collect());
    let roots = nodes.iter().map(|node| library.node(node.address().as_str()));
    Ok(Node::with_companions_marked(roots.collect::<Result<_>>()?))
}

/// `None` stands for a test that panicked.
fn test_guesses(node: &Node, document: &Document, progress: &Progress) -> Vec<(Code, Option<Cases>)> {
    let Document { fields, problems, asset, remarks, .. } = document;
    let decoded = Decoded { place: &*node.place(), fields, problems, facts: &remarks.facts, asset, progress };
    let guesses = node.library().registry().extensions().flat_map(|Guesses(of_game)| *of_game);
    let test =
        |guess: &Guess| contain_panic(|| (guess.test)(&decoded)).map_or(Some(None), |cases| cases.map(Some));
    guesses.filter_map(|guess| Some((guess.code, test(guess)?))).collect()
}

impl Tally {
    fn add(&mut self, node: &Node, coverage: Coverage, cases: Vec<(Code, Option<Cases>)>) {
        let (nodes, bytes) = self.coverage.entry(Type::of(node)).or_default();
        *nodes += 1;
        *bytes += coverage;
        for (code, cases) in cases {
            match cases {
                Some(cases) => *self.cases.entry(code).or_default() += cases,
                None => self.panics.push(node.clone()),
            }
        }
        let is_release = |it: &&Node| it.is_file() && it.format().is_some_and(|format| format.is_release);
        // A disc stands for the archives on it.
        if node.lineage().filter(is_release).last() == Some(node) {
            self.releases.push(node.clone());
        }
    }
}

impl Type {
    fn of(node: &Node) -> Self {
        let name = match node.identity().type_name {
            Cow::Borrowed(ours) => ours,
            Cow::Owned(_) => OTHER,
        };
        let format = if node.has_layout() { Some("layout") } else { node.format().map(|format| format.id) };
        Self { format: format.unwrap_or("bytes"), name }
    }
}

impl File {
    fn of(node: &Node, progress: &Progress) -> Result<Self> {
        let mut file = Self { of: Type::of(node), hashes: Vec::new(), as_stored: None, failure: None };
        match file.hash(node, progress) {
            Err(error) if error.kind() == ErrorKind::Cancelled => Err(error),
            outcome => Ok(Self { failure: outcome.err().map(|error| error.code()), ..file }),
        }
    }

    fn hash(&mut self, node: &Node, progress: &Progress) -> Result<()> {
        let hash = |bytes: &Layer| {
            progress.expect(FileHashes::steps(bytes));
            let FileHashes { size, crc32, md5, sha1, .. } = FileHashes::of("", bytes, progress)?;
            Ok(Hashes { size, crc32, md5, sha1 })
        };
        let listed = node.dump_files(progress)?;
        self.hashes = listed.iter().map(|(_, bytes)| hash(bytes)).collect::<Result<_>>()?;
        let is_reordered =
            |own: &&Layer| matches!(&listed[..], [(_, only)] if only != *own && only.len() == own.len());
        self.as_stored = node.bytes().filter(is_reordered).map(hash).transpose()?;
        Ok(())
    }
}

impl Repeats {
    fn of(kept: &[Checked], panics: &[Node]) -> Vec<Self> {
        let mut groups = BTreeMap::<_, Vec<&Node>>::new();
        for Checked { node, problems, .. } in kept {
            for problem in problems {
                groups
                    .entry((Reverse(problem.severity), problem.code, Type::of(node)))
                    .or_default()
                    .push(node);
            }
        }
        for node in panics {
            groups
                .entry((Reverse(Severity::Error), "internal.guess", Type::of(node)))
                .or_default()
                .push(node);
        }
        let repeats = groups.into_iter().map(|((Reverse(severity), code, of), nodes)| Self {
            severity,
            code,
            of,
            count: nodes.len(),
            nodes: nodes.chunk_by(PartialEq::eq).count(),
        });
        repeats.collect()
    }
}

impl Tested {
    /// The guesses about every game that the files have anything to say about.
    fn all(registry: &Registry, found: &BTreeMap<Code, Cases>) -> Vec<Self> {
        let cases_of = |code| found.get(code).copied().unwrap_or_default();
        let games = registry.extensions().map(|Guesses(of_game)| *of_game);
        let met = games.filter(|game| game.iter().any(|guess| cases_of(guess.code) != Cases::default()));
        let tested = met.flatten().map(|guess| {
            let cases = cases_of(guess.code);
            let outcome = match cases {
                Cases { held: 0, failed: 0 } => Outcome::Untested,
                Cases { failed: 0, .. } => Outcome::Held,
                _ => Outcome::Failed,
            };
            Self { code: guess.code, claim: guess.claim, outcome, cases }
        });
        let mut tested: Vec<_> = tested.collect();
        tested.sort_by_key(|it| (it.outcome, it.code));
        tested
    }
}
