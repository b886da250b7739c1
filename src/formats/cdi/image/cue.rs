//! Cue sheets, and the data files that they name.

use std::path::Path;

use super::transforms::byte_swapped;
use super::{Declared, FRAME_BYTES, Image, riff_data};
use crate::bytes::{Error, Layer, Reader, Result, Severity, Span, latin1};
use crate::formats::cdi::sector::{FORM_1_BYTES, Layout, RAW_BYTES, SECTORS_PER_SECOND};
use crate::formats::{Candidate, Place};

const LONGEST_BYTES: u64 = 256 << 10;
const MOST_TRACKS: usize = 99;

pub fn is_cue(candidate: &Candidate) -> bool {
    let has = |wanted: &str| lines(candidate.head).any(|line| command(line).0 == wanted);
    candidate.bytes.len() <= LONGEST_BYTES
        && has("FILE")
        && (candidate.extension() == "CUE" || (has("TRACK") && has("INDEX")))
}

/// Whether a cue sheet of the same stem names this file.
pub fn lies_beside(data: &Candidate) -> bool {
    let sheet = data.place.sibling(&format!("{}.cue", stem(data.name)));
    let text = sheet.and_then(|sheet| sheet.bytes()?.head(LONGEST_BYTES).ok());
    let name = data.name.to_lowercase();
    let names_it =
        |(keyword, rest): (String, String)| keyword == "FILE" && rest.to_lowercase().contains(&name);
    text.is_some_and(|text| lines(&text).map(command).any(names_it))
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

struct File {
    name: String,
    encoding: String,
    line: Span,
    tracks: Vec<Track>,
}

struct Track {
    number: u32,
    stride: usize,
    is_audio: bool,
    /// Sectors into the file: of the stored pregap, and of the track proper.
    indices: [Option<usize>; 2],
    gap: i64,
}

impl Track {
    fn start(&self) -> usize {
        self.indices[0].or(self.indices[1]).unwrap_or(0)
    }
}

/// Whatever ends the lines, each keeps its ending.
fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_ending = |byte: &u8| matches!(byte, b'\r' | b'\n' | 0);
    let mut has_ended = false;
    text.chunk_by(move |last, next| {
        has_ended |= matches!(last, b'\r' | b'\n');
        is_ending(next) || !std::mem::take(&mut has_ended)
    })
}

/// A line's keyword in upper case, and what follows it. Ripping tools on Windows write Latin-1.
fn command(line: &[u8]) -> (String, String) {
    let text = str::from_utf8(line).map_or_else(|_| latin1(line), str::to_owned).replace('\0', "");
    let text = text.trim_start_matches(|letter: char| !letter.is_ascii_graphic()).trim_end();
    let (keyword, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (keyword.to_ascii_uppercase(), rest.trim().to_owned())
}

pub fn read(r: &mut Reader, cue: &Layer, place: &dyn Place) -> Result<Image> {
    let files = r.open(&cue.all(), |r| r.group("cue_sheet", read_files))?;
    let mut image = Image::default();
    for file in &files {
        let added = open(r, file, files.len(), place).and_then(|data| add_tracks(r, &mut image, file, data));
        // Without this file's length, no later track has an address.
        if r.recover(added.map_err(|error| error.at(file.line.clone()))).is_none() {
            break;
        }
    }
    Ok(image)
}

fn read_files(r: &mut Reader) -> Result<Vec<File>> {
    let (mut files, mut postgap) = (Vec::new(), 0);
    let commands: Vec<_> = lines(r.peek()).map(|line| (line.len(), command(line))).collect();
    for (index, (len, (keyword, rest))) in commands.into_iter().enumerate() {
        r.decoded(index, len, "text", format!("{keyword} {rest}").trim_end())?;
        if let Err(cause) = apply(&mut files, &mut postgap, &keyword, &rest, r.last_span()) {
            r.error(format_args!("cannot use \"{keyword} {}\": {cause}", rest.escape_debug()));
        }
    }
    if files.iter().all(|file| file.tracks.is_empty()) {
        return Err(r.damaged("the cue sheet declares no track"));
    }
    Ok(files)
}

fn apply(
    files: &mut Vec<File>,
    postgap: &mut i64,
    keyword: &str,
    rest: &str,
    line: Span,
) -> Result<(), &'static str> {
    let (first, second) = rest.split_once(char::is_whitespace).map_or((rest, ""), |(a, b)| (a, b.trim()));
    let count = files.len().max(files.iter().map(|file| file.tracks.len()).sum());
    let tracks = files.last_mut().map(|file| &mut file.tracks).ok_or("no FILE comes before it");
    match keyword {
        "FILE" | "TRACK" if count > MOST_TRACKS => return Err("a disc has 99 tracks at most"),
        "FILE" => {
            let quoted = rest.strip_prefix('"').and_then(|rest| rest.rsplit_once('"'));
            let (name, encoding) = quoted.or(rest.rsplit_once(char::is_whitespace)).unwrap_or((rest, ""));
            let (name, encoding) = (name.trim().to_owned(), encoding.trim().to_ascii_uppercase());
            files.push(File { name, encoding, line, tracks: Vec::new() });
        }
        "TRACK" => {
            let mode = second.to_ascii_uppercase();
            let stride = match mode.split_once('/') {
                None if mode == "AUDIO" => Some(RAW_BYTES),
                None if mode == "CDG" => Some(FRAME_BYTES),
                other => other.and_then(|(_, size)| size.parse().ok()),
            };
            let stride = stride.filter(|it| {
                [FORM_1_BYTES, Layout::Headerless.stride(), RAW_BYTES, FRAME_BYTES].contains(it)
            });
            tracks?.push(Track {
                number: first.parse().map_err(|_| "a track number is expected")?,
                stride: stride
                    .ok_or("the type is not AUDIO or a mode with 2048, 2336, 2352 or 2448 bytes")?,
                is_audio: !mode.contains('/'),
                indices: [None; 2],
                gap: std::mem::take(postgap),
            });
        }
        "INDEX" => {
            let number: usize = first.parse().map_err(|_| "an index number is expected")?;
            // A track whose pregap ends the previous file starts this one, and is stored as part of it.
            if let Some(index) = tracks?.last_mut().and_then(|track| track.indices.get_mut(number)) {
                *index = Some(sectors_of(second)?);
            }
        }
        "PREGAP" => tracks?.last_mut().ok_or("no TRACK comes before it")?.gap += sectors_of(first)? as i64,
        "POSTGAP" => *postgap = sectors_of(first)? as i64,
        _ => {}
    }
    Ok(())
}

