//! A list of any length. It scrolls by whole row numbers, since floats lose rows past two million.

use std::ops::Range;

use egui::{EventFilter, Key, Painter, Pos2, Rect, Response, Sense, Ui, pos2, vec2};

use crate::ui::{focus, theme};

const SCROLLBAR_WIDTH: f32 = 10.0;
const SHORTEST_THUMB: f32 = 24.0;

#[derive(Default)]
pub struct Rows {
    top: u64,
    /// How much of the top row is scrolled out of sight, in points.
    hidden: f32,
    revealing: Option<(u64, bool)>,
    /// A row below that one, which should be in sight too.
    also_revealing: u64,
    /// Where the scrollbar's thumb is held.
    grip: f32,
}

/// The rows on screen in this frame.
pub struct VisibleRows {
    pub range: Range<u64>,
    /// For the whole list, which takes the keyboard when clicked.
    pub response: Response,
    pub painter: Painter,
    count: u64,
    first_y: f32,
    row_height: f32,
}

impl Rows {
    /// Scrolls as little as it takes to show `row`.
    pub fn reveal(&mut self, row: u64) {
        self.revealing = Some((row, false));
    }

    /// Shows `row` with its surroundings, unless it is in sight already.
    pub fn reveal_centred(&mut self, row: u64) {
        self.revealing = Some((row, true));
    }

    /// Shows as many of these rows as fit, from the first.
    pub fn reveal_all(&mut self, rows: Range<u64>) {
        (self.revealing, self.also_revealing) = (Some((rows.start, true)), rows.end.saturating_sub(1));
    }

    pub fn top(&self) -> u64 {
        self.top
    }

    pub fn scroll_to(&mut self, top: u64) {
        (self.top, self.hidden) = (top, 0.0);
    }

    /// Takes the rest of the pane. `name` is for screen readers.
    pub fn show(&mut self, ui: &mut Ui, name: &str, count: u64, row_height: f32) -> VisibleRows {
        let whole = ui.available_rect_before_wrap();
        ui.advance_cursor_after_rect(whole);
        let (rect, track) = whole.split_left_right_at_x(whole.right() - SCROLLBAR_WIDTH);
        let response = ui.interact(rect, ui.make_persistent_id(name), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::List, true, name));
        if response.is_pointer_button_down_on() || response.clicked() || focus::take_arrival(ui.ctx()) {
            response.request_focus();
        }
        let filter = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));

        let page = ((rect.height() / row_height) as u64).max(1);
        let last_top = count.saturating_sub(page);
        if ui.rect_contains_pointer(whole) {
            let moved = self.hidden - ui.input(|input| input.smooth_scroll_delta().y);
            match self.top.checked_add_signed(moved.div_euclid(row_height) as i64) {
                Some(top) => (self.top, self.hidden) = (top, moved.rem_euclid(row_height)),
                None => self.scroll_to(0),
            }
        }
        let first = self.revealing.map(|(row, _)| row);
        match self.revealing.take() {
            Some((row, _)) if (self.top + u64::from(self.hidden > 0.0)..self.top + page).contains(&row) => {}
            Some((row, true)) => self.scroll_to(row.saturating_sub(page / 3)),
            Some((row, false)) => {
                self.scroll_to(if row <= self.top { row } else { (row + 1).saturating_sub(page) });
            }
            None => {}
        }
        let last = std::mem::take(&mut self.also_revealing);
        if let Some(first) = first.filter(|_| last >= self.top + page) {
            self.scroll_to((last + 1 - page).min(first));
        }
        if last_top > 0 {
            self.scrollbar_ui(ui, name, track, page as f64 / count as f64, last_top);
        }
        if self.top >= last_top {
            self.scroll_to(last_top);
        }
        VisibleRows {
            range: self.top..(self.top + page + 2).min(count),
            painter: ui.painter_at(rect),
            first_y: rect.top() - self.hidden.round(),
            response,
            count,
            row_height,
        }
    }

    fn scrollbar_ui(&mut self, ui: &Ui, name: &str, track: Rect, share: f64, last_top: u64) {
        let response =
            ui.interact(track, ui.make_persistent_id((name, "scrollbar")), Sense::CLICK | Sense::DRAG);
        response
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::ScrollBar, true, format!("Scroll {name}")));
        let length = (track.height() * share as f32).max(SHORTEST_THUMB).min(track.height());
        let travel = (track.height() - length).max(1.0);
        let thumb_top = |top: u64| track.top() + travel * (top.min(last_top) as f64 / last_top as f64) as f32;
        if let Some(pointer) = response.interact_pointer_pos() {
            if ui.input(|input| input.pointer.any_pressed()) {
                let held = pointer.y - thumb_top(self.top);
                self.grip = if (0.0..=length).contains(&held) { held } else { length / 2.0 };
            }
            let fraction = f64::from((pointer.y - self.grip - track.top()) / travel).clamp(0.0, 1.0);
            self.scroll_to((fraction * last_top as f64).round() as u64);
        }
        let thumb = Rect::from_min_size(pos2(track.left(), thumb_top(self.top)), vec2(track.width(), length));
        let strength = if response.hovered() || response.dragged() { 0.8 } else { 0.35 };
        ui.painter().rect_filled(thumb.shrink(2.0), 3.0, theme::colours(ui).weak.gamma_multiply(strength));
    }
}

