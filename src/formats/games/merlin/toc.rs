//! `tcanim.toc`: the index that gives each animation's file and sector.

use std::sync::Arc;

use super::animation::Animation;
use super::{is_descriptor, toc_table};
use crate::asset::{Asset, Kind};
use crate::bytes::{Address, Array, Endian, Layer, Reader, Result};
use crate::formats::platforms::cdi::real_time::RealTimeFile;
use crate::formats::{Candidate, Claim, Confidence, Content, Context, Entry, Identity, Place};

const HEADER_BYTES: usize = 4;
const ENTRY_BYTES: usize = 4;
const NAME_BYTES: usize = 16;
const LONGEST_BYTES: u64 = 1 << 20;

pub fn probe(candidate: &Candidate) -> Option<Claim> {
    let &[1, files @ 1..=255, high, low] = candidate.head.first_chunk()? else { return None };
    let count = usize::from(u16::from_be_bytes([high, low]));
    let name = candidate.head.get(HEADER_BYTES + count * ENTRY_BYTES);
    let has_shape =
        candidate.bytes.len() == declared_len(files.into(), count) && name.is_none_or(u8::is_ascii_graphic);
    let is_named =
        (candidate.extension() == "TOC" || candidate.is_chosen) && candidate.bytes.len() <= LONGEST_BYTES;
    let confidence = if has_shape { Confidence::Likely } else { Confidence::Weak };
    let toc = || Identity::new(Kind::Table, "TOC", Toc(candidate.bytes.clone())).with(confidence);
    (has_shape || is_named).then(toc)
}

fn declared_len(files: usize, count: usize) -> u64 {
    (HEADER_BYTES + count * ENTRY_BYTES + files * NAME_BYTES) as u64
}

#[derive(Clone, Copy)]
pub struct Pointer {
    pub file: usize,
    pub sector: usize,
}

pub struct Index {
    /// What the counts in the header add up to.
    pub declared_len: u64,
    pub entries: Array<Pointer>,
    pub names: Array<String>,
}

/// A file that the index names.
pub struct Named {
    pub name: String,
    pub place: Option<Box<dyn Place>>,
    /// `None` if it is missing or has lost its subheaders.
    pub file: Option<Arc<RealTimeFile>>,
}

impl Index {
    fn read(r: &mut Reader, endian: Endian) -> Result<Self> {
        r.u8("version")?;
        let file_count = usize::from(r.u8("file_count")?);
        let count = usize::from(r.u16(("animation_count", "The high byte has only been seen as zero."))?);
        let entries = r.array("entries", count.min(r.remaining() / ENTRY_BYTES), ENTRY_BYTES, move |r| {
            let file = r.u8(("file", "Its place in the list of names."))?.into();
            r.u8(("unknown_0x01", "Always 8."))?;
            r.set_endian(endian);
            let doc = "Counts every sector from the file's first. The disc itself settles the byte order.";
            let sector = r.u16(("sector", doc))?.into();
            r.set_endian(Endian::Big);
            Ok(Pointer { file, sector })
        })?;
        let present = file_count.min(r.remaining() / NAME_BYTES);
        let names =
            r.array("names", present, NAME_BYTES, |r| r.text(("name", "Without its .rtf."), NAME_BYTES))?;
        r.tail();
        Ok(Self { declared_len: declared_len(file_count, count), entries, names })
    }

    fn files(&self, toc: &dyn Place) -> Vec<Named> {
        let files = self.names.iter().map(|name| {
            let name = format!("{}.rtf", name.replace(char::is_control, "_"));
            let place = toc.sibling(&name);
            Named { name, file: place.as_deref().and_then(<dyn Place>::shared_content), place }
        });
        files.collect()
    }

    /// Whether each entry lands on a descriptor, which takes one sector apiece to tell.
    fn landings(&self, files: &[Named]) -> Vec<bool> {
        let subheader =
            |entry: &Pointer| files.get(entry.file)?.file.as_ref()?.sectors.subheader(entry.sector);
        self.entries.iter().map(|entry| subheader(entry).is_some_and(is_descriptor)).collect()
    }
}

struct Toc(Layer);

/// An index, and the files that it names.
pub struct Resolved {
    pub index: Index,
    pub endian: Endian,
    pub files: Vec<Named>,
    pub landings: Vec<bool>,
}

impl Toc {
    /// No source states the byte order of the sector numbers, so the other is tried where the first misses.
    fn resolve(&self, place: &dyn Place) -> Result<Resolved> {
        let in_order = |endian| {
            let index = Reader::quietly(&self.0.all(), |r| Index::read(r, endian))?;
            let files = index.files(place);
            Ok(Resolved { landings: index.landings(&files), index, endian, files })
        };
        let hits = |resolved: &Resolved| resolved.landings.iter().filter(|lands| **lands).count();
        let big: Result<Resolved> = in_order(Endian::Big);
        match big {
            Ok(big) if hits(&big) < big.landings.len() => {
                in_order(Endian::Little).map(|little| if hits(&little) > hits(&big) { little } else { big })
            }
            other => other,
        }
    }
}

/// The index beside `file` that names it, with the number and sector of each of its entries.
pub fn entries_for(file: &dyn Place) -> Option<(Address, Vec<(usize, usize)>)> {
    let siblings = file.outer()?.inner();
    siblings.iter().filter(|it| it.name().to_lowercase().ends_with(".toc")).find_map(|place| {
        let Resolved { index, files, .. } = place.content::<Toc>()?.resolve(&**place).ok()?;
        let own = files.iter().position(|named| named.name.eq_ignore_ascii_case(file.name()))?;
        let entries = index.entries.iter().enumerate().filter(|(_, entry)| entry.file == own);
        Some((place.address().clone(), entries.map(|(number, entry)| (number, entry.sector)).collect()))
    })
}

impl Content for Toc {
    fn is_branch(&self) -> bool {
        true
    }

    fn children(&self, cx: &mut Context) -> Result<Vec<Entry>> {
        let Ok(Resolved { index, files, landings, .. }) = self.resolve(cx.place) else {
            return Ok(Vec::new());
        };
        let landed = index.entries.iter().zip(landings).filter(|(_, lands)| *lands);
        let starts: std::collections::BTreeSet<_> =
            landed.map(|(entry, _)| (entry.file, entry.sector)).collect();
        let entries = index.entries.iter().enumerate().filter_map(|(number, entry)| {
            let named = files.get(entry.file)?;
            let (file, place) = named.file.as_ref().zip(named.place.as_deref())?;
            let next = starts.range((entry.file, entry.sector + 1)..(entry.file + 1, 0)).next();
            let range = entry.sector..next.map_or(file.sectors.len(), |(_, sector)| *sector);
            (!range.is_empty()).then(|| Animation::entry(number, &file.sectors, place, range))
        });
        Ok(entries.collect())
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let resolved = self.resolve(cx.place)?;
        r.open(&self.0.all(), |r| Index::read(r, resolved.endian))?;
        toc_table::check_and_tabulate(r, cx, &self.0, &resolved)
    }
}
