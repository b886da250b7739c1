//! What starts a change of a field's value.

use egui::{CursorIcon, Event, Key, PointerButton};

use super::Fields;
use super::columns::Columns;
use super::editor::{Editor, Sweep, Target};
use super::sheet::Sheet;
use super::unfolded::Row;
use crate::bytes::Severity;
use crate::edit::InputKind;
use crate::ui::widgets::VisibleRows;
use crate::ui::{Action, Cx};

fn target_of(sheet: &Sheet, row: &Row, cx: &Cx) -> Target {
    let node = &sheet.wish.node;
    let viewed = cx.view.filter(|view| view.node.id() == node.id());
    Target::new(
        node.address().at_field(&row.text),
        viewed.map(|view| view.settings.clone()).unwrap_or_default(),
    )
}

impl Fields {
    /// Opens the selected field for typing, as soon as its row is on screen.
    pub fn edit_selected(&mut self) {
        self.wants_editor = true;
    }

    /// Gives whether the pointer or the keys have been used up.
    pub(super) fn follow_changes(
        &mut self,
        visible: &VisibleRows,
        columns: &Columns,
        sheet: &Sheet,
        cx: &mut Cx,
    ) -> bool {
        let (response, ctx) = (&visible.response, &visible.response.ctx);
        if let Some(editor) = &mut self.editor {
            if !editor.ui(ctx, cx) {
                self.editor = None;
                if !ctx.input(|input| input.pointer.any_click()) {
                    response.request_focus();
                }
                ctx.request_repaint();
            }
            return true;
        }
        let pointer = ctx.input(|input| input.pointer.press_origin()).or(response.hover_pos());
        let pointer = pointer.filter(|at| response.rect.contains(*at) && columns.is_on_value(at.x));
        let pointed =
            pointer.map(|at| visible.row_near(at)).and_then(|index| Some((index, &sheet.row(index)?.0)));
        if let Some((_, row)) = pointed
            && let Some(input) = row.input.as_ref().filter(|input| Sweep::suits(input))
        {
            if response.drag_started_by(PointerButton::Primary) {
                self.sweep = Sweep::start(target_of(sheet, row, cx), input.clone(), &row.field);
            } else if response.hovered() {
                ctx.set_cursor_icon(CursorIcon::ResizeHorizontal);
            }
        }
        if let Some(sweep) = &mut self.sweep {
            if !sweep.follow(response, cx) {
                self.sweep = None;
            }
            return true;
        }

        let is_on_swatch = |(_, row): &(u64, &Row)| {
            row.colour().is_some() && pointer.is_some_and(|at| columns.is_on_swatch(at.x))
        };
        let clicked =
            pointed.filter(|it| response.double_clicked() || (response.clicked() && is_on_swatch(it)));
        let typed = ctx.input(|input| input.events.iter().filter_map(as_text).collect::<String>());
        let typed = Some(typed).filter(|it| {
            visible.has_keyboard() && it.starts_with(|first: char| "0123456789-#".contains(first))
        });
        let at_cursor = sheet.at_cursor.as_ref().map(|(index, row)| (*index, row));
        let is_settled = cx.session.waiting().is_none() && self.making.is_none() && self.steps.is_empty();
        let is_asked = is_settled && std::mem::take(&mut self.wants_editor);
        let is_entered =
            |row: &Row| visible.key(Key::Enter) && !row.field.has_children() && row.field.link.is_none();
        let chosen = clicked.or(at_cursor.filter(|(_, row)| is_asked || typed.is_some() || is_entered(row)));
        let Some(((index, row), input)) = chosen.and_then(|it| Some((it, it.1.input.clone()?))) else {
            let advice = "Select a field that holds a value. Other bytes can be typed over in the hex pane";
            cx.actions.extend(is_asked.then(|| Action::Notify(Severity::Note, advice.to_owned())));
            return false;
        };
        let target = target_of(sheet, row, cx);
        if input.kind == InputKind::Flag {
            target.set(&typed.unwrap_or_else(|| (input.text != "true").to_string()), cx);
        } else {
            let mut cell = columns.value_cell(visible.rect(index));
            cell = cell.translate(egui::vec2(0.0, response.rect.y_range().clamp(cell.top()) - cell.top()));
            self.editor = Some(Editor::open(target, input, cell, typed, cx));
            ctx.request_repaint();
        }
        true
    }
}

fn as_text(event: &Event) -> Option<&str> {
    if let Event::Text(text) = event { Some(text) } else { None }
}
