//! The coverage map: every byte below a node once, in file order, with compressed data unpacked.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use super::runs::{self, Class};
use super::survey::{Sink, Skipped, Survey};
use crate::bytes::{Layer, LayerId, Result, Span};
use crate::codec::stats::Histogram;
use crate::jobs::Progress;
use crate::library::coverage::Walk;
use crate::library::{Coverage, Document, Filter, Node};

/// Roughly how many patches a map has, however large its subject.
const PATCHES: u64 = 1 << 16;
const GAPS_KEPT: usize = 500;
/// Fewer bytes cannot show all eight bits of entropy.
const ENTROPY_BYTES: u64 = 1024;

/// A short stretch of one layer.
#[derive(Clone)]
pub struct Patch {
    pub node: Node,
    pub span: Span,
    pub coverage: Coverage,
    /// Of the bytes around it, in bits for each byte.
    pub entropy: f32,
    /// The first unknown or unread bytes in it.
    pub first_gap: Option<Range<u64>>,
}

#[derive(Clone)]
pub struct Gap {
    pub node: Node,
    pub span: Span,
    pub class: Class,
    pub field: Option<String>,
}

/// What one node adds to a map.
#[derive(Default)]
pub struct Piece {
    patches: Vec<Patch>,
    gaps: Vec<Gap>,
}

#[derive(Default)]
pub struct Map {
    pub total: Coverage,
    /// Largest first.
    pub gaps: Vec<Gap>,
    /// Each with its file's number and its rough offset there.
    patches: Vec<((usize, u64), Patch)>,
    files: HashMap<LayerId, usize>,
}

/// An equal share of a map.
#[derive(Clone, Copy)]
pub struct Cell {
    pub coverage: Coverage,
    pub entropy: f32,
    /// The patch to go to: the one with the most to find out.
    pub patch: usize,
}

/// Maps `roots` and all below them, a node at a time.
pub fn survey(roots: &[Node], progress: &Progress, sink: Sink<Piece>) -> Result<Vec<Skipped>> {
    let mut survey = Survey::of(roots, &Filter::default(), progress)?;
    survey.nodes.retain(|node| !node.is_derived());
    let all_bytes = survey.nodes.iter().filter_map(Node::size).fold(0, u64::saturating_add);
    let bytes_per_patch = all_bytes.div_ceil(PATCHES).max(1);
    let map_node = |node: &Node, document: Document| {
        let patches = node.size().unwrap_or(0).div_ceil(bytes_per_patch).max(1);
        let mut piece = Piece::default();
        for layer in document.layers() {
            progress.check()?;
            piece.add_layer(node, &document, layer, layer.len().div_ceil(patches).max(1));
        }
        keep_largest(&mut piece.gaps);
        for gap in piece.gaps.iter_mut().filter(|gap| gap.class == Class::Unknown) {
            gap.field = document.fields.holding(&gap.span.sub(0, 1)).map(|it| document.fields.path_text(&it));
        }
        Ok(piece)
    };
    survey.run(progress, map_node, |_, piece| sink(piece))
}

impl Piece {
    fn add_layer(&mut self, node: &Node, document: &Document, layer: &Layer, grain: u64) {
        let first = self.patches.len();
        runs::visit(document, layer, &mut |mut range, class| {
            if class.is_gap() {
                let span = layer.span(range.start, range.end - range.start);
                self.gaps.push(Gap { node: node.clone(), span, class, field: None });
                if self.gaps.len() > 8 * GAPS_KEPT {
                    keep_largest(&mut self.gaps);
                }
            }
            let run = range.clone();
            while !range.is_empty() {
                let cell_start = range.start - range.start % grain;
                if self.patches[first..].last().is_none_or(|patch| patch.span.start < cell_start) {
                    let (span, coverage) = (layer.span(range.start, 0), Coverage::default());
                    self.patches.push(Patch {
                        node: node.clone(),
                        span,
                        coverage,
                        entropy: 0.0,
                        first_gap: None,
                    });
                }
                let Some(patch) = self.patches.last_mut() else { return };
                let end = range.end.min(cell_start + grain);
                patch.coverage.stretch(range.start..end, class);
                patch.span.len = end - patch.span.start;
                if class.is_gap() {
                    patch.first_gap.get_or_insert(range.start..run.end.min(end.max(range.start + 16)));
                }
                range.start = end;
            }
        });
        let (mut measured_to, mut entropy) = (0, 0.0);
        for patch in &mut self.patches[first..] {
            if patch.span.start >= measured_to {
                let start = patch.span.start.min(layer.len().saturating_sub(ENTROPY_BYTES));
                // Bytes that cannot be read are among the node's problems, and show as no entropy.
                let sample = layer.span(start, ENTROPY_BYTES).clipped().read().unwrap_or_default();
                entropy = Histogram::of(&sample).entropy() as f32;
                measured_to = patch.span.start + (ENTROPY_BYTES / 4).max(8 * grain);
            }
            patch.entropy = entropy;
        }
    }
}

