//! The animations of a glTF document: one for each motion, and one for a traveller on each path.

use foldhash::HashMap;
use glam::{Mat4, Quat};
use serde_json::{Value, json};

use super::document::{Data, Document, Node, push};
use super::placement::Placement;
use super::{Written, source_of};
use crate::asset::Scene;
use crate::asset::scene::{Curve, Motion, Object, Up};
use crate::bytes::Result;

const KEYS_PER_SECOND: f32 = 30.0;
/// A longer motion has its keys further apart.
const MOST_STEPS: usize = 1200;
/// Over all the objects of one motion.
const MOST_KEYS: usize = 1 << 20;

/// The numbers of the objects that a motion moves.
pub fn movers(scene: &Scene, motion: &Motion) -> Vec<usize> {
    let mut matrices = vec![Mat4::NAN; scene.objects.len()];
    for share in [0.0, 0.25, 0.5, 0.75] {
        (motion.pose_at)(motion.seconds * share, &mut matrices);
    }
    (0..matrices.len()).filter(|index| !matrices[*index].is_nan()).collect()
}

pub fn of_motion(
    document: &mut Document,
    scene: &Scene,
    motion: &Motion,
    movers: &[usize],
    written: &HashMap<usize, Written>,
) -> Result<()> {
    let movers: Vec<_> = movers.iter().filter_map(|index| Some((*index, *written.get(index)?))).collect();
    if movers.is_empty() || !(1e-3..1e6).contains(&motion.seconds) {
        return Ok(());
    }
    let steps = ((motion.seconds * KEYS_PER_SECOND).round() as usize)
        .min(MOST_KEYS / movers.len())
        .clamp(1, MOST_STEPS);
    let times: Vec<_> = (0..=steps).map(|step| motion.seconds * (step as f32 / steps as f32)).collect();
    let mut matrices: Vec<_> = scene.objects.iter().map(|object| object.world_from_object).collect();
    written.iter().for_each(|(index, it)| matrices[*index] = it.world_from_node);
    let mut tracks = vec![Vec::new(); movers.len()];
    for seconds in &times {
        (motion.pose_at)(*seconds, &mut matrices);
        for (track, (index, written)) in tracks.iter_mut().zip(&movers) {
            let parent_from_world =
                written.parent.map_or(Some(Mat4::IDENTITY), |it| matrices[it].try_inverse());
            track.push(
                parent_from_world.map_or(written.placement, |it| Placement::nearest(it * matrices[*index])),
            );
        }
    }
    let mut clip = Clip::default();
    for (track, (_, written)) in tracks.iter().zip(&movers) {
        clip.add(document, written.node, written.placement, &times, track)?;
    }
    clip.finish(document, &motion.name);
    Ok(())
}

/// An empty node travels along the path as the viewer's paper plane does.
pub fn of_path<'a>(document: &mut Document<'a>, object: &'a Object, curve: &Curve, up: Up) -> Result<()> {
    let Some(start) = curve.times().map(|it| *it.start()) else { return Ok(()) };
    let (mut times, mut track) = (Vec::new(), Vec::new());
    for pose in &curve.line {
        let seconds = (pose.time - start) / curve.time_per_second;
        let Some((position, rotation)) = curve.travel(pose.time, up) else { continue };
        let matrix = object.world_from_object * Mat4::from_rotation_translation(rotation, position);
        let is_later = times.last().map_or(seconds >= 0.0, |last| seconds > *last);
        if is_later && seconds.is_finite() && matrix.is_finite() {
            times.push(seconds);
            track.push(Placement { scale: Placement::IDENTITY.scale, ..Placement::nearest(matrix) });
        }
    }
    let [first, _, ..] = track[..] else { return Ok(()) };
    let node = document.node(Some(0), Node { extras: source_of(object), ..first.node("Traveller") });
    let mut clip = Clip::default();
    clip.add(document, node, first, &times, &track)?;
    clip.finish(document, &object.name);
    Ok(())
}

#[derive(Default)]
struct Clip {
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

impl Clip {
    /// Adds a channel for each part of the placement that ever differs from `rest`.
    fn add(
        &mut self,
        document: &mut Document,
        node: usize,
        rest: Placement,
        times: &[f32],
        track: &[Placement],
    ) -> Result<()> {
        const TOLERANCE: f32 = 1e-5;
        let mut outputs = Vec::new();
        if track.iter().any(|it| !it.translation.abs_diff_eq(rest.translation, TOLERANCE)) {
            let keys: Vec<_> = track.iter().map(|it| it.translation).collect();
            outputs.push(("translation", document.accessor(&keys, Data::Keys(3))?));
        }
        // A rotation has two signs, and readers that mix keys component by component need the nearer one.
        let nearer = |last: &mut Quat, key: &Placement| {
            *last = if last.dot(key.rotation) < 0.0 { -key.rotation } else { key.rotation };
            Some(*last)
        };
        let keys: Vec<_> = track.iter().scan(rest.rotation, nearer).collect();
        if keys.iter().any(|it| !it.abs_diff_eq(rest.rotation, TOLERANCE)) {
            outputs.push(("rotation", document.accessor(&keys, Data::Keys(4))?));
        }
        if track.iter().any(|it| !it.scale.abs_diff_eq(rest.scale, TOLERANCE)) {
            let keys: Vec<_> = track.iter().map(|it| it.scale).collect();
            outputs.push(("scale", document.accessor(&keys, Data::Keys(3))?));
        }
        for (path, output) in outputs {
            let sampler =
                push(&mut self.samplers, json!({ "input": document.times(times)?, "output": output }));
            self.channels.push(json!({ "sampler": sampler, "target": { "node": node, "path": path } }));
        }
        Ok(())
    }

    fn finish(self, document: &mut Document, name: &str) {
        if !self.channels.is_empty() {
            document
                .animations
                .push(json!({ "name": name, "samplers": self.samplers, "channels": self.channels }));
        }
    }
}
