//! What opens over the panes.

mod browser;
mod chooser;
mod export;
mod help;
mod quick_open;
mod report;

pub use chooser::{Answer, Question, Wanted};

use super::preferences::Preferences;
use super::session::Session;
use super::{Action, Cx, widgets};
use crate::library::Node;

enum Dialog {
    QuickOpen(quick_open::QuickOpen),
    Export(Box<export::ExportDialog>),
    Report(report::ReportDialog),
    Keys,
    About,
}

#[derive(Default)]
pub struct Dialogs {
    open: Option<Dialog>,
    pub chooser: chooser::Chooser,
    /// Files and folders to open.
    opening: Answer,
}

impl Dialogs {
    pub fn choose_files(&mut self, ctx: &egui::Context) {
        self.chooser.ask(ctx, self.opening.to("Open files", Wanted::Files));
    }

    pub fn choose_folder(&mut self, ctx: &egui::Context) {
        self.chooser.ask(ctx, self.opening.to("Open a folder", Wanted::Folder));
    }

    pub fn show_quick_open(&mut self) {
        self.show(Dialog::QuickOpen(quick_open::QuickOpen::default()));
    }

    pub fn show_keys(&mut self) {
        self.show(Dialog::Keys);
    }

    pub fn start_report(&mut self, viewed: &Node) {
        self.show(Dialog::Report(report::ReportDialog::new(viewed)));
    }

    pub fn show_about(&mut self) {
        self.show(Dialog::About);
    }

    pub fn start_export(
        &mut self,
        nodes: Vec<Node>,
        seen: crate::export::Seen,
        session: &Session,
        preferences: &Preferences,
    ) {
        if !nodes.is_empty() {
            self.show(Dialog::Export(Box::new(
                export::ExportDialog::new(nodes, session, preferences).seeing(seen),
            )));
        }
    }

    /// An export is never pushed aside, since closing it would cancel it.
    fn show(&mut self, dialog: Dialog) {
        if !matches!(self.open, Some(Dialog::Export(_))) {
            self.open = Some(dialog);
        }
    }

    pub fn ui(&mut self, ctx: &egui::Context, preferences: &mut Preferences, cx: &mut Cx) {
        let viewed = cx.node().and_then(|node| node.lineage().find_map(Node::path));
        self.chooser.ui(ctx, viewed.and_then(std::path::Path::parent));
        cx.actions.extend(Some(self.opening.take_all()).filter(|paths| !paths.is_empty()).map(Action::Open));
        let Some(dialog) = self.open.as_mut().filter(|_| !self.chooser.is_showing()) else { return };
        let id = egui::Id::unique(("dialog", std::mem::discriminant(dialog)));
        let shown = widgets::dialog(ctx, id).show(ctx, |ui| match dialog {
            Dialog::QuickOpen(quick_open) => quick_open.ui(ui, cx),
            Dialog::Export(export) => export.ui(ui, preferences, cx),
            Dialog::Report(report) => report.ui(ui, cx),
            Dialog::Keys => help::keys_ui(ui),
            Dialog::About => help::about_ui(ui),
        });
        let is_busy = matches!(dialog, Dialog::Export(export) if export.is_running());
        if shown.should_close() && !is_busy {
            self.open = None;
        }
    }
}
