//! The methods of text, bytes, arrays and streams.

use std::cmp::Ordering;
use std::sync::Arc;

use super::failure::{Failure, Outcome};
use super::heap::Item;
use super::streams::BYTES_PER_STEP;
use super::{Machine, Scope};
use crate::bytes::{Bytes, Value};
use crate::formats::layouts::datum::{Blob, Datum, Stretch};
use crate::formats::layouts::program::{Code, EnumId, Method};

/// How much of an array or of bytes goes into text for people.
const SHOWN_ELEMENTS: usize = 16;

impl<'a> Machine<'a> {
    pub(super) fn method(
        &mut self,
        method: &Method,
        of: &Code,
        arguments: &[Code],
        scope: &Scope,
    ) -> Outcome<Datum> {
        let (of, arguments) = (self.run(of, scope)?, self.all(arguments, scope)?);
        self.call(method, &of, &arguments, scope)
    }

    fn call(&mut self, method: &Method, of: &Datum, arguments: &[Datum], scope: &Scope) -> Outcome<Datum> {
        let integer = |number: u64| Datum::Integer(number.into());
        if let Datum::Text(text) = of {
            self.make(text.len() as u64)?;
        }
        Ok(match (method, of) {
            (Method::Parent, Datum::Struct(id)) => {
                self.heap.structs[*id].parent.map_or(Datum::Absent, Datum::Struct)
            }
            (Method::Root, Datum::Struct(id)) => {
                self.heap.structs[*id].root.map_or(Datum::Absent, Datum::Struct)
            }
            (Method::Stream, Datum::Struct(id)) => Datum::Stream(self.heap.structs[*id].stream),
            (Method::Size, Datum::Stream(id)) => integer(self.heap.streams[*id].extent.len),
            (Method::Position | Method::IsAtEnd, Datum::Stream(id)) => {
                // Only the stream that an element is read from is put back when it is read again.
                if *id != self.heap.structs[scope.this].stream {
                    self.touched = 0;
                }
                let stream = self.heap.streams[*id];
                let is_position = matches!(method, Method::Position);
                if is_position {
                    integer(stream.position.div_ceil(8))
                } else {
                    Datum::Bool(stream.is_at_end())
                }
            }
            (Method::Size, Datum::Text(text)) => integer(text.chars().count() as u64),
            (Method::Size, _) => integer(self.len_of(of)? as u64),
            (Method::First, _) => self.nth(of, 0)?,
            (Method::Last, _) => {
                self.len_of(of).and_then(|len| self.nth(of, len.saturating_sub(1) as i128))?
            }
            (Method::Least, _) => self.extreme(of, Ordering::Less)?,
            (Method::Greatest, _) => self.extreme(of, Ordering::Greater)?,
            (Method::Reverse, Datum::Text(text)) => Datum::Text(text.chars().rev().collect()),
            (Method::Substring, Datum::Text(text)) => {
                let bound = |index: usize| {
                    Ok::<_, Failure>(arguments[index].as_integer()?.clamp(0, text.len() as i128))
                };
                Datum::Text(text.chars().take(bound(1)? as usize).skip(bound(0)? as usize).collect())
            }
            (Method::ToInteger, _) => Datum::Integer(to_integer(of, arguments.first())?),
            (Method::ToFloat, Datum::Absent) => Datum::Absent,
            (Method::ToFloat, _) => Datum::Float(of.as_float()?),
            (Method::ToText, _) => Datum::Text(of.as_integer()?.to_string().into()),
            (Method::Decode(encoding), Datum::Bytes(blob)) => self.decode(blob, encoding)?,
            (Method::Label(id), _) => {
                self.label(*id, of).map_or(of.clone(), |it| Datum::Text(it.clone().into()))
            }
            _ => {
                return Err(Failure::in_expression(format!(
                    "this method does not apply to {}",
                    of.describe()
                )));
            }
        })
    }

