//! The widths of a table's columns, their headings, and how a cell is drawn.

use egui::{Align2, Color32, CursorIcon, FontId, Painter, Rangef, Rect, Sense, Ui, vec2};

use crate::asset::Table;
use crate::bytes::Value;
use crate::ui::theme::{self, Colours, Icon};
use crate::ui::widgets;

pub const PADDING: f32 = 6.0;
const WIDEST: f32 = 420.0;
const NARROWEST: f32 = 24.0;
const SORT_MARK_WIDTH: f32 = 10.0;
/// Widths are taken from about this many rows, spread over the table.
const ROWS_MEASURED: usize = 500;

struct Column {
    width: f32,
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
            let heading = text_width(ui, name, theme::SMALL) + SORT_MARK_WIDTH;
            let width = longest.map(|(text, font)| text_width(ui, &text, font)).fold(heading, f32::max);
            let resized = self.columns.get(index).filter(|column| column.is_resized);
            Column {
                width: resized.map_or(width.min(WIDEST) + 2.0 * PADDING + 1.0, |column| column.width),
                is_numeric: cells()
                    .find(|cell| **cell != Value::None)
                    .is_some_and(|cell| cell.as_f64().is_some()),
                is_resized: resized.is_some(),
            }
        };
        self.columns = table.columns.iter().enumerate().map(measure).collect();
        let links = sample()
            .map(|row| &row.links)
            .max_by_key(|links| links.iter().map(|it| it.0.len()).sum::<usize>());
        let widths =
            links.into_iter().flatten().map(|(name, _)| text_width(ui, name, theme::BODY) + 2.0 * PADDING);
        self.links_width = widths.sum();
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

    pub fn at(&self, left: f32, x: f32) -> Option<usize> {
        self.places(left).position(|(place, _)| place.contains(x))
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
            clicked = heading.clicked().then_some(index).or(clicked);
            let direction = sort.filter(|sort| sort.0 == index).map(|sort| if sort.1 { " ▾" } else { " ▴" });
            let colour = if heading.hovered() || direction.is_some() { colours.strong } else { colours.weak };
            let text = format!("{name}{}", direction.unwrap_or_default());
            widgets::paint_text(
                &painter,
                cell.shrink2(vec2(PADDING - 1.0, 0.0)),
                align,
                &text,
                theme::SMALL,
                colour,
            );
            painter.vline(x.max, rect.y_range().shrink(4.0), (1.0, colours.line));
            let edge =
                Rect::from_x_y_ranges(Rangef::point(x.max).expand(3.0), rect.y_range()).intersect(rect);
            let edge =
                ui.interact(edge, id.with("edge"), Sense::DRAG).on_hover_cursor(CursorIcon::ResizeColumn);
            if edge.dragged() {
                let column = &mut self.columns[index];
                (column.width, column.is_resized) =
                    ((column.width + edge.drag_delta().x).max(NARROWEST), true);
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
            let rect = Rect::from_x_y_ranges(x.shrink(PADDING), y);
            let (text, colour) = match cell {
                _ if !rect.intersects(painter.clip_rect()) => continue,
                Value::Bool(true) => (Icon::Check.unicode().to_string(), colours.good),
                Value::Bool(false) => (Icon::X.unicode().to_string(), colour),
                _ => (cell.to_string(), colour),
            };
            widgets::paint_text(painter, rect, align, &text, font_of(cell), colour);
        }
    }
}
