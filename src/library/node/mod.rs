//! One place in the tree.

mod identity;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::dependencies::Staleness;
use super::disk::Directory;
use super::spelling::parent_of;
use super::walk::Repeats;
use super::{Document, Library, memory};
use crate::asset::{Kind, Settings};
use crate::bytes::{Address, Bytes, Error, Layer, Problem, Result, Severity, cache, limits};
use crate::formats::layouts::Applied;
use crate::formats::{self, Claim, Context, Entry};
use crate::jobs::{Progress, contain_panic, may_take_long};

/// Differs for a file that was read anew, but not for one that was edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(u64);

/// What is known of a node. It holds no parent, so the tree has no cycles.
pub(super) struct State {
    pub(super) id: NodeId,
    pub(super) entry: Entry,
    /// For a file or folder on disk.
    on_disk: Option<(PathBuf, Staleness)>,
    /// See [`formats::Place::anchor`].
    anchor: OnceLock<Layer>,
    recognised: OnceLock<Claim>,
    /// What layouts make of it, if anything.
    applied: OnceLock<Option<Box<Applied>>>,
    children: OnceLock<Box<Listing>>,
    /// Children that are made when their address is asked for.
    unlisted: Mutex<BTreeMap<String, Arc<State>>>,
    /// Whether an error has been found in it, or anywhere below it.
    has_errors: AtomicBool,
}

struct Listing {
    states: Vec<Arc<State>>,
    omissions: Vec<Error>,
    /// The positions of `states`, by name in lower case. It is made for the first look-up.
    by_name: OnceLock<Vec<usize>>,
}

impl Listing {
    fn named(&self, name: &str) -> Option<&Arc<State>> {
        fn folded(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().map(|letter| letter.to_ascii_lowercase())
        }
        let key = |position: &usize| folded(&self.states[*position].entry.name);
        let by_name = self.by_name.get_or_init(|| {
            let mut positions: Vec<usize> = (0..self.states.len()).collect();
            positions.sort_by(|left, right| key(left).cmp(key(right)));
            positions
        });
        let from = &by_name[by_name.partition_point(|position| key(position).lt(folded(name)))..];
        let mut alike = from.iter().take_while(|it| key(it).eq(folded(name))).map(|it| &self.states[*it]);
        alike.clone().find(|state| state.entry.name == name).or_else(|| alike.next())
    }
}

impl State {
    pub(super) fn new(entry: Entry, path: Option<PathBuf>) -> Arc<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = NodeId(NEXT.fetch_add(1, Ordering::Relaxed));
        Self::with_id(id, entry, path.map(|path| (path, Staleness::default())))
    }

    /// The same node with other bytes, of which nothing is known yet.
    pub(super) fn with_entry(&self, entry: Entry) -> Arc<Self> {
        Self::with_id(self.id, entry, self.on_disk.clone())
    }

    fn with_id(id: NodeId, entry: Entry, on_disk: Option<(PathBuf, Staleness)>) -> Arc<Self> {
        let (anchor, recognised, applied, children, unlisted, has_errors) = Default::default();
        Arc::new(Self { id, entry, on_disk, anchor, recognised, applied, children, unlisted, has_errors })
    }

    /// Outdates the documents that were made from it, and gives the layers whose cached values can go.
    pub(super) fn retire(&self) -> impl Iterator<Item = &Layer> {
        self.on_disk.iter().for_each(|(_, staleness)| staleness.mark());
        self.entry.bytes.iter().chain(self.anchor.get())
    }
}

/// A folder, archive or asset, and the way it was reached. Cheap to clone.
#[derive(Clone)]
pub struct Node(Arc<Handle>);

#[derive(Clone)]
struct Handle {
    library: Library,
    state: Arc<State>,
    address: Address,
    parent: Option<Node>,
    /// For a node with no parent, the folder on disk around it.
    folder: OnceLock<Option<Node>>,
    repeats: Repeats,
}

impl Node {
    pub(super) fn top(library: &Library, state: Arc<State>, address: Address) -> Self {
        Self(Arc::new(Handle {
            library: library.clone(),
            state,
            address,
            parent: None,
            repeats: Repeats::Nothing,
            folder: OnceLock::new(),
        }))
    }

    pub fn id(&self) -> NodeId {
        self.0.state.id
    }

    pub fn library(&self) -> &Library {
        &self.0.library
    }

    pub fn address(&self) -> &Address {
        &self.0.address
    }

    pub fn name(&self) -> &str {
        &self.0.state.entry.name
    }

    pub fn caption(&self) -> Option<&str> {
        self.0.state.entry.caption.as_deref()
    }

    pub fn bytes(&self) -> Option<&Layer> {
        self.0.state.entry.bytes.as_ref()
    }

    /// What `cat` prints: the node's bytes, decompressed.
    pub fn unpacked_bytes(&self) -> Result<Option<Layer>> {
        Ok(self.identity().content.unpacked()?.or_else(|| self.bytes().cloned()))
    }

