//! What opens over the panes.

mod export;
mod help;
mod quick_open;

use std::path::PathBuf;

use super::preferences::Preferences;
use super::session::Session;
use super::task::Task;
use super::{Action, Cx, widgets};
use crate::library::Node;

enum Dialog {
    QuickOpen(quick_open::QuickOpen),
    Export(Box<export::ExportDialog>),
    Help,
    About,
}

#[derive(Default)]
pub struct Dialogs {
    open: Option<Dialog>,
    /// The system's file chooser, which blocks the thread that shows it.
    choosing: Option<Task<Vec<PathBuf>>>,
}

impl Dialogs {
    pub fn choose_files(&mut self, ctx: &egui::Context) {
        self.choosing =
            Some(Task::spawn(ctx, |_| Ok(rfd::FileDialog::new().pick_files().unwrap_or_default())));
    }

    pub fn choose_folder(&mut self, ctx: &egui::Context) {
        self.choosing =
            Some(Task::spawn(ctx, |_| Ok(rfd::FileDialog::new().pick_folders().unwrap_or_default())));
    }

    pub fn show_quick_open(&mut self) {
        self.show(Dialog::QuickOpen(quick_open::QuickOpen::default()));
    }

    pub fn show_help(&mut self) {
        self.show(Dialog::Help);
    }

    pub fn show_about(&mut self) {
        self.show(Dialog::About);
    }

    pub fn start_export(&mut self, nodes: Vec<Node>, session: &Session, preferences: &Preferences) {
        if !nodes.is_empty() {
            self.show(Dialog::Export(Box::new(export::ExportDialog::new(nodes, session, preferences))));
        }
    }

    /// An export is never pushed aside, since closing it would cancel it.
    fn show(&mut self, dialog: Dialog) {
        if !matches!(self.open, Some(Dialog::Export(_))) {
            self.open = Some(dialog);
        }
    }

    pub fn ui(&mut self, ctx: &egui::Context, preferences: &mut Preferences, cx: &mut Cx) {
        if let Some(Ok(paths)) = Task::finish(&mut self.choosing) {
            cx.act(Action::Open(paths));
        }
        let Some(dialog) = &mut self.open else { return };
        let id = egui::Id::unique(("dialog", std::mem::discriminant(dialog)));
        let shown = widgets::dialog(ctx, id).show(ctx, |ui| match dialog {
            Dialog::QuickOpen(quick_open) => quick_open.ui(ui, cx),
            Dialog::Export(export) => export.ui(ui, preferences, cx),
            Dialog::Help => help::keys_ui(ui),
            Dialog::About => help::about_ui(ui),
        });
        let is_busy = matches!(dialog, Dialog::Export(export) if export.is_running());
        if shown.should_close() && !is_busy {
            self.open = None;
        }
    }
}
