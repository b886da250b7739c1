//! A file on a disc: which sectors it has, and how to read them.

use std::ops::Range;

use crate::bytes::{Error, Layer, Pieces, Result};
use crate::formats::kit::sharing;
use crate::formats::platforms::cd::audio;
use crate::formats::platforms::cd::census::Census;
use crate::formats::platforms::cd::image::Image;
use crate::formats::platforms::cd::sector::{FORM_1_BYTES, FORM_2_BYTES, Subheader};
use crate::formats::platforms::cd::sectors::Sectors;
use crate::formats::platforms::cd::volume::{LABEL_BLOCK, Listed, Record};
use crate::formats::platforms::cdi::real_time::RealTimeFile;
use crate::formats::platforms::cdi::real_time::title::is_stream_file;
use crate::formats::{Context, Entry, Identity, Registry};
use crate::jobs::Progress;

/// How many sectors are looked at to tell an ordinary file from a real-time one.
const SAMPLED_SECTORS: usize = 8;
const STREAM_HEAD_BYTES: usize = 64;
const MOST_EXTENTS: usize = 1024;

/// One directory record. A file of several extents has one for each.
#[derive(Clone)]
pub struct File {
    pub folders: Vec<String>,
    pub record: Record,
    pub stored: Stored,
}

#[derive(Clone)]
pub enum Stored {
    /// An empty file or directory, or a file past the end of the image.
    Nothing,
    /// Form 1 data, cut at the directory's size.
    Plain(Sectors),
    /// One Form 2 stream that is a file in some game's format.
    Library(Sectors),
    RealTime(Sectors),
    CdAudio(Layer),
}

impl File {
    pub fn open(image: &Image, Listed { folders, record }: Listed, cx: &Context) -> Result<Self> {
        let sectors = match record.interleaved_as {
            _ if record.is_directory || record.size == 0 => None,
            Some(number) if !record.is_cd_audio => interleaved(image, &record, number, cx.progress)?,
            _ => image.data(record.blocks()),
        };
        let stored = match sectors {
            _ if record.is_cd_audio => Stored::CdAudio(image.audio(&record.name, record.blocks())),
            Some(sectors) => classify(sectors, &record, cx.place.registry()),
            None => Stored::Nothing,
        };
        Ok(Self { folders, record, stored })
    }

    pub fn sectors(&self) -> Option<&Sectors> {
        match &self.stored {
            Stored::Plain(sectors) | Stored::Library(sectors) | Stored::RealTime(sectors) => Some(sectors),
            Stored::Nothing | Stored::CdAudio(_) => None,
        }
    }

    pub fn sector_count(&self) -> usize {
        match &self.stored {
            Stored::CdAudio(samples) => {
                samples.len() as usize / crate::formats::platforms::cd::sector::RAW_BYTES
            }
            _ => self.sectors().map_or(0, Sectors::len),
        }
    }

    /// The blocks that the image has of it. For an interleaved file, others' lie among them.
    pub fn blocks(&self) -> Range<i64> {
        let hull = self.sectors().filter(|_| self.record.interleaved_as.is_some());
        let hull = hull.and_then(|it| Some(it.track.layer.origins().first()?.len / it.stride()));
        self.record.block..self.record.block + hull.map_or(self.sector_count() as i64, |count| count as i64)
    }

    /// What is wrong with its extent.
    pub fn shortfall(&self) -> Option<Error> {
        let Record { name, block, span, is_directory, interleaved_as, .. } = &self.record;
        let (wanted, found) = ((self.record.blocks().end - block) as usize, self.sector_count());
        let message = format!(
            "{name} takes {wanted} sectors from block {block}, but the image has only {found} of them"
        );
        let is_short = found < wanted && !is_directory && (interleaved_as.is_none() || found == 0);
        // Rips of the data track alone are common, and lack the audio that the directory points at.
        let error = || match self.record.is_cd_audio {
            true => Error::unsupported("cd.audio.missing", message),
            false => Error::damaged("cd.file.cut_short", message),
        };
        is_short.then(|| error().at(span.clone()))
    }

    pub fn holds_the_label(&self) -> bool {
        matches!(self.stored, Stored::Plain(_)) && self.blocks().contains(&LABEL_BLOCK)
    }

