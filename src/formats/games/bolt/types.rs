//! The numbers of the member types, and their names.

use std::borrow::Cow;

pub const SOUND: u8 = 7;
pub const PICTURE: u8 = 8;
pub const PALETTE: u8 = 10;
pub const SOUND_MAP: u8 = 19;
pub const PLANE: u8 = 26;
pub const SPRITES: u8 = 27;
pub const COLOURS: u8 = 28;
pub const LOOKS: u8 = 30;
pub const BUTTONS: u8 = 31;
pub const SCENE: u8 = 32;
pub const CYCLES: u8 = 11;
pub const CYCLE: u8 = 12;
pub const RECTANGLES: u8 = 14;
pub const VIEWPORT: u8 = 15;

pub fn type_name(kind: u8) -> Cow<'static, str> {
    Cow::Borrowed(match kind {
        0 => "bytes",
        1 => "u8-list",
        2 => "i16-list",
        3 => "u16-list",
        4 => "u32-list",
        6 => "references",
        SOUND => "sound",
        PICTURE => "picture",
        PALETTE => "palette",
        CYCLES => "colour-cycles",
        CYCLE => "colour-cycle",
        RECTANGLES => "rectangles",
        VIEWPORT => "viewport",
        16 => "viewport-list",
        17 => "font",
        18 => "font-settings",
        SOUND_MAP => "sound-map",
        24 => "rectangle",
        PLANE => "plane",
        SPRITES => "sprites",
        COLOURS => "colours",
        29 => "palette-changes",
        LOOKS => "button-looks",
        BUTTONS => "buttons",
        SCENE => "scene",
        33 => "main-menu",
        34 => "file-menu",
        37 => "pop-up",
        38 => "pop-up-list",
        40 => "hub",
        41 => "hub-item",
        44 => "sliding-puzzle",
        45 | 46 => "action-puzzle",
        48 | 49 => "word-puzzle",
        51 => "tangram-puzzle",
        52 | 53 => "synchronisation-puzzle",
        54..=56 => "memory-puzzle",
        58 => "colour-puzzle",
        59..=63 => "potion-puzzle",
        _ => return format!("type-{kind}").into(),
    })
}
