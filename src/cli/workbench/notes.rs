//! `assetscope notes`

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::asset::Settings;
use crate::bytes::{Address, Error, Fragment, Result, Scalar};
use crate::cli::args::{address, open, open_all};
use crate::cli::output::{Stdout, is_stdout, plain, warn, with_progress};
use crate::jobs::Progress;
use crate::library::Detail;
use crate::workbench::notes;
use crate::workbench::notes::{Note, Placed, Store, Target};

/// List, add, export and import notes
#[derive(clap::Subcommand)]
#[command(after_help = "\
Examples:
  assetscope notes add 'demo:/kohan/terrain.tgr#frames[1].unknown_tail' --name counter --every-asset
  assetscope notes list demo:/kohan
  assetscope notes export shared-notes.json")]
pub enum Notes {
    /// List every note, or only those that apply to some files, with their addresses in those files
    List {
        /// Folders, archives or assets
        #[arg(value_name = "ADDRESS", value_parser = address())]
        addresses: Vec<String>,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    Add(Add),
    /// Delete a note
    Remove {
        /// As `notes list` prints it
        id: String,
    },
    /// Write notes to a file that can be shared
    Export {
        /// The file to write, or - for standard output
        file: PathBuf,
        /// Only the notes on these folders, archives or assets
        #[arg(value_name = "ADDRESS", value_parser = address())]
        addresses: Vec<String>,
        /// Replace an earlier export
        #[arg(long)]
        force: bool,
    },
    /// Add the notes in a file, and update yours where the file has newer versions
    Import {
        /// An exported file
        file: PathBuf,
    },
}

/// Bookmark, name, type or comment on an asset, field or range, and print the note's id
#[derive(clap::Args)]
pub struct Add {
    /// An asset, a field (#header.flags) or a range (#0x100+64)
    #[arg(value_parser = address())]
    address: String,
    /// What to call it
    #[arg(long)]
    name: Option<String>,
    /// How to read it: u8, i16le, f32be and so on
    #[arg(long = "type", value_name = "TYPE")]
    scalar: Option<Scalar>,
    /// What you found
    #[arg(long)]
    comment: Option<String>,
    /// Apply it to this field in every asset of the type, so that `query` knows the name
    #[arg(long)]
    every_asset: bool,
}

impl Notes {
    pub fn run(self) -> Result<ExitCode> {
        let (store, mut out) = (Store::of_user()?, Stdout::new());
        match self {
            Self::List { addresses, json } => {
                each_note(&store, &addresses, |note, address| print(note, address.as_ref(), json, &mut out))?;
            }
            Self::Add(add) => {
                let note = add.note()?;
                store.update(|notes| notes.put(note.clone()))?;
                writeln!(out, "{}", note.id)?;
            }
            Self::Remove { id } => {
                if !store.update(|notes| notes.remove(&id))? {
                    return Err(Error::usage(format!("there is no note {id}")));
                }
            }
            Self::Export { file, addresses, force } => {
                if !is_stdout(&file) && file.is_file() && !force {
                    return Err(Error::usage(format!("{} exists; --force replaces it", file.display())));
                }
                // A note that is found on several assets is written once.
                let (mut chosen, mut seen) = (Vec::new(), HashSet::new());
                each_note(&store, &addresses, |note, _| {
                    chosen.extend(seen.insert(note.id.clone()).then(|| note.clone()));
                    Ok(())
                })?;
                let chosen = notes::Notes::from_iter(chosen);
                if is_stdout(&file) {
                    out.json(&chosen.as_file())?;
                } else {
                    store.export(&chosen, &file)?;
                    warn(format_args!("notes written to {}: {}", file.display(), chosen.all().len()));
                }
            }
            Self::Import { file } => {
                let theirs = notes::Notes::read(&file)?;
                let count = theirs.all().len();
                writeln!(
                    out,
                    "{} of {count} notes were new or later",
                    store.update(|notes| notes.merge(theirs))?
                )?;
            }
        }
        out.finish(false)
    }
}

/// With no addresses, every note.
fn each_note(
    store: &Store,
    addresses: &[String],
    mut visit: impl FnMut(&Note, Option<Address>) -> Result<()>,
) -> Result<()> {
    let notes = store.load()?;
    if addresses.is_empty() {
        return notes.all().iter().try_for_each(|note| visit(note, None));
    }
    let roots = open_all(addresses, Detail::Fields)?;
    let mut take = |placed: Placed| visit(&placed.note, Some(placed.address()));
    with_progress("Finding notes", |progress| notes.below(&roots, progress, &mut take))
}

fn print(note: &Note, address: Option<&Address>, json: bool, out: &mut Stdout) -> Result<()> {
    let Note { id, name, scalar, comment, every_asset, place, asset, .. } = note;
    if json {
        return out.json(&serde_json::json!({
            "id": id, "address": address, "asset": asset.label(), "place": place.label(),
            "name": name, "type": scalar, "comment": comment, "every_asset": every_asset,
        }));
    }
    let place = address.map_or_else(|| format!("{} {}", asset.label(), place.label()), Address::to_string);
    let scalar = scalar.map(String::from).unwrap_or_default();
    writeln!(out, "{}", [id, place.trim_end(), name, &scalar, comment].map(plain).join("\t"))
}

impl Add {
    fn note(self) -> Result<Note> {
        let (node, fragment) = open(&self.address, Detail::Fields)?;
        let spot = node.spot(fragment.as_ref(), &Settings::new(), &Progress::default())?;
        let target = match (fragment, spot.field_text(), spot.bytes.as_ref().and_then(|it| it.spans().next()))
        {
            (Some(Fragment::Field(_)), Some(path), _) => Target::Field(path),
            (Some(_), _, Some(span)) => Target::Bytes(span),
            _ => Target::Asset,
        };
        let note = Note::new(&spot.node, &spot.document, &target)?;
        if self.every_asset && !note.can_apply_everywhere() {
            return Err(Error::usage("--every-asset needs the address of a whole field"));
        }
        let (name, comment) = (self.name.unwrap_or_default(), self.comment.unwrap_or_default());
        Ok(Note { name, comment, scalar: self.scalar, every_asset: self.every_asset, ..note })
    }
}
