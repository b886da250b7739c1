//! Field globs and the conditions made from them.

use std::cmp::Ordering;

use globset::GlobMatcher;

use super::Cell;
use crate::bytes::glob::glob;
pub(super) use crate::bytes::glob::{Step, parse};
use crate::bytes::{Error, Fragment, Result, Value};

/// The glob for a field in every element: `rings[3].radius` gives `rings[*].radius`.
pub fn generalise(path: &str) -> String {
    let parts = path
        .split('[')
        .map(|part| part.split_once(']').map_or(part.to_owned(), |(_, rest)| format!("[*]{rest}")));
    parts.collect()
}

/// `FIELD OP VALUE`, or `FIELD OP FIELD`
pub(super) struct Condition {
    pub field: String,
    /// The operand, if it may name a field.
    pub other: Option<String>,
    number: Option<f64>,
    test: Test,
}

enum Test {
    Equals { wanted: bool, text: GlobMatcher },
    Order(fn(Ordering) -> bool),
    AnyBit(u64),
}

/// Whether text has the form of a field's path or a property's name.
fn is_path(text: &str) -> bool {
    text.starts_with(|it: char| it.is_alphabetic() || "_@".contains(it))
        && text.replace("[*]", "").chars().all(|it| it.is_alphanumeric() || "_@.~[]".contains(it))
        && parse(text).is_ok()
}

/// A float is compared with what the operand becomes when it is stored as one.
fn compare(value: &Value, operand: f64) -> Option<Ordering> {
    match value {
        Value::Float(number) => number.partial_cmp(&(operand as f32)),
        _ => value.as_f64()?.partial_cmp(&operand),
    }
}

impl Condition {
    pub fn parse(text: &str) -> Result<Self> {
        let wrong = |why: &str| Error::usage(format!("cannot read the condition {text:?}: {why}"));
        let is_operator = |letter| "=!<>&".contains(letter);
        let (field, rest) = text.split_at(text.find(is_operator).unwrap_or(text.len()));
        let operators = ["==", "!=", "<=", ">=", "=", "<", ">", "&"];
        let split =
            operators.iter().find_map(|operator| Some((*operator, rest.strip_prefix(operator)?.trim())));
        let (operator, operand) =
            split.ok_or_else(|| wrong("write FIELD, one of = != < <= > >= &, and a value"))?;
        let (field, whole) = (field.trim(), Fragment::number(operand));
        let number = whole.map(|it| it as f64).or_else(|| operand.parse().ok());
        let test = match operator {
            "<" => Test::Order(Ordering::is_lt),
            "<=" => Test::Order(Ordering::is_le),
            ">" => Test::Order(Ordering::is_gt),
            ">=" => Test::Order(Ordering::is_ge),
            "&" => Test::AnyBit(whole.ok_or_else(|| wrong("it needs a whole number"))?),
            _ => Test::Equals { wanted: operator != "!=", text: glob(operand.trim_matches(['"', '\'']))? },
        };
        // `@type=TGR` must not cost a search of every asset's fields.
        let is_text =
            matches!(test, Test::Equals { .. }) && (field.starts_with('@') || operand.starts_with('@'));
        let other = (number.is_none() && !is_text && is_path(operand)).then(|| operand.to_owned());
        if matches!(test, Test::Order(_)) && number.is_none() && other.is_none() {
            return Err(wrong("it needs a number or a field"));
        }
        Ok(Self { field: field.to_owned(), other, number, test })
    }

    /// Whether the operand means nothing unless it is a field.
    pub fn needs_other(&self) -> bool {
        self.other.is_some() && matches!(self.test, Test::Order(_))
    }

    /// `others` are the row's cells for [`Condition::other`].
    pub fn holds<'a>(&self, cell: &Cell, mut others: impl Iterator<Item = &'a Cell> + Clone) -> bool {
        let operands = others.clone().filter_map(|other| other.value.as_f64()).chain(self.number);
        let mut orders = operands.filter_map(|operand| compare(&cell.value, operand));
        match &self.test {
            Test::Equals { wanted, text } => {
                let is_equal = orders.any(Ordering::is_eq)
                    || others.any(|other| other.value == cell.value)
                    || text.is_match(cell.value.to_string())
                    || cell.meaning.as_deref().is_some_and(|meaning| text.is_match(meaning));
                is_equal == *wanted
            }
            Test::Order(holds) => orders.any(holds),
            Test::AnyBit(mask) => match cell.value {
                Value::Int(number) => number.cast_unsigned() & mask != 0,
                Value::Hex(number) => number & mask != 0,
                _ => false,
            },
        }
    }
}
