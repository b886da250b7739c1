//! Questions about many assets at once, answered through the shared field model.
//!
//! Long work takes a [`Progress`](crate::jobs::Progress) and hands each result to a sink as it is found.

pub mod diff;
pub mod find;
pub mod map;
pub mod notes;
pub mod query;
pub mod report;
pub mod runs;
pub mod scan;
pub mod starter;
mod survey;
#[cfg(test)]
mod toy;
pub mod view_as;

pub use survey::{Sink, Skipped};
