//! Streams and their records as nodes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::picture::{Palettes, StreamPicture};
use super::title::{StreamFile, Title};
use crate::asset::{Asset, Choice, Kind};
use crate::bytes::{Field, Layer, Reader, Result, Span};
use crate::codec::cdi::adpcm::looks_like_groups;
use crate::codec::cdi::{Coding, Packing};
use crate::formats::platforms::cd::census::Census;
use crate::formats::platforms::cd::sector::{FORM_2_BYTES, StreamId, Subheader, Type, seconds};
use crate::formats::platforms::cdi::colours;
use crate::formats::platforms::cdi::sound::Groups;
use crate::formats::{Content, Context, Entry, Identity, Registry};

/// How many data records of one file are tried as palettes.
const MOST_PALETTES: usize = 1024;
/// Enough for 256 colours as display instructions.
const PALETTE_BYTES: usize = 1040;

#[derive(Clone)]
pub struct Stream {
    pub id: StreamId,
    pub name: String,
    /// The sectors of each record.
    pub records: Vec<Vec<usize>>,
}

/// A record ends at its channel's EOR, though sound and pictures do not end each other's, or at an empty EOR
/// sector. A game's own layout overrules that.
pub fn of(census: &Census, title: Option<Title>) -> Vec<Stream> {
    let (mut streams, mut open) = (BTreeMap::<StreamId, Vec<Vec<usize>>>::new(), BTreeSet::new());
    for (index, sector) in census.iter().enumerate() {
        let id = sector.stream();
        if !sector.is_empty() {
            let records = streams.entry(id).or_default();
            match (open.insert(id), records.last_mut()) {
                (false, Some(record)) => record.push(index),
                _ => records.push(vec![index]),
            }
        }
        let is_end = sector.subheader.has(Subheader::END_OF_RECORD) && title.is_none();
        if (is_end && sector.is_empty()) || title.is_some_and(|it| (it.ends_records)(sector.subheader)) {
            open.clear();
        } else if is_end {
            open.retain(|it| {
                it.channel != id.channel || (it.holds == Type::Audio) != (id.holds == Type::Audio)
            });
        }
    }
    let namesakes =
        |id: StreamId| streams.range(StreamId { coding: 0, ..id }..=StreamId { coding: 255, ..id }).count();
    let named = streams.iter().map(|(&id, records)| {
        let coding = if namesakes(id) > 1 { format!("-{:02x}", id.coding) } else { String::new() };
        Stream { id, name: format!("{}-{}{coding}", id.channel, id.holds.name()), records: records.clone() }
    });
    named.collect()
}

pub fn entries(census: &Census, title: Option<Title>, registry: &Registry) -> Vec<Entry> {
    let streams = of(census, title);
    let source = Arc::new(Source {
        census: census.clone(),
        title,
        stream_files: registry.extensions().copied().collect(),
        palettes: palettes(census, &streams),
    });
    let pictures = streams.iter().filter_map(|upper| source.rgb555(upper, &streams));
    streams.iter().map(|stream| source.stream(stream)).chain(pictures).collect()
}

/// The data records that start with a palette, by sector.
fn palettes(census: &Census, streams: &[Stream]) -> Palettes {
    let has_pictures = streams.iter().any(|stream| stream.id.picture_coding().is_some());
    let data = streams.iter().filter(|stream| stream.id.holds == Type::Data && has_pictures);
    let starts = data.flat_map(|stream| &stream.records).filter_map(|record| record.first().copied());
    let found = starts.take(MOST_PALETTES).filter_map(|index| {
        let head = census.sectors.peek(index, PALETTE_BYTES)?;
        let stored = colours::Stored::at_start_of(&census.user_data(index), &head)?;
        Some((index, stored.offer(Choice::new(index, format!("Sector {index}")))))
    });
    Arc::new(found.collect())
}

/// What the streams of one file share.
struct Source {
    census: Census,
    title: Option<Title>,
    stream_files: Vec<StreamFile>,
    palettes: Palettes,
}

