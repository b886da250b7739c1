//! A sortable, filterable table of any length, for viewers and tools alike.

use std::sync::Arc;

use egui::{Align2, CursorIcon, Key, Rangef, Rect, Sense, Ui, UiBuilder, pos2, vec2};
use thousands::Separable;

use super::columns::{Columns, PADDING, text_width};
use super::order::Order;
use crate::asset::{Row, Table};
use crate::bytes::{Address, Error, Ranges, Severity, Value};
use crate::ui::task::Task;
use crate::ui::theme::{self, Icon, ROW_HEIGHT};
use crate::ui::thumbnails::Thumbnails;
use crate::ui::viewers::axis::{SCROLLBAR_HEIGHT, scrollbar_ui};
use crate::ui::viewers::remark::remark_ui;
use crate::ui::widgets::{self, Rows, VisibleRows};

const THUMBNAIL: egui::Vec2 = vec2(46.0, 28.0);
/// Kept free at the right for the list's own scrollbar.
const SCROLLBAR_WIDTH: f32 = 10.0;
const FLAG_WIDTH: f32 = 16.0;
/// With no more than these, a message would only flash.
const ROWS_ARRANGED_AT_ONCE: usize = 20_000;
const FILTER_HELP: &str = "Words that a row must hold, and conditions on a column: size>=100, name=intro, kind!=3. Put quotes around text that contains =, < or >";

pub enum TableEvent {
    /// A row of the table was clicked, or reached with the keys.
    Select(usize),
    Open(Address),
    /// The chosen row was double-clicked, and leads nowhere.
    Edit,
}

#[derive(Default)]
pub struct TableView {
    pub order: Order,
    /// The table's length when its columns were measured.
    measured: Option<usize>,
    /// The order that `shown` is in, or is being put in.
    asked: Option<Order>,
    arranging: Option<Task<Vec<usize>>>,
    shown: Arc<[usize]>,
    copying: Option<Task<String>>,
    failure: Option<Error>,
    flagged: usize,
    columns: Columns,
    rows: Rows,
    sideways: f32,
    cursor: Option<usize>,
    hovered: Option<usize>,
    /// The highlighted rows of the last frame.
    lit: Ranges,
    has_keyboard: bool,
}

impl TableView {
    /// Says that the rows have changed. A change in their number is noticed without this.
    pub fn refresh(&mut self) {
        (self.measured, self.arranging) = (None, None);
    }

    /// The row that was chosen last.
    pub fn cursor(&self) -> Option<usize> {
        self.cursor
    }

    pub fn hovered(&self) -> Option<usize> {
        self.hovered
    }

    pub fn has_keyboard(&self) -> bool {
        self.has_keyboard
    }

    pub fn set_cursor(&mut self, row: Option<usize>) {
        self.cursor = row;
        if let Some(position) = self.cursor_position() {
            self.rows.reveal_centred(position);
        }
    }

    fn cursor_position(&self) -> Option<u64> {
        let cursor = self.cursor?;
        self.shown.iter().position(|row| *row == cursor).map(|position| position as u64)
    }

