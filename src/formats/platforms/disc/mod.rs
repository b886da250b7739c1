//! Any CD or DVD as a node: its files and tracks, and the fields of everything between them.

mod file;
mod inventory;
mod resize;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ops::Range;

use self::file::{File, Stored};
use self::inventory::Inventory;
use super::cd::audio;
use super::cd::image::bare::{self, Found};
use super::cd::sector::RAW_BYTES;
use super::cdi::real_time::RealTimeFile;
use crate::asset::{Asset, Kind};
use crate::bytes::{self, Field, Layer, Patches, Reader, Result, Severity, Span};
use crate::formats::kit::{Tree, sharing};
use crate::formats::platforms::cd::census::Census;
use crate::formats::platforms::cd::image::{Container, Image, Track, chd};
use crate::formats::platforms::cd::sector::{Damage, LEAD_IN, Layout, disc_time};
use crate::formats::platforms::cd::volume;
use crate::formats::platforms::cd::volume::{Label, Standard, Volume};
use crate::formats::{Candidate, Claim, Confidence, Content, Context, Entry, Identity, Place};

/// Claims image files, and real-time files that were copied off a disc with their sectors whole.
pub fn probe(candidate: &Candidate) -> Option<Claim> {
    let by_footer = || Container::by_footer(candidate.bytes);
    let container = match Container::by_head(candidate) {
        Some(container) => container,
        None => match bare::find(candidate) {
            Some(Found::Disc { stride }) => by_footer().unwrap_or(Container::Bare { stride }),
            Some(Found::RealTimeFile(sectors)) => {
                let sectors = sectors.checked(candidate.name);
                return Some(RealTimeFile { sectors, record: None }.identity().with(Confidence::Likely));
            }
            None if candidate.is_chosen => by_footer().unwrap_or(Container::Bare { stride: RAW_BYTES }),
            // A disc of sound alone has no label. It starts with silence, if its pregap is stored.
            None if candidate.extension() == "NRG" || candidate.head.iter().all(|byte| *byte == 0) => {
                by_footer()?
            }
            None => return None,
        },
    };
    let confidence =
        if matches!(container, Container::Cue) { Confidence::Likely } else { Confidence::Certain };
    Some(Disc::identity(candidate.bytes, container).with(confidence))
}

pub struct Disc {
    file: Layer,
    container: Container,
}

#[derive(Default)]
struct Opened {
    image: Image,
    label: Option<Label>,
    structures: Vec<(&'static str, Range<i64>)>,
    files: Vec<File>,
}

impl Disc {
    pub fn identity(file: &Layer, container: Container) -> Identity {
        Identity::new(Kind::Container, container.type_name(), Self { file: file.clone(), container })
    }

    fn open(&self, r: &mut Reader, cx: &Context) -> Result<Opened> {
        let image = self.container.read(r, &self.file, cx.place)?;
        let Some(Volume { label, listed, structures }) = r.attempt(|r| volume::read(r, &image)).flatten()
        else {
            return Ok(Opened { image, ..Opened::default() });
        };
        let files: Vec<_> = listed.into_iter().map(|it| File::open(&image, it, cx)).collect::<Result<_>>()?;
        charge_shared_sectors(&image, &files)?;
        Ok(Opened { image, label: Some(label), structures, files })
    }
}

fn charge_shared_sectors(image: &Image, files: &[File]) -> Result<()> {
    let Some(Track { sectors, .. }) = image.tracks.first() else { return Ok(()) };
    let stored = image.tracks.iter().map(|track| track.sectors.len() as u64 * sectors.stride()).sum();
    sharing::charge_surplus(
        &sectors.span,
        stored,
        files.iter().map(|it| it.sector_count() as u64 * sectors.stride()),
    )
}

impl Content for Disc {
    fn is_branch(&self) -> bool {
        true
    }

    fn mirrors_sibling(&self) -> bool {
        matches!(self.container, Container::CloneCd { has_cue: true })
    }

    fn companions(&self, place: &dyn Place) -> Vec<Layer> {
        self.container.data_files(&self.file, place)
    }

    fn converts_to(&self, cx: &mut Context) -> Option<&'static str> {
        self.container.converts_to(&self.file, cx.place)
    }

    fn copy_files(&self, name: &str, cx: &mut Context) -> Result<Vec<(String, Layer)>> {
        self.container.copy_files(name, &self.file, cx.place)
    }

    fn write_back(&self, cx: &mut Context, patches: &mut Patches) -> Result<()> {
        let Opened { image, files, label, .. } =
            self.open(&mut Reader::silent(&self.file), cx).unwrap_or_default();
        let before = patches.clone();
        for extents in file::by_file(&files) {
            let new = file::entry(extents, &extents[0].record.name).bytes.filter(|it| patches.is_pending(it));
            new.zip(label.as_ref())
                .map_or(Ok(()), |(new, label)| resize::store(extents, &new, label.standard, patches))?;
        }
        let mut data =
            image.tracks.iter().filter(|track| !track.is_audio && track.sectors.layout != Layout::Cooked);
        if patches.is_clone_of(&before) {
            data.try_for_each(|track| track.sectors.seal(patches))
        } else {
            Ok(())
        }
    }

