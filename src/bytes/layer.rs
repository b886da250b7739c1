//! A layer is a run of bytes that knows which bytes it was made from.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::cache::{self, Cache};
use super::edited::{Edited, Marks};
use super::limits::{self, Budget};
use super::{Bytes, Check, Error, Patches, Result, Source, Stream};
use crate::jobs::may_take_long;

/// Equal for two layers that were derived from the same bytes in the same way, whatever they are called and
/// whatever edits lie over them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LayerId(u64);

impl LayerId {
    pub(super) fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    pub(super) fn of(parts: impl Hash) -> Self {
        Self(cache::hash(parts))
    }
}

/// A file, an archive member, a decompressed block, the payload of some sectors. Cheap to clone.
#[derive(Clone)]
pub struct Layer(Arc<Inner>);

type Origins = SmallVec<[Span; 1]>;

#[derive(Clone)]
struct Inner {
    id: LayerId,
    name: SmolStr,
    len: u64,
    origins: Origins,
    depth: u64,
    /// Like `id`, but it differs between members that share their bytes, so that the budget charges each.
    account: LayerId,
    root: Arc<Root>,
    checks: Vec<Arc<dyn Check>>,
    /// Whether it, or any layer that it is made from, has a check.
    is_checked: bool,
    source: Arc<dyn Source>,
    marks: Option<Arc<Marks>>,
    is_replaced: bool,
}

impl Inner {
    /// Lays the patches of its file over it.
    fn patched(mut self) -> Layer {
        let patches = &self.root.patches;
        if !patches.is_empty() {
            if let Some(patched) = patches.of(self.id).cloned() {
                self.is_replaced = patched.replacement.is_some();
                self.len = patched.replacement.as_ref().map_or(self.len, |bytes| bytes.len() as u64);
                self.source =
                    Arc::new(Edited { unedited: self.source, patched, origins: self.origins.to_vec() });
            }
            self.marks = Marks::of(self.id, &self.origins, &*self.source, patches);
        }
        Layer(Arc::new(self))
    }
}

/// What all the layers of one file share.
struct Root {
    id: LayerId,
    budget: Budget,
    cache: Option<Cache>,
    patches: Patches,
}

impl Layer {
    pub(super) fn root(
        id: LayerId,
        name: SmolStr,
        len: u64,
        source: impl Source,
        cache: Option<Cache>,
    ) -> Self {
        let root = Arc::new(Root { id, budget: Budget::for_file(len), cache, patches: Patches::default() });
        let (origins, checks, is_checked, source) = (Origins::new(), Vec::new(), false, Arc::new(source));
        Self(Arc::new(Inner {
            id,
            name,
            len,
            origins,
            depth: 0,
            account: id,
            root,
            checks,
            is_checked,
            source,
            marks: None,
            is_replaced: false,
        }))
    }

    /// A file with `patches` over it and over every layer that is then made from it. Any other layer is
    /// given back as it is.
    pub fn under(&self, patches: &Patches) -> Self {
        let Root { id, cache, patches: earlier, .. } = &*self.0.root;
        if self.depth() > 0 || cache.is_none() || !earlier.is_empty() {
            return self.clone();
        }
        let root = Root {
            id: *id,
            budget: Budget::for_file(self.len()),
            cache: cache.clone(),
            patches: patches.clone(),
        };
        Inner { root: root.into(), ..Inner::clone(&self.0) }.patched()
    }

    pub(super) fn marks(&self) -> Option<&Marks> {
        self.0.marks.as_deref()
    }

    /// Whether an edit has given it another length.
    pub fn is_replaced(&self) -> bool {
        self.0.is_replaced
    }

