//! Sound members. Their layout on CD-i is not known, so ADPCM groups are looked for.

use crate::asset::{Asset, Sound};
use crate::bytes::{Naming, Reader, Result};
use crate::codec::cdi::adpcm::{GROUP_BYTES, looks_like_groups};
use crate::codec::cdi::{Adpcm, Packing};
use crate::formats::Context;

const LONGEST_HEADER: usize = 64;
const PC_RATE: u32 = 22_050;

/// Where sound groups start, and whether they keep a sector's 20 spare bytes.
pub fn groups_start(bytes: &[u8]) -> Option<(usize, Packing)> {
    let starts = (0..=LONGEST_HEADER.min(bytes.len())).step_by(2);
    let mut candidates = starts.flat_map(|start| [(start, Packing::Groups), (start, Packing::Sectors)]);
    candidates.find(|(start, packing)| looks_like_groups(&bytes[*start..], *packing))
}

pub fn decode(r: &mut Reader, cx: &mut Context) -> Result<Asset> {
    let Some((start, packing)) = groups_start(r.peek()) else { return decode_as_on_pc(r, cx) };
    let coding = cx.pick("level", "Level", Adpcm::LEVELS)?;
    cx.mark_guess();
    cx.fact("Coding", "ADPCM, found by its repeated parameters; the level is a guess");
    r.skip("unknown_header", start)?;
    let sound = coding.sound(&r.ahead(), packing)?;
    if matches!(packing, Packing::Groups) {
        r.lazy_array("groups", r.remaining() / GROUP_BYTES, GROUP_BYTES, move |r| coding.read_group(r))?;
        r.last().mark_naming(Naming::Alike);
        r.tail();
    } else {
        r.rest(("groups", "Blocks of 18 sound groups and 20 spare bytes."));
    }
    Ok(Asset::Sound(sound))
}

/// Any bytes are valid unsigned samples, so nothing can test this reading and the user has to ask for it.
fn decode_as_on_pc(r: &mut Reader, cx: &mut Context) -> Result<Asset> {
    let is_wanted = cx.switch("pcm", "Read as 8-bit samples, as on PC", false)?;
    cx.mark_guess();
    if !is_wanted {
        r.rest("unknown");
        r.note(
            "bolt.sound.no_groups",
            "it holds no ADPCM sound groups; the option pcm reads it as the PC port's 8-bit samples",
        );
        return Ok(Asset::None);
    }
    let stored = r.ahead();
    let samples = r.rest("samples").iter().map(|level| (i16::from(*level) - 128) << 8).collect();
    Ok(Asset::Sound(Sound::mono(PC_RATE, samples, stored, 1)))
}
