//! Drawing one page.

use std::ops::Range;
use std::sync::Arc;

use egui::text::{CharIndex, LayoutJob};
use egui::{
    Align, Color32, FontId, Frame, Galley, Label, Rect, ScrollArea, Sense, Shape, TextFormat, Ui, UiBuilder,
    WidgetInfo, pos2, vec2,
};
use pulldown_cmark::HeadingLevel;

use super::book::Page;
use super::markdown::{Block, Text, is_demo_address};
use super::pictures::Pictures;
use super::search::Query;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets;

const BODY_SIZE: f32 = 14.5;
const CELL_SIZE: f32 = 13.5;
const CELL_PADDING: egui::Vec2 = vec2(7.0, 5.0);
const INDENT: f32 = 22.0;

/// How the plain runs of a text look.
#[derive(Clone)]
pub struct Face {
    font: FontId,
    colour: Color32,
}

impl Face {
    pub fn new(size: f32, colour: Color32) -> Self {
        Self { font: FontId::proportional(size), colour }
    }
}

pub struct PageView<'a> {
    pub page: &'a Page,
    pub pictures: &'a mut Pictures,
    pub query: &'a Query,
    /// The text to bring into view.
    pub goal: Option<usize>,
    pub clicked: Option<&'a str>,
    /// The first text in view.
    pub top_text: Option<usize>,
}

impl<'a> PageView<'a> {
    pub fn ui(&mut self, ui: &mut Ui) {
        let colours = theme::colours(ui);
        let body = Face::new(BODY_SIZE, colours.text);
        ui.spacing_mut().item_spacing.y = 9.0;
        for block in &self.page.markdown.blocks {
            match block {
                Block::Heading(level, text) => {
                    let (size, above) = match level {
                        HeadingLevel::H1 => (26.0, 0.0),
                        HeadingLevel::H2 => (19.0, 14.0),
                        _ => (16.0, 6.0),
                    };
                    ui.add_space(above);
                    let rect = self.flowing_ui(ui, *text, &Face::new(size, colours.strong), 0.0);
                    if *level < HeadingLevel::H3 {
                        ui.painter().hline(ui.max_rect().x_range(), rect.bottom() + 2.0, (1.0, colours.line));
                        ui.add_space(2.0);
                    }
                }
                Block::Paragraph(text) => _ = self.flowing_ui(ui, *text, &body, 0.0),
                Block::Item(number, text) => {
                    let rect = self.flowing_ui(ui, *text, &body, INDENT);
                    let marker = number.map_or("•".to_owned(), |number| format!("{number}."));
                    let corner = rect.left_top() - vec2(7.0, 0.0);
                    ui.painter().text(
                        corner,
                        egui::Align2::RIGHT_TOP,
                        marker,
                        body.font.clone(),
                        colours.weak,
                    );
                }
                Block::Code(text) => self.code_ui(ui, *text),
                Block::Table(rows) => self.table_ui(ui, rows),
                Block::Picture { link, caption } => {
                    if let Some(file) = self.page.picture(link) {
                        self.pictures.ui(ui, file, &self.text(*caption).plain);
                    }
                    self.flowing_ui(ui, *caption, &Face::new(12.5, colours.weak), 0.0);
                }
            }
        }
    }

