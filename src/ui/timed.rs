//! The window, for a benchmark to drive.

use std::path::PathBuf;

use super::app::App;
use super::session::Select;
use super::{launch, task};

/// The whole application, and whether it has come to rest.
pub struct Window(App);

impl Window {
    /// Opens at `address`, keeping settings in `data_folder`.
    pub fn new(ctx: &egui::Context, data_folder: PathBuf, address: &str) -> Self {
        Self(App::new(ctx, Some(data_folder), &[address.to_owned()]))
    }

    /// Runs the real window at `address`, inside whatever `wrap` puts around it.
    pub fn run<A: eframe::App>(
        data_folder: PathBuf,
        address: &str,
        wrap: impl FnOnce(Self) -> A,
    ) -> Result<(), String> {
        launch::run_wrapped(Some(data_folder), &[address.to_owned()], &[], None, |app| wrap(Self(app)))
            .map_err(|error| error.to_string())
    }

    /// What the address bar holds, once something is shown.
    pub fn address(&self) -> Option<String> {
        self.0.session.address().map(ToString::to_string)
    }

    /// Selects what an address names, without leaving the asset in the viewer.
    pub fn select(&mut self, ctx: &egui::Context, address: &str) {
        self.0.session.select(ctx, Select::Address(address.into()));
    }

    /// Differs for every set of edits, once the viewer has drawn it.
    pub fn drawn_revision(&self) -> Option<u64> {
        self.0.panes.viewer.viewer.as_ref().filter(|viewer| !viewer.is_loading())?;
        Some(self.0.session.view.as_ref()?.node.library().revision())
    }

    /// Differs for every set of edits or layouts, once the asset in view has been read with it.
    pub fn shown_revision(&self) -> Option<u64> {
        Some(self.0.session.view.as_ref()?.node.library().revision())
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

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        self.0.clear_color(visuals)
    }
}
