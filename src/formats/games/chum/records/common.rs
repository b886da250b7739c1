//! What several payloads are made of: counted lists, references, the object header.

use foldhash::HashSet;
use glam::{Mat4, Vec2, Vec3};

use super::Dialect;
use crate::bytes::{Array, Hex, Label, Reader, Result, Severity, Span, Stored, Values, guess};
use crate::formats::games::chum::scope::Scope;
use crate::formats::games::chum::types::Type;
use crate::formats::kit::text::looks_like_text;

/// The names of a list's count and of its items.
pub type ListNames = [&'static str; 2];

/// The id of another record, and where it is stored.
#[derive(Clone)]
pub struct Ref {
    pub id: u32,
    pub span: Span,
}

impl Ref {
    pub fn read(r: &mut Reader, label: impl Into<Label>, scope: &Scope) -> Result<Self> {
        Ok(Self { id: scope.reference(r, label)?, span: r.last_span() })
    }
}

pub fn count(r: &mut Reader, name: &'static str) -> Result<usize> {
    r.u32(name).map(|count| count as usize)
}

/// A count, then that many items of `stride` bytes.
pub fn array<T>(
    r: &mut Reader,
    [count_name, name]: ListNames,
    stride: usize,
    read: impl Fn(&mut Reader) -> Result<T> + Send + Sync + 'static,
) -> Result<Array<T>> {
    let count = count(r, count_name)?;
    r.array(name, count, stride, read)
}

/// A count, then that many items, each a group.
pub fn list<T>(
    r: &mut Reader,
    [count_name, name]: ListNames,
    mut read: impl FnMut(&mut Reader) -> Result<T>,
) -> Result<Vec<T>> {
    let count = count(r, count_name)?;
    r.list(name, count, |r, _| read(r))
}

/// A count, then that many items that are only shown.
pub fn shown<T>(
    r: &mut Reader,
    [count_name, name]: ListNames,
    stride: usize,
    read: impl Fn(&mut Reader) -> Result<T> + Send + Sync + 'static,
) -> Result<()> {
    let count = count(r, count_name)?;
    r.lazy_array(name, count, stride, read).map(drop)
}

/// A count, then that many values.
pub fn values<T: Stored>(r: &mut Reader, [count_name, name]: ListNames) -> Result<Values<T>> {
    let count = count(r, count_name)?;
    r.values(name, count)
}

pub fn references(r: &mut Reader, [count_name, name]: ListNames, scope: &Scope) -> Result<Vec<Ref>> {
    let count = count(r, count_name)?;
    several_references(r, name, count, scope)
}

pub fn several_references(
    r: &mut Reader,
    label: impl Into<Label>,
    count: usize,
    scope: &Scope,
) -> Result<Vec<Ref>> {
    r.group(label, |r| {
        if count > r.remaining() / 4 {
            return Err(r.damaged(
                "data.count",
                format!("{count} references cannot fit in the {} bytes left", r.remaining()),
            ));
        }
        (0..count).map(|index| Ref::read(r, index, scope)).collect()
    })
}

/// A byte that says whether something follows, and that thing.
pub fn optional<T>(
    r: &mut Reader,
    label: impl Into<Label>,
    read: impl FnOnce(&mut Reader) -> Result<T>,
) -> Result<Option<T>> {
    r.group(label, |r| match r.u8("is_present")? {
        0 => Ok(None),
        1 => read(r).map(Some),
        other => {
            r.note("chum.presence_flag", format_args!("{other} is neither 0 nor 1, and is taken for 1"));
            read(r).map(Some)
        }
    })
}

/// Floats that nothing is computed from.
#[inline]
pub fn floats(r: &mut Reader, label: impl Into<Label>, count: usize) -> Result<()> {
    r.values::<f32>(label, count).map(drop)
}

/// Words that nothing is computed from.
#[inline]
pub fn words(r: &mut Reader, label: impl Into<Label>, count: usize) -> Result<()> {
    r.values::<Hex<u32>>(label, count).map(drop)
}

/// A matrix that nothing is computed from.
pub fn shown_matrix(r: &mut Reader, label: impl Into<Label>) -> Result<()> {
    floats(r, label, 16)
}

pub fn rgb(r: &mut Reader, label: impl Into<Label>) -> Result<Vec3> {
    let colour = r.tuple::<f32, _>(label, ["red", "green", "blue"]).map(Vec3::from_array)?;
    Ok(finite_or(r, colour, Vec3::is_finite, Vec3::ONE))
}

#[inline(always)]
pub fn uv(r: &mut Reader, label: impl Into<Label>) -> Result<Vec2> {
    let uv = r.tuple::<f32, _>(label, ["u", "v"]).map(Vec2::from_array)?;
    Ok(stand_in(r, Severity::Note, uv, Vec2::is_finite, Vec2::ZERO))
}

/// Zero, which stands for none, if it is not a direction.
#[inline(always)]
pub fn normal(r: &mut Reader, label: impl Into<Label>) -> Result<Vec3> {
    let normal = r.value::<Vec3>(label)?;
    Ok(stand_in(r, Severity::Note, normal, Vec3::is_finite, Vec3::ZERO))
}

/// `None` if it is not finite.
#[inline(always)]
pub fn position(r: &mut Reader, label: impl Into<Label>) -> Result<Option<Vec3>> {
    let position = r.value::<Vec3>(label)?;
    Ok(finite_or(r, Some(position), |_| position.is_finite(), None))
}

/// [`position`] in a list that others index. [`report_unusable`] says what a bad one costs.
#[inline(always)]
pub fn indexed_position(r: &mut Reader, label: impl Into<Label>) -> Result<Option<Vec3>> {
    r.value::<Vec3>(label).map(|position| position.is_finite().then_some(position))
}

/// A position that is not finite is an error if it is `used`, and otherwise a note.
pub fn report_unusable(r: &mut Reader, positions: &Array<Option<Vec3>>, used: impl Iterator<Item = usize>) {
    if positions.iter().all(Option::is_some) {
        return;
    }
    let used: HashSet<usize> = used.collect();
    for index in (0..positions.len()).filter(|index| positions[*index].is_none()) {
        let severity = if used.contains(&index) { Severity::Error } else { Severity::Note };
        r.report(
            "chum.position.not_finite",
            severity,
            Some(positions.span_of(index)),
            format_args!("the position {index} is not finite"),
        );
    }
}

/// `None` if it is not finite.
pub fn matrix(r: &mut Reader, label: impl Into<Label>) -> Result<Option<Mat4>> {
    let matrix = r.value::<Mat4>(label)?;
    Ok(finite_or(r, Some(matrix), |_| matrix.is_finite(), None))
}

pub fn number(r: &mut Reader, label: impl Into<Label>) -> Result<f32> {
    let number = r.f32(label)?;
    Ok(finite_or(r, number, f32::is_finite, 0.0))
}

/// Checks the value that was read last.
#[inline]
pub fn finite_or<T: Copy>(r: &mut Reader, value: T, is_finite: impl Fn(T) -> bool, otherwise: T) -> T {
    stand_in(r, Severity::Error, value, is_finite, otherwise)
}

#[inline]
fn stand_in<T: Copy>(
    r: &mut Reader,
    severity: Severity,
    value: T,
    is_finite: impl Fn(T) -> bool,
    otherwise: T,
) -> T {
    if is_finite(value) {
        return value;
    }
    r.report(
        "chum.number.not_finite",
        severity,
        Some(r.last_span()),
        "this holds a number that is not finite",
    );
    otherwise
}

#[cold]
fn report_index(r: &mut Reader, index: usize, len: usize, items: &str) {
    r.error("chum.index", format_args!("the index {index} is out of range: there are {len} {items}"));
}

/// Reads an index, and checks it against the length of the list that it counts in.
#[inline(always)]
pub fn index16(r: &mut Reader, label: impl Into<Label>, len: usize, items: &str) -> Result<usize> {
    let index = r.u16(label)?.into();
    if index >= len {
        report_index(r, index, len, items);
    }
    Ok(index)
}

pub fn bezier([start, start_handle, end_handle, end]: [Vec3; 4], t: f32) -> Vec3 {
    let [a, b, c, d] = bezier_weights(t);
    start * a + start_handle * b + end_handle * c + end * d
}

/// The share of each control point of a cubic curve.
pub fn bezier_weights(t: f32) -> [f32; 4] {
    let s = 1.0 - t;
    [s * s * s, 3.0 * t * s * s, 3.0 * t * t * s, t * t * t]
}

/// Reads the 100 bytes that open the types that a node can place, and gives their flags.
pub fn object_header(r: &mut Reader, of: Type) -> Result<u16> {
    let Some((expected_kind, usual_flags)) = of.header() else { return Ok(0) };
    r.group("header", |r| {
        r.value::<Vec3>(guess("sphere_centre", "Of a sphere around the object."))?;
        r.f32(guess("sphere_radius", ""))?;
        if of == Type::Camera {
            r.skip("junk_box", 64)?;
        } else {
            shown_matrix(
                r,
                guess(
                    "box",
                    "Takes the cube from -1 to 1 onto a box around the object. It does not move it.",
                ),
            )?;
        }
        r.value::<Vec3>(guess("box_half_size", ""))?;
        r.skip("junk", 4)?;
        let kind = r.u16("kind")?;
        r.last().means(|| Type::of_header_kind(kind).map_or("unknown", Type::name));
        if kind != expected_kind {
            r.error(
                "chum.header.kind",
                format_args!("the kind is {kind}, but that of a {} is {expected_kind}", of.name()),
            );
        }
        let flags = r.hex::<u16>((
            "flags",
            "4 in a MESH and 2 in a LOD each add a list; the rest are not understood.",
        ))?;
        if !usual_flags.contains(&flags) {
            r.note(
                "chum.header.flags",
                format_args!("the flags {flags:#X} have not been seen in a {} before", of.name()),
            );
        }
        Ok(flags)
    })
}

/// A length and that many bytes, which need not be text.
pub fn text(r: &mut Reader) -> Result<Span> {
    let stated = count(r, "length")?;
    let len = stated.min(r.remaining());
    if len < stated {
        r.error("chum.text.length", format_args!("the length is {stated}, but only {len} bytes follow"));
    }
    let start = r.offset();
    if looks_like_text(&r.peek()[..len]) {
        r.text(("text", "Read as Windows-1252."), len)?;
    } else {
        r.skip(("unknown_data", "Not text. Records named .PYC hold compiled Python."), len)?;
    }
    Ok(r.since(start))
}

/// Reads the rest as unknown bytes, apart from the words that equal the id of a record.
pub fn probable_references(r: &mut Reader, dialect: Dialect, scope: &Scope) -> Result<()> {
    if let Some(home) = scope.home() {
        // Fields are not aligned, so any byte may start one.
        let is_id = |bytes: &[u8]| dialect.u32_at(bytes, 0).is_some_and(|id| home.get(id).is_some());
        while let Some(gap) = r.peek().windows(4).position(is_id) {
            r.skip("unknown", gap)?;
            scope.reference(r, guess("probable_reference", "These bytes equal the id of a record."))?;
        }
    }
    r.rest("unknown");
    Ok(())
}
