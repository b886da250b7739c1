//! The rows around those on screen. They are made in the background, since making one runs a parser.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::unfolded::{Row, Unfolded};
use crate::bytes::{Field, FieldPath, Layer, Result, Span, Trail};
use crate::jobs::Progress;
use crate::library::{Document, Node};

/// A header, or the only group, starts open if it has no more fields than this.
const SHORT_GROUP: usize = 24;

/// So does a picked field.
const PICKED_GROUP: usize = 64;

/// What offsets count from.
#[derive(Clone, Default, PartialEq)]
pub enum Origin {
    #[default]
    OwnLayer,
    Parent,
    Outer(Layer),
}

/// Something that the user did to the rows.
pub enum Step {
    Open(FieldPath, bool),
    /// The selection has moved to this field.
    Reveal(FieldPath),
    /// This field was picked in a viewer, so what it holds is wanted too.
    Unfold(FieldPath),
    /// The keyboard has moved to this row.
    Choose(u64),
}

/// What a sheet has to show.
#[derive(Clone)]
pub struct Wish {
    pub node: Node,
    pub document: Arc<Document>,
    pub origin: Origin,
    pub cursor: Option<FieldPath>,
    pub rows: Range<u64>,
}

/// The row that the last step led to.
pub struct Arrival {
    pub row: u64,
    /// How many of the rows below belong to it.
    pub inner_rows: u64,
    pub is_chosen: bool,
}

#[derive(Clone)]
pub struct Sheet {
    /// With all the rows that were made.
    pub wish: Wish,
    /// The cursor's row and its number, unless it is folded away.
    pub at_cursor: Option<(u64, Row)>,
    rows: Arc<[(Row, Option<u64>)]>,
    unfolded: Unfolded,
    /// Fields that were opened only to reveal the selection, and close again when it moves on.
    opened_to_reveal: Option<FieldPath>,
}

impl Sheet {
    pub fn make(
        before: Option<Self>,
        mut wish: Wish,
        steps: Vec<Step>,
        progress: &Progress,
    ) -> Result<(Self, Option<Arrival>)> {
        let page = wish.rows.end - wish.rows.start;
        let before = before.filter(|before| before.is_about(&wish.node));
        let traced = before.as_ref().map(|before| before.traced_offsets(&wish.origin)).unwrap_or_default();
        let mut sheet = match before {
            Some(before) if Arc::ptr_eq(&before.wish.document, &wish.document) => Self { wish, ..before },
            Some(before) => Self::with_open(wish, before.unfolded.open_paths()),
            None => {
                (wish.origin, wish.rows) = (Origin::default(), 0..page);
                let open = short_group(&wish.document);
                Self::with_open(wish, open)
            }
        };
        let arrival = steps.into_iter().filter_map(|step| sheet.take(step)).last();
        let Self { wish, unfolded, .. } = &mut sheet;
        let wanted = arrival.as_ref().map_or(wish.rows.clone(), |it| it.row..it.row + 1);
        wish.rows = wanted.start.saturating_sub(page)..wanted.end + page;
        let rows = wish.rows.clone().map_while(|index| unfolded.row(index)).map(|row| {
            progress.check()?;
            let offset = traced.get(&row.field.span).copied().unwrap_or_else(|| wish.origin.offset_of(&row));
            Ok((row, offset))
        });
        sheet.rows = rows.collect::<Result<_>>()?;
        let showing = sheet.wish.cursor.as_ref().filter(|path| is_showing(&sheet.unfolded, path));
        let index = showing.and_then(|path| sheet.unfolded.reveal(path));
        sheet.at_cursor = index.and_then(|index| Some((index, sheet.unfolded.row(index)?)));
        Ok((sheet, arrival))
    }

    /// It may be another reading of the node's file.
    pub fn is_about(&self, node: &Node) -> bool {
        self.wish.node.address() == node.address()
    }

    pub fn grants(&self, wish: &Wish) -> bool {
        let own = &self.wish;
        Arc::ptr_eq(&own.document, &wish.document)
            && (&own.origin, &own.cursor) == (&wish.origin, &wish.cursor)
            && (own.rows.start <= wish.rows.start && wish.rows.end <= own.rows.end)
    }

    pub fn row_count(&self) -> u64 {
        self.unfolded.row_count()
    }

    /// A row and its offset, if it has been made.
    pub fn row(&self, index: u64) -> Option<&(Row, Option<u64>)> {
        self.rows.get(index.checked_sub(self.wish.rows.start)? as usize)
    }

