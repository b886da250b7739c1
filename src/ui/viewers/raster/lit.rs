//! The pixels that the selected bytes make.

use std::collections::BTreeMap;

use glam::{IVec2, UVec2};

use crate::asset::{Area, Frame, Raster};
use crate::bytes::{Ranges, Result, Trail};
use crate::jobs::Progress;
use crate::ui::Cx;
use crate::ui::task::Derived;

/// Past this many stretches, their bounds are shown instead.
const MOST_STRETCHES: usize = 20_000;
/// How much is decoded to look for a selection in other frames, once it has been found in one.
const PIXELS_SEARCHED: f64 = 4e6;

/// Lit stretches of rows and the outline around them, on the canvas.
#[derive(Default)]
pub struct Patch {
    pub stretches: Vec<Area>,
    pub outline: Vec<[IVec2; 2]>,
}

#[derive(Default)]
pub struct Lit {
    /// By the selection's serial.
    patches: Derived<u64, BTreeMap<usize, Patch>>,
    followed: u64,
}

impl Lit {
    pub fn patch(&self, frame: usize, cx: &Cx) -> Option<&Patch> {
        let (serial, patches) = self.patches.latest()?;
        patches.get(&frame).filter(|_| cx.selection().is_some_and(|selection| selection.serial == *serial))
    }

    /// Keeps up with the selection. Gives a frame to go to, if the selection lies only in others.
    pub fn follow(&mut self, ctx: &egui::Context, raster: &Raster, current: usize, cx: &Cx) -> Option<usize> {
        let selection = cx.selection()?;
        let found = self.patches.get(ctx, selection.serial, || {
            let (frames, trail) = (raster.frames.clone(), selection.trail.clone());
            move |progress| search(&frames, current, &trail, progress)
        });
        let patches = found?.as_ref().ok()?;
        let is_new = std::mem::replace(&mut self.followed, selection.serial) != selection.serial;
        patches.keys().next().copied().filter(|_| is_new && !patches.contains_key(&current))
    }
}

fn search(
    frames: &[Frame],
    first: usize,
    trail: &Trail,
    progress: &Progress,
) -> Result<BTreeMap<usize, Patch>> {
    let (mut patches, mut searched) = (BTreeMap::new(), 0.0);
    for (index, frame) in frames.iter().enumerate().cycle().skip(first).take(frames.len()) {
        progress.check()?;
        if searched > PIXELS_SEARCHED && !patches.is_empty() {
            break;
        }
        searched += frame.area.size.as_dvec2().element_product();
        let pixels = frame
            .picture()
            .ok()
            .flatten()
            .map(|it| (it.source.elements(trail), it.size.x))
            .unwrap_or_default();
        let holds_area =
            frame.area_fields.as_ref().is_some_and(|it| trail.seen_from(&it.layer).overlaps(it.range()));
        if holds_area || !pixels.0.is_empty() {
            patches.insert(index, Patch::of(&pixels.0, u64::from(pixels.1.max(1)), frame.area.at));
        }
    }
    Ok(patches)
}

impl Patch {
    fn of(pixels: &Ranges, width: u64, corner: IVec2) -> Self {
        let point = |x: u64, y: u64| corner + IVec2::new(x as i32, y as i32);
        let mut patch = Self::default();
        for (y, row) in pixels.iter().flat_map(|range| {
            let rows = range.start / width..range.end.div_ceil(width);
            rows.map(move |y| (y, range.start.max(y * width)..range.end.min((y + 1) * width)))
        }) {
            let (left, right) = (row.start - y * width, row.end - y * width);
            patch.stretches.push(Area { at: point(left, y), size: UVec2::new((right - left) as u32, 1) });
            patch.outline.extend([left, right].map(|x| [point(x, y), point(x, y + 1)]));
            // An edge is drawn wherever the neighbouring row is not lit.
            for (edge, neighbour) in [(y, y.checked_sub(1)), (y + 1, Some(y + 1))] {
                let lit = neighbour.into_iter().flat_map(|y| {
                    pixels
                        .within(y * width + left..y * width + right)
                        .map(move |it| it.start - y * width..it.end - y * width)
                });
                let mut x = left;
                for covered in lit.chain(std::iter::once(right..right)) {
                    patch
                        .outline
                        .extend((covered.start > x).then(|| [point(x, edge), point(covered.start, edge)]));
                    x = covered.end;
                }
            }
        }
        if patch.stretches.len() > MOST_STRETCHES {
            return Self {
                stretches: patch.stretches.into_iter().reduce(Area::union).into_iter().collect(),
                outline: Vec::new(),
            };
        }
        patch
    }
}
