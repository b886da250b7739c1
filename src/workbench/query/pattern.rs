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

/// `FIELD OP VALUE`
pub(super) struct Condition {
    pub field: String,
    test: Test,
}

enum Test {
    Equals { wanted: bool, number: Option<f64>, text: GlobMatcher },
    Order(f64, fn(Ordering) -> bool),
    AnyBit(u64),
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
        let whole = Fragment::number(operand);
        let number = whole.map(|it| it as f64).or_else(|| operand.parse().ok());
        let order = |holds| number.map(|it| Test::Order(it, holds)).ok_or_else(|| wrong("it needs a number"));
        let test = match operator {
            "<" => order(Ordering::is_lt)?,
            "<=" => order(Ordering::is_le)?,
            ">" => order(Ordering::is_gt)?,
            ">=" => order(Ordering::is_ge)?,
            "&" => Test::AnyBit(whole.ok_or_else(|| wrong("it needs a whole number"))?),
            _ => Test::Equals {
                wanted: operator != "!=",
                number,
                text: glob(operand.trim_matches(['"', '\'']))?,
            },
        };
        Ok(Self { field: field.trim().to_owned(), test })
    }

    pub fn holds(&self, cell: &Cell) -> bool {
        // A float is compared with what the operand becomes when it is stored as one.
        let compare = |operand: f64| match cell.value {
            Value::Double(number) => number.partial_cmp(&operand),
            Value::Float(number) => number.partial_cmp(&(operand as f32)),
            _ => cell.value.as_f64()?.partial_cmp(&operand),
        };
        match &self.test {
            Test::Equals { wanted, number, text } => {
                let is_equal = number.and_then(compare) == Some(Ordering::Equal)
                    || text.is_match(cell.value.to_string())
                    || cell.meaning.as_deref().is_some_and(|meaning| text.is_match(meaning));
                is_equal == *wanted
            }
            Test::Order(operand, holds) => compare(*operand).is_some_and(holds),
            Test::AnyBit(mask) => match cell.value {
                Value::Int(number) => number.cast_unsigned() & mask != 0,
                Value::Hex(number) => number & mask != 0,
                _ => false,
            },
        }
    }
}
