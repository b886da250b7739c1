//! The index checked against its files, as a table over their timeline.

use std::collections::BTreeSet;

use serde_json::json;

use super::animation::{DESCRIPTOR, Reel};
use super::descriptor::Descriptor;
use super::survey::cell;
use super::toc_index::{Named, Pointer, Resolved};
use super::{BACKGROUND_CHANNEL, DESCRIPTOR_CHANNEL, FILM_CHANNEL, is_descriptor};
use crate::asset::{Asset, Mark, Row, Stretch, Table};
use crate::bytes::{Address, Endian, Layer, Reader, Result, Severity, Value};
use crate::formats::Context;
use crate::formats::platforms::cd::census::{Census, Sector};
use crate::formats::platforms::cd::sector::{Type, disc_time, seconds};
use crate::formats::platforms::cdi::real_time::timeline;

const COLUMNS: [&str; 14] = [
    "entry",
    "file",
    "sector offset",
    "block",
    "disc time",
    "sectors",
    "seconds",
    "15 audio",
    "15 video",
    "channel 16",
    "channel 31",
    "other",
    "empty",
    "on descriptor",
];

/// A file of the index that could be scanned.
struct Scanned {
    census: Census,
    address: Address,
    block: Option<i64>,
    descriptors: Vec<usize>,
    /// Where it starts when the files are laid end to end.
    first_slot: usize,
}

impl Scanned {
    /// From an entry's sector to the next descriptor.
    fn stretch(&self, start: usize) -> Option<std::ops::Range<usize>> {
        let next = self.descriptors.get(self.descriptors.partition_point(|sector| *sector <= start));
        Some(start..next.copied().unwrap_or(self.census.len())).filter(|range| !range.is_empty())
    }

    fn lands(&self, sector: usize) -> bool {
        self.descriptors.binary_search(&sector).is_ok()
    }

    fn address_of(&self, sectors: std::ops::Range<usize>) -> Address {
        let span = self.census.sectors.part(sectors).span;
        self.address.at_offset(span.start, span.len)
    }
}

pub fn check_and_tabulate(
    r: &mut Reader,
    cx: &mut Context,
    toc: &Layer,
    resolved: &Resolved,
) -> Result<Asset> {
    let scanned = scan(&resolved.files, cx)?;
    let checks = Checks { resolved, scanned: &scanned };
    let (size, files) = (checks.size(r, cx, toc), checks.files(r, cx));
    let entries = &resolved.index.entries;
    let mut report = json!({ "entries": entries.len(), "size_matches": size, "files_found": files });
    let file_of = |entry: &Pointer| scanned.get(entry.file)?.as_ref();
    let rows = entries.iter().enumerate().map(|(number, entry)| Row {
        span: Some(entries.span_of(number)),
        ..row(number, entry, resolved.files.get(entry.file), file_of(entry), cx.place.address())
    });
    let mut table = Table::new(&COLUMNS, rows);
    if scanned.iter().all(Option::is_none) {
        cx.report(report);
        return Ok(Asset::Table(table));
    }
    report["byte_order"] = if resolved.endian == Endian::Big { "big" } else { "little" }.into();
    report["on_descriptor"] = checks.landings(r, cx).into();
    report["files"] = checks.counts(r, cx);
    report["descriptors_that_fit"] = checks.descriptors(cx).into();
    cx.report(report);
    (table.has_thumbnails, table.totals) = (true, Some(totals(&table)));

    let parts: Vec<_> =
        scanned.iter().flatten().map(|it| (it.census.clone(), Some(it.address.clone()))).collect();
    let mut timeline = timeline::of(&parts);
    for (number, entry) in entries.iter().enumerate() {
        let Some((file, range)) = file_of(entry).and_then(|it| Some((it, it.stretch(entry.sector)?))) else {
            continue;
        };
        let slots = file.first_slot + range.start..file.first_slot + range.end;
        timeline.marks.push(Mark { name: "TOC", slot: slots.start });
        let link = Some(cx.place.address().join(number));
        timeline.stretches.push(Stretch { name: number.to_string(), slots, link, row: Some(number) });
    }
    timeline.marks.sort_by_key(|mark| mark.slot);
    timeline.stretches.sort_by_key(|stretch| stretch.slots.start);
    timeline.table = table;
    Ok(Asset::Timeline(timeline))
}

