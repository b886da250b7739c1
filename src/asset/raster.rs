//! Pictures, and frames of them on a canvas.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec2, UVec2};

use super::{Handle, Origin, Pixels, Rgba, Traced, Untraced};
use crate::bytes::cache::Weigh;
use crate::bytes::{Result, Span, limits};

#[derive(Clone)]
pub struct Picture {
    pub size: UVec2,
    /// Top row first.
    pub pixels: Pixels,
    pub source: Traced,
}

impl Picture {
    /// A transparent picture, if that size is within the limit.
    pub fn blank(size: UVec2) -> Result<Self> {
        Self::painted(size, |_| ())
    }

    /// [`Picture::blank`], on which `paint` runs when its pixels are first read.
    pub fn painted(size: UVec2, paint: impl FnOnce(&mut [Rgba]) + Send + 'static) -> Result<Self> {
        let count = u64::from(size.x) * u64::from(size.y);
        limits::PICTURE_PIXELS.check(count)?;
        let pixels = Pixels::on_demand(move || {
            let mut pixels = vec![[0; 4]; count as usize];
            paint(&mut pixels);
            pixels
        });
        Ok(Self { size, pixels, source: Arc::new(Untraced) })
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    /// The number of the pixel at `point`.
    pub fn index_of(&self, point: IVec2) -> Option<usize> {
        let point = UVec2::try_from(point).ok().filter(|point| point.cmplt(self.size).all())?;
        Some(point.y as usize * self.size.x as usize + point.x as usize)
    }

    /// Copies `other` to `at` without blending, dropping what falls outside.
    pub fn paste(&mut self, other: &Self, at: IVec2) {
        let start = at.max(IVec2::ZERO);
        let end = at.saturating_add(other.size.as_ivec2()).min(self.size.as_ivec2());
        let Ok(width @ 1..) = usize::try_from(end.x.saturating_sub(start.x)) else { return };
        for row in (start.y..end.y).map(|y| IVec2::new(start.x, y)) {
            if let (Some(to), Some(from)) = (self.index_of(row), other.index_of(row - at)) {
                self.pixels[to..to + width].copy_from_slice(&other.pixels[from..from + width]);
            }
        }
    }
}

impl Weigh for Picture {
    fn weight(&self) -> usize {
        self.size.x as usize * self.size.y as usize * size_of::<Rgba>()
    }
}

/// A picture that is to take the place of a frame. It covers the frame's area, or the whole canvas.
pub struct NewPicture {
    pub frame: usize,
    pub area: Area,
    /// Top row first.
    pub pixels: Vec<Rgba>,
    /// What the same area shows now. Encoders keep what is stored for a pixel that has not changed.
    pub old: Vec<Rgba>,
}

impl NewPicture {
    /// The number and the new colour of each pixel that differs. Invisible pixels are all alike.
    pub fn changes(&self) -> impl Iterator<Item = (usize, Rgba)> {
        (0..self.pixels.len())
            .filter(|index| self.differs_at(*index))
            .map(|index| (index, self.pixels[index]))
    }

    /// [`NewPicture::changes`] for a smaller copy, in which each pixel is the mean of those that it covers.
    pub fn changes_at(&self, size: UVec2) -> impl Iterator<Item = (usize, Rgba)> {
        let (full, size) = (self.area.size, size.max(UVec2::ONE));
        (0..size.element_product()).filter_map(move |pixel| {
            let at = UVec2::new(pixel % size.x, pixel / size.x);
            let start = at * full / size;
            let end = ((at + 1) * full / size).max(start + 1);
            let covered =
                || (start.y..end.y).flat_map(|y| (start.x..end.x).map(move |x| (y * full.x + x) as usize));
            covered()
                .any(|index| self.differs_at(index))
                .then(|| (pixel as usize, mean(covered().map(|it| self.pixels[it]))))
        })
    }

    pub fn differs_at(&self, index: usize) -> bool {
        let (new, old) = (self.pixels[index], self.old[index]);
        new != old && (new[3], old[3]) != (0, 0)
    }
}

/// Invisible pixels lend it none of their colour, unless all are. A grey that is its own alpha is an intensity,
/// whose zeros count.
fn mean(colours: impl Iterator<Item = Rgba> + Clone) -> Rgba {
    let counts_all = colours.clone().all(|it| it[3] == 0) || colours.clone().all(|it| it[0] == it[3]);
    std::array::from_fn(|channel| {
        let counted = colours.clone().filter(|it| counts_all || channel == 3 || it[3] > 0);
        let (sum, count) = counted.fold((0, 0), |(sum, count), it| (sum + u32::from(it[channel]), count + 1));
        ((sum + count / 2) / count.max(1)) as u8
    })
}

/// A rectangle of whole pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub at: IVec2,
    pub size: UVec2,
}

impl Area {
    pub fn of_size(size: UVec2) -> Self {
        Self { at: IVec2::ZERO, size }
    }

    /// The corner past the last pixel.
    pub fn end(self) -> IVec2 {
        self.at.saturating_add_unsigned(self.size)
    }

    pub fn union(self, other: Self) -> Self {
        let at = self.at.min(other.at);
        Self { at, size: self.end().max(other.end()).saturating_sub(at).as_uvec2() }
    }
}

type Decode = Arc<dyn Fn() -> Result<Arc<Picture>> + Send + Sync>;

