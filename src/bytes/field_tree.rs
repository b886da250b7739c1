//! The fields of one asset, found by path or by offset.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::field::Inside;
use super::{Children, Endian, Field, Layer, Span, Storage};

/// The position of a field among its siblings, at each level from the top.
pub type FieldPath = SmallVec<[u32; 6]>;

/// What a look through the fields by offset would miss.
#[derive(Clone, Default)]
pub struct Apart {
    /// Fields that lie outside the field that makes them on demand.
    pub fields: Vec<(FieldPath, Field)>,
    /// Bytes that child nodes account for, although fields describe them here too.
    pub members: Vec<Span>,
}

#[derive(Default)]
pub struct FieldTree {
    roots: Arc<[Field]>,
    apart: Apart,
    by_layer: OnceLock<Vec<LayerIndex>>,
}

/// The fields of one layer whose children, if any, are made on demand. Sorted by offset.
struct LayerIndex {
    layer: Layer,
    tips: Vec<Tip>,
}

struct Tip {
    range: Range<u64>,
    /// The furthest end of this and every earlier tip, since fields may overlap.
    reach: u64,
    path: FieldPath,
    /// Its position among the fields that lie apart.
    apart: Option<u32>,
}

impl FieldTree {
    pub fn new(roots: Vec<Field>, apart: Apart) -> Self {
        Self { roots: roots.into(), apart, by_layer: OnceLock::new() }
    }

    pub fn apart(&self) -> &Apart {
        &self.apart
    }

    pub fn into_parts(self) -> (Vec<Field>, Apart) {
        (self.roots.to_vec(), self.apart)
    }

    pub fn roots(&self) -> Children {
        self.roots.clone().into()
    }

