//! From what an edit means to the bytes that it changes.

use super::{Change, Edit, patch, picture, size_and_crc, value};
use crate::asset::Settings;
use crate::bytes::{Bytes, Error, ErrorKind, Field, Fragment, Layer, Patches, Result, Span, Value};
use crate::jobs::{Progress, contain_panic};
use crate::library::{Document, Library, Node};

/// Adds an edit to `patches`, which are those of `library`. Gives what was there before, in words.
pub fn apply(edit: &Edit, library: &Library, patches: &mut Patches, progress: &Progress) -> Result<String> {
    let (node, fragment) = library.resolve(edit.address.as_str()).map_err(Error::usage)?;
    let (fragment, options) = (fragment.as_ref(), &edit.options);
    let applied = contain_panic(|| match (&edit.change, fragment) {
        (Change::Value(text), Some(Fragment::Field(path))) => {
            let document = node.described(options, progress)?;
            value::store(&node, &document, &field_at(&document, path)?, text, patches)
        }
        (Change::Value(_), _) => {
            Err(Error::usage("a value needs the address of a field, as in #header.width"))
        }
        (Change::Bytes(bytes), _) => {
            let span = span_at(&node, fragment, options, progress)?.sub(0, bytes.len() as u64);
            patches.write(&span, bytes.clone())?;
            Ok(Value::Bytes(span.read()?).to_string())
        }
        (Change::Picture(file), _) => picture::store(&node, fragment, file, options, patches, progress),
        (Change::Replace(bytes), None) => replace(&node, bytes, patches),
        (Change::Patch(file), None) => patch::lay_over(&node, file, patches, progress),
        (Change::Replace(_) | Change::Patch(_), Some(_)) => {
            Err(Error::usage("this takes the address of a whole file or member, without #"))
        }
    });
    applied?.map_err(|error| match error.kind() {
        ErrorKind::Usage => Error::usage(format!("{}: {error}", edit.address)),
        _ => error,
    })
}

pub fn field_at(document: &Document, path: &str) -> Result<Field> {
    let field = document.fields.find(path).and_then(|path| document.fields.get(&path));
    field.ok_or_else(|| Error::usage("there is no such field; `show` lists them"))
}

/// Where the `#` part of an address starts.
pub fn span_at(
    node: &Node,
    part: Option<&Fragment>,
    options: &Settings,
    progress: &Progress,
) -> Result<Span> {
    match part {
        Some(Fragment::Field(path)) => Ok(field_at(&*node.described(options, progress)?, path)?.span),
        Some(Fragment::Bytes { start, layer: Some(name), .. }) => {
            let layers = layers_of(node, options, progress)?;
            let found = layers.iter().find(|layer| layer.name() == name).ok_or_else(|| {
                let names: Vec<_> = layers.iter().map(Layer::name).collect();
                Error::usage(format!("there is no layer {name:?}; there are {names:?}"))
            })?;
            Ok(found.span(*start, 0))
        }
        Some(Fragment::Bytes { start, .. }) => Ok(own_bytes(node)?.span(*start, 0)),
        None => Ok(own_bytes(node)?.span(0, 0)),
    }
}

/// The layers that a node's fields lie in, then those that they and the node are made from.
pub fn layers_of(node: &Node, options: &Settings, progress: &Progress) -> Result<Vec<Layer>> {
    let document = node.described(options, progress)?;
    let unpacked = node.unpacked_bytes().ok().flatten();
    let mut layers: Vec<Layer> =
        document.fields.layers().chain(node.bytes()).chain(&unpacked).cloned().collect();
    layers.extend(layers.iter().flat_map(Layer::ancestors).collect::<Vec<_>>());
    let mut seen = foldhash::HashSet::default();
    layers.retain(|layer| seen.insert(layer.id()));
    Ok(layers)
}

pub fn own_bytes(node: &Node) -> Result<&Layer> {
    node.bytes().ok_or_else(|| Error::usage("this has no bytes of its own"))
}

fn replace(node: &Node, bytes: &Bytes, patches: &mut Patches) -> Result<String> {
    let own = own_bytes(node)?;
    let shown = node.unpacked_bytes().ok().flatten().unwrap_or_else(|| own.clone());
    let old = shown.read_whole();
    if old.as_ref().is_ok_and(|old| old == bytes) {
        return Ok(size_and_crc(bytes));
    }
    match node.identity().content.repacked(bytes)? {
        Some(stored) => patches.replace(own, stored)?,
        None => patches.replace(&shown, bytes.clone())?,
    }
    Ok(old.map_or_else(|_| format!("{} damaged bytes", shown.len()), |old| size_and_crc(&old)))
}

impl Edit {
    /// Overwrites bytes from the start of `at`, which lies in a layer of `node` or of a node around it.
    pub fn bytes(node: &Node, at: &Span, bytes: impl Into<Bytes>, progress: &Progress) -> Result<Self> {
        let bytes = bytes.into();
        let edit = |node: &Node, layer: Option<String>| {
            let part = Fragment::Bytes { start: at.start, len: bytes.len() as u64, layer };
            Ok(Self::new(node.address().with(&part), Change::Bytes(bytes.clone())))
        };
        if let Some(owner) = node.lineage().find(|it| it.bytes() == Some(&at.layer)) {
            return edit(owner, None);
        }
        // A layer that a node is made from is better named by the node around it.
        let is_around = |it: &&Node| it.bytes().is_some_and(|own| !own.is_within(&at.layer));
        for outer in node.lineage().filter(is_around).chain([node]) {
            let layers = layers_of(outer, &Settings::new(), progress)?;
            if layers.iter().find(|layer| layer.name() == at.layer.name()) == Some(&at.layer) {
                return edit(outer, Some(at.layer.name().to_owned()));
            }
        }
        Err(Error::usage(format!("{} has no address; edit its bytes in another layer", at.layer.name())))
    }
}
