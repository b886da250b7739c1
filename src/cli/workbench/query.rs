//! `assetscope query`

use std::collections::HashMap;
use std::io::{self, BufReader, BufWriter, Seek};
use std::process::ExitCode;

use tempfile::SpooledTempFile;

use crate::bytes::limits::Limit;
use crate::bytes::{Error, Result, Value};
use crate::cli::args::{FilterArgs, address, open_all};
use crate::cli::output::{Stdout, warn, with_progress};
use crate::export;
use crate::library::Detail;
use crate::workbench::notes::{Notes, Store};
use crate::workbench::query;
use crate::workbench::query::{Columns, Counts, Row};

/// Empty cells count, since a table of every field is nearly all commas.
const TABLE_CELLS: Limit =
    Limit { code: "limit.query.table_cells", name: "cells in one CSV table", max: 50_000_000 };
const TABLE_BYTES_IN_MEMORY: usize = 32 << 20;
const LINE_BYTES: usize = 256;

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
        let (mut out, mut table) = (Stdout::new(), Table::new());
        let mut counts = (!self.count_by.is_empty()).then(|| Counts::by_first(self.count_by.len()));
        let mut take = |row: Row| match &mut counts {
            Some(counts) => counts.push(row),
            None if self.json => {
                let cells = row.cells.iter().map(|cell| (&*cell.column, cell.value.clone()));
                out.json(&object([("address", row.address().as_str().into())].into_iter().chain(cells)))
            }
            None => table.push(row),
        };
        let outcome =
            with_progress("Querying", |progress| query.run(&roots, &filter, &notes, progress, &mut take))?;
        out.fail_if(!outcome.skipped.is_empty());
        match counts {
            Some(counts) => self.print_counts(&counts, &mut out)?,
            None if self.json => {}
            None => table.print(&mut out)?,
        }
        for glob in &outcome.unmatched {
            warn(format_args!("no field matches {glob}; `assetscope show` lists an asset's fields"));
        }
        out.finish(super::report(&outcome.skipped))
    }

    fn print_counts(&self, counts: &Counts, out: &mut Stdout) -> Result<()> {
        let columns = [counts.columns.headings(), vec!["count"]].concat();
        let mut rows =
            counts.tallies().into_iter().map(|tally| [tally.values, vec![tally.count.into()]].concat());
        if self.json {
            return rows.try_for_each(|row| out.json(&object(columns.iter().copied().zip(row))));
        }
        write!(out, "{}", String::from_utf8_lossy(&export::csv(&columns, rows)?))
    }
}

/// A CSV header has to name every column, so the rows wait here until the last has been found.
struct Table {
    columns: Columns,
    /// A JSON value for each row: its address, and its cells by the number of their column.
    rows: BufWriter<SpooledTempFile>,
    row_count: u64,
}

impl Table {
    fn new() -> Self {
        let rows = BufWriter::new(tempfile::spooled_tempfile(TABLE_BYTES_IN_MEMORY));
        Self { columns: Columns::default(), rows, row_count: 0 }
    }

    fn push(&mut self, mut row: Row) -> Result<()> {
        let cells =
            row.cells.iter_mut().map(|cell| (self.columns.number_of(cell), export::csv_cell(&cell.value)));
        let cells: Vec<(usize, String)> = cells.collect();
        self.row_count += 1;
        let narrower =
            |error: Error| Error::limit(error.code(), format!("{error}; name fewer fields, or use --json"));
        TABLE_CELLS.check(self.row_count * (self.columns.count() as u64 + 1)).map_err(narrower)?;
        let address = export::csv_cell(&row.address().as_str().into());
        let written = serde_json::to_writer(&mut self.rows, &(address, cells));
        written.map_err(|error| Error::io("cannot keep the rows in a temporary file", error))
    }

    fn print(self, out: &mut Stdout) -> Result<()> {
        let headings = [vec!["address"], self.columns.headings()].concat();
        write!(out, "{}", String::from_utf8_lossy(&export::csv(&headings, [[]; 0])?))?;
        let mut rows = self.rows.into_inner().map_err(io::Error::from)?;
        rows.rewind()?;
        for row in serde_json::Deserializer::from_reader(BufReader::new(rows)).into_iter() {
            let (address, cells): (String, Vec<(usize, String)>) = row.map_err(io::Error::from)?;
            let mut line = csv::WriterBuilder::new().buffer_capacity(LINE_BYTES).from_writer(Vec::new());
            line.write_record([address].into_iter().chain(self.columns.spread(cells.into_iter())))
                .map_err(io::Error::from)?;
            line.flush()?;
            write!(out, "{}", String::from_utf8_lossy(line.get_ref()))?;
        }
        Ok(())
    }
}

/// A key that is taken by another value, as by a field named `address`, gets a dot before it.
fn object<'a>(cells: impl Iterator<Item = (&'a str, Value)>) -> Object {
    let (mut entries, mut positions) = (Vec::<(String, Value)>::new(), HashMap::new());
    for (key, value) in cells {
        match entries.get(*positions.entry(key).or_insert(entries.len())) {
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
