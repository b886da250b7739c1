//! How many bytes are understood.

use std::collections::HashMap;
use std::ops::{AddAssign, Range};

use super::{Document, Node};
use crate::bytes::{Children, ElementLayout, Field, Label, Layer, Ranges, Region, Role, Span, Storage};

/// How well some bytes are understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Guesses included.
    Decoded,
    Unknown,
    /// Junk included.
    Padding,
    /// No field owns them.
    Unread,
}

impl Class {
    pub const ALL: [Self; 4] = [Self::Decoded, Self::Unknown, Self::Padding, Self::Unread];

    pub fn label(self) -> &'static str {
        match self {
            Self::Decoded => "decoded",
            Self::Unknown => "unknown",
            Self::Padding => "padding or junk",
            Self::Unread => "never read",
        }
    }

    pub fn is_gap(self) -> bool {
        matches!(self, Self::Unknown | Self::Unread)
    }

    /// A member's bytes are classed where they are decoded.
    fn of(role: Role) -> Option<Self> {
        match role {
            Role::Known | Role::Guess => Some(Self::Decoded),
            Role::Unknown => Some(Self::Unknown),
            Role::Padding | Role::Junk => Some(Self::Padding),
            Role::Member => None,
        }
    }
}

/// Goes through bytes by offset, and is told the class of each.
pub trait Walk {
    fn stretch(&mut self, range: Range<u64>, class: Class);

    /// A whole array whose elements share a few layouts, so that one of each can stand for the others.
    fn alike(&mut self, array: &Field, elements: &Children);

    fn layer(&mut self, document: &Document, layer: &Layer) {
        self.some_fields(document, layer, |_| true);
    }

    fn some_fields(&mut self, document: &Document, layer: &Layer, is_wanted: impl Fn(&Field) -> bool) {
        let all = layer.all();
        let tips = document.fields.tips(&all).map(|(_, field)| field).filter(|field| is_wanted(field));
        let members = document.fields.apart().members.iter().filter(|span| span.layer == *layer);
        let members = Region::new(layer, members.map(Span::range));
        if members.ranges.is_empty() {
            return self.fields(all.range(), tips);
        }
        // What lies wholly in a member need not be gone through.
        let is_open =
            |field: &&Field| members.ranges.within(field.span.range()).next() != Some(field.span.range());
        let claims: Vec<Field> =
            members.spans().map(|span| Field::opaque(Label::from(0).role(Role::Member), span)).collect();
        let mut fields: Vec<&Field> = tips.filter(is_open).chain(&claims).collect();
        fields.sort_by_key(|field| field.span.start);
        self.fields(all.range(), fields.into_iter());
    }

    /// Bytes that a child node or an inner layer accounts for.
    fn member(&mut self, _range: Range<u64>) {}

    fn fields<'a>(&mut self, bounds: Range<u64>, by_offset: impl Iterator<Item = &'a Field>) {
        let inside = |field: &Field| field.span.start.max(bounds.start)..field.span.end().min(bounds.end);
        let mut fields = by_offset.filter(|field| !inside(field).is_empty()).peekable();
        let mut reached = bounds.start;
        while let Some(field) = fields.next() {
            let own = inside(field);
            if reached < own.start {
                self.stretch(reached..own.start, Class::Unread);
            }
            reached = own.end;
            if fields.peek().is_none_or(|next| next.span.start >= reached) {
                self.field(own, field);
                continue;
            }
            let mut overlap = Overlap::default();
            overlap.field(own.clone(), field);
            while let Some(next) = fields.next_if(|next| next.span.start < reached) {
                reached = reached.max(inside(next).end);
                overlap.field(inside(next), next);
            }
            overlap.settle(own.start..reached, self);
        }
        if reached < bounds.end {
            self.stretch(reached..bounds.end, Class::Unread);
        }
    }

    fn field(&mut self, bounds: Range<u64>, field: &Field) {
        if field.has_one_role() {
            return match Class::of(field.role) {
                Some(class) => self.stretch(bounds, class),
                None => self.member(bounds),
            };
        }
        let children = field.children();
        if !matches!(field.layout, ElementLayout::Varied) && bounds == field.span.range() {
            self.alike(field, &children);
        } else if field.storage == Storage::Array || field.has_lazy_elements() {
            for (_, element) in children.overlapping(bounds.clone()) {
                let inside = element.span.start.max(bounds.start)..element.span.end().min(bounds.end);
                self.field(inside, &element);
            }
        } else {
            let mut children: Vec<Field> =
                children.iter().filter(|it| it.span.layer == field.span.layer).collect();
            children.sort_by_key(|child| child.span.start);
            self.fields(bounds, children.iter());
        }
    }
}

