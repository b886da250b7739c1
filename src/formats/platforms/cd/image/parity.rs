//! The error correction code of a sector, as ECMA-130 defines it in its annex A.

use crate::formats::platforms::cd::sector::{RAW_BYTES, SYNC};

/// What P covers: the header and all that follows it. Q covers P too.
const P_COVERS: usize = 2064;
const Q_COVERS: usize = P_COVERS + 2 * P_VECTORS;
const P_VECTORS: usize = 86;
const Q_VECTORS: usize = 52;

/// Multiplies by the primitive element of the code's field.
const fn times_alpha(value: u8) -> u8 {
    value << 1 ^ if value & 0x80 == 0 { 0 } else { 0x1D }
}

const OVER_ALPHA_PLUS_ONE: [u8; 256] = {
    let (mut table, mut value) = ([0; 256], 0);
    while value < 256 {
        table[(times_alpha(value as u8) ^ value as u8) as usize] = value as u8;
        value += 1;
    }
    table
};

/// Fills in the last 276 bytes. In Mode 2, the header must be zero while this runs.
pub fn write(sector: &mut [u8; RAW_BYTES]) {
    let sector = &mut sector[SYNC.len()..];
    write_vectors(sector, P_COVERS, P_VECTORS, |vector, step| vector + step * P_VECTORS);
    // Q runs diagonally through the same rows, over the even and the odd bytes separately.
    write_vectors(sector, Q_COVERS, Q_VECTORS, |vector, step| {
        (vector / 2 * P_VECTORS + vector % 2 + step * (P_VECTORS + 2)) % Q_COVERS
    });
}

/// Each vector gets the two bytes that make both its plain and its weighted sum zero.
fn write_vectors(
    sector: &mut [u8],
    covered: usize,
    vectors: usize,
    position: impl Fn(usize, usize) -> usize,
) {
    for vector in 0..vectors {
        let bytes = (0..covered / vectors).map(|step| sector[position(vector, step)]);
        let (plain, weighted) =
            bytes.fold((0, 0), |(plain, weighted), byte| (plain ^ byte, times_alpha(weighted ^ byte)));
        let first = OVER_ALPHA_PLUS_ONE[usize::from(times_alpha(weighted) ^ plain)];
        (sector[covered + vector], sector[covered + vectors + vector]) = (first, first ^ plain);
    }
}
