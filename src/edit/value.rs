//! A field's value as text that can be typed, and back.

use std::ops::RangeInclusive;
use std::sync::Arc;

use smol_str::SmolStr;

use super::text;
use crate::asset::Rgba;
use crate::bytes::{Endian, Error, Field, Notation, Patches, Result, Scalar, Storage, Value};
use crate::codec::rgb565::{rgb565, to_rgb565};
use crate::library::{Document, Node};

/// A matrix has 16.
const MOST_NUMBERS: usize = 64;
/// Longer runs are edited in the hex pane.
const MOST_BYTES_SHOWN: usize = 256;
const CHANNELS: [[&str; 2]; 4] = [["red", "r"], ["green", "g"], ["blue", "b"], ["alpha", "a"]];

/// What can be typed into a field.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// The value that it has.
    pub text: String,
    pub kind: InputKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InputKind {
    Integer(RangeInclusive<i128>),
    Float,
    Flag,
    /// One of these names, or a number.
    Names(Arc<[(i64, SmolStr)]>),
    Colour {
        rgba: Rgba,
        has_alpha: bool,
    },
    Text,
    /// In hexadecimal.
    Bytes,
    /// With commas between them.
    Numbers,
}

impl Input {
    /// `None` for a field that can only be edited through its parts or its bytes.
    pub fn of(field: &Field) -> Option<Self> {
        let input = |text: String, kind| Some(Self { text, kind });
        if let Some((rgba, has_alpha)) = colour_of(field) {
            let digits = hex::encode_upper(&rgba[..3 + usize::from(has_alpha)]);
            return input(format!("#{digits}"), InputKind::Colour { rgba, has_alpha });
        }
        let text = field.value.to_string();
        match (storage_of(field), &field.value, &field.notation) {
            (Storage::Bits { is_flag: true, .. }, ..) => input(text, InputKind::Flag),
            (Storage::Number(_) | Storage::Bits { .. }, value, Notation::Names(names)) => {
                // A name that several values share would not say which.
                let name =
                    names.iter().find(|(it, _)| Some(i128::from(*it)) == value.as_integer()).map(|it| &it.1);
                let name = name.filter(|name| names.iter().filter(|(_, other)| other == *name).count() == 1);
                input(name.map_or(text, SmolStr::to_string), InputKind::Names(names.clone()))
            }
            (storage @ (Storage::Number(_) | Storage::Bits { .. }), ..) => {
                input(text, storage.range().map_or(InputKind::Float, InputKind::Integer))
            }
            (Storage::Bytes, Value::Bytes(bytes), _) if (1..=MOST_BYTES_SHOWN).contains(&bytes.len()) => {
                input(
                    bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" "),
                    InputKind::Bytes,
                )
            }
            (Storage::Group | Storage::List | Storage::Array, ..) => {
                let values: Vec<_> = numbers_in(field)?.iter().map(|it| it.value.to_string()).collect();
                input(values.join(", "), InputKind::Numbers)
            }
            (Storage::Member | Storage::Bytes, ..) => None,
            (_, Value::Text(_), _) => input(text, InputKind::Text),
            (_, Value::Int(_), _) => input(text, InputKind::Integer(0..=u32::MAX.into())),
            _ => None,
        }
    }
}

/// A coding of the format's own that is shown in hexadecimal is the bytes as one number.
fn storage_of(field: &Field) -> Storage {
    match (field.storage, &field.value, field.span.len) {
        (Storage::Custom("command"), Value::Hex(_), len @ 1..=8) => {
            Storage::Number(Scalar::unsigned(len as usize, Endian::Big))
        }
        (storage, ..) => storage,
    }
}

/// The members of a group that holds a few numbers and nothing else.
pub fn numbers_in(group: &Field) -> Option<Vec<Field>> {
    if !(1..=8 * MOST_NUMBERS as u64).contains(&group.span.len) {
        return None;
    }
    let mut numbers = Vec::new();
    for member in group.children().iter() {
        match member.storage {
            Storage::Number(_) | Storage::Bits { .. } => numbers.push(member),
            Storage::Group | Storage::List | Storage::Array => numbers.extend(numbers_in(&member)?),
            _ => return None,
        }
    }
    (1..=MOST_NUMBERS).contains(&numbers.len()).then_some(numbers)
}

