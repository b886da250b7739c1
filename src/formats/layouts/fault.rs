//! What is wrong with a layout's text, and where.

use std::fmt;
use std::sync::Arc;

use crate::bytes::Severity;

/// Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub fn start_of(file: &Arc<str>) -> Self {
        Self { file: file.clone(), line: 1, column: 1 }
    }

    pub fn right(&self, columns: usize) -> Self {
        Self { column: self.column.saturating_add(columns as u32), ..self.clone() }
    }

    pub fn error(&self, message: impl fmt::Display) -> Fault {
        Fault { at: self.clone(), severity: Severity::Error, message: message.to_string() }
    }

    pub fn warning(&self, message: impl fmt::Display) -> Fault {
        Fault { severity: Severity::Warning, ..self.error(message) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    pub at: Position,
    pub severity: Severity,
    pub message: String,
}

impl Fault {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { file, line, column } = &self.at;
        let warning = if self.is_error() { "" } else { "warning: " };
        write!(f, "{file}:{line}:{column}: {warning}{}", self.message)
    }
}

pub type Checked<T> = Result<T, Fault>;

/// `; did you mean …?` with the known word that is most like `word`, if any is close.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_COMPARED: usize = 2000;
    // A slip of the finger leaves the start and the end of a word as they were.
    let differing = |other: &str| {
        let (left, right) = (word.as_bytes(), other.as_bytes());
        let start = left.iter().zip(right).take_while(|(left, right)| left == right).count();
        let ends = left[start..].iter().rev().zip(right[start..].iter().rev());
        left.len().max(right.len()) - start - ends.take_while(|(left, right)| left == right).count()
    };
    let closest = known.into_iter().take(MOST_COMPARED).map(|other| (differing(other), other)).min();
    let close = closest.filter(|(letters, _)| *letters <= 2 && *letters < word.len());
    close.map(|(_, other)| format!("; did you mean `{other}`?")).unwrap_or_default()
}
