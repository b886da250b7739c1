//! The `._` files in which macOS keeps another file's metadata on foreign disks and in zips.
//!
//! Sources:
//! - AppleDouble: <https://www.rfc-editor.org/rfc/rfc1740>

use crate::asset::{Asset, Kind};
use crate::bytes::{Layer, Reader, Result};
use crate::formats::{Candidate, Content, Context, Identity};

const MAGIC: &[u8] = b"\x00\x05\x16\x07";
const HEADER_BYTES: u64 = 26;
const ENTRY_BYTES: usize = 12;
/// The format defines fifteen sorts of entry, and macOS writes two.
const MOST_ENTRIES: u16 = 64;

pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let file = AppleDouble(candidate.bytes.clone());
    candidate.head.starts_with(MAGIC).then(|| Identity::new(Kind::Data, "AppleDouble", file))
}

struct AppleDouble(Layer);

impl Content for AppleDouble {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let owner = cx.place.name().strip_prefix("._").unwrap_or("another file");
        cx.fact("Holds", format!("macOS metadata for {owner}"));
        let table = self.0.span(0, HEADER_BYTES + u64::from(MOST_ENTRIES) * ENTRY_BYTES as u64).clipped();
        let entries = r.open(&table, |r| {
            for name in ["magic", "version"] {
                r.hex::<u32>(name)?;
            }
            r.text("system", 16)?;
            let count = r.u16("entry_count")?.min(MOST_ENTRIES);
            r.array("entries", count.into(), ENTRY_BYTES, |r| {
                Ok([r.u32("id")?, r.u32("offset")?, r.u32("size")?])
            })
        })?;
        for &[id, offset, size] in entries.iter() {
            let name = match id {
                2 => "resource_fork",
                9 => "finder_info",
                _ => "metadata",
            };
            super::record_bytes(r, name, &self.0.span(offset.into(), size.into()).clipped())?;
        }
        Ok(Asset::None)
    }
}
