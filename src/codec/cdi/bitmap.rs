//! A picture in any of the player's codings.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use glam::UVec2;

use super::{dyuv, palette, run_length};
use crate::asset::{Area, Frame, Palette, Picture, Raster, Rgba};
use crate::bytes::{ElementLayout, Naming, Reader, Result, Span, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Coding {
    Clut4,
    Clut7,
    Clut8,
    Rl3,
    Rl7,
    Dyuv,
    /// The whole upper plane, then the whole lower plane.
    Rgb555,
    Rgb888,
}

impl Coding {
    /// Each coding's option value and label.
    pub const ALL: [(&str, &str, Self); 8] = [
        ("clut4", "CLUT4", Self::Clut4),
        ("clut7", "CLUT7", Self::Clut7),
        ("clut8", "CLUT8", Self::Clut8),
        ("rl3", "RL3", Self::Rl3),
        ("rl7", "RL7", Self::Rl7),
        ("dyuv", "DYUV", Self::Dyuv),
        ("rgb555", "RGB555", Self::Rgb555),
        ("rgb888", "RGB888", Self::Rgb888),
    ];

    /// How many palette entries it can name; `None` if it stores colours.
    pub fn colour_count(self) -> Option<usize> {
        match self {
            Self::Rl3 => Some(8),
            Self::Clut4 => Some(16),
            Self::Clut7 | Self::Rl7 => Some(128),
            Self::Clut8 => Some(256),
            Self::Dyuv | Self::Rgb555 | Self::Rgb888 => None,
        }
    }

    pub fn is_run_length(self) -> bool {
        matches!(self, Self::Rl3 | Self::Rl7)
    }

    /// Pixels in a byte, or in a unit of a run.
    pub fn unit_pixels(self) -> usize {
        if matches!(self, Self::Clut4 | Self::Rl3) { 2 } else { 1 }
    }

    /// The bytes of one line of one plane with no padding; for run-length codings, its units.
    pub fn line_bytes(self, width: u32) -> usize {
        let width = width as usize;
        match self {
            Self::Dyuv => width.next_multiple_of(2),
            Self::Rgb888 => 3 * width,
            _ => width.div_ceil(self.unit_pixels()),
        }
    }

    /// The index that `unit` gives the pixel in column `x`.
    pub(super) fn index(self, unit: u8, x: usize) -> u8 {
        let mask = (self.colour_count().unwrap_or(256) - 1) as u8;
        (if self.unit_pixels() == 2 && x.is_multiple_of(2) { unit >> 4 } else { unit }) & mask
    }
}

impl fmt::Display for Coding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::ALL[*self as usize].1)
    }
}

/// Stored pixels and how to read them. Pixels that the bytes do not reach stay transparent.
#[derive(Clone)]
pub struct Bitmap {
    pub coding: Coding,
    pub pixels: Span,
    pub size: UVec2,
    /// From one line to the next. Run-length codings ignore it.
    pub line_bytes: usize,
    /// With none, indices show as grey.
    pub palette: Option<Palette>,
    /// An index that shows as transparent.
    pub transparent: Option<u8>,
    /// The Y, U and V that each DYUV line starts from: one triple for all, or one for each.
    pub starts: Option<Span>,
    /// Where the lower plane of RGB555 starts in `pixels`, if not right after the upper.
    pub lower_plane: Option<usize>,
    /// Stretches the video levels 16 to 235 over the whole range.
    pub stretches_levels: bool,
}

impl Bitmap {
    pub fn new(coding: Coding, pixels: Span, size: UVec2) -> Self {
        Self {
            coding,
            pixels: pixels.clipped(),
            size,
            line_bytes: coding.line_bytes(size.x),
            palette: None,
            transparent: None,
            starts: None,
            lower_plane: None,
            stretches_levels: false,
        }
    }

