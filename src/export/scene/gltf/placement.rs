//! Scale, rotation and translation, which is all that a node may have.

use glam::{Mat4, Quat, Vec3};

use super::document::Node;

#[derive(Clone, Copy)]
pub struct Placement {
    pub scale: Vec3,
    pub rotation: Quat,
    pub translation: Vec3,
}

impl Placement {
    pub const IDENTITY: Self = Self { scale: Vec3::ONE, rotation: Quat::IDENTITY, translation: Vec3::ZERO };

    /// `None` for a matrix that shears or flattens.
    pub fn exactly(matrix: Mat4) -> Option<Self> {
        /// Matrices stored in fixed point are only nearly square.
        const TOLERANCE: f32 = 1e-3;
        let placement = matrix.determinant().is_normal().then(|| Self::nearest(matrix))?;
        let error = placement.matrix() - matrix;
        let is_close = (0..3).all(|axis| error.col(axis).length() <= placement.scale[axis].abs() * TOLERANCE);
        (is_close && error.is_finite()).then_some(placement)
    }

    /// Shear is lost, and what is flattened vanishes.
    pub fn nearest(matrix: Mat4) -> Self {
        let parts = matrix.determinant().is_normal().then(|| matrix.to_scale_rotation_translation());
        let translation = Some(matrix.w_axis.truncate()).filter(|it| it.is_finite()).unwrap_or_default();
        match parts.filter(|(scale, rotation, _)| scale.is_finite() && rotation.length_squared().is_normal())
        {
            Some((scale, rotation, _)) => Self { scale, rotation: rotation.normalize(), translation },
            None => Self { scale: Vec3::ZERO, rotation: Quat::IDENTITY, translation },
        }
    }

    pub fn matrix(self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    pub fn node(self, name: &str) -> Node<'_> {
        Node {
            name,
            scale: (self.scale != Vec3::ONE).then(|| self.scale.to_array()),
            rotation: (self.rotation != Quat::IDENTITY).then(|| self.rotation.to_array()),
            translation: (self.translation != Vec3::ZERO).then(|| self.translation.to_array()),
            ..Node::default()
        }
    }
}
