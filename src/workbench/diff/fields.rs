//! Two field trees side by side.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::align;
use crate::bytes::{Children, Field, Fragment, Name, Ranges, Result, Role, Span, Storage, Value};
use crate::jobs::Progress;
use crate::library::Document;
use crate::workbench::runs;
use crate::workbench::runs::Class;

const PAIRS_KEPT: usize = 20_000;
/// Longer lists are compared by position.
const LONGEST_ALIGNED: usize = 1 << 16;
const CHUNK_BYTES: u64 = 1 << 20;
/// Beyond this many in one span, the differing stretches are given as one.
const STRETCHES_KEPT: usize = 100_000;

#[derive(Default)]
pub struct Comparison {
    pub pairs: Vec<Pair>,
    /// How many pairs differ, listed or not.
    pub differences: usize,
    pub differing_bytes: u64,
    /// For an asset that is put together from other nodes' bytes: whether it comes out differently.
    pub content_differs: bool,
}

impl Comparison {
    pub fn differs(&self) -> bool {
        self.differences > 0 || self.content_differs
    }

    /// In a few words: `3 differences, 5 bytes`.
    pub fn summary(&self) -> String {
        let counted = |count: u64, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        match self.differences {
            0 if self.content_differs => "its content differs".to_owned(),
            0 => "no difference".to_owned(),
            count => {
                format!("{}, {}", counted(count as u64, "difference"), counted(self.differing_bytes, "byte"))
            }
        }
    }
}

/// A field, or some bytes that no field owns, on each side that has it.
pub struct Pair {
    pub field: Option<String>,
    /// Its path on the right, where a list has shifted it.
    pub right_field: Option<String>,
    pub left: Option<Side>,
    pub right: Option<Side>,
    pub differs: bool,
}

impl Pair {
    /// The field's path, or the offset.
    pub fn label(&self) -> String {
        let span = self.left.as_ref().or(self.right.as_ref()).map(|side| &side.span);
        let offset =
            span.map(|it| format!("{}+{}", Fragment::Bytes { start: it.start, len: 1, layer: None }, it.len));
        self.field.clone().or(offset).unwrap_or_default()
    }
}

pub struct Side {
    pub span: Span,
    pub value: Value,
    /// The value for people.
    pub text: String,
}

impl Side {
    fn of_field(field: &Field) -> Self {
        let text = Some(field.summary()).filter(|text| !text.is_empty());
        let text = text.unwrap_or_else(|| format!("{} bytes", field.span.len));
        let value = if matches!(field.value, Value::None | Value::Bytes(_)) {
            text.as_str().into()
        } else {
            field.value.clone()
        };
        Self { span: field.span.clone(), value, text }
    }

    fn of_bytes(span: Span) -> Result<Self> {
        // One more than a value shows, so that it ends in an ellipsis.
        let text = Value::Bytes(span.sub(0, span.len.min(17)).read()?).to_string();
        Ok(Self { span, value: text.as_str().into(), text })
    }
}

