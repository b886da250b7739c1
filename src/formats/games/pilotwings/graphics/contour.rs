//! `UVCT`: one cell of terrain, and the models that stand on it.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::geometry::{Batch, Geometry, read_area_mask};
use super::read_tint_weight;
use crate::asset::{self, Coordinate, Origin};
use crate::bytes::cache::Weigh;
use crate::bytes::{Address, Array, ElementLayout, Reader, Result, Span};
use crate::formats::games::pilotwings::game::{Game, Handle, Parse};

const EMPTY_SLOT: u16 = 0xFFFF;

pub struct Contour {
    pub geometry: Arc<Geometry>,
    pub batches: Vec<Batch>,
    /// Without the slots that place nothing.
    pub placements: Vec<Placement>,
}

pub struct Placement {
    pub model: u16,
    pub model_field: Span,
    /// They replace the model's own, and the first includes its scale.
    pub matrices: Array<Mat4>,
    /// By matrix. Every mission on the island shares these.
    pub origins: Vec<Arc<Origin>>,
}

impl Parse for Contour {
    const TYPE: [u8; 4] = *b"UVCT";

    fn parse(r: &mut Reader, own: &Handle, game: &Game) -> Result<Self> {
        own.stored.read_main(r, |r| {
            let vertex_count = r.u16("vertex_count")?;
            let collision_count = r.u16("collision_triangle_count")?;
            let placement_count = r.u16("placement_count")?;
            let group_count = r.u16("group_count")?;
            let mut geometry = Geometry::read_vertices(r, vertex_count, own)?;
            geometry.read_collision(r, collision_count, true)?;
            let (links, owner) = (game.clone(), own.address.clone());
            let slots = r.deferred("placements", move |r| {
                let mut slots = Vec::with_capacity(usize::from(placement_count).min(r.remaining()));
                for slot in 0..usize::from(placement_count) {
                    slots.push(r.group(slot, |r| read_placement(r, &links, &owner))?);
                }
                Ok(slots)
            })?;
            let batches = r.list("groups", group_count.into(), |r, _| {
                let batch = geometry.read_batch(r, game)?;
                r.u16("first_collision_triangle")?;
                r.u16(("collision_triangle_count", "0 for a surface that can be flown through."))?;
                read_area_mask(r)?;
                r.u16("unknown")?;
                read_sphere(r)?;
                Ok(batch)
            })?;
            read_sphere(r)?;
            geometry.tint_weight = read_tint_weight(r)?;
            let placements =
                slots.into_iter().filter(|it| it.model != EMPTY_SLOT && !it.matrices.is_empty()).collect();
            Ok(Self { geometry: Arc::new(geometry), batches, placements })
        })
    }
}

impl Weigh for Contour {
    fn weight(&self) -> usize {
        let placements = self
            .placements
            .iter()
            .map(|it| size_of::<Placement>() + it.matrices.len() * (size_of::<Mat4>() + size_of::<Origin>()));
        self.geometry.weight() + size_of_val(self.batches.as_slice()) + placements.sum::<usize>()
    }
}

fn read_sphere(r: &mut Reader) -> Result<[f32; 4]> {
    r.tuple::<f32, _>("bounding_sphere", ["x", "y", "z", "radius"])
}

fn read_placement(r: &mut Reader, game: &Game, owner: &Address) -> Result<Placement> {
    let matrix_count = r.u8("matrix_count")?;
    let label = ("matrices", "One for each part, replacing the model's own.");
    let matrices = r.array(label, matrix_count.into(), size_of::<Mat4>(), read_fixed_matrix)?;
    r.last().mark_layout(ElementLayout::Dense);
    let model = r.u16("model")?;
    let model_field = r.last_span();
    if model == EMPTY_SLOT {
        r.last().means(|| "an empty slot");
    } else {
        game.link(r, *b"UVMD", model);
    }
    r.value::<Vec3>(("position", "Repeats the first matrix's translation."))?;
    let position = Coordinate::floats((r.last_span().start - matrices.span.start) as i64);
    let translation = [0, 1, 2].map(|axis| {
        let offset = 2 * (12 + axis as i64);
        Coordinate { fraction_offset: Some(offset + 32), ..Coordinate::new(offset, Vec3::AXES[axis]) }
    });
    // It moves the first matrix, and the position that repeats it.
    let handle =
        asset::Handle::new(&matrices.span, translation.into_iter().chain(position).map(Coordinate::relative));
    read_area_mask(r)?;
    r.u16("unknown")?;
    let mut handle = Some(Arc::new(handle));
    let origins = (0..matrices.len()).map(|part| {
        let origin = Origin::new(matrices.span_of(part)).and(model_field.range()).owned_by(owner.clone());
        Arc::new(Origin { handle: handle.take(), ..origin })
    });
    Ok(Placement { model, origins: origins.collect(), model_field, matrices })
}

/// The console's 16.16 matrix: all the whole parts, then all the fractions.
fn read_fixed_matrix(r: &mut Reader) -> Result<Mat4> {
    let matrix = r.group("matrix", |r| {
        let whole = r.value::<[i16; 16]>("whole")?;
        let fraction = r.value::<[u16; 16]>(("fraction", "In 1/65536."))?;
        Ok(Mat4::from_cols_array(&std::array::from_fn(|at| {
            f32::from(whole[at]) + f32::from(fraction[at]) / 65536.0
        })))
    })?;
    r.last().means(|| format!("at {:?}, {:?}, {:?}", matrix.w_axis.x, matrix.w_axis.y, matrix.w_axis.z));
    Ok(matrix)
}
