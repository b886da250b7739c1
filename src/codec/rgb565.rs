//! 16-bit colour.

use crate::asset::Rgba;

/// Widens 5 bits by rounding, as the public decoder does. Repeating the high bits gives other values.
#[inline]
pub fn from_five_bits(value: u16) -> u16 {
    (value * 527 + 23) >> 6
}

/// Stays in 16 bits until the end, which lets the compiler convert eight pixels at a time.
#[inline]
pub fn rgb565(stored: u16) -> Rgba {
    let green = ((stored >> 5 & 63) * 259 + 33) >> 6;
    let red_green = from_five_bits(stored >> 11) | green << 8;
    let blue_alpha = from_five_bits(stored & 31) | 0xFF00;
    (u32::from(red_green) | u32::from(blue_alpha) << 16).to_le_bytes()
}
