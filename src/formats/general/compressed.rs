//! Files that are one compressed stream: gzip, zlib, MIO0, Yay0 and Yaz0. Each holds one member.
//!
//! Sources:
//! - queueRAM's sm64tools: <https://github.com/queueRAM/sm64tools>

use std::sync::OnceLock;

use super::deflate::{self, Extent, GZIP_SIGNATURE, Wrapper};
use super::record_bytes;
use crate::asset::{Asset, Kind};
use crate::bytes::{
    Check, Endian, Error, Layer, Patches, Ranges, Reader, Result, Severity, Span, Storage, latin1,
};
use crate::codec::n64::Lz;
use crate::formats::{Candidate, Content, Context, Entry, Identity};
use crate::jobs::Progress;

/// For a member whose container says nothing of its name.
const NAMELESS: &str = "unpacked";
/// Room for a gzip header's extra field, and for a name and a comment.
const GZIP_HEADER_BYTES: u64 = 128 << 10;
const GZIP_TRAILER_BYTES: u64 = 8;
const ZLIB_TRAILER_BYTES: u64 = 4;

pub fn probe(candidate: &Candidate) -> Option<Identity> {
    if candidate.head.starts_with(GZIP_SIGNATURE) {
        return Some(Deflated::identity(candidate, "GZIP", Wrapper::Gzip));
    }
    // Notes about a scheme start with its name too, but not with a plausible length after that.
    let (scheme, len) = Lz::of(candidate.head).filter(|(_, len)| *len < 1 << 27)?;
    let output = scheme.unpack(&candidate.bytes.all(), member_name(candidate.name), len);
    Some(Identity::new(
        Kind::Container,
        scheme.name(),
        Block { file: candidate.bytes.clone(), scheme, output },
    ))
}

pub fn probe_zlib(candidate: &Candidate) -> Option<Identity> {
    let is_whole_file = candidate.head.len() as u64 == candidate.bytes.len();
    (deflate::starts_zlib(candidate.head, is_whole_file) || candidate.is_chosen)
        .then(|| Deflated::identity(candidate, "ZLIB", Wrapper::Zlib))
}

/// `map.bin` for `map.bin.gz`, and `maps.tar` for `maps.tgz`.
fn member_name(file_name: &str) -> String {
    match file_name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty() && !stem.starts_with('@')) {
        Some((stem, extension)) if extension.eq_ignore_ascii_case("tgz") => format!("{stem}.tar"),
        Some((stem, _)) => stem.to_owned(),
        None => NAMELESS.to_owned(),
    }
}

/// One of Nintendo's blocks, whose header states its length.
struct Block {
    file: Layer,
    scheme: Lz,
    output: Layer,
}

impl Content for Block {
    fn is_branch(&self) -> bool {
        true
    }

    fn unpacked(&self) -> Result<Option<Layer>> {
        Ok(Some(self.output.clone()))
    }

    fn children(&self, _: &mut Context) -> Result<Vec<Entry>> {
        Ok(vec![Entry::file(self.output.name(), self.output.clone())])
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        r.open(&self.file.span(0, Lz::HEADER_BYTES), |r| {
            r.group("header", |r| {
                r.tag("signature")?;
                r.u32("unpacked_size")?;
                let names = match self.scheme {
                    Lz::Yaz0 => ["alignment", "padding"],
                    _ => ["matches_offset", "literals_offset"],
                };
                names.into_iter().try_for_each(|name| r.hex::<u32>(name).map(drop))
            })
        })?;
        r.member("data", &self.file.all().after(Lz::HEADER_BYTES));
        cx.fact("Unpacked size", self.output.len());
        self.output.span(0, 0).read().map(|_| Asset::None)
    }
}

struct Deflated {
    file: Layer,
    wrapper: Wrapper,
    /// The member's name, unless the header gives one.
    name: String,
    extent: OnceLock<Extent>,
}

impl Deflated {
    fn identity(candidate: &Candidate, type_name: &'static str, wrapper: Wrapper) -> Identity {
        let (file, name) = (candidate.bytes.clone(), member_name(candidate.name));
        Identity::new(Kind::Container, type_name, Self { file, wrapper, name, extent: OnceLock::new() })
    }

    fn extent(&self, progress: &Progress) -> Result<&Extent> {
        if let Some(known) = self.extent.get() {
            return Ok(known);
        }
        let extent = self.wrapper.measure(&self.file.all(), progress)?;
        Ok(self.extent.get_or_init(|| extent))
    }

    /// Gives the name that the header holds, if any, and where the header ends.
    fn read_header(&self, r: &mut Reader) -> Result<(Option<String>, u64)> {
        let (read, len): (fn(&mut Reader) -> _, _) = match self.wrapper {
            Wrapper::Gzip => (read_gzip_header, GZIP_HEADER_BYTES),
            Wrapper::Zlib => (read_zlib_header, 2),
        };
        r.open(&self.file.span(0, len).clipped(), |r| Ok((r.group("header", read)?, r.offset())))
    }

