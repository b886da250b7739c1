//! The FORM container. Pixels are found through the header's offsets, so the walk only names bytes.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use crate::bytes::{Endian, Label, Reader, Result, Severity};
use crate::formats::kit::text::looks_like_text;

pub const FORM_BYTES: u64 = 12;
pub const CHUNK_HEADER_BYTES: u64 = 8;
/// Twice the most frames that a header can count.
const MOST_CHUNKS: usize = 1 << 17;

#[derive(Clone, Copy)]
pub struct Chunk {
    pub tag: [u8; 4],
    pub size: usize,
}

/// The whole chunks of a file that no field stands for yet, by the offset of their payloads.
pub struct Chunks {
    unclaimed: BTreeMap<u64, Chunk>,
    /// Where the bytes that are accounted for end.
    end: u64,
}

impl Chunks {
    pub fn walk(file: &[u8]) -> Self {
        let mut chunks = Self { unclaimed: BTreeMap::new(), end: FORM_BYTES };
        while let Some((&tag, rest)) = file.get(chunks.end as usize..).and_then(<[u8]>::split_first_chunk)
            && let Some((&size, payload)) = rest.split_first_chunk()
            && let size = u32::from_be_bytes(size) as usize
            && size <= payload.len()
            && tag.iter().all(u8::is_ascii_graphic)
            && chunks.unclaimed.len() < MOST_CHUNKS
        {
            let start = chunks.end + CHUNK_HEADER_BYTES;
            chunks.unclaimed.insert(start, Chunk { tag, size });
            chunks.end = start + size as u64;
        }
        chunks
    }

    /// The payload offsets of the chunks with this tag.
    pub fn tagged(&self, tag: &[u8; 4]) -> impl Iterator<Item = (u64, Chunk)> {
        self.unclaimed.iter().filter(|(_, chunk)| chunk.tag == *tag).map(|(start, chunk)| (*start, *chunk))
    }

    /// Reads a payload, with its chunk's header and padding if the walk met one there.
    pub fn read<T>(
        &mut self,
        r: &mut Reader,
        tag: &[u8; 4],
        start: u64,
        read: impl FnOnce(&mut Reader) -> Result<T>,
    ) -> Result<T> {
        let chunk = self.unclaimed.remove(&start);
        let tag_start = start.saturating_sub(CHUNK_HEADER_BYTES);
        let is_tagged = r.at(tag_start, |r| Ok(r.peek().starts_with(tag))).unwrap_or(false);
        if is_tagged || chunk.is_some() {
            r.at(tag_start, read_chunk_header)?;
        }
        r.at(start, |r| {
            if !is_tagged {
                let message = format!("no {} chunk starts at this offset", tag.escape_ascii());
                r.report("tgr.chunk.missing", Severity::Warning, Some(r.layer().span(start, 1)), message);
            }
            let result = read(r);
            let used = (r.offset() - start) as usize;
            match chunk.map(|chunk| (chunk.size, chunk.size.checked_sub(used))) {
                Some((_, Some(left))) => r.limited(left, |r| {
                    r.tail();
                    Ok(())
                })?,
                Some((size, None)) if result.is_ok() => {
                    let message = format!("the contents take {used} bytes, but the chunk has {size}");
                    r.report("tgr.chunk.size", Severity::Warning, Some(r.since(start)), message);
                }
                _ => {}
            }
            self.end = self.end.max(r.offset());
            result
        })
    }

    /// Names the chunks that nothing claimed, and whatever follows the last one.
    pub fn read_rest(self, r: &mut Reader) -> Result<()> {
        for (start, chunk) in self.unclaimed {
            r.at(start - CHUNK_HEADER_BYTES, |r| read_other(r, chunk))?;
        }
        r.at(self.end.min(r.layer().len()), |r| {
            let is_cut = [b"FRAM", b"RSPN", b"RSPF"].iter().any(|tag| r.peek().starts_with(*tag));
            match r.remaining() {
                0 => {}
                len if !is_cut && looks_like_text(r.peek()) => {
                    r.text(("trailing_text", "Bare text that one community writer appends."), len)?;
                }
                len => {
                    r.rest(("unknown_trailing", "Bytes after the last whole chunk."));
                    if is_cut {
                        r.error("tgr.chunk.past_end", "the last chunk passes the end of the file");
                    } else {
                        r.note("tgr.tail", format_args!("{len} bytes follow the last whole chunk"));
                    }
                }
            }
            Ok(())
        })
    }
}

pub fn read_form(r: &mut Reader) -> Result<()> {
    let len = r.layer().len();
    r.group("form", |r| {
        r.tag("tag")?;
        let size = read_size(r, "The file's length less 12, where standard IFF has it less 8.")?;
        match (u64::from(size) + FORM_BYTES).cmp(&len) {
            Ordering::Equal => {}
            _ if u64::from(size) + 8 == len => {
                r.note("tgr.size.standard_iff", "the size counts as in standard IFF, unlike the game's");
            }
            Ordering::Less => {
                r.warn("tgr.size.longer", format_args!("the file is longer than this: it has {len} bytes"));
            }
            Ordering::Greater => {
                r.warn("tgr.size.cut_short", format_args!("the file is cut short: it has {len} bytes"));
            }
        }
        r.tag("type").map(drop)
    })
}

fn read_size(r: &mut Reader, doc: &'static str) -> Result<u32> {
    let endian = r.endian();
    r.set_endian(Endian::Big);
    let size = r.u32(("size", doc));
    r.set_endian(endian);
    size
}

fn read_chunk_header(r: &mut Reader) -> Result<()> {
    r.tag("tag")?;
    read_size(r, "Of the payload, with its padding.").map(drop)
}

fn read_other(r: &mut Reader, Chunk { tag, size }: Chunk) -> Result<()> {
    let (label, is_text): (Label, _) = match &tag {
        b"RSPN" => (("script_path", "Where the script that built the sprite lay.").into(), true),
        b"RSPF" => (("script", "The script that built the sprite.").into(), true),
        _ => (("chunk", "A chunk that nothing in the header refers to.").into(), false),
    };
    r.group(label, |r| {
        read_chunk_header(r)?;
        if is_text {
            return r.text("text", size).map(drop);
        }
        r.skip("unknown", size)?;
        r.note("tgr.chunk.unused", format_args!("nothing refers to this {} chunk", tag.escape_ascii()));
        Ok(())
    })
}
