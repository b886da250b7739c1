//! Decoding everything below some nodes, for its problems and its coverage.

use std::collections::HashSet;

use super::bulk::{self, Share, TooLarge};
use super::{Coverage, Detail, Document, Filter, Node};
use crate::asset::{Asset, Settings};
use crate::bytes::{Error, Problem, Result, Severity};
use crate::formats::Remarks;
use crate::jobs::{Progress, contain_panic};

/// Nodes are checked in batches of at least this many, which end where a file on disk does.
const LEAST_BATCH: usize = 1024;

#[derive(Default)]
pub struct Outcome {
    pub node_count: usize,
    /// How many archives could not be listed, so that what they hold is unchecked.
    pub unlisted: usize,
    pub coverage: Coverage,
    /// Most nodes have nothing to say, and are only counted.
    pub kept: Vec<Checked>,
}

impl Outcome {
    pub fn count(&self, severity: Severity) -> usize {
        self.kept.iter().flat_map(|it| &it.problems).filter(|it| it.severity == severity).count()
    }

    pub fn has_failed(&self) -> bool {
        self.unlisted > 0 || self.count(Severity::Error) > 0
    }
}

/// What is kept of one node once its document is dropped.
pub struct Checked {
    pub node: Node,
    pub problems: Vec<Problem>,
    /// Only the verdicts, the report and the options that were set.
    pub remarks: Remarks,
    pub coverage: Coverage,
}

impl Checked {
    fn of(
        node: &Node,
        document: Document,
        listing: Option<Error>,
        settings: &Settings,
        inspect: Inspect,
    ) -> Self {
        let coverage = Coverage::of(node, &document);
        inspect(node, &document, coverage);
        let mut problems = document.problems;
        let late = contain_panic(|| decode_rest(&document.asset)).unwrap_or_else(|panic| Err(panic.into()));
        for problem in listing.into_iter().chain(late.err()).map(Error::into_problem) {
            if !problems.iter().any(|known| known.message == problem.message) {
                problems.push(problem);
            }
        }
        node.remember_errors(&problems, settings);
        let mut remarks = document.remarks;
        remarks.facts.retain(|fact| fact.passed.is_some());
        remarks.options.retain(|option| settings.contains_key(option.key.as_str()));
        remarks.facts.shrink_to_fit();
        remarks.options.shrink_to_fit();
        Self { node: node.clone(), problems, remarks, coverage }
    }

    pub fn has_findings(&self) -> bool {
        !self.problems.is_empty() || !self.remarks.facts.is_empty() || self.remarks.report.is_some()
    }
}

/// Decodes what is made only on demand and can still fail: some frames and samples.
fn decode_rest(asset: &Asset) -> Result<()> {
    // A timeline plays streams that other nodes decode, and offers only frames that it has tested.
    if matches!(asset, Asset::Timeline(_)) {
        return Ok(());
    }
    let frames = asset.raster().into_iter().flat_map(|raster| &raster.frames);
    frames.filter(|frame| frame.can_fail()).try_for_each(|frame| frame.picture().map(drop))?;
    let samples = asset.sound().map(|sound| &sound.samples).filter(|samples| samples.can_fail());
    samples.map_or(Ok(()), |samples| samples.decode(&mut |_| Ok(())))
}

pub fn check(roots: &[Node], filter: &Filter, settings: &Settings, progress: &Progress) -> Result<Outcome> {
    check_with(roots, filter, settings, Detail::Roles, &|_, _, _| (), progress)
}

/// Looks at each document before it is dropped, on any thread.
pub type Inspect<'a> = &'a (dyn Fn(&Node, &Document, Coverage) + Sync);

pub fn check_with(
    roots: &[Node],
    filter: &Filter,
    settings: &Settings,
    detail: Detail,
    inspect: Inspect,
    progress: &Progress,
) -> Result<Outcome> {
    let (mut nodes, mut seen, mut outcome) = (Vec::new(), HashSet::new(), Outcome::default());
    for root in Node::with_companions_marked(roots.to_vec()) {
        root.walk(progress, &mut |node, failure| {
            if !node.is_companion() && (failure.is_some() || filter.admits(node)) && seen.insert(node.id()) {
                outcome.unlisted += usize::from(failure.is_some());
                nodes.push((node.clone(), failure));
                progress.expect(1);
            }
            Ok(())
        })?;
    }
    outcome.node_count = nodes.len();
    let check_one = |(node, listing): &(Node, Option<Error>), share: Share| -> Result<_, TooLarge> {
        share.admit_node(node)?;
        let decoded = Document::decode(node, detail, settings, &progress.inner());
        decoded.iter().try_for_each(|document| share.admit_asset(&document.asset))?;
        let checked = decoded.map(|document| Checked::of(node, document, listing.clone(), settings, inspect));
        progress.advance(1);
        Ok(checked.map(|it| {
            let is_kept = it.has_findings() || !it.remarks.options.is_empty();
            (it.coverage, is_kept.then(|| Box::new(it)))
        }))
    };
    // Cores that worked on different archives would push each other's parts out of the cache.
    let mut nodes = nodes.into_iter().peekable();
    while nodes.peek().is_some() {
        let mut batch: Vec<_> = nodes.by_ref().take(LEAST_BATCH).collect();
        batch.extend(std::iter::from_fn(|| nodes.next_if(|(node, _)| node.path().is_none())));
        for result in bulk::each(&batch, check_one) {
            let (coverage, kept) = result?;
            outcome.coverage += coverage;
            outcome.kept.extend(kept.map(|checked| *checked));
        }
    }
    Ok(outcome)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::internals::promises::assert_same_at_every_detail;
    use crate::library::DEMO;

    #[test]
    fn every_node_of_the_demo_has_the_same_problems_and_coverage_at_every_detail() {
        let nodes = crate::testing::open(DEMO).descendants(&Progress::default()).unwrap();
        assert!(nodes.len() > 1000);
        nodes.iter().for_each(|node| assert_same_at_every_detail(node, &Settings::new()));
    }
}
