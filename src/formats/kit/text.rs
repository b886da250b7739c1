//! Text by the option `encoding`, with every character traced to its bytes.

use std::sync::Arc;

use encoding_rs::{DecoderResult, Encoding, UTF_8, WINDOWS_1252};

use crate::asset::{Asset, Choice, Origin, Provenance, Text};
use crate::bytes::cache::key;
use crate::bytes::{Ranges, Reader, Result, Severity, Span, Storage, Trail};
use crate::formats::Context;

/// What the option `encoding` offers, and who writes each.
const ENCODINGS: [(&Encoding, &str); 12] = [
    (UTF_8, "Unicode"),
    (WINDOWS_1252, "Western"),
    (encoding_rs::WINDOWS_1250, "Central European"),
    (encoding_rs::WINDOWS_1251, "Cyrillic"),
    (encoding_rs::IBM866, "DOS Cyrillic"),
    (encoding_rs::MACINTOSH, "Mac Roman"),
    (encoding_rs::SHIFT_JIS, "Japanese"),
    (encoding_rs::EUC_KR, "Korean"),
    (encoding_rs::GBK, "Simplified Chinese"),
    (encoding_rs::BIG5, "Traditional Chinese"),
    (encoding_rs::UTF_16LE, "Windows Unicode"),
    (encoding_rs::UTF_16BE, "big-endian Unicode"),
];

pub fn looks_like_text(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace())
}

/// Text inside a game's archive.
pub fn game_text(r: &mut Reader, cx: &mut Context, span: &Span) -> Result<Asset> {
    Decoded::new(r, cx, span, WINDOWS_1252).map(Decoded::into_asset)
}