    /// The tracks as Redump splits them, or the one image of a DVD.
    fn dump_files(&self, cx: &mut Context) -> Result<Vec<(String, Layer)>> {
        if let Container::Bare { .. } = self.container {
            return Ok(Vec::new());
        }
        let image = self.container.read(&mut Reader::silent(&self.file), &self.file, cx.place)?;
        let is_iso = matches!(&image.tracks[..], [only] if only.sectors.layout == Layout::Cooked);
        let named = |(number, stored): &(u32, Span)| {
            let name = if is_iso { "ISO image".to_owned() } else { format!("Track {number:02}") };
            (name.clone(), stored.to_layer(name))
        };
        image.loss.map_or_else(|| Ok(image.ripped.iter().map(named).collect()), Err)
    }

    fn children(&self, cx: &mut Context) -> Result<Vec<Entry>> {
        let opened = self.open(&mut Reader::silent(&self.file), cx);
        cx.progress.check()?;
        let Opened { image, files, label, .. } = opened.unwrap_or_default();
        image.loss.iter().for_each(|loss| cx.omit(loss.clone()));
        let (mut tree, mut repeats) = (Tree::default(), HashMap::new());
        let mut listed = Vec::new();
        for extents in file::by_file(&files) {
            let File { folders, record, .. } = &extents[0];
            // The budget would charge files of one name and extent only once.
            let name = &record.name;
            let layer_name = match repeats.entry((name, record.block)).and_modify(|it| *it += 1).or_insert(1)
            {
                1 => name.clone(),
                repeat => format!("{name}~{repeat}"),
            };
            let entry = Entry { name: name.as_str().into(), ..file::entry(extents, &layer_name) };
            let path = tree.insert(folders.iter().map(String::as_str), entry);
            listed
                .extend(extents.iter().filter(|_| !record.is_directory).map(|it| (path.clone(), it.clone())));
        }
        let mut entries = tree.into_entries();
        for track in &image.tracks {
            let name = format!("track-{:02}", track.number);
            if track.is_audio {
                entries.push(audio::entry(
                    &name,
                    track.sectors.part(track.pregap..usize::MAX).span.to_layer(&name),
                ));
            } else if label.is_none() && track.sectors.layout.has_subheader() {
                entries.push(Entry::file(&name, track.sectors.span.to_layer(&name)));
            }
        }
        if label.is_some() && image.tracks.iter().any(|it| !it.is_audio && it.sectors.layout.has_subheader())
        {
            let disc_sectors = image.tracks.iter().map(|track| track.sectors.len()).sum();
            let census = Entry::derived(
                "census",
                Identity::new(Kind::Table, "census", Inventory { files: listed, disc_sectors }),
            );
            entries.push(Entry { caption: Some("what each file's sectors hold".to_owned()), ..census });
        }
        Ok(entries)
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let opened = self.open(r, cx)?;
        opened.describe(r, cx);
        for shortfall in opened.files.iter().filter_map(File::shortfall) {
            r.recover::<()>(Err(shortfall));
        }
        for File { record, .. } in opened.files.iter().filter(|file| file.holds_the_label()) {
            sharing::report(r, "cd.file.over_label", &record.span, &record.name, "the disc's label");
        }
        for last in file::by_file(&opened.files).filter_map(<[File]>::last).filter(|it| it.record.continues) {
            let message = format!("{:?} goes on in an extent that is not listed next", last.record.name);
            r.report("cd.file.extent", Severity::Error, Some(last.record.span.clone()), message);
        }
        if let Container::Chd = self.container {
            chd::verify(r, cx, &self.file)?;
        }
        let extents = opened.extents();
        for track in &opened.image.tracks {
            r.group(format!("track {}", track.number), |r| opened.read_track(r, cx, track, &extents))?;
        }
        Ok(Asset::None)
    }
}

/// Some blocks, and what lies there.
struct Extent<'a> {
    blocks: Range<i64>,
    name: &'a str,
    stored: Option<&'a Stored>,
}

