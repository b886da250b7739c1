//! Every decoder that can be tried on bytes of unknown meaning, behind one interface for each kind.
//!
//! Each has an id, by which a layout names it. Users store those, so they never change.

mod channels;
mod cipher;
mod compression;
mod lz;
mod pictures;
mod pixels;
mod sounds;
#[cfg(test)]
mod tests;
mod widths;

pub use cipher::Cipher;
pub use compression::Compression;
pub use lz::Lzss;
pub use pictures::{Colours, Lent, PaletteCoding, PictureLayout, TALLEST, WIDEST};
pub use pixels::{GameCoding, PixelFormat};
pub use sounds::{Pcm, SampleFormat, SoundCoding};

use crate::bytes::Span;

/// A trial reads no more of a longer selection.
const MOST_BYTES: u64 = 8 << 20;

pub fn start_of(span: &Span) -> Span {
    span.sub(0, span.len.min(MOST_BYTES))
}

/// `GameCube CMPR, in tiles` as `gamecube_cmpr_in_tiles`.
fn id_from(title: impl ToString) -> String {
    let title = title.to_string().to_ascii_lowercase().replace("cd-i", "cdi");
    let words = title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}
