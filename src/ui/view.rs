//! A decoded node, and a selection of bytes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::asset::{Origin, Settings};
use crate::bytes::{Address, ErrorKind, Field, FieldPath, Fragment, Region, Result, Trail};
use crate::jobs::Progress;
use crate::library::{Document, Node, Spot};

/// A node, decoded with some settings.
#[derive(Clone)]
pub struct View {
    pub node: Node,
    pub document: Arc<Document>,
    pub settings: Settings,
    /// Differs for every document that is shown.
    pub serial: u64,
}

#[derive(Clone)]
pub struct Selection {
    pub trail: Arc<Trail>,
    /// The node and field that own the bytes. In a level, that is not the node in the viewer.
    pub spot: Spot,
    /// The spot's field, and its path in words.
    pub field: Option<(Field, String)>,
    /// Present if an element was picked in a viewer.
    pub origin: Option<Origin>,
    pub address: Address,
    /// Differs for every selection.
    pub serial: u64,
}

#[derive(Clone)]
pub enum Select {
    Nothing,
    Origin(Origin),
    /// Bytes, looked for first among the fields of this node.
    Bytes(Node, Region),
    Field(Node, FieldPath),
    /// What an address names, without leaving the node in the viewer.
    Address(Address),
}

fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl View {
    pub fn decode(node: Node, settings: Settings, progress: &Progress) -> Result<Self> {
        match node.document(&settings, progress) {
            // An option that was set on another file, or before a reload, may not suit this one.
            Err(error) if error.kind() == ErrorKind::Usage && !settings.is_empty() => {
                Self::decode(node, Settings::new(), progress)
            }
            document => Ok(Self { document: document?, node, settings, serial: next_serial() }),
        }
    }

    pub fn select(&self, select: Select, progress: &Progress) -> Result<Option<Selection>> {
        let unset = Settings::new();
        let settings_of = |node: &Node| if *node == self.node { &self.settings } else { &unset };
        let document_of = |node: &Node| match *node == self.node {
            true => Ok(self.document.clone()),
            false => node.document(&unset, progress),
        };
        Ok(match select {
            Select::Nothing => None,
            Select::Origin(origin) => {
                Selection::of(self.node.spot_of(&origin, &self.settings, progress)?, Some(origin))
            }
            Select::Field(node, path) => {
                let document = document_of(&node)?;
                let bytes = document.fields.get(&path).map(|field| field.span.into());
                Selection::of(Spot { node, document, field: Some(path), bytes }, None)
            }
            Select::Address(address) => {
                let found = self.node.library().resolve(address.as_str());
                let named = found.and_then(|(node, part)| {
                    Selection::named(&node, part.as_ref(), settings_of(&node), progress)
                });
                // What was selected may be gone from a changed file.
                named.ok().and_then(|(_, selection)| selection)
            }
            Select::Bytes(near, region) => {
                let trail = Trail::new(region.clone());
                let document = document_of(&near)?;
                let holds_layer = |node: &&Node| node.bytes().is_some_and(|own| region.layer.is_within(own));
                let spot = match (document.field_at(&trail), near.lineage().find(holds_layer)) {
                    (None, Some(outer)) => outer.locate(&trail, settings_of(outer), progress)?,
                    (found, _) => {
                        Spot { node: near.clone(), document, field: found.map(|it| it.0), bytes: None }
                    }
                };
                Selection::of(Spot { bytes: Some(region), ..spot }, None)
            }
        })
    }
}

impl Selection {
    /// What the `#` part of an address names, and the node that owns it.
    pub fn named(
        node: &Node,
        fragment: Option<&Fragment>,
        settings: &Settings,
        progress: &Progress,
    ) -> Result<(Node, Option<Self>)> {
        let spot = match node.spot(fragment, settings, progress) {
            // An option from an earlier run may not suit the file as it is now.
            Err(error) if error.kind() == ErrorKind::Usage && !settings.is_empty() => {
                return Self::named(node, fragment, &Settings::new(), progress);
            }
            spot => spot?,
        };
        let (owner, mut selection) = (spot.node.clone(), Self::of(spot, None));
        if let (Some(selection), Some(part @ Fragment::Bytes { start, len, layer })) =
            (&mut selection, fragment)
        {
            // Compressed bytes make others, which are also made from others. The typed ones are the ones meant.
            let typed = Region::from(node.span_at(*start, *len, layer.as_deref(), settings, progress)?);
            if selection.trail.seen_from(&typed.layer) != typed.ranges {
                (selection.trail, selection.address) =
                    (Arc::new(Trail::new(typed)), node.address().with(part));
            }
        }
        Ok((owner, selection))
    }

    fn of(spot: Spot, origin: Option<Origin>) -> Option<Self> {
        let trail = Arc::new(Trail::new(spot.bytes.clone()?));
        let field =
            spot.field.as_ref().and_then(|path| spot.document.fields.get(path)).zip(spot.field_text());
        // An element's bytes may be scattered, so it goes by its field.
        let by_field =
            origin.as_ref().and(field.as_ref()).map(|(_, text)| spot.node.address().at_field(text));
        Some(Self {
            trail,
            address: by_field.unwrap_or_else(|| spot.address()),
            spot,
            field,
            origin,
            serial: next_serial(),
        })
    }
}
