//! The dialog in which one note is written.

use egui::{Button, Grid, Key, Modifiers, RichText, TextEdit, Ui};

use crate::bytes::{Error, Scalar, Span, Value};
use crate::ui::task::Derived;
use crate::ui::{theme, widgets};
use crate::workbench::notes::Note;

const INPUT_WIDTH: f32 = 330.0;

pub struct Editor {
    note: Note,
    /// The bytes, if their asset is open.
    span: Option<Span>,
    /// The bytes as the chosen type reads them.
    value: Derived<Option<Scalar>, Option<Value>>,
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
        Self { note, span, value: Derived::default(), is_new, wants_focus: true }
    }

    /// With a `failure` of the notes file, saving is not offered.
    pub fn ui(&mut self, ctx: &egui::Context, failure: Option<&Error>) -> Option<Outcome> {
        let modal = widgets::dialog(ctx, egui::Id::unique("note")).show(ctx, |ui| {
            ui.set_width(INPUT_WIDTH + 70.0);
            widgets::title_ui(ui, if self.is_new { "New note" } else { "Edit the note" });
            ui.weak(format!("{}  {}", self.note.asset.label(), self.note.place.label()));
            ui.add_space(6.0);
            let is_submitted = Grid::new("note").spacing([10.0, 6.0]).show(ui, |ui| self.inputs_ui(ui)).inner;
            if let Some(failure) = failure {
                ui.label(widgets::marked(
                    ui,
                    theme::Icon::CircleX,
                    theme::colours(ui).error,
                    &failure.to_string(),
                ));
            }
            ui.add_space(8.0);
            ui.horizontal(|ui| self.buttons_ui(ui, is_submitted, failure.is_none())).inner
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
        let name = ui
            .add_sized([INPUT_WIDTH, 20.0], name)
            .accessible_name("Name of the note")
            .on_hover_text("Shown in place of the field's own name");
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
                widgets::choice(ui, "Type of the note", &mut note.scalar, types);
                let read = || {
                    let (note, span) = (note.clone(), self.span.clone());
                    move |_: &_| Ok(span.and_then(|span| note.value_at(&span)))
                };
                if let Some(Ok(Some(value))) = self.value.get(ui.ctx(), note.scalar, read) {
                    ui.add(egui::Label::new(RichText::new(value.to_string()).monospace()).truncate());
                }
            });
            ui.end_row();
        }
        ui.label("Comment");
        ui.add(TextEdit::multiline(&mut note.comment).desired_rows(4).desired_width(INPUT_WIDTH))
            .accessible_name("Comment of the note")
            .on_hover_text("What you found, and the evidence");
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
        let delete = Button::new("Delete the note").min_size([0.0, 24.0].into());
        if !self.is_new && widgets::button(ui, can_save, delete, "This cannot be undone") {
            return Some(Outcome::Delete(self.note.id.clone()));
        }
        let save = widgets::main_button(ui, "Save");
        let is_clicked = widgets::right_to_left(ui, |ui| {
            widgets::button(ui, can_save, save, &widgets::native_keys(ui, "Save the note (Ctrl+Enter)"))
        });
        (is_clicked || (is_submitted && can_save)).then(|| Outcome::Save(Box::new(self.note.clone())))
    }
}
