//! Parts of a scene, from them to their bytes, and back.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Mat4, Quat, Vec3};

use super::{PreparedScene, Shot};
use crate::asset::scene::{Form, Material, Object};
use crate::asset::{Handle, Origin};
use crate::bytes::{Address, Ranges, Result, Trail};
use crate::jobs::Progress;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    Triangle(usize),
    Vertex(usize),
    /// A point of a curve.
    Point(usize),
}

/// One part of one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pick {
    pub object: usize,
    pub part: Part,
}

impl Pick {
    pub fn origin(self, prepared: &PreparedScene) -> Option<Origin> {
        let object = prepared.scene.objects.get(self.object)?;
        let origin = match (&object.form, self.part) {
            (Form::Mesh(mesh), Part::Triangle(index)) => mesh.triangle_source.origin(index),
            (Form::Mesh(mesh), Part::Vertex(index)) => mesh.vertex_source.origin(index),
            (Form::Curve(curve), Part::Point(index)) => curve.source.origin(index),
            _ => None,
        };
        let origin =
            origin.map(|it| object.with_placement(it)).or_else(|| object.origin.as_deref().cloned())?;

        Some(Origin { owner: origin.owner.or_else(|| self.added_from(prepared)), ..origin })
    }

    /// What moves it. A triangle moves with the object that it is a part of.
    pub fn handle(self, prepared: &PreparedScene) -> Option<Handle> {
        let handle = match self.part {
            Part::Point(point) => prepared.scene.point_handle(self.object, point),
            _ => prepared.scene.object_handle(self.object),
        }?;
        Some(Handle { owner: handle.owner.or_else(|| self.added_from(prepared)), ..handle })
    }

    /// The node that it comes from, if its scene was added to another.
    fn added_from(self, prepared: &PreparedScene) -> Option<Address> {
        prepared.added.iter().rfind(|(start, _)| *start <= self.object).map(|(_, node)| node.clone())
    }

    pub fn material(self, prepared: &PreparedScene) -> Option<&Arc<Material>> {
        let Form::Mesh(mesh) = &prepared.scene.objects.get(self.object)?.form else { return None };
        let triangle = match self.part {
            Part::Triangle(index) => index,
            Part::Vertex(index) => mesh.triangles.iter().position(|it| it.contains(&(index as u32)))?,
            Part::Whole | Part::Point(_) => return None,
        };
        Some(&mesh.batch_of(triangle)?.material)
    }
}

/// The elements of one object that stand out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marked {
    pub is_whole: bool,
    pub triangles: Ranges,
    /// A mesh's vertices, or a curve's points.
    pub points: Ranges,
}

/// What is drawn over a view to show the selection. It is no part of a saved picture.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Highlight {
    /// In order of object.
    pub marked: Vec<(usize, Arc<Marked>)>,
    /// Something that travels along a path.
    pub traveller: Option<(Vec3, Quat)>,
}

impl Highlight {
    /// A whole object takes its descendants with it.
    pub fn of_pick(prepared: &PreparedScene, pick: Pick) -> Self {
        let one = |index: usize| Ranges::from(index as u64..index as u64 + 1);
        let marked = Arc::new(match pick.part {
            Part::Whole => Marked { is_whole: true, ..Marked::default() },
            Part::Triangle(index) => Marked { triangles: one(index), ..Marked::default() },
            Part::Vertex(index) | Part::Point(index) => Marked { points: one(index), ..Marked::default() },
        });
        let mut found = Self { marked: vec![(pick.object, marked.clone())], traveller: None };
        for (index, object) in prepared.objects().skip(pick.object + 1) {
            if found.has_whole_parent(object) {
                found.marked.push((index, marked.clone()));
            }
        }
        found
    }

