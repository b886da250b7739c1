//! The records that are one simple shape: ROTSHAPE, WARP and COLLISIONVOL.

use glam::{Mat4, Vec2, Vec3};

use super::Ref;
use super::common::{
    array, floats, matrix, position, references, several_references, shown, shown_matrix, uv,
};
use crate::bytes::{Array, Reader, Result, Span, guess};
use crate::formats::games::chum::scope::Scope;

/// A quad that turns towards the camera.
pub struct Billboard {
    pub origin: Array<Option<Vec3>>,
    /// Top left and bottom right, from the origin.
    pub corners: Array<Option<Vec3>>,
    /// Clockwise from the top left.
    pub uvs: Array<Vec2>,
    pub material: u32,
    pub stays_upright: bool,
}

pub fn read_billboard(r: &mut Reader, scope: &Scope) -> Result<Billboard> {
    let origin = array(r, ["origin_count", "origins"], 12, |r| position(r, "origin"))?;
    shown(r, ["material_index_count", "material_indices"], 4, |r| r.u32(guess("index", "")))?;
    let corners = array(r, ["corner_count", "corners"], 12, |r| position(r, "corner"))?;
    let uvs = array(r, ["uv_count", "uvs"], 8, |r| uv(r, "uv"))?;
    let material = references(r, ["material_count", "materials"], scope)?.first().map_or(0, |it| it.id);
    let stays_upright = r.u16("mode")? == 0;
    r.last().means(|| if stays_upright { "turns about Y" } else { "faces the camera" });
    if (origin.len(), corners.len(), uvs.len()) != (1, 2, 4) {
        r.warn(
            "chum.billboard.shape",
            "a billboard is expected to have one origin, two corners and four texture coordinates",
        );
    }
    Ok(Billboard { origin, corners, uvs, material, stays_upright })
}

pub struct Sky {
    /// Of the faces +Y, -Y, -Z, -X, +X and +Z.
    pub materials: Vec<Ref>,
    pub corners: Array<Option<Vec3>>,
    pub uvs: Array<Vec2>,
}

pub fn read_sky(r: &mut Reader, scope: &Scope) -> Result<Sky> {
    r.f32("size")?;
    Ok(Sky {
        materials: several_references(r, ("materials", "Of the faces +Y, -Y, -Z, -X, +X and +Z."), 6, scope)?,
        corners: r.array("corners", 8, 12, |r| position(r, "corner"))?,
        uvs: r.array(("uvs", "Shared by all faces."), 4, 8, |r| uv(r, "uv"))?,
    })
}

/// A box that sets something off.
pub struct Volume {
    /// Of the cube from -0.5 to 0.5.
    pub transform: Option<Mat4>,
    pub transform_span: Span,
    /// The hash of what it does: `CHECKPOINT`.
    pub purpose: u32,
}

pub fn read_volume(r: &mut Reader, scope: &Scope) -> Result<Volume> {
    r.u32(guess("box_count", "Always 1 so far."))?;
    let transform = matrix(r, ("transform", "Places the cube from -0.5 to 0.5."))?;
    let transform_span = r.last_span();
    shown_matrix(r, "inverse_transform")?;
    scope.hash(r, guess("entry_message", ""))?;
    scope.hash(r, guess("exit_message", ""))?;
    several_references(r, "node_parameters", 10, scope)?;
    floats(r, "number_parameters", 10)?;
    references(r, ["reference_count", "references"], scope)?;
    references(r, ["bitmap_count", "bitmaps"], scope)?;
    let purpose = scope.hash(r, "volume_type")?;
    r.u32("unknown_last")?;
    Ok(Volume { transform, transform_span, purpose })
}
