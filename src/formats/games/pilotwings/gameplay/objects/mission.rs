//! The records of a mission.

use glam::Vec3;

use super::{
    Prop, Ring, Sort, Thing, Turn, disc, read_area, read_cylinder, read_degrees, read_measure, read_pose,
};
use crate::asset::scene::MarkerShape;
use crate::bytes::{Label, Reader, Result, Role, guess};
use crate::formats::games::pilotwings::gameplay::{read_named, read_point};

const RING_RADII: [f32; 5] = [7.5, 10.0, 12.5, 17.5, 25.0];
/// For things whose size is that of a model.
const NOMINAL_RADIUS: f32 = 10.0;
const START_ARROW: Vec3 = Vec3::new(0.0, 40.0, 0.0);

/// In the order of their counts.
#[rustfmt::skip]
pub static SORTS: [Sort; 16] = [
    Sort { tag: *b"THER", name: "thermal", plural: "Thermals", record_bytes: 0x28, colour: [255, 150, 90, 255], read: thermal },
    Sort { tag: *b"LWIN", name: "wind", plural: "Local winds", record_bytes: 0x54, colour: [170, 225, 255, 255], read: wind },
    Sort { tag: *b"TPAD", name: "start", plural: "Starts", record_bytes: 0x30, colour: [90, 255, 130, 255], read: start },
    Sort { tag: *b"LPAD", name: "landing pad", plural: "Landing pads", record_bytes: 0x30, colour: [255, 255, 255, 255], read: landing_pad },
    Sort { tag: *b"LSTP", name: "runway", plural: "Runways", record_bytes: 0x24, colour: [255, 255, 255, 255], read: runway },
    Sort { tag: *b"RNGS", name: "ring", plural: "Rings", record_bytes: 0x84, colour: [255, 214, 51, 255], read: ring },
    Sort { tag: *b"BALS", name: "balloon", plural: "Balloons", record_bytes: 0x68, colour: [255, 130, 200, 255], read: balloon },
    Sort { tag: *b"TARG", name: "target", plural: "Missile targets", record_bytes: 0x20, colour: [255, 80, 80, 255], read: |r| target(r, |variant| Prop::MissileTarget { variant }) },
    Sort { tag: *b"HPAD", name: "hover pad", plural: "Hover pads", record_bytes: 0x40, colour: [90, 240, 230, 255], read: hover_pad },
    Sort { tag: *b"BTGT", name: "ball goal", plural: "Ball goals", record_bytes: 0x1C, colour: [190, 255, 90, 255], read: ball_goal },
    Sort { tag: *b"PHTS", name: "photo subject", plural: "Photo subjects", record_bytes: 0x14, colour: [255, 255, 255, 255], read: photo_subject },
    Sort { tag: *b"FALC", name: "robot's domain", plural: "Robot's domains", record_bytes: 0xAC, colour: [200, 140, 255, 255], read: domain },
    Sort { tag: *b"SDFM", name: "SDFM", plural: "SDFM records", record_bytes: 0x4C, colour: [255, 255, 255, 255], read: |r| r.skip("unknown", 0x4C).map(|()| None) },
    Sort { tag: *b"CNTG", name: "cannon target", plural: "Cannon targets", record_bytes: 0x1C, colour: [255, 80, 80, 255], read: |r| target(r, |variant| Prop::CannonTarget { variant }) },
    Sort { tag: *b"HOPD", name: "hopper goal", plural: "Hopper goals", record_bytes: 0x20, colour: [190, 255, 90, 255], read: hopper_goal },
    Sort { tag: *b"OBSV", name: "observation point", plural: "Observation points", record_bytes: 0x10, colour: [200, 200, 200, 255], read: observation_point },
];

fn thermal(r: &mut Reader) -> Result<Option<Thing>> {
    let (position, (shape, size), area) = (read_point(r, "position")?, read_cylinder(r)?, read_area(r)?);
    let lift = r.value::<[f32; 4]>(guess("lift", "How the lift varies. The third also turns the model."))?;
    let prop = Prop::Thermal { size, radians_per_second: lift[2] };
    Ok(Some(Thing { area, ..Thing::at(position, shape).drawn_as(prop) }))
}