    /// Everything that the selected bytes have a part in.
    pub fn of_bytes(prepared: &PreparedScene, selected: &Trail, progress: &Progress) -> Result<Self> {
        let whole = Arc::new(Marked { is_whole: true, ..Marked::default() });
        let mut by_mesh = HashMap::new();
        let mut by_layer = HashMap::new();
        let mut found = Self::default();
        for (index, object) in prepared.objects() {
            progress.check()?;
            let is_placed_there = object.origin.as_deref().is_some_and(|Origin { bytes, .. }| {
                let selected =
                    by_layer.entry(bytes.layer.id()).or_insert_with(|| selected.seen_from(&bytes.layer));
                bytes.ranges.iter().any(|range| selected.overlaps(range))
            });
            let elements = match &object.form {
                Form::Mesh(mesh) => Arc::clone(by_mesh.entry(Arc::as_ptr(mesh)).or_insert_with(|| {
                    let (triangles, points) =
                        (mesh.triangle_source.elements(selected), mesh.vertex_source.elements(selected));
                    Arc::new(Marked { is_whole: false, triangles, points })
                })),
                Form::Curve(curve) => {
                    Arc::new(Marked { points: curve.source.elements(selected), ..Marked::default() })
                }
                Form::Marker(_) | Form::Empty => Arc::default(),
            };
            if *elements != Marked::default() {
                found.marked.push((index, elements));
            } else if is_placed_there || found.has_whole_parent(object) {
                found.marked.push((index, whole.clone()));
            }
        }
        Ok(found)
    }

    /// The one thing that is marked, if it is only one.
    pub fn as_pick(&self, prepared: &PreparedScene) -> Option<Pick> {
        let ((object, marked), others) = self.marked.split_first()?;
        let only =
            |ranges: &Ranges| ranges.members().next().filter(|_| ranges.count() == 1).map(|it| it as usize);
        let part =
            match (only(&marked.triangles), only(&marked.points), &prepared.scene.objects[*object].form) {
                _ if marked.is_whole => Part::Whole,
                _ if !others.is_empty() => return None,
                (_, Some(point), Form::Curve(_)) => Part::Point(point),
                (_, Some(vertex), _) => Part::Vertex(vertex),
                (triangle, ..) => Part::Triangle(triangle?),
            };
        let pick = Pick { object: *object, part };
        (part != Part::Whole || Self::of_pick(prepared, pick) == *self).then_some(pick)
    }

    fn has_whole_parent(&self, object: &Object) -> bool {
        object.parent.and_then(|parent| self.get(parent)).is_some_and(|it| it.is_whole)
    }

    pub fn get(&self, object: usize) -> Option<&Marked> {
        let at = self.marked.binary_search_by_key(&object, |(index, _)| *index).ok()?;
        Some(&self.marked[at].1)
    }

    /// The marked objects that are shown, with their placements.
    pub fn placed(&self, shot: &Shot) -> impl Iterator<Item = (usize, &Marked, Mat4)> {
        self.marked.iter().filter_map(|(object, marked)| Some((*object, &**marked, shot.placement(*object)?)))
    }

    /// Points around all that is marked and shown.
    pub fn outline(&self, shot: &Shot) -> Vec<Vec3> {
        let mut outline = Vec::new();
        for (object, marked, world_from_object) in self.placed(shot) {
            let form = &shot.prepared.scene.objects[object].form;
            let elements = marked.triangle_corners(form).flatten().chain(marked.point_positions(form));
            outline.extend(elements.map(|it| world_from_object.transform_point3(it)));
            if marked.is_whole {
                outline.extend(shot.prepared.corners(object, world_from_object));
            }
        }
        outline
    }
}

impl Marked {
    pub fn triangle_corners(&self, form: &Form) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.members().map_while(move |index| match form {
            Form::Mesh(mesh) => Some(mesh.corners(index as usize)?.map(|vertex| vertex.position)),
            _ => None,
        })
    }

    pub fn point_positions(&self, form: &Form) -> impl Iterator<Item = Vec3> {
        self.points.members().map_while(move |index| match form {
            Form::Mesh(mesh) => Some(mesh.vertices.get(index as usize)?.position),
            Form::Curve(curve) => Some(curve.points.get(index as usize)?.pose.position),
            _ => None,
        })
    }
}
