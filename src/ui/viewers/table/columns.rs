//! The widths of a table's columns, their headings, and how a cell is drawn.

use egui::{Align2, Color32, CursorIcon, FontId, Painter, Rangef, Rect, Sense, Ui, lerp, vec2};

use crate::asset::Table;
use crate::bytes::Value;
use crate::ui::theme::{self, Colours, Icon};
use crate::ui::widgets;

pub const PADDING: f32 = 6.0;
const WIDEST: f32 = 420.0;
const NARROWEST: f32 = 24.0;
/// How far text gives way before the table scrolls sideways.
const SQUEEZED_TEXT: f32 = 96.0;
const SORT_MARK_WIDTH: f32 = 8.0;
const HEADING_LINE: f32 = 12.0;
/// Widths are taken from about this many rows, spread over the table.
const ROWS_MEASURED: usize = 500;

struct Column {
    width: f32,
    /// From the least that will do, to enough for everything.
    wanted: Rangef,
    heading_width: f32,
    is_numeric: bool,
    is_resized: bool,
}

#[derive(Default)]
pub struct Columns {
    columns: Vec<Column>,
    /// Room for each row's links.
    pub links_width: f32,
}

pub fn text_width(ui: &Ui, text: &str, font: FontId) -> f32 {
    let start = text.chars().take(WIDEST as usize / 2).map(|it| if it.is_control() { ' ' } else { it });
    ui.painter().layout_no_wrap(start.collect(), font, Color32::PLACEHOLDER).size().x.ceil()
}

fn font_of(value: &Value) -> FontId {
    if matches!(value, Value::Text(_) | Value::Bool(_)) { theme::BODY } else { theme::MONO }
}

/// A heading on two lines that are as even as its words allow.
fn halves(name: &str) -> Option<[&str; 2]> {
    let splits = name.match_indices(' ').map(|(at, _)| [&name[..at], &name[at + 1..]]);
    splits.min_by_key(|[first, second]| first.len().max(second.len()))
}

impl Columns {
    /// Fits the columns to their contents, apart from those that the user has sized.
    pub fn measure(&mut self, ui: &Ui, table: &Table) {
        let step = table.rows.len().div_ceil(ROWS_MEASURED).max(1);
        let sample = || table.rows.iter().step_by(step).chain(table.rows.last());
        let measure = |(index, name): (usize, &String)| {
            let cells = || sample().filter_map(|row| row.cells.get(index));
            let mut texts: Vec<_> = cells().map(|cell| (cell.to_string(), font_of(cell))).collect();
            texts.sort_by_key(|(text, _)| std::cmp::Reverse(text.len()));
            let total = table.totals.as_ref().and_then(|totals| totals.get(index));
            let longest =
                texts.into_iter().take(8).chain(total.map(|cell| (cell.to_string(), font_of(cell))));
            let content = longest.map(|(text, font)| text_width(ui, &text, font)).fold(0.0, f32::max);
            let is_numeric =
                cells().find(|cell| **cell != Value::None).is_some_and(|it| it.as_f64().is_some());
            let heading = |text: &str| text_width(ui, text, theme::SMALL);
            let on_one_line = heading(name) + SORT_MARK_WIDTH;
            let on_two =
                halves(name).map_or(on_one_line, |[a, b]| heading(a).max(heading(b) + SORT_MARK_WIDTH));
            let least = on_two.max(if is_numeric { content } else { content.min(SQUEEZED_TEXT) });
            let [least, most, heading_width] =
                [least, on_one_line.max(content), on_one_line].map(|it| it.min(WIDEST) + 2.0 * PADDING + 1.0);
            let resized = self.columns.get(index).filter(|column| column.is_resized);
            let wanted = resized.map_or(Rangef::new(least, most), |column| column.wanted);
            Column { width: wanted.max, wanted, heading_width, is_numeric, is_resized: resized.is_some() }
        };
        self.columns = table.columns.iter().enumerate().map(measure).collect();
        let links = sample()
            .map(|row| &row.links)
            .max_by_key(|links| links.iter().map(|it| it.0.len()).sum::<usize>());
        let widths =
            links.into_iter().flatten().map(|(name, _)| text_width(ui, name, theme::BODY) + 2.0 * PADDING);
        self.links_width = widths.sum();
    }

    /// Where there is too little room, headings break in two and long text is cut.
    pub fn fit(&mut self, room: f32) {
        let least: f32 = self.columns.iter().map(|column| column.wanted.min).sum();
        let slack: f32 = self.columns.iter().map(|column| column.wanted.span()).sum();
        let share = ((room - least) / slack.max(1.0)).clamp(0.0, 1.0);
        self.columns.iter_mut().for_each(|column| column.width = lerp(column.wanted, share).floor());
    }

    pub fn heading_height(&self) -> f32 {
        let has_two_lines = self.columns.iter().any(|column| column.width < column.heading_width);
        theme::ROW_HEIGHT + if has_two_lines { HEADING_LINE } else { 0.0 }
    }

    pub fn width(&self) -> f32 {
        self.columns.iter().map(|column| column.width).sum()
    }

