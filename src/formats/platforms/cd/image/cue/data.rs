//! The file that a `FILE` line stands for, and where in it the sectors lie.

use encoding_rs::{BIG5, EUC_KR, Encoding, GBK, IBM866, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};

use super::syntax::{File, Sheet, command, name_and_kind};
use crate::bytes::{Endian, Error, Layer, Reader, Result, Severity, Span};
use crate::formats::platforms::cd::image::folder::{Folder, IMAGE_EXTENSIONS, segments, stem};
use crate::formats::platforms::cd::image::sheet::Line;
use crate::formats::platforms::cd::image::{folder, riff_chunk};

/// A sheet does not say which code page the ripping program wrote. Only a file of that name confirms one.
const CODE_PAGES: [&Encoding; 8] =
    [WINDOWS_1252, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, IBM866, GBK, BIG5, EUC_KR];

const COMPRESSED_SOUND: [(&[u8], &str); 6] = [
    (b"fLaC", "FLAC"),
    (b"ID3", "MP3"),
    (b"OggS", "Ogg"),
    (b"MAC ", "APE"),
    (b"wvpk", "WavPack"),
    (b"FORM", "AIFF"),
];

/// The file of that name below the sheet's folder; failing that, the likeliest, with a note.
pub fn find(r: &mut Reader, folder: &Folder, sheet: &Sheet, file: &File) -> Result<Layer> {
    let path = segments(&file.name);
    if let Some(data) = folder.exact(&path) {
        return folder.confine(data);
    }
    let Some(data) = respelt(folder, file).or_else(|| renamed(folder, sheet, file)) else {
        let is_absolute = path.first().is_some_and(|it| it.is_empty() || it.ends_with(':'));
        return Err(if is_absolute || path.contains(&"..") {
            folder::outside(&file.name)
        } else {
            Error::damaged(
                "cue.file.missing",
                format!("the data file {:?} is missing from the cue sheet's folder", file.name),
            )
        });
    };
    let message = format!("there is no {:?} here, so {:?} is read instead", file.name, data.name());
    r.report("cue.file.guessed", Severity::Note, Some(file.line.clone()), message);
    folder.confine(data)
}

/// The same name in another encoding, or without its folders.
fn respelt(folder: &Folder, file: &File) -> Option<Layer> {
    let in_code_page = |encoding| name_and_kind(command(&Line::decode(&file.stored_line, encoding)).1).0;
    let others = CODE_PAGES.into_iter().filter(|_| !file.name.is_ascii()).map(in_code_page);
    [file.name.clone()].into_iter().chain(others).find_map(|name| {
        let path = segments(&name);
        folder.similar(&path).or_else(|| folder.similar(&[path.last()?]))
    })
}

/// A file that was renamed with the sheet, or else the only one that it could be.
fn renamed(folder: &Folder, sheet: &Sheet, file: &File) -> Option<Layer> {
    let endings: Vec<String> = if let [_] = sheet.files[..] {
        IMAGE_EXTENSIONS.map(|extension| format!(".{extension}")).into()
    } else {
        let number = sheet.tracks[file.parts.first()?.track].number;
        vec![format!(" (Track {number}).bin"), format!(" (Track {number:02}).bin")]
    };
    let with_stem = |ending: &String| folder.similar(&[&format!("{}{ending}", stem(folder.sheet.name()))]);
    endings.iter().find_map(with_stem).or_else(|| folder.only(&endings))
}

/// The content decides, since sheets call FLAC `WAVE` and WAV `BINARY`.
pub fn sectors(data: &Layer, file: &File) -> Result<Span> {
    let head = data.head(12)?;
    if head.starts_with(b"RIFF") && head.ends_with(b"WAVE") {
        return wave_samples(data);
    }
    let by_content = COMPRESSED_SOUND.iter().find(|(magic, _)| head.starts_with(magic)).map(|it| it.1);
    let kind = match (by_content, file.kind.as_str()) {
        (None, "" | "BINARY" | "MOTOROLA") => return Ok(data.all()),
        (None, "WAVE") => "compressed",
        (Some(kind), _) | (None, kind) => kind,
    };
    let name = data.name();
    Err(Error::unsupported(
        "cue.sound.compressed",
        format!("{name} is {kind} sound, which cannot be read; convert it to WAV"),
    ))
}

fn wave_samples(data: &Layer) -> Result<Span> {
    let format = Reader::quietly(&riff_chunk(data, b"fmt ")?, |r| {
        r.set_endian(Endian::Little);
        let (_, channels, rate) = (r.u16("format")?, r.u16("channels")?, r.u32("rate")?);
        r.skip("byte_counts", 6)?;
        Ok((channels, rate, r.u16("bits")?))
    })?;
    if format == (2, 44_100, 16) {
        return riff_chunk(data, b"data");
    }
    let ((channels, rate, bits), name) = (format, data.name());
    Err(Error::unsupported(
        "cue.sound.format",
        format!(
            "{name} is {channels}-channel {bits}-bit sound at {rate} Hz; a track must be 16-bit stereo at 44100 Hz"
        ),
    ))
}
