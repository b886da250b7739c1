//! Exporting one node in each of its formats.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::io::{Read, Seek, Write};

use glam::UVec2;
use sha2::{Digest, Sha256};

use super::layers::LayerRanges;
use super::manifest::Record;
use super::names::{Names, safe};
use super::plan::{Item, SHEET_DATA, SHEET_PICTURE};
use super::{
    Format, Part, Request, Sources, encoding_failed, fields, palette, png, raster, scene, sheet, sound,
    table, video,
};
use crate::asset::{Asset, Kind, Picture, Raster, Scene};
use crate::bytes::limits::Limit;
use crate::bytes::{Error, Layer, Problem, Region, Result, Severity, Trail, damage_in};
use crate::jobs::{Progress, contain_panic};
use crate::library::Document;
use crate::library::bulk::{Share, TooLarge};
use crate::library::writing::{Sink, write_with};

/// A few bytes of frame table can ask for any number of huge, empty canvases.
const FRAME_PIXELS: Limit =
    Limit { code: "limit.export.frame_pixels", name: "pixels exported from one asset", max: 4 << 30 };
/// The sheet, and its PNG while that grows.
const SHEET_BYTES_PER_PIXEL: u64 = 12;
const BLOCK_BYTES: u64 = 1 << 20;
/// A stream that is scattered over more places than this is listed by its extent.
const LISTED_RANGES: usize = 64;

#[derive(Default)]
pub struct Outcome {
    pub files: Vec<Record>,
    pub errors: Vec<Error>,
    pub options: Vec<String>,
}

pub fn run(
    item: &Item,
    request: &Request,
    sources: &Sources,
    share: Share,
    progress: &Progress,
) -> Result<Outcome, TooLarge> {
    // A container is decoded all the same, since no member would report that its directory is damaged.
    let is_copy = item.formats == [Format::Raw]
        && item.node.bytes().is_some()
        && (item.node.kind() != Kind::Container || item.node.is_companion());
    let decoded = match is_copy {
        true => None,
        false => {
            let own = request.settings_of.as_ref().map(|settings_of| settings_of(&item.node));
            share.admit_node(&item.node)?;
            Some(item.node.decode(own.as_ref().unwrap_or(&request.settings), progress))
        }
    };
    for document in decoded.iter().flatten() {
        share.admit_asset(&document.asset)?;
        let sheet = document.asset.raster().filter(|_| item.formats.contains(&Format::Sheet));
        share.admit(
            sheet
                .map_or(0, |raster| frame_pixels(raster, raster.frames.len()))
                .saturating_mul(SHEET_BYTES_PER_PIXEL),
        )?;
    }
    let mut job = Job {
        item: Cow::Borrowed(item),
        first_frame: 0,
        request,
        sources,
        progress,
        format: Format::Raw,
        layers: None,
        options: BTreeMap::new(),
        reported: HashSet::new(),
        outcome: Outcome::default(),
    };
    let result = contain_panic(|| job.run(decoded)).unwrap_or_else(|panic| Err(panic.into()));
    job.keep(result);
    Ok(Outcome { options: job.options.into_keys().collect(), ..job.outcome })
}

/// The most pixels that so many of a raster's frames can have.
fn frame_pixels(raster: &Raster, frames: usize) -> u64 {
    let largest = raster.frames.iter().map(|frame| frame.area.size).fold(raster.canvas, UVec2::max);
    (largest.as_dvec2().element_product() * frames as f64) as u64
}

/// The failure of an asset that has these problems, if it has any.
fn failure_of(problems: &[&Problem]) -> Result<()> {
    match problems {
        [] => Ok(()),
        [only] => Err(Error::damaged(only.code, only)),
        // The first is often the cause of the others, and the last is what ended the read, such as a limit.
        [first, .., last] => Err(Error::damaged(
            last.code,
            format!("{}; last of {} errors: {last}", first.with_code(), problems.len()),
        )),
    }
}

struct Job<'a> {
    item: Cow<'a, Item>,
    /// The number of the first frame that is written.
    first_frame: usize,
    request: &'a Request,
    sources: &'a Sources,
    progress: &'a Progress,
    /// The one being written.
    format: Format,
    layers: Option<Vec<LayerRanges>>,
    options: BTreeMap<String, String>,
    /// A damaged frame fails alike in every format, and is listed once.
    reported: HashSet<String>,
    outcome: Outcome,
}

