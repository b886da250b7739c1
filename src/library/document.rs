//! Everything that decoding one node gives.

use super::{Detail, Node};
use crate::asset::{Asset, Settings};
use crate::bytes::cache::Weigh;
use crate::bytes::{Bytes, ErrorKind, Field, FieldTree, Layer, Problem, Reader, Reference, Result, Severity};
use crate::formats::{Context, Remarks};
use crate::jobs::{Progress, contain_panic};

/// Small documents are quickly made again. Thousands of them would hold more than they seem to, in scraps
/// that keep the allocator from reusing whole pages.
const LEAST_WEIGHT: usize = 256 << 10;

pub struct Document {
    /// The node's own bytes.
    pub bytes: Option<Layer>,
    pub asset: Asset,
    pub fields: FieldTree,
    pub problems: Vec<Problem>,
    pub references: Vec<Reference>,
    pub remarks: Remarks,
}

impl Document {
    pub(super) fn decode(
        node: &Node,
        detail: Detail,
        settings: &Settings,
        progress: &Progress,
    ) -> Result<Self> {
        progress.check()?;
        let bytes = node.bytes().cloned();
        let layer = bytes.clone().unwrap_or_else(|| Layer::of_bytes(node.name(), Bytes::new()));
        let mut reader = match detail {
            Detail::Checks => Reader::tallying(&layer),
            Detail::Fields | Detail::AssetsOnly => Reader::new(&layer, detail == Detail::Fields),
        };
        let mut cx = Context::new(node, settings, progress);
        cx.wants_scenery = detail != Detail::Checks;
        let decoded = contain_panic(|| node.identity().content.decode(&mut reader, &mut cx));
        // A parser may have kept a cancellation as a problem; such a document must not be cached.
        progress.check()?;
        let asset = match decoded.unwrap_or_else(|panic| Err(panic.into())) {
            Err(error) if error.kind() == ErrorKind::Usage => return Err(error),
            result => reader.recover(result).unwrap_or_default(),
        };
        let (fields, problems, references) = reader.finish();
        Ok(Self { bytes, asset, fields, problems, references, remarks: cx.finish() })
    }

    pub fn worst_problem(&self) -> Option<Severity> {
        self.problems.iter().map(|problem| problem.severity).max()
    }

    /// The node's own layer, then the layers made from it that have fields.
    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        let is_inner =
            |layer: &&Layer| self.bytes.as_ref().is_some_and(|own| *layer != own && layer.is_within(own));
        self.bytes.iter().chain(self.fields.layers().filter(is_inner))
    }
}

impl Weigh for Document {
    fn weight(&self) -> usize {
        // Fields keep the bytes that they were read from alive.
        const LARGEST_WINDOW: u64 = 16 << 20;
        let windows = self.fields.layers().map(Layer::len).filter(|len| *len <= LARGEST_WINDOW).sum::<u64>();
        let estimate = self.asset.weight() + self.fields.held() * 2 * size_of::<Field>() + windows as usize;
        estimate.max(LEAST_WEIGHT)
    }
}
