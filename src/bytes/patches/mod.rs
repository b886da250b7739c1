//! Changed bytes that lie over layers, which themselves never change.
//!
//! A patch is kept in the outermost layer that holds its bytes one for one: a file, or the output of a
//! decompressor. It then shows in every slice of that layer.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::cache::hash;
use super::{Bytes, Error, Layer, LayerId, Ranges, Region, Result, Span};

/// Cheap to clone, and clones are independent.
#[derive(Clone, Default)]
pub struct Patches(Arc<HashMap<LayerId, Arc<Patched>>>);

/// What differs in one layer.
#[derive(Clone)]
pub(super) struct Patched {
    /// Takes the place of all the layer's bytes, if their number has changed.
    pub replacement: Option<Bytes>,
    /// The bytes of the replacement that are new, and have not only moved.
    pub spliced: Ranges,
    /// Sorted, and without overlaps.
    pub runs: Vec<Run>,
    /// Of every change so far.
    pub hash: u64,
    pub footprint: Arc<Footprint>,
}

#[derive(Clone)]
pub(super) struct Run {
    pub start: u64,
    pub bytes: Bytes,
    pub hash: u64,
    /// Whether the user gave these very bytes.
    is_typed: bool,
}

/// Where a patched layer is stored.
#[derive(Default)]
pub(super) struct Footprint {
    name: String,
    /// Every layer that it is made from.
    ancestors: Vec<LayerId>,
    /// Its bytes in those of them that can hold patches.
    pub stored: Vec<(LayerId, Ranges)>,
}

impl Run {
    pub fn range(&self) -> Range<u64> {
        self.start..self.start + self.bytes.len() as u64
    }

    fn part(&self, range: Range<u64>) -> Option<Self> {
        let inside = || (range.start - self.start) as usize..(range.end - self.start) as usize;
        (!range.is_empty()).then(|| Self { start: range.start, bytes: self.bytes.slice(inside()), ..*self })
    }
}

impl Patched {
    /// The positions of the runs that share bytes with `range`.
    pub fn touching(&self, range: &Range<u64>) -> Range<usize> {
        let first = self.runs.partition_point(|run| run.range().end <= range.start);
        first..first + self.runs[first..].partition_point(|run| run.start < range.end)
    }

    fn insert(&mut self, run: Run) {
        let (range, covered) = (run.range(), self.touching(&run.range()));
        let old = &self.runs[covered.clone()];
        let before = old.first().and_then(|it| it.part(it.start..range.start));
        let after = old.last().and_then(|it| it.part(range.end..it.range().end));
        self.hash = hash((self.hash, run.hash));
        self.runs.splice(covered, before.into_iter().chain([run]).chain(after));
    }
}

