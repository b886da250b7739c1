//! What a node is: to the built-in formats, and under layouts.

use super::Node;
use crate::bytes::limits;
use crate::formats::layouts::Applied;
use crate::formats::{Claim, Confidence, Format, Identity};
use crate::jobs::{contain_panic, may_take_long};

impl Node {
    pub fn identity(&self) -> &Identity {
        self.applied()
            .and_then(|applied| applied.identity.as_ref())
            .unwrap_or_else(|| self.built_in_identity())
    }

    /// What it is without layouts, which is all that built-in formats know of each other.
    pub fn built_in_identity(&self) -> &Identity {
        self.0.state.entry.identity.as_ref().unwrap_or_else(|| &self.recognised().identity)
    }

    /// The built-in format of the file that it is, or is a part of.
    pub fn format(&self) -> Option<&Format> {
        let file = self.lineage().find(|node| node.is_file())?;
        self.library().registry().formats().get(usize::from(file.recognised().format?))
    }

    /// Whether a layout reads it, or the file that it is a part of.
    pub fn has_layout(&self) -> bool {
        [self, self.archive()].iter().any(|node| node.applied().is_some_and(|it| it.identity.is_some()))
    }

    /// Whether a built-in format is sure of it.
    pub fn is_built_in(&self) -> bool {
        !self.is_file() || self.recognised().confidence > Confidence::Weak
    }

    pub(super) fn recognised(&self) -> &Claim {
        self.0.state.recognised.get_or_init(|| {
            let Some(bytes) = self.bytes() else { return Identity::unknown().with(Confidence::Weak) };
            may_take_long();
            let nesting = limits::NESTING.check(bytes.depth());
            let chosen = self.chosen_format().filter(|id| self.library().layouts().named(id).is_none());
            let recognise = || {
                bytes.sampling(|| {
                    self.library().registry().recognise(&*self.place(), bytes, chosen.as_deref())
                })
            };
            let claim = nesting.and_then(|()| contain_panic(recognise)?);
            claim.unwrap_or_else(|error| Identity::failed(error).with(Confidence::Certain))
        })
    }

    /// Whether it is a part of a format that no layout asks for.
    pub(super) fn is_beyond_layouts(&self) -> bool {
        let (entry, layouts) = (&self.0.state.entry, self.library().layouts());
        entry
            .identity
            .as_ref()
            .is_some_and(|it| entry.bytes.is_none() || !layouts.may_read(self.address(), &it.type_name))
    }

    pub(in crate::library) fn applied(&self) -> Option<&Applied> {
        let apply = || {
            let bytes = self.bytes().filter(|_| !self.is_beyond_layouts())?;
            limits::NESTING.check(bytes.depth()).ok()?;
            let listed =
                self.0.state.entry.identity.clone().map(|identity| identity.with(Confidence::Certain));
            let (built_in, chosen) =
                (listed.as_ref().unwrap_or_else(|| self.recognised()), self.chosen_format());
            let apply = || {
                self.library().layouts().apply(
                    &*self.place(),
                    bytes,
                    built_in,
                    self.is_file(),
                    chosen.as_deref(),
                )
            };
            let applied = contain_panic(|| bytes.sampling(apply)).ok()?;
            (!applied.is_empty()).then(|| Box::new(applied))
        };
        self.0.state.applied.get_or_init(apply).as_deref()
    }
}
