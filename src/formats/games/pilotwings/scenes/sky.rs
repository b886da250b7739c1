//! The sky, sea and fog around an island, and the textures and colours that go with them.

use glam::{Mat4, Vec3};
use smallvec::smallvec;

use super::recolour::Recolouring;
use super::{Appearance, Assembler, MOST_CHOICES};
use crate::asset::scene::{Facing, Fog, Fogging, Form, Object, Purpose};
use crate::asset::{Choice, Origin};
use crate::bytes::Result;
use crate::bytes::cache::key;
use crate::formats::Context;
use crate::formats::games::pilotwings::game::Parse;
use crate::formats::games::pilotwings::graphics::environment::{Backdrop, Environment, Swaps};
use crate::formats::games::pilotwings::graphics::model::Model;
use crate::formats::games::pilotwings::retail;

/// The game's camera sees from 1 to 2,000 units, and its fog starts no later than this share of that
/// range in projected depth (`app/camera.c`, `uvGfxSetFogFactor`).
const NEAR: f32 = 1.0;
const FAR: f32 = 2000.0;
const LATEST_FOG_START: f32 = 0.996;
/// Thinned fog starts this many times as far away as the camera is high. Scenes open looking down more
/// steeply than one in three, so it starts behind what they look at.
const CLEAR_PER_HEIGHT: f32 = 3.2;
/// The game keeps a dome on the sea, but an overview is higher than any dome. Like noclip.website, this
/// lets the dome hang below the camera instead.
const DOME_HEADROOM: f32 = 100.0;