    pub fn size(&self) -> Option<u64> {
        self.bytes().map(Layer::len)
    }

    /// Whether it only shows bytes that other nodes account for.
    pub fn is_derived(&self) -> bool {
        self.0.state.entry.is_derived
    }

    /// Whether it is a file, on disk or in an archive, and not a part of another file's format.
    pub fn is_file(&self) -> bool {
        self.0.state.entry.identity.is_none()
    }

    /// The file or folder on disk that this node is.
    pub fn path(&self) -> Option<&Path> {
        Some(&self.0.state.on_disk.as_ref()?.0)
    }

    pub(super) fn staleness(&self) -> Option<&Staleness> {
        Some(&self.0.state.on_disk.as_ref()?.1)
    }

    pub(super) fn anchor(&self) -> &Layer {
        self.0.state.anchor.get_or_init(|| match self.lineage().find_map(Self::bytes) {
            // Inside a file it is made from that file, and is forgotten with it.
            Some(file) => file.marker(cache::fingerprint(&(self.id(), self.library().revision()))),
            None => Layer::in_memory(self.name(), Bytes::new(), &self.library().0.cache),
        })
    }

    /// Whether kind, type and [`Node::is_branch`] can be told without reading anything.
    pub fn is_recognised(&self) -> bool {
        self.0.state.applied.get().is_some() || self.is_beyond_layouts()
    }

    pub fn kind(&self) -> Kind {
        self.identity().kind
    }

    pub fn type_name(&self) -> &str {
        &self.identity().type_name
    }

    /// Whether it only holds other nodes, with no bytes or asset of its own.
    pub fn is_folder(&self) -> bool {
        self.bytes().is_none() && self.kind() == Kind::Container
    }

    pub fn is_branch(&self) -> bool {
        self.identity().content.is_branch() || self.applied().is_some_and(|it| !it.children.is_empty())
    }

    /// The node that this one was reached from.
    pub fn parent(&self) -> Option<&Self> {
        self.0.parent.as_ref()
    }

    /// The folder or archive around it, whether or not that was opened.
    pub fn enclosing(&self) -> Option<&Self> {
        let folder = || {
            self.path()?;
            Some(self.library().disk_node(&parent_of(Path::new(self.address().as_str()))?))
        };
        self.parent().or_else(|| self.0.folder.get_or_init(folder).as_ref())
    }

    /// The file, on disk or in another archive, whose format this node is a part of.
    pub fn archive(&self) -> &Self {
        self.lineage().find(|node| node.is_file()).unwrap_or(self)
    }

    /// Its name, with its folder's where the name is only a number: `UVMD/12`.
    pub fn title(&self) -> String {
        match self.parent().filter(|_| self.name().bytes().all(|letter| letter.is_ascii_digit())) {
            Some(parent) => format!("{}/{}", parent.name(), self.name()),
            None => self.name().to_owned(),
        }
    }

    /// This node, then those that it was reached from.
    pub fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    pub fn children(&self, progress: &Progress) -> Result<Vec<Self>> {
        let states = self.child_states(progress)?.map_or(&[][..], |listing| &listing.states);
        Ok(states.iter().map(|state| self.adopt(state)).collect())
    }

    /// Why [`Node::children`] lacked something, such as a track that cannot be read.
    pub fn omissions(&self) -> &[Error] {
        self.0.state.children.get().map_or(&[], |listing| &listing.omissions)
    }

    /// The child of this name; failing that, one whose name differs only in letter case.
    pub fn child(&self, name: &str) -> Result<Option<Self>> {
        Ok(self.child_states(&Progress::default())?.and_then(|it| it.named(name)).map(|it| self.adopt(it)))
    }

    /// A child that no listing shows. It is made once for each name, so that its address keeps leading to one node.
    pub(super) fn unlisted_child(&self, name: &str, make: impl FnOnce() -> Result<Entry>) -> Result<Self> {
        let unlisted = &self.0.state.unlisted;
        let known = unlisted.lock().get(name).cloned();
        let state = known.map_or_else(|| make().map(|entry| self.state_of(entry)), Ok)?;
        Ok(self.adopt(unlisted.lock().entry(name.to_owned()).or_insert(state)))
    }

    /// The decoded node, kept for the next caller. Bad data is among its problems; only cancelling and
    /// wrong settings are errors.
    pub fn document(&self, settings: &Settings, progress: &Progress) -> Result<Arc<Document>> {
        let (documents, key) =
            (&self.library().0.documents, (self.id(), self.library().revision(), settings.clone()));
        let get = || {
            documents.get(key.clone(), || {
                memory::release();
                self.decode(settings, progress)
            })
        };
        let document = get()?;
        if !self.library().is_outdated(&document) {
            return Ok(document);
        }
        documents.retain(|known, _| *known != key);
        get()
    }