/// Some sectors of a stream, and their bytes in it.
struct Record {
    sectors: Vec<usize>,
    bytes: Span,
}

impl Source {
    fn stream(self: &Arc<Self>, Stream { id, name, records }: &Stream) -> Entry {
        let (id, sectors) = (*id, records.concat());
        let bytes = self
            .census
            .payload(id.to_string() + &name[format!("{}-{}", id.channel, id.holds.name()).len()..], &sectors);
        let head = bytes.head(5).unwrap_or_default();
        let mpeg = mpeg_version(&head).or(id.is_mpeg().then_some(1));
        let coding = id.coding_name().filter(|_| id.holds == Type::Audio || self.title.is_none());
        let coding = mpeg.map(|_| "MPEG".to_owned()).or(coding);
        let caption =
            coding.into_iter().chain([counted(sectors.len(), "sector")]).collect::<Vec<_>>().join(", ");
        let records = self.cut(id, &bytes, records);
        let identity = match &records[..] {
            _ if let Some(version) = mpeg => {
                Some(Identity::new(Kind::Data, "MPEG", Mpeg { packs: bytes.all(), version }))
            }
            _ if head.starts_with(b"BOLT") => None,
            [only] => self.identify(id, only),
            _ => {
                let sound = self.sound(id, &bytes.all());
                let (kind, type_name) =
                    if sound.is_some() { (Kind::Sound, "ADPCM") } else { (Kind::Data, "stream") };
                Some(Identity::new(kind, type_name, Records { source: self.clone(), id, records, sound }))
            }
        };
        Entry { caption: Some(caption), identity, ..Entry::file(name, bytes) }
    }

    fn cut(&self, id: StreamId, stream: &Layer, records: &[Vec<usize>]) -> Vec<Record> {
        let (mut rest, mut cut) = (stream.all(), Vec::new());
        for sectors in records {
            let len = sectors.iter().map(|index| self.census[*index].subheader.user_bytes() as u64).sum();
            let whole = rest.sub(0, len);
            rest = rest.after(len);
            let parts = self.title.map_or_else(|| vec![whole.clone()], |it| (it.split)(id, whole.clone()));
            let shares = sectors.chunks(sectors.len().div_ceil(parts.len()));
            cut.extend(shares.zip(parts).map(|(sectors, bytes)| Record { sectors: sectors.into(), bytes }));
        }
        cut
    }

    fn sound(&self, id: StreamId, bytes: &Span) -> Option<Groups> {
        let head = || bytes.sub(0, bytes.len.min(4 * FORM_2_BYTES as u64)).read();
        let is_mislabelled =
            || self.title.is_none() && head().is_ok_and(|it| looks_like_groups(&it, Packing::Sectors));
        let is_sound = if id.holds == Type::Audio { id.adpcm().is_some() } else { is_mislabelled() };
        is_sound.then(|| Groups { stored: bytes.clone(), packing: Packing::Sectors, labelled: id.adpcm() })
    }

    /// `None` leaves it to be recognised as a file would be.
    fn identify(&self, id: StreamId, Record { sectors, bytes }: &Record) -> Option<Identity> {
        if let Some(sound) = self.sound(id, bytes) {
            return Some(sound.identity());
        }
        let head = bytes.sub(0, bytes.len.min(PALETTE_BYTES as u64)).read().unwrap_or_default();
        let is_file = [b"FORM", b"CAT "].iter().any(|magic| head.starts_with(*magic))
            || self.stream_files.iter().any(|StreamFile(starts)| starts(&head));
        match id.holds {
            _ if is_file => None,
            Type::Video if let Some(title) = self.title => {
                Some((title.identify)(id, &self.census, sectors, bytes))
            }
            Type::Video if id.picture_coding() != Some(Coding::Rgb555) => {
                Some(self.picture(id, sectors, bytes))
            }
            Type::Video => Some(Identity::new(Kind::Data, "plane", Plane(bytes.clone()))),
            _ => colours::Stored::at_start_of(bytes, &head).map(colours::Stored::identity),
        }
    }

