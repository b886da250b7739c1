//! A record as a picture, with everything that was inferred about it left open to change.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::UVec2;

use super::inference::{self, LARGEST_SIDE, SCREEN};
use crate::asset::{Asset, Choice, Kind, Palette};
use crate::bytes::{Bytes, Field, Layer, Reader, Result, Severity, Span, guess};
use crate::codec::cdi::{Bitmap, Coding};
use crate::formats::platforms::cdi::colours;
use crate::formats::platforms::cdi::colours::{Chosen, Display, Offer, Stored};
use crate::formats::{Candidate, Content, Context, Identity, Place};

/// A longer record is a film or an archive, and only its start is looked at.
const LONGEST_BYTES: u64 = 2 << 20;

/// The palettes of a file's data records, by sector.
pub type Palettes = Arc<BTreeMap<usize, Offer>>;

/// A file that is one screen of RL7 and nothing else.
pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let all = candidate.bytes.all();
    let is_screen = inference::may_start_run_length_screen(candidate.head, all.len)
        && inference::is_run_length_screen(&all.read().ok()?);
    (is_screen || candidate.is_chosen).then(|| StreamPicture::identity(&all, Some(Coding::Rl7), None))
}

pub struct StreamPicture {
    record: Span,
    /// `None` if it does not look like a picture.
    coding: Option<Coding>,
    /// Where the pixels start.
    start: usize,
    is_screen: bool,
    /// Inside the record.
    palette: Option<Stored>,
    /// The file's palettes, and the sector at which the record starts.
    nearby: Option<(Palettes, usize)>,
}

impl StreamPicture {
    pub fn infer(record: &Span, label: Option<Coding>) -> Self {
        let stored = examined(record).read().unwrap_or_default();
        let (start, palette) = inference::header(&stored);
        let screen = label.is_none().then(|| inference::screen_start(&stored)).flatten();
        Self {
            record: record.clone(),
            coding: screen.map(|_| Coding::Clut7).or_else(|| inference::coding(&stored[start..], label)),
            start: screen.unwrap_or(start),
            is_screen: screen.is_some(),
            palette: palette
                .map(|(start, len, shape)| Stored { span: record.sub(start as u64, len as u64), shape }),
            nearby: None,
        }
    }

    pub fn identity(record: &Span, label: Option<Coding>, nearby: Option<(Palettes, usize)>) -> Identity {
        let picture = Self { nearby, ..Self::infer(record, label) };
        let (kind, type_name) =
            if picture.coding.is_some() { (Kind::Image, "picture") } else { (Kind::Data, "record") };
        Identity::new(kind, type_name, picture)
    }

    pub fn is_screen(&self) -> bool {
        self.is_screen
    }

    /// The picture with nothing changed, if it is a whole screen.
    pub fn screen(&self) -> Option<Bitmap> {
        let bitmap = self.is_screen.then(|| Bitmap::new(Coding::Clut7, self.pixels(self.start), SCREEN))?;
        Some(Bitmap { palette: self.palette.as_ref().and_then(|it| it.palette().ok()), ..bitmap })
    }

    fn pixels(&self, start: usize) -> Span {
        examined(&self.record.after(start as u64))
    }

