//! Reads the other records that an asset is made from.

use std::sync::Arc;

use foldhash::HashMap;

use super::guesses::Guesses;
use crate::asset::scene::{Material, Texture, Up};
use crate::bytes::Result;
use crate::formats::Context;
use crate::formats::games::chum::records::Payload;
use crate::formats::games::chum::records::bitmap::Opacity;
use crate::formats::games::chum::scope::{Scope, Target};
use crate::formats::games::chum::types::Type;
use crate::formats::kit::SceneBuilder;

const USUAL_PATCH_STEPS: usize = 4;

pub struct Loader<'a> {
    pub scope: &'a Scope<'a>,
    /// It also holds the problems of an asset that is no scene.
    pub scene: SceneBuilder,
    pub patch_steps: usize,
    pub guesses: Guesses,
    /// By id, so that what is shared in the data is shared in the scene.
    pub materials: HashMap<u32, Arc<Material>>,
    pub textures: HashMap<u32, Option<(Texture, Opacity)>>,
    /// [`Payload::needs`] of each record that has been read, by id.
    pub needs: HashMap<u32, Vec<u32>>,
}

impl<'a> Loader<'a> {
    pub fn new(scope: &'a Scope<'a>, cx: &Context) -> Self {
        let (guesses, materials, textures, needs) = Default::default();
        let scene = SceneBuilder::new(Up::Y, cx.place.bytes());
        Self { scope, scene, patch_steps: USUAL_PATCH_STEPS, guesses, materials, textures, needs }
    }

    pub fn choose_patch_steps(&mut self, cx: &mut Context) -> Result<()> {
        self.patch_steps = cx.number("steps", "Patch steps", 1..=16, USUAL_PATCH_STEPS as i64)? as usize;
        Ok(())
    }

    /// The record of this id, if it is of one of these types and can be read.
    pub fn load(&mut self, id: u32, types: &[Type]) -> Option<(Target, Payload)> {
        let target =
            self.scope.find(id).filter(|it| it.record.kind_of().is_some_and(|it| types.contains(&it)))?;
        let payload = self.read(&target);
        let payload = self.keep(&target, payload)?;
        Some((target, payload))
    }

    pub fn read(&mut self, target: &Target) -> Result<Payload> {
        let payload = target.record.load()?;
        self.needs.entry(target.record.id).or_insert_with(|| payload.needs());
        Ok(payload)
    }

    pub fn keep<T>(&mut self, of: &Target, result: Result<T>) -> Option<T> {
        self.scene.keep(result, None, |error| {
            format!("{} {} is left out: {error}", of.record.type_name(), of.name())
        })
    }
}
