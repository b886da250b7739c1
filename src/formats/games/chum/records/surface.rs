//! SURFACE: bicubic patches that share their edges.

use glam::{Vec2, Vec3};

use super::Dialect;
use super::common::{
    array, count, floats, index16, indexed_position, normal, probable_references, report_unusable, shown, uv,
};
use crate::bytes::{Array, Reader, Result, Severity, Span};
use crate::formats::games::chum::scope::Scope;

pub const PATCH_BYTES: usize = 140;
/// Where a patch holds its indices of normals and of edges.
const NORMALS_AT: u64 = 80;
const EDGES_AT: u64 = 88;

pub struct Surface {
    pub points: Array<Option<Vec3>>,
    pub patches: Vec<Patch>,
    /// Indices of the start, its handle, the end's handle and the end.
    pub edges: Array<[usize; 4]>,
    pub normals: Array<Vec3>,
    pub tail_len: usize,
}

pub struct Patch {
    pub span: Span,
    pub uvs: [Vec2; 4],
    pub normals: [u16; 4],
    pub edges: [u16; 4],
    reversed: [bool; 4],
    pub material: u32,
}

impl Surface {
    /// The indices of the points along each side, from its corner to the next.
    pub fn sides(&self, patch: &Patch) -> Option<[[usize; 4]; 4]> {
        let mut sides = [[0; 4]; 4];
        for (index, side) in sides.iter_mut().enumerate() {
            *side = *self.edges.get(usize::from(patch.edges[index]))?;
            if patch.reversed[index] {
                side.reverse();
            }
        }
        Some(sides)
    }

    /// The 4 x 4 control points by row. The inner four are not stored: each completes a parallelogram.
    pub fn net(&self, patch: &Patch) -> Option<[[Vec3; 4]; 4]> {
        let mut border = [[Vec3::ZERO; 4]; 4];
        for (point, index) in border.as_flattened_mut().iter_mut().zip(self.sides(patch)?.as_flattened()) {
            *point = (*self.points.get(*index)?)?;
        }
        let [top, right, bottom, left] = border;
        Some([
            top,
            [left[2], top[1] + left[2] - top[0], top[2] + right[1] - top[3], right[1]],
            [left[1], bottom[2] + left[1] - bottom[3], bottom[1] + right[2] - right[3], right[2]],
            [bottom[3], bottom[2], bottom[1], right[3]],
        ])
    }
}

pub fn read(r: &mut Reader, dialect: Dialect, scope: &Scope) -> Result<Surface> {
    let points = array(r, ["point_count", "points"], 12, |r| indexed_position(r, "point"))?;
    shown(r, ["first_block_count", "unknown_first_blocks"], 24, |r| r.bytes("unknown", 24))?;
    shown(r, ["second_block_count", "unknown_second_blocks"], 24, |r| r.bytes("unknown", 24))?;
    let patch_count = count(r, "patch_count")?;
    let patches = r.list("patches", patch_count, |r, _| read_patch(r, scope))?;
    let point_count = points.len();
    let edges = array(r, ["edge_count", "edges"], 8, move |r| {
        let mut index = |name| index16(r, name, point_count, "points");
        let [start, end] = [index("start")?, index("end")?];
        Ok([start, index("start_handle")?, index("end_handle")?, end])
    })?;
    report_unusable(r, &points, edges.iter().flatten().copied());
    let normals = array(r, ["normal_count", "normals"], 12, |r| normal(r, "normal"))?;
    for patch in &patches {
        let lists = [
            (NORMALS_AT, patch.normals, normals.len(), "normals"),
            (EDGES_AT, patch.edges, edges.len(), "edges"),
        ];
        for (at, indices, len, items) in lists {
            for (slot, index) in (0..).zip(indices).filter(|(_, index)| usize::from(*index) >= len) {
                let message =
                    format!("the index {index} of a patch is out of range: there are {len} {items}");
                r.report(
                    "chum.patch.index",
                    Severity::Error,
                    Some(patch.span.sub(at + slot * 2, 2)),
                    message,
                );
            }
        }
    }
    let tail_len = r.remaining();
    r.group(("tail", "Real surfaces go on here, in a layout that is not known."), |r| {
        probable_references(r, dialect, scope)
    })?;
    Ok(Surface { points, patches, edges, normals, tail_len })
}

fn read_patch(r: &mut Reader, scope: &Scope) -> Result<Patch> {
    let span = r.ahead().sub(0, PATCH_BYTES as u64);
    let uvs = r.deferred(("uvs", "At the four corners, which go clockwise."), |r| {
        Ok([uv(r, 0)?, uv(r, 1)?, uv(r, 2)?, uv(r, 3)?])
    })?;
    floats(r, "unknown_0x20", 12)?;
    let normals = r.value::<[u16; _]>("normals")?;
    let edges = r.value::<[u16; _]>(("edges", "Side i runs from corner i to the next."))?;
    let flags = r.hex::<u32>(("flags", "Bits 1 to 4 say which sides run against their edges."))?;
    r.skip("unknown_0x64", 32)?;
    r.u32("unknown_index")?;
    let material = scope.reference(r, "material")?;
    Ok(Patch { span, uvs, normals, edges, reversed: [2, 4, 8, 16].map(|bit| flags & bit != 0), material })
}
