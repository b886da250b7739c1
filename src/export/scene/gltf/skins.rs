//! The skins of a glTF document. Joint 0 of each is the parent of the bones, and holds what no bone moves.

use std::sync::Arc;

use foldhash::HashMap;
use glam::Mat4;
use serde_json::json;

use super::document::{Data, Document, Node, push};
use super::placement::Placement;
use super::source_of;
use crate::asset::scene::{Bone, Object, Skin};
use crate::bytes::{Result, limits};
use crate::export::scene::pieces::Piece;

#[derive(Default)]
pub struct Skins {
    /// By bones and place, so that the meshes of one placed model share a skeleton.
    known: HashMap<(*const [Bone], [u32; 16]), usize>,
    joints: u64,
}

impl Skins {
    /// Hangs the joints from the object's `node`. They alone place a skinned mesh, so glTF wants the mesh
    /// itself at the top of the scene.
    pub fn add<'a>(
        &mut self,
        document: &mut Document<'a>,
        object: &'a Object,
        node: usize,
        skin: &'a Skin,
        mesh: usize,
    ) -> Result<()> {
        let extras = source_of(object);
        let key = (Arc::as_ptr(&skin.bones), bytemuck::cast(object.world_from_object));
        if !self.known.contains_key(&key) {
            self.joints += skin.bones.len() as u64;
            limits::SCENE_OBJECTS.check(self.joints)?;
            let root = Node { extras: extras.clone(), ..Placement::IDENTITY.node("root") };
            let (mut joints, mut inverses) = (vec![document.node(Some(node), root)], vec![Mat4::IDENTITY]);
            for bone in skin.bones.iter() {
                let placement = Placement { translation: bone.position, ..Placement::IDENTITY };
                let joint = Node { extras: extras.clone(), ..placement.node(&bone.name) };
                joints.push(document.node(Some(joints[0]), joint));
                inverses.push(Mat4::from_translation(-bone.position));
            }
            let inverses = document.accessor(&inverses, Data::Keys(16))?;
            let json = json!({ "name": &*object.name, "joints": joints, "inverseBindMatrices": inverses });
            self.known.insert(key, push(&mut document.skins, json));
        }
        let (mesh, skin) = (Some(mesh), self.known.get(&key).copied());
        document.node(None, Node { mesh, skin, extras, ..Placement::IDENTITY.node(&object.name) });
        Ok(())
    }
}

/// The joints and weights of a piece's vertices.
pub fn attributes(document: &mut Document, skin: &Skin, piece: &Piece) -> Result<[(&'static str, usize); 2]> {
    let bound = piece.sources.iter().map(|vertex| {
        let stored = skin.weights.get(*vertex as usize).copied().unwrap_or_default();
        let mut weights = stored.map(|(_, weight)| (weight * f32::from(u16::MAX)) as u16);
        let joints: [u16; 4] =
            std::array::from_fn(|slot| if weights[slot] > 0 { stored[slot].0 + 1 } else { 0 });
        // They must add up to 1 exactly.
        weights[0] = weights[1..].iter().fold(u16::MAX, |left, weight| left.saturating_sub(*weight));
        (joints, weights)
    });
    let (joints, weights): (Vec<_>, Vec<_>) = bound.unzip();
    Ok([
        ("JOINTS_0", document.accessor(&joints, Data::Joints)?),
        ("WEIGHTS_0", document.accessor(&weights, Data::Fractions)?),
    ])
}
