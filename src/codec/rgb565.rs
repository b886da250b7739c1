//! 16-bit colour.

use crate::asset::Rgba;

/// Widens 5 bits by rounding, as the public decoder does. Repeating the high bits gives other values.
#[inline]
pub fn from_five_bits(value: u16) -> u16 {
    (value * 527 + 23) >> 6
}

#[inline]
pub fn rgb565(stored: u16) -> Rgba {
    let green = ((stored >> 5 & 63) * 259 + 33) >> 6;
    packed([from_five_bits(stored >> 11), green, from_five_bits(stored & 31), 255])
}

/// The `bits` bits above bit `shift`, repeated to fill a byte.
#[inline]
pub fn widen(word: u16, shift: u32, bits: u32) -> u16 {
    let top = (word >> shift << (8 - bits)) & 0xFF;
    top | top >> bits | top >> (2 * bits)
}

/// Channels that stay in 16 bits until this last step let the compiler convert eight pixels at a time.
#[inline]
pub fn packed([red, green, blue, alpha]: [u16; 4]) -> Rgba {
    (u32::from(red | green << 8) | u32::from(blue | alpha << 8) << 16).to_le_bytes()
}

/// The nearest value of so many bits to a level of 8 bits.
pub fn narrow(level: u8, bits: u32) -> u16 {
    ((u32::from(level) * ((1 << bits) - 1) + 127) / 255) as u16
}

pub fn to_rgb565([red, green, blue, _]: Rgba) -> u16 {
    narrow(red, 5) << 11 | narrow(green, 6) << 5 | narrow(blue, 5)
}
