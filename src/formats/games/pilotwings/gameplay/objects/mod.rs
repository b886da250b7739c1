//! The things that missions and islands place, shown as markers. `life` adds the game's own models for them.

pub mod island;
pub mod mission;

use std::sync::Arc;

use glam::{Mat4, Quat, Vec3};

use super::{read_angles, read_point, rotation_of};
use crate::asset::scene::{Form, Marker, MarkerShape, Object, Purpose};
use crate::asset::{self, Coordinate, Origin, Rgba};
use crate::bytes::{Array, Label, Reader, Result, Severity, Span};
use crate::formats::Context;
use crate::formats::games::pilotwings::container::form;
use crate::formats::games::pilotwings::container::form::{Tag, tag_text};
use crate::formats::games::pilotwings::game::Handle;
use crate::formats::kit::SceneBuilder;

/// One kind of record.
pub struct Sort {
    pub tag: Tag,
    /// For one of them, and for their group.
    name: &'static str,
    plural: &'static str,
    record_bytes: usize,
    colour: Rgba,
    /// `None` for a record that has no place.
    read: fn(&mut Reader) -> Result<Option<Thing>>,
}

impl Sort {
    fn name_of(&self, index: usize, count: usize) -> String {
        if count == 1 { self.name.to_owned() } else { format!("{} {index}", self.name) }
    }
}

pub struct Thing {
    pub position: Vec3,
    pub rotation: Quat,
    pub shape: MarkerShape,
    /// The records of the same sort that this one unlocks.
    pub leads_to: Vec<usize>,
    /// 0 outdoors, 1 in the cave.
    pub area: i32,
    pub prop: Option<Prop>,
    /// Where in its record the points lie that move when it is dragged.
    pub point_offsets: &'static [i64],
}

/// What decides the model that the game draws for a record, and how that moves.
#[derive(Clone, Copy)]
pub enum Prop {
    PadSite,
    /// It takes the place of the nearest pad site's plain pad.
    LandingPad {
        variant: u8,
    },
    Windsock {
        is_jointed: bool,
    },
    Turbine,
    Star,
    Ring(Ring),
    Balloon {
        colour: u8,
        scale: f32,
    },
    MissileTarget {
        variant: u8,
    },
    CannonTarget {
        variant: u8,
    },
    HoverPad {
        is_large: bool,
    },
    Thermal {
        size: Vec3,
        radians_per_second: f32,
    },
    BallGoal {
        size: Vec3,
    },
    HopperGoal {
        size: Vec3,
    },
}

#[derive(Clone, Copy)]
pub struct Ring {
    pub size: u8,
    pub kind: u8,
    /// Whether it is one of a chain, where each unlocks the next.
    pub is_chained: bool,
    /// Whether it counts when flown through from either side.
    pub is_two_way: bool,
    pub orbit: Option<Turn>,
    pub orbit_distance: f32,
    pub spin: Option<Turn>,
}

#[derive(Clone, Copy)]
pub struct Turn {
    pub axis: Vec3,
    pub radians_per_second: f32,
}

impl Thing {
    fn at(position: Vec3, shape: MarkerShape) -> Self {
        Self::posed((position, Quat::IDENTITY), shape)
    }

    fn posed((position, rotation): (Vec3, Quat), shape: MarkerShape) -> Self {
        Self { position, rotation, shape, leads_to: Vec::new(), area: 0, prop: None, point_offsets: &[0] }
    }

    fn line(from: Vec3, to: Vec3) -> Self {
        Self {
            point_offsets: &[0, 12],
            ..Self::at(from, MarkerShape::Lines(Arc::new([[Vec3::ZERO, to - from]])))
        }
    }

    fn drawn_as(self, prop: Prop) -> Self {
        Self { prop: Some(prop), ..self }
    }

    fn origin(&self, record: Span) -> Origin {
        let handle =
            asset::Handle::new(&record, self.point_offsets.iter().copied().flat_map(Coordinate::floats));
        Origin::new(record).moved_by(handle)
    }

    pub fn placement(&self) -> Mat4 {
        Mat4::from_rotation_translation(self.rotation, self.position)
    }
}

/// A record that has a place, and how scenes name it.
pub struct Placed<'a> {
    pub name: String,
    pub thing: &'a Thing,
    pub origin: Origin,
}

/// The records of one file.
pub struct Objects {
    pub owner: Handle,
    sorts: &'static [Sort],
    /// By sort: how many the file says there are, and where it says so.
    counts: Vec<(u8, Span)>,
    pub found: Vec<(&'static Sort, Array<Option<Thing>>)>,
}

impl Objects {
    pub fn new(sorts: &'static [Sort], owner: &Handle) -> Self {
        Self { owner: owner.clone(), sorts, counts: Vec::new(), found: Vec::new() }
    }

    pub fn counts(&self) -> impl Iterator<Item = u8> {
        self.counts.iter().map(|(count, _)| *count)
    }

    pub fn of_sort(&self, tag: &Tag) -> impl Iterator<Item = &Thing> {
        self.found
            .iter()
            .filter(move |(sort, _)| sort.tag == *tag)
            .flat_map(|(_, things)| things.iter().flatten())
    }

