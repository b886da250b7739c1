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
mod unpacked;
mod wav;
mod zip;

use super::{Candidate, Identity};
use crate::bytes::limits::Limit;
use crate::bytes::{Field, Label, Reader, Result, Span, Value};

/// Each is a field that is held in memory, and finding one by its path goes through its siblings.
const PARTS: Limit = Limit { name: "chunks or keys in one file", max: 50_000 };

/// The formats whose signature settles it, whatever the file is called.
pub fn probe_signed(candidate: &Candidate) -> Option<Identity> {
    let probes = [
        apple_double::probe,
        zip::probe,
        seven_zip::probe,
        compressed::probe,
        foreign::probe,
        pictures::probe,
        wav::probe,
    ];
    probes.iter().find_map(|probe| probe(candidate))
}

/// Whatever is made of chunks. The games' own such files are tried first.
pub fn probe_chunks(candidate: &Candidate) -> Option<Identity> {
    chunks::probe(candidate)
}

/// The formats that are told by their shape alone.
pub fn probe_unsigned(candidate: &Candidate) -> Option<Identity> {
    [pictures::probe_tga, ini::probe, compressed::probe_zlib].iter().find_map(|probe| probe(candidate))
}

/// Records some bytes, if there are any, as one field. Those of a large file are not loaded to be shown.
fn record_bytes(r: &mut Reader, label: impl Into<Label>, span: &Span) -> Result<()> {
    const LARGEST_LOADED_BYTES: u64 = 16 << 20;
    if span.len > 0 && span.layer.len() > LARGEST_LOADED_BYTES {
        r.add(Field::new(label, span.clone(), "bytes", Value::None));
        return Ok(());
    }
    r.open(span, |r| r.skip(label, r.remaining()))
}
