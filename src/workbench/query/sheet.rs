//! Gathering a query's rows, whose columns are known only once the last has been found.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Cell, Row};
use crate::bytes::limits::Limit;
use crate::bytes::{Result, Value};

const COUNTED_CELLS: Limit =
    Limit { code: "limit.query.counted_cells", name: "cells in a table of counts", max: 1_000_000 };

/// Every column that some row has had.
#[derive(Default)]
pub struct Columns {
    /// Each column's number, which counts in the order of their first appearance.
    numbers: HashMap<Arc<str>, usize>,
    /// For each of the query's globs, the columns that it was the first to find.
    by_term: Vec<Vec<(Arc<str>, usize)>>,
}

impl Columns {
    /// The number of the cell's column. The cell is made to share its heading with the rest of the column.
    pub fn number_of(&mut self, cell: &mut Cell) -> usize {
        if let Some((shared, number)) = self.numbers.get_key_value(&cell.column) {
            cell.column = shared.clone();
            return *number;
        }
        let number = self.numbers.len();
        self.numbers.insert(cell.column.clone(), number);
        self.by_term.resize_with(self.by_term.len().max(cell.term + 1), Vec::new);
        self.by_term[cell.term].push((cell.column.clone(), number));
        number
    }

    pub fn count(&self) -> usize {
        self.numbers.len()
    }

    /// The headings and numbers, in the order of the globs.
    pub fn in_order(&self) -> impl Iterator<Item = (&str, usize)> {
        self.by_term.iter().flatten().map(|(heading, number)| (&**heading, *number))
    }

    pub fn headings(&self) -> Vec<&str> {
        self.in_order().map(|(heading, _)| heading).collect()
    }

    /// A value for every column in order, from a row's values by number. Of two for one column, the first counts.
    pub fn spread<T: Default>(&self, values: impl DoubleEndedIterator<Item = (usize, T)>) -> Vec<T> {
        let mut by_number: Vec<T> = std::iter::repeat_with(T::default).take(self.count()).collect();
        values.rev().for_each(|(number, value)| by_number[number] = value);
        self.in_order().map(|(_, number)| std::mem::take(&mut by_number[number])).collect()
    }
}

/// Rows, and their columns.
#[derive(Default)]
pub struct Sheet {
    pub rows: Vec<Row>,
    columns: Columns,
}

impl Sheet {
    pub fn push(&mut self, mut row: Row) {
        row.cells.iter_mut().for_each(|cell| _ = self.columns.number_of(cell));
        self.rows.push(row);
    }

    pub fn columns(&self) -> Vec<&str> {
        self.columns.headings()
    }
}

/// How many rows have each combination of values in the columns of a query's first few globs.
#[derive(Default)]
pub struct Counts {
    globs: usize,
    pub columns: Columns,
    /// Only one row of each combination is kept, so any number can be counted.
    distinct: Vec<(Vec<(usize, Value)>, usize)>,
    positions: HashMap<Vec<(usize, String)>, usize>,
}

impl Counts {
    pub fn by_first(globs: usize) -> Self {
        Self { globs, ..Self::default() }
    }

    pub fn push(&mut self, row: Row) -> Result<()> {
        let counted = row.cells.into_iter().filter(|cell| cell.term < self.globs);
        let values: Vec<_> =
            counted.map(|mut cell| (self.columns.number_of(&mut cell), cell.value)).collect();
        let key = values.iter().map(|(number, value)| (*number, value.to_string())).collect();
        let position = *self.positions.entry(key).or_insert_with(|| {
            self.distinct.push((values, 0));
            self.distinct.len() - 1
        });
        self.distinct[position].1 += 1;
        COUNTED_CELLS.check(self.distinct.len() as u64 * (self.columns.count() as u64 + 1))
    }

    pub fn tallies(&self) -> Vec<Tally> {
        Tally::of_counted(
            self.distinct.iter().map(|(values, count)| (self.columns.spread(values.iter().cloned()), *count)),
        )
    }
}

pub struct Tally {
    pub values: Vec<Value>,
    pub count: usize,
    pub first_row: usize,
}

impl Tally {
    /// Each distinct row, the commonest first.
    pub fn of(rows: impl Iterator<Item = Vec<Value>>) -> Vec<Self> {
        Self::of_counted(rows.map(|values| (values, 1)))
    }

    fn of_counted(rows: impl Iterator<Item = (Vec<Value>, usize)>) -> Vec<Self> {
        let mut tallies: Vec<Self> = Vec::new();
        let mut positions: HashMap<Vec<String>, usize> = HashMap::new();
        for (index, (values, count)) in rows.enumerate() {
            let position =
                *positions.entry(values.iter().map(Value::to_string).collect()).or_insert_with(|| {
                    tallies.push(Self { values, count: 0, first_row: index });
                    tallies.len() - 1
                });
            tallies[position].count += count;
        }
        tallies.sort_by(|left, right| {
            let by_value = left.values.iter().zip(&right.values).map(|(left, right)| left.compare(right));
            by_value.fold(right.count.cmp(&left.count), std::cmp::Ordering::then)
        });
        tallies
    }
}
