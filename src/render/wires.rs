//! Paths, markers, boxes and highlights as strokes.

use glam::{Mat4, Quat, Vec3};

use super::{Aid, Highlight, Shot};
use crate::asset::Rgba;
use crate::asset::scene::{Curve, Form, Marker, Purpose, Up, is_placeable};

pub const SELECTED: Rgba = [0xFF, 0xC8, 0x2E, 0xFF];
const WHITE: Rgba = [0xFF; 4];
const SHADOW: Rgba = [0x10, 0x12, 0x18, 0xFF];
const BOUNDS: Rgba = [0x6F, 0xD3, 0xFF, 0xB0];

/// Colours and widths that mark a selected wire, which may well be yellow itself.
const GLOW: [(Rgba, f32); 3] = [(SHADOW, 8.0), (SELECTED, 5.5), (WHITE, 1.8)];

const PATH_WIDTH: f32 = 3.0;
const ARROWS_PER_PATH: usize = 128;
/// Past so many elements, outlines and dots would only hide what they mark.
const OUTLINED_ELEMENTS: usize = 600;

#[derive(Clone, Copy)]
enum Nib {
    Line,
    /// At the start. If the end is elsewhere, the dot shrinks to keep clear of it.
    Dot,
    /// At the start, pointing to the end, and drawn only while that is far enough away on screen.
    Arrowhead,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Stroke {
    start: Vec3,
    end: Vec3,
    colour: Rgba,
    width_points: f32,
    nib: u32,
}

#[derive(Default)]
pub struct Strokes(pub Vec<Stroke>);

impl Strokes {
    fn push(&mut self, nib: Nib, [start, end]: [Vec3; 2], colour: Rgba, width_points: f32) {
        if is_placeable(start) && is_placeable(end) {
            self.0.push(Stroke { start, end, colour, width_points, nib: nib as u32 });
        }
    }

    pub fn line(&mut self, ends: [Vec3; 2], colour: Rgba, width_points: f32) {
        self.push(Nib::Line, ends, colour, width_points);
    }

    /// A disc with a dark rim.
    fn dot(&mut self, at: Vec3, colour: Rgba, width_points: f32) {
        self.push(Nib::Dot, [at; 2], colour, width_points);
    }

    /// The scene's paths and markers. Unless its objects move, this does not depend on the camera or the time.
    pub fn of_scene(shot: &Shot) -> Self {
        let mut strokes = Self::default();
        for (_, object, world_from_object) in shot.placed() {
            match &object.form {
                Form::Curve(curve) => {
                    strokes.path(curve, world_from_object, curve.colour, PATH_WIDTH);
                    if shot.view.draws(Aid::Points) {
                        strokes.path_points(curve, world_from_object);
                    }
                }
                Form::Marker(marker) => strokes.marker(marker, world_from_object, marker.colour, 2.0),
                Form::Mesh(_) | Form::Empty => {}
            }
        }
        strokes
    }

    /// The box around each mesh in sight. A billboard's turns with the camera.
    pub fn of_bounds(shot: &Shot) -> Self {
        let mut strokes = Self::default();
        for (index, object, world_from_object) in shot.placed().take_while(|_| shot.view.draws(Aid::Bounds)) {
            if let (Form::Mesh(_), Some(bounds)) = (&object.form, shot.prepared.measures[index].bounds)
                && shot.prepared.scene.purpose(object) != Purpose::Backdrop
                && shot.may_see(index, world_from_object)
            {
                bounds.edges(world_from_object).for_each(|edge| strokes.line(edge, BOUNDS, 1.0));
            }
        }
        strokes
    }

    fn path(&mut self, curve: &Curve, world_from_object: Mat4, colour: Rgba, width: f32) {
        for pair in curve.line.windows(2) {
            self.line(
                [pair[0], pair[1]].map(|it| world_from_object.transform_point3(it.position)),
                colour,
                width,
            );
        }
    }

