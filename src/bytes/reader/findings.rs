//! The problems and references that a parser meets on its way.

use std::fmt::Display;

use super::Reader;
use crate::bytes::{Address, Code, Error, Label, Problem, Result, Severity, Span, limits};

/// Some bytes that name another node.
#[derive(Clone, Debug)]
pub struct Reference {
    pub span: Span,
    pub target: Address,
}

#[derive(Default)]
pub(super) struct Findings {
    problems: Vec<Problem>,
    /// How many problems were not kept, and the worst of them.
    dropped: Option<(usize, Severity)>,
    pub(super) references: Vec<Reference>,
    /// What has been read, of layers that have checks.
    inputs: Vec<Span>,
}

impl Findings {
    /// Whether there is room for a problem; if not, it is counted.
    fn admit(&mut self, severity: Severity) -> bool {
        let has_room = self.problems.len() < limits::PROBLEMS_KEPT;
        if !has_room {
            let (count, worst) = self.dropped.get_or_insert((0, severity));
            (*count, *worst) = (*count + 1, severity.max(*worst));
        }
        has_room
    }

    pub(super) fn extend(&mut self, problems: Vec<Problem>, references: Vec<Reference>, inputs: Vec<Span>) {
        for problem in problems {
            if self.admit(problem.severity) {
                self.problems.push(problem);
            }
        }
        self.references.extend(references);
        self.inputs.extend(inputs);
    }

    pub(super) fn finish(mut self) -> (Vec<Problem>, Vec<Reference>, Vec<Span>) {
        if let Some((count, severity)) = self.dropped {
            let message = format!("{count} more problems are not listed");
            self.problems.push(Problem {
                code: "problems.unlisted",
                severity,
                message,
                place: String::new(),
                span: None,
            });
        }
        (self.problems, self.references, self.inputs)
    }
}

impl Reader {
    /// An error about the last field, which ends the read.
    #[cold]
    pub fn damaged(&self, code: Code, message: impl Display) -> Error {
        self.locate(Error::damaged(code, message))
    }

    /// Notes something about the last field, and reads on.
    pub fn note(&mut self, code: Code, message: impl Display) {
        self.report(code, Severity::Note, Some(self.last_span()), message);
    }

    /// Warns about the last field, and reads on.
    pub fn warn(&mut self, code: Code, message: impl Display) {
        self.report(code, Severity::Warning, Some(self.last_span()), message);
    }

    /// Reports damage in the last field, and reads on.
    pub fn error(&mut self, code: Code, message: impl Display) {
        self.report(code, Severity::Error, Some(self.last_span()), message);
    }

    #[cold]
    pub fn report(&mut self, code: Code, severity: Severity, span: Option<Span>, message: impl Display) {
        if self.findings.admit(severity) {
            let span = span.as_ref().map(Span::clipped);
            let problem = Problem { code, severity, message: message.to_string(), place: self.place(), span };
            self.findings.problems.push(problem);
        }
    }

    /// Says that the result is made from `span` too, so that damage there is reported with it. Whatever
    /// this reader [opens](Reader::open) counts already.
    pub fn depends_on(&mut self, span: &Span) {
        let inputs = &mut self.findings.inputs;
        if span.layer.is_checked() && !inputs.last().is_some_and(|last| last.contains(span)) {
            inputs.push(span.clone());
        }
    }

    /// Keeps a failure as a problem, so that it costs only the part that failed.
    pub fn recover<T>(&mut self, result: Result<T>) -> Option<T> {
        let error = match result {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let problem = error.in_field(|| self.place()).into_problem();
        if self.findings.admit(problem.severity) {
            self.findings.problems.push(problem);
        }
        None
    }

    /// Runs `read`, and [recovers](Reader::recover) if it fails.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let result = read(self);
        self.recover(result)
    }

    /// The path of the open groups.
    pub(super) fn place(&self) -> String {
        let mut place = String::new();
        self.path.iter().for_each(|name| name.append_to(&mut place));
        place
    }

    #[cold]
    pub(super) fn locate(&self, error: Error) -> Error {
        error.at(self.last_span()).in_field(|| self.place())
    }

    #[cold]
    pub(super) fn missing(&self, label: impl Into<Label>, len: u64) -> Error {
        self.cut_short(len).in_field(|| {
            let mut place = self.place();
            label.into().name.append_to(&mut place);
            place
        })
    }
}