impl Patches {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether neither has been changed since one was cloned from the other.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.is_empty() && other.is_empty()
    }

    pub(super) fn of(&self, layer: LayerId) -> Option<&Arc<Patched>> {
        self.0.get(&layer)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Patched> {
        self.0.values().map(|it| &**it)
    }

    /// Lays bytes that the user typed at the start of `at`. [`Patches::mend`] leaves them alone.
    pub fn write(&mut self, at: &Span, bytes: impl Into<Bytes>) -> Result<()> {
        for (span, bytes) in self.places(at, bytes.into())? {
            let holds = |(layer, ranges): &(LayerId, Ranges)| {
                *layer == span.layer.id() && ranges.overlaps(span.range())
            };
            if let Some(inner) = self.all().find(|it| it.footprint.stored.iter().any(holds)) {
                let name = &inner.footprint.name;
                return Err(Error::usage(format!(
                    "these bytes store {name}, which has been edited and will be written anew; edit it there"
                )));
            }
            self.insert(&span, bytes, true);
        }
        Ok(())
    }

    /// Makes the start of `at` hold `bytes`. Only those that differ count as edited.
    pub fn update(&mut self, at: &Span, bytes: impl Into<Bytes>) -> Result<()> {
        self.lay_differences(at, &bytes.into(), false)
    }

    /// [`Patches::update`] for a size or a checksum, unless the user has typed a value there.
    pub fn mend(&mut self, at: &Span, bytes: impl Into<Bytes>) -> Result<()> {
        let bytes = bytes.into();
        let is_typed = self.places(at, bytes.clone())?.iter().any(|(span, _)| {
            let patched = self.of(span.layer.id());
            patched.is_some_and(|it| it.runs[it.touching(&span.range())].iter().any(|run| run.is_typed))
        });
        if is_typed { Ok(()) } else { self.update(at, bytes) }
    }

    /// Gives a layer other bytes, of any length. They take the place of the patches in layers made from it.
    pub fn replace(&mut self, layer: &Layer, bytes: impl Into<Bytes>) -> Result<()> {
        let bytes = bytes.into();
        require_file(layer)?;
        Arc::make_mut(&mut self.0).retain(|_, it| !it.footprint.ancestors.contains(&layer.id()));
        if bytes.len() as u64 == layer.len() {
            return self.lay_differences(&layer.all(), &bytes, true);
        }
        let (hash, footprint) = (hash(&bytes[..]), self.footprint(layer));
        let spliced = spliced(layer, &bytes);
        let patched = Patched { replacement: Some(bytes), spliced, runs: Vec::new(), hash, footprint };
        Arc::make_mut(&mut self.0).insert(layer.id(), patched.into());
        Ok(())
    }

    /// Whether the layer has changes that the bytes which store it lack.
    pub fn is_pending(&self, layer: &Layer) -> bool {
        layer.depth() > 0 && self.0.contains_key(&layer.id())
    }

    /// Whether a layer that is made from this one is [pending](Patches::is_pending).
    pub fn is_pending_inside(&self, layer: &Layer) -> bool {
        self.all().any(|it| it.footprint.ancestors.contains(&layer.id()))
    }

    /// The name of a pending layer inside `file` that none of `outputs` is made from.
    pub fn left_out_of(&self, file: &Layer, outputs: &[Layer]) -> Option<&str> {
        let used: Vec<_> = outputs
            .iter()
            .flat_map(Layer::ancestors)
            .chain(outputs.iter().cloned())
            .map(|it| it.id())
            .collect();
        let mut inside = self.0.iter().filter(|(_, it)| it.footprint.ancestors.contains(&file.id()));
        inside.find(|(id, _)| !used.contains(id)).map(|(_, it)| it.footprint.name.as_str())
    }

    /// Forgets a layer's changes, once they are in the bytes that store it.
    pub fn settle(&mut self, layer: &Layer) {
        Arc::make_mut(&mut self.0).remove(&layer.id());
    }

    /// With `is_whole`, old bytes that cannot be read are no obstacle: a damaged member can be replaced.
    fn lay_differences(&mut self, at: &Span, bytes: &Bytes, is_whole: bool) -> Result<()> {
        let mut old = vec![0; bytes.len()];
        let changed = match at.layer.read_into(at.start, &mut old) {
            Ok(()) => differences(&old, bytes),
            Err(_) if is_whole => std::iter::once(0..bytes.len()).collect(),
            Err(error) => return Err(error),
        };
        for range in changed {
            let (at, new) = (at.sub(range.start as u64, 0), Bytes::copy_from_slice(&bytes[range]));
            self.places(&at, new)?.into_iter().for_each(|(span, new)| self.insert(&span, new, false));
        }
        Ok(())
    }

    /// Where bytes at the start of `at` are kept.
    fn places(&self, at: &Span, bytes: Bytes) -> Result<Vec<(Span, Bytes)>> {
        let (Span { layer, start, .. }, len) = (at, bytes.len() as u64);
        if !layer.all().contains(&at.sub(0, len)) {
            let (name, over) = (layer.name(), start.saturating_add(len) - layer.len());
            return Err(Error::usage(format!("{len} bytes at {start:#X} pass the end of {name} by {over}")));
        }
        let (mut pending, mut places) = (vec![(at.sub(0, len), bytes)], Vec::new());
        while let Some((span, bytes)) = pending.pop() {
            if bytes.is_empty() {
                continue;
            } else if self.holds_patches(&span.layer) {
                require_file(&span.layer)?;
                places.push((span, bytes));
            } else {
                pending.extend(span.layer.source().in_parents(span.start, bytes)?.into_iter().rev());
            }
        }
        Ok(places)
    }

    fn holds_patches(&self, layer: &Layer) -> bool {
        !layer.source().is_view() || self.0.contains_key(&layer.id())
    }

    fn insert(&mut self, span: &Span, bytes: Bytes, is_typed: bool) {
        let id = span.layer.id();
        if !self.0.contains_key(&id) {
            let footprint = self.footprint(&span.layer);
            let empty = Patched {
                replacement: None,
                spliced: Ranges::default(),
                runs: Vec::new(),
                hash: 0,
                footprint,
            };
            Arc::make_mut(&mut self.0).insert(id, empty.into());
        }
        if let Some(patched) = Arc::make_mut(&mut self.0).get_mut(&id) {
            let hash = hash((span.start, &bytes[..]));
            Arc::make_mut(patched).insert(Run { start: span.start, bytes, hash, is_typed });
        }
    }

    fn footprint(&self, layer: &Layer) -> Arc<Footprint> {
        let origins = |layer: &Layer| layer.origins().iter().cloned().map(Region::from).collect::<Vec<_>>();
        let ancestors = layer.ancestors().iter().map(Layer::id).collect();
        let (mut pending, mut stored) = (origins(layer), Vec::new());
        while let Some(Region { layer, ranges }) = pending.pop() {
            if self.holds_patches(&layer) {
                pending.extend(origins(&layer));
                stored.push((layer.id(), ranges));
            } else {
                pending.extend(layer.source().up(&ranges).into_iter().filter(|it| !it.ranges.is_empty()));
            }
        }
        Arc::new(Footprint { name: layer.name().to_owned(), ancestors, stored })
    }
}

