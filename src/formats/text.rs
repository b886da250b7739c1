//! Plain text files: notes, scripts and settings that lie among the assets.

use std::sync::Arc;

use super::{Candidate, Content, Context, Identity};
use crate::asset::{Asset, Kind, Strided, Text};
use crate::bytes::{Layer, Reader, Result, Span, latin1};

/// Longer files open in the hex pane alone.
const LONGEST_BYTES: u64 = 4 << 20;

pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let is_text = !candidate.head.is_empty()
        && candidate.bytes.len() <= LONGEST_BYTES
        && looks_like_text(candidate.head);
    is_text.then(|| Identity::new(Kind::Text, "TEXT", TextFile(candidate.bytes.clone())))
}

pub fn looks_like_text(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace())
}

/// The games write Latin-1, one byte to a character.
pub fn latin1_text(span: Span) -> Result<Asset> {
    Ok(Asset::Text(Text { text: latin1(&span.read()?), source: Arc::new(Strided { span, stride: 1 }) }))
}

struct TextFile(Layer);

impl Content for TextFile {
    fn decode(&self, r: &mut Reader, _: &mut Context) -> Result<Asset> {
        r.open(&self.0.all(), |r| r.text(("text", "Read as Latin-1."), r.remaining()))?;
        latin1_text(self.0.all())
    }
}
