//! `assetscope scan`

use std::process::ExitCode;

use serde_json::json;

use crate::bytes::Result;
use crate::cli::args::{address, open_one};
use crate::cli::output::{Stdout, plain, warn, with_progress};
use crate::library::Detail;
use crate::workbench::scan;
use crate::workbench::scan::{Depth, Hit};

/// Find known formats and compressed blocks inside any bytes
///
/// Prints each hit's address, type and size, and for a compressed block the type and size of what it holds,
/// with tabs between them. Every command accepts these addresses.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  assetscope scan demo:/pilotwings/island.z64
  assetscope scan demo:/kohan/base.tgw --json
  assetscope export other.z64/@0x1A40+300 -o out")]
pub struct Scan {
    /// A file, a member or a folder of files
    #[arg(value_parser = address(), value_hint = clap::ValueHint::AnyPath)]
    address: String,
    /// Scan the members of archives and discs, in place of their stored bytes
    #[arg(short, long)]
    recursive: bool,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

impl Scan {
    pub fn run(self) -> Result<ExitCode> {
        let root = open_one(&self.address, Detail::Fields)?;
        let (mut out, mut found_any) = (Stdout::new(), false);
        let mut print = |Hit { node, span, unpacked }: Hit| {
            found_any = true;
            let (address, type_name) = (node.address(), node.type_name());
            if self.json {
                let unpacked = unpacked.map(|it| {
                    json!({ "address": it.address(), "kind": it.kind(), "type": it.type_name(), "size": it.size() })
                });
                return out.json(&json!({
                    "address": address,
                    "kind": node.kind(),
                    "type": type_name,
                    "layer": span.layer.name(),
                    "offset": span.start,
                    "size": span.len,
                    "unpacked": unpacked,
                }));
            }
            let held = unpacked.map(|it| format!("\t{}\t{}", it.type_name(), it.size().unwrap_or(0)));
            writeln!(
                out,
                "{}\t{type_name}\t{}{}",
                plain(address.as_str()),
                span.len,
                held.unwrap_or_default()
            )
        };
        let depth = if self.recursive { Depth::Members } else { Depth::Files };
        let skipped = with_progress("Scanning", |progress| scan::scan(&root, depth, progress, &mut print))?;
        if !found_any {
            let may_hold_more = !self.recursive && root.is_branch();
            warn(if may_hold_more {
                "nothing was found; -r scans the members of archives"
            } else {
                "nothing was found"
            });
        }
        out.finish(super::report(&skipped))
    }
}
