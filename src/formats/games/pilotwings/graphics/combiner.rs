//! The 64-bit command that sets the console's colour combiner.
//!
//! The fields are those of `gDPSetCombineLERP` in the SDK's `gbi.h`.

use crate::asset::scene::{Cycle, Input, Operand};

/// Each operand's name, lowest bit and width: `a` to `d` of the colour, then of the alpha, for each cycle.
#[rustfmt::skip]
pub const OPERANDS: &[(&str, u32, u32); 16] = &[
    ("colour_1_a", 52, 4), ("colour_1_b", 28, 4), ("colour_1_c", 47, 5), ("colour_1_d", 15, 3),
    ("alpha_1_a", 44, 3), ("alpha_1_b", 12, 3), ("alpha_1_c", 41, 3), ("alpha_1_d", 9, 3),
    ("colour_2_a", 37, 4), ("colour_2_b", 24, 4), ("colour_2_c", 32, 5), ("colour_2_d", 6, 3),
    ("alpha_2_a", 21, 3), ("alpha_2_b", 3, 3), ("alpha_2_c", 18, 3), ("alpha_2_d", 0, 3),
];

/// `tiles` says which of a material's textures the hardware's first and next tile are.
pub fn cycles(word: u64, is_one_cycle: bool, [first, next]: [Input; 2]) -> [Cycle; 2] {
    let codes = OPERANDS.map(|(_, shift, width)| (word >> shift & ((1 << width) - 1)) as usize);
    let (one, two) = codes.split_at(8);
    if is_one_cycle {
        [Cycle::passing(Input::Zero, Input::Zero), cycle(two, [first, next])]
    } else {
        // The texture unit runs one step ahead, so the second cycle sees the two tiles exchanged. Retail
        // texture 245 needs this to multiply its two images, and noclip.website does the same.
        [cycle(one, [first, next]), cycle(two, [next, first])]
    }
}

/// The mip fraction counts as zero, since the graphics adapter blends between levels itself. So do the
/// inputs for noise, chroma keys and YUV, which the game never sets up.
fn cycle(codes: &[usize], [first, next]: [Input; 2]) -> Cycle {
    const ONE: usize = 6;
    const FIRST_ALPHA: usize = 7;
    let inputs = [Input::Previous, first, next, Input::Primitive, Input::Vertex, Input::Environment];
    let plain = |code: usize| inputs.get(code).map_or(Operand::ZERO, |input| Operand::Colour(*input));
    let or_one = |code: usize| if code == ONE { Operand::Colour(Input::One) } else { plain(code) };
    let or_alpha = |code: usize| match code.checked_sub(FIRST_ALPHA).and_then(|index| inputs.get(index)) {
        Some(input) => Operand::Alpha(*input),
        None => plain(code),
    };
    let alpha_factor = if codes[6] == 0 { Operand::ZERO } else { plain(codes[6]) };
    Cycle {
        colour: [or_one(codes[0]), plain(codes[1]), or_alpha(codes[2]), or_one(codes[3])],
        alpha: [or_one(codes[4]), or_one(codes[5]), alpha_factor, or_one(codes[7])],
    }
}
