//! One animation: a stretch of a real-time file, with its soundtrack and its frames.

use std::ops::Range;
use std::sync::Arc;

use glam::IVec2;

use super::descriptor::{Descriptor, DescriptorSector};
use super::film::Film;
use super::{BACKGROUND_CHANNEL, FILM_CHANNEL, backgrounds, is_descriptor, sectors_of};
use crate::asset::{Area, Asset, Frame, Kind, Raster, Sound};
use crate::bytes::{Address, Layer, Reader, Result, Severity};
use crate::codec::cdi::{Adpcm, Bitmap, Packing};
use crate::formats::kit::collage::{self, Piece};
use crate::formats::platforms::cd::census::Census;
use crate::formats::platforms::cd::sector::{SECTORS_PER_SECOND, Type, seconds};
use crate::formats::platforms::cd::sectors::Sectors;
use crate::formats::platforms::cdi::colours::Display;
use crate::formats::platforms::cdi::real_time::inference::SCREEN;
use crate::formats::platforms::cdi::real_time::picture::StreamPicture;
use crate::formats::platforms::cdi::real_time::streams::counted;
use crate::formats::platforms::cdi::real_time::timeline;
use crate::formats::platforms::cdi::{real_time, sound};
use crate::formats::{Content, Context, Entry, Identity, Place};
use crate::jobs::Progress;

pub const DESCRIPTOR: &str = "descriptor";
const BACKGROUND: &str = "channel-16";

/// The streams of one animation's sectors.
pub struct Reel(pub Census);

impl Reel {
    pub fn descriptor(&self) -> Option<Layer> {
        self.0.first().filter(|it| is_descriptor(it.subheader)).map(|_| self.0.payload("descriptor", &[0]))
    }

    pub fn film(&self) -> Option<Film> {
        let sectors = Some(sectors_of(&self.0, FILM_CHANNEL, Type::Video)).filter(|it| !it.is_empty())?;
        Some(Film::new(&self.0, &sectors, &self.0.payload("channel 15 video", &sectors).all()))
    }

    /// The longest stream of sound.
    pub fn soundtrack(&self) -> Option<(Adpcm, Layer)> {
        let sounds =
            self.0.streams().into_iter().filter_map(|(id, sectors)| Some((id, id.adpcm()?, sectors)));
        let (id, coding, sectors) = sounds.max_by_key(|(_, _, sectors)| sectors.len())?;
        Some((coding, self.0.payload(id.to_string(), &sectors)))
    }

    pub fn background(&self) -> Option<Layer> {
        let sectors = self.0.positions(|it| it.subheader.channel == BACKGROUND_CHANNEL && !it.is_empty());
        (!sectors.is_empty()).then(|| self.0.payload("channel 16", &sectors))
    }

    pub fn first_screen(&self) -> Option<Bitmap> {
        StreamPicture::infer(&self.background()?.all(), None).screen()
    }
}

pub struct Animation {
    sectors: Sectors,
    file: Address,
    /// Its first sector, counted in the file.
    start: usize,
}

impl Animation {
    /// `range` may run on past the next descriptor, which only a scan would find.
    pub fn entry(number: usize, file: &Sectors, place: &dyn Place, range: Range<usize>) -> Entry {
        let sectors = file.part(range.clone()).named(format!("animation {number}"));
        let caption = format!("{} at {}, {} s", place.name(), range.start, seconds(sectors.len()));
        let bytes = sectors.span.layer.clone();
        let animation = Self { sectors, file: place.address().clone(), start: range.start };
        let entry =
            Entry::known(number.to_string(), bytes, Identity::new(Kind::Timeline, "animation", animation));
        Entry { caption: Some(caption), is_derived: true, ..entry }
    }

    fn reel(&self, progress: &Progress) -> Result<Reel> {
        let census = Census::of(&self.sectors, progress)?;
        let next = census.iter().skip(1).position(|sector| is_descriptor(sector.subheader));
        Ok(Reel(census.part(0..next.map_or(census.len(), |after_first| after_first + 1))))
    }
}

impl Content for Animation {
    fn is_branch(&self) -> bool {
        true
    }

