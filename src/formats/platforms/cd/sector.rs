//! One sector: its subheader, its checksum and its fields.

use std::fmt;
use std::ops::Range;

use crc_fast::CrcAlgorithm;

use crate::bytes::{Code, Endian, Label, Reader, Result, Role, Storage};
use crate::codec::cdi::{Adpcm, Coding};

pub const SYNC: [u8; 12] = [0, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 0];
pub const RAW_BYTES: usize = 2352;
pub const FORM_1_BYTES: usize = 2048;
pub const FORM_2_BYTES: usize = 2324;
pub const SECTORS_PER_SECOND: usize = 75;
/// Logical block 0 lies at 00:02:00.
pub const LEAD_IN: i64 = 150;

/// How much of each sector an image keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    Raw,
    /// Whole sectors of a plain CD-ROM, which have no subheader.
    Mode1,
    /// From the subheader on.
    Headerless,
    /// 2048 user bytes and nothing else.
    Cooked,
}

impl Layout {
    pub fn stride(self) -> usize {
        match self {
            Self::Raw | Self::Mode1 => RAW_BYTES,
            Self::Headerless => 2336,
            Self::Cooked => FORM_1_BYTES,
        }
    }

    pub fn user_start(self) -> usize {
        match self {
            Self::Raw => 24,
            Self::Mode1 => 16,
            Self::Headerless => 8,
            Self::Cooked => 0,
        }
    }

    fn has_header(self) -> bool {
        self.stride() == RAW_BYTES
    }

    pub fn has_subheader(self) -> bool {
        matches!(self, Self::Raw | Self::Headerless)
    }

    /// Where there is none, that of plain data.
    pub fn subheader(self, sector: &[u8]) -> Subheader {
        let stored =
            self.has_subheader().then(|| sector.get(self.user_start() - 8..)?.first_chunk()).flatten();
        Subheader::from(stored.copied().unwrap_or([0, 0, Subheader::DATA, 0]))
    }

    /// The bytes that the EDC covers. It follows them.
    pub fn checked_bytes(self, subheader: Subheader) -> Range<usize> {
        let start = if self.has_subheader() { self.user_start() - 8 } else { 0 };
        start..self.user_start() + subheader.user_bytes()
    }

    /// What is wrong with a whole sector's framing, which costs nothing to tell.
    pub fn framing_damage(self, sector: &[u8]) -> Option<Damage> {
        let copies =
            self.has_subheader().then(|| sector[self.user_start() - 8..self.user_start()].split_at(4));
        if self.has_header() && !sector.starts_with(&SYNC) {
            Some(Damage::NoSync)
        } else {
            copies.filter(|(first, second)| first != second).map(|_| Damage::UnequalSubheaders)
        }
    }

    /// Whether a whole sector's EDC is right; `None` if it has none.
    pub fn edc_holds(self, sector: &[u8]) -> Option<bool> {
        let subheader = self.subheader(sector);
        let checked = self.checked_bytes(subheader);
        let stored = u32::from_le_bytes(*sector[checked.end..].first_chunk()?);
        (stored != 0 || !subheader.is_form_2()).then(|| stored == self.edc_of(sector))
    }

    /// The EDC that a whole sector ought to have.
    pub fn edc_of(self, sector: &[u8]) -> u32 {
        crc_fast::checksum(CrcAlgorithm::Crc32CdRomEdc, &sector[self.checked_bytes(self.subheader(sector))])
            as u32
    }

