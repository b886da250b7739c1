//! What recorded flights, splines and keyframed motion share: a curve through stored points.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;
use smallvec::SmallVec;

use crate::asset::scene::{Curve, CurvePoint, Pose};
use crate::asset::{Coordinate, Handle, Origin, Provenance};
use crate::bytes::{Ranges, Span, Trail};

const PATH_COLOUR: [u8; 4] = [255, 196, 40, 255];

/// A stored point, and the records that make it, the most telling first.
#[derive(Clone)]
pub struct Key {
    pub pose: Pose,
    /// Heading, pitch and roll, where the rotation is stored so.
    pub angles: Option<[f32; 3]>,
    pub records: SmallVec<[Span; 1]>,
    /// Where X, Y and Z lie, from the start of the first record. A key of a spline may lack some.
    pub offsets: [Option<i32>; 3],
}

impl Key {
    /// For a record that has three floats at `start`.
    pub fn offsets_from(start: i32) -> [Option<i32>; 3] {
        [0, 4, 8].map(|offset| Some(start + offset))
    }
}

pub struct Path {
    pub keys: Vec<Key>,
    /// `None` for straight lines between the keys.
    pub line: Option<Vec<Pose>>,
    pub time_unit: &'static str,
    pub time_per_second: f32,
}

impl Path {
    pub fn into_curve(self) -> Curve {
        let line = self.line.unwrap_or_else(|| self.keys.iter().map(|key| key.pose).collect());

        Curve {
            colour: PATH_COLOUR,
            points: self
                .keys
                .iter()
                .map(|key| CurvePoint { pose: key.pose, handle_of: None, angles: key.angles })
                .collect(),
            source: Arc::new(Keys(self.keys)),
            line,
            time_unit: self.time_unit.into(),
            time_per_second: self.time_per_second,
        }
    }
}

struct Keys(Vec<Key>);

impl Provenance for Keys {
    fn origin(&self, point: usize) -> Option<Origin> {
        let Key { records, offsets, .. } = self.0.get(point)?;
        let (focus, others) = records.split_first()?;
        let stored = offsets.iter().zip(Vec3::AXES);
        let handle = Handle::new(
            focus,
            stored.filter_map(|(at, axis)| Some(Coordinate::new((*at)?.into(), axis).relative())),
        );
        Some(others.iter().fold(Origin::new(focus.clone()).moved_by(handle), |origin, other| {
            if other.layer == focus.layer {
                origin.and(other.range())
            } else {
                origin.also("key", other.clone())
            }
        }))
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let mut by_layer = HashMap::new();
        let mut is_selected = |record: &Span| {
            let ranges =
                by_layer.entry(record.layer.id()).or_insert_with(|| selected.seen_from(&record.layer));
            ranges.overlaps(record.range())
        };
        let touched = (0..).zip(&self.0).filter(|(_, key)| key.records.iter().any(&mut is_selected));
        touched.map(|(point, _)| point..point + 1).collect()
    }
}
