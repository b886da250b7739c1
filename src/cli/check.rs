//! `check`

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::process::ExitCode;

use serde_json::{Value as Json, json};

use super::args::{FilterArgs, JobsArgs, SetArgs, address, open_all};
use super::output::{Stdout, counted, plain, warn, with_progress};
use crate::bytes::{Code, Problem, Result, Severity};
use crate::export::fields;
use crate::formats::Fact;
use crate::library::check::{Checked, Outcome, check};
use crate::library::{Coverage, Detail, Node};

const JSON_VERSION: u32 = 1;
/// A test that more nodes than this have passed is summed up in one line.
const LISTED_PASSES: usize = 3;
/// How many problems of one code are printed.
const LISTED_PROBLEMS: usize = 3;

/// Decode every asset at or below an address, and print the problems and how many bytes are understood
#[derive(clap::Args)]
#[command(after_help = "Examples:
  assetscope check demo:
  assetscope check demo:/kohan --type TGR --notes
  assetscope check demo:/cdi --json > report.json")]
pub struct Check {
    #[arg(required = true, value_name = "ADDRESS", value_parser = address(), value_hint = clap::ValueHint::AnyPath)]
    addresses: Vec<String>,
    /// Print notes as well as warnings and errors
    #[arg(long)]
    notes: bool,
    /// Print every problem, and not only the first few of each code
    #[arg(long)]
    all: bool,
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

fn as_json(checked: &Checked) -> Json {
    json!({
        "address": checked.node.address(),
        "kind": checked.node.kind(),
        "type": checked.node.type_name(),
        "problems": checked.problems.iter().map(fields::problem).collect::<Json>(),
        "verdicts": checked.remarks.facts,
        "coverage": checked.coverage,
        "report": checked.remarks.report,
    })
}

impl Check {
    pub fn run(self) -> Result<ExitCode> {
        self.jobs.apply()?;
        let (filter, roots) = (self.filter.filter()?, open_all(&self.addresses, Detail::Roles)?);
        let outcome = with_progress("Checking", |it| check(&roots, &filter, &self.set.settings(), it))?;
        let [errors, warnings, notes] =
            [Severity::Error, Severity::Warning, Severity::Note].map(|it| outcome.count(it));
        let mut out = Stdout::new();
        out.fail_if(outcome.has_failed());
        let Outcome { node_count, coverage, kept, .. } = outcome;
        self.set.warn_of_unused(|key| kept.iter().flat_map(|it| &it.remarks.options).any(|it| it.key == key));
        if node_count == 0 {
            warn("nothing matches the filters");
        }
        if self.json {
            out.json(&json!({
                "version": JSON_VERSION,
                "checked": node_count,
                "errors": errors,
                "warnings": warnings,
                "notes": notes,
                "coverage": coverage,
                "codes": by_code(&kept).iter().map(Repeats::as_json).collect::<Json>(),
                "nodes": kept.iter().filter(|it| it.has_findings()).map(as_json).collect::<Json>(),
            }))?;
            return out.finish(false);
        }
        let shows_notes = self.notes || node_count == 1;
        for repeats in by_code(&kept).iter().filter(|it| shows_notes || it.severity > Severity::Note) {
            repeats.print(if self.all { usize::MAX } else { LISTED_PROBLEMS }, &mut out)?;
        }
        print_verdicts(&kept, &mut out)?;
        let counts =
            [(errors, "error"), (warnings, "warning"), (notes, "note")].map(|it| counted(it.0, it.1));
        let hint = if notes > 0 && !shows_notes { " (--notes prints them)" } else { "" };
        writeln!(out, "Checked {}: {}{hint}", counted(node_count, "node"), counts.join(", "))?;
        print_coverage(coverage, &mut out)?;
        out.finish(false)
    }
}

/// Every problem of one code and severity.
struct Repeats<'a> {
    severity: Severity,
    code: Code,
    problems: Vec<(&'a Node, &'a Problem)>,
}

/// The worst first, and then by code, so that two reports can be compared line by line.
fn by_code(kept: &[Checked]) -> Vec<Repeats<'_>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for Checked { node, problems, .. } in kept {
        for problem in problems {
            groups.entry((Reverse(problem.severity), problem.code)).or_default().push((node, problem));
        }
    }
    groups
        .into_iter()
        .map(|((Reverse(severity), code), problems)| Repeats { severity, code, problems })
        .collect()
}

impl Repeats<'_> {
    fn node_count(&self) -> usize {
        self.problems.chunk_by(|left, right| left.0 == right.0).count()
    }

    fn as_json(&self) -> Json {
        json!({ "code": self.code, "severity": self.severity, "count": self.problems.len(), "nodes": self.node_count() })
    }

    fn print(&self, most: usize, out: &mut Stdout) -> Result<()> {
        let Self { severity, code, problems } = self;
        for (node, problem) in problems.iter().take(most) {
            writeln!(out, "{}", plain(&format!("{severity}: {}: {problem} [{code}]", node.address())))?;
        }
        if problems.len() > most {
            let nodes = counted(self.node_count(), "node");
            writeln!(out, "{severity}: {} in all, in {nodes} (--all prints them) [{code}]", problems.len())?;
        }
        Ok(())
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
            Some(true) if passes.contains_key(&**label) => continue,
            Some(true) => "passed",
            _ => "failed",
        };
        writeln!(out, "{}", plain(&format!("{outcome}: {}: {label}: {value}", node.address())))?;
    }
    passes.iter().try_for_each(|(label, count)| writeln!(out, "passed: {count} nodes: {}", plain(label)))
}

fn print_coverage(coverage: Coverage, out: &mut Stdout) -> Result<()> {
    let (Coverage { decoded, padding, unknown, unread, by_layouts }, total) = (coverage, coverage.total());
    // Rounded down, so that 100% means every byte.
    let Some(tenths) = (u128::from(decoded + padding) * 1000).checked_div(total.into()) else {
        return Ok(());
    };
    let own = if by_layouts > 0 { format!(" ({by_layouts} by your layouts)") } else { String::new() };
    let parts = format!("{decoded} decoded{own}, {padding} padding, {unknown} unknown, {unread} unread");
    writeln!(out, "Understood {}.{}% of {total} bytes: {parts}", tenths / 10, tenths % 10)
}
