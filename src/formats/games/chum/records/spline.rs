//! SPLINE: cubic Bezier sections, each with a ready-made polyline of eight pieces.

use glam::Vec3;

use super::common::{array, floats, indexed_position, position, report_unusable};
use crate::bytes::{Array, Reader, Result};

const PIECES: usize = 8;

pub struct Spline {
    /// Knots and handles together.
    pub points: Array<Option<Vec3>>,
    pub sections: Array<Section>,
    pub length: f32,
}

pub struct Section {
    /// Indices of the start, its handle, the end's handle and the end: the curve's order, not the file's.
    pub controls: [usize; 4],
    pub pieces: Vec<[Vec3; 2]>,
}

impl Spline {
    /// `None` if one of them is missing or damaged.
    pub fn controls(&self, section: &Section) -> Option<[Vec3; 4]> {
        let [a, b, c, d] = section.controls.map(|index| self.points.get(index).copied().flatten());
        Some([a?, b?, c?, d?])
    }

    /// No flag is known to say so: it is a loop if it ends where it starts.
    pub fn is_closed(&self) -> bool {
        let controls = |section: Option<&Section>| self.controls(section?);
        let ends = controls(self.sections.first()).zip(controls(self.sections.last()));
        ends.is_some_and(|(first, last)| first[0].abs_diff_eq(last[3], 1e-4))
    }
}

pub fn read(r: &mut Reader) -> Result<Spline> {
    let points = array(r, ["point_count", "points"], 12, |r| indexed_position(r, "point"))?;
    // No known reader looks at the points or their indices: the stored pieces are enough to draw.
    report_unusable(r, &points, std::iter::empty());
    let point_count = points.len();
    let sections =
        array(r, ["section_count", "sections"], 24 + PIECES * 28, move |r| read_section(r, point_count))?;
    floats(r, "unknown_colour", 4)?;
    Ok(Spline { points, sections, length: r.f32("length")? })
}

fn read_section(r: &mut Reader, point_count: usize) -> Result<Section> {
    let mut index = |name| -> Result<usize> {
        let index = r.u32(name)? as usize;
        if index >= point_count {
            r.note("chum.spline.index", format_args!(
                "the index {index} is out of range of the {point_count} points, so the stored pieces are drawn"
            ));
        }
        Ok(index)
    };
    let [start, end, start_handle, end_handle] =
        [index("start")?, index("end")?, index("start_handle")?, index("end_handle")?];
    r.hex::<u32>("unknown_flags")?;
    r.f32("length")?;
    let pieces = r.array("pieces", PIECES, 28, |r| {
        let (from, to) = (position(r, "from")?, position(r, "to")?);
        r.f32("length")?;
        Ok(from.zip(to).map(<[Vec3; 2]>::from))
    })?;
    Ok(Section {
        controls: [start, start_handle, end_handle, end],
        pieces: pieces.items.into_iter().flatten().collect(),
    })
}
