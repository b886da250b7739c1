//! Which objects are written, and where they stand in a file that cannot say in what order to draw.

use foldhash::HashMap;
use glam::{Mat4, Vec3};

use crate::asset::Scene;
use crate::asset::scene::{Bounds, Facing, Form, Mesh, Object, Purpose};

/// The gap between two surfaces that the game draws in one plane, as a share of the content's radius.
const GAP_SHARE: f32 = 1e-4;
/// The radius of a line that is given a body, likewise.
const TUBE_SHARE: f32 = 3e-3;
/// How much further away than everything else a sky is.
const SKY_DISTANCE: f32 = 8.0;

pub struct Layout<'a> {
    pub objects: Vec<Placed<'a>>,
    /// Of a sphere around the content.
    pub radius: f32,
    /// No two things are further apart than this, cameras included.
    pub reach: f32,
}

pub struct Placed<'a> {
    /// Its number in the scene.
    pub index: usize,
    pub object: &'a Object,
    pub world_from_object: Mat4,
    /// Whether the viewer starts with its layer switched off.
    pub is_hidden: bool,
    /// What raises a decal off the surface under it, in the mesh's own space. It points up.
    pub decal_lift: Vec3,
    /// Other programs render no lines. Where those are what the scene is about, they get a body this thick.
    pub tube_radius: Option<f32>,
}

impl<'a> Layout<'a> {
    pub fn of(scene: &'a Scene, extras: bool) -> Self {
        let is_shown = |object: &Object| scene.groups.get(object.group).is_none_or(|group| group.visible);
        // Markers over a terrain that is only their context are what the scene is about.
        let has_context = scene.has_context();
        let is_wanted = |object: &Object| match scene.purpose(object) {
            Purpose::Guide => extras || (has_context && is_shown(object)),
            purpose => extras || purpose.is_content(),
        };
        let content = bounds_of(scene.content());
        let centre = content.map_or(Vec3::ZERO, Bounds::centre);
        let radius = content.map(|it| it.size().length() / 2.0).filter(|it| *it > 0.0).unwrap_or(1.0);
        let eyes = scene.viewpoints.iter().map(|it| it.eye.distance(centre)).filter(|it| it.is_finite());
        let sky_radius = eyes.fold(radius, f32::max) * SKY_DISTANCE;
        let (up, gap) = (scene.up.axis(), radius * GAP_SHARE);

        let wanted = scene
            .objects
            .iter()
            .enumerate()
            .filter(|(_, it)| is_wanted(it) && it.world_from_object.is_finite());
        let mut objects: Vec<_> = wanted
            .map(|(index, object)| Placed {
                index,
                object,
                world_from_object: object.world_from_object,
                is_hidden: !is_shown(object),
                decal_lift: up * in_own_space(gap, object.world_from_object),
                tube_radius: has_context.then(|| in_own_space(radius * TUBE_SHARE, object.world_from_object)),
            })
            .collect();
        // The viewer draws backdrops in order and without depth, so here each lies behind the next.
        let backdrops = objects.iter_mut().rev().filter(|it| scene.purpose(it.object) == Purpose::Backdrop);
        for (behind, placed) in (1..).zip(backdrops) {
            let moved = match placed.object.facing {
                Facing::Surrounds { headroom } => {
                    let corners = bounds_of([placed.object]).map(|it| it.min.abs().max(it.max.abs()));
                    let own_radius = corners.map(Vec3::max_element).filter(|it| *it > 0.0).unwrap_or(1.0);
                    let scale = sky_radius * (2.0 - 1.0 / behind as f32) / own_radius;
                    Mat4::from_translation(centre - up * centre.dot(up).clamp(0.0, headroom))
                        * Mat4::from_scale(Vec3::splat(scale))
                }
                _ => Mat4::from_translation(-up * gap * behind as f32),
            };
            placed.world_from_object = moved * placed.world_from_object;
        }
        objects.retain(|it| it.world_from_object.is_finite());
        Self { objects, radius, reach: sky_radius * 4.0 }
    }
}

/// A length in an object's own units. It is rounded to a power of two, so that copies of one size agree.
fn in_own_space(length: f32, world_from_object: Mat4) -> f32 {
    let own = (length / world_from_object.determinant().abs().cbrt()).log2().round().exp2();
    if own.is_finite() { own } else { 0.0 }
}

fn bounds_of<'a>(objects: impl IntoIterator<Item = &'a Object>) -> Option<Bounds> {
    let mut by_mesh: HashMap<*const Mesh, Option<Bounds>> = HashMap::default();
    let corners = objects.into_iter().filter_map(|object| {
        let own = match &object.form {
            Form::Mesh(mesh) => *by_mesh
                .entry(&**mesh)
                .or_insert_with(|| Bounds::around(mesh.vertices.iter().map(|vertex| vertex.position))),
            Form::Curve(curve) => Bounds::around(curve.line.iter().map(|pose| pose.position)),
            Form::Empty | Form::Marker(_) => None,
        };
        Some(own?.corners(object.world_from_object))
    });
    Bounds::around(corners.flatten())
}