/// The members of a colour, red first: bytes, or floats from 0 to 1.
fn channels_of(group: &Field) -> Option<Vec<Field>> {
    let members = (group.storage == Storage::Group && group.span.len <= 16).then(|| numbers_in(group))??;
    let named = |names: &[&str; 2]| {
        let found = members.iter().find(|it| it.name.text().is_some_and(|name| names.contains(&name)))?;
        found.storage.range().is_none_or(|range| range == (0..=255)).then(|| found.clone())
    };
    let channels: Vec<Field> = CHANNELS.iter().map_while(named).collect();
    (channels.len() >= 3 && channels.len() == members.len()).then_some(channels)
}

/// The colour, and whether it has alpha.
fn colour_of(field: &Field) -> Option<(Rgba, bool)> {
    if let Notation::Rgb565 = field.notation {
        return Some((rgb565(field.value.as_integer()? as u16), false));
    }
    let (channels, mut rgba) = (channels_of(field)?, [u8::MAX; 4]);
    for (level, channel) in rgba.iter_mut().zip(&channels) {
        let scale = if channel.storage.range().is_some() { 1.0 } else { 255.0 };
        *level = (channel.value.as_f64()? * scale).round() as u8;
    }
    Some((rgba, channels.len() == 4))
}

/// Whether the text leaves some numbers of a group as they are, as `,,180` does.
pub fn has_blanks(text: &str) -> bool {
    text.contains(',') && text.split(',').any(|part| part.trim().is_empty())
}

/// Reads `DEADBEEF`, `de ad be ef` or `0xDE, 0xAD`.
pub fn parse_hex(text: &str) -> Result<Vec<u8>> {
    let words = text.split(|letter: char| letter.is_whitespace() || letter == ',');
    let digits: String = words.map(|it| it.trim_start_matches("0x").trim_start_matches("0X")).collect();
    let refusal = || Error::usage(format!("{text:?} is not pairs of hexadecimal digits"));
    hex::decode(digits).ok().filter(|bytes| !bytes.is_empty()).ok_or_else(refusal)
}

/// Gives the value that the field had.
pub fn store(
    node: &Node,
    document: &Document,
    field: &Field,
    text: &str,
    patches: &mut Patches,
) -> Result<String> {
    let old = Input::of(field).map_or_else(|| field.summary(), |input| input.text);
    match storage_of(field) {
        _ if node.identity().content.store_value(field, text, patches)? => {}
        _ if text.trim_start().starts_with('#') && colour_of(field).is_some() => {
            store_colour(field, text, patches)?;
        }
        Storage::Number(_) | Storage::Bits { .. } => {
            write_all([(field, parse_number(field, text)?)], patches)?;
        }
        Storage::Text(encoding) => text::store(field, encoding, text, patches)?,
        Storage::ParsedText => text::store_parsed(document, field, text, patches)?,
        Storage::Tag => write_all([(field, text.into())], patches)?,
        Storage::Bytes => match parse_hex(text)? {
            bytes if bytes.len() as u64 == field.span.len => patches.write(&field.span, bytes)?,
            bytes => {
                return Err(Error::usage(format!(
                    "the field has {} bytes, not {}",
                    field.span.len,
                    bytes.len()
                )));
            }
        },
        Storage::Group | Storage::List | Storage::Array => store_numbers(field, text, patches)?,
        storage @ (Storage::Custom(_) | Storage::Member) => {
            return Err(Error::usage(format!("a field of type {storage} takes no value; edit its bytes")));
        }
    }
    Ok(old)
}

/// Bit fields may share their bytes, so each builds on the one before.
fn write_all<'a>(values: impl IntoIterator<Item = (&'a Field, Value)>, patches: &mut Patches) -> Result<()> {
    let mut last: Option<(&Field, Vec<u8>)> = None;
    for (field, value) in values {
        let mut stored = match last.filter(|(last, _)| last.span == field.span) {
            Some((_, stored)) => stored,
            None => field.span.read()?.to_vec(),
        };
        storage_of(field).encode(&value, &mut stored)?;
        patches.write(&field.span, stored.clone())?;
        last = Some((field, stored));
    }
    Ok(())
}

