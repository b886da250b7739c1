//! Writing a zip back: the members that changed, and every size, offset and checksum that follows from them.

use std::io::Write;

use flate2::Compression;
use flate2::write::DeflateEncoder;

use super::records::{DEFLATED, DESCRIPTOR, END_64, END_64_LOCATOR, SEE_ZIP64, ZIP64_EXTRA};
use super::{Member, Zip};
use crate::bytes::{Endian, Error, Patches, Reader, Result};
use crate::formats::Context;
use crate::formats::kit::rebuild::{Splices, set_u32};

/// Where a header holds what can change.
struct Places {
    method: u64,
    crc32: u64,
    /// The size, the packed size and the local header's offset: the order that a Zip64 extra field has them in.
    numbers: &'static [u64],
    name_length: u64,
    name: u64,
}

const LOCAL: Places = Places { method: 8, crc32: 14, numbers: &[22, 18], name_length: 26, name: 30 };
const CENTRAL: Places = Places { method: 10, crc32: 16, numbers: &[24, 20, 42], name_length: 28, name: 46 };

/// What a changed member now is.
struct Changed<'a> {
    member: &'a Member,
    crc32: u32,
    /// Unpacked, then packed.
    sizes: [u64; 2],
}

pub fn write_back(zip: &Zip, cx: &Context, patches: &mut Patches) -> Result<()> {
    let mut r = Reader::silent(&zip.0);
    let members = zip.read(&mut r, cx)?;
    let (mut splices, mut changed) = (Splices::default(), Vec::new());
    for member in &members {
        let layer = member.layer(&Ok(()));
        if !patches.is_pending(&layer) && layer.edited().is_empty() {
            continue;
        }
        let plain = layer.read_whole()?;
        let (crc32, size) = (crc32fast::hash(&plain), plain.len() as u64);
        if patches.is_pending(&layer) || crc32 != member.record.crc32 {
            let packed = if member.record.is_stored() { plain } else { deflated(&plain)? };
            changed.push(Changed { member, crc32, sizes: [size, packed.len() as u64] });
            splices.add(member.data.range(), packed);
        }
    }
    if changed.is_empty() {
        return Ok(());
    }
    let end = zip.read_end(&mut r)?;
    let mut file = File(splices.apply(&zip.0.read_whole()?)?);
    for record in Zip::read_directory(&mut r, &end)? {
        let (entry, header) = (splices.moved(record.span.start), splices.moved(record.local_offset));
        file.set_number(entry, &CENTRAL, 2, header - end.base)?;
        if let Some(changed) = changed.iter().find(|it| it.member.stored.start == record.local_offset) {
            file.describe(entry, &CENTRAL, changed)?;
            file.describe(header, &LOCAL, changed)?;
        }
    }
    file.set_directory(
        splices.moved(end.directory.end()),
        splices.moved(end.directory.start) - end.base,
        end.base,
    )?;
    patches.replace(&zip.0, file.0)
}

fn deflated(plain: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
    Ok(encoder.write_all(plain).and_then(|()| encoder.finish())?)
}

struct File(Vec<u8>);

impl File {
    fn get(&self, at: u64, len: usize) -> u64 {
        let bytes = self.0.iter().skip(at as usize).take(len);
        bytes.rev().fold(0, |number, byte| number << 8 | u64::from(*byte))
    }

    fn set(&mut self, at: u64, len: usize, value: u64) -> Result<()> {
        if len == 4 {
            return set_u32(&mut self.0, at, value, Endian::Little);
        }
        let place = self.0.get_mut(at as usize..at as usize + len);
        let place =
            place.ok_or_else(|| Error::damaged("edit.rebuild", "the zip ends inside one of its records"))?;
        place.copy_from_slice(&value.to_le_bytes()[..len]);
        Ok(())
    }

    fn has(&self, at: u64, signature: &[u8; 4]) -> bool {
        self.get(at, 4) == u64::from(u32::from_le_bytes(*signature))
    }

    /// Where the extra fields of the header at `start` begin and end.
    fn extras(&self, start: u64, places: &Places) -> (u64, u64) {
        let first = start + places.name + self.get(start + places.name_length, 2);
        (first, first + self.get(start + places.name_length + 2, 2))
    }

    /// The first number of the header's Zip64 extra field.
    fn zip64(&self, start: u64, places: &Places) -> Option<u64> {
        let (first, end) = self.extras(start, places);
        let mut extras = std::iter::successors(Some(first), |at| Some(at + 4 + self.get(at + 2, 2)))
            .take_while(|at| *at < end);
        extras.find(|at| self.get(*at, 2) == u64::from(ZIP64_EXTRA)).map(|at| at + 4)
    }

    fn set_number(&mut self, start: u64, places: &Places, which: usize, value: u64) -> Result<()> {
        let is_elsewhere = |at: &&u64| self.get(start + **at, 4) == SEE_ZIP64;
        let earlier = places.numbers[..which].iter().filter(is_elsewhere).count() as u64;
        match self.zip64(start, places).filter(|_| is_elsewhere(&&places.numbers[which])) {
            Some(first) => self.set(first + 8 * earlier, 8, value),
            None => self.set(start + places.numbers[which], 4, value),
        }
    }

    fn describe(
        &mut self,
        start: u64,
        places: &Places,
        Changed { member, crc32, sizes }: &Changed,
    ) -> Result<()> {
        // Deflate64 is written as plain Deflate.
        if member.record.is_deflated() {
            self.set(start + places.method, 2, DEFLATED.into())?;
        }
        if places.name == CENTRAL.name || !member.record.has_descriptor() {
            self.set(start + places.crc32, 4, (*crc32).into())?;
            return (0..2).try_for_each(|which| self.set_number(start, places, which, sizes[which]));
        }
        let (at, width) = (
            self.extras(start, places).1 + sizes[1],
            if self.zip64(start, places).is_some() { 8 } else { 4 },
        );
        let at = if self.has(at, DESCRIPTOR) { at + 4 } else { at };
        self.set(at, 4, (*crc32).into())?;
        self.set(at + 4, width, sizes[1]).and_then(|()| self.set(at + 4 + width as u64, width, sizes[0]))
    }

    /// The end records start at `at`.
    fn set_directory(&mut self, mut at: u64, offset: u64, base: u64) -> Result<()> {
        if self.has(at, END_64) {
            let record = at;
            self.set(record + 48, 8, offset)?;
            at = (record + 12).saturating_add(self.get(record + 4, 8));
            if self.has(at, END_64_LOCATOR) {
                self.set(at + 8, 8, record - base)?;
                at += 20;
            }
        }
        if self.get(at.saturating_add(16), 4) == SEE_ZIP64 {
            Ok(())
        } else {
            self.set(at.saturating_add(16), 4, offset)
        }
    }
}
