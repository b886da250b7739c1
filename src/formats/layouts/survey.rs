//! One walk through the instances, for their problems and for the bytes that they lead to.

use std::sync::Arc;

use foldhash::HashSet;

use super::cursor::{Cursor, Step, Stop, cost};
use super::datum::{Datum, StructId};
use super::program::{Interest, Source};
use super::run::{Failure, Machine, Outcome, Slot};
use super::view::View;
use super::{fields, limits};
use crate::bytes::limits::PROBLEMS_KEPT;
use crate::bytes::{Error, Field, FieldPath, Problem, Role, Severity, Value};

/// Of an array that only has text and computed values to offer, no more elements are read ahead of time.
const SAMPLED_ELEMENTS: usize = 256;

#[derive(Default)]
pub struct Survey {
    pub problems: Vec<Problem>,
    pub apart: Vec<(FieldPath, Field)>,
    /// The limit on a walk, if this one did not end within it.
    pub share: Option<u64>,
}

struct Walk<'v> {
    view: &'v Arc<View>,
    found: Survey,
    seen: HashSet<(String, String)>,
    path: FieldPath,
    cost: u64,
}

pub fn survey(view: &Arc<View>, machine: &mut Machine, id: StructId, cursor: &Cursor) -> Survey {
    let walk = |machine: &mut Machine, cursor: &Cursor| {
        let mut walk = Walk {
            view,
            found: Survey::default(),
            seen: HashSet::default(),
            path: FieldPath::new(),
            cost: 0,
        };
        machine.forgive_steps();
        let outcome = machine.repeat(1, |machine, _| walk.members(machine, id, cursor));
        (walk.found, outcome)
    };
    let (found, outcome) = walk(machine, cursor);
    let Err(failure) = outcome else { return found };
    // It is walked again as far as its fields will be shown.
    let share = Some(limits::walk(0).max);
    let (mut found, _) = walk(machine, &Cursor { share, ..cursor.clone() });
    found.problems.push(Problem { severity: Severity::Warning, ..failure.into_problem() });
    Survey { share, ..found }
}

impl Walk<'_> {
    fn members(&mut self, machine: &mut Machine, id: StructId, cursor: &Cursor) -> Outcome<()> {
        let mut position = 0;
        for step in Step::members(machine, id) {
            machine.spend(1)?;
            let slot = machine.slot(id, step.number).clone();
            self.visit(machine, step, position, &slot, cursor)?;
            position += usize::from(step.makes_field(&slot));
        }
        Ok(())
    }

    fn visit(
        &mut self,
        machine: &mut Machine,
        step: Step,
        position: usize,
        slot: &Slot,
        cursor: &Cursor,
    ) -> Outcome<()> {
        self.path.push(position as u32);
        let outcome = self.field(machine, step, slot, cursor);
        self.path.pop();
        outcome
    }

    fn field(&mut self, machine: &mut Machine, step: Step, slot: &Slot, outer: &Cursor) -> Outcome<()> {
        slot.failure().inspect(|failure| self.report((*failure).clone()));
        let is_argument = matches!(step.member.source, Source::Parameter(_));
        let Some(item) = slot.item().filter(|_| slot.has_value() && !is_argument) else { return Ok(()) };
        if step.is_instance && (item.datum.is_container() || step.member.stored().is_some()) {
            self.cost += if item.datum.is_container() { cost(machine, &item.datum) } else { 1 };
            limits::walk(machine.data_bytes()).check(self.cost)?;
        }
        let is_processed = step.member.stored().is_some_and(|it| it.process.is_some())
            && !matches!(item.datum, Datum::Array(_));
        if !outer.is_alias && item.extent.len > 0 && (step.is_instance || is_processed) {
            self.set_apart(machine, step, slot, outer)?;
        }
        if !item.datum.is_container() || step.member.interest == Interest::Nothing {
            return Ok(());
        }
        let cursor = match outer.enter(machine, step, &item.datum) {
            Ok(cursor) => cursor,
            Err(Stop::Circle | Stop::Share) => return Ok(()),
            Err(stop @ Stop::Depth) => {
                self.report(Error::unsupported("limit.layout.field_depth", stop.reason()).into());
                return Ok(());
            }
        };
        if let Datum::Struct(id) = item.datum {
            return self.members(machine, id, &cursor);
        }
        let len = machine.len_of(&item.datum)?;
        let first = step.into_elements(machine, &item.datum, len);
        let most = match first.member.interest {
            Interest::Places => len,
            Interest::Values if matches!(step.member.source, Source::Stored(_)) => SAMPLED_ELEMENTS,
            Interest::Values | Interest::Nothing => 0,
        };
        machine.each_element(&item.datum, most, |machine, number, slot| {
            self.visit(machine, Step { number, ..first }, number, slot, &cursor)
        })
    }

    /// The hex pane and coverage find a field by its bytes, which have to be known without making its parents.
    fn set_apart(&mut self, machine: &mut Machine, step: Step, slot: &Slot, cursor: &Cursor) -> Outcome<()> {
        limits::PLACED_FIELDS.check(self.found.apart.len() as u64 + 1)?;
        let mut field = fields::field(self.view, machine, step, slot, cursor);
        if matches!(field.value, Value::Bytes(_)) {
            field.value = Value::None;
        }
        if field.role == Role::Member {
            let mut inner = field.clone();
            (inner.span, inner.role) = (field.content().clone(), cursor.role_of(step.member));
            self.found.apart.push((self.path.clone(), inner));
        }
        // The tree holds the fields at its top itself.
        if step.is_instance && self.path.len() > 1 {
            self.found.apart.push((self.path.clone(), field));
        }
        Ok(())
    }

    /// One failure stops every struct around it, and every value that needs it.
    fn report(&mut self, failure: Failure) {
        let problem = failure.into_problem();
        if self.seen.len() <= PROBLEMS_KEPT
            && self.seen.insert((problem.place.clone(), problem.message.clone()))
        {
            self.found.problems.push(problem);
        }
    }
}
