//! The models that the game's code puts on the islands, and how it moves them.
//!
//! The code names models and paths by number, so all this applies only to the US release and patches of it.
//! The facts are from the decompilation's `src/app`, whose files the notes name. Where the game waits for the
//! pilot to come near, things are shown as they are then.

mod planes;
mod props;
mod scenery;
mod toys;

use std::f32::consts::TAU;

use glam::Mat4;
pub use toys::Toy;

use super::game::Game;
use super::gameplay::mission::Mission;
use super::graphics::model::Model;
use crate::asset::Origin;

/// From a time in seconds, a part's number and its matrix at rest, to its matrix at that time.
type Joints = dyn Fn(&Model, f32, usize, Mat4) -> Mat4 + Send + Sync;

/// One model that the code places.
pub struct Actor {
    pub name: String,
    pub layer: &'static str,
    pub model: u16,
    /// What the code decides of it.
    pub note: &'static str,
    /// The record that says where it is, if any does.
    pub origin: Option<Origin>,
    pub hidden_parts: &'static [usize],
    /// How long one round of its motion takes. `None` if it stands still.
    pub seconds: Option<f32>,
    /// Where it is at a time in seconds.
    pub placement: Box<dyn Fn(f32) -> Mat4 + Send + Sync>,
    pub joints: Option<Box<Joints>>,
}

impl Actor {
    fn new(name: impl Into<String>, layer: &'static str, model: u16, note: &'static str) -> Self {
        Self {
            name: name.into(),
            layer,
            model,
            note,
            origin: None,
            hidden_parts: &[],
            seconds: None,
            placement: Box::new(|_| Mat4::IDENTITY),
            joints: None,
        }
    }

    fn at(self, placement: Mat4) -> Self {
        Self { placement: Box::new(move |_| placement), ..self }
    }

    fn moving(self, seconds: Option<f32>, placement: impl Fn(f32) -> Mat4 + Send + Sync + 'static) -> Self {
        Self { seconds, placement: Box::new(placement), ..self }
    }

    fn jointed(self, joints: impl Fn(&Model, f32, usize, Mat4) -> Mat4 + Send + Sync + 'static) -> Self {
        Self { joints: Some(Box::new(joints)), ..self }
    }
}

/// What is on an island in every mission. `island` is its place in `ISLANDS`.
pub fn of_island(game: &Game, island: usize, mission: Option<&Mission>) -> Vec<Actor> {
    if !game.has_us_numbering() {
        return Vec::new();
    }
    props::of_island(game, island, mission).into_iter().chain(scenery::of_island(game, island)).collect()
}

/// A mission's rings, balloons, targets and so on.
pub fn of_mission(game: &Game, mission: &Mission) -> Vec<Actor> {
    if game.has_us_numbering() { props::of_mission(mission) } else { Vec::new() }
}

/// How long a whole turn takes, unless it is too slow to see.
fn seconds_per_turn(radians_per_second: f32) -> Option<f32> {
    const LONGEST_SECONDS: f32 = 600.0;
    Some(TAU / radians_per_second.abs()).filter(|seconds| seconds.is_normal() && *seconds <= LONGEST_SECONDS)
}

/// Rises from 0 to 1 and falls again, once in every 2 of `phase`.
fn zigzag(phase: f32) -> f32 {
    1.0 - (phase.rem_euclid(2.0) - 1.0).abs()
}
