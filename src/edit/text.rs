//! Typed text in the encoding of the field that takes it.

use encoding_rs::{Encoding, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::asset::Asset;
use crate::bytes::{Error, Field, Patches, Result};
use crate::library::Document;

fn encoded(text: &str, encoding: &'static Encoding) -> Result<Vec<u8>> {
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return Ok(text.encode_utf16().flat_map(bytes).collect());
    }
    let is_stray = |letter: &char| *letter == '\0' || encoding.encode(letter.encode_utf8(&mut [0; 4])).2;
    match text.chars().find(is_stray) {
        Some(stray) => Err(Error::usage(format!("{stray:?} cannot be written in {}", encoding.name()))),
        None => Ok(encoding.encode(text).0.into_owned()),
    }
}

fn require_room(len: usize, room: usize) -> Result<()> {
    let refusal =
        || format!("the text takes {len} bytes, {} more than the {room} that the field holds", len - room);
    if len <= room { Ok(()) } else { Err(Error::usage(refusal())) }
}

/// Text that ends at a NUL keeps one. Text that fills its field is padded as it was: with spaces, or else NULs.
pub fn store(field: &Field, encoding: &'static Encoding, text: &str, patches: &mut Patches) -> Result<()> {
    let (old, mut new) = (field.span.read()?, encoded(text, encoding)?);
    let end = memchr::memchr(0, &old);
    require_room(new.len(), old.len() - usize::from(end.is_some()))?;
    let filler = if end.is_none() && old.ends_with(b" ") { b' ' } else { 0 };
    new.resize(end.map_or(old.len(), |end| end.max(new.len()) + 1), filler);
    patches.write(&field.span, new)
}

/// The format has trimmed or converted the field's text, so that is looked for among its bytes. In a text file
/// it may change its length.
pub fn store_parsed(document: &Document, field: &Field, text: &str, patches: &mut Patches) -> Result<()> {
    let span = Some(field.content()).filter(|it| it.layer != field.span.layer).unwrap_or(&field.span);
    let (stored, old) = (span.read()?, field.value.to_string());
    let option = document.remarks.options.iter().find(|option| option.key == "encoding");
    let marked = Encoding::for_bom(&field.span.layer.head(3)?).map(|(encoding, _)| encoding);
    let chosen = option.and_then(|option| Encoding::for_label(option.value.as_bytes()));
    let found =
        marked.into_iter().chain(chosen).chain([UTF_8, WINDOWS_1252, SHIFT_JIS]).find_map(|encoding| {
            let old = encoded(&old, encoding).ok()?;
            let start = memchr::memmem::find(&stored, &old)?;
            Some((encoding, start..start + old.len()))
        });
    let (encoding, place) =
        found.ok_or_else(|| Error::usage("this text is not stored as it is shown; edit its bytes"))?;
    let mut new = encoded(text, encoding)?;
    let at = span.after(place.start as u64);
    if new.len() != place.len() && matches!(document.asset, Asset::Text(_)) {
        let mut file = at.layer.read_whole()?;
        file.splice(at.start as usize..at.start as usize + place.len(), new);
        return patches.replace(&at.layer, file);
    }
    let filler = stored.get(place.end).copied().filter(|byte| matches!(byte, 0 | b' '));
    let spare = stored[place.end..].iter().take_while(|byte| Some(**byte) == filler).count();
    require_room(new.len(), place.len() + spare - usize::from(filler == Some(0)))?;
    if new.len() < place.len() {
        let refusal = || Error::usage(format!("the text must take exactly {} bytes here", place.len()));
        new.resize(place.len(), filler.ok_or_else(refusal)?);
    }
    patches.write(&at, new)
}
