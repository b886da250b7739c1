//! `PDAT`: a recorded flight, as one small chunk for each pose and for each reading of the controller.

use std::cell::RefCell;

use glam::{Vec2, Vec3};

use super::mission::{self, CLASSES, Mission, Test, VEHICLES};
use super::path::{Key, Path};
use super::{NOT_KNOWN, read_angles, read_point, rotation_of};
use crate::asset::Asset;
use crate::asset::scene::Pose;
use crate::bytes::cache::Weigh;
use crate::bytes::{self, ElementLayout, Endian, Label, Reader, Result, Severity, Span};
use crate::formats::Context;
use crate::formats::games::pilotwings::container::form;
use crate::formats::games::pilotwings::container::form::{CHUNK_HEADER_BYTES, ChunkHeader, Stored, Tag};
use crate::formats::games::pilotwings::game::{Game, Handle, Parse, Subject};
use crate::formats::games::pilotwings::views::gameplay::show_path;

const POSE: (Tag, usize) = (*b"PPOS", 24);
const INPUT: (Tag, usize) = (*b"RPKT", 16);

#[rustfmt::skip]
const BUTTONS: [(u32, &str); 14] = [
    (0x8000, "A"), (0x4000, "B"), (0x2000, "Z"), (0x1000, "Start"),
    (0x0800, "up"), (0x0400, "down"), (0x0200, "left"), (0x0100, "right"), (0x0020, "L"), (0x0010, "R"),
    (8, "C up"), (4, "C down"), (2, "C left"), (1, "C right"),
];

pub struct Flight {
    pub test: Option<Test>,
    /// Samples a second.
    pub rate: u32,
    pub samples: Vec<Sample>,
    pub inputs: usize,
}

pub struct Sample {
    pub position: Vec3,
    pub angles: Vec3,
    record: Span,
}

fn read_sample(r: &mut Reader) -> Result<Sample> {
    let start = r.offset();
    Ok(Sample {
        position: read_point(r, "position")?,
        angles: read_angles(r, "In radians.")?,
        record: r.since(start),
    })
}

fn read_input(r: &mut Reader) -> Result<()> {
    r.f32("seconds")?;
    r.value::<Vec2>(("stick", "From -1 to 1."))?;
    let held = r.hex::<u32>("buttons")?;
    let names = BUTTONS.iter().filter(|(bit, _)| held & bit != 0).map(|(_, name)| *name);
    r.last().means(|| names.collect::<Vec<_>>().join(", "));
    Ok(())
}

/// A whole `RPKT` chunk. Nothing is drawn from it.
struct InputChunk;

impl bytes::Stored for InputChunk {
    const BYTES: usize = CHUNK_HEADER_BYTES + INPUT.1;

    fn decode(_: &[u8], _: Endian) -> Self {
        Self
    }

    fn describe(r: &mut Reader, label: Label) -> Result<()> {
        r.group(label, |r| r.value::<ChunkHeader>("header").and_then(|_| read_input(r)))
    }
}

fn read_test(r: &mut Reader) -> Result<Test> {
    let number = r.i32(("test", "From 0."))?;
    r.i32("unknown_0x04")?;
    let class = r.i32("class")?;
    r.last().picks(&CLASSES, NOT_KNOWN);
    let vehicle = r.i32("vehicle")?;
    r.last().picks(&VEHICLES, NOT_KNOWN);
    r.i32("unknown_0x10")?;
    Ok(Test { class, vehicle, number })
}

fn is_next(r: &Reader, chunk: (Tag, usize)) -> bool {
    form::chunk_header(r.peek()) == Some(chunk) && r.remaining() >= CHUNK_HEADER_BYTES + chunk.1
}

/// Gives how many readings of the controller follow the cursor.
fn read_inputs(r: &mut Reader) -> Result<usize> {
    let stride = CHUNK_HEADER_BYTES + INPUT.1;
    let count =
        r.peek().chunks_exact(stride).take_while(|chunk| form::chunk_header(chunk) == Some(INPUT)).count();
    if count > 0 {
        r.values::<InputChunk>(("inputs", "RPKT chunks."), count)?;
    }
    Ok(count)
}

