//! IFF files: `IMAG` pictures, and `AIFF` sounds whose samples are ADPCM.

use glam::{IVec2, UVec2};

use super::colours::Display;
use super::sound::Groups;
use crate::asset::{Asset, Kind, Overlay, Palette, Raster};
use crate::bytes::{Error, Label, Layer, Reader, Result, Role, Severity, Span, Storage};
use crate::codec::cdi::{Adpcm, Bitmap, Coding, Packing, palette};
use crate::formats::platforms::cd::sector::FORM_2_BYTES;
use crate::formats::{Candidate, Content, Context, Identity};

const PALETTE_MODEL: u16 = 10;

pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let (head, file) = (candidate.head, candidate.bytes.clone());
    let find = |tag: &[u8]| memchr::memmem::find(head, tag);
    match (head.get(..4)?, head.get(8..12)?) {
        (b"FORM" | b"CAT ", b"IMAG") => {
            let model = find(b"IHDR").and_then(|at| head.get(at + 14..at + 16));
            let kind = if model == Some(&PALETTE_MODEL.to_be_bytes()) { Kind::Palette } else { Kind::Image };
            let first_end = u32::from_be_bytes(*head.get(16..)?.first_chunk()?) as u64 + 20;
            let has_more = head.starts_with(b"CAT ") && first_end + 20 < file.len() && kind == Kind::Image;
            Some(Identity::new(if has_more { Kind::Sprite } else { kind }, "IMAG", Pictures(file)))
        }
        (b"FORM", b"AIFF") => find(b"APCM").map(|_| Identity::new(Kind::Sound, "AIFF", Sounds(file))),
        _ => None,
    }
}

/// Reads one `FORM`, giving `read` the body of each chunk. What a cut-off chunk has left is still read.
fn read_form(r: &mut Reader, mut read: impl FnMut(&mut Reader, [u8; 4]) -> Result<()>) -> Result<()> {
    let read_size = |r: &mut Reader| {
        let (size, left) = (r.u32("size")? as usize, r.remaining());
        if size > left {
            r.error(
                "cdi.iff.chunk_size",
                format_args!("the data ends early: the chunk claims {size} bytes and {left} are left"),
            );
        }
        Ok::<_, Error>(size.min(left))
    };
    r.tag("tag")?;
    let size = read_size(r)?;
    r.limited(size, |r| {
        r.tag("form_type")?;
        while r.remaining() >= 8 {
            r.group(String::from_utf8_lossy(&r.peek()[..4]).into_owned(), |r| {
                let (tag, size) = (r.tag("tag")?, read_size(r)?);
                r.attempt(|r| r.limited(size, |r| read(r, tag)));
                r.skip("padding", r.remaining().min(size % 2))
            })?;
        }
        Ok(())
    })
}

#[derive(Clone)]
struct Header {
    size: UVec2,
    size_fields: Span,
    line_bytes: usize,
    /// `None` for a file that is only a palette.
    coding: Option<Coding>,
    has_line_starts: bool,
    start: Span,
}

impl Header {
    fn read(r: &mut Reader) -> Result<Self> {
        use Coding::{Clut4, Clut7, Clut8, Dyuv, Rgb555, Rgb888, Rl3, Rl7};
        let first = r.offset();
        let (width, line_bytes, height) = (r.u16("width")?, r.u16("line_size")?, r.u16("height")?);
        let size_fields = r.since(first);
        let model = r.u16("model")?;
        let codings = [Rgb888, Rgb555, Dyuv, Clut8, Clut7, Clut4, Clut4, Rl7, Rl3];
        let coding = codings.get(usize::from(model).wrapping_sub(1)).copied();
        match (model, coding) {
            (7, _) => _ = r.last().means(|| "CLUT3, taken to be stored as CLUT4"),
            (_, Some(coding)) => _ = r.last().means(|| coding),
            (PALETTE_MODEL, _) => _ = r.last().means(|| "palette only"),
            _ => {
                return Err(Error::unsupported(
                    "cdi.picture.model",
                    format!("picture model {model} is not known"),
                ));
            }
        }
        r.u16("bits_per_pixel")?;
        let has_line_starts = r.u8(("start_kind", "1 if each DYUV line has start values of its own."))? == 1;
        r.tuple::<u8, _>(("start", "What each DYUV line starts from."), ["y", "u", "v"])?;
        let size = UVec2::new(width.into(), height.into());
        Ok(Self {
            size,
            size_fields,
            line_bytes: line_bytes.into(),
            coding,
            has_line_starts,
            start: r.last_span(),
        })
    }

