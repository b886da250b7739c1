//! Matching a query's globs against the fields of one asset.

use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::pattern::Step;
use super::{Cell, Row};
use crate::bytes::{Children, ElementLayout, Error, Field, Name, Naming, Result, Storage, Value};
use crate::jobs::Progress;
use crate::library::Node;
use crate::workbench::notes::TypeNames;

/// Arrays up to this long, such as matrices, spread into columns. Longer ones give their length.
const SHORT_ARRAY: usize = 16;
/// Longer runs of bytes are told apart by a checksum.
const LONGEST_BYTES: usize = 256;

const USUAL_NAME_BYTES: usize = 24;
/// The memory for the rows of the assets that are in hand at once.
const HELD_BYTES: usize = 384 << 20;
/// What the allocator and a shared string's counts add to a text.
const TEXT_OVERHEAD: usize = 32;

/// Roughly how much memory the rows take that have been found and not yet handed on.
#[derive(Default)]
pub(super) struct Held(AtomicUsize);

impl Held {
    pub fn add(&self, bytes: usize) -> Result<()> {
        if self.0.fetch_add(bytes, Ordering::Relaxed) + bytes <= HELD_BYTES {
            return Ok(());
        }
        let advice = "name fewer fields, or fewer assets with --type or --match";
        Err(Error::limit(
            "limit.query.memory",
            format!("the query is past the limit of {HELD_BYTES} on bytes of rows held at once; {advice}"),
        ))
    }

    pub fn release(&self) {
        self.0.store(0, Ordering::Relaxed);
    }
}

/// How far one glob has matched.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub term: usize,
    pub steps: &'a [Step],
    /// Whether its first name may still lie deeper.
    pub is_floating: bool,
}

type Cursors<'a> = SmallVec<[Cursor<'a>; 4]>;

impl Cursor<'_> {
    /// Whether it looks at any depth for something that has a name.
    fn seeks_name(&self) -> bool {
        let is_name = |step: &Step| matches!(step, Step::Name(_) | Step::EachNamed(_));
        (self.is_floating || matches!(self.steps, [Step::AnyDepth, ..])) && self.steps.iter().any(is_name)
    }

    fn seeks_index(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Index(_)))
    }
}

/// A field's path, and the heading of its column.
#[derive(Default)]
struct Heading {
    path: String,
    column: String,
}

/// What lies below the asset or one element.
#[derive(Default)]
struct Found {
    /// Shared by all the rows.
    cells: Vec<Cell>,
    rows: Vec<Row>,
    /// If so the elements are the rows, even where there are none.
    met_array: bool,
}

impl Found {
    fn count(&self) -> usize {
        self.cells.len() + self.rows.len()
    }
}

pub(super) struct Walk<'a> {
    pub node: &'a Node,
    pub names: &'a TypeNames,
    pub held: &'a Held,
    pub progress: &'a Progress,
}