impl VisibleRows {
    pub fn rect(&self, row: u64) -> Rect {
        let top = self.first_y + (row as i128 - self.range.start as i128) as f32 * self.row_height;
        Rect::from_x_y_ranges(self.response.rect.x_range(), top..=top + self.row_height)
    }

    /// The row at a height, which may be off screen or past the end.
    pub fn row_near(&self, position: Pos2) -> u64 {
        self.range.start.saturating_add_signed((position.y - self.first_y).div_euclid(self.row_height) as i64)
    }

    pub fn hovered(&self) -> Option<u64> {
        self.response.hover_pos().map(|position| self.row_near(position)).filter(|row| *row < self.count)
    }

    /// How many rows fit.
    pub fn page(&self) -> u64 {
        ((self.response.rect.height() / self.row_height) as u64).max(1)
    }

    /// Whether this frame's keys are for the list. Those that hand the keyboard over from an input are not.
    pub fn has_keyboard(&self) -> bool {
        self.response.has_focus() && self.response.ctx.memory(|it| it.had_focus_last_frame(self.response.id))
    }

    /// Whether a key was pressed while the list has the keyboard.
    pub fn key(&self, key: Key) -> bool {
        self.has_keyboard() && self.response.ctx.input(|input| input.key_pressed(key) && !input.modifiers.alt)
    }

    /// Where the arrow, page, home and end keys move a cursor.
    pub fn moved(&self, cursor: Option<u64>) -> Option<u64> {
        let (last, page) = (self.count.checked_sub(1)?, self.page() as i64);
        let steps = [(Key::ArrowUp, -1), (Key::ArrowDown, 1), (Key::PageUp, -page), (Key::PageDown, page)];
        let ends = [(Key::Home, i64::MIN), (Key::End, i64::MAX)];
        let (_, by) = steps.into_iter().chain(ends).find(|(key, _)| self.key(*key))?;
        Some(cursor.map_or(0, |cursor| cursor.saturating_add_signed(by).min(last)))
    }

    /// Paints a row's background, and names the row for screen readers and tests.
    pub fn begin_row(&self, ui: &Ui, row: u64, is_selected: bool, name: impl Fn() -> String) -> Rect {
        let (rect, colours) = (self.rect(row), theme::colours(ui));
        if is_selected {
            self.painter.rect_filled(rect, 0.0, colours.selected);
        } else if self.hovered() == Some(row) {
            self.painter.rect_filled(rect, 0.0, colours.control.gamma_multiply(0.6));
        }
        self.name_item(ui, row - self.range.start, rect, is_selected, name);
        rect
    }

    /// Names a part of the list. `slot` tells it from the others on screen.
    pub fn name_item(&self, ui: &Ui, slot: u64, rect: Rect, is_selected: bool, name: impl Fn() -> String) {
        let shown = rect.intersect(self.response.rect);
        if shown.is_positive() {
            let item = ui.interact(shown, self.response.id.with(("item", slot)), Sense::hover());
            item.widget_info(|| egui::WidgetInfo::selected(egui::Role::ListItem, true, is_selected, name()));
        }
    }
}