    fn output(&self, progress: &Progress) -> Result<Layer> {
        let Extent { packed, len, damage } = self.extent(progress)?;
        let stored_name = self.read_header(&mut Reader::silent(&self.file))?.0;
        let output = self.wrapper.layer(stored_name.as_ref().unwrap_or(&self.name), packed, *len);
        Ok(damage.clone().map(|damage| output.checked_by(Broken(damage))).unwrap_or(output))
    }

    fn read_trailer(&self, r: &mut Reader, packed: &Span) -> Result<()> {
        r.group("trailer", |r| {
            r.open(packed, |r| match self.wrapper {
                Wrapper::Gzip => {
                    r.set_endian(Endian::Little);
                    r.hex::<u32>("crc32")?;
                    r.u32(("size", "Of the last stream's output, modulo 4 GiB.")).map(drop)
                }
                Wrapper::Zlib => r.hex::<u32>("adler32").map(drop),
            })
        })
    }
}

impl Content for Deflated {
    fn is_branch(&self) -> bool {
        true
    }

    /// A gzip file is an archive like a zip, and is printed and hashed as it is stored.
    fn unpacked(&self) -> Result<Option<Layer>> {
        (self.wrapper == Wrapper::Zlib).then(|| self.output(&Progress::default())).transpose()
    }

    /// The header stays, with its name and its time.
    fn write_back(&self, cx: &mut Context, patches: &mut Patches) -> Result<()> {
        let Some(output) = self.output(cx.progress).ok().filter(|it| patches.is_pending(it)) else {
            return Ok(());
        };
        let header = self.file.span(0, self.read_header(&mut Reader::silent(&self.file))?.1).read()?;
        let rest = self.file.all().after(self.extent(cx.progress)?.packed.len).read()?;
        patches.replace(&self.file, [&header, &self.wrapper.pack(&output.read_whole()?)?[..], &rest].concat())
    }

    fn children(&self, cx: &mut Context) -> Result<Vec<Entry>> {
        let output = self.output(cx.progress)?;
        Ok(vec![Entry::file(output.name(), output.clone())])
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let header_end = self.read_header(r)?.1;
        let Extent { packed, len, damage } = self.extent(cx.progress)?;
        cx.fact("Unpacked size", len);
        if let Some(damage) = damage {
            r.member("data", &self.file.all().after(header_end));
            return Err(damage.clone());
        }
        let trailer_len = if self.wrapper == Wrapper::Gzip { GZIP_TRAILER_BYTES } else { ZLIB_TRAILER_BYTES };
        let (trailer, rest) = (packed.after(packed.len - trailer_len), self.file.all().after(packed.len));
        r.member("data", &self.file.span(header_end, trailer.start.saturating_sub(header_end)));
        self.read_trailer(r, &trailer)?;
        if rest.len > 0 {
            record_bytes(r, "unknown_trailing", &rest)?;
            r.report(
                "stream.tail",
                Severity::Note,
                Some(rest.clone()),
                format_args!("{} bytes follow the stream", rest.len),
            );
        }
        Ok(Asset::None)
    }
}

/// A stream that breaks or fails its checksum leaves all that it gave in doubt.
struct Broken(Error);

impl Check for Broken {
    fn damage(&self, _: &Ranges, _: &Progress) -> Result<Vec<Error>> {
        Ok(vec![self.0.clone()])
    }
}

fn read_zlib_header(r: &mut Reader) -> Result<Option<String>> {
    let method = r.hex::<u8>("method")?;
    r.last().means(|| format!("Deflate, with a window of {} bytes", 256 << (method >> 4)));
    r.hex::<u8>("flags")?;
    Ok(None)
}

fn read_gzip_header(r: &mut Reader) -> Result<Option<String>> {
    r.set_endian(Endian::Little);
    r.bytes("signature", 2)?;
    r.u8(("method", "8 is Deflate."))?;
    let flags = r.hex::<u8>((
        "flags",
        "Bits 1 to 4: there is a header checksum, an extra field, a name, a comment.",
    ))?;
    let has = |bit: u8| flags >> bit & 1 == 1;
    r.u32(("modified", "Seconds since 1970."))?;
    r.u8("extra_flags")?;
    r.u8("system")?;
    if has(2) {
        let len = r.u16("extra_length")?;
        r.skip("extra", len.into())?;
    }
    let name = has(3).then(|| read_string(r, "name")).transpose()?;
    has(4).then(|| read_string(r, "comment")).transpose()?;
    if has(1) {
        r.u16("header_crc")?;
    }
    Ok(name
        .as_deref()
        .and_then(|path| path.rsplit(['/', '\\']).next())
        .filter(|it| !it.is_empty())
        .map(Into::into))
}

/// The standard asks for Latin-1, but gzip stores a name as the system has it, which now means UTF-8.
fn read_string(r: &mut Reader, name: &'static str) -> Result<String> {
    let stored = &r.peek()[..memchr::memchr(0, r.peek()).unwrap_or(r.remaining())];
    let text = str::from_utf8(stored).map_or_else(|_| latin1(stored), str::to_owned);
    r.decoded(name, stored.len() + 1, Storage::ParsedText, text.as_str()).map(|()| text)
}
