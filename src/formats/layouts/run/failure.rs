//! Why reading or evaluating stopped, with its place both in the data and in the layout.

use std::fmt::Display;
use std::path::Path;

use crate::bytes::{Code, Error, ErrorKind, Problem, Span};
use crate::formats::layouts::fault::Position;

pub type Outcome<T> = Result<T, Failure>;

#[derive(Clone)]
pub struct Failure(Box<Details>);

#[derive(Clone)]
struct Details {
    problem: Problem,
    kind: ErrorKind,
    line: Option<Position>,
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        Self(Box::new(Details { kind: error.kind(), problem: error.into_problem(), line: None }))
    }
}

impl Failure {
    #[cold]
    pub fn new(code: Code, message: impl Display) -> Self {
        Error::damaged(code, message).into()
    }

    #[cold]
    pub fn in_expression(message: impl Display) -> Self {
        Self::new("layout.expression", message)
    }

    /// Whether it says nothing about the data, so that going on is pointless and trying again is not.
    pub fn is_exhaustion(&self) -> bool {
        matches!(self.0.kind, ErrorKind::Limit | ErrorKind::Cancelled)
    }

    pub fn message(&self) -> &str {
        &self.0.problem.message
    }

    /// Of several lines, the innermost is kept. So it is with the place.
    #[cold]
    pub fn on_line(mut self, at: &Position) -> Self {
        self.0.line.get_or_insert_with(|| at.clone());
        self
    }

    #[cold]
    pub fn at(mut self, span: Span) -> Self {
        self.0.problem.span.get_or_insert(span.clipped());
        self
    }

    #[cold]
    pub fn in_field(mut self, path: impl FnOnce() -> String) -> Self {
        if self.0.problem.place.is_empty() {
            self.0.problem.place = path();
        }
        self
    }

    pub fn into_problem(self) -> Problem {
        let Details { mut problem, line, .. } = *self.0;
        if let Some(Position { file, line, .. }) = line {
            problem.message += &format!("{}{line})", Self::opening(Path::new(&*file)));
        }
        problem
    }

    /// The line of `file` that [`Failure::into_problem`] named.
    pub fn line_of(problem: &Problem, file: &Path) -> Option<u32> {
        problem.message.strip_suffix(')')?.rsplit_once(&Self::opening(file))?.1.parse().ok()
    }

    fn opening(file: &Path) -> String {
        format!(" ({}:", file.file_name().unwrap_or_default().display())
    }
}
