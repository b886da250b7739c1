//! `export`

use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;

use super::args::{FilterArgs, JobsArgs, SetArgs, address, open_all, parse_pair};
use super::output::{Stdout, counted, is_stdout, warn, with_progress};
use crate::bytes::Result;
use crate::export::{self, Drawing, Format, Part, Request};
use crate::library::Detail;

/// The manifest has them all.
const PRINTED_FAILURES: usize = 20;

/// Write every asset at or below an address as PNG, glTF, WAV, CSV and more, with a manifest of where each came from
#[derive(clap::Args)]
#[command(after_help = "Examples:
  assetscope export demo: -o out
  assetscope export demo:/kohan/unit.tgr -o unit --as sheet,gif --set player=red
  assetscope export demo:/kohan/unit.tgr -o walk --as gif --animation walk_SW --fps 15 --scale 4 --background 486838
  assetscope export demo:/kohan/base.tgw -o members --as raw")]
pub struct Export {
    /// Assets, archives or folders
    #[arg(required = true, value_name = "ADDRESS", value_parser = address(), value_hint = clap::ValueHint::AnyPath)]
    addresses: Vec<String>,
    /// The folder to write to, or - to send a single file to standard output
    #[arg(short, long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    output: PathBuf,
    /// The formats to write; assets that fit none of them are skipped [default: the usual one for each kind]
    #[arg(long = "as", value_name = "FORMAT", value_delimiter = ',', ignore_case = true)]
    formats: Vec<Format>,
    /// Keep each frame's own rectangle rather than the whole canvas
    #[arg(long)]
    trim: bool,
    /// Include a scene's sky, sea, collision and marker shapes
    #[arg(long)]
    extras: bool,
    /// Only this frame, or these, such as 3 or 8-15
    #[arg(long, value_name = "N[-M]", value_parser = parse_range, group = "part")]
    frames: Option<Range<usize>>,
    /// Only this animation and direction, such as walk_SW
    #[arg(long, value_name = "NAME", group = "part")]
    animation: Option<String>,
    /// Only this range of a sound, by its first and last sample
    #[arg(long, value_name = "N-M", value_parser = parse_range, group = "part")]
    samples: Option<Range<usize>>,
    /// Frames a second, where the file stores no timing [default: 10]
    #[arg(long, value_name = "N", value_parser = parse_rate)]
    fps: Option<f32>,
    /// Enlarge GIF and APNG by this factor
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=16))]
    scale: u32,
    /// Draw GIF and APNG over this colour, so that shadows and soft edges show
    #[arg(long, value_name = "RRGGBB", value_parser = parse_colour)]
    background: Option<[u8; 3]>,
    /// Recreate the folders that the addresses are in, below their common parent
    #[arg(long)]
    keep_folders: bool,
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

fn parse_range(text: &str) -> Result<Range<usize>, &'static str> {
    let [first, last] = parse_pair::<u32>(text, &['-'])
        .or_else(|| text.parse().ok().map(|it| [it; 2]))
        .ok_or("expected N or N-M")?;
    if first <= last { Ok(first as usize..last as usize + 1) } else { Err("the first is after the last") }
}

fn parse_rate(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|rate| (0.1..=100.0).contains(rate)).ok_or("expected a number from 0.1 to 100")
}

fn parse_colour(text: &str) -> Result<[u8; 3], &'static str> {
    hex::FromHex::from_hex(text.trim_start_matches('#')).map_err(|_| "expected six hexadecimal digits")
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
            settings_of: None,
            part: (self.frames.map(Part::Frames).or(self.animation.map(Part::Animation)))
                .or(self.samples.map(Part::Samples))
                .unwrap_or_default(),
            frames_per_second: self.fps,
            drawing: Drawing { scale: self.scale, background: self.background },
            keeps_folders: self.keep_folders,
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
            warn(format_args!("{}: {} [{}]", failure.address, failure.message, failure.code));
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
