//! Cue sheets: tracks that are cut from one file or several.
//!
//! Sources:
//! - libMirage, the image library of CDEmu: <https://github.com/cdemu/cdemu>

mod data;
mod syntax;

use self::syntax::{File, Sheet, command};
use super::folder::{self, Folder};
use super::transforms::byte_swapped;
use super::{Declared, Image, actual_stride, sheet};
use crate::bytes::{Error, Layer, Pieces, Reader, Result, Severity, Span};
use crate::formats::{Candidate, Place};

const FIRST_KEYWORDS: [&str; 7] =
    ["FILE", "REM", "CATALOG", "CDTEXTFILE", "TITLE", "PERFORMER", "SONGWRITER"];

pub fn is_cue(candidate: &Candidate) -> bool {
    let has = |text: &[u8], wanted: &str| sheet::lines(text).any(|line| command(&line).0 == wanted);
    let is_named = candidate.extension() == "CUE";
    let is_sheet =
        |text: &[u8]| has(text, "FILE") && (is_named || (has(text, "TRACK") && has(text, "INDEX")));
    // Remarks may fill the head, so more is read of a file that starts as a sheet does.
    let starts_as_sheet = || {
        let first = sheet::lines(candidate.head).find(|line| !line.text.is_empty());
        first.is_some_and(|line| FIRST_KEYWORDS.contains(&command(&line).0.as_str()))
    };
    let is_long_sheet = || {
        (is_named || starts_as_sheet())
            && candidate.bytes.head(sheet::BYTES.max).is_ok_and(|it| is_sheet(&it))
    };
    (is_named || candidate.bytes.len() <= sheet::BYTES.max) && (is_sheet(candidate.head) || is_long_sheet())
}

fn read_sheet(r: &mut Reader, cue: &Layer) -> Result<Sheet> {
    sheet::BYTES.check(cue.len())?;
    r.open(&cue.all(), |r| r.group("cue_sheet", Sheet::read))
}

/// The files whose sectors are read through the sheet.
pub fn data_files(cue: &Layer, place: &dyn Place) -> Vec<Layer> {
    let (mut r, folder) = (Reader::silent(cue), Folder::of(place));
    let Ok(sheet) = read_sheet(&mut r, cue) else { return Vec::new() };
    let found =
        |file| data::find(&mut r, &folder, &sheet, file).ok().filter(|it| data::sectors(it, file).is_ok());
    sheet.files.iter().filter(|file| !file.parts.is_empty()).filter_map(found).collect()
}

/// The sheet under another name, and its files renamed to match.
pub fn copy_files(name: &str, cue: &Layer, place: &dyn Place) -> Result<Vec<(String, Layer)>> {
    let (mut r, folder, text) = (Reader::silent(cue), Folder::of(place), cue.all().read()?);
    let (sheet, mut files) = (read_sheet(&mut r, cue)?, Vec::new());
    for file in sheet.files.iter().filter(|file| !file.parts.is_empty()) {
        let data = data::find(&mut r, &folder, &sheet, file)?;
        let track = format!(" (Track {:02})", sheet.tracks[file.parts[file.parts.len() - 1].track].number);
        let own = folder::stem(data.name());
        let infix = if sheet.files.len() == 1 {
            ""
        } else {
            own.strip_prefix(folder::stem(place.name())).unwrap_or(&track)
        };
        files.push((file, format!("{}{infix}{}", folder::stem(name), &data.name()[own.len()..]), data));
    }
    // A sheet in UTF-16 becomes UTF-8, since its lines cannot be mixed with new ones.
    let is_wide = encoding_rs::Encoding::for_bom(&text).is_some_and(|(_, mark_len)| mark_len == 2);
    let (mut rewritten, mut at) = (Vec::new(), 0);
    for line in sheet::lines(&text) {
        let ending = if is_wide { b"\r\n" } else { &line.stored[line.stored.trim_ascii_end().len()..] };
        match files.iter().find(|(file, name, _)| file.line.start == at && file.name != *name) {
            Some((file, name, _)) => {
                rewritten.extend([format!("FILE \"{name}\" {}", file.kind).as_bytes(), ending].concat());
            }
            None if is_wide => rewritten.extend([line.text.as_bytes(), ending].concat()),
            None => rewritten.extend(line.stored),
        }
        at += line.stored.len() as u64;
    }
    let data = files.into_iter().map(|(_, name, data)| (name, data));
    Ok([(name.to_owned(), Layer::of_bytes(name, rewritten))].into_iter().chain(data).collect())
}