/// Fields that share bytes. Each byte goes by the best claim to it, whatever the order and the grouping of
/// the fields, since those differ with the reader's detail.
#[derive(Default)]
struct Overlap([Vec<Range<u64>>; Self::PRECEDENCE.len()]);

impl Overlap {
    /// `None` stands for a member.
    const PRECEDENCE: [Option<Class>; 4] =
        [None, Some(Class::Decoded), Some(Class::Padding), Some(Class::Unknown)];

    fn add(&mut self, range: Range<u64>, class: Option<Class>) {
        let Some(rank) = Self::PRECEDENCE.iter().position(|it| *it == class) else { return };
        match self.0[rank].last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.0[rank].push(range),
        }
    }

    fn settle(self, bounds: Range<u64>, walk: &mut (impl Walk + ?Sized)) {
        let claims = self.0.map(Ranges::from_iter);
        let edges = claims.iter().flat_map(Ranges::iter).flat_map(|range| [range.start, range.end]);
        let mut edges: Vec<u64> = edges.chain([bounds.start, bounds.end]).collect();
        edges.sort_unstable();
        edges.dedup();
        for &[start, end] in edges.array_windows() {
            let best = claims.iter().zip(Self::PRECEDENCE).find(|(claim, _)| claim.contains(start));
            match best.map_or(Some(Class::Unread), |(_, class)| class) {
                Some(class) => walk.stretch(start..end, class),
                None => walk.member(start..end),
            }
        }
    }
}

impl Walk for Overlap {
    fn stretch(&mut self, range: Range<u64>, class: Class) {
        self.add(range, Some(class));
    }

    fn member(&mut self, range: Range<u64>) {
        self.add(range, None);
    }

    fn alike(&mut self, _: &Field, elements: &Children) {
        elements.iter().for_each(|element| self.field(element.span.range(), &element));
    }
}

/// Bytes by [`Class`]. Compressed data counts at its decompressed size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Coverage {
    pub decoded: u64,
    pub unknown: u64,
    pub padding: u64,
    pub unread: u64,
    /// The part of `decoded` that the user's own layouts account for.
    pub by_layouts: u64,
}

impl Coverage {
    /// The bytes of `node` that it does not hand on to its children.
    pub fn of(node: &Node, document: &Document) -> Self {
        let mut coverage = Self::default();
        let is_users = |field: &Field| field.definition.as_ref().is_some_and(|it| !it.is_shipped());
        for layer in document.layers().filter(|_| !node.is_derived()) {
            let (mut whole, mut users, all) = (Self::default(), Self::default(), layer.all());
            whole.layer(document, layer);
            let tips = || document.fields.tips(&all).map(|(_, field)| is_users(field));
            if tips().all(|is_users| is_users) {
                users = whole;
            } else if tips().any(|is_users| is_users) {
                users.some_fields(document, layer, is_users);
            }
            coverage += Self { by_layouts: users.decoded, ..whole };
        }
        coverage
    }

    pub fn total(self) -> u64 {
        self.decoded + self.unknown + self.padding + self.unread
    }

    pub fn in_class(mut self, class: Class) -> u64 {
        *self.class_mut(class)
    }

    fn class_mut(&mut self, class: Class) -> &mut u64 {
        match class {
            Class::Decoded => &mut self.decoded,
            Class::Unknown => &mut self.unknown,
            Class::Padding => &mut self.padding,
            Class::Unread => &mut self.unread,
        }
    }
}

impl Walk for Coverage {
    fn stretch(&mut self, range: Range<u64>, class: Class) {
        *self.class_mut(class) += range.end - range.start;
    }

    fn alike(&mut self, array: &Field, elements: &Children) {
        let mut add = |example: usize, count: u64| {
            let mut each = Self::default();
            elements.get(example).inspect(|it| each.field(it.span.range(), it));
            Class::ALL.into_iter().for_each(|class| *self.class_mut(class) += each.in_class(class) * count);
        };
        let ElementLayout::ByKey(key_of) = &array.layout else { return add(0, elements.len() as u64) };
        let mut layouts = HashMap::new();
        (0..elements.len()).for_each(|index| layouts.entry(key_of(index)).or_insert((index, 0)).1 += 1);
        layouts.into_values().for_each(|(example, count)| add(example, count));
    }
}

impl AddAssign for Coverage {
    fn add_assign(&mut self, other: Self) {
        self.decoded += other.decoded;
        self.unknown += other.unknown;
        self.padding += other.padding;
        self.unread += other.unread;
        self.by_layouts += other.by_layouts;
    }
}