/// Ordinary chunks, as a list of poses that each hold the input which follows them.
fn read_run(r: &mut Reader, first: usize) -> Result<Vec<(Sample, usize)>> {
    let mut samples = Vec::new();
    while is_next(r, POSE) {
        samples.push(r.deferred(first + samples.len(), |r| {
            r.value::<ChunkHeader>("header")?;
            Ok((read_sample(r)?, read_inputs(r)?))
        })?);
    }
    Ok(samples)
}

impl Parse for Flight {
    const TYPE: Tag = *b"PDAT";

    fn parse(r: &mut Reader, own: &Handle, game: &Game) -> Result<Self> {
        let flight = RefCell::new(Self { test: None, rate: 1, samples: Vec::new(), inputs: 0 });
        let mut stated = None;
        let run = |r: &mut Reader| {
            let flight = &mut *flight.borrow_mut();
            flight.inputs += read_inputs(r)?;
            if is_next(r, POSE) {
                let first = flight.samples.len();
                for (sample, inputs) in
                    r.deferred(("samples", "PPOS chunks."), move |r| read_run(r, first))?
                {
                    flight.samples.push(sample);
                    flight.inputs += inputs;
                }
                r.last().mark_layout(ElementLayout::Dense);
            }
            Ok(())
        };
        let result = own.stored.read_with_runs(r, run, |r, tag| {
            let flight = &mut *flight.borrow_mut();
            match tag {
                b"RHDR" => {
                    let test = flight.test.insert(r.group("mission", read_test)?);
                    if let Some((index, _)) = mission::find(game, *test) {
                        game.link(r, Mission::TYPE, index);
                    }
                }
                b"PHDR" => {
                    flight.rate = r.u32(("rate", "Samples a second."))?;
                    if flight.rate == 0 {
                        r.error("pw64.flight.rate", "a rate of 0 gives no times, so 1 is used");
                        flight.rate = 1;
                    }
                    stated = Some((r.u32("sample_count")? as usize, r.last_span()));
                }
                b"PPOS" => flight.samples.push(read_sample(r)?),
                b"RPKT" => flight.inputs += read_input(r).map(|()| 1)?,
                _ => form::ignore(r),
            }
            Ok(())
        });
        r.recover(result);
        let mut flight = flight.into_inner();
        let (count, field) = stated.ok_or_else(|| own.stored.lacks(b"PHDR"))?;
        if count != flight.samples.len() {
            let message = format!(
                "{count} samples are stated and {} are stored; the game uses the smaller number",
                flight.samples.len()
            );
            r.report("pw64.flight.sample_count", Severity::Note, Some(field), message);
            flight.samples.truncate(count);
        }
        Ok(flight)
    }
}

impl Weigh for Flight {
    fn weight(&self) -> usize {
        size_of_val(self.samples.as_slice())
    }
}

/// The test that was flown. The chunk that says so comes first, if at all.
pub fn caption(stored: &Stored) -> Option<String> {
    let chunk = stored.chunks().take(4).find(|chunk| chunk.tag == *b"RHDR" && !chunk.is_packed())?;
    Some(Reader::quietly(&chunk.payload(), read_test).ok()?.to_string())
}

pub fn decode(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let flight = subject.parse::<Flight>(r)?;
    let rate = flight.rate as f32;
    cx.fact(
        "Samples",
        format!("{} at {rate} a second ({} s)", flight.samples.len(), flight.samples.len() as f32 / rate),
    );
    cx.fact("Controller readings", flight.inputs);
    let mission = flight.test.and_then(|test| mission::find(&subject.game, test));
    if let (Some(test), Some((index, mission))) = (flight.test, &mission) {
        cx.fact("Mission", format!("UPWT/{index}, {}: {test}", mission.id.escape_debug()));
    }
    let keys = flight.samples.iter().enumerate().map(|(index, sample)| Key {
        pose: Pose {
            time: index as f32 / rate,
            position: sample.position,
            rotation: Some(rotation_of(sample.angles)),
        },
        angles: Some(sample.angles.to_array()),
        records: [sample.record.clone()].into(),
        offsets: Key::offsets_from(0),
    });
    let path = Path { keys: keys.collect(), line: None, time_unit: "s", time_per_second: 1.0 };
    show_path(r, cx, subject, path, mission.as_ref().map(|(_, mission)| &**mission))
}