fn wind(r: &mut Reader) -> Result<Option<Thing>> {
    let (start, end) =
        (read_point(r, ("start", "A sphere's centre, or one end of a cylinder."))?, read_point(r, "end")?);
    let box_pose = (read_point(r, ("centre", "Of a box."))?, read_degrees(r)?);
    let size = read_point(r, ("size", "Of a box."))?.abs();
    let area = read_area(r)?;
    r.value::<Vec3>("wind")?;
    let radius = read_measure(r, "radius")?;
    let shape = read_named(r, "shape", &["sphere", "cylinder", "box"])?;
    r.u8(guess("fall_off", "How the wind weakens towards the edge."))?;
    r.skip("padding", 2)?;
    let thing = match shape {
        0 => Thing::at(start, MarkerShape::Sphere { radius }),
        1 => Thing {
            point_offsets: &[0, 12],
            ..Thing::at(start, MarkerShape::Cylinder { top: end - start, radius })
        },
        _ => Thing {
            point_offsets: &[24],
            ..Thing::posed(box_pose, MarkerShape::Box { min: -size / 2.0, max: size / 2.0 })
        },
    };
    Ok(Some(Thing { area, ..thing }))
}

fn start(r: &mut Reader) -> Result<Option<Thing>> {
    let pose = read_pose(r)?;
    r.skip("unknown_0x18", 4)?;
    r.value::<Vec3>(guess("velocity", "At the start."))?;
    r.u8(("airborne", "0 for a start on the ground."))?;
    r.skip("padding", 3)?;
    r.f32(("fuel", "From 0 to 1."))?;
    Ok(Some(Thing::posed(pose, MarkerShape::Arrow { to: START_ARROW })))
}

fn landing_pad(r: &mut Reader) -> Result<Option<Thing>> {
    let position = read_point(r, ("position", "The game moves the pad to the island's nearest pad site."))?;
    r.skip("unknown_0x0c", 0x20)?;
    let variant = r.u8("type")?;
    r.skip("padding", 3)?;
    Ok(Some(Thing::at(position, disc(NOMINAL_RADIUS)).drawn_as(Prop::LandingPad { variant })))
}

fn runway(r: &mut Reader) -> Result<Option<Thing>> {
    let thing = Thing::line(read_point(r, "start")?, read_point(r, "end")?);
    r.skip("unknown_0x18", 4)?;
    r.u8(("valid", "Whether this test may land here."))?;
    r.skip("padding", 3)?;
    r.f32("alignment_tolerance")?;
    Ok(Some(thing))
}

/// A count, padding and room for five indices.
fn read_successors(
    r: &mut Reader,
    count: &'static str,
    padding: usize,
    list: &'static str,
) -> Result<Vec<usize>> {
    let count = r.u8(count)?;
    r.skip("padding", padding)?;
    let indices = r.value::<[u32; 5]>((list, "Indices in this chunk; only the counted ones are used."))?;
    Ok(indices.into_iter().take(count.into()).map(|index| index as usize).collect())
}

fn ring(r: &mut Reader) -> Result<Option<Thing>> {
    let pose = read_pose(r)?;
    let area = read_area(r)?;
    r.u8("unknown_0x1c")?;
    let mut leads_to = read_successors(r, "unlock_count", 2, "unlocks")?;
    let unlocks_others = !leads_to.is_empty();
    leads_to.extend(read_successors(r, "timed_count", 3, "starts_timed")?);
    r.u8("points")?;
    r.u8("untimed")?;
    r.skip("padding", 2)?;
    r.f32("seconds_allowed")?;
    let size = r.u8("size")?;
    let radius = RING_RADII.get(usize::from(size)).copied();
    match radius {
        Some(radius) => _ = r.last().means(|| format!("radius {radius}")),
        None => r.warn("pw64.ring.size", "rings come in sizes 0 to 4"),
    }
    let is_chained = r.u8("active_at_start")? == 0 || unlocks_others;
    r.skip("padding", 2)?;
    let (orbit_rate, orbit_distance) = (r.f32("orbit_rate")?, r.f32("orbit_distance")?);
    // The game halves the angle of the orbit.
    let orbit = read_turn(r, "orbit_axis", orbit_rate / 2.0)?;
    r.skip("padding", 3)?;
    let [spin_rate, ..] = r.value::<[f32; 3]>("spin_rates")?;
    let spin = read_turn(r, "spin_axis", spin_rate)?;
    let label = Label::from(("unknown_0x71", "If set, the ring counts from either side."));
    let is_two_way = r.u8(label.role(Role::Known))? != 0;
    let kind = read_named(r, "kind", &["normal", "bonus (a guess)", "invisible", "goal"])?;
    r.skip("padding", 1)?;
    r.text("name", 16)?;
    let shape = MarkerShape::Ring { axis: Vec3::Y, radius: radius.unwrap_or(NOMINAL_RADIUS) };
    let prop = Prop::Ring(Ring { size, kind, is_chained, is_two_way, orbit, orbit_distance, spin });
    Ok(Some(Thing { leads_to, area, ..Thing::posed(pose, shape).drawn_as(prop) }))
}

