//! Sets of bytes, and following them from layer to layer.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::{Duty, Layer, Span};

/// A set of offsets or element numbers, as sorted ranges that do not touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ranges(SmallVec<[Range<u64>; 2]>);

impl Ranges {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Range<u64>> + DoubleEndedIterator {
        self.0.iter().cloned()
    }

    /// Every member, in order.
    pub fn members(&self) -> impl Iterator<Item = u64> {
        self.iter().flatten()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many members there are.
    pub fn count(&self) -> u64 {
        self.iter().map(|range| range.end - range.start).sum()
    }

    /// From the first member to past the last.
    pub fn hull(&self) -> Option<Range<u64>> {
        Some(self.0.first()?.start..self.0.last()?.end)
    }

    /// The parts that lie inside `bounds`.
    pub fn within(&self, bounds: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let first = self.0.partition_point(|range| range.end <= bounds.start);
        let clipped =
            self.0[first..].iter().map(move |it| it.start.max(bounds.start)..it.end.min(bounds.end));
        clipped.take_while(|range| !range.is_empty())
    }

    pub fn overlaps(&self, range: Range<u64>) -> bool {
        self.within(range).next().is_some()
    }

    pub fn contains(&self, member: u64) -> bool {
        self.overlaps(member..member.saturating_add(1))
    }
}

impl FromIterator<Range<u64>> for Ranges {
    fn from_iter<I: IntoIterator<Item = Range<u64>>>(ranges: I) -> Self {
        let Self(mut all) = Self::default();
        for range in ranges.into_iter().filter(|range| !range.is_empty()) {
            match all.last_mut() {
                Some(last) if last.end == range.start => last.end = range.end,
                _ => all.push(range),
            }
        }
        all.sort_unstable_by_key(|range| range.start);
        all.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        Self(all)
    }
}

impl From<Range<u64>> for Ranges {
    fn from(range: Range<u64>) -> Self {
        Self(if range.is_empty() { SmallVec::new() } else { smallvec![range] })
    }
}

/// Some bytes of one layer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    pub layer: Layer,
    pub ranges: Ranges,
}

impl Region {
    /// Whatever lies past the end of the layer is left out.
    pub fn new(layer: &Layer, ranges: impl IntoIterator<Item = Range<u64>>) -> Self {
        let existing = ranges.into_iter().map(|range| range.start..range.end.min(layer.len()));
        Self { layer: layer.clone(), ranges: existing.collect() }
    }

    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.ranges.iter().map(|range| self.layer.span(range.start, range.end - range.start))
    }
}

impl From<Span> for Region {
    fn from(span: Span) -> Self {
        Self { ranges: (span.start..span.end().min(span.layer.len())).into(), layer: span.layer }
    }
}

/// Some bytes, and what they are in each layer from there out to the file on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trail {
    steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub region: Region,
    /// False from the first layer on that can only name a whole block.
    pub exact: bool,
}

impl Trail {
    pub fn new(start: impl Into<Region>) -> Self {
        let mut steps = Vec::new();
        let mut pending = vec![Step { region: start.into(), exact: true }];
        // Deepest first, so that ways which part and meet again merge before going on.
        while let Some(step) = pending.pop() {
            let source = step.region.layer.source();
            let exact = step.exact && source.is_exact();
            for region in source.up(&step.region.ranges).into_iter().filter(|it| !it.ranges.is_empty()) {
                match pending.iter_mut().find(|other| other.region.layer == region.layer) {
                    Some(other) => {
                        other.region.ranges =
                            other.region.ranges.iter().chain(region.ranges.iter()).collect();
                        other.exact &= exact;
                    }
                    None => pending.push(Step { region, exact }),
                }
            }
            pending.sort_by_key(|step| step.region.layer.depth());
            steps.push(step);
        }
        Self { steps }
    }

    /// Where the trail starts.
    pub fn start(&self) -> &Region {
        &self.steps[0].region
    }

    /// Innermost first.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The compressed bytes behind these, by what they do, literals first. Of several codings, the innermost counts.
    pub fn by_duty(&self) -> Vec<(Duty, Self)> {
        let mut found =
            self.steps.iter().map(|step| step.region.layer.source().up_by_duty(&step.region.ranges));
        let innermost = found.find(|duties| !duties.is_empty()).unwrap_or_default();
        innermost.into_iter().map(|(duty, region)| (duty, Self::new(region))).collect()
    }

    /// The same bytes as `layer` counts them, whether it lies further in or further out.
    pub fn seen_from(&self, layer: &Layer) -> Ranges {
        if let Some(step) = self.steps.iter().find(|step| step.region.layer == *layer) {
            return step.region.ranges.clone();
        }
        let mut found = Vec::new();
        for origin in layer.origins() {
            let ranges = self.seen_from(&origin.layer);
            if ranges.overlaps(origin.range()) {
                found.extend(layer.source().down(&Region { layer: origin.layer.clone(), ranges }).iter());
            }
        }
        found.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_sort_and_merge() {
        let ranges: Ranges = [8..9, 2..4, 5..5, 3..6, 6..7].into_iter().collect();
        assert_eq!(ranges.iter().collect::<Vec<_>>(), [2..7, 8..9]);
        assert_eq!(ranges.within(6..20).collect::<Vec<_>>(), [6..7, 8..9]);
        assert!(!ranges.overlaps(7..8) && !ranges.overlaps(3..3));
    }

    #[test]
    fn a_trail_reaches_overlapping_siblings_and_no_others() {
        let file = Layer::of_bytes("file", vec![0; 100]);
        let [first, overlapping, apart] = [10, 15, 50].map(|start| file.span(start, 10).to_layer("member"));
        let trail = Trail::new(first.span(6, 2));
        assert_eq!(trail.seen_from(&file), (16..18).into());
        assert_eq!(trail.seen_from(&overlapping), (1..3).into());
        assert!(trail.seen_from(&apart).is_empty());
    }
}
