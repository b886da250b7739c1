//! Where in its asset a note lies.

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::UnknownKeys;
use crate::bytes::{FieldPath, Layer, Region, Role, Span, Trail};
use crate::library::Document;

/// How many bytes are remembered, and how far a patch may have pushed them.
const CONTEXT_BYTES: u64 = 16;
const DRIFT_BYTES: u64 = 64 << 10;

/// What a new note is about.
#[derive(Clone, Debug)]
pub enum Target {
    Asset,
    Field(String),
    Bytes(Span),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NoteLocation {
    /// The field, or the one that `range` lies in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<ByteRange>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ByteRange {
    /// From the start of the field, if there is one.
    pub offset: u64,
    pub size: u64,
    /// Absent for the asset's main layer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    layer: Option<String>,
    /// The bytes that were there, in hexadecimal.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    context: String,
    #[serde(flatten)]
    unknown: UnknownKeys,
}

/// The first layer that is more than a wrapper, so that offsets agree between byte orders.
fn main_layer(document: &Document) -> Option<&Layer> {
    let is_wrapper = |layer: &Layer| {
        let all = layer.all();
        document.fields.tips(&all).next().is_some_and(|(_, it)| it.role == Role::Member && it.span == all)
    };
    document.layers().find(|layer| !is_wrapper(layer)).or(document.bytes.as_ref())
}

impl NoteLocation {
    /// None if the target is not part of the document.
    pub(super) fn of(document: &Document, target: &Target) -> Option<Self> {
        let span = match target {
            Target::Asset => return Some(Self::default()),
            Target::Field(path) => {
                return document.fields.find(path).map(|_| Self { field: Some(path.clone()), range: None });
            }
            Target::Bytes(span) => span,
        };
        let main = main_layer(document);
        let span = match main {
            Some(main)
                if !span.layer.is_within(main) && document.layers().any(|it| it.is_within(&span.layer)) =>
            {
                let inside = Trail::new(span.clone()).seen_from(main).hull()?;
                Region::new(main, [inside]).spans().next()?
            }
            _ => span.clone(),
        };
        let holder =
            document.fields.holding(&span).and_then(|path| Some((document.fields.get(&path)?, path)));
        if let Some((field, path)) = holder.filter(|(field, _)| field.span.contains(&span)) {
            let offset = span.start - field.span.start;
            let range = ByteRange {
                offset,
                size: span.len,
                layer: None,
                context: String::new(),
                unknown: UnknownKeys::new(),
            };
            return Some(Self {
                field: Some(document.fields.path_text(&path)),
                range: (field.span != span).then_some(range),
            });
        }
        let layer = (main != Some(&span.layer)).then(|| span.layer.name().to_owned());
        let context = hex::encode(span.sub(0, CONTEXT_BYTES).clipped().read().ok()?);
        let place = Self {
            field: None,
            range: Some(ByteRange {
                offset: span.start,
                size: span.len,
                layer,
                context,
                unknown: UnknownKeys::new(),
            }),
        };
        place.find(document).map(|_| place)
    }

    /// The field and bytes that this is now. Both are none for a note on the whole asset.
    pub(super) fn find(&self, document: &Document) -> Option<(Option<FieldPath>, Option<Span>)> {
        let Some(text) = &self.field else {
            return match &self.range {
                Some(range) => Some((None, Some(range.find(document)?))),
                None => Some((None, None)),
            };
        };
        let path = document.fields.find(text)?;
        let span = document.fields.get(&path)?.span;
        Some(match &self.range {
            Some(range) => (None, Some(span.sub(range.offset, range.size).clipped())),
            None => (Some(path), Some(span)),
        })
    }

    /// `header.flags`, `0x1A40+4`, or nothing for the whole asset.
    pub fn label(&self) -> String {
        let range = self.range.as_ref().map(|range| format!("{:#X}+{}", range.offset, range.size));
        self.field.iter().cloned().chain(range).collect::<Vec<_>>().join(" at ")
    }
}

impl ByteRange {
    /// Follows the remembered bytes if they have moved and are found just once nearby.
    fn find(&self, document: &Document) -> Option<Span> {
        let layer = match &self.layer {
            Some(name) => {
                document.layers().chain(document.fields.layers()).find(|layer| layer.name() == name)?
            }
            None => main_layer(document)?,
        };
        let context = hex::decode(&self.context).unwrap_or_default();
        let nearby = layer.span(self.offset.saturating_sub(DRIFT_BYTES), 2 * DRIFT_BYTES).clipped();
        let bytes = nearby.read().ok()?;
        let starts: Vec<usize> = memmem::find_iter(&bytes, &context).take(2).collect();
        let start = match starts[..] {
            [only] if context.len() as u64 >= CONTEXT_BYTES / 2 => nearby.start + only as u64,
            _ => self.offset,
        };
        Some(layer.span(start, self.size).clipped()).filter(|span| span.len > 0)
    }
}