impl Opened {
    fn describe(&self, r: &mut Reader, cx: &mut Context) {
        let tracks = &self.image.tracks;
        let data = tracks.iter().find(|track| !track.is_audio);
        if let Some(label) = &self.label {
            let is_green_book = label.standard == Standard::GreenBook;
            cx.fact("File system", if is_green_book { "CD-i (Green Book)" } else { "ISO 9660" });
            let texts = [
                ("Volume", &label.volume),
                ("Album", &label.album),
                ("Publisher", &label.publisher),
                ("Application", &label.application),
                ("Created", &label.created.clone().unwrap_or_default()),
            ];
            texts
                .into_iter()
                .filter(|(_, text)| !text.is_empty())
                .for_each(|(name, text)| cx.fact(name, text));
            cx.fact("Files", file::by_file(&self.files).filter(|it| !it[0].record.is_directory).count());
            if is_green_book && data.is_some_and(|track| track.sectors.layout == Layout::Cooked) {
                let message = "this image keeps 2048 bytes of each sector, so it has lost the subheaders (channels, \
                    codings, record ends) and the last 276 bytes of every Form 2 sector. Ordinary files are whole; \
                    real-time files, sound and video need a raw rip with 2352 bytes a sector";
                r.report("cdi.cooked_image", Severity::Warning, None, message);
            }
        } else if let Some(track) = data {
            let span = track.sectors.sector(volume::LABEL_BLOCK as usize);
            r.depends_on(&span);
            r.report(
                "cd.no_label",
                Severity::Error,
                Some(span),
                "block 16 holds no disc label, so no files can be listed",
            );
        }
        if let Some(end) = tracks.last().filter(|track| track.is_placed).map(|track| track.blocks().end) {
            let is_cd = data.is_none_or(|track| track.sectors.layout != Layout::Cooked);
            cx.fact(
                "Sectors",
                if is_cd { format!("{end} ({})", disc_time(end - LEAD_IN)) } else { end.to_string() },
            );
        }
        if let Some(track) = data {
            cx.fact("Bytes a sector", track.sectors.stride());
        }
        match tracks.iter().filter(|track| track.is_audio).count() {
            0 => {}
            count => cx.fact("Audio tracks", count),
        }
    }

    /// By first block.
    fn extents(&self) -> Vec<Extent<'_>> {
        let structures = self.structures.iter().map(|(name, blocks)| Extent {
            blocks: blocks.clone(),
            name,
            stored: None,
        });
        let files = self.files.iter().map(|it| Extent {
            blocks: it.blocks(),
            name: &it.record.name,
            stored: Some(&it.stored),
        });
        let mut extents: Vec<Extent> = structures.chain(files).collect();
        extents.sort_by_key(|extent| extent.blocks.start);
        extents
    }

    fn read_track(&self, r: &mut Reader, cx: &Context, track: &Track, extents: &[Extent]) -> Result<()> {
        if track.is_audio || self.label.is_none() {
            let pregap = if track.is_audio { track.pregap } else { 0 };
            if pregap > 0 {
                let span = track.sectors.part(0..pregap).span;
                r.depends_on(&span);
                r.add(Field::opaque("padding_pregap", span));
            }
            r.member("sectors", &track.sectors.part(pregap..usize::MAX).span);
            return Ok(());
        }
        let Range { start: mut reached, end } = track.blocks();
        for extent in extents {
            let fresh = extent.blocks.start.max(reached)..extent.blocks.end.min(end);
            if !fresh.is_empty() {
                read_gap(r, cx, track, reached..fresh.start)?;
                reached = fresh.end;
                read_extent(r, cx, track, fresh, extent)?;
            }
        }
        read_gap(r, cx, track, reached..end)
    }
}

fn read_extent(
    r: &mut Reader,
    cx: &Context,
    track: &Track,
    blocks: Range<i64>,
    extent: &Extent,
) -> Result<()> {
    let (sectors, label) = (track.part(blocks), bytes::Label::from(extent.name.to_owned()));
    if sectors.layout == Layout::Cooked
        || matches!(extent.stored, Some(Stored::RealTime(_) | Stored::CdAudio(_)))
    {
        r.member(label, &sectors.span);
        return Ok(());
    }
    let census = Census::of(&sectors, cx.progress)?;
    census.record(r, label, |_| true);
    census.report_damage(r, extent.name, |_| Severity::Error);
    let is_misread = |is_form_2: bool| match extent.stored {
        Some(Stored::Plain(own)) => is_form_2 && own.track == sectors.track,
        Some(Stored::Library(own)) => !is_form_2 && own.track == sectors.track,
        _ => false,
    };
    if let Some(index) =
        census.iter().position(|it| it.damage.is_none() && is_misread(it.subheader.is_form_2()))
    {
        let message = format!(
            "sector {index} of {} differs in form from the rest, and is read as they are",
            extent.name
        );
        r.report("cd.sector.form", Severity::Warning, Some(sectors.sector(index)), message);
    }
    Ok(())
}

fn read_gap(r: &mut Reader, cx: &Context, track: &Track, blocks: Range<i64>) -> Result<()> {
    let sectors = track.part(blocks.clone());
    if blocks.is_empty() {
        return Ok(());
    }
    // A damaged hunk or block is a fault of the image file, wherever it lies.
    r.depends_on(&sectors.span);
    if sectors.layout == Layout::Cooked {
        r.add(Field::opaque(("unknown_blocks", "Blocks that no file holds."), sectors.span));
        return Ok(());
    }
    let census = Census::of(&sectors, cx.progress)?;
    census.record(r, ("unlisted", "Sectors that no file holds, such as the message area."), |_| false);
    // Pressed discs have filler that no drive can read, and an image without its cue sheet does not mark its
    // audio tracks. Neither costs any data.
    let severity = |damage| if damage == Damage::Unreadable { Severity::Error } else { Severity::Note };
    let owner = format!("the stretch at block {} that belongs to no file", blocks.start);
    census.report_damage(r, &owner, severity);
    Ok(())
}
