//! A disc as a node: its files and tracks, and the fields of everything between them.

use std::collections::HashMap;
use std::ops::Range;

use super::census::Census;
use super::file::{File, Stored};
use super::image::{Image, Track, bare, chd, cue};
use super::inventory::Inventory;
use super::sector::{Damage, LEAD_IN, Layout, disc_time};
use super::sound;
use super::volume::{self, Label, Standard, Volume};
use crate::asset::{Asset, Kind};
use crate::bytes::{self, Field, Layer, Reader, Result, Severity, Value};
use crate::formats::{Content, Context, Entry, Identity, Tree};

#[derive(Clone, Copy)]
pub enum Container {
    Cue,
    Chd,
    /// Sectors and nothing else. A cue sheet beside it lists the same files.
    Bare {
        stride: usize,
        has_cue: bool,
    },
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
        let type_name = match container {
            Container::Cue => "CUE",
            Container::Chd => "CHD",
            Container::Bare { .. } => "disc",
        };
        Identity::new(Kind::Container, type_name, Self { file: file.clone(), container })
    }

    fn open(&self, r: &mut Reader, cx: &Context) -> Result<Opened> {
        let image = match self.container {
            Container::Cue => cue::read(r, &self.file, cx.place),
            Container::Chd => chd::read(r, &self.file),
            Container::Bare { stride, .. } => bare::read(r, self.file.all(), stride),
        }?;
        let Some(Volume { label, listed, structures }) = r.attempt(|r| volume::read(r, &image)).flatten()
        else {
            return Ok(Opened { image, ..Opened::default() });
        };
        let files: Vec<_> =
            listed.into_iter().map(|it| File::open(&image, it, cx.progress)).collect::<Result<_>>()?;
        charge_shared_sectors(&image, &files)?;
        Ok(Opened { image, label: Some(label), structures, files })
    }
}

/// Files may share sectors, but what they hold beyond the size of the image counts as decompressed.
fn charge_shared_sectors(image: &Image, files: &[File]) -> Result<()> {
    let Some(Track { sectors, .. }) = image.tracks.first() else { return Ok(()) };
    let stored = image.tracks.iter().map(|track| track.sectors.len()).sum();
    let surplus = files.iter().map(File::sector_count).sum::<usize>().saturating_sub(stored);
    sectors.span.charge_expansion(surplus as u64 * sectors.stride())
}

impl Content for Disc {
    fn is_branch(&self) -> bool {
        true
    }

    fn mirrors_sibling(&self) -> bool {
        matches!(self.container, Container::Bare { has_cue: true, .. })
    }

    fn children(&self, cx: &mut Context) -> Result<Vec<Entry>> {
        let opened = self.open(&mut Reader::new(&self.file, false), cx);
        cx.progress.check()?;
        let Opened { image, files, label, .. } = opened.unwrap_or_default();
        let (mut tree, mut repeats) = (Tree::default(), HashMap::new());
        let mut add = |file: File| {
            // Layers of one name and extent are one layer, which the budget would charge only once.
            let name = &file.record.name;
            let layer_name =
                match repeats.entry((name.clone(), file.record.block)).and_modify(|it| *it += 1).or_insert(1)
                {
                    1 => name.clone(),
                    repeat => format!("{name}~{repeat}"),
                };
            let entry = Entry { name: name.as_str().into(), ..file.entry(&layer_name) };
            (tree.insert(file.folders.iter().map(String::as_str), entry), file)
        };
        let files: Vec<_> =
            files.into_iter().map(&mut add).filter(|(_, it)| !it.record.is_directory).collect();
        let mut entries = tree.into_entries();
        for track in &image.tracks {
            let name = format!("track-{:02}", track.number);
            if track.is_audio {
                entries.push(sound::cd_audio(
                    &name,
                    track.sectors.part(track.pregap..usize::MAX).span.to_layer(&name),
                ));
            } else if label.is_none() && track.sectors.layout.has_subheader() {
                entries.push(Entry::file(&name, track.sectors.span.to_layer(&name)));
            }
        }
        if label.is_some() && image.tracks.iter().any(|it| !it.is_audio && it.sectors.layout.has_subheader())
        {
            let census = Entry::derived("census", Identity::new(Kind::Table, "census", Inventory { files }));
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
            let message = format!("{:?} overlaps the disc's label, and opens only as bytes", record.name);
            r.report(Severity::Warning, Some(record.span.clone()), message);
        }
        let claims = opened.claims();
        for track in &opened.image.tracks {
            r.group(format!("track {}", track.number), |r| opened.read_track(r, cx, track, &claims))?;
        }
        Ok(Asset::None)
    }
}

