//! Terrain on the assembler: one cell, a whole island, or an island under a path.

use smallvec::smallvec;
use smol_str::format_smolstr;
use std::collections::HashSet;
use std::sync::Arc;

use glam::Mat4;

use super::mesh::MeshBuilder;
use super::{Assembler, MOST_CHOICES};
use crate::asset::scene::{Bounds, Form, Mesh, Object, Purpose};
use crate::asset::{Choice, Origin};
use crate::bytes::cache::{Weigh, key};
use crate::bytes::{LayerId, Result};
use crate::formats::Context;
use crate::formats::games::pilotwings::container::system::System;
use crate::formats::games::pilotwings::game::Parse;
use crate::formats::games::pilotwings::gameplay::mission::Mission;
use crate::formats::games::pilotwings::graphics::contour::Contour;
use crate::formats::games::pilotwings::graphics::model::Model;
use crate::formats::games::pilotwings::graphics::terra::Terra;
use crate::formats::games::pilotwings::retail::{ISLANDS, Island};
use crate::formats::games::pilotwings::scenes::Appearance;
use crate::formats::games::pilotwings::{life, retail};
use crate::formats::kit::{MissingPart, SharedPart};

/// The area number of objects that lie in an island's cave.
const CAVE: i32 = 1;

/// What the game draws of one cell.
struct Ground {
    mesh: Option<Arc<Mesh>>,
    bounds: Option<Bounds>,
    missing: Vec<MissingPart>,
}

impl Weigh for Ground {
    fn weight(&self) -> usize {
        self.mesh.weight()
    }
}

/// How much stands on some terrains.
struct Extent {
    /// The most levels of detail that a model has.
    levels: usize,
    objects: usize,
}

impl Weigh for Extent {}

/// The land under missions and paths, which all those with the same weather share.
struct Setting {
    part: SharedPart,
    bounds: Option<Bounds>,
}

impl Weigh for Setting {
    fn weight(&self) -> usize {
        self.part.weight()
    }
}

/// The groups that a cell's objects go into.
struct Groups {
    terrain: usize,
    models: usize,
    collision: Option<usize>,
}