    /// Records one whole sector. `user_data` labels its payload.
    pub fn read(self, r: &mut Reader, user_data: Label) -> Result<()> {
        let (subheader, edc_holds) = (self.subheader(r.peek()), self.edc_holds(r.peek()));
        if self.has_header() {
            r.skip(("sync", "The pattern that starts every data sector."), SYNC.len())?;
            let stored = r.peek().first_chunk().copied().unwrap_or_default();
            let label = ("address", "Minute, second and frame, two decimal digits to a byte.");
            r.decoded(
                label,
                3,
                Storage::Custom("bcd"),
                stored.map(|byte: u8| format!("{byte:02X}")).join(":"),
            )?;
            r.last().means(|| format!("block {}", block_of(stored)));
            r.u8("mode")?;
        }
        if self.has_subheader() {
            r.group("subheader", Subheader::read)?;
            r.last().means(|| subheader.stream());
            r.deferred("subheader_copy", Subheader::read)?;
        }
        r.skip(user_data, subheader.user_bytes())?;
        if self != Self::Cooked {
            r.set_endian(Endian::Little);
            r.hex::<u32>(("edc", "A checksum of the sector, which Form 2 may leave at zero."))?;
            r.last()
                .means(|| edc_holds.map_or("not recorded", |holds| if holds { "valid" } else { "wrong" }));
            r.skip("padding", if self == Self::Mode1 { 8 } else { 0 })?;
            r.rest(("ecc", "Parity for correcting errors. It is not checked."));
        }
        Ok(())
    }
}

/// The logical block that a sector's header names.
pub fn block_of(address: [u8; 3]) -> i64 {
    let [minute, second, frame] = address.map(|byte| i64::from(byte >> 4) * 10 + i64::from(byte & 15));
    (minute * 60 + second) * SECTORS_PER_SECOND as i64 + frame - LEAD_IN
}

/// `mm:ss:ff` of a logical block.
pub fn disc_time(block: i64) -> String {
    let frames = block + LEAD_IN;
    format!("{:02}:{:02}:{:02}", frames / 4500, frames / 75 % 60, frames % 75)
}

/// How long some sectors take to pass, to a hundredth of a second.
pub fn seconds(sectors: usize) -> f32 {
    (sectors as f32 * 100.0 / SECTORS_PER_SECOND as f32).round() / 100.0
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    Unreadable,
    NoSync,
    UnequalSubheaders,
    WrongEdc,
}

