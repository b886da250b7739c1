//! Scenes from models, terrains and skies.

mod land;
mod material;
mod mesh;
mod models;
mod recolour;
mod sky;

use std::any::Any;
use std::sync::Arc;

use foldhash::HashMap;
use glam::Vec3;

use super::container::form::Tag;
use super::game::{Game, Parse, Subject};
use crate::asset::Asset;
use crate::asset::scene::{Bounds, Up, Viewpoint};
use crate::bytes::{Layer, Reader, Span};
use crate::formats::kit::SceneBuilder;

/// The most skies, swaps or terrains that an option offers. Retail has 24 skies.
const MOST_CHOICES: usize = 256;
const FIELD_OF_VIEW_DEGREES: f32 = 45.0;

/// All that changes how an asset looks, apart from its own bytes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Appearance {
    /// The index of the `UVTP` in force.
    swaps: Option<usize>,
    recolouring: Option<recolour::Recolouring>,
    is_fogged: bool,
    /// The game draws sky and sea without their depth bit, which also changes how they blend.
    ignores_depth: bool,
}

pub struct Assembler<'a> {
    pub scene: SceneBuilder,
    game: &'a Game,
    own_bytes: &'a Layer,
    lod: usize,
    appearance: Appearance,
    /// Failures are remembered too, so that a damaged asset is parsed once however often it is placed.
    loaded: HashMap<(Tag, u16), Option<Arc<dyn Any + Send + Sync>>>,
    rigs: HashMap<u16, Option<Arc<models::Rig>>>,
    land_bounds: Option<Bounds>,
}

impl<'a> Assembler<'a> {
    pub fn new(subject: &'a Subject) -> Self {
        Self {
            scene: SceneBuilder::new(Up::Z, Some(&subject.own.stored.layer)),
            game: &subject.game,
            own_bytes: &subject.own.stored.layer,
            lod: 0,
            appearance: Appearance::default(),
            loaded: HashMap::default(),
            rigs: HashMap::default(),
            land_bounds: None,
        }
    }

    /// An empty one with the same looks, for what does not depend on the asset that is being decoded.
    fn apart(&self) -> Self {
        let (loaded, rigs, land_bounds) = Default::default();
        Self { scene: SceneBuilder::new(Up::Z, None), loaded, rigs, land_bounds, ..*self }
    }

    pub fn finish(self, r: &mut Reader) -> Asset {
        Asset::Scene(self.scene.finish(r))
    }

    /// The asset that `field` names, or a warning.
    pub fn load<T: Parse>(&mut self, index: u16, field: &Span) -> Option<Arc<T>> {
        if let Some(known) = self.loaded.get(&(T::TYPE, index)) {
            return known.clone()?.downcast().ok();
        }
        let loaded = self
            .scene
            .keep(self.game.load::<T>(index), Some(field), |error| format!("{error}; it is left out"));
        self.loaded.insert((T::TYPE, index), loaded.clone().map(|it| it as _));
        loaded
    }

    /// Suggests looking at a box from the south-south-west and a little above, as an arriving pilot would.
    fn look_at(&mut self, name: &str, bounds: Bounds) {
        let (centre, size) = (bounds.centre(), bounds.size());
        let radius = size.length() / 2.0;
        let target = Vec3::new(centre.x, centre.y - 0.1 * size.y, bounds.min.z + 0.2 * size.z);
        self.look(name, target + radius * Vec3::new(-0.42, -1.38, 0.52), target);
    }

    fn look(&mut self, name: &str, eye: Vec3, target: Vec3) {
        if eye.distance(target).is_normal() {
            let vertical_fov_radians = FIELD_OF_VIEW_DEGREES.to_radians();
            self.scene.viewpoints.push(Viewpoint {
                name: name.to_owned(),
                eye,
                target,
                vertical_fov_radians,
            });
        }
    }
}
