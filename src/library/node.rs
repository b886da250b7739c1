//! One place in the tree.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::disk::{self, Directory};
use super::{Document, Library};
use crate::asset::{Kind, Settings};
use crate::bytes::{Address, Error, Layer, Result, cache, limits};
use crate::formats::{self, Context, Entry, Identity, Place};
use crate::jobs::{Progress, contain_panic, may_take_long};

/// Differs for a file that was read anew.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(u64);

/// What is known of a node. It holds no parent, so the tree has no cycles.
pub(super) struct State {
    id: NodeId,
    pub(super) entry: Entry,
    path: Option<PathBuf>,
    recognised: OnceLock<Identity>,
    children: OnceLock<Arc<[Arc<State>]>>,
}

impl State {
    pub(super) fn new(entry: Entry, path: Option<PathBuf>) -> Arc<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = NodeId(NEXT.fetch_add(1, Ordering::Relaxed));
        Arc::new(Self { id, entry, path, recognised: OnceLock::new(), children: OnceLock::new() })
    }
}

/// A folder, archive or asset, and the way it was reached. Cheap to clone.
#[derive(Clone)]
pub struct Node(Arc<Handle>);

struct Handle {
    library: Library,
    state: Arc<State>,
    address: Address,
    parent: Option<Node>,
    /// For a node with no parent, the folder on disk around it.
    folder: OnceLock<Option<Node>>,
}

