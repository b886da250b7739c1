//! The census of a whole disc: a row for each file.

use std::collections::BTreeSet;

use serde_json::json;

use super::file::{File, Stored};
use crate::asset::{Asset, Row, Table};
use crate::bytes::{Reader, Result, Value};
use crate::formats::platforms::cd::census::{Census, percent};
use crate::formats::platforms::cd::volume::Record;
use crate::formats::{Content, Context};

const COLUMNS: [&str; 11] = [
    "file",
    "block",
    "sectors",
    "payload",
    "directory size",
    "empty sectors",
    "padding %",
    "damaged",
    "channels",
    "file number",
    "% of disc",
];

pub struct Inventory {
    /// Each extent, with its file's path from the disc.
    pub files: Vec<(String, File)>,
    /// Of all tracks.
    pub disc_sectors: usize,
}

#[derive(Default)]
struct Tally {
    sectors: usize,
    payload: u64,
    directory_size: u64,
    empty: usize,
    damaged: usize,
    channels: BTreeSet<u8>,
}

impl Tally {
    fn add(&mut self, file: &File, census: Option<&Census>) {
        let found = census.map_or(&[][..], |census| census);
        self.sectors += file.sector_count();
        self.directory_size += file.record.size;
        self.payload += match &file.stored {
            Stored::CdAudio(samples) => samples.len(),
            Stored::Plain(_) => file.record.size.min(census.map_or(0, Census::payload_bytes)),
            _ => census.map_or(0, Census::payload_bytes),
        };
        self.empty += found.iter().filter(|sector| sector.is_empty() && sector.damage.is_none()).count();
        self.damaged += found.iter().filter(|sector| sector.damage.is_some()).count();
        let channels =
            found.iter().filter(|sector| !sector.is_empty()).map(|sector| sector.subheader.channel);
        self.channels.extend(channels);
    }

    fn cells(&self, name: &str, record: Option<&Record>, disc_sectors: usize) -> Vec<Value> {
        let channels: Vec<String> = self.channels.iter().map(u8::to_string).collect();
        vec![
            name.into(),
            record.map_or(Value::None, |record| record.block.into()),
            self.sectors.into(),
            self.payload.into(),
            self.directory_size.into(),
            self.empty.into(),
            percent(self.empty, self.sectors).into(),
            self.damaged.into(),
            channels.join(" ").into(),
            record.and_then(|record| record.file_number).map_or(Value::None, Value::from),
            percent(self.sectors, disc_sectors).into(),
        ]
    }
}

impl Content for Inventory {
    fn decode(&self, _: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let (disc, mut table, mut total) = (cx.place.outer(), Table::new(&COLUMNS, []), Tally::default());
        let mut real_time = Vec::new();
        cx.progress.expect(self.files.iter().map(|(_, file)| file.sector_count() as u64).sum());
        for (path, file) in &self.files {
            let census =
                file.sectors().map(|sectors| Census::of(sectors, &cx.progress.inner())).transpose()?;
            let mut tally = Tally::default();
            tally.add(file, census.as_ref());
            total.add(file, census.as_ref());
            cx.progress.advance(tally.sectors as u64);
            if matches!(file.stored, Stored::RealTime(_) | Stored::Library(_)) {
                real_time.push(json!({ "file": path, "sectors": tally.sectors, "empty": tally.empty, "channels": tally.channels }));
            }
            table.rows.push(Row {
                cells: tally.cells(path, Some(&file.record), self.disc_sectors),
                span: Some(file.record.span.clone()),
                links: disc.iter().map(|disc| ("file", disc.address().join(path))).collect(),
                is_flagged: tally.damaged > 0 || file.shortfall().is_some(),
            });
        }
        cx.fact("Files", self.files.chunk_by(|left, right| left.0 == right.0).count());
        cx.fact("Payload", format!("{} bytes; the directory says {}", total.payload, total.directory_size));
        cx.fact("Padding", format!("{} % of {} sectors", percent(total.empty, total.sectors), total.sectors));
        cx.verdict(
            "Intact sectors in files",
            format!("{} of {}", total.sectors - total.damaged, total.sectors),
            total.damaged == 0,
        );
        cx.report(json!({ "real_time_files": real_time }));
        table.totals = Some(total.cells("total", None, self.disc_sectors));
        Ok(Asset::Table(table))
    }
}
