//! `UVSY`: the scale of the terrain, and how many assets of each type the tools counted.

use crate::asset::Asset;
use crate::bytes::cache::Weigh;
use crate::bytes::{Reader, Result};
use crate::formats::Context;
use crate::formats::games::pilotwings::game::{Game, Handle, Parse, Subject};

const COUNTED: [&str; 14] = [
    "UVMD",
    "UVCT",
    "UVTX",
    "UVEN",
    "UVLT",
    "UVTR",
    "UVSQ",
    "UVLV",
    "UVAN",
    "UVFT",
    "UVBT",
    "user_files",
    "UVSX",
    "UVTP",
];

pub struct System {
    pub terrain_divisor: f32,
    pub version: u16,
    pub counts: [u16; COUNTED.len()],
}

impl Parse for System {
    const TYPE: [u8; 4] = *b"UVSY";

    fn parse(r: &mut Reader, own: &Handle, _: &Game) -> Result<Self> {
        own.stored.read_main(r, |r| {
            let terrain_divisor = r.f32(("terrain_divisor", "Terrain vertex units in one world unit."))?;
            if !(terrain_divisor.is_normal() && (f32::from(i16::MIN) / terrain_divisor).is_finite()) {
                return Err(r.damaged(
                    "pw64.terrain.divisor",
                    format!("terrain cannot be divided by {terrain_divisor}"),
                ));
            }
            let version = r.u16("version")?;
            let counts =
                r.tuple::<u16, _>(("counts", "Not to be trusted: retail has 0 for UVBT and UVSX."), COUNTED)?;
            r.u16("unknown_0x22")?;
            Ok(Self { terrain_divisor, version, counts })
        })
    }
}

impl Weigh for System {}

pub fn decode(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    cx.fact("Database version", subject.parse::<System>(r)?.version);
    Ok(Asset::None)
}
