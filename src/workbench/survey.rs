//! Visiting everything below some nodes: in parallel, with the results in order.

use std::fmt;
use std::ops::RangeInclusive;

use rayon::prelude::*;

use crate::asset::Settings;
use crate::bytes::{Address, Code, Error, ErrorKind, Result};
use crate::jobs::Progress;
use crate::library::{Document, Filter, Node};

/// Takes results as they are found. Its error stops the work.
pub type Sink<'a, T> = &'a mut dyn FnMut(T) -> Result<()>;

/// Nodes are decoded in batches, which bound both the wait for a result and the documents held at once.
/// Small nodes go in longer ones, or the cores would mostly wait for each other.
const BATCH_NODES: RangeInclusive<usize> = 16..=512;
const BATCH_BYTES: u64 = 4 << 20;

/// A node that could not be read in full, so that an answer may lack some of it.
#[derive(Clone, Debug)]
pub struct Skipped {
    pub address: Address,
    pub reason: String,
    pub code: Code,
}

impl Skipped {
    /// Cancelling is no fault of the node, and stays an error.
    pub(super) fn unless_cancelled(node: &Node, error: Error) -> Result<Self> {
        if error.kind() == ErrorKind::Cancelled {
            return Err(error);
        }
        Ok(Self { address: node.address().clone(), reason: error.to_string(), code: error.code() })
    }

    pub(super) fn if_damaged(node: &Node, document: &Document) -> Option<Self> {
        let problem = *node.failures(document).first()?;
        Some(Self { address: node.address().clone(), reason: problem.to_string(), code: problem.code })
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.address, self.reason)
    }
}

pub(super) struct Survey {
    pub nodes: Vec<Node>,
    pub skipped: Vec<Skipped>,
}

impl Survey {
    /// The nodes at and below `roots` that `filter` admits, each once.
    pub fn of(roots: &[Node], filter: &Filter, progress: &Progress) -> Result<Self> {
        let mut survey = Self { nodes: Vec::new(), skipped: Vec::new() };
        let mut seen = std::collections::HashSet::new();
        for root in roots {
            root.walk(progress, &mut |node, failure| {
                if let Some(error) = failure {
                    survey.skipped.push(Skipped::unless_cancelled(node, error)?);
                }
                if !node.is_companion() && filter.admits(node) && seen.insert(node.id()) {
                    survey.nodes.push(node.clone());
                }
                Ok(())
            })?;
        }
        Ok(survey)
    }

    /// Decodes each node and runs `work` on it, then gives `take` the results in order.
    pub fn run<T: Send>(
        mut self,
        progress: &Progress,
        work: impl Fn(&Node, Document) -> Result<T> + Sync,
        mut take: impl FnMut(&Node, T) -> Result<()>,
    ) -> Result<Vec<Skipped>> {
        progress.expect(self.nodes.len() as u64);
        let decode = |node: &Node| {
            let document = node.decode(&Settings::new(), &progress.inner())?;
            Ok((Skipped::if_damaged(node, &document), work(node, document)?))
        };
        for batch in batches(&self.nodes) {
            let results: Vec<Result<_>> = batch.par_iter().with_max_len(1).map(decode).collect();
            for (node, result) in batch.iter().zip(results) {
                match result {
                    Ok((damage, result)) => {
                        self.skipped.extend(damage);
                        take(node, result)?;
                    }
                    Err(error) => self.skipped.push(Skipped::unless_cancelled(node, error)?),
                }
                progress.advance(1);
            }
        }
        // An archive that cannot be listed mostly gives the same reason when it is decoded.
        let mut said = std::collections::HashSet::new();
        self.skipped.retain(|skipped| said.insert(skipped.to_string()));
        Ok(self.skipped)
    }
}

fn batches(mut nodes: &[Node]) -> impl Iterator<Item = &[Node]> {
    std::iter::from_fn(move || {
        let mut bytes = 0_u64;
        let small = nodes.iter().take(*BATCH_NODES.end()).take_while(|node| {
            // A node without bytes may be made from all of its archive.
            bytes = bytes.saturating_add(node.size().unwrap_or(BATCH_BYTES / *BATCH_NODES.start() as u64));
            bytes <= BATCH_BYTES
        });
        let len = small.count().max(*BATCH_NODES.start()).min(nodes.len());
        nodes.split_off(..len).filter(|batch| !batch.is_empty())
    })
}
