//! A prepared seen through a view: where each object is, and where each point lands in the picture.

use glam::camera::rh::proj::directx as projection;
use glam::{Mat3, Mat4, Quat, Vec2, Vec3, Vec4};

use super::prepared::can_place;
use super::{PreparedScene, Shading, View};
use crate::asset::Rgba;
use crate::asset::scene::{Facing, Fog, Object, Purpose, Up};

/// The near plane, as a share of the distance to the target. Reversed depth keeps its precision anyway.
const NEAR_SHARE: f32 = 1e-3;

pub struct Shot<'a> {
    pub prepared: &'a PreparedScene,
    pub view: &'a View,
    pub size_px: Vec2,
    pub world_from_view: Mat3,
    pub view_from_world: Mat4,
    pub clip_from_world: Mat4,
    /// How far parallel rays reach, before and behind the eye.
    pub(super) reach: f32,
    /// By object; `None` where it is not shown.
    placements: Vec<Option<Mat4>>,
}

#[derive(Clone, Copy)]
pub struct Ray {
    pub start: Vec3,
    pub direction: Vec3,
}

impl<'a> Shot<'a> {
    pub fn new(prepared: &'a PreparedScene, view: &'a View, size_px: Vec2) -> Self {
        let camera = view.camera;
        let world_from_view = camera.world_from_view(prepared.scene.up);
        let view_from_world =
            Mat4::from_mat3(world_from_view.transpose()) * Mat4::from_translation(-camera.eye);
        let aspect = size_px.x / size_px.y;
        let furthest =
            prepared.bounds.map_or(0.0, |it| it.centre().distance(camera.eye) + it.size().length());
        let reach = furthest + camera.distance() * 8.0;
        let clip_from_view = if camera.is_orthographic {
            let half = Vec2::new(aspect, 1.0) * camera.slope() * camera.distance();
            projection::orthographic(-half.x, half.x, -half.y, half.y, reach, -reach)
        } else {
            let fov = camera.vertical_fov_degrees.to_radians();
            projection::perspective_infinite_reverse(fov, aspect, camera.distance() * NEAR_SHARE)
        };
        let clip_from_world = clip_from_view * view_from_world;
        let placements = Vec::new();
        let shot = Self {
            prepared,
            view,
            size_px,
            world_from_view,
            view_from_world,
            clip_from_world,
            reach,
            placements,
        };
        Self { placements: shot.place_all(), ..shot }
    }

    fn place_all(&self) -> Vec<Option<Mat4>> {
        let scene = &self.prepared.scene;
        let mut matrices: Vec<_> = scene.objects.iter().map(|object| object.world_from_object).collect();
        scene.motions.iter().for_each(|motion| (motion.pose_at)(self.view.seconds, &mut matrices));
        // A sky that is all there is to see is drawn in any view.
        let draws_backdrop = self.view.draws_backdrop() || self.prepared.bounds.is_none();
        let place = |((object, matrix), is_shown): ((&Object, Mat4), bool)| {
            let is_drawn = is_shown && (draws_backdrop || scene.purpose(object) != Purpose::Backdrop);
            is_drawn.then(|| self.faced(object.facing, matrix)).filter(|it| can_place(*it))
        };
        scene
            .objects
            .iter()
            .zip(matrices)
            .zip(self.prepared.shown(&self.view.visibility))
            .map(place)
            .collect()
    }

    fn faced(&self, facing: Facing, world_from_object: Mat4) -> Mat4 {
        let position = world_from_object.w_axis.truncate();
        let turned = |axis: Vec3, may_tilt: bool| {
            let (axis, towards_eye) = (world_from_object.transform_vector3(axis), self.towards_eye(position));
            let mut turn = turn_about_up(self.prepared.scene.up, axis, towards_eye);
            if let Some(axis) = (turn * axis).try_normalize().filter(|_| may_tilt) {
                turn = Quat::from_rotation_arc(axis, towards_eye) * turn;
            }
            Mat4::from_mat3_translation(Mat3::from_quat(turn) * Mat3::from_mat4(world_from_object), position)
        };
        match facing {
            Facing::Fixed => world_from_object,
            Facing::Upright(axis) => turned(axis, false),
            Facing::Camera(axis) => turned(axis, true),
            Facing::Surrounds { headroom } => {
                let (eye, up) = (self.view.camera.eye, self.prepared.scene.up.axis());
                Mat4::from_translation(eye - up * eye.dot(up).clamp(0.0, headroom)) * world_from_object
            }
        }
    }

    fn towards_eye(&self, from: Vec3) -> Vec3 {
        let (camera, back) = (&self.view.camera, self.world_from_view.z_axis);
        if camera.is_orthographic { back } else { (camera.eye - from).normalize_or(back) }
    }

