//! Checksums on layers, and finding the ones that fail under any bytes that are made from those layers.

use std::ops::Range;
use std::sync::OnceLock;

use super::{Error, Layer, Problem, Ranges, Region, Result, Span, limits};
use crate::jobs::Progress;

const BLOCK_BYTES: u64 = 1 << 20;

/// A test of a layer's bytes against what is stored to protect them, such as the EDC of each sector.
///
/// It is asked for every asset that lies on those bytes, from any thread, so it should remember its answers.
pub trait Check: Send + Sync + 'static {
    /// The faults that touch `ranges` of the layer, each located with [`Error::at`].
    fn damage(&self, ranges: &Ranges, progress: &Progress) -> Result<Vec<Error>>;
}

impl Region {
    /// What the checks say of these bytes, in every layer from here out to the file.
    pub fn damage(&self, progress: &Progress) -> Result<Vec<Problem>> {
        damage_in([self.clone()], progress)
    }
}

/// [`Region::damage`] for several regions. A fault that they share is listed once.
pub fn damage_in(regions: impl IntoIterator<Item = Region>, progress: &Progress) -> Result<Vec<Problem>> {
    let mut pending = Pending::default();
    pending.extend(regions);
    let mut found: Vec<Problem> = Vec::new();
    while let Some(region) = pending.pop_deepest() {
        for check in region.layer.checks() {
            for fault in check.damage(&region.ranges, progress)?.into_iter().map(Error::into_problem) {
                let is_known = |known: &Problem| known.span == fault.span && known.message == fault.message;
                if found.len() < limits::PROBLEMS_KEPT && !found.iter().any(is_known) {
                    found.push(fault);
                }
            }
        }
        if region.layer.origins().iter().any(|origin| origin.layer.is_checked()) {
            pending.extend(region.layer.source().inputs(&region.ranges));
        }
    }
    Ok(found)
}

/// Bytes that are still to be checked, gathered by layer so that each check is asked once.
#[derive(Default)]
struct Pending(Vec<(Layer, Vec<Range<u64>>)>);

impl Pending {
    fn extend(&mut self, regions: impl IntoIterator<Item = Region>) {
        for Region { layer, ranges } in regions {
            match self.0.iter_mut().find(|(known, _)| known.has_same_checks(&layer)) {
                Some((_, gathered)) => gathered.extend(ranges.iter()),
                None if ranges.is_empty() || !layer.is_checked() => {}
                None => self.0.push((layer, ranges.iter().collect())),
            }
        }
    }

    fn pop_deepest(&mut self) -> Option<Region> {
        let deepest = (0..self.0.len()).max_by_key(|index| self.0[*index].0.depth())?;
        let (layer, ranges) = self.0.swap_remove(deepest);
        Some(Region::new(&layer, ranges))
    }
}

impl Layer {
    /// The same layer, all of whose bytes are damaged unless they have this CRC-32.
    pub fn with_crc32(&self, recorded: u32) -> Self {
        self.checked_by(WholeCrc32 { bytes: self.all(), recorded, actual: OnceLock::new() })
    }
}

struct WholeCrc32 {
    bytes: Span,
    recorded: u32,
    actual: OnceLock<u32>,
}

impl WholeCrc32 {
    fn actual(&self, progress: &Progress) -> Result<u32> {
        if let Some(known) = self.actual.get() {
            return Ok(*known);
        }
        let mut hasher = crc32fast::Hasher::new();
        for block in self.bytes.blocks(BLOCK_BYTES) {
            progress.check()?;
            hasher.update(&block.read()?);
        }
        Ok(*self.actual.get_or_init(|| hasher.finalize()))
    }
}

impl Check for WholeCrc32 {
    fn damage(&self, _: &Ranges, progress: &Progress) -> Result<Vec<Error>> {
        // Saving records the checksum of the edited bytes.
        if self.bytes.is_edited() {
            return Ok(Vec::new());
        }
        let (actual, recorded, layer) = (self.actual(progress)?, self.recorded, &self.bytes.layer);
        if actual == recorded {
            return Ok(Vec::new());
        }
        let message = format!(
            "{:?} does not match its checksum: its CRC-32 is {actual:08X}, and {recorded:08X} is recorded",
            layer.name()
        );
        Ok(vec![
            Error::damaged("member.crc", message).at(layer.origins().first().unwrap_or(&self.bytes).clone()),
        ])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::{Codec, Pieces, Token};
    use crate::testing::BadBytes;

    fn faults(span: Span) -> Vec<String> {
        Region::from(span).damage(&Progress::default()).unwrap().iter().map(Problem::placed).collect()
    }

    #[derive(Hash)]
    struct Unread;

    impl Codec for Unread {
        fn expand(&self, _: &Span, _: usize) -> Result<Vec<u8>> {
            unreachable!()
        }

        fn replay(&self, _: &[u8], _: usize, _: &mut dyn FnMut(Token)) {
            unreachable!()
        }
    }

    #[test]
    fn damage_reaches_the_bytes_that_are_made_from_it_and_no_others() {
        let plain = Layer::of_bytes("file", vec![0; 100]);
        let file = plain.checked_by(BadBytes(plain.span(42, 1)));
        assert!(file == plain && faults(plain.all()).is_empty());
        let mut pieces = Pieces::default();
        pieces.push_strided(&file.span(0, 4), 10, 10);
        let member = pieces.into_layer("payloads").span(8, 24).to_layer("member");
        let damaged: Vec<_> = (0..24).filter(|at| !faults(member.span(*at, 1)).is_empty()).collect();
        assert_eq!(damaged, [10]);
        let expanded = |start| member.span(start, 4).unpacked("block", 50, Unread).span(49, 1);
        assert_eq!(
            (faults(expanded(8)), faults(expanded(12))),
            (vec!["at 0x2A: test.bad_bytes".into()], vec![])
        );
    }

    #[test]
    fn a_wrong_crc_is_found_under_any_byte_beside_the_damage_further_out() {
        let plain = Layer::of_bytes("file", &b"..123456789"[..]);
        let member = plain.checked_by(BadBytes(plain.span(2, 1))).span(2, 9).to_layer("member");
        assert_eq!(faults(member.with_crc32(0xCBF4_3926).span(8, 1)), [""; 0]);
        let found = faults(member.with_crc32(1).span(0, 1));
        assert!(found[0].contains("member.crc 32 00000001") && found[1].ends_with("test.bad_bytes"));
    }
}
