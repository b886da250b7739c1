//! `ls`

use std::process::ExitCode;

use serde_json::json;

use super::args::{FilterArgs, address, open_one};
use super::output::{Stdout, plain, warn};
use crate::asset::Kind;
use crate::bytes::{Error, Result};
use crate::jobs::Progress;
use crate::library::{Detail, Filter, Node};

/// List what a folder or archive holds
#[derive(clap::Args)]
#[command(after_help = "Examples:
  assetscope ls demo:
  assetscope ls -r demo:/kohan --kind sprite --json")]
pub struct Ls {
    /// A folder or an archive
    #[arg(value_parser = address(), value_hint = clap::ValueHint::AnyPath)]
    address: String,
    /// Also list the contents of the folders and archives inside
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
        match node.identity().failure() {
            Some(error) => fail(&node, error, &mut out),
            None if !node.is_branch() && node.kind() != Kind::Container => {
                let what =
                    if node.type_name() == "unknown" { "of no known format" } else { "no folder or archive" };
                warn(format_args!("{} is {what}, so there is nothing to list; try show", node.address()));
            }
            None => self.list(&node, &filter, &mut out)?,
        }
        out.finish(false)
    }

    fn list(&self, node: &Node, filter: &Filter, out: &mut Stdout) -> Result<()> {
        let members = node.members(&Progress::default()).inspect_err(|error| fail(node, error, out));
        node.omissions()
            .iter()
            .for_each(|reason| warn(format_args!("{}: {}", node.address(), reason.with_code())));
        for member in members.unwrap_or_default() {
            if filter.admits(&member) {
                self.print(&member, out)?;
            }
            if self.recursive {
                self.list(&member, filter, out)?;
            }
        }
        Ok(())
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

fn fail(node: &Node, error: &Error, out: &mut Stdout) {
    warn(format_args!("{}: {}", node.address(), error.with_code()));
    out.fail_if(true);
}
