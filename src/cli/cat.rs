//! `cat`

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use super::args::{SetArgs, address, open};
use super::output::{Stdout, report, with_progress};
use crate::bytes::{Error, Fragment, Region, Result, Severity, damage_in};
use crate::jobs::Progress;
use crate::library::{Detail, Spot};

const BLOCK_BYTES: u64 = 1 << 20;

/// Write the bytes of a node or field, decompressed, to standard output
#[derive(clap::Args)]
#[command(after_help = "Examples:
  assetscope cat demo:/kohan/unit.tgr > unit.tgr
  assetscope cat demo:/kohan/unit.tgr#header.hotspot | xxd
  assetscope cat demo:/kohan/unit.tgr#0x20+4 | xxd")]
pub struct Cat {
    /// A node, a field or some bytes
    #[arg(value_parser = address(), value_hint = clap::ValueHint::AnyPath)]
    address: String,
    #[command(flatten)]
    set: SetArgs,
}

impl Cat {
    pub fn run(self) -> Result<ExitCode> {
        let (node, fragment) = open(&self.address, Detail::Fields)?;
        let (settings, progress) = (self.set.settings(), Progress::default());
        let spans = match &fragment {
            None => {
                let none =
                    || Error::usage(format!("{} has no bytes of its own; try ls or export", self.address));
                vec![node.unpacked_bytes()?.ok_or_else(none)?.all()]
            }
            Some(Fragment::Bytes { start, len, layer }) => {
                vec![node.span_at(*start, *len, layer.as_deref(), &settings, &progress)?]
            }
            Some(field) => {
                let Spot { document, field, .. } = node.spot(Some(field), &settings, &progress)?;
                field
                    .and_then(|path| document.fields.get(&path))
                    .iter()
                    .map(|it| it.content().clipped())
                    .collect()
            }
        };
        let mut out = Stdout::new();
        let problems = with_progress("Checking", |progress| match fragment {
            None => node.find_failures(&settings, progress),
            Some(_) => damage_in(spans.iter().cloned().map(Region::from), progress),
        })?;
        // An archive that only another program can read is still whole, and this is the way to get it out.
        report(&node, &problems);
        out.fail_if(problems.iter().any(|problem| problem.severity == Severity::Error));
        let is_terminal = std::io::stdout().is_terminal();
        for block in spans.iter().flat_map(|span| span.blocks(BLOCK_BYTES)) {
            match block.read() {
                Ok(bytes) if is_terminal => {
                    write!(out, "{}", String::from_utf8_lossy(&bytes).replace("\r\n", "\n"))?;
                }
                Ok(bytes) => out.write_all(&bytes)?,
                Err(error) if problems.iter().any(|it| error.to_string().ends_with(&it.message)) => {
                    return out.finish(true);
                }
                Err(error) => return Err(error),
            }
        }
        out.finish(false)
    }
}
