//! Where on a disc some bytes lie, as the headers of its raw sectors tell.

use std::fmt;

use super::sector::{Layout, RAW_BYTES, SYNC, block_of, disc_time};
use crate::bytes::Layer;

/// A layer that is a run of raw sectors.
#[derive(Clone)]
pub struct RawSectors {
    layer: Layer,
    /// With the subcode, if the image has it.
    pub stride: u64,
}

/// What a sector says of itself.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct SectorPlace {
    /// Its logical block.
    pub number: i64,
    /// `mm:ss:ff`
    pub time: String,
    /// Only Mode 2 has channels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<u8>,
}

impl RawSectors {
    pub fn of(layer: &Layer) -> Option<Self> {
        const SUBCODE_BYTES: usize = 96;
        let head = layer
            .head((RAW_BYTES + SUBCODE_BYTES + SYNC.len()) as u64)
            .ok()
            .filter(|it| it.starts_with(&SYNC))?;
        let is_stride = |stride: &usize| head.get(*stride..).is_some_and(|next| next.starts_with(&SYNC));
        let stride = [RAW_BYTES, RAW_BYTES + SUBCODE_BYTES].into_iter().find(is_stride)?;
        Some(Self { layer: layer.clone(), stride: stride as u64 })
    }

    /// `None` in an audio track, and where the header is damaged or scrambled.
    pub fn place_of(&self, offset: u64) -> Option<SectorPlace> {
        let header =
            self.layer.span(offset - offset % self.stride, Layout::Raw.user_start() as u64).read().ok()?;
        let &[minute, second, frame, mode @ (1 | 2), ..] = header.strip_prefix(&SYNC)? else { return None };
        let number = block_of([minute, second, frame]);
        let channel = (mode == 2).then(|| Layout::Raw.subheader(&header).channel);
        Some(SectorPlace { number, time: disc_time(number), channel })
    }
}

impl fmt::Display for SectorPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sector {}, {}", self.number, self.time)?;
        self.channel.iter().try_for_each(|channel| write!(f, ", channel {channel}"))
    }
}
