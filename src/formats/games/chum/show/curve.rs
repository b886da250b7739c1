//! A SPLINE as a smooth curve with its knots and handles.

use std::sync::Arc;

use glam::Vec3;

use super::piece::{Category, Piece};
use super::traced::{OWN, Parts, gathered};
use crate::asset::scene::{Curve, CurvePoint, Form, MarkerShape, Pose};
use crate::asset::{Coordinate, Handle, Origin, Provenance, Traced};
use crate::bytes::{Ranges, Trail};
use crate::formats::games::chum::records::bezier;
use crate::formats::games::chum::records::spline::{Section, Spline};
use crate::formats::games::chum::scope::Target;

const STEPS_PER_SECTION: u8 = 20;
/// The data gives no speed.
const TRAVEL_SECONDS: f32 = 12.0;

/// Time is distance along the curve, so travel is at a constant speed.
pub fn smooth(of: &Target, spline: &Arc<Spline>) -> Piece {
    let mut line: Vec<Pose> = Vec::new();
    // For each stored point, how far along it is first used, and the knot that it is a handle of.
    let mut uses = vec![None; spline.points.len()];
    for section in spline.sections.iter() {
        let start_time = line.last().map_or(0.0, |pose| pose.time);
        for position in positions_of(spline, section) {
            let time = line.last().map_or(0.0, |last| last.time + last.position.distance(position));
            if position.is_finite()
                && time.is_finite()
                && line.last().is_none_or(|last| last.position != position)
            {
                line.push(Pose { time, position, rotation: None });
            }
        }
        let end_time = line.last().map_or(0.0, |pose| pose.time);
        let [start, start_handle, end_handle, end] = section.controls;
        let roles = [
            (start, start_time, None),
            (end, end_time, None),
            (start_handle, start_time, Some(start)),
            (end_handle, end_time, Some(end)),
        ];
        for (index, time, knot) in roles {
            if let Some(known) = uses.get_mut(index) {
                known.get_or_insert((time, knot));
            }
        }
    }
    let kept: Arc<[usize]> =
        (0..spline.points.len()).filter(|index| spline.points[*index].is_some()).collect();
    let points = kept.iter().map(|&index| {
        let (time, knot) = uses[index].unwrap_or_default();
        let pose = Pose { time, position: spline.points[index].unwrap_or_default(), rotation: None };
        CurvePoint { pose, handle_of: knot.and_then(|knot| kept.binary_search(&knot).ok()), angles: None }
    });
    let points: Vec<_> = points.collect();
    let (stored, indices, shown) = (spline.clone(), kept.clone(), points.clone());
    let source = gathered(
        of,
        kept.len(),
        move |point| Parts::from_iter([(OWN, stored.points.span_of(indices[point]))]),
        move |point| {
            let CurvePoint { pose: Pose { position: Vec3 { x, y, z }, .. }, handle_of, .. } = shown[point];
            vec![(if handle_of.is_some() { "handle" } else { "knot" }, format!("{x:?}, {y:?}, {z:?}"))]
        },
    );
    let curve = Curve {
        colour: Category::Splines.colour(),
        points,
        source: Arc::new(Points(source)),
        time_unit: "units".into(),
        time_per_second: line.last().map_or(0.0, |pose| pose.time / TRAVEL_SECONDS).max(f32::EPSILON),
        line,
    };
    Piece::new(of, Category::Splines, Form::Curve(curve.into()))
}

/// Points that are three floats each, and so can be dragged.
struct Points(Traced);

impl Provenance for Points {
    fn origin(&self, point: usize) -> Option<Origin> {
        let origin = self.0.origin(point)?;
        let handle = Handle::new(&origin.focus, Coordinate::floats(0).map(Coordinate::relative));
        Some(origin.moved_by(handle))
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        self.0.elements(selected)
    }
}

/// A section whose control points are damaged falls back on its stored pieces.
fn positions_of(spline: &Spline, section: &Section) -> Vec<Vec3> {
    match spline.controls(section) {
        Some(controls) => (0..=STEPS_PER_SECTION)
            .map(|step| bezier(controls, f32::from(step) / f32::from(STEPS_PER_SECTION)))
            .collect(),
        None => section.pieces.as_flattened().to_vec(),
    }
}

pub fn stored_polyline(of: &Target, spline: &Spline) -> Piece {
    let pieces = spline.sections.iter().flat_map(|section| section.pieces.iter().copied());
    Piece {
        origin: Some(Origin::new(spline.sections.span.clone()).owned_by(of.address.clone())),
        ..Piece::marker(of, Category::Polyline, MarkerShape::Lines(pieces.collect()))
    }
}
