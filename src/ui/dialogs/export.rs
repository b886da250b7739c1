//! Choosing what to export and where, and how it went.

use crate::library::Node;
use crate::ui::{Cx, preferences::Preferences, session::Session};
pub struct ExportDialog;
impl ExportDialog {
    pub fn new(_: Vec<Node>, _: &Session, _: &Preferences) -> Self {
        Self
    }
    pub fn is_running(&self) -> bool {
        false
    }
    pub fn ui(&mut self, _: &mut egui::Ui, _: &mut Preferences, _: &mut Cx) {}
}