fn scan(files: &[Named], cx: &Context) -> Result<Vec<Option<Scanned>>> {
    let mut next_slot = 0;
    let scanned = files.iter().map(|named| {
        let Some((file, place)) = named.file.as_ref().zip(named.place.as_ref()) else { return Ok(None) };
        let census = Census::of(&file.sectors, cx.progress)?;
        next_slot += census.len();
        Ok(Some(Scanned {
            address: place.address().clone(),
            block: file.record.map(|(block, _)| block),
            descriptors: census.positions(|sector| is_descriptor(sector.subheader)),
            first_slot: next_slot - census.len(),
            census,
        }))
    });
    scanned.collect()
}

fn row(number: usize, entry: &Pointer, named: Option<&Named>, file: Option<&Scanned>, toc: &Address) -> Row {
    let block = file.and_then(|file| file.block).map(|first| first + entry.sector as i64);
    let mut cells = vec![
        number.into(),
        cell(named.map(|named| named.name.as_str())),
        entry.sector.into(),
        cell(block),
        cell(block.map(disc_time)),
    ];
    let mut links = Vec::new();
    if let Some((file, range)) = file.and_then(|file| Some((file, file.stretch(entry.sector)?))) {
        let mut counts = [0usize; 6];
        file.census[range.clone()].iter().for_each(|sector| counts[column_of(sector)] += 1);
        cells.extend(
            [range.len().into(), seconds(range.len()).into()].into_iter().chain(counts.map(Value::from)),
        );
        let (animation, start) = (toc.join(number), range.start);
        let first = if file.lands(start) {
            ("descriptor", animation.join(DESCRIPTOR))
        } else {
            ("sector", file.address_of(start..start + 1))
        };
        links = vec![("animation", animation), first, ("timeline", file.address_of(range))];
    }
    let lands = file.map(|file| file.lands(entry.sector));
    cells.resize(COLUMNS.len() - 1, Value::None);
    cells.push(cell(lands));
    Row { cells, span: None, links, is_flagged: named.is_none() || lands == Some(false) }
}

/// Which of the columns that count sectors this one belongs in.
fn column_of(sector: &Sector) -> usize {
    match (sector.subheader.channel, sector.stream().holds) {
        (_, Type::Empty) => 5,
        (FILM_CHANNEL, Type::Audio) => 0,
        (FILM_CHANNEL, Type::Video) => 1,
        (BACKGROUND_CHANNEL, _) => 2,
        (DESCRIPTOR_CHANNEL, _) => 3,
        _ => 4,
    }
}

fn totals(table: &Table) -> Vec<Value> {
    let sum =
        |column: usize| table.rows.iter().filter_map(|row| row.cells[column].as_f64()).sum::<f64>() as usize;
    let totals = COLUMNS.iter().enumerate().map(|(column, name)| match *name {
        "entry" => "total".into(),
        "file" | "sector offset" | "block" | "disc time" | "on descriptor" => Value::None,
        "seconds" => seconds(sum(column - 1)).into(),
        _ => sum(column).into(),
    });
    totals.collect()
}

/// Each check states its verdict and reports every mismatch where it lies.
struct Checks<'a> {
    resolved: &'a Resolved,
    scanned: &'a [Option<Scanned>],
}

