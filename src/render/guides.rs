//! The grid, the axis gizmo and the labels: aids that are laid out anew for each camera.

use glam::{Vec2, Vec3};

use super::letters::{self, Text};
use super::wires::Strokes;
use super::{Aid, Shot};
use crate::asset::Rgba;
use crate::asset::scene::Form;

/// The name and colour of each axis.
pub const AXES: [(&str, Rgba); 3] =
    [("X", [0xEE, 0x55, 0x5F, 0xFF]), ("Y", [0x62, 0xB8, 0x3E, 0xFF]), ("Z", [0x4C, 0x90, 0xF5, 0xFF])];
const LABEL_GROUND: Rgba = [0x12, 0x15, 0x1C, 0xC4];
const LABEL_CHARACTERS: usize = 32;
const MOST_LABELS: usize = 80;
/// Cells from the middle of the grid to its faded edge.
const GRID_CELLS: i32 = 14;
const NEAREST: f32 = 1.0;

#[derive(Default)]
pub struct Guides {
    /// In the scene.
    pub grid: Strokes,
    /// In pixels, over everything.
    pub flat: Strokes,
    pub texts: Vec<Text>,
}

impl Guides {
    pub fn of(shot: &Shot) -> Self {
        let mut guides = Self::default();
        if shot.view.draws(Aid::Grid) {
            guides.add_grid(shot);
        }
        for label in labels(shot) {
            guides.add_pill(shot, label.centre, label.half_size, LABEL_GROUND);
            let colour = label.colour.map(|channel| channel / 2 + 128);
            guides.texts.push(Text { text: label.text, centre: label.centre.extend(NEAREST), colour });
        }
        if shot.view.draws(Aid::Axes) {
            guides.add_gizmo(shot);
        }
        guides
    }

    /// A ground for text.
    fn add_pill(&mut self, shot: &Shot, centre: Vec2, half_size: Vec2, colour: Rgba) {
        let reach = Vec2::X * (half_size.x - half_size.y);
        let ends = [centre - reach, centre + reach].map(|end| end.extend(NEAREST));
        self.flat.line(ends, colour, half_size.y * 2.0 / shot.view.px_per_point);
    }

    /// The grid lies on the ground, or over everything for a camera that looks along an axis.
    fn add_grid(&mut self, shot: &Shot) {
        let camera = &shot.view.camera;
        let back = shot.world_from_view.z_axis.abs();
        let faces_camera = camera.is_along_axis();
        let normal = if faces_camera { back } else { shot.prepared.scene.up.axis() }.max_position();
        let height = if faces_camera { 0.0 } else { camera.eye[normal].abs() };
        let step = round_step(camera.distance().max(height) * camera.slope() / 4.5);
        let mut middle = (camera.target / step).round();
        let in_front = (camera.eye + shot.world_from_view.z_axis * shot.reach * 0.9) / step;
        middle[normal] = if faces_camera { in_front[normal] } else { 0.0 };
        let mut taken = Vec::new();
        for (along, across) in [((normal + 1) % 3, (normal + 2) % 3), ((normal + 2) % 3, (normal + 1) % 3)] {
            let node = |forward: i32, sideways: i32| {
                (middle + Vec3::AXES[along] * forward as f32 + Vec3::AXES[across] * sideways as f32) * step
            };
            let fade = |forward: f32, sideways: f32| {
                let out = if faces_camera { 0.0 } else { forward.hypot(sideways) / GRID_CELLS as f32 };
                (1.0 - out * out).max(0.0)
            };
            let cells = if faces_camera { GRID_CELLS * 2 } else { GRID_CELLS };
            for sideways in -cells..=cells {
                let is_axis = middle[across] == -sideways as f32;
                let (colour, width) = if is_axis { (AXES[along].1, 1.5) } else { (shot.ink(0x2C), 1.0) };
                for forward in -cells..cells {
                    let colour = faded(colour, fade(forward as f32 + 0.5, sideways as f32));
                    self.grid.line([node(forward, sideways), node(forward + 1, sideways)], colour, width);
                }
            }
            // Numbers follow the axis itself while it is near, and otherwise the middle line.
            let row = if middle[across].abs() <= 4.0 { -middle[across] as i32 } else { 0 };
            for forward in (0..=cells).flat_map(|it| [it, -it]) {
                let (position, strength) = (node(forward, row), fade(forward as f32, row as f32));
                let decimals = (-step.log10()).ceil().max(0.0) as usize;
                let text = format!("{:.decimals$}", position[along] + 0.0);
                let Some(centre) = shot.project(position).filter(|_| strength > 0.3) else { continue };
                let half_size = letters::size(&text, shot.view.px_per_point) * Vec2::new(0.7, 0.5);
                // Beside a steep line, and below a level one.
                let slant =
                    shot.project(node(forward + 1, row)).map_or(Vec3::X, |next| (next - centre).abs());
                let aside = if slant.y > slant.x { Vec2::X } else { Vec2::Y };
                let centre = centre + (aside * (half_size + 2.0 * shot.view.px_per_point)).extend(0.0);
                if claim(&mut taken, centre.truncate(), half_size) {
                    if faces_camera {
                        self.add_pill(shot, centre.truncate(), half_size, faded(shot.paper(), 0.85));
                    }
                    self.texts.push(Text { text, centre, colour: faded(AXES[along].1, strength.sqrt()) });
                }
            }
        }
    }

