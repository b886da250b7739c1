//! A layer under patches: how it is read, and which of its bytes they reach.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::SystemTime;

use super::cache::hash;
use super::patches::Patched;
use super::{Bytes, Layer, LayerId, Patches, Ranges, Region, Result, Source, Span};

/// The patches that reach a layer, each as its bytes there and a hash.
#[derive(Default)]
pub(super) struct Marks {
    /// Bytes that differ. Sorted, and without overlaps.
    direct: Vec<(Range<u64>, u64)>,
    /// Bytes that are as they were, but store a layer that differs.
    inner: Vec<(Ranges, u64)>,
    /// For changes that may reach any byte, such as one to the compressed input. 0 without any.
    general: u64,
    /// What is new in a layer that has been given another length.
    spliced: Ranges,
}

impl Marks {
    /// `None` for a layer that no patch reaches.
    pub fn of(id: LayerId, origins: &[Span], source: &dyn Source, patches: &Patches) -> Option<Arc<Self>> {
        let mut marks = Self::default();
        for origin in origins {
            let Some(outer) = origin.layer.marks() else { continue };
            if source.is_view() {
                marks.inherit(outer, origin, source);
            } else {
                marks.mix(outer.version(origin.range(), false));
            }
        }
        if !source.is_view() {
            for patched in patches.all() {
                let here = patched.footprint.stored.iter().filter(|(layer, _)| *layer == id);
                marks.inner.extend(here.map(|(_, ranges)| (ranges.clone(), patched.hash)));
            }
        }
        if let Some(own) = patches.of(id) {
            marks.direct.extend(own.runs.iter().map(|run| (run.range(), run.hash)));
            marks.spliced = own.spliced.clone();
            marks.mix(own.replacement.as_ref().map_or(0, |_| own.hash));
        }
        marks.direct.sort_unstable_by_key(|(range, _)| range.start);
        marks.inner.sort_unstable_by_key(|(_, hash)| *hash);
        (marks.general != 0 || !marks.direct.is_empty() || !marks.inner.is_empty()).then(|| marks.into())
    }

    fn inherit(&mut self, outer: &Self, origin: &Span, source: &dyn Source) {
        let down = |ranges| source.down(&Region { layer: origin.layer.clone(), ranges });
        self.mix(outer.general);
        for (range, hash) in outer.touching(origin.range()) {
            self.direct.extend(down(range.clone().into()).iter().map(|range| (range, *hash)));
        }
        let inner = outer.inner.iter().filter(|(ranges, _)| ranges.overlaps(origin.range()));
        self.inner.extend(inner.map(|(it, hash)| (down(it.clone()), *hash)).filter(|it| !it.0.is_empty()));
    }

    fn mix(&mut self, change: u64) {
        if change != 0 {
            self.general = hash((self.general, change));
        }
    }

    fn touching(&self, range: Range<u64>) -> impl Iterator<Item = &(Range<u64>, u64)> {
        let first = self.direct.partition_point(|(it, _)| it.end <= range.start);
        self.direct[first..].iter().take_while(move |(it, _)| it.start.max(range.start) < range.end)
    }

    fn is_stored_in(&self, range: Range<u64>) -> impl Iterator<Item = u64> {
        self.inner.iter().filter(move |(ranges, _)| ranges.overlaps(range.clone())).map(|(_, hash)| *hash)
    }

    /// 0 if no patch reaches the range.
    pub fn version(&self, range: Range<u64>, with_inner: bool) -> u64 {
        let direct = self.touching(range.clone()).fold(self.general, |sum, mark| hash((sum, mark)));
        self.is_stored_in(range).filter(|_| with_inner).fold(direct, |sum, mark| hash((sum, mark)))
    }
}

impl Layer {
    /// Like [`Layer::id`], but it also differs with the edits in this layer and in those made from it.
    pub fn content_id(&self) -> LayerId {
        match self.marks().map_or(0, |marks| marks.version(0..self.len(), true)) {
            0 => self.id(),
            version => LayerId::of((self.id(), version)),
        }
    }

    /// The bytes that edits have changed.
    pub fn edited(&self) -> Ranges {
        let Some(marks) = self.marks() else { return Ranges::default() };
        marks.direct.iter().map(|(range, _)| range.clone()).chain(marks.spliced.iter()).collect()
    }

