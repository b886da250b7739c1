//! `-picture`

use std::sync::Arc;

use glam::{IVec2, UVec2};

use super::Maker;
use super::elements::{adjacent, field_of, handle};
use crate::asset::{
    Area, Frame, Handle, Origin, Overlay, Palette, Picture, Provenance, Raster, Shape, Traced,
};
use crate::bytes::limits::PICTURE_PIXELS;
use crate::bytes::{Error, Ranges, Result, Span, Trail};
use crate::codec::catalogue::{Colours, PictureLayout, PixelFormat};
use crate::formats::Place;
use crate::formats::layouts::datum::StructId;
use crate::formats::layouts::limits;
use crate::formats::layouts::program::{ExprId, PaletteKey, PictureKey};
use crate::formats::layouts::run::{Failure, Machine, Outcome, Scope};

/// All that it takes to draw one frame, without the parse.
struct Stored {
    pixels: Span,
    format: PixelFormat,
    size: UVec2,
    palette: Option<Palette>,
    is_flipped: bool,
}

/// A frame and its hotspot, with the overlay that shows that.
type Placed = (Stored, Option<(IVec2, Option<Overlay>)>);

impl Stored {
    fn picture(&self) -> Result<Arc<Picture>> {
        let mut picture = self.format.decode(&self.pixels, self.size, self.palette.as_ref())?;
        if self.is_flipped {
            picture.pixels = picture.pixels.rchunks(self.size.x as usize).flatten().copied().collect();
            picture.source = Arc::new(Flipped { source: picture.source, size: self.size });
        }
        Ok(Arc::new(picture))
    }
}

impl Maker<'_> {
    /// Frames are laid out so that their hotspots meet.
    pub(super) fn raster(&mut self, machine: &mut Machine, key: &PictureKey, this: StructId) -> Raster {
        let (mut placed, mut last_palette): (Vec<Placed>, _) = (Vec::new(), None);
        let outcome = machine.for_each(&key.each, this, &mut |machine, scope, _| {
            limits::FRAMES.check(placed.len() as u64 + 1)?;
            let stored = self.frame(machine, key, scope, &mut last_palette)?;
            stored.pixels.charge_pixels(placed.len() as u64, stored.size.element_product().into())?;
            placed.push((stored, key.hotspot.map(|axes| self.hotspot(machine, axes, scope)).transpose()?));
            Ok(())
        });
        self.keep(outcome);
        let hotspot = |(_, hotspot): &Placed| hotspot.as_ref().map_or(IVec2::ZERO, |(point, _)| *point);
        let pivot = placed.iter().map(hotspot).reduce(IVec2::max).unwrap_or_default();
        let mut raster = Raster { pivot: key.hotspot.map(|_| pivot), ..Raster::default() };
        if let [(_, Some((_, overlay)))] = placed.as_slice() {
            raster.overlays.extend(overlay.clone());
        }
        raster.palette = placed.first().and_then(|(stored, _)| stored.palette.clone());
        for frame in placed {
            let (area, stored) = (Area { at: pivot - hotspot(&frame), size: frame.0.size }, frame.0);
            raster.canvas = raster.canvas.max(area.end().as_uvec2());
            raster.frames.push(Frame::on_demand(area, move || stored.picture()));
        }
        raster
    }

    fn hotspot(
        &self,
        machine: &mut Machine,
        axes: [ExprId; 2],
        scope: &Scope,
    ) -> Outcome<(IVec2, Option<Overlay>)> {
        let mut point = Ok(IVec2::ZERO);
        let uses = machine.trace(|machine| {
            let [x, y] = axes.map(|axis| machine.float(axis, scope).map(|it| i32::from(it as i16)));
            point = x.and_then(|x| Ok(IVec2::new(x, y?)));
        });
        let fields = adjacent(uses.iter().map(|it| it.bytes));
        let (point, stored) = (point?, axes.map(|axis| field_of(machine, axis, scope)));
        let handle = handle(stored.map(|field| Some(self.view.span(machine, field?))));
        let handles =
            handle.map(|it| Handle { position: point.as_vec2().extend(0.0), ..it }).into_iter().collect();
        let overlay = |bytes| Overlay {
            name: "hotspot",
            shape: Shape::Point(point),
            fields: self.view.span(machine, bytes),
            handles,
        };
        Ok((point, fields.map(overlay)))
    }

    fn frame(
        &mut self,
        machine: &mut Machine,
        key: &PictureKey,
        scope: &Scope,
        last_palette: &mut Option<((Colours, usize), Palette)>,
    ) -> Outcome<Stored> {
        let line = |id: ExprId| &machine.program.expressions[id].at;
        let (data_line, width_line) = (line(key.data), line(key.width));
        let data = machine.evaluate(key.data, scope)?;
        let data = self.view.data(machine, &data).map_err(|failure| failure.on_line(data_line))?;
        let unknown = || {
            Failure::new("layout.picture.format", "no case gives this picture's format").on_line(data_line)
        };
        let (format, width): (_, u32) =
            (*machine.choose(&key.format, scope)?.ok_or_else(unknown)?.1, machine.count(key.width, scope)?);
        let wrong_size = |message: String| {
            Failure::new("layout.picture.size", message).on_line(width_line).at(data.clone())
        };
        PICTURE_PIXELS.check(width.into()).map_err(|error| Failure::from(error).on_line(width_line))?;

        let mut layout = PictureLayout { format, width, ..PictureLayout::default() };
        if let (Some(stride), Some(row)) = (key.stride, layout.row_bytes()) {
            let stride: u64 = machine.count(stride, scope)?;
            let narrow = || wrong_size(format!("a row takes {row} bytes, and the stride is {stride}"));
            layout.row_padding = stride.checked_sub(row).ok_or_else(narrow)?;
        }
        let pixels = layout.without_padding(&data);
        let height = match key.height {
            Some(height) => machine.count::<u32>(height, scope)?.into(),
            None => format.height_of(&pixels, width.max(1))?,
        };
        let area = u64::from(width).saturating_mul(height);
        PICTURE_PIXELS.check(area).map_err(|error| Failure::from(error).on_line(width_line))?;
        if area == 0 {
            return Err(wrong_size(format!("a picture of {width} by {height} has no pixels")));
        }
        let size = UVec2::new(width, height as u32);
        let needed = format.picture_bytes(size).unwrap_or(pixels.len);
        if needed > pixels.len && key.height.is_some() {
            self.report(wrong_size(format!(
                "{width} by {height} pixels take {needed} bytes, and there are {}",
                pixels.len
            )));
        }

        let mut palette = None;
        if let Some(count) = format.colour_count() {
            let colours = key.palette.as_ref().map(|palette| self.colours(machine, palette, scope));
            let wanted = (colours.and_then(|colours| self.keep(colours)).unwrap_or(Colours::Grey), count);
            if last_palette.as_ref().is_none_or(|(known, _)| *known != wanted) {
                *last_palette = Some((wanted.clone(), wanted.0.palette(count)?));
            }
            palette = last_palette.as_ref().map(|(_, palette)| palette.clone());
        }
        if let (Some(palette), Some(index)) = (&mut palette, key.transparent) {
            let index = usize::try_from(machine.integer(index, scope)?).ok();
            index
                .and_then(|index| palette.colours.get_mut(index))
                .into_iter()
                .for_each(|colour| colour[3] = 0);
        }
        let is_flipped = key.flip.map_or(Ok(false), |flip| machine.holds(flip, scope))?;
        Ok(Stored { pixels: pixels.sub(0, needed.min(pixels.len)), format, size, palette, is_flipped })
    }

    fn colours(&mut self, machine: &mut Machine, key: &PaletteKey, scope: &Scope) -> Outcome<Colours> {
        if !key.condition.map_or(Ok(true), |condition| machine.holds(condition, scope))? {
            return Ok(Colours::Grey);
        }
        let Some(source) = key.data.or(key.file) else { return Ok(Colours::Grey) };
        let (datum, line) = (machine.evaluate(source, scope)?, &machine.program.expressions[source].at);
        let coding = key.format.as_ref().map(|format| machine.choose(format, scope)).transpose()?;
        let offset = key.offset.map_or(Ok(0), |offset| machine.count(offset, scope))?;
        let path = machine.show(&datum)?;
        let found = match coding {
            _ if datum.is_absent() => Some(Colours::Grey),
            Some(None) => Some(Colours::Grey),
            Some(Some((_, coding))) if key.file.is_none() => {
                Some(Colours::Stored(self.view.data(machine, &datum)?.after(offset), *coding))
            }
            Some(Some((_, coding))) => find_file(self.home, &path, &|place| {
                let bytes = place.identity().content.unpacked().ok()?.or_else(|| place.bytes().cloned())?;
                Some(Colours::Stored(bytes.all().after(offset), *coding))
            }),
            None => self
                .lent
                .entry(path.clone())
                .or_insert_with(|| find_file(self.home, &path, &self.palette_of))
                .clone(),
        };
        let missing = || {
            Error::unsupported(
                "layout.palette.missing",
                format!("no palette is at {path}, so greys stand in"),
            )
        };
        found.ok_or_else(|| Failure::from(missing()).on_line(line))
    }
}

