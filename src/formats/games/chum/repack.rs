//! Records back into chunks, once some have changed their length.

use std::ops::Range;

use crate::bytes::{Endian, Layer, Patches, Result, Stored};
use crate::formats::kit::rebuild::set_u32;

pub const HEADER_BYTES: u64 = 0x800;
pub const BANNER_BYTES: usize = 0x100;
pub const RECORD_HEADER_BYTES: u32 = 16;
const COUNT_BYTES: usize = 4;

/// The data file. `payloads` are those of all its records, in order.
///
/// Records stay in their chunks if they all still fit. Otherwise they are dealt out anew, in the same order,
/// into chunks that are large enough for the largest.
pub fn repacked(data: &Layer, payloads: &[&Layer], endian: Endian, patches: &Patches) -> Result<Vec<u8>> {
    let mut file = data.read_whole()?;
    let old_len = u32::decode(file.get(BANNER_BYTES..).unwrap_or_default(), endian) as usize;
    let first = HEADER_BYTES as usize;
    let mut records = Vec::new();
    for payload in payloads {
        let old = payload.origins()[0].range();
        let start = old.start as usize - RECORD_HEADER_BYTES as usize;
        let mut bytes = [&file[start..old.start as usize], &payload.read_whole()?].concat();
        let len = bytes.len() as u64;
        set_u32(&mut bytes, 0, len, endian)?;
        records.push(Record {
            bytes,
            chunk: (start - first) / old_len,
            is_changed: patches.is_pending(payload),
        });
    }
    let chunks: Vec<&[Record]> = records.chunk_by(|left, right| left.chunk == right.chunk).collect();
    let place = |chunk: &[Record]| -> Range<usize> {
        let start = first + chunk[0].chunk * old_len;
        start..(start + old_len).min(data.len() as usize)
    };
    if chunks.iter().all(|chunk| len_of(chunk) <= place(chunk).len()) {
        for chunk in chunks.iter().filter(|chunk| chunk.iter().any(|record| record.is_changed)) {
            file[place(chunk)].copy_from_slice(&chunk_of(chunk, place(chunk).len(), endian)?);
        }
        return Ok(file);
    }
    let largest = records.iter().map(|record| COUNT_BYTES + record.bytes.len()).max().unwrap_or(0);
    let chunk_len = old_len.max(largest.next_multiple_of(first));
    file.truncate(first);
    set_u32(&mut file, BANNER_BYTES as u64, chunk_len as u64, endian)?;
    let mut rest = &records[..];
    while !rest.is_empty() {
        let mut used = COUNT_BYTES;
        let fits = |record: &&Record| {
            used += record.bytes.len();
            used <= chunk_len
        };
        let chunk;
        (chunk, rest) = rest.split_at(rest.iter().take_while(fits).count());
        file.extend(chunk_of(chunk, chunk_len, endian)?);
    }
    Ok(file)
}

struct Record {
    /// With its header.
    bytes: Vec<u8>,
    /// The one that it was in.
    chunk: usize,
    is_changed: bool,
}

fn len_of(records: &[Record]) -> usize {
    COUNT_BYTES + records.iter().map(|record| record.bytes.len()).sum::<usize>()
}

fn chunk_of(records: &[Record], len: usize, endian: Endian) -> Result<Vec<u8>> {
    let mut chunk = vec![0; COUNT_BYTES];
    set_u32(&mut chunk, 0, records.len() as u64, endian)?;
    records.iter().for_each(|record| chunk.extend(&record.bytes));
    chunk.resize(len, 0);
    Ok(chunk)
}
