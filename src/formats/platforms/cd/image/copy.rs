//! The files of a saved disc. An image that is compressed is saved without that.

use std::fmt::Write;

use super::folder::stem;
use super::{Container, Declared, Image, cue, ecm};
use crate::bytes::{Layer, Pieces, Reader, Result};
use crate::formats::Place;
use crate::formats::kit::rebuild::with_partners;
use crate::formats::platforms::cd::sector::{FORM_1_BYTES, LEAD_IN, Layout, disc_time};

impl Container {
    pub fn converts_to(&self, file: &Layer, place: &dyn Place) -> Option<&'static str> {
        // The tracks of a CD are cut from frames, and a DVD is the frames themselves.
        let is_dvd =
            |image: Image| image.declared.iter().all(|it| it.stored.layer.depth() == file.depth() + 1);
        match self {
            Self::Chd if !is_dvd(self.read(&mut Reader::silent(file), file, place).ok()?) => Some("cue"),
            Self::Chd | Self::Cso => Some("iso"),
            Self::Ecm => Some("bin"),
            _ => None,
        }
    }

    /// See [`Content::copy_files`](crate::formats::Content::copy_files).
    pub fn copy_files(&self, name: &str, file: &Layer, place: &dyn Place) -> Result<Vec<(String, Layer)>> {
        let mut r = Reader::silent(file);
        match self {
            Self::Cue => cue::copy_files(name, file, place),
            Self::CloneCd { .. } => Ok(with_partners(name, place, self.data_files(file, place))),
            Self::Ecm => Ok(vec![(name.to_owned(), ecm::unpack(&mut r, file)?)]),
            Self::Chd | Self::Cso => {
                let image = self.read(&mut r, file, place)?;
                image.loss.clone().map_or(Ok(()), Err)?;
                let mut tracks = Pieces::default();
                image.declared.iter().for_each(|track| tracks.push(&track.stored));
                if self.converts_to(file, place) != Some("cue") {
                    return Ok(vec![(name.to_owned(), tracks.into_layer(name))]);
                }
                let bin = format!("{}.bin", stem(name));
                let sheet = Layer::of_bytes(name, image.cue_sheet(&bin));
                Ok(vec![(name.to_owned(), sheet), (bin.clone(), tracks.into_layer(bin))])
            }
            Self::Nero { .. } | Self::Bare { .. } => Ok(Vec::new()),
        }
    }
}

impl Image {
    /// For all its tracks in one file.
    fn cue_sheet(&self, bin: &str) -> String {
        let time = |sectors: i64| disc_time(sectors - LEAD_IN);
        let (mut sheet, mut start) = (format!("FILE \"{bin}\" BINARY\r\n"), 0);
        for &Declared { number, ref stored, stride, is_audio, stored_pregap, gap } in &self.declared {
            let is_mode_1 =
                self.tracks.iter().any(|it| it.number == number && it.sectors.layout == Layout::Mode1);
            let mode = if is_mode_1 || stride == FORM_1_BYTES { 1 } else { 2 };
            let lines = [
                Some(if is_audio {
                    format!("TRACK {number:02} AUDIO")
                } else {
                    format!("TRACK {number:02} MODE{mode}/{stride}")
                }),
                (gap > 0).then(|| format!("  PREGAP {}", time(gap))),
                (stored_pregap > 0).then(|| format!("  INDEX 00 {}", time(start))),
                Some(format!("  INDEX 01 {}", time(start + stored_pregap as i64))),
            ];
            // Writing to a string cannot fail.
            lines.iter().flatten().for_each(|line| _ = write!(sheet, "  {line}\r\n"));
            start += (stored.len / stride as u64) as i64;
        }
        sheet
    }
}