    /// Where an object is, if it is shown.
    pub fn placement(&self, object: usize) -> Option<Mat4> {
        *self.placements.get(object)?
    }

    /// The objects that are shown, with their numbers and placements.
    pub fn placed(&self) -> impl Iterator<Item = (usize, &'a Object, Mat4)> {
        self.prepared.objects().filter_map(|(index, object)| Some((index, object, self.placement(index)?)))
    }

    /// Pixels from the top left, and depth. `None` behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Vec3> {
        let clip = self.clip_from_world * point.extend(1.0);
        let device = clip.truncate() / clip.w;
        let pixel = (Vec2::new(device.x, -device.y) + 1.0) / 2.0 * self.size_px;
        (clip.z <= clip.w && device.is_finite()).then(|| pixel.extend(device.z))
    }

    pub fn ray(&self, pixel: Vec2) -> Ray {
        let camera = &self.view.camera;
        let sideways = (pixel * 2.0 - self.size_px) / self.size_px.y * camera.slope();
        let sideways = self.world_from_view * Vec3::new(sideways.x, -sideways.y, 0.0);
        let forward = -self.world_from_view.z_axis;
        if camera.is_orthographic {
            Ray {
                start: camera.eye + sideways * camera.distance() - forward * self.reach,
                direction: forward,
            }
        } else {
            Ray { start: camera.eye, direction: (forward + sideways).normalize_or(forward) }
        }
    }

    /// The point under a pixel that is as far away as the camera's target.
    pub fn at_target_depth(&self, pixel: Vec2) -> Vec3 {
        let (Ray { start, direction }, back) = (self.ray(pixel), self.world_from_view.z_axis);
        start + direction * ((self.view.camera.target - start).dot(back) / direction.dot(back))
    }

    /// How long something at this place must be to span one point on screen.
    pub fn units_per_point(&self, at: Vec3) -> f32 {
        let camera = &self.view.camera;
        let distance = if camera.is_orthographic { camera.distance() } else { camera.eye.distance(at) };
        2.0 * camera.slope() * distance / self.size_px.y * self.view.px_per_point
    }

    /// Whether any of an object's box can be in the picture.
    pub(super) fn may_see(&self, object: usize, world_from_object: Mat4) -> bool {
        let Some(bounds) = self.prepared.measures[object].bounds else { return false };
        let rows = (self.clip_from_world * world_from_object).transpose();
        let (centre, half) = (bounds.centre().extend(1.0), bounds.size() / 2.0);
        let is_inside = |plane: Vec4| plane.dot(centre) + plane.truncate().abs().dot(half) >= 0.0;
        let sides = [rows.x_axis, -rows.x_axis, rows.y_axis, -rows.y_axis];
        sides.into_iter().all(|side| is_inside(rows.w_axis + side))
    }

    /// The scene's fog, in views that show the scene as the game draws it.
    pub(super) fn fog(&self) -> Option<&'a Fog> {
        let is_as_in_game = self.view.shading == Shading::Textured && !self.view.camera.is_orthographic;
        self.prepared.scene.fog.as_ref().filter(|_| is_as_in_game)
    }

    pub(super) fn colour_of(&self, fog: &Fog) -> Vec3 {
        let right = self.world_from_view.x_axis;
        fog.colour_towards(right.dot(self.prepared.scene.up.forward()).atan2(right.x).to_degrees())
    }

    /// The colour behind everything.
    pub fn paper(&self) -> Rgba {
        let scene = &self.prepared.scene;
        let bytes = |colour: Vec3| colour.extend(1.0).to_array().map(|it| (it * 255.0).round() as u8);
        let own = scene.background.or_else(|| Some(bytes(self.colour_of(scene.fog.as_ref()?))));
        own.filter(|_| self.view.draws_backdrop()).unwrap_or(self.view.paper)
    }

    /// A colour that reads well on the paper.
    pub(super) fn ink(&self, alpha: u8) -> Rgba {
        let [red, green, blue, _] = self.paper().map(u32::from);
        if 2 * red + 5 * green + blue > 8 * 128 {
            [0x20, 0x26, 0x32, alpha]
        } else {
            [0xDC, 0xE3, 0xEE, alpha]
        }
    }

    /// Wireframe shows every triangle whole, whatever its material.
    pub(super) fn honours_alpha(&self) -> bool {
        self.view.shading != Shading::Wireframe
    }
}

fn turn_about_up(up: Up, from: Vec3, to: Vec3) -> Quat {
    let up = up.axis();
    let (from, to) = (from.reject_from_normalized(up), to.reject_from_normalized(up));
    Quat::from_axis_angle(up, from.cross(to).dot(up).atan2(from.dot(to)))
}