    /// Whether an edit reaches these bytes or a layer that is made from them.
    pub fn is_edited(&self) -> bool {
        self.marks().is_some()
    }

    /// Whether some of its bytes are out of date, since a layer that they store has been edited.
    pub fn has_inner_edits(&self) -> bool {
        self.marks().is_some_and(|marks| !marks.inner.is_empty())
    }

    /// The bytes that this layer's one origin must hold to give this layer as it is now.
    pub fn packed(&self) -> Result<Option<Vec<u8>>> {
        self.source().pack(&self.read_whole()?)
    }
}

impl Span {
    /// Whether an edit has changed these bytes, or a layer that they store.
    pub fn is_edited(&self) -> bool {
        let is_marked = |marks: &Marks| {
            marks.spliced.overlaps(self.range())
                || marks.touching(self.range()).next().is_some()
                || marks.is_stored_in(self.range()).next().is_some()
        };
        self.layer.marks().is_some_and(is_marked)
    }

    pub(super) fn version(&self, with_inner: bool) -> u64 {
        self.layer.marks().map_or(0, |marks| marks.version(self.range(), with_inner))
    }
}

/// A source with its layer's own patches over it.
pub(super) struct Edited {
    pub unedited: Arc<dyn Source>,
    pub patched: Arc<Patched>,
    pub origins: Vec<Span>,
}

impl Edited {
    fn lay_over(&self, start: u64, buffer: &mut [u8]) {
        let range = start..start + buffer.len() as u64;
        for run in &self.patched.runs[self.patched.touching(&range)] {
            let (from, to) = (run.start.max(range.start), run.range().end.min(range.end));
            buffer[(from - start) as usize..(to - start) as usize]
                .copy_from_slice(&run.bytes[(from - run.start) as usize..(to - run.start) as usize]);
        }
    }

    /// Whether the source's map to its parents still holds.
    fn is_mapped(&self) -> bool {
        self.patched.replacement.is_none()
    }
}

impl Source for Edited {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        let range = start..start + buffer.len() as u64;
        let is_covered = |run: &super::patches::Run| run.start <= start && range.end <= run.range().end;
        match &self.patched.replacement {
            Some(bytes) => buffer.copy_from_slice(&bytes[start as usize..range.end as usize]),
            // What lies under it need not be readable.
            None if self.patched.runs[self.patched.touching(&range)].first().is_some_and(is_covered) => {}
            None => self.unedited.read_into(start, buffer)?,
        }
        self.lay_over(start, buffer);
        Ok(())
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        match &self.patched.replacement {
            _ if !self.patched.touching(&range).is_empty() => {
                let mut buffer = vec![0; (range.end - range.start) as usize];
                self.read_into(range.start, &mut buffer).map(|()| buffer.into())
            }
            Some(bytes) => Ok(bytes.slice(range.start as usize..range.end as usize)),
            None => self.unedited.read(range),
        }
    }

    fn up(&self, ranges: &Ranges) -> Vec<Region> {
        if self.is_mapped() {
            self.unedited.up(ranges)
        } else {
            self.origins.iter().cloned().map(Region::from).collect()
        }
    }

    fn up_by_duty(&self, ranges: &Ranges) -> Vec<(super::Duty, Region)> {
        if self.is_mapped() { self.unedited.up_by_duty(ranges) } else { Vec::new() }
    }

    fn inputs(&self, ranges: &Ranges) -> Vec<Region> {
        if self.is_mapped() { self.unedited.inputs(ranges) } else { Vec::new() }
    }

    fn down(&self, region: &Region) -> Ranges {
        let Some(bytes) = &self.patched.replacement else { return self.unedited.down(region) };
        let is_touched = |it: &Span| it.layer == region.layer && region.ranges.overlaps(it.range());
        (0..if self.origins.iter().any(is_touched) { bytes.len() as u64 } else { 0 }).into()
    }

    fn is_exact(&self) -> bool {
        self.is_mapped() && self.unedited.is_exact()
    }

    fn pack(&self, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        self.unedited.pack(bytes)
    }

    fn file(&self) -> Option<&Path> {
        self.unedited.file()
    }

    fn use_mark(&self) -> Option<&AtomicBool> {
        self.unedited.use_mark()
    }

    fn stamp(&self) -> Option<(u64, SystemTime)> {
        self.unedited.stamp()
    }
}