impl Walk<'_> {
    pub fn rows(&self, roots: &Children, cursors: &[Cursor]) -> Result<Vec<Row>> {
        let mut found = Found::default();
        self.children(roots, None, cursors, &Heading::default(), &mut found)?;
        self.close(found, None)
    }

    fn close(&self, mut found: Found, element: Option<&str>) -> Result<Vec<Row>> {
        if !found.met_array && found.rows.is_empty() && !found.cells.is_empty() {
            // The lists that gather rows grow by doubling.
            self.held.add(2 * size_of::<Row>() + element.map_or(0, str::len))?;
            found.cells.shrink_to_fit();
            return Ok(vec![Row {
                node: self.node.clone(),
                element: element.map(Into::into),
                cells: found.cells,
            }]);
        }
        self.held.add(found.rows.len() * size_of_val(found.cells.as_slice()))?;
        for row in &mut found.rows {
            row.cells.reserve_exact(found.cells.len());
            row.cells.extend_from_slice(&found.cells);
        }
        Ok(found.rows)
    }

    /// `alike` is given where elements of one layout have the same names.
    fn children(
        &self,
        children: &Children,
        alike: Option<&ElementLayout>,
        cursors: &[Cursor],
        outer: &Heading,
        found: &mut Found,
    ) -> Result<()> {
        self.progress.check()?;
        let is_array = matches!(children.segment(0), Some(Name::Index(_)));
        let mut cursors = Cursors::from(cursors);
        for cursor in cursors.iter_mut().filter(|cursor| cursor.is_floating) {
            let is_here = |index| {
                let segment = children.segment(index)?;
                self.advance(cursor.steps, &segment, self.given_name(outer, &segment)).map(drop)
            };
            cursor.is_floating = !is_array && (0..children.len()).find_map(is_here).is_none();
        }
        let has_rows = |cursor: &Cursor| matches!(cursor.steps, [Step::Each | Step::AnyDepth, ..]);
        let only_some = is_array && !cursors.iter().any(has_rows);
        let mut indices: Vec<usize> = if only_some {
            let wanted = |cursor: &Cursor| match cursor.steps {
                [Step::Index(index), ..] => children.position(&format!("{index}]")),
                _ => None,
            };
            cursors.iter().filter_map(wanted).collect()
        } else {
            (0..children.len()).collect()
        };
        indices.sort_unstable();
        indices.dedup();
        let alike = alike.filter(|_| !cursors.iter().any(Cursor::seeks_index));
        // Where one element has nothing that matches, neither have those like it.
        let mut fruitless = Vec::new();
        for index in indices {
            let key = alike.map(|layout| layout.key_of(index));
            if key.is_some_and(|key| fruitless.contains(&key)) {
                continue;
            }
            let before = found.count();
            self.child(children, index, &cursors, outer, found)?;
            fruitless
                .extend(key.filter(|_| found.count() == before && children.get(index).is_some_and(was_read)));
        }
        Ok(())
    }

    fn child(
        &self,
        children: &Children,
        index: usize,
        cursors: &[Cursor],
        outer: &Heading,
        found: &mut Found,
    ) -> Result<()> {
        let Some(segment) = children.segment(index) else { return Ok(()) };
        let given_name = self.given_name(outer, &segment);
        let (mut in_place, mut in_row) = (Cursors::new(), Cursors::new());
        for cursor in cursors {
            if cursor.is_floating {
                in_place.push(*cursor);
            } else if let [Step::AnyDepth, _, ..] = cursor.steps {
                if segment.text().is_some() { &mut in_place } else { &mut in_row }.push(*cursor);
            }
            if let Some((steps, is_row)) = self.advance(cursor.steps, &segment, given_name) {
                if is_row { &mut in_row } else { &mut in_place }.push(Cursor {
                    steps,
                    is_floating: false,
                    ..*cursor
                });
            }
        }
        if in_place.is_empty() && in_row.is_empty() {
            return Ok(());
        }
        // With several `**` in a glob, many ways lead to the same step.
        for cursors in [&mut in_place, &mut in_row].into_iter().filter(|it| it.len() > 1) {
            let mut seen = foldhash::HashSet::default();
            cursors.retain(|it| seen.insert((it.term, it.steps.len(), it.is_floating)));
        }
        let Some(field) = children.get(index) else { return Ok(()) };
        // Most fields match nothing and hold nothing, and are not worth a heading.
        let is_fruitful = |cursors: &[Cursor]| {
            cursors.iter().any(|it| field.has_children() || matches!(it.steps, [] | [Step::Each, ..]))
        };
        if is_fruitful(&in_place) {
            self.field(&field, &in_place, &self.place(outer, &segment, false).0, found)?;
        }
        if is_fruitful(&in_row) {
            let (place, mut inner) = (self.place(outer, &segment, true).0, Found::default());
            self.field(&field, &in_row, &place, &mut inner)?;
            found.rows.extend(self.close(inner, Some(&place.path))?);
        }
        Ok(())
    }

    /// The steps that are left if `segment` matches the first, and whether that starts a row.
    fn advance<'s>(
        &self,
        steps: &'s [Step],
        segment: &Name,
        given_name: Option<&str>,
    ) -> Option<(&'s [Step], bool)> {
        let (step, rest) = steps.split_first()?;
        match (step, segment.text()) {
            (Step::AnyDepth, _) if !rest.is_empty() => self.advance(rest, segment, given_name),
            (Step::AnyDepth, text) => Some((rest, text.is_none())),
            (Step::Each, None) => Some((rest, true)),
            (Step::Index(index), None) => (*segment == Name::Index(*index)).then_some((rest, false)),
            (Step::Name(glob), Some(text)) => (glob.is_match(text)
                || given_name.is_some_and(|name| glob.is_match(name)))
            .then_some((rest, false)),
            (Step::EachNamed(glob), Some(text)) => glob.is_match(plain_name(text)).then_some((rest, true)),
            _ => None,
        }
    }

    /// The name that a note has for the field.
    fn given_name(&self, outer: &Heading, segment: &Name) -> Option<&str> {
        (!self.names.is_empty()).then(|| self.place(outer, segment, false).1).flatten()
    }

    /// Also gives the name that a note has for the field.
    fn place(&self, outer: &Heading, segment: &Name, is_row: bool) -> (Heading, Option<&str>) {
        let with_room = |text: &str| String::with_capacity(text.len() + USUAL_NAME_BYTES) + text;
        let mut place = Heading { path: with_room(&outer.path), column: with_room(&outer.column) };
        segment.append_to(&mut place.path);
        let given_name = self.names.get(&place.path).map(|it| it.name.as_str()).filter(|it| !it.is_empty());
        match (segment.text(), given_name) {
            (None, _) if is_row => place.column.push_str("[*]"),
            (Some(text), _) if is_row => {
                Name::Found(format!("{}~*", plain_name(text)).into()).append_to(&mut place.column);
            }
            (_, Some(name)) => Name::Found(name.into()).append_to(&mut place.column),
            _ => segment.append_to(&mut place.column),
        }
        (place, given_name)
    }

    fn field(&self, field: &Field, cursors: &[Cursor], place: &Heading, found: &mut Found) -> Result<()> {
        let (ended, mut deeper): (Cursors, Cursors) =
            cursors.iter().copied().partition(|it| it.steps.is_empty());
        ended.iter().try_for_each(|cursor| self.cells(field, cursor.term, place, &mut found.cells))?;
        found.met_array |= deeper.iter().any(|it| !it.is_floating && matches!(it.steps, [Step::Each, ..]));
        deeper.retain(|cursor| field.naming != Naming::Numbered || !cursor.seeks_name());
        if deeper.is_empty() || !field.has_children() {
            return Ok(());
        }
        let alike = (field.naming == Naming::Alike).then_some(&field.layout);
        self.children(&field.children(), alike, &deeper, place, found)
    }

    /// A group gives a cell for each of its members.
    fn cells(&self, field: &Field, term: usize, place: &Heading, cells: &mut Vec<Cell>) -> Result<()> {
        let retyped = self.names.get(&place.path).and_then(|it| it.value_at(&field.span));
        let value = match retyped {
            Some(value) => value,
            None if field.is_leaf() => value_of(field),
            None => {
                let children = field.children();
                if children.len() <= SHORT_ARRAY || children.segment(0).is_some_and(|it| it.text().is_some())
                {
                    for (index, child) in children.iter().enumerate() {
                        let Some(segment) = children.segment(index) else { continue };
                        self.cells(&child, term, &self.place(place, &segment, false).0, cells)?;
                    }
                    return Ok(());
                }
                children.len().into()
            }
        };
        let (column, path) = (place.column.as_str().into(), Some(Arc::from(place.path.as_str())));
        let text = if let Value::Text(text) = &value { text.len() } else { 0 };
        cells.push(Cell { term, column, path, value, meaning: field.meaning.clone() });
        self.held.add(size_of::<Cell>() + 2 * (place.path.len() + TEXT_OVERHEAD) + text)
    }
}

/// An element whose bytes cannot be read is an empty group, and says nothing about the others.
fn was_read(element: Field) -> bool {
    element.storage != Storage::Group || element.has_children()
}

/// `COMM~2` without its number.
fn plain_name(segment: &str) -> &str {
    segment.split_once('~').map_or(segment, |(name, _)| name)
}

/// Bytes become text, in full: a preview would make different values look alike.
fn value_of(field: &Field) -> Value {
    match &field.value {
        Value::Bytes(bytes) if bytes.len() <= LONGEST_BYTES => {
            bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ").into()
        }
        Value::Bytes(bytes) => format!("{} bytes, CRC-32 {:08X}", bytes.len(), crc32fast::hash(bytes)).into(),
        Value::None => match (field.element_count(), &field.meaning) {
            (Some(count), _) => count.into(),
            (None, meaning) => meaning.clone().map_or(Value::None, Value::Text),
        },
        value => value.clone(),
    }
}