/// A path starts in the layout's own files, or else beside its node, or else at anything that is open.
fn find_file(home: &dyn Place, path: &str, take: &dyn Fn(&dyn Place) -> Option<Colours>) -> Option<Colours> {
    fn below(
        place: &dyn Place,
        names: &[&str],
        take: &dyn Fn(&dyn Place) -> Option<Colours>,
    ) -> Option<Colours> {
        match names {
            [] => take(place),
            ["..", rest @ ..] => below(place.outer()?, rest, take),
            [name, rest @ ..] => below(&*place.named(name)?, rest, take),
        }
    }
    let names: Vec<&str> = path.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
    let downwards = &names[names.iter().take_while(|name| **name == "..").count()..];
    let in_root = |root: &dyn Place| match downwards {
        [first, rest @ ..] if root.name().eq_ignore_ascii_case(first) => below(root, rest, take),
        _ => below(root, downwards, take),
    };
    let own = (downwards.len() == names.len()).then(|| below(home, &names, take)).flatten();
    own.or_else(|| below(home.outer()?, &names, take))
        .or_else(|| home.roots().iter().find_map(|root| in_root(&**root)))
}

/// For a picture whose last row is stored first.
struct Flipped {
    source: Traced,
    size: UVec2,
}

impl Flipped {
    /// It is its own inverse.
    fn counterpart(&self, pixel: u64) -> Option<u64> {
        let width = u64::from(self.size.x);
        Some(u64::from(self.size.y).checked_sub(pixel / width + 1)? * width + pixel % width)
    }
}

impl Provenance for Flipped {
    fn origin(&self, pixel: usize) -> Option<Origin> {
        self.source.origin(self.counterpart(pixel as u64)? as usize)
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let stored = self.source.elements(selected);
        stored.members().filter_map(|pixel| self.counterpart(pixel)).map(|pixel| pixel..pixel + 1).collect()
    }
}
