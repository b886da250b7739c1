//! `ls`

use std::process::ExitCode;

use serde_json::json;

use super::args::{FilterArgs, open_one};
use super::output::{Stdout, plain, warn};
use crate::asset::{Kind, Settings};
use crate::bytes::{Error, ErrorKind, Result, Severity};
use crate::formats::Place;
use crate::jobs::Progress;
use crate::library::{Detail, Filter, Node};

/// List what a folder or archive holds
#[derive(clap::Args)]
#[command(after_help = "Examples:
  assetscope ls demo:
  assetscope ls -r demo:/kohan --kind sprite --json")]
pub struct Ls {
    /// A folder or an archive
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    address: String,
    /// List everything below, too
    #[arg(short, long)]
    recursive: bool,
    #[command(flatten)]
    filter: FilterArgs,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

impl Ls {
    pub fn run(self) -> Result<ExitCode> {
        let filter = self.filter.filter()?;
        let (node, mut out) = (open_one(&self.address, Detail::AssetsOnly)?, Stdout::new());
        let is_complete = self.list(&node, &filter, &mut out)?;
        out.finish(!is_complete)
    }

    /// Gives whether everything could be listed.
    fn list(&self, node: &Node, filter: &Filter, out: &mut Stdout) -> Result<bool> {
        let children = match children_of(node) {
            Ok(children) => children,
            Err(error) => {
                warn(format_args!("{}: {error}", node.address()));
                return Ok(false);
            }
        };
        let mut is_complete = true;
        for child in &children {
            if filter.admits(child) {
                self.print(child, out)?;
            }
            if self.recursive && !Place::identity(child).content.mirrors_sibling() {
                is_complete &= self.list(child, filter, out)?;
            }
        }
        Ok(is_complete)
    }

    fn print(&self, node: &Node, out: &mut Stdout) -> Result<()> {
        let (address, kind, type_name) = (node.address(), node.kind(), node.type_name());
        if self.json {
            let mut line =
                json!({ "address": address, "kind": kind, "type": type_name, "size": node.size() });
            if let Some(caption) = node.caption() {
                line["caption"] = caption.into();
            }
            return out.json(&line);
        }
        let size = node.size().map_or("-".to_owned(), |size| size.to_string());
        let caption = node.caption().map(|caption| format!("  ({caption})")).unwrap_or_default();
        writeln!(out, "{}", plain(&format!("{kind:9} {type_name:12} {size:>10}  {address}{caption}")))
    }
}

/// A node that lists nothing may be past a limit or too damaged to, and then says why.
fn children_of(node: &Node) -> Result<Vec<Node>> {
    if let Some(refusal) = Place::identity(node).failure().filter(|error| error.kind() == ErrorKind::Limit) {
        return Err(refusal.clone());
    }
    let children = node.children(&Progress::default())?;
    if children.is_empty() && node.kind() == Kind::Container {
        let problems = node.decode(&Settings::new(), &Progress::default())?.problems;
        if let Some(problem) = problems.iter().find(|problem| problem.severity == Severity::Error) {
            return Err(Error::damaged(problem));
        }
    }
    Ok(children)
}