fn keep_largest(gaps: &mut Vec<Gap>) {
    gaps.sort_by_key(|gap| Reverse(gap.span.len));
    gaps.truncate(GAPS_KEPT);
}

/// The outermost layer, and about where in it `offset` of `layer` comes from.
fn rough_place(layer: &Layer, offset: u64) -> (LayerId, u64) {
    let Some(origin) = layer.origins().first() else { return (layer.id(), offset) };
    let scaled = u128::from(offset) * u128::from(origin.len) / u128::from(layer.len().max(1));
    rough_place(&origin.layer, origin.start.saturating_add(scaled as u64))
}

impl Map {
    pub fn extend(&mut self, pieces: impl IntoIterator<Item = Piece>) {
        for piece in pieces {
            self.gaps.extend(piece.gaps);
            for patch in piece.patches {
                self.total += patch.coverage;
                let (file, offset) = rough_place(&patch.span.layer, patch.span.start);
                let next = self.files.len();
                self.patches.push(((*self.files.entry(file).or_insert(next), offset), patch));
            }
        }
        keep_largest(&mut self.gaps);
        self.patches.sort_by_key(|(place, _)| *place);
    }

    pub fn patch(&self, index: usize) -> Option<&Patch> {
        self.patches.get(index).map(|(_, patch)| patch)
    }

    /// The map in `count` equal parts. A patch that lies in several counts in each.
    pub fn cells(&self, count: usize) -> Vec<Cell> {
        let total = u128::from(self.total.total());
        let mut cells: Vec<Cell> = Vec::with_capacity(count);
        let mut reached = 0;
        let to_learn = |patch: &Patch| patch.coverage.unknown + patch.coverage.unread;
        for (index, (_, patch)) in self.patches.iter().enumerate() {
            let first = (reached * count as u128 / total) as usize;
            reached += u128::from(patch.coverage.total());
            if let Some(cell) = cells.get_mut(first) {
                cell.coverage += patch.coverage;
                let share = patch.coverage.total() as f32 / cell.coverage.total() as f32;
                cell.entropy += (patch.entropy - cell.entropy) * share;
                if to_learn(patch) > to_learn(&self.patches[cell.patch].1) {
                    cell.patch = index;
                }
            }
            let end = (reached * count as u128).div_ceil(total) as usize;
            cells.resize(end, Cell { coverage: patch.coverage, entropy: patch.entropy, patch: index });
        }
        cells
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::open;
    use crate::workbench::runs::{Direction, adjacent_gap};
    use crate::workbench::toy::Toy;

    fn map_of(root: &Node) -> Map {
        let mut pieces = Vec::new();
        let mut keep = |piece| {
            pieces.push(piece);
            Ok(())
        };
        survey(std::slice::from_ref(root), &Progress::default(), &mut keep).unwrap();
        let mut map = Map::default();
        map.extend(pieces);
        map
    }

    #[test]
    fn the_map_has_the_figures_of_check() {
        for root in open("demo:").children(&Progress::default()).unwrap() {
            let mut expected = Coverage::default();
            for node in root.descendants(&Progress::default()).unwrap() {
                expected += Coverage::of(&node, &node.decoded());
            }
            assert!(expected.total() > 0);
            assert_eq!(map_of(&root).total, expected, "{root:?}");
        }
    }

    #[test]
    fn gaps_are_listed_largest_first_and_cells_follow_the_file() {
        let map = map_of(&Toy::new(&[(1, 2), (3, 4)]).node());
        assert_eq!(
            map.total,
            Coverage { decoded: 6, unknown: 4 + 2 * 2, padding: 2, unread: 8, by_layouts: 0 }
        );
        let gaps: Vec<_> = map.gaps.iter().map(|gap| (gap.span.range(), gap.field.as_deref())).collect();
        assert_eq!(
            gaps[..3],
            [(16..24, None), (2..6, Some("header.unknown_0x02")), (10..12, Some("rings[0].unknown"))]
        );
        let cells = map.cells(3);
        assert_eq!(
            cells[1].coverage,
            Coverage { decoded: 4, unknown: 4, padding: 0, unread: 0, by_layouts: 0 }
        );
        assert_eq!((cells[2].coverage.unread, map.cells(100).len()), (8, 100));
    }

    #[test]
    fn stepping_visits_each_gap_and_crosses_into_the_next_member() {
        let root = Toy::archive(&[("a", Toy::new(&[(1, 2)])), ("b", Toy::new(&[]))]);
        let step = |(node, span): &(Node, Span), direction| {
            adjacent_gap(&root, node, Some(span), direction, &Progress::default()).unwrap()
        };
        let first = adjacent_gap(&root, &root, None, Direction::Next, &Progress::default()).unwrap();
        let gaps: Vec<_> = std::iter::successors(first, |gap| step(gap, Direction::Next)).collect();
        let places: Vec<_> = gaps.iter().map(|(node, span)| (node.name(), span.start)).collect();
        assert_eq!(places, [("a", 2), ("a", 10), ("a", 12), ("b", 2), ("b", 8)]);
        assert_eq!(step(&gaps[3], Direction::Previous).as_ref(), Some(&gaps[2]));
    }
}
