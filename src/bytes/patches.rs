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
        let patched = Patched { replacement: Some(bytes), runs: Vec::new(), hash, footprint };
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
            let empty = Patched { replacement: None, runs: Vec::new(), hash: 0, footprint };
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
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::bytes::Pieces;
    use crate::bytes::cache::Cache;
    use crate::codec::n64::Mio0;

    fn read(layer: &Layer) -> Vec<u8> {
        layer.all().read().unwrap().to_vec()
    }

    /// Every other group of four bytes of a swapped slice.
    fn view_of(file: &Layer) -> Layer {
        let mut pieces = Pieces::default();
        pieces.push_strided(
            &file.span(3, 90).to_layer("slice").all().reversed("swapped", 4).span(1, 4),
            8,
            10,
        );
        pieces.into_layer("pieces")
    }

    /// A file with `abababab` in MIO0 at 2.
    fn packed() -> Layer {
        let block = b"..MIO0\0\0\0\x08\0\0\0\x14\0\0\0\x16\xC0\0\0\0\x30\x01ab..";
        Layer::in_memory("file", &block[..], &Cache::default())
    }

    fn unpacked(file: &Layer) -> Layer {
        file.span(2, 24).to_layer("member").all().unpacked("MIO0", 8, Mio0)
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn what_is_written_through_views_reads_back_and_is_marked(
            writes in prop::collection::vec((0..30usize, prop::collection::vec(100..=255u8, 1..10)), 1..6),
        ) {
            let file = Layer::in_memory("file", (0..100).collect::<Vec<u8>>(), &Cache::default());
            let (before, mut patches) = (view_of(&file), Patches::default());
            let mut expected = read(&before);
            for (start, bytes) in writes {
                expected[start..][..bytes.len()].copy_from_slice(&bytes);
                patches.write(&before.span(start as u64, 0), bytes).unwrap();
            }
            let after = view_of(&file.under(&patches));
            prop_assert_eq!(read(&after), &expected[..]);
            let changed = (0..).zip(&expected).filter(|(_, byte)| **byte >= 100).map(|(at, _)| at..at + 1);
            prop_assert_eq!(after.edited(), changed.collect());
            prop_assert!(after == before && after.content_id() != before.content_id());
            prop_assert!(read(&before).iter().all(|byte| *byte < 100));
        }
    }

    #[test]
    fn an_edit_of_decompressed_bytes_changes_only_those_and_the_content_of_what_stores_them() {
        let (file, mut patches) = (packed(), Patches::default());
        patches.write(&unpacked(&file).span(0, 0), &b"X"[..]).unwrap();
        let edited = file.under(&patches);
        assert_eq!((read(&unpacked(&edited)), read(&edited)), (b"Xbababab".to_vec(), read(&file)));
        let is_same = |start, len| {
            let [before, after] =
                [&file, &edited].map(|it| it.span(start, len).to_layer("part").content_id());
            before == after
        };
        assert!(is_same(0, 2) && is_same(26, 2) && !is_same(2, 24));
        let refusal = patches.write(&edited.span(24, 0), &b"Y"[..]).unwrap_err();
        assert!(refusal.to_string().contains("store MIO0"), "{refusal}");
    }

    #[test]
    fn an_edit_of_compressed_bytes_is_decompressed_anew() {
        let (file, mut patches) = (packed(), Patches::default());
        assert_eq!(read(&unpacked(&file)), b"abababab");
        patches.write(&file.span(24, 0), &b"X"[..]).unwrap();
        assert_eq!(read(&unpacked(&file.under(&patches))), b"XbXbXbXb");
    }

    #[test]
    fn a_replacement_has_its_own_length_and_ends_the_edits_inside() {
        let (file, mut patches) = (packed(), Patches::default());
        let member = |patches: &Patches| file.under(patches).span(2, 24).to_layer("member");
        patches.write(&unpacked(&file).span(0, 0), &b"X"[..]).unwrap();
        patches.replace(&member(&patches), &b"short"[..]).unwrap();
        patches.write(&member(&patches).span(0, 0), &b"S"[..]).unwrap();
        assert_eq!(read(&member(&patches)), b"Short");
        assert!(patches.is_pending(&member(&patches)) && !patches.is_pending(&unpacked(&file)));
    }

    #[test]
    fn what_the_user_typed_is_not_mended() {
        let (file, mut patches) = (packed(), Patches::default());
        patches.write(&file.span(0, 0), &b"A"[..]).unwrap();
        [0, 1].into_iter().for_each(|at| patches.mend(&file.span(at, 0), &b"B"[..]).unwrap());
        assert_eq!(read(&file.under(&patches))[..2], *b"AB");
    }
}
