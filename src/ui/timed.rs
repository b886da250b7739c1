//! The window, for a benchmark to drive.

use std::path::PathBuf;

use super::app::App;
use super::task;

/// The whole application, and whether it has come to rest.
pub struct Window(App);

impl Window {
    /// Opens at `address`, keeping settings in `data_folder`.
    pub fn new(ctx: &egui::Context, data_folder: PathBuf, address: &str) -> Self {
        Self(App::new(ctx, Some(data_folder), &[address.to_owned()]))
    }

    /// What the address bar holds, once something is shown.
    pub fn address(&self) -> Option<String> {
        self.0.session.address().map(ToString::to_string)
    }

    /// Whether any background work is left.
    pub fn is_working(&self, ctx: &egui::Context) -> bool {
        self.0.session.waiting().is_some() || task::any_running(ctx)
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        self.0.ui(ui, frame);
    }
}
