//! A layout's text, with highlighting, line numbers and its faults in place.

use egui::text::{CCursor, CCursorRange};
use egui::{
    Align, Align2, Event, Frame, Id, Key, Rect, ScrollArea, Sense, TextBuffer, TextEdit, Ui, pos2, vec2,
};
use egui_extras::syntax_highlighting::{CodeTheme, highlight};

use crate::bytes::Severity;
use crate::ui::theme;

const INDENT: &str = "  ";
const GUTTER_PADDING: f32 = 7.0;

/// Something wrong on one line. Lines and columns count from 1.
pub struct Mark {
    pub line: u32,
    pub column: Option<u32>,
    pub severity: Severity,
    pub message: String,
}

#[derive(Default)]
pub struct TextPane {
    /// The line of the selected field.
    pub lit_line: Option<u32>,
    /// A line to bring into view, and a column there for the cursor.
    pub goal: Option<(u32, Option<u32>)>,
    /// An Enter that came in one frame with earlier keys, and what followed it. Its line is known only after those.
    postponed: Vec<Event>,
}

/// The number of letters before a place in the text.
fn index_of(text: &str, line: u32, column: u32) -> usize {
    let mut lines = text.split('\n').map(|line| line.chars().count());
    let before: usize = lines.by_ref().take(line.saturating_sub(1) as usize).map(|len| len + 1).sum();
    before + lines.next().unwrap_or(0).min(column.saturating_sub(1) as usize)
}

/// YAML has no tabs, and a new line goes on at the depth of the last.
fn help_typing(ui: &Ui, text: &str, cursor: usize) {
    let before: String = text.chars().take(cursor).collect();
    let line = before.rsplit('\n').next().unwrap_or_default();
    let depth = line.len() - line.trim_start().len() + if line.ends_with(':') { INDENT.len() } else { 0 };
    ui.input_mut(|input| {
        for event in &mut input.events {
            match event {
                Event::Key { key: Key::Tab, pressed: true, modifiers, .. } if modifiers.is_none() => {
                    *event = Event::Text(INDENT.to_owned());
                }
                Event::Key { key: Key::Enter, pressed: true, modifiers, .. }
                    if modifiers.is_none() && depth > 0 =>
                {
                    *event = Event::Text(format!("\n{:depth$}", ""));
                }
                _ => {}
            }
        }
    });
}

