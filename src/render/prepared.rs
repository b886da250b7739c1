//! A scene, measured once.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::view::Visibility;
use crate::asset::scene::{Bounds, Form, Mesh, Object, Purpose, Scene, is_placeable};
use crate::bytes::Address;

pub struct PreparedScene {
    pub scene: Scene,
    /// Each mesh once, however often it is placed.
    pub meshes: Vec<Arc<Mesh>>,
    /// By object.
    pub measures: Vec<Measure>,
    /// Around everything but the backdrop.
    pub bounds: Option<Bounds>,
    /// How many of the meshes have only white vertices, as those do that store no colours.
    pub uncoloured_meshes: usize,
    pub warnings: Vec<String>,
    /// For each scene that was added to the first: where its objects start, and its node.
    pub added: Vec<(usize, Address)>,
}

#[derive(Clone, Copy)]
pub struct Measure {
    pub mesh: Option<usize>,
    /// In the object's own space. `None` where there is nothing to draw.
    pub bounds: Option<Bounds>,
}

impl PreparedScene {
    pub fn new(scene: Scene) -> Self {
        let mut meshes = Vec::new();
        let mut measured = HashMap::new();
        let mut measure = |object: &Object| match &object.form {
            Form::Mesh(mesh) => *measured.entry(Arc::as_ptr(mesh)).or_insert_with(|| {
                meshes.push(mesh.clone());
                Measure { mesh: Some(meshes.len() - 1), bounds: mesh.survey().bounds }
            }),
            form => Measure { mesh: None, bounds: Bounds::around(positions(form)) },
        };
        let measures: Vec<_> = scene.objects.iter().map(&mut measure).collect();
        let uncoloured_meshes = meshes.iter().filter(|mesh| mesh.survey().are_all_white).count();
        let mut prepared = Self {
            scene,
            meshes,
            measures,
            uncoloured_meshes,
            bounds: None,
            warnings: Vec::new(),
            added: Vec::new(),
        };
        let solid =
            prepared.objects().filter(|(_, object)| prepared.scene.purpose(object) != Purpose::Backdrop);
        prepared.bounds =
            Bounds::around(solid.flat_map(|(index, it)| prepared.corners(index, it.world_from_object)));
        prepared.warnings = prepared.find_unplaceable();
        prepared
    }

    fn find_unplaceable(&self) -> Vec<String> {
        let is_lost = |object: &&Object| {
            !can_place(object.world_from_object)
                || !matches!(object.form, Form::Mesh(_))
                    && !positions(&object.form).into_iter().all(is_placeable)
        };
        let objects = self.scene.objects.iter().filter(is_lost).map(|object| &*object.name);
        let meshes = self.meshes.iter().filter(|mesh| !mesh.survey().are_all_placeable);
        let mut names = objects.chain(meshes.map(|mesh| &*mesh.name));
        let warning = names.next().map(|first| {
            let others = match names.count() {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            format!("Positions that are not numbers, or far out of range, are left out of {first}{others}")
        });
        warning.into_iter().collect()
    }

    pub fn objects(&self) -> impl Iterator<Item = (usize, &Object)> {
        self.scene.objects.iter().enumerate()
    }

    /// An object, then its parent, and so on outwards.
    pub fn lineage(&self, object: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(object), |child| self.scene.objects[*child].parent.filter(|it| it < child))
    }

    /// The corners of the box around an object that is placed so.
    pub fn corners(&self, object: usize, world_from_object: Mat4) -> impl Iterator<Item = Vec3> {
        self.measures[object].bounds.into_iter().flat_map(move |it| it.corners(world_from_object))
    }

    /// By object, whether it is shown.
    pub fn shown(&self, visibility: &Visibility) -> Vec<bool> {
        let mut is_switched_on: Vec<bool> = Vec::with_capacity(self.scene.objects.len());
        for (index, object) in self.objects() {
            let parent = object.parent.and_then(|parent| is_switched_on.get(parent).copied());
            is_switched_on.push(parent.unwrap_or(true) && !visibility.hidden_objects.contains(&index));
        }
        let objects = self.scene.objects.iter().zip(is_switched_on);
        objects.map(|(object, is_on)| is_on && !visibility.hidden_groups.contains(&object.group)).collect()
    }

    /// Points around what the scene is about: its content, or failing that whatever else is shown.
    pub fn outline(&self, visibility: &Visibility) -> Vec<Vec3> {
        /// A box is a loose fit, so the vertices themselves are used while there are few enough.
        const EXACT_UP_TO: usize = 50_000;
        let shown = self.shown(visibility);
        let outline_of = |purposes: &[Purpose]| {
            let chosen = || {
                self.objects()
                    .filter(|(index, it)| shown[*index] && purposes.contains(&self.scene.purpose(it)))
            };
            let vertices = chosen().filter_map(|(index, _)| self.measures[index].mesh);
            let is_exact =
                vertices.map(|mesh| self.meshes[mesh].vertices.len()).sum::<usize>() <= EXACT_UP_TO;
            let mut points = Vec::new();
            for (index, Object { form, world_from_object, .. }) in chosen() {
                if is_exact {
                    points
                        .extend(positions(form).into_iter().map(|it| world_from_object.transform_point3(it)));
                } else {
                    points.extend(self.corners(index, *world_from_object));
                }
            }
            points.retain(|point| is_placeable(*point));
            points
        };
        let choices: [&[Purpose]; 4] = [
            // A mission is its markers as much as its models.
            if self.scene.has_context() { &[Purpose::Content, Purpose::Guide] } else { &[Purpose::Content] },
            &[Purpose::Guide, Purpose::Collision],
            &[Purpose::Context],
            &[Purpose::Backdrop],
        ];
        choices.into_iter().map(outline_of).find(|points| !points.is_empty()).unwrap_or_default()
    }

    pub fn has_backdrop(&self) -> bool {
        self.scene.objects.iter().any(|object| self.scene.purpose(object) == Purpose::Backdrop)
    }

    /// False where the scene is about paths or markers, and any terrain only shows where they lie.
    pub fn has_own_meshes(&self) -> bool {
        let is_own =
            |it: &Object| matches!(it.form, Form::Mesh(_)) && self.scene.purpose(it) == Purpose::Content;
        !self.scene.has_context() && self.scene.objects.iter().any(is_own)
    }

    /// Whether there would be no surface to see without the hidden materials.
    pub fn is_all_hidden(&self) -> bool {
        let mut batches = self.meshes.iter().flat_map(|mesh| &mesh.batches).peekable();
        batches.peek().is_some() && batches.all(|batch| batch.material.is_hidden)
    }
}

pub fn can_place(world_from_object: Mat4) -> bool {
    world_from_object.is_finite() && is_placeable(world_from_object.w_axis.truncate())
}

/// Every position of a form, in its own space.
fn positions(form: &Form) -> Vec<Vec3> {
    match form {
        Form::Empty => Vec::new(),
        Form::Mesh(mesh) => mesh.vertices.iter().map(|vertex| vertex.position).collect(),
        Form::Curve(curve) => {
            curve.line.iter().chain(curve.points.iter().map(|it| &it.pose)).map(|it| it.position).collect()
        }
        Form::Marker(marker) => match marker.shape.lines() {
            lines if lines.is_empty() => vec![Vec3::ZERO],
            lines => lines.into_flattened(),
        },
    }
}