    pub fn picture(&self) -> Result<Picture> {
        let mut picture = Picture::blank(self.size)?;
        let stored = self.pixels.read()?;
        if self.coding.colour_count().is_some() {
            let colours = self.colours();
            self.paint(&stored, &mut picture.pixels, |index| colours[usize::from(index)]);
        } else {
            let starts = self.line_starts()?;
            for (y, row) in picture.pixels.chunks_mut(self.width().max(1)).enumerate() {
                self.paint_direct(&stored, y, starts(y), row);
                row.iter_mut().for_each(|pixel| *pixel = self.at_level(*pixel));
            }
        }
        picture.source = Arc::new(self.clone());
        Ok(picture)
    }

    /// A frame that is decoded when it is shown.
    pub fn into_frame(self) -> Frame {
        Frame::on_demand(Area::of_size(self.size), move || Ok(self.picture()?.into()))
    }

    /// The picture with its palette. It is decoded when it is shown.
    pub fn raster(&self) -> Result<Raster> {
        limits::PICTURE_PIXELS.check(u64::from(self.size.x) * u64::from(self.size.y))?;
        let palette = self.palette.clone().filter(|_| self.coding.colour_count().is_some());
        Ok(Raster {
            canvas: self.size,
            frames: vec![self.clone().into_frame()],
            palette,
            ..Raster::default()
        })
    }

    /// The palette index of each pixel.
    pub fn indices(&self) -> Result<Vec<u8>> {
        let count = u64::from(self.size.x) * u64::from(self.size.y);
        limits::PICTURE_PIXELS.check(count)?;
        let mut indices = vec![0; count as usize];
        self.paint(&self.pixels.read()?, &mut indices, |index| index);
        Ok(indices)
    }

