//! Formats that belong to no game: archives, compressed blocks, pictures, sounds, chunks and INI files.
//!
//! Libraries do the decoding. The headers are read here as well, because no library gives their offsets.

mod apple_double;
mod chunks;
mod compressed;
mod deflate;
mod foreign;
pub mod ini;
mod pictures;
mod seven_zip;
pub mod signatures;
mod spill;
#[cfg(test)]
pub mod tests;
mod text;
mod unpacked;
mod wav;
mod zip;

use super::Confidence::{Certain, Likely, Weak};
use super::{Identity, Registry};
use crate::bytes::limits::Limit;
use crate::bytes::{Field, Label, Reader, Result, Span};

/// Each is a field that is held in memory, and finding one by its path goes through its siblings.
const PARTS: Limit = Limit { code: "limit.file.parts", name: "chunks or keys in one file", max: 50_000 };

const ARCHIVES: &str = "files.md#archives";
const MEDIA: &str = "files.md#pictures-and-sound";

pub fn register(registry: &mut Registry) {
    registry
        .add_with("bytes", "Plain bytes", Weak, |candidate| candidate.is_chosen.then(Identity::unknown))
        .described_in("layouts-guide.md");
    registry.add_with("text", "Text", Weak, text::probe).described_in("files.md#text");
    registry.add_with("appledouble", "macOS metadata", Certain, apple_double::probe).described_in(ARCHIVES);
    registry.add_with("zip", "Zip archive", Certain, zip::probe).described_in(ARCHIVES);
    registry.add_with("7z", "7z archive", Certain, seven_zip::probe).described_in(ARCHIVES);
    registry
        .add_with("compressed", "gzip, MIO0, Yay0 or Yaz0 block", Certain, compressed::probe)
        .described_in(ARCHIVES);
    registry
        .add_with("other-archive", "Archive that cannot be read", Certain, foreign::probe)
        .described_in(ARCHIVES);
    registry
        .add_with("picture", "PNG, BMP, GIF or JPEG picture", Certain, pictures::probe)
        .described_in(MEDIA);
    registry.add_with("wav", "WAV sound", Certain, wav::probe).described_in(MEDIA);
    registry.add_with("zlib", "zlib stream", Likely, compressed::probe_zlib).described_in(ARCHIVES);
    registry.add("ini", "INI file", ini::probe).described_in("files.md#ini-files");
    registry.add_with("tga", "TGA picture", Likely, pictures::probe_tga).described_in(MEDIA);
    registry.add_with("iff", "IFF or RIFF chunks", Likely, chunks::probe).described_in(MEDIA);
}

/// Records some bytes, if there are any, as one field. Those of a large file are not loaded to be shown.
fn record_bytes(r: &mut Reader, label: impl Into<Label>, span: &Span) -> Result<()> {
    const LARGEST_LOADED_BYTES: u64 = 16 << 20;
    if span.len > 0 && span.layer.len() > LARGEST_LOADED_BYTES {
        r.add(Field::opaque(label, span.clone()));
        return Ok(());
    }
    r.open(span, |r| r.skip(label, r.remaining()))
}
