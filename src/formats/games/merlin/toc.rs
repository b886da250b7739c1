//! `tcanim.toc`: the index that gives each animation's file and sector.

use super::animation::Animation;
use super::toc_index::{ENTRY_BYTES, HEADER_BYTES, Index, Resolved, declared_len};
use super::toc_table;
use crate::asset::{Asset, Kind};
use crate::bytes::{Address, Endian, Layer, Reader, Result};
use crate::formats::{Candidate, Claim, Confidence, Content, Context, Entry, Identity, Place};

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

pub struct Toc(Layer);

impl Toc {
    pub fn in_order(&self, place: &dyn Place, endian: Endian) -> Result<Resolved> {
        let index = Reader::quietly(&self.0.all(), |r| Index::read(r, endian))?;
        let files = index.files(place);
        Ok(Resolved { landings: index.landings(&files), index, endian, files })
    }

    /// No source states the byte order of the sector numbers, so the other is tried where the first misses.
    fn resolve(&self, place: &dyn Place) -> Result<Resolved> {
        let in_order = |endian| self.in_order(place, endian);
        let hits = |resolved: &Resolved| resolved.landings.iter().filter(|lands| **lands).count();
        match in_order(Endian::Big) {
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