impl Assembler<'_> {
    /// Offers every environment and adds the chosen one. Call it before adding land, whose textures it
    /// may swap. Without a usable `preferred` one, the default is the first that has models.
    pub fn choose_sky(&mut self, cx: &mut Context, preferred: Option<usize>) -> Result<()> {
        let game = self.game;
        let usable = game
            .indices(Environment::TYPE)
            .take(MOST_CHOICES)
            .filter_map(|index| Some((index, game.load::<Environment>(index).ok()?)));
        let skies: Vec<_> = usable.collect();
        let mut chosen = None;
        if !skies.is_empty() {
            let named = skies.iter().map(|(index, sky)| {
                let weather =
                    retail::weather_of_sky(*index).map(|name| format!(", {name}")).unwrap_or_default();
                Choice { swatch: Some(sky.backing()), ..Choice::new(index, format!("UVEN/{index}{weather}")) }
            });
            let default = skies.iter().position(|(index, _)| Some(*index) == preferred);
            let default = default.or_else(|| skies.iter().position(|(_, sky)| !sky.models.is_empty()));
            let choices = named.chain([Choice::new("none", "None")]).collect();
            chosen = skies.get(cx.choice("sky", "Sky", choices, default.unwrap_or(skies.len()))?);
        }
        self.choose_swaps(cx, chosen.and_then(|(index, _)| retail::swaps_of_sky(*index)))?;
        self.choose_fog(cx)?;
        let Some((index, sky)) = chosen else { return Ok(()) };
        if let Some(recolouring) = Recolouring::of_sky(*index).filter(|_| game.has_us_numbering()) {
            let is_wanted = cx.switch("recolour", "Recolour for the weather", true)?;
            self.appearance.recolouring = is_wanted.then_some(recolouring);
        }
        let fog_start = sky.fog_start.filter(|_| self.appearance.is_fogged);
        self.appearance.is_fogged = fog_start.is_some();
        self.add_environment(sky, Purpose::Backdrop)?;
        fog_start.map_or(Ok(()), |share| self.add_fog(cx, sky, share))
    }

    /// Even where nothing is far enough away to be fogged, fog changes how translucent batches look.
    pub(super) fn choose_fog(&mut self, cx: &mut Context) -> Result<()> {
        self.appearance.is_fogged = cx.switch("fog", "Fog", true)?;
        cx.mark_global();
        Ok(())
    }

    /// Call it when the sky and sea are the only objects.
    fn add_fog(&mut self, cx: &mut Context, sky: &Environment, share: f32) -> Result<()> {
        let is_thinned = cx.switch("thin_fog", "Thinner from above", true)?;
        cx.mark_global();
        let start = NEAR / (1.0 - share.min(LATEST_FOG_START) * (FAR - NEAR) / FAR);
        let [red, green, blue, _] = sky.colours[1];
        let stored = [(0.0, [red, green, blue])];
        let colours = self.appearance.recolouring.and_then(Recolouring::fog_colours).unwrap_or(&stored);
        let seas = self.scene.objects.iter().filter(|object| object.fogging != Fogging::None);
        let reaches = seas.filter_map(|object| match &object.form {
            Form::Mesh(mesh) => {
                mesh.vertices.iter().map(|it| it.position.abs().max_element()).reduce(f32::max)
            }
            _ => None,
        });
        self.scene.fog = Some(Fog {
            colours: colours
                .iter()
                .map(|&(at, colour)| (at, Vec3::from(colour.map(f32::from)) / 255.0))
                .collect(),
            start,
            end: FAR,
            thins_above: is_thinned.then_some(start / CLEAR_PER_HEIGHT),
            sea_radius: reaches.fold(NEAR, f32::max),
        });
        self.scene.background.take_if(|_| !sky.clears_screen);
        Ok(())
    }

    /// How a model looks in the open air. That is not the same for one that is part of a sky.
    pub(super) fn outdoor_appearance(&self, model: &Model) -> Appearance {
        let (game, index) = (self.game, self.game.index_of(&model.geometry.owner));
        let backdrops = game.shared(ModelsOfEverySky, || {
            let skies = game.indices(Environment::TYPE).take(MOST_CHOICES);
            let skies = skies.filter_map(|index| game.load::<Environment>(index).ok());
            Ok(skies.flat_map(|sky| sky.models.to_vec()).collect::<Vec<_>>())
        });
        let own = backdrops
            .ok()
            .and_then(|all| all.iter().find(|it| Some(usize::from(it.model)) == index).copied());
        own.map_or(self.appearance, |backdrop| self.backdrop_appearance(backdrop))
    }

    fn backdrop_appearance(&self, backdrop: Backdrop) -> Appearance {
        let is_fogged = self.appearance.is_fogged && backdrop.is_fogged;
        Appearance { is_fogged, ignores_depth: !backdrop.keeps_depth_test, ..self.appearance }
    }

    fn choose_swaps(&mut self, cx: &mut Context, with_sky: Option<usize>) -> Result<()> {
        let mut options =
            vec![(Choice::new("auto", "As with this sky"), with_sky), (Choice::new("none", "None"), None)];
        let fixed = options.len();
        options.extend(
            self.game
                .indices(Swaps::TYPE)
                .take(MOST_CHOICES)
                .map(|index| (Choice::new(index, format!("UVTP/{index}")), Some(index))),
        );
        if options.len() > fixed {
            let (choices, swaps): (Vec<_>, Vec<_>) = options.into_iter().unzip();
            self.appearance.swaps = swaps[cx.choice("swap", "Texture swap", choices, 0)?];
        }
        Ok(())
    }

    /// The game draws only the first part of each model, with no matrix and no scale.
    pub fn add_environment(&mut self, environment: &Environment, purpose: Purpose) -> Result<()> {
        self.scene.background = Some(environment.backing());
        for (index, backdrop) in environment.models.iter().enumerate() {
            let record = environment.models.span_of(index);
            let Some(model) = self.load::<Model>(backdrop.model, &record) else { continue };
            let rig = self.rig(&model, 0, self.backdrop_appearance(*backdrop))?;
            let Some(Some(mesh)) = rig.meshes.first().cloned() else { continue };
            let group = self.scene.group(if backdrop.follows_camera { "Sky" } else { "Sea" }, purpose);
            let follows = backdrop.follows_camera && purpose == Purpose::Backdrop;
            let owner = &model.geometry.owner;
            self.scene.add(Object {
                facing: if follows { Facing::Surrounds { headroom: DOME_HEADROOM } } else { Facing::Fixed },
                fogging: match backdrop {
                    Backdrop { is_fogged: true, .. } => Fogging::Full,
                    Backdrop { follows_camera: true, .. } => Fogging::None,
                    _ => Fogging::Haze,
                },
                origin: Some(Origin::new(record).owned_by(environment.owner.address.clone()).into()),
                links: smallvec![
                    ("model", owner.address.clone()),
                    ("environment", environment.owner.address.clone()),
                ],
                ..Object::new(owner.name(), group, Mat4::IDENTITY, Form::Mesh(mesh))
            })?;
        }
        Ok(())
    }

    /// Suggests the view from a pilot's height, since a sky dome is meant to be seen from inside.
    pub fn look_at_horizon(&mut self) {
        self.scene.opens_at_viewpoint = true;
        self.look("Horizon", Vec3::new(0.0, -1000.0, 200.0), Vec3::new(0.0, 0.0, 300.0));
    }
}

key!(struct ModelsOfEverySky => Vec<Backdrop>);
