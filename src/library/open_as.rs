//! The user's word on what format a file is in.

use std::path::is_separator;
use std::sync::atomic::Ordering;

use smol_str::SmolStr;

use super::{DEMO, Library, Node};
use crate::bytes::{Address, Error, Result};

/// The files that a choice of format holds for.
#[derive(Clone, PartialEq, Eq)]
pub enum Selector {
    Address(Address),
    /// Every file of this name in any letter case, on disk or in an archive.
    Name(String),
}

impl Library {
    /// The outermost file on the way to `address`. Nothing is recognised to find it.
    pub fn file_of(&self, address: &str) -> Result<Node> {
        let mut node = self.top_of(address)?;
        // Only the demo's folders are left to go through.
        let rest = address.strip_prefix(DEMO).unwrap_or_default();
        for name in rest.split(|letter| letter == '#' || is_separator(letter)).filter(|name| !name.is_empty())
        {
            if node.is_file() {
                break;
            }
            node = self.node(node.address().join(name).as_str())?;
        }
        let folder = || Error::usage(format!("{address} is a folder; name its files, as in a.bin=FORMAT"));
        node.is_file().then_some(node).ok_or_else(folder)
    }

    /// The id and the title of everything that a file can be opened as.
    pub fn formats(&self) -> Vec<(SmolStr, SmolStr)> {
        let built_in = self.registry().formats().iter().map(|format| (format.id.into(), format.title.into()));
        built_in
            .chain(self.layouts().choices().map(|layout| (layout.format_id().into(), layout.title().into())))
            .collect()
    }

    /// The last node on the way to `address` that exists.
    pub fn last_existing(&self, address: &str) -> Result<Node> {
        let top = self.top_of(address)?;
        let starts = address.rmatch_indices(['/', '\\', '#']).map(|(end, _)| &address[..end]);
        let mut within =
            std::iter::once(address).chain(starts).take_while(|it| it.len() > top.address().as_str().len());
        Ok(within.find_map(|start| self.node(start).ok()).unwrap_or(top))
    }

    /// Overrules the probes with the format of this id, or with `None` lets them decide again. Nodes that are
    /// open already keep their format, and have to be opened anew.
    pub fn open_as(&self, selector: Selector, id: Option<&str>) -> Result<()> {
        let known = |id| match self.layouts().named(id) {
            Some(layout) => Ok(layout.format_id().into()),
            None => self.registry().format(id).map(|format| format.id.into()),
        };
        let id = id.map(known).transpose()?;
        if let Selector::Address(address) = &selector {
            match self.top_of(address.as_str()).as_ref().map(Node::path) {
                Ok(Some(path)) => self.forget(path),
                Ok(None) => {
                    *self.0.demo.lock() = None;
                    self.0.reloads.fetch_add(1, Ordering::SeqCst);
                }
                Err(_) => {}
            }
        }
        let mut chosen = self.0.chosen.write();
        chosen.retain(|(known, _)| *known != selector);
        chosen.extend(id.map(|id| (selector, id)));
        Ok(())
    }
}

impl Node {
    /// The id of the format that the user has chosen for it.
    pub fn chosen_format(&self) -> Option<SmolStr> {
        let selects = |selector: &Selector| match selector {
            Selector::Address(address) => address == self.address(),
            Selector::Name(name) => name.eq_ignore_ascii_case(self.name()),
        };
        let chosen = self.library().0.chosen.read();
        chosen.iter().rfind(|(selector, _)| selects(selector)).map(|(_, id)| id.clone())
    }
}