    fn bitmap(&self, pixels: Span) -> Option<Bitmap> {
        let bitmap = Bitmap::new(self.coding?, pixels, self.size);
        Some(Bitmap {
            line_bytes: self.line_bytes.max(bitmap.line_bytes),
            starts: Some(self.start.clone()),
            ..bitmap
        })
    }
}

#[derive(Default)]
struct Form {
    header: Option<Header>,
    palette: Option<Palette>,
    line_starts: Option<Span>,
    bitmap: Option<Bitmap>,
    hot_spot: Option<Overlay>,
}

impl Form {
    fn read_chunk(&mut self, r: &mut Reader, tag: [u8; 4]) -> Result<()> {
        match &tag {
            b"IHDR" => self.header = Some(Header::read(r)?),
            b"PLTE" => self.palette = Some(palette::read_plte(r)?),
            b"YUVS" => {
                r.lazy_array("starts", r.remaining() / 3, 3, |r| r.tuple::<u8, _>("start", ["y", "u", "v"]))?;
                self.line_starts = Some(r.last_span());
            }
            b"IPAR" => {
                r.tuple::<i16, _>("offset", ["x", "y"])?;
                r.tuple::<u16, _>("aspect", ["x", "y"])?;
                r.tuple::<u16, _>("page", ["width", "height"])?;
                let point = IVec2::from(r.tuple::<u16, _>("hot_spot", ["x", "y"])?.map(i32::from));
                self.hot_spot = Some(Overlay::point("Hot spot", point, r.last_span()));
                r.tuple::<u8, _>("transparent", ["red", "green", "blue"])?;
                r.tuple::<u8, _>("mask", ["red", "green", "blue"])?;
            }
            b"IDAT" => {
                self.bitmap = self.header.as_ref().and_then(|header| header.bitmap(r.ahead()));
                let Some(bitmap) = &self.bitmap else { return Ok(()) };
                let (found, height) = (bitmap.read_lines(r)?, bitmap.size.y);
                if found < height as usize {
                    r.error(
                        "cdi.picture.cut_short",
                        format_args!("the pixels end after {found} of {height} lines"),
                    );
                }
                r.tail();
            }
            _ => {}
        }
        Ok(())
    }

    fn bitmap(&self) -> Option<Bitmap> {
        let (bitmap, header) = (self.bitmap.clone()?, self.header.as_ref()?);
        let starts = self.line_starts.clone().filter(|_| header.has_line_starts).or(bitmap.starts);
        Some(Bitmap { palette: self.palette.clone(), starts, ..bitmap })
    }
}

struct Pictures(Layer);

impl Pictures {
    /// The size of a `CAT ` is often wrong, so forms are read for as long as they come.
    fn read_forms(r: &mut Reader) -> Result<Vec<Form>> {
        let mut forms = Vec::new();
        let mut read = |r: &mut Reader| {
            let mut form = Form::default();
            let result = read_form(r, |r, tag| form.read_chunk(r, tag));
            forms.push(form);
            result
        };
        if r.peek().starts_with(b"CAT ") {
            r.group("catalogue", |r| Ok((r.tag("tag")?, r.u32("size")?, r.tag("form_type")?)))?;
            let mut index = 0;
            while r.peek().starts_with(b"FORM") && r.attempt(|r| r.group(index, &mut read)).is_some() {
                index += 1;
            }
        } else {
            r.attempt(read);
        }
        r.tail();
        Ok(forms)
    }
}

