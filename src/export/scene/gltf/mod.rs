//! Binary glTF: a node for each layer, object and camera.

mod animation;
mod document;
mod materials;
mod meshes;
mod placement;
mod skins;

use std::collections::BTreeMap;

use document::{Document, Node, Source, push};
use foldhash::{HashMap, HashSet};
use glam::{Mat3, Mat4, Quat, Vec3};
use meshes::Meshes;
use placement::Placement;
use serde_json::json;
use skins::Skins;

use super::layout::{Layout, Placed};
use crate::asset::Scene;
use crate::asset::scene::{Form, Object, Up, Viewpoint, is_placeable};
use crate::bytes::{Address, Result};

/// `address` is the scene's own. `extras` adds the sky, the sea, collision and markers.
pub fn glb(scene: &Scene, address: &Address, extras: bool) -> Result<Vec<u8>> {
    let root = Node {
        extras: Source { address: Some(address), ..Source::default() },
        rotation: Some(super::upright(scene.up).to_array()),
        ..Placement::IDENTITY.node("Scene")
    };
    let movers: Vec<_> = scene.motions.iter().map(|motion| animation::movers(scene, motion)).collect();
    let mut writer = Writer {
        document: Document::new(root),
        movers: movers.iter().flatten().copied().collect(),
        ..Writer::default()
    };
    let layout = Layout::of(scene, extras);
    layout.objects.iter().try_for_each(|placed| writer.object(scene, placed))?;
    let Writer { mut document, written, .. } = writer;
    for (motion, movers) in scene.motions.iter().zip(&movers) {
        animation::of_motion(&mut document, scene, motion, movers, &written)?;
    }
    for placed in &layout.objects {
        if let Form::Curve(curve) = &placed.object.form {
            animation::of_path(&mut document, placed.object, curve, scene.up)?;
        }
    }
    scene.viewpoints.iter().for_each(|viewpoint| add_camera(&mut document, viewpoint, scene.up, &layout));
    document.into_glb()
}

/// An object's node.
#[derive(Clone, Copy)]
struct Written {
    node: usize,
    /// The object whose node it hangs from. With none, it hangs from its layer.
    parent: Option<usize>,
    placement: Placement,
    /// Where the node really is.
    world_from_node: Mat4,
}

#[derive(Default)]
struct Writer<'a> {
    document: Document<'a>,
    meshes: Meshes,
    skins: Skins,
    /// The objects that an animation moves.
    movers: HashSet<usize>,
    /// By object.
    written: HashMap<usize, Written>,
    /// The node of each group.
    layers: BTreeMap<usize, usize>,
}

impl<'a> Writer<'a> {
    fn object(&mut self, scene: &'a Scene, placed: &Placed<'a>) -> Result<()> {
        let &Placed { index, object, world_from_object, .. } = placed;
        let below_parent = object.parent.and_then(|parent| {
            let written = self.written.get(&parent)?;
            Some((*written, Placement::exactly(written.world_from_node.try_inverse()? * world_from_object)?))
        });
        let (parent_node, world_from_parent, placement) = match below_parent {
            Some((parent, placement)) => (parent.node, parent.world_from_node, Some(placement)),
            None => {
                let name = scene.groups.get(object.group).map_or("", |group| &group.name);
                let add = || self.document.node(Some(0), Placement::IDENTITY.node(name));
                let layer = *self.layers.entry(object.group).or_insert_with(add);
                // What moves must keep its vertices in its own space.
                let nearest = || self.movers.contains(&index).then(|| Placement::nearest(world_from_object));
                (layer, Mat4::IDENTITY, Placement::exactly(world_from_object).or_else(nearest))
            }
        };
        let skin = object.skin.as_deref().filter(|_| placement.is_some());
        let mesh = self.meshes.of(&mut self.document, placed, placement.is_none(), skin)?;
        let placement = placement.unwrap_or(Placement::IDENTITY);
        let node = Node { extras: source_of(object), ..placement.node(&object.name) };
        let node = self.document.node(Some(parent_node), node);
        match skin.zip(mesh) {
            Some((skin, mesh)) => self.skins.add(&mut self.document, object, node, skin, mesh)?,
            None => self.document.nodes[node].mesh = mesh,
        }
        let (parent, world_from_node) =
            (below_parent.and(object.parent), world_from_parent * placement.matrix());
        self.written.insert(index, Written { node, parent, placement, world_from_node });
        Ok(())
    }
}

fn source_of(object: &Object) -> Source<'_> {
    let owner = object.origin.as_ref().and_then(|origin| origin.owner.as_ref());
    Source {
        address: owner.or(object.links.first().map(|(_, address)| address)),
        links: object.links.iter().map(|(name, address)| (*name, address)).collect(),
        note: object.note,
    }
}

fn add_camera<'a>(document: &mut Document<'a>, viewpoint: &'a Viewpoint, up: Up, layout: &Layout) {
    /// The nearest that a camera sees, as a share of the content's radius.
    const NEAREST_SHARE: f32 = 1e-3;
    let &Viewpoint { eye, target, vertical_fov_radians: fov, .. } = viewpoint;
    let (near, far) = (layout.radius * NEAREST_SHARE, layout.reach);
    if !(is_placeable(eye) && (0.01..3.1).contains(&fov) && near > 0.0 && far.is_finite()) {
        return;
    }
    let back = (eye - target).normalize_or(-up.forward());
    let right = up.axis().cross(back).normalize_or(Vec3::X);
    let rotation = Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)).normalize();
    let perspective = json!({ "yfov": fov, "znear": near, "zfar": far });
    let camera = json!({ "name": viewpoint.name, "type": "perspective", "perspective": perspective });
    let camera = Some(push(&mut document.cameras, camera));
    let node = Placement { rotation, translation: eye, ..Placement::IDENTITY }.node(&viewpoint.name);
    document.node(Some(0), Node { camera, ..node });
}
