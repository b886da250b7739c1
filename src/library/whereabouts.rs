//! What offsets alone do not say of some bytes: their part in compressed data, and their place on a disc.

use crate::bytes::{Duty, Layer, Ranges, Span, Trail};
use crate::formats::{RawSectors, SectorPlace};

pub struct Whereabouts {
    /// Empty unless the bytes were decompressed.
    duties: Vec<(Duty, Trail)>,
    /// The literal that holds the value of the most telling byte.
    lead: Option<Trail>,
    pub sector: Option<SectorPlace>,
}

impl Whereabouts {
    /// `focus` is the most telling of the bytes, if one is known. This replays decoders and reads.
    pub fn of(trail: &Trail, focus: Option<&Span>) -> Self {
        let first =
            focus.cloned().or_else(|| trail.start().spans().next()).map(|span| Trail::new(span.sub(0, 1)));
        let duties = trail.by_duty();
        let of_first = first.iter().filter(|_| !duties.is_empty()).flat_map(Trail::by_duty).next();
        let mut steps =
            first.iter().flat_map(Trail::steps).filter(|step| step.exact).map(|step| &step.region);
        Self {
            lead: of_first.filter(|(duty, _)| *duty == Duty::Literal).map(|(_, literal)| literal),
            sector: steps.find_map(|it| RawSectors::of(&it.layer)?.place_of(it.ranges.hull()?.start)),
            duties,
        }
    }

    /// Nothing for a layer that holds the bytes decompressed, or that can only name a whole block.
    pub fn duties_in(&self, layer: &Layer) -> Vec<(Duty, Ranges)> {
        self.duties
            .iter()
            .filter_map(|(duty, trail)| Some((*duty, exactly_in(trail, layer)?.clone())))
            .collect()
    }

    /// Where in compressed data the value itself is stored.
    pub fn lead_in(&self, layer: &Layer) -> Option<u64> {
        Some(exactly_in(self.lead.as_ref()?, layer)?.hull()?.start)
    }
}

fn exactly_in<'a>(trail: &'a Trail, layer: &Layer) -> Option<&'a Ranges> {
    let step = trail.steps().iter().find(|step| step.exact && step.region.layer == *layer)?;
    Some(&step.region.ranges)
}