pub(super) fn same_bytes(left: &Span, right: &Span, progress: &Progress) -> Result<bool> {
    if left.len != right.len {
        return Ok(false);
    }
    for (old, new) in left.blocks(CHUNK_BYTES).zip(right.blocks(CHUNK_BYTES)) {
        progress.check()?;
        if old.read()? != new.read()? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The offsets, from the start of each span, at which they differ or only one has bytes.
pub fn differing(left: &Span, right: &Span, progress: &Progress) -> Result<Ranges> {
    let common = left.len.min(right.len);
    let mut stretches: Vec<Range<u64>> = Vec::new();
    for block in left.sub(0, common).blocks(CHUNK_BYTES) {
        progress.check()?;
        let start = block.start - left.start;
        let (old, new) = (block.read()?, right.sub(start, block.len).read()?);
        if old == new {
            continue;
        }
        for (offset, _) in (start..).zip(old.iter().zip(&new)).filter(|(_, (old, new))| old != new) {
            let is_full = stretches.len() >= STRETCHES_KEPT;
            match stretches.last_mut() {
                Some(last) if last.end == offset || is_full => last.end = offset + 1,
                _ => stretches.push(offset..offset + 1),
            }
        }
    }
    stretches.push(common..left.len.max(right.len));
    Ok(stretches.into_iter().collect())
}

pub(super) fn compare(
    left: &Document,
    right: &Document,
    keep_equal: bool,
    progress: &Progress,
) -> Result<Comparison> {
    let mut unexpanded = HashSet::new();
    for fields in [&left.fields, &right.fields] {
        for all in fields.layers().map(|layer| layer.all()) {
            let groups = fields.tips(&all).map(|(_, field)| field).filter(|field| !field.is_leaf());
            unexpanded.extend(groups.map(|field| (field.name.clone(), field.span.clone())));
        }
    }
    let mut walk = Walk { comparison: Comparison::default(), keep_equal, unexpanded, progress };
    walk.children(["", ""], &left.fields.roots(), &right.fields.roots())?;
    let [old, new] = [left, right].map(|document| runs::spans(document, |class| class == Class::Unread));
    for index in 0..old.len().max(new.len()) {
        walk.unread(old.get(index), new.get(index))?;
    }
    Ok(walk.comparison)
}

struct Walk<'a> {
    comparison: Comparison,
    keep_equal: bool,
    /// Groups that are made on demand. All their fields lie in their own bytes.
    unexpanded: HashSet<(Name, Span)>,
    progress: &'a Progress,
}

fn is_ignored(field: &Field) -> bool {
    matches!(field.role, Role::Junk | Role::Member)
}

/// Whether there is anything in the field but junk and members.
fn counts(field: &Field) -> bool {
    if field.is_leaf() {
        !is_ignored(field) && field.span.len > 0
    } else {
        field.children().iter().any(|it| counts(&it))
    }
}

fn below(path: &str, segment: &Name) -> String {
    let mut path = path.to_owned();
    segment.append_to(&mut path);
    path
}

/// [`Children::segment`] for every child, in one pass.
fn segments(children: &Children) -> Vec<(Name, Field)> {
    let mut seen: HashMap<String, usize> = HashMap::new();
    let named = children.iter().map(|field| {
        let Some(text) = field.name.text() else { return (field.name.clone(), field) };
        let count = seen.entry(text.to_owned()).and_modify(|count| *count += 1).or_insert(1);
        let segment = if *count == 1 { text.into() } else { format!("{text}~{count}").into() };
        (Name::Found(segment), field)
    });
    named.collect()
}

/// A field's path on the left and on the right.
type Paths<'a> = [&'a str; 2];

/// For each child on the left, the position of its partner. They go by name, but a list, or the fields that
/// share a name, are aligned by their bytes if their number has changed.
fn partners(sides: [&[(Name, Field)]; 2]) -> Vec<Option<usize>> {
    let by_name: HashMap<&Name, usize> = sides[1].iter().map(|(segment, _)| segment).zip(0..).collect();
    let mut partners: Vec<_> = sides[0].iter().map(|(segment, _)| by_name.get(segment).copied()).collect();
    if sides[0].len() == sides[1].len() && partners.iter().all(Option::is_some) {
        return partners;
    }
    let mut lists: HashMap<Option<&str>, [Vec<usize>; 2]> = HashMap::new();
    for (side, children) in sides.into_iter().enumerate() {
        for (position, (_, field)) in children.iter().enumerate() {
            lists.entry(field.name.text()).or_default()[side].push(position);
        }
    }
    for list in lists.into_values().filter(|[old, new]| old.len() != new.len()) {
        let fields = |side: usize| list[side].iter().map(move |position| &sides[side][*position].1);
        // Numbers with gaps are ids, not positions.
        let is_counted =
            |(index, it): (usize, &Field)| it.name.text().is_some() || it.name == Name::Index(index);
        if (0..2).all(|side| {
            (1..=LONGEST_ALIGNED).contains(&list[side].len()) && fields(side).enumerate().all(is_counted)
        }) {
            let key = |field: &Field| {
                let head = field.span.sub(0, field.span.len.min(CHUNK_BYTES)).read().unwrap_or_default();
                (field.span.len, crc32fast::hash(&head))
            };
            let [old, new] = [0, 1].map(|side| fields(side).map(key).collect::<Vec<_>>());
            for (position, partner) in list[0].iter().zip(align::partners(&old, &new)) {
                partners[*position] = partner.map(|index| list[1][index]);
            }
        }
    }
    partners
}