    fn picture(&self, id: StreamId, sectors: &[usize], bytes: &Span) -> Identity {
        let first = sectors.first().copied().unwrap_or(0);
        StreamPicture::identity(bytes, id.picture_coding(), Some((self.palettes.clone(), first)))
    }

    /// The pictures whose upper planes are this stream's records.
    fn rgb555(&self, upper: &Stream, streams: &[Stream]) -> Option<Entry> {
        let is_upper = upper.id.picture_coding() == Some(Coding::Rgb555) && upper.id.coding & 1 == 1;
        let lower = streams
            .iter()
            .find(|it| is_upper && it.id == StreamId { coding: upper.id.coding - 1, ..upper.id })?;
        let name = format!("{}-rgb555", upper.id.channel);
        let pictures = upper.records.iter().zip(&lower.records).enumerate().map(|(index, planes)| {
            let sectors = [&planes.0[..], planes.1].concat();
            let bytes = self.census.payload("both planes", &sectors);
            let identity = self.picture(upper.id, &sectors, &bytes.all());
            Entry { is_derived: true, ..Entry::known(index.to_string(), bytes, identity) }
        });
        Some(match <[Entry; 1]>::try_from(pictures.collect::<Vec<_>>()) {
            Ok([only]) => Entry { name: name.into(), ..only },
            Err(pictures) => Entry::folder(name, pictures),
        })
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A stream of several records.
struct Records {
    source: Arc<Source>,
    id: StreamId,
    records: Vec<Record>,
    sound: Option<Groups>,
}

impl Content for Records {
    fn is_branch(&self) -> bool {
        true
    }

    fn children(&self, cx: &mut Context) -> Result<Vec<Entry>> {
        cx.progress.expect(self.records.len() as u64);
        let entries = self.records.iter().enumerate().map(|(index, Record { sectors, bytes })| {
            cx.progress.check()?;
            cx.progress.advance(1);
            let bytes = bytes.to_layer(format!("record {index}"));
            let (first, count) = (sectors[0], counted(sectors.len(), "sector"));
            Ok(Entry {
                caption: Some(format!("{count} from sector {first} ({} s)", seconds(first))),
                is_derived: self.sound.is_some(),
                identity: self
                    .source
                    .identify(self.id, &Record { sectors: sectors.clone(), bytes: bytes.all() }),
                ..Entry::file(index.to_string(), bytes)
            })
        });
        entries.collect()
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        cx.fact("Records", self.records.len());
        if let Some(sound) = &self.sound {
            return sound.decode(r, cx);
        }
        r.group("records", |r| {
            self.records.iter().enumerate().for_each(|(index, record)| r.member(index, &record.bytes));
            Ok(Asset::None)
        })
    }
}

/// A Super Video CD labels its streams with a coding that means nothing, so the first pack header decides.
fn mpeg_version(head: &[u8]) -> Option<u8> {
    match head {
        [0, 0, 1, 0xBA, 0x20..=0x2F, ..] => Some(1),
        [0, 0, 1, 0xBA, 0x40..=0x7F, ..] => Some(2),
        _ => None,
    }
}

struct Mpeg {
    packs: Span,
    version: u8,
}

impl Content for Mpeg {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        r.add(Field::opaque(("packs", "MPEG system packs."), self.packs.clone()));
        cx.fact("Coding", format!("MPEG-{}; the raw export plays in a video player", self.version));
        Ok(Asset::None)
    }
}

/// One of the two planes of an RGB555 picture.
struct Plane(Span);

impl Content for Plane {
    fn decode(&self, r: &mut Reader, _: &mut Context) -> Result<Asset> {
        r.add(Field::opaque(("plane", "One byte of each pixel."), self.0.clone()));
        Ok(Asset::None)
    }
}
