//! What was read, as fields. Those below the top are made when they are looked at.

use std::slice;
use std::sync::Arc;

use super::cursor::{Cursor, Step};
use super::datum::{Blob, Datum, Stretch, StructId};
use super::program::{Form, Interest, Member};
use super::run::{Item, Machine, Scope, Slot};
use super::view::View;
use crate::bytes::{
    Address, Definition, ElementLayout, Endian, Field, Label, LocateElements, Name, Notation, Role, Scalar,
    Span, Storage, Value,
};
use crate::jobs::Progress;

/// How many of a field's bytes are its value. Its content has them all.
const LOADED_BYTES: usize = 16 << 10;
const COMPUTED: Storage = Storage::Custom("value");

/// The fields of a struct.
pub fn of_struct(view: &Arc<View>, machine: &mut Machine, id: StructId, cursor: &Cursor) -> Vec<Field> {
    let mut fields = Vec::new();
    for step in Step::members(machine, id) {
        let slot = machine.slot(id, step.number).clone();
        fields.extend(step.makes_field(&slot).then(|| field(view, machine, step, &slot, cursor)));
    }
    fields
}

pub fn field(view: &Arc<View>, machine: &mut Machine, step: Step, slot: &Slot, cursor: &Cursor) -> Field {
    let (member, item) = (step.member, slot.item().cloned().unwrap_or_default());
    let extent = match member.stored() {
        Some(_) if slot.has_value() || slot.failure().is_some() => item.extent,
        _ => Stretch { len: 0, ..machine.extent_of(&Datum::Struct(step.owner)).unwrap_or_default() },
    };
    let name = if step.is_element { Name::Index(step.number) } else { Name::Found(member.name.clone()) };
    let type_doc =
        item.datum.as_struct().map(|id| &machine.type_of(id).doc).ok().filter(|_| member.doc.is_empty());
    let label = Label { name, doc: type_doc.unwrap_or(&member.doc).clone(), role: cursor.role_of(member) };
    let mut field = Field::new(label, view.span(machine, extent), Storage::Bytes, Value::None);

    let content = view.data(machine, &item.datum).ok().filter(|content| *content != field.span);
    if member.stored().is_some()
        && content.as_ref().is_some_and(|it| it.layer != field.span.layer && it.len > 0)
    {
        field.role = Role::Member;
    }
    field.definition =
        Some(Arc::new(Definition { file: member.at.file.clone(), line: member.at.line, content }));
    if item.datum.is_container() {
        field = with_children(field, view, machine, step, &item, cursor);
    } else {
        describe(&mut field, machine, step, &item);
    }
    if !matches!(item.datum, Datum::Array(_) | Datum::Absent) {
        field.link = link(view, machine, step, &item);
    }
    if let Some(failure) = slot.failure().filter(|_| !item.datum.is_container()) {
        field.meaning = Some(failure.message().into());
    }
    field
}

fn describe(field: &mut Field, machine: &mut Machine, step: Step, item: &Item) {
    let form = step.member.stored().and_then(|stored| stored.form.options().nth(item.case as usize));
    field.value = match (&item.datum, form) {
        (Datum::Float(number), Some(Form::Number { scalar, .. })) if scalar.size() == 4 => {
            Value::Float(*number as f32)
        }
        (Datum::Bytes(blob), _) => machine.first_bytes(blob, LOADED_BYTES).map_or(Value::None, Value::Bytes),
        (Datum::Stream(_), _) => field.content().len.into(),
        (datum, _) => value(datum),
    };
    field.storage = match form {
        _ if item.datum.is_absent() => Storage::Bytes,
        None => COMPUTED,
        Some(&Form::Number { scalar, has_endian: true }) => Storage::Number(scalar),
        Some(&Form::Number { scalar, .. }) => {
            machine.in_order_of(step.owner, scalar).map_or(COMPUTED, Storage::Number)
        }
        Some(&Form::Bits { count, endian, is_flag }) => bits(item, count, endian, is_flag),
        Some(Form::Text { encoding, .. }) => {
            let stored = machine.first_bytes(&Blob::Stored(item.extent), LOADED_BYTES).unwrap_or_default();
            let plain = encoding.for_editing().map(Storage::Text);
            plain
                .filter(|it| it.decode(&stored).as_ref() == Some(&field.value))
                .unwrap_or(Storage::ParsedText)
        }
        Some(Form::Bytes | Form::Struct { .. }) if *field.content() == field.span => Storage::Bytes,
        Some(Form::Bytes | Form::Struct { .. }) => Storage::Custom("bytes"),
    };
    if let Some(id) = step.member.labels {
        field.meaning = machine.label(id, &item.datum).cloned();
        field.notation = Notation::Names(machine.program.enums[id].choices.clone());
    }
}

/// A value that has no children. Bytes have to be read, and give none.
pub fn value(datum: &Datum) -> Value {
    match datum {
        Datum::Bool(flag) => Value::Bool(*flag),
        &Datum::Integer(number) => i64::try_from(number)
            .map(Value::Int)
            .or_else(|_| u64::try_from(number).map(Value::Hex))
            .unwrap_or(Value::Double(number as f64)),
        Datum::Float(number) => Value::Double(*number),
        Datum::Text(text) => Value::Text(text.clone().into()),
        _ => Value::None,
    }
}

