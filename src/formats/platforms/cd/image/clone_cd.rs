//! CloneCD's sets: a control file with the disc's table of contents, and its raw sectors in an `.img`.
//!
//! Sources:
//! - libMirage, the image library of CDEmu: <https://github.com/cdemu/cdemu>

use std::collections::BTreeMap;

use super::folder::{self, Folder, stem};
use super::{Declared, Image, MOST_TRACKS, cue, sheet};
use crate::bytes::{Error, Layer, Reader, Result, Severity, Storage};
use crate::formats::Place;
use crate::formats::platforms::cd::sector::RAW_BYTES;

/// The point of the table that gives where a session ends.
const LEAD_OUT: i64 = 0xA2;
/// The bit of an entry's control field.
const IS_DATA: i64 = 4;

/// The numbers of one section, by lower-case key.
type Section = BTreeMap<String, i64>;

pub fn is_control_file(head: &[u8]) -> bool {
    let start = &head[..head.len().min(64)];
    sheet::lines(start)
        .find(|line| !line.text.is_empty())
        .is_some_and(|it| it.text.eq_ignore_ascii_case("[CloneCD]"))
}

/// The image and its subchannel data.
pub fn data_files(control: &Layer, place: &dyn Place) -> Vec<Layer> {
    let Ok(image) = find_image(&mut Reader::silent(control), place) else { return Vec::new() };
    let subchannels = beside(place, "sub").and_then(|file| file.bytes().cloned());
    [image].into_iter().chain(subchannels).collect()
}

/// Whether a cue sheet describes the same image, as CloneCD can be told to write one.
pub fn has_cue(control: &Layer, place: &dyn Place) -> bool {
    let of_cue = beside(place, "cue").and_then(|cue| Some(cue::data_files(cue.bytes()?, &*cue)));
    of_cue.is_some_and(|files| matches!(&files[..], [only] if data_files(control, place).contains(only)))
}

fn beside(place: &dyn Place, extension: &str) -> Option<Box<dyn Place>> {
    place.sibling(&format!("{}.{extension}", stem(place.name())))
}

fn find_image(r: &mut Reader, place: &dyn Place) -> Result<Layer> {
    let (folder, name) = (Folder::of(place), format!("{}.img", stem(place.name())));
    let guess = || {
        let image = folder.similar(&[&name]).or_else(|| folder.only(&[".img".to_owned()]))?;
        r.report(
            "ccd.file.guessed",
            Severity::Note,
            None,
            format!("there is no {name:?} here, so {:?} is read instead", image.name()),
        );
        Some(image)
    };
    let missing = || {
        Error::damaged(
            "ccd.file.missing",
            format!("the image {name:?} is missing from the control file's folder"),
        )
    };
    folder.confine(folder.exact(&[&name]).or_else(guess).ok_or_else(missing)?)
}

struct Track {
    number: u32,
    session: i64,
    is_audio: bool,
    /// The first block of its pregap.
    start: i64,
    pregap: i64,
}

pub fn read(r: &mut Reader, control: &Layer, place: &dyn Place) -> Result<Image> {
    sheet::BYTES.check(control.len())?;
    let sections = r.open(&control.all(), |r| r.group("control_file", read_sections))?;
    let data = find_image(r, place)?;
    let (tracks, mut rest) = (tracks(&sections), folder::unwrapped(r, &data)?.all());
    let (mut image, mut reached) = (Image::default(), 0);
    for (index, track) in tracks.iter().enumerate() {
        // What lies between sessions is not stored.
        let end = match tracks.get(index + 1) {
            Some(next) if next.session == track.session => Some(next.start),
            _ => lead_out(&sections, track.session),
        };
        let wanted = end.map_or(rest.len, |end| (end - track.start).max(0) as u64 * RAW_BYTES as u64);
        let stored = rest.sub(0, if index + 1 < tracks.len() { wanted.min(rest.len) } else { rest.len });
        let Track { number, is_audio, .. } = *track;
        let (stored_pregap, gap) = (track.pregap as usize, (track.start - reached).max(0));
        image.push(r, Declared { number, stored, stride: RAW_BYTES, is_audio, stored_pregap, gap })?;
        if wanted > rest.len {
            let message = format!("{} ends before track {number} does", data.name());
            image.lose(r, Error::damaged("ccd.track.cut_short", message).at(rest.after(rest.len)));
            break;
        }
        (rest, reached) = (rest.after(wanted), end.unwrap_or(reached));
    }
    Ok(image)
}

fn read_sections(r: &mut Reader) -> Result<BTreeMap<String, Section>> {
    let (mut sections, mut current) = (BTreeMap::<String, Section>::new(), String::new());
    for (index, line) in sheet::lines(&r.ahead().read()?).enumerate() {
        r.decoded(index, line.stored.len(), Storage::ParsedText, line.text.as_str())?;
        let text = line.text.to_ascii_lowercase();
        if let Some(name) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            current = name.trim().chars().take(32).collect();
        } else if let Some((key, value)) = text.split_once('=')
            && let Some(number) = number(value.trim())
        {
            sections.entry(current.clone()).or_default().insert(key.trim().to_owned(), number.into());
        }
    }
    Ok(sections)
}

fn number(text: &str) -> Option<i32> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i32::from_str_radix(digits, 16)).ok()
}

/// The entries that give a position, which have an ADR of 1.
fn entries(sections: &BTreeMap<String, Section>) -> impl Iterator<Item = &Section> {
    let entries = sections.iter().filter(|(name, _)| name.starts_with("entry ")).map(|(_, entry)| entry);
    entries.filter(|entry| entry.get("adr").is_none_or(|adr| *adr == 1))
}

fn session_of(entry: &Section) -> i64 {
    entry.get("session").copied().unwrap_or(1)
}

fn lead_out(sections: &BTreeMap<String, Section>, session: i64) -> Option<i64> {
    let entry = entries(sections).find(|it| it.get("point") == Some(&LEAD_OUT) && session_of(it) == session);
    entry?.get("plba").copied()
}

/// In order. The first starts at block 0, as the image does.
fn tracks(sections: &BTreeMap<String, Section>) -> Vec<Track> {
    let track = |entry: &Section| {
        let number = *entry.get("point").filter(|point| (1..=MOST_TRACKS as i64).contains(point))?;
        let indices = sections.get(&format!("track {number}"));
        let pregap = indices.and_then(|it| Some(it.get("index 1")? - it.get("index 0")?)).unwrap_or(0).max(0);
        let (start, is_audio) = (entry.get("plba")? - pregap, entry.get("control")? & IS_DATA == 0);
        Some((number, Track { number: number as u32, session: session_of(entry), is_audio, start, pregap }))
    };
    let mut tracks: Vec<Track> =
        entries(sections).filter_map(track).collect::<BTreeMap<_, _>>().into_values().collect();
    match tracks.first_mut() {
        Some(first) if first.number == 1 => {
            (first.pregap, first.start) = ((first.start + first.pregap).max(0), 0);
        }
        // Some discs leave their data track out of the table, so that audio players pass over it.
        first => {
            let session = first.map_or(1, |track| track.session);
            tracks.insert(0, Track { number: 1, session, is_audio: false, start: 0, pregap: 0 });
        }
    }
    tracks
}