    fn text(&self, index: usize) -> &'a Text {
        &self.page.markdown.texts[index]
    }

    fn galley(&self, ui: &Ui, text: usize, face: &Face, width: f32) -> Arc<Galley> {
        let mut job = layout(ui, self.text(text), face, self.query);
        job.wrap.max_width = width;
        ui.painter().layout_job(job)
    }

    fn flowing_ui(&mut self, ui: &mut Ui, text: usize, face: &Face, indent: f32) -> Rect {
        let galley = self.galley(ui, text, face, ui.available_width() - indent);
        let (_, line) = ui.allocate_space(galley.size() + vec2(indent, 0.0));
        self.text_ui(ui, text, galley, line.min + vec2(indent, 0.0))
    }

    /// Shows a text that has been laid out, and its links.
    fn text_ui(&mut self, ui: &mut Ui, index: usize, galley: Arc<Galley>, corner: egui::Pos2) -> Rect {
        let (text, rect) = (self.text(index), Rect::from_min_size(corner, galley.size()));
        self.reveal_if_goal(ui, index, rect);
        let mut own = ui.new_child(UiBuilder::new().id_salt(index).max_rect(rect));
        if !ui.is_rect_visible(rect) || text.plain.is_empty() {
            return rect;
        }
        self.top_text.get_or_insert(index);
        own.add(Label::new(galley.clone()).selectable(true));
        for run in &text.runs {
            let Some(link) = &run.style.link else { continue };
            let letters = |end: usize| text.plain[..end].chars().count();
            for (line, area) in areas(&galley, letters(run.bytes.start)..letters(run.bytes.end)).enumerate() {
                let area = area.translate(corner.to_vec2());
                let response = own.interact(area, own.auto_id_with((run.bytes.start, line)), Sense::click());
                response.widget_info(|| {
                    WidgetInfo::labeled(egui::Role::Link, true, &text.plain[run.bytes.clone()])
                });
                if response.hovered() || response.has_focus() {
                    ui.painter().hline(area.x_range(), area.bottom() - 3.0, (1.0, theme::colours(ui).accent));
                }
                let tooltip = match link {
                    _ if is_demo_address(link) => "Open it".to_owned(),
                    _ if link.contains("://") => format!("Copy {link}"),
                    _ => link.clone(),
                };
                if response.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_text(tooltip).clicked() {
                    self.clicked = Some(link);
                }
            }
        }
        rect
    }

    fn reveal_if_goal(&mut self, ui: &Ui, text: usize, rect: Rect) {
        if self.goal.take_if(|goal| *goal == text).is_some() {
            let margin = vec2(0.0, if self.query.is_empty() { 14.0 } else { 80.0 });
            ui.scroll_to_rect_animation(
                rect.expand2(margin),
                Some(Align::TOP),
                egui::style::ScrollAnimation::none(),
            );
        }
    }

    /// Long lines scroll, since a wrapped command would read as two.
    fn code_ui(&mut self, ui: &mut Ui, text: usize) {
        const BUTTON: egui::Vec2 = vec2(24.0, 20.0);
        let colours = theme::colours(ui);
        let face = Face { font: FontId::monospace(12.0), colour: colours.text };
        // It is the page that has to scroll to it, and not the example's own area.
        let goal = self.goal.take();
        let shown = Frame::new().fill(colours.well).corner_radius(4).inner_margin(10).show(ui, |ui| {
            ui.set_min_width(ui.available_width());
            ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
            ScrollArea::horizontal()
                .id_salt(text)
                .max_width(ui.available_width() - BUTTON.x)
                .min_scrolled_height(0.0)
                .show(ui, |ui| {
                    let galley = self.galley(ui, text, &face, f32::INFINITY);
                    let (_, rect) = ui.allocate_space(galley.size());
                    self.text_ui(ui, text, galley, rect.min);
                });
        });
        self.goal = goal;
        self.reveal_if_goal(ui, text, shown.response.rect);
        let corner = shown.response.rect.right_top() + vec2(-BUTTON.x - 4.0, 6.0);
        let mut corner = ui.new_child(UiBuilder::new().max_rect(Rect::from_min_size(corner, BUTTON)));
        if widgets::icon_button(&mut corner, Icon::Copy, "Copy the example").clicked() {
            ui.ctx().copy_text(self.text(text).plain.clone());
        }
    }

    fn table_ui(&mut self, ui: &mut Ui, rows: &[Vec<usize>]) {
        let colours = theme::colours(ui);
        let face = |row: usize| Face::new(CELL_SIZE, if row == 0 { colours.strong } else { colours.text });
        let mut wanted = vec![0.0f32; rows.first().map_or(0, Vec::len)];
        for (row, cells) in rows.iter().enumerate() {
            for (width, cell) in wanted.iter_mut().zip(cells) {
                let unwrapped = self.galley(ui, *cell, &face(row), f32::INFINITY).size().x;
                *width = width.max(unwrapped.ceil() + 1.0 + 2.0 * CELL_PADDING.x);
            }
        }
        let widths = share_out(&wanted, ui.available_width());
        let mut area = Rect::from_min_size(ui.cursor().min, vec2(widths.iter().sum(), 0.0));
        for (row, cells) in rows.iter().enumerate() {
            let cells = cells.iter().zip(&widths);
            let laid_out = |(cell, width): (&usize, &f32)| {
                (*cell, *width, self.galley(ui, *cell, &face(row), width - 2.0 * CELL_PADDING.x))
            };
            let cells: Vec<_> = cells.map(laid_out).collect();
            let height = cells.iter().map(|(.., galley)| galley.size().y).fold(0.0, f32::max);
            let line =
                Rect::from_min_size(area.left_bottom(), vec2(area.width(), height + 1.5 * CELL_PADDING.y));
            let fill = [colours.control, Color32::TRANSPARENT, ui.visuals().faint_bg_color]
                [if row == 0 { 0 } else { 2 - row % 2 }];
            ui.painter().add(Shape::rect_filled(line, 0.0, fill));
            let mut x = line.left();
            for (cell, width, galley) in cells {
                self.text_ui(ui, cell, galley, pos2(x, line.top()) + CELL_PADDING);
                x += width;
            }
            area.max.y = line.bottom();
        }
        ui.painter().rect_stroke(area, 2.0, (1.0, colours.line), egui::StrokeKind::Inside);
        ui.allocate_space(area.size());
    }
}

