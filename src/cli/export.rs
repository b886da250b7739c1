//! `export`

use std::path::PathBuf;
use std::process::ExitCode;

use super::args::{FilterArgs, JobsArgs, SetArgs, address, open_all};
use super::output::{Stdout, counted, is_stdout, warn, with_progress};
use crate::bytes::Result;
use crate::export::{self, Format, Request};
use crate::library::Detail;

/// The manifest has them all.
const PRINTED_FAILURES: usize = 20;

/// Write everything below as PNG, glTF, WAV, CSV and more, with a manifest of where each came from
#[derive(clap::Args)]
#[command(after_help = "Examples:
  assetscope export demo: -o out
  assetscope export demo:/kohan/unit.tgr -o unit --as sheet,gif --set player=red
  assetscope export demo:/kohan/base.tgw -o members --as raw")]
pub struct Export {
    /// Assets, archives or folders
    #[arg(required = true, value_name = "ADDRESS", value_parser = address(), value_hint = clap::ValueHint::AnyPath)]
    addresses: Vec<String>,
    /// The folder to write to, or - to send a single file to standard output
    #[arg(short, long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    output: PathBuf,
    /// The formats to write; assets that have no such form are passed over [default: each kind's own]
    #[arg(long = "as", value_name = "FORMAT", value_delimiter = ',', ignore_case = true)]
    formats: Vec<Format>,
    /// Keep each frame's own rectangle rather than the whole canvas
    #[arg(long)]
    trim: bool,
    /// Include a scene's sky, sea, collision and marker shapes
    #[arg(long)]
    extras: bool,
    /// Replace files that exist
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    set: SetArgs,
    #[command(flatten)]
    jobs: JobsArgs,
}

impl Export {
    pub fn run(self) -> Result<ExitCode> {
        self.jobs.apply()?;
        let detail = if self.formats.contains(&Format::Json) { Detail::Fields } else { Detail::AssetsOnly };
        let request = Request {
            filter: self.filter.filter()?,
            nodes: open_all(&self.addresses, detail)?,
            folder: self.output,
            formats: self.formats,
            settings: self.set.settings(),
            trim: self.trim,
            force: self.force,
            extras: self.extras,
        };
        let is_piped = is_stdout(&request.folder);
        let mut out = if is_piped { Stdout::for_file()? } else { Stdout::new() };
        let (summary, single_file) = with_progress("Exporting", |progress| match is_piped {
            true => export::single_file(&request, progress),
            false => Ok((export::run(&request, progress)?, None)),
        })?;
        self.set.warn_of_unused(|key| summary.options.contains(key));
        let printed = if summary.has_manifest { PRINTED_FAILURES } else { usize::MAX };
        for failure in summary.failures.iter().take(printed) {
            warn(format_args!("{}: {}", failure.address, failure.message));
        }
        match summary.failures.len() {
            0 if summary.written == 0 => warn("nothing here matches the filters and formats"),
            0 => {}
            count if summary.has_manifest => {
                warn(format_args!("{}, listed in manifest.json", counted(count, "failure")));
            }
            count => warn(counted(count, "failure")),
        }
        out.fail_if(!summary.failures.is_empty());
        if let Some(mut file) = single_file {
            std::io::copy(&mut file, &mut out)?;
        } else if !is_piped {
            writeln!(out, "Wrote {} to {}", counted(summary.written, "file"), request.folder.display())?;
        }
        out.finish(false)
    }
}
