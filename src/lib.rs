//! A viewer for old game archives that links every pixel, triangle and sample to its bytes.
#![allow(dead_code, unused_imports)]

mod asset;
mod bytes;
mod cli;
mod codec;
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

pub use cli::run;
