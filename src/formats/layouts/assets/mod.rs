//! The assets that a layout's keys describe.

mod elements;
mod picture;
mod scene;
mod sound;
mod table;

use std::sync::Arc;

use foldhash::HashMap;

use super::datum::StructId;
use super::program::AssetKey;
use super::run::{Failure, Machine, Outcome};
use super::view::View;
use crate::asset::{Asset, Kind};
use crate::bytes::Problem;
use crate::codec::catalogue::Colours;
use crate::formats::Place;

/// What making an asset needs, and what it finds wrong.
pub struct Maker<'a> {
    pub view: &'a Arc<View>,
    /// The node that the layout reads.
    pub home: &'a dyn Place,
    pub problems: &'a mut Vec<Problem>,
    /// Decodes another node for its palette. Each that has been asked for is kept by its path.
    pub palette_of: fn(&dyn Place) -> Option<Colours>,
    pub lent: HashMap<String, Option<Colours>>,
}

impl Maker<'_> {
    /// A failure keeps the frames, triangles or rows before it.
    pub fn asset(&mut self, machine: &mut Machine, this: StructId) -> Asset {
        let Some(key) = &machine.type_of(this).asset else { return Asset::None };
        machine.forgive_steps();
        let made = match key {
            AssetKey::Picture(picture) => {
                let wrap = if key.kind() == Kind::Image { Asset::Image } else { Asset::Sprite };
                let raster = self.raster(machine, picture, this);
                Ok(if raster.frames.is_empty() { Asset::None } else { wrap(raster) })
            }
            AssetKey::Mesh(mesh) => self.mesh(machine, mesh, this).map(Asset::Scene),
            AssetKey::Path(path) => self.path(machine, path, this).map(Asset::Scene),
            AssetKey::Sound(sound) => self.sound(machine, sound, this).map(Asset::Sound),
            AssetKey::Table(table) => Ok(Asset::Table(self.table(machine, table, this))),
        };
        self.keep(made).unwrap_or_default()
    }

    fn keep<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|failure| self.report(failure)).ok()
    }

    fn report(&mut self, failure: Failure) {
        let problem = failure.into_problem();
        if !self.problems.contains(&problem) && self.problems.len() <= crate::bytes::limits::PROBLEMS_KEPT {
            self.problems.push(problem);
        }
    }
}
