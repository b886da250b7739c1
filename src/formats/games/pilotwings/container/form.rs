//! FORM files: tagged chunks, any of which may be wrapped in a `GZIP` chunk that holds MIO0.

use smol_str::format_smolstr;

use crate::bytes::limits::{self, Limit};
use crate::bytes::{
    self, Endian, Error, FourCc, Label, Layer, Pieces, Reader, Result, Role, Severity, Span, latin1, record,
};
use crate::codec::n64::{Mio0, mio0};

pub type Tag = [u8; 4];

pub const FORM_HEADER_BYTES: usize = 12;
pub const CHUNK_HEADER_BYTES: usize = 8;
const WRAPPER_BYTES: usize = 2 * CHUNK_HEADER_BYTES;
/// A retail flight has a few thousand.
const CHUNKS: Limit = Limit { code: "limit.pw64.chunks", name: "chunks in one FORM", max: 65_536 };
/// Payloads are padded to a multiple of this.
const ALIGNMENT: usize = 8;

/// A tag as it stands in addresses and messages.
pub fn tag_text(tag: Tag) -> String {
    tag.trim_ascii_end().escape_ascii().to_string()
}

/// Nearly every chunk is one of a few, whose names are not worth making each time.
fn tag_label(tag: Tag) -> Label {
    let usual =
        ["COMM", "PAD", "PART", "NAME", "DATA"].into_iter().find(|it| it.as_bytes() == tag.trim_ascii_end());
    usual.map_or_else(|| tag_text(tag).into(), Label::from)
}

record! {
    pub struct ChunkHeader {
        tag: FourCc,
        size: u32,
    }
}

/// The tag and the size that a FORM or a chunk starts with.
pub fn chunk_header(bytes: &[u8]) -> Option<(Tag, usize)> {
    let ChunkHeader { tag, size } = bytes::Stored::decode(bytes.get(..CHUNK_HEADER_BYTES)?, Endian::Big);
    Some((tag.0, size as usize))
}

/// The type and the whole length of the FORM that `bytes` start with.
pub fn form_header(bytes: &[u8]) -> Option<(Tag, u64)> {
    let (_, size) = chunk_header(bytes).filter(|(tag, size)| tag == b"FORM" && *size >= 4)?;
    Some((*bytes[CHUNK_HEADER_BYTES..].first_chunk()?, (size + CHUNK_HEADER_BYTES) as u64))
}

/// The bytes of one asset.
#[derive(Clone)]
pub struct Stored {
    pub layer: Layer,
    pub packaging: Packaging,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packaging {
    /// A whole file, expected to be of this type.
    Form(Tag),
    /// One chunk of a file that holds many assets.
    Chunk,
    /// The payload of a chunk with this tag, as some extractors write it.
    Payload(Tag),
}

/// Where a chunk lies, found without decompressing it.
pub struct Chunk {
    /// For a wrapped chunk, the tag inside.
    pub tag: Tag,
    /// With its header.
    pub stored: Span,
    wrapping: Wrapping,
}

#[derive(Clone, Copy)]
enum Wrapping {
    /// A payload by itself.
    Bare,
    Plain,
    /// `ordinal` counts the file's wrapped chunks from 1.
    Mio0 {
        ordinal: usize,
        len: usize,
    },
}

impl Chunk {
    /// The chunk at the start of `ahead`, whose bytes are `bytes`. `unpacked` counts the MIO0 layers so far.
    fn at(ahead: &Span, bytes: &[u8], unpacked: &mut usize) -> Option<Self> {
        let (tag, size) = chunk_header(bytes)?;
        let bytes = &bytes[..bytes.len().min(CHUNK_HEADER_BYTES + size)];
        let stored = ahead.sub(0, bytes.len() as u64);
        let Some((tag, len)) = chunk_header(&bytes[CHUNK_HEADER_BYTES..]).filter(|_| tag == *b"GZIP") else {
            return Some(Self { tag, stored, wrapping: Wrapping::Plain });
        };
        *unpacked += 1;
        Some(Self { tag, stored, wrapping: Wrapping::Mio0 { ordinal: *unpacked, len } })
    }