    fn path_points(&mut self, curve: &Curve, world_from_object: Mat4) {
        let place = |position| world_from_object.transform_point3(position);
        let lighter = curve.colour.map(|channel| channel / 3 + 170);
        let knots: Vec<_> = curve
            .points
            .iter()
            .filter(|it| it.handle_of.is_none())
            .map(|it| place(it.pose.position))
            .collect();
        for point in &curve.points {
            if let Some(knot) = point.handle_of.and_then(|knot| curve.points.get(knot)) {
                let ends = [point, knot].map(|it| place(it.pose.position));
                self.line(ends, lighter, 1.0);
                self.push(Nib::Dot, ends, curve.colour, 7.0);
            }
        }
        for (index, knot) in knots.iter().enumerate() {
            let neighbour = knots.get(index + 1).unwrap_or(&knots[index.saturating_sub(1)]);
            self.push(Nib::Dot, [*knot, *neighbour], lighter, 8.5);
        }
        // Every second arrow reaches twice as far, every fourth four times, so they thin out with distance.
        let stride = curve.line.len().div_ceil(ARROWS_PER_PATH).max(1);
        for (number, pair) in (1_u32..).zip(curve.line.windows(2).step_by(stride)) {
            let (from, to) = (place(pair[0].position), place(pair[1].position));
            let (middle, reach) = (from.midpoint(to), (stride << number.trailing_zeros()) as f32);
            self.push(Nib::Arrowhead, [middle, middle + (to - from) * reach], curve.colour, 14.0);
        }
    }

    fn marker(&mut self, marker: &Marker, world_from_object: Mat4, colour: Rgba, width: f32) {
        let lines = marker.shape.lines();
        if lines.is_empty() {
            self.dot(world_from_object.w_axis.truncate(), colour, 7.0 + width);
        }
        for line in lines {
            self.line(line.map(|end| world_from_object.transform_point3(end)), colour, width);
        }
    }

    pub fn of_highlight(shot: &Shot, highlight: &Highlight) -> Self {
        let mut strokes = Self::default();
        let count = |of: fn(&super::selection::Marked) -> u64| {
            highlight.marked.iter().map(|(_, marked)| of(marked)).sum::<u64>() as usize
        };
        let outlines = count(|it| it.triangles.count()) <= OUTLINED_ELEMENTS;
        let dot_width = match count(|it| it.points.count()) {
            0..=8 => 11.0,
            9..=OUTLINED_ELEMENTS => 6.0,
            _ => 3.5,
        };
        for (object, marked, world_from_object) in highlight.placed(shot) {
            let place = |position| world_from_object.transform_point3(position);
            let form = &shot.prepared.scene.objects[object].form;
            match (form, shot.prepared.measures[object].bounds) {
                _ if !marked.is_whole => {}
                (Form::Curve(curve), _) => {
                    GLOW.into_iter()
                        .for_each(|(colour, width)| strokes.path(curve, world_from_object, colour, width));
                }
                (Form::Marker(marker), _) => {
                    GLOW.into_iter()
                        .for_each(|(colour, width)| strokes.marker(marker, world_from_object, colour, width));
                }
                (_, Some(bounds)) if highlight.marked.len() <= OUTLINED_ELEMENTS => {
                    bounds.edges(world_from_object).for_each(|edge| strokes.line(edge, SELECTED, 1.2));
                }
                _ => {}
            }
            for [a, b, c] in marked.triangle_corners(form).take_while(|_| outlines).map(|it| it.map(place)) {
                [[a, b], [b, c], [c, a]].into_iter().for_each(|edge| strokes.line(edge, SELECTED, 2.0));
            }
            marked.point_positions(form).for_each(|it| strokes.dot(place(it), SELECTED, dot_width));
        }
        if let Some((position, rotation)) = highlight.traveller {
            strokes.paper_plane(
                shot.prepared.scene.up,
                position,
                rotation,
                shot.units_per_point(position) * 20.0,
            );
        }
        strokes
    }

    /// Shows heading, pitch and roll at a glance.
    fn paper_plane(&mut self, up: Up, position: Vec3, rotation: Quat, size: f32) {
        let place = |right: f32, forward: f32, high: f32| {
            position + rotation * (Vec3::X * right + up.forward() * forward + up.axis() * high) * size
        };
        let (nose, tail) = (place(0.0, 1.2, 0.0), place(0.0, -0.4, 0.0));
        let tips = [place(-0.9, -0.8, 0.0), place(0.9, -0.8, 0.0), place(0.0, -0.8, 0.55)];
        for (colour, width) in [(SHADOW, 4.0), (WHITE, 2.0)] {
            let edges = tips.into_iter().flat_map(|tip| [[nose, tip], [tip, tail]]);
            edges.chain([[nose, tail]]).for_each(|edge| self.line(edge, colour, width));
        }
    }
}
