//! The records of a zip file, as PKWARE's APPNOTE describes them.

use crate::bytes::{Error, Layer, Reader, Result, Span};

pub const LOCAL: &[u8; 4] = b"PK\x03\x04";
pub const CENTRAL: &[u8; 4] = b"PK\x01\x02";
pub const END: &[u8; 4] = b"PK\x05\x06";
const END_64: &[u8; 4] = b"PK\x06\x06";
const END_64_LOCATOR: &[u8; 4] = b"PK\x06\x07";
const DESCRIPTOR: &[u8; 4] = b"PK\x07\x08";

const LOCAL_BYTES: u64 = 30;
const END_64_BYTES: u64 = 56;
const LOCATOR_BYTES: u64 = 20;
const ZIP64_EXTRA: u16 = 1;
/// In a 32-bit field: the value is in the Zip64 extra field.
const SEE_ZIP64: u64 = u32::MAX as u64;

const STORED: u16 = 0;
const DEFLATED: u16 = 8;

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
        self.method == DEFLATED && !self.is_encrypted()
    }

    pub fn is_folder(&self) -> bool {
        self.size == 0 && self.path.ends_with(['/', '\\'])
    }
}

pub fn method_name(method: u16) -> &'static str {
    match method {
        STORED => "stored",
        DEFLATED => "Deflate",
        9 => "Deflate64",
        12 => "bzip2",
        14 => "LZMA",
        93 => "Zstandard",
        95 => "XZ",
        99 => "AES",
        _ => "an unknown method",
    }
}

fn read_signature(r: &mut Reader, expected: &[u8; 4]) -> Result<()> {
    match r.tag("signature")? {
        found if found == *expected => Ok(()),
        found => {
            Err(r.damaged(format!("expected {}, not {}", expected.escape_ascii(), found.escape_ascii())))
        }
    }
}

/// Reads the end records, and gives the directory that they point to.
pub fn read_end(r: &mut Reader, end: &Span) -> Result<Span> {
    let file = &end.layer;
    let directory = r.open(end, |r| {
        r.group("end", |r| {
            read_signature(r, END)?;
            for name in ["disk", "directory_disk", "entries_on_disk", "entries"] {
                r.u16(name)?;
            }
            let (size, offset) = (r.u32("directory_size")?, r.u32("directory_offset")?);
            r.in_hex();
            let comment_length = r.u16("comment_length")?;
            r.text("comment", usize::from(comment_length).min(r.remaining()))?;
            r.tail();
            Ok(file.span(offset.into(), size.into()))
        })
    })?;
    let locator = file.span(end.start.saturating_sub(LOCATOR_BYTES), LOCATOR_BYTES);
    if !locator.read()?.starts_with(END_64_LOCATOR) {
        return Ok(directory);
    }
    let offset = r.open(&locator, |r| {
        r.group("zip64_locator", |r| {
            read_signature(r, END_64_LOCATOR)?;
            Ok((r.u32("disk")?, r.u64("offset")?, r.u32("disks")?).1)
        })
    })?;
    r.open(&file.span(offset, END_64_BYTES), |r| {
        r.group("zip64_end", |r| {
            read_signature(r, END_64)?;
            let _ = (r.u64("record_size")?, r.u16("made_by")?, r.u16("version_needed")?);
            let _ = (r.u32("disk")?, r.u32("directory_disk")?, r.u64("entries_on_disk")?, r.u64("entries")?);
            let (size, offset) = (r.u64("directory_size")?, r.u64("directory_offset")?);
            Ok(file.span(offset, size))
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
        return Err(Error::damaged("no member starts where the directory says").at(fixed));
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
    r.u32("external_attributes")?;
    r.in_hex();
    record.local_offset = r.u32("local_offset")?.into();
    r.in_hex();
    read_name_and_extras(r, &mut record, lengths)?;
    r.text("comment", comment_length.into())?;
    Ok(Record { span: r.since(start), ..record })
}

/// Also gives the lengths of the name and the extra fields.
fn read_common(r: &mut Reader) -> Result<(Record, [usize; 2])> {
    r.u16("version_needed")?;
    let flags = r.u16(("flags", "Bit 0: encrypted. Bit 3: a descriptor follows the data. Bit 11: UTF-8."))?;
    r.in_hex();
    let method = r.u16("method")?;
    r.means(|| method_name(method));
    let time = r.u16("time")?;
    r.means(|| format!("{:02}:{:02}:{:02}", time >> 11, time >> 5 & 63, (time & 31) * 2));
    let date = r.u16("date")?;
    r.means(|| format!("{}-{:02}-{:02}", 1980 + (date >> 9), date >> 5 & 15, date & 31));
    let crc32 = r.u32("crc32")?;
    r.in_hex();
    let (packed_size, size) = (r.u32("packed_size")?.into(), r.u32("size")?.into());
    let lengths = [r.u16("name_length")?, r.u16("extra_length")?].map(usize::from);
    let (span, path) = (r.last_span(), String::new());
    Ok((Record { span, path, flags, method, crc32, packed_size, size, local_offset: 0 }, lengths))
}

fn read_name_and_extras(r: &mut Reader, record: &mut Record, [name, extras]: [usize; 2]) -> Result<()> {
    record.path = decode_name(r.peek().get(..name).unwrap_or_default());
    r.decoded("name", name, "text", record.path.as_str())?;
    r.limited(extras, |r| {
        while let [_, _, low, high, rest @ ..] = r.peek()
            && let length = usize::from(u16::from_le_bytes([*low, *high]))
            && length <= rest.len()
        {
            r.block("extra", 4 + length, |r| read_extra(r, record))?;
        }
        r.tail();
        Ok(())
    })
}

fn read_extra(r: &mut Reader, record: &mut Record) -> Result<()> {
    let id = r.u16("id")?;
    r.in_hex();
    r.u16("length")?;
    let Record { size, packed_size, local_offset, .. } = record;
    for (name, value) in [("size", size), ("packed_size", packed_size), ("local_offset", local_offset)] {
        if id == ZIP64_EXTRA && *value == SEE_ZIP64 {
            *value = r.u64(name)?;
        }
    }
    r.rest("data");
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
            r.u32("crc32")?;
            r.in_hex();
            ["packed_size", "size"]
                .into_iter()
                .try_for_each(|name| if is_wide { r.u64(name).map(drop) } else { r.u32(name).map(drop) })
        })
    })
}
