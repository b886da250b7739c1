//! From a move of a handle to the values of its fields.

use glam::Vec3;

use super::Edit;
use super::value::numbers_in;
use crate::asset::{Handle, Settings};
use crate::bytes::{Error, Field, FieldPath, Result, Value};
use crate::jobs::Progress;
use crate::library::{Document, Node};

impl Edit {
    /// The edits that take a handle of `node`'s asset to `to`. They have the same addresses for every `to`, and
    /// build on the values that the handle was made from, so one handle serves a whole drag.
    pub fn drag(node: &Node, handle: &Handle, to: Vec3, progress: &Progress) -> Result<Vec<Self>> {
        let owner =
            handle.owner.as_ref().map_or_else(|| Ok(node.clone()), |it| node.library().node(it.as_str()))?;
        let values = moved(&*owner.described(&Settings::new(), progress)?, handle, to)?;
        let mut edits = Vec::new();
        for siblings in values.chunk_by(|left, right| left.parent == right.parent) {
            let address = |path: &str| owner.address().at_field(path);
            match &siblings[0].group {
                Some((path, members)) if siblings.len() > 1 => {
                    let text_of =
                        |member: &Field| match siblings.iter().find(|it| it.field.span == member.span) {
                            Some(moved) => Ok(moved.value.to_string()),
                            None => stored_value(handle, member).map(|value| value.to_string()),
                        };
                    edits.push(Self::value(
                        address(path),
                        members.iter().map(text_of).collect::<Result<Vec<_>>>()?.join(", "),
                    ));
                }
                _ => edits
                    .extend(siblings.iter().map(|it| Self::value(address(&it.path), it.value.to_string()))),
            }
        }
        Ok(edits)
    }
}

/// A field, and the value that it is to take.
struct Moved {
    field: Field,
    path: String,
    value: Value,
    parent: FieldPath,
    /// The path and the members of its parent, if that holds only a few numbers.
    group: Option<(String, Vec<Field>)>,
}

fn lost() -> Error {
    Error::usage("the fields behind this handle are not where they were")
}

/// As the handle's own bytes have it.
fn stored_value(handle: &Handle, field: &Field) -> Result<Value> {
    field.storage.decode(&handle.base.layer.span(field.span.start, field.span.len).read()?).ok_or_else(lost)
}

fn moved(document: &Document, handle: &Handle, to: Vec3) -> Result<Vec<Moved>> {
    let fields = &document.fields;
    let find = |offset: i64| {
        let start = handle.base.start.checked_add_signed(offset)?;
        let path = fields.holding(&handle.base.layer.span(start, 1))?;
        let field = fields.get(&path).filter(|field| field.span.start == start)?;
        let parent = FieldPath::from(&path[..path.len() - 1]);
        let group =
            fields.get(&parent).and_then(|it| numbers_in(&it)).map(|it| (fields.path_text(&parent), it));
        Some(Moved {
            value: stored_value(handle, &field).ok()?,
            field,
            path: fields.path_text(&path),
            parent,
            group,
        })
    };
    let (mut wholes, mut fractions) = (Vec::new(), Vec::new());
    for coordinate in &handle.coordinates {
        let mut whole = find(coordinate.offset).ok_or_else(lost)?;
        let mut value =
            whole.value.as_f64().ok_or_else(lost)? + f64::from(coordinate.gradient.dot(to - handle.position));
        if let Some(offset) = coordinate.fraction_offset {
            let mut fraction = find(offset).ok_or_else(lost)?;
            let steps = 256_f64.powi(fraction.field.span.len as i32);
            let in_steps = (value * steps + fraction.value.as_f64().ok_or_else(lost)?).round();
            (value, fraction.value) =
                (in_steps.div_euclid(steps), Value::Int(in_steps.rem_euclid(steps) as i64));
            fractions.push(fraction);
        }
        whole.value = match whole.field.storage.range() {
            Some(range) => Value::Int((value.round() as i128).clamp(*range.start(), *range.end()) as i64),
            None if whole.field.span.len == 4 => Value::Float(value as f32),
            None => Value::Double(value),
        };
        wholes.push(whole);
    }
    Ok(wholes.into_iter().chain(fractions).collect())
}
