//! Text of any length that can be selected and searched, with every character tied to its bytes.

mod lines;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

use egui::text::CCursor;
use egui::{Align2, CursorIcon, Galley, Key, Modifiers, Pos2, Rect, StrokeKind, Ui, pos2};
use lines::Row;

use super::Viewer;
use super::tracer::Tracer;
use crate::asset::Asset;
use crate::ui::Cx;
use crate::ui::task::Derived;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets::{self, Rows, VisibleRows};

const ROW_HEIGHT: f32 = 16.0;
const GUTTER_WIDTH: f32 = 58.0;

pub fn open(asset: &Asset) -> Option<Box<dyn Viewer>> {
    let Asset::Text(text) = asset else { return None };
    Some(Box::new(TextViewer {
        text: text.text.as_str().into(),
        len: text.text.chars().count(),
        tracer: Tracer::new(text.source.clone()),
        wrapped: Derived::default(),
        list: Rows::default(),
        needle: String::new(),
        matches: Derived::default(),
        selected: None,
        anchor: 0,
        revealing: None,
    }))
}

struct TextViewer {
    text: Arc<str>,
    len: usize,
    tracer: Tracer,
    /// By the number of columns.
    wrapped: Derived<usize, Arc<[Row]>>,
    list: Rows,
    needle: String,
    matches: Derived<String, Arc<[Range<usize>]>>,
    /// The characters that were chosen here. Without any, those of the selected bytes are highlighted.
    selected: Option<Range<usize>>,
    anchor: usize,
    revealing: Option<usize>,
}

impl TextViewer {
    fn select(&mut self, ctx: &egui::Context, characters: Range<usize>) {
        self.tracer.pick(ctx, characters.clone());
        self.selected = Some(characters);
    }

    fn highlighted(&self) -> Option<Range<usize>> {
        self.selected
            .clone()
            .or_else(|| self.tracer.lit().hull().map(|it| it.start as usize..it.end as usize))
    }

    fn copy(&self, ui: &Ui, cx: &mut Cx) {
        let characters = self.highlighted().unwrap_or(0..self.len);
        let text = self.text.chars().skip(characters.start).take(characters.len()).collect();
        cx.copy(ui, &widgets::count(characters.len() as u64, "character"), text);
    }

    fn tools_ui(&mut self, ui: &mut Ui, cx: &mut Cx) -> Arc<[Range<usize>]> {
        let input = widgets::input(ui, &mut self.needle, "Find in the text", 190.0)
            .on_hover_text("Finds these letters in either case");
        let found = self.matches.get(ui.ctx(), self.needle.clone(), || {
            let (text, needle) = (self.text.clone(), self.needle.clone());
            move |_| Ok(if needle.is_empty() { Arc::default() } else { lines::find(&text, &needle).into() })
        });
        let (is_known, matches) = (found.is_some(), found.and_then(|it| it.clone().ok()).unwrap_or_default());
        let is_submitted = widgets::submitted(ui, &input);
        if is_submitted {
            input.request_focus();
        }
        let is_shifted = ui.input(|input| input.modifiers.shift);
        let back = widgets::icon_button(ui, Icon::ChevronUp, "Previous match (Shift+Enter)").clicked()
            || is_submitted && is_shifted;
        let on = widgets::icon_button(ui, Icon::ChevronDown, "Next match (Enter)").clicked() || is_submitted;
        let from = self.highlighted().map(|characters| characters.start);
        let next = match (back, on) {
            (true, _) => matches.iter().rfind(|it| Some(it.start) < from).or(matches.last()),
            (_, true) => matches.iter().find(|it| Some(it.start) > from).or(matches.first()),
            _ => None,
        };
        if let Some(next) = next {
            self.revealing = Some(next.start);
            self.select(ui.ctx(), next.clone());
        }
        if widgets::icon_button(ui, Icon::Copy, "Copy the selected text, or all of it").clicked() {
            self.copy(ui, cx);
        }
        let current =
            self.selected.as_ref().and_then(|it| matches.binary_search_by_key(&it.start, |it| it.start).ok());
        ui.weak(match current {
            _ if self.needle.is_empty() || !is_known => widgets::count(self.len as u64, "character"),
            Some(number) => format!("{} of {} found", number + 1, matches.len()),
            None => format!("{} found", matches.len()),
        });
        matches
    }

