//! What a level is seen by: LIGHT, OMNI, HFOG and CAMERA.

use glam::{Mat4, Quat, Vec3};

use super::common::{floats, matrix, normal, number, rgb, shown_matrix};
use crate::bytes::{Reader, Result};
use crate::formats::games::chum::scope::Scope;

#[derive(Clone, Copy)]
pub struct Light {
    pub colour: Vec3,
    pub towards_light: Vec3,
    pub ambient: Vec3,
}

#[derive(Clone, Copy)]
pub struct Omni {
    pub colour: Vec3,
    pub inner: f32,
    pub outer: f32,
}

#[derive(Clone, Copy)]
pub struct Fog {
    pub colour: Vec3,
    pub world_from_fog: Option<Mat4>,
}

#[derive(Clone, Copy)]
pub struct Camera {
    pub fov_radians: f32,
    pub target: u32,
}

pub fn read_light(r: &mut Reader) -> Result<Light> {
    floats(r, "unknown_0x64", 4)?;
    let colour = rgb(r, "colour")?;
    let towards_light = normal(r, ("direction", "Towards the light, in world space."))?;
    let ambient = rgb(r, "ambient")?;
    r.u8("unknown_0x98")?;
    r.skip("junk", 3)?;
    r.value::<Vec3>("unknown_0x9c")?;
    Ok(Light { colour, towards_light, ambient })
}

pub fn read_omni(r: &mut Reader) -> Result<Omni> {
    let colour = rgb(r, "colour")?;
    r.u8("unknown_0x70")?;
    r.skip("junk", 3)?;
    Ok(Omni { colour, inner: number(r, "inner_range")?, outer: number(r, "outer_range")? })
}

pub fn read_fog(r: &mut Reader) -> Result<Fog> {
    let colour = rgb(r, "colour")?;
    r.u8("unknown_0x70")?;
    r.skip("junk", 3)?;
    r.value::<Vec3>("translation")?;
    r.value::<Vec3>("scale")?;
    r.value::<Quat>("rotation")?;
    shown_matrix(r, "local")?;
    let world_from_fog =
        matrix(r, ("world", "In its own space the fog is thick at y = 0 and gone at y = 1."))?;
    Ok(Fog { colour, world_from_fog })
}

pub fn read_camera(r: &mut Reader, scope: &Scope) -> Result<Camera> {
    let fov_radians = number(r, ("field_of_view", "In radians; taken to be vertical."))?;
    r.last().means(|| format!("{:.1}°", fov_radians.to_degrees()));
    r.u32("unknown_0x68")?;
    Ok(Camera { fov_radians, target: scope.reference(r, ("target", "The node that it looks at."))? })
}
