//! The records of what belongs to an island in every mission.

use glam::{Mat4, Quat, Vec3};

use super::{Prop, Sort, Thing, disc, read_area, read_measure, read_pose};
use crate::asset::scene::MarkerShape;
use crate::bytes::{Reader, Result};
use crate::formats::games::pilotwings::gameplay::{read_named, read_point};

const PAD_RADIUS: f32 = 15.0;
const STAR_RADIUS: f32 = 5.0;

/// In the order of their counts.
#[rustfmt::skip]
pub static SORTS: [Sort; 7] = [
    Sort { tag: *b"ESND", name: "sound", plural: "Ambient sounds", record_bytes: 0x78, colour: [130, 200, 255, 255], read: sound },
    Sort { tag: *b"WOBJ", name: "wind object", plural: "Wind objects", record_bytes: 0x10, colour: [255, 150, 90, 255], read: wind_object },
    Sort { tag: *b"LPAD", name: "pad site", plural: "Pad sites", record_bytes: 0x18, colour: [255, 255, 255, 255], read: pad_site },
    Sort { tag: *b"TOYS", name: "moving scenery", plural: "Moving scenery", record_bytes: 0x10, colour: [255, 130, 200, 255], read: toy },
    Sort { tag: *b"TPTS", name: "terrain switch", plural: "Terrain switches", record_bytes: 0x34, colour: [190, 255, 90, 255], read: terrain_switch },
    Sort { tag: *b"APTS", name: "audio switch", plural: "Audio switches", record_bytes: 0x20, colour: [200, 140, 255, 255], read: audio_switch },
    Sort { tag: *b"BNUS", name: "birdman star", plural: "Birdman stars", record_bytes: 0x1C, colour: [255, 214, 51, 255], read: star },
];

fn sound(r: &mut Reader) -> Result<Option<Thing>> {
    const IS_LINE: u32 = 2;
    let position = r.value::<Mat4>("matrix")?.w_axis.truncate();
    let (start, end) =
        (read_point(r, ("start", "Of a line that sounds, such as a shore."))?, read_point(r, "end")?);
    r.u8("sound")?;
    r.skip("padding", 3)?;
    r.f32("pitch")?;
    r.f32("volume")?;
    r.i32("priority")?;
    r.f32("near")?;
    r.f32("far")?;
    r.u8("area")?;
    r.skip("padding", 3)?;
    let is_line = r.hex::<u32>("flags")? & IS_LINE != 0;
    r.last().flag("is_line", IS_LINE.into());
    Ok(Some(match is_line {
        true => Thing { point_offsets: &[64, 76], ..Thing::line(start, end) },
        false => Thing { point_offsets: &[48], ..Thing::at(position, MarkerShape::Point) },
    }))
}

fn wind_object(r: &mut Reader) -> Result<Option<Thing>> {
    let position = read_point(r, "position")?;
    let variant = read_named(r, "type", &["windsock", "turbine", "windsock"])?;
    r.skip("padding", 3)?;
    let props = [Prop::Windsock { is_jointed: true }, Prop::Turbine, Prop::Windsock { is_jointed: false }];
    Ok(Some(Thing {
        prop: props.get(usize::from(variant)).copied(),
        ..Thing::at(position, MarkerShape::Point)
    }))
}

fn pad_site(r: &mut Reader) -> Result<Option<Thing>> {
    let pose =
        (read_point(r, "position")?, Quat::from_rotation_z(read_measure(r, ("heading", "In radians."))?));
    r.skip(("junk", "The game fills these in."), 8)?;
    Ok(Some(Thing::posed(pose, disc(PAD_RADIUS)).drawn_as(Prop::PadSite)))
}

fn toy(r: &mut Reader) -> Result<Option<Thing>> {
    let position = read_point(r, ("position", "Picks the placed model here, which the game then animates."))?;
    r.skip("unknown_0x0c", 4)?;
    Ok(Some(Thing::at(position, MarkerShape::Point)))
}

/// An upright ring that the pilot passes through.
fn read_gate(r: &mut Reader) -> Result<Option<Thing>> {
    let position = read_point(r, "position")?;
    let rotation = Quat::from_rotation_z(read_measure(r, ("heading", "In degrees."))?.to_radians());
    let shape = MarkerShape::Ring { axis: Vec3::Y, radius: read_measure(r, "radius")? };
    Ok(Some(Thing::posed((position, rotation), shape)))
}

fn terrain_switch(r: &mut Reader) -> Result<Option<Thing>> {
    r.u8("one_way")?;
    r.skip("padding", 3)?;
    let gate = read_gate(r)?;
    r.i32("area_in_front")?;
    r.f32("unknown_0x1c")?;
    r.i32(("area_behind", "-1 for none."))?;
    r.f32("unknown_0x24")?;
    r.value::<Vec3>(("shift", "Added to the pilot's position."))?;
    Ok(gate.map(|gate| Thing { point_offsets: &[4], ..gate }))
}

fn audio_switch(r: &mut Reader) -> Result<Option<Thing>> {
    let gate = read_gate(r)?;
    r.i32("mode")?;
    r.value::<[f32; 2]>(("levels", "On either side."))?;
    Ok(gate)
}

fn star(r: &mut Reader) -> Result<Option<Thing>> {
    let pose = read_pose(r)?;
    let star = Thing::posed(pose, MarkerShape::Sphere { radius: STAR_RADIUS }).drawn_as(Prop::Star);
    Ok(Some(Thing { area: read_area(r)?, ..star }))
}
