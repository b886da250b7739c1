//! What one scene has that another does not.

use std::collections::HashMap;
use std::sync::Arc;

use super::Highlight;
use super::selection::Marked;
use crate::asset::scene::{CurvePoint, Form, Mesh, Object, Scene, Vertex};
use crate::bytes::Ranges;

impl Highlight {
    /// Marks the objects, triangles and points of `scene` that `other` lacks or has elsewhere.
    pub fn of_difference(scene: &Scene, other: &Scene) -> Self {
        let mut namesakes: HashMap<&str, Vec<&Object>> = HashMap::new();
        other.objects.iter().for_each(|object| namesakes.entry(&object.name).or_default().push(object));
        // Instances share their mesh, which is then compared once.
        let mut by_meshes = HashMap::new();
        let marked = scene.objects.iter().enumerate().filter_map(|(index, object)| {
            let is_in_place = |it: &&&Object| it.world_from_object == object.world_from_object;
            let twins = namesakes.get(object.name.as_str()).into_iter().flatten().filter(is_in_place);
            let differences = twins.map(|twin| match (&object.form, &twin.form) {
                (Form::Mesh(ours), Form::Mesh(theirs)) => {
                    let known = by_meshes.entry([ours, theirs].map(Arc::as_ptr));
                    let triangles: &Ranges = known.or_insert_with(|| changed_triangles(ours, theirs));
                    Marked { triangles: triangles.clone(), ..Marked::default() }
                }
                (Form::Curve(ours), Form::Curve(theirs)) => {
                    let pose = |it: &CurvePoint| (it.pose.position, it.pose.rotation, it.pose.time);
                    let differs = |at: usize| theirs.points.get(at).map(pose) != Some(pose(&ours.points[at]));
                    Marked { points: those(ours.points.len(), differs), ..Marked::default() }
                }
                (Form::Marker(ours), Form::Marker(theirs)) => {
                    whole(ours.shape.lines() != theirs.shape.lines())
                }
                (ours, theirs) => whole(!matches!((ours, theirs), (Form::Empty, Form::Empty))),
            });
            let least = differences.min_by_key(|it| (it.is_whole, it.triangles.count() + it.points.count()));
            let marked = least.unwrap_or_else(|| whole(true));
            (marked != Marked::default()).then(|| (index, Arc::new(marked)))
        });
        Self { marked: marked.collect(), traveller: None }
    }
}

fn whole(is_whole: bool) -> Marked {
    Marked { is_whole, ..Marked::default() }
}

fn those(count: usize, is_member: impl Fn(usize) -> bool) -> Ranges {
    (0..count).filter(|index| is_member(*index)).map(|index| index as u64..index as u64 + 1).collect()
}

fn changed_triangles(ours: &Mesh, theirs: &Mesh) -> Ranges {
    let look = |mesh: &Mesh, triangle| {
        let corners = mesh.corners(triangle)?.map(|vertex| bytemuck::cast::<Vertex, [u32; 9]>(*vertex));
        Some((corners, mesh.batch_of(triangle).map(|batch| batch.material.name.clone())))
    };
    those(ours.triangles.len(), |triangle| look(ours, triangle) != look(theirs, triangle))
}