impl Walk<'_> {
    fn has_room(&self) -> bool {
        self.comparison.pairs.len() < PAIRS_KEPT
    }

    /// Equal fields may take half the room, so that they never crowd out the differences.
    fn lists_equal(&self) -> bool {
        self.keep_equal && self.comparison.pairs.len() < PAIRS_KEPT / 2
    }

    fn record(
        &mut self,
        paths: Option<Paths>,
        left: Option<Side>,
        right: Option<Side>,
        differing_bytes: Option<u64>,
    ) {
        let differs = differing_bytes.is_some();
        self.comparison.differences += usize::from(differs);
        self.comparison.differing_bytes += differing_bytes.unwrap_or(0);
        if self.has_room() {
            let field = paths.map(|[old, _]| old.to_owned());
            let right_field = paths.filter(|[old, new]| old != new).map(|[_, new]| new.to_owned());
            self.comparison.pairs.push(Pair { field, right_field, left, right, differs });
        }
    }

    fn children(&mut self, paths: Paths, left: &Children, right: &Children) -> Result<()> {
        let (old, new) = (segments(left), segments(right));
        let mut is_paired = vec![false; new.len()];
        for ((segment, field), partner) in old.iter().zip(partners([&old, &new])) {
            partner.into_iter().for_each(|position| is_paired[position] = true);
            let (own, partner) = (below(paths[0], segment), partner.map(|position| &new[position]));
            let other = partner.map(|(segment, _)| below(paths[1], segment));
            self.field([&own, other.as_ref().unwrap_or(&own)], Some(field), partner.map(|(_, field)| field))?;
        }
        let mut added = new.iter().zip(is_paired).filter(|(_, is_paired)| !is_paired);
        added.try_for_each(|((segment, field), _)| {
            self.field([&below(paths[1], segment); 2], None, Some(field))
        })
    }

    fn field(&mut self, path: Paths, left: Option<&Field>, right: Option<&Field>) -> Result<()> {
        self.progress.check()?;
        let (Some(old), Some(new)) = (left, right) else {
            if let Some(only) = left.or(right).filter(|field| counts(field)) {
                self.record(
                    Some(path),
                    left.map(Side::of_field),
                    right.map(Side::of_field),
                    Some(only.span.len),
                );
            }
            return Ok(());
        };
        if old.storage == Storage::Array && new.storage == Storage::Array {
            self.array(path, old, new)
        } else if !old.is_leaf() && !new.is_leaf() {
            let is_sealed =
                [old, new].iter().all(|it| self.unexpanded.contains(&(it.name.clone(), it.span.clone())));
            if is_sealed && !self.lists_equal() && same_bytes(&old.span, &new.span, self.progress)? {
                return Ok(());
            }
            self.children(path, &old.children(), &new.children())
        } else if counts(old) || counts(new) {
            self.leaf(path, old, new)
        } else {
            Ok(())
        }
    }

    fn leaf(&mut self, path: Paths, old: &Field, new: &Field) -> Result<()> {
        // What follows the end of a text is junk, and a value is the same in either byte order.
        let is_by_value = old.storage.is_text() || old.storage != new.storage;
        let agrees = is_by_value && old.value != Value::None && old.value == new.value;
        let bytes = if agrees { 0 } else { differing(&old.span, &new.span, self.progress)?.count() };
        if bytes > 0 || self.lists_equal() {
            self.record(
                Some(path),
                Some(Side::of_field(old)),
                Some(Side::of_field(new)),
                (bytes > 0).then_some(bytes),
            );
        }
        Ok(())
    }

    /// Makes only the elements whose bytes differ, since there may be millions.
    fn array(&mut self, path: Paths, old: &Field, new: &Field) -> Result<()> {
        let (left, right) = (old.children(), new.children());
        let count = left.len().max(right.len()) as u64;
        if left.len() != right.len() && count <= LONGEST_ALIGNED as u64 {
            return self.children(path, &left, &right);
        }
        let elements: Ranges =
            match [(old, &left), (new, &right)].map(|(it, all)| it.span.len.checked_div(all.len() as u64)) {
                [Some(stride @ 1..), Some(other)] if stride == other && !self.lists_equal() => {
                    let bytes = differing(&old.span, &new.span, self.progress)?;
                    bytes.iter().map(|range| range.start / stride..range.end.div_ceil(stride)).collect()
                }
                _ => (0..count).into(),
            };
        elements.members().map(|index| index as usize).try_for_each(|index| {
            let [own, other] = path.map(|path| below(path, &Name::Index(index)));
            self.field([&own, &other], left.get(index).as_ref(), right.get(index).as_ref())
        })
    }

    fn unread(&mut self, left: Option<&Span>, right: Option<&Span>) -> Result<()> {
        let stretches = match (left, right) {
            (Some(old), Some(new)) => differing(old, new, self.progress)?,
            _ => (0..left.or(right).map_or(0, |only| only.len)).into(),
        };
        for range in stretches.iter() {
            let side = |span: Option<&Span>| {
                let span = span.filter(|span| range.start < span.len && self.has_room());
                span.map(|it| Side::of_bytes(it.sub(range.start, range.end.min(it.len) - range.start)))
                    .transpose()
            };
            let (old, new) = (side(left)?, side(right)?);
            self.record(None, old, new, Some(range.end - range.start));
        }
        Ok(())
    }
}
