//! A view as command-line flags, and back.

use glam::{Vec2, Vec3};

use super::view::Visibility;
use super::{Aid, Camera, PreparedScene, Shading, Side, View};
use crate::asset::Rgba;
use crate::bytes::{Error, Result};

/// Each field is the flag of `assetscope render` that has its name, except that `side` is `--view`.
#[derive(Clone, Debug, Default)]
pub struct ViewFlags {
    pub eye: Option<Vec3>,
    pub target: Option<Vec3>,
    pub fov: Option<f32>,
    pub ortho: bool,
    pub side: Option<Side>,
    pub viewpoint: Option<String>,
    pub shading: Option<Shading>,
    pub draw: Vec<Aid>,
    pub show: Vec<String>,
    pub hide: Vec<String>,
    pub hide_object: Vec<usize>,
    pub time: Option<f32>,
    pub background: Option<Rgba>,
    pub line_scale: Option<f32>,
}

impl ViewFlags {
    pub fn view(&self, prepared: &PreparedScene, size: Vec2) -> Result<View> {
        let mut view = View::of(prepared, size);
        let layer = |name| named("layer", name, prepared.scene.groups.iter().map(|group| &group.name));
        for name in &self.show {
            view.visibility.hidden_groups.remove(&layer(name)?);
        }
        for name in &self.hide {
            view.visibility.hidden_groups.insert(layer(name)?);
        }
        let count = prepared.scene.objects.len();
        if let Some(object) = self.hide_object.iter().find(|object| **object >= count) {
            return Err(Error::usage(format!("there is no object {object}: the scene has {count}")));
        }
        view.visibility.hidden_objects.extend(&self.hide_object);
        view.aids.extend(&self.draw);
        view.shading = self.shading.unwrap_or(view.shading);
        view.seconds = self.time.unwrap_or(view.seconds);
        view.paper = self.background.unwrap_or(view.paper);
        view.px_per_point = self.line_scale.unwrap_or(view.px_per_point);
        view.camera = self.camera(prepared, &view, size)?;
        Ok(view)
    }

    fn camera(&self, prepared: &PreparedScene, view: &View, size: Vec2) -> Result<Camera> {
        let viewpoints = &prepared.scene.viewpoints;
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
            (None, Some(side)) => seen_through(view.camera.looking_from(side.towards_eye(prepared.scene.up)))
                .framing_all(prepared, size),
            (None, None) => seen_through(view.camera).opening(prepared, size),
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
    pub fn flags(&self, prepared: &PreparedScene) -> Vec<String> {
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
        let layers = prepared.scene.groups.iter().enumerate().map(|(index, group)| {
            let is_switched = group.visible == hidden_groups.contains(&index);
            (if group.visible { "hide" } else { "show" }, is_switched.then(|| group.name.clone()))
        });
        let pairs = values.into_iter().chain(layers);
        let words = pairs.filter_map(|(flag, value)| Some(format!("--{flag}={}", value?)));
        words.chain(is_orthographic.then(|| "--ortho".to_owned())).collect()
    }
}

fn word(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

/// The number of the one called `wanted`, in any letter case.
fn named<'a>(what: &str, wanted: &str, names: impl Iterator<Item = &'a String>) -> Result<usize> {
    let names: Vec<_> = names.map(String::as_str).collect();
    names.iter().position(|name| name.eq_ignore_ascii_case(wanted)).ok_or_else(|| {
        let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        Error::usage(format!("there is no {what} called {wanted}; this scene has: {known}"))
    })
}
