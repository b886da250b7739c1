//! The menus, back and forward, and the address.

use egui::{Button, Frame, Margin, Panel, TextEdit, Ui};

use crate::ui::command::Command;
use crate::ui::preferences::Preferences;
use crate::ui::theme::{self, Icon};
use crate::ui::workbench::Tool;
use crate::ui::{Action, Cx, editing, widgets};

#[derive(Default)]
pub struct MenuBar {
    /// What the user is typing as an address.
    draft: String,
    wants_focus: bool,
}

impl MenuBar {
    pub fn edit_address(&mut self) {
        self.wants_focus = true;
    }

    pub fn ui(&mut self, ui: &mut Ui, preferences: &Preferences, cx: &mut Cx) {
        let frame = Frame::new().fill(theme::colours(ui).chrome).inner_margin(Margin::symmetric(8, 5));
        Panel::top("menu").frame(frame).show_separator_line(false).show(ui, |ui| {
            egui::MenuBar::new().ui(ui, |ui| {
                ui.spacing_mut().button_padding.x = 6.0;
                ui.spacing_mut().item_spacing.x = 2.0;
                menus_ui(ui, preferences, cx);
                ui.add_space(10.0);
                for (command, icon, by) in
                    [(Command::Back, Icon::ArrowLeft, -1), (Command::Forward, Icon::ArrowRight, 1)]
                {
                    ui.add_enabled_ui(cx.session.can_step(by), |ui| command_icon_ui(ui, icon, command, cx));
                }
                widgets::right_to_left(ui, |ui| {
                    command_icon_ui(ui, Icon::Download, Command::Export, cx);
                    command_icon_ui(ui, Icon::Search, Command::QuickOpen, cx);
                    command_icon_ui(ui, Icon::Copy, Command::CopyAddress, cx);
                    editing::menus::badge_ui(ui, cx);
                    self.address_ui(ui, cx);
                });
            });
        });
    }

    fn address_ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let id = egui::Id::unique("address");
        if !ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id)) {
            self.draft = cx.session.address().map(ToString::to_string).unwrap_or_default();
        }
        let edit =
            TextEdit::singleline(&mut self.draft).id(id).font(theme::MONO).margin(Margin::symmetric(8, 3));
        let edit = edit.hint_text("Address of a file, asset, field or offset").desired_width(f32::INFINITY);
        let response = ui.add(edit).accessible_name("Address");
        let response = response.on_hover_text(format!(
            "The address of what is selected. Type another to go there ({})",
            Command::EditAddress.keys(ui.ctx())
        ));
        if std::mem::take(&mut self.wants_focus) {
            widgets::focus_and_select_all(&response, &self.draft);
        }
        if widgets::submitted(ui, &response) {
            cx.act(Action::Go(self.draft.trim().into()));
        }
    }
}

fn menus_ui(ui: &mut Ui, preferences: &Preferences, cx: &mut Cx) {
    ui.menu_button("File", |ui| {
        commands_ui(ui, &Command::FILE, preferences, cx);
        ui.add_enabled_ui(!preferences.recent.is_empty(), |ui| {
            ui.menu_button("Open recent", |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                for address in &preferences.recent {
                    if ui.button(address.as_str()).clicked() {
                        cx.act(Action::Go(address.clone()));
                    }
                }
            });
        });
        let file = cx.node().map(|node| node.archive().clone()).filter(|file| file.is_file());
        super::open_as_ui(ui, file.as_ref(), cx);
        ui.separator();
        commands_ui(ui, &Command::FILE_END, preferences, cx);
    });
    ui.menu_button("Edit", |ui| {
        commands_ui(ui, &Command::EDIT, preferences, cx);
        ui.separator();
        commands_ui(ui, &Command::EDIT_END, preferences, cx);
    });
    ui.menu_button("View", |ui| {
        commands_ui(ui, &Command::VIEW, preferences, cx);
        ui.separator();
        egui::gui_zoom::zoom_menu_buttons(ui);
    });
    ui.menu_button("Go", |ui| commands_ui(ui, &Command::GO, preferences, cx));
    ui.menu_button("Tools", |ui| {
        for &tool in Tool::ALL {
            let entry = Button::new(tool.title()).shortcut_text(tool.keys(ui.ctx()));
            if ui.add(entry).accessible_name(tool.title()).on_hover_text(tool.purpose()).clicked() {
                cx.act(Action::OpenTool(tool));
            }
        }
    });
    ui.menu_button("Help", |ui| commands_ui(ui, &Command::HELP, preferences, cx));
}

fn commands_ui(ui: &mut Ui, commands: &[Command], preferences: &Preferences, cx: &mut Cx) {
    for &command in commands {
        let is_current = command == Command::Theme(preferences.theme);
        let keys = if is_current { Icon::Check.unicode().to_string() } else { command.keys(ui.ctx()) };
        let is_possible = match command {
            Command::Undo => cx.session.editing.can_undo(),
            Command::Redo => cx.session.editing.can_redo(),
            _ => true,
        };
        if ui
            .add_enabled(is_possible, Button::new(command.label()).shortcut_text(keys))
            .accessible_name(command.label())
            .clicked()
        {
            cx.act(Action::Run(command));
        }
    }
}

fn command_icon_ui(ui: &mut Ui, icon: Icon, command: Command, cx: &mut Cx) {
    let label = format!("{} ({})", command.label().trim_end_matches('…'), command.keys(ui.ctx()));
    if widgets::icon_button(ui, icon, &label).clicked() {
        cx.act(Action::Run(command));
    }
}
