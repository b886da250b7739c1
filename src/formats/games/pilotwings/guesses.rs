//! What an owner's ROM can tell about the guesses.

use super::audit;
use super::game::Game;
use super::retail::Release;
use crate::bytes::Severity;
use crate::formats::kit::Resolver;
use crate::formats::{Cases, Decoded, Guess};

/// Texels have as few as 16 levels, and the means may have been taken before they were rounded.
const MEAN_TOLERANCE: f32 = 16.0;

pub static GUESSES: &[Guess] = &[
    Guess {
        code: "pw64.us.table",
        claim: "The US release has its files where others have published that they are",
        test: |it| Some(audited(it, false)),
    },
    Guess {
        code: "pw64.us.assets",
        claim: "Sample assets of the US release hold what others have published",
        test: |it| Some(audited(it, true)),
    },
    Guess {
        code: "pw64.other_releases",
        claim: "Assets of the Japanese and European releases decode without a warning or an error",
        test: |it| {
            // The ROM itself is no asset, and neither is a folder.
            it.place.bytes()?;
            let release = Game(Resolver::around(it.place.outer()?)?).release()?;
            let is_clean = it.problems.iter().all(|problem| problem.severity == Severity::Note);
            (release != Release::America).then(|| is_clean.into())
        },
    },
    Guess {
        code: "pw64.game_code",
        claim: "The header's game code is PW",
        test: |it| {
            let code = it.of_type("Pilotwings 64 ROM")?.field("header.game_code")?;
            Some((code.value.to_string() == "PW").into())
        },
    },
    Guess {
        code: "pw64.texture.means",
        claim: "channel_means is within 16 of a texture's mean colour",
        test: channel_means,
    },
    Guess {
        code: "pw64.texture.surface_type",
        claim: "surface_type is 0, 4 or 32",
        test: |it| Some(matches!(it.of_type("UVTX")?.integer("COMM.surface_type")?, 0 | 4 | 32).into()),
    },
];

/// The audit's verdicts on single assets, whose labels are addresses, or those on the file table.
fn audited(rom: &Decoded, are_assets: bool) -> Cases {
    let labelled = rom.facts.iter().filter_map(|fact| fact.label.strip_prefix(audit::LABEL).zip(fact.passed));
    labelled.filter(|(label, _)| label.contains('/') == are_assets).map(|(_, passed)| passed).collect()
}

fn channel_means(texture: &Decoded) -> Option<Cases> {
    let stated = texture.of_type("UVTX")?.numbers::<4>("COMM.channel_means")?;
    let colour_channels = if texture.integer("COMM.channels")? == 4 { 3 } else { 1 };
    let picture = texture.asset.raster()?.frames.first()?.picture().ok()??;
    let mean = |channel: usize| {
        picture.pixels.iter().map(|pixel| u64::from(pixel[channel])).sum::<u64>() as f32
            / picture.pixels.len() as f32
    };
    Some((0..colour_channels).all(|channel| (mean(channel) - stated[channel]).abs() <= MEAN_TOLERANCE).into())
}
