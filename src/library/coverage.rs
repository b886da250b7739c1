//! How many bytes are understood.

use std::collections::HashMap;
use std::ops::{AddAssign, Range};

use super::{Document, Node};
use crate::bytes::{Children, Field, Layer, Likeness, Role};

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
        let all = layer.all();
        self.fields(all.range(), document.fields.tips(&all).map(|(_, field)| field));
    }

    /// Where fields overlap, the one that starts first counts.
    fn fields<'a>(&mut self, bounds: Range<u64>, by_offset: impl Iterator<Item = &'a Field>) {
        let mut reached = bounds.start;
        for field in by_offset {
            let fresh = field.span.start.max(reached)..field.span.end().min(bounds.end);
            if fresh.is_empty() {
                continue;
            }
            if reached < fresh.start {
                self.stretch(reached..fresh.start, Class::Unread);
            }
            reached = fresh.end;
            self.field(fresh, field);
        }
        if reached < bounds.end {
            self.stretch(reached..bounds.end, Class::Unread);
        }
    }

    fn field(&mut self, bounds: Range<u64>, field: &Field) {
        if field.has_one_role() {
            if let Some(class) = Class::of(field.role) {
                self.stretch(bounds, class);
            }
            return;
        }
        let children = field.children();
        if !matches!(field.likeness, Likeness::Varied) && bounds == field.span.range() {
            self.alike(field, &children);
        } else if field.type_name == "array" {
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

/// Bytes by [`Class`]. Compressed data counts at its decompressed size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Coverage {
    pub decoded: u64,
    pub unknown: u64,
    pub padding: u64,
    pub unread: u64,
}

impl Coverage {
    /// The bytes of `node` that it does not hand on to its children.
    pub fn of(node: &Node, document: &Document) -> Self {
        let mut coverage = Self::default();
        document.layers().filter(|_| !node.is_derived()).for_each(|layer| coverage.layer(document, layer));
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
        let Likeness::ByKey(key_of) = &array.likeness else { return add(0, elements.len() as u64) };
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
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::asset::Settings;
    use crate::jobs::Progress;
    use crate::library::{DEMO, Detail, Library};

    #[test]
    fn a_tally_counts_what_the_named_fields_do() {
        let progress = Progress::default();
        let coverages = |detail| {
            let nodes = Library::new(detail).node(DEMO).unwrap().descendants(&progress).unwrap();
            nodes.into_iter().map(|node| {
                let coverage = Coverage::of(&node, &node.decode(&Settings::new(), &progress).unwrap());
                (node.address().clone(), coverage)
            })
        };
        let mut total = 0;
        for (tallied, named) in coverages(Detail::Checks).zip(coverages(Detail::Fields)) {
            assert_eq!(tallied, named);
            total += named.1.total();
        }
        assert!(total > 1_000_000);
    }
}
