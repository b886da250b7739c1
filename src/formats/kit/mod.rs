//! What many formats need, written once.

pub mod blocks;
pub mod text;
mod tree;

pub use tree::{Tree, make_names_distinct};
