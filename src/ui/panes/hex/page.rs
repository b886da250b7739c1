//! The bytes around what is on screen and their fields, read in the background.

use std::ops::Range;
use std::sync::Arc;

use crate::asset::Settings;
use crate::bytes::{Bytes, Error, Layer, Result, Span};
use crate::formats::{RawSectors, SectorPlace};
use crate::jobs::Progress;
use crate::library::{Document, Node};
use crate::ui::Cx;
use crate::ui::task::Derived;
use crate::ui::tint::{self, Patch};

/// Pages start on multiples of this and reach as far past the screen, so that scrolling finds bytes ready.
const MARGIN: u64 = 2048;

#[derive(Default)]
pub struct Pages {
    bytes: Derived<PageKey, Bytes>,
    sectors: Derived<PageKey, Option<Sectors>>,
    fields: Derived<PageKey, Option<Owners>>,
    pointed: Derived<(Span, PageKey), Option<(String, Span)>>,
}

/// With the serial of the view, since options can change fields and edits can change bytes.
type PageKey = (Span, u64);

/// The sectors that a page of a disc image lies in.
type Sectors = Vec<(Range<u64>, Option<SectorPlace>)>;

struct Owners {
    document: Arc<Document>,
    patches: Vec<Patch>,
}

/// Whatever is known so far.
pub struct Page<'a> {
    /// Where they start, and the bytes.
    pub bytes: Option<(u64, &'a [u8])>,
    /// `None` where no document has fields in this layer.
    pub patches: Option<(Range<u64>, &'a [Patch])>,
    /// Where sectors start.
    pub sectors: Vec<u64>,
}

impl Pages {
    pub fn get(
        &mut self,
        ctx: &egui::Context,
        layer: &Layer,
        shown: Range<u64>,
        cx: &Cx,
    ) -> Result<Page<'_>, Error> {
        let start = (shown.start / MARGIN).saturating_sub(1) * MARGIN;
        let span = layer.span(start, (shown.end.div_ceil(MARGIN) + 1) * MARGIN - start).clipped();
        let wanted = span.clone();
        if let Some(Err(error)) =
            self.bytes.get_soon(ctx, (span.clone(), cx.view.map_or(0, |view| view.serial)), || {
                move |_| wanted.read()
            })
        {
            return Err(error.clone());
        }
        self.sectors.get_soon(ctx, (span.clone(), cx.view.map_or(0, |view| view.serial)), || {
            let span = span.clone();
            move |_| Ok(sectors_of(&span))
        });
        if let Some(((node, document), view)) = cx.session.inspected().zip(cx.session.view.as_ref()) {
            self.fields.get_soon(ctx, (span.clone(), view.serial), || {
                let (node, document) = (node.clone(), document.clone());
                move |progress| owners(&span, &node, document, progress)
            });
        }
        let bytes = self
            .bytes
            .latest()
            .map(|((span, _), bytes)| (span, bytes))
            .filter(|(span, _)| span.layer == *layer);
        let owners = self
            .fields
            .latest()
            .and_then(|((span, _), it)| Some((span, it.as_ref().filter(|_| span.layer == *layer)?)));
        Ok(Page {
            sectors: self.sectors_in(layer).into_iter().flatten().map(|(range, _)| range.start).collect(),
            bytes: bytes.map(|(span, bytes)| (span.start, &bytes[..])),
            patches: owners.map(|(span, owners)| (span.range(), &owners.patches[..])),
        })
    }

    fn sectors_in(&self, layer: &Layer) -> Option<&Sectors> {
        self.sectors.latest().filter(|((span, _), _)| span.layer == *layer)?.1.as_ref()
    }

    pub fn has_sectors(&self, layer: &Layer) -> bool {
        self.sectors_in(layer).is_some()
    }

    /// For a byte of the last page.
    pub fn sector_at(&self, layer: &Layer, offset: u64) -> Option<&SectorPlace> {
        self.sectors_in(layer)?.iter().find(|(range, _)| range.contains(&offset))?.1.as_ref()
    }

    /// The field at a byte of the last page, in words, and its bytes.
    pub fn field_at(&mut self, ctx: &egui::Context, byte: Span) -> (String, Span) {
        let found = self.fields.latest().and_then(|(page, owners)| {
            let (document, wanted) = (owners.as_ref()?.document.clone(), byte.clone());
            let find = || move |_: &_| Ok(field_at(&document, &wanted));
            self.pointed.get_soon(ctx, (byte.clone(), page.clone()), find)?.clone().ok()?
        });
        found.unwrap_or_else(|| ("no field".to_owned(), byte))
    }
}

impl Page<'_> {
    pub fn byte(&self, offset: u64) -> Option<u8> {
        let (start, bytes) = self.bytes?;
        bytes.get(usize::try_from(offset.checked_sub(start)?).ok()?).copied()
    }
}

fn field_at(document: &Document, byte: &Span) -> Option<(String, Span)> {
    let path = document.fields.holding(byte)?;
    let field = document.fields.get(&path)?;
    let value: String = field.summary().chars().take(60).collect();
    Some((format!("{} {value}", document.fields.path_text(&path)), field.span))
}

/// An outer layer's fields belong to the archive whose layer it is.
fn owners(span: &Span, node: &Node, inspected: Arc<Document>, progress: &Progress) -> Result<Option<Owners>> {
    let has_fields = |document: &Document| document.fields.layers().any(|layer| *layer == span.layer);
    let outer = node.lineage().find(|outer| outer.bytes().is_some_and(|own| span.layer.is_within(own)));
    let document = match outer {
        Some(outer) if !has_fields(&inspected) && outer != node => {
            outer.document(&Settings::new(), progress)?
        }
        _ => inspected,
    };
    Ok(has_fields(&document).then(|| Owners { patches: tint::patches(&document.fields, span), document }))
}

fn sectors_of(span: &Span) -> Option<Sectors> {
    let sectors = RawSectors::of(&span.layer)?;
    let starts =
        (span.start / sectors.stride..span.end().div_ceil(sectors.stride)).map(|it| it * sectors.stride);
    Some(starts.map(|start| (start..start + sectors.stride, sectors.place_of(start))).collect())
}