    /// Fills what is left of `ui`, with the rows in `lit` highlighted.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        table: &Arc<Table>,
        lit: &Ranges,
        thumbnails: Option<&mut Thumbnails>,
    ) -> Option<TableEvent> {
        self.arrange(ui, table);
        widgets::toolbar(ui, |ui| self.tools_ui(ui, table));
        self.arrange(ui, table);
        if *lit != self.lit {
            self.lit = lit.clone();
            // While the keys move the cursor, highlights lag behind it.
            if !self.has_keyboard && !self.cursor.is_some_and(|row| lit.contains(row as u64)) {
                self.set_cursor(self.shown.iter().copied().find(|row| lit.contains(*row as u64)));
            }
        }
        let (area, _) = ui.allocate_exact_size(ui.available_size().max(vec2(0.0, 0.0)), Sense::hover());
        let (thumbnails, colours) = (thumbnails.filter(|_| table.has_thumbnails), theme::colours(ui));
        let lead = self.flag_width() + if thumbnails.is_some() { THUMBNAIL.x + PADDING } else { 0.0 };
        // Links stay in sight, unless they would crowd out the cells. Then they follow the last column.
        let links = self.columns.links_width;
        let trailing_links = if links > area.width() / 5.0 { links } else { 0.0 };
        let room = area.width() - lead - SCROLLBAR_WIDTH - (links - trailing_links);
        self.columns.fit(room - trailing_links);
        let width = self.columns.width() + trailing_links;
        let cells = Rangef::new(area.left() + lead, area.left() + lead + room.min(width));

        let is_wide = width > cells.span() + 0.5;
        let (rest, track) =
            area.split_top_bottom_at_y(area.bottom() - if is_wide { SCROLLBAR_HEIGHT } else { 0.0 });
        if ui.rect_contains_pointer(area) {
            self.sideways -= ui.input(|input| input.smooth_scroll_delta().x);
        }
        let [start, len, total] = [self.sideways, cells.span(), width - 0.5].map(f64::from);
        self.sideways =
            scrollbar_ui(ui, Rect::from_x_y_ranges(cells, track.y_range()), start, len, total) as f32;
        let left = cells.min - self.sideways.round();

        let (head, mut body) = rest.split_top_bottom_at_y(rest.top() + self.columns.heading_height());
        ui.painter().hline(area.x_range(), head.bottom(), (1.0, colours.line));
        let head = Rect::from_x_y_ranges(cells.min..=cells.max + 3.0, head.y_range());
        if let Some(column) = self.columns.headings_ui(ui, head, left, &table.columns, self.order.sort) {
            self.order.cycle_sort(column);
        }
        if let Some(totals) = &table.totals {
            // Short tables keep their totals right under the last row.
            let rows_end =
                body.top() + self.shown.len().max(2) as f32 * row_height(thumbnails.is_some()) + 1.0;
            body.max.y = rows_end.min(body.bottom() - ROW_HEIGHT);
            let y = Rangef::new(body.bottom(), body.bottom() + ROW_HEIGHT);
            ui.painter().hline(area.x_range(), y.min, (1.0, colours.line));
            let painter = ui.painter_at(Rect::from_x_y_ranges(cells, y));
            self.columns.paint_cells(&painter, left, y, totals, colours.strong, colours);
        }
        body.max.y = body.max.y.max(body.min.y);
        let links_left = if trailing_links > 0.0 { left + self.columns.width() } else { cells.max };
        let body = &mut ui.new_child(UiBuilder::new().max_rect(body));
        let event = self.body_ui(body, table, cells, links_left, thumbnails);
        if is_wide {
            ui.painter().vline(cells.max, rest.y_range(), (1.0, colours.line));
        }
        event
    }

    fn flag_width(&self) -> f32 {
        if self.flagged > 0 { FLAG_WIDTH } else { 0.0 }
    }

    /// Filters and sorts in the background. Until that is done, the rows stay as they were.
    fn arrange(&mut self, ui: &Ui, table: &Arc<Table>) {
        match Task::finish(&mut self.arranging) {
            Some(Ok(rows)) => (self.shown, self.failure) = (rows.into(), None),
            Some(Err(error)) => (self.shown, self.failure) = (Arc::default(), Some(error)),
            None => {}
        }
        let len = table.rows.len();
        if self.measured.replace(len) != Some(len) {
            self.columns.measure(ui, table);
            self.flagged = table.rows.iter().filter(|row| row.is_flagged).count();
            (self.shown, self.asked) = (self.shown.iter().copied().filter(|row| *row < len).collect(), None);
        }
        if self.asked.as_ref() == Some(&self.order) {
            return;
        }
        if self.asked.replace(self.order.clone()).is_some() {
            self.rows.scroll_to(0);
        }
        if self.order == Order::default() {
            (self.shown, self.arranging, self.failure) = ((0..len).collect(), None, None);
        } else {
            let (order, table) = (self.order.clone(), table.clone());
            self.arranging = Some(Task::spawn(ui.ctx(), move |progress| order.rows(&table, progress)));
        }
    }

    fn tools_ui(&mut self, ui: &mut Ui, table: &Arc<Table>) {
        widgets::input(ui, &mut self.order.filter, "Filter rows", 170.0).on_hover_text(FILTER_HELP);
        if widgets::icon_button(ui, Icon::Copy, "Copy the rows shown").clicked() {
            let (table, rows) = (table.clone(), self.shown.clone());
            self.copying = Some(Task::spawn(ui.ctx(), move |_| Ok(as_text(&table, &rows))));
        }
        match Task::finish(&mut self.copying) {
            Some(Ok(text)) => ui.ctx().copy_text(text),
            Some(Err(error)) => self.failure = Some(error),
            None => {}
        }
        if self.flagged > 0 || self.order.is_flagged_only {
            let text = widgets::marked(
                ui,
                Icon::Flag,
                theme::colours(ui).error,
                &format!("{} flagged", self.flagged),
            );
            ui.toggle_value(&mut self.order.is_flagged_only, text)
                .on_hover_text("Show only rows that failed a check");
        }
        let all = widgets::count(table.rows.len() as u64, "row");
        let shown = self.shown.len().separate_with_commas();
        ui.weak(if self.shown.len() == table.rows.len() || self.failure.is_some() {
            all
        } else {
            format!("{shown} of {all}")
        });
        if self.arranging.is_some() && table.rows.len() > ROWS_ARRANGED_AT_ONCE {
            ui.weak("· arranging…");
        }
    }

    fn body_ui(
        &mut self,
        ui: &mut Ui,
        table: &Table,
        cells: Rangef,
        links_left: f32,
        mut thumbnails: Option<&mut Thumbnails>,
    ) -> Option<TableEvent> {
        let (colours, left) = (theme::colours(ui), cells.min - self.sideways.round());
        let visible = self.rows.show(ui, "Table", self.shown.len() as u64, row_height(thumbnails.is_some()));
        let mut event = self.follow_input(&visible, table);
        for position in visible.range.clone() {
            let index = self.shown[position as usize];
            let row = &table.rows[index];
            if position % 2 == 1 {
                visible.painter.rect_filled(visible.rect(position), 0.0, ui.visuals().faint_bg_color);
            }
            let is_selected = self.cursor == Some(index) || self.lit.contains(index as u64);
            let rect = visible.begin_row(ui, position, is_selected, || line(&row.cells, ", "));
            if row.is_flagged {
                visible.painter.rect_filled(rect, 0.0, colours.error.gamma_multiply(0.1));
                let centre = rect.left_center() + vec2(FLAG_WIDTH / 2.0 + 3.0, 0.0);
                widgets::paint_icon(&visible.painter, centre, Icon::Flag, colours.error);
            }
            if let (Some(thumbnails), Some((_, address))) = (thumbnails.as_mut(), row.links.first()) {
                let frame = Rect::from_min_size(rect.min + vec2(self.flag_width() + PADDING, 1.0), THUMBNAIL);
                thumbnails.paint(&visible.painter, address, frame);
            }
            let painter = visible.painter.with_clip_rect(Rect::from_x_y_ranges(cells, rect.y_range()));
            let colour = if row.is_flagged { colours.error } else { colours.text };
            self.columns.paint_cells(&painter, left, rect.y_range(), &row.cells, colour, colours);
            event = links_ui(ui, &visible, position, row, links_left).map(TableEvent::Open).or(event);
        }
        let pointed = visible.response.hover_pos().zip(self.hovered);
        let cut = pointed
            .and_then(|(at, row)| self.columns.cut_cell(ui, left, cells, at.x, &table.rows[row].cells));
        if let Some(cell) = cut {
            visible
                .response
                .clone()
                .on_hover_text_at_pointer(cell.to_string().chars().take(2000).collect::<String>());
        }
        let room = visible.response.rect;
        if let Some(failure) = &self.failure {
            remark_ui(ui, room, Align2::CENTER_CENTER, Some(Severity::Error), &failure.to_string());
        } else if self.shown.is_empty() && self.arranging.is_none() && !table.rows.is_empty() {
            remark_ui(ui, room, Align2::CENTER_CENTER, None, "No row matches.");
        }
        event
    }

    fn follow_input(&mut self, visible: &VisibleRows, table: &Table) -> Option<TableEvent> {
        let response = &visible.response;
        self.hovered = visible.hovered().map(|position| self.shown[position as usize]);
        self.has_keyboard = response.has_focus();
        let current = self.cursor.and_then(|row| table.rows.get(row)).filter(|_| self.has_keyboard);
        if let Some(row) =
            current.filter(|_| response.ctx.input(|input| input.events.contains(&egui::Event::Copy)))
        {
            response.ctx.copy_text(line(&row.cells, "\t"));
        }
        if response.double_clicked() && self.hovered == self.cursor || visible.key(Key::Enter) {
            return Some(
                current?
                    .links
                    .first()
                    .map_or(TableEvent::Edit, |(_, address)| TableEvent::Open(address.clone())),
            );
        }
        for (key, is_onward) in [(Key::ArrowLeft, false), (Key::ArrowRight, true)] {
            if visible.key(key) {
                self.sideways = self.columns.edge_from(self.sideways, is_onward);
                response.ctx.request_repaint();
            }
        }
        // Finding the cursor takes a pass over the rows, so it waits for a key.
        let moved = visible.moved(None).and_then(|_| visible.moved(self.cursor_position()));
        moved.inspect(|position| self.rows.reveal(*position));
        let row = moved
            .map(|position| self.shown[position as usize])
            .or(self.hovered.filter(|_| response.clicked()))?;
        self.cursor = Some(row);
        Some(TableEvent::Select(row))
    }
}