    /// Offsets in an outer layer take a trace each, so those that are known are passed on.
    fn traced_offsets(&self, origin: &Origin) -> HashMap<Span, Option<u64>> {
        let are_traced = matches!(origin, Origin::Outer(_)) && *origin == self.wish.origin;
        self.rows
            .iter()
            .filter(|_| are_traced)
            .map(|(row, offset)| (row.field.span.clone(), *offset))
            .collect()
    }

    fn with_open(wish: Wish, paths: impl IntoIterator<Item = FieldPath>) -> Self {
        let mut unfolded = Unfolded::new(wish.document.fields.roots());
        paths.into_iter().for_each(|path| _ = unfolded.set_open(&path, true));
        Self { wish, at_cursor: None, rows: Arc::default(), unfolded, opened_to_reveal: None }
    }

    fn reveal(&mut self, path: &[u32], unfolds: bool) -> Option<Arrival> {
        if unfolds || !is_showing(&self.unfolded, path) {
            if let Some(opened) = self.opened_to_reveal.take() {
                self.unfolded.set_open(&opened, false);
            }
            self.opened_to_reveal = path.get(..=self.unfolded.open_depth(path)).map(Into::into);
        }
        let row = self.unfolded.reveal(path)?;
        let inner = if unfolds { self.unfolded.row(row)?.field.children().len() } else { 0 };
        let inner = if inner <= PICKED_GROUP { inner } else { 0 };
        if inner > 0 {
            self.unfolded.set_open(path, true);
        }
        Some(Arrival { row, inner_rows: inner as u64, is_chosen: false })
    }

    fn take(&mut self, step: Step) -> Option<Arrival> {
        match step {
            Step::Open(path, is_open) => {
                self.unfolded.set_open(&path, is_open);
                self.opened_to_reveal = None;
                None
            }
            Step::Reveal(path) => self.reveal(&path, false),
            Step::Unfold(path) => self.reveal(&path, true),
            Step::Choose(row) => {
                (self.wish.cursor, self.opened_to_reveal) = (Some(self.unfolded.row(row)?.path), None);
                Some(Arrival { row, inner_rows: 0, is_chosen: true })
            }
        }
    }
}

impl Origin {
    fn offset_of(&self, Row { field: Field { span, .. }, parent_start, .. }: &Row) -> Option<u64> {
        match self {
            Self::OwnLayer => Some(span.start),
            Self::Parent => Some(span.start - parent_start.unwrap_or(0)),
            Self::Outer(layer) => Some(Trail::new(span.sub(0, 1)).seen_from(layer).hull()?.start),
        }
    }
}

fn is_showing(unfolded: &Unfolded, path: &[u32]) -> bool {
    unfolded.open_depth(path) + 1 >= path.len()
}

fn short_group(document: &Document) -> Option<FieldPath> {
    let roots = document.fields.roots();
    let is_short = |field: Field| {
        (roots.len() == 1 || field.name.text() == Some("header")) && field.children().len() <= SHORT_GROUP
    };
    roots.iter().position(is_short).map(|index| FieldPath::from_slice(&[index as u32]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::asset::Settings;
    use crate::library::{Detail, Library};

    fn next(before: Option<Sheet>, wish: &Wish, steps: Vec<Step>) -> Sheet {
        Sheet::make(before, wish.clone(), steps, &Progress::default()).unwrap().0
    }

    #[test]
    fn offsets_follow_the_origin_and_rows_follow_the_steps() {
        let node = Library::new(Detail::Fields).node("demo:/pilotwings/island.z64/UVTX/2").unwrap();
        let document = node.document(&Settings::new(), &Progress::default()).unwrap();
        let width = document.fields.find("COMM.width").unwrap();
        let in_rom = node.bytes().unwrap().origins()[0].clone();
        let mut wish =
            Wish { node, document, origin: Origin::OwnLayer, cursor: Some(width.clone()), rows: 0..40 };

        let sheet = next(None, &wish, vec![Step::Reveal(width)]);
        let (_, row) = sheet.at_cursor.clone().unwrap();
        assert_eq!((row.text.as_str(), row.parent_text()), ("COMM.width", "COMM"));
        assert_eq!(sheet.row(0).unwrap().1, Some(0));

        wish.origin = Origin::Outer(in_rom.layer);
        assert!(!sheet.grants(&wish));
        let sheet = next(Some(sheet), &wish, Vec::new());
        assert!(sheet.grants(&wish));
        let sheet = next(Some(sheet), &wish, vec![Step::Choose(row.parent_row.unwrap())]);
        assert_eq!(sheet.row(0).unwrap().1, Some(in_rom.start));
        assert_eq!(sheet.at_cursor.unwrap().1.text, "COMM");
    }
}
