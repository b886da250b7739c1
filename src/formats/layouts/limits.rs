//! What a layout may ask for. Layouts come from strangers too, so each way to go on for ever has an end.

use crate::bytes::limits::Limit;

const fn limit(code: &'static str, name: &'static str, max: u64) -> Limit {
    Limit { code, name, max }
}

pub const TEXT_BYTES: Limit = limit("limit.layout.text", "bytes in one layout", 2 << 20);
pub const YAML_VALUES: Limit =
    limit("limit.layout.values", "values in one layout, with its aliases written out", 200_000);
pub const YAML_DEPTH: Limit = limit("limit.layout.yaml_depth", "levels of YAML", 64);
pub const FILES: Limit = limit("limit.layout.files", "files that one layout imports or extends", 64);
pub const EXPRESSION_DEPTH: Limit = limit("limit.layout.expression", "levels in one expression", 96);
/// Reading and evaluating recurse, and a thread has 2 MiB of stack.
pub const DEPTH: Limit = limit("limit.layout.depth", "types and expressions inside each other", 256);
pub const EMPTY_ELEMENTS: Limit =
    limit("limit.layout.empty_elements", "elements of one repeat that take no bytes", 65_536);
pub const ELEMENTS: Limit = limit("limit.layout.elements", "elements that differ in size", 16_000_000);
pub const HELD_FIELDS: Limit = limit("limit.layout.held", "fields held in memory at once", 2_000_000);
/// Text and lists that expressions make, and text that is read.
pub const MADE_BYTES: Limit = limit("limit.layout.made", "bytes of text and lists held at once", 128 << 20);
pub const PLACED_FIELDS: Limit =
    limit("limit.layout.placed", "instances and processed fields that lie apart from their type", 250_000);
pub const SEARCHED_FIELDS: Limit =
    limit("limit.layout.searched", "fields of one asset that `field` searches", 4_000_000);
pub const REFINED_FIELDS: Limit =
    limit("limit.layout.refined", "fields of one asset that a layout refines", 100_000);
pub const CORNERS: Limit = limit("limit.layout.corners", "corners or points in one asset", 1_500_000);
pub const FRAMES: Limit = limit("limit.layout.frames", "frames in one picture", 65_536);
pub const CELLS: Limit = limit("limit.layout.cells", "cells in one table", 4_000_000);

/// The work that reading `bytes` may take. A step is one field or one operator.
pub fn steps(bytes: u64) -> Limit {
    let max = bytes.saturating_mul(32).saturating_add(4_000_000).min(1_000_000_000);
    limit("limit.layout.steps", "steps in reading this file", max)
}

/// A file is only sampled to see whether a layout is meant for it.
pub const MATCH_STEPS: Limit = limit("limit.layout.steps", "steps in recognising a file", 20_000);

/// Instances can lead to the same bytes again and again, so a walk through all of them is bounded.
pub fn walk(bytes: u64) -> Limit {
    let max = bytes.saturating_mul(16).saturating_add(4_000_000);
    limit("limit.layout.walk", "bytes that a walk reaches through instances", max)
}
