//! Writing a FORM back: chunks that were compressed are compressed again, and all others keep their bytes.

use super::form::{CHUNK_HEADER_BYTES, Chunk, Packaging, Stored, Tag};
use crate::bytes::{Endian, Layer, Patches, Result};
use crate::codec::n64::Lz;
use crate::formats::kit::rebuild::{Splices, set_u32};

/// The game refuses to decompress this much, but reads any chunk that is not compressed.
const TOO_LARGE_TO_UNPACK: usize = 153_600;
const ALIGNMENT: usize = 8;

fn plain_chunk(tag: Tag, payload: &[u8]) -> Vec<u8> {
    [&tag, &(payload.len() as u32).to_be_bytes(), payload].concat()
}

fn packed_chunk(tag: Tag, payload: &[u8]) -> Vec<u8> {
    if payload.len() >= TOO_LARGE_TO_UNPACK {
        return plain_chunk(tag, payload);
    }
    let wrapped = [&tag[..], &(payload.len() as u32).to_be_bytes(), &Lz::Mio0.pack(payload)].concat();
    plain_chunk(*b"GZIP", &padded(wrapped))
}

pub fn padded(mut payload: Vec<u8>) -> Vec<u8> {
    payload.resize(payload.len().next_multiple_of(ALIGNMENT), 0);
    payload
}

impl Stored {
    /// The compressed chunks that have been edited, each with its new stored bytes. `new` may give any chunk
    /// another payload.
    pub fn changed_chunks(
        &self,
        patches: &Patches,
        new: impl Fn(&Chunk) -> Option<Vec<u8>>,
    ) -> Result<Splices> {
        let mut splices = Splices::default();
        for chunk in self.chunks() {
            let payload = match new(&chunk) {
                Some(payload) => payload,
                None if chunk.is_packed() && patches.is_pending(&chunk.payload().layer) => {
                    chunk.payload().read()?.into()
                }
                None => continue,
            };
            let stored = match self.packaging {
                Packaging::Payload(_) => payload,
                _ if chunk.is_packed() => packed_chunk(chunk.tag, &payload),
                _ => plain_chunk(chunk.tag, &payload),
            };
            splices.add(chunk.stored.range(), stored);
        }
        Ok(splices)
    }

    /// The file with other chunks, and a size to match.
    pub fn spliced(&self, splices: &Splices) -> Result<Vec<u8>> {
        let old = self.layer.all().read()?;
        let mut new = splices.apply(&old)?;
        if let (Packaging::Form(_), Some((_, len))) = (self.packaging, super::form::form_header(&old)) {
            set_u32(&mut new, 4, splices.moved(len) - CHUNK_HEADER_BYTES as u64, Endian::Big)?;
        }
        Ok(new)
    }

    pub fn store(&self, splices: &Splices, patches: &mut Patches) -> Result<()> {
        if splices.is_empty() { Ok(()) } else { patches.replace(&self.layer, self.spliced(splices)?) }
    }

    /// The inverse of [`Stored::unwrapped`] for other bytes: their chunks are compressed where this file's are.
    pub fn rewrapped(&self, unwrapped: &[u8]) -> Result<Vec<u8>> {
        let new = Self { layer: Layer::of_bytes("replacement", unwrapped.to_vec()), ..self.clone() };
        let packed: Vec<Chunk> = self.chunks().filter(Chunk::is_packed).collect();
        let (mut splices, mut counterparts) = (Splices::default(), packed.iter());
        let was_packed = |chunk: &Chunk| !chunk.is_packed() && packed.iter().any(|old| old.tag == chunk.tag);
        for chunk in new.chunks().filter(was_packed) {
            let payload = chunk.payload().read()?;
            let stored = match counterparts.next().filter(|old| old.tag == chunk.tag) {
                Some(old) if old.payload().read().is_ok_and(|old| old == payload) => {
                    old.stored.read()?.into()
                }
                _ => packed_chunk(chunk.tag, &payload),
            };
            splices.add(chunk.stored.range(), stored);
        }
        new.spliced(&splices)
    }
}
