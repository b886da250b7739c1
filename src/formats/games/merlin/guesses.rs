//! What an owner's disc can tell about the guesses.

use super::survey::{Findings, Survey};
use super::toc::Toc;
use crate::bytes::Endian;
use crate::formats::{Cases, Decoded, Guess};

pub static GUESSES: &[Guess] = &[
    Guess {
        code: "merlin.toc.entries",
        claim: "An entry of the index, read as big-endian, lands on a descriptor",
        test: |it| {
            let toc = it.place.content::<Toc>()?.in_order(it.place, Endian::Big).ok()?;
            let can_be_read = |file: usize| toc.files.get(file).is_some_and(|named| named.file.is_some());
            let entries = toc.index.entries.iter().zip(&toc.landings);
            Some(entries.filter(|(entry, _)| can_be_read(entry.file)).map(|(_, lands)| *lands).collect())
        },
    },
    Guess {
        code: "merlin.descriptor",
        claim: "An animation's descriptor fits the inferred layout",
        test: |it| animations(it, Findings::has_descriptor),
    },
    Guess {
        code: "merlin.video.rl7",
        claim: "Over 90% of the lines of an animation's video are valid RL7",
        test: |it| animations(it, Findings::is_rl7),
    },
    Guess {
        code: "merlin.video.framing",
        claim: "A known framing accounts for an animation's whole video",
        test: |it| animations(it, Findings::has_framing),
    },
    Guess {
        code: "merlin.frame_count",
        claim: "Opcode 1 of an animation's descriptor is its number of frames",
        test: |it| animations(it, Findings::states_frames),
    },
    Guess {
        code: "merlin.background",
        claim: "An animation's channel 16 is a screen",
        test: |it| animations(it, Findings::has_screen),
    },
];

fn animations(survey: &Decoded, test: fn(&Findings) -> Option<bool>) -> Option<Cases> {
    let findings = survey.place.content::<Survey>()?.findings(survey.place, survey.progress).ok()?;
    Some(findings.iter().filter_map(|(_, it)| test(it)).collect())
}