/// What differs in `new`, taking it for the layer's bytes with one stretch that has grown or shrunk.
fn spliced(layer: &Layer, new: &[u8]) -> Ranges {
    const LONGEST_COMPARED: u64 = 16 << 20;
    let Some(Ok(old)) = (layer.len() <= LONGEST_COMPARED).then(|| layer.all().read()) else {
        return (0..new.len() as u64).into();
    };
    let kept = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let [old_end, new_end] = [old.len(), new.len()].map(|len| (len - kept) as u64);
    let (shared, earlier) = (old_end.min(new_end), layer.edited());
    let changed =
        differences(&old[..shared as usize], new).into_iter().map(|it| it.start as u64..it.end as u64);
    let moved = earlier
        .within(old_end..layer.len())
        .map(|it| it.start - old_end + new_end..it.end - old_end + new_end);
    // Where bytes were only taken out, the one before the gap stands for them.
    let grown = shared.min(new_end.saturating_sub(1))..new_end;
    changed.chain(earlier.within(0..shared)).chain(moved).chain([grown]).collect()
}

fn require_file(layer: &Layer) -> Result<()> {
    let refusal = || Error::usage(format!("{} is made up by the format, and is in no file", layer.name()));
    layer.cache().map(drop).ok_or_else(refusal)
}

/// Where two runs of bytes differ, as far as the shorter goes. The more ranges there are, the wider the gaps
/// that they bridge, so that there are never very many.
pub fn differences(left: &[u8], right: &[u8]) -> Vec<Range<usize>> {
    const STEP: usize = 256;
    const RANGES_PER_BYTE_OF_GAP: usize = 4096;
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let steps = (0..).step_by(STEP).zip(left.chunks(STEP).zip(right.chunks(STEP)));
    for (start, (left, right)) in steps.filter(|(_, (left, right))| left != right) {
        for (at, _) in (start..).zip(left.iter().zip(right)).filter(|(_, (left, right))| left != right) {
            let gap = ranges.len() / RANGES_PER_BYTE_OF_GAP;
            match ranges.last_mut() {
                Some(last) if at <= last.end + gap => last.end = at + 1,
                _ => ranges.push(at..at + 1),
            }
        }
    }
    ranges
}

#[cfg(test)]
mod tests;
