//! Pictures do not name their palettes, nor sprites their scenes. This follows the references backwards.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::index::{Id, Index};
use super::types::{BUTTONS, LOOKS, PALETTE, PLANE, SCENE, SPRITES};
use crate::bytes::cache::{OfType, Weigh};

/// A palette, and the evidence for using it.
#[derive(Clone, Copy)]
pub struct Pairing {
    pub palette: Id,
    pub is_front: bool,
    pub reason: &'static str,
}

#[derive(Default)]
pub struct Pairings {
    /// By picture.
    palettes: HashMap<Id, Pairing>,
    /// By list of sprites or buttons.
    scenes: HashMap<Id, Id>,
}

impl Pairings {
    pub fn find(index: &Index) -> Self {
        let of_type = |kind| index.members().filter(move |it| it.record.kind == kind).map(|it| it.id);
        let mut found = Self::default();
        let mut front_planes = HashSet::new();
        let mut visited = HashSet::new();
        // Each list is read once, however many records lead to it.
        let mut unvisited = |id: Option<Id>, kind| {
            if visited.insert((id, kind)) { index.records(id, kind) } else { Vec::new() }
        };
        for id in of_type(SCENE) {
            let Some(scene) = index.record(Some(id), SCENE) else { continue };
            let front_plane = scene.reference("front_plane");
            front_planes.extend(front_plane);
            let palette = index.record(front_plane, PLANE).and_then(|plane| plane.reference("palette"));
            let mut lists = vec![scene.reference("sprites"), scene.reference("buttons")];
            for button in unvisited(scene.reference("buttons"), BUTTONS) {
                for look in unvisited(button.reference("looks"), LOOKS) {
                    lists.extend([look.reference("hovered"), look.reference("idle")]);
                }
            }
            for list in lists.into_iter().flatten() {
                found.scenes.entry(list).or_insert(id);
                for sprite in unvisited(Some(list), SPRITES) {
                    if let (Some(picture), Some(palette)) = (sprite.reference("picture"), palette) {
                        let pairing = Pairing { palette, is_front: true, reason: "its scene's front plane" };
                        found.palettes.entry(picture).or_insert(pairing);
                    }
                }
            }
        }
        // Last to first, so that the first plane to pair a picture wins, over any scene too.
        for id in of_type(PLANE).collect::<Vec<_>>().into_iter().rev() {
            let Some(plane) = index.record(Some(id), PLANE) else { continue };
            if let (Some(picture), Some(palette)) = (plane.reference("picture"), plane.reference("palette")) {
                let is_front = front_planes.contains(&id);
                found.palettes.insert(picture, Pairing { palette, is_front, reason: "paired by a plane" });
            }
        }
        found
    }

    pub fn scene_of(&self, list: Id) -> Option<Id> {
        self.scenes.get(&list).copied()
    }
}

impl Weigh for Pairings {
    fn weight(&self) -> usize {
        (self.palettes.len() + self.scenes.len()) * 2 * size_of::<(Id, Pairing)>()
    }
}

impl Index {
    pub fn pairings(&self) -> Arc<Pairings> {
        self.bytes.all().cached(&OfType::new(), || Ok(Pairings::find(self))).unwrap_or_default()
    }

    /// The best palette for a picture.
    pub fn palette_of(&self, picture: Id) -> Option<Pairing> {
        self.pairings().palettes.get(&picture).copied().or_else(|| {
            let palettes = self.members_of(picture.group).iter().filter(|it| it.record.kind == PALETTE);
            let nearest = palettes.min_by_key(|it| it.id.member.abs_diff(picture.member))?;
            Some(Pairing {
                palette: nearest.id,
                is_front: false,
                reason: "a guess: the nearest in its group",
            })
        })
    }
}
