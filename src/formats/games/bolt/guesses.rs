//! What an owner's libraries can tell about the guesses.

use super::Library;
use super::survey::{Finding, Survey};
use super::types::{PALETTE, PICTURE, SOUND, SOUND_MAP};
use crate::formats::{Cases, Decoded, Guess};

pub static GUESSES: &[Guess] = &[
    Guess {
        code: "bolt.compression",
        claim: "A compressed member unpacks to exactly its size, and ends where its codes do",
        test: |it| members(it, |_, finding| Some(finding.stream?.is_ok())),
    },
    Guess {
        code: "bolt.picture",
        claim: "A picture fits one of the known codings",
        test: |it| fitting(it, |kind| kind == PICTURE),
    },
    Guess {
        code: "bolt.palette",
        claim: "A palette fits one of the known layouts",
        test: |it| fitting(it, |kind| kind == PALETTE),
    },
    Guess {
        code: "bolt.sound",
        claim: "A sound has ADPCM groups that start within 64 bytes",
        test: |it| fitting(it, |kind| matches!(kind, SOUND | SOUND_MAP)),
    },
    Guess {
        code: "bolt.records",
        claim: "Scenes, buttons and other records fit the layouts of the PC port",
        // Types 1 to 4 are lists of plain numbers, which nearly any bytes fit.
        test: |it| fitting(it, |kind| !matches!(kind, 1..=4 | PICTURE | PALETTE | SOUND | SOUND_MAP)),
    },
];

/// The test is given each member's type.
fn members(library: &Decoded, test: impl Fn(u8, &Finding) -> Option<bool>) -> Option<Cases> {
    let index = library.place.content::<Library>()?.index().ok()?;
    let survey = Survey::of(&index, library.progress).ok()?;
    Some(survey.by_member(&index).filter_map(|(member, finding)| test(member.record.kind, finding)).collect())
}

fn fitting(library: &Decoded, is_wanted: fn(u8) -> bool) -> Option<Cases> {
    members(library, |kind, finding| Some(finding.layout.filter(|_| is_wanted(kind))?.is_ok()))
}
