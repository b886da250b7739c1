//! The dialog in which one note is written.

use egui::{Button, Grid, Key, Modal, Modifiers, RichText, TextEdit, Ui};

use crate::bytes::{Error, Span};
use crate::library::workbench::Scalar;
use crate::library::workbench::notes::Note;
use crate::ui::workbench::choice_ui;
use crate::ui::{theme, widgets};

const INPUT_WIDTH: f32 = 330.0;

pub struct Editor {
    note: Note,
    /// The bytes, if their asset is open.
    span: Option<Span>,
    is_new: bool,
    wants_focus: bool,
}

pub enum Outcome {
    Save(Box<Note>),
    Delete(String),
    Cancel,
}

impl Editor {
    pub fn new(note: Note, span: Option<Span>, is_new: bool) -> Self {
        Self { note, span, is_new, wants_focus: true }
    }

    /// With a `failure` of the notes file, saving is not offered.
    pub fn ui(&mut self, ctx: &egui::Context, failure: Option<&Error>) -> Option<Outcome> {
        let modal = Modal::new(egui::Id::unique("note")).show(ctx, |ui| {
            ui.set_width(INPUT_WIDTH + 80.0);
            widgets::padded(ui, |ui| {
                ui.heading(if self.is_new { "New note" } else { "Edit the note" });
                ui.weak(format!("{}  {}", self.note.asset.label(), self.note.place.label()));
                ui.add_space(6.0);
                let is_submitted =
                    Grid::new("note").spacing([10.0, 6.0]).show(ui, |ui| self.inputs_ui(ui)).inner;
                if let Some(failure) = failure {
                    ui.colored_label(theme::colours(ui).error, failure.to_string());
                }
                ui.add_space(8.0);
                ui.horizontal(|ui| self.buttons_ui(ui, is_submitted, failure.is_none())).inner
            })
        });
        let is_dismissed = modal.should_close();
        modal.inner.or(is_dismissed.then_some(Outcome::Cancel))
    }

    /// Gives whether the user asked to save from the keyboard.
    fn inputs_ui(&mut self, ui: &mut Ui) -> bool {
        let note = &mut self.note;
        let is_submitted = ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::Enter));
        ui.label("Name");
        let name = TextEdit::singleline(&mut note.name).hint_text("none, for a plain bookmark");
        let name = ui.add_sized([INPUT_WIDTH, 20.0], name).accessible_name("Name of the note");
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            widgets::focus_and_select_all(&name, &note.name);
        }
        ui.end_row();
        if note.place.field.is_some() || note.place.range.is_some() {
            ui.label("Type");
            ui.horizontal(|ui| {
                let fitting = Scalar::all()
                    .filter(|it| self.span.as_ref().is_none_or(|span| it.size() as u64 <= span.len));
                let types = [(None, "as it is".to_owned())]
                    .into_iter()
                    .chain(fitting.map(|it| (Some(it), it.to_string())));
                choice_ui(ui, "Type of the note", &mut note.scalar, types);
                if let Some(value) = self.span.as_ref().and_then(|span| note.value_at(span)) {
                    ui.add(egui::Label::new(RichText::new(value.to_string()).monospace()).truncate());
                }
            });
            ui.end_row();
        }
        ui.label("Comment");
        ui.add(TextEdit::multiline(&mut note.comment).desired_rows(4).desired_width(INPUT_WIDTH))
            .accessible_name("Comment of the note");
        ui.end_row();
        if note.can_apply_everywhere() {
            ui.label("");
            ui.checkbox(
                &mut note.every_asset,
                format!("Apply to this field in every {}", note.asset.type_name),
            )
            .on_hover_text(
                "In every archive. The field table and `assetscope query` then know it by this name.",
            );
            ui.end_row();
        }
        is_submitted || widgets::submitted(ui, &name)
    }

    fn buttons_ui(&self, ui: &mut Ui, is_submitted: bool, can_save: bool) -> Option<Outcome> {
        if !self.is_new && ui.add_enabled(can_save, Button::new("Delete the note")).clicked() {
            return Some(Outcome::Delete(self.note.id.clone()));
        }
        widgets::right_to_left(ui, |ui| {
            let save = Button::new("Save").fill(theme::colours(ui).selected).min_size([64.0, 0.0].into());
            if ui.add_enabled(can_save, save).clicked() || (is_submitted && can_save) {
                return Some(Outcome::Save(Box::new(self.note.clone())));
            }
            ui.button("Cancel").clicked().then_some(Outcome::Cancel)
        })
    }
}
