//! OS-9/68000 memory modules, which hold a CD-i title's program and some of its data.
//!
//! The layout is that of Microware's `module.h`. The code itself is not disassembled.
//!
//! Sources:
//! - Roy Smeding's cditools: <https://github.com/roysmeding/cditools>

mod header;
mod sections;
mod strings;

use self::header::{COMMON_BYTES, Header};
use self::strings::Strings;
use crate::asset::{Asset, Kind};
use crate::bytes::limits::{self, Limit};
use crate::bytes::{Endian, Error, Patches, Reader, Result, Scalar, Severity, Span, Storage, Value};
use crate::formats::{Candidate, Content, Context, Entry, Identity};

pub const SYNC: &[u8] = &[0x4A, 0xFC];
const CRC_BYTES: u64 = 3;
/// All that a 68000 can address.
const MODULE_BYTES: Limit =
    Limit { code: "limit.os9.module_bytes", name: "bytes in an OS-9 module", max: 16 << 20 };

pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let size = size_of_module(candidate.head)?;
    let (all, rest) = (candidate.bytes.all(), candidate.bytes.all().after(size));
    Some(match module_at(&rest) {
        Some(_) => Identity::new(Kind::Data, "OS-9 modules", Merged(all)),
        None => Module(all).identity(),
    })
}

/// The size of the module that starts with these bytes, if its header is intact.
pub fn module_len(head: &[u8]) -> Option<u64> {
    size_of_module(head).filter(|_| header::has_parity(&head[..COMMON_BYTES]))
}

/// Two bytes of sync say little, so the header's parity or its revision must agree.
fn size_of_module(head: &[u8]) -> Option<u64> {
    let header = head.get(..COMMON_BYTES).filter(|header| header.starts_with(SYNC))?;
    let size = u64::from(u32::from_be_bytes(*header[4..].first_chunk()?));
    let is_plausible = header[2..4] == [0, 1] && size <= MODULE_BYTES.max;
    (size >= COMMON_BYTES as u64 + CRC_BYTES && (header::has_parity(header) || is_plausible)).then_some(size)
}

/// The module that `span` starts with, as far as it is there.
fn module_at(span: &Span) -> Option<Span> {
    let head = span.sub(0, span.len.min(COMMON_BYTES as u64)).read().ok()?;
    Some(span.sub(0, size_of_module(&head)?.min(span.len)))
}

/// Modules that were joined to be loaded together.
struct Merged(Span);

impl Merged {
    fn modules(&self) -> Result<Vec<Span>> {
        let after = |last: &Span| module_at(&self.0.after(last.end() - self.0.start));
        let modules: Vec<Span> =
            std::iter::successors(module_at(&self.0), after).take(limits::MEMBERS.max as usize).collect();
        self.0.charge_members(modules.len()).map(|()| modules)
    }
}

impl Content for Merged {
    fn is_branch(&self) -> bool {
        true
    }

    fn children(&self, _: &mut Context) -> Result<Vec<Entry>> {
        let entry = |(index, span): (usize, &Span)| {
            let header = Module(span.clone()).header().ok().filter(|header| !header.name.is_empty());
            let name = header.as_ref().map_or_else(|| index.to_string(), |header| header.name.clone());
            let bytes = span.to_layer(&name);
            let entry = Entry::known(name, bytes.clone(), Module(bytes.all()).identity());
            Entry { caption: header.map(|header| header.type_name().to_owned()), ..entry }
        };
        Ok(self.modules()?.iter().enumerate().map(entry).collect())
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let modules = self.modules()?;
        cx.fact("Modules", modules.len());
        r.group("modules", |r| {
            modules.iter().enumerate().for_each(|(index, module)| r.member(index, module));
            Ok(())
        })?;
        let end = modules.last().map_or(0, |last| last.end() - self.0.start);
        sections::read_filler(r, &self.0.after(end)).map(|()| Asset::None)
    }
}

/// A module, and whatever follows it in its file.
struct Module(Span);

impl Module {
    fn identity(self) -> Identity {
        Identity::new(Kind::Data, "OS-9 module", self)
    }

    /// As much of it as the file has.
    fn stored(&self) -> Result<Span> {
        let span = module_at(&self.0)
            .ok_or_else(|| Error::damaged("os9.no_module", "no module starts here").at(self.0.clone()))?;
        MODULE_BYTES.check(span.len).map(|()| span)
    }

    fn header(&self) -> Result<Header> {
        Reader::quietly(&self.stored()?, Header::read)
    }
}

/// The generator is the same on every OS-9.
fn crc(bytes: &[u8]) -> u32 {
    crc::Crc::<u32>::new(&crc::CRC_24_OS_9).checksum(bytes)
}

impl Content for Module {
    fn write_back(&self, _: &mut Context, patches: &mut Patches) -> Result<()> {
        let is_whole = |stored: &Span| self.header().is_ok_and(|header| header.size == stored.len);
        let Some(stored) = self.stored().ok().filter(|it| it.is_edited() && is_whole(it)) else {
            return Ok(());
        };
        let summed = stored.sub(0, stored.len - CRC_BYTES);
        patches.mend(&stored.after(summed.len), crc(&summed.read()?).to_be_bytes()[1..].to_vec())
    }

    fn is_branch(&self) -> bool {
        true
    }

    fn children(&self, _: &mut Context) -> Result<Vec<Entry>> {
        let Ok(header) = self.header() else { return Ok(Vec::new()) };
        let data = header.data().map(|data| Entry::file("data", data.to_layer("data")));
        let strings = Entry::derived("strings", Identity::new(Kind::Table, "strings", Strings(header.body)));
        Ok(data.into_iter().chain([strings]).collect())
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let stored = self.stored()?;
        r.open(&stored, |r| {
            let bytes = stored.read()?;
            let header = r.group("header", Header::read)?;
            header.describe(cx);
            sections::read(r, &header);
            if stored.len < header.size {
                let message =
                    format!("the module takes {} bytes, but the file has only {}", header.size, stored.len);
                return Err(Error::damaged("os9.cut_short", message).at(stored.after(stored.len)));
            }
            let field = stored.after(stored.len - CRC_BYTES);
            let (summed, expected) = bytes.split_at((stored.len - CRC_BYTES) as usize);
            let is_intact = crc(summed).to_be_bytes()[1..] == *expected;
            r.open(&field, |r| {
                let value = expected.iter().fold(0, |value, byte| value << 8 | u32::from(*byte));
                r.decoded(
                    ("crc", "A checksum of all that comes before."),
                    expected.len(),
                    Storage::Number(Scalar::unsigned(3, Endian::Big)),
                    Value::Hex(value.into()),
                )?;
                r.last().means(|| if is_intact { "valid" } else { "wrong" });
                Ok(())
            })?;
            // Saving gives an edited module its CRC.
            if !is_intact && (!stored.is_edited() || field.is_edited()) {
                r.report(
                    "os9.crc",
                    Severity::Error,
                    Some(field),
                    "the module's CRC does not match its bytes",
                );
            }
            Ok(())
        })?;
        sections::read_filler(r, &self.0.after(stored.len)).map(|()| Asset::None)
    }
}
