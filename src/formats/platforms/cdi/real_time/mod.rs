//! Real-time files: streams of sound, pictures and data, interleaved sector by sector.

pub mod inference;
pub mod picture;
pub mod streams;
pub mod timeline;
pub mod title;

use serde_json::json;

use self::streams::Stream;
use self::title::Title;
use crate::asset::{Asset, Kind, Row, Table};
use crate::bytes::{Address, Error, Patches, Reader, Result, Severity, Value};
use crate::formats::platforms::cd::census::{Census, percent};
use crate::formats::platforms::cd::sector::{disc_time, seconds};
use crate::formats::platforms::cd::sectors::Sectors;
use crate::formats::{Content, Context, Entry, Identity};

/// How much of each stream the report quotes.
const QUOTED_BYTES: usize = 64;

#[derive(Clone)]
pub struct RealTimeFile {
    pub sectors: Sectors,
    /// On a disc, the first block and the size that its directory gives.
    pub record: Option<(i64, u64)>,
}

impl RealTimeFile {
    pub fn identity(self) -> Identity {
        Identity::new(Kind::Timeline, "RTF", self)
    }

    fn describe(&self, census: &Census, cx: &mut Context) {
        let empty = census.iter().filter(|sector| sector.is_empty()).count();
        cx.fact("Sectors", format!("{} ({} s)", census.len(), seconds(census.len())));
        let payload = census.payload_bytes();
        match self.record {
            Some((block, size)) => {
                cx.fact("Payload", format!("{payload} bytes; the directory says {size}"));
                cx.fact("Starts at", format!("block {block} ({})", disc_time(block)));
            }
            None => cx.fact("Payload", format!("{payload} bytes")),
        }
        cx.fact("Padding", format!("{} % ({empty} empty sectors)", percent(empty, census.len())));
        cx.fact("Sectors with an EDC", census.iter().filter(|sector| sector.has_edc).count());
    }

    /// Records what a loose file has around its sectors.
    fn read_surroundings(&self, r: &mut Reader) -> Result<()> {
        let span = &self.sectors.span;
        r.open(&span.layer.span(0, span.start), |r| r.skip(("wrapper", "A RIFF header."), r.remaining()))?;
        let rest = span.layer.all().after(span.end());
        r.open(&rest, |r| r.skip("junk_tail", r.remaining()))?;
        // Some tools end the file with a line break.
        if (3..self.sectors.stride()).contains(&rest.len) {
            return Err(Error::damaged(
                "cdi.rtf.partial_sector",
                format!("the file is cut off {} bytes into a sector", rest.len),
            )
            .at(rest));
        }
        Ok(())
    }
}

impl Content for RealTimeFile {
    fn is_branch(&self) -> bool {
        true
    }

    fn write_back(&self, _: &mut Context, patches: &mut Patches) -> Result<()> {
        self.sectors.seal(patches)
    }

    fn children(&self, cx: &mut Context) -> Result<Vec<Entry>> {
        let census = Census::of(&self.sectors, cx.progress)?;
        let title = Title::of(&census, cx.place.registry());
        let mut entries = streams::entries(&census, title, cx.place.registry());
        entries.extend(title.into_iter().flat_map(|title| (title.entries)(&census, cx.place)));
        Ok(entries)
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let (census, address) = (Census::of(&self.sectors, cx.progress)?, cx.place.address());
        census.record(r, "sectors", |sector| !sector.is_empty());
        r.attempt(|r| self.read_surroundings(r));
        census.report_damage(r, cx.place.name(), |_| Severity::Error);
        self.describe(&census, cx);
        let streams = streams::of(&census, Title::of(&census, cx.place.registry()));
        let quotes = streams.iter().map(|Stream { id, records, .. }| {
            let start =
                records.first().and_then(|record| census.sectors.peek(*record.first()?, QUOTED_BYTES));
            json!({
                "channel": id.channel,
                "type": id.holds.name(),
                "coding": id.coding,
                "sectors": records.iter().map(Vec::len).sum::<usize>(),
                "first_bytes": start.map(hex::encode),
            })
        });
        cx.report(json!({ "sectors": census.len(), "streams": quotes.collect::<Vec<_>>() }));
        let mut timeline = timeline::of(&[(census.clone(), None)]);
        timeline::link_lanes(&mut timeline, &streams, address);
        timeline.table = table(&census, &streams, address);
        for title in cx.place.registry().extensions::<Title>() {
            (title.annotate)(&mut timeline, &census, cx.place);
        }
        Ok(Asset::Timeline(timeline))
    }
}

/// The census: a row for each stream.
pub fn table(census: &Census, streams: &[Stream], file: &Address) -> Table {
    const COLUMNS: [&str; 9] = [
        "channel",
        "type",
        "coding",
        "labelled as",
        "sectors",
        "share %",
        "payload",
        "records",
        "first sector",
    ];
    let rows = census.streams().into_iter().map(|(id, indices)| {
        let stream = streams.iter().find(|stream| stream.id == id);
        let payload: usize = indices.iter().map(|index| census[*index].subheader.user_bytes()).sum();
        let cells = vec![
            id.channel.into(),
            id.holds.name().into(),
            id.coding.into(),
            id.coding_name().map_or(Value::None, Value::from),
            indices.len().into(),
            percent(indices.len(), census.len()).into(),
            payload.into(),
            stream.map_or(Value::None, |stream| stream.records.len().into()),
            indices[0].into(),
        ];
        let links = stream.iter().map(|stream| ("stream", file.join(&stream.name))).collect();
        let is_flagged = indices.iter().any(|index| census[*index].damage.is_some());
        Row { cells, span: Some(census.sectors.sector(indices[0])), links, is_flagged }
    });
    let mut totals = vec![Value::None; COLUMNS.len()];
    (totals[0], totals[4], totals[6]) = ("total".into(), census.len().into(), census.payload_bytes().into());
    Table { totals: Some(totals), ..Table::new(&COLUMNS, rows) }
}
