//! Fields whose children are made on demand, by running their parser again with recording on.

use std::ops::Deref;
use std::sync::Arc;

use super::{Reader, Window};
use crate::bytes::field::Inside;
use crate::bytes::{Bytes, ElementLayout, Endian, Field, Label, Name, Result, Role, Span, Storage, Value};

/// Decoded elements, and where each lies.
#[derive(Clone, Debug)]
pub struct Array<T> {
    pub items: Vec<T>,
    pub span: Span,
    pub stride: u64,
}

impl<T> Array<T> {
    pub fn span_of(&self, index: usize) -> Span {
        self.span.sub(index as u64 * self.stride, self.stride)
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

/// What it takes to read some bytes again as they were read at first.
struct Replay {
    window: Window,
    endian: Endian,
    role: Role,
    is_terse: bool,
}

impl Replay {
    /// Problems are dropped: the first pass reported them.
    fn fields<T>(&self, span: &Span, read: impl FnOnce(&mut Reader) -> Result<T>) -> Vec<Field> {
        let mut reader = Reader::with_window(self.window.clone(), true);
        (reader.endian, reader.role, reader.is_terse) = (self.endian, self.role, self.is_terse);
        let _ = reader.open(span, |r| r.limited(r.remaining(), read));
        reader.fields
    }

    /// An element that is one field stands for itself; several make a group.
    fn element(&self, index: usize, span: Span, mut fields: Vec<Field>) -> Field {
        if fields.len() == 1
            && let Some(only) = fields.pop()
        {
            return Field { name: Name::Index(index), ..only };
        }
        let role = if fields.is_empty() { Role::Unknown } else { self.role };
        let group = Field::new(Label::from(index).role(role), span, Storage::Group, Value::None);
        Field { inside: Inside::Listed(fields.into()), ..group }
    }
}

/// A parser that can be kept and run again.
pub trait Parser<T>: Fn(&mut Reader) -> Result<T> + Send + Sync + 'static {}

impl<T, F: Fn(&mut Reader) -> Result<T> + Send + Sync + 'static> Parser<T> for F {}

impl Reader {
    /// Decodes `count` elements of `stride` bytes, all of one layout, and records them as one field.
    ///
    /// The bytes are proved to exist before anything is allocated.
    pub fn array<T>(
        &mut self,
        label: impl Into<Label>,
        count: usize,
        stride: usize,
        read: impl Parser<T>,
    ) -> Result<Array<T>> {
        let label = label.into();
        let len = self.elements_ahead(&label, count, stride)?;
        let span = self.layer().span(self.offset(), len as u64);
        let (start, outer_end) = (self.position, self.end);
        let items = self.unrecorded(&label, |r| {
            let mut items = Vec::with_capacity(count);
            let depth = r.path.len();
            r.path.push(Name::Index(0));
            let result = (0..count).try_for_each(|index| {
                r.path[depth] = Name::Index(index);
                r.position = start + index * stride;
                r.end = r.position + stride;
                items.push(read(r).map_err(|error| r.locate(error))?);
                Ok(())
            });
            r.path.pop();
            result.map(|()| items)
        });
        (self.last, self.position, self.end) = (start, start + len, outer_end);
        self.record_elements(label, &span, stride as u64, ElementLayout::Uniform, move |r, _| read(r));
        Ok(Array { items: items?, span, stride: stride as u64 })
    }

    /// Like [`Reader::array`], but gives the stored bytes and runs `read` only for elements that are shown.
    pub fn lazy_array<T>(
        &mut self,
        label: impl Into<Label>,
        count: usize,
        stride: usize,
        read: impl Parser<T>,
    ) -> Result<Bytes> {
        let label = label.into();
        let len = self.elements_ahead(&label, count, stride)?;
        if self.recording {
            let span = self.ahead().sub(0, len as u64);
            self.record_elements(label, &span, stride as u64, ElementLayout::Uniform, move |r, _| read(r));
        }
        Ok(self.take(len))
    }

    /// Records `span`, which need not be loaded, as elements whose layouts may differ, such as sectors.
    pub fn distant_array<T>(
        &mut self,
        label: impl Into<Label>,
        span: &Span,
        stride: u64,
        read: impl Fn(&mut Self, usize) -> Result<T> + Send + Sync + 'static,
    ) {
        self.record_elements(label.into(), &span.clipped(), stride, ElementLayout::Varied, read);
    }

    /// A group that is decoded now, but whose many fields are made only when it is opened.
    #[inline]
    pub fn deferred<T>(&mut self, label: impl Into<Label>, read: impl Parser<T>) -> Result<T> {
        // Roles are cheap to record now, and coverage would otherwise run the parser a second time.
        if self.is_tally() {
            return self.group(label, read);
        }
        let (label, start) = (label.into(), self.position);
        let result = self.unrecorded(&label, &read);
        self.last = start;
        self.record_deferred(label, read);
        result
    }

    /// A group of `len` bytes for a decoder that works on a slice; `read` runs only when it is opened.
    pub fn lazy<T>(&mut self, label: impl Into<Label>, len: usize, read: impl Parser<T>) -> Result<Bytes> {
        if len > self.remaining() {
            return Err(self.missing(label, len as u64));
        }
        let bytes = self.take(len);
        self.record_deferred(label.into(), read);
        Ok(bytes)
    }

    /// The length of `count` elements, if that many lie ahead.
    #[inline]
    pub(super) fn elements_ahead(&self, label: &Label, count: usize, stride: usize) -> Result<usize> {
        let len = (count as u64).saturating_mul(stride as u64);
        if len.max(count as u64) > self.remaining() as u64 {
            return Err(self.missing(label.clone(), len));
        }
        Ok(len as usize)
    }

    #[inline]
    fn unrecorded<T>(&mut self, label: &Label, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let recording = std::mem::replace(&mut self.recording, false);
        let result = self.group(label.clone(), read);
        self.recording = recording;
        result
    }

    fn replay(&self, label: &Label) -> Replay {
        let role = if label.role == Role::Known { self.role } else { label.role };
        Replay { window: self.window.clone(), endian: self.endian, role, is_terse: self.is_terse }
    }

    #[inline]
    fn record_deferred<T>(&mut self, label: Label, read: impl Parser<T>) {
        if self.recording {
            let (replay, span) = (self.replay(&label), self.last_span());
            let field = Field::new(label, span.clone(), Storage::Group, Value::None);
            self.add(Field {
                inside: Inside::Deferred {
                    is_empty: span.len == 0,
                    make: Arc::new(move || replay.fields(&span, &read)),
                },
                ..field
            });
        }
    }

    fn record_elements<T>(
        &mut self,
        label: Label,
        span: &Span,
        stride: u64,
        layout: ElementLayout,
        read: impl Fn(&mut Self, usize) -> Result<T> + Send + Sync + 'static,
    ) {
        if !self.recording {
            return;
        }
        let count = span.len.checked_div(stride).unwrap_or(0);
        let (replay, span) = (self.replay(&label), span.sub(0, count * stride));
        let field = Field::new(label, span.clone(), Storage::Array, Value::None);
        let make = Arc::new(move |index: usize| {
            let span = span.sub(index as u64 * stride, stride);
            let fields = replay.fields(&span, |r| read(r, index));
            replay.element(index, span, fields)
        });
        self.add(Field { layout, ..field.with_elements(count as usize, make, None) });
    }
}