impl Assembler<'_> {
    pub fn show_contour(&mut self, cx: &mut Context, contour: &Contour) -> Result<()> {
        let levels = self.levels_on(contour);
        self.choose_lod(cx, levels)?;
        self.choose_fog(cx)?;
        let groups = self.groups(contour.geometry.owner.name(), Purpose::Content);
        let cell = Object::new(contour.geometry.owner.name(), groups.terrain, Mat4::IDENTITY, Form::Empty);
        self.add_cell(contour, cell, &groups)
    }

    /// Terrains that share one space, such as an island and its cave, and what lives on the island. A
    /// `mission` gives the wind and chooses the landing pads.
    pub fn add_terras(
        &mut self,
        cx: &mut Context,
        terras: &[Arc<Terra>],
        purpose: Purpose,
        mission: Option<&Mission>,
    ) -> Result<()> {
        let contents: Vec<LayerId> =
            terras.iter().map(|terra| terra.owner.stored.layer.content_id()).collect();
        let extent = self.game.shared(ExtentOf(contents.clone()), || Ok(self.apart().extent_of(terras)))?;
        self.choose_lod(cx, extent.levels)?;
        let build = |assembler: &mut Self| {
            assembler.scene.reserve(extent.objects);
            terras.iter().try_for_each(|terra| assembler.add_terra(terra, purpose))
        };
        if purpose == Purpose::Context {
            let land = self.game.shared(SettingOf(contents, self.lod, self.appearance), || {
                let mut apart = self.apart();
                build(&mut apart)?;
                Ok(Setting { bounds: apart.land_bounds, part: apart.scene.share() })
            })?;
            self.scene.include(&land.part)?;
            self.land_bounds = land.bounds;
        } else {
            build(self)?;
        }
        if let Some(bounds) = self.land_bounds {
            self.look_at("Island", bounds);
            // A path or a mission is better framed by itself.
            self.scene.opens_at_viewpoint = purpose == Purpose::Content;
        }
        let game = self.game;
        let is_shown =
            |island: &Island| terras.iter().any(|it| game.index_of(&it.owner) == Some(island.terra));
        let Some(island) = ISLANDS.iter().position(is_shown) else { return Ok(()) };
        life::of_island(game, island, mission)
            .into_iter()
            .try_for_each(|actor| self.add_actor(actor, purpose))
    }

    fn extent_of(&mut self, terras: &[Arc<Terra>]) -> Extent {
        let (mut seen, mut extent) = (HashSet::new(), Extent { levels: 0, objects: 0 });
        for cell in terras.iter().flat_map(|terra| &terra.cells).filter(|cell| seen.insert(cell.contour)) {
            if let Some(contour) = self.load::<Contour>(cell.contour, &cell.contour_field) {
                extent.levels = extent.levels.max(self.levels_on(&contour));
                extent.objects +=
                    2 + contour.placements.iter().map(|it| it.matrices.len().max(1)).sum::<usize>();
            }
        }
        extent
    }

    /// The most levels of detail that a model on the cell has.
    fn levels_on(&mut self, contour: &Contour) -> usize {
        let models = contour.placements.iter().filter_map(|it| self.load::<Model>(it.model, &it.model_field));
        models.map(|model| model.lods.len()).max().unwrap_or(0)
    }

    fn add_terra(&mut self, terra: &Terra, purpose: Purpose) -> Result<()> {
        let groups = self.groups(terra.owner.name(), purpose);
        let links = smallvec![("terrain", terra.owner.address.clone())];
        let root = self.scene.add(Object {
            links,
            ..Object::new(terra.owner.name(), groups.terrain, Mat4::IDENTITY, Form::Empty)
        })?;
        for cell in &terra.cells {
            self.scene.attempt()?;
            let Some(contour) = self.load::<Contour>(cell.contour, &cell.contour_field) else { continue };
            let owner = &contour.geometry.owner;
            let name = format_smolstr!("{} at {}, {}", owner.name(), cell.place.x, cell.place.y);
            let object = Object {
                parent: Some(root),
                origin: Some(Origin::new(cell.span.clone()).owned_by(terra.owner.address.clone()).into()),
                links: smallvec![("cell", owner.address.clone())],
                ..Object::new(name, groups.terrain, cell.world_from_cell, Form::Empty)
            };
            self.add_cell(&contour, object, &groups)?;
        }
        Ok(())
    }

    /// Puts a path or a mission in its setting: its own `island` or any other terrain, and the models of
    /// the `mission` that it is or that it flies.
    pub fn choose_land(
        &mut self,
        cx: &mut Context,
        island: Option<&Island>,
        mission: Option<&Mission>,
    ) -> Result<()> {
        let chosen = self.choose_terra(cx, island)?;
        if let Some(index) = chosen {
            let weather = mission.map_or(0, |mission| mission.conditions.weather);
            self.choose_sky(cx, Island::of_terra(index).and_then(|island| island.sky(weather)))?;
            let has_cave =
                mission.is_some_and(|it| it.objects.placed().any(|placed| placed.thing.area == CAVE));
            let cave =
                island.filter(|island| has_cave && island.terra == index).and_then(|island| island.cave);
            let indices =
                std::iter::once(index).chain(cave.filter(|it| self.game.address(Terra::TYPE, *it).is_some()));
            let field = self.own_bytes.span(0, 0);
            let terras: Vec<_> =
                indices.filter_map(|index| self.load::<Terra>(index as u16, &field)).collect();
            self.add_terras(cx, &terras, Purpose::Context, mission)?;
        }
        let Some(mission) = mission else { return Ok(()) };
        let actors = life::of_mission(self.game, mission);
        if chosen.is_none() && !actors.is_empty() {
            self.choose_fog(cx)?;
        }
        let is_subject = mission.objects.owner.stored.layer == *self.own_bytes;
        let purpose = if is_subject { Purpose::Content } else { Purpose::Context };
        actors.into_iter().try_for_each(|actor| self.add_actor(actor, purpose))
    }

    fn choose_terra(&self, cx: &mut Context, island: Option<&Island>) -> Result<Option<usize>> {
        let terras: Vec<usize> = self.game.indices(Terra::TYPE).take(MOST_CHOICES).collect();
        if terras.is_empty() {
            return Ok(None);
        }
        let named = terras.iter().map(|&index| {
            let caption = self.game.release().and_then(|_| retail::caption(Terra::TYPE, index));
            Choice::new(index, caption.unwrap_or_else(|| format!("UVTR/{index}")))
        });
        let choices = std::iter::once(Choice::new("none", "None")).chain(named).collect();
        let default = terras.iter().position(|index| island.is_some_and(|island| island.terra == *index));
        let chosen = cx.choice("terrain", "Terrain", choices, default.map_or(0, |position| position + 1))?;
        Ok(chosen.checked_sub(1).map(|position| terras[position]))
    }

    fn groups(&mut self, name: &str, purpose: Purpose) -> Groups {
        Groups {
            terrain: self.scene.group(&format!("Terrain of {name}"), purpose),
            models: self.scene.group(&format!("Models on {name}"), purpose),
            collision: (purpose == Purpose::Content)
                .then(|| self.scene.group("Collision", Purpose::Collision)),
        }
    }

    fn add_cell(&mut self, contour: &Contour, object: Object, groups: &Groups) -> Result<()> {
        let (ground, world_from_cell) = (self.ground(contour)?, object.world_from_object);
        self.scene.report_missing(&ground.missing);
        let corners = ground.bounds.into_iter().flat_map(|bounds| bounds.corners(world_from_cell));
        self.land_bounds =
            Bounds::around(corners.chain(self.land_bounds.into_iter().flat_map(|it| [it.min, it.max])));

        let cell =
            self.scene.add(Object { form: ground.mesh.clone().map_or(Form::Empty, Form::Mesh), ..object })?;
        if !world_from_cell.is_finite() {
            return Ok(());
        }
        if let Some(group) = groups.collision
            && let Some(mesh) = self.solid(contour)?
        {
            self.scene.add(Object {
                parent: Some(cell),
                ..Object::new(mesh.name.clone(), group, world_from_cell, Form::Mesh(mesh))
            })?;
        }
        contour.placements.iter().try_for_each(|placement| self.place(placement, cell, groups.models))
    }

    fn ground(&self, contour: &Contour) -> Result<Arc<Ground>> {
        let owner = &contour.geometry.owner;
        self.game.shared(GroundOf(owner.stored.layer.content_id(), self.appearance), || {
            let mut builder = self.builder(contour);
            let mesh =
                builder.drawn(owner.name().to_owned(), &contour.batches, self.game, self.appearance)?;
            let bounds = builder.bounds();
            Ok(Ground { mesh, bounds, missing: builder.missing })
        })
    }

    /// What the game collides with in a cell.
    fn solid(&self, contour: &Contour) -> Result<Option<Arc<Mesh>>> {
        let (owner, triangles) = (&contour.geometry.owner, 0..contour.geometry.collision.len());
        let make = || Ok(self.builder(contour).collision(format!("{} collision", owner.name()), triangles));
        self.game.shared(SolidOf(owner.stored.layer.content_id()), make).map(Arc::unwrap_or_clone)
    }

    fn builder<'a>(&self, contour: &'a Contour) -> MeshBuilder<'a> {
        let divisor = self.game.load::<System>(0usize).map_or(1.0, |system| system.terrain_divisor);
        MeshBuilder::new(&contour.geometry, divisor.recip())
    }
}

key!(struct GroundOf(LayerId, Appearance) => Ground);

key!(struct SolidOf(LayerId) => Option<Arc<Mesh>>);

key!(struct ExtentOf(Vec<LayerId>) => Extent);

// Terrains, and their level of detail.
key!(struct SettingOf(Vec<LayerId>, usize, Appearance) => Setting);