    /// [`Node::document`] for bulk work, which would only push more useful things out of the cache.
    pub fn decode(&self, settings: &Settings, progress: &Progress) -> Result<Document> {
        Document::decode(self, self.library().0.detail, settings, progress)
    }

    /// Whether an error has been found so far in it or below it. Only a check of it all can say that there is none.
    pub fn has_known_errors(&self) -> bool {
        self.0.state.has_errors.load(Ordering::Relaxed)
    }

    /// Errors that come of the user's options say nothing about the file.
    pub(super) fn remember_errors(&self, problems: &[Problem], settings: &Settings) {
        if settings.is_empty() && problems.iter().any(|problem| problem.severity == Severity::Error) {
            for node in std::iter::successors(Some(self), |node| node.enclosing()) {
                node.0.state.has_errors.store(true, Ordering::Relaxed);
            }
        }
    }

    pub(super) fn repeats(&self) -> Repeats {
        self.0.repeats
    }

    pub(super) fn repeating(&self, repeats: Repeats) -> Self {
        Self(Arc::new(Handle { repeats, ..Handle::clone(&self.0) }))
    }

    fn state_of(&self, child: Entry) -> Arc<State> {
        let id = NodeId(cache::fingerprint(&(self.id(), child.name.clone())));
        State::with_id(id, self.library().patched(child), None)
    }

    fn adopt(&self, state: &Arc<State>) -> Self {
        let (library, address) = (self.library().clone(), self.address().join(&state.entry.name));
        Self(Arc::new(Handle {
            library,
            state: state.clone(),
            address,
            parent: Some(self.clone()),
            repeats: Repeats::Nothing,
            folder: OnceLock::new(),
        }))
    }

    /// No lock is held while listing, since a format may list its neighbours.
    fn child_states(&self, progress: &Progress) -> Result<Option<&Listing>> {
        if !self.is_branch() {
            return Ok(None);
        }
        if let Some(known) = self.0.state.children.get() {
            return Ok(Some(known));
        }
        may_take_long();
        limits::PATH_DEPTH.check(self.lineage().count() as u64)?;
        let place = self.place();
        let (states, omissions) = match place.content::<Directory>() {
            Some(directory) => (self.library().list_directory(&directory.0)?, Vec::new()),
            None => {
                let settings = Settings::new();
                let mut cx = Context::new(&*place, &settings, progress);
                let mut entries = contain_panic(|| self.identity().content.children(&mut cx))??;
                if let Some(layer) = entries.iter().find_map(|entry| entry.bytes.as_ref()) {
                    layer.charge_nodes(entries.len())?;
                }
                entries.extend(self.applied().into_iter().flat_map(|applied| applied.children.clone()));
                formats::make_names_distinct(&mut entries);
                (entries.into_iter().map(|entry| self.state_of(entry)).collect(), cx.finish().omissions)
            }
        };
        Ok(Some(
            self.0
                .state
                .children
                .get_or_init(|| Box::new(Listing { states, omissions, by_name: OnceLock::new() })),
        ))
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        (self.id(), self.library().revision()) == (other.id(), other.library().revision())
    }
}

impl Eq for Node {}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.address().as_str())
    }
}

#[cfg(test)]
impl Library {
    /// A node that stands by itself.
    pub fn node_of(&self, entry: Entry) -> Node {
        let address = entry.name.as_str().into();
        Node::top(self, State::new(entry, None), address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::asset::Asset;
    use crate::bytes::Reader;
    use crate::formats::{Content, Identity};
    use crate::library::Detail;

    /// Lists itself a hundred times.
    struct Mirror(Layer);

    impl Content for Mirror {
        fn is_branch(&self) -> bool {
            true
        }

        fn children(&self, _: &mut Context) -> Result<Vec<Entry>> {
            Ok((0..100).map(|index| entry(index, &self.0)).collect())
        }

        fn decode(&self, _: &mut Reader, _: &mut Context) -> Result<Asset> {
            Ok(Asset::None)
        }
    }

    fn entry(index: usize, layer: &Layer) -> Entry {
        let identity = Identity::new(Kind::Container, "mirror", Mirror(layer.clone()));
        Entry::known(index.to_string(), layer.clone(), identity)
    }

    #[test]
    fn nodes_that_list_the_same_bytes_share_one_budget() {
        let top = Library::new(Detail::Roles).node_of(entry(0, &Layer::of_bytes("file", vec![0; 8])));
        let below = |nodes: Vec<Node>| nodes.into_iter().map(|node| node.children(&Progress::default()));
        let grandchildren = below(top.children(&Progress::default()).unwrap()).flat_map(Result::unwrap);
        let refusal = below(grandchildren.collect()).find_map(Result::err).unwrap();
        assert_eq!(refusal.code(), "limit.file.nodes");
    }
}
