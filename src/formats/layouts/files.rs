//! `-files`

use super::datum::{Datum, StructId};
use super::program::TypeId;
use super::run::{Failure, Machine, Outcome, Route, Scope};
use super::view::View;
use crate::bytes::Span;
use crate::bytes::limits::MEMBERS;

pub struct File {
    /// With `/` between folders.
    pub path: String,
    pub bytes: Span,
    /// For a struct: where it is, its type, and its bytes as the parse counts them.
    pub part: Option<(Route, TypeId, Span)>,
}

/// The files of a struct, and why any are missing.
pub fn list(view: &View, machine: &mut Machine, this: StructId) -> (Vec<File>, Vec<Failure>) {
    let (mut files, mut failures) = (Vec::new(), Vec::new());
    let Some(key) = &machine.type_of(this).files else { return (files, failures) };
    let file = |machine: &mut Machine, scope: &Scope, indices: &[usize]| -> Outcome<Option<File>> {
        let data = machine.evaluate(key.data, scope)?;
        if data.is_absent() {
            return Ok(None);
        }
        let path = match key.name {
            Some(name) => machine.evaluate(name, scope).and_then(|name| machine.show(&name))?,
            None if indices.is_empty() => "data".to_owned(),
            None => indices.iter().map(usize::to_string).collect::<Vec<_>>().join("/"),
        };
        let part = match (&data, machine.extent_of(&data)) {
            (&Datum::Struct(id), Some(extent)) => {
                Some((machine.route_of(id), machine.type_id(id), machine.span(extent)))
            }
            _ => None,
        };
        Ok(Some(File { path, bytes: view.data(machine, &data)?, part }))
    };
    machine.forgive_steps();
    let outcome = machine.for_each(&key.each, this, &mut |machine, scope, indices| {
        MEMBERS.check((files.len() + failures.len()) as u64 + 1)?;
        match file(machine, scope, indices) {
            Err(failure) if failure.is_exhaustion() => return Err(failure),
            Err(failure) => failures.push(failure),
            Ok(file) => files.extend(file),
        }
        Ok(())
    });
    failures.extend(outcome.err());
    (files, failures)
}
