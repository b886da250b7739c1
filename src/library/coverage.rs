//! How many bytes are understood.

use std::collections::HashMap;
use std::ops::{AddAssign, Range};

use super::{Document, Node};
use crate::bytes::{Field, Likeness, Role};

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
        if field.has_one_role() {
            match field.role {
                Role::Known | Role::Guess => self.decoded += len,
                Role::Unknown => self.unknown += len,
                Role::Padding | Role::Junk => self.padding += len,
                Role::Member => {}
            }
            return;
        }
        let children = field.children();
        let layouts = match &field.likeness {
            Likeness::Uniform => vec![(0, children.len() as u64)],
            Likeness::ByKey(key_of) => {
                let mut layouts = HashMap::new();
                (0..children.len())
                    .for_each(|index| layouts.entry(key_of(index)).or_insert((index, 0)).1 += 1);
                layouts.into_values().collect()
            }
            Likeness::Varied | Likeness::Dense => Vec::new(),
        };
        if !layouts.is_empty() && len == field.span.len {
            for (example, count) in
                layouts.into_iter().filter_map(|(index, count)| Some((children.get(index)?, count)))
            {
                let mut each = Self::default();
                each.add_field(example.span.range(), &example);
                *self += each.times(count);
            }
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
