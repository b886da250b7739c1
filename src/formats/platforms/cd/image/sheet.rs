//! The lines of the text files that describe an image: cue sheets and CloneCD's control files.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::bytes::limits::Limit;

pub const BYTES: Limit =
    Limit { code: "limit.cue.bytes", name: "bytes in a cue sheet or CloneCD control file", max: 1 << 20 };

pub struct Line<'a> {
    /// With its ending, and any empty lines that follow.
    pub stored: &'a [u8],
    /// Without the space around it.
    pub text: String,
}

impl<'a> Line<'a> {
    pub fn decode(stored: &'a [u8], encoding: &'static Encoding) -> Self {
        let text = encoding.decode_without_bom_handling(stored).0.replace('\0', "");
        let text = text.trim_start_matches(|letter: char| !letter.is_ascii_graphic()).trim_end().to_owned();
        Self { stored, text }
    }
}

/// Splits at any kind of line end. The text is UTF-8 unless a byte-order mark says otherwise.
pub fn lines(mut rest: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let encoding = Encoding::for_bom(rest).map_or(UTF_8, |(encoding, _)| encoding);
    let width = if encoding == UTF_16LE || encoding == UTF_16BE { 2 } else { 1 };
    let code = move |unit: &[u8]| match *unit {
        [high, low] if encoding == UTF_16BE => u16::from_be_bytes([high, low]),
        [low, high] => u16::from_le_bytes([low, high]),
        _ => unit[0].into(),
    };
    let is_break = |code: &u16| [b'\r'.into(), b'\n'.into()].contains(code);
    std::iter::from_fn(move || {
        let codes = rest.chunks(width).map(code);
        let text = codes.clone().take_while(|code| !is_break(code)).count();
        let ending = codes.skip(text).take_while(|code| is_break(code) || *code == 0).count();
        let stored = rest.split_off(..rest.len().min((text + ending) * width))?;
        (!stored.is_empty()).then(|| Line::decode(stored, encoding))
    })
}
