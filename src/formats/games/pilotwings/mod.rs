//! Pilotwings 64: its ROM, its file system, and files extracted from either.
//!
//! `container` finds and unwraps the files, `graphics` and `gameplay` parse them, and `scenes` assembles
//! scenes from them. `life` is what the game's code adds to those. `types` ties each file type to its
//! decoder, and `game` resolves references.
//!
//! Sources:
//! - The game's decompiled code, which outranks the others: <https://github.com/gcsmith/Pilotwings64Decomp>
//! - noclip.website, for drawing: <https://github.com/magcius/noclip.website>
//! - queueRAM's tools, for the file system: <https://github.com/queueRAM/pilotwings_64>
//! - roto-n64's research, for missions: <https://github.com/roto-n64/pw64>

mod audit;
mod container;
mod game;
mod gameplay;
mod graphics;
mod guesses;
mod life;
mod nodes;
mod retail;
mod reuse;
mod scenes;
#[cfg(test)]
mod tests;
mod types;
mod views;

use crate::formats::Confidence::Certain;
use crate::formats::{Guesses, Registry};

pub fn register(registry: &mut Registry) {
    registry
        .add_with("pilotwings", "Pilotwings 64 ROM", Certain, container::rom::probe)
        .described_in("pilotwings64.md")
        .mark_release();
    registry
        .add_with("pilotwings-file", "Pilotwings 64 file", Certain, container::loose::probe)
        .described_in("pilotwings64.md");
    registry.extend(Guesses(guesses::GUESSES));
}
