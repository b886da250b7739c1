//! Everything that decides a picture of a scene, apart from its size.

use std::collections::BTreeSet;

use glam::Vec2;

use super::{Camera, PreparedScene};
use crate::asset::Rgba;
use crate::asset::scene::{Bounds, Scene};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shading {
    #[default]
    Textured,
    Colours,
    Lit,
    Wireframe,
    Normals,
    Materials,
}

impl Shading {
    pub const ALL: [Self; 6] =
        [Self::Textured, Self::Colours, Self::Lit, Self::Wireframe, Self::Normals, Self::Materials];

    pub fn description(self) -> &'static str {
        match self {
            Self::Textured => "As the game draws it",
            Self::Colours => "Vertex and material colours, without textures",
            Self::Lit => "Textures under a lamp that follows the camera",
            Self::Wireframe => "The edge of every triangle",
            Self::Normals => "The direction that each surface faces, with x, y and z as red, green and blue",
            Self::Materials => "A different colour for each material",
        }
    }
}

/// Something drawn to explain the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aid {
    /// A numbered grid in the game's coordinates
    Grid,
    /// The direction of each axis, in a corner
    Axes,
    /// The names of markers
    Labels,
    /// The stored points and handles of paths, and their direction
    Points,
    /// The box around each mesh
    Bounds,
    /// Surfaces that the game does not draw
    Hidden,
}

impl Aid {
    pub const USUAL: [Self; 4] = [Self::Grid, Self::Axes, Self::Labels, Self::Points];
}

/// Which objects are drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Visibility {
    pub hidden_groups: BTreeSet<usize>,
    /// Their children are hidden with them.
    pub hidden_objects: BTreeSet<usize>,
}

impl Visibility {
    /// What the scene itself asks for.
    pub fn of(scene: &Scene) -> Self {
        let hidden = scene.groups.iter().enumerate().filter(|(_, group)| !group.visible);
        Self { hidden_groups: hidden.map(|(index, _)| index).collect(), hidden_objects: BTreeSet::new() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub camera: Camera,
    pub shading: Shading,
    pub aids: BTreeSet<Aid>,
    pub visibility: Visibility,
    /// The time of moving objects and materials.
    pub seconds: f32,
    /// What lies behind a scene that has no background of its own.
    pub paper: Rgba,
    /// Scales lines and letters.
    pub px_per_point: f32,
}

impl View {
    pub const DARK_PAPER: Rgba = [0x23, 0x26, 0x2D, 0xFF];

    /// The first sight of a scene, in a picture of this size.
    pub fn of(prepared: &PreparedScene, size: Vec2) -> Self {
        // A landscape wants its horizon in the picture, and a model wants little distortion.
        let (down_degrees, vertical_fov_degrees) =
            if prepared.has_backdrop() { (19.0, Camera::USUAL_FOV) } else { (26.0, 35.0) };
        let mut view = Self {
            camera: Camera { vertical_fov_degrees, ..Camera::oblique(prepared.scene.up, down_degrees) },
            shading: Shading::default(),
            aids: prepared.is_all_hidden().then_some(Aid::Hidden).into_iter().collect(),
            visibility: Visibility::of(&prepared.scene),
            seconds: 0.0,
            paper: Self::DARK_PAPER,
            px_per_point: 1.0,
        };
        view.camera = view.opening(prepared, size);
        view
    }

    /// The camera that a scene opens with.
    pub fn opening(&self, prepared: &PreparedScene, size: Vec2) -> Camera {
        let given = prepared.scene.viewpoints.first().filter(|_| prepared.scene.opens_at_viewpoint);
        given.map(Camera::from).filter(Camera::is_sound).unwrap_or_else(|| {
            let outline = prepared.outline(&self.visibility);
            let camera = self.camera.framing(prepared.scene.up, &outline, size);
            // The rim of a landscape is its least interesting part, so come closer to its middle.
            let landscape =
                Bounds::around(outline).filter(|_| prepared.has_backdrop() && prepared.has_own_meshes());
            landscape.map_or(camera, |bounds| {
                let target = bounds.centre() - bounds.size() * prepared.scene.up.axis() / 4.0;
                Camera { eye: target + (camera.eye - camera.target) * 0.8, target, ..camera }
            })
        })
    }

    /// The camera, moved to take in what is shown.
    pub fn framing_all(&self, prepared: &PreparedScene, size: Vec2) -> Camera {
        self.camera.framing(prepared.scene.up, &prepared.outline(&self.visibility), size)
    }

    pub fn draws(&self, aid: Aid) -> bool {
        self.aids.contains(&aid)
    }

    /// A sky means nothing to parallel rays, and would only hide the horizon in false colours.
    pub fn draws_backdrop(&self) -> bool {
        !self.camera.is_orthographic
            && matches!(self.shading, Shading::Textured | Shading::Colours | Shading::Lit)
    }
}
