//! IFF and RIFF files: chunks that each have a tag and a size, and may hold more chunks.
//!
//! Sources:
//! - Jerry Morrison's EA IFF 85 standard: <https://github.com/1fish2/IFF>

use super::{PARTS, record_bytes};
use crate::asset::{Asset, Kind};
use crate::bytes::{Endian, Layer, Reader, Result, Severity, Span, latin1};
use crate::formats::kit::text::looks_like_text;
use crate::formats::{Candidate, Content, Context, Identity};

type Tag = [u8; 4];

const HEADER_BYTES: u64 = 8;
/// A header and a type.
const FORM_BYTES: u64 = 12;
/// Chunks that hold a type and more chunks.
const GROUPS: [&Tag; 6] = [b"FORM", b"LIST", b"CAT ", b"PROP", b"RIFF", b"RIFX"];
/// The chunks that IFF defines as text in any form.
const TEXTS: [&Tag; 5] = [b"NAME", b"AUTH", b"ANNO", b"(c) ", b"TEXT"];
const LONGEST_TEXT_BYTES: u64 = 1 << 16;
/// The size that a program writes to a pipe, where it cannot go back to fill in the true one.
const OPEN_ENDED: u32 = u32::MAX;

pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let type_name = if Form::of(candidate.head)?.tag.starts_with(b"RIF") { "RIFF" } else { "IFF" };
    Some(Identity::new(Kind::Data, type_name, ChunkFile(candidate.bytes.clone())))
}

/// The length of the file that starts `rest`.
pub fn measure(rest: &Span) -> Option<u64> {
    let head = rest.sub(0, FORM_BYTES + HEADER_BYTES).read().ok()?;
    let form = Form::of(&head)?;
    let first_end = FORM_BYTES + HEADER_BYTES + u64::from(size_in(*head.last_chunk()?, form.endian));
    let len = form.len(rest.len);
    (first_end <= len && len <= rest.len).then_some(len)
}

fn is_tag(tag: &[u8]) -> bool {
    tag.first().is_some_and(u8::is_ascii_graphic) && tag.iter().all(|it| it.is_ascii_graphic() || *it == b' ')
}

fn size_in(stored: [u8; 4], endian: Endian) -> u32 {
    if endian == Endian::Little { u32::from_le_bytes(stored) } else { u32::from_be_bytes(stored) }
}

/// The outermost chunk.
struct Form {
    tag: Tag,
    size: u32,
    form_type: Tag,
    endian: Endian,
}

impl Form {
    fn of(head: &[u8]) -> Option<Self> {
        let &[tag, size, form_type, first, first_size, ..] = head.as_chunks().0 else { return None };
        let endian = if tag == *b"RIFF" { Endian::Little } else { Endian::Big };
        let has_type = is_tag(&form_type) || form_type == *b"    ";
        let is_form = GROUPS.contains(&&tag) && has_type && is_tag(&first);
        let is_prose = looks_like_text(&size) && looks_like_text(&first_size);
        (is_form && !is_prose).then(|| Self { tag, size: size_in(size, endian), form_type, endian })
    }

    /// With its header, given how many bytes there are. Kohan does not count the type in the size.
    fn len(&self, available: u64) -> u64 {
        let size = u64::from(self.size);
        let is_kohans = matches!(&self.form_type, b"TGAR" | b"TGSV") && size + FORM_BYTES <= available;
        size + if is_kohans { FORM_BYTES } else { HEADER_BYTES }
    }
}

struct ChunkFile(Layer);

impl Content for ChunkFile {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let (form_type, count) = read(r, &self.0, &mut |_, _, _| Ok(false))?;
        cx.fact("Form", latin1(&form_type).trim_end());
        cx.fact("Chunks", count);
        Ok(Asset::None)
    }
}

/// Reads the data of a chunk at the top of the form, if it knows the tag, and gives whether it did.
pub type ReadData<'a> = &'a mut dyn FnMut(&mut Reader, &Tag, &Span) -> Result<bool>;

