//! One pass over sectors that tells what each holds and whether it is intact.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::{Deref, Range};
use std::sync::Arc;

use rayon::prelude::*;

use super::sector::{Damage, Layout, StreamId, Subheader, Type, user_data_label};
use super::sectors::Sectors;
use crate::bytes::cache::key;
use crate::bytes::{ElementLayout, ErrorKind, Label, Naming, Reader, Result, Span};
use crate::jobs::Progress;

/// Scanned and cached together. Their bytes fit the processor's cache.
const BLOCK_SECTORS: usize = 128;

#[derive(Clone, Copy, Debug, Default)]
pub struct Sector {
    /// An empty sector's, where the framing is lost.
    pub subheader: Subheader,
    /// Whether the payload is all zeros.
    pub is_blank: bool,
    pub has_edc: bool,
    pub damage: Option<Damage>,
}

impl Sector {
    pub fn stream(&self) -> StreamId {
        self.subheader.stream()
    }

    pub fn is_empty(&self) -> bool {
        self.stream().holds == Type::Empty
    }
}

/// Sectors and what each holds. Cheap to clone.
#[derive(Clone)]
pub struct Census {
    pub sectors: Sectors,
    found: Arc<[Sector]>,
}

impl Deref for Census {
    type Target = [Sector];

    fn deref(&self) -> &[Sector] {
        &self.found
    }
}

impl Census {
    pub fn of(sectors: &Sectors, progress: &Progress) -> Result<Self> {
        let wanted = sectors.first..sectors.first + sectors.len();
        let blocks = wanted.start / BLOCK_SECTORS..wanted.end.div_ceil(BLOCK_SECTORS);
        let track = Sectors::new(&sectors.track, sectors.layout);
        progress.expect(blocks.len() as u64);
        let scanned = blocks.into_par_iter().map(|block| {
            progress.check()?;
            let part = track.part(block * BLOCK_SECTORS..(block + 1) * BLOCK_SECTORS);
            let found = part.span.cached(&Scanned(part.layout), || scan(&part));
            progress.advance(1);
            found
        });
        let scanned: Vec<Arc<Vec<Sector>>> = scanned.collect::<Result<_>>()?;
        let found = scanned.iter().flat_map(|block| block.iter().copied());
        let found = found.skip(wanted.start % BLOCK_SECTORS).take(wanted.len()).collect();
        Ok(Self { sectors: sectors.clone(), found })
    }

    pub fn part(&self, range: Range<usize>) -> Self {
        Self { sectors: self.sectors.part(range.clone()), found: self.get(range).unwrap_or_default().into() }
    }

    /// The sectors of each stream, empty ones too.
    pub fn streams(&self) -> BTreeMap<StreamId, Vec<usize>> {
        let mut streams = BTreeMap::<_, Vec<_>>::new();
        self.iter().enumerate().for_each(|(index, it)| streams.entry(it.stream()).or_default().push(index));
        streams
    }

    pub fn positions(&self, wanted: impl Fn(&Sector) -> bool) -> Vec<usize> {
        self.iter().enumerate().filter(|(_, sector)| wanted(sector)).map(|(index, _)| index).collect()
    }

    pub fn payload_bytes(&self) -> u64 {
        self.iter().map(|sector| sector.subheader.user_bytes() as u64).sum()
    }

    pub fn user_data(&self, index: usize) -> Span {
        self.sectors.user_data(index, self[index].subheader.user_bytes())
    }

    /// Records every sector. `is_claimed` tells those whose payload a node or layer accounts for.
    pub fn record(&self, r: &mut Reader, label: impl Into<Label>, is_claimed: fn(&Sector) -> bool) {
        let (layout, found) = (self.sectors.layout, self.found.clone());
        r.distant_array(label, &self.sectors.span, self.sectors.stride(), move |r, index| {
            layout.read(r, user_data_label(is_claimed(&found[index]), found[index].is_blank))
        });
        let found = self.found.clone();
        r.last().mark_layout(ElementLayout::ByKey(Arc::new(move |index| {
            let sector = &found[index];
            let traits = [sector.subheader.is_form_2(), sector.is_blank, is_claimed(sector)];
            traits.into_iter().fold(0, |key, bit| key << 1 | u32::from(bit))
        })));
        r.last().mark_naming(Naming::Alike);
    }

