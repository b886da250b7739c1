//! A decoded node, and a selection of bytes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::asset::{Origin, Settings};
use crate::bytes::{Address, ErrorKind, Field, FieldPath, Fragment, Layer, Region, Result, Trail};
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
    /// What was selected in an earlier reading of the same file.
    Again(Box<Selection>),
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
            Select::Again(old) => match self.again(&old, progress) {
                Some(selection) => Some(selection),
                None => self.select(Select::Address(old.address), progress)?,
            },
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

    /// The same bytes as they read now, if their layer is still there. An edit keeps layers, and a reload does not.
    fn again(&self, old: &Selection, progress: &Progress) -> Option<Selection> {
        let node = self.node.library().node(old.spot.node.address().as_str()).ok()?;
        let document = if node == self.node {
            self.document.clone()
        } else {
            node.document(&Settings::new(), progress).ok()?
        };
        let layer = same_layer(&old.trail.start().layer, &node, &document)?;
        let field = old.field.as_ref().and_then(|(_, text)| document.fields.find(text));
        let was_whole_field =
            old.field.as_ref().is_some_and(|(field, _)| *old.trail.start() == field.span.clone().into());
        let bytes = match was_whole_field {
            true => document.fields.get(field.as_ref()?)?.span.into(),
            false => Region::new(&layer, old.trail.start().ranges.iter()),
        };
        // Its values may have changed with the bytes.
        let origin = old.origin.clone().map(|origin| Origin { values: Vec::new(), ..origin });
        let selection = Selection::of(Spot { node, document, field, bytes: Some(bytes) }, origin)?;
        Some(Selection { address: old.address.clone(), ..selection })
    }
}

/// `layer` as this reading of a node has it. The two are equal, but each reads the edits of its own time.
pub fn same_layer(layer: &Layer, node: &Node, document: &Document) -> Option<Layer> {
    let mut pending: Vec<&Layer> = document.layers().chain(node.lineage().filter_map(Node::bytes)).collect();
    let mut seen = std::collections::HashSet::new();
    while let Some(candidate) = pending.pop() {
        if candidate == layer {
            return Some(candidate.clone());
        }
        if seen.insert(candidate.id()) {
            pending.extend(candidate.origins().iter().map(|origin| &origin.layer));
        }
    }
    None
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

    fn of(mut spot: Spot, mut origin: Option<Origin>) -> Option<Self> {
        // The bytes may come from a pane that had not caught up with an edit.
        let layers = spot
            .bytes
            .iter_mut()
            .map(|it| &mut it.layer)
            .chain(origin.iter_mut().map(|it| &mut it.focus.layer));
        for layer in layers {
            same_layer(layer, &spot.node, &spot.document).into_iter().for_each(|current| *layer = current);
        }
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
