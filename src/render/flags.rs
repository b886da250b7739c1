//! A view as command-line flags, and back.

use clap::ValueEnum;
use glam::{Vec2, Vec3};

use super::view::Visibility;
use super::{Aid, Camera, Shading, Side, Stage, View};
use crate::asset::Rgba;
use crate::bytes::{Error, Result};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Scenes")]
pub struct ViewFlags {
    /// Where the camera stands, in the game's coordinates
    #[arg(long, value_name = "X,Y,Z", value_parser = position, allow_hyphen_values = true)]
    eye: Option<Vec3>,
    /// What the camera looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = position, allow_hyphen_values = true)]
    target: Option<Vec3>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = |text: &str| number(text, Camera::FOVS))]
    fov: Option<f32>,
    /// Draw without perspective
    #[arg(long)]
    ortho: bool,
    /// Look along an axis, without perspective
    #[arg(long = "view", value_name = "SIDE", conflicts_with_all = ["eye", "viewpoint"])]
    side: Option<Side>,
    /// Look through one of the scene's own cameras
    #[arg(long, value_name = "NAME")]
    viewpoint: Option<String>,
    /// How surfaces are coloured [default: textured]
    #[arg(long, value_name = "MODE")]
    shading: Option<Shading>,
    /// Aids to draw, separated by commas
    #[arg(long, value_name = "AID", value_delimiter = ',')]
    draw: Vec<Aid>,
    /// Show a layer that starts hidden
    #[arg(long, value_name = "LAYER")]
    show: Vec<String>,
    /// Hide a layer
    #[arg(long, value_name = "LAYER")]
    hide: Vec<String>,
    /// Hide objects by number, separated by commas
    #[arg(long, value_name = "N", value_delimiter = ',')]
    hide_object: Vec<usize>,
    /// The time of moving objects and materials
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| number(text, 0.0..=1e9))]
    time: Option<f32>,
    /// The colour behind a scene that has none of its own
    #[arg(long, value_name = "RRGGBB", value_parser = colour)]
    background: Option<Rgba>,
    /// How large lines and letters are [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = |text: &str| number(text, 0.2..=8.0))]
    line_scale: Option<f32>,
}

impl ViewFlags {
    pub fn view(&self, stage: &Stage, size: Vec2) -> Result<View> {
        let mut view = View::of(stage, size);
        let layer = |name| named("layer", name, stage.scene.groups.iter().map(|group| &group.name));
        for name in &self.show {
            view.visibility.hidden_groups.remove(&layer(name)?);
        }
        for name in &self.hide {
            view.visibility.hidden_groups.insert(layer(name)?);
        }
        let count = stage.scene.objects.len();
        if let Some(object) = self.hide_object.iter().find(|object| **object >= count) {
            return Err(Error::usage(format!("there is no object {object}: the scene has {count}")));
        }
        view.visibility.hidden_objects.extend(&self.hide_object);
        view.aids.extend(&self.draw);
        view.shading = self.shading.unwrap_or(view.shading);
        view.seconds = self.time.unwrap_or(view.seconds);
        view.paper = self.background.unwrap_or(view.paper);
        view.px_per_point = self.line_scale.unwrap_or(view.px_per_point);
        view.camera = self.camera(stage, &view, size)?;
        Ok(view)
    }

    fn camera(&self, stage: &Stage, view: &View, size: Vec2) -> Result<Camera> {
        let viewpoints = &stage.scene.viewpoints;
        let with_lens = |camera: Camera| Camera {
            vertical_fov_degrees: self.fov.unwrap_or(camera.vertical_fov_degrees),
            is_orthographic: self.ortho || camera.is_orthographic,
            ..camera
        };
        let seen_through = |camera| View { camera: with_lens(camera), ..view.clone() };
        let mut camera = with_lens(match (&self.viewpoint, self.side) {
            (Some(name), _) => {
                (&viewpoints[named("viewpoint", name, viewpoints.iter().map(|it| &it.name))?]).into()
            }
            (None, Some(side)) => seen_through(view.camera.looking_from(side.towards_eye(stage.scene.up)))
                .framing_all(stage, size),
            (None, None) => seen_through(view.camera).opening(stage, size),
        });
        if let Some(target) = self.target {
            camera = Camera { eye: camera.eye - camera.target + target, target, ..camera };
        }
        camera.eye = self.eye.unwrap_or(camera.eye);
        if !camera.is_sound() {
            return Err(Error::usage(
                "the eye and the target must be two different places within the scene's range",
            ));
        }
        Ok(camera)
    }
}

impl View {
    /// The command-line words that give this view.
    pub fn flags(&self, stage: &Stage) -> Vec<String> {
        let Camera { eye, target, vertical_fov_degrees: fov, is_orthographic } = self.camera;
        let Visibility { hidden_groups, hidden_objects } = &self.visibility;
        let joined = |items: Vec<String>| (!items.is_empty()).then(|| items.join(","));
        let triple = |it: Vec3| Some(format!("{},{},{}", it.x, it.y, it.z));
        let values = [
            ("eye", triple(eye)),
            ("target", triple(target)),
            ("fov", Some(fov.to_string())),
            ("shading", (self.shading != Shading::default()).then(|| word(&self.shading))),
            ("draw", joined(self.aids.iter().map(word).collect())),
            ("hide-object", joined(hidden_objects.iter().map(usize::to_string).collect())),
            ("time", (self.seconds != 0.0).then(|| self.seconds.to_string())),
            ("background", (self.paper != Self::DARK_PAPER).then(|| hex::encode_upper(&self.paper[..3]))),
            ("line-scale", (self.px_per_point != 1.0).then(|| self.px_per_point.to_string())),
        ];
        let layers = stage.scene.groups.iter().enumerate().map(|(index, group)| {
            let is_switched = group.visible == hidden_groups.contains(&index);
            (if group.visible { "hide" } else { "show" }, is_switched.then(|| group.name.clone()))
        });
        let pairs = values.into_iter().chain(layers);
        let words = pairs.filter_map(|(flag, value)| Some(format!("--{flag}={}", value?)));
        words.chain(is_orthographic.then(|| "--ortho".to_owned())).collect()
    }
}

fn word(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|it| it.get_name().to_owned()).unwrap_or_default()
}

/// The number of the one called `wanted`, in any letter case.
fn named<'a>(what: &str, wanted: &str, names: impl Iterator<Item = &'a String>) -> Result<usize> {
    let names: Vec<_> = names.map(String::as_str).collect();
    names.iter().position(|name| name.eq_ignore_ascii_case(wanted)).ok_or_else(|| {
        let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        Error::usage(format!("there is no {what} called {wanted}; this scene has: {known}"))
    })
}

fn number(text: &str, range: std::ops::RangeInclusive<f32>) -> Result<f32, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
}

fn position(text: &str) -> Result<Vec3, &'static str> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    let position = numbers.and_then(|it| it.try_into().ok()).map(Vec3::from_array);
    position.filter(|it| it.is_finite()).ok_or("expected three numbers, such as 120,-40,35.5")
}

fn colour(text: &str) -> Result<Rgba, &'static str> {
    let mut colour = [0xFF; 4];
    hex::decode_to_slice(text.trim_start_matches('#'), &mut colour[..3])
        .map_err(|_| "expected six hexadecimal digits, such as F0F2F5")?;
    Ok(colour)
}
