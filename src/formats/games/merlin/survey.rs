//! Every inference about a file's animations, tested on each of them.

use rayon::prelude::*;
use serde::Serialize;

use super::animation::Reel;
use super::descriptor::Descriptor;
use super::named_stretches;
use crate::asset::{Asset, Row, Stretch, Table};
use crate::bytes::{Reader, Result, Value};
use crate::codec::cdi::Packing;
use crate::formats::platforms::cd::census::Census;
use crate::formats::platforms::cd::sectors::Sectors;
use crate::formats::{Content, Context, Place};
use crate::jobs::Progress;

const COLUMNS: [&str; 11] = [
    "animation",
    "sector",
    "descriptor passes",
    "good lines %",
    "longest line",
    "framing",
    "frames",
    "opcode 1",
    "10 x sound seconds",
    "channel 16 bytes",
    "channel 16 is a screen",
];

pub struct Survey(pub Sectors);

#[derive(Serialize)]
pub struct Findings {
    sector: usize,
    descriptor_passes: bool,
    good_lines_percent: Option<f32>,
    longest_line: Option<usize>,
    framing: Option<&'static str>,
    frames: Option<usize>,
    opcode_1: Option<u16>,
    sound_tenths: Option<u32>,
    channel_16_bytes: Option<u64>,
    channel_16_is_screen: Option<bool>,
}

impl Findings {
    fn of(reel: &Reel, sector: usize) -> Self {
        let descriptor = reel.descriptor().and_then(|it| Descriptor::test(&it.all()).ok());
        let probe = reel.film().and_then(|film| film.probe().ok());
        let sound =
            reel.soundtrack().and_then(|(coding, stream)| coding.sound(&stream.all(), Packing::Sectors).ok());
        let framing = probe.as_ref().and_then(|probe| probe.framing);
        let channel_16_bytes = reel.background().map(|stream| stream.len());
        Self {
            sector,
            descriptor_passes: descriptor.is_some(),
            good_lines_percent: probe.as_ref().map(|probe| probe.figures.good_percent()),
            longest_line: probe.as_ref().map(|probe| probe.figures.longest_good_line),
            framing: framing.map(|framing| framing.name()),
            frames: framing.and(probe).map(|probe| probe.frame_count()),
            opcode_1: descriptor.and_then(|descriptor| descriptor.frame_count()),
            sound_tenths: sound.map(|sound| (10.0 * sound.seconds()).round() as u32),
            channel_16_bytes,
            channel_16_is_screen: channel_16_bytes.map(|_| reel.first_screen().is_some()),
        }
    }

    pub fn has_descriptor(&self) -> Option<bool> {
        Some(self.descriptor_passes)
    }

    pub fn is_rl7(&self) -> Option<bool> {
        Some(self.good_lines_percent? > 90.0)
    }

    pub fn has_framing(&self) -> Option<bool> {
        self.good_lines_percent.map(|_| self.framing.is_some())
    }

    pub fn states_frames(&self) -> Option<bool> {
        Some(usize::from(self.opcode_1?) == self.frames?)
    }

    pub fn has_screen(&self) -> Option<bool> {
        self.channel_16_is_screen
    }

    fn cells(&self, name: &str) -> Vec<Value> {
        vec![
            name.into(),
            self.sector.into(),
            self.descriptor_passes.into(),
            cell(self.good_lines_percent),
            cell(self.longest_line),
            cell(self.framing),
            cell(self.frames),
            cell(self.opcode_1),
            cell(self.sound_tenths),
            cell(self.channel_16_bytes),
            cell(self.channel_16_is_screen),
        ]
    }
}

pub fn cell(value: Option<impl Into<Value>>) -> Value {
    value.map_or(Value::None, Into::into)
}

impl Survey {
    /// Of each animation in the file around `place`.
    pub fn findings(&self, place: &dyn Place, progress: &Progress) -> Result<Vec<(Stretch, Findings)>> {
        let census = Census::of(&self.0, progress)?;
        let stretches = place.outer().map(|file| named_stretches(&census, file)).unwrap_or_default();
        let findings = stretches.into_par_iter().map(|stretch| {
            progress.check()?;
            let findings = Findings::of(&Reel(census.part(stretch.slots.clone())), stretch.slots.start);
            Ok((stretch, findings))
        });
        findings.collect()
    }
}

impl Content for Survey {
    fn decode(&self, _: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let (stretches, findings): (Vec<_>, Vec<_>) =
            self.findings(cx.place, cx.progress)?.into_iter().unzip();
        // These are guesses about the game, so a disc that fails them is not at fault.
        let mut tally = |label: &'static str, outcome: fn(&Findings) -> Option<bool>| {
            let outcomes: Vec<bool> = findings.iter().filter_map(outcome).collect();
            if !outcomes.is_empty() {
                cx.fact(
                    label,
                    format!("{} of {}", outcomes.iter().filter(|it| **it).count(), outcomes.len()),
                );
            }
        };
        tally("Descriptors that fit", Findings::has_descriptor);
        tally("Videos that read as RL7", Findings::is_rl7);
        tally("Videos with a known framing", Findings::has_framing);
        tally("Opcode 1 equals the frames", Findings::states_frames);
        tally("Channel 16 is a screen", Findings::has_screen);
        cx.report(serde_json::json!({ "animations": findings }));
        let rows = stretches.iter().zip(&findings).map(|(stretch, findings)| Row {
            cells: findings.cells(&stretch.name),
            span: Some(self.0.sector(stretch.slots.start)),
            links: stretch.link.iter().map(|link| ("animation", link.clone())).collect(),
            is_flagged: false,
        });
        Ok(Asset::Table(Table::new(&COLUMNS, rows)))
    }
}
