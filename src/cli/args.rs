//! Arguments that several commands take.

use std::num::NonZeroUsize;
use std::path::Path;

use clap::builder::{OsStringValueParser, TypedValueParser};

use super::output::{warn, with_progress};
use super::{edit, open_as, wildcards};
use crate::asset::{Kind, Settings};
use crate::bytes::{Error, Fragment, Result, Severity};
use crate::library::{Detail, Document, Filter, Library, Node, address_of_path};

/// Parses an address, which a shell may have made from a path that is not UTF-8.
pub fn address() -> impl TypedValueParser<Value = String> {
    OsStringValueParser::new().map(|text| address_of_path(Path::new(&text)))
}

#[derive(clap::Args)]
pub struct FilterArgs {
    /// Only nodes of these kinds
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',', ignore_case = true)]
    kinds: Vec<Kind>,
    /// Only nodes of these types, such as TGR or UVMD
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    types: Vec<String>,
    /// Only nodes whose name, caption or end of address matches; may be repeated
    #[arg(long = "match", value_name = "GLOB")]
    globs: Vec<String>,
}

impl FilterArgs {
    pub fn filter(&self) -> Result<Filter> {
        Filter::new(self.kinds.clone(), self.types.clone(), &self.globs)
    }
}

#[derive(clap::Args, Default)]
pub struct SetArgs {
    /// Set an option, such as player=red; `show` lists a node's options
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = parse_setting)]
    pairs: Vec<(String, String)>,
}

fn parse_setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.trim().to_ascii_lowercase(), value.trim().to_owned()))
}

impl SetArgs {
    pub fn settings(&self) -> Settings {
        self.pairs.iter().cloned().collect()
    }

    /// Refuses a key that the node lacks, unless damage may have kept it from being declared.
    pub fn check(&self, node: &Node, document: &Document) -> Result<()> {
        let keys: Vec<_> = document.remarks.options.iter().map(|option| option.key.as_str()).collect();
        match self.pairs.iter().find(|(key, _)| !keys.contains(&key.as_str())) {
            Some((key, _)) if document.worst_problem() != Some(Severity::Error) => {
                let known = if keys.is_empty() { "none".to_owned() } else { keys.join(", ") };
                Err(Error::usage(format!("{} has no option {key}; it has {known}", node.address())))
            }
            _ => Ok(()),
        }
    }

    /// For many nodes, of which only some may have a key.
    pub fn warn_of_unused(&self, is_used: impl Fn(&str) -> bool) {
        for (key, _) in self.pairs.iter().filter(|(key, _)| !is_used(key)) {
            warn(format_args!("--set {key} had no effect: nothing here has that option"));
        }
    }
}

#[derive(clap::Args)]
pub struct JobsArgs {
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl JobsArgs {
    pub fn apply(&self) -> Result<()> {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, NonZeroUsize::get));
        builder.build_global().map_err(|error| Error::io("cannot start the threads", error))
    }
}

/// Two numbers with one of `separators` between them: `12,40`, `640x480`.
pub fn parse_pair<T: std::str::FromStr>(text: &str, separators: &[char]) -> Option<[T; 2]> {
    let (first, second) = text.split_once(separators)?;
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}

/// The node at an address, and the address's `#` part.
pub fn open(address: &str, detail: Detail) -> Result<(Node, Option<Fragment>)> {
    let library = edited(open_as::library(detail, &[address.to_owned()])?, address)?;
    let (node, fragment) = resolve(&library, address)?;
    library.set_roots(vec![node.address().clone()]);
    Ok((node, fragment))
}

/// The nodes at some addresses. A `#` part stands for the innermost node there.
pub fn open_all(addresses: &[String], detail: Detail) -> Result<Vec<Node>> {
    open_nodes(&wildcards::expand(addresses), detail, true)
}

/// [`open_one`] without `--edits` and `--patch`.
pub fn open_unedited(address: &str, detail: Detail) -> Result<Node> {
    Ok(open_nodes(&[address.to_owned()], detail, false)?.remove(0))
}

/// With `--edits` and `--patch` over the file that `address` lies in.
fn edited(library: Library, address: &str) -> Result<Library> {
    if !edit::is_any_laid_over() {
        return Ok(library);
    }
    let file = library.file_of(address).or_else(|_| library.node(address)).map_err(Error::usage)?;
    Ok(edit::laid_over(&file)?.library().clone())
}

fn open_nodes(addresses: &[String], detail: Detail, is_edited: bool) -> Result<Vec<Node>> {
    let has_fragments = addresses.iter().any(|address| address.contains('#'));
    let library = open_as::library(if has_fragments { Detail::Fields } else { detail }, addresses)?;
    let library = match addresses.first().filter(|_| is_edited) {
        Some(first) => edited(library, first)?,
        None => library,
    };
    let open = |address: &String| match resolve(&library, address)? {
        (node, None) => Ok(node),
        (node, fragment) => {
            with_progress("Looking", |it| Ok(node.spot(fragment.as_ref(), &Settings::new(), it)?.node))
        }
    };
    let nodes = addresses.iter().map(open).collect::<Result<Vec<_>>>()?;
    library.set_roots(nodes.iter().map(|node| node.address().clone()).collect());
    // The process ends with the command, and sooner if its caches are not freed piece by piece.
    std::mem::forget(library);
    Ok(nodes)
}

/// [`open_all`] for one address.
pub fn open_one(address: &str, detail: Detail) -> Result<Node> {
    Ok(open_nodes(&[address.to_owned()], detail, true)?.remove(0))
}

/// Whatever keeps an address from opening is the caller's to mend, and has the status of wrong usage.
fn resolve(library: &Library, address: &str) -> Result<(Node, Option<Fragment>)> {
    let (node, fragment) = library.resolve(address).map_err(Error::usage)?;
    if let Some(path) = node.path().filter(|path| !path.is_dir()) {
        let cannot_open =
            |cause: &dyn std::fmt::Display| Error::usage(format!("cannot open {address}: {cause}"));
        if !std::fs::metadata(path).map_err(|error| cannot_open(&error))?.is_file() {
            return Err(cannot_open(&"this is a device or a pipe, not a file"));
        }
        std::fs::File::open(path).map_err(|error| cannot_open(&error))?;
    }
    Ok((node, fragment))
}