    /// Each column's place and alignment, when the first starts at `left`.
    fn places(&self, left: f32) -> impl Iterator<Item = (Rangef, Align2)> {
        self.columns.iter().scan(left, |left, column| {
            let x = Rangef::new(*left, *left + column.width);
            *left = x.max;
            Some((x, if column.is_numeric { Align2::RIGHT_CENTER } else { Align2::LEFT_CENTER }))
        })
    }

    /// The next edge of a column, counted from the first.
    pub fn edge_from(&self, x: f32, is_onward: bool) -> f32 {
        let mut edges = self.places(0.0).map(|(place, _)| place.min).chain([self.width()]);
        let edge = if is_onward { edges.find(|it| *it > x) } else { edges.take_while(|it| *it < x).last() };
        edge.unwrap_or(x)
    }

    /// The cell at `x`, if some of it cannot be seen.
    pub fn cut_cell<'a>(
        &self,
        ui: &Ui,
        left: f32,
        seen: Rangef,
        x: f32,
        cells: &'a [Value],
    ) -> Option<&'a Value> {
        let ((place, _), cell) = self.places(left).zip(cells).find(|((place, _), _)| place.contains(x))?;
        let room = place.shrink(PADDING).intersection(seen).span();
        (seen.contains(x) && text_width(ui, &cell.to_string(), font_of(cell)) > room).then_some(cell)
    }

    /// Gives the column whose heading was clicked.
    pub fn headings_ui(
        &mut self,
        ui: &Ui,
        rect: Rect,
        left: f32,
        names: &[String],
        sort: Option<(usize, bool)>,
    ) -> Option<usize> {
        let (painter, colours, mut clicked) = (ui.painter_at(rect), theme::colours(ui), None);
        let places: Vec<_> = self.places(left).zip(names).enumerate().collect();
        // From the right, so that each edge lies over the heading after it.
        for (index, ((x, align), name)) in
            places.into_iter().rev().filter(|(_, ((x, _), _))| x.intersects(rect.x_range()))
        {
            let (cell, id) =
                (Rect::from_x_y_ranges(x, rect.y_range()), ui.make_persistent_id(("column", index)));
            let heading = ui.interact(cell.intersect(rect), id, Sense::click());
            heading.widget_info(|| {
                egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Sort by {name}"))
            });
            let heading = heading.on_hover_text(format!("Sort by {name}"));
            clicked = heading.clicked().then_some(index).or(clicked);
            let direction = sort.filter(|sort| sort.0 == index).map(|sort| if sort.1 { "▾" } else { "▴" });
            let colour = if heading.hovered() || direction.is_some() { colours.strong } else { colours.weak };
            let is_broken = x.span() < self.columns[index].heading_width;
            let [upper, lower] = halves(name).filter(|_| is_broken).unwrap_or(["", name]);
            let line = cell
                .shrink2(vec2(PADDING, 0.0))
                .intersect(rect)
                .with_min_y(cell.bottom() - theme::ROW_HEIGHT);
            let lower = format!("{lower}{}", direction.unwrap_or_default());
            for (text, rise) in [(upper, HEADING_LINE), (&lower, 0.0)] {
                widgets::paint_text(
                    &painter,
                    line.translate(vec2(0.0, -rise)),
                    align,
                    text,
                    theme::SMALL,
                    colour,
                );
            }
            painter.vline(x.max, rect.y_range().shrink(4.0), (1.0, colours.line));
            let edge =
                Rect::from_x_y_ranges(Rangef::point(x.max).expand(3.0), rect.y_range()).intersect(rect);
            let edge =
                ui.interact(edge, id.with("edge"), Sense::DRAG).on_hover_cursor(CursorIcon::ResizeColumn);
            edge.widget_info(|| {
                egui::WidgetInfo::labeled(egui::Role::Splitter, true, format!("Width of {name}"))
            });
            if edge.dragged() {
                let column = &mut self.columns[index];
                column.wanted = Rangef::point((column.width + edge.drag_delta().x).max(NARROWEST));
                column.is_resized = true;
            }
        }
        clicked
    }

    pub fn paint_cells(
        &self,
        painter: &Painter,
        left: f32,
        y: Rangef,
        cells: &[Value],
        colour: Color32,
        colours: &Colours,
    ) {
        for ((x, align), cell) in self.places(left).zip(cells) {
            // A cell at the edge ends in an ellipsis, or part of a number would read as a whole one.
            let seen = x.shrink(PADDING).intersection(painter.clip_rect().x_range());
            let rect = Rect::from_x_y_ranges(seen, y);
            let (text, colour) = match cell {
                _ if seen.span() <= 0.0 => continue,
                Value::Bool(true) => (Icon::Check.unicode().to_string(), colours.good),
                Value::Bool(false) => (Icon::X.unicode().to_string(), colour),
                _ => (cell.to_string(), colour),
            };
            // Addresses and paths differ at their ends, which sentences can do without.
            let is_name = matches!(cell, Value::Text(_)) && !text.contains(' ');
            let paint = if is_name { widgets::paint_name } else { widgets::paint_text };
            paint(painter, rect, align, &text, font_of(cell), colour);
        }
    }
}
