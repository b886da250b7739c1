//! `ADAT`: the text on screen, as glyph numbers of the font.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use crate::asset::{Asset, Row, Table};
use crate::bytes::cache::Weigh;
use crate::bytes::{Error, Field, Patches, Reader, Result, Span, Storage};
use crate::formats::Context;
use crate::formats::games::pilotwings::container::form;
use crate::formats::games::pilotwings::container::form::{Stored, Tag};
use crate::formats::games::pilotwings::container::repack::padded;
use crate::formats::games::pilotwings::game::{Catalog, Game, Handle, Parse, Subject};
use crate::formats::kit::Lookup;

/// The US font, by glyph number. The other releases' tables have not been published.
const GLYPHS: &str =
    "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-#<> \"()*&,./!?'#:0123456789";
const BOLD: Range<u16> = 0x60..0xC0;
/// A guess from where it stands in the game's text.
const SLASH: u16 = 0xCA;
const PERCENT: u16 = 0xD4;
/// Followed by a position and an unused number.
const MOVE_TO_COLUMN: u16 = 0xFD;
const NEW_LINE: u16 = 0xFE;
const END: u16 = 0xFF;
const STORAGE: Storage = Storage::Custom("glyphs");

pub struct Strings(pub Vec<Line>);

pub struct Line {
    name: String,
    text: String,
    is_bold: bool,
    glyphs: Span,
}

/// Each glyph or command before the end mark, as text, and its codes.
fn glyphs(stored: &[u8]) -> impl Iterator<Item = (Cow<'static, str>, &[[u8; 2]])> {
    let mut rest = stored.as_chunks::<2>().0;
    std::iter::from_fn(move || {
        let code = Some(u16::from_be_bytes(*rest.first()?)).filter(|code| *code != END)?;
        let plain = usize::from(if BOLD.contains(&code) { code - BOLD.start } else { code });
        let text = match (code, GLYPHS.get(plain..=plain)) {
            (_, Some(glyph)) => glyph.into(),
            (SLASH, _) => "/".into(),
            (PERCENT, _) => "%".into(),
            (NEW_LINE, _) => "\n".into(),
            (MOVE_TO_COLUMN, _) => "\t".into(),
            _ => format!("{{{code:#X}}}").into(),
        };
        Some((text, rest.split_off(..rest.len().min(if code == MOVE_TO_COLUMN { 3 } else { 1 }))?))
    })
}

fn is_bold(codes: &[[u8; 2]]) -> bool {
    BOLD.contains(&u16::from_be_bytes(codes[0]))
}

/// Stores a line, if `field` is one. What the old one starts and ends with keeps its codes, and so its weight
/// and its columns. A longer line makes its chunk grow.
pub fn store(file: &Stored, field: &Field, text: &str, patches: &mut Patches) -> Result<bool> {
    let chunk =
        (field.storage == STORAGE).then(|| file.chunks().find(|it| it.payload().contains(&field.span)));
    let Some(chunk) = chunk.flatten() else { return Ok(false) };
    let (stored, text) = (field.span.read()?, text.replace("\\n", "\n"));
    let (old, mut middle): (Vec<_>, _) = (glyphs(&stored).collect(), text.as_str());
    let before = old
        .iter()
        .take_while(|(it, _)| middle.strip_prefix(&**it).map(|rest| middle = rest).is_some())
        .count();
    let ending = old[before..].iter().rev();
    let after =
        ending.take_while(|(it, _)| middle.strip_suffix(&**it).map(|rest| middle = rest).is_some()).count();
    let (replaced, end) = old[before..].split_at(old.len() - before - after);
    let is_letter = |(text, _): &&(Cow<str>, _)| GLYPHS.contains(&**text);
    let model = replaced.iter().find(is_letter).or_else(|| old[..before].iter().rfind(is_letter));
    let mut columns = replaced.iter().filter(|(text, _)| text == "\t").map(|(_, codes)| *codes);
    let codes_of =
        |glyphs: &[(_, &[[u8; 2]])]| glyphs.iter().flat_map(|it| it.1.concat()).collect::<Vec<_>>();
    let mut new = codes_of(&old[..before]);
    while let Some(letter) = middle.chars().next() {
        let escape = middle.strip_prefix("{0x").and_then(|it| it.split_once('}'));
        let escape = escape.and_then(|(digits, rest)| Some((u16::from_str_radix(digits, 16).ok()?, rest)));
        middle = escape.map_or(&middle[letter.len_utf8()..], |(_, rest)| rest);
        let code = match (escape, letter, GLYPHS.find(letter)) {
            (Some((code, _)), ..) => code,
            (_, _, Some(glyph)) => {
                glyph as u16 + if model.is_some_and(|it| is_bold(it.1)) { BOLD.start } else { 0 }
            }
            (_, '%', _) => PERCENT,
            (_, '\n', _) => NEW_LINE,
            (_, '\t', _) if let Some(codes) = columns.next() => {
                new.extend(codes.concat());
                continue;
            }
            _ => {
                return Err(Error::usage(format!(
                    "the game's font has no {letter:?}; {{0x5A}} gives a glyph by its number"
                )));
            }
        };
        new.extend(code.to_be_bytes());
    }
    new.extend(codes_of(end).into_iter().chain(END.to_be_bytes()));
    if new.len() as u64 <= chunk.payload().len {
        new.resize(new.len().max(stored.len()), 0);
        return patches.write(&field.span, new).map(|()| true);
    }
    let splices =
        file.changed_chunks(patches, |it| (it.stored == chunk.stored).then(|| padded(new.clone())))?;
    file.store(&splices, patches).map(|()| true)
}

