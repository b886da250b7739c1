//! Assembling scenes. A part that is missing or damaged is left out with a warning.

mod land;
mod material;
mod mesh;
mod models;
mod recolour;
mod sky;

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use glam::{Mat4, Vec3};

use super::container::form::Tag;
use super::game::{Game, Parse, Subject};
use crate::asset::scene::{Bounds, Form, Object, Up, Viewpoint};
use crate::asset::{Asset, Scene};
use crate::bytes::{Layer, Reader, Result, Severity, Span, limits};

/// The most skies, swaps or terrains that an option offers. Retail has 24 skies.
const MOST_CHOICES: usize = 256;
const FIELD_OF_VIEW_DEGREES: f32 = 45.0;

/// What could not be drawn, and the field that asked for it.
type Lack = (String, Span);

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

pub struct Stage<'a> {
    pub scene: Scene,
    game: &'a Game,
    own_bytes: &'a Layer,
    lod: usize,
    appearance: Appearance,
    /// Failures are remembered too, so that a damaged asset is parsed once however often it is placed.
    loaded: HashMap<(Tag, u16), Option<Arc<dyn Any + Send + Sync>>>,
    rigs: HashMap<u16, Option<Arc<models::Rig>>>,
    /// Objects asked for, whether or not they could be added.
    attempts: u64,
    /// Where nothing will be drawn, placed models and collision are only counted: their triangles so far.
    unbuilt_triangles: Option<u64>,
    problems: BTreeMap<String, (Severity, Option<Span>)>,
    land_bounds: Option<Bounds>,
}

impl<'a> Stage<'a> {
    pub fn new(subject: &'a Subject) -> Self {
        Self {
            scene: Scene::new(Up::Z),
            game: &subject.game,
            own_bytes: &subject.own.stored.layer,
            lod: 0,
            appearance: Appearance::default(),
            loaded: HashMap::default(),
            rigs: HashMap::default(),
            attempts: 0,
            unbuilt_triangles: None,
            problems: BTreeMap::new(),
            land_bounds: None,
        }
    }

    pub fn finish(self, r: &mut Reader) -> Asset {
        for (message, (severity, span)) in self.problems {
            r.report(severity, span, message);
        }
        Asset::Scene(self.scene)
    }

    /// The asset that `field` names, or a warning.
    pub fn load<T: Parse>(&mut self, index: u16, field: &Span) -> Option<Arc<T>> {
        if let Some(known) = self.loaded.get(&(T::TYPE, index)) {
            return known.clone()?.downcast().ok();
        }
        let loaded = self.game.load::<T>(index);
        let loaded = loaded.map_err(|error| self.lack(format!("{error}; it is left out"), field)).ok();
        self.loaded.insert((T::TYPE, index), loaded.clone().map(|it| it as _));
        loaded
    }

    /// Adds an object. One that is nowhere keeps its place in the hierarchy, but shows nothing.
    pub fn add(&mut self, mut object: Object) -> Result<usize> {
        self.attempt()?;
        if !object.world_from_object.is_finite() {
            let field =
                object.origin.as_ref().map(|origin| origin.focus.clone()).filter(|span| self.owns(span));
            let severity = if field.is_some() { Severity::Error } else { Severity::Warning };
            let message = format!("{} is left out, because its place is not a finite number", object.name);
            self.problems.entry(message).or_insert((severity, field));
            (object.world_from_object, object.form) = (Mat4::IDENTITY, Form::Empty);
        }
        self.scene.add(object)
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

    fn attempt(&mut self) -> Result<()> {
        self.attempts += 1;
        limits::SCENE_OBJECTS.check(self.attempts)
    }

    /// Counts triangles against the limit if they need not be built, and tells whether that is so.
    fn count_unbuilt(&mut self, triangles: usize) -> Result<bool> {
        let Some(so_far) = &mut self.unbuilt_triangles else { return Ok(false) };
        *so_far += triangles as u64;
        limits::SCENE_TRIANGLES.check(*so_far).map(|()| true)
    }

    fn lack(&mut self, message: String, field: &Span) {
        let field = self.owns(field).then(|| field.clone());
        self.problems.entry(message).or_insert((Severity::Warning, field));
    }

    fn owns(&self, span: &Span) -> bool {
        span.layer.is_within(self.own_bytes)
    }
}
