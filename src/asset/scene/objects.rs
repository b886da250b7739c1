//! A scene's list of objects, of which a stretch may be another scene's.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};

use super::{Object, Scene};

/// Reads as a slice. The objects of an [included](Scene::include) scene are copied in only then, so a hundred
/// missions can be checked without building their island for each.
#[derive(Clone, Default)]
pub struct Objects {
    own: Vec<Object>,
    included: Option<Included>,
    joined: OnceLock<Vec<Object>>,
}

#[derive(Clone)]
struct Included {
    scene: Arc<Scene>,
    /// How many objects come before its first.
    first: usize,
    /// What each of its groups is here.
    groups: Vec<usize>,
}

impl Objects {
    pub fn len(&self) -> usize {
        self.own.len() + self.included_len()
    }

    /// The last objects, from `first` on. None of them may be included ones.
    pub fn latest_mut(&mut self, first: usize) -> &mut [Object] {
        let first = first - self.included_len();
        &mut self.own_mut()[first..]
    }

    /// All but the included ones.
    pub(super) fn own(&self) -> &[Object] {
        &self.own
    }

    pub(super) fn own_mut(&mut self) -> &mut Vec<Object> {
        self.joined.take();
        &mut self.own
    }

    pub(super) fn include(&mut self, scene: Arc<Scene>, groups: Vec<usize>) {
        self.adopt();
        self.included = Some(Included { scene, first: self.own.len(), groups });
    }

    fn included_len(&self) -> usize {
        self.included.as_ref().map_or(0, |included| included.scene.objects.len())
    }

    /// Makes the included objects its own.
    fn adopt(&mut self) {
        if let Some(included) = self.included.take() {
            self.own = self.joined.take().unwrap_or_else(|| included.among(&self.own));
        }
    }
}

impl Included {
    fn among(&self, others: &[Object]) -> Vec<Object> {
        let moved = self.scene.objects.iter().map(|object| Object {
            group: self.groups[object.group],
            parent: object.parent.map(|parent| self.first + parent),
            ..object.clone()
        });
        let (before, after) = others.split_at(self.first);
        before.iter().cloned().chain(moved).chain(after.iter().cloned()).collect()
    }
}

impl Deref for Objects {
    type Target = [Object];

    fn deref(&self) -> &[Object] {
        match &self.included {
            Some(included) => self.joined.get_or_init(|| included.among(&self.own)),
            None => &self.own,
        }
    }
}

impl DerefMut for Objects {
    fn deref_mut(&mut self) -> &mut [Object] {
        self.adopt();
        &mut self.own
    }
}

#[cfg(test)]
mod tests {
    use glam::{Mat4, Vec3};

    use super::*;
    use crate::asset::scene::samples::{RED, plain, square};
    use crate::asset::scene::{Form, Motion, Purpose};

    #[test]
    fn an_included_scene_keeps_its_place_its_parents_its_groups_and_its_motions() {
        let mut island = Scene::default().with(Purpose::Context, Vec3::X, square(plain(RED)));
        island.add(Object { parent: Some(0), ..Object::new("hut", 0, Mat4::IDENTITY, Form::Empty) }).unwrap();
        let pose_at = Arc::new(|_, poses: &mut [Mat4]| poses[1] = Mat4::ZERO);
        island.motions.push(Motion { name: "sway".into(), seconds: 1.0, pose_at });

        let mut scene = Scene::default().with(Purpose::Guide, Vec3::ZERO, Form::Empty);
        scene.include(&Arc::new(island)).unwrap();
        assert_eq!(scene.objects[2].name, "hut");
        assert_eq!(scene.add(Object::new("ring", 0, Mat4::IDENTITY, Form::Empty)).unwrap(), 3);
        scene.objects.latest_mut(3)[0].parent = Some(2);

        let seen =
            |scene: &Scene| Vec::from_iter(scene.objects.iter().map(|it| (it.parent, scene.purpose(it))));
        let (guide, context) = (Purpose::Guide, Purpose::Context);
        let expected = [(None, guide), (None, context), (Some(1), context), (Some(2), guide)];
        assert_eq!(seen(&scene), expected);
        scene.objects[1].name = "land".into();
        assert_eq!((seen(&scene), scene.objects.len()), (expected.to_vec(), 4));

        let mut poses = [Mat4::IDENTITY; 4];
        (scene.motions[0].pose_at)(0.0, &mut poses);
        assert_eq!(poses.map(|pose| pose == Mat4::ZERO), [false, false, true, false]);
    }
}