    fn extreme(&mut self, of: &Datum, wanted: Ordering) -> Outcome<Datum> {
        let mut best = self.nth(of, 0)?;
        for index in 1..self.len_of(of)? {
            self.spend(1)?;
            let other = self.nth(of, index as i128)?;
            if self.order(&other, &best)? == Some(wanted) {
                best = other;
            }
        }
        Ok(best)
    }

    pub fn label(&self, id: EnumId, datum: &Datum) -> Option<&'a Arc<str>> {
        self.program.enums[id].labels.get(&datum.as_integer().ok()?)
    }

    pub(super) fn load<'b>(&'b mut self, blob: &'b Blob) -> Outcome<&'b [u8]> {
        self.spend(blob.len() / BYTES_PER_STEP)?;
        match blob {
            Blob::Made(bytes) => Ok(bytes),
            Blob::Stored(stretch) => {
                self.note(*stretch);
                self.bytes(*stretch)
            }
        }
    }

    pub(super) fn byte(&mut self, blob: &Blob, index: usize) -> Outcome<Item> {
        let (byte, extent) = match blob {
            Blob::Made(bytes) => (bytes[index], Stretch::default()),
            Blob::Stored(whole) => {
                let extent = Stretch { start: whole.start + index as u64, len: 1, ..*whole };
                (self.bytes(extent)?[0], extent)
            }
        };
        Ok(Item { extent, ..Datum::Integer(byte.into()).into() })
    }

    /// At most `len` bytes from the start.
    pub fn first_bytes(&mut self, blob: &Blob, len: usize) -> Outcome<Bytes> {
        Ok(Bytes::copy_from_slice(match blob {
            Blob::Made(bytes) => &bytes[..len.min(bytes.len())],
            Blob::Stored(whole) => self.bytes(Stretch { len: whole.len.min(len as u64), ..*whole })?,
        }))
    }

    pub(super) fn join(&mut self, parts: &[Datum]) -> Outcome<Datum> {
        let mut text = String::new();
        for part in parts {
            let part = self.show(part)?;
            self.make(part.len() as u64)?;
            text += &part;
        }
        Ok(Datum::Text(text.into()))
    }

    /// Any value as text for people. A struct gives its summary.
    pub fn show(&mut self, datum: &Datum) -> Outcome<String> {
        self.nested(1, |this| {
            Ok(match datum {
                Datum::Absent | Datum::Stream(_) => String::new(),
                Datum::Bool(flag) => flag.to_string(),
                Datum::Integer(number) => number.to_string(),
                Datum::Float(number) if f64::from(*number as f32) == *number => (*number as f32).to_string(),
                Datum::Float(number) => number.to_string(),
                Datum::Text(text) => text.to_string(),
                Datum::Bytes(blob) => Value::Bytes(this.first_bytes(blob, SHOWN_ELEMENTS + 1)?).to_string(),
                Datum::Struct(id) => match this.type_of(*id).summary {
                    Some(summary) => this.evaluate(summary, &Scope::of(*id)).and_then(|it| this.show(&it))?,
                    None => String::new(),
                },
                Datum::Array(_) | Datum::List(_) => {
                    let shown = 0..this.len_of(datum)?.min(SHOWN_ELEMENTS) as i128;
                    let show = |index| {
                        let text = this.nth(datum, index).and_then(|it| this.show(&it))?;
                        this.make(text.len() as u64).map(|()| text)
                    };
                    shown.map(show).collect::<Outcome<Vec<_>>>()?.join(", ")
                }
            })
        })
    }
}

fn to_integer(of: &Datum, radix: Option<&Datum>) -> Outcome<i128> {
    match of {
        Datum::Bool(flag) => Ok((*flag).into()),
        Datum::Float(number) if number.is_finite() => Ok(*number as i128),
        Datum::Text(text) => {
            let radix = radix.map_or(Ok(10), Datum::as_integer)?;
            let number =
                (2..=36).contains(&radix).then(|| i128::from_str_radix(text.trim(), radix as u32).ok());
            number
                .flatten()
                .ok_or_else(|| Failure::in_expression(format!("\"{text:.40}\" is no number in base {radix}")))
        }
        _ => of.as_integer(),
    }
}