    pub fn is_packed(&self) -> bool {
        matches!(self.wrapping, Wrapping::Mio0 { .. })
    }

    pub fn payload(&self) -> Span {
        match self.wrapping {
            Wrapping::Bare => self.stored.clone(),
            Wrapping::Plain => self.stored.after(CHUNK_HEADER_BYTES as u64),
            Wrapping::Mio0 { ordinal, len } => {
                let name = if ordinal == 1 { "MIO0".into() } else { format_smolstr!("MIO0 {ordinal}") };
                self.stored.after(WRAPPER_BYTES as u64).unpacked(name, len as u64, Mio0).all()
            }
        }
    }
}

impl Stored {
    pub fn form(layer: Layer, file_type: Tag) -> Self {
        Self { layer, packaging: Packaging::Form(file_type) }
    }

    /// The chunks, as far as they can be followed.
    pub fn chunks(&self) -> impl Iterator<Item = Chunk> + use<> {
        let (all, mut unpacked) = (self.layer.all(), 0);
        let bytes = all.read().unwrap_or_default();
        let (mut body, bare) = match self.packaging {
            Packaging::Form(_) => {
                (FORM_HEADER_BYTES..form_header(&bytes).map_or(0, |it| it.1 as usize), None)
            }
            Packaging::Chunk => (0..bytes.len(), None),
            Packaging::Payload(tag) => {
                (0..0, Some(Chunk { tag, stored: all.clone(), wrapping: Wrapping::Bare }))
            }
        };
        let following = std::iter::from_fn(move || {
            let rest = bytes.get(body.start..body.end.min(bytes.len()))?;
            let chunk = Chunk::at(&all.after(body.start as u64), rest, &mut unpacked)?;
            body.start += chunk.stored.len as usize;
            Some(chunk)
        });
        bare.into_iter().chain(following).take(CHUNKS.max as usize)
    }

    /// The first payload with this tag, unless getting it would mean decompressing.
    pub fn plain(&self, tag: &Tag) -> Option<Span> {
        self.chunks()
            .find(|chunk| chunk.tag == *tag)
            .filter(|chunk| !chunk.is_packed())
            .map(|chunk| chunk.payload())
    }

    /// The same file with its chunks unwrapped, which the game would accept too. `None` if none is wrapped.
    pub fn unwrapped(&self) -> Option<Layer> {
        self.chunks().find(|chunk| chunk.is_packed())?;
        let plain_parts = |chunk: Chunk| {
            let header_at = if chunk.is_packed() { CHUNK_HEADER_BYTES as u64 } else { 0 };
            [chunk.stored.sub(header_at, CHUNK_HEADER_BYTES as u64), chunk.payload()]
        };
        let body: Vec<Span> = self.chunks().flat_map(plain_parts).collect();
        let mut pieces = Pieces::default();
        if let Packaging::Form(_) = self.packaging {
            let size = u32::try_from(4 + body.iter().map(|part| part.len).sum::<u64>()).unwrap_or(u32::MAX);
            let size = Layer::of_bytes("FORM size", size.to_be_bytes().to_vec());
            [self.layer.span(0, 4), size.all(), self.layer.span(8, 4)]
                .iter()
                .for_each(|part| pieces.push(part));
        }
        body.iter().for_each(|part| pieces.push(part));
        Some(pieces.into_layer("unwrapped"))
    }

    /// Reads an asset that is one `COMM` chunk.
    pub fn read_main<T>(&self, r: &mut Reader, read: impl FnOnce(&mut Reader) -> Result<T>) -> Result<T> {
        let (mut read, mut value) = (Some(read), None);
        self.read(r, |r, tag| {
            match read.take_if(|_| tag == b"COMM") {
                Some(read) => value = Some(read(r)?),
                None => ignore(r),
            }
            Ok(())
        })?;
        value.ok_or_else(|| self.lacks(b"COMM"))
    }

