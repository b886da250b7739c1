//! Ways to disguise bytes one by one.

use std::ops::Range;
use std::sync::Arc;

use crate::bytes::{Bytes, Layer, Ranges, Region, Result, Source, Span};

#[derive(Clone, Hash)]
pub enum Cipher {
    /// The key repeats, and is not empty.
    Xor(Arc<[u8]>),
    RotateLeft(u32),
}

impl Cipher {
    pub fn undo(self, span: &Span, name: String) -> Layer {
        Layer::derive(name, span.len, [span.clone()], Deciphered { stored: span.clone(), cipher: self })
    }

    fn apply(&self, start: u64, bytes: &mut [u8]) {
        match self {
            Self::Xor(key) => {
                let (before, from) = key.split_at((start % key.len() as u64) as usize);
                bytes.iter_mut().zip(from.iter().chain(before).cycle()).for_each(|(byte, key)| *byte ^= key);
            }
            Self::RotateLeft(bits) => bytes.iter_mut().for_each(|byte| *byte = byte.rotate_left(*bits)),
        }
    }

    fn inverse(&self) -> Self {
        if let Self::RotateLeft(bits) = self { Self::RotateLeft(8 - bits % 8) } else { self.clone() }
    }
}

#[derive(Hash)]
struct Deciphered {
    stored: Span,
    cipher: Cipher,
}

impl Deciphered {
    fn enciphered(&self, start: u64, plain: &[u8]) -> Vec<u8> {
        let mut bytes = plain.to_vec();
        self.cipher.inverse().apply(start, &mut bytes);
        bytes
    }
}

impl Source for Deciphered {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        self.stored.layer.read_into(self.stored.start + start, buffer)?;
        self.cipher.apply(start, buffer);
        Ok(())
    }

    fn up(&self, ranges: &Ranges) -> Vec<Region> {
        let moved = |range: Range<u64>| self.stored.start + range.start..self.stored.start + range.end;
        vec![Region::new(&self.stored.layer, ranges.iter().map(moved))]
    }

    fn down(&self, region: &Region) -> Ranges {
        let (inside, base) = (region.ranges.within(self.stored.range()), self.stored.start);
        inside.map(|range| range.start - base..range.end - base).collect()
    }

    fn is_view(&self) -> bool {
        true
    }

    fn in_parents(&self, start: u64, bytes: Bytes) -> Result<Vec<(Span, Bytes)>> {
        Ok(vec![(self.stored.sub(start, bytes.len() as u64), self.enciphered(start, &bytes).into())])
    }

    fn pack(&self, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(Some(self.enciphered(0, bytes)))
    }
}
