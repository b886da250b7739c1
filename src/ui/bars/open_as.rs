//! The menu that overrules a file's format.

use egui::{ScrollArea, Ui};

use crate::library::Node;
use crate::ui::{Action, Cx};

/// It is disabled without a `file`.
pub fn open_as_ui(ui: &mut Ui, file: Option<&Node>, cx: &mut Cx) {
    ui.add_enabled_ui(file.is_some(), |ui| {
        ui.menu_button("Open as…", |ui| {
            let Some(file) = file else { return };
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            let chosen = file.chosen_format();
            let mut entry_ui = |ui: &mut Ui, id: Option<&str>, title: &str| {
                if ui.selectable_label(chosen.as_deref() == id, title).clicked() {
                    cx.act(Action::OpenAs(file.address().clone(), id.map(str::to_owned)));
                }
            };
            ui.weak(file.name());
            entry_ui(ui, None, "Automatic");
            ui.separator();
            let mut formats = file.library().formats();
            formats.sort_by_key(|(_, title)| title.to_lowercase());
            let height = ui.ctx().content_rect().height() * 0.75;
            ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
            ScrollArea::vertical().min_scrolled_height(height).max_height(height).show(ui, |ui| {
                formats.into_iter().for_each(|(id, title)| entry_ui(ui, Some(&id), &title));
            });
        });
    });
}