fn sectors_of(time: &str) -> Result<usize, &'static str> {
    match time.split(':').map(|part| part.parse::<u16>().map(usize::from)).collect::<Vec<_>>()[..] {
        [Ok(minute), Ok(second), Ok(frame)] => Ok((minute * 60 + second) * SECTORS_PER_SECOND + frame),
        _ => Err("a time is written mm:ss:ff"),
    }
}

fn add_tracks(r: &mut Reader, image: &mut Image, file: &File, data: Layer) -> Result<()> {
    let mut rest = match file.encoding.as_str() {
        "WAVE" => riff_data(&data)?,
        "" | "BINARY" | "MOTOROLA" => data.all(),
        other => {
            return Err(Error::unsupported(format!("{} is {other} sound, which cannot be read", file.name)));
        }
    };
    if file.tracks.is_empty() {
        let number = image.tracks.last().map_or(1, |track| track.number);
        return image.push(
            r,
            Declared { number, stored: rest, stride: RAW_BYTES, is_audio: true, stored_pregap: 0, gap: 0 },
        );
    }
    for (index, track) in file.tracks.iter().enumerate() {
        let start = if index == 0 { 0 } else { track.start() };
        let sectors = file.tracks.get(index + 1).map(|next| next.start().saturating_sub(start));
        let len = sectors.map_or(rest.len, |sectors| (sectors * track.stride) as u64);
        let mut stored = rest.sub(0, len.min(rest.len));
        if track.is_audio && file.encoding == "MOTOROLA" {
            stored = byte_swapped(&stored);
        }
        let Track { number, stride, is_audio, gap, .. } = *track;
        let stored_pregap = track.indices[1].unwrap_or(0).saturating_sub(start);
        image.push(r, Declared { number, stored, stride, is_audio, stored_pregap, gap })?;
        if len > rest.len {
            return Err(Error::damaged(format!("{} ends before track {number} does", file.name)));
        }
        rest = rest.after(len);
    }
    Ok(())
}

/// The file of that name below the cue's folder; failing that, one that was moved or renamed with the cue.
fn open(r: &mut Reader, file: &File, file_count: usize, cue: &dyn Place) -> Result<Layer> {
    let segments: Vec<&str> = file.name.split(['/', '\\']).filter(|segment| *segment != ".").collect();
    let find = |path: &[&str]| {
        let (first, rest) = path.split_first()?;
        let found = rest.iter().try_fold(cue.sibling(first)?, |folder, name| folder.named(name))?;
        found.bytes().filter(|bytes| Some(*bytes) != cue.bytes()).cloned()
    };
    let stem = stem(cue.name());
    let renamed = match file.tracks.first() {
        Some(Track { number, .. }) if file_count > 1 => {
            vec![format!("{stem} (Track {number}).bin"), format!("{stem} (Track {number:02}).bin")]
        }
        _ if file_count > 1 => Vec::new(),
        _ => ["bin", "img", "iso"].map(|extension| format!("{stem}.{extension}")).into(),
    };
    let outside =
        || Error::damaged(format!("{:?} lies outside the cue sheet's folder, so it is not read", file.name));
    let stand_in = || {
        let found = segments
            .last()
            .copied()
            .into_iter()
            .chain(renamed.iter().map(String::as_str))
            .find_map(|it| find(&[it]))?;
        let message = format!("there is no {:?} here, so {:?} is read instead", file.name, found.name());
        r.report(Severity::Note, Some(file.line.clone()), message);
        Some(found)
    };
    match find(&segments).or_else(stand_in) {
        Some(data) if is_beside(&data, cue) => Ok(data),
        Some(_) => Err(outside()),
        None if segments.contains(&"..")
            || segments.first().is_some_and(|it| it.is_empty() || it.ends_with(':')) =>
        {
            Err(outside())
        }
        None => Err(Error::damaged(format!(
            "the data file {:?} is missing from the cue sheet's folder",
            file.name
        ))),
    }
}

/// Whether no link on disk leads `data` out of the cue's folder tree.
fn is_beside(data: &Layer, cue: &dyn Place) -> bool {
    let (Some(data), Some(cue)) = (data.file(), cue.bytes().and_then(Layer::file)) else { return true };
    let folder_of = |cue: &Path| cue.parent()?.canonicalize().ok();
    let folders = [std::path::absolute(cue), cue.canonicalize()].map(|cue| folder_of(&cue.ok()?));
    data.canonicalize().is_ok_and(|data| folders.iter().flatten().any(|folder| data.starts_with(folder)))
}
