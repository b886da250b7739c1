//! Recording only the role of each byte, which is all it takes to count what is understood.

use super::Reader;
use crate::bytes::{Field, Label, Layer, Likeness, Result, Role, Value};

impl Reader {
    /// A reader whose fields have no groups, meanings or links, and whose neighbours of one role are one.
    pub fn tallying(layer: &Layer) -> Self {
        Self { is_terse: true, ..Self::new(layer, true) }
    }

    /// Runs `read`, which records one field under the label. Every byte below it has that field's own role.
    #[inline]
    pub fn dense<T>(
        &mut self,
        label: impl Into<Label>,
        read: impl FnOnce(&mut Self, Label) -> Result<T>,
    ) -> Result<T> {
        let (label, start) = (label.into(), self.position);
        let (role, is_tally) = (label.role, self.is_tally());
        self.recording &= !is_tally;
        let result = read(self, label);
        self.recording |= is_tally;
        if self.position > start {
            if is_tally { self.tally(role) } else { self.is_dense() }
        }
        result
    }

    /// [`Reader::dense`] for the last field, where that is known only after reading it.
    pub fn is_dense(&mut self) {
        if let Some(field) = self.last_field() {
            field.likeness = Likeness::Dense;
        }
    }

    #[inline]
    pub(super) fn is_tally(&self) -> bool {
        self.recording && self.is_terse
    }

    /// Gives a role to the bytes that were read last.
    pub(super) fn tally(&mut self, role: Role) {
        let role = if role == Role::Known { self.role } else { role };
        let (start, end) = (self.window.span.start + self.last as u64, self.offset());
        if let Some(run) = self.fields.last_mut()
            && (run.span.end(), run.role) == (start, role)
            && run.span.layer == self.window.span.layer
            && run.has_one_role()
        {
            (run.span.len, run.likeness) = (end - run.span.start, Likeness::Dense);
        } else {
            self.fields.push(Field::new(Label::from(0).role(role), self.last_span(), "", Value::None));
        }
        self.sealed = self.fields.len() - 1;
    }

    /// Takes the bytes that were read last out of the run that they joined, as a field of their own.
    pub(super) fn split_tally(&mut self) {
        let last = self.last_span();
        if self.is_tally()
            && let Some(run) = self.last_field()
            && run.span.contains(&last)
            && (run.span.start < last.start && run.span.end() == last.end())
        {
            run.span.len -= last.len;
            let own = Field { span: last, ..run.clone() };
            self.fields.push(own);
        }
    }
}
