//! Directory records and the path table.

use std::ops::Range;

use super::Standard;
use crate::bytes::{Reader, Result, Span, Storage, latin1};
use crate::formats::platforms::cd::sector::FORM_1_BYTES;

/// Among the flags of ISO 9660.
const MULTI_EXTENT: u8 = 0x80;
const CD_AUDIO: u16 = 0x4000;
const DIRECTORY: u16 = 0x8000;

#[derive(Clone)]
pub struct Record {
    pub name: String,
    /// Where the data starts, after any extended attributes.
    pub block: i64,
    pub size: u64,
    pub is_directory: bool,
    pub is_cd_audio: bool,
    /// Whether the file goes on in the next record.
    pub continues: bool,
    /// From its attributes. The subheaders of its sectors carry it.
    pub file_number: Option<u8>,
    /// The number that its sectors carry, if other files' sectors lie among them.
    pub interleaved_as: Option<u8>,
    pub span: Span,
}

impl Record {
    pub fn blocks(&self) -> Range<i64> {
        super::blocks(self.block, self.size)
    }

    pub(super) fn read(r: &mut Reader, standard: Standard) -> Result<Self> {
        let start = r.offset();
        let len = r.u8("length")?;
        let span = r.layer().span(start, len.into());
        r.limited(usize::from(len).saturating_sub(1), |r| {
            let attribute_blocks =
                r.u8(("attribute_blocks", "Sectors of extended attributes before the data."))?;
            let block = i64::from(standard.number(r, "block", Reader::u32)?) + i64::from(attribute_blocks);
            let size = standard.number(r, "size", Reader::u32)?.into();
            let [year, month, day, hour, minute, second] =
                r.peek().first_chunk().copied().unwrap_or_default();
            let year = 1900 + u32::from(year);
            r.decoded(
                "date",
                6,
                Storage::Custom("date"),
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"),
            )?;
            r.value::<i8>(if standard == Standard::Iso9660 { "time_zone" } else { "padding" })?;
            let flags = r.u8("flags")?;
            r.last().flag("hidden", 1);
            let continues = standard == Standard::Iso9660 && flags & MULTI_EXTENT != 0;
            if standard == Standard::Iso9660 {
                r.last().flag("multi_extent", MULTI_EXTENT.into());
            }
            let interleave = r.tuple::<u8, _>("interleave", ["taken", "skipped"])?;
            standard.number(r, "volume_number", Reader::u16)?;
            let name_len = usize::from(r.u8("name_length")?);
            let name = read_name(r, name_len)?;
            r.skip("padding", r.remaining().min(1 - name_len % 2))?;
            let (attributes, file_number) = read_attributes(r, standard)?.unzip();
            let attributes = attributes.unwrap_or_default();
            let (name, is_directory) = match standard {
                Standard::GreenBook => (name, attributes & DIRECTORY != 0),
                Standard::Iso9660 => (without_version(&name).to_owned(), flags & 2 != 0),
            };
            let interleaved_as = (interleave != [0, 0]).then_some(file_number.unwrap_or_default());
            Ok(Self {
                name,
                block,
                size,
                is_directory,
                is_cd_audio: attributes & CD_AUDIO != 0,
                continues,
                file_number,
                interleaved_as,
                span,
            })
        })
    }
}

fn read_name(r: &mut Reader, len: usize) -> Result<String> {
    let name = match r.peek().get(..len).unwrap_or_default() {
        [0] => ".".to_owned(),
        [1] => "..".to_owned(),
        stored => latin1(stored),
    };
    r.decoded("name", len, Storage::ParsedText, name.as_str())?;
    Ok(name)
}

/// `NAME.;1` is the file `NAME`.
fn without_version(name: &str) -> &str {
    name.rsplit_once(';').map_or(name, |(name, _)| name.strip_suffix('.').unwrap_or(name))
}

/// The attributes and file number, which ISO 9660 has only with the XA extension.
fn read_attributes(r: &mut Reader, standard: Standard) -> Result<Option<(u16, u8)>> {
    let is_xa = r.peek().get(6..8) == Some(b"XA");
    if standard == Standard::Iso9660 && !is_xa {
        r.tail();
        return Ok(None);
    }
    r.tuple::<u16, _>("owner", ["group", "user"])?;
    let attributes = r.hex::<u16>(("attributes", "Permissions in the low twelve bits."))?;
    r.last().flag("cd_audio", CD_AUDIO.into()).flag("directory", DIRECTORY.into());
    r.text(if is_xa { "signature" } else { "padding" }, 2)?;
    let file_number = r.u8(("file_number", "What the subheaders of its sectors carry."))?;
    r.tail();
    Ok(Some((attributes, file_number)))
}

/// The records of a directory, but for itself and its parent. A bad one costs the rest of its sector.
pub fn read(r: &mut Reader, standard: Standard) -> Vec<Record> {
    let (mut records, mut count) = (Vec::new(), 0);
    while r.remaining() > 0 {
        r.attempt(|r| {
            r.limited(r.remaining().min(FORM_1_BYTES), |r| {
                while r.peek().first().is_some_and(|len| *len > 0) {
                    count += 1;
                    let record = r.deferred(count - 1, move |r| Record::read(r, standard))?;
                    r.last().means(|| &record.name);
                    records.extend((!matches!(record.name.as_str(), "." | "..")).then_some(record));
                }
                r.tail();
                Ok(())
            })
        });
    }
    records
}

/// Reads the Green Book's path table, and gives the root's block and the field that holds it.
pub fn read_path_table(r: &mut Reader) -> Result<(i64, Span)> {
    let read_entry = |r: &mut Reader| {
        let name_len = usize::from(r.u8("name_length")?);
        let attribute_blocks = r.u8("attribute_blocks")?;
        let block = (i64::from(r.u32("block")?) + i64::from(attribute_blocks), r.last_span());
        r.u16(("parent", "The number of its parent's entry, counted from 1."))?;
        read_name(r, name_len)?;
        r.skip("padding", r.remaining().min(name_len % 2))?;
        Ok(block)
    };
    let root = r.deferred(0, read_entry)?;
    for index in 1.. {
        if r.peek().first().is_none_or(|len| *len == 0)
            || r.attempt(|r| r.deferred(index, read_entry)).is_none()
        {
            break;
        }
    }
    r.tail();
    Ok(root)
}
