//! gzip and zlib streams, through `flate2`. Only unpacking one tells its lengths.
//!
//! Sources:
//! - gzip: <https://www.rfc-editor.org/rfc/rfc1952>
//! - zlib: <https://www.rfc-editor.org/rfc/rfc1950>

use std::io::{self, BufReader, Read, Seek, Write};

use flate2::Compression;
use flate2::bufread::{GzDecoder, GzEncoder, MultiGzDecoder, ZlibDecoder, ZlibEncoder};

use super::unpacked;
use crate::bytes::{Error, ErrorKind, Layer, Result, Span, Stream};
use crate::jobs::Progress;

pub const GZIP_SIGNATURE: &[u8; 3] = b"\x1F\x8B\x08";
const INPUT_BYTES: usize = 8 << 10;
/// Output is charged to the file's budget in steps of this size, so that a bomb is stopped on the way.
const STEP_BYTES: u64 = 4 << 20;
/// Less is not charged. A scan tries thousands of streams that fail at once.
const FREE_BYTES: u64 = 1 << 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Wrapper {
    Gzip,
    Zlib,
}

/// How far a stream could be followed.
#[derive(Clone)]
pub struct Extent {
    pub packed: Span,
    pub len: u64,
    /// What stopped it, if not its end.
    pub damage: Option<Error>,
}

/// Whether two bytes say Deflate, with a window of at most 32 KiB and no preset dictionary.
pub fn is_zlib_header(method: u8, flags: u8) -> bool {
    method & 0x8F == 8 && flags & 0x20 == 0 && u16::from_be_bytes([method, flags]).is_multiple_of(31)
}

/// Whether a file's first bytes are a whole zlib stream, or else all part of one.
pub fn starts_zlib(head: &[u8], is_whole_file: bool) -> bool {
    matches!(head, [method, flags, ..] if is_zlib_header(*method, *flags))
        && match io::copy(&mut ZlibDecoder::new(head), &mut io::sink()) {
            Ok(len) => len > 0,
            Err(error) => error.kind() == io::ErrorKind::UnexpectedEof && !is_whole_file,
        }
}

impl Wrapper {
    fn what(self) -> &'static str {
        match self {
            Self::Gzip => "the gzip stream",
            Self::Zlib => "the zlib stream",
        }
    }

    /// What follows the header in a stream of these bytes.
    pub fn pack(self, plain: &[u8]) -> Result<Vec<u8>> {
        let (mut stream, level) = (Vec::new(), Compression::default());
        let header_len = match self {
            Self::Gzip => GzEncoder::new(plain, level).read_to_end(&mut stream).map(|_| 10),
            Self::Zlib => ZlibEncoder::new(plain, level).read_to_end(&mut stream).map(|_| 2),
        }?;
        Ok(stream.split_off(header_len))
    }

    /// Follows the stream that starts `span`. Only a limit or cancelling is an error.
    pub fn measure(self, span: &Span, progress: &Progress) -> Result<Extent> {
        let (mut input, mut counter) = (input(span), Counter { span, progress, len: 0 });
        let damage = loop {
            let copied = match self {
                Self::Gzip => io::copy(&mut GzDecoder::new(&mut input), &mut counter),
                Self::Zlib => io::copy(&mut ZlibDecoder::new(&mut input), &mut counter),
            };
            // Several gzip streams in a row are one file.
            let next = span.sub(input.stream_position()?, GZIP_SIGNATURE.len() as u64);
            if copied.is_err() || self == Self::Zlib || !next.read().is_ok_and(|it| it == GZIP_SIGNATURE[..])
            {
                break copied.err().map(|error| unpacked::broken(self.what(), error));
            }
        };
        if let Some(error) =
            damage.clone().filter(|it| matches!(it.kind(), ErrorKind::Limit | ErrorKind::Cancelled))
        {
            return Err(error);
        }
        let packed = span.sub(0, input.stream_position()?);
        // A stream that breaks may have cost much input and given nothing.
        let uncharged = (counter.len % STEP_BYTES).max(if damage.is_some() { packed.len } else { 0 });
        if uncharged > FREE_BYTES {
            span.sub(0, 0).charge_expansion(uncharged)?;
        }
        let damage = damage.map(|error| error.at(packed.after(packed.len.saturating_sub(1))));
        Ok(Extent { packed, len: counter.len, damage })
    }

    /// The first `len` bytes of the stream in `packed`.
    pub fn layer(self, name: &str, packed: &Span, len: u64) -> Layer {
        let span = packed.clone();
        unpacked::layer(name, packed, len, self, move |len, sink| {
            let copied = match self {
                Self::Gzip => unpacked::copy(MultiGzDecoder::new(input(&span)), len, sink),
                Self::Zlib => unpacked::copy(ZlibDecoder::new(input(&span)), len, sink),
            };
            copied.map_err(|error| unpacked::broken(self.what(), error))
        })
    }
}

fn input(span: &Span) -> BufReader<Stream> {
    BufReader::with_capacity(INPUT_BYTES, span.to_layer("stream").stream())
}

/// Counts a stream's output, and charges for it.
struct Counter<'a> {
    span: &'a Span,
    progress: &'a Progress,
    len: u64,
}

impl Write for Counter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let steps_before = self.len / STEP_BYTES;
        self.len += bytes.len() as u64;
        for step in steps_before + 1..=self.len / STEP_BYTES {
            self.progress.check().map_err(|interrupted| io::Error::other(Error::from(interrupted)))?;
            // A span is charged only once, so each step goes by a span of its own.
            self.span.sub(0, step).charge_expansion(STEP_BYTES).map_err(io::Error::other)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
