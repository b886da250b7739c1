//! `--open-as`, which every command takes, and `formats`, which lists what it accepts.

use std::process::ExitCode;
use std::sync::OnceLock;

use super::layout;
use super::output::{Stdout, plain};
use crate::bytes::{Error, Result};
use crate::library::{Detail, Library, Selector};

/// The flags of this run. They hold for every library that a command opens.
static CHOICES: OnceLock<Vec<String>> = OnceLock::new();

#[derive(clap::Args)]
pub struct OpenAsArgs {
    /// Read the given files, or every file called NAME, as one of the `formats`
    #[arg(long = "open-as", value_name = "[NAME=]FORMAT", global = true, display_order = 100)]
    choices: Vec<String>,
}

impl OpenAsArgs {
    pub fn apply(self) {
        CHOICES.get_or_init(|| self.choices);
    }
}

/// The files and formats that the flags name. Without a name, they are the files that `addresses` lie in.
pub fn choices(library: &Library, addresses: &[String]) -> Result<Vec<(Selector, &'static str)>> {
    let mut choices = Vec::new();
    for choice in CHOICES.get().into_iter().flatten() {
        if let Some((name, id)) = choice.rsplit_once('=') {
            choices.push((Selector::Name(name.to_owned()), id));
            continue;
        }
        for address in addresses {
            let file = library.file_of(address).map_err(Error::usage)?;
            choices.push((Selector::Address(file.address().clone()), choice));
        }
    }
    Ok(choices)
}

pub fn library(detail: Detail, addresses: &[String]) -> Result<Library> {
    let library = layout::library(detail)?;
    for (selector, id) in choices(&library, addresses)? {
        library.open_as(selector, Some(id))?;
    }
    layout::pin(&library, addresses)
}

pub fn print_formats() -> Result<ExitCode> {
    let mut out = Stdout::new();
    for (id, title) in layout::library(Detail::AssetsOnly)?.formats() {
        writeln!(out, "{:16} {}", plain(&id), plain(&title))?;
    }
    out.finish(false)
}