fn store_numbers(group: &Field, text: &str, patches: &mut Patches) -> Result<()> {
    let members = numbers_in(group)
        .ok_or_else(|| Error::usage("this is not a group of a few numbers; edit a field in it"))?;
    let parts: Vec<&str> = text.split(',').collect();
    if parts.len() != members.len() {
        let (wanted, given) = (members.len(), parts.len());
        return Err(Error::usage(format!(
            "this takes {wanted} numbers with commas between them, not {given}"
        )));
    }
    let given = members.iter().zip(parts).filter(|(_, part)| !part.trim().is_empty());
    write_all(given.map(|(it, part)| Ok((it, parse_number(it, part)?))).collect::<Result<Vec<_>>>()?, patches)
}

fn store_colour(field: &Field, text: &str, patches: &mut Patches) -> Result<()> {
    let channels = channels_of(field).unwrap_or_default();
    let levels = hex::decode(text.trim().trim_start_matches('#')).unwrap_or_default();
    if !(3..=channels.len().max(3)).contains(&levels.len()) {
        let form = if channels.len() == 4 { "#RRGGBB or #RRGGBBAA" } else { "#RRGGBB" };
        return Err(Error::usage(format!("{text:?} is not a colour of the form {form}")));
    }
    if channels.is_empty() {
        return write_all([(field, to_rgb565([levels[0], levels[1], levels[2], u8::MAX]).into())], patches);
    }
    let value = |channel: &Field, level: u8| match channel.storage.range() {
        Some(_) => Value::from(level),
        None => Value::from(f32::from(level) / 255.0),
    };
    write_all(channels.iter().zip(levels).map(|(channel, level)| (channel, value(channel, level))), patches)
}

fn parse_number(field: &Field, text: &str) -> Result<Value> {
    let (text, storage) = (text.trim(), storage_of(field));
    let Some(range) = storage.range() else {
        let (is_single, is_spelt) = (field.span.len == 4, !text.contains(|it: char| it.is_ascii_digit()));
        let value = if is_single { text.parse().map(Value::Float) } else { text.parse().map(Value::Double) };
        let largest = if is_single { f64::from(f32::MAX) } else { f64::MAX };
        let refusal =
            || Error::usage(format!("{text:?} is not a number from -{largest:.1e} to {largest:.1e}"));
        return value
            .ok()
            .filter(|it| is_spelt || it.as_f64().is_some_and(f64::is_finite))
            .ok_or_else(refusal);
    };
    let names: Vec<(i64, &str)> = match (&field.notation, storage) {
        (Notation::Names(names), _) => names.iter().map(|(value, name)| (*value, name.as_str())).collect(),
        (_, Storage::Bits { is_flag: true, .. }) => vec![(1, "true"), (0, "false"), (1, "on"), (0, "off")],
        _ => Vec::new(),
    };
    let named =
        || names.iter().find(|(_, name)| name.eq_ignore_ascii_case(text)).map(|(it, _)| i128::from(*it));
    let number =
        parse_integer(text).or_else(named).filter(|number| range.contains(number)).ok_or_else(|| {
            let names: Vec<&str> = names.iter().map(|(_, name)| *name).collect();
            let names =
                if names.is_empty() { String::new() } else { format!(", or one of: {}", names.join(", ")) };
            Error::usage(format!(
                "{text:?} does not fit: {storage} takes a whole number from {} to {}{names}",
                range.start(),
                range.end()
            ))
        })?;
    Ok(i64::try_from(number).map_or(Value::Hex(number as u64), Value::Int))
}

fn parse_integer(text: &str) -> Option<i128> {
    let (sign, rest) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (radix, digits) = match rest.get(..2) {
        Some("0x" | "0X") => (16, &rest[2..]),
        Some("0b" | "0B") => (2, &rest[2..]),
        _ => (10, rest),
    };
    u64::from_str_radix(digits, radix).ok().map(|size| sign * i128::from(size))
}