impl Checks<'_> {
    fn size(&self, r: &mut Reader, cx: &mut Context, toc: &Layer) -> bool {
        let (declared, len) = (self.resolved.index.declared_len, toc.len());
        cx.verdict("Size matches the counts", format!("{len} bytes of {declared}"), declared == len);
        if declared != len {
            let message = format!("the counts call for {declared} bytes, but the file has {len}");
            r.report("merlin.toc.size", Severity::Error, Some(toc.span(1, 3)), message);
        }
        declared == len
    }

    fn files(&self, r: &mut Reader, cx: &mut Context) -> usize {
        let Resolved { index, files, .. } = self.resolved;
        let mut are_named = true;
        for (number, entry) in index.entries.iter().enumerate().filter(|(_, it)| it.file >= files.len()) {
            let message =
                format!("entry {number} is in file {}, but only {} are named", entry.file, files.len());
            r.report("merlin.toc.file_index", Severity::Error, Some(index.entries.span_of(number)), message);
            are_named = false;
        }
        for (number, named) in files.iter().enumerate().filter(|(_, named)| named.file.is_none()) {
            let cause =
                if named.place.is_some() { "has no sector subheaders" } else { "is not beside the TOC" };
            let message = format!("{} {cause}, so its entries cannot be checked or played", named.name);
            r.report("merlin.toc.file", Severity::Warning, Some(index.names.span_of(number)), message);
        }
        let found = files.iter().filter(|named| named.place.is_some()).count();
        cx.verdict(
            "Named files exist",
            format!("{found} of {}", files.len()),
            are_named && found == files.len(),
        );
        found
    }

    fn landings(&self, r: &mut Reader, cx: &mut Context) -> usize {
        let (entries, mut hits) = (&self.resolved.index.entries, 0);
        for (number, &Pointer { file, sector }) in entries.iter().enumerate() {
            let Some(Some(scanned)) = self.scanned.get(file) else { continue };
            let name = &self.resolved.files[file].name;
            let miss = match scanned.census.get(sector) {
                Some(found) if is_descriptor(found.subheader) => {
                    hits += 1;
                    continue;
                }
                Some(found) => format!("which is {}, not a channel-31 EOR sector", found.stream()),
                None => format!("past its {} sectors", scanned.census.len()),
            };
            let message = format!("entry {number} points at sector {sector} of {name}, {miss}");
            r.report("merlin.toc.entry", Severity::Error, Some(entries.span_of(number)), message);
        }
        cx.verdict(
            "Entries on a channel-31 EOR sector",
            format!("{hits} of {}", entries.len()),
            hits == entries.len(),
        );
        if self.resolved.endian == Endian::Little {
            r.report(
                "merlin.toc.byte_order",
                Severity::Note,
                Some(entries.span.clone()),
                "the sector offsets fit this disc as little-endian",
            );
        }
        hits
    }

    fn counts(&self, r: &mut Reader, cx: &mut Context) -> serde_json::Value {
        let Resolved { index, files, .. } = self.resolved;
        let (mut report, mut summary, mut equal) = (Vec::new(), Vec::new(), 0);
        for (number, (named, scanned)) in files.iter().zip(self.scanned).enumerate() {
            let Some(Scanned { descriptors, census, .. }) = scanned else { continue };
            let own = || index.entries.iter().filter(|entry| entry.file == number).map(|entry| entry.sector);
            let (name, entries, listed) = (&named.name, own().count(), own().collect::<BTreeSet<_>>());
            if entries == descriptors.len() {
                equal += 1;
            } else {
                let message =
                    format!("{name} has {} channel-31 EOR sectors, but {entries} entries", descriptors.len());
                r.report(
                    "merlin.toc.entry_count",
                    Severity::Error,
                    Some(index.names.span_of(number)),
                    message,
                );
            }
            for sector in descriptors.iter().filter(|sector| !listed.contains(sector)) {
                let message = format!("no entry points at the descriptor in sector {sector} of {name}");
                r.report(
                    "merlin.toc.unlisted",
                    Severity::Warning,
                    Some(census.sectors.sector(*sector)),
                    message,
                );
            }
            summary.push(format!("{} {entries}", index.names[number].escape_debug()));
            report.push(json!({ "file": name, "entries": entries, "descriptors": descriptors.len() }));
        }
        cx.verdict(
            "Files with an entry for each descriptor",
            format!("{equal} of {}", files.len()),
            equal == files.len(),
        );
        cx.fact("Entries by file", summary.join(", "));
        report.into()
    }

    fn descriptors(&self, cx: &mut Context) -> usize {
        let sectors = self.scanned.iter().flatten().flat_map(|file| {
            file.descriptors
                .iter()
                .filter_map(|sector| Reel(file.census.part(*sector..sector + 1)).descriptor())
        });
        let outcomes: Vec<bool> = sectors.map(|sector| Descriptor::test(&sector.all()).is_ok()).collect();
        let passed = outcomes.iter().filter(|passes| **passes).count();
        cx.fact("Descriptors that fit the inferred layout", format!("{passed} of {}", outcomes.len()));
        passed
    }
}