    fn children(&self, cx: &mut Context) -> Result<Vec<Entry>> {
        let reel = self.reel(cx.progress)?;
        let view = |name: &str, bytes: Layer, identify: fn(&Layer) -> Identity| Entry {
            is_derived: true,
            ..Entry::known(name, bytes.clone(), identify(&bytes))
        };
        let descriptor =
            reel.descriptor().map(|it| view(DESCRIPTOR, it, |it| DescriptorSector::identity(&it.all())));
        let screens = reel.background().map(|it| backgrounds(&it.all())).unwrap_or_default();
        let screens = (1..).zip(screens).map(|(number, screen)| {
            let name = if number == 1 { BACKGROUND.to_owned() } else { format!("{BACKGROUND}-{number}") };
            view(&name, screen.to_layer(&name), |it| StreamPicture::identity(&it.all(), None, None))
        });
        Ok(descriptor.into_iter().chain(screens).collect())
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let reel = self.reel(cx.progress)?;
        let census = &reel.0;
        let file_name = self.file.as_str().rsplit(std::path::is_separator).next().unwrap_or_default();
        let (start, count) = (self.start, counted(census.len(), "sector"));
        cx.fact(
            "Stretch",
            format!("{count} from sector {start} of {file_name} ({} s)", seconds(census.len())),
        );
        let descriptor = reel.descriptor().map(|sector| Descriptor::record(r, &sector.all()));
        if descriptor.is_none() {
            r.report(
                "merlin.animation.start",
                Severity::Note,
                Some(census.sectors.sector(0)),
                "this animation does not start at a descriptor",
            );
        }
        let mut timeline = timeline::of(&[(census.clone(), None)]);
        timeline.table = real_time::table(census, &[], &self.file);
        for lane in timeline.lanes.iter_mut() {
            let child =
                [("31 ", DESCRIPTOR), ("16 ", BACKGROUND)].into_iter().find(|it| lane.name.starts_with(it.0));
            lane.link = child.map(|(_, name)| cx.place.address().join(name));
        }
        timeline.sound = soundtrack(r, cx, &reel)?;
        let film = reel.film().and_then(|film| Some((r.attempt(|r| film.read(r, cx))?, film)));
        let frames = film.map(|(probe, film)| film.frames(&probe, cx)).transpose()?.unwrap_or_default();
        if let Some(count) = descriptor.flatten().and_then(|descriptor| descriptor.frame_count()) {
            cx.fact("Frames in the descriptor (inferred)", count);
        }
        timeline.raster = raster(cx, &reel, frames)?;
        census.record(r, "sectors", |sector| !sector.is_empty());
        Ok(Asset::Timeline(timeline))
    }
}

fn soundtrack(r: &mut Reader, cx: &mut Context, reel: &Reel) -> Result<Option<Sound>> {
    let Some((coding, stream)) = reel.soundtrack() else { return Ok(None) };
    let sound = coding.sound(&stream.all(), Packing::Sectors)?;
    sound::record(r, &stream.all(), Packing::Sectors, coding);
    cx.fact("Sound", format!("ADPCM {coding}, {:.2} s", sound.seconds()));
    Ok(Some(sound))
}

fn raster(cx: &mut Context, reel: &Reel, frames: Vec<Bitmap>) -> Result<Option<Raster>> {
    let screen = reel.first_screen();
    if let Some(stream) = reel.background() {
        let finding = if screen.is_some() { "a 384x240 CLUT7 screen" } else { "not a known picture" };
        cx.fact("Channel 16 (inferred)", format!("{} bytes, {finding}", stream.len()));
    }
    let Some(first) = frames.first() else { return Ok(None) };
    let (palette, display) = (first.palette.clone(), Display::choose(cx, true)?);
    let mut behind = None;
    if let Some(screen) = screen {
        let is_shown = cx.switch("background", "Channel 16 behind the frames", false)?;
        cx.mark_guess();
        behind = is_shown
            .then(|| Bitmap { transparent: None, ..display.apply(screen) }.picture())
            .transpose()?
            .map(Arc::new);
    }
    let least = if behind.is_some() { SCREEN } else { first.size };
    let canvas = frames.iter().fold(least, |canvas, frame| canvas.max(frame.size));
    let seconds = Some(reel.0.len() as f32 / SECTORS_PER_SECOND as f32 / frames.len() as f32);
    let frames = frames.into_iter().map(|bitmap| match behind.clone() {
        None => display.apply(bitmap).into_frame(),
        Some(back) => {
            let front = Bitmap { transparent: Some(0), size: SCREEN, ..display.apply(bitmap) };
            Frame::on_demand(Area::of_size(SCREEN), move || {
                let planes = [back.clone(), front.picture()?.into()];
                let pieces = planes.map(|picture| Piece { picture, at: IVec2::ZERO, placement: None });
                collage::paste(SCREEN, pieces.into()).map(Arc::new)
            })
        }
    });
    let frames = frames.map(|mut frame| {
        frame.seconds = seconds;
        frame
    });
    Ok(Some(Raster { canvas, frames: frames.collect(), palette, ..Raster::default() }))
}