impl Content for Pictures {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let forms = r.open(&self.0.all(), Self::read_forms)?;
        let Some((form, first)) = forms.iter().find_map(|form| Some((form, form.bitmap()?))) else {
            let is_palette =
                |form: &&Form| form.header.as_ref().is_some_and(|header| header.coding.is_none());
            let palette = forms.iter().find(is_palette).and_then(|form| form.palette.clone());
            let missing = || {
                Error::damaged(
                    "cdi.picture.chunks",
                    "there is no usable IHDR chunk with an IDAT chunk after it",
                )
            };
            return palette.map(Asset::Palette).ok_or_else(|| missing().at(self.0.span(0, 12)));
        };
        let is_indexed = first.coding.colour_count().is_some();
        cx.fact("Coding", first.coding);
        if is_indexed && first.palette.is_none() {
            r.report(
                "cdi.picture.no_palette",
                Severity::Note,
                None,
                "the file has no palette, so its indices show as grey",
            );
        }
        let display = Display::choose(cx, is_indexed)?;
        let mut raster = Raster {
            canvas_fields: form.header.as_ref().map(|header| header.size_fields.clone()),
            overlays: form.hot_spot.clone().into_iter().collect(),
            ..display.apply(first).raster()?
        };
        for bitmap in forms.iter().filter_map(Form::bitmap).skip(1) {
            raster.canvas = raster.canvas.max(bitmap.size);
            raster.frames.push(display.apply(bitmap).into_frame());
        }
        Ok(if raster.frames.len() > 1 { Asset::Sprite(raster) } else { Asset::Image(raster) })
    }
}

struct Sounds(Layer);

impl Content for Sounds {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let (mut common, mut samples) = (None, None);
        r.open(&self.0.all(), |r| {
            read_form(r, |r, tag| {
                match &tag {
                    b"COMM" => common = Some(read_common(r)?),
                    b"APCM" => {
                        let (offset, block_size) = (r.u32("offset")?, r.u32("block_size")?);
                        r.skip("padding", offset as usize)?;
                        let packing = if block_size as usize == FORM_2_BYTES {
                            Packing::Sectors
                        } else {
                            Packing::Groups
                        };
                        let stored = r.ahead().to_layer("sound groups").all();
                        r.skip(Label::from("data").role(Role::Member), r.remaining())?;
                        samples = Some((stored, packing));
                    }
                    _ => {}
                }
                Ok(())
            })?;
            r.tail();
            Ok(())
        })?;
        let missing = || {
            Error::damaged("cdi.aiff.chunks", "the file needs a usable COMM and an APCM chunk")
                .at(self.0.span(0, 12))
        };
        let ((coding, len), (stored, packing)) = common.zip(samples).ok_or_else(missing)?;
        Groups { stored: stored.clone(), packing, labelled: Some(coding) }.read(r, cx)?;
        Ok(Asset::Sound(coding.trimmed_sound(&stored, packing, len)?))
    }
}

/// The coding, and the number of samples in each channel.
fn read_common(r: &mut Reader) -> Result<(Adpcm, usize)> {
    let (channels, len, bits) = (r.u16("channels")?, r.u32("frames")?, r.u16("bits")?);
    let [high, low, fraction @ ..]: [u8; 10] = r.peek().first_chunk().copied().unwrap_or_default();
    let exponent = i32::from(u16::from_be_bytes([high, low])) - 16383 - 63;
    let rate = (u64::from_be_bytes(fraction) as f64 * 2f64.powi(exponent)).round() as u32;
    r.decoded("rate", 10, Storage::Custom("f80be"), rate)?;
    if !matches!((channels, bits, rate), (1 | 2, 4 | 8, 1..=192_000)) {
        return Err(r.damaged(
            "cdi.aiff.coding",
            format!("ADPCM cannot have {channels} channels of {bits} bits at {rate} Hz"),
        ));
    }
    Ok((Adpcm { rate, is_stereo: channels == 2, is_8_bit: bits == 8 }, len as usize))
}