impl Damage {
    pub fn code(self) -> Code {
        match self {
            Self::Unreadable => "cd.sector.unreadable",
            Self::NoSync => "cd.sector.sync",
            Self::UnequalSubheaders => "cd.sector.subheader",
            Self::WrongEdc => "cd.sector.edc",
        }
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unreadable => "the compressed data is damaged",
            Self::NoSync => "the sync pattern is missing",
            Self::UnequalSubheaders => "the two copies of the subheader differ",
            Self::WrongEdc => "the EDC does not match the data",
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Subheader {
    pub file: u8,
    pub channel: u8,
    pub submode: u8,
    pub coding: u8,
}

impl From<[u8; 4]> for Subheader {
    fn from([file, channel, submode, coding]: [u8; 4]) -> Self {
        Self { file, channel, submode, coding }
    }
}

impl Subheader {
    pub const END_OF_RECORD: u8 = 0x01;
    const VIDEO: u8 = 0x02;
    const AUDIO: u8 = 0x04;
    const DATA: u8 = 0x08;
    pub const TRIGGER: u8 = 0x10;
    const FORM_2: u8 = 0x20;
    const REAL_TIME: u8 = 0x40;
    pub const END_OF_FILE: u8 = 0x80;

    pub fn has(self, bits: u8) -> bool {
        self.submode & bits != 0
    }

    pub fn is_form_2(self) -> bool {
        self.has(Self::FORM_2)
    }

    /// Whether an ordinary file could hold it.
    pub fn is_plain(self) -> bool {
        !self.has(Self::FORM_2 | Self::REAL_TIME)
    }

    /// Whether a disc could carry it: its channel exists, and it has one type at most.
    pub fn is_valid(self) -> bool {
        self.channel < 32 && (self.submode & (Self::VIDEO | Self::AUDIO | Self::DATA)).count_ones() <= 1
    }

    pub fn user_bytes(self) -> usize {
        if self.is_form_2() { FORM_2_BYTES } else { FORM_1_BYTES }
    }

    pub fn stream(self) -> StreamId {
        let types = [(Self::AUDIO, Type::Audio), (Self::VIDEO, Type::Video), (Self::DATA, Type::Data)];
        let holds = types.iter().find(|(bit, _)| self.has(*bit)).map_or(Type::Empty, |(_, holds)| *holds);
        StreamId { channel: self.channel, holds, coding: self.coding }
    }

    fn read(r: &mut Reader) -> Result<()> {
        const FLAGS: [&str; 8] =
            ["end_of_record", "video", "audio", "data", "trigger", "form_2", "real_time", "end_of_file"];
        let subheader = Self::from(r.peek().first_chunk().copied().unwrap_or_default());
        r.u8(("file", "Tells apart files that share a stretch of the disc."))?;
        r.u8("channel")?;
        r.hex::<u8>("submode")?;
        let flags = (0..).zip(FLAGS).map(|(bit, name)| (name, subheader.has(1 << bit)));
        r.last().means(|| {
            flags.clone().filter(|it| it.1).map(|it| it.0.replace('_', " ")).collect::<Vec<_>>().join(", ")
        });
        flags.zip(0..).for_each(|((name, _), bit)| _ = r.last().flag(name, 1 << bit));
        r.hex::<u8>(("coding", "For video this is only a label, and titles misuse it."))?;
        if let Some(coding) = subheader.stream().coding_name() {
            r.last().means(|| coding);
        }
        Ok(())
    }
}

/// Labels a sector's payload by whether a node or layer accounts for it.
pub fn user_data_label(is_claimed: bool, is_blank: bool) -> Label {
    match (is_claimed, is_blank) {
        (true, _) => Label::from("user_data").role(Role::Member),
        (false, true) => "padding".into(),
        (false, false) => ("unknown_data", "The payload of a sector that no file or stream holds.").into(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    /// Only keeps time.
    Empty,
    Audio,
    Video,
    Data,
}

impl Type {
    pub fn name(self) -> &'static str {
        ["empty", "audio", "video", "data"][self as usize]
    }
}

/// What the sectors of one stream share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StreamId {
    pub channel: u8,
    pub holds: Type,
    pub coding: u8,
}

impl StreamId {
    pub fn adpcm(self) -> Option<Adpcm> {
        Adpcm::from_coding(self.coding).filter(|_| self.holds == Type::Audio)
    }

    /// The picture coding that the subheader claims.
    pub fn picture_coding(self) -> Option<Coding> {
        use Coding::{Clut4, Clut7, Clut8, Dyuv, Rgb555, Rl3, Rl7};
        let coding =
            [Clut4, Clut7, Clut8, Rl3, Rl7, Dyuv, Rgb555, Rgb555].get(usize::from(self.coding & 0x8F));
        coding.copied().filter(|_| self.holds == Type::Video)
    }

    pub fn is_mpeg(self) -> bool {
        matches!((self.holds, self.coding), (Type::Video, 0x0F | 0x1F | 0x3F) | (Type::Audio, 0x7F))
    }

    pub fn coding_name(self) -> Option<String> {
        match (self.adpcm(), self.picture_coding()) {
            (Some(adpcm), _) => Some(adpcm.to_string()),
            (_, Some(Coding::Rgb555)) => {
                Some(format!("RGB555 {}", ["lower", "upper"][usize::from(self.coding & 1)]))
            }
            (_, Some(coding)) => Some(coding.to_string()),
            _ => self.is_mpeg().then(|| "MPEG".to_owned()),
        }
    }
}

impl fmt::Display for StreamId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "channel {} {}", self.channel, self.holds.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_edc_of_an_empty_sector_is_the_published_one() {
        let mut sector = [0; 2336];
        (sector[2], sector[6]) = (0x20, 0x20);
        assert_eq!(Layout::Headerless.edc_holds(&sector), None);
        sector[2332..].copy_from_slice(&[0x3F, 0x13, 0xB0, 0xBE]);
        assert_eq!(Layout::Headerless.edc_holds(&sector), Some(true));
        sector[100] = 1;
        assert_eq!(Layout::Headerless.edc_holds(&sector), Some(false));
    }
}
