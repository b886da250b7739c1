//! `UVAN`: keyframed rotations of a model's parts.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Mat4, Quat, Vec4};

use super::level;
use super::model::Model;
use crate::bytes::cache::{Weigh, key};
use crate::bytes::{Reader, Result, Span};
use crate::formats::games::pilotwings::container::form;
use crate::formats::games::pilotwings::game::{Game, Handle, Parse};

/// No rate is stored: the game's code passes a phase. This one only makes the motion easy to follow.
pub const FRAMES_PER_SECOND: f32 = 10.0;
const KEY_BYTES: usize = 20;
/// Retail levels list a few thousand.
const MOST_PAIRINGS: usize = 1 << 16;

pub struct Animation {
    pub name: String,
    pub header: Header,
    pub tracks: Vec<Track>,
}

pub struct Header {
    pub first_frame: i32,
    pub last_frame: i32,
    pub model: u16,
    pub model_field: Span,
}

pub struct Track {
    pub part: i32,
    pub part_field: Span,
    /// By frame.
    keys: Vec<(i16, Quat)>,
}

/// A stored rotation as a maths library wants it: the engine builds the inverse of the usual matrix.
pub fn read_rotation(r: &mut Reader) -> Result<Quat> {
    let stored = r.value::<Quat>(("rotation", "The engine turns by the inverse of this."))?;
    Ok(Vec4::from(stored.conjugate()).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4))
}

impl Animation {
    pub fn seconds(&self) -> f32 {
        (self.header.last_frame as f32 - self.header.first_frame as f32).max(1.0) / FRAMES_PER_SECOND
    }

    /// A part's matrix at some time. Keys replace its rotation and scale, and leave its translation.
    pub fn turn(&self, part: usize, seconds: f32, rest: Mat4) -> Mat4 {
        let frame = self.header.first_frame as f32 + seconds * FRAMES_PER_SECOND;
        let track = self.tracks.iter().find(|track| usize::try_from(track.part) == Ok(part));
        let Some(keys) = track.map(|track| &track.keys).filter(|keys| !keys.is_empty()) else { return rest };
        let next = keys.partition_point(|(at, _)| f32::from(*at) <= frame);
        let ((start, from), (end, to)) = (keys[next.saturating_sub(1)], keys[next.min(keys.len() - 1)]);
        let along =
            if end > start { (frame - f32::from(start)) / (f32::from(end) - f32::from(start)) } else { 0.0 };
        // Component by component, as the game does, even where that is the long way round.
        let mixed = Vec4::from(from).lerp(to.into(), along).try_normalize().map_or(from, Quat::from_vec4);
        Mat4 { w_axis: rest.w_axis, ..Mat4::from_quat(mixed) }
    }
}

impl Header {
    fn read(r: &mut Reader) -> Result<Self> {
        let (first_frame, last_frame) = (r.i32("first_frame")?, r.i32("last_frame")?);
        r.i32("unknown_0x08")?;
        r.i32(("rows", "Above 1, the frames are a grid of poses that the game blends on two axes."))?;
        let model = r.i32("model")?;
        let model = u16::try_from(model).map_err(|_| {
            r.damaged("pw64.animation.model", format!("{model} cannot be the index of a model"))
        })?;
        Ok(Self { first_frame, last_frame, model, model_field: r.last_span() })
    }
}

impl Parse for Animation {
    const TYPE: [u8; 4] = *b"UVAN";

    fn parse(r: &mut Reader, own: &Handle, game: &Game) -> Result<Self> {
        let (mut header, mut tracks) = (None, Vec::new());
        own.stored.read(r, |r, tag| {
            match tag {
                b"COMM" => {
                    let model = header.insert(Header::read(r)?).model;
                    game.link(r, Model::TYPE, model);
                    r.skip("unknown_0x14", 4)?;
                }
                b"PART" => tracks.push(read_track(r)?),
                _ => form::ignore(r),
            }
            Ok(())
        })?;
        let header = header.ok_or_else(|| own.stored.lacks(b"COMM"))?;
        Ok(Self { name: own.name().to_owned(), header, tracks })
    }
}

impl Weigh for Animation {
    fn weight(&self) -> usize {
        self.tracks.iter().map(|track| size_of::<Track>() + track.keys.weight()).sum()
    }
}

fn read_track(r: &mut Reader) -> Result<Track> {
    const QUATERNION: u16 = 1;
    let count = r.u32("key_count")?;
    let (part, part_field) = (r.i32("part")?, r.last_span());
    let keys = r.array("keys", count as usize, KEY_BYTES, |r| {
        let (rotation, frame) = (read_rotation(r)?, r.i16("frame")?);
        let flags = r.hex::<u16>(("flags", "The low byte is junk."))?;
        r.last().bits(("form", "1 for a quaternion."), 0x0700).flag("renormalise", 0x0800);
        if flags >> 8 & 7 != QUATERNION {
            r.warn("pw64.animation.key_form", "the key is not marked as a quaternion, but is read as one");
        }
        Ok((frame, rotation))
    })?;
    Ok(Track { part, part_field, keys: keys.items })
}

/// The indices of each animation and of a model that it can move. An animation names one model, but the
/// pilots share theirs: a level loads them with whichever pilot flies. So a model that a level loads with
/// an animation counts too, if it has as many parts as the named one.
pub fn pairings(game: &Game) -> Result<Arc<Vec<(usize, usize)>>> {
    game.shared(AnimatedModels, || {
        let named = |index: usize| Some(usize::from(game.load::<Animation>(index).ok()?.header.model));
        let parts = |model: usize| Some(game.load::<Model>(model).ok()?.matrices.len());
        let mut pairs: BTreeSet<_> =
            game.indices(Animation::TYPE).filter_map(|index| Some((index, named(index)?))).collect();
        let together = level::models_with_animations(game).flat_map(|[models, animations]| {
            let with_models =
                move |animation: u16| models.clone().into_iter().map(move |model| (animation, model));
            animations.into_iter().flat_map(with_models)
        });
        for (animation, model) in together.take(MOST_PAIRINGS) {
            let (animation, model) = (usize::from(animation), usize::from(model));
            if named(animation).and_then(parts).is_some_and(|count| parts(model) == Some(count)) {
                pairs.insert((animation, model));
            }
        }
        Ok(pairs.into_iter().collect::<Vec<_>>())
    })
}

key!(struct AnimatedModels => Vec<(usize, usize)>);
