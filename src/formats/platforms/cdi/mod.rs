//! The files of Philips CD-i discs, as the Green Book defines them, and OS-9's modules.
//!
//! `real_time` splits a file into streams and records. The other files each read one sort of data.
//!
//! Sources:
//! - vs-sr-dev's measurements of pressed discs: <https://github.com/vs-sr-dev/cdi-platformnotes-doc>
//! - Roy Smeding's cditools: <https://github.com/roysmeding/cditools>

pub mod colours;
mod iff;
mod os9;
pub mod real_time;
pub mod sound;

use crate::formats::Confidence::{Certain, Likely};
use crate::formats::{Registry, Signature};

pub fn register(registry: &mut Registry) {
    registry.add_with("cdi-adpcm", "CD-i sound groups", Likely, sound::probe).described_in("cd-i.md");
    registry.add_with("cdi-palette", "CD-i palette", Likely, colours::probe).described_in("cd-i.md");
    registry
        .add_with("cdi-rl7", "CD-i RL7 picture", Likely, real_time::picture::probe)
        .described_in("cd-i.md");
    registry.add_with("cdi-iff", "CD-i IFF picture or sound", Certain, iff::probe).described_in("cd-i.md");
    registry.add_with("os9", "OS-9 module", Certain, os9::probe).described_in("cd-i.md");
    registry.extend(Signature { magic: os9::SYNC, len: |head, _| os9::module_len(head) });
}
