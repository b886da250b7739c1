//! A path's height and speed over time.

use std::ops::RangeInclusive;

use egui::{Align2, Pos2, Sense, Shape, Ui, lerp, pos2, remap_clamp, vec2};
use glam::Mat4;

use super::card::rounded;
use crate::asset::scene::{Curve, Up, is_placeable};
use crate::ui::{theme, widgets};

const SAMPLES: usize = 400;
const HEIGHT: f32 = 50.0;
const LEGEND_WIDTH: f32 = 175.0;
/// Of the bit of line beside a name.
const SAMPLE_WIDTH: f32 = 10.0;

/// Sampled at even times.
pub struct Profile {
    heights: Vec<f32>,
    /// In units for each second of playback.
    speeds: Vec<f32>,
    pub length: f32,
}

impl Profile {
    pub fn of(curve: &Curve, world_from_curve: Mat4, up: Up) -> Option<Self> {
        let times = curve.times()?;
        let position = |share: f32| {
            let (position, _) = curve.travel(lerp(times.clone(), share.clamp(0.0, 1.0)), up)?;
            Some(world_from_curve.transform_point3(position)).filter(|it| is_placeable(*it))
        };
        let positions: Vec<_> = (0..=SAMPLES).map(|step| position(step as f32 / SAMPLES as f32)).collect();
        let step =
            |pair: &[Option<glam::Vec3>]| pair[0].zip(pair[1]).map_or(0.0, |(from, to)| from.distance(to));
        let steps: Vec<_> = positions.windows(2).map(step).collect();
        let per_second = curve.time_per_second * SAMPLES as f32 / (times.end() - times.start());
        Some(Self {
            heights: positions.iter().map(|it| it.unwrap_or_default().dot(up.axis())).collect(),
            speeds: steps.iter().map(|step| step * per_second).collect(),
            length: steps.iter().sum(),
        })
    }

    /// Gives the time that the user dragged to.
    pub fn ui(&self, ui: &mut Ui, times: &RangeInclusive<f32>, time: f32) -> Option<f32> {
        let (room, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click_and_drag());
        let response = response
            .accessible_name("Height and speed over time")
            .on_hover_text("Height is solid, and speed dashed. Drag to scrub.");
        let room = room.shrink2(vec2(8.0, 0.0)).with_max_y(room.bottom() - 5.0);
        let (legend, chart) = room.split_left_right_at_x(room.left() + LEGEND_WIDTH);
        let (colours, painter) = (theme::colours(ui), ui.painter());
        painter.rect_filled(chart, 4.0, colours.well);
        let chart = chart.shrink(4.0);
        let share = remap_clamp(time, times.clone(), 0.0..=1.0);
        painter.vline(lerp(chart.x_range(), share), chart.y_range().expand(4.0), (1.0, colours.weak));

        let (upper, lower) = legend.split_top_bottom_at_fraction(0.5);
        let series = [
            ("height", "", &self.heights, colours.nth(0), upper),
            ("speed", "/s", &self.speeds, colours.nth(4), lower),
        ];
        for (name, unit, values, colour, label) in series {
            let (low, high) =
                values.iter().fold((f32::MAX, f32::MIN), |(low, high), it| (low.min(*it), high.max(*it)));
            let now = values[((values.len() - 1) as f32 * share).round() as usize];
            // Speed counts from zero, so that a steady one is not blown up into noise.
            let floor = if unit.is_empty() { low } else { 0.0 };
            let line = |points: &[Pos2]| match unit {
                "" => painter.extend([Shape::line(points.to_vec(), (1.4, colour))]),
                _ => painter.extend(Shape::dashed_line(points, (1.4, colour), 4.0, 2.0)),
            };
            let place = |share: f32, value: f32| {
                // A level flight is drawn through the middle, and not along the edge or as magnified noise.
                let is_level = high - floor <= high.abs() * 1e-5;
                let height = if is_level { 0.5 } else { (value - floor) / (high - floor) };
                let height = if height.is_finite() { height } else { 0.0 };
                pos2(lerp(chart.x_range(), share), lerp(chart.bottom()..=chart.top(), height))
            };
            let shares = (0..values.len()).map(|step| step as f32 / (values.len() - 1) as f32);
            line(&shares.zip(values).map(|(share, value)| place(share, *value)).collect::<Vec<_>>());
            painter.circle_filled(place(share, now), 3.0, colour);
            line(&[label.left_center(), label.left_center() + vec2(SAMPLE_WIDTH, 0.0)]);
            let label = label.with_min_x(label.left() + SAMPLE_WIDTH + 4.0);
            let text = format!("{name} {}{unit}", rounded(now));
            widgets::paint_text(painter, label, Align2::LEFT_CENTER, &text, theme::SMALL, colour);
            let decimals = usize::from(low.abs().max(high.abs()) < 100.0);
            let range = format!("{low:.decimals$} to {high:.decimals$}");
            let room = label.with_min_x(label.center().x).with_max_x(label.right() - 6.0);
            widgets::paint_text(painter, room, Align2::RIGHT_CENTER, &range, theme::SMALL, colours.weak);
        }
        response.interact_pointer_pos().map(|pointer| remap_clamp(pointer.x, chart.x_range(), times.clone()))
    }
}
