//! BPS: the target as copies from the source, from the patch and from itself, with a checksum of each.

use std::cell::LazyCell;

use foldhash::HashMap;

use crate::bytes::{Error, Layer, Result, limits};
use crate::codec::n64::matches::common_len;
use crate::edit::list::crc32;
use crate::jobs::Progress;

pub const MAGIC: &[u8] = b"BPS1";
const FOOTER_BYTES: usize = 12;

const SOURCE_READ: u64 = 0;
const TARGET_READ: u64 = 1;
const SOURCE_COPY: u64 = 2;
const TARGET_COPY: u64 = 3;

/// The target is encoded in pieces of this size, each against the source this far to either side of it.
const WINDOW_BYTES: u64 = 8 << 20;
/// Bytes that have moved are found by blocks of this size.
const BLOCK_BYTES: usize = 16;
/// A shorter match costs as much as its bytes.
const SHORTEST_MATCH: usize = 6;
/// After so many new bytes in one piece, it is worth looking for them elsewhere in the source.
const NEW_BYTES_BEFORE_SEARCH: usize = 256;

pub struct Patch<'a> {
    /// Without the footer.
    bytes: &'a [u8],
    at: usize,
    pub source_len: u64,
    pub source_crc: u32,
    target_len: u64,
    target_crc: u32,
}

impl<'a> Patch<'a> {
    pub fn read(file: &'a [u8]) -> Result<Self> {
        let parts = file.split_last_chunk::<FOOTER_BYTES>().filter(|(bytes, _)| bytes.starts_with(MAGIC));
        let (bytes, footer) = parts.ok_or_else(|| super::damaged("BPS", file.len(), "it is cut short"))?;
        let [source_crc, target_crc, own_crc] =
            std::array::from_fn(|index| u32::from_le_bytes(footer.as_chunks().0[index]));
        if crc32fast::hash(&file[..file.len() - 4]) != own_crc {
            return Err(super::damaged("BPS", file.len() - 4, "its checksum is wrong, or it is cut short"));
        }
        let mut patch = Self { bytes, at: MAGIC.len(), source_len: 0, source_crc, target_len: 0, target_crc };
        (patch.source_len, patch.target_len) = (patch.number()?, patch.number()?);
        let metadata_len = patch.number()?;
        patch.take(metadata_len)?;
        Ok(patch)
    }

    pub fn other_source(&self, len: u64, crc: u32) -> Error {
        if (len, crc) == (self.target_len, self.target_crc) {
            return Error::usage("the patch is for another file: this one has been patched with it already");
        }
        Error::usage(format!(
            "the patch is for another file, of {} bytes with CRC-32 {:08X}; this one has {len} bytes and {crc:08X}",
            self.source_len, self.source_crc
        ))
    }

    pub fn apply(mut self, source: &[u8]) -> Result<Vec<u8>> {
        let crc = crc32fast::hash(source);
        if (source.len() as u64, crc) != (self.source_len, self.source_crc) {
            return Err(self.other_source(source.len() as u64, crc));
        }
        let growth = self.target_len.saturating_sub(self.source_len);
        limits::READ_BYTES.check(growth).map_err(|error| self.damaged(error))?;
        let (mut target, mut source_at, mut target_at) = (Vec::with_capacity(source.len()), 0, 0);
        while self.at < self.bytes.len() {
            let action = self.number()?;
            if action / 4 >= self.target_len - target.len() as u64 {
                return Err(self.damaged("it writes past the end of its result"));
            }
            let len = action as usize / 4 + 1;
            let mut copy_source = |from: usize| source.get(from..)?.get(..len).map(|it| target.extend(it));
            let done = match action % 4 {
                TARGET_READ => {
                    target.extend(self.take(len as u64)?);
                    Some(())
                }
                SOURCE_COPY => copy_source(self.seek(&mut source_at, len)?),
                TARGET_COPY => repeat(&mut target, self.seek(&mut target_at, len)?, len),
                _ => source.get(target.len()..target.len() + len).map(|it| target.extend(it)),
            };
            done.ok_or_else(|| self.damaged("it copies bytes that do not exist"))?;
        }
        if (target.len() as u64, crc32fast::hash(&target)) != (self.target_len, self.target_crc) {
            return Err(self.damaged("its result does not have the checksum that it promises"));
        }
        Ok(target)
    }

    fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        super::damaged("BPS", self.at, cause)
    }

    fn take(&mut self, len: u64) -> Result<&'a [u8]> {
        let taken = usize::try_from(len).ok().and_then(|len| self.bytes[self.at..].get(..len));
        taken.inspect(|it| self.at += it.len()).ok_or_else(|| self.damaged("it ends early"))
    }

    /// Seven bits a byte, low bits first. The last byte has its top bit set, and each other adds one.
    fn number(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..56).step_by(7) {
            let byte = u64::from(self.take(1)?[0]);
            number += (byte & 0x7F) << shift;
            if byte >= 0x80 {
                return Ok(number);
            }
            number += 0x80 << shift;
        }
        Err(self.damaged("a number is too large"))
    }

    /// Where a copy of `len` bytes starts. That is stored as a distance from the end of the last one.
    fn seek(&mut self, position: &mut usize, len: usize) -> Result<usize> {
        let stored = self.number()?;
        let distance = usize::try_from(stored / 2).unwrap_or(usize::MAX);
        let start =
            if stored % 2 == 0 { position.checked_add(distance) } else { position.checked_sub(distance) };
        let start = start.ok_or_else(|| self.damaged("it copies bytes that do not exist"))?;
        *position = start.saturating_add(len);
        Ok(start)
    }
}

