//! The disc label, which ISO 9660 calls the primary volume descriptor.

use super::{Record, Standard};
use crate::bytes::{Endian, Reader, Result, Span, Storage, latin1};
use crate::formats::platforms::cd::sector::FORM_1_BYTES;

#[derive(Clone)]
pub struct Label {
    pub standard: Standard,
    pub volume: String,
    pub album: String,
    pub publisher: String,
    pub application: String,
    pub created: Option<String>,
    pub path_table_block: u32,
    pub path_table_bytes: u32,
    pub(super) path_table_field: Span,
    pub(super) root: Option<Record>,
}

/// Reads the label at position `primary`, and the heads of the others.
pub fn read_all(r: &mut Reader, standard: Standard, primary: usize) -> Result<Label> {
    let read_others = |r: &mut Reader, count: usize| {
        (0..count).try_for_each(|_| {
            r.group("further_label", |r| {
                r.limited(FORM_1_BYTES, |r| {
                    read_head(r)?;
                    r.tail();
                    Ok(())
                })
            })
        })
    };
    read_others(r, primary)?;
    let label = r.group("label", |r| r.limited(FORM_1_BYTES, |r| read(r, standard)))?;
    read_others(r, r.remaining() / FORM_1_BYTES)?;
    Ok(label)
}

fn read_head(r: &mut Reader) -> Result<()> {
    let kind = r.u8("type")?;
    r.last().means(|| match kind {
        0 => "boot record",
        1 => "standard",
        2 => "other character set",
        super::TERMINATOR => "terminator",
        _ => "unknown",
    });
    r.text("standard", 5)?;
    r.u8("version")?;
    r.u8("flags").map(drop)
}

fn read(r: &mut Reader, standard: Standard) -> Result<Label> {
    let is_iso = standard == Standard::Iso9660;
    read_head(r)?;
    text(r, "system", 32)?;
    let volume = text(r, "volume", 32)?;
    r.skip("padding", 8)?;
    standard.number(r, "volume_blocks", Reader::u32)?;
    text(r, "character_set", 32)?;
    for name in ["volumes_in_album", "volume_number", "block_size"] {
        standard.number(r, name, Reader::u16)?;
    }
    let path_table_bytes = standard.number(r, "path_table_size", Reader::u32)?;
    if is_iso {
        r.set_endian(Endian::Little);
        r.tuple::<u32, _>("little_endian_path_tables", ["block", "copy_block"])?;
        r.set_endian(Endian::Big);
    } else {
        r.skip("padding", 8)?;
    }
    let path_table_block = r.u32("path_table_block")?;
    let path_table_field = r.last_span();
    r.u32("path_table_copy_block")?;
    let root =
        is_iso.then(|| r.group("root", |r| r.limited(34, |r| Record::read(r, standard)))).transpose()?;
    r.skip("padding", if is_iso { 0 } else { 34 })?;
    let (album, publisher) = (text(r, "album", 128)?, text(r, "publisher", 128)?);
    text(r, "data_preparer", 128)?;
    let application = text(r, "application", 128)?;
    for name in ["copyright_file", "abstract_file", "bibliography_file"] {
        text(r, name, 37)?;
    }
    let created = read_date(r, "created")?;
    for name in ["modified", "expires", "effective"] {
        read_date(r, name)?;
    }
    r.u8("structure_version")?;
    r.tail();
    Ok(Label {
        standard,
        volume,
        album,
        publisher,
        application,
        created,
        path_table_block,
        path_table_bytes,
        path_table_field,
        root,
    })
}

/// Text that is padded with spaces.
fn text(r: &mut Reader, name: &'static str, len: usize) -> Result<String> {
    let text = latin1(r.peek().get(..len).unwrap_or_default()).trim_matches([' ', '\0']).to_owned();
    r.decoded(name, len, Storage::ParsedText, text.as_str())?;
    Ok(text)
}

fn read_date(r: &mut Reader, name: &'static str) -> Result<Option<String>> {
    let date = date_of(&r.text(name, 17)?);
    r.last().means(|| date.clone().unwrap_or_else(|| "not set".to_owned()));
    Ok(date)
}

fn date_of(text: &str) -> Option<String> {
    let digits = &text[..text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len())];
    // One mastering program writes 2026 as 19126.
    let (year, rest) = match digits.strip_prefix("191").filter(|_| digits.len() == 17) {
        Some(rest) => (format!("20{}", &rest[..2]), &rest[2..]),
        None => (digits.get(..4)?.to_owned(), digits.get(4..14)?),
    };
    let [month, day, hour, minute, second] = [0, 2, 4, 6, 8].map(|at| &rest[at..at + 2]);
    (month != "00").then(|| format!("{year}-{month}-{day} {hour}:{minute}:{second}"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn dates_survive_the_year_2000() {
        assert_eq!(super::date_of("1995013113572000").unwrap(), "1995-01-31 13:57:20");
        assert_eq!(super::date_of("19126122511242100").unwrap(), "2026-12-25 11:24:21");
        assert_eq!(super::date_of("0000000000000000"), None);
    }
}
