//! The values that fields take across many assets.

mod pattern;
mod sheet;
#[cfg(test)]
mod tests;
mod walk;

use std::sync::Arc;

pub use pattern::generalise;
use pattern::{Condition, Step};
pub use sheet::{Columns, Counts, Sheet, Tally};
use walk::{Cursor, Held, Walk};

use super::notes::{Notes, TypeNames};
use super::survey::{Sink, Skipped, Survey};
use crate::bytes::{Address, Error, Result, Value};
use crate::jobs::Progress;
use crate::library::{Document, Filter, Node};

type Property = (&'static str, fn(&Row) -> Value);

/// Columns that describe a row's asset or element rather than a field.
const PROPERTIES: [Property; 6] = [
    ("@type", |row| row.node.type_name().into()),
    ("@kind", |row| row.node.kind().to_string().into()),
    ("@name", |row| row.node.name().into()),
    ("@size", |row| row.node.size().map_or(Value::None, Value::from)),
    ("@archive", |row| {
        let archive = row.node.lineage().skip(1).find(|outer| outer.bytes().is_some());
        archive.map_or(Value::None, |archive| archive.address().as_str().into())
    }),
    ("@index", |row| {
        let digits = row.element.as_deref().and_then(|path| path.strip_suffix(']')?.rsplit('[').next());
        digits.and_then(|digits| digits.parse().ok()).map_or(Value::None, Value::Int)
    }),
];

#[derive(Clone)]
pub struct Cell {
    /// Which of the query's globs found it.
    term: usize,
    pub column: Arc<str>,
    /// The field's own path; none for a property of the asset.
    pub path: Option<Arc<str>>,
    pub value: Value,
    pub meaning: Option<Arc<str>>,
}

pub struct Row {
    pub node: Node,
    /// The path of the element that the row stands for.
    pub element: Option<String>,
    pub cells: Vec<Cell>,
}

impl Row {
    pub fn address(&self) -> Address {
        let asset = self.node.address();
        self.element.as_ref().map_or_else(|| asset.clone(), |path| asset.at_field(path))
    }

    pub fn cell(&self, column: &str) -> Option<&Cell> {
        self.cells.iter().find(|cell| *cell.column == *column)
    }

    pub fn value(&self, column: &str) -> Value {
        self.cell(column).map(|cell| cell.value.clone()).unwrap_or_default()
    }
}

enum Term {
    Fields { text: String, steps: Vec<Step> },
    Property(Property),
}

impl Term {
    fn parse(text: &str) -> Result<Self> {
        if !text.starts_with('@') {
            return Ok(Self::Fields { text: text.to_owned(), steps: pattern::parse(text)? });
        }
        let property = PROPERTIES.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        let names = PROPERTIES.map(|(name, _)| name).join(", ");
        property.map(Self::Property).ok_or_else(|| Error::usage(format!("{text} is not one of {names}")))
    }
}

pub struct Query {
    /// The shown globs, then those of the conditions.
    terms: Vec<Term>,
    shown: usize,
    /// Each with the position of its first term.
    conditions: Vec<(usize, Condition)>,
}

/// What is known only when a query has ended.
pub struct Outcome {
    /// The globs that matched no field of any asset.
    pub unmatched: Vec<String>,
    pub skipped: Vec<Skipped>,
}

impl Query {
    pub fn new(globs: &[String], conditions: &[String]) -> Result<Self> {
        let terms = globs.iter().map(|text| Term::parse(text)).collect::<Result<_>>()?;
        let mut query = Self { terms, shown: globs.len(), conditions: Vec::new() };
        for text in conditions {
            let (first, condition) = (query.terms.len(), Condition::parse(text)?);
            for text in [&condition.field].into_iter().chain(&condition.other) {
                query.terms.push(Term::parse(text)?);
            }
            query.conditions.push((first, condition));
        }
        Ok(query)
    }

    pub fn run(
        &self,
        roots: &[Node],
        filter: &Filter,
        notes: &Notes,
        progress: &Progress,
        sink: Sink<Row>,
    ) -> Result<Outcome> {
        let (shown, mut matched) = (self.shown, vec![false; self.terms.len()]);
        // A word that names no field is plain text.
        for (term, _) in self.conditions.iter().filter(|(_, it)| it.other.is_some() && !it.needs_other()) {
            matched[term + 1] = true;
        }
        let held = Held::default();
        // Passing the limit ends the query, since which asset meets it first depends on the threads.
        let rows_of = |node: &Node, document: Document| {
            Ok(self.rows(node, &document, &notes.names_for(node.type_name()), &held, progress))
        };
        let take = |_: &Node, rows: Result<Vec<Row>>| {
            held.release();
            for mut row in rows? {
                row.cells.iter().for_each(|cell| matched[cell.term] = true);
                let holds = |(term, condition): &(usize, Condition)| {
                    let others =
                        row.cells.iter().filter(|it| condition.other.is_some() && it.term == term + 1);
                    row.cells.iter().any(|cell| cell.term == *term && condition.holds(cell, others.clone()))
                };
                if self.conditions.iter().all(holds) {
                    row.cells.retain(|cell| cell.term < shown);
                    row.cells.sort_by_key(|cell| cell.term);
                    (!row.cells.is_empty()).then(|| sink(row)).transpose()?;
                }
            }
            Ok(())
        };
        let skipped = Survey::of(roots, filter, progress)?.run(progress, rows_of, take)?;
        let unmatched = self.terms.iter().zip(matched).filter_map(|(term, matched)| match term {
            Term::Fields { text, .. } if !matched => Some(text.clone()),
            _ => None,
        });
        Ok(Outcome { unmatched: unmatched.collect(), skipped })
    }

    fn rows(
        &self,
        node: &Node,
        document: &Document,
        names: &TypeNames,
        held: &Held,
        progress: &Progress,
    ) -> Result<Vec<Row>> {
        // A name from a note stands for its field's whole path.
        let named_steps = |term: &Term| match term {
            Term::Fields { text, .. } => pattern::parse(names.path_of(text)?).ok(),
            Term::Property(_) => None,
        };
        let named: Vec<Option<Vec<Step>>> = self.terms.iter().map(named_steps).collect();
        let (mut cursors, mut properties) = (Vec::new(), Vec::new());
        for (term, (what, named)) in self.terms.iter().zip(&named).enumerate() {
            match what {
                Term::Fields { steps, .. } => {
                    let steps = named.as_deref().unwrap_or(steps);
                    cursors.push(Cursor { term, steps, is_floating: !matches!(steps, [Step::AnyDepth, ..]) });
                }
                Term::Property(property) => properties.push((term, property)),
            }
        }
        let mut rows = if cursors.is_empty() {
            vec![Row { node: node.clone(), element: None, cells: Vec::new() }]
        } else {
            Walk { node, names, held, progress }.rows(&document.fields.roots(), &cursors)?
        };
        for &(term, &(name, read)) in &properties {
            let column: Arc<str> = name.into();
            held.add(rows.len() * 2 * size_of::<Cell>())?;
            for row in &mut rows {
                row.cells.push(Cell {
                    term,
                    column: column.clone(),
                    path: None,
                    value: read(row),
                    meaning: None,
                });
            }
        }
        Ok(rows)
    }
}

/// The paths of the fields of one asset that `glob` matches.
pub(super) fn paths_matching(
    glob: &str,
    node: &Node,
    document: &Document,
    progress: &Progress,
) -> Result<Vec<Arc<str>>> {
    let rows = Query::new(&[glob.to_owned()], &[])?.rows(
        node,
        document,
        &TypeNames::default(),
        &Held::default(),
        progress,
    )?;
    Ok(rows.into_iter().flat_map(|row| row.cells).filter_map(|cell| cell.path).collect())
}
