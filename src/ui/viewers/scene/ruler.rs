//! Measuring between two points of a scene.

use egui::{Align2, Rect, Shape, Ui, vec2};
use glam::Vec3;

use super::card::{rounded, triple};
use crate::render::Shot;
use crate::ui::theme;
use crate::ui::viewers::remark::remark_ui;

#[derive(Default)]
pub struct Ruler {
    /// Whether clicks measure instead of picking.
    pub is_on: bool,
    /// Up to two.
    ends: Vec<Vec3>,
}

impl Ruler {
    /// A third point starts a new measurement.
    pub fn add(&mut self, point: Vec3) {
        if self.ends.len() == 2 {
            self.ends.clear();
        }
        self.ends.push(point);
    }

    pub fn remark(&self) -> Option<String> {
        self.is_on.then(|| match self.ends[..] {
            [from, to] => {
                format!("Distance {} · along the axes {}", rounded(from.distance(to)), triple(to - from))
            }
            [from] => format!("Measuring from {}: click the second point", triple(from)),
            _ => "Measuring: click the first point".to_owned(),
        })
    }

    /// Until the second point is clicked, the line ends at what is `pointed` at.
    pub fn paint(&self, ui: &Ui, rect: Rect, shot: &Shot, pointed: Option<Vec3>) -> Option<()> {
        let from = *self.ends.first().filter(|_| self.is_on)?;
        let to = self.ends.get(1).copied().or(pointed).unwrap_or(from);
        let on_screen =
            |point| shot.project(point).map(|it| rect.min + vec2(it.x, it.y) / shot.view.px_per_point);
        let (ends, colours, painter) =
            ([on_screen(from)?, on_screen(to)?], theme::colours(ui), ui.painter_at(rect));
        for (width, colour) in [(4.0, colours.on_highlight), (2.0, colours.highlight)] {
            painter.line_segment(ends, (width, colour));
            painter.extend(ends.map(|end| Shape::circle_filled(end, width / 2.0 + 2.5, colour)));
        }
        let label = Rect::from_center_size(ends[0].lerp(ends[1], 0.5) - vec2(0.0, 16.0), vec2(120.0, 24.0));
        if from != to && rect.contains_rect(label) {
            remark_ui(ui, label, Align2::CENTER_CENTER, None, &rounded(from.distance(to)));
        }
        Some(())
    }
}