/// Some blocks, and what lies there.
struct Claim<'a> {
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
            cx.fact("Files", self.files.iter().filter(|file| !file.record.is_directory).count());
            if is_green_book && data.is_some_and(|track| track.sectors.layout == Layout::Cooked) {
                let message = "this image keeps 2048 bytes of each sector, so it has lost the subheaders (channels, \
                    codings, record ends) and the last 276 bytes of every Form 2 sector. Ordinary files are whole; \
                    real-time files, sound and video need a raw rip with 2352 bytes a sector";
                r.report(Severity::Warning, None, message);
            }
        } else if let Some(track) = data {
            let span = track.sectors.sector(volume::LABEL_BLOCK as usize);
            r.report(Severity::Error, Some(span), "block 16 holds no disc label, so no files can be listed");
        }
        if let Some(end) = tracks.last().map(|track| track.blocks().end) {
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
    fn claims(&self) -> Vec<Claim<'_>> {
        let structures =
            self.structures.iter().map(|(name, blocks)| Claim { blocks: blocks.clone(), name, stored: None });
        let files = self.files.iter().map(|it| Claim {
            blocks: it.blocks(),
            name: &it.record.name,
            stored: Some(&it.stored),
        });
        let mut claims: Vec<Claim> = structures.chain(files).collect();
        claims.sort_by_key(|claim| claim.blocks.start);
        claims
    }

    fn read_track(&self, r: &mut Reader, cx: &Context, track: &Track, claims: &[Claim]) -> Result<()> {
        if track.is_audio || self.label.is_none() {
            let pregap = if track.is_audio { track.pregap } else { 0 };
            if pregap > 0 {
                r.add(Field::new("padding_pregap", track.sectors.part(0..pregap).span, "bytes", Value::None));
            }
            r.member("sectors", &track.sectors.part(pregap..usize::MAX).span);
            return Ok(());
        }
        let Range { start: mut reached, end } = track.blocks();
        for claim in claims {
            let fresh = claim.blocks.start.max(reached)..claim.blocks.end.min(end);
            if !fresh.is_empty() {
                read_unclaimed(r, cx, track, reached..fresh.start)?;
                reached = fresh.end;
                read_claimed(r, cx, track, fresh, claim)?;
            }
        }
        read_unclaimed(r, cx, track, reached..end)
    }
}

fn read_claimed(
    r: &mut Reader,
    cx: &Context,
    track: &Track,
    blocks: Range<i64>,
    claim: &Claim,
) -> Result<()> {
    let (sectors, label) = (track.part(blocks), bytes::Label::from(claim.name.to_owned()));
    if sectors.layout == Layout::Cooked
        || matches!(claim.stored, Some(Stored::RealTime(_) | Stored::CdAudio(_)))
    {
        r.member(label, &sectors.span);
        return Ok(());
    }
    let census = Census::of(&sectors, cx.progress)?;
    census.record(r, label, |_| true);
    census.report_damage(r, claim.name, |_| Severity::Error);
    let is_misread = |is_form_2: bool| match claim.stored {
        Some(Stored::Plain(own)) => is_form_2 && own.track == sectors.track,
        Some(Stored::Library(own)) => !is_form_2 && own.track == sectors.track,
        _ => false,
    };
    if let Some(index) =
        census.iter().position(|it| it.damage.is_none() && is_misread(it.subheader.is_form_2()))
    {
        let message = format!(
            "sector {index} of {} differs in form from the rest, and is read as they are",
            claim.name
        );
        r.report(Severity::Warning, Some(sectors.sector(index)), message);
    }
    Ok(())
}

fn read_unclaimed(r: &mut Reader, cx: &Context, track: &Track, blocks: Range<i64>) -> Result<()> {
    let sectors = track.part(blocks.clone());
    if blocks.is_empty() {
        return Ok(());
    }
    if sectors.layout == Layout::Cooked {
        r.add(Field::new(
            ("unknown_blocks", "Blocks that no file holds."),
            sectors.span,
            "bytes",
            Value::None,
        ));
        return Ok(());
    }
    let census = Census::of(&sectors, cx.progress)?;
    census.record(r, ("unlisted", "Sectors that no file holds, such as the message area."), |_| false);
    // Silence and audio tracks have no sync pattern, and an image without its cue sheet does not mark them.
    let severity = |damage| if damage == Damage::NoSync { Severity::Note } else { Severity::Error };
    census.report_damage(r, &format!("the unlisted stretch at block {}", blocks.start), severity);
    Ok(())
}