/// What has been found of one track.
#[derive(Clone, Default)]
struct Gathered {
    pieces: Vec<Span>,
    stride: usize,
    /// Known once index 1 is reached.
    pregap: Option<usize>,
    /// Why a file that comes before the next track could not be read.
    loss: Option<Error>,
}

pub fn read(r: &mut Reader, cue: &Layer, place: &dyn Place) -> Result<Image> {
    let (sheet, folder) = (read_sheet(r, cue)?, Folder::of(place));
    let mut gathered = vec![Gathered::default(); sheet.tracks.len()];
    for file in &sheet.files {
        let Some(first) = file.parts.first() else { continue };
        let cut = data::find(r, &folder, &sheet, file)
            .and_then(|data| folder::unwrapped(r, &data))
            .and_then(|data| cut(r, &sheet, file, data::sectors(&data, file)?, &mut gathered));
        if let Err(error) = cut.map_err(|error| error.at(file.line.clone())) {
            r.recover::<()>(Err(error.clone()));
            gathered[first.track].loss = Some(error);
        }
    }
    let mut image = Image::default();
    for (index, (track, Gathered { pieces, stride, pregap, loss })) in
        sheet.tracks.iter().zip(gathered).enumerate()
    {
        let syntax::Track { number, is_audio, gap, .. } = *track;
        let is_only_pregap = pregap.is_none() && sheet.has_body(index);
        if let Some(stored) = joined(number, &pieces, stride).filter(|_| !is_only_pregap) {
            let stored_pregap = pregap.unwrap_or(0);
            image.push(r, Declared { number, stored, stride, is_audio, stored_pregap, gap })?;
        }
        image.loss = image.loss.or(loss);
    }
    Ok(image)
}

impl Sheet {
    fn has_body(&self, track: usize) -> bool {
        self.files.iter().flat_map(|file| &file.parts).any(|part| part.track == track && part.body.is_some())
    }
}

/// Shares out the sectors of one file among its tracks.
fn cut(r: &mut Reader, sheet: &Sheet, file: &File, mut rest: Span, gathered: &mut [Gathered]) -> Result<()> {
    for (index, part) in file.parts.iter().enumerate() {
        let (track, own) = (&sheet.tracks[part.track], &mut gathered[part.track]);
        if own.pieces.is_empty() {
            own.stride = if track.is_audio { track.stride } else { actual_stride(&rest, track.stride) };
            if own.stride != track.stride {
                let (name, declared, actual) = (rest.layer.name(), track.stride, own.stride);
                let message = format!(
                    "the cue sheet gives the wrong sector size: {name} has {actual} bytes a sector, not {declared}"
                );
                r.report("cue.sector_size", Severity::Warning, Some(track.line.clone()), message);
            }
        }
        if let Some(body) = part.body {
            let earlier: usize = own.pieces.iter().map(|piece| piece.len as usize / own.stride).sum();
            own.pregap = Some(earlier + body - part.start);
        }
        let len = file
            .parts
            .get(index + 1)
            .map_or(rest.len, |next| ((next.start - part.start) * own.stride) as u64);
        let stored = rest.sub(0, len.min(rest.len));
        own.pieces.push(if track.is_audio && file.kind == "MOTOROLA" {
            byte_swapped(&stored)
        } else {
            stored
        });
        if len > rest.len {
            return Err(Error::damaged(
                "cue.track.cut_short",
                format!("{} ends before track {} does", file.name, track.number),
            ));
        }
        rest = rest.after(len);
    }
    Ok(())
}

fn joined(number: u32, pieces: &[Span], stride: usize) -> Option<Span> {
    let (last, earlier) = pieces.split_last()?;
    if earlier.is_empty() {
        return Some(last.clone());
    }
    let mut joined = Pieces::default();
    earlier.iter().for_each(|piece| joined.push(&piece.sub(0, piece.len - piece.len % stride as u64)));
    joined.push(last);
    Some(joined.into_layer(format!("track {number}")).all())
}
