//! Archives of Kalisto's TotemTech engine, known from the Chum World editor.
//!
//! `archive` and `loose` find records, `records` reads their payloads, and `show` makes assets of those.
//!
//! Sources:
//! - Jellonator's Chum World editor: <https://github.com/Jellonator/chum-world>
//! - Jellonator's viewer for noclip.website: <https://github.com/Jellonator/noclip.website>

mod archive;
mod catalog;
mod guesses;
mod loose;
mod name_table;
mod names;
mod record;
mod records;
mod repack;
mod scope;
mod show;
#[cfg(test)]
mod tests;
mod types;

use crate::formats::Confidence::Likely;
use crate::formats::{Guesses, Registry};

pub fn register(registry: &mut Registry) {
    registry.add("chum-record", "Chum World record", loose::probe).described_in("chum-world.md");
    registry
        .add_with("chum-names", "Chum World name file", Likely, archive::probe_names)
        .described_in("chum-world.md")
        .mark_release();
    registry.add("chum", "Chum World archive", archive::probe).described_in("chum-world.md").mark_release();
    registry.extend(Guesses(guesses::GUESSES));
}
