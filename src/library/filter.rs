//! Choosing nodes by kind, type and name.

use globset::{GlobBuilder, GlobMatcher};

use super::Node;
use crate::asset::Kind;
use crate::bytes::{Error, Result};

/// Letter case is ignored. An empty list lets everything through.
#[derive(Clone, Default)]
pub struct Filter {
    kinds: Vec<Kind>,
    types: Vec<String>,
    globs: Vec<GlobMatcher>,
}

impl Filter {
    pub fn new(kinds: Vec<Kind>, types: Vec<String>, globs: &[String]) -> Result<Self> {
        let compile = |glob: &String| {
            let glob = GlobBuilder::new(glob).case_insensitive(true).build().map_err(Error::usage)?;
            Ok(glob.compile_matcher())
        };
        Ok(Self { kinds, types, globs: globs.iter().map(compile).collect::<Result<_>>()? })
    }

    pub fn is_empty(&self) -> bool {
        self.kinds.is_empty() && self.types.is_empty() && self.globs.is_empty()
    }

    /// A glob may match the node's caption, or its address from any segment on.
    pub fn admits(&self, node: &Node) -> bool {
        let address = node.address().as_str();
        let tails = address.match_indices(std::path::is_separator).map(|(at, _)| &address[at + 1..]);
        let mut texts = tails.chain([address]).chain(node.caption());
        (self.globs.is_empty() || texts.any(|text| self.globs.iter().any(|glob| glob.is_match(text))))
            && (self.kinds.is_empty() || self.kinds.contains(&node.kind()))
            && (self.types.is_empty()
                || self.types.iter().any(|name| name.eq_ignore_ascii_case(node.type_name())))
    }
}
