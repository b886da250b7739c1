//! Stepping through a selection that lies in several ranges.

use std::ops::Range;

use egui::{Key, Ui};

use crate::bytes::Ranges;
use crate::ui::theme::Icon;
use crate::ui::widgets;

#[derive(Default)]
pub struct Stepper {
    selected: Ranges,
    /// The number of the range that has been stepped to.
    position: Option<usize>,
}

impl Stepper {
    pub fn current(&self) -> Option<Range<u64>> {
        self.selected.iter().nth(self.position?)
    }

    /// Gives the offset to scroll to, when the user steps.
    pub fn ui(&mut self, ui: &mut Ui, selected: &Ranges) -> Option<u64> {
        if self.selected != *selected {
            *self = Self { selected: selected.clone(), position: None };
        }
        let count = Some(selected.iter().len()).filter(|count| *count > 1)?;
        let before = self.position;
        let panel =
            egui::Panel::bottom(ui.scope_id().with("ranges")).frame(egui::Frame::NONE).resizable(false);
        panel.show(ui, |ui| {
            widgets::toolbar(ui, |ui| {
                let steps = [
                    (Icon::ChevronLeft, "Previous range ([)", Key::OpenBracket, count - 1),
                    (Icon::ChevronRight, "Next range (])", Key::CloseBracket, 1),
                ];
                for (icon, label, key, by) in steps {
                    if widgets::icon_button(ui, icon, label).clicked() || widgets::viewer_key(ui, key) {
                        self.position =
                            Some(self.position.map_or(if by == 1 { 0 } else { by }, |it| (it + by) % count));
                    }
                }
                ui.weak(match self.position.zip(self.current()) {
                    Some((position, range)) => format!(
                        "Range {} of {count}: {:#X}, {}",
                        position + 1,
                        range.start,
                        widgets::count(range.end - range.start, "byte")
                    ),
                    None => format!("{} in {count} ranges", widgets::count(selected.count(), "byte")),
                });
            })
        });
        self.current().filter(|_| self.position != before).map(|range| range.start)
    }
}
