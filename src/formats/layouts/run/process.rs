//! `process`, which makes a new layer.

use super::failure::{Failure, Outcome};
use super::heap::Spot;
use super::{Machine, Scope};
use crate::bytes::limits::NESTING;
use crate::codec::catalogue::{Cipher, Lzss};
use crate::formats::layouts::datum::{Datum, Stretch};
use crate::formats::layouts::program::Process;

impl Machine<'_> {
    /// The layer is named after its field, so that an address can name it.
    pub(super) fn process(
        &mut self,
        process: &Process,
        stored: Stretch,
        spot: Spot,
        scope: &Scope,
    ) -> Outcome<Stretch> {
        let (span, name) = (self.span(stored), self.path_of_spot(spot));
        NESTING.check(span.layer.depth() + 1)?;
        let layer = match *process {
            Process::Xor(key) => match self.evaluate(key, scope)? {
                Datum::Bytes(key) if key.len() == 0 => {
                    return Err(Failure::in_expression("the key is empty"));
                }
                Datum::Bytes(key) => Cipher::Xor(self.load(&key)?.into()).undo(&span, name),
                number => Cipher::Xor([number.as_integer()? as u8].into()).undo(&span, name),
            },
            Process::Rotate { bits, is_left } => {
                let bits = self.integer(bits, scope)?.rem_euclid(8) as u32;
                Cipher::RotateLeft(if is_left { bits } else { 8 - bits }).undo(&span, name)
            }
            Process::Unpack(compression, len) => {
                let len = len.map(|len| self.count(len, scope)).transpose()?;
                compression.unpack_exactly(&span, name, len)?
            }
            Process::Lzss([len, window, length]) => {
                let codec = Lzss::new(self.count(window, scope)?, self.count(length, scope)?)?;
                span.unpacked(name, self.count(len, scope)?, codec)
            }
        };
        // A stream that is broken fails here, and not in whatever happens to read it first.
        layer.head(1)?;
        self.spend(16 + layer.len() / 1024)?;
        let stretch = Stretch { layer: self.heap.layers.len(), start: 0, len: layer.len() };
        self.heap.data_bytes = self.heap.data_bytes.saturating_add(layer.len());
        self.heap.layers.push(layer);
        Ok(stretch)
    }
}
