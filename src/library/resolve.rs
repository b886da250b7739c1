//! From the text of an address to its node.

use std::path::{MAIN_SEPARATOR_STR, Path, is_separator};

use super::node::State;
use super::spelling::{address_of_path, as_stored, split_on_disk};
use super::{DEMO, Library, Node, demo};
use crate::bytes::{Error, Fragment, Result};

impl Library {
    /// The node at `address` and the address's `#` part. A name that holds `#` wins over a `#` part.
    pub fn resolve(&self, address: &str) -> Result<(Node, Option<Fragment>)> {
        match (self.node(address), address.rsplit_once('#')) {
            (Err(_), Some((path, fragment))) if !fragment.contains(is_separator) => {
                Ok((self.node(path)?, (!fragment.is_empty()).then(|| Fragment::parse(fragment))))
            }
            (node, _) => Ok((node?, None)),
        }
    }

    /// The node at an address that has no `#` part.
    pub fn node(&self, address: &str) -> Result<Node> {
        let (mut node, rest) = self.split_top(address)?;
        for name in rest.split(is_separator).filter(|name| !name.is_empty()) {
            let missing =
                || Error::usage(format!("cannot open {address}: {} holds no {name:?}", node.address()));
            // Bytes can be opened even in an archive that cannot be listed.
            node = match node.child(name) {
                Ok(Some(child)) => child,
                unlisted => {
                    node.open_named_bytes(name)?.ok_or_else(|| unlisted.err().unwrap_or_else(missing))?
                }
            };
        }
        Ok(node)
    }

    /// The file, folder or demo collection that `address` lies in. No file is read.
    pub fn top_of(&self, address: &str) -> Result<Node> {
        let without_fragment = address.rsplit_once('#').filter(|_| !Path::new(address).exists());
        let (mut top, rest) = self.split_top(without_fragment.map_or(address, |(path, _)| path))?;
        let mut names = rest.split(is_separator).filter(|name| !name.is_empty());
        // A name that is not UTF-8 is spelt with escapes, and is found only through its folder.
        while top.path().is_some_and(Path::is_dir)
            && let Some(name) = names.next()
        {
            let missing = || Error::usage(format!("cannot open {address}: no such file or folder"));
            top = top.child(name)?.ok_or_else(missing)?;
        }
        Ok(top)
    }

    fn split_top<'a>(&self, address: &'a str) -> Result<(Node, &'a str)> {
        let Some(rest) = address.strip_prefix(DEMO) else {
            let missing = || Error::usage(format!("cannot open {address}: no such file or folder"));
            let (path, rest) = split_on_disk(address).ok_or_else(missing)?;
            return Ok((self.disk_node(path), rest));
        };
        let state =
            self.0.demo.lock().get_or_insert_with(|| State::new(demo::entry(&self.0.cache), None)).clone();
        Ok((Node::top(self, self.own(state), DEMO.into()), rest))
    }

    pub(super) fn disk_node(&self, path: &Path) -> Node {
        let address = address_of_path(&as_stored(path));
        // The system's file dialogs take only its own separator.
        let path = address.replace('/', MAIN_SEPARATOR_STR);
        Node::top(self, self.disk_state(Path::new(&path)), address.into())
    }
}
