//! The media that games came on. A platform opens any game's disc or ROM, and knows no game.

pub mod cd;
pub mod cdi;
mod cic;
mod disc;
mod gamecube;
pub mod n64;

use super::Confidence::{Certain, Likely};
use super::Registry;

pub fn register(registry: &mut Registry) {
    cdi::register(registry);
    registry.add("disc", "CD or DVD image", disc::probe).described_in("cd-i.md").mark_release();
    registry
        .add_with("gamecube", "GameCube disc image", Certain, gamecube::probe)
        .described_in("chum-world.md")
        .mark_release();
    registry
        .add_with("n64", "Nintendo 64 ROM", Likely, n64::probe)
        .described_in("pilotwings64.md")
        .mark_release();
}
