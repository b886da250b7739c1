//! The hex pane's toolbar, pointer and keys.

use egui::{Key, Ui};

use super::grid::Grid;
use super::{Hex, ROW_LENGTHS, number};
use crate::bytes::{Layer, Ranges, Role, Severity};
use crate::ui::command::Command;
use crate::ui::theme::Icon;
use crate::ui::widgets::{self, VisibleRows};
use crate::ui::{Action, Cx};

impl Hex {
    pub(super) fn toolbar_ui(&mut self, ui: &mut Ui, layer: &Layer, cx: &mut Cx) {
        widgets::right_to_left(ui, |ui| {
            let focusing = self.focusing.take();
            let config = egui::containers::menu::MenuConfig::new()
                .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
            let button = egui::Button::new(Icon::MapPin.unicode().to_string())
                .selected(!self.base.is_empty())
                .frame_when_inactive(false);
            let (response, _) =
                egui::containers::menu::MenuButton::from_button(button).config(config).ui(ui, |ui| {
                    ui.label("Address of the first byte, for memory dumps");
                    widgets::input(ui, &mut self.base, "0x80000000", 120.0).on_hover_text("In hex");
                    ui.separator();
                    let mut is_fixed = cx.memory.bytes_per_row.is_some();
                    let mut length = cx.memory.bytes_per_row.unwrap_or(self.bytes_per_row);
                    ui.horizontal(|ui| {
                        ui.checkbox(&mut is_fixed, "Bytes in a row")
                            .on_hover_text("Otherwise each row has as many bytes as fit");
                        let input = ui.add(egui::DragValue::new(&mut length).range(ROW_LENGTHS));
                        is_fixed |= input
                            .accessible_name("Row length")
                            .on_hover_text("Try the size of a record")
                            .changed();
                    });
                    cx.memory.bytes_per_row = is_fixed.then_some(length);
                });
            response
                .accessible_name("Base address")
                .on_hover_text("Number the bytes from a base address, or fix the length of a row");

            let from = self.made_here().map(|region| region.ranges).and_then(|ranges| ranges.hull());
            if let Some(found) =
                self.finder.ui(ui, layer, from.map(|it| it.start), focusing == Some(Command::FindInBytes), cx)
            {
                self.select(found.start, found.end - 1, cx);
                self.revealing = Some(found.start);
            }
            let input = widgets::input(ui, &mut self.go_to, "Go to offset", 90.0)
                .on_hover_text("1A40 in hex, .6720 in decimal, or +10 from the selection");
            if focusing == Some(Command::GoToOffset) {
                widgets::focus_and_select_all(&input, &self.go_to);
            }
            if widgets::submitted(ui, &input) {
                self.go(ui.ctx(), layer, cx);
                (self.wants_focus, self.typing.is_in_text) = (true, false);
            }
            widgets::left_to_right(ui, |ui| self.breadcrumb_ui(ui, layer, cx));
        });
    }

    fn go(&mut self, ctx: &egui::Context, layer: &Layer, cx: &mut Cx) {
        let here = self.selected_in(ctx, layer, cx).ranges.hull().map_or(0, |hull| hull.start);
        let (text, base) = (self.go_to.trim(), number(&self.base).unwrap_or(0));
        let offset = match text.split_at_checked(1) {
            Some(("+", rest)) => number(rest).and_then(|by| here.checked_add(by)),
            Some(("-", rest)) => number(rest).and_then(|by| here.checked_sub(by)),
            _ => number(text).map(|address| address.checked_sub(base).unwrap_or(address)),
        };
        match offset.filter(|offset| *offset < layer.len()) {
            Some(offset) => {
                self.select(offset, offset, cx);
                self.revealing = Some(offset);
            }
            None => {
                let message = format!(
                    "{text:?} is not an offset in {}, which has {:#X} bytes.",
                    layer.name(),
                    layer.len()
                );
                cx.act(Action::Notify(Severity::Warning, message));
            }
        }
    }

    pub(super) fn follow_input(
        &mut self,
        ui: &Ui,
        grid: &Grid,
        visible: &VisibleRows,
        layer: &Layer,
        selected: &Ranges,
        cx: &mut Cx,
    ) {
        let (response, modifiers) = (&visible.response, ui.input(|input| input.modifiers));
        let Some(last) = layer.len().checked_sub(1) else { return };
        let ends = self.ends.or(selected
            .hull()
            .map(|hull| (hull.start, if modifiers.shift { hull.end - 1 } else { hull.start })));
        let anchor_for =
            |cursor: u64, extends: bool| ends.filter(|_| extends).map_or(cursor, |(anchor, _)| anchor);
        let pressed = ui.input(|input| (input.pointer.primary_pressed(), input.pointer.secondary_pressed()));
        if let Some(pointer) = response.interact_pointer_pos() {
            let offset = grid.byte_near(visible, pointer).min(last);
            if pressed.0 || (pressed.1 && !selected.contains(offset)) {
                self.typing.is_in_text = grid.is_in_text(pointer);
                self.select(anchor_for(offset, modifiers.shift), offset, cx);
            } else if response.dragged_by(egui::PointerButton::Primary) {
                self.select(anchor_for(offset, true), offset, cx);
                self.list.reveal(offset / grid.bytes_per_row);
            }
        }

        let (row, cursor) =
            (grid.bytes_per_row as i64, ends.map_or(self.list.top() * grid.bytes_per_row, |it| it.1));
        let (page, column) = (visible.page() as i64 * row, (cursor % grid.bytes_per_row) as i64);
        let (home, end) = if modifiers.command { (i64::MIN, i64::MAX) } else { (-column, row - 1 - column) };
        let keys = [
            Key::ArrowLeft,
            Key::ArrowRight,
            Key::ArrowUp,
            Key::ArrowDown,
            Key::PageUp,
            Key::PageDown,
            Key::Home,
            Key::End,
        ];
        if let Some((_, by)) = keys
            .into_iter()
            .zip([-1, 1, -row, row, -page, page, home, end])
            .find(|(key, _)| visible.key(*key))
        {
            let offset = cursor.saturating_add_signed(by).min(last);
            self.select(anchor_for(offset, modifiers.shift), offset, cx);
            self.list.reveal(offset / grid.bytes_per_row);
        } else if modifiers.command && visible.key(Key::A) {
            self.select(0, last, cx);
        } else if (response.double_clicked() || visible.key(Key::Enter))
            && let Some(selection) = cx.selection()
        {
            // The address of an offset leads to the innermost asset there.
            let is_member = selection.field.as_ref().is_some_and(|(field, _)| field.role == Role::Member);
            match (is_member, &selection.spot.field) {
                (false, Some(path)) => cx.act(Action::SelectField(path.clone())),
                _ => cx.act(Action::Enter(selection.spot.node.clone(), layer.span(cursor, 1))),
            }
        }
    }
}
