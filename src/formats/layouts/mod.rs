//! Formats that are described in a text file, in the language of [Kaitai Struct](https://kaitai.io).
//!
//! `yaml` and `syntax` read the text, `compile` checks it and makes a `program`, and `run` interprets that.
//! `fields`, `files` and `assets` turn what it reads into what every format gives. `set` says which layout
//! reads which node. docs/layouts.md describes the language as users meet it.

mod assets;
mod compile;
mod content;
mod cursor;
mod datum;
mod encoding;
mod fault;
mod fields;
mod files;
mod layout;
mod limits;
mod program;
mod refine;
mod run;
mod set;
mod sources;
mod survey;
mod syntax;
#[cfg(test)]
mod tests;
mod view;
mod yaml;

pub use fault::Fault;
pub use layout::{Layout, Loader};
pub use set::{Applied, Layouts, Standing};
#[cfg(feature = "window")]
pub use sources::SHIPPED;
pub use sources::read_text;
