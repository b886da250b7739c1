//! Plain text files: notes, scripts and settings that lie among the assets.

use std::borrow::Cow;

use encoding_rs::{UTF_8, WINDOWS_1252};

use crate::asset::{Asset, Kind};
use crate::bytes::{Layer, Reader, Result};
use crate::formats::kit::outwards;
use crate::formats::kit::text::{Decoded, looks_like_text};
use crate::formats::{Candidate, Content, Context, Identity, Place};

/// Longer files open in the hex pane alone.
const LONGEST_BYTES: u64 = 4 << 20;
/// DOS editors end a file with this.
const END_OF_FILE: char = '\x1A';

pub fn probe(candidate: &Candidate) -> Option<Identity> {
    head_as_text(candidate).map(|_| Identity::new(Kind::Text, "TEXT", TextFile(candidate.bytes.clone())))
}

/// The start of a file that is text, read well enough to tell its lines and punctuation.
pub fn head_as_text<'a>(candidate: &Candidate<'a>) -> Option<Cow<'a, str>> {
    let (text, ..) = WINDOWS_1252.decode(candidate.head);
    let is_text = !candidate.head.is_empty()
        && candidate.bytes.len() <= LONGEST_BYTES
        && (candidate.is_chosen
            || looks_like_text(text.strip_suffix(END_OF_FILE).unwrap_or(&text).as_bytes()));
    is_text.then_some(text)
}

struct TextFile(Layer);

impl Content for TextFile {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let default = if is_in_game_archive(cx.place) { WINDOWS_1252 } else { UTF_8 };
        let decoded = Decoded::new(r, cx, &self.0.all(), default)?;
        decoded.record(r)?;
        Ok(decoded.into_asset())
    }
}

/// Whether the nearest archive around `place` is a game's own, and not one that anybody makes.
fn is_in_game_archive(place: &dyn Place) -> bool {
    // A file on disk is in no archive, and the folders around it need not be looked up.
    if place.bytes().is_none_or(|bytes| bytes.depth() == 0) {
        return false;
    }
    let archive = outwards(place).find(|it| it.bytes().is_some());
    archive.is_some_and(|it| !matches!(&*it.identity().type_name, "ZIP" | "7Z" | "GZIP"))
}
