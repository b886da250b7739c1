//! What a layer reads its bytes from.

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::SystemTime;

use super::{Bytes, Duty, Ranges, Region, Result, Span};

/// Where a layer's bytes come from, and how they map to its parents' and back.
///
/// [`Layer`](super::Layer) has checked every range against the layer's length.
pub trait Source: Send + Sync + 'static {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()>;

    /// Reads the ranges into `buffer`, back to back. A file overrides this, to be opened once for them all.
    fn read_ranges(&self, ranges: &[Range<u64>], buffer: &mut [u8]) -> Result<()> {
        parts_of(ranges, buffer).try_for_each(|(start, part)| self.read_into(start, part))
    }

    /// Sources that hold their bytes in memory override this to share them.
    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        let mut buffer = vec![0; (range.end - range.start) as usize];
        self.read_into(range.start, &mut buffer)?;
        Ok(buffer.into())
    }

    /// The first bytes, for sources that can give those without loading the rest.
    fn head(&self, len: u64) -> Result<Bytes> {
        self.read(0..len)
    }

    /// The fewest bytes of the parents that decide `ranges`.
    fn up(&self, _ranges: &Ranges) -> Vec<Region> {
        Vec::new()
    }

    /// For compressed data, [`Source::up`] by what each byte does there.
    fn up_by_duty(&self, _ranges: &Ranges) -> Vec<(Duty, Region)> {
        Vec::new()
    }

    /// The bytes of the parents whose damage reaches `ranges`. Sources whose [`Source::up`] is slow name more.
    fn inputs(&self, ranges: &Ranges) -> Vec<Region> {
        self.up(ranges)
    }

    /// The bytes that `region`, which lies in a parent, has a part in.
    fn down(&self, _region: &Region) -> Ranges {
        Ranges::default()
    }

    /// False if [`Source::up`] can only name whole blocks.
    fn is_exact(&self) -> bool {
        true
    }

    /// Whether each byte is one byte of a parent, so that an edit can be kept there.
    fn is_view(&self) -> bool {
        false
    }

    /// For a view, what its parents must hold for it to have `bytes` at `start`.
    fn in_parents(&self, _start: u64, _bytes: Bytes) -> Result<Vec<(Span, Bytes)>> {
        Ok(Vec::new())
    }

    /// What the one origin must hold for the whole layer to be `bytes`. `None` if that cannot be made.
    fn pack(&self, _bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// The file on disk that this is.
    fn file(&self) -> Option<&Path> {
        None
    }

    /// For a file on disk, whether it has been read for more than telling its format.
    fn use_mark(&self) -> Option<&AtomicBool> {
        None
    }

    /// The length and time that the file had when it was opened.
    fn stamp(&self) -> Option<(u64, SystemTime)> {
        None
    }
}

/// Where each range starts, and its part of a buffer that holds them back to back.
pub(super) fn parts_of<'a>(
    ranges: &[Range<u64>],
    mut buffer: &'a mut [u8],
) -> impl Iterator<Item = (u64, &'a mut [u8])> {
    ranges.iter().map_while(move |it| Some((it.start, buffer.split_off_mut(..(it.end - it.start) as usize)?)))
}
