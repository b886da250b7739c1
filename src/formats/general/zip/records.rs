//! The records of a zip file, as PKWARE's APPNOTE describes them.

use crate::bytes::{Error, Layer, Reader, Result, Span, Storage};

pub const LOCAL: &[u8; 4] = b"PK\x03\x04";
pub const CENTRAL: &[u8; 4] = b"PK\x01\x02";
pub const END: &[u8; 4] = b"PK\x05\x06";
pub const END_64: &[u8; 4] = b"PK\x06\x06";
pub const END_64_LOCATOR: &[u8; 4] = b"PK\x06\x07";
/// It also starts the first file of a split zip.
pub const DESCRIPTOR: &[u8; 4] = b"PK\x07\x08";

const LOCAL_BYTES: u64 = 30;
const END_64_BYTES: u64 = 56;
const LOCATOR_BYTES: u64 = 20;
pub const ZIP64_EXTRA: u16 = 1;
/// Info-ZIP's extra field, for a name that the header gives in an old code page.
const UNICODE_PATH_EXTRA: u16 = 0x7075;
/// In a 32-bit field: the value is in the Zip64 extra field.
pub const SEE_ZIP64: u64 = u32::MAX as u64;

const STORED: u16 = 0;
pub const DEFLATED: u16 = 8;
const DEFLATED_64: u16 = 9;

/// The upper half of code page 437, the encoding of names that are not UTF-8.
const CP437: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
                     └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{A0}";

/// What a local header or a directory entry says of a member.
pub struct Record {
    pub span: Span,
    pub path: String,
    flags: u16,
    pub method: u16,
    pub crc32: u32,
    pub packed_size: u64,
    pub size: u64,
    pub local_offset: u64,
}

impl Record {
    pub fn is_encrypted(&self) -> bool {
        self.flags & 1 != 0
    }

    /// Whether the checksum and sizes follow the data instead of being in the local header.
    pub fn has_descriptor(&self) -> bool {
        self.flags & 8 != 0
    }

    pub fn is_stored(&self) -> bool {
        self.method == STORED && !self.is_encrypted()
    }

    pub fn is_deflated(&self) -> bool {
        matches!(self.method, DEFLATED | DEFLATED_64) && !self.is_encrypted()
    }

    /// Why it cannot be read, if it cannot: `encrypted`, `packed with LZMA`.
    pub fn obstacle(&self) -> Option<String> {
        match self.method {
            _ if self.is_stored() || self.is_deflated() => None,
            _ if self.is_encrypted() => Some("encrypted".to_owned()),
            method => Some(format!("packed with {}", method_name(method))),
        }
    }

    pub fn is_folder(&self) -> bool {
        self.size == 0 && self.path.ends_with(['/', '\\'])
    }
}

fn method_name(method: u16) -> &'static str {
    match method {
        STORED => "stored",
        DEFLATED => "Deflate",
        DEFLATED_64 => "Deflate64",
        1 => "Shrink",
        2..=5 => "Reduce",
        6 => "Implode",
        12 => "bzip2",
        14 => "LZMA",
        93 => "Zstandard",
        95 => "XZ",
        98 => "PPMd",
        99 => "AES",
        _ => "an unknown method",
    }
}

fn read_signature(r: &mut Reader, expected: &[u8; 4]) -> Result<()> {
    match r.tag("signature")? {
        found if found == *expected => Ok(()),
        found => Err(r.damaged(
            "zip.signature",
            format!("expected {}, not {}", expected.escape_ascii(), found.escape_ascii()),
        )),
    }
}

/// What the end records say.
pub struct End {
    pub directory: Span,
    /// What the zip's offsets count from. It is not 0 where a program was put in front of a finished zip.
    pub base: u64,
    /// Whether this is only the last of several files.
    pub is_split: bool,
    /// Where the end record's comment ends.
    pub end: u64,
}

