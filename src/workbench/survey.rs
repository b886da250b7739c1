//! Visiting everything below some nodes: in parallel, with the results in order.

use std::fmt;

use rayon::prelude::*;

use crate::asset::Settings;
use crate::bytes::{Address, Error, ErrorKind, Result};
use crate::jobs::Progress;
use crate::library::{Document, Filter, Node};

/// Takes results as they are found. Its error stops the work.
pub type Sink<'a, T> = &'a mut dyn FnMut(T) -> Result<()>;

/// Bounds both the wait for the first result and the documents held at once.
const BATCH: usize = 16;

/// A node that could not be read in full, so that an answer may lack some of it.
#[derive(Clone, Debug)]
pub struct Skipped {
    pub address: Address,
    pub reason: String,
}

impl Skipped {
    /// Cancelling is no fault of the node, and stays an error.
    pub(super) fn unless_cancelled(node: &Node, error: Error) -> Result<Self> {
        if error.kind() == ErrorKind::Cancelled {
            return Err(error);
        }
        Ok(Self { address: node.address().clone(), reason: error.to_string() })
    }

    pub(super) fn if_damaged(node: &Node, document: &Document) -> Option<Self> {
        let problem = *node.failures(document).first()?;
        Some(Self { address: node.address().clone(), reason: problem.to_string() })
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
        for batch in self.nodes.chunks(BATCH) {
            let results: Vec<Result<_>> = batch.par_iter().map(decode).collect();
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
