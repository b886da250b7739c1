//! `ADAT`: the text on screen, as glyph numbers of the font.

use std::collections::HashMap;
use std::ops::Range;

use crate::asset::{Asset, Row, Table};
use crate::bytes::cache::Weigh;
use crate::bytes::{Reader, Result, Span, Storage};
use crate::formats::Context;
use crate::formats::games::pilotwings::container::form;
use crate::formats::games::pilotwings::container::form::{Stored, Tag};
use crate::formats::games::pilotwings::game::{Catalog, Game, Handle, Parse, Subject};
use crate::formats::kit::Lookup;

/// The US font, by glyph number. The other releases' tables have not been published.
const GLYPHS: &[u8; 0x5A] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-#<> \"()*&,./!?'#:0123456789";
const BOLD: Range<u16> = 0x60..0xC0;
/// A guess from where it stands in the game's text.
const SLASH: u16 = 0xCA;
const PERCENT: u16 = 0xD4;
/// Followed by a position and an unused number.
const MOVE_TO_COLUMN: u16 = 0xFD;
const NEW_LINE: u16 = 0xFE;
const END: u16 = 0xFF;

pub struct Strings(pub Vec<Line>);

pub struct Line {
    name: String,
    text: String,
    is_bold: bool,
    glyphs: Span,
}

fn read_line(r: &mut Reader, name: String) -> Result<Line> {
    let (mut text, mut is_bold) = (String::new(), false);
    let mut codes = r.peek().as_chunks().0.iter().copied().map(u16::from_be_bytes);
    let total = codes.len();
    while let Some(code) = codes.next().filter(|code| *code != END) {
        is_bold |= BOLD.contains(&code);
        let plain = if BOLD.contains(&code) { code - BOLD.start } else { code };
        match (code, GLYPHS.get(usize::from(plain))) {
            (_, Some(glyph)) => text.push(char::from(*glyph)),
            (SLASH, _) => text.push('/'),
            (PERCENT, _) => text.push('%'),
            (NEW_LINE, _) => text.push('\n'),
            (MOVE_TO_COLUMN, _) => {
                text.push('\t');
                codes.nth(1);
            }
            _ => text += &format!("{{{code:#X}}}"),
        }
    }
    let len = 2 * (total - codes.len());
    r.decoded(("text", "16-bit glyph numbers, up to 0xFF."), len, Storage::Custom("glyphs"), text.as_str())?;
    let glyphs = r.last_span();
    r.rest("padding");
    Ok(Line { name, text, is_bold, glyphs })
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
