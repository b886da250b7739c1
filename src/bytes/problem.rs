//! Findings about data, and the error that stops one read.

use std::fmt;

use super::Span;
use crate::jobs::Interrupted;

/// A result whose error names a place and a cause.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How much a problem matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing; ordinary files have these.
    Note,
    /// Surprising, or a guess that did not hold.
    Warning,
    /// Damaged or self-contradicting data.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// Lower-case words, joined by dots: the format, the part and the fault.
pub type Code = &'static str;

const USAGE: Code = "usage";

/// Something a parser found, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Names the kind of problem, such as `tgr.row.pixel_count`. Programs go by it, so it never changes.
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    /// The path of the field being read; may be empty.
    pub place: String,
    pub span: Option<Span>,
}

impl Problem {
    /// As commands print it: with its code at the end, unless it is a mistake in the command.
    pub fn with_code(&self) -> String {
        if self.code == USAGE { self.to_string() } else { format!("{self} [{}]", self.code) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.place.as_str(), &self.span) {
            ("", None) => {}
            (place, None) => write!(f, "{place}: ")?,
            ("", Some(span)) => write!(f, "at {span}: ")?,
            (place, Some(span)) => write!(f, "{place} at {span}: ")?,
        }
        f.write_str(&self.message)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Damaged,
    /// Undamaged data that the program cannot decode.
    Unsupported,
    Limit,
    Io,
    /// The request is wrong: no such address, option or element.
    Usage,
    Cancelled,
    Internal,
}

/// Why something could not be opened, read or written.
#[derive(Clone, Debug)]
pub struct Error(Box<(ErrorKind, Problem)>);

impl Error {
    fn new(kind: ErrorKind, code: Code, message: impl fmt::Display) -> Self {
        let severity = if kind == ErrorKind::Unsupported { Severity::Warning } else { Severity::Error };
        let problem =
            Problem { code, severity, message: message.to_string(), place: String::new(), span: None };
        Self(Box::new((kind, problem)))
    }

    pub(crate) fn damaged(code: Code, message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Damaged, code, message)
    }

    pub(crate) fn unsupported(code: Code, message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Unsupported, code, message)
    }

    pub(crate) fn limit(code: Code, message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Limit, code, message)
    }

    pub(crate) fn usage(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Usage, USAGE, message)
    }

    /// A failure of the system, while working on `subject`.
    pub(crate) fn io(subject: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Io, "io", format_args!("{subject}: {cause}"))
    }

    /// A problem as the reason why something cannot be done.
    pub(crate) fn of_problem(problem: &Problem) -> Self {
        let is_damage = problem.severity == Severity::Error;
        Self(Box::new((if is_damage { ErrorKind::Damaged } else { ErrorKind::Unsupported }, problem.clone())))
    }

    /// Locates the error, unless it has a closer location already.
    pub(crate) fn at(mut self, span: Span) -> Self {
        self.0.1.span.get_or_insert(span);
        self
    }

    pub(super) fn in_field(mut self, place: impl FnOnce() -> String) -> Self {
        if self.0.1.place.is_empty() {
            self.0.1.place = place();
        }
        self
    }

    /// Names the kind of fault, such as `zip.no_end`. Unlike the wording, it never changes.
    pub fn code(&self) -> &'static str {
        self.0.1.code
    }

    /// See [`Problem::with_code`].
    pub(crate) fn with_code(&self) -> String {
        self.0.1.with_code()
    }

    pub(crate) fn kind(&self) -> ErrorKind {
        self.0.0
    }

    pub(crate) fn into_problem(self) -> Problem {
        self.0.1
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.1.fmt(f)
    }
}

impl std::error::Error for Error {}

impl From<Interrupted> for Error {
    fn from(interrupted: Interrupted) -> Self {
        match interrupted {
            Interrupted::Cancelled => Self::new(ErrorKind::Cancelled, "cancelled", interrupted),
            Interrupted::Panicked(_) => Self::new(ErrorKind::Internal, "internal", interrupted),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        // Our own errors pass through libraries that read a layer as a stream.
        error.downcast().unwrap_or_else(|other| Self::new(ErrorKind::Io, "io", other))
    }
}
