//! Which fields are open. Rows are counted, never listed, so an array of millions costs nothing.

use std::collections::BTreeMap;

use crate::asset::Rgba;
use crate::bytes::{Children, Field, FieldPath, Role, Span};
use crate::edit::{Input, InputKind};
use crate::ui::tint::Tint;

#[derive(Clone)]
pub struct Unfolded {
    children: Children,
    tint: Tint,
    /// The field that these are the children of: its bytes, and its path in words.
    parent: Option<(Span, String)>,
    open: BTreeMap<u32, Unfolded>,
}

#[derive(Clone)]
pub struct Row {
    pub field: Field,
    pub path: FieldPath,
    /// The path in words.
    pub text: String,
    /// Its value or, while it is folded, a glimpse of what it holds.
    pub summary: String,
    /// What can be typed into it.
    pub input: Option<Input>,
    pub tint: Tint,
    pub is_open: bool,
    /// Where the field's parent starts, if it lies in the same layer.
    pub parent_start: Option<u64>,
    pub parent_row: Option<u64>,
    parent_text_len: usize,
}

impl Row {
    pub fn colour(&self) -> Option<Rgba> {
        if let InputKind::Colour { rgba, .. } = self.input.as_ref()?.kind { Some(rgba) } else { None }
    }

    pub fn parent_text(&self) -> &str {
        &self.text[..self.parent_text_len]
    }
}

impl Unfolded {
    pub fn new(children: Children) -> Self {
        Self { children, tint: Tint::default(), parent: None, open: BTreeMap::new() }
    }

    pub fn row_count(&self) -> u64 {
        self.children.len() as u64 + self.open.values().map(Self::row_count).sum::<u64>()
    }

    pub fn row(&self, wanted: u64) -> Option<Row> {
        let (mut level, mut path, mut row, mut parent_row) = (self, FieldPath::new(), wanted, None);
        'levels: loop {
            for (&index, inner) in &level.open {
                let Some(below) = row.checked_sub(u64::from(index) + 1) else { break };
                if below < inner.row_count() {
                    path.push(index);
                    (parent_row, level, row) = (Some(wanted - below - 1), inner, below);
                    continue 'levels;
                }
                row -= inner.row_count();
            }
            let (index, field) = (row as u32, level.children.get(row as usize)?);
            path.push(index);
            let (parent_span, parent_text) = level.parent.as_ref().map(|(span, text)| (span, text)).unzip();
            return Some(Row {
                path,
                text: level.text_of(index)?,
                summary: if level.open.contains_key(&index) { field.summary() } else { glimpse(&field) },
                input: Input::of(&field),
                tint: level.tint.of_child(&field),
                is_open: level.open.contains_key(&index),
                parent_start: parent_span.filter(|it| it.contains(&field.span)).map(|it| it.start),
                parent_row,
                parent_text_len: parent_text.map_or(0, String::len),
                field,
            });
        }
    }

    /// Opens the fields above `path`, and gives its row.
    pub fn reveal(&mut self, path: &[u32]) -> Option<u64> {
        let (&index, rest) = path.split_first()?;
        let above =
            u64::from(index) + self.open.range(..index).map(|(_, inner)| inner.row_count()).sum::<u64>();
        Some(above + if rest.is_empty() { 0 } else { 1 + self.unfold(index)?.reveal(rest)? })
    }

    pub fn set_open(&mut self, path: &[u32], is_open: bool) -> Option<()> {
        match (path, is_open) {
            ([index], false) => self.open.remove(index).map(drop),
            ([index, rest @ ..], _) => self.unfold(*index)?.set_open(rest, is_open),
            ([], _) => Some(()),
        }
    }

    /// How many of the fields along `path` are open.
    pub fn open_depth(&self, path: &[u32]) -> usize {
        path.split_first()
            .and_then(|(index, rest)| Some(1 + self.open.get(index)?.open_depth(rest)))
            .unwrap_or(0)
    }

    /// The paths of the open fields, outer ones first.
    pub fn open_paths(&self) -> Vec<FieldPath> {
        let below = |(index, inner): (&u32, &Self)| {
            let paths = [FieldPath::new()].into_iter().chain(inner.open_paths());
            paths.map(|path| [*index].into_iter().chain(path).collect()).collect::<Vec<_>>()
        };
        self.open.iter().flat_map(below).collect()
    }

    fn text_of(&self, index: u32) -> Option<String> {
        let mut text = self.parent.as_ref().map_or_else(String::new, |(_, text)| text.clone());
        self.children.segment(index as usize)?.append_to(&mut text);
        Some(text)
    }

    fn unfold(&mut self, index: u32) -> Option<&mut Self> {
        if !self.open.contains_key(&index) {
            let field = self.children.get(index as usize).filter(Field::has_children)?;
            let (tint, parent) =
                (self.tint.of_child(&field), Some((field.span.clone(), self.text_of(index)?)));
            self.open.insert(index, Self { tint, parent, ..Self::new(field.children()) });
        }
        self.open.get_mut(&index)
    }
}

fn glimpse(field: &Field) -> String {
    const VALUES_SHOWN: usize = 8;
    /// Unfolding a larger field may run a long parse.
    const LARGEST: u64 = 16 << 10;
    let own = field.summary();
    let count = field.element_count();
    let says_enough = field.is_leaf() || field.meaning.is_some() || (count.is_none() && !own.is_empty());
    if says_enough || (count.is_none() && field.span.len > LARGEST) {
        return own;
    }
    let children = field.children();
    let told = children.iter().take(VALUES_SHOWN).filter(|it| !matches!(it.role, Role::Padding | Role::Junk));
    let values = told.filter(|it| count.is_none() || it.is_leaf()).filter_map(|child| {
        let value = Some(child.summary()).filter(|value| !value.is_empty())?;
        Some(child.name.text().map_or(value.clone(), |name| format!("{name} {value}")))
    });
    match (values.collect::<Vec<_>>(), count) {
        (values, _) if values.is_empty() => own,
        (values, Some(_)) => {
            format!("{own}: {}{}", values.join(", "), if children.len() > VALUES_SHOWN { ", …" } else { "" })
        }
        (values, None) => values.join(" · "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::{Layer, Reader};
    use crate::library::Detail;

    #[test]
    fn rows_and_paths_agree_in_a_huge_array() {
        let layer = Layer::of_bytes("file", vec![0; 6_000_001]);
        let mut r = Reader::new(&layer, Detail::Fields);
        let pairs = |r: &mut Reader| r.lazy_array("pairs", 3_000_000, 2, |r| Ok((r.u8("a")?, r.u8("b")?)));
        r.open(&layer.all(), |r| Ok((pairs(r)?, r.u8("last")?))).unwrap();
        let fields = r.finish().fields;
        let mut unfolded = Unfolded::new(fields.roots());

        assert_eq!(unfolded.reveal(&[0, 5, 0]), Some(7));
        assert_eq!(unfolded.reveal(&[0, 2_999_999, 1]), Some(3_000_004));
        assert_eq!(unfolded.row_count(), 3_000_006);
        for path in [&[0][..], &[0, 5], &[0, 5, 1], &[0, 6], &[0, 2_999_999, 1], &[1]] {
            let row = unfolded.reveal(path).unwrap();
            let row = unfolded.row(row).unwrap();
            assert_eq!((row.path.as_slice(), row.text), (path, fields.path_text(path)));
            assert_eq!(row.parent_row, unfolded.reveal(&path[..path.len() - 1]));
        }
    }
}