fn bits(item: &Item, count: u32, endian: Endian, is_flag: bool) -> Storage {
    let (len, before) = (item.extent.len as u32, u32::from(item.first_bit));
    if len > 8 {
        return Storage::Custom("bits");
    }
    let shift = if endian == Endian::Big { 8 * len - before - count } else { before };
    Storage::Bits {
        of: Scalar::unsigned(len as usize, endian),
        mask: u64::MAX >> (64 - count) << shift,
        is_flag,
    }
}

fn link(view: &View, machine: &mut Machine, step: Step, item: &Item) -> Option<Address> {
    let scope = Scope { locals: slice::from_ref(item), ..Scope::of(step.owner) };
    match machine.evaluate(step.member.link?, &scope).ok()? {
        Datum::Text(name) => view.reading.target(&name),
        target => Some(view.reading.address_of(machine, target.as_struct().ok()?)),
    }
}

fn with_children(
    mut field: Field,
    view: &Arc<View>,
    machine: &mut Machine,
    step: Step,
    item: &Item,
    outer: &Cursor,
) -> Field {
    field.storage = match item.datum {
        Datum::Struct(_) => Storage::Group,
        Datum::Array(id) if machine.has_stride(id) && step.member.stored().is_some() => Storage::Array,
        _ => Storage::List,
    };
    let cursor = match outer.enter(machine, step, &item.datum) {
        Ok(cursor) => cursor,
        Err(stop) => {
            field.meaning = Some(stop.reason().into());
            return field;
        }
    };
    if item.is_dense || matches!(field.role, Role::Unknown | Role::Padding | Role::Junk) {
        field.layout = ElementLayout::Dense;
    }
    let Datum::Struct(id) = item.datum else {
        return with_elements(field, view, machine, item, cursor);
    };
    field.meaning = machine.show(&item.datum).ok().filter(|summary| !summary.is_empty()).map(Into::into);
    if is_flat(&machine.type_of(id).members) {
        return field.with_children(of_struct(view, machine, id, &cursor));
    }
    let view = view.clone();
    field.with_deferred(move || {
        view.parse().with(&Progress::default(), |machine| {
            let id = machine.follow(&cursor.route).and_then(|datum| datum.as_struct());
            id.map(|id| of_struct(&view, machine, id, &cursor)).unwrap_or_default()
        })
    })
}

/// A few numbers are made at once, so that their group can be summed up and typed in as one.
fn is_flat(members: &[Member]) -> bool {
    const FEW: usize = 4;
    let is_number = |form: &Form| matches!(form, Form::Number { .. } | Form::Bits { .. });
    let is_single = |member: &Member| {
        member.interest == Interest::Nothing
            && member.stored().is_some_and(|it| it.repeat.is_none() && it.form.options().all(is_number))
    };
    members.len() <= FEW && members.iter().all(is_single)
}

fn with_elements(
    mut field: Field,
    view: &Arc<View>,
    machine: &mut Machine,
    item: &Item,
    cursor: Cursor,
) -> Field {
    let len = machine.len_of(&item.datum).unwrap_or(0);
    let is_even = field.storage == Storage::Array;
    if is_even && matches!(field.layout, ElementLayout::Varied) {
        field.layout = ElementLayout::Uniform;
    }
    let locate = match item.datum {
        Datum::Array(_) if !is_even => Some(locator(view, &cursor, &field.span)),
        _ => None,
    };
    let (view, nowhere) = (view.clone(), field.span.sub(0, 0));
    let make = move |index: usize| {
        let made = view.parse().with(&Progress::default(), |machine| {
            let (array, step) = elements_at(machine, &cursor.route)?;
            let slot = machine.element(&array, index);
            Some(self::field(&view, machine, Step { number: index, ..step }, &slot, &cursor))
        });
        made.unwrap_or_else(|| Field::opaque(index, nowhere.clone()))
    };
    field.with_elements(len, Arc::new(make), locate)
}

/// The array or list at the end of a route, and the step to its first element.
fn elements_at<'a>(machine: &mut Machine<'a>, route: &[usize]) -> Option<(Datum, Step<'a>)> {
    // A list may lie inside other lists, and belongs to the member that made them all.
    let mut owners = (0..route.len()).rev().map(|len| (len, machine.follow(&route[..len])));
    let (len, owner) = owners.find_map(|(len, datum)| Some((len, datum.ok()?.as_struct().ok()?)))?;
    let step = Step::members(machine, owner).find(|step| step.number == route[len])?;
    let array = machine.follow(route).ok()?;
    let len = machine.len_of(&array).ok()?;
    Some((array.clone(), step.into_elements(machine, &array, len)))
}

fn locator(view: &Arc<View>, cursor: &Cursor, span: &Span) -> LocateElements {
    let (view, route, start) = (view.clone(), cursor.route.clone(), span.start);
    Arc::new(move |bytes| {
        view.parse().with(&Progress::default(), |machine| {
            let Ok(Datum::Array(id)) = machine.follow(&route) else { return 0..0 };
            machine.elements_at(id, bytes.start.saturating_sub(start)..bytes.end.saturating_sub(start))
        })
    })
}
