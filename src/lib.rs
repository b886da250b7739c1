//! A viewer for old game archives that links every pixel, triangle and sample to its bytes.
//!
//! As a library, start at [`open`].

// Much of the model exists for the window alone.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]

mod api;
mod asset;
mod bytes;
mod cli;
mod codec;
mod edit;
mod export;
mod formats;
#[cfg(any(test, feature = "internals"))]
#[doc(hidden)]
pub mod internals;
mod jobs;
mod library;
#[cfg(feature = "window")]
mod render;
#[cfg(test)]
mod testing;
#[cfg(feature = "window")]
mod ui;
mod workbench;

pub use api::{Decoded, Field, Image, Node, Trace, open};
pub use asset::Kind;
pub use bytes::{Error, Severity};
pub use cli::run;
pub use export::layers::LayerRanges;
pub use library::Element;
