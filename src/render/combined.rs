//! Several scenes as one.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::Mat4;

use super::PreparedScene;
use crate::asset::scene::{Motion, Object, Purpose, Scene, Up};
use crate::bytes::{Address, Result};

/// Another node's scene, to be shown inside the first.
pub struct Companion {
    pub node: Address,
    /// Its layers are named after this.
    pub title: String,
    pub scene: Scene,
}

impl PreparedScene {
    /// The companions keep their own coordinates. Only the first sky and surroundings are kept.
    pub fn combining(mut scene: Scene, companions: Vec<Companion>) -> Result<Self> {
        let mut added = Vec::new();
        for companion in companions {
            added.push((scene.objects.len(), companion.node.clone()));
            add(&mut scene, companion)?;
        }
        Ok(Self { added, ..Self::new(scene) })
    }
}

fn add(scene: &mut Scene, Companion { title, scene: other, .. }: Companion) -> Result<()> {
    let is_setting = |purpose| matches!(purpose, Purpose::Context | Purpose::Backdrop);
    let has_setting = scene.objects.iter().any(|object| is_setting(scene.purpose(object)));
    let turned = match (other.up, scene.up) {
        (Up::Y, Up::Z) => Mat4::from_rotation_x(FRAC_PI_2),
        (Up::Z, Up::Y) => Mat4::from_rotation_x(-FRAC_PI_2),
        _ => Mat4::IDENTITY,
    };
    // Where each of the other scene's objects went.
    let mut moved: Vec<Option<usize>> = Vec::new();
    for object in other.objects.iter() {
        let group = other.groups.get(object.group).filter(|it| !(has_setting && is_setting(it.purpose)));
        let index = group.map(|old| {
            let group = scene.group(&format!("{title}: {}", old.name), old.purpose);
            scene.groups[group].visible = old.visible;
            let parent = object.parent.and_then(|parent| *moved.get(parent)?);
            scene.add(Object {
                group,
                parent,
                world_from_object: turned * object.world_from_object,
                ..object.clone()
            })
        });
        moved.push(index.transpose()?);
    }
    let moved: Arc<[_]> = moved.into();
    let at_rest: Arc<[Mat4]> = other.objects.iter().map(|object| object.world_from_object).collect();
    for motion in other.motions {
        let (moved, at_rest, pose_at) = (moved.clone(), at_rest.clone(), motion.pose_at);
        let pose_at = Arc::new(move |seconds, poses: &mut [Mat4]| {
            let mut own = at_rest.to_vec();
            pose_at(seconds, &mut own);
            for ((pose, rest), index) in own.iter().zip(&*at_rest).zip(&*moved) {
                if let Some(place) = index.filter(|_| pose != rest).and_then(|index| poses.get_mut(index)) {
                    *place = turned * *pose;
                }
            }
        });
        scene.motions.push(Motion { pose_at, ..motion });
    }
    Ok(())
}
