//! PNG, BMP, TGA, GIF and JPEG. `image` decodes the pixels; each format's module reads its fields, and says
//! where a pixel's bytes lie.
//!
//! Sources:
//! - PNG: <https://www.w3.org/TR/png-3/>
//! - GIF: <https://www.w3.org/Graphics/GIF/spec-gif89a.txt>
//! - JPEG: <https://www.w3.org/Graphics/JPEG/itu-t81.pdf>
//! - BMP and TGA, as `image` reads them: <https://github.com/image-rs/image>

mod bmp;
mod gif;
mod jpeg;
mod png;
mod tga;
mod trace;

use std::io::{Cursor, Write};
use std::sync::Arc;

use glam::UVec2;
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::{AnimationDecoder, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use self::trace::Block;
use super::unpacked;
use crate::asset::{Area, Asset, Frame, Kind, Palette, Picture, Raster, Rgba, Strided, Traced, Untraced};
use crate::bytes::cache::key;
use crate::bytes::{Bytes, Error, Field, Layer, Reader, Result, Span, limits};
use crate::formats::{Candidate, Content, Context, Identity};

/// What a picture's own fields say. A parser fills it in as it goes, so that a fault keeps what was read.
#[derive(Default)]
struct Layout {
    size: UVec2,
    size_fields: Option<Span>,
    /// How the pixels are stored, for people.
    coding: String,
    palette: Option<Palette>,
    /// For a still picture.
    source: Option<Traced>,
    /// For an animation, each frame's bytes and how long it shows.
    frames: Vec<(Span, Option<f32>)>,
    /// The layer that `source` counts in, where that is not the file.
    scanlines: Option<Layer>,
}

impl Layout {
    fn pixel_count(&self) -> u64 {
        u64::from(self.size.x) * u64::from(self.size.y)
    }

    /// For pixels that can be traced no closer than to all of `data`.
    fn block(&self, data: &Span) -> Traced {
        Arc::new(Block { data: data.clone(), count: self.pixel_count() })
    }
}

/// Reads up to the end of the picture, and leaves the cursor there.
type Parse = fn(&mut Reader, &mut Layout) -> Result<()>;

fn signed_format(head: &[u8]) -> Option<(ImageFormat, &'static str, Parse)> {
    Some(match head {
        _ if head.starts_with(png::SIGNATURE) => (ImageFormat::Png, "PNG", png::read),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] if gif::has_header(head) => {
            (ImageFormat::Gif, "GIF", gif::read)
        }
        [0xFF, 0xD8, 0xFF, 0xC0..=0xFE, ..] => (ImageFormat::Jpeg, "JPEG", jpeg::read),
        _ if bmp::has_header(head) => (ImageFormat::Bmp, "BMP", bmp::read),
        _ => return None,
    })
}

pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let (format, type_name, parse) = signed_format(candidate.head)?;
    let is_animated = match format {
        ImageFormat::Png => png::is_animated(candidate.head),
        ImageFormat::Gif => {
            let mut layout = Layout::default();
            let _ = Reader::quietly(&candidate.bytes.all(), |r| parse(r, &mut layout));
            layout.frames.len() > 1
        }
        _ => false,
    };
    let file = PictureFile { file: candidate.bytes.clone(), format, parse, is_animated };
    Some(Identity::new(if is_animated { Kind::Sprite } else { Kind::Image }, type_name, file))
}

pub fn probe_tga(candidate: &Candidate) -> Option<Identity> {
    let file = PictureFile {
        file: candidate.bytes.clone(),
        format: ImageFormat::Tga,
        parse: tga::read,
        is_animated: false,
    };
    (tga::is_tga(candidate) || candidate.is_chosen).then(|| Identity::new(Kind::Image, "TGA", file))
}

/// The length of the picture that starts `rest`. Only a limit is an error.
pub fn measure(rest: &Span, head: &[u8]) -> Result<Option<u64>> {
    const FIRST_WINDOW_BYTES: u64 = 16 << 10;
    const GROWTH: u64 = 8;
    let mut window = rest.sub(0, rest.len.min(FIRST_WINDOW_BYTES));
    let Some((_, _, parse)) = signed_format(head) else { return Ok(None) };
    // A reader loads all that it is given, so it is given more only as long as it runs out.
    loop {
        let mut layout = Layout::default();
        let fault = match Reader::quietly(&window, |r| parse(r, &mut layout).map(|()| r.offset())) {
            Ok(end) => return Ok((layout.pixel_count() > 0).then_some(end - rest.start)),
            Err(error) => error.into_problem(),
        };
        let larger = rest.sub(0, rest.len.min(window.len * GROWTH).min(limits::READ_BYTES.max));
        if larger == window || fault.span.is_none_or(|span| span.end() < window.end()) {
            return Ok(None);
        }
        larger.charge_expansion(larger.len)?;
        window = larger;
    }
}

/// Reads `count` colours of `stride` bytes. `channels` names the bytes of each.
fn read_palette(r: &mut Reader, count: usize, channels: &'static [&'static str]) -> Result<Palette> {
    let colours = r.array("palette", count, channels.len(), move |r| {
        let mut colour: Rgba = [0, 0, 0, 255];
        for name in channels {
            let value = r.u8(*name)?;
            ["red", "green", "blue", "alpha"]
                .iter()
                .position(|it| it == name)
                .inspect(|at| colour[*at] = value);
        }
        Ok(colour)
    })?;
    Ok(Palette {
        source: Arc::new(Strided { span: colours.span, stride: colours.stride }),
        colours: colours.items,
    })
}

