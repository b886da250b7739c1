//! Provenance for things that a record's node and the level both show.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::asset::{Origin, Provenance, Traced};
use crate::bytes::{Address, Ranges, Region, Span, Trail};
use crate::formats::games::chum::scope::Target;

/// The name of the spans that decide an element's place. The first of them is its focus.
pub const OWN: &str = "";

/// The spans of one element, by name.
pub type Parts = SmallVec<[(&'static str, Span); 16]>;
pub type Values = Vec<(&'static str, String)>;

/// Elements that are gathered from several lists of one record.
pub fn gathered(
    of: &Target,
    count: usize,
    parts: impl Fn(usize) -> Parts + Send + Sync + 'static,
    values: impl Fn(usize) -> Values + Send + Sync + 'static,
) -> Traced {
    Arc::new(Gathered { of: of.clone(), count, parts, values })
}

struct Gathered<P, V> {
    of: Target,
    count: usize,
    parts: P,
    values: V,
}

impl<P, V> Provenance for Gathered<P, V>
where
    P: Fn(usize) -> Parts + Send + Sync,
    V: Fn(usize) -> Values + Send + Sync,
{
    fn origin(&self, element: usize) -> Option<Origin> {
        let parts = (element < self.count).then(|| (self.parts)(element))?;
        let region = |name| {
            let spans = parts.iter().filter(|part| part.0 == name);
            Region::new(&self.of.record.bytes, spans.map(|part| part.1.range()))
        };
        let mut origin = Origin::new(parts.first()?.1.clone()).owned_by(self.of.address.clone());
        (origin.bytes, origin.values) = (region(OWN), (self.values)(element));
        for (name, _) in &parts {
            if *name != OWN && origin.also.iter().all(|known| known.0 != *name) {
                origin = origin.also(name, region(name));
            }
        }
        Some(origin)
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let selected = selected.seen_from(&self.of.record.bytes);
        let candidates = if selected.is_empty() { 0..0 } else { 0..self.count };
        let touched =
            candidates.filter(|it| (self.parts)(*it).iter().any(|part| selected.overlaps(part.1.range())));
        touched.map(|element| element as u64..element as u64 + 1).collect()
    }
}

/// Names the node that another provenance's bytes belong to.
pub struct Owned(pub Traced, pub Address);

impl Provenance for Owned {
    fn origin(&self, element: usize) -> Option<Origin> {
        self.0.origin(element).map(|origin| origin.owned_by(self.1.clone()))
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        self.0.elements(selected)
    }
}
