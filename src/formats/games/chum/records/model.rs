//! SKIN and LOD: models made of other records. Despite its name, all parts of a LOD are drawn together.

use super::Ref;
use super::common::{ListNames, floats, index16, list, optional, references, shown_matrix, values};
use crate::bytes::{Reader, Result, Values, guess, record};
use crate::formats::games::chum::scope::Scope;

const HAS_SOUNDS: u16 = 2;
const PARTS: ListNames = ["part_count", "parts"];
const POSITIONS: ListNames = ["position_count", "positions"];
const NORMALS: ListNames = ["normal_count", "normals"];
const ANIMATIONS: ListNames = ["animation_count", "animations"];

#[derive(Default)]
pub struct Model {
    pub parts: Vec<Ref>,
    pub bones: Vec<Bone>,
    pub animations: Vec<u32>,
    pub sounds: Vec<u32>,
}

pub struct Bone {
    pub name: u32,
    pub influences: Vec<Influence>,
}

pub struct Influence {
    pub part: usize,
    /// Of the part's positions.
    pub weights: Values<Weight>,
}

record! {
    pub struct Weight {
        index: u32,
        weight: f32,
    }
}

pub fn read_skin(r: &mut Reader, scope: &Scope) -> Result<Model> {
    let mut model = Model { parts: references(r, PARTS, scope)?, ..Model::default() };
    let rest = r.attempt(|r| {
        r.u32("unknown_zero")?;
        model.bones = list(r, ["bone_count", "bones"], |r| {
            let name = scope.hash(r, "name")?;
            let influences =
                list(r, ["influence_count", "influences"], |r| read_influence(r, model.parts.len()))?;
            Ok(Bone { name, influences })
        })?;
        model.animations =
            optional(r, "animation_table", |r| slots(r, ANIMATIONS, scope))?.unwrap_or_default();
        list(r, ["set_count", "sets"], |r| {
            values::<u32>(r, POSITIONS).and_then(|_| values::<u32>(r, NORMALS))
        })
    });
    if rest.is_none() {
        r.rest("unknown");
    }
    Ok(model)
}

fn read_influence(r: &mut Reader, part_count: usize) -> Result<Influence> {
    let part = index16(r, "part", part_count, "parts")?;
    let weights = values(r, POSITIONS)?;
    values::<Weight>(r, NORMALS)?;
    Ok(Influence { part, weights })
}

/// What may follow each of the flags that open a LOD. They look like collision shapes.
#[derive(Clone, Copy)]
enum Optional {
    Sphere,
    TaggedSphere,
    Cylinder,
    Box,
    NeverSeen,
}

#[rustfmt::skip]
const OPTIONALS: [Optional; 17] = {
    use Optional::*;
    [Sphere, Sphere, Cylinder, Box, Sphere, NeverSeen, Box, Sphere, NeverSeen, Box, Sphere, NeverSeen, NeverSeen,
     Sphere, TaggedSphere, Sphere, Sphere]
};

pub fn read_lod(r: &mut Reader, flags: u16, scope: &Scope) -> Result<Model> {
    r.group(("shapes", "Probably for collisions."), |r| {
        OPTIONALS
            .iter()
            .enumerate()
            .try_for_each(|(index, shape)| optional(r, index, |r| read_shape(r, *shape)).map(drop))
    })?;
    floats(r, "unknown_floats", 2)?;
    r.u16("unknown_word")?;
    let parts = references(r, PARTS, scope)?;
    let animations = slots(r, ANIMATIONS, scope)?;
    let sounds =
        if flags & HAS_SOUNDS != 0 { slots(r, ["sound_count", "sounds"], scope)? } else { Vec::new() };
    Ok(Model { parts, bones: Vec::new(), animations, sounds })
}

fn read_shape(r: &mut Reader, shape: Optional) -> Result<()> {
    match shape {
        Optional::Sphere => floats(r, guess("sphere", ""), 4),
        Optional::TaggedSphere => floats(r, guess("sphere", ""), 4).and_then(|()| r.u32("unknown").map(drop)),
        Optional::Cylinder => floats(r, guess("cylinder", ""), 9),
        Optional::Box => shown_matrix(r, guess("box", "")).and_then(|()| r.skip("junk", 16)),
        Optional::NeverSeen => {
            r.note(
                "chum.lod.unseen_part",
                "this part of a LOD has not been seen before, and is taken to be empty",
            );
            Ok(())
        }
    }
}

/// Records that the game calls for by number.
fn slots(r: &mut Reader, names: ListNames, scope: &Scope) -> Result<Vec<u32>> {
    list(r, names, |r| r.u32("slot").and_then(|_| scope.reference(r, "record")))
}