    /// Gives `visit` each payload. A chunk that fails does not stop the others; the first failure is the
    /// result.
    pub fn read(&self, r: &mut Reader, visit: impl FnMut(&mut Reader, &Tag) -> Result<()>) -> Result<()> {
        self.read_with_runs(r, |_| Ok(()), visit)
    }

    /// [`Stored::read`], where `run` may first take any number of whole chunks and record them its own way.
    pub fn read_with_runs(
        &self,
        r: &mut Reader,
        mut run: impl FnMut(&mut Reader) -> Result<()>,
        mut visit: impl FnMut(&mut Reader, &Tag) -> Result<()>,
    ) -> Result<()> {
        r.open(&self.layer.all(), |r| match self.packaging {
            Packaging::Payload(tag) => r.group(tag_label(tag), |r| read_payload(r, &tag, &mut visit)),
            Packaging::Chunk => read_chunks(r, &mut run, &mut visit),
            Packaging::Form(file_type) => {
                let len = r.group("form", |r| read_form_header(r, file_type))?;
                let result = r.limited(len, |r| read_chunks(r, &mut run, &mut visit));
                if r.remaining() > 0 {
                    let spare = r.remaining();
                    r.tail();
                    r.warn("pw64.form.tail", format!("{spare} bytes follow the end of the FORM"));
                }
                result
            }
        })
    }

