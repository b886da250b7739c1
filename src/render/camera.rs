//! Where the viewer stands, and the ways of moving.

use glam::{Mat3, Quat, Vec2, Vec3};

use crate::asset::scene::{Up, Viewpoint, is_placeable};

/// Just short of straight up or down, where left and right lose their meaning.
const STEEPEST_RADIANS: f32 = 1.569;
/// How much of the picture's width or height framed things take.
const FRAMED_SHARE: f32 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub eye: Vec3,
    /// What orbiting turns about.
    pub target: Vec3,
    pub vertical_fov_degrees: f32,
    /// Parallel rays. Things at the target keep their size.
    pub is_orthographic: bool,
}

/// A side to look from. The front is the side seen when looking the way that unrotated things face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Top,
    Bottom,
    Front,
    Back,
    Left,
    Right,
}

impl Side {
    pub fn towards_eye(self, up: Up) -> Vec3 {
        match self {
            Self::Top => up.axis(),
            Self::Bottom => -up.axis(),
            Self::Front => -up.forward(),
            Self::Back => up.forward(),
            Self::Left => Vec3::NEG_X,
            Self::Right => Vec3::X,
        }
    }
}

impl From<&Viewpoint> for Camera {
    fn from(viewpoint: &Viewpoint) -> Self {
        let degrees = Some(viewpoint.vertical_fov_radians.to_degrees()).filter(|it| Self::FOVS.contains(it));
        Self {
            eye: viewpoint.eye,
            target: viewpoint.target,
            vertical_fov_degrees: degrees.unwrap_or(Self::USUAL_FOV),
            is_orthographic: false,
        }
    }
}

impl Camera {
    pub const USUAL_FOV: f32 = 50.0;
    pub const FOVS: std::ops::RangeInclusive<f32> = 1.0..=170.0;

    /// Looks at the origin from the front right, and down by this angle.
    pub fn oblique(up: Up, down_degrees: f32) -> Self {
        let mut camera = Self {
            eye: Side::Front.towards_eye(up) * 10.0,
            target: Vec3::ZERO,
            vertical_fov_degrees: Self::USUAL_FOV,
            is_orthographic: false,
        };
        camera.orbit(up, Vec2::new(-25_f32.to_radians(), down_degrees.to_radians()));
        camera
    }

    pub fn is_sound(&self) -> bool {
        is_placeable(self.eye) && is_placeable(self.target) && self.distance() > 1e-6
    }

    /// Whether this is a plan or an elevation.
    pub fn is_along_axis(&self) -> bool {
        self.is_orthographic && self.eye.cmpeq(self.target).bitmask().count_ones() == 2
    }

    pub fn distance(&self) -> f32 {
        self.eye.distance(self.target)
    }

    /// Half the picture's height, at a distance of one.
    pub fn slope(&self) -> f32 {
        (self.vertical_fov_degrees.to_radians() / 2.0).tan()
    }

    /// The directions right, up and back.
    pub fn world_from_view(&self, up: Up) -> Mat3 {
        let back = (self.eye - self.target).normalize_or(-up.forward());
        let right = up.axis().cross(back).normalize_or(Vec3::X);
        Mat3::from_cols(right, back.cross(right), back)
    }

    /// Circles the target so that the scene turns right and down by these angles.
    pub fn orbit(&mut self, up: Up, radians: Vec2) {
        self.eye = self.target + self.turned_back(up, radians) * self.distance();
    }

    /// Turns right and down where it stands.
    pub fn look(&mut self, up: Up, radians: Vec2) {
        self.target = self.eye - self.turned_back(up, radians) * self.distance();
    }

    fn turned_back(&self, up: Up, radians: Vec2) -> Vec3 {
        let axes = self.world_from_view(up);
        let level = Quat::from_axis_angle(up.axis(), -radians.x) * axes.x_axis.cross(up.axis());
        let pitch = axes.z_axis.dot(up.axis()).clamp(-1.0, 1.0).asin() + radians.y;
        let (sin, cos) = pitch.clamp(-STEEPEST_RADIANS, STEEPEST_RADIANS).sin_cos();
        level * cos + up.axis() * sin
    }

    pub fn shift(&mut self, by: Vec3) {
        self.eye += by;
        self.target += by;
    }

    /// Drags the scene right and down by fractions of the picture's height.
    pub fn pan(&mut self, up: Up, heights: Vec2) {
        let across = Vec3::new(-heights.x, heights.y, 0.0) * 2.0 * self.slope() * self.distance();
        self.shift(self.world_from_view(up) * across);
    }

    /// Multiplies the distance to `fixed`, which keeps its place in the picture.
    pub fn zoom(&mut self, factor: f32, fixed: Vec3) {
        let zoomed =
            Self { eye: fixed.lerp(self.eye, factor), target: fixed.lerp(self.target, factor), ..*self };
        // Any closer, and rounding would decide which way the camera looks.
        let closest = (zoomed.target.length() * 1e-4).max(1e-4);
        if zoomed.is_sound() && (factor > 1.0 || zoomed.distance() > closest) {
            *self = zoomed;
        }
    }

    /// Slides the target along the line of sight to the depth of `point`. The picture stays as it is.
    pub fn focus_on(&mut self, point: Vec3) {
        let forward = (self.target - self.eye).normalize_or_zero();
        let target = self.eye + forward * forward.dot(point - self.eye);
        if !self.is_orthographic && forward.dot(target - self.eye) > target.length() * 1e-4 {
            self.target = target;
        }
    }

    pub fn looking_from(self, towards_eye: Vec3) -> Self {
        Self { eye: self.target + towards_eye * self.distance(), is_orthographic: true, ..self }
    }

    /// Keeps its direction, and comes as close as it can with all the points in a picture of this size.
    pub fn framing(self, up: Up, points: &[Vec3], size: Vec2) -> Self {
        let world_from_view = self.world_from_view(up);
        let view_from_world = world_from_view.transpose();
        let slopes = Vec2::new(size.x / size.y, 1.0) * self.slope() * FRAMED_SHARE;
        let spread = if self.is_orthographic { Vec2::ZERO } else { slopes };
        // How far out each side of the frustum has to lie, measured where the depth is zero.
        let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        for point in points.iter().map(|point| view_from_world * *point) {
            let margin = (spread * point.z).extend(0.0);
            (low, high) = (low.min(point - margin), high.max(point + margin));
        }
        let target = low.midpoint(high);
        let needed = ((high - low).truncate() / (2.0 * slopes)).max_element();
        let distance = if self.is_orthographic { needed } else { needed.max(high.z) - target.z };
        // A single point has no size to go by.
        let distance = if distance > target.length() * 1e-4 { distance } else { self.distance() };
        let target = world_from_view * target;
        let framed = Self { eye: target + world_from_view.z_axis * distance, target, ..self };
        if framed.is_sound() { framed } else { self }
    }
}
