//! What an owner's sprites can tell about the guesses.

use super::chunks::Chunks;
use super::frames::rows::{number, rows};
use super::frames::runs::{Opcodes, RunType};
use crate::formats::{Cases, Decoded, Guess};

const TERRAIN: i128 = 2;
const MASK: i128 = 3;

pub static GUESSES: &[Guess] = &[
    Guess {
        code: "tgr.opcode.run",
        claim: "Rows with opcodes F8 to FB add up if those are player runs, as by default",
        test: |it| disputed_rows(it, RunType::PlayerRun),
    },
    Guess {
        code: "tgr.opcode.alpha",
        claim: "Rows with opcodes F8 to FB add up if those are player alpha, the rival reading",
        test: |it| disputed_rows(it, RunType::PlayerAlpha),
    },
    Guess {
        code: "tgr.flags.translucent",
        claim: "A sprite with flag 0x40 has runs with alpha",
        test: |it| {
            it.of_type("TGR")?.integer("header.flags.translucent").filter(|flag| *flag == 1)?;
            let (opcodes, mut has_alpha) = (opcodes(it, RunType::PlayerRun)?, false);
            each_row(it, |runs, _| {
                use RunType::{AlphaFill, AlphaPixel, PlayerAlpha};
                has_alpha |= opcodes
                    .runs(runs)
                    .any(|run| matches!(run.run_type, AlphaFill | AlphaPixel | PlayerAlpha));
            })?;
            Some(has_alpha.into())
        },
    },
    Guess {
        code: "tgr.pixel_format",
        claim: "pixel_format is 0x1A at 8 bits, and 2 or 0 at 16",
        test: |it| Some(matches!(by_depth(it, "header.pixel_format")?, (8, 0x1A) | (16, 0 | 2)).into()),
    },
    Guess {
        code: "tgr.offset_flag",
        claim: "offset_flag is 1 at 8 bits, and 0 at 16",
        test: |it| Some(matches!(by_depth(it, "header.offset_flag")?, (8, 1) | (16, 0)).into()),
    },
    Guess {
        code: "tgr.source_size",
        claim: "The canvas, put at source_origin, lies within source_size",
        test: |it| {
            // Modders' tools leave the size at 0.
            let [width, height] =
                it.of_type("TGR")?.numbers("header.source_size").filter(|it| *it != [0.0; 2])?;
            let [x, y] = it.numbers("header.source_origin")?;
            let (across, down) = (it.integer("header.width")? as f32, it.integer("header.height")? as f32);
            Some((x + across <= width && y + down <= height).into())
        },
    },
    Guess {
        code: "tgr.hotspot.signed",
        claim: "A hotspot coordinate with its top bit set lies between -1024 and -1",
        test: |it| {
            let hotspot = it.of_type("TGR")?.numbers::<2>("header.hotspot")?;
            Some(hotspot.into_iter().filter(|it| *it < 0.0).map(|it| it >= -1024.0).collect())
        },
    },
    Guess {
        code: "tgr.tile.size",
        claim: "A terrain tile has exactly 2048 bytes",
        test: |it| frame_sizes(it, TERRAIN, 2048),
    },
    Guess {
        code: "tgr.mask.size",
        claim: "An alpha mask has exactly 512 bytes",
        test: |it| frame_sizes(it, MASK, 512),
    },
];

fn by_depth(sprite: &Decoded, path: &str) -> Option<(i128, i128)> {
    sprite.of_type("TGR")?.integer("header.bit_depth").zip(sprite.integer(path))
}

fn opcodes(sprite: &Decoded, disputed: RunType) -> Option<Opcodes> {
    let colour_len = if sprite.of_type("TGR")?.integer("header.bit_depth")? == 8 { 1 } else { 2 };
    Some(Opcodes::new(colour_len, disputed))
}

/// Visits each row's runs, and the number of pixels that it states.
fn each_row(sprite: &Decoded, mut visit: impl FnMut(&[u8], usize)) -> Option<()> {
    for frame in sprite.field("frames")?.children().iter() {
        let parts = frame.children();
        let Some(stored) = parts.position("rows").and_then(|index| parts.get(index)) else { continue };
        let bytes = stored.span.read().ok()?;
        for row in rows(&bytes) {
            visit(&bytes[row.runs], number(&bytes[row.lead_bytes.end..])?.0);
        }
    }
    Some(())
}

fn disputed_rows(sprite: &Decoded, reading: RunType) -> Option<Cases> {
    let (opcodes, mut cases) = (opcodes(sprite, reading)?, Cases::default());
    each_row(sprite, |bytes, pixel_count| {
        let mut runs = opcodes.runs(bytes);
        let is_disputed = |opcode: &u8| Opcodes::DISPUTED.contains(opcode);
        let whole_ones = runs.by_ref().filter(|run| is_disputed(&run.opcode())).count();
        if whole_ones > 0 || runs.rest.first().is_some_and(is_disputed) {
            cases += (runs.rest.is_empty() && runs.x == pixel_count).into();
        }
    })?;
    Some(cases)
}

fn frame_sizes(sprite: &Decoded, file_type: i128, size: usize) -> Option<Cases> {
    sprite.of_type("TGR")?.integer("header.file_type").filter(|it| *it == file_type)?;
    let chunks = Chunks::walk(&sprite.place.bytes()?.all().read().ok()?);
    Some(chunks.tagged(b"FRAM").filter(|(_, it)| it.size > 0).map(|(_, it)| it.size == size).collect())
}