/// Declares the option `encoding`, and gives its value.
pub fn choose_encoding(cx: &mut Context, default: &'static Encoding) -> Result<&'static Encoding> {
    let choices = ENCODINGS.map(|(encoding, users)| {
        Choice::new(encoding.name().to_lowercase(), format!("{} ({users})", encoding.name()))
    });
    let default = ENCODINGS.iter().position(|(encoding, _)| *encoding == default).unwrap_or(0);
    Ok(ENCODINGS[cx.choice("encoding", "Encoding", choices.into(), default)?].0)
}

/// Some text, and the bytes that it was decoded from.
pub struct Decoded {
    pub text: String,
    pub characters: Characters,
}

impl Decoded {
    /// Decodes by the option `encoding`, which a byte-order mark overrides.
    pub fn new(r: &mut Reader, cx: &mut Context, span: &Span, default: &'static Encoding) -> Result<Self> {
        let chosen = choose_encoding(cx, default)?;
        let stored = span.read()?;
        let (text, encoding, has_errors) = chosen.decode(&stored);
        cx.fact("Encoding", encoding.name());
        let characters = Characters { span: span.clone(), encoding };
        if has_errors {
            let first = text.chars().position(|it| it == char::REPLACEMENT_CHARACTER);
            let place = first.and_then(|it| characters.origin(it)).map(|origin| origin.focus);
            let message = format!(
                "some bytes are not {}; choose another encoding, such as with --set encoding=windows-1252",
                encoding.name()
            );
            r.report("text.encoding", Severity::Warning, place, message);
        }
        Ok(Self { text: text.into_owned(), characters })
    }

    /// Records the whole as the field `text`.
    pub fn record(&self, r: &mut Reader) -> Result<()> {
        r.open(&self.characters.span, |r| {
            let label = ("text", "Decoded by the option encoding, or by its byte-order mark.");
            r.decoded(label, r.remaining(), Storage::ParsedText, self.text.as_str())
        })
    }

    pub fn into_asset(self) -> Asset {
        Asset::Text(Text { text: self.text, source: Arc::new(self.characters) })
    }
}

/// Where the characters of a text lie.
pub struct Characters {
    pub span: Span,
    encoding: &'static Encoding,
}

impl Characters {
    /// The offset in the span of each character, and of the end. The decoder is replayed a byte at a time.
    pub fn bounds(&self) -> Result<Arc<Vec<u32>>> {
        self.span.cached(&CharacterBounds(self.encoding), || {
            let stored = self.span.read()?;
            let mut at = Encoding::for_bom(&stored).map_or(0, |(_, len)| len);
            let (mut decoder, mut output) = (self.encoding.new_decoder_without_bom_handling(), [0; 16]);
            let mut bounds = vec![at as u32];
            loop {
                let input = &stored[at..stored.len().min(at + 1)];
                let (result, read, written) =
                    decoder.decode_to_utf8_without_replacement(input, &mut output, input.is_empty());
                at += read;
                let made = String::from_utf8_lossy(&output[..written]).chars().count();
                bounds.extend(std::iter::repeat_n(at as u32, made));
                match result {
                    DecoderResult::Malformed(_, after) => bounds.push((at - usize::from(after)) as u32),
                    _ if input.is_empty() => return Ok(bounds),
                    _ => {}
                }
            }
        })
    }
}

impl Provenance for Characters {
    fn origin(&self, element: usize) -> Option<Origin> {
        let bounds = self.bounds().ok()?;
        let &[start, end] = bounds.get(element..)?.first_chunk()?;
        // Where some bytes give two characters, the second goes by the last of them.
        let start = start.min(end.saturating_sub(1));
        Some(Origin::new(self.span.sub(start.into(), (end - start).into())))
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let Ok(bounds) = self.bounds() else { return Ranges::default() };
        let (ends, ranges) = (&bounds[1..], selected.seen_from(&self.span.layer));
        let ending_by = |offset: u64| ends.partition_point(|end| self.span.start + u64::from(*end) <= offset);
        let characters = ranges.within(self.span.after(bounds[0].into()).range()).map(|range| {
            let end = ending_by(range.end).max(ending_by(range.end - 1) + 1).min(ends.len());
            ending_by(range.start) as u64..end as u64
        });
        characters.collect()
    }
}

key!(struct CharacterBounds(&'static Encoding) => Vec<u32>);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::bytes::Layer;
    use crate::testing::{folder_of, open, seeded};

    const LINE: &str = "Café – “gold” mod, 5 €\r\n";

    fn text_of(bytes: &[u8], settings: &[(&str, &str)]) -> (Text, Vec<String>) {
        let document = open(folder_of(&[("a", bytes)]).path().join("a")).decoded_with(settings);
        let Asset::Text(text) = &document.asset else { panic!("{bytes:?} is not text") };
        (text.clone(), document.problems.iter().map(ToString::to_string).collect())
    }

    #[test]
    fn unicode_is_decoded_once_with_or_without_a_mark() {
        let marked = format!("\u{FEFF}{LINE}");
        let wide: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [LINE.as_bytes(), marked.as_bytes(), &wide] {
            let (text, problems) = text_of(bytes, &[]);
            assert_eq!((text.text.as_str(), problems.len()), (LINE, 0));
        }
    }

    #[test]
    fn bytes_that_do_not_fit_name_the_option_that_mends_them() {
        let bytes = WINDOWS_1252.encode(LINE).0;
        let advice = "at 0x3: some bytes are not UTF-8; choose another encoding, such as with --set encoding=windows-1252";
        assert_eq!(text_of(&bytes, &[]).1, [advice]);
        let (text, problems) = text_of(&bytes, &[("encoding", "windows-1252")]);
        assert_eq!((text.text.as_str(), problems.len()), (LINE, 0));
    }

    #[test]
    fn a_character_traces_to_all_of_its_bytes_and_back() {
        let file = Layer::of_bytes("file", "\u{FEFF}a€b");
        let characters = Characters { span: file.all(), encoding: UTF_8 };
        assert_eq!(characters.origin(1).unwrap().focus.range(), 4..7);
        assert_eq!(characters.elements(&Trail::new(file.span(5, 1))), (1..2).into());
        assert_eq!(characters.elements(&Trail::new(file.span(3, 4))), (0..2).into());
        assert!(
            characters.elements(&Trail::new(file.span(0, 3))).is_empty() && characters.origin(3).is_none()
        );
    }

    proptest! {
        #![proptest_config(seeded(600))]

        #[test]
        fn the_replay_agrees_with_the_decoder(bytes: Vec<u8>, index in 0..ENCODINGS.len()) {
            let (text, encoding, _) = ENCODINGS[index].0.decode(&bytes);
            let characters = Characters { span: Layer::of_bytes("file", bytes.clone()).all(), encoding };
            prop_assert_eq!(characters.bounds().unwrap().len(), text.chars().count() + 1);
            for index in 0..text.chars().count() {
                let trail = Trail::new(characters.origin(index).unwrap().focus);
                prop_assert!(characters.elements(&trail).contains(index as u64));
            }
        }
    }
}
