//! Members that are packed with Deflate or Deflate64, as layers.

use std::io::{self, BufReader, Write};

use zip::read::{ZipReadOptions, read_zipfile_from_stream_with_options};

use super::Member;
use crate::bytes::Layer;
use crate::formats::general::unpacked;

/// Deflate makes no head that is asked for longer by as much as this.
const INPUT_BYTES: u64 = 1 << 16;

/// The checksum is left to the caller, so that a member that fails it can still be looked at.
pub fn layer(name: &str, Member { record, stored, data }: &Member) -> Layer {
    // The library reads the method from the local header.
    let header = stored.start;
    let (stored, packed_size, size) = (stored.clone(), data.len, record.size);
    let inflate = move |len: u64, sink: &mut dyn Write| {
        // The library reads its input to the end, so for a head it is given only the start.
        let unread = if len == size { 0 } else { packed_size.saturating_sub(len + INPUT_BYTES) };
        let input = stored.sub(0, stored.len - unread).to_layer("member");
        let mut input = BufReader::with_capacity(INPUT_BYTES as usize, input.stream());
        let options = ZipReadOptions::new()
            .override_compressed_size(packed_size)
            .override_uncompressed_size(size)
            .ignore_crc32(true);
        let file = read_zipfile_from_stream_with_options(&mut input, options)?;
        unpacked::copy(file.ok_or_else(|| io::Error::other("it has no header"))?, len, sink)
    };
    unpacked::layer(name, data, size, header, move |len, sink| {
        inflate(len, sink).map_err(|error| unpacked::broken("the member", error))
    })
}