    fn entry(&self, name: &str) -> Entry {
        let Record { size, block, .. } = &self.record;
        match &self.stored {
            Stored::Nothing if self.record.is_directory => Entry::folder(name, Vec::new()),
            Stored::Nothing => {
                let empty =
                    Entry::known(name, self.record.span.sub(0, 0).to_layer(name), Identity::unknown());
                Entry { caption: (*size > 0).then(|| "past the end of the image".to_owned()), ..empty }
            }
            Stored::Plain(sectors) => sharing::entry(
                name,
                sectors.checked_payload(name, FORM_1_BYTES, *size),
                self.holds_the_label(),
            ),
            Stored::Library(sectors) => {
                Entry::file(name, sectors.checked_payload(name, FORM_2_BYTES, u64::MAX))
            }
            Stored::RealTime(sectors) => {
                let sectors = sectors.named(name).checked(&self.record.name);
                let bytes = sectors.span.layer.clone();
                Entry::known(name, bytes, RealTimeFile { sectors, record: Some((*block, *size)) }.identity())
            }
            Stored::CdAudio(samples) => Entry { is_derived: true, ..audio::entry(name, samples.clone()) },
        }
    }
}

/// The extents of each file. ISO 9660 needs several for a file of 4 GiB or more.
pub fn by_file(files: &[File]) -> impl Iterator<Item = &[File]> {
    let is_continued = |left: &File, right: &File| {
        let are_files = !left.record.is_directory && !right.record.is_directory;
        left.record.continues
            && are_files
            && (&left.folders, &left.record.name) == (&right.folders, &right.record.name)
    };
    files.chunk_by(is_continued).flat_map(|extents| extents.chunks(MOST_EXTENTS))
}

/// Joins the extents, as far as the first that is not whole: the bytes after it would have wrong offsets.
pub fn entry(extents: &[File], name: &str) -> Entry {
    if let [only] = extents {
        return only.entry(name);
    }
    let mut pieces = Pieces::default();
    for (index, extent) in extents.iter().enumerate() {
        extent.entry(&format!("extent {index} of {name}")).bytes.inspect(|bytes| pieces.push(&bytes.all()));
        if extent.shortfall().is_some() {
            break;
        }
    }
    sharing::entry(name, pieces.into_layer(name), extents.iter().any(File::holds_the_label))
}

/// Goes by the subheaders of a few sectors. File numbers say nothing: discs differ in how they use them.
fn classify(sectors: Sectors, record: &Record, registry: &Registry) -> Stored {
    if !sectors.layout.has_subheader() {
        return Stored::Plain(sectors);
    }
    // The size of a real-time file is always whole sectors.
    let count =
        if record.size.is_multiple_of(FORM_1_BYTES as u64) { SAMPLED_SECTORS.min(sectors.len()) } else { 1 };
    let position = |sample: usize| sample * sectors.len().saturating_sub(1) / (count - 1).max(1);
    let mut sampled = (0..count).filter_map(|sample| sectors.subheader(position(sample))).peekable();
    let first = sampled.peek().copied().unwrap_or_default();
    if sampled.clone().all(|it| it.is_form_2() && it.stream() == first.stream())
        && sectors.peek(0, STREAM_HEAD_BYTES).is_some_and(|head| is_stream_file(&head, registry))
    {
        return Stored::Library(sectors);
    }
    if sampled.all(Subheader::is_plain) { Stored::Plain(sectors) } else { Stored::RealTime(sectors) }
}

/// The sectors that carry the file's number, up to its count or its end mark.
fn interleaved(image: &Image, record: &Record, number: u8, progress: &Progress) -> Result<Option<Sectors>> {
    const STEP: usize = 1024;
    let Some(rest) = image.data(record.block..i64::from(u32::MAX)) else { return Ok(None) };
    let mut wanted = (record.blocks().end - record.block) as usize;
    if !rest.layout.has_subheader() {
        return Ok(Some(Sectors::new(&rest.part(0..wanted).span, rest.layout)));
    }
    let mut pieces = Pieces::default();
    for start in (0..rest.len()).step_by(STEP) {
        let census = Census::of(&rest.part(start..start + STEP), &progress.inner())?;
        let own = census.positions(|sector| sector.subheader.file == number);
        for &index in &own {
            if wanted > 0 {
                pieces.push(&census.sectors.sector(index));
                wanted = if census[index].subheader.has(Subheader::END_OF_FILE) { 0 } else { wanted - 1 };
            }
        }
        if wanted == 0 || own.is_empty() {
            break;
        }
    }
    Ok(Some(Sectors::new(&pieces.into_layer(format!("file number {number}")).all(), rest.layout)))
}
