//! Drawing a timeline's lanes, marks and stretches, and finding what lies under the pointer.

use std::ops::Range;

use egui::{Align2, Color32, Mesh, Painter, Pos2, Rangef, Rect, StrokeKind, Ui, pos2, vec2};

use crate::asset::{Lane, Stretch, Timeline};
use crate::ui::theme::{self, Colours};
use crate::ui::viewers::axis::Scale;
use crate::ui::widgets;

const SYMBOLS: [&str; 5] = ["▼", "◆", "●", "■", "▲"];
const SYMBOL_FONT: egui::FontId = egui::FontId::monospace(11.0);
const STRETCH_HEIGHT: f32 = 18.0;
/// Lower lanes have no room for their names.
const NAMED_HEIGHT: f32 = 10.0;
/// How far from a slot of its lane a click may land, in points.
const REACH: f64 = 3.0;

/// Slots in order, so that any stretch of them is counted in logarithmic time.
#[derive(Default)]
struct Slots(Vec<usize>);

impl Slots {
    fn within(&self, range: &Range<usize>) -> &[usize] {
        let from = &self.0[self.0.partition_point(|slot| *slot < range.start)..];
        &from[..from.partition_point(|slot| *slot < range.end)]
    }

    fn nearest(&self, unit: f64, reach: f64) -> Option<usize> {
        let near = self.within(&((unit - reach) as usize..(unit + reach) as usize + 1));
        near.iter().copied().min_by_key(|slot| slot.abs_diff(unit as usize))
    }
}

pub enum Pointed {
    Slot(usize),
    Stretch(usize),
}

/// The heights at which the parts lie in this frame.
pub struct Bands {
    stretches: Rangef,
    marks: Rangef,
    pub lanes: Rangef,
}

pub struct Lanes {
    pub lanes: Vec<Lane>,
    pub stretches: Vec<Stretch>,
    lane_of_slot: Vec<u16>,
    by_lane: Vec<Slots>,
    marks: Vec<(&'static str, Slots)>,
}

impl Lanes {
    pub fn new(timeline: &Timeline) -> Self {
        let mut by_lane: Vec<Slots> = timeline.lanes.iter().map(|_| Slots::default()).collect();
        for (slot, lane) in timeline.slots.iter().enumerate() {
            by_lane.get_mut(usize::from(*lane)).into_iter().for_each(|slots| slots.0.push(slot));
        }
        let mut marks: Vec<(&str, Slots)> = Vec::new();
        for mark in &timeline.marks {
            match marks.iter_mut().find(|(name, _)| *name == mark.name) {
                Some((_, slots)) => slots.0.push(mark.slot),
                None => marks.push((mark.name, Slots(vec![mark.slot]))),
            }
        }
        marks.iter_mut().for_each(|(_, slots)| slots.0.sort_unstable());
        let Timeline { lanes, stretches, slots, .. } = timeline;
        Self {
            lanes: lanes.clone(),
            stretches: stretches.clone(),
            lane_of_slot: slots.clone(),
            by_lane,
            marks,
        }
    }

    pub fn slot_count(&self) -> usize {
        self.lane_of_slot.len()
    }

    /// The heights of the stretches and of the marks.
    fn fixed_heights(&self) -> [f32; 2] {
        let marks = if self.marks.is_empty() { 0.0 } else { 6.0 * self.marks.len().min(3) as f32 + 5.0 };
        [if self.stretches.is_empty() { 0.0 } else { STRETCH_HEIGHT }, marks]
    }

    pub fn height(&self, lane_height: f32) -> f32 {
        self.fixed_heights().iter().sum::<f32>() + lane_height * self.lanes.len() as f32
    }

    pub fn bands(&self, y: Rangef) -> Bands {
        let [stretches, marks] = self.fixed_heights();
        let (second, third) = (y.min + stretches, y.min + stretches + marks);
        Bands {
            stretches: Rangef::new(y.min, second),
            marks: Rangef::new(second, third),
            lanes: Rangef::new(third, y.max.max(third + 1.0)),
        }
    }

