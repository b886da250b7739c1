//! `SPTH`: a path as Hermite splines, one track for each coordinate and angle.

use glam::Vec3;

use super::path::{Key, Path};
use super::rotation_of;
use crate::asset::scene::Pose;
use crate::bytes::cache::Weigh;
use crate::bytes::{Array, Reader, Result, Severity};
use crate::formats::games::pilotwings::container::form;
use crate::formats::games::pilotwings::container::form::{Stored, Tag};
use crate::formats::games::pilotwings::game::{Game, Handle, Parse};

pub const TRACKS: [&Tag; 6] = [b"SCPX", b"SCPY", b"SCPZ", b"SCPH", b"SCPP", b"SCPR"];
/// The game has room for 40.
const MOST_KEYS: usize = 4096;
const STEPS_BETWEEN_KEYS: u8 = 24;
/// In a key, after its time.
const VALUE_AT: i64 = 4;
const CHORD_TENSION: f32 = 5.12;
/// Playback takes a minute; the file does not say how long the trip is.
const PERCENT_PER_SECOND: f32 = 100.0 / 60.0;
pub const SKI_LIFT_USER_FILE: usize = 4;

/// Where the tangents come from. The code that follows a path decides that, not the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tangents {
    Eased,
    /// Along the neighbouring chords.
    Chord,
    /// The three angle tracks hold velocities instead.
    Velocity,
}

pub const TANGENTS: [(&str, &str, Tangents); 3] = [
    ("eased", "Eased", Tangents::Eased),
    ("chord", "Chord", Tangents::Chord),
    ("velocity", "Velocity", Tangents::Velocity),
];

/// Times, which never decrease, and values.
type Track = [(f32, f32)];

pub struct Spline(pub [Option<Array<(f32, f32)>>; TRACKS.len()]);

fn read_track(r: &mut Reader) -> Result<Array<(f32, f32)>> {
    let count = r.u32("key_count")? as usize;
    if count > MOST_KEYS {
        return Err(r.damaged("pw64.spline.key_count", format!("a track cannot have {count} keys")));
    }
    r.array("keys", count, 8, |r| Ok((r.f32(("time", "A percentage of the trip."))?, r.f32("value")?)))
}

/// The two keys around `time`, by the index of the later, and how far along it is.
fn segment(track: &Track, time: f32) -> Option<(usize, f32)> {
    let later = track.partition_point(|(at, _)| *at < time);
    let ((start, _), (end, _)) = (track.get(later.checked_sub(1)?)?, track.get(later)?);
    Some((later, (time - start) / (end - start)))
}

/// The weights of the two values and then of their tangents.
fn hermite(u: f32) -> [f32; 4] {
    let (u2, u3) = (u * u, u * u * u);
    [2.0 * u3 - 3.0 * u2 + 1.0, 3.0 * u2 - 2.0 * u3, u3 - 2.0 * u2 + u, u3 - u2]
}

fn eased(track: &Track, time: f32) -> f32 {
    let Some((later, along)) = segment(track, time) else {
        return track
            .first()
            .filter(|(first, _)| time <= *first)
            .or(track.last())
            .map_or(0.0, |(_, value)| *value);
    };
    let [from, to, leaving, arriving] = hermite(along);
    from * track[later - 1].1 + to * track[later].1 + leaving - arriving
}

impl Spline {
    pub fn read(r: &mut Reader, stored: &Stored) -> Result<Self> {
        let mut spline = Self(Default::default());
        stored.read(r, |r, tag| {
            match TRACKS.iter().position(|track| *track == tag) {
                Some(index) => {
                    let track = spline.0[index].insert(read_track(r)?);
                    let is_sound = |at: usize| {
                        let (time, value) = track[at];
                        time.is_finite() && value.is_finite() && (at == 0 || track[at - 1].0 <= time)
                    };
                    if let Some(bad) = (0..track.len()).find(|at| !is_sound(*at)) {
                        let message =
                            format!("key {bad} is out of order or not finite, so the track ends before it");
                        r.report("pw64.spline.key_order", Severity::Error, Some(track.span_of(bad)), message);
                        track.items.truncate(bad);
                    }
                }
                None if tag == b"SCP#" => drop(read_track(r)?),
                None => form::ignore(r),
            }
            Ok(())
        })?;
        Ok(spline)
    }

    pub fn track(&self, index: usize) -> &Track {
        self.0[index].as_deref().unwrap_or_default()
    }

    /// Key `index` of three neighbouring tracks, wrapping round.
    fn key(&self, first_track: usize, index: usize) -> Vec3 {
        Vec3::from_array(
            [0, 1, 2].map(|axis| self.track(first_track + axis)).map(|track| track[index % track.len()].1),
        )
    }

