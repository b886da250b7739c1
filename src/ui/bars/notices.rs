//! Messages that float over the corner of the window.

use std::time::{Duration, Instant};

use egui::{Align2, Area, Frame, Label, Order, vec2};

use crate::bytes::Severity;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets;

/// Warnings and errors stay until they are dismissed.
const NOTE_LIFETIME: Duration = Duration::from_secs(4);
const MOST_SHOWN: usize = 4;

pub struct Notice {
    severity: Severity,
    pub message: String,
    since: Instant,
}

#[derive(Default)]
pub struct Notices(pub Vec<Notice>);

impl Notices {
    pub fn add(&mut self, severity: Severity, message: String) {
        self.0.retain(|notice| notice.message != message);
        self.0.push(Notice { severity, message, since: Instant::now() });
        self.0.drain(..self.0.len().saturating_sub(MOST_SHOWN));
    }

    pub fn ui(&mut self, ctx: &egui::Context) {
        self.0.retain(|notice| {
            let left = NOTE_LIFETIME.checked_sub(notice.since.elapsed());
            left.inspect(|left| ctx.request_repaint_after(*left)).is_some()
                || notice.severity != Severity::Note
        });
        if self.0.is_empty() {
            return;
        }
        let area = Area::new(egui::Id::unique("notices")).order(Order::Foreground);
        area.anchor(Align2::RIGHT_BOTTOM, vec2(-12.0, -34.0)).show(ctx, |ui| {
            ui.set_width(360.0);
            self.0.retain(|notice| {
                let colour = theme::colours(ui).of_severity(notice.severity);
                let frame = Frame::popup(ui.style()).stroke((1.0, colour)).inner_margin(8);
                let shown = frame.show(ui, |ui| {
                    ui.horizontal_top(|ui| {
                        ui.colored_label(colour, theme::severity_icon(notice.severity).unicode().to_string());
                        ui.vertical(|ui| {
                            ui.set_width(290.0);
                            ui.add(Label::new(&notice.message).wrap().selectable(true));
                        });
                        !widgets::icon_button(ui, Icon::X, "Dismiss").clicked()
                    })
                });
                shown.inner.inner
            });
        });
    }
}