    /// Every layer that has fields, in the order met.
    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.index().iter().map(|index| &index.layer)
    }

    /// The fields along `path`, outermost first.
    pub fn lineage(&self, path: &[u32]) -> Vec<Field> {
        let mut fields: Vec<Field> = Vec::with_capacity(path.len());
        for &index in path {
            let siblings = fields.last().map_or_else(|| self.roots(), Field::children);
            let Some(field) = siblings.get(index as usize) else { break };
            fields.push(field);
        }
        fields
    }

    pub fn get(&self, path: &[u32]) -> Option<Field> {
        let mut lineage = self.lineage(path);
        if lineage.len() == path.len() { lineage.pop() } else { None }
    }

    /// `frames[3].rows[0]`
    pub fn path_text(&self, path: &[u32]) -> String {
        let mut text = String::new();
        let mut siblings = self.roots();
        for (depth, &index) in (1..).zip(path) {
            let Some(segment) = siblings.segment(index as usize) else { break };
            segment.append_to(&mut text);
            if depth < path.len()
                && let Some(field) = siblings.get(index as usize)
            {
                siblings = field.children();
            }
        }
        text
    }

    /// The inverse of [`FieldTree::path_text`].
    pub fn find(&self, text: &str) -> Option<FieldPath> {
        let mut path = FieldPath::new();
        let mut siblings = self.roots();
        for segment in text.split(['.', '[']).filter(|segment| !segment.is_empty()) {
            let index = siblings.position(segment)?;
            path.push(index as u32);
            siblings = siblings.get(index)?.children();
        }
        (!path.is_empty()).then_some(path)
    }

    /// The smallest field that holds all of `span`; failing that, the one at its first byte.
    pub fn holding(&self, span: &Span) -> Option<FieldPath> {
        let mut best: Option<(u64, FieldPath)> = None;
        self.visit_leaves(&span.sub(0, 1), &mut |path, field| {
            if best.as_ref().is_none_or(|(len, _)| field.span.len < *len) {
                best = Some((field.span.len, path.into()));
            }
        });
        let (_, mut path) = best?;
        if let Some(depth) = self.lineage(&path).iter().rposition(|field| field.span.contains(span)) {
            path.truncate(depth + 1);
        }
        Some(path)
    }

    /// Visits the fields that own bytes of `span`, expanding only what it touches.
    pub fn visit_leaves(&self, span: &Span, visit: &mut dyn FnMut(&[u32], &Field)) {
        for (path, field) in self.tips(span) {
            visit_leaves_of(field, &mut path.clone(), &span.range(), visit);
        }
    }

    /// The leaves and unexpanded fields that share bytes with `span`, by offset.
    pub fn tips(&self, span: &Span) -> impl Iterator<Item = (&FieldPath, &Field)> {
        let index = self.index().iter().find(|index| index.layer == span.layer);
        let tips = index.map_or(&[][..], |index| &index.tips);
        let tips = &tips[tips.partition_point(|tip| tip.reach <= span.start)..];
        let overlapping = tips.iter().take_while(|tip| tip.range.start < span.end());
        overlapping
            .filter(|tip| tip.range.end > span.start)
            .filter_map(|tip| Some((&tip.path, self.at_tip(tip)?)))
    }

    /// The byte order of most numbers around some bytes, or else at the start of their layer.
    pub fn byte_order(&self, near: &Span) -> Option<Endian> {
        const REACH: u64 = 256;
        let around =
            [near.layer.span(near.start.saturating_sub(REACH), 2 * REACH), near.layer.span(0, REACH)];
        around.iter().find_map(|span| {
            let mut lead_of_little = 0;
            self.visit_leaves(span, &mut |_, field| {
                if let Storage::Number(scalar) | Storage::Bits { of: scalar, .. } = field.storage
                    && scalar.size() > 1
                {
                    lead_of_little += if scalar == scalar.with_endian(Endian::Little) { 1 } else { -1 };
                }
            });
            (lead_of_little != 0).then_some(if lead_of_little > 0 { Endian::Little } else { Endian::Big })
        })
    }

    /// How many fields are held in memory, not counting groups.
    pub fn held(&self) -> usize {
        self.index().iter().map(|index| index.tips.len()).sum()
    }

    fn at_tip(&self, tip: &Tip) -> Option<&Field> {
        if let Some(position) = tip.apart {
            return Some(&self.apart.fields[position as usize].1);
        }
        let (first, rest) = tip.path.split_first()?;
        rest.iter().try_fold(self.roots.get(*first as usize)?, |field, index| match &field.inside {
            Inside::Listed(children) => children.get(*index as usize),
            _ => None,
        })
    }

    fn index(&self) -> &[LayerIndex] {
        self.by_layer.get_or_init(|| {
            let mut layers = Vec::new();
            collect_tips(&self.roots, &mut FieldPath::new(), &mut layers);
            for (position, (path, field)) in (0..).zip(&self.apart.fields) {
                add_tip(&field.span, path, Some(position), &mut layers);
            }
            for LayerIndex { tips, .. } in &mut layers {
                tips.sort_by_key(|tip| tip.range.start);
                let mut reach = 0;
                for tip in tips {
                    reach = tip.range.end.max(reach);
                    tip.reach = reach;
                }
            }
            layers
        })
    }
}

fn collect_tips(fields: &[Field], path: &mut FieldPath, layers: &mut Vec<LayerIndex>) {
    for (index, field) in (0..).zip(fields) {
        path.push(index);
        match &field.inside {
            // The children of a layout's value instance are other fields again, and own nothing here.
            Inside::Listed(children) if !children.is_empty() && field.definition.is_none() => {
                collect_tips(children, path, layers);
            }
            _ => add_tip(&field.span, path, None, layers),
        }
        path.pop();
    }
}

fn add_tip(span: &Span, path: &FieldPath, apart: Option<u32>, layers: &mut Vec<LayerIndex>) {
    if span.len == 0 {
        return;
    }
    let tip = Tip { range: span.range(), reach: 0, path: path.clone(), apart };
    match layers.iter_mut().rfind(|index| index.layer == span.layer) {
        Some(index) => index.tips.push(tip),
        None => layers.push(LayerIndex { layer: span.layer.clone(), tips: vec![tip] }),
    }
}

fn visit_leaves_of(
    field: &Field,
    path: &mut FieldPath,
    bounds: &Range<u64>,
    visit: &mut dyn FnMut(&[u32], &Field),
) {
    if field.owns_bytes() {
        return visit(path, field);
    }
    for (index, child) in field.children_at(bounds.clone()) {
        path.push(index as u32);
        visit_leaves_of(&child, path, bounds, visit);
        path.pop();
    }
}
