//! A library with edits over it, or with other layouts. It shares the files and the caches, and has a tree of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::node::State;
use super::{Detail, Document, Library, Node, NodeId, Selector};
use crate::asset::Settings;
use crate::bytes::{Address, Patches, Result};
use crate::formats::Entry;
use crate::formats::layouts::Layouts;
use crate::jobs::Progress;

pub(super) struct Revision {
    number: u64,
    patches: Patches,
    layouts: Arc<Layouts>,
    /// With patches, the revision that has the same layouts and none.
    unedited: Option<Arc<Revision>>,
    /// Its own files and folders, by the ids that they share with the unedited ones.
    tops: Mutex<HashMap<NodeId, Arc<State>>>,
}

impl Library {
    /// The same files under `patches`, in place of any that this library has.
    pub fn with_patches(&self, patches: &Patches) -> Self {
        let unedited = self.unedited();
        if patches.is_empty() {
            unedited
        } else {
            self.revised(patches.clone(), self.layouts().clone(), unedited.1)
        }
    }

    /// The same files, read with `layouts`.
    pub fn with_layouts(&self, layouts: Layouts) -> Self {
        self.revised(Patches::default(), layouts.into(), None).with_patches(&self.patches())
    }

    fn revised(&self, patches: Patches, layouts: Arc<Layouts>, unedited: Option<Arc<Revision>>) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        Self(
            self.0.clone(),
            Some(Arc::new(Revision { number, patches, layouts, unedited, tops: Mutex::default() })),
        )
    }

    pub fn layouts(&self) -> &Arc<Layouts> {
        self.1.as_ref().map_or(&self.0.layouts, |revision| &revision.layouts)
    }

    pub fn unedited(&self) -> Self {
        match &self.1 {
            Some(revision) if !revision.patches.is_empty() => Self(self.0.clone(), revision.unedited.clone()),
            _ => self.clone(),
        }
    }

    pub fn patches(&self) -> Patches {
        self.1.as_ref().map(|it| it.patches.clone()).unwrap_or_default()
    }

    /// Differs between libraries that have other edits or layouts.
    pub fn revision(&self) -> u64 {
        self.1.as_ref().map_or(0, |it| it.number)
    }

    /// Grows whenever a file is forgotten. Patches that were made before then no longer reach that file.
    pub fn reloads(&self) -> u64 {
        self.0.reloads.load(Ordering::SeqCst)
    }

    /// A node as this library has it. A node itself always reads the library that it came from.
    pub fn current(&self, node: &Node) -> Result<Node> {
        match node.parent() {
            _ if node.library().revision() == self.revision() => Ok(node.clone()),
            Some(parent) if let Ok(Some(child)) = self.current(parent)?.child(node.name()) => Ok(child),
            _ => self.node(node.address().as_str()),
        }
    }

    /// An empty library that opens what lies at `copy` in the formats that this one has for `source`.
    pub fn for_copy(&self, source: &Address, copy: &Address) -> Self {
        let library = Self::of(
            Detail::Fields,
            self.0.registry.clone(),
            self.layouts().moved(|pinned| pinned.moved(source, copy)).into(),
        );
        let moved = |selector: &Selector| match selector {
            Selector::Address(address) => Selector::Address(address.moved(source, copy)),
            by_name => by_name.clone(),
        };
        *library.0.chosen.write() =
            self.0.chosen.read().iter().map(|(it, id)| (moved(it), id.clone())).collect();
        library
    }

    /// An empty library with no edits and none of the user's layouts. It keeps the built-in formats that were chosen.
    pub fn as_shipped(&self) -> Self {
        let library =
            Self::of(Detail::Fields, self.0.registry.clone(), Self::new(Detail::Fields).layouts().clone());
        let chosen = self.0.chosen.read();
        let built_in = chosen.iter().filter(|(_, id)| self.registry().format(id).is_ok());
        *library.0.chosen.write() = built_in.cloned().collect();
        library
    }

    /// This library's counterpart of a file, a folder or the demo.
    pub(super) fn own(&self, unedited: Arc<State>) -> Arc<State> {
        let Some(revision) = &self.1 else { return unedited };
        let make = || unedited.with_entry(self.patched(unedited.entry.clone()));
        revision.tops.lock().entry(unedited.id).or_insert_with(make).clone()
    }

    pub(super) fn patched(&self, mut entry: Entry) -> Entry {
        if let (Some(revision), Some(bytes)) =
            (self.1.as_ref().filter(|it| !it.patches.is_empty()), &mut entry.bytes)
        {
            *bytes = bytes.under(&revision.patches);
        }
        entry
    }
}

impl Node {
    /// [`Node::document`] with all its fields, whatever the library is otherwise asked to record.
    pub fn described(&self, settings: &Settings, progress: &Progress) -> Result<Arc<Document>> {
        if self.library().0.detail == Detail::Fields {
            return self.document(settings, progress);
        }
        Document::decode(self, Detail::Fields, settings, progress).map(Arc::new)
    }
}
