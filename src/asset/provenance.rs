//! From an element of an asset to its bytes, and back.

use std::ops::Range;
use std::sync::Arc;

use super::Handle;
use crate::bytes::{Address, Layer, Ranges, Region, Span, Trail};

/// Answers for numbered elements: pixels (`y * width + x`), triangles, points, samples, characters.
///
/// Nothing is stored for each element. Implementations replay the decoder when they are asked.
pub trait Provenance: Send + Sync {
    fn origin(&self, element: usize) -> Option<Origin>;

    /// The elements that the selected bytes have a part in.
    fn elements(&self, selected: &Trail) -> Ranges;
}

pub type Traced = Arc<dyn Provenance>;

/// The fewest bytes that decide one element.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The most telling of the bytes. The field there is the element's field.
    pub focus: Span,
    pub bytes: Region,
    /// Other bytes that contribute, by name: a palette entry, a placement's matrix.
    pub also: Vec<(&'static str, Region)>,
    /// The element's stored values, for people: `("RGB565", "0x7BEF")`.
    pub values: Vec<(&'static str, String)>,
    /// The node that owns the bytes, where that is not the one being viewed.
    pub owner: Option<Address>,
    /// For an object or a point that can be dragged. Ask its scene, which knows where it is.
    pub handle: Option<Arc<Handle>>,
}

impl Origin {
    pub fn new(focus: Span) -> Self {
        Self {
            bytes: focus.clone().into(),
            focus,
            also: Vec::new(),
            values: Vec::new(),
            owner: None,
            handle: None,
        }
    }

    /// Adds bytes of the same layer.
    pub fn and(mut self, range: Range<u64>) -> Self {
        self.bytes = Region::new(&self.bytes.layer, self.bytes.ranges.iter().chain([range]));
        self
    }

    pub fn also(mut self, name: &'static str, region: impl Into<Region>) -> Self {
        self.also.push((name, region.into()));
        self
    }

    pub fn value(mut self, name: &'static str, value: impl ToString) -> Self {
        self.values.push((name, value.to_string()));
        self
    }

    pub fn moved_by(self, handle: impl Into<Arc<Handle>>) -> Self {
        Self { handle: Some(handle.into()), ..self }
    }

    pub fn owned_by(self, owner: Address) -> Self {
        Self { owner: Some(owner), ..self }
    }
}

/// For elements that no bytes decide, such as a placeholder's.
pub struct Untraced;

impl Provenance for Untraced {
    fn origin(&self, _: usize) -> Option<Origin> {
        None
    }

    fn elements(&self, _: &Trail) -> Ranges {
        Ranges::default()
    }
}

/// Elements of one size, back to back.
pub struct Strided {
    pub span: Span,
    pub stride: u64,
}

impl Provenance for Strided {
    fn origin(&self, element: usize) -> Option<Origin> {
        let span = self.span.sub((element as u64).checked_mul(self.stride)?, self.stride);
        self.span.contains(&span).then(|| Origin::new(span))
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let (start, stride) = (self.span.start, self.stride.max(1));
        let ranges = selected.seen_from(&self.span.layer);
        ranges
            .within(self.span.range())
            .map(|it| (it.start - start) / stride..(it.end - start).div_ceil(stride))
            .collect()
    }
}

/// Elements whose bytes can be computed one by one, such as the texels of a tiled texture.
pub struct PerElement<L, D> {
    pub layer: Layer,
    pub count: usize,
    /// An element's ranges in the layer, the most telling first. Return an array: this is called for all.
    pub locate: L,
    /// Adds values and further bytes to an element's origin.
    pub describe: D,
}

impl<L, D, R> Provenance for PerElement<L, D>
where
    L: Fn(usize) -> R + Send + Sync,
    D: Fn(usize, Origin) -> Origin + Send + Sync,
    R: IntoIterator<Item = Range<u64>>,
{
    fn origin(&self, element: usize) -> Option<Origin> {
        let mut ranges = (element < self.count).then(|| (self.locate)(element))?.into_iter();
        let focus = ranges.find(|range| !range.is_empty())?;
        let origin = Origin::new(self.layer.span(focus.start, focus.end - focus.start));
        Some((self.describe)(element, ranges.fold(origin, Origin::and)))
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let selected = selected.seen_from(&self.layer);
        let candidates = if selected.is_empty() { 0..0 } else { 0..self.count };
        let touched =
            candidates.filter(|it| (self.locate)(*it).into_iter().any(|range| selected.overlaps(range)));
        touched.map(|element| element as u64..element as u64 + 1).collect()
    }
}