/// The copy may overlap its own output; each round then doubles what there is to copy.
fn repeat(target: &mut Vec<u8>, from: usize, len: usize) -> Option<()> {
    let end = (from < target.len()).then_some(target.len() + len)?;
    while target.len() < end {
        target.extend_from_within(from..from + (end - target.len()).min(target.len() - from));
    }
    Some(())
}

#[derive(Default)]
struct Writer {
    bytes: Vec<u8>,
    source_at: u64,
    target_at: u64,
}

impl Writer {
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 & 0x7F);
            number = (number >> 7) - 1;
        }
        self.bytes.push(number as u8 | 0x80);
    }

    fn literals(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.number((bytes.len() as u64 - 1) << 2 | TARGET_READ);
            self.bytes.extend(bytes);
        }
    }

    fn copy(&mut self, action: u64, from: u64, len: usize) {
        self.number((len as u64 - 1) << 2 | action);
        let position = match action {
            SOURCE_COPY => &mut self.source_at,
            TARGET_COPY => &mut self.target_at,
            _ => return,
        };
        let last = std::mem::replace(position, from + len as u64);
        self.number(from.abs_diff(last) << 1 | u64::from(from < last));
    }

    /// `source` and `target` lie at these offsets of their files.
    fn window(&mut self, source: &[u8], source_start: u64, target: &[u8], target_start: u64) {
        let blocks = LazyCell::new(|| {
            let blocks = source.as_chunks::<BLOCK_BYTES>().0.iter().enumerate().rev();
            blocks.map(|(index, block)| (block, index * BLOCK_BYTES)).collect::<HashMap<_, _>>()
        });
        let level = (target_start - source_start) as usize;
        let (mut at, mut written, mut new_bytes, mut shift) = (0, 0, 0, level as isize);
        while at < target.len() {
            let in_source =
                |from: usize| (common_len(source.get(from..).unwrap_or_default(), &target[at..]), from);
            let mut best = in_source(level + at);
            let is_long = |(len, _): (usize, usize)| len >= 4 * BLOCK_BYTES;
            if !is_long(best) {
                let block = target[at..].first_chunk().filter(|_| new_bytes > NEW_BYTES_BEFORE_SEARCH);
                let elsewhere = at
                    .checked_add_signed(shift)
                    .into_iter()
                    .chain(block.and_then(|it| blocks.get(it).copied()));
                best = elsewhere.map(in_source).fold(best, |best, it| if it.0 > best.0 { it } else { best });
            }
            let run = if at == 0 || is_long(best) { 0 } else { common_len(&target[at - 1..], &target[at..]) };
            let (mut len, mut from) = best;
            if len.max(run) < SHORTEST_MATCH {
                (at, new_bytes) = (at + 1, new_bytes + 1);
                continue;
            }
            if run > len {
                self.literals(&target[written..at]);
                self.copy(TARGET_COPY, target_start + at as u64 - 1, run);
                len = run;
            } else {
                while at > written && from > 0 && source[from - 1] == target[at - 1] {
                    (at, from, len) = (at - 1, from - 1, len + 1);
                }
                self.literals(&target[written..at]);
                self.copy(
                    if from == level + at { SOURCE_READ } else { SOURCE_COPY },
                    source_start + from as u64,
                    len,
                );
                shift = from as isize - at as isize;
            }
            at += len;
            written = at;
        }
        self.literals(&target[written..]);
    }
}

/// The patch that makes `target` of `source`. Bytes that have only moved are not in it.
pub fn between(source: &Layer, target: &Layer, progress: &Progress) -> Result<Vec<u8>> {
    let mut writer = Writer { bytes: MAGIC.to_vec(), ..Writer::default() };
    [source.len(), target.len(), 0].into_iter().for_each(|number| writer.number(number));
    for piece in target.all().blocks(WINDOW_BYTES) {
        progress.check()?;
        let (new, level) = (piece.read()?, source.span(piece.start, piece.len).clipped());
        if level.read()? == new {
            writer.copy(SOURCE_READ, piece.start, new.len());
            continue;
        }
        let around = source.span(piece.start.saturating_sub(WINDOW_BYTES), 3 * WINDOW_BYTES).clipped();
        writer.window(&around.read()?, around.start, &new, piece.start);
        limits::READ_BYTES.check(writer.bytes.len() as u64)?;
    }
    let mut patch = writer.bytes;
    patch.extend([crc32(source, progress)?, crc32(target, progress)?].map(u32::to_le_bytes).as_flattened());
    patch.extend(crc32fast::hash(&patch).to_le_bytes());
    Ok(patch)
}