    fn choose_shape(&self, cx: &mut Context) -> Result<Option<Bitmap>> {
        let codings = Coding::ALL.iter().map(|(value, label, _)| Choice::new(value, *label));
        let choices = codings.chain([Choice::new("none", "Not a picture")]).collect();
        let default = self.coding.map_or(Coding::ALL.len(), |coding| coding as usize);
        let chosen = cx.choice("coding", "Coding", choices, default)?;
        cx.mark_guess();
        let Some(&(_, _, coding)) = Coding::ALL.get(chosen) else { return Ok(None) };
        let mut number = |key, label, least: u32, most: u32, default: u32| {
            let number = cx.number(key, label, least.into()..=most.into(), default.into());
            cx.mark_guess();
            number.map(|number| number as u32)
        };
        let pixels =
            self.pixels(number("skip", "Skip bytes", 0, self.record.len as u32, self.start as u32)? as usize);
        let stored = pixels.read()?;
        let width = if self.is_screen { SCREEN.x } else { inference::width(&stored, coding) };
        let width = number("width", "Width", 1, LARGEST_SIDE, width)?;
        let is_screen = self.is_screen && width == SCREEN.x;
        let height = if is_screen { SCREEN.y } else { inference::height(&stored, coding, width) };
        let size = UVec2::new(width, number("height", "Height", 1, LARGEST_SIDE, height)?);
        let mut starts = None;
        if coding == Coding::Dyuv {
            let default = [("y", "Start Y", 16), ("u", "Start U", 128), ("v", "Start V", 128)];
            let values =
                default.map(|(key, label, default)| number(key, label, 0, 255, default).map(|it| it as u8));
            let values = values.into_iter().collect::<Result<Bytes>>()?;
            starts = (values != [16, 128, 128][..]).then(|| Layer::of_bytes("options", values).all());
        }
        let lower_plane = Some(stored.len() / 2);
        Ok(Some(Bitmap { starts, lower_plane, ..Bitmap::new(coding, pixels, size) }))
    }

    fn choose_palette(&self, cx: &mut Context, count: usize) -> Result<Option<Palette>> {
        let (palettes, first) = self.nearby.clone().unwrap_or_default();
        let before = palettes.range(..first).next_back();
        let before =
            before.map(|(sector, offer)| (format!("Sector {sector}, the last before it"), offer.palette()));
        let own =
            self.palette.as_ref().map(|stored| ("In the record".to_owned(), stored.palette())).or(before);
        let mut offers: Vec<Offer> = palettes.values().cloned().collect();
        if own.is_none() {
            offers.extend(colours::offers_beside(real_time_file(cx.place).unwrap_or(cx.place)));
        }
        match colours::choose(cx, own.as_ref().map(|(label, _)| label.as_str()), &offers, count)? {
            Chosen::Own => own.map(|(_, palette)| palette).transpose(),
            Chosen::Other(palette) => Ok(Some(palette)),
        }
    }

    fn read_fields(&self, r: &mut Reader, bitmap: &Bitmap) -> Result<()> {
        let header = self.record.sub(0, bitmap.pixels.start - self.record.start);
        r.open(&header, |r| {
            if let Some(Stored { span, shape }) = self.palette.as_ref().filter(|it| header.contains(&it.span))
            {
                r.skip("unknown_prefix", (span.start - header.start) as usize)?;
                r.group(guess("palette", ""), |r| r.limited(span.len as usize, |r| shape.read(r)))?;
            }
            r.skip("unknown_header", r.remaining())
        })?;
        r.open(&bitmap.pixels, |r| {
            r.group(guess("picture", "Its size and coding are inferred."), |r| bitmap.read_lines(r))?;
            r.tail();
            Ok(())
        })
    }
}

fn examined(record: &Span) -> Span {
    record.sub(0, record.len.min(LONGEST_BYTES))
}

/// The real-time file or index that a node was made from.
pub fn real_time_file(place: &dyn Place) -> Option<&dyn Place> {
    let is_file = |it: &dyn Place| matches!(&*it.identity().type_name, "RTF" | "TOC");
    std::iter::successors(place.outer(), |it| it.outer()).take(4).find(|it| is_file(*it))
}

impl Content for StreamPicture {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let Some(mut bitmap) = self.choose_shape(cx)? else {
            r.add(Field::opaque("unknown_data", self.record.clone()));
            r.report(
                "cdi.record.no_picture",
                Severity::Note,
                None,
                "these bytes do not look like a picture; choose a coding to draw them anyway",
            );
            return Ok(Asset::None);
        };
        cx.fact("Inferred", format!("{}, {}x{}", bitmap.coding, bitmap.size.x, bitmap.size.y));
        self.read_fields(r, &bitmap)?;
        if let Some(count) = bitmap.coding.colour_count() {
            bitmap.palette = self.choose_palette(cx, count)?;
        }
        let display = Display::choose(cx, bitmap.palette.is_some())?;
        Ok(Asset::Image(display.apply(bitmap).raster()?))
    }
}
