//! The codes of the scheme used from 1993 on. Counts are stored negated.

use super::{Action, Code};

/// Codes from here up end a complete stream, and do nothing before that.
pub const END_CODES: u8 = 0xE0;

#[inline]
pub fn code(control: usize, next: usize) -> Code {
    let (n, flag) = (control & 31, control >> 5 & 1);
    match control {
        0x00..0x40 => Code(1, 31 - n, Action::Literals),
        0x40..0x80 => Code(2, 35 - n, Action::Repeat { distance: 256 * flag + next }),
        0x80..0xC0 => Code(2, 4 * (32 - n) + 2 * flag, Action::Repeat { distance: 2 * next }),
        0xC0..0xE0 => Code(4, 4 * (32 - n + 32 * next), Action::Fill),
        _ => Code(1, 0, Action::Literals),
    }
}
