//! A line of text laid over a picture.

use egui::text::LayoutJob;
use egui::{Align2, Rect, Sense, TextFormat, Ui, vec2};

use crate::bytes::Severity;
use crate::ui::theme;

const FONT: egui::FontId = egui::FontId::proportional(12.0);
const PADDING: egui::Vec2 = vec2(6.0, 3.0);

/// Lets the pointer through to the picture. Gives the room that it took.
pub fn remark_ui(ui: &Ui, room: Rect, align: Align2, severity: Option<Severity>, text: &str) -> Rect {
    let (colours, painter) = (theme::colours(ui), ui.painter_at(room));
    let mut job = LayoutJob::default();
    if let Some(severity) = severity {
        let icon = format!("{} ", theme::severity_icon(severity).unicode());
        job.append(&icon, 0.0, TextFormat::simple(FONT, colours.of_severity(severity)));
    }
    job.append(text, 0.0, TextFormat::simple(FONT, colours.text));
    job.wrap.max_width = room.width() - 2.0 * PADDING.x;
    job.wrap.max_rows = ((room.height() / FONT.size / 1.25) as usize).max(1);
    let galley = painter.layout_job(job);
    let place = align.align_size_within_rect(galley.size() + 2.0 * PADDING, room);
    painter.rect_filled(place, 4.0, colours.panel.gamma_multiply(0.92));
    painter.galley(place.min + PADDING, galley, colours.text);
    ui.interact(place, ui.make_persistent_id(text), Sense::hover())
        .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, text));
    place
}