    /// The rows for the width at hand, or for the last width until those are ready.
    fn rows(&mut self, ui: &Ui) -> Arc<[Row]> {
        let advance =
            ui.painter().layout_no_wrap("0".repeat(10), theme::MONO, theme::colours(ui).text).size().x / 10.0;
        let columns = (((ui.available_width() - GUTTER_WIDTH - 16.0) / advance) as usize).max(8);
        self.wrapped.get(ui.ctx(), columns, || {
            let text = self.text.clone();
            move |_| Ok(lines::wrap(&text, columns).into())
        });
        self.wrapped.latest().map(|(_, rows)| rows.clone()).unwrap_or_default()
    }

    fn galley(&self, ui: &Ui, row: &Row) -> Arc<Galley> {
        let shown = self.text[row.bytes.clone()].chars().map(|character| match character {
            '\n' | '\r' => ' ',
            _ if character.is_control() && character != '\t' => '·',
            _ => character,
        });
        ui.painter().layout_no_wrap(shown.collect(), theme::MONO, theme::colours(ui).text)
    }

    /// The character under a point, or the nearest.
    fn character_at(&self, ui: &Ui, visible: &VisibleRows, rows: &[Row], point: Pos2) -> Option<usize> {
        let row = rows.get(visible.row_near(point) as usize).or(rows.last())?;
        let (galley, x) = (self.galley(ui, row), point.x - visible.response.rect.left() - GUTTER_WIDTH);
        let passed = galley.rows.first()?.glyphs.iter().skip(1).take_while(|glyph| glyph.pos.x <= x).count();
        Some(row.first_character + passed)
    }

    fn word_around(&self, rows: &[Row], character: usize) -> Range<usize> {
        let row = &rows[row_of(rows, character)];
        let letters: Vec<char> = self.text[row.bytes.clone()].chars().collect();
        let (before, after) = letters.split_at((character - row.first_character).min(letters.len()));
        let is_letter = |it: &&char| it.is_alphanumeric() || **it == '_';
        character - before.iter().rev().take_while(is_letter).count()
            ..character + after.iter().take_while(is_letter).count().max(1)
    }

