//! What many formats need, written once.

pub mod blocks;
pub mod collage;
pub mod loose;
pub mod rebuild;
mod resolver;
mod scene;
pub mod sharing;
pub mod text;
mod tree;

pub use resolver::{Lookup, Resolver, outwards};
pub use scene::{MissingPart, SceneBuilder, SharedPart};
pub use tree::{Tree, make_names_distinct};