    /// Each run of sectors within `range` that are damaged alike.
    pub fn damaged_runs(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, Damage)> {
        let mut next = range.start;
        self[range].chunk_by(|left, right| left.damage == right.damage).filter_map(move |run| {
            next += run.len();
            Some((next - run.len()..next, run[0].damage?))
        })
    }
}

fn scan(sectors: &Sectors) -> Result<Vec<Sector>> {
    thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::default());
    // Taken rather than borrowed: while a compressed image is read, this thread may start another scan.
    let mut buffer = BUFFER.take();
    buffer.resize(sectors.span.len as usize, 0);
    let read = sectors.span.layer.read_into(sectors.span.start, &mut buffer);
    let found = read.map(|()| examine(sectors.layout, &buffer));
    BUFFER.set(buffer);
    match found {
        Err(error) if error.kind() == ErrorKind::Damaged && sectors.len() > 1 => {
            let each = (0..sectors.len()).map(|index| scan(&sectors.part(index..index + 1)));
            Ok(each.collect::<Result<Vec<_>>>()?.concat())
        }
        Err(error) if error.kind() == ErrorKind::Damaged => {
            Ok(vec![Sector { damage: Some(Damage::Unreadable), ..Sector::default() }])
        }
        Ok(found) if sectors.span.is_edited() => Ok(as_if_sealed(sectors, found)),
        found => found,
    }
}

/// Saving gives edited sectors their EDC, so a wrong one is damage only if the edit has set it.
fn as_if_sealed(sectors: &Sectors, mut found: Vec<Sector>) -> Vec<Sector> {
    for (index, sector) in found.iter_mut().enumerate().filter(|(_, it)| it.damage == Some(Damage::WrongEdc))
    {
        let span = sectors.sector(index);
        let edc = span.sub(sectors.layout.checked_bytes(sector.subheader).end as u64, 4);
        if span.is_edited() && !edc.is_edited() {
            sector.damage = None;
        }
    }
    found
}

fn examine(layout: Layout, stored: &[u8]) -> Vec<Sector> {
    static ZEROS: [u8; super::sector::FORM_2_BYTES] = [0; _];
    // Much of a disc is one padding sector over and over, which need be summed only once.
    let mut last_blank: (&[u8], Option<bool>) = (&[], None);
    let sectors = stored.chunks_exact(layout.stride()).map(|sector| {
        let framing = layout.framing_damage(sector);
        if framing == Some(Damage::NoSync) {
            return Sector {
                damage: framing,
                is_blank: sector.iter().all(|it| *it == 0),
                ..Sector::default()
            };
        }
        let subheader = layout.subheader(sector);
        let is_blank = ZEROS.starts_with(&sector[layout.user_start()..][..subheader.user_bytes()]);
        let summed = &sector[layout.checked_bytes(subheader).start..];
        if is_blank && summed != last_blank.0 {
            last_blank = (summed, layout.edc_holds(sector));
        }
        let edc_holds = if is_blank { last_blank.1 } else { layout.edc_holds(sector) };
        let damage = framing.or((edc_holds == Some(false)).then_some(Damage::WrongEdc));
        Sector { subheader, is_blank, has_edc: edc_holds.is_some(), damage }
    });
    sectors.collect()
}

/// `part` as a percentage of `whole`, to one decimal.
pub fn percent(part: usize, whole: usize) -> f32 {
    (1000.0 * part as f32 / whole.max(1) as f32).round() / 10.0
}

key!(struct Scanned(Layout) => Vec<Sector>);