/// Records every chunk of `file`, and gives the form's type and the number of chunks.
pub fn read(r: &mut Reader, file: &Layer, read_data: ReadData) -> Result<(Tag, u64)> {
    let form = Form::of(&file.span(0, FORM_BYTES + HEADER_BYTES).clipped().read()?);
    let form = form.ok_or_else(|| r.damaged("iff.no_chunk", "no chunk follows the header"))?;
    r.set_endian(form.endian);
    let is_open_ended = form.size == 0 || form.size == OPEN_ENDED;
    let len = if is_open_ended { file.len() } else { form.len(file.len()) };
    r.open(&file.span(0, FORM_BYTES), |r| {
        r.group("form", |r| {
            r.tag("tag")?;
            r.u32("size")?;
            match len.saturating_sub(file.len()) {
                0 => {}
                // Some programs count the header too.
                1..=HEADER_BYTES => {
                    r.note(
                        "iff.size.counts_header",
                        format_args!("the size is too large for the file's {} bytes", file.len()),
                    );
                }
                missing => {
                    r.error(
                        "iff.cut_short",
                        format_args!("the file is cut short: {missing} of its {len} bytes are missing"),
                    );
                }
            }
            r.tag("type")
        })
    })?;
    let mut walk = Walk { endian: form.endian, count: 0 };
    let end = walk.chunks(r, &file.all().after(FORM_BYTES), len, Holds::Data(read_data))?;
    let rest = file.all().after(end);
    if rest.len > 0 {
        record_bytes(r, ("unknown_trailing", "Bytes after the last chunk."), &rest)?;
        let (severity, cause) = match end + HEADER_BYTES < len.min(file.len()) {
            true => (Severity::Warning, "no chunk starts here"),
            false => (Severity::Note, "the form ends here"),
        };
        r.report(
            "iff.tail",
            severity,
            Some(rest.clone()),
            format_args!("{cause}, and {} bytes are left", rest.len),
        );
    }
    Ok((form.form_type, walk.count))
}

/// What the chunks of a group hold.
enum Holds<'a> {
    Data(ReadData<'a>),
    Text,
    Unknown,
}

struct Walk {
    endian: Endian,
    count: u64,
}

impl Walk {
    /// Reads the chunks of `room` that start before the offset `limit`, and gives where they end.
    fn chunks(&mut self, r: &mut Reader, room: &Span, limit: u64, mut holds: Holds) -> Result<u64> {
        let mut rest = room.clone();
        while let Some((tag, size)) = self.header_at(&rest).filter(|_| rest.start < limit) {
            self.count += 1;
            PARTS.check(self.count)?;
            let data = rest.sub(HEADER_BYTES, u64::from(size).min(rest.len - HEADER_BYTES));
            let after = rest.after(HEADER_BYTES + data.len);
            // Chunks should start at even offsets, but some programs leave out the byte that makes it so.
            let is_unpadded = || self.header_at(&after).is_some_and(|(_, size)| u64::from(size) < after.len);
            let padding = after.sub(0, u64::from(data.len % 2 == 1 && after.len > 0 && !is_unpadded()));
            r.group(latin1(&tag), |r| {
                r.open(&rest.sub(0, HEADER_BYTES), |r| {
                    r.tag("tag")?;
                    r.u32("size")?;
                    if data.len < size.into() && size != OPEN_ENDED {
                        r.error(
                            "iff.chunk.size",
                            format_args!("the chunk claims {size} bytes, and {} are left", data.len),
                        );
                    }
                    Ok(())
                })?;
                self.data(r, &tag, &data, &mut holds)?;
                record_bytes(r, "padding", &padding)
            })?;
            rest = after.after(padding.len);
        }
        Ok(rest.start)
    }

    fn header_at(&self, rest: &Span) -> Option<(Tag, u32)> {
        let header = (rest.len >= HEADER_BYTES).then(|| rest.sub(0, HEADER_BYTES).read())?.ok()?;
        let &[tag, size] = header.as_chunks().0 else { return None };
        is_tag(&tag).then(|| (tag, size_in(size, self.endian)))
    }

    fn data(&mut self, r: &mut Reader, tag: &Tag, data: &Span, holds: &mut Holds) -> Result<()> {
        if GROUPS.contains(&tag) && data.len >= 4 {
            let group_type = r.open(&data.sub(0, 4), |r| r.tag("type"))?;
            let holds = if group_type == *b"INFO" { Holds::Text } else { Holds::Unknown };
            let end = self.chunks(r, &data.after(4), data.end(), holds)?;
            return record_bytes(r, "unknown", &data.after(end - data.start));
        }
        let is_text =
            (matches!(holds, Holds::Text) || TEXTS.contains(&tag)) && data.len <= LONGEST_TEXT_BYTES;
        if is_text {
            return r.open(data, |r| r.text("text", r.remaining()).map(drop));
        }
        // A chunk that cannot be read keeps the fields that it has, and the walk goes on.
        if let Holds::Data(read) = holds
            && r.attempt(|r| read(r, tag, data)) != Some(false)
        {
            return Ok(());
        }
        record_bytes(r, "unknown", data)
    }
}
