//! The figures of `docs/performance.md` and more, each as a ratio of two measurements from this one run.

mod commands;
mod decoders;
mod disc;
mod editing;
mod keystroke;
mod layouts;
mod measure;
mod memory;
mod report;
mod samples;
mod window;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

type Result<T = (), E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

/// As in the program. The peers that are linked in get it too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/demo");

/// Measures assetscope against its peers, and prints a Markdown table.
///
/// A peer is a command that gets the input's path as its last argument, and prints the seconds that its
/// decoding took as its last line. Rows that lack their input are left out.
#[derive(Parser)]
struct Inputs {
    /// What to measure [default: everything]
    groups: Vec<Group>,
    /// A Kohan picture of one large frame
    #[arg(long, value_name = "TGR")]
    picture: Option<PathBuf>,
    /// A Pilotwings 64 ROM in big-endian order
    #[arg(long, value_name = "Z64")]
    rom: Option<PathBuf>,
    /// A TotemTech archive, with its NGC file beside it
    #[arg(long, value_name = "DGC")]
    level: Option<PathBuf>,
    /// A CD-i image with 2352 bytes a sector
    #[arg(long, value_name = "BIN")]
    disc: Option<PathBuf>,
    /// A compressed CD-i image
    #[arg(long, value_name = "CHD")]
    chd: Option<PathBuf>,
    /// A million records, with their layout beside them under the same stem; may be repeated
    #[arg(long, value_name = "BIN")]
    records: Vec<PathBuf>,
    /// Another reader of the records
    #[arg(long, value_name = "COMMAND")]
    records_peer: Option<String>,
    /// Another decoder of the picture
    #[arg(long, value_name = "COMMAND")]
    picture_peer: Option<String>,
    /// Another decoder of the ROM
    #[arg(long, value_name = "COMMAND")]
    rom_peer: Option<String>,
    /// Another decoder of the level
    #[arg(long, value_name = "COMMAND")]
    level_peer: Option<String>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
    #[command(flatten)]
    child: Child,
}

/// What has to be measured in a process of its own, for which this program starts itself again.
#[derive(clap::Args)]
struct Child {
    #[arg(long, hide = true)]
    browse: Vec<String>,
    #[arg(long, hide = true)]
    show_empty_window: bool,
    #[arg(long, hide = true)]
    show_in_window: Option<String>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Group {
    Picture,
    Mio0,
    Rom,
    Level,
    Adpcm,
    Disc,
    Chd,
    Check,
    Search,
    Export,
    Frames,
    HeldKey,
    Saving,
    Keystroke,
    Start,
    Browsing,
    Scaling,
    Layouts,
}

impl Inputs {
    /// One file of each family that has large ones.
    fn archives(&self) -> impl Iterator<Item = (&str, &Path)> {
        let all = [("ROM", &self.rom), ("level", &self.level), ("disc", &self.disc)];
        all.into_iter().filter_map(|(name, path)| Some((name, path.as_deref()?)))
    }

    fn measure(&self, group: Group) -> Result {
        let with =
            |input: &Option<PathBuf>, run: &dyn Fn(&Path) -> Result| input.as_deref().map_or(Ok(()), run);
        match group {
            Group::Picture => with(&self.picture, &|it| decoders::picture(it, self.picture_peer.as_deref())),
            Group::Mio0 => with(&self.rom, &decoders::mio0),
            Group::Rom => with(&self.rom, &|it| decoders::rom(it, self.rom_peer.as_deref())),
            Group::Level => with(&self.level, &|it| decoders::level(it, self.level_peer.as_deref())),
            Group::Adpcm => with(&self.disc, &disc::adpcm),
            Group::Disc => with(&self.disc, &disc::tree_and_census),
            Group::Chd => with(&self.chd, &disc::chd),
            Group::Check => self.archives().try_for_each(|(name, path)| commands::check(name, path)),
            Group::Search => with(&self.disc, &commands::searches),
            Group::Export => with(&self.rom, &commands::export),
            Group::Frames => window::frames(),
            Group::HeldKey => with(&self.rom, &window::held_key),
            Group::Saving => with(&self.rom, &editing::save),
            Group::Keystroke => with(&self.rom, &keystroke::island),
            Group::Layouts => {
                self.records.iter().try_for_each(|it| layouts::records(it, self.records_peer.as_deref()))
            }
            Group::Start => window::start(),
            Group::Browsing => memory::browsing(self.archives().map(|(_, path)| path)),
            Group::Scaling => memory::scaling(self),
        }
    }
}

fn main() -> Result<ExitCode> {
    assetscope::internals::tune_allocator();
    let inputs = Inputs::parse();
    match &inputs.child {
        Child { browse, .. } if !browse.is_empty() => memory::browse(browse)?,
        Child { show_empty_window: true, .. } => window::show(None)?,
        Child { show_in_window: Some(address), .. } => window::show(Some(address))?,
        Child { .. } => return Ok(measure_all(&inputs)),
    }
    Ok(ExitCode::SUCCESS)
}

/// A group that cannot run, for want of a peer or a display, does not stop the others.
fn measure_all(inputs: &Inputs) -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    report::heading();
    for &group in if inputs.groups.is_empty() { Group::value_variants() } else { &inputs.groups } {
        if let Err(error) = inputs.measure(group) {
            eprintln!("{group:?} was not measured: {error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
