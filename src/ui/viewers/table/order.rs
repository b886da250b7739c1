//! Which rows of a table are shown, and in what order.

use std::cmp::Ordering;
use std::fmt::Write;

use crate::asset::{Row, Table};
use crate::bytes::{Error, Fragment, Result, Value};
use crate::jobs::Progress;

#[derive(Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Order {
    /// Words that a row must hold, and conditions such as `size>100`.
    pub filter: String,
    pub is_flagged_only: bool,
    /// The column, and whether it descends.
    pub sort: Option<(usize, bool)>,
}

/// Whether a cell's order against a value is the wanted one.
type Relation = fn(Ordering) -> bool;

/// Longer signs first.
const RELATIONS: [(&str, Relation); 7] = [
    ("<=", Ordering::is_le),
    (">=", Ordering::is_ge),
    ("!=", Ordering::is_ne),
    ("==", Ordering::is_eq),
    ("=", Ordering::is_eq),
    ("<", Ordering::is_lt),
    (">", Ordering::is_gt),
];
const SIGNS: [char; 3] = ['<', '>', '='];

/// Splits at spaces, except those inside quotes or around a sign.
fn words(filter: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in filter.split_whitespace() {
        let continues = |last: &&mut String| {
            last.matches('"').count() % 2 == 1
                || last.ends_with(SIGNS)
                || word.starts_with(SIGNS)
                || word.starts_with("!=")
        };
        match words.last_mut().filter(continues) {
            Some(last) => last.extend([" ", word]),
            None => words.push(word.to_owned()),
        }
    }
    words
}

enum Term {
    Word(String),
    /// A column against a value, as a number if it is one and as it was typed.
    Compare(usize, Relation, [Value; 2]),
}

impl Term {
    fn parse(word: &str, table: &Table) -> Result<Self> {
        let split =
            RELATIONS.into_iter().find_map(|(sign, relation)| Some((word.split_once(sign)?, relation)));
        let Some(((name, value), relation)) = split.filter(|_| !word.starts_with('"')) else {
            return Ok(Self::Word(word.trim_matches('"').to_lowercase()));
        };
        let (name, value) = (name.trim(), value.trim());
        let letters = |name: &str| name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
        let Some(column) = table.columns.iter().position(|column| letters(column) == letters(name)) else {
            let known = table.columns.join(", ");
            return Err(Error::usage(format!("There is no column {name:?}. The columns are: {known}.")));
        };
        if value.is_empty() || value.starts_with(SIGNS) {
            return Err(Error::usage(format!("{word} needs a value after one of =, !=, <, <=, > and >=.")));
        }
        let value = value.trim_matches('"');
        let number =
            Fragment::number(value).map(Value::from).or_else(|| value.parse().ok().map(Value::Float));
        let mut cells =
            table.rows.iter().filter_map(|row| row.cells.get(column)).filter(|it| **it != Value::None);
        if number.is_none() && cells.clone().next().is_some() && cells.all(|cell| cell.as_f64().is_some()) {
            return Err(Error::usage(format!("{name} holds numbers, and {value:?} is not one.")));
        }
        Ok(Self::Compare(column, relation, [number.unwrap_or_else(|| value.into()), value.into()]))
    }

    fn admits(&self, row: &Row, row_text: &str) -> bool {
        match self {
            Self::Word(word) => row_text.contains(word),
            Self::Compare(column, wanted, [number, text]) => match row.cells.get(*column) {
                None | Some(Value::None) => false,
                // Text that looks like a number, such as an id, is compared as text.
                Some(cell) if cell.as_f64().is_none() => wanted(cell.compare(text)),
                Some(cell) => wanted(cell.compare(number)),
            },
        }
    }
}

impl Order {
    pub fn rows(&self, table: &Table, progress: &Progress) -> Result<Vec<usize>> {
        let terms: Vec<Term> =
            words(&self.filter).iter().map(|word| Term::parse(word, table)).collect::<Result<_>>()?;
        let has_words = terms.iter().any(|term| matches!(term, Term::Word(_)));
        let mut text = String::new();
        let is_shown = |(_, row): &(usize, &Row)| {
            if has_words {
                text.clear();
                row.cells.iter().for_each(|cell| _ = write!(text, "{cell} "));
                text = text.to_lowercase();
            }
            (row.is_flagged || !self.is_flagged_only) && terms.iter().all(|term| term.admits(row, &text))
        };
        let still_wanted = table.rows.iter().take_while(|_| progress.check().is_ok());
        let mut rows: Vec<usize> =
            still_wanted.enumerate().filter(is_shown).map(|(index, _)| index).collect();
        progress.check()?;
        if let Some((column, is_descending)) = self.sort {
            let cell = |row: &usize| table.rows[*row].cells.get(column).filter(|cell| **cell != Value::None);
            rows.sort_by(|left, right| match (cell(left), cell(right)) {
                (Some(left), Some(right)) if is_descending => compare(right, left),
                (Some(left), Some(right)) => compare(left, right),
                // Empty cells come last either way.
                (left, right) => left.is_none().cmp(&right.is_none()),
            });
        }
        Ok(rows)
    }

    /// Ascending, then descending, then as stored.
    pub fn cycle_sort(&mut self, column: usize) {
        self.sort = match self.sort {
            Some(sort) if sort == (column, false) => Some((column, true)),
            Some(sort) if sort == (column, true) => None,
            _ => Some((column, false)),
        };
    }
}

fn compare(left: &Value, right: &Value) -> Ordering {
    match (left, right) {
        (Value::Text(left), Value::Text(right)) => natord::compare_ignore_case(left, right),
        _ => left.compare(right),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(order: Order) -> Vec<usize> {
        let cells =
            [("Cave 10", 300.into()), ("lab", Value::None), ("cave 9", Value::Hex(16)), ("0100", 2.into())];
        let rows = cells.map(|(name, size)| Row {
            cells: vec![name.into(), size],
            is_flagged: name == "lab",
            ..Row::default()
        });
        order.rows(&Table::new(&["name", "True size"], rows), &Progress::default()).unwrap()
    }

    #[test]
    fn filters_take_words_and_conditions() {
        let cases: [(&str, &[usize]); 6] = [
            ("CAVE", &[0, 2]),
            ("cave 300", &[0]),
            ("true_size>0xF", &[0, 2]),
            ("truesize<16.5 name=0100", &[3]),
            ("name=LAB", &[1]),
            (r#"truesize >= 16 name != "cave 9""#, &[0]),
        ];
        for (filter, expected) in cases {
            assert_eq!(rows(Order { filter: filter.to_owned(), ..Order::default() }), expected, "{filter}");
        }
        assert_eq!(rows(Order { is_flagged_only: true, ..Order::default() }), [1]);
    }

    #[test]
    fn sorting_is_natural_and_keeps_empty_cells_last() {
        let sorted = |sort| rows(Order { sort: Some(sort), ..Order::default() });
        assert_eq!(
            [sorted((0, false)), sorted((1, false)), sorted((1, true))],
            [[3, 2, 0, 1], [3, 2, 0, 1], [0, 2, 3, 1]]
        );
    }
}