fn read_turn(r: &mut Reader, name: &'static str, radians_per_second: f32) -> Result<Option<Turn>> {
    let letter = r.text((name, "x, y, z, or n for none."), 1)?;
    let axis = ["x", "y", "z"].iter().position(|it| *it == letter);
    Ok(axis.map(|axis| Turn { axis: Vec3::AXES[axis], radians_per_second }))
}

fn balloon(r: &mut Reader) -> Result<Option<Thing>> {
    let position = read_point(r, "position")?;
    r.skip("unknown_0x0c", 12)?;
    let area = read_area(r)?;
    r.skip("unknown_0x1c", 4)?;
    let colour = read_named(r, "colour", &["orange", "green", "blue"])?;
    r.u8(("splits", "Whether popping it leaves smaller ones."))?;
    r.skip("unknown_0x22", 14)?;
    let radius = read_measure(r, "scale")?;
    r.i32("points")?;
    r.skip("unknown_0x38", 4)?;
    r.f32("drag")?;
    r.f32("gravity")?;
    r.skip("unknown_0x44", 0x24)?;
    let prop = Prop::Balloon { colour, scale: radius };
    Ok(Some(Thing { area, ..Thing::at(position, MarkerShape::Sphere { radius }).drawn_as(prop) }))
}

/// For missiles and for the cannon.
fn target(r: &mut Reader, prop: fn(u8) -> Prop) -> Result<Option<Thing>> {
    let pose = read_pose(r)?;
    let prop = prop(r.u8("type")?);
    r.rest("unknown_0x19");
    Ok(Some(Thing::posed(pose, MarkerShape::Ring { axis: Vec3::Y, radius: NOMINAL_RADIUS }).drawn_as(prop)))
}

fn hover_pad(r: &mut Reader) -> Result<Option<Thing>> {
    let pose = read_pose(r)?;
    let area = read_area(r)?;
    let prop = Prop::HoverPad { is_large: read_named(r, "type", &["large", "normal"])? == 0 };
    r.u8("points")?;
    r.skip("padding", 2)?;
    r.f32("fuel_given")?;
    let leads_to = read_successors(r, "next_count", 3, "next")?;
    r.u8("active_at_start")?;
    r.skip("padding", 3)?;
    Ok(Some(Thing { leads_to, area, ..Thing::posed(pose, disc(NOMINAL_RADIUS)).drawn_as(prop) }))
}

fn ball_goal(r: &mut Reader) -> Result<Option<Thing>> {
    let position = read_point(r, "position")?;
    let (area, (shape, size)) = (read_area(r)?, read_cylinder(r)?);
    r.skip("unknown_0x18", 4)?;
    Ok(Some(Thing { area, ..Thing::at(position, shape).drawn_as(Prop::BallGoal { size }) }))
}

fn photo_subject(r: &mut Reader) -> Result<Option<Thing>> {
    r.i32("subject")?;
    r.i32("direction_matters")?;
    r.value::<[f32; 3]>(guess("direction", "Angles and a tolerance."))?;
    Ok(None)
}

fn domain(r: &mut Reader) -> Result<Option<Thing>> {
    let thing = Thing::at(
        read_point(r, "position")?,
        disc(read_measure(r, guess("radius", "How far the robot roams."))?),
    );
    r.u8("robot_starts_here")?;
    r.skip("unknown_0x11", 7)?;
    r.value::<[f32; 37]>(("unknown_tuning", "Values that shape the robot's behaviour."))?;
    Ok(Some(thing))
}

fn hopper_goal(r: &mut Reader) -> Result<Option<Thing>> {
    r.skip("unknown_0x00", 4)?;
    let position = read_point(r, "position")?;
    r.skip("unknown_0x10", 4)?;
    let (shape, size) = read_cylinder(r)?;
    r.skip("unknown_0x1c", 4)?;
    Ok(Some(Thing { point_offsets: &[4], ..Thing::at(position, shape).drawn_as(Prop::HopperGoal { size }) }))
}

fn observation_point(r: &mut Reader) -> Result<Option<Thing>> {
    let position = read_point(r, "position")?;
    Ok(Some(Thing::at(position, MarkerShape::Sphere { radius: read_measure(r, "radius")? })))
}