    pub fn suits(&self, tangents: Tangents) -> bool {
        let shared = match tangents {
            Tangents::Eased => 0,
            Tangents::Chord => 3,
            Tangents::Velocity => 6,
        };
        let times = |index: usize| self.track(index).iter().map(|(time, _)| *time);
        (1..shared).all(|index| times(index).eq(times(0)))
    }

    /// Velocities point along the path at most keys; angles would not.
    pub fn likely_tangents(&self) -> Tangents {
        let count = self.track(0).len();
        let points_along = |index: &usize| {
            let chord = self.key(0, index + 1) - self.key(0, *index);
            chord.normalize_or_zero().dot(self.key(3, *index).normalize_or_zero()) > 0.5
        };
        let is_velocity =
            self.suits(Tangents::Velocity) && 2 * (0..count).filter(points_along).count() > count;
        if is_velocity { Tangents::Velocity } else { Tangents::Eased }
    }

    /// `tangents` must suit the tracks.
    pub fn pose(&self, time: f32, tangents: Tangents) -> Pose {
        let eased_from =
            |first: usize| Vec3::from_array([0, 1, 2].map(|axis| eased(self.track(first + axis), time)));
        let keys = self.track(0);
        let position = match segment(keys, time).filter(|_| tangents != Tangents::Eased) {
            None => eased_from(0),
            Some((later, along)) => {
                let duration = keys[later].0 - keys[later - 1].0;
                let chord = |end: usize| {
                    (self.key(0, end) - self.key(0, end + keys.len() - 1)).normalize_or_zero() * CHORD_TENSION
                };
                let (leaving, arriving) = match tangents {
                    Tangents::Velocity => (self.key(3, later - 1), self.key(3, later)),
                    _ => (chord(later - 1), chord(later + 1)),
                };
                let terms =
                    [self.key(0, later - 1), self.key(0, later), leaving * duration, arriving * duration];
                terms.into_iter().zip(hermite(along)).map(|(term, weight)| term * weight).sum()
            }
        };
        let rotation =
            (tangents != Tangents::Velocity).then(|| rotation_of(eased_from(3).map(f32::to_radians)));
        let position = if position.is_finite() { position } else { Vec3::ZERO };
        Pose { time, position, rotation: rotation.filter(|it| it.is_finite()) }
    }

    /// Every time at which one of the first `tracks` has a key.
    fn key_times(&self, tracks: usize) -> Vec<f32> {
        let mut times: Vec<f32> =
            (0..tracks).flat_map(|index| self.track(index)).map(|(time, _)| *time).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        times
    }

    pub fn path(&self, tangents: Tangents) -> Path {
        let keys = self.key_times(3).into_iter().map(|time| {
            let by_axis = [0, 1, 2].map(|axis| {
                let track = self.0[axis].as_ref()?;
                let index = track.partition_point(|(at, _)| *at < time);
                (track.get(index)?.0 == time).then(|| track.span_of(index))
            });
            let stored = |index: usize| self.track(index).iter().find(|(at, _)| *at == time).map(|it| it.1);
            let angles =
                || Some([stored(3)?, stored(4)?, stored(5)?]).filter(|_| tangents != Tangents::Velocity);
            let first = by_axis.iter().flatten().next();
            let offsets = by_axis.each_ref().map(|record| {
                let (record, first) =
                    record.as_ref().zip(first).filter(|(it, first)| it.layer == first.layer)?;
                i32::try_from(record.start as i64 - first.start as i64 + VALUE_AT).ok()
            });
            Key {
                pose: self.pose(time, tangents),
                angles: angles(),
                records: by_axis.into_iter().flatten().collect(),
                offsets,
            }
        });
        let times = self.key_times(TRACKS.len());
        let steps = times.windows(2).flat_map(|pair| {
            let (start, end) = (f64::from(pair[0]), f64::from(pair[1]));
            (0..STEPS_BETWEEN_KEYS).map(move |step| {
                (start + (end - start) * f64::from(step) / f64::from(STEPS_BETWEEN_KEYS)) as f32
            })
        });
        let line = steps.chain(times.last().copied()).map(|time| self.pose(time, tangents)).collect();
        Path { keys: keys.collect(), line: Some(line), time_unit: "%", time_per_second: PERCENT_PER_SECOND }
    }
}

impl Parse for Spline {
    const TYPE: Tag = *b"SPTH";

    fn parse(r: &mut Reader, own: &Handle, _: &Game) -> Result<Self> {
        Self::read(r, &own.stored)
    }
}

impl Weigh for Spline {
    fn weight(&self) -> usize {
        self.0.iter().flatten().map(|track| track.items.weight()).sum()
    }
}
