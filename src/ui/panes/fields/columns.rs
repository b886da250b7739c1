//! How wide the columns are, and drawing one row into them.

use egui::{Align2, Color32, FontId, Painter, Rangef, Rect, Ui, pos2, vec2};

use super::unfolded::Row;
use crate::bytes::Role;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets;

const INDENT: f32 = 8.0;
/// Before a name, for its arrow or its dot.
const MARK_WIDTH: f32 = 19.0;
const SWATCH_WIDTH: f32 = 18.0;
const GAP: f32 = 7.0;
/// A pane that leaves less than this to names and values shows no types.
const LEAST_ROOM: f32 = 230.0;

const NAME: usize = 0;
const VALUE: usize = 1;
const TYPE: usize = 2;
const COLUMNS: [(&str, FontId, Align2); 5] = [
    ("Name", theme::BODY, Align2::LEFT_CENTER),
    ("Value", theme::BODY, Align2::LEFT_CENTER),
    ("Type", theme::SMALL, Align2::LEFT_CENTER),
    ("Offset", theme::MONO, Align2::RIGHT_CENTER),
    ("Size", theme::SMALL, Align2::RIGHT_CENTER),
];

/// What a row says.
pub struct Line<'a> {
    pub row: &'a Row,
    /// The user's note on the field.
    pub note: Option<String>,
    texts: [String; 5],
}

impl<'a> Line<'a> {
    /// `note` is the name that the user gave, if any, and the note's text.
    pub fn new(row: &'a Row, offset: String, note: Option<(Option<String>, String)>) -> Self {
        let (field, (given_name, note)) = (&row.field, note.unzip());
        let own_name = || format!("{}{}", field.name, if field.role == Role::Guess { " ?" } else { "" });
        let marked = |icon: Icon, is_marked: bool, text: String| match is_marked {
            true => format!("{} {text}", icon.unicode()),
            false => text,
        };
        let texts = [
            marked(Icon::Bookmark, note.is_some(), given_name.flatten().unwrap_or_else(own_name)),
            marked(Icon::ArrowUpRight, field.link.is_some(), row.summary.clone()),
            field.storage.to_string(),
            offset,
            short_size(field.span.len),
        ];
        Self { row, note, texts }
    }
}

/// How far into a row its name starts.
pub fn indent_of(row: &Row) -> f32 {
    (row.path.len() - 1) as f32 * INDENT + MARK_WIDTH
}

/// What each column has needed so far. They only grow, so that scrolling does not shake them.
#[derive(Default)]
pub struct Widths([f32; 5]);

impl Widths {
    /// Values get whatever the others leave.
    pub fn fit<'a>(&mut self, ui: &Ui, across: Rangef, lines: impl Iterator<Item = &'a Line<'a>>) -> Columns {
        for line in lines {
            for column in (0..COLUMNS.len()).filter(|column| *column != VALUE) {
                let (title, font, _) = COLUMNS[column].clone();
                let indent = if column == NAME { indent_of(line.row) } else { 0.0 };
                let needed = indent + widgets::text_width(ui, &line.texts[column], font);
                let needed = needed.max(widgets::text_width(ui, title, theme::SMALL));
                self.0[column] = self.0[column].max(needed.ceil() + GAP);
            }
        }
        let [name, _, type_name, offset, size] = self.0;
        let offsets = across.max + GAP - size - offset;
        let types = if offsets - type_name - across.min < LEAST_ROOM { offsets } else { offsets - type_name };
        let values = across.min + name.min((types - across.min) * 0.55);
        Columns([across.min, values, types, offsets, offsets + offset, across.max + GAP])
    }
}

/// Where each column starts, and where the last ends.
pub struct Columns([f32; 6]);

impl Columns {
    pub fn is_on_value(&self, x: f32) -> bool {
        (self.0[VALUE]..self.0[TYPE]).contains(&x)
    }

    pub fn is_on_swatch(&self, x: f32) -> bool {
        (self.0[VALUE]..self.0[VALUE] + SWATCH_WIDTH).contains(&x)
    }

    pub fn value_cell(&self, row: Rect) -> Rect {
        self.cell(VALUE, row)
    }

    fn cell(&self, column: usize, row: Rect) -> Rect {
        Rect::from_x_y_ranges(self.0[column]..=self.0[column + 1] - GAP + 1.0, row.y_range())
    }

    pub fn paint_titles(&self, ui: &Ui, row: Rect) {
        for (column, (title, _, align)) in COLUMNS.into_iter().enumerate() {
            let cell = self.cell(column, row).translate(vec2(if column == NAME { 8.0 } else { 0.0 }, 0.0));
            widgets::paint_text(ui.painter(), cell, align, title, theme::SMALL, theme::colours(ui).weak);
        }
    }

    pub fn paint(&self, ui: &Ui, painter: &Painter, rect: Rect, Line { row, note, texts }: &Line) {
        let (colours, field) = (theme::colours(ui), &row.field);
        let is_filler = matches!(field.role, Role::Padding | Role::Junk);
        let unless_filler =
            |colour: Color32| if is_filler { colours.weak.gamma_multiply(0.75) } else { colour };
        let tint = if field.role == Role::Unknown {
            colours.unknown()
        } else {
            unless_filler(colours.nth(row.tint.0))
        };
        let left = rect.left() + indent_of(row);
        let mark = pos2(left - MARK_WIDTH / 2.0, rect.center().y);
        if field.has_children() {
            let arrow = if row.is_open { Icon::ChevronDown } else { Icon::ChevronRight };
            widgets::paint_icon(painter, mark, arrow, tint);
        } else if field.role == Role::Unknown {
            widgets::paint_icon(painter, mark, Icon::CircleQuestionMark, tint);
        } else if !is_filler {
            painter.rect_filled(Rect::from_center_size(mark, vec2(6.0, 6.0)), 1.5, tint);
        }
        let is_edited = field.span.is_edited();
        if is_edited {
            painter.rect_filled(rect.with_max_x(rect.left() + 3.0), 0.0, colours.edited());
        }
        let mut value = self.cell(VALUE, rect);
        if let Some(colour) = row.colour() {
            widgets::paint_swatch(
                ui,
                painter,
                Rect::from_min_size(value.left_center() - vec2(0.0, 6.0), vec2(12.0, 12.0)),
                colour,
            );
            value.min.x += SWATCH_WIDTH;
        }
        for (column, (_, font, align)) in COLUMNS.into_iter().enumerate() {
            let (cell, colour) = match column {
                NAME => {
                    // A long name runs on where there is no value.
                    let cell = self.cell(if texts[VALUE].is_empty() { VALUE } else { NAME }, rect);
                    let colour = if note.is_some() { colours.warning } else { unless_filler(colours.text) };
                    (cell.with_min_x(left), colour)
                }
                VALUE if is_edited => (value, colours.edited()),
                VALUE if field.link.is_some() => (value, colours.accent),
                VALUE if field.is_leaf() => (value, unless_filler(colours.strong)),
                VALUE => (value, colours.weak),
                _ => (self.cell(column, rect), colours.weak),
            };
            let paint = if column == NAME { widgets::paint_name } else { widgets::paint_text };
            paint(painter, cell, align, &texts[column], font, colour);
        }
    }
}

/// At most five characters, for any file that a game came on.
fn short_size(bytes: u64) -> String {
    match bytes {
        0..100_000 => bytes.to_string(),
        100_000..10_000_000 => format!("{}K", bytes >> 10),
        _ => format!("{}M", bytes >> 20),
    }
}