impl TextPane {
    /// Gives the line that was clicked. `id` differs between files, so that each has its own undo.
    pub fn ui(&mut self, ui: &mut Ui, id: Id, text: &mut dyn TextBuffer, marks: &[Mark]) -> Option<u32> {
        let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
        if let Some((line, Some(column))) = self.goal {
            state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(index_of(
                text.as_str(),
                line,
                column,
            )))));
            state.clone().store(ui.ctx(), id);
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        if let Some(range) = state.cursor.char_range().filter(|_| ui.memory(|memory| memory.has_focus(id))) {
            self.postpone_enter(ui);
            help_typing(ui, text.as_str(), range.primary.index.into());
        }
        let (colours, size) = (theme::colours(ui), ui.available_size());
        ui.painter().rect_filled(ui.available_rect_before_wrap(), 0.0, colours.well);
        let area = ScrollArea::both().id_salt(id).auto_shrink(false);
        area.show(ui, |ui| ui.horizontal_top(|ui| self.lines_ui(ui, id, text, marks, size)).inner).inner
    }

    fn postpone_enter(&mut self, ui: &Ui) {
        ui.input_mut(|input| {
            input.events.splice(..0, self.postponed.drain(..));
            let is_typed = |event: &Event| {
                matches!(event, Event::Text(_) | Event::Paste(_) | Event::Key { pressed: true, .. })
            };
            let mut later = input.events.iter().enumerate().filter(|(_, event)| is_typed(event)).skip(1);
            if let Some((at, _)) =
                later.find(|(_, event)| matches!(event, Event::Key { key: Key::Enter, .. }))
            {
                self.postponed = input.events.split_off(at);
            }
        });
        if !self.postponed.is_empty() {
            ui.ctx().request_repaint();
        }
    }

    fn lines_ui(
        &mut self,
        ui: &mut Ui,
        id: Id,
        text: &mut dyn TextBuffer,
        marks: &[Mark],
        room: egui::Vec2,
    ) -> Option<u32> {
        let (colours, digits) =
            (theme::colours(ui), (text.as_str().lines().count() + 1).to_string().len().max(2));
        let gutter_width =
            crate::ui::widgets::text_width(ui, &"0".repeat(digits), theme::MONO) + 2.0 * GUTTER_PADDING;
        let (behind, left) = (ui.painter().add(egui::Shape::Noop), ui.cursor().left());
        ui.add_space(gutter_width);
        let code_theme = CodeTheme::from_style(ui.style());
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _| {
            ui.painter().layout_job(highlight(ui.ctx(), ui.style(), &code_theme, text.as_str(), "yaml"))
        };
        let editor = TextEdit::multiline(text)
            .id(id)
            .code_editor()
            .frame(Frame::NONE.inner_margin(4))
            .layouter(&mut layouter);
        let output =
            editor.desired_width(f32::INFINITY).min_size(room - vec2(gutter_width + 16.0, 12.0)).show(ui);
        let response = output
            .response
            .response
            .clone()
            .accessible_name("Layout text")
            .on_hover_cursor(egui::CursorIcon::Text);
        ui.ctx().accesskit_node_builder(id, |node| node.set_description("Every change is saved and applied"));
        let (galley, origin, clip) = (&output.galley, output.galley_pos.to_vec2(), ui.clip_rect());
        let row_of = |line: u32| {
            let row = galley
                .rows
                .get(line.saturating_sub(1) as usize)
                .or(galley.rows.last())?
                .rect()
                .translate(origin);
            Some((Rect::from_x_y_ranges(clip.x_range(), row.y_range()), row.right()))
        };

        let lit = self
            .lit_line
            .and_then(row_of)
            .map(|(row, _)| egui::Shape::rect_filled(row, 0.0, colours.selected));
        let tint = |mark: &Mark| {
            Some(egui::Shape::rect_filled(
                row_of(mark.line)?.0,
                0.0,
                colours.of_severity(mark.severity).gamma_multiply(0.14),
            ))
        };
        ui.painter().set(behind, lit.into_iter().chain(marks.iter().filter_map(tint)).collect::<Vec<_>>());
        for (line, row) in (1..)
            .zip(&galley.rows)
            .filter(|(_, row)| clip.y_range().intersects(row.rect().translate(origin).y_range()))
        {
            let colour = marks
                .iter()
                .find(|mark| mark.line == line)
                .map_or(colours.weak, |mark| colours.of_severity(mark.severity));
            let at = pos2(left + gutter_width - GUTTER_PADDING, row.rect().translate(origin).top());
            ui.painter().text(at, Align2::RIGHT_TOP, line.to_string(), theme::MONO, colour);
        }
        for (mark, column) in marks.iter().filter_map(|mark| Some((mark, mark.column?))) {
            let start = index_of(galley.text(), mark.line, column);
            let word = galley
                .text()
                .chars()
                .skip(start)
                .take_while(|it| it.is_alphanumeric() || "_-".contains(*it))
                .count();
            let [from, to] = [start, start + word]
                .map(|index| galley.pos_from_cursor(CCursor::new(index)).translate(origin));
            ui.painter().hline(
                from.left()..=to.left().max(from.left() + 7.0),
                from.bottom(),
                (1.5, colours.of_severity(mark.severity)),
            );
        }
        if let Some((row, _)) = self.goal.take().and_then(|(line, _)| row_of(line)) {
            ui.scroll_to_rect(
                Rect::from_x_y_ranges(left..=left + 1.0, row.y_range()).expand2(vec2(0.0, 30.0)),
                None::<Align>,
            );
        }

        let gutter = ui.interact(
            Rect::from_x_y_ranges(left..=left + gutter_width, response.rect.y_range()),
            id.with("lines"),
            Sense::CLICK,
        );
        gutter.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "Line numbers"));
        let gutter = gutter.on_hover_text("Click a line to select its field");
        let pointer = [&response, &gutter].into_iter().find(|it| it.clicked())?.interact_pointer_pos()?;
        (1..)
            .zip(&galley.rows)
            .find(|(_, row)| row.rect().translate(origin).y_range().contains(pointer.y))
            .map(|(line, _)| line)
    }
}
