//! `UVMD`: a model of jointed parts, at several levels of detail.

use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::geometry::{Batch, Geometry};
use super::read_tint_weight;
use crate::bytes::cache::Weigh;
use crate::bytes::{Array, Reader, Result};
use crate::formats::games::pilotwings::game::{Game, Handle, Parse};

pub struct Model {
    pub geometry: Arc<Geometry>,
    /// The most detailed first.
    pub lods: Vec<Lod>,
    /// Each part at rest, relative to its parent.
    pub matrices: Array<Mat4>,
    pub boxes: Array<CollisionBox>,
    /// Vertex units in one world unit.
    pub divisor: f32,
}

pub struct Lod {
    pub is_billboard: bool,
    /// Parents come first, and there are no more than there are matrices.
    pub parts: Vec<Part>,
}

pub struct Part {
    pub parent: Option<usize>,
    pub batches: Vec<Batch>,
}

#[derive(Clone, Copy)]
pub struct CollisionBox {
    pub part: usize,
    /// In world units.
    pub min: Vec3,
    pub max: Vec3,
    /// How many collision triangles this box and those before it own.
    triangles_so_far: usize,
}

impl Model {
    /// The collision triangles that a box owns.
    pub fn triangles_of_box(&self, index: usize) -> Range<usize> {
        let end = |index: usize| self.boxes[index].triangles_so_far.min(self.geometry.collision.len());
        index.checked_sub(1).map_or(0, end).min(end(index))..end(index)
    }

    /// A part's matrix as it is used. Translations are in vertex units, so scaling the roots scales all.
    pub fn scaled(&self, matrix: Mat4, is_root: bool) -> Mat4 {
        if is_root { Mat4::from_scale(Vec3::splat(self.divisor.recip())) * matrix } else { matrix }
    }
}

impl Parse for Model {
    const TYPE: [u8; 4] = *b"UVMD";

    fn parse(r: &mut Reader, own: &Handle, game: &Game) -> Result<Self> {
        own.stored.read_main(r, |r| {
            let vertex_count = r.u16("vertex_count")?;
            let lod_count = r.u8("lod_count")?;
            let matrix_count = r.u8("matrix_count")?;
            let box_count = r.u8("collision_box_count")?;
            r.u8(("transparent", "If set, it is drawn after opaque things."))?;
            let collision_count = r.u16("collision_triangle_count")?;
            let mut geometry = Geometry::read_vertices(r, vertex_count, own)?;
            let lods =
                r.list("lods", lod_count.into(), |r, _| read_lod(r, &mut geometry, matrix_count, game))?;
            let label = ("matrices", "Each part at rest, relative to its parent.");
            let matrices =
                r.array(label, matrix_count.into(), size_of::<Mat4>(), |r| r.value::<Mat4>("matrix"))?;
            let boxes = r.array("collision_boxes", box_count.into(), 36, read_box)?;
            r.f32(("radius", "Of the bounding sphere about the origin, in world units."))?;
            let mut divisor = r.f32(("scale_divisor", "Vertex units in one world unit."))?;
            if !divisor.is_normal() {
                r.error(
                    "pw64.model.divisor",
                    format!("the model cannot be divided by {divisor}, so it is drawn unscaled"),
                );
                divisor = 1.0;
            }
            geometry.tint_weight = read_tint_weight(r)?;
            geometry.read_collision(r, collision_count, false)?;
            Ok(Self { geometry: Arc::new(geometry), lods, matrices, boxes, divisor })
        })
    }
}

impl Weigh for Model {
    fn weight(&self) -> usize {
        self.geometry.weight() + self.matrices.items.weight()
    }
}

fn read_lod(r: &mut Reader, geometry: &mut Geometry, matrix_count: u8, game: &Game) -> Result<Lod> {
    let part_count = r.u8("part_count")?;
    if part_count > matrix_count {
        return Err(r.damaged(
            "pw64.model.matrices",
            format!("{part_count} parts need more than the model's {matrix_count} matrices"),
        ));
    }
    let is_billboard = r.u8(("billboard", "If set, it turns to face the camera."))? != 0;
    let mut depths = Vec::new();
    let parts = r.list("parts", part_count.into(), |r, _| {
        let batch_count = r.u8("batch_count")?;
        r.u8(("number", "Drawing goes by the part's position instead."))?;
        let depth = r.u8(("depth", "The parent is the nearest earlier part of smaller depth."))?;
        let parent = depths.iter().rposition(|earlier| *earlier < depth);
        depths.push(depth);
        Ok(Part {
            parent,
            batches: r.list("batches", batch_count.into(), |r, _| geometry.read_batch(r, game))?,
        })
    })?;
    r.f32(("far", "The game uses this level up to this distance."))?;
    Ok(Lod { is_billboard, parts })
}

fn read_box(r: &mut Reader) -> Result<CollisionBox> {
    let part = r.u8("part")?.into();
    r.skip("unknown_0x01", 2)?;
    r.skip("junk_0x03", 1)?;
    let (min, max) = (r.value::<Vec3>(("min", "In world units."))?, r.value::<Vec3>("max")?);
    let label = ("triangles_so_far", "A running total. A box that adds none is itself solid.");
    let triangles_so_far = r.u16(label)?.into();
    r.skip("junk_0x1e", 6)?;
    Ok(CollisionBox { part, min, max, triangles_so_far })
}