    fn add_gizmo(&mut self, shot: &Shot) {
        let hub = gizmo_hub(shot).extend(NEAREST);
        self.flat.line([hub; 2], shot.ink(0x18), 72.0);
        let tips = gizmo_tips(shot);
        for (order, (direction, tip)) in tips.into_iter().enumerate() {
            let (name, colour) = AXES[direction.abs().max_position()];
            let is_covered =
                tips[order + 1..].iter().any(|it| it.1.distance(tip) < 9.0 * shot.view.px_per_point);
            let tip = tip.extend(NEAREST);
            if direction.element_sum() < 0.0 {
                self.flat.line([tip; 2], faded(colour, 0.6), 10.0);
                continue;
            }
            self.flat.line([hub, tip], colour, 2.0);
            self.flat.line([tip; 2], colour, 15.0);
            if !is_covered {
                self.texts.push(Text {
                    text: name.to_owned(),
                    centre: tip,
                    colour: [0x0A, 0x0C, 0x10, 0xFF],
                });
            }
        }
    }
}

fn gizmo_hub(shot: &Shot) -> Vec2 {
    Vec2::X * shot.size_px.x + Vec2::new(-44.0, 44.0) * shot.view.px_per_point
}

/// Each of the six directions, and the pixel where the gizmo shows it, furthest first.
pub fn gizmo_tips(shot: &Shot) -> [(Vec3, Vec2); 6] {
    let mut directions = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z];
    let seen = |direction: Vec3| shot.view_from_world.transform_vector3(direction);
    directions.sort_by(|a, b| seen(*a).z.total_cmp(&seen(*b).z));
    let arm = Vec2::new(26.0, -26.0) * shot.view.px_per_point;
    directions.map(|direction| (direction, gizmo_hub(shot) + seen(direction).truncate() * arm))
}

pub struct Label {
    pub object: usize,
    pub anchor: Vec3,
    text: String,
    colour: Rgba,
    centre: Vec2,
    half_size: Vec2,
}

impl Label {
    pub fn covers(&self, pixel: Vec2) -> bool {
        (pixel - self.centre).abs().cmple(self.half_size).all()
    }
}

/// The names of markers, above them. Where two would overlap, the nearer stays.
pub fn labels(shot: &Shot) -> Vec<Label> {
    let scale = shot.view.px_per_point;
    let label = |(index, object, world_from_object): (usize, &crate::asset::scene::Object, glam::Mat4)| {
        let Form::Marker(marker) = &object.form else { return None };
        let bounds = shot.prepared.measures[index].bounds.filter(|_| marker.is_labelled)?;
        let anchor = world_from_object.transform_point3(bounds.centre());
        let at = shot
            .project(anchor)
            .filter(|it| it.truncate().clamp(Vec2::ZERO, shot.size_px) == it.truncate())?;
        let corners = bounds.corners(world_from_object).into_iter().filter_map(|it| shot.project(it));
        let top = corners.fold(at.y, |top, corner| top.min(corner.y)).max(at.y - 40.0 * scale);
        let text: String = object.name.chars().take(LABEL_CHARACTERS).collect();
        let half_size = letters::size(&text, scale) / 2.0 + Vec2::new(6.0, 1.5) * scale;
        let centre = Vec2::new(at.x, top - 14.0 * scale).round();
        Some((at.z, Label { object: index, anchor, text, colour: marker.colour, centre, half_size }))
    };
    let mut all: Vec<_> =
        shot.placed().take_while(|_| shot.view.draws(Aid::Labels)).filter_map(label).collect();
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut taken = Vec::new();
    let all = all.into_iter().map(|(_, label)| label);
    all.filter(|label| claim(&mut taken, label.centre, label.half_size + scale)).take(MOST_LABELS).collect()
}

/// Takes a rectangle of the picture, if it is still free.
fn claim(taken: &mut Vec<(Vec2, Vec2)>, centre: Vec2, half_size: Vec2) -> bool {
    let is_free = taken.iter().all(|(other, size)| (centre - *other).abs().cmpge(half_size + *size).any());
    if is_free {
        taken.push((centre, half_size));
    }
    is_free
}

/// The least of 1, 2 or 5 times a power of ten that is at least this large.
fn round_step(least: f32) -> f32 {
    let power = 10_f32.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|it| it * power).find(|step| *step >= least).unwrap_or(power * 10.0)
}

fn faded([red, green, blue, alpha]: Rgba, strength: f32) -> Rgba {
    [red, green, blue, (f32::from(alpha) * strength) as u8]
}
