//! The sky and sea around an island, and the textures that go with them.

use glam::{Mat4, Vec3};

use super::{MOST_CHOICES, Stage};
use crate::asset::scene::{Facing, Form, Object, Purpose};
use crate::asset::{Choice, Origin};
use crate::bytes::Result;
use crate::formats::Context;
use crate::formats::pilotwings::game::Parse;
use crate::formats::pilotwings::graphics::environment::{Environment, Swaps};
use crate::formats::pilotwings::graphics::model::Model;
use crate::formats::pilotwings::retail;

impl Stage<'_> {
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
                let [red, green, blue, _] = sky.colours[0];
                Choice {
                    swatch: Some([red, green, blue, 255]),
                    ..Choice::new(index, format!("UVEN/{index}{weather}"))
                }
            });
            let default = skies.iter().position(|(index, _)| Some(*index) == preferred);
            let default = default.or_else(|| skies.iter().position(|(_, sky)| !sky.models.is_empty()));
            let choices = named.chain([Choice::new("none", "None")]).collect();
            chosen = skies.get(cx.choice("sky", "Sky", choices, default.unwrap_or(skies.len()))?);
        }
        self.choose_swaps(cx, chosen.and_then(|(index, _)| retail::swaps_of_sky(*index)))?;
        chosen.map_or(Ok(()), |(_, sky)| self.add_environment(sky, Purpose::Backdrop))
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
            self.swaps = swaps[cx.choice("swap", "Texture swap", choices, 0)?];
        }
        Ok(())
    }

    /// The game draws only the first part of each model, with no matrix and no scale.
    pub fn add_environment(&mut self, environment: &Environment, purpose: Purpose) -> Result<()> {
        let [red, green, blue, _] = environment.colours[0];
        self.scene.background = Some([red, green, blue, 255]);
        for (index, backdrop) in environment.models.iter().enumerate() {
            let record = environment.models.span_of(index);
            let Some(model) = self.load::<Model>(backdrop.model, &record) else { continue };
            let Some(Some(mesh)) = self.rig(&model, 0)?.meshes.first().cloned() else { continue };
            let group = self.scene.group(if backdrop.follows_camera { "Sky" } else { "Sea" }, purpose);
            let follows = backdrop.follows_camera && purpose == Purpose::Backdrop;
            let owner = &model.geometry.owner;
            self.add(Object {
                facing: if follows { Facing::Follows(Vec3::new(1.0, 1.0, 0.0)) } else { Facing::Fixed },
                origin: Some(Origin::new(record).owned_by(environment.owner.address.clone())),
                links: vec![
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
