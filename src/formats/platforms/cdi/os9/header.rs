//! The header that every module has, and the fields that each type adds to it.

use super::CRC_BYTES;
use crate::bytes::{Bytes, Reader, Result, Span, latin1};
use crate::formats::Context;

pub const COMMON_BYTES: usize = 48;
const LONGEST_NAME: usize = 255;

const PROGRAM: u8 = 1;
const SUBROUTINES: u8 = 2;
const DATA: u8 = 4;
const CONFIGURATION: u8 = 5;
const TRAP_LIBRARY: u8 = 11;
const SYSTEM: u8 = 12;
const FILE_MANAGER: u8 = 13;
const DRIVER: u8 = 14;
const DESCRIPTOR: u8 = 15;
const MACHINE_CODE: u8 = 1;

pub struct Header {
    pub size: u64,
    pub name: String,
    kind: u8,
    language: u8,
    edition: u16,
    /// All between the header and the CRC.
    pub body: Span,
    /// The name, and the others that a device descriptor holds, each with its NUL.
    pub names: Vec<(&'static str, Span)>,
    /// Offsets in the layer, as are those below. In a data module this is where the data starts.
    entry: Option<u64>,
    pub initial_data: Option<u64>,
    pub relocations: Option<u64>,
}

/// The words of a header, with its parity word, combine to all ones.
pub fn has_parity(header: &[u8]) -> bool {
    header.as_chunks().0.iter().fold(0, |parity, word| parity ^ u16::from_be_bytes(*word)) == 0xFFFF
}

fn type_name(kind: u8) -> &'static str {
    match kind {
        PROGRAM => "program",
        SUBROUTINES => "subroutines",
        DATA => "data",
        CONFIGURATION => "configuration data",
        TRAP_LIBRARY => "trap library",
        SYSTEM => "system",
        FILE_MANAGER => "file manager",
        DRIVER => "device driver",
        DESCRIPTOR => "device descriptor",
        _ => "unknown",
    }
}

/// A module's bytes, for following the offsets in its header.
struct Offsets {
    module: Span,
    bytes: Bytes,
    names: Vec<(&'static str, Span)>,
}

impl Offsets {
    /// Checks the offset that was read last. Zero means that there is none.
    fn locate(&self, r: &mut Reader, offset: u32) -> Option<u64> {
        if u64::from(offset) > self.module.len {
            r.error("os9.offset", format_args!("the offset {offset:#X} lies outside the module"));
            return None;
        }
        (offset > 0).then(|| self.module.start + u64::from(offset))
    }

    fn read(&self, r: &mut Reader, name: &'static str) -> Result<Option<u64>> {
        r.hex(name).map(|offset| self.locate(r, offset))
    }

    /// The text that the last field points at.
    fn name(&mut self, r: &mut Reader, label: &'static str, offset: u32) -> String {
        let Some(start) = self.locate(r, offset) else { return String::new() };
        let stored = &self.bytes[offset as usize..];
        let len = stored.iter().take(LONGEST_NAME).take_while(|byte| **byte != 0).count();
        self.names.push((label, self.module.layer.span(start, stored.len().min(len + 1) as u64)));
        let name = latin1(&stored[..len]);
        r.last().means(|| &name);
        name
    }
}

impl Header {
    /// The scope is the whole module, or as much of it as there is.
    pub fn read(r: &mut Reader) -> Result<Self> {
        let module = r.ahead();
        let mut offsets = Offsets { bytes: module.read()?, module: module.clone(), names: Vec::new() };
        r.hex::<u16>("sync")?;
        r.u16("system_revision")?;
        let size = u64::from(r.u32("size")?);
        r.tuple::<u16, _>("owner", ["group", "user"])?;
        let name_offset = r.hex("name_offset")?;
        let name = offsets.name(r, "name", name_offset);
        r.hex::<u16>(("permissions", "Read, write and execute, for the owner, the group and the world."))?;
        let kind = r.u8("type")?;
        r.last().means(|| type_name(kind));
        let language = r.u8("language")?;
        r.last().means(|| {
            ["none", "68000 machine code", "intermediate code"]
                .get(usize::from(language))
                .unwrap_or(&"unknown")
        });
        r.hex::<u8>("attributes")?;
        for (name, bit) in [("reentrant", 0x80), ("sticky", 0x40), ("system_state", 0x20)] {
            r.last().flag(name, bit);
        }
        r.u8("revision")?;
        let edition = r.u16("edition")?;
        r.hex::<u32>("usage_offset")?;
        r.hex::<u32>("symbols_offset")?;
        r.u16("ident_code")?;
        r.skip("unknown_reserved", 12)?;
        r.hex::<u16>(("parity", "The complement of the header's other words, combined by XOR."))?;
        if !has_parity(&offsets.bytes[..COMMON_BYTES]) {
            r.error("os9.parity", "the header's parity does not match its bytes");
        }
        let (body, names) = (module.clone(), Vec::new());
        let mut header = Self {
            size,
            name,
            kind,
            language,
            edition,
            body,
            names,
            entry: None,
            initial_data: None,
            relocations: None,
        };
        header.read_extension(r, &mut offsets)?;
        let end = module.len.min(size.saturating_sub(CRC_BYTES));
        Ok(Self { body: module.sub(0, end).after(r.offset() - module.start), names: offsets.names, ..header })
    }