    /// A layer of `len` bytes that `source` makes from `origins`: one span for each parent layer.
    ///
    /// Those three are the layer's identity, so the source must hash whatever decides its bytes.
    pub fn derive(
        name: impl Into<SmolStr>,
        len: u64,
        origins: impl IntoIterator<Item = Span>,
        source: impl Source + Hash,
    ) -> Self {
        let (name, origins) = (name.into(), Origins::from_iter(origins));
        // Empty members often share an offset, and each must be replaceable by itself.
        let id = LayerId::of((cache::fingerprint(&source), len, &origins, (len == 0).then_some(&name)));
        let parents = || origins.iter().map(|origin| &origin.layer.0);
        // A few bytes that a format made up may come first. They belong to no library.
        let Some(parent) = parents().find(|it| it.root.cache.is_some()).or_else(|| parents().next()) else {
            return Self::root(id, name, len, source, None);
        };
        let (account, root) = (LayerId::of((id, &name, parent.account)), parent.root.clone());
        let depth = parents().map(|parent| parent.depth + 1).max().unwrap_or(0);
        let is_checked = parents().any(|parent| parent.is_checked);
        let (checks, source) = (Vec::new(), Arc::new(source));
        let (marks, is_replaced) = (None, false);
        Inner { id, name, len, origins, depth, account, root, checks, is_checked, source, marks, is_replaced }
            .patched()
    }

    /// The same layer, and equal to it, but whatever is derived from the result reports what `check` finds.
    pub fn checked_by(&self, check: impl Check) -> Self {
        let mut checked = Inner { is_checked: true, ..Inner::clone(&self.0) };
        checked.checks.push(Arc::new(check));
        Self(Arc::new(checked))
    }

    pub(super) fn is_checked(&self) -> bool {
        self.0.is_checked
    }

    /// This layer's own checks, without those of its parents.
    pub(super) fn checks(&self) -> &[Arc<dyn Check>] {
        &self.0.checks
    }

