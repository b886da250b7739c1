//! Going through everything below a node, so that what several files show is met once.

use foldhash::HashSet;

use super::Node;
use crate::asset::{Kind, Settings};
use crate::bytes::{Error, ErrorKind, Layer, LayerId, Result};
use crate::jobs::{Progress, contain_panic};

/// How much of a node another one beside it already shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Repeats {
    Nothing,
    /// It lists what the other half of a pair of files does.
    Children,
    /// It is a part of the other, as a track's file is of a cue sheet.
    Everything,
}

impl Node {
    /// The files beside this one that are parts of it.
    pub fn companions(&self) -> Vec<Layer> {
        contain_panic(|| self.identity().content.companions(&*self.place())).unwrap_or_default()
    }

    /// Whether a walk reached it beside a file that it is a part of. It is then only to be named.
    pub fn is_companion(&self) -> bool {
        self.repeats() == Repeats::Everything
    }

    /// The same nodes, with those marked that are [parts of others](Node::is_companion) among them.
    pub fn with_companions_marked(nodes: Vec<Self>) -> Vec<Self> {
        let parts: HashSet<LayerId> = nodes.iter().flat_map(Self::companions).map(|it| it.id()).collect();
        // Two files that each claimed the other would otherwise both be left out.
        let is_part = |node: &Self| {
            node.bytes().is_some_and(|bytes| parts.contains(&bytes.id())) && node.companions().is_empty()
        };
        nodes
            .into_iter()
            .map(|it| if is_part(&it) { it.repeating(Repeats::Everything) } else { it })
            .collect()
    }

    /// The children that a walk goes on to. A node that ought to have some and lists none gives the reason.
    pub fn members(&self, progress: &Progress) -> Result<Vec<Self>> {
        if self.repeats() != Repeats::Nothing {
            return Ok(Vec::new());
        }
        let marked = |child: Self| match child.identity().content.mirrors_sibling() && !child.is_companion() {
            true => child.repeating(Repeats::Children),
            false => child,
        };
        Ok(Self::with_companions_marked(self.listing(progress)?).into_iter().map(marked).collect())
    }

    /// [`Node::children`], but an archive that cannot be read is an error and not an empty list.
    pub fn listing(&self, progress: &Progress) -> Result<Vec<Self>> {
        if let Some(refusal) = self.identity().failure().filter(|error| error.kind() == ErrorKind::Limit) {
            return Err(refusal.clone());
        }
        let children = self.children(progress)?;
        if children.is_empty() && self.kind() == Kind::Container {
            let document = self.decode(&Settings::new(), progress)?;
            if let Some(problem) = self.failures(&document).first() {
                return Err(Error::of_problem(problem));
            }
        }
        Ok(children)
    }

    /// Visits this node and all below it, parents first. Where listing fails, `visit` gets the error too.
    pub fn walk(
        &self,
        progress: &Progress,
        visit: &mut dyn FnMut(&Self, Option<Error>) -> Result<()>,
    ) -> Result<()> {
        progress.check()?;
        let (members, failure) = match self.members(&progress.inner()) {
            Ok(members) => (members, None),
            Err(error) => (Vec::new(), Some(error)),
        };
        visit(self, failure)?;
        members.iter().try_for_each(|member| member.walk(progress, visit))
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
}
