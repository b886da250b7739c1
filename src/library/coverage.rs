//! How many bytes are understood.

use std::ops::{AddAssign, Range};

use super::{Document, Node};
use crate::bytes::{Field, Role};

/// Bytes by how well they are understood. Compressed data counts at its decompressed size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Coverage {
    /// Guesses included.
    pub decoded: u64,
    pub unknown: u64,
    /// Junk included.
    pub padding: u64,
    /// Bytes that no field owns.
    pub unread: u64,
}

impl Coverage {
    /// The bytes of `node` that it does not hand on to its children.
    pub fn of(node: &Node, document: &Document) -> Self {
        let mut coverage = Self::default();
        for layer in document.layers().filter(|_| !node.is_derived()) {
            coverage
                .add_fields(layer.all().range(), document.fields.tips(&layer.all()).map(|(_, field)| field));
        }
        coverage
    }

    pub fn total(self) -> u64 {
        self.decoded + self.unknown + self.padding + self.unread
    }

    /// Where fields overlap, the one that starts first counts.
    fn add_fields<'a>(&mut self, bounds: Range<u64>, by_offset: impl Iterator<Item = &'a Field>) {
        let mut reached = bounds.start;
        for field in by_offset {
            let fresh = field.span.start.max(reached)..field.span.end().min(bounds.end);
            if !fresh.is_empty() {
                self.unread += fresh.start - reached;
                reached = fresh.end;
                self.add_field(fresh, field);
            }
        }
        self.unread += bounds.end - reached;
    }

    fn add_field(&mut self, bounds: Range<u64>, field: &Field) {
        let len = bounds.end - bounds.start;
        if field.is_leaf() {
            match field.role {
                Role::Known | Role::Guess => self.decoded += len,
                Role::Unknown => self.unknown += len,
                Role::Padding | Role::Junk => self.padding += len,
                Role::Member => {}
            }
            return;
        }
        let children = field.children();
        if field.is_uniform_array()
            && len == field.span.len
            && let Some(first) = children.get(0)
        {
            let mut each = Self::default();
            each.add_field(first.span.range(), &first);
            *self += each.times(children.len() as u64);
        } else if field.type_name == "array" {
            for (_, element) in children.overlapping(bounds.clone()) {
                self.add_field(
                    element.span.start.max(bounds.start)..element.span.end().min(bounds.end),
                    &element,
                );
            }
        } else {
            let mut children: Vec<Field> =
                children.iter().filter(|it| it.span.layer == field.span.layer).collect();
            children.sort_by_key(|child| child.span.start);
            self.add_fields(bounds, children.iter());
        }
    }

    fn times(self, count: u64) -> Self {
        let Self { decoded, unknown, padding, unread } = self;
        Self {
            decoded: decoded * count,
            unknown: unknown * count,
            padding: padding * count,
            unread: unread * count,
        }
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
