//! Guesses about a format that real files can confirm or refute. Only an owner's report tests them.

use std::ops::AddAssign;

use super::{Fact, Place};
use crate::asset::Asset;
use crate::bytes::{Field, FieldTree, Problem};
use crate::jobs::Progress;

/// The guesses about one game. It is an [extension](super::Registry::extend).
pub struct Guesses(pub &'static [Guess]);

pub struct Guess {
    /// Like a problem's code, it never changes.
    pub code: &'static str,
    /// Exactly what the test asks, since a report repeats it as held or failed.
    pub claim: &'static str,
    /// It is given every node, and answers `None` for those that say nothing about the guess.
    pub test: fn(&Decoded) -> Option<Cases>,
}

/// How often a guess was right and how often wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Cases {
    pub held: u64,
    pub failed: u64,
}

impl From<bool> for Cases {
    fn from(has_held: bool) -> Self {
        Self { held: has_held.into(), failed: (!has_held).into() }
    }
}

impl AddAssign for Cases {
    fn add_assign(&mut self, other: Self) {
        self.held += other.held;
        self.failed += other.failed;
    }
}

impl FromIterator<bool> for Cases {
    fn from_iter<I: IntoIterator<Item = bool>>(outcomes: I) -> Self {
        let mut cases = Self::default();
        outcomes.into_iter().for_each(|has_held| cases += has_held.into());
        cases
    }
}

/// A node, and what decoding it gave.
pub struct Decoded<'a> {
    pub place: &'a dyn Place,
    pub fields: &'a FieldTree,
    pub problems: &'a [Problem],
    pub facts: &'a [Fact],
    pub asset: &'a Asset,
    pub progress: &'a Progress,
}

impl Decoded<'_> {
    /// Itself, if it is of this type.
    pub fn of_type(&self, type_name: &str) -> Option<&Self> {
        (self.place.identity().type_name == type_name).then_some(self)
    }

    pub fn field(&self, path: &str) -> Option<Field> {
        self.fields.get(&self.fields.find(path)?)
    }

    /// A flag is 0 or 1.
    pub fn integer(&self, path: &str) -> Option<i128> {
        self.field(path)?.value.as_integer()
    }

    /// The numbers of a group or an array.
    pub fn numbers<const N: usize>(&self, path: &str) -> Option<[f32; N]> {
        let members = self.field(path)?.children();
        let numbers = members.iter().filter_map(|member| Some(member.value.as_f64()? as f32));
        numbers.collect::<Vec<_>>().try_into().ok()
    }
}
