//! A zoomable axis of samples or slots, with its ruler and scrollbar.

use std::ops::Range;

use egui::{Align2, CursorIcon, Painter, Rangef, Rect, Sense, Shape, Stroke, Ui, pos2};

use crate::bytes::Ranges;
use crate::ui::playback::clock;
use crate::ui::theme::{self, Colours, Icon};
use crate::ui::widgets;

pub const RULER_HEIGHT: f32 = 18.0;
pub const SCROLLBAR_HEIGHT: f32 = 10.0;
const SCROLL_PER_DOUBLING: f32 = 80.0;

/// Which stretch of `total` units is in view.
pub struct Axis {
    total: f64,
    shortest: f64,
    start: f64,
    len: f64,
}

impl Axis {
    /// It zooms in until `shortest` units fill the view.
    pub fn new(total: f64, shortest: f64) -> Self {
        let total = total.max(1.0);
        Self { total, shortest: shortest.min(total), start: 0.0, len: total }
    }

    pub fn total(&self) -> f64 {
        self.total
    }

    pub fn scale(&self, x: Rangef) -> Scale {
        Scale { x, start: self.start, len: self.len }
    }

    fn show(&mut self, start: f64, len: f64) {
        self.len = len.clamp(self.shortest, self.total);
        self.start = start.clamp(0.0, self.total - self.len);
    }

    fn zoom(&mut self, factor: f64, around: f64) {
        let len = (self.len / factor).clamp(self.shortest, self.total);
        self.show(around - (around - self.start) * len / self.len, len);
    }

    pub fn shows(&self, unit: f64) -> bool {
        (self.start..=self.start + self.len).contains(&unit)
    }

    /// Centres `range`, and zooms so that it takes `share` of the view.
    pub fn frame(&mut self, range: Range<f64>, share: f64) {
        let len = ((range.end - range.start) / share).clamp(self.shortest, self.total);
        self.show((range.start + range.end - len) / 2.0, len);
    }

    /// Scrolls to the first of some units, unless one of them is in view.
    pub fn reveal(&mut self, units: &Ranges) {
        let in_view = self.start as u64..(self.start + self.len).ceil() as u64;
        if let Some(hull) = units.hull().filter(|_| !units.overlaps(in_view)) {
            self.show(hull.start as f64 - self.len / 2.0, self.len);
        }
    }

    /// Turns the page when a moving playhead leaves the view. One that was out of view is left alone.
    pub fn follow(&mut self, from: f64, to: f64) {
        if self.shows(from) && !self.shows(to) {
            self.show(to - self.len / 20.0, self.len);
        }
    }

    pub fn show_all(&mut self) {
        self.show(0.0, self.total);
    }

    /// The zoom buttons, which keep `focus` in place if it is in view.
    pub fn zoom_ui(&mut self, ui: &mut Ui, focus: Option<f64>) {
        let around = focus.filter(|unit| self.shows(*unit)).unwrap_or(self.start + self.len / 2.0);
        for (icon, label, factor) in [(Icon::ZoomOut, "Zoom out", 0.25), (Icon::ZoomIn, "Zoom in", 4.0)] {
            if widgets::icon_button(ui, icon, label).clicked() {
                self.zoom(factor, around);
            }
        }
    }

    /// Zooms by the wheel over `area`, and moves by sideways scrolling and by `dragged` points.
    pub fn steer(&mut self, ui: &Ui, area: Rect, dragged: f32) {
        let (mut moved, scale) = (dragged, self.scale(area.x_range()));
        if let Some(pointer) = ui.ctx().pointer_hover_pos().filter(|_| ui.rect_contains_pointer(area)) {
            let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta(), input.zoom_delta()));
            self.zoom(((scroll.y / SCROLL_PER_DOUBLING).exp2() * pinch).into(), scale.unit_at(pointer.x));
            moved += scroll.x;
        }
        self.show(self.start - f64::from(moved) * scale.units_per_point(), self.len);
    }

    pub fn scrollbar_ui(&mut self, ui: &Ui, track: Rect) {
        self.start = scrollbar_ui(ui, track, self.start, self.len, self.total);
    }
}

/// A horizontal scrollbar for a view `len` long. Gives where the view then starts.
pub fn scrollbar_ui(ui: &Ui, track: Rect, mut start: f64, len: f64, total: f64) -> f64 {
    const SHORTEST_THUMB: f32 = 24.0;
    if len >= total {
        return 0.0;
    }
    let response = ui.interact(track, ui.make_persistent_id("sideways"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ScrollBar, true, "Scroll sideways"));
    let width = (track.width() * (len / total) as f32).max(SHORTEST_THUMB);
    let units_per_point = (total - len) / f64::from((track.width() - width).max(1.0));
    let left = |start: f64| track.left() + (start / units_per_point) as f32;
    if let Some(pointer) = response.interact_pointer_pos() {
        let is_on_thumb =
            (left(start)..=left(start) + width).contains(&(pointer.x - response.drag_delta().x));
        let moved = if is_on_thumb { response.drag_delta().x } else { pointer.x - left(start) - width / 2.0 };
        start += f64::from(moved) * units_per_point;
    }
    let start = start.clamp(0.0, total - len);
    let thumb = Rect::from_x_y_ranges(left(start)..=left(start) + width, track.y_range());
    let strength = if response.hovered() || response.dragged() { 0.8 } else { 0.35 };
    ui.painter().rect_filled(thumb.shrink(2.0), 3.0, theme::colours(ui).weak.gamma_multiply(strength));
    start
}

/// Where units lie on screen in this frame.
#[derive(Clone, Copy)]
pub struct Scale {
    pub x: Rangef,
    start: f64,
    len: f64,
}