    /// The error for an asset that cannot be made without this chunk.
    pub fn lacks(&self, tag: &Tag) -> Error {
        match self.packaging {
            Packaging::Payload(_) => Error::unsupported(
                "pw64.chunk.alone",
                format!(
                    "this is one chunk of an asset that also needs its {} chunk; open the ROM or the whole FORM",
                    tag_text(*tag)
                ),
            ),
            _ => Error::damaged("pw64.chunk.missing", format!("there is no {} chunk", tag_text(*tag)))
                .at(self.layer.span(0, 0)),
        }
    }
}

/// The stored length of the chunk at the cursor, if it has this tag or wraps a chunk that has.
pub fn leading_chunk_len(r: &Reader, tag: &Tag) -> Option<usize> {
    Chunk::at(&r.ahead(), r.peek(), &mut 0)
        .filter(|chunk| chunk.tag == *tag)
        .map(|chunk| chunk.stored.len as usize)
}

/// Passes over a chunk that the game would pass over too.
pub fn ignore(r: &mut Reader) {
    r.rest("unknown");
    r.note("pw64.chunk.ignored", "the game ignores this chunk");
}

/// The text of a chunk, which ends at a zero.
pub fn read_text(r: &mut Reader) -> Result<String> {
    let text = r.text("text", memchr::memchr(0, r.peek()).map_or(r.remaining(), |end| end + 1))?;
    r.tail();
    Ok(text)
}

/// [`read_text`] without the fields.
pub fn text_of(payload: &Span) -> Option<String> {
    Some(latin1(payload.read().ok()?.split(|byte| *byte == 0).next()?))
}

/// Gives the length of the chunks that are there.
fn read_form_header(r: &mut Reader, expected: Tag) -> Result<usize> {
    if r.remaining() == 0 {
        return Err(
            r.damaged("pw64.form.empty", "the file has no bytes; the ROM may have been cut short before it")
        );
    }
    let signature = r.tag("signature")?;
    if signature != *b"FORM" {
        return Err(r.damaged(
            "pw64.form.signature",
            format!("the file starts with \"{}\", not \"FORM\"", signature.escape_ascii()),
        ));
    }
    let size = r.u32(("size", "Bytes that follow this field."))? as usize;
    if size > r.remaining() {
        r.error(
            "pw64.form.size",
            format!("the FORM claims {size} more bytes, but {} are left", r.remaining()),
        );
    }
    let found = r.tag("type")?;
    if found != expected {
        r.warn(
            "pw64.form.type",
            format!("the file table calls this file {}, not {}", tag_text(expected), tag_text(found)),
        );
    }
    Ok(size.saturating_sub(4).min(r.remaining()))
}

/// Reads the payload of a chunk with this tag.
type Visit<'a> = &'a mut dyn FnMut(&mut Reader, &Tag) -> Result<()>;

fn read_chunks(r: &mut Reader, run: &mut dyn FnMut(&mut Reader) -> Result<()>, visit: Visit) -> Result<()> {
    let (mut count, mut unpacked, mut outcome) = (0, 0, Ok(()));
    loop {
        run(r)?;
        if r.remaining() == 0 {
            return outcome;
        }
        count += 1;
        CHUNKS.check(count)?;
        let is_chunk = |chunk: &Chunk| chunk.is_packed() || chunk.tag != [0; 4];
        let Some(chunk) = Chunk::at(&r.ahead(), r.peek(), &mut unpacked).filter(is_chunk) else {
            r.tail();
            return outcome.and(Err(r.damaged("pw64.chunk.invalid", "these bytes are not a chunk")));
        };
        let result = r.group(tag_label(chunk.tag), |r| {
            r.limited(chunk.stored.len as usize, |r| read_chunk(r, &chunk, visit))
        });
        if outcome.is_ok() {
            outcome = result;
        } else {
            r.recover(result);
        }
    }
}

fn read_chunk(r: &mut Reader, chunk: &Chunk, visit: Visit) -> Result<()> {
    let size = r.value::<ChunkHeader>(if chunk.is_packed() { "wrapper" } else { "header" })?.size as usize;
    if size > r.remaining() {
        r.error("pw64.chunk.size", format!("the chunk claims {size} bytes, but {} are left", r.remaining()));
    }
    if !chunk.is_packed() {
        return read_payload(r, &chunk.tag, visit);
    }
    r.value::<ChunkHeader>("header")?;
    let payload = chunk.payload();
    limits::UNPACKED_BYTES.check(payload.len).map_err(|error| error.at(r.last_span().after(4)))?;
    r.lazy("mio0", r.remaining(), read_mio0)?;
    r.open(&payload, |r| r.limited(r.remaining(), |r| read_payload(r, &chunk.tag, visit)))
}

fn read_payload(r: &mut Reader, tag: &Tag, visit: Visit) -> Result<()> {
    if tag == b"PAD " {
        r.rest("padding");
        return Ok(());
    }
    visit(r, tag)?;
    let spare = r.remaining();
    r.tail();
    if spare >= ALIGNMENT {
        r.warn("pw64.chunk.tail", format!("{spare} bytes are left after the last field"));
    }
    Ok(())
}

fn read_mio0(r: &mut Reader) -> Result<()> {
    let (stream, extent) = (r.ahead(), mio0::Extent::of(r.peek()));
    r.tag("signature")?;
    r.u32(("size", "Bytes after decompression."))?;
    r.u32(("matches_offset", "From the signature."))?;
    r.u32(("literals_offset", "From the signature."))?;
    let Some(extent) = extent else {
        r.rest("unknown");
        return Ok(());
    };
    let streams = [
        (("flags", "One bit a token: 1 for a literal, 0 for a match."), &extent.flags),
        (("matches", "Four bits of length less 3, twelve of distance less 1."), &extent.matches),
        (("literals", "Bytes that are output as they are."), &extent.literals),
    ];
    for (label, range) in streams.into_iter().filter(|(_, range)| !range.is_empty()) {
        let up_to = |r: &Reader, offset: usize| offset.saturating_sub((r.offset() - stream.start) as usize);
        r.skip("padding", up_to(r, range.start))?;
        r.bytes(label, up_to(r, range.end))?;
        r.last().mark(Role::Member);
    }
    r.tail();
    if extent.overrun > 0 {
        let last_match = stream.sub(extent.matches.end as u64 - 2, 2);
        let message = format!("the last match passes the end of the output by {} bytes", extent.overrun);
        r.report("mio0.overrun", Severity::Warning, Some(last_match), message);
    }
    Ok(())
}