fn row_height(has_thumbnails: bool) -> f32 {
    if has_thumbnails { THUMBNAIL.y + 2.0 } else { ROW_HEIGHT }
}

/// Gives the link that was clicked.
fn links_ui(ui: &Ui, visible: &VisibleRows, position: u64, row: &Row, mut left: f32) -> Option<Address> {
    let (y, colour, mut clicked) = (visible.rect(position).y_range(), theme::colours(ui).accent, None);
    for (number, (name, address)) in row.links.iter().enumerate() {
        let rect = Rect::from_x_y_ranges(left..=left + text_width(ui, name, theme::BODY) + 2.0 * PADDING, y);
        left = rect.right();
        let text =
            widgets::paint_text(&visible.painter, rect, Align2::CENTER_CENTER, name, theme::BODY, colour);
        let target = rect.intersect(visible.response.rect);
        if !target.is_positive() {
            continue;
        }
        let link = ui.interact(
            target,
            visible.response.id.with((position - visible.range.start, number)),
            Sense::CLICK,
        );
        link.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Link, true, format!("Open {name}")));
        if link.hovered() {
            visible.painter.line_segment([pos2(text.left(), text.bottom()), text.max], (1.0, colour));
        }
        if link.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(address.as_str()).clicked() {
            clicked = Some(address.clone());
        }
    }
    clicked
}

/// Cells are guarded as in an export, since the text may be pasted into a spreadsheet.
fn line(cells: &[Value], separator: &str) -> String {
    let texts = cells.iter().map(|cell| crate::export::csv_cell(cell).replace(char::is_control, " "));
    texts.collect::<Vec<_>>().join(separator)
}

fn as_text(table: &Table, rows: &[usize]) -> String {
    let heading: Vec<Value> = table.columns.iter().map(|name| name.as_str().into()).collect();
    let rows = rows.iter().map(|row| &table.rows[*row].cells);
    [&heading].into_iter().chain(rows).map(|cells| line(cells, "\t") + "\n").collect()
}