impl Job<'_> {
    /// A node that is only copied is not `decoded`.
    fn run(&mut self, decoded: Option<Result<Document>>) -> Result<()> {
        let (node, formats) = (&self.item.node.clone(), &self.item.formats.clone());
        if let Part::Bytes(region) = &self.request.part {
            return self.region(region);
        }
        if formats.contains(&Format::Raw) {
            let result = node.unpacked_bytes().and_then(|bytes| bytes.map_or(Ok(()), |it| self.raw(&it)));
            self.keep(result);
        }
        let Some(document) = decoded.transpose()? else {
            let damage = damage_in(node.bytes().map(|bytes| bytes.all().into()), self.progress);
            return if self.outcome.errors.is_empty() {
                failure_of(&Vec::from_iter(&damage?))
            } else {
                Ok(())
            };
        };
        self.options =
            document.remarks.options.iter().map(|it| (it.key.to_string(), it.value.clone())).collect();
        let Request { part, frames_per_second, .. } = self.request;
        let is_whole =
            *part == Part::Whole && (frames_per_second.is_none() || document.asset.raster().is_none());
        let cut = (!is_whole).then(|| part.cut(&document.asset, *frames_per_second)).transpose()?;
        if let Some(cut) = &cut {
            (self.item, self.first_frame) = (Cow::Owned(self.item.with_suffix(&cut.suffix)), cut.first_frame);
        }
        for &format in formats {
            self.format = format;
            let result = self.decoded(&document, cut.as_ref().map_or(&document.asset, |cut| &cut.asset));
            self.keep(result);
        }
        // An asset that is not supported has only a warning, but is missing from the export all the same.
        let needs_asset = formats.iter().any(|format| !matches!(format, Format::Raw | Format::Json));
        let is_missing = needs_asset && matches!(document.asset, Asset::None);
        let least = if is_missing { Severity::Warning } else { Severity::Error };
        let failures: Vec<_> = document.problems.iter().filter(|problem| problem.severity >= least).collect();
        if self.outcome.errors.is_empty() { failure_of(&failures) } else { Ok(()) }
    }

    fn decoded(&mut self, document: &Document, asset: &Asset) -> Result<()> {
        let (extras, progress) = (self.request.extras, self.progress);
        let path = self.item.stem.clone() + &self.format.ending();
        match (self.format, asset, asset.raster(), asset.sound()) {
            (Format::Png, Asset::Palette(palette), ..) => {
                self.bytes(path, &png(&palette::swatches(palette)?)?)
            }
            (Format::Png, _, Some(raster), _) => self.frames(raster, png),
            (Format::Indexed, _, Some(raster @ Raster { palette: Some(palette), .. }), _) => {
                self.frames(raster, |picture| raster::indexed_png(picture, palette))
            }
            (Format::Avi, _, Some(raster), sound) => {
                FRAME_PIXELS.check(frame_pixels(raster, raster.frames.len()))?;
                self.write(path, None, |sink| video::avi(raster, sound, sink, progress))
            }
            (Format::Sheet, _, Some(raster), _) => self.sheet(raster),
            (Format::Apng | Format::Gif, _, Some(raster), _) => self.animations(raster),
            (Format::Gpl, Asset::Palette(palette), ..)
            | (Format::Gpl, _, Some(Raster { palette: Some(palette), .. }), _) => {
                self.bytes(path, palette::gpl(palette, self.name()).as_bytes())
            }
            (Format::Glb, Asset::Scene(scene), ..) => {
                self.bytes(path, &scene::glb(scene, self.item.node.address(), extras)?)
            }
            (Format::Obj, Asset::Scene(scene), ..) => self.obj(scene),
            (Format::Csv, Asset::Scene(scene), ..) => match scene::points(scene) {
                points if points.rows.is_empty() => Ok(()),
                points => self.bytes(path, &table::of_table(&points)?),
            },
            (Format::Csv, Asset::Table(table), ..) => self.bytes(path, &table::of_table(table)?),
            (Format::Csv, Asset::Timeline(timeline), ..) => self.bytes(path, &table::of_timeline(timeline)?),
            (Format::Wav, _, _, Some(sound)) => {
                self.write(path, None, |sink| sound::wav(sound, sink, progress))
            }
            (Format::Txt, Asset::Text(text), ..) => self.bytes(path, text.text.as_bytes()),
            (Format::Json, ..) if document.fields.roots().len() > 0 => {
                let node = self.item.node.clone();
                let report = fields::Report::new(&node, document);
                self.write(path, None, |sink| serde_json::to_writer(sink, &report).map_err(encoding_failed))
            }
            _ => Ok(()),
        }
    }

    fn raw(&mut self, bytes: &Layer) -> Result<()> {
        let progress = self.progress;
        self.write(self.item.raw_path.clone(), None, |sink| {
            bytes.all().blocks(BLOCK_BYTES).try_for_each(|block| {
                progress.check()?;
                Ok(sink.write_all(&block.read()?)?)
            })
        })
    }

    /// Scattered bytes are joined.
    fn region(&mut self, region: &Region) -> Result<()> {
        let start = region.ranges.hull().unwrap_or_default().start;
        self.layers = Some(
            LayerRanges::of(&Trail::new(region.clone()))
                .into_iter()
                .map(|it| it.at_most(LISTED_RANGES))
                .collect(),
        );
        self.write(format!("{}_{start:#X}+{}.bin", self.item.stem, region.ranges.count()), None, |sink| {
            region
                .spans()
                .flat_map(|span| span.blocks(BLOCK_BYTES).collect::<Vec<_>>())
                .try_for_each(|it| Ok(sink.write_all(&it.read()?)?))
        })
    }

    fn frames(&mut self, raster: &Raster, encode: impl Fn(&Picture) -> Result<Vec<u8>>) -> Result<()> {
        FRAME_PIXELS.check(frame_pixels(raster, raster.frames.len()))?;
        let digits = (self.first_frame + raster.frames.len()).saturating_sub(1).to_string().len().max(3);
        let ending = self.format.ending();
        for (index, frame) in (self.first_frame..).zip(&raster.frames) {
            self.progress.check()?;
            let picture = if self.request.trim { frame.picture() } else { raster.on_canvas(frame).map(Some) };
            let Some(picture) = self.keep(picture).flatten() else { continue };
            let path = match raster.frames.len() {
                1 => format!("{}{ending}", self.item.stem),
                _ => self.in_folder(&format!("{index:0digits$}{ending}")),
            };
            let result = self.write(path, Some(index), |sink| Ok(sink.write_all(&encode(&picture)?)?));
            self.keep(result);
        }
        Ok(())
    }

    fn sheet(&mut self, raster: &Raster) -> Result<()> {
        let name = format!("{}{SHEET_PICTURE}", self.name());
        let sheet = sheet::Sheet::of(raster, &name, self.first_frame, self.request.trim, self.progress)?;
        for error in sheet.errors {
            self.keep::<()>(Err(error));
        }
        self.bytes(format!("{}{SHEET_PICTURE}", self.item.stem), &png(&sheet.picture)?)?;
        self.bytes(format!("{}{SHEET_DATA}", self.item.stem), format!("{:#}\n", sheet.data).as_bytes())
    }

    fn animations(&mut self, raster: &Raster) -> Result<()> {
        let (sequences, format, progress) = (raster::sequences(raster), self.format, self.progress);
        let count = sequences.iter().map(|(_, frames)| frames.len()).sum();
        let drawing = self.request.drawing;
        FRAME_PIXELS.check(frame_pixels(raster, count).saturating_mul(u64::from(drawing.scale).pow(2)))?;
        // Animations may share frames, and so ask for far more than the sprite was charged for.
        if let Some(bytes) = self.item.node.bytes().filter(|_| count > raster.frames.len()) {
            bytes.all().charge_pixels(u64::MAX, frame_pixels(raster, count - raster.frames.len()))?;
        }
        let mut names = Names::default();
        for (name, frames) in &sequences {
            let path = match sequences.len() {
                1 => format!("{}.{format}", self.item.stem),
                _ => self.in_folder(&names.claim_file(&format!("{name}.{format}"))),
            };
            let encode = if format == Format::Gif { raster::gif } else { raster::apng };
            let result =
                self.write(path, None, |sink| encode(raster, frames.clone(), drawing, sink, progress));
            self.keep(result);
        }
        Ok(())
    }

    fn obj(&mut self, scene: &Scene) -> Result<()> {
        // The files name each other, and OBJ has no way to quote.
        let stem = self.name().replace(|letter: char| letter.is_whitespace() || letter == '#', "_");
        scene::obj(scene, &stem, self.request.extras)?.iter().try_for_each(|(name, bytes)| {
            self.bytes(format!("{}/{}", self.item.obj_folder(), safe(name)), bytes)
        })
    }

    fn name(&self) -> &str {
        self.item.stem.rsplit('/').next().unwrap_or_default()
    }

    fn in_folder(&self, name: &str) -> String {
        format!("{}/{name}", self.item.frame_folder)
    }

    fn keep<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => return Some(value),
            Err(error) if self.reported.insert(error.to_string()) => self.outcome.errors.push(error),
            Err(_) => {}
        }
        None
    }

    fn bytes(&mut self, path: String, bytes: &[u8]) -> Result<()> {
        self.write(path, None, |sink| Ok(sink.write_all(bytes)?))
    }

    fn write(
        &mut self,
        path: String,
        frame: Option<usize>,
        fill: impl FnOnce(&mut Sink) -> Result<()>,
    ) -> Result<()> {
        self.progress.check()?;
        let (target, node) = (self.request.folder.join(&path), &self.item.node);
        self.sources.protect(&target)?;
        let (size, sha256) = measure(write_with(&target, self.request.force, fill)?)?;
        // A node with no bytes of its own is made from those of the nearest one around it.
        let layers = self.layers.get_or_insert_with(|| {
            let bytes = node.lineage().find_map(|it| it.bytes());
            let layers = bytes.map(|bytes| LayerRanges::of(&Trail::new(bytes.all()))).unwrap_or_default();
            layers.into_iter().map(|layer| layer.at_most(LISTED_RANGES)).collect()
        });
        self.outcome.files.push(Record {
            path,
            address: node.address().clone(),
            format: self.format,
            frame,
            size,
            sha256,
            options: self.options.clone(),
            layers: layers.clone(),
            edited: crate::edit::reaches(node),
        });
        Ok(())
    }
}

/// The size and SHA-256 of a file as it lies on disk.
fn measure(mut file: std::fs::File) -> Result<(u64, String)> {
    file.rewind()?;
    let (mut hasher, mut size, mut block) = (Sha256::new(), 0, [0; 1 << 15]);
    while let len @ 1.. = file.read(&mut block)? {
        hasher.update(&block[..len]);
        size += len as u64;
    }
    Ok((size, hex::encode(hasher.finalize())))
}
