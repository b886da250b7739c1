//! Recognising an asset again after it was moved, renamed, patched or put in another container.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::UnknownKeys;
use crate::bytes::cache::key;
use crate::bytes::{Result, cache};
use crate::jobs::Progress;
use crate::library::{Node, NodeId};

/// Only the start of a longer asset is read.
const SAMPLE_BYTES: u64 = 256 << 10;
const SKETCH_HASHES: usize = 24;
/// How alike two things must be to count as one, with and without a name to agree on.
const ALIKE: f32 = 0.55;
const NEARLY_SAME: f32 = 0.75;

/// What is remembered of an asset. None of it depends on where the file lies or how it is packed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor {
    #[serde(rename = "type")]
    pub type_name: String,
    /// The name of the archive, for people.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archive: Option<String>,
    /// Its path in the archive, or else its own name.
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    digest: Option<String>,
    #[serde(default, skip_serializing_if = "Sketch::is_empty")]
    content_sketch: Sketch,
    #[serde(default, skip_serializing_if = "Sketch::is_empty")]
    members_sketch: Sketch,
    #[serde(default, skip_serializing_if = "Sketch::is_empty")]
    archive_sketch: Sketch,
    /// A digest of a loose file's full path, which shared notes should not reveal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    location: Option<String>,
    #[serde(flatten)]
    unknown: UnknownKeys,
}

fn short_digest(parts: &[&[u8]]) -> String {
    let hasher = parts.iter().fold(Sha256::new(), |hasher, part| hasher.chain_update(part));
    hex::encode(&hasher.finalize()[..12])
}

fn archive_of(node: &Node) -> Option<&Node> {
    node.lineage().skip(1).find(|outer| outer.bytes().is_some())
}

impl Anchor {
    pub fn of(node: &Node) -> Result<Self> {
        let archive = archive_of(node);
        let sample = node.bytes().map(|bytes| bytes.head(SAMPLE_BYTES)).transpose()?.unwrap_or_default();
        let size = node.size().unwrap_or(0).to_le_bytes();
        let location = node.path().and_then(|path| std::path::absolute(path).ok());
        let inside = archive.and_then(|it| node.address().as_str().strip_prefix(it.address().as_str()));
        Ok(Self {
            type_name: node.type_name().to_owned(),
            archive: archive.map(|archive| archive.name().to_owned()),
            path: inside.unwrap_or(node.name()).trim_start_matches('/').to_owned(),
            digest: (!sample.is_empty()).then(|| short_digest(&[&size, &sample])),
            content_sketch: Sketch::of(sample.array_windows().map(|window| u64::from_le_bytes(*window))),
            members_sketch: Sketch::of_members(node)?,
            archive_sketch: archive.map(Sketch::of_members).transpose()?.unwrap_or_default(),
            location: location.map(|path| short_digest(&[path.as_os_str().as_encoded_bytes()])),
            unknown: UnknownKeys::new(),
        })
    }

    /// Whether [`Anchor::matches`] could hold, told without reading.
    pub fn may_match(&self, node: &Node) -> bool {
        self.type_name == node.type_name()
            || (!self.members_sketch.is_empty() && node.is_branch() && node.bytes().is_some())
    }

    pub fn matches(&self, other: &Self) -> bool {
        let same_path = self.path.eq_ignore_ascii_case(&other.path);
        // Neighbours in an archive are often much alike, so there similarity alone proves nothing.
        let is_loose = self.archive.is_none() || other.archive.is_none();
        let is_alike = |ours: &Sketch, theirs: &Sketch| {
            (same_path || is_loose) && ours.similarity(theirs) >= if same_path { ALIKE } else { NEARLY_SAME }
        };
        let agree = |ours: &Option<String>, theirs: &Option<String>| ours.is_some() && ours == theirs;
        is_alike(&self.members_sketch, &other.members_sketch)
            || self.type_name == other.type_name
                && (agree(&self.digest, &other.digest)
                    || agree(&self.location, &other.location)
                    || is_alike(&self.content_sketch, &other.content_sketch)
                    || same_path && self.archive_sketch.similarity(&other.archive_sketch) >= ALIKE)
    }

    /// `island.z64/UVMD/12`
    pub fn label(&self) -> String {
        self.archive.as_ref().map_or_else(|| self.path.clone(), |archive| format!("{archive}/{}", self.path))
    }
}

/// The smallest hashes of a set's members. Two sets share these about as much as they share members.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Sketch(Vec<u32>);

impl Sketch {
    fn of(members: impl Iterator<Item = u64>) -> Self {
        let mut smallest: Vec<u32> = Vec::with_capacity(SKETCH_HASHES + 1);
        for member in members {
            // The finaliser of SplitMix64. Stored notes depend on it, so it cannot change.
            let mixed = member.wrapping_add(0x9E37_79B9_7F4A_7C15);
            let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            let hash = ((mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB) >> 32) as u32;
            if smallest.get(SKETCH_HASHES - 1).is_none_or(|largest| hash < *largest)
                && let Err(position) = smallest.binary_search(&hash)
            {
                smallest.insert(position, hash);
                smallest.truncate(SKETCH_HASHES);
            }
        }
        Self(smallest)
    }

    /// Of the names and sizes in an archive, which stay when its container changes.
    fn of_members(node: &Node) -> Result<Self> {
        let Some(bytes) = node.bytes().filter(|_| node.is_branch()) else { return Ok(Self::default()) };
        let hashes = bytes.all().cached(&MembersOf(node.id()), || {
            let mut members = Vec::new();
            list_members(node, "", &mut members);
            Ok(Self::of(members.into_iter()))
        })?;
        Ok((*hashes).clone())
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// From 0 to 1.
    fn similarity(&self, other: &Self) -> f32 {
        // Both are sorted, so this goes through the smallest hashes of their union.
        let (mut ours, mut theirs) = (self.0.iter().peekable(), other.0.iter().peekable());
        let (mut union, mut shared) = (0, 0);
        while union < SKETCH_HASHES
            && let Some(least) = ours.peek().into_iter().chain(theirs.peek()).min().copied()
        {
            shared += usize::from(ours.next_if_eq(&least).is_some() & theirs.next_if_eq(&least).is_some());
            union += 1;
        }
        shared as f32 / union.max(1) as f32
    }
}

impl cache::Weigh for Sketch {
    fn weight(&self) -> usize {
        self.0.weight()
    }
}

/// Each member counts by name and again by name and size, so that one which grew is half the same.
fn list_members(folder: &Node, prefix: &str, members: &mut Vec<u64>) {
    for child in folder.children(&Progress::default()).unwrap_or_default() {
        let path = format!("{prefix}/{}", child.name().to_lowercase());
        match child.size() {
            Some(size) => {
                let name = u64::from(crc32fast::hash(path.as_bytes()));
                members.extend([name, name | size.wrapping_add(1) << 32]);
            }
            None => list_members(&child, &path, members),
        }
    }
}

impl From<Sketch> for String {
    fn from(sketch: Sketch) -> Self {
        sketch.0.iter().map(|hash| format!("{hash:08x}")).collect()
    }
}

impl TryFrom<String> for Sketch {
    type Error = hex::FromHexError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let bytes = hex::decode(text)?;
        Ok(Self(bytes.as_chunks().0.iter().take(SKETCH_HASHES).map(|it| u32::from_be_bytes(*it)).collect()))
    }
}

key!(struct MembersOf(NodeId) => Sketch);
