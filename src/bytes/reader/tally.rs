//! Recording only the role of each byte, which is all it takes to count what is understood.

use super::Reader;
use crate::bytes::{ElementLayout, Field, Label, Role};

impl Reader {
    #[inline]
    pub(super) fn is_tally(&self) -> bool {
        self.recording && self.is_terse
    }

    /// Gives a role to the bytes that were read last. Neighbours with the same role become one field.
    pub(super) fn tally(&mut self, role: Role) {
        let role = if role == Role::Known { self.role } else { role };
        let (start, end) = (self.window.span.start + self.last as u64, self.offset());
        if let Some(run) = self.fields.last_mut()
            && (run.span.end(), run.role) == (start, role)
            && run.span.layer == self.window.span.layer
            && run.has_one_role()
        {
            (run.span.len, run.layout) = (end - run.span.start, ElementLayout::Dense);
        } else {
            self.fields.push(Field::opaque(Label::from(0).role(role), self.last_span()));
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