/// Narrow columns get all that they want. The others share the rest, by the square root of what they want, which
/// keeps rows low without starving any.
pub fn share_out(wanted: &[f32], room: f32) -> Vec<f32> {
    let mut order: Vec<usize> = (0..wanted.len()).collect();
    order.sort_by(|left, right| wanted[*left].total_cmp(&wanted[*right]));
    let (mut widths, mut room) = (wanted.to_vec(), room);
    for (position, &column) in order.iter().enumerate() {
        let weights: f32 = order[position..].iter().map(|other| wanted[*other].sqrt()).sum();
        let even = room / (order.len() - position) as f32;
        if wanted[column] > even.min(130.0) {
            widths[column] = wanted[column].min(room * wanted[column].sqrt() / weights).floor();
        }
        room -= widths[column];
    }
    widths
}

/// Where some letters lie, line by line.
fn areas(galley: &Galley, letters: Range<usize>) -> impl Iterator<Item = Rect> {
    let mut first = 0;
    galley.rows.iter().filter_map(move |row| {
        let (start, end) =
            (letters.start.saturating_sub(first), letters.end.saturating_sub(first).min(row.glyphs.len()));
        first += row.glyphs.len() + usize::from(row.ends_with_newline);
        let x = |column| row.pos.x + row.x_offset(CharIndex(column));
        (start < end).then(|| Rect::from_x_y_ranges(x(start)..=x(end), row.rect().y_range()))
    })
}

/// With what matches the query marked.
pub fn layout(ui: &Ui, text: &Text, face: &Face, query: &Query) -> LayoutJob {
    let (colours, found) = (theme::colours(ui), query.matches(&text.plain));
    let mut job = LayoutJob::default();
    for run in &text.runs {
        let mut format = TextFormat::simple(face.font.clone(), face.colour);
        (format.line_height, format.italics) = (Some((face.font.size * 1.42).round()), run.style.is_italic);
        if run.style.is_code {
            format.font_id = FontId::monospace(face.font.size * 0.88);
            format.color = colours.nth(9);
        }
        if run.style.link.is_some() {
            format.color = colours.accent;
        } else if run.style.is_strong {
            format.color = colours.strong;
        }
        let edges = found.iter().flat_map(|it| [it.start, it.end]).filter(|edge| run.bytes.contains(edge));
        let mut edges: Vec<usize> = edges.chain([run.bytes.start, run.bytes.end]).collect();
        edges.sort_unstable();
        edges.dedup();
        for &[start, end] in edges.array_windows() {
            let mut format = format.clone();
            if found.iter().any(|it| it.contains(&start)) {
                (format.color, format.background) = (colours.on_highlight, colours.highlight);
            }
            job.append(&text.plain[start..end], 0.0, format);
        }
    }
    job
}