impl Node {
    pub(super) fn top(library: &Library, state: Arc<State>, address: Address) -> Self {
        Self(Arc::new(Handle {
            library: library.clone(),
            state,
            address,
            parent: None,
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

    /// The file or folder on disk that this node is.
    pub fn path(&self) -> Option<&Path> {
        self.0.state.path.as_deref()
    }

    /// Whether kind, type and [`Node::is_branch`] can be told without reading anything.
    pub fn is_recognised(&self) -> bool {
        self.0.state.entry.identity.is_some() || self.0.state.recognised.get().is_some()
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
        self.identity().content.is_branch()
    }

    /// The node that this one was reached from.
    pub fn parent(&self) -> Option<&Self> {
        self.0.parent.as_ref()
    }

    /// The folder or archive around it, whether or not that was opened.
    pub fn enclosing(&self) -> Option<&Self> {
        let folder = || {
            self.path()?;
            Some(self.library().disk_node(&disk::parent_of(Path::new(self.address().as_str()))?))
        };
        self.parent().or_else(|| self.0.folder.get_or_init(folder).as_ref())
    }

    /// The file, on disk or in another archive, whose format this node is a part of.
    pub fn archive(&self) -> &Self {
        self.lineage().find(|node| node.0.state.entry.identity.is_none()).unwrap_or(self)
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
        Ok(self.child_states(progress)?.iter().map(|state| self.adopt(state)).collect())
    }

    /// The child of this name; failing that, one whose name differs only in letter case.
    pub fn child(&self, name: &str) -> Result<Option<Self>> {
        let states = self.child_states(&Progress::default())?;
        let exact = states.iter().find(|state| state.entry.name == name);
        let found = exact.or_else(|| states.iter().find(|state| state.entry.name.eq_ignore_ascii_case(name)));
        Ok(found.map(|state| self.adopt(state)))
    }

    /// Visits this node and all below it, parents first. Where listing fails, `visit` gets the error too.
    pub fn walk(
        &self,
        progress: &Progress,
        visit: &mut dyn FnMut(&Self, Option<Error>) -> Result<()>,
    ) -> Result<()> {
        progress.check()?;
        let (children, failure) = match self.children(&progress.inner()) {
            Ok(children) => (children, None),
            Err(error) => (Vec::new(), Some(error)),
        };
        visit(self, failure)?;
        children.iter().try_for_each(|child| match child.identity().content.mirrors_sibling() {
            true => visit(child, None),
            false => child.walk(progress, visit),
        })
    }

    /// This node and all below it, parents first.
    pub fn descendants(&self, progress: &Progress) -> Result<Vec<Self>> {
        let mut nodes = Vec::new();
        self.walk(progress, &mut |node, _| {
            nodes.push(node.clone());
            Ok(())
        })?;
        Ok(nodes)
    }

    /// The decoded node, kept for the next caller. Bad data is among its problems; only cancelling and
    /// wrong settings are errors.
    pub fn document(&self, settings: &Settings, progress: &Progress) -> Result<Arc<Document>> {
        self.library().0.documents.get((self.id(), settings.clone()), || {
            cache::release_freed_memory();
            self.decode(settings, progress)
        })
    }

    /// [`Node::document`] for bulk work, which would only push more useful things out of the cache.
    pub fn decode(&self, settings: &Settings, progress: &Progress) -> Result<Document> {
        Document::decode(self, self.library().0.detail, settings, progress)
    }

    pub(super) fn identity(&self) -> &Identity {
        let State { entry, recognised, .. } = &*self.0.state;
        entry.identity.as_ref().unwrap_or_else(|| {
            recognised.get_or_init(|| {
                let Some(bytes) = &entry.bytes else { return Identity::unknown() };
                may_take_long();
                let nesting = limits::NESTING.check(bytes.depth());
                let identity = nesting.and_then(|()| Ok(contain_panic(|| formats::recognise(self, bytes))?));
                identity.unwrap_or_else(Identity::failed)
            })
        })
    }

    fn adopt(&self, state: &Arc<State>) -> Self {
        let (library, address) = (self.library().clone(), self.address().join(&state.entry.name));
        Self(Arc::new(Handle {
            library,
            state: state.clone(),
            address,
            parent: Some(self.clone()),
            folder: OnceLock::new(),
        }))
    }

    /// No lock is held while listing, since a format may list its neighbours.
    fn child_states(&self, progress: &Progress) -> Result<Arc<[Arc<State>]>> {
        if !self.is_branch() {
            return Ok(Arc::default());
        }
        if let Some(known) = self.0.state.children.get() {
            return Ok(known.clone());
        }
        may_take_long();
        limits::PATH_DEPTH.check(self.lineage().count() as u64)?;
        let states = match (self as &dyn Place).content::<Directory>() {
            Some(directory) => self.library().list_directory(&directory.0)?,
            None => {
                let settings = Settings::new();
                let mut cx = Context::new(self, &settings, progress);
                let mut entries = contain_panic(|| self.identity().content.children(&mut cx))??;
                if let Some(layer) = entries.iter().find_map(|entry| entry.bytes.as_ref()) {
                    layer.charge_nodes(entries.len())?;
                }
                formats::make_names_distinct(&mut entries);
                entries.into_iter().map(|entry| State::new(entry, None)).collect()
            }
        };
        Ok(self.0.state.children.get_or_init(|| states.into()).clone())
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Node {}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.address().as_str())
    }
}

fn boxed(node: Node) -> Box<dyn Place> {
    Box::new(node)
}

impl Place for Node {
    fn name(&self) -> &str {
        self.name()
    }

    fn address(&self) -> &Address {
        self.address()
    }

    fn bytes(&self) -> Option<&Layer> {
        self.bytes()
    }

    fn identity(&self) -> &Identity {
        self.identity()
    }

    fn outer(&self) -> Option<&dyn Place> {
        Some(self.enclosing()?)
    }

    fn inner(&self) -> Vec<Box<dyn Place>> {
        self.children(&Progress::default()).unwrap_or_default().into_iter().map(boxed).collect()
    }

    fn named(&self, name: &str) -> Option<Box<dyn Place>> {
        self.child(name).ok().flatten().map(boxed)
    }

    fn roots(&self) -> Vec<Box<dyn Place>> {
        self.library().roots().into_iter().map(boxed).collect()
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
    use crate::formats::Content;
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
        let top = Library::new(Detail::Checks).node_of(entry(0, &Layer::of_bytes("file", vec![0; 8])));
        let below = |nodes: Vec<Node>| nodes.into_iter().map(|node| node.children(&Progress::default()));
        let grandchildren = below(top.children(&Progress::default()).unwrap()).flat_map(Result::unwrap);
        let refusal = below(grandchildren.collect()).find_map(Result::err).unwrap();
        assert!(refusal.to_string().ends_with("nodes in the tree from this file"), "{refusal}");
    }
}