/// Reads the end records, which start at the start of `tail`.
pub fn read_end(r: &mut Reader, tail: &Span) -> Result<End> {
    let file = &tail.layer;
    let (disk, stated, end) = r.open(tail, |r| {
        r.group("end", |r| {
            read_signature(r, END)?;
            let disk = r.u16("disk")?;
            for name in ["directory_disk", "entries_on_disk", "entries"] {
                r.u16(name)?;
            }
            let (size, offset) = (r.u32("directory_size")?, r.hex::<u32>("directory_offset")?);
            let comment_length = r.u16("comment_length")?;
            r.text("comment", usize::from(comment_length).min(r.remaining()))?;
            let end = r.offset();
            r.tail();
            Ok((disk, file.span(offset.into(), size.into()), end))
        })
    })?;
    let locator = file.span(tail.start.saturating_sub(LOCATOR_BYTES), LOCATOR_BYTES);
    let (is_split, stated, follower) = match starts_with(&locator, END_64_LOCATOR) {
        true => read_end_64(r, &locator)?,
        false => (disk > 0, stated, tail.start),
    };
    // The directory ends where the end records start, which shows how far the whole was moved.
    let base = follower.saturating_sub(stated.end());
    let moved = file.span(stated.start.saturating_add(base), stated.len);
    let is_moved = base > 0 && starts_with(&moved, CENTRAL);
    let (directory, base) = if is_moved { (moved, base) } else { (stated, 0) };
    Ok(End { directory, base, is_split, end })
}

pub fn starts_with(span: &Span, signature: &[u8; 4]) -> bool {
    span.sub(0, 4).read().is_ok_and(|found| found == signature[..])
}

/// Gives whether the zip is split, the directory as it is stated, and where the Zip64 end record starts.
fn read_end_64(r: &mut Reader, locator: &Span) -> Result<(bool, Span, u64)> {
    let file = &locator.layer;
    let offset = r.open(locator, |r| {
        r.group("zip64_locator", |r| {
            read_signature(r, END_64_LOCATOR)?;
            Ok((r.u32("disk")?, r.u64("offset")?, r.u32("disks")?).1)
        })
    })?;
    let adjoining = file.span(locator.start.saturating_sub(END_64_BYTES), END_64_BYTES);
    let record = if starts_with(&adjoining, END_64) { adjoining } else { file.span(offset, END_64_BYTES) };
    r.open(&record, |r| {
        r.group("zip64_end", |r| {
            read_signature(r, END_64)?;
            let _ = (r.u64("record_size")?, r.u16("made_by")?, r.u16("version_needed")?);
            let disk = r.u32("disk")?;
            let _ = (r.u32("directory_disk")?, r.u64("entries_on_disk")?, r.u64("entries")?);
            let (size, offset) = (r.u64("directory_size")?, r.u64("directory_offset")?);
            Ok((disk > 0, file.span(offset, size), record.start))
        })
    })
}

/// The whole local header at `start`, with its name and extra fields.
pub fn local_header_at(file: &Layer, start: u64) -> Result<Span> {
    let fixed = file.span(start, LOCAL_BYTES);
    let bytes = fixed.read()?;
    let Some(&[name_low, name_high, extra_low, extra_high]) =
        bytes.last_chunk().filter(|_| bytes.starts_with(LOCAL))
    else {
        return Err(
            Error::damaged("zip.member.missing", "no member starts where the directory says").at(fixed)
        );
    };
    let lengths = [[name_low, name_high], [extra_low, extra_high]].map(u16::from_le_bytes).map(u64::from);
    Ok(fixed.sub(0, LOCAL_BYTES + lengths[0] + lengths[1]))
}

pub fn read_local(r: &mut Reader) -> Result<Record> {
    let start = r.offset();
    read_signature(r, LOCAL)?;
    let (mut record, lengths) = read_common(r)?;
    read_name_and_extras(r, &mut record, lengths)?;
    Ok(Record { span: r.since(start), ..record })
}

pub fn read_central(r: &mut Reader) -> Result<Record> {
    let start = r.offset();
    read_signature(r, CENTRAL)?;
    r.u16("made_by")?;
    let (mut record, lengths) = read_common(r)?;
    let comment_length = r.u16("comment_length")?;
    r.u16("disk")?;
    r.u16("internal_attributes")?;
    r.hex::<u32>("external_attributes")?;
    record.local_offset = r.hex::<u32>("local_offset")?.into();
    read_name_and_extras(r, &mut record, lengths)?;
    r.text("comment", comment_length.into())?;
    Ok(Record { span: r.since(start), ..record })
}

