//! The decoders of files that are shown as scenes. They parse with `graphics` and `gameplay`, and assemble
//! with `scenes`.

pub mod gameplay;
pub mod land;
pub mod models;
