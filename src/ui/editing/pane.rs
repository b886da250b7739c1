//! The pane that lists each edit, switches it and saves them.

use egui::{Align2, Key, Rect, Ui, vec2};

use super::{Errand, Request};
use crate::bytes::Address;
use crate::edit::{Change, Edit, Edited, Output};
use crate::library::Node;
use crate::ui::command::Command;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets::{self, Rows, VisibleRows};
use crate::ui::{Action, Cx};

const ROW_HEIGHT: f32 = 38.0;
const BUTTON_WIDTH: f32 = 28.0;

#[derive(Default)]
pub struct EditsPane {
    list: Rows,
    cursor: Option<u64>,
    /// How many edits there were, so that a new one is scrolled to.
    count: usize,
}

impl EditsPane {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let editing = &cx.session.editing;
        widgets::toolbar(ui, |ui| {
            let steps = [
                (Icon::Undo2, Command::Undo, editing.can_undo()),
                (Icon::Redo2, Command::Redo, editing.can_redo()),
            ];
            for (icon, command, is_possible) in steps {
                let label = format!("{} ({})", command.label(), command.keys(ui.ctx()));
                if ui.add_enabled_ui(is_possible, |ui| widgets::icon_button(ui, icon, &label)).inner.clicked()
                {
                    cx.act(Action::Run(command));
                }
            }
            ui.weak("Sources are never written.");
        });
        let edits = editing.edited().edits();
        if edits.is_empty() {
            let advice =
                "Double-click a value in Fields, type in the hex pane, or drag a handle in the viewer.";
            return widgets::placeholder(ui, Icon::Pencil, advice);
        }
        for source in editing.sources() {
            ui.push_id(source.address(), |ui| widgets::toolbar(ui, |ui| source_ui(ui, source, cx)));
        }
        if std::mem::replace(&mut self.count, edits.len()) < edits.len() {
            self.list.reveal(edits.len() as u64 - 1);
        }
        let visible = self.list.show(ui, "List of edits", edits.len() as u64, ROW_HEIGHT);
        self.follow_input(&visible, edits, cx);
        for row in visible.range.clone() {
            self.row_ui(ui, &visible, row, editing.edited(), editing.sources());
        }
    }

    fn follow_input(&mut self, visible: &VisibleRows, edits: &[Edit], cx: &mut Cx) {
        let response = &visible.response;
        let click = visible.hovered().zip(response.interact_pointer_pos()).filter(|_| response.clicked());
        let moved = visible.moved(self.cursor).inspect(|row| self.list.reveal(*row));
        self.cursor = click.map(|(row, _)| row).or(moved).or(self.cursor);
        let Some((index, edit)) = self.cursor.and_then(|row| Some((row as usize, edits.get(row as usize)?)))
        else {
            return;
        };
        let x = click.map(|(_, pointer)| pointer.x);
        if visible.key(Key::Space) || x.is_some_and(|x| x < response.rect.left() + BUTTON_WIDTH) {
            cx.act(Action::Edit(Request::Switch(index, !edit.is_on)));
        } else if visible.key(Key::Delete) || x.is_some_and(|x| x > response.rect.right() - BUTTON_WIDTH) {
            cx.act(Action::Edit(Request::Remove(index)));
        } else if click.is_some() || moved.is_some() {
            cx.act(Action::Go(target_of(edit)));
        }
    }

    fn row_ui(&self, ui: &Ui, visible: &VisibleRows, row: u64, edited: &Edited, sources: &[Node]) {
        let (index, colours, painter) = (row as usize, theme::colours(ui), &visible.painter);
        let edit = &edited.edits()[index];
        let (place, change) = (place_of(edit, sources), format!("{} → {}", edit.old, edit.new_text()));
        let trouble = match (edited.fault(index), edited.surprise(index)) {
            (Some(fault), _) => Some((fault.to_string(), colours.error)),
            (_, Some(found)) => Some((format!("{change}, but {found} is there now"), colours.warning)),
            _ => None,
        };
        let (change, colour) =
            trouble.unwrap_or((change, if edit.is_on { colours.edited() } else { colours.weak }));
        let rect = visible.begin_row(ui, row, self.cursor == Some(row), || format!("{place}: {change}"));
        let text = rect.shrink2(vec2(BUTTON_WIDTH, 2.0));
        let (upper, lower) = text.split_top_bottom_at_fraction(0.5);
        let ink = if edit.is_on { colours.text } else { colours.weak };
        widgets::paint_name(painter, upper, Align2::LEFT_CENTER, &place, theme::BODY, ink);
        widgets::paint_name(painter, lower, Align2::LEFT_CENTER, &change, theme::BODY, colour);

        let (switch, verb) =
            if edit.is_on { (Icon::SquareCheck, "Switch off") } else { (Icon::Square, "Switch on") };
        let buttons: [(Rect, Icon, &str); 2] = [
            (rect.with_max_x(text.left()), switch, verb),
            (rect.with_min_x(text.right()), Icon::X, "Remove"),
        ];
        let mut tooltip = format!("{place}\n{change}");
        for (slot, (cell, icon, verb)) in (1..).zip(buttons) {
            widgets::paint_icon(painter, cell.center(), icon, ink);
            visible.name_item(ui, slot << 32 | row, cell, false, || format!("{verb} {place}"));
            if visible.response.hover_pos().is_some_and(|pointer| cell.contains(pointer)) {
                tooltip = format!("{verb} this edit");
            }
        }
        if visible.hovered() == Some(row) {
            visible.response.clone().on_hover_text_at_pointer(tooltip.chars().take(600).collect::<String>());
        }
    }
}

/// The address from the source's name on.
fn place_of(edit: &Edit, sources: &[Node]) -> String {
    let address = edit.address.as_str();
    let source = sources.iter().find(|source| edit.address.starts_with(source.address()));
    let start =
        source.map_or(0, |source| source.address().as_str().len().saturating_sub(source.name().len()));
    address.get(start..).unwrap_or(address).to_owned()
}

fn source_ui(ui: &mut Ui, source: &Node, cx: &mut Cx) {
    ui.strong(source.name()).on_hover_text(source.address().as_str());
    let outputs = [
        (
            Output::Copy,
            "Save a copy…",
            "The whole file with the edits in it. It is read back and checked as it is saved",
        ),
        (Output::Bps, "BPS…", "A patch that turns the source into that copy"),
        (Output::Edits, "List…", "The edits themselves, to share or to open again"),
    ];
    for (output, label, tooltip) in outputs {
        if ui.button(label).on_hover_text(tooltip).clicked() {
            cx.act(Action::Errand(Errand::Save(source.clone(), output)));
        }
    }
    if widgets::icon_button(ui, Icon::GitCompare, Command::CompareEdits.label()).clicked() {
        cx.act(Action::CompareEdits(source.address().clone()));
    }
    if widgets::icon_button(ui, Icon::Trash2, &format!("Discard the edits of {}", source.name())).clicked() {
        cx.act(Action::Edit(Request::Discard(source.address().clone())));
    }
}

/// A picture is edited by the number of its frame, which need not be a field.
fn target_of(edit: &Edit) -> Address {
    match (&edit.change, edit.address.as_str().rsplit_once("#frames[")) {
        (Change::Picture(_), Some((node, _))) => node.into(),
        _ => edit.address.clone(),
    }
}
