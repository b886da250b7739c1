//! A node as a format sees it. What the format reaches through it is noted for the document.

use std::sync::{Arc, OnceLock};

use super::Node;
use super::dependencies::Dependencies;
use crate::bytes::{Address, Layer, Span};
use crate::formats::{Identity, Place, Registry};
use crate::jobs::Progress;

pub struct Visit {
    node: Node,
    dependencies: Option<Arc<Dependencies>>,
    outer: OnceLock<Option<Box<Visit>>>,
}

impl Node {
    /// For work whose result is not a document.
    pub fn place(&self) -> Box<dyn Place> {
        Box::new(Visit { node: self.clone(), dependencies: None, outer: OnceLock::new() })
    }

    pub(super) fn visit(&self, dependencies: &Arc<Dependencies>) -> Visit {
        // A node inside an archive goes stale with the file on disk.
        self.lineage().find_map(Self::staleness).inspect(|file| dependencies.add(file));
        Visit { node: self.clone(), dependencies: Some(dependencies.clone()), outer: OnceLock::new() }
    }
}

impl Visit {
    fn reach(&self, node: Node) -> Box<Self> {
        if let (Some(dependencies), Some(file)) = (&self.dependencies, node.staleness()) {
            dependencies.add(file);
        }
        Box::new(Self { node, dependencies: self.dependencies.clone(), outer: OnceLock::new() })
    }
}

impl Place for Visit {
    fn name(&self) -> &str {
        self.node.name()
    }

    fn address(&self) -> &Address {
        self.node.address()
    }

    fn bytes(&self) -> Option<&Layer> {
        self.node.bytes()
    }

    fn identity(&self) -> &Identity {
        self.node.built_in_identity()
    }

    fn registry(&self) -> &Registry {
        self.node.library().registry()
    }

    fn outer(&self) -> Option<&dyn Place> {
        Some(self.outer.get_or_init(|| Some(self.reach(self.node.enclosing()?.clone()))).as_deref()?)
    }

    fn inner(&self) -> Vec<Box<dyn Place>> {
        let children = self.node.children(&Progress::default()).unwrap_or_default();
        children.into_iter().map(|child| self.reach(child) as _).collect()
    }

    fn anchor(&self) -> Span {
        self.node.anchor().all()
    }

    fn named(&self, name: &str) -> Option<Box<dyn Place>> {
        Some(self.reach(self.node.child(name).ok()??))
    }

    fn unedited(&self) -> Option<Box<dyn Place>> {
        Some(self.node.library().unedited().current(&self.node).ok()?.place())
    }

    fn roots(&self) -> Vec<Box<dyn Place>> {
        let library = self.node.library();
        self.dependencies.iter().for_each(|it| it.add_roots(&library.0.root_changes));
        library.roots().into_iter().map(|root| self.reach(root) as _).collect()
    }
}