fn read_line(r: &mut Reader, name: String) -> Result<Line> {
    let (mut text, mut has_bold, mut len) = (String::new(), false, 0);
    for (glyph, codes) in glyphs(r.peek()) {
        (text, has_bold, len) = (text + &glyph, has_bold || is_bold(codes), len + 2 * codes.len());
    }
    // The end mark is a part of it.
    let len = (len + 2).min(r.remaining() / 2 * 2);
    r.decoded(("text", "16-bit glyph numbers, up to 0xFF."), len, STORAGE, text.as_str())?;
    let glyphs = r.last_span();
    r.rest("padding");
    Ok(Line { name, text, is_bold: has_bold, glyphs })
}

impl Strings {
    fn read(r: &mut Reader, stored: &Stored) -> Self {
        let (mut name, mut lines) = (String::new(), Vec::new());
        let result = stored.read(r, |r, tag| {
            match tag {
                b"SIZE" => drop(r.u32(("string_count", "The game does not use it."))?),
                b"NAME" => name = form::read_text(r)?,
                b"DATA" => lines.push(read_line(r, std::mem::take(&mut name))?),
                _ => form::ignore(r),
            }
            Ok(())
        });
        r.recover(result);
        Self(lines)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|line| line.name == name).map(|line| line.text.as_str())
    }
}

impl Parse for Strings {
    const TYPE: Tag = *b"ADAT";

    fn parse(r: &mut Reader, own: &Handle, _: &Game) -> Result<Self> {
        Ok(Self::read(r, &own.stored))
    }
}

impl Weigh for Strings {
    fn weight(&self) -> usize {
        self.0.iter().map(|line| size_of::<Line>() + line.name.len() + line.text.len()).sum()
    }
}

/// The title of each mission by its identifier, if that takes no decompressing.
pub fn titles(catalog: &Catalog) -> HashMap<String, String> {
    let stored = catalog
        .get((Strings::TYPE, 0))
        .map(|item| &item.stored)
        .filter(|it| !it.chunks().any(|chunk| chunk.is_packed()));
    let lines =
        stored.map(|stored| Strings::read(&mut Reader::silent(&stored.layer), stored).0).unwrap_or_default();
    lines.into_iter().filter_map(|line| Some((line.name.strip_suffix("_N")?.to_owned(), line.text))).collect()
}

pub fn decode(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let strings = subject.parse::<Strings>(r)?;
    cx.fact("Strings", strings.0.len());
    let rows = strings.0.iter().map(|line| Row {
        cells: vec![line.name.as_str().into(), line.text.as_str().into(), line.is_bold.into()],
        span: Some(line.glyphs.clone()),
        ..Row::default()
    });
    Ok(Asset::Table(Table::new(&["name", "text", "bold"], rows)))
}
