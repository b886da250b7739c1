//! Storing edits in the bytes around them, from the inside out.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::apply::layers_of;
use super::{Change, Edits};
use crate::asset::Settings;
use crate::bytes::{Address, Error, Layer, Patches, Result};
use crate::formats::Context;
use crate::jobs::{Progress, contain_panic};
use crate::library::{Library, Node};

/// One for members, one for checksums, and one to spare.
const MOST_ROUNDS: usize = 3;

pub struct WriteBack<'a> {
    /// With the patches as they are so far.
    pub library: Library,
    /// What the formats had to say.
    pub notes: Vec<String>,
    /// The nodes that hold edits, deepest first, and whether the format is to mend each.
    nodes: BTreeMap<(Reverse<usize>, Address), bool>,
    progress: &'a Progress,
}

impl<'a> WriteBack<'a> {
    /// Writes `edits` back as far as `source`, but for the layers that only [`WriteBack::pack_inside`] stores.
    pub fn run(source: &Node, edits: &Edits, progress: &'a Progress) -> Result<Self> {
        let mut this =
            Self { library: source.library().clone(), notes: Vec::new(), nodes: BTreeMap::new(), progress };
        for edit in edits.iter().filter(|edit| edit.is_on) {
            // A later edit may have done away with the node.
            let Ok((node, _)) = this.library.resolve(edit.address.as_str()) else { continue };
            let is_outside =
                |it: &&Node| it.address() != source.address() && source.address().starts_with(it.address());
            for outer in node.lineage().filter(|it| !is_outside(it)) {
                // A whole file that the user gave is kept as it is.
                let is_given = *outer == node && matches!(edit.change, Change::Replace(_) | Change::Patch(_));
                let is_given = is_given && node.unpacked_bytes().ok().flatten().as_ref() == node.bytes();
                *this
                    .nodes
                    .entry((Reverse(outer.lineage().count()), outer.address().clone()))
                    .or_default() |= !is_given;
            }
        }
        for ((_, address), is_mended) in this.nodes.clone() {
            if is_mended {
                this.mend(&address)?;
            }
            let node = this.library.node(address.as_str())?;
            if let Some(bytes) = node.bytes().filter(|_| node.is_file() && address != *source.address()) {
                this.pack_inside(bytes)?;
            }
        }
        Ok(this)
    }

    fn mend(&mut self, address: &Address) -> Result<()> {
        for _ in 0..MOST_ROUNDS {
            let node = self.library.node(address.as_str())?;
            let (place, options, mut patches) = (node.place(), Settings::new(), self.library.patches());
            let mut cx = Context::new(&*place, &options, self.progress);
            contain_panic(|| node.identity().content.write_back(&mut cx, &mut patches))??;
            self.notes.extend(cx.finish().facts.iter().map(|it| format!("{}: {}", it.label, it.value)));
            if patches.is_clone_of(&self.library.patches()) {
                break;
            }
            self.library = self.library.with_patches(&patches);
        }
        Ok(())
    }

    /// Stores the changed layers in a file whose format has left them, as it can if it states none of their sizes.
    pub fn pack_inside(&mut self, file: &Layer) -> Result<()> {
        while self.library.patches().is_pending_inside(file) {
            let (mut patches, mut layers) = (self.library.patches(), Vec::new());
            for node in self.nodes.keys().filter_map(|(_, address)| self.library.node(address.as_str()).ok())
            {
                layers.extend(layers_of(&node, &Settings::new(), self.progress)?);
            }
            layers.retain(|layer| layer != file && layer.is_within(file) && patches.is_pending(layer));
            let deepest = layers.iter().max_by_key(|layer| layer.depth()).ok_or_else(|| {
                let message =
                    "an edit lies in a part that a later edit has moved or removed; switch one of them off";
                Error::unsupported("edit.lost_layer", format!("{}: {message}", file.name()))
            })?;
            pack(deepest, file, &mut patches)?;
            self.library = self.library.with_patches(&patches);
        }
        Ok(())
    }
}

fn pack(layer: &Layer, file: &Layer, patches: &mut Patches) -> Result<()> {
    let (name, outer) = (layer.name(), file.name());
    let ([origin], Some(mut packed)) = (layer.origins(), layer.packed()?) else {
        let message = match layer.origins() {
            [origin] if layer.is_replaced() => format!(
                "{name} has {} bytes in place of {}, and the format of {outer} cannot be rebuilt around it",
                layer.len(),
                origin.len
            ),
            _ => format!("{name} cannot be written back into {outer}, since there is no encoder for it"),
        };
        return Err(Error::unsupported("edit.no_encoder", format!("{message}; save it by itself")));
    };
    patches.settle(layer);
    if origin.layer == *file && origin.len == origin.layer.len() {
        return patches.replace(&origin.layer, packed);
    }
    if let Some(over @ 1..) = (packed.len() as u64).checked_sub(origin.len) {
        let message =
            format!("{name} now packs to {over} bytes more than the {} that it has in {outer}", origin.len);
        return Err(Error::limit("edit.no_room", message));
    }
    packed.resize(origin.len as usize, 0);
    patches.update(origin, packed)
}
