//! `report`

use std::process::ExitCode;

use super::args::{JobsArgs, address, open_all};
use super::output::{Stdout, with_progress};
use crate::bytes::Result;
use crate::library::Detail;
use crate::workbench::report;

/// Write a short report on a game that you own, with no game data in it, to send to this project
///
/// It has the release's hashes, the problems by code, the guesses that held and failed, and how much of each
/// type is understood. It names no file. Edits, patches and your own layouts are left out.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  assetscope report demo:/pilotwings/island.z64
  assetscope report demo:/cdi/disc.chd --json > report.json")]
pub struct Report {
    /// Discs, ROMs, archives or a game's folder
    #[arg(required = true, value_name = "ADDRESS", value_parser = address(), value_hint = clap::ValueHint::AnyPath)]
    addresses: Vec<String>,
    #[command(flatten)]
    jobs: JobsArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Report {
    pub fn run(self) -> Result<ExitCode> {
        self.jobs.apply()?;
        let nodes = open_all(&self.addresses, Detail::AssetsOnly)?;
        let report = with_progress("Reporting", |progress| report::Report::of(&nodes, progress))?;
        let mut out = Stdout::new();
        if self.json { out.json(&report) } else { write!(out, "{report}") }?;
        // Problems are what a report is for, so they are no failure of the command.
        out.finish(false)
    }
}
