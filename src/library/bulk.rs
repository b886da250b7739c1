//! Working through many nodes on every core, within one budget of memory.

use rayon::prelude::*;

use super::Node;
use crate::asset::{Asset, Kind};
use crate::bytes::cache::Weigh;

/// What all the threads together may use for the assets in hand.
const SHARED_BYTES: u64 = 384 << 20;
/// How many bytes of memory one stored byte of a mesh, a texture or a table may become.
const GROWTH: u64 = 32;
/// A frame, its copy on the canvas, and what an encoder makes of that.
const BYTES_PER_PIXEL: u64 = 4 * 4;
/// A decoded asset, and what an encoder makes of it.
const COPIES: u64 = 4;

/// The memory that the work on one node may use.
#[derive(Clone, Copy)]
pub struct Share(u64);

/// The work needs more than its [`Share`], and has done nothing yet.
pub struct TooLarge;

impl Share {
    pub const WHOLE: Self = Self(u64::MAX);

    /// Asked before a node is decoded. Archives, sounds and the like are read a piece at a time.
    pub fn admit_node(self, node: &Node) -> Result<(), TooLarge> {
        match node.kind() {
            Kind::Container | Kind::Data | Kind::Sound | Kind::Timeline => Ok(()),
            _ => {
                self.admit(node.size().or_else(|| node.archive().size()).unwrap_or(0).saturating_mul(GROWTH))
            }
        }
    }

    /// Asked before an asset's frames are decoded or anything is written.
    pub fn admit_asset(self, asset: &Asset) -> Result<(), TooLarge> {
        let pixels = asset.raster().map_or(0, |raster| {
            let sizes = raster.frames.iter().map(|frame| frame.area.size).chain([raster.canvas]);
            sizes.map(|size| size.as_dvec2().element_product() as u64).max().unwrap_or(0)
        });
        self.admit(pixels.saturating_mul(BYTES_PER_PIXEL).max(asset.weight() as u64 * COPIES))
    }

    pub fn admit(self, bytes: u64) -> Result<(), TooLarge> {
        if bytes <= self.0 { Ok(()) } else { Err(TooLarge) }
    }
}

/// The results of `work` on every item, in order. What is too large for one thread's share is done last, alone.
pub fn each<T: Sync, R: Send>(items: &[T], work: impl Fn(&T, Share) -> Result<R, TooLarge> + Sync) -> Vec<R> {
    let share = Share(SHARED_BYTES / rayon::current_num_threads() as u64);
    let tried: Vec<_> = items.par_iter().with_max_len(1).map(|item| work(item, share)).collect();
    // The whole share admits everything, so no item is lost here.
    let finish = |(item, tried): (&T, Result<R, TooLarge>)| tried.or_else(|_| work(item, Share::WHOLE)).ok();
    items.iter().zip(tried).filter_map(finish).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::SeqCst;

    use super::*;

    #[test]
    fn large_items_wait_for_the_small_ones_and_keep_their_places() {
        let done = AtomicUsize::new(0);
        let turns = each(&[u64::MAX, 1, SHARED_BYTES + 1, 1], |bytes, share| {
            share.admit(*bytes).map(|()| done.fetch_add(1, SeqCst))
        });
        assert_eq!((turns[0], turns[2], turns[1] + turns[3]), (2, 3, 1));
    }
}
