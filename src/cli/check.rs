//! `check`

use std::collections::{BTreeMap, HashSet};
use std::process::ExitCode;

use rayon::prelude::*;
use serde_json::{Value as Json, json};

use super::args::{FilterArgs, JobsArgs, SetArgs, open_all};
use super::output::{Stdout, counted, plain, warn, with_progress};
use crate::asset::{Asset, Settings};
use crate::bytes::{Error, Problem, Result, Severity};
use crate::export::fields;
use crate::formats::{Fact, Remarks};
use crate::jobs::{Progress, contain_panic};
use crate::library::{Coverage, Detail, Filter, Node};

/// Nodes are checked in batches of at least this many, which end where a file on disk does.
const LEAST_BATCH: usize = 1024;
const JSON_VERSION: u32 = 1;
/// A test that more nodes than this have passed is summed up in one line.
const LISTED_PASSES: usize = 3;

/// Decode everything below, and print the problems and how many bytes are understood
#[derive(clap::Args)]
#[command(after_help = "Examples:
  assetscope check demo:
  assetscope check demo:/kohan --type TGR --notes
  assetscope check demo:/cdi --json > report.json")]
pub struct Check {
    #[arg(required = true, value_name = "ADDRESS", value_hint = clap::ValueHint::AnyPath)]
    addresses: Vec<String>,
    /// Print notes as well as warnings and errors
    #[arg(long)]
    notes: bool,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    set: SetArgs,
    #[command(flatten)]
    jobs: JobsArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Default)]
struct Outcome {
    node_count: usize,
    coverage: Coverage,
    /// Most nodes have nothing to say, and are only counted.
    kept: Vec<Checked>,
}

impl Outcome {
    fn and(mut self, later: Self) -> Self {
        self.node_count += later.node_count;
        self.coverage += later.coverage;
        self.kept.extend(later.kept);
        self
    }
}

/// What is kept of one node once its document is dropped.
struct Checked {
    node: Node,
    problems: Vec<Problem>,
    remarks: Remarks,
    coverage: Coverage,
}

impl Checked {
    fn of(node: Node, listing: Option<Error>, settings: &Settings, progress: &Progress) -> Result<Self> {
        let document = node.decode(settings, progress)?;
        let coverage = Coverage::of(&node, &document);
        let mut problems = document.problems;
        let late =
            contain_panic(|| decode_rest(&node, &document.asset)).unwrap_or_else(|panic| Err(panic.into()));
        for problem in listing.into_iter().chain(late.err()).map(Error::into_problem) {
            if !problems.iter().any(|known| known.message == problem.message) {
                problems.push(problem);
            }
        }
        let mut remarks = document.remarks;
        remarks.facts.retain(|fact| fact.passed.is_some());
        remarks.options.retain(|option| settings.contains_key(option.key));
        remarks.facts.shrink_to_fit();
        remarks.options.shrink_to_fit();
        Ok(Self { node, problems, remarks, coverage })
    }

    fn has_findings(&self) -> bool {
        !self.problems.is_empty() || !self.remarks.facts.is_empty() || self.remarks.report.is_some()
    }

    fn as_json(&self) -> Json {
        json!({
            "address": self.node.address(),
            "kind": self.node.kind(),
            "type": self.node.type_name(),
            "problems": self.problems.iter().map(fields::problem).collect::<Json>(),
            "verdicts": self.remarks.facts,
            "coverage": self.coverage,
            "report": self.remarks.report,
        })
    }
}

/// Decodes what is made only on demand: a packed member's bytes, and an asset's frames and samples.
fn decode_rest(node: &Node, asset: &Asset) -> Result<()> {
    if let Some(bytes) = node.bytes().filter(|bytes| bytes.depth() > 0 && !bytes.is_empty()) {
        bytes.span(bytes.len() - 1, 1).read()?;
    }
    asset
        .raster()
        .iter()
        .flat_map(|raster| &raster.frames)
        .try_for_each(|frame| frame.picture().map(drop))?;
    asset.sound().map_or(Ok(()), |sound| sound.samples.decode(&mut |_| Ok(())))
}

