//! Nintendo 64 cartridge images, in any of the byte orders that copiers wrote.
//!
//! Sources:
//! - sm64tools, for the header and the byte orders: <https://github.com/queueRAM/sm64tools>

use super::cic::{self, Cic};
use crate::asset::{Asset, Kind};
use crate::bytes::{Error, Field, Layer, Patches, Reader, Result};
use crate::formats::{Candidate, Content, Context, Identity};

const CHECKSUMS_AT: u64 = 0x10;
const HEADER_BYTES: u64 = 0x40;
pub const PROGRAM_START: u64 = 0x1000;

/// The bus timing word that cartridges start with, how many bytes are reversed at a time, and the order's name.
const ORDERS: [(&[u8; 4], u64, &str); 3] = [
    (b"\x80\x37\x12\x40", 1, "big-endian (.z64)"),
    (b"\x37\x80\x40\x12", 2, "16-bit units swapped (.v64)"),
    (b"\x40\x12\x37\x80", 4, "32-bit units reversed (.n64)"),
];

pub fn probe(candidate: &Candidate) -> Option<Identity> {
    Some(Identity::new(Kind::Data, "N64 ROM", Cartridge::of(candidate)?))
}

/// The console has no file system, so only a game can say what lies after the boot code.
pub struct Cartridge {
    file: Layer,
    /// In big-endian order.
    pub rom: Layer,
    order: &'static str,
}

pub struct Header {
    pub checksums: [u32; 2],
    title: String,
    pub game_code: String,
    pub region: String,
}

impl Header {
    fn read(r: &mut Reader) -> Result<Self> {
        let word = |r: &mut Reader, name: &'static str| r.hex::<u32>(name);
        for name in ["bus_timing", "clock_rate", "entry_address", "sdk_version"] {
            word(r, name)?;
        }
        let checksums = [word(r, "checksum_1")?, word(r, "checksum_2")?];
        r.skip("padding_0x18", 8)?;
        let title = r.text("title", 20)?.trim().to_owned();
        r.skip("padding_0x34", 7)?;
        r.text(("medium", "N for a cartridge."), 1)?;
        let game_code = r.text("game_code", 2)?;
        let region = r.text(("region", "E America, J Japan, P Europe."), 1)?;
        r.u8("revision")?;
        Ok(Self { checksums, title, game_code, region })
    }
}

impl Cartridge {
    pub fn of(candidate: &Candidate) -> Option<Self> {
        let stated = ORDERS.iter().find(|(start, ..)| candidate.head.starts_with(*start));
        let &(_, unit, order) = stated.or(ORDERS.first().filter(|_| candidate.is_chosen))?;
        let file = candidate.bytes.clone();
        let rom = if unit == 1 { file.clone() } else { file.all().reversed("big-endian", unit) };
        Some(Self { file, rom, order })
    }

    pub fn header(&self) -> Option<Header> {
        Reader::quietly(&self.rom.span(0, HEADER_BYTES), Header::read).ok()
    }

    /// Sets the checksums, if those of the `unedited` cartridge were right for some lockout chip.
    pub fn mend_checksums(&self, unedited: &Self, cx: &mut Context, patches: &mut Patches) -> Result<()> {
        let summed = |it: &Self| it.rom.span(0, cic::END as u64).clipped();
        if !summed(self).after(HEADER_BYTES).is_edited() {
            return Ok(());
        }
        let (old, stored) = (summed(unedited).read()?, unedited.header().map(|header| header.checksums));
        let Some(chip) = Cic::ALL.into_iter().find(|chip| stored.is_some() && chip.checksums(&old) == stored)
        else {
            return Ok(());
        };
        let new = chip.checksums(&summed(self).read()?);
        if let Some(new) = new.filter(|new| self.header().is_some_and(|header| header.checksums != *new)) {
            cx.fact("Checksum", format_args!("set for the CIC {}", chip.number()));
            patches.mend(&self.rom.span(CHECKSUMS_AT, 8), new.map(u32::to_be_bytes).concat())?;
        }
        Ok(())
    }

    /// Reads up to the program.
    pub fn read_start(&self, r: &mut Reader, cx: &mut Context) -> Result<Header> {
        if self.rom != self.file {
            r.member(
                ("swapped", "The ROM as stored. Its fields count in big-endian order."),
                &self.file.span(0, self.rom.len()),
            );
        }
        let header =
            r.open(&self.rom.span(0, HEADER_BYTES).clipped(), |r| r.group("header", Header::read))?;
        let boot_code = self.rom.span(HEADER_BYTES, PROGRAM_START - HEADER_BYTES).clipped();
        r.add(Field::opaque("boot_code", boot_code));
        cx.fact("Title", header.title.escape_debug());
        cx.fact("Byte order", self.order);
        Ok(header)
    }
}

impl Content for Cartridge {
    fn write_back(&self, cx: &mut Context, patches: &mut Patches) -> Result<()> {
        let unedited = cx.place.unedited().and_then(|place| place.shared_content::<Self>());
        unedited.map_or(Ok(()), |unedited| self.mend_checksums(&unedited, cx, patches))
    }

    /// Dump databases list ROMs in big-endian order.
    fn dump_files(&self, cx: &mut Context) -> Result<Vec<(String, Layer)>> {
        let name = cx.place.name();
        let name = if self.rom == self.file { name.to_owned() } else { format!("{name}, as big-endian") };
        Ok(vec![(name, self.rom.clone())])
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let title = self.read_start(r, cx)?.title;
        Err(Error::unsupported(
            "n64.unknown_game",
            format!(
                "the layout of this Nintendo 64 ROM, {title:?}, is not known; `scan` finds its compressed blocks"
            ),
        ))
    }
}
