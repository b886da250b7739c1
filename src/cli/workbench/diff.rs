//! `assetscope diff`

use std::process::ExitCode;

use serde::Serialize;

use crate::bytes::{Address, Error, Result, Value};
use crate::cli::args::{address, open_one, open_unedited};
use crate::cli::edit::is_any_laid_over;
use crate::cli::output::{Stdout, plain, with_progress};
use crate::library::{Detail, Node};
use crate::workbench::diff;
use crate::workbench::diff::{Change, Difference, Pair, Side};

/// Compare two assets or archives by member and field; exit with 0 if they are equal and 1 if not
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  assetscope diff demo:/kohan/alpha_mask.tgr demo:/kohan/base.tgw/Art/Test/mask.TGR
  assetscope diff original.z64 patched.z64 --json
  assetscope diff game.z64 --patch hack.bps")]
pub struct Diff {
    /// The earlier one
    #[arg(value_name = "A", value_parser = address())]
    left: String,
    /// The later one, to which --edits and --patch apply [default with those flags: A]
    #[arg(value_name = "B", value_parser = address())]
    right: Option<String>,
    /// List at most this many fields of each changed asset
    #[arg(long, value_name = "N", default_value_t = 20, conflicts_with = "json")]
    limit: usize,
    /// Print one JSON object for each member that differs
    #[arg(long)]
    json: bool,
}

impl Diff {
    pub fn run(self) -> Result<ExitCode> {
        // Each side has a library of its own, so that neither borrows what it lacks from the other.
        let later = self.right.as_ref().or(is_any_laid_over().then_some(&self.left));
        let later = later.ok_or_else(|| Error::usage("name a second address, or give --edits or --patch"))?;
        let (left, right) = (open_unedited(&self.left, Detail::Fields)?, open_one(later, Detail::Fields)?);
        let mut out = Stdout::new();
        let mut print = |change: Change| {
            out.fail_if(true);
            if self.json { out.json(&Record::of(&change)) } else { self.print(&change, &mut out) }
        };
        let skipped = with_progress("Comparing", |progress| diff::diff(&left, &right, progress, &mut print))?;
        out.fail_if(super::report(&skipped));
        out.finish(false)
    }

    fn print(&self, change: &Change, out: &mut Stdout) -> Result<()> {
        let (label, path) = (change.difference.label(), plain(&change.path));
        let Difference::Changed { right, comparison, .. } = &change.difference else {
            return writeln!(out, "{label:8} {path}");
        };
        let path = if path.is_empty() { plain(right.name()) } else { path };
        writeln!(out, "{label:8} {path}: {}", comparison.summary())?;
        let text =
            |side: &Option<Side>| side.as_ref().map_or_else(|| "(absent)".to_owned(), |it| plain(&it.text));
        for pair in comparison.pairs.iter().take(self.limit) {
            writeln!(out, "    {}: {} -> {}", pair.label(), text(&pair.left), text(&pair.right))?;
        }
        match comparison.differences - self.limit.min(comparison.pairs.len()) {
            0 => Ok(()),
            more => writeln!(out, "    and {more} more"),
        }
    }
}

#[derive(Serialize)]
struct Record<'a> {
    change: &'static str,
    path: &'a str,
    a: Option<&'a Address>,
    b: Option<&'a Address>,
    differences: usize,
    fields: Vec<FieldRecord<'a>>,
}

#[derive(Serialize)]
struct FieldRecord<'a> {
    field: Option<&'a str>,
    a: Option<SideRecord<'a>>,
    b: Option<SideRecord<'a>>,
}

#[derive(Serialize)]
struct SideRecord<'a> {
    value: &'a Value,
    layer: &'a str,
    offset: u64,
    size: u64,
}

impl<'a> Record<'a> {
    fn of(change: &'a Change) -> Self {
        let (left, right, comparison) = match &change.difference {
            Difference::Added(node) => (None, Some(node), None),
            Difference::Removed(node) => (Some(node), None, None),
            Difference::Changed { left, right, comparison } => (Some(left), Some(right), Some(comparison)),
        };
        let side = |Side { span, value, .. }: &'a Side| SideRecord {
            value,
            layer: span.layer.name(),
            offset: span.start,
            size: span.len,
        };
        let field = |it: &'a Pair| FieldRecord {
            field: it.field.as_deref(),
            a: it.left.as_ref().map(side),
            b: it.right.as_ref().map(side),
        };
        Self {
            change: change.difference.label(),
            path: &change.path,
            a: left.map(Node::address),
            b: right.map(Node::address),
            differences: comparison.map_or(0, |it| it.differences),
            fields: comparison.iter().flat_map(|it| &it.pairs).map(field).collect(),
        }
    }
}