impl Scale {
    pub fn units_per_point(&self) -> f64 {
        self.len / f64::from(self.x.span().max(1.0))
    }

    /// Far off screen it stops, where a float is still exact.
    pub fn x_of(&self, unit: f64) -> f32 {
        self.x.min + ((unit - self.start) / self.units_per_point()).clamp(-1e5, 1e5) as f32
    }

    pub fn unit_at(&self, x: f32) -> f64 {
        (self.start + f64::from(x - self.x.min) * self.units_per_point()).max(0.0)
    }

    /// The same view in units of which `factor` make one of these.
    pub fn times(&self, factor: f64) -> Self {
        Self { x: self.x, start: self.start * factor, len: self.len * factor }
    }

    /// The whole units that are in view, if only in part.
    pub fn visible(&self) -> Range<usize> {
        self.start as usize..(self.start + self.len).ceil() as usize
    }

    /// Some units on screen, wide enough to see.
    pub fn span(&self, units: &Range<usize>) -> Rangef {
        let span = Rangef::new(self.x_of(units.start as f64), self.x_of(units.end as f64));
        span.expand((2.0 - span.span()).max(0.0) / 2.0)
    }

    /// The view in strips about a point wide, or a unit where that is wider. They do not shimmer on moving.
    pub fn columns(&self) -> impl Iterator<Item = (Rangef, Range<usize>)> {
        let step = self.units_per_point().max(1.0);
        let strips = (self.start / step) as usize..((self.start + self.len) / step).ceil() as usize;
        strips.map(move |strip| {
            let [from, to] = [strip, strip + 1].map(|edge| edge as f64 * step);
            (Rangef::new(self.x_of(from), self.x_of(to)), from as usize..to as usize)
        })
    }

    /// Tints the units that the selection has a part in.
    pub fn paint_lit(&self, painter: &Painter, y: Rangef, lit: &Ranges, colours: &Colours) {
        let mut spans: Vec<Rangef> = Vec::new();
        for (x, _) in self.columns().filter(|(_, units)| lit.overlaps(units.start as u64..units.end as u64)) {
            match spans.last_mut() {
                Some(last) if last.max >= x.min => last.max = x.max,
                _ => spans.push(x),
            }
        }
        for x in spans {
            let (strength, x) = if x.span() < 3.0 { (0.9, x.expand(0.5)) } else { (0.3, x) };
            painter.rect_filled(Rect::from_x_y_ranges(x, y), 0.0, colours.highlight.gamma_multiply(strength));
            painter.hline(x, y.min + 1.0, (2.0, colours.highlight));
        }
    }

    pub fn paint_playhead(&self, painter: &Painter, y: Rangef, unit: f64, colours: &Colours) {
        let x = self.x_of(unit);
        painter.vline(x, y, (1.5, colours.strong));
        let corners = vec![pos2(x - 5.0, y.min), pos2(x + 5.0, y.min), pos2(x, y.min + 7.0)];
        painter.add(Shape::convex_polygon(corners, colours.strong, Stroke::NONE));
    }

    /// A ruler in time if the rate is given, until the units themselves can be told apart.
    pub fn paint_ruler(&self, ui: &Ui, y: Rangef, per_second: Option<f64>) {
        const LABEL_POINTS: f64 = 70.0;
        let (rect, colours) = (Rect::from_x_y_ranges(self.x, y), theme::colours(ui));
        let painter = ui.painter_at(rect);
        let per_second = per_second.filter(|_| self.units_per_point() > 0.1);
        let least = (self.units_per_point() * LABEL_POINTS).max(1.0) / per_second.unwrap_or(1.0);
        let (base, rounds) = match per_second {
            Some(_) if least > 60.0 => {
                (60.0 * 10f64.powf((least / 60.0).log10().floor()), [1.0, 2.0, 5.0, 10.0])
            }
            Some(_) if least > 10.0 => (1.0, [15.0, 20.0, 30.0, 60.0]),
            _ => (10f64.powf(least.log10().floor()), [1.0, 2.0, 5.0, 10.0]),
        };
        let step = base * rounds.into_iter().find(|round| round * base >= least).unwrap_or(10.0);
        let units = step * per_second.unwrap_or(1.0);
        for tick in (self.start / units) as u64..=((self.start + self.len) / units) as u64 {
            let (x, value) = (self.x_of(tick as f64 * units), tick as f64 * step);
            let decimals = (-step.log10() - 1e-9).ceil() as usize;
            let label = if per_second.is_some() { clock(value, decimals) } else { format!("{value:.0}") };
            painter.vline(x, y.max - 8.0..=y.max, (1.0, colours.weak));
            let label = painter.layout_no_wrap(label, theme::SMALL, colours.weak);
            let placed = Align2::LEFT_CENTER.anchor_size(pos2(x + 4.0, y.center()), label.size());
            if self.x.contains(placed.left()) && self.x.contains(placed.right()) {
                painter.galley(placed.min, label, colours.weak);
            }
        }
    }

    /// A ruler in time. Gives the unit that the user is holding it at.
    pub fn scrubber_ui(&self, ui: &Ui, y: Rangef, per_second: f64) -> Option<f64> {
        self.paint_ruler(ui, y, Some(per_second));
        let rect = Rect::from_x_y_ranges(self.x, y);
        let response = ui.interact(rect, ui.make_persistent_id("ruler"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Slider, true, "Ruler"));
        let response = response.on_hover_cursor(CursorIcon::ResizeHorizontal);
        let pointer =
            response.on_hover_text_at_pointer("Drag to move the playhead").interact_pointer_pos()?;
        Some(self.unit_at(pointer.x))
    }
}
