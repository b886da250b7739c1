//! The codes of the scheme used before 1993, as BOLTextract reads them.

use super::Action::{Fill, Literals, Mirror, Repeat, Zeros};
use super::Code;

#[inline]
pub fn code(control: usize, a: usize, b: usize) -> Code {
    let low = control & 15;
    let near = (low << 2) + (a >> 6) + 1;
    let far = (low << 6) + (a >> 2) + 1;
    let long = 256 * (a & 3) + b + 4;
    match control >> 4 {
        0x0 | 0x1 => Code(1, control + 1, Literals),
        0x2 => Code(1, low + 1, Zeros),
        0x3 => Code(2, low + 3, Fill),
        0x4..=0x7 => Code(1, (control & 7) + 2, Repeat { distance: (control >> 3 & 7) + 1 }),
        0x8 => Code(2, (a & 63) + 3, Repeat { distance: near }),
        0x9 => Code(2, (a & 3) + 3, Repeat { distance: far }),
        0xA => Code(3, 256 * a + b, Repeat { distance: low + 1 }),
        0xB => Code(3, long, Repeat { distance: far }),
        0xC | 0xD => Code(1, (control & 3) + 2, Mirror { distance: (control >> 2 & 7) + 1 }),
        0xE => Code(2, (a & 63) + 3, Mirror { distance: near }),
        _ => Code(3, long, Mirror { distance: far }),
    }
}
