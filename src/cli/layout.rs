//! `--layout`, which every command takes, and `layout`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use serde_json::json;

use super::output::{Stdout, plain, warn};
use crate::bytes::{Error, Result};
use crate::formats::layouts::{Fault, Layout, Layouts, Standing};
use crate::library::{Detail, Library, data_folder};

const JSON_VERSION: u32 = 1;

/// The flags of this run. They hold for every library that a command opens.
static FLAGS: OnceLock<LayoutArgs> = OnceLock::new();

#[derive(clap::Args, Default)]
pub struct LayoutArgs {
    /// Use this layout for the files that it matches, or for the address if it has no -match; may be repeated
    #[arg(long = "layout", value_name = "FILE", global = true, display_order = 101)]
    layouts: Vec<PathBuf>,
    /// Also look in this folder for the files that layouts import and extend; may be repeated
    #[arg(long = "layout-path", value_name = "DIR", global = true, display_order = 102)]
    folders: Vec<PathBuf>,
}

impl LayoutArgs {
    pub fn apply(self) {
        FLAGS.get_or_init(|| self);
    }
}

/// Every layout that is on. Those that were given without a `-match` have yet to be [pinned](pin).
fn layouts() -> &'static Layouts {
    static LOADED: OnceLock<Layouts> = OnceLock::new();
    LOADED.get_or_init(|| {
        let (flags, mut layouts) = (
            FLAGS.get_or_init(LayoutArgs::default),
            Layouts::clone(Library::new(Detail::AssetsOnly).layouts()),
        );
        layouts.loader.folders.clone_from(&flags.folders);
        data_folder().inspect(|folder| layouts.install(&Layouts::folder_in(folder)));
        for path in &flags.layouts {
            layouts.add(Standing::Given, Arc::new(layouts.loader.load(path, None)));
        }
        layouts
    })
}

fn given() -> impl Iterator<Item = &'static Arc<Layout>> {
    layouts().users().filter(|(standing, _)| **standing == Standing::Given).map(|(_, layout)| layout)
}

/// A library with the layouts that go by a `-match`.
pub fn library(detail: Detail) -> Result<Library> {
    static WARNED: OnceLock<()> = OnceLock::new();
    if let Some(broken) = given().find(|layout| !layout.is_usable()) {
        broken.faults.iter().for_each(warn);
        return Err(Error::usage(format!("{} cannot be used", broken.path.display())));
    }
    WARNED.get_or_init(|| {
        let broken =
            layouts().users().filter_map(|(_, layout)| layout.faults.iter().find(|fault| fault.is_error()));
        broken.for_each(|fault| warn(format!("a layout cannot be used: {fault}")));
    });
    let mut layouts = layouts().clone();
    layouts.retain(|standing, layout| *standing != Standing::Given || layout.has_match());
    Ok(Library::new(detail).with_layouts(layouts))
}

/// Gives each layout that has no `-match` the last node of each address that exists without it.
pub fn pin(library: &Library, addresses: &[String]) -> Result<Library> {
    given().filter(|layout| !layout.has_match()).try_fold(library.clone(), |library, layout| {
        let mut layouts = Layouts::clone(library.layouts());
        for address in addresses {
            layouts.add(Standing::Pinned(library.last_existing(address)?.address().clone()), layout.clone());
        }
        // Where it is pinned to nothing, the window still offers it.
        layouts.add(Standing::Given, layout.clone());
        Ok(library.with_layouts(layouts))
    })
}

/// Check, list and flatten layouts, which describe formats in Kaitai Struct's language
#[derive(clap::Subcommand)]
pub enum Command {
    /// Print each fault as FILE:LINE:COLUMN: MESSAGE; exit with 1 if any is an error
    #[command(after_help = "Examples:\n  assetscope layout check built-in:/doom_wad.ksy")]
    Check {
        /// The layouts
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// List the layouts in use, and what each applies to
    #[command(after_help = "Examples:\n  assetscope layout list")]
    List,
    /// Print a layout as one file, merged with what it extends
    #[command(after_help = "Examples:\n  assetscope layout flatten built-in:/psx_tim.ksy")]
    Flatten {
        /// The layout
        file: PathBuf,
    },
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        let (mut out, loader) = (Stdout::new(), &layouts().loader);
        match self {
            Self::Check { files, json } => {
                let faults: Vec<Fault> =
                    files.iter().flat_map(|file| loader.load(file, None).faults).collect();
                out.fail_if(faults.iter().any(Fault::is_error));
                if json {
                    out.json(&json!({ "version": JSON_VERSION, "faults": faults.iter().map(as_json).collect::<Vec<_>>() }))?;
                } else {
                    faults.iter().try_for_each(|fault| writeln!(out, "{}", plain(&fault.to_string())))?;
                }
            }
            Self::List => {
                for (_, layout) in layouts().iter() {
                    writeln!(out, "{}", plain(&format!("{}: {}", layout.path.display(), layout.reach())))?;
                }
            }
            Self::Flatten { file } => {
                let faults = loader.load(&file, None).faults;
                faults.iter().for_each(warn);
                out.fail_if(faults.iter().any(Fault::is_error));
                loader.flatten(&file).iter().try_for_each(|text| write!(out, "{text}"))?;
            }
        }
        out.finish(false)
    }
}

fn as_json(Fault { at, severity, message }: &Fault) -> serde_json::Value {
    json!({ "file": at.file, "line": at.line, "column": at.column, "severity": severity, "message": message })
}