    pub fn lane_y(&self, bands: &Bands, lane: usize) -> Rangef {
        let height = bands.lanes.span() / self.lanes.len().max(1) as f32;
        Rangef::new(bands.lanes.min + lane as f32 * height, bands.lanes.min + (lane + 1) as f32 * height)
    }

    pub fn lane_at(&self, bands: &Bands, y: f32) -> Option<usize> {
        let lane = (y - bands.lanes.min) / bands.lanes.span() * self.lanes.len() as f32;
        (0.0..self.lanes.len() as f32).contains(&lane).then_some(lane as usize)
    }

    /// Zoomed out, the pointer covers many slots, and means one of the lane or marks that it is on.
    pub fn pointed(&self, bands: &Bands, scale: &Scale, pointer: Pos2) -> Option<Pointed> {
        let (unit, reach) = (scale.unit_at(pointer.x), REACH * scale.units_per_point());
        if bands.stretches.span() > 0.0 && bands.stretches.contains(pointer.y) {
            return self
                .stretches
                .iter()
                .rposition(|it| it.slots.contains(&(unit as usize)))
                .map(Pointed::Stretch);
        }
        let near = match self.lane_at(bands, pointer.y) {
            Some(lane) => self.by_lane[lane].nearest(unit, reach),
            None => (self.marks.iter().filter_map(|(_, slots)| slots.nearest(unit, 2.0 * reach)))
                .min_by_key(|slot| slot.abs_diff(unit as usize)),
        };
        Some(near.unwrap_or(unit as usize)).filter(|slot| *slot < self.slot_count()).map(Pointed::Slot)
    }

    /// A slot's lane and marks.
    pub fn describe(&self, slot: usize) -> String {
        let lane = self.lane_of_slot.get(slot).and_then(|lane| self.lanes.get(usize::from(*lane)));
        let marks =
            self.marks.iter().filter(|(_, slots)| slots.0.binary_search(&slot).is_ok()).map(|it| it.0);
        lane.map(|lane| lane.name.as_str()).into_iter().chain(marks).collect::<Vec<_>>().join(" · ")
    }

    /// Each kind of mark. Gives the next slot after `after` of the kind that was clicked.
    pub fn legend_ui(&self, ui: &mut Ui, after: Option<usize>) -> Option<usize> {
        self.marks.iter().fold(None, |next, (name, slots)| {
            let kind = kind_of(name);
            let colours = theme::colours(ui);
            let mut text = egui::text::LayoutJob::default();
            let symbol = egui::TextFormat {
                valign: egui::Align::Center,
                ..egui::TextFormat::simple(SYMBOL_FONT, mark_colour(colours, kind))
            };
            text.append(SYMBOLS[kind % SYMBOLS.len()], 0.0, symbol);
            text.append(name, 3.0, egui::TextFormat::simple(theme::SMALL, colours.text));
            let button = ui
                .add(egui::Button::new(text).frame_when_inactive(false))
                .accessible_name(format!("Next {name}"));
            let hint = format!("{}. Click for the next.", widgets::count(slots.0.len() as u64, "mark"));
            let following = slots.0.iter().find(|slot| Some(**slot) > after).or(slots.0.first());
            following.copied().filter(|_| button.on_hover_text(hint).clicked()).or(next)
        })
    }

    pub fn paint_names(
        &self,
        painter: &Painter,
        x: Rangef,
        bands: &Bands,
        pointed: Option<usize>,
        colours: &Colours,
    ) {
        for (index, lane) in self.lanes.iter().enumerate() {
            let rect = Rect::from_x_y_ranges(x, self.lane_y(bands, index));
            if rect.height() >= NAMED_HEIGHT {
                let colour =
                    if pointed == Some(index) && lane.link.is_some() { colours.accent } else { colours.text };
                widgets::paint_text(painter, rect, Align2::RIGHT_CENTER, &lane.name, theme::SMALL, colour);
            }
        }
    }

