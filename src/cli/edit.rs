//! `edit`, and the flags by which other commands read edited data.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::OnceLock;

use clap::{Arg, ArgAction, ArgMatches, ValueHint, value_parser};

use super::args::{SetArgs, address, open_unedited};
use super::output::{Stdout, counted, is_stdout, warn, with_progress};
use crate::bytes::{Error, Result};
use crate::edit::{self, Change, Edited, Output, Saved, parse_hex, read_list};
use crate::export::Sources;
use crate::jobs::Progress;
use crate::library::{Detail, Node};

/// Each flag, the name of what it takes after an address, and its help. Those without an address are global.
const FLAGS: [(&str, Option<&str>, &str); 6] = [
    ("value", Some("VALUE"), "Store a number, name, #RRGGBB colour or text in a field; a group takes 1,2,3"),
    ("bytes", Some("HEX"), "Overwrite bytes from an offset, in any layer"),
    ("picture", Some("PNG"), "Encode a picture of the same size over a texture, or over ADDRESS#frames[N]"),
    ("replace", Some("FILE"), "Replace a member with bytes of any length, in the form that `cat` writes"),
    ("edits", None, "Apply a saved list of edits. The source file is not changed"),
    ("patch", None, "Apply a BPS or IPS patch. The source file is not changed"),
];

/// The `--edits` and `--patch` of this run. They hold for the file that a command's first address lies in.
static LAID_OVER: OnceLock<Flags<true>> = OnceLock::new();

/// Change fields, bytes, pictures or members, and save a copy, a BPS patch or the list of edits
#[derive(clap::Args)]
#[command(after_help = "\
Each ADDRESS is relative to SOURCE. The flags can be repeated, and apply in order.
A folder as the source is packed as a TGX.

Examples:
  assetscope edit demo:/kohan/unit.tgr --value '#header.hotspot.x' -3 -o fixed.tgr
  assetscope edit demo:/pilotwings/island.z64 --bytes 'UVTX/0#0x14@MIO0' FF -o speck.z64
  assetscope edit demo:/kohan/unit.tgr --value '#header.hotspot' 20,44 --as bps -o unit.bps
  assetscope show 'demo:/kohan/unit.tgr#header.hotspot' --patch unit.bps
  assetscope edit game.z64 --value 'UPWT/0#RNGS.records[0].position.z' 180 -o up.z64
  assetscope edit game.z64 --picture UVTX/0 grass.png -o patched.z64")]
pub struct Edit {
    /// The file or member to start from. It is never written
    #[arg(value_name = "SOURCE", value_parser = address(), value_hint = ValueHint::AnyPath)]
    source: String,
    #[command(flatten)]
    flags: Flags<false>,
    /// The file to write
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// What to write: a whole copy, a BPS patch against the source, or the edits as JSON
    #[arg(long = "as", value_name = "FORM", default_value = "copy", value_parser = ["copy", "bps", "edits"])]
    form: String,
    /// Replace files that exist
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    set: SetArgs,
}

impl Edit {
    pub fn run(self) -> Result<ExitCode> {
        if is_stdout(&self.output) {
            return Err(Error::usage("a result is tested on the disk, so -o must name a file"));
        }
        let source = open_unedited(&self.source, Detail::Fields)?;
        let mut inputs = Sources::default();
        self.flags.files().for_each(|path| inputs.add_path(path));
        inputs.protect(&self.output).map_err(Error::usage)?;
        let output = match self.form.as_str() {
            "bps" => Output::Bps,
            "edits" => Output::Edits,
            _ => Output::Copy,
        };
        let edited = with_progress("Editing", |progress| self.flags.lay_over(&source, &self.set, progress))?;
        let Saved { files, notes } = with_progress("Saving", |progress| {
            edit::save(&edited, &source, &self.output, output, self.force, progress)
        })?;
        let mut out = Stdout::new();
        notes.iter().try_for_each(|note| writeln!(out, "{}", super::output::plain(note)))?;
        let names: Vec<_> = files.iter().map(|path| path.display().to_string()).collect();
        let count = edited.edits().iter().filter(|edit| edit.is_on).count();
        writeln!(out, "Wrote {} with {}", names.join(" and "), counted(count, "edit"))?;
        out.finish(false)
    }
}

