//! What the lines of a cue sheet declare.

use crate::bytes::{Bytes, Reader, Result, Severity, Span, Storage};
use crate::formats::platforms::cd::image::sheet::Line;
use crate::formats::platforms::cd::image::{FRAME_BYTES, MOST_TRACKS, STRIDES, sheet};
use crate::formats::platforms::cd::sector::{RAW_BYTES, SECTORS_PER_SECOND};

#[derive(Default)]
pub struct Sheet {
    pub files: Vec<File>,
    pub tracks: Vec<Track>,
    /// That of the last track, which becomes a gap before the next.
    postgap: i64,
}

pub struct File {
    pub name: String,
    /// `BINARY`, `WAVE` and the like.
    pub kind: String,
    pub line: Span,
    /// The line's bytes, for reading the name in other encodings.
    pub stored_line: Bytes,
    pub parts: Vec<Part>,
    /// The track that was declared last before it.
    previous_track: Option<usize>,
}

/// The stretch of a file that belongs to one track. A pregap that is appended to the file before makes two.
pub struct Part {
    /// Its place in [`Sheet::tracks`].
    pub track: usize,
    /// In sectors from the start of the file, as is `body`.
    pub start: usize,
    /// Index 1, where the pregap ends.
    pub body: Option<usize>,
}

pub struct Track {
    pub number: u32,
    pub stride: usize,
    pub is_audio: bool,
    pub gap: i64,
    pub line: Span,
}

/// A line's keyword in upper case, and what follows it.
pub fn command<'a>(line: &'a Line) -> (String, &'a str) {
    let (keyword, rest) = split_word(&line.text);
    (keyword.to_ascii_uppercase(), rest)
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// The name and the kind that follow `FILE`.
pub fn name_and_kind(rest: &str) -> (String, String) {
    let quoted = rest.strip_prefix('"').and_then(|rest| rest.rsplit_once('"'));
    let (name, kind) = quoted.or(rest.rsplit_once(char::is_whitespace)).unwrap_or((rest, ""));
    (name.trim().to_owned(), kind.trim().to_ascii_uppercase())
}

impl Sheet {
    pub fn read(r: &mut Reader) -> Result<Self> {
        let (mut sheet, text) = (Self::default(), r.ahead().read()?);
        for (index, line) in sheet::lines(&text).enumerate() {
            let (keyword, rest) = command(&line);
            r.decoded(index, line.stored.len(), Storage::ParsedText, format!("{keyword} {rest}").trim_end())?;
            if let Err(cause) = sheet.apply(&keyword, rest, r.last_span(), text.slice_ref(line.stored)) {
                r.error(
                    "cue.line",
                    format_args!("cannot use \"{keyword} {}\": {cause}", rest.escape_debug()),
                );
            }
        }
        if sheet.tracks.is_empty() {
            return Err(r.damaged("cue.no_tracks", "the cue sheet declares no track"));
        }
        for file in sheet.files.iter_mut().filter(|file| file.parts.is_empty()) {
            file.parts.extend(file.previous_track.map(|track| Part { track, start: 0, body: None }));
        }
        for (index, Track { number, line, .. }) in sheet.tracks.iter().enumerate() {
            if !sheet.files.iter().flat_map(|file| &file.parts).any(|part| part.track == index) {
                r.report(
                    "cue.track.no_index",
                    Severity::Error,
                    Some(line.clone()),
                    format!("no INDEX says where track {number} starts"),
                );
            }
        }
        Ok(sheet)
    }

    fn apply(
        &mut self,
        keyword: &str,
        rest: &str,
        line: Span,
        stored_line: Bytes,
    ) -> Result<(), &'static str> {
        let (first, second) = split_word(rest);
        match keyword {
            "FILE" | "TRACK" if self.files.len().max(self.tracks.len()) > MOST_TRACKS => {
                return Err("a disc has 99 tracks at most");
            }
            "FILE" => {
                let ((name, kind), previous_track) = (name_and_kind(rest), self.tracks.len().checked_sub(1));
                self.files.push(File { name, kind, line, stored_line, parts: Vec::new(), previous_track });
            }
            "TRACK" => self.add_track(first, &second.to_ascii_uppercase(), line)?,
            "INDEX" => self.add_index(first.parse().map_err(|_| "an index number is expected")?, second)?,
            "PREGAP" => {
                self.tracks.last_mut().ok_or("no TRACK comes before it")?.gap += sectors_of(first)? as i64;
            }
            "POSTGAP" => self.postgap = sectors_of(first)? as i64,
            _ => {}
        }
        Ok(())
    }

    /// A faulty line still makes a track, or the indices that follow would move the track before.
    fn add_track(&mut self, number: &str, mode: &str, line: Span) -> Result<(), &'static str> {
        let file = self.files.last_mut().ok_or("no FILE comes before it")?;
        let (number, track) = (number.parse().ok(), self.tracks.len());
        let (stride, is_audio) = match mode {
            "AUDIO" => (Some(RAW_BYTES), true),
            "CDG" => (Some(FRAME_BYTES), true),
            _ => (mode.split_once('/').and_then(|(_, size)| size.parse().ok()), false),
        };
        let stride = stride.filter(|stride| STRIDES.contains(stride));
        if file.parts.is_empty() {
            file.parts.push(Part { track, start: 0, body: None });
        }
        self.tracks.push(Track {
            number: number.unwrap_or(track as u32 + 1),
            stride: stride.unwrap_or(RAW_BYTES),
            is_audio,
            gap: std::mem::take(&mut self.postgap),
            line,
        });
        number.ok_or("a track number is expected")?;
        stride.map(drop).ok_or("the type is not AUDIO or a mode with 2048, 2336, 2352 or 2448 bytes")
    }

    fn add_index(&mut self, number: usize, time: &str) -> Result<(), &'static str> {
        let parts = &mut self.files.last_mut().ok_or("no FILE comes before it")?.parts;
        let (track, at) =
            (self.tracks.len().checked_sub(1).ok_or("no TRACK comes before it")?, sectors_of(time)?);
        let body = (number == 1).then_some(at);
        match parts.last_mut() {
            Some(last) if last.track == track && at >= last.start => last.body = body.or(last.body),
            Some(last) if at <= last.body.unwrap_or(last.start) => {
                return Err("it does not lie after the start of the track before");
            }
            Some(_) => parts.push(Part { track, start: at, body }),
            None => parts.push(Part { track, start: 0, body }),
        }
        Ok(())
    }
}

fn sectors_of(time: &str) -> Result<usize, &'static str> {
    match time.split(':').map(|part| part.parse::<u16>().map(usize::from)).collect::<Vec<_>>()[..] {
        [Ok(minute), Ok(second), Ok(frame)] => Ok((minute * 60 + second) * SECTORS_PER_SECOND + frame),
        _ => Err("a time is written mm:ss:ff"),
    }
}
