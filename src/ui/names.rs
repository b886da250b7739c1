//! The names that the user has given to assets, fields and ranges.

use std::collections::HashMap;

use crate::bytes::Address;
use crate::library::Node;
use crate::workbench::notes::Placed;

#[derive(Default)]
pub struct Names {
    /// Every name, with the address that it stands for.
    pub all: Vec<(String, Address)>,
    of_assets: HashMap<Address, String>,
}

impl Names {
    pub fn of<'a>(notes: impl Iterator<Item = &'a Placed>) -> Self {
        let mut names = Self::default();
        for placed @ Placed { note, .. } in notes.filter(|it| !it.note.name.is_empty() && !it.is_adrift) {
            names.all.push((note.name.clone(), placed.address()));
            if note.place.field.is_none() && note.place.range.is_none() {
                names.of_assets.insert(placed.node.address().clone(), note.name.clone());
            }
        }
        names.all.sort();
        names
    }

    pub fn given_to(&self, node: &Node) -> Option<&str> {
        self.of_assets.get(node.address()).map(String::as_str)
    }

    /// The user's name for a node, or else the format's description of it.
    pub fn caption_of<'a>(&'a self, node: &'a Node) -> Option<&'a str> {
        self.given_to(node).or(node.caption())
    }

    /// `UVMD/12`, or `UVMD/12 windmill`.
    pub fn title_of(&self, node: &Node) -> String {
        self.given_to(node).map_or_else(|| node.title(), |name| format!("{} {name}", node.title()))
    }
}