    pub fn placed(&self) -> impl Iterator<Item = Placed<'_>> {
        self.found.iter().flat_map(|(sort, things)| {
            things.iter().enumerate().filter_map(|(index, thing)| {
                let origin =
                    thing.as_ref()?.origin(things.span_of(index)).owned_by(self.owner.address.clone());
                Some(Placed { name: sort.name_of(index, things.len()), thing: thing.as_ref()?, origin })
            })
        })
    }

    pub fn read_counts(&mut self, r: &mut Reader) -> Result<()> {
        self.counts = r.group(("counts", "How many records each chunk holds."), |r| {
            let count_of =
                |sort: &Sort| Ok((r.u8(Label::from(tag_text(sort.tag)).doc(sort.plural))?, r.last_span()));
            self.sorts.iter().map(count_of).collect()
        })?;
        Ok(())
    }

    /// Reads the chunk if it is one of the sorts. Only the chunk is padded, not each record.
    pub fn read_chunk(&mut self, r: &mut Reader, tag: &Tag) -> Result<()> {
        let Some((index, sort)) = self.sorts.iter().enumerate().find(|(_, sort)| sort.tag == *tag) else {
            form::ignore(r);
            return Ok(());
        };
        let room = r.remaining() / sort.record_bytes;
        let count = self.counts.get(index).map_or(room, |(count, _)| room.min((*count).into()));
        self.found.push((sort, r.array("records", count, sort.record_bytes, sort.read)?));
        Ok(())
    }

    /// Reports counts that promise more records than were found.
    pub fn check_counts(&self, r: &mut Reader) {
        for (sort, (count, field)) in self.sorts.iter().zip(&self.counts) {
            let found: usize =
                self.found.iter().filter(|(it, _)| it.tag == sort.tag).map(|(_, things)| things.len()).sum();
            if found < usize::from(*count) {
                let message =
                    format!("{count} {} records are promised, but {found} are stored", tag_text(sort.tag));
                r.report("pw64.objects.count", Severity::Error, Some(field.clone()), message);
            }
        }
    }

    pub fn weight(&self) -> usize {
        self.found.iter().map(|(_, things)| size_of_val(things.items.as_slice())).sum()
    }

    pub fn show(&self, r: &mut Reader, cx: &mut Context, scene: &mut SceneBuilder) -> Result<()> {
        for (sort, things) in &self.found {
            cx.fact(sort.plural, things.len());
            let mut course = Vec::new();
            for (index, thing) in
                things.iter().enumerate().filter_map(|(index, thing)| Some((index, thing.as_ref()?)))
            {
                for &next in &thing.leads_to {
                    match things.get(next) {
                        Some(Some(next)) => course.push([thing.position, next.position]),
                        _ => {
                            let message =
                                format!("{} {index} leads to number {next} of {}", sort.name, things.len());
                            r.report(
                                "pw64.objects.link",
                                Severity::Warning,
                                Some(things.span_of(index)),
                                message,
                            );
                        }
                    }
                }
                let marker = Marker { shape: thing.shape.clone(), colour: sort.colour, is_labelled: true };
                let object = Object::new(
                    sort.name_of(index, things.len()),
                    scene.group(sort.plural, Purpose::Guide),
                    thing.placement(),
                    Form::Marker(marker),
                );
                scene.add(Object { origin: Some(thing.origin(things.span_of(index)).into()), ..object })?;
            }
            if !course.is_empty() {
                let marker = Marker {
                    shape: MarkerShape::Lines(course.into()),
                    colour: sort.colour,
                    is_labelled: false,
                };
                let group = scene.group(sort.plural, Purpose::Guide);
                scene.add(Object::new(
                    format!("{} order", sort.name),
                    group,
                    Mat4::IDENTITY,
                    Form::Marker(marker),
                ))?;
            }
        }
        Ok(())
    }
}

fn read_degrees(r: &mut Reader) -> Result<Quat> {
    Ok(rotation_of(read_angles(r, "In degrees.")?.map(f32::to_radians)))
}

fn read_pose(r: &mut Reader) -> Result<(Vec3, Quat)> {
    Ok((read_point(r, "position")?, read_degrees(r)?))
}

/// A float that a marker is drawn from. One that is not finite is reported and taken as zero.
fn read_measure(r: &mut Reader, label: impl Into<Label>) -> Result<f32> {
    let stored = r.f32(label)?;
    if !stored.is_finite() {
        r.error("pw64.objects.not_finite", format!("{stored} is not finite"));
    }
    Ok(if stored.is_finite() { stored } else { 0.0 })
}

fn read_area(r: &mut Reader) -> Result<i32> {
    r.i32(("area", "Which terrain of the island: 0 outdoors, 1 the cave."))
}

fn disc(radius: f32) -> MarkerShape {
    MarkerShape::Ring { axis: Vec3::Z, radius }
}

/// A cylinder that stands on its position, and the scale that makes it from one of radius and height 1.
fn read_cylinder(r: &mut Reader) -> Result<(MarkerShape, Vec3)> {
    let (radius, height) = (read_measure(r, "radius")?, read_measure(r, "height")?);
    Ok((MarkerShape::Cylinder { radius, top: Vec3::Z * height }, Vec3::new(radius, radius, height)))
}