    /// Where a strip holds many slots, its strength is the lane's share of them.
    pub fn paint_lanes(&self, painter: &Painter, bands: &Bands, scale: &Scale, colours: &Colours) {
        let gap = if scale.units_per_point() < 0.2 { 0.5 } else { 0.0 };
        let mut mesh = Mesh::default();
        for (index, (lane, slots)) in self.lanes.iter().zip(&self.by_lane).enumerate() {
            let y = self.lane_y(bands, index);
            let y = y.shrink(if y.span() > 5.0 { 1.0 } else { 0.0 });
            let colour =
                if lane.name == Lane::EMPTY { colours.weak.gamma_multiply(0.6) } else { colours.nth(index) };
            mesh.add_colored_rect(Rect::from_x_y_ranges(scale.x, y), colours.well);
            for (x, units) in scale.columns() {
                let share = slots.within(&units).len() as f32 / units.len().max(1) as f32;
                if share > 0.0 {
                    let strip = Rect::from_x_y_ranges(x.shrink(gap), y);
                    mesh.add_colored_rect(strip, colour.gamma_multiply(0.45 + 0.55 * share.sqrt()));
                }
            }
        }
        painter.add(mesh);
    }

    pub fn paint_marks(&self, painter: &Painter, bands: &Bands, scale: &Scale, colours: &Colours) {
        for (row, (name, slots)) in self.marks.iter().enumerate() {
            let kind = kind_of(name);
            let y = bands.marks.min + 5.0 + 6.0 * (row % 3) as f32;
            let mut free_from = f32::MIN;
            for (x, _) in scale.columns().filter(|(_, units)| !slots.within(units).is_empty()) {
                if x.center() >= free_from {
                    let (symbol, colour) = (SYMBOLS[kind % SYMBOLS.len()], mark_colour(colours, kind));
                    painter.text(pos2(x.center(), y), Align2::CENTER_CENTER, symbol, SYMBOL_FONT, colour);
                    free_from = x.center() + 3.0;
                }
            }
        }
    }

    pub fn paint_stretches(
        &self,
        painter: &Painter,
        bands: &Bands,
        scale: &Scale,
        chosen: Option<usize>,
        colours: &Colours,
    ) {
        let (visible, mut free_from) = (scale.visible(), f32::MIN);
        for (index, stretch) in self.stretches.iter().enumerate() {
            let (x, is_chosen) = (scale.span(&stretch.slots), chosen == Some(index));
            let is_hidden = stretch.slots.end <= visible.start || visible.end <= stretch.slots.start;
            // Of many stretches in one place, one is drawn.
            if is_hidden || (x.span() <= 2.0 && (x.max - free_from).abs() < 2.0 && !is_chosen) {
                continue;
            }
            free_from = x.max;
            let rect = Rect::from_x_y_ranges(x, bands.stretches).shrink2(vec2(0.5, 1.0));
            let (fill, text) = if is_chosen {
                (colours.highlight, colours.on_highlight)
            } else {
                (colours.selected, colours.text)
            };
            painter.rect_filled(rect, 2.0, fill);
            let label = rect.intersect(painter.clip_rect()).shrink2(vec2(3.0, 0.0));
            if label.width() > 14.0 {
                widgets::paint_text(painter, label, Align2::LEFT_CENTER, &stretch.name, theme::SMALL, text);
            }
            if is_chosen {
                let outline = Rect::from_x_y_ranges(x, bands.stretches.min + 1.0..=bands.lanes.max);
                painter.rect(
                    outline,
                    2.0,
                    colours.highlight.gamma_multiply(0.1),
                    (1.5, colours.highlight),
                    StrokeKind::Inside,
                );
            }
        }
    }
}

/// Marks of one name look the same in every timeline, whichever other marks it has.
fn kind_of(name: &str) -> usize {
    match name {
        "EOR" => 0,
        "EOF" => 1,
        "trigger" => 2,
        "damaged" => 4,
        _ => 3,
    }
}

fn mark_colour(colours: &Colours, kind: usize) -> Color32 {
    [colours.text, colours.accent, colours.good, colours.warning, colours.error][kind % SYMBOLS.len()]
}