/// A picture's place on the canvas. Long animations decode theirs on demand.
#[derive(Clone, Default)]
pub struct Frame {
    pub area: Area,
    /// The fields that hold `area`.
    pub area_fields: Option<Span>,
    /// Shown beside the frame's number; may be empty.
    pub label: String,
    /// How long it shows, where the data says.
    pub seconds: Option<f32>,
    /// `None` for an empty frame.
    decode: Option<Decode>,
    can_fail: bool,
    held_bytes: usize,
}

impl Frame {
    pub fn of(picture: impl Into<Arc<Picture>>) -> Self {
        let picture = picture.into();
        Self { held_bytes: picture.weight(), ..Self::painted(picture.size, move || picture.clone()) }
    }

    /// `paint` is called each time the picture is wanted.
    pub fn painted(size: UVec2, paint: impl Fn() -> Arc<Picture> + Send + Sync + 'static) -> Self {
        Self { can_fail: false, ..Self::on_demand(Area::of_size(size), move || Ok(paint())) }
    }

    /// [`Frame::painted`] for a picture whose damage shows only when it is decoded.
    pub fn on_demand(area: Area, decode: impl Fn() -> Result<Arc<Picture>> + Send + Sync + 'static) -> Self {
        Self { area, decode: Some(Arc::new(decode)), can_fail: true, ..Self::default() }
    }

    pub fn can_fail(&self) -> bool {
        self.can_fail
    }

    pub fn is_empty(&self) -> bool {
        self.decode.is_none()
    }

    /// `None` for an empty frame; an error for a damaged one.
    pub fn picture(&self) -> Result<Option<Arc<Picture>>> {
        let picture = self.decode.as_ref().map(|decode| decode()).transpose()?;
        // The caller expects to wait now, and the window may later read the pixels itself.
        Ok(picture.inspect(|picture| _ = picture.pixels.len()))
    }

    /// The bytes behind a point of the canvas, given this frame's picture. Outside the frame's area, that
    /// area's fields decide it.
    pub fn origin_in(&self, picture: Option<&Picture>, point: IVec2) -> Option<Origin> {
        match picture.and_then(|it| Some((it, it.index_of(point.saturating_sub(self.area.at))?))) {
            Some((picture, index)) => picture.source.origin(index),
            None => {
                self.area_fields.clone().map(|span| Origin::new(span).value("pixel", "outside the frame"))
            }
        }
    }
}

/// A sequence of frames, stored once for each direction.
#[derive(Clone, Debug)]
pub struct Animation {
    pub name: String,
    /// Each direction's name, which may be empty, and its frames.
    pub directions: Vec<(String, Range<usize>)>,
}

/// Something that the data says about the canvas, drawn over it.
#[derive(Clone, Debug)]
pub struct Overlay {
    /// Overlays of one name share a toggle.
    pub name: &'static str,
    pub shape: Shape,
    pub fields: Span,
    pub handles: Vec<Handle>,
}

impl Overlay {
    /// One that cannot be dragged.
    pub fn new(name: &'static str, shape: Shape, fields: Span) -> Self {
        Self { name, shape, fields, handles: Vec::new() }
    }

    /// A point that can be dragged. Its fields are X and then Y.
    pub fn point(name: &'static str, point: IVec2, fields: Span) -> Self {
        Self {
            handles: vec![Handle::of_point(point, &fields)],
            ..Self::new(name, Shape::Point(point), fields)
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Point(IVec2),
    Box(Area),
}

#[derive(Clone)]
pub struct Palette {
    pub colours: Vec<Rgba>,
    pub source: Traced,
}

#[derive(Clone, Default)]
pub struct Raster {
    pub canvas: UVec2,
    /// The fields that hold the canvas's size.
    pub canvas_fields: Option<Span>,
    pub frames: Vec<Frame>,
    /// With none, the frames play in order.
    pub animations: Vec<Animation>,
    pub overlays: Vec<Overlay>,
    /// The point that the game puts on the object's position.
    pub pivot: Option<IVec2>,
    pub palette: Option<Palette>,
    /// What the colours mean, when they are false.
    pub legend: Vec<(&'static str, Rgba)>,
}

impl Raster {
    /// How long a frame shows when the data does not say.
    pub const FRAME_SECONDS: f32 = 0.1;

    pub fn still(picture: impl Into<Arc<Picture>>) -> Self {
        let frame = Frame::of(picture);
        Self { canvas: frame.area.size, frames: vec![frame], ..Self::default() }
    }

    /// The bytes behind a point of the canvas.
    pub fn origin(&self, frame: &Frame, point: IVec2) -> Result<Option<Origin>> {
        Ok(frame.origin_in(frame.picture()?.as_deref(), point))
    }

    /// A frame on the whole canvas.
    pub fn on_canvas(&self, frame: &Frame) -> Result<Arc<Picture>> {
        let picture = frame.picture()?;
        if let Some(whole) =
            picture.as_ref().filter(|it| it.size == self.canvas && frame.area.at == IVec2::ZERO)
        {
            return Ok(whole.clone());
        }
        let mut canvas = Picture::blank(self.canvas)?;
        if let Some(picture) = picture {
            canvas.paste(&picture, frame.area.at);
        }
        Ok(Arc::new(canvas))
    }
}

impl Weigh for Raster {
    fn weight(&self) -> usize {
        self.frames.iter().map(|frame| size_of::<Frame>() + frame.held_bytes).sum()
    }
}