/// Also gives the lengths of the name and the extra fields.
fn read_common(r: &mut Reader) -> Result<(Record, [usize; 2])> {
    r.u16("version_needed")?;
    let flags =
        r.hex::<u16>(("flags", "Bit 0: encrypted. Bit 3: a descriptor follows the data. Bit 11: UTF-8."))?;
    let method = r.u16("method")?;
    r.last().means(|| method_name(method));
    let time = r.u16("time")?;
    r.last().means(|| format!("{:02}:{:02}:{:02}", time >> 11, time >> 5 & 63, (time & 31) * 2));
    let date = r.u16("date")?;
    r.last().means(|| format!("{}-{:02}-{:02}", 1980 + (date >> 9), date >> 5 & 15, date & 31));
    let crc32 = r.hex::<u32>("crc32")?;
    let (packed_size, size) = (r.u32("packed_size")?.into(), r.u32("size")?.into());
    let lengths = [r.u16("name_length")?, r.u16("extra_length")?].map(usize::from);
    let (span, path) = (r.last_span(), String::new());
    Ok((Record { span, path, flags, method, crc32, packed_size, size, local_offset: 0 }, lengths))
}

fn read_name_and_extras(r: &mut Reader, record: &mut Record, [name, extras]: [usize; 2]) -> Result<()> {
    let stored = r.peek().get(..name).unwrap_or_default();
    let name_crc32 = crc32fast::hash(stored);
    record.path = decode_name(stored);
    r.decoded("name", name, Storage::ParsedText, record.path.as_str())?;
    r.limited(extras, |r| {
        while let [_, _, low, high, rest @ ..] = r.peek()
            && let length = usize::from(u16::from_le_bytes([*low, *high]))
            && length <= rest.len()
        {
            r.group("extra", |r| r.limited(4 + length, |r| read_extra(r, record, name_crc32)))?;
        }
        r.tail();
        Ok(())
    })
}

fn read_extra(r: &mut Reader, record: &mut Record, name_crc32: u32) -> Result<()> {
    let id = r.hex::<u16>("id")?;
    r.u16("length")?;
    let Record { size, packed_size, local_offset, .. } = record;
    for (name, value) in [("size", size), ("packed_size", packed_size), ("local_offset", local_offset)] {
        if id == ZIP64_EXTRA && *value == SEE_ZIP64 {
            *value = r.u64(name)?;
        }
    }
    let data = r.rest("data");
    // A tool that renames the member and does not know this field leaves it with the old name's checksum.
    if let (UNICODE_PATH_EXTRA, [1, a, b, c, d, path @ ..]) = (id, &data[..])
        && u32::from_le_bytes([*a, *b, *c, *d]) == name_crc32
        && let Ok(path) = str::from_utf8(path)
        && !path.is_empty()
    {
        r.last().means(|| format!("the Unicode path {path}"));
        record.path = path.to_owned();
    }
    Ok(())
}

/// Many writers use UTF-8 without setting the flag that says so.
fn decode_name(bytes: &[u8]) -> String {
    let letter = |byte: &u8| {
        byte.checked_sub(0x80).and_then(|it| CP437.chars().nth(it.into())).unwrap_or((*byte).into())
    };
    str::from_utf8(bytes).map_or_else(|_| bytes.iter().map(letter).collect(), str::to_owned)
}

/// The copy of the checksum and sizes after a member's data. Its signature is optional.
pub fn read_descriptor(r: &mut Reader, data: &Span, record: &Record) -> Result<()> {
    const LONGEST_BYTES: u64 = 24;
    let is_wide = record.size.max(record.packed_size) >= SEE_ZIP64;
    r.open(&data.sub(data.len, LONGEST_BYTES).clipped(), |r| {
        r.group("descriptor", |r| {
            if r.peek().starts_with(DESCRIPTOR) {
                read_signature(r, DESCRIPTOR)?;
            }
            r.hex::<u32>("crc32")?;
            ["packed_size", "size"]
                .into_iter()
                .try_for_each(|name| if is_wide { r.u64(name).map(drop) } else { r.u32(name).map(drop) })
        })
    })
}
