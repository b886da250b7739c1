//! INI files: text whose sections and keys are fields, and whose values may name other files of a mod.
//!
//! Sources:
//! - The INI files of the Kohan Gold mod: <https://github.com/Kohan-Citadel/kohangold-KG->

mod links;

use std::ops::Range;

use encoding_rs::WINDOWS_1252;
pub use links::Mod;

use super::PARTS;
use super::text::head_as_text;
use crate::asset::{Asset, Kind};
use crate::bytes::{Error, Layer, Reader, Result, Span, Storage, Value};
use crate::formats::kit::text::Decoded;
use crate::formats::{Candidate, Claim, Confidence, Content, Context, Identity};

/// More than this do not survive being held as an `f32`.
const FLOAT_DIGITS: usize = 7;

/// An INI file starts with a section and has a key. Text that lacks those, such as a table of strings, goes by its name.
pub fn probe(candidate: &Candidate) -> Option<Claim> {
    let head = head_as_text(candidate)?;
    let mut lines = lines(&head);
    let has_shape =
        matches!(lines.next(), Some(Line::Section(_))) && lines.any(|it| matches!(it, Line::Key { .. }));
    let confidence = if has_shape { Confidence::Likely } else { Confidence::Weak };
    (has_shape || candidate.extension() == "INI" || candidate.is_chosen)
        .then(|| Identity::new(Kind::Text, "INI", Ini(candidate.bytes.clone())).with(confidence))
}

/// Whether a node of this identity may refer to other files.
pub fn is_ini(identity: &Identity) -> bool {
    identity.type_name == "INI"
}

/// Ranges count bytes of the decoded text.
enum Line<'a> {
    Section(&'a str),
    Key { name: &'a str, value: Range<usize> },
    Other,
}

/// The lines that are neither blank nor comments. They end with LF, CR LF or CR.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let starts = text
        .split_inclusive(['\n', '\r'])
        .scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)));
    starts.filter_map(|(start, line)| {
        let content = line.trim();
        if content.is_empty() || content.starts_with([';', '#']) || content.starts_with("//") {
            return None;
        }
        let section = content.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        if let Some((name, _)) =
            section.filter(|(_, rest)| rest.is_empty() || rest.trim_start().starts_with([';', '#', '/']))
        {
            return Some(Line::Section(name.trim()));
        }
        // A row of a table may have an equals sign in one of its later cells.
        let key =
            line.split_once('=').filter(|(name, _)| !name.trim().is_empty() && !name.trim().contains('\t'));
        Some(key.map_or(Line::Other, |(name, rest)| {
            let (value, start) = (value_in(rest), start + name.len() + 1);
            Line::Key { name: name.trim(), value: start + value.start..start + value.end }
        }))
    })
}

/// Where the value lies in what follows an equals sign, without its quotes and its comment.
fn value_in(rest: &str) -> Range<usize> {
    let start = rest.len() - rest.trim_start_matches([' ', '\t']).len();
    let value = rest[start..].trim_end();
    if let Some((quoted, after)) = value.strip_prefix('"').and_then(|it| it.split_once('"'))
        && (after.is_empty() || after.trim_start().starts_with(';'))
    {
        return start + 1..start + 1 + quoted.len();
    }
    // A semicolon inside a word is part of it, but Kohan's files put comments straight after numbers.
    let is_whole =
        |before: &&str| before.is_empty() || before.ends_with([' ', '\t']) || number(before).is_some();
    let before_comment = value.match_indices(';').map(|(at, _)| &value[..at]).find(is_whole);
    start..start + before_comment.unwrap_or(value).trim_end().len()
}

/// A number, unless holding it as one would lose some of it, as with `007`.
fn number(text: &str) -> Option<Value> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    match digits.split_once('.') {
        _ if digits.len() > 20 || !digits.bytes().all(|it| it.is_ascii_digit() || it == b'.') => None,
        None => text.parse().ok().filter(|_| digits == "0" || !digits.starts_with('0')).map(Value::Int),
        Some(_) => text
            .parse()
            .ok()
            .filter(|_| digits.trim_start_matches(['0', '.']).len() <= FLOAT_DIGITS + 1)
            .map(Value::Float),
    }
}

struct Ini(Layer);

impl Content for Ini {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let decoded = Decoded::new(r, cx, &self.0.all(), WINDOWS_1252)?;
        let sections = r.recover(sections(&decoded)).unwrap_or_default();
        cx.fact("Sections", sections.iter().filter(|it| it.name.is_some()).count());
        cx.fact("Keys", sections.iter().map(|it| it.keys.len()).sum::<usize>());
        let mut finder = links::Finder::new(cx.place);
        let mut read_keys = |r: &mut Reader, keys: &[Key]| {
            keys.iter().try_for_each(|Key { name, value, span }| {
                r.open(span, |r| {
                    let held = number(value).unwrap_or_else(|| (*value).into());
                    let may_link = matches!(held, Value::Text(_));
                    r.decoded((*name).to_owned(), r.remaining(), Storage::ParsedText, held)?;
                    r.last().link(|| may_link.then(|| finder.find(value)).flatten());
                    Ok(())
                })
            })
        };
        r.open(&self.0.all(), |r| {
            sections.iter().try_for_each(|Section { name, keys }| match name {
                Some(name) => r.group((*name).to_owned(), |r| read_keys(r, keys)),
                None => read_keys(r, keys),
            })
        })?;
        // This also accounts for the names, comments and line ends.
        decoded.record(r)?;
        Ok(decoded.into_asset())
    }
}

struct Section<'a> {
    /// `None` for the keys before the first section.
    name: Option<&'a str>,
    keys: Vec<Key<'a>>,
}

struct Key<'a> {
    name: &'a str,
    value: &'a str,
    /// The bytes of the value.
    span: Span,
}

fn sections(Decoded { text, characters }: &Decoded) -> Result<Vec<Section<'_>>> {
    let bounds = characters.bounds()?;
    let (mut byte, mut character) = (0, 0);
    // Where a later place of the decoded text lies in the file.
    let mut advance_to = |next: usize| {
        character += text[std::mem::replace(&mut byte, next)..next].chars().count();
        u64::from(bounds[character])
    };
    let mut sections = vec![Section { name: None, keys: Vec::new() }];
    for (count, line) in (1..).zip(lines(text).filter(|line| !matches!(line, Line::Other))) {
        PARTS.check(count).map_err(|error| {
            Error::unsupported("ini.too_many_keys", format!("{error}, so this is shown only as text"))
        })?;
        match (line, sections.last_mut()) {
            (Line::Section(name), _) => sections.push(Section { name: Some(name), keys: Vec::new() }),
            (Line::Key { name, value }, Some(section)) => {
                let (start, end) = (advance_to(value.start), advance_to(value.end));
                section.keys.push(Key {
                    name,
                    value: &text[value],
                    span: characters.span.sub(start, end - start),
                });
            }
            _ => {}
        }
    }
    Ok(sections)
}
