//! Where the files are and how they are wrapped.

pub mod form;
pub mod loose;
mod relayout;
pub mod repack;
pub mod rom;
pub mod system;
pub mod table;
