//! `assetscope query`

use std::io::Write;
use std::process::ExitCode;

use crate::bytes::{Result, Value};
use crate::cli::args::{FilterArgs, address, open_all};
use crate::cli::output::{Stdout, warn, with_progress};
use crate::export;
use crate::library::Detail;
use crate::library::workbench::notes::{Notes, Store};
use crate::library::workbench::query::{self, Row, Sheet};

/// Tabulate fields across every asset below an address, as CSV
#[derive(clap::Args)]
#[command(after_help = "\
Field globs:
  header.width       one field; its start may be left out: width
  header.unknown*    a column for each field that matches
  frames[*].width    a row for each element
  **.width           at any depth, inside arrays too
  @type @kind @name @size @archive    facts about the asset
  @index             the number of the row's element

Examples:
  assetscope query demo: --type TGR hotspot --where 'frame_count>1'
  assetscope query demo:/kohan --count-by bit_depth")]
pub struct Query {
    /// A folder, archive or asset
    #[arg(value_parser = address())]
    address: String,
    /// The fields to show
    #[arg(value_name = "FIELD_GLOB", required_unless_present = "count_by")]
    fields: Vec<String>,
    #[command(flatten)]
    filter: FilterArgs,
    /// Keep the rows where this holds: FIELD, one of = != < <= > >= &, and a value
    #[arg(long = "where", value_name = "CONDITION")]
    conditions: Vec<String>,
    /// Count the rows for each distinct value of this field
    #[arg(long, value_name = "FIELD_GLOB")]
    count_by: Vec<String>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

impl Query {
    pub fn run(self) -> Result<ExitCode> {
        let query = query::Query::new(&[&self.count_by[..], &self.fields].concat(), &self.conditions)?;
        let filter = self.filter.filter()?;
        let roots = open_all(std::slice::from_ref(&self.address), Detail::Fields)?;
        let notes = Store::of_user().and_then(|store| store.load()).unwrap_or_else(|error| {
            warn(format_args!("names from notes are not used: {error}"));
            Notes::default()
        });
        // A CSV header has to name every column, so only JSON rows can be printed as they are found.
        let is_streamed = self.json && self.count_by.is_empty();
        let (mut out, mut sheet) = (Stdout::new(), Sheet::default());
        let mut take = |row: Row| {
            if is_streamed {
                let cells = row.cells.iter().map(|cell| (&*cell.column, cell.value.clone()));
                return out
                    .json(&object([("address", row.address().as_str().into())].into_iter().chain(cells)));
            }
            sheet.push(row);
            Ok(())
        };
        let outcome =
            with_progress("Querying", |progress| query.run(&roots, &filter, &notes, progress, &mut take))?;
        if !self.count_by.is_empty() {
            self.print_tally(&sheet, &mut out)?;
        } else if !is_streamed {
            out.write_all(&export::csv(&[&["address"], &sheet.columns()[..]].concat(), sheet.lines())?)?;
        }
        for glob in &outcome.unmatched {
            warn(format_args!("no field matches {glob}; `assetscope show` lists an asset's fields"));
        }
        out.finish(super::report(&outcome.skipped))
    }

    fn print_tally(&self, sheet: &Sheet, out: &mut Stdout) -> Result<()> {
        let mut columns = sheet.columns_of_first(self.count_by.len());
        let tallies = sheet.tally(&columns).into_iter();
        let mut rows = tallies.map(|tally| [tally.values, vec![tally.count.into()]].concat());
        columns.push("count");
        if self.json {
            return rows.try_for_each(|row| out.json(&object(columns.iter().copied().zip(row))));
        }
        Ok(out.write_all(&export::csv(&columns, rows)?)?)
    }
}

/// A key that is taken by another value, as by a field named `address`, gets a dot before it.
fn object<'a>(cells: impl Iterator<Item = (&'a str, Value)>) -> Object {
    let mut entries: Vec<(String, Value)> = Vec::new();
    for (key, value) in cells {
        match entries.iter().find(|(taken, _)| taken == key) {
            Some((_, same)) if *same == value => {}
            Some(_) => entries.push((format!(".{key}"), value)),
            None => entries.push((key.to_owned(), value)),
        }
    }
    Object(entries)
}

/// Written directly, since `serde_json::Value` would widen 0.1 to 0.10000000149.
struct Object(Vec<(String, Value)>);

impl serde::Serialize for Object {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}