    /// Equal layers may differ in their checks, but clones cannot.
    pub(super) fn has_same_checks(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn id(&self) -> LayerId {
        self.0.id
    }

    pub(super) fn root_id(&self) -> LayerId {
        self.0.root.id
    }

    pub(super) fn cache(&self) -> Option<&Cache> {
        self.0.root.cache.as_ref()
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn len(&self) -> u64 {
        self.0.len
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The stretch of each parent layer that this one is made from.
    pub fn origins(&self) -> &[Span] {
        &self.0.origins
    }

    /// How many layers lie between this one and its file.
    pub fn depth(&self) -> u64 {
        self.0.depth
    }

    /// Whether this layer is `other` or is made from it.
    pub fn is_within(&self, other: &Self) -> bool {
        self == other || self.origins().iter().any(|origin| origin.layer.is_within(other))
    }

    /// Every layer that this one is made from, nearest first.
    pub fn ancestors(&self) -> Vec<Self> {
        let (mut found, mut next) = (vec![self.clone()], 0);
        while let Some(layer) = found.get(next).cloned() {
            for origin in layer.origins() {
                if !found.contains(&origin.layer) {
                    found.push(origin.layer.clone());
                }
            }
            next += 1;
        }
        found.split_off(1)
    }

    pub fn file(&self) -> Option<&Path> {
        self.source().file()
    }

    /// Whether it is a file on disk that has been read, other than by [`Layer::sampling`].
    pub fn is_in_use(&self) -> bool {
        self.source().use_mark().is_some_and(|mark| mark.load(Ordering::Relaxed))
    }

    /// Runs `look`, which only wants to know what the layer is. That does not put a file in use.
    pub fn sampling<T>(&self, look: impl FnOnce() -> T) -> T {
        let was_in_use = self.is_in_use();
        let result = look();
        self.source().use_mark().inspect(|mark| mark.store(was_in_use, Ordering::Relaxed));
        result
    }

    /// The length and time that the file had when it was opened.
    pub fn file_stamp(&self) -> Option<(u64, SystemTime)> {
        self.source().stamp()
    }

    /// Charges the file's shared budget for one more listing of nodes that lie in it.
    pub fn charge_nodes(&self, count: usize) -> Result<()> {
        self.0.root.budget.nodes.charge_again(count as u64)
    }

    pub(super) fn source(&self) -> &dyn Source {
        &*self.0.source
    }

    pub fn all(&self) -> Span {
        self.span(0, self.len())
    }

    /// A span that may pass the end; reading it then fails.
    pub fn span(&self, start: u64, len: u64) -> Span {
        Span { layer: self.clone(), start, len }
    }

    /// At most `len` bytes from the start, read as cheaply as the source can.
    pub fn head(&self, len: u64) -> Result<Bytes> {
        may_take_long();
        self.source().head(len.min(self.len()))
    }

    pub fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        may_take_long();
        self.check(start, buffer.len() as u64)?;
        self.source().read_into(start, buffer)
    }

    /// All the bytes, for rebuilding them.
    pub fn read_whole(&self) -> Result<Vec<u8>> {
        limits::REBUILT_BYTES.check(self.len())?;
        let mut bytes = vec![0; self.len() as usize];
        self.read_into(0, &mut bytes).map(|()| bytes)
    }

    /// The layer as a stream, for libraries that want `Read + Seek`.
    pub fn stream(&self) -> Stream {
        Stream::new(self.clone())
    }

    fn check(&self, start: u64, len: u64) -> Result<()> {
        if start.checked_add(len).is_some_and(|end| end <= self.len()) {
            return Ok(());
        }
        let message =
            format!("{len} bytes at {start:#X} pass the end of {}, which has {}", self.name(), self.len());
        Err(Error::damaged("data.past_end", message).at(self.span(start, len).clipped()))
    }
}

impl PartialEq for Layer {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Layer {}

impl Hash for Layer {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl fmt::Debug for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A byte range, and the layer that it counts in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub layer: Layer,
    pub start: u64,
    pub len: u64,
}

impl Span {
    pub fn end(&self) -> u64 {
        self.start.saturating_add(self.len)
    }

    pub fn range(&self) -> Range<u64> {
        self.start..self.end()
    }

    /// `len` bytes at `offset` from this span's start.
    pub fn sub(&self, offset: u64, len: u64) -> Self {
        self.layer.span(self.start.saturating_add(offset), len)
    }

    /// What follows the first `offset` bytes.
    pub fn after(&self, offset: u64) -> Self {
        self.sub(offset.min(self.len), self.len.saturating_sub(offset))
    }

    /// The part that exists.
    pub fn clipped(&self) -> Self {
        let start = self.start.min(self.layer.len());
        self.layer.span(start, self.end().min(self.layer.len()) - start)
    }

    /// Consecutive pieces of `len` bytes; the last may be shorter.
    pub fn blocks(&self, len: u64) -> impl Iterator<Item = Self> {
        (0..self.len).step_by(len as usize).map(move |start| self.sub(start, len.min(self.len - start)))
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.layer == other.layer && self.start <= other.start && other.end() <= self.end()
    }

    pub fn read(&self) -> Result<Bytes> {
        may_take_long();
        self.layer.check(self.start, self.len)?;
        limits::READ_BYTES.check(self.len).map_err(|error| error.at(self.clone()))?;
        self.layer.source().read(self.range())
    }

    /// Charges the file's shared budget for decompressing this span to `len` bytes.
    pub fn charge_expansion(&self, len: u64) -> Result<()> {
        self.layer.0.root.budget.expansion.charge(self.account(), len).map_err(|error| error.at(self.clone()))
    }

    /// Charges the file's shared budget for the members that the directory in this span lists.
    pub fn charge_members(&self, count: usize) -> Result<()> {
        let charge = |()| self.layer.0.root.budget.members.charge(self.account(), count as u64);
        limits::MEMBERS.check(count as u64).and_then(charge).map_err(|error| error.at(self.clone()))
    }

    /// Charges the file's shared budget for drawing `count` pixels. Each `part` of this span is charged once.
    pub fn charge_pixels(&self, part: u64, count: u64) -> Result<()> {
        let (pixels, part) = (&self.layer.0.root.budget.pixels, LayerId::of((self.account(), part)));
        pixels.charge(part, count.max(limits::LEAST_PIXELS)).map_err(|error| error.at(self.clone()))
    }

    fn account(&self) -> LayerId {
        LayerId::of((self.layer.0.account, self.start, self.len))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#X}", self.start)?;
        if self.layer.depth() > 0 { write!(f, " of {}", self.layer.name()) } else { Ok(()) }
    }
}