    fn read_extension(&mut self, r: &mut Reader, offsets: &mut Offsets) -> Result<()> {
        match (self.kind, self.language) {
            (DATA | CONFIGURATION, _) => self.entry = offsets.read(r, "data_offset")?,
            (DESCRIPTOR, _) => read_device(r, offsets)?,
            (PROGRAM | SUBROUTINES | TRAP_LIBRARY | SYSTEM | FILE_MANAGER | DRIVER, MACHINE_CODE) => {
                self.entry = offsets.read(r, "entry_offset")?;
                offsets.read(r, "exception_offset")?;
                r.u32(("memory_size", "The bytes of variables that it needs."))?;
            }
            _ => {}
        }
        if matches!((self.kind, self.language), (PROGRAM | TRAP_LIBRARY, MACHINE_CODE)) {
            r.u32("stack_size")?;
            self.initial_data = offsets.read(r, "initial_data_offset")?;
            self.relocations = offsets.read(r, "relocations_offset")?;
        }
        if (self.kind, self.language) == (TRAP_LIBRARY, MACHINE_CODE) {
            offsets.read(r, "install_offset")?;
            offsets.read(r, "remove_offset")?;
        }
        Ok(())
    }

    pub fn type_name(&self) -> &'static str {
        type_name(self.kind)
    }

    pub fn has_code(&self) -> bool {
        self.language == MACHINE_CODE && !matches!(self.kind, DATA | CONFIGURATION | DESCRIPTOR)
    }

    /// What a data module holds. Its name comes before or after.
    pub fn data(&self) -> Option<Span> {
        let start = self
            .entry
            .filter(|it| matches!(self.kind, DATA | CONFIGURATION) && self.body.range().contains(it))?;
        let later_names = self.names.iter().map(|(_, name)| name.start).filter(|name| *name >= start);
        Some(self.body.layer.span(start, later_names.fold(self.body.end(), u64::min) - start))
    }

    pub fn describe(&self, cx: &mut Context) {
        cx.fact("Name", &self.name);
        cx.fact("Module type", self.type_name());
        cx.fact("Edition", self.edition);
    }
}

fn read_device(r: &mut Reader, offsets: &mut Offsets) -> Result<()> {
    r.hex::<u32>("port_address")?;
    r.tuple::<u8, _>("interrupt", ["vector", "level", "priority"])?;
    r.hex::<u8>("modes")?;
    for (field, label) in [("file_manager_offset", "file_manager"), ("driver_offset", "driver")] {
        let offset = r.hex::<u16>(field)?;
        offsets.name(r, label, offset.into());
    }
    r.hex::<u16>("configuration_offset")?;
    r.skip("unknown_reserved_words", 8)?;
    let len = usize::from(r.u16("options_size")?);
    r.skip(("options", "The file manager gives them their meaning."), len.min(r.remaining()))
}