#[derive(Clone)]
struct PictureFile {
    file: Layer,
    format: ImageFormat,
    parse: Parse,
    is_animated: bool,
}

impl Content for PictureFile {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let mut layout = Layout::default();
        let parsed = r.open(&self.file.all(), |r| (self.parse)(r, &mut layout).map(|()| r.tail()));
        if layout.pixel_count() == 0 {
            let UVec2 { x, y } = layout.size;
            let empty = Error::damaged("picture.empty", format!("the picture is {x} x {y} pixels"));
            return Err(parsed
                .err()
                .unwrap_or_else(|| layout.size_fields.into_iter().fold(empty, Error::at)));
        }
        r.recover(parsed);
        cx.fact("Coding", &layout.coding);
        limits::PICTURE_PIXELS.check(layout.pixel_count())?;
        let frame_count = if self.is_animated { layout.frames.len() as u64 } else { 1 };
        self.file.all().charge_pixels(0, layout.pixel_count().max(limits::LEAST_PIXELS) * frame_count)?;
        if let Some(scanlines) = &layout.scanlines {
            let label = ("scanlines", "The inflated rows. Each starts with the number of its filter.");
            r.add(Field::opaque(label, scanlines.all()));
        }
        let frames = if self.is_animated { self.frames(&layout) } else { vec![self.still(&layout)] };
        let Layout { size: canvas, size_fields: canvas_fields, palette, .. } = layout;
        let raster = Raster { canvas, canvas_fields, frames, palette, ..Raster::default() };
        Ok(if self.is_animated { Asset::Sprite(raster) } else { Asset::Image(raster) })
    }
}

impl PictureFile {
    fn still(&self, layout: &Layout) -> Frame {
        let (this, size) = (self.clone(), layout.size);
        let source = layout.source.clone().unwrap_or_else(|| Arc::new(Untraced));
        Frame::on_demand(Area::of_size(size), move || {
            this.file.all().cached(&Still(this.format), || {
                let reader = ImageReader::with_format(this.input()?, this.format);
                let decoder = reader.into_decoder().map_err(|error| this.explain(error))?;
                this.check_size(decoder.dimensions(), size)?;
                let decoded =
                    image::DynamicImage::from_decoder(decoder).map_err(|error| this.explain(error))?;
                let pixels = bytemuck::allocation::try_cast_vec(decoded.into_rgba8().into_raw());
                let pixels = pixels.unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec());
                Ok(Picture { size, pixels: pixels.into(), source: source.clone() })
            })
        })
    }

    /// Each frame is drawn over the last, so all are decoded in one pass, into a layer that is read by position.
    fn frames(&self, layout: &Layout) -> Vec<Frame> {
        let (this, size, frame_bytes) = (self.clone(), layout.size, layout.pixel_count() * 4);
        let len = frame_bytes * layout.frames.len() as u64;
        let all = unpacked::layer("frames", &self.file.all(), len, self.format, move |len, sink| {
            this.write_frames(size, (len / frame_bytes) as usize, sink)
        });
        let frames = (0..).zip(&layout.frames).map(|(index, (data, seconds))| {
            let (span, source) = (all.span(index * frame_bytes, frame_bytes), layout.block(data));
            let decode = move || {
                let pixels = span.read()?.as_chunks().0.to_vec();
                Ok(Arc::new(Picture { size, pixels: pixels.into(), source: source.clone() }))
            };
            let mut frame = Frame::on_demand(Area::of_size(size), decode);
            frame.seconds = *seconds;
            frame
        });
        frames.collect()
    }

    fn write_frames(&self, size: UVec2, count: usize, sink: &mut dyn Write) -> Result<()> {
        let input = self.input()?;
        let opened = match self.format {
            ImageFormat::Gif => GifDecoder::new(input).and_then(|mut decoder| {
                decoder.set_limits(Limits::default())?;
                Ok((decoder.dimensions(), decoder.into_frames()))
            }),
            _ => PngDecoder::with_limits(input, Limits::default())
                .and_then(|decoder| Ok((decoder.dimensions(), decoder.apng()?.into_frames()))),
        };
        let (dimensions, frames) = opened.map_err(|error| self.explain(error))?;
        self.check_size(dimensions, size)?;
        frames
            .take(count)
            .try_for_each(|frame| Ok(sink.write_all(frame.map_err(|error| self.explain(error))?.buffer())?))
    }

    fn input(&self) -> Result<Cursor<Bytes>> {
        self.file.all().read().map(Cursor::new)
    }

    /// The limits were checked against our own reading of the header, so the library must agree with it.
    fn check_size(&self, (width, height): (u32, u32), size: UVec2) -> Result<()> {
        let message =
            || format!("the headers disagree on the size: {width} x {height}, and {} x {}", size.x, size.y);
        if UVec2::new(width, height) == size {
            Ok(())
        } else {
            Err(Error::damaged("picture.size", message()).at(self.file.all()))
        }
    }

    fn explain(&self, error: ImageError) -> Error {
        let message = format!("the picture cannot be decoded: {}", error.to_string().trim_end());
        let error = match error {
            ImageError::Unsupported(_) => Error::unsupported("picture.unsupported", message),
            ImageError::Limits(_) => Error::limit("limit.picture.memory", message),
            _ => Error::damaged("picture.data", message),
        };
        error.at(self.file.all())
    }
}

key!(struct Still(ImageFormat) => Picture);