    /// Records the pixels as lines, from a cursor at their start, and gives how many lines there were.
    pub fn read_lines(&self, r: &mut Reader) -> Result<usize> {
        let (width, height) = (self.coding.line_bytes(self.size.x), self.height());
        if self.coding.is_run_length() {
            let available = r.remaining().min(self.pixels.len as usize);
            let (len, count) = run_length::extent(&r.peek()[..available], width, height);
            return self.read_measured_lines(r, len).map(|()| count);
        }
        let stride = self.line_bytes.max(1);
        let read_plane = |r: &mut Reader, name: &'static str| {
            let count = height.min(r.remaining() / stride);
            r.lazy_array(name, count, stride, move |r| {
                r.skip("pixels", width.min(stride))?;
                Ok(r.rest("padding"))
            })?;
            r.last().mark_naming(Naming::Alike);
            Ok(count)
        };
        if self.coding != Coding::Rgb555 {
            return read_plane(r, "lines");
        }
        let count = read_plane(r, "upper_plane")?;
        r.skip("padding", self.lower_start().saturating_sub(count * stride).min(r.remaining()))?;
        read_plane(r, "lower_plane")
    }

    /// [`Bitmap::read_lines`] for run-length lines that are known to take `len` bytes.
    pub fn read_measured_lines(&self, r: &mut Reader, len: usize) -> Result<()> {
        let (width, height) = (self.coding.line_bytes(self.size.x), self.height());
        r.lazy("lines", len, move |r| read_run_length_lines(r, width, height))?;
        r.last().mark_layout(ElementLayout::Dense).mark_naming(Naming::Numbered);
        Ok(())
    }

    pub(super) fn width(&self) -> usize {
        self.size.x as usize
    }

    pub(super) fn height(&self) -> usize {
        self.size.y as usize
    }

    pub(super) fn lower_start(&self) -> usize {
        self.lower_plane.unwrap_or(self.line_bytes * self.height())
    }

    pub(super) fn runs(&self, stored: &[u8]) -> impl Iterator<Item = (run_length::Code, Range<usize>)> {
        let (width, scale) = (self.width(), self.coding.unit_pixels());
        run_length::runs(stored, width.div_ceil(scale), self.height()).map(move |run| {
            let at = |column: usize| run.row * width + width.min(column * scale);
            let pixels = at(run.columns.start)..at(run.columns.end);
            (run.code, pixels)
        })
    }

    /// The triple that line `y` starts from, where one is stored.
    pub(super) fn start_of(&self, y: usize) -> Option<Span> {
        let starts = self.starts.as_ref()?;
        let triple = starts.sub(if starts.len > 3 { 3 * y as u64 } else { 0 }, 3);
        starts.contains(&triple).then_some(triple)
    }

    pub(super) fn line_starts(&self) -> Result<impl Fn(usize) -> [u8; 3]> {
        let stored = self.starts.as_ref().map(Span::read).transpose()?.unwrap_or_default();
        Ok(move |y: usize| {
            let triple = stored.as_chunks().0.get(if stored.len() > 3 { y } else { 0 });
            triple.copied().unwrap_or(dyuv::DEFAULT_START)
        })
    }

    fn colours(&self) -> [Rgba; 256] {
        let given =
            self.palette.clone().unwrap_or_else(|| palette::grey(self.coding.colour_count().unwrap_or(0)));
        let mut colours = [[0, 0, 0, 255]; 256];
        for (colour, given) in colours.iter_mut().zip(given.colours) {
            *colour = self.at_level(given);
        }
        if let Some(index) = self.transparent {
            colours[usize::from(index)] = [0; 4];
        }
        colours
    }

    fn at_level(&self, [red, green, blue, alpha]: Rgba) -> Rgba {
        let stretch = |level: u8| (u32::from(level.saturating_sub(16)) * 255 / 219).min(255) as u8;
        let [red, green, blue] =
            if self.stretches_levels { [red, green, blue].map(stretch) } else { [red, green, blue] };
        [red, green, blue, alpha]
    }

    fn paint<T: Copy>(&self, stored: &[u8], output: &mut [T], colour: impl Fn(u8) -> T) {
        let (coding, width) = (self.coding, self.width().max(1));
        if !coding.is_run_length() {
            for (row, line) in output.chunks_mut(width).zip(stored.chunks(self.line_bytes.max(1))) {
                if coding.unit_pixels() == 1 {
                    row.iter_mut()
                        .zip(line)
                        .for_each(|(pixel, unit)| *pixel = colour(coding.index(*unit, 0)));
                    continue;
                }
                for (pixels, unit) in row.chunks_mut(coding.unit_pixels()).zip(line) {
                    (0..).zip(pixels).for_each(|(x, pixel)| *pixel = colour(coding.index(*unit, x)));
                }
            }
            return;
        }
        for (code, pixels) in self.runs(stored) {
            if coding == Coding::Rl7 {
                output[pixels].fill(colour(code.value));
            } else {
                let pair = [0, 1].map(|x| colour(coding.index(code.value, x)));
                output[pixels].iter_mut().zip(pair.iter().cycle()).for_each(|(pixel, it)| *pixel = *it);
            }
        }
    }

    fn paint_direct(&self, stored: &[u8], y: usize, start: [u8; 3], row: &mut [Rgba]) {
        let line = |plane: usize| stored.get(plane + y * self.line_bytes..).unwrap_or_default();
        let pixels = row.iter_mut();
        match self.coding {
            Coding::Dyuv => {
                pixels.zip(dyuv::line(line(0), start)).for_each(|(it, yuv)| *it = dyuv::to_rgba(yuv));
            }
            Coding::Rgb555 => {
                for (pixel, (upper, lower)) in pixels.zip(line(0).iter().zip(line(self.lower_start()))) {
                    let [red, green, blue] =
                        [10, 5, 0].map(|shift| (u16::from_be_bytes([*upper, *lower]) >> shift << 3) as u8);
                    *pixel = [red, green, blue, 255];
                }
            }
            _ => pixels.zip(line(0).as_chunks().0).for_each(|(it, &[r, g, b])| *it = [r, g, b, 255]),
        }
    }
}

fn read_run_length_lines(r: &mut Reader, width: usize, height: usize) -> Result<()> {
    let mut ends = Vec::new();
    for run in run_length::runs(r.peek(), width, height) {
        ends.resize(run.row + 1, 0);
        ends[run.row] = run.code.bytes.end;
    }
    let mut start = 0;
    for (row, end) in ends.into_iter().enumerate() {
        r.lazy(row, end - std::mem::replace(&mut start, end), run_length::read_codes)?;
    }
    Ok(())
}