fn check_all(roots: &[Node], filter: &Filter, settings: &Settings, progress: &Progress) -> Result<Outcome> {
    let (mut nodes, mut seen) = (Vec::new(), HashSet::new());
    for root in roots {
        root.walk(progress, &mut |node, failure| {
            if (failure.is_some() || filter.admits(node)) && seen.insert(node.id()) {
                nodes.push((node.clone(), failure));
                progress.expect(1);
            }
            Ok(())
        })?;
    }
    let check = |(node, failure)| -> Result<Outcome> {
        let checked = Checked::of(node, failure, settings, &progress.inner())?;
        progress.advance(1);
        let (coverage, is_kept) =
            (checked.coverage, checked.has_findings() || !checked.remarks.options.is_empty());
        Ok(Outcome { node_count: 1, coverage, kept: is_kept.then_some(checked).into_iter().collect() })
    };
    // Cores that worked on different archives would push each other's parts out of the cache.
    let (mut nodes, mut outcome) = (nodes.into_iter().peekable(), Outcome::default());
    while nodes.peek().is_some() {
        let mut batch: Vec<_> = nodes.by_ref().take(LEAST_BATCH).collect();
        batch.extend(std::iter::from_fn(|| nodes.next_if(|(node, _)| node.path().is_none())));
        let checked = batch.into_par_iter().with_max_len(1).map(check);
        outcome = outcome.and(checked.try_reduce(Outcome::default, |all, later| Ok(all.and(later)))?);
    }
    Ok(outcome)
}

impl Check {
    pub fn run(self) -> Result<ExitCode> {
        self.jobs.apply()?;
        let (filter, roots) = (self.filter.filter()?, open_all(&self.addresses, Detail::Checks)?);
        let Outcome { node_count, coverage, kept } =
            with_progress("Checking", |it| check_all(&roots, &filter, &self.set.settings(), it))?;
        self.set.warn_of_unused(|key| kept.iter().flat_map(|it| &it.remarks.options).any(|it| it.key == key));
        if node_count == 0 {
            warn("nothing matches the filters");
        }
        let count =
            |severity| kept.iter().flat_map(|it| &it.problems).filter(|it| it.severity == severity).count();
        let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Note].map(count);

        let mut out = Stdout::new();
        if self.json {
            out.json(&json!({
                "version": JSON_VERSION,
                "checked": node_count,
                "errors": errors,
                "warnings": warnings,
                "notes": notes,
                "coverage": coverage,
                "nodes": kept.iter().filter(|it| it.has_findings()).map(Checked::as_json).collect::<Json>(),
            }))?;
            return out.finish(errors > 0);
        }
        let shows_notes = self.notes || node_count == 1;
        for Checked { node, problems, .. } in &kept {
            for problem in problems.iter().filter(|it| shows_notes || it.severity > Severity::Note) {
                writeln!(out, "{}", plain(&format!("{}: {}: {problem}", problem.severity, node.address())))?;
            }
        }
        print_verdicts(&kept, &mut out)?;
        let counts =
            [(errors, "error"), (warnings, "warning"), (notes, "note")].map(|it| counted(it.0, it.1));
        let hint = if notes > 0 && !shows_notes { " (--notes prints them)" } else { "" };
        writeln!(out, "Checked {}: {}{hint}", counted(node_count, "node"), counts.join(", "))?;
        print_coverage(coverage, &mut out)?;
        out.finish(errors > 0)
    }
}

fn print_verdicts(kept: &[Checked], out: &mut Stdout) -> Result<()> {
    let verdicts = || kept.iter().flat_map(|it| it.remarks.facts.iter().map(move |fact| (&it.node, fact)));
    let mut passes = BTreeMap::<&str, usize>::new();
    for (_, fact) in verdicts().filter(|(_, fact)| fact.passed == Some(true)) {
        *passes.entry(&fact.label).or_default() += 1;
    }
    passes.retain(|_, count| *count > LISTED_PASSES);
    for (node, Fact { label, value, passed }) in verdicts() {
        let outcome = match passed {
            Some(true) if passes.contains_key(label.as_str()) => continue,
            Some(true) => "passed",
            _ => "failed",
        };
        writeln!(out, "{}", plain(&format!("{outcome}: {}: {label}: {value}", node.address())))?;
    }
    passes.iter().try_for_each(|(label, count)| writeln!(out, "passed: {count} nodes: {}", plain(label)))
}

fn print_coverage(coverage: Coverage, out: &mut Stdout) -> Result<()> {
    let (Coverage { decoded, padding, unknown, unread }, total) = (coverage, coverage.total());
    // Rounded down, so that 100% means every byte.
    let Some(tenths) = (u128::from(decoded + padding) * 1000).checked_div(total.into()) else {
        return Ok(());
    };
    let parts = format!("{decoded} decoded, {padding} padding, {unknown} unknown, {unread} unread");
    writeln!(out, "Understood {}.{}% of {total} bytes: {parts}", tenths / 10, tenths % 10)
}
