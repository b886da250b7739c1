//! Sectors as lanes over time.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::streams::Stream;
use crate::asset::{Lane, Mark, Origin, Provenance, Strided, Table, Timeline};
use crate::bytes::{Address, Ranges, Trail};
use crate::formats::platforms::cd::census::{Census, Sector};
use crate::formats::platforms::cd::sector::{SECTORS_PER_SECOND, StreamId, Subheader, Type};

/// Some sectors, and the node that they belong to if that is not the one being shown.
pub type Part = (Census, Option<Address>);

/// The parts one after another, with a lane for each channel and type.
pub fn of(parts: &[Part]) -> Timeline {
    let sectors = || parts.iter().flat_map(|(census, _)| census.iter());
    let lanes: Vec<StreamId> = sectors().map(lane_of).collect::<BTreeSet<_>>().into_iter().collect();
    let mut marks = Vec::new();
    for (slot, sector) in sectors().enumerate() {
        let flags = [
            ("EOR", Subheader::END_OF_RECORD),
            ("EOF", Subheader::END_OF_FILE),
            ("trigger", Subheader::TRIGGER),
        ];
        let names = flags.into_iter().filter(|(_, bit)| sector.subheader.has(*bit)).map(|(name, _)| name);
        marks.extend(names.chain(sector.damage.map(|_| "damaged")).map(|name| Mark { name, slot }));
    }
    Timeline {
        unit: "sector",
        slots_per_second: SECTORS_PER_SECOND as f32,
        slots: sectors().map(|sector| lanes.binary_search(&lane_of(sector)).unwrap_or(0) as u16).collect(),
        lanes: lanes.into_iter().map(|id| Lane { name: lane_name(id), link: None }).collect(),
        marks,
        stretches: Vec::new(),
        source: Arc::new(Slots(parts.into())),
        table: Table::default(),
        raster: None,
        sound: None,
    }
}

pub fn link_lanes(timeline: &mut Timeline, streams: &[Stream], file: &Address) {
    for lane in &mut timeline.lanes {
        let stream = streams.iter().find(|stream| lane_name(stream.id) == lane.name);
        lane.link = stream.map(|stream| file.join(&stream.name));
    }
}

fn lane_of(sector: &Sector) -> StreamId {
    let channel = if sector.is_empty() { 0 } else { sector.subheader.channel };
    StreamId { channel, coding: 0, ..sector.stream() }
}

fn lane_name(id: StreamId) -> String {
    if id.holds == Type::Empty { "empty".to_owned() } else { format!("{} {}", id.channel, id.holds.name()) }
}

struct Slots(Vec<Part>);

impl Slots {
    /// Each part, after its first slot.
    fn placed(&self) -> impl Iterator<Item = (usize, &Part)> {
        self.0.iter().scan(0, |next, part| Some((std::mem::replace(next, *next + part.0.len()), part)))
    }
}

impl Provenance for Slots {
    fn origin(&self, slot: usize) -> Option<Origin> {
        let (first, (census, owner)) = self.placed().find(|(first, part)| slot < first + part.0.len())?;
        let (index, sector) = (slot - first, census[slot - first]);
        let mut origin = Origin::new(census.sectors.sector(index))
            .value("sector", format!("{index} of {}", census.sectors.span.layer.name()))
            .value("holds", sector.stream())
            .value("form", if sector.subheader.is_form_2() { 2 } else { 1 });
        origin.values.extend(sector.stream().coding_name().map(|name| ("labelled as", name)));
        origin.values.extend(sector.damage.map(|damage| ("damage", damage.to_string())));
        Some(Origin { owner: owner.clone(), ..origin })
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let mut slots = Vec::new();
        for (first, (census, _)) in self.placed() {
            let own = Strided { span: census.sectors.span.clone(), stride: census.sectors.stride() };
            slots.extend(
                own.elements(selected).iter().map(|it| first as u64 + it.start..first as u64 + it.end),
            );
        }
        slots.into_iter().collect()
    }
}
