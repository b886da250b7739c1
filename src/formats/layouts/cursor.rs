//! A place in the tree of fields, and the rules that keep that tree finite.
//!
//! Instances can lead in circles, or to the same bytes without end. Ending the tree here lets every walk
//! through it, such as `query` or `show --all`, end without knowing of layouts.

use smallvec::SmallVec;

use super::datum::{Datum, StructId};
use super::program::{Interest, Member, Source};
use super::run::{Machine, Route, Slot};
use crate::bytes::Role;

const DEEPEST: usize = 128;
/// What an instance costs beyond its bytes.
const LEAST_COST: u64 = 16;
/// Every element of an array may be given the same large array, so only small arguments are followed.
const ARGUMENT_SHARE: u64 = 1024;

#[derive(Clone, Default)]
pub struct Cursor {
    pub route: Route,
    /// What fields here inherit.
    pub role: Role,
    /// Whether the way here led through a value instance, so that these fields are found elsewhere too.
    pub is_alias: bool,
    /// The fingerprints of what lies around.
    pub outer: SmallVec<[u64; 4]>,
    /// Where a whole walk is past its limit, the part of the limit that is left for this place.
    pub share: Option<u64>,
}

/// Why a field's children are not shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Circle,
    Depth,
    Share,
}

impl Stop {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Circle => "not followed: a field above holds the same",
            Self::Depth => "not followed: past the limit of 128 on fields inside fields",
            Self::Share => "not followed: past the limit on a walk through instances",
        }
    }
}

/// One child of a struct or an array.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub owner: StructId,
    pub member: &'a Member,
    /// The number of the member, or of the element.
    pub number: usize,
    pub is_element: bool,
    /// Whether it leads away from the bytes of what holds it.
    pub is_instance: bool,
    /// How many children divide the share.
    pub peers: usize,
}

impl<'a> Step<'a> {
    /// The members of a struct that can be fields. Its arguments come last, and a root's are options instead.
    pub fn members(machine: &Machine<'a>, owner: StructId) -> impl Iterator<Item = Self> + use<'a> {
        let ty = machine.type_of(owner);
        let leads_away = |(number, member): &(usize, &Member)| {
            member.interest == Interest::Places || (*number >= ty.first_instance && member.stored().is_some())
        };
        let arguments = ty.members.iter().enumerate().take(if owner == 0 { 0 } else { ty.parameter_count });
        let members = ty.members.iter().enumerate().skip(ty.parameter_count).chain(arguments);
        let peers = members.clone().filter(leads_away).count();
        members.map(move |(number, member)| Self {
            owner,
            member,
            number,
            is_element: false,
            is_instance: !(ty.parameter_count..ty.first_instance).contains(&number),
            peers,
        })
    }

    /// An instance that fails is shown with the reason. In `seq` the fields just end there.
    pub fn makes_field(self, slot: &Slot) -> bool {
        slot.has_value() || (self.is_instance && slot.failure().is_some())
    }

    /// The first element of the array or list that this step led to.
    pub fn into_elements(self, machine: &Machine<'a>, datum: &Datum, len: usize) -> Self {
        let (owner, member) =
            if let Datum::Array(id) = datum { machine.array_member(*id) } else { (self.owner, self.member) };
        Self {
            owner,
            member,
            number: 0,
            is_element: true,
            is_instance: member.stored().is_none(),
            peers: len,
        }
    }
}

/// What walking through an instance's value costs.
pub fn cost(machine: &Machine, datum: &Datum) -> u64 {
    LEAST_COST + machine.extent_of(datum).map_or(0, |extent| extent.len)
}

impl Cursor {
    pub fn at(machine: &Machine, id: StructId) -> Self {
        let outer = machine.fingerprint(&Datum::Struct(id)).into_iter().collect();
        Self { route: machine.route_of(id), outer, ..Self::default() }
    }

    pub fn role_of(&self, member: &Member) -> Role {
        if member.role == Role::Known { self.role } else { member.role }
    }

    /// The place inside a struct or an array.
    pub fn enter(&self, machine: &Machine, step: Step, datum: &Datum) -> Result<Self, Stop> {
        let share = match step.member.source {
            Source::Parameter(_) if !step.is_element => Some(self.share.map_or(ARGUMENT_SHARE, |share| {
                share.min(ARGUMENT_SHARE) / machine.type_of(step.owner).members.len().max(2) as u64
            })),
            _ => self.share.map(|share| share / step.peers.max(1) as u64),
        };
        // Only what has instances can come back to itself.
        let fingerprint =
            (step.member.interest == Interest::Places).then(|| machine.fingerprint(datum)).flatten();
        if self.route.len() >= DEEPEST {
            return Err(Stop::Depth);
        } else if step.is_instance && fingerprint.is_some_and(|own| self.outer.contains(&own)) {
            return Err(Stop::Circle);
        } else if step.is_instance && share.is_some_and(|share| share < cost(machine, datum)) {
            return Err(Stop::Share);
        }
        let mut inner = Self { role: self.role_of(step.member), share, ..self.clone() };
        inner.route.push(step.number);
        inner.outer.extend(fingerprint);
        inner.is_alias |= step.member.stored().is_none();
        Ok(inner)
    }
}
