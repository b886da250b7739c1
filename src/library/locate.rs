//! Which node and field some bytes belong to, and which bytes an address names.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{Document, Node};
use crate::asset::{Origin, Settings};
use crate::bytes::{Address, Error, FieldPath, Fragment, Layer, Region, Result, Role, Span, Trail};
use crate::jobs::Progress;

/// Some bytes of a node, and the field that they are.
#[derive(Clone)]
pub struct Spot {
    pub node: Node,
    pub document: Arc<Document>,
    pub field: Option<FieldPath>,
    pub bytes: Option<Region>,
}

impl Spot {
    pub fn field_text(&self) -> Option<String> {
        self.field.as_ref().map(|path| self.document.fields.path_text(path))
    }

    /// By field if the bytes are exactly one, otherwise by offset.
    pub fn address(&self) -> Address {
        let field = self.field.as_ref().and_then(|path| self.document.fields.get(path));
        let is_whole_field = |span: Span| self.bytes.as_ref().is_none_or(|bytes| *bytes == span.into());
        match (self.field_text(), &self.bytes) {
            (Some(text), _) if field.is_some_and(|field| is_whole_field(field.span)) => {
                self.node.address().at_field(text)
            }
            (_, Some(bytes)) => self.node.address_of(bytes),
            _ => self.node.address().clone(),
        }
    }
}

impl Document {
    /// The field that the bytes are in, looking from the innermost layer outwards.
    pub fn field_at(&self, trail: &Trail) -> Option<(FieldPath, Span)> {
        let mut layers: Vec<_> = self.fields.layers().collect();
        layers.sort_by_key(|layer| (**layer != trail.start().layer, Reverse(layer.depth())));
        let mut found = layers.into_iter().filter_map(|layer| {
            let span = Region { layer: layer.clone(), ranges: trail.seen_from(layer) }.spans().next()?;
            Some((self.fields.holding(&span)?, span))
        });
        let first = found.next()?;
        let is_member = self.fields.get(&first.0).is_some_and(|field| field.role == Role::Member);
        let inner = is_member.then(|| found.find(|(_, span)| span.layer.is_within(&first.1.layer))).flatten();
        Some(inner.unwrap_or(first))
    }
}

impl Node {
    /// What the `#` part of an address names. An offset leads to the innermost node and field there.
    pub fn spot(
        &self,
        fragment: Option<&Fragment>,
        settings: &Settings,
        progress: &Progress,
    ) -> Result<Spot> {
        let document = || self.document(settings, progress);
        match fragment {
            None => Ok(Spot { node: self.clone(), document: document()?, field: None, bytes: None }),
            Some(Fragment::Field(text)) => {
                let document = document()?;
                let missing = || Error::usage(format!("{} has no field {text}", self.address()));
                let path = document.fields.find(text).ok_or_else(missing)?;
                let bytes = document.fields.get(&path).map(|field| field.span.into());
                Ok(Spot { node: self.clone(), document, field: Some(path), bytes })
            }
            Some(Fragment::Bytes { start, len, layer }) => {
                let span = self.span_at(*start, *len, layer.as_deref(), settings, progress)?;
                self.locate(&Trail::new(span), settings, progress)
            }
        }
    }

    /// Bytes of this node, or of the layer of that name inside it.
    pub fn span_at(
        &self,
        start: u64,
        len: u64,
        layer: Option<&str>,
        settings: &Settings,
        progress: &Progress,
    ) -> Result<Span> {
        let found = match layer {
            Some(name) => {
                self.document(settings, progress)?.fields.layers().find(|it| it.name() == name).cloned()
            }
            None => self.bytes().cloned(),
        };
        self.span_in(found, layer, start, len)
    }

    /// Bytes of the layer that was `found` for the name `layer`, or the reason why there are none.
    pub(super) fn span_in(
        &self,
        found: Option<Layer>,
        layer: Option<&str>,
        start: u64,
        len: u64,
    ) -> Result<Span> {
        let lacking = || layer.map_or("bytes of its own".to_owned(), |name| format!("layer {name:?}"));
        let found = found.ok_or_else(|| Error::usage(format!("{} has no {}", self.address(), lacking())))?;
        if start >= found.len() {
            let message =
                format!("{start:#X} is past the end of {}, which has {} bytes", self.address(), found.len());
            return Err(Error::usage(message));
        }
        Ok(found.span(start, len).clipped())
    }

    /// The innermost node and field at the bytes, here or below.
    pub fn locate(&self, trail: &Trail, settings: &Settings, progress: &Progress) -> Result<Spot> {
        let node = self.owner_below(trail, progress)?.unwrap_or_else(|| self.clone());
        let document = node.document(settings, progress)?;
        let (field, layer) = match document.field_at(trail) {
            Some((path, span)) => (Some(path), Some(span.layer)),
            None => (None, node.bytes().cloned()),
        };
        let bytes = layer.map(|layer| Region { ranges: trail.seen_from(&layer), layer });
        Ok(Spot { node, document, field, bytes })
    }

    /// The node and field that an element of this node's asset comes from.
    pub fn spot_of(&self, origin: &Origin, settings: &Settings, progress: &Progress) -> Result<Spot> {
        let node = match &origin.owner {
            Some(owner) => self.library().resolve(owner.as_str())?.0,
            None => self.clone(),
        };
        let unset = Settings::new();
        let document = node.document(if node == *self { settings } else { &unset }, progress)?;
        let field = document.field_at(&Trail::new(origin.focus.clone())).map(|(path, _)| path);
        // A mesh outlasts edits elsewhere, and with it the layers of that time, whose parents are out of date.
        let layer =
            document.layers().find(|it| **it == origin.bytes.layer).unwrap_or(&origin.bytes.layer).clone();
        Ok(Spot { node, document, field, bytes: Some(Region { layer, ..origin.bytes.clone() }) })
    }

    /// The address of the first stretch of `region`, in the nearest node that can name it.
    pub fn address_of(&self, region: &Region) -> Address {
        let Some(first) = region.spans().next() else { return self.address().clone() };
        if let Some(own) = self.bytes().filter(|own| region.layer.is_within(own)) {
            let layer = (region.layer != *own).then(|| region.layer.name().to_owned());
            return self.address().with(&Fragment::Bytes { start: first.start, len: first.len, layer });
        }
        let trail = Trail::new(first);
        let mut named =
            self.lineage().filter_map(|node| Some((node, trail.seen_from(node.bytes()?).iter().next()?)));
        named.next().map_or_else(
            || self.address().clone(),
            |(node, it)| node.address().at_offset(it.start, it.end - it.start),
        )
    }

    /// The innermost node below this one that accounts for some of the bytes.
    pub fn owner_below(&self, trail: &Trail, progress: &Progress) -> Result<Option<Self>> {
        progress.check()?;
        for child in self.children(progress).unwrap_or_default() {
            let owner = match child.bytes() {
                None => child.owner_below(trail, progress)?,
                Some(_) if child.is_derived() => None,
                Some(bytes) if trail.seen_from(bytes).is_empty() => None,
                Some(_) => child.owner_below(trail, progress)?.or(Some(child)),
            };
            if owner.is_some() {
                return Ok(owner);
            }
        }
        Ok(None)
    }
}
