//! Consecutive sectors, whatever kind of file they are stored in.

use std::ops::Range;

use smol_str::SmolStr;

use super::sector::{FORM_1_BYTES, Layout, Subheader};
use crate::bytes::{Bytes, Layer, Pieces, Result, Span};

#[derive(Clone, Debug)]
pub struct Sectors {
    /// Whole sectors only.
    pub span: Span,
    pub layout: Layout,
    /// The sectors that these are a part of. Parts of one track share its census.
    pub track: Span,
    /// How many of the track's sectors come before these.
    pub first: usize,
}

impl Sectors {
    pub fn new(span: &Span, layout: Layout) -> Self {
        let span = span.clipped();
        let span = span.sub(0, span.len - span.len % layout.stride() as u64);
        Self { track: span.clone(), span, layout, first: 0 }
    }

    pub fn stride(&self) -> u64 {
        self.layout.stride() as u64
    }

    pub fn len(&self) -> usize {
        (self.span.len / self.stride()) as usize
    }

    /// Those of `range` that exist.
    pub fn part(&self, range: Range<usize>) -> Self {
        let (start, end) = (range.start.min(self.len()), range.end.min(self.len()));
        let span =
            self.span.sub(start as u64 * self.stride(), end.saturating_sub(start) as u64 * self.stride());
        Self { span, first: self.first + start, ..self.clone() }
    }

    /// The same sectors in a layer of their own.
    pub fn named(&self, name: impl Into<SmolStr>) -> Self {
        Self { span: self.span.to_layer(name).all(), ..self.clone() }
    }

    /// Where they lie in the track, however they were reached.
    pub fn in_track(&self) -> Span {
        self.track.sub(self.first as u64 * self.stride(), self.span.len)
    }

    pub fn sector(&self, index: usize) -> Span {
        self.part(index..index.saturating_add(1)).span
    }

    pub fn user_data(&self, index: usize, len: usize) -> Span {
        self.span.sub(index as u64 * self.stride() + self.layout.user_start() as u64, len as u64)
    }

    /// The first user bytes of a sector, if it can be read.
    pub fn peek(&self, index: usize, len: usize) -> Option<Bytes> {
        (index < self.len()).then(|| self.user_data(index, len))?.read().ok()
    }

    /// A sector's subheader, if it can be read and its framing is intact.
    pub fn subheader(&self, index: usize) -> Option<Subheader> {
        let stored: Result<Bytes> = self.sector(index).read();
        let intact = stored.ok().filter(|it| !it.is_empty() && self.layout.framing_damage(it).is_none());
        intact.map(|stored| self.layout.subheader(&stored))
    }

    /// At most `len` bytes of user data, where every sector holds `user_bytes`.
    pub fn payload(&self, name: impl Into<SmolStr>, user_bytes: usize, len: u64) -> Layer {
        let len = len.min((self.len() * user_bytes) as u64);
        if self.layout == Layout::Cooked {
            return self.span.sub(0, len).to_layer(name);
        }
        let (whole, rest) = (len / user_bytes as u64, len % user_bytes as u64);
        let mut pieces = Pieces::default();
        pieces.push_strided(&self.user_data(0, user_bytes), self.stride(), whole);
        pieces.push(&self.user_data(whole as usize, rest as usize));
        pieces.into_layer(name)
    }

    /// [`Sectors::payload`] of an ordinary file.
    pub fn plain(&self, name: impl Into<SmolStr>, len: u64) -> Layer {
        self.payload(name, FORM_1_BYTES, len)
    }
}
