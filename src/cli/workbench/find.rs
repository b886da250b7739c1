//! `assetscope find`

use std::process::ExitCode;

use crate::bytes::{Address, Result, Value};
use crate::cli::args::{FilterArgs, address, open_all};
use crate::cli::output::{Stdout, plain, warn, with_progress};
use crate::library::Detail;
use crate::workbench::find;
use crate::workbench::find::{DEFAULT_TOLERANCE, Hit, Needle};

/// Search for bytes, text or a number, inside compressed members too
///
/// Prints each hit's address, field, encoding and value, with tabs between them.
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("needle").required(true).args(["hex", "text", "int", "float"])))]
#[command(after_help = "\
Examples:
  assetscope find demo:/pilotwings --hex '4D 49 ?? 3?'
  assetscope find demo:/chum --text lighthouse --ignore-case
  assetscope find demo:/kohan --int 1136")]
pub struct Find {
    /// A folder, archive or asset
    #[arg(value_parser = address())]
    address: String,
    /// Bytes, with ? for any digit: "4D 49 ?? 3?"
    #[arg(long, value_name = "BYTES")]
    hex: Option<String>,
    /// Text, as Windows-1252, UTF-8 or UTF-16
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// A whole number, in both byte orders
    #[arg(long, value_name = "NUMBER", allow_hyphen_values = true)]
    int: Option<String>,
    /// A floating-point number, in both byte orders
    #[arg(long, value_name = "NUMBER", allow_hyphen_values = true)]
    float: Option<String>,
    /// How far a float may be from the one given
    #[arg(long, default_value_t = DEFAULT_TOLERANCE, conflicts_with_all = ["hex", "text", "int"])]
    tolerance: f64,
    /// The number's size in bytes [default: 4 and 2 for --int, 4 for --float]
    #[arg(long, value_name = "BYTES", conflicts_with_all = ["hex", "text"])]
    size: Option<usize>,
    /// Let text match in either letter case
    #[arg(short, long, conflicts_with_all = ["hex", "int", "float"])]
    ignore_case: bool,
    #[command(flatten)]
    filter: FilterArgs,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Record<'a> {
    address: Address,
    asset: &'a Address,
    field: Option<&'a str>,
    layer: &'a str,
    offset: u64,
    size: u64,
    encoding: &'a str,
    value: &'a Value,
}

impl Find {
    fn needle(&self) -> Result<Needle> {
        match (&self.hex, &self.int, &self.float) {
            (Some(hex), ..) => Needle::hex(hex),
            (_, Some(int), _) => Needle::int(int, self.size),
            (.., Some(float)) => Needle::float(float, self.tolerance, self.size),
            _ => Needle::text(self.text.as_deref().unwrap_or_default(), self.ignore_case),
        }
    }

    pub fn run(self) -> Result<ExitCode> {
        let (needle, filter) = (self.needle()?, self.filter.filter()?);
        let roots = open_all(std::slice::from_ref(&self.address), Detail::Fields)?;
        let (mut out, mut found_any) = (Stdout::new(), false);
        let mut print = |hit: Hit| {
            found_any = true;
            let Hit { node, span, field, spelling: encoding, value } = &hit;
            let (address, field) = (hit.address(), field.as_deref());
            if self.json {
                let (layer, offset, size) = (span.layer.name(), span.start, span.len);
                return out.json(&Record {
                    address,
                    asset: node.address(),
                    field,
                    layer,
                    offset,
                    size,
                    encoding,
                    value,
                });
            }
            writeln!(
                out,
                "{}",
                [address.as_str(), field.unwrap_or("-"), encoding, &value.to_string()].map(plain).join("\t")
            )
        };
        let skipped = with_progress("Searching", |progress| {
            find::find(&roots, &filter, &needle, progress, &mut print)
        })?;
        if !found_any {
            warn("nothing was found");
        }
        out.finish(super::report(&skipped))
    }
}