    fn follow_input(&mut self, ui: &Ui, visible: &VisibleRows, rows: &[Row], cx: &mut Cx) {
        let response = visible.response.clone().on_hover_cursor(CursorIcon::Text);
        if response.has_focus() {
            if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::A)) {
                self.select(ui.ctx(), 0..self.len);
            } else if ui.input(|input| input.events.contains(&egui::Event::Copy)) {
                self.copy(ui, cx);
            }
            self.follow_keys(ui, visible, rows);
        }
        let pointer = response.interact_pointer_pos().or(response.hover_pos());
        let Some((pointer, character)) =
            pointer.and_then(|it| Some((it, self.character_at(ui, visible, rows, it)?)))
        else {
            return;
        };
        let line = rows[row_of(rows, character)].line;
        self.tracer.hover(ui.ctx(), cx, character, format!("line {line} · character {character}"));
        if response.is_pointer_button_down_on()
            && ui.input(|it| it.pointer.any_pressed() && !it.modifiers.shift)
        {
            self.anchor = character;
        }
        let stretch = self.anchor.min(character)..self.anchor.max(character) + 1;
        if response.double_clicked() {
            self.select(ui.ctx(), self.word_around(rows, character));
        } else if response.clicked() && !ui.input(|input| input.modifiers.shift) {
            self.anchor = character;
            self.select(ui.ctx(), character..character + 1);
        } else if response.clicked() || response.drag_stopped() {
            self.select(ui.ctx(), stretch);
        } else if response.dragged() {
            self.selected = Some(stretch);
            if !response.rect.y_range().contains(pointer.y) {
                self.list.reveal(row_of(rows, character) as u64);
                ui.ctx().request_repaint();
            }
        }
    }

    fn follow_keys(&mut self, ui: &Ui, visible: &VisibleRows, rows: &[Row]) {
        let from = self.highlighted().map_or(0, |characters| characters.start).min(self.len - 1);
        let row = row_of(rows, from);
        let in_row = |to: u64| {
            let (column, to) = (from - rows[row].first_character, &rows[to as usize]);
            to.first_character + column.min(self.text[to.bytes.clone()].chars().count() - 1)
        };
        let sideways =
            [(Key::ArrowLeft, -1), (Key::ArrowRight, 1)].into_iter().find(|(key, _)| visible.key(*key));
        let sideways = sideways.map(|(_, by)| from.saturating_add_signed(by).min(self.len - 1));
        if let Some(to) = sideways.or_else(|| visible.moved(Some(row as u64)).map(in_row)) {
            self.anchor = to;
            self.list.reveal(row_of(rows, to) as u64);
            self.select(ui.ctx(), to..to + 1);
        }
    }

    fn paint_row(
        &self,
        ui: &Ui,
        visible: &VisibleRows,
        rows: &[Row],
        index: usize,
        matches: &[Range<usize>],
    ) {
        let (row, rect, colours) = (&rows[index], visible.rect(index as u64), theme::colours(ui));
        let (galley, left) = (self.galley(ui, row), rect.left() + GUTTER_WIDTH);
        visible.name_item(ui, index as u64 - visible.range.start, rect, false, || {
            galley.text().trim_end().to_owned()
        });
        if index == 0 || rows[index - 1].line != row.line {
            let at = pos2(left - 10.0, rect.center().y);
            visible.painter.text(at, Align2::RIGHT_CENTER, row.line, theme::MONO, colours.weak);
        }
        let (first, end) =
            (row.first_character, rows.get(index + 1).map_or(self.len, |next| next.first_character));
        let x_of = |character: usize| {
            left + galley.pos_from_cursor(CCursor::new(character.clamp(first, end) - first)).left()
        };
        let area_of = |characters: &Range<usize>| {
            Rect::from_x_y_ranges(x_of(characters.start)..=x_of(characters.end), rect.y_range())
        };
        let from_here = &matches[matches.partition_point(|it| it.end <= first)..];
        for area in from_here.iter().take_while(|it| it.start < end).map(area_of) {
            visible.painter.rect(area, 2.0, colours.selected, (1.0, colours.accent), StrokeKind::Inside);
        }
        let lit =
            self.tracer.lit().within(first as u64..end as u64).map(|it| it.start as usize..it.end as usize);
        let chosen: Vec<_> = self.selected.clone().map_or_else(|| lit.collect(), |selected| vec![selected]);
        for area in chosen.iter().filter(|it| it.start < end && first < it.end).map(area_of) {
            visible.painter.rect_filled(area, 0.0, colours.highlight.gamma_multiply(0.4));
        }
        visible.painter.galley(
            pos2(left, rect.center().y - galley.size().y / 2.0),
            galley.clone(),
            colours.text,
        );
    }
}

fn row_of(rows: &[Row], character: usize) -> usize {
    rows.partition_point(|row| row.first_character <= character).saturating_sub(1)
}

impl Viewer for TextViewer {
    fn replace(&mut self, asset: &Asset) -> bool {
        let Asset::Text(text) = asset else { return false };
        (self.text, self.len) = (text.text.as_str().into(), text.text.chars().count());
        self.tracer = Tracer::new(text.source.clone());
        (self.wrapped, self.matches, self.selected, self.anchor, self.revealing) = Default::default();
        true
    }

    fn contents_ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        if self.len == 0 {
            return widgets::placeholder(ui, Icon::FileText, "This text is empty.");
        }
        if self.tracer.follow(ui.ctx(), cx) {
            (self.selected, self.revealing) =
                (None, self.tracer.lit().hull().map(|hull| hull.start as usize));
        }
        let matches = widgets::toolbar(ui, |ui| self.tools_ui(ui, cx));
        let rows = self.rows(ui);
        if rows.is_empty() {
            return;
        }
        if let Some(character) = self.revealing.take() {
            self.list.reveal_centred(row_of(&rows, character) as u64);
        }
        let visible = self.list.show(ui, "Text", rows.len() as u64, ROW_HEIGHT);
        self.follow_input(ui, &visible, &rows, cx);
        visible.range.clone().for_each(|index| self.paint_row(ui, &visible, &rows, index as usize, &matches));
    }
}
