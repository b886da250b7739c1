//! The colour of a field, which is the same in the tree, the hex pane and the overlays.

use std::ops::Range;

use super::theme;
use crate::bytes::{Field, FieldTree, Role, Span};

/// A place in the theme's series.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tint(pub usize);

impl Tint {
    /// The tint of a child of a field that has this one. Elements and components keep their parent's.
    pub fn of_child(self, field: &Field) -> Self {
        let is_component = |name: &&str| name.len() <= 2 || ["width", "height"].contains(name);
        field.name.text().filter(|name| !is_component(name)).map_or(self, |name| Self(theme::series_of(name)))
    }

    pub fn along(lineage: &[Field]) -> Self {
        lineage.iter().fold(Self::default(), Self::of_child)
    }

    /// The tint of the field that holds `span`.
    pub fn at(fields: &FieldTree, span: &Span) -> Self {
        Self::along(&fields.lineage(&fields.holding(span).unwrap_or_default()))
    }
}

/// A field that owns bytes, as the hex pane draws it.
pub struct Patch {
    pub range: Range<u64>,
    pub tint: Tint,
    pub role: Role,
}

/// The fields in `span`, larger ones first so that smaller ones are drawn over them.
pub fn patches(fields: &FieldTree, span: &Span) -> Vec<Patch> {
    fn collect(field: &Field, tint: Tint, bounds: &Range<u64>, found: &mut Vec<Patch>) {
        if field.owns_bytes() {
            return found.push(Patch { range: field.span.range(), tint, role: field.role });
        }
        for (_, child) in field.children_at(bounds.clone()) {
            collect(&child, tint.of_child(&child), bounds, found);
        }
    }
    let mut found = Vec::new();
    for (path, field) in fields.tips(span) {
        collect(field, Tint::along(&fields.lineage(path)), &span.range(), &mut found);
    }
    found.sort_by_key(|patch| std::cmp::Reverse(patch.range.end - patch.range.start));
    found
}