/// The flags that make edits, in the order given: the global ones, or with `IS_GLOBAL` false all of them.
#[derive(Default)]
pub struct Flags<const IS_GLOBAL: bool>(Vec<(&'static str, Vec<OsString>)>);

impl Flags<true> {
    pub fn apply(self) {
        LAID_OVER.get_or_init(|| self);
    }
}

/// Whether `--edits` or `--patch` was given.
pub fn is_any_laid_over() -> bool {
    LAID_OVER.get().is_some_and(|flags| !flags.0.is_empty())
}

/// The file with `--edits` and `--patch` over it.
pub fn laid_over(file: &Node) -> Result<Node> {
    let lay =
        |flags: &Flags<true>| with_progress("Editing", |it| flags.lay_over(file, &SetArgs::default(), it));
    LAID_OVER.get().map_or_else(|| Ok(file.clone()), |flags| lay(flags)?.library().current(file))
}

impl<const IS_GLOBAL: bool> Flags<IS_GLOBAL> {
    fn files(&self) -> impl Iterator<Item = &Path> {
        self.0
            .iter()
            .filter(|(flag, _)| !matches!(*flag, "value" | "bytes"))
            .filter_map(|(_, it)| it.last().map(Path::new))
    }

    fn lay_over(&self, source: &Node, set: &SetArgs, progress: &Progress) -> Result<Edited> {
        let mut edited = Edited::new(source.library());
        for (flag, words) in &self.0 {
            let (first, last) = (words[0].to_string_lossy(), &words[words.len() - 1]);
            let address = source.address().continued(if words.len() > 1 { &first } else { "" });
            let text = || last.to_str().ok_or_else(|| Error::usage(format!("--{flag} takes text in UTF-8")));
            let edit = match *flag {
                "value" => edit::Edit::value(address, text()?),
                "bytes" => edit::Edit::new(address, Change::Bytes(parse_hex(text()?)?.into())),
                "picture" => edit::Edit::file(address, Change::Picture, last.as_ref())?,
                "replace" => edit::Edit::file(address, Change::Replace, last.as_ref())?,
                "patch" => edit::Edit::file(address, Change::Patch, last.as_ref())?,
                _ => {
                    edited = with_list(&edited, source, last.as_ref(), progress)?;
                    continue;
                }
            };
            edited = edited.add(vec![edit.with_options(set.settings())], progress)?;
        }
        Ok(edited)
    }
}

/// A list that was made on other bytes is taken only if each edit finds what it was made on.
fn with_list(edited: &Edited, source: &Node, path: &Path, progress: &Progress) -> Result<Edited> {
    let list = read_list(path, source, progress)?;
    let all = edited.with(edited.edits().joined(&list.edits), progress)?;
    for (index, edit) in all.edits().iter().enumerate().skip(edited.edits().len()) {
        let surprise = all.surprise(index).filter(|_| list.has_source_changed && !edit.old.is_empty());
        let surprise = surprise
            .map(|found| format!("it is for another file: {} holds {found}, not {}", edit.address, edit.old));
        if let Some(cause) = all.fault(index).map(Error::to_string).or(surprise) {
            return Err(Error::usage(format!("{}: {cause}", path.display())));
        }
    }
    if list.has_source_changed {
        warn(format_args!(
            "{} was made on other bytes than those of {}, but its edits fit",
            path.display(),
            source.name()
        ));
    }
    Ok(all)
}

impl<const IS_GLOBAL: bool> clap::Args for Flags<IS_GLOBAL> {
    fn augment_args(command: clap::Command) -> clap::Command {
        let own = FLAGS.into_iter().filter(|(_, operand, _)| operand.is_none() == IS_GLOBAL);
        command.args(own.map(|(flag, operand, help)| {
            let arg = Arg::new(format!("edit-{flag}")).long(flag).help(help).action(ArgAction::Append);
            match operand {
                Some(operand) => arg.value_names(["ADDRESS", operand]).allow_hyphen_values(true),
                None => {
                    arg.value_name("FILE").value_hint(ValueHint::FilePath).global(true).display_order(100)
                }
            }
            .value_parser(value_parser!(OsString))
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl<const IS_GLOBAL: bool> clap::FromArgMatches for Flags<IS_GLOBAL> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Vec::new();
        for (flag, operand, _) in FLAGS.into_iter().filter(|(_, operand, _)| operand.is_none() || !IS_GLOBAL)
        {
            let (id, words) = (format!("edit-{flag}"), 1 + operand.iter().len());
            let positions = matches.indices_of(&id).into_iter().flatten().step_by(words);
            let uses = matches.get_occurrences::<OsString>(&id).into_iter().flatten();
            given.extend(
                positions.zip(uses).map(|(position, words)| (position, (flag, words.cloned().collect()))),
            );
        }
        given.sort_by_key(|(position, _)| *position);
        Ok(Self(given.into_iter().map(|(_, flag)| flag).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
