//! Scenes, and their lists of sprites and buttons, drawn as the PC port draws them.

use std::sync::Arc;

use glam::{IVec2, UVec2};

use super::index::{Id, Subject};
use super::layouts::Record;
use super::picture;
use super::types::{BUTTONS, LOOKS, PICTURE, PLANE, SCENE, SPRITES};
use crate::asset::{Area, Asset, Frame, Overlay, Palette, Raster, Shape};
use crate::bytes::{Address, Reader, Result, Span, limits};
use crate::codec::cdi::Bitmap;
use crate::formats::Context;
use crate::formats::kit::collage::{self, Piece};

const SCREEN: UVec2 = UVec2::new(384, 240);
const RECTANGLE_BUTTON: i32 = 1;
const SPRITE_LOOK: i32 = 2;

/// A list of sprites shows alone; a list of buttons shows over its scene.
pub fn draw(r: &mut Reader, cx: &mut Context, subject: &Subject, records: &[Record]) -> Result<Asset> {
    let Subject { index, member, .. } = subject;
    let kind = member.record.kind;
    let scene_id = if kind == SCENE { Some(member.id) } else { index.pairings().scene_of(member.id) };
    let scene = index.record(scene_id, SCENE);
    let reference = |name: &str| scene.as_ref().and_then(|scene| scene.reference(name));
    let origin = scene.as_ref().map_or(IVec2::ZERO, |scene| point(scene, "origin_x", "origin_y"));
    let [back, front] = ["back_plane", "front_plane"].map(|name| index.record(reference(name), PLANE));
    let palette =
        |plane: &Option<Record>, is_front| index.palette(plane.as_ref()?.reference("palette")?, is_front);
    let palettes = [palette(&front, true), palette(&back, false)];
    let (pieces, overlays, inputs) = Default::default();
    let mut collector =
        Collector { subject, origin, palettes, pieces, overlays, inputs, missing: 0, pixels: 0, charges: 0 };
    let planes = [&back, &front].into_iter().flatten();
    collector.inputs.extend(planes.clone().chain(&scene).map(|record| record.span.clone()));
    let plane_palettes = planes.filter_map(|plane| index.member(plane.reference("palette")?));
    collector.inputs.extend(plane_palettes.map(|member| member.stored.clone()));
    cx.fact("Layout", "the PC port's, which fits this member");
    if let Some(id) = scene_id.filter(|_| kind != SCENE) {
        cx.fact("Scene", id);
    }
    let counted = |list: &str, kind, count: &str| {
        let count = scene.as_ref().map_or(0, |scene| scene.number(count) as usize);
        index.records(reference(list), kind).into_iter().take(count).collect::<Vec<_>>()
    };
    if kind == SPRITES {
        records.iter().try_for_each(|sprite| collector.add_sprite(sprite, Plane::Front))?;
    } else {
        for (record, plane) in [(&back, Plane::Back), (&front, Plane::Front)] {
            if let Some(record) = record {
                collector.add_picture(record, IVec2::ZERO, plane, plane == Plane::Front)?;
            }
        }
        let sprites = counted("sprites", SPRITES, "sprite_count");
        sprites.iter().try_for_each(|sprite| collector.add_sprite(sprite, Plane::Front))?;
        let buttons =
            if kind == SCENE { counted("buttons", BUTTONS, "button_count") } else { records.to_vec() };
        if !buttons.is_empty() {
            let look =
                cx.pick("buttons", "Buttons", [("idle", "Idle", "idle"), ("hovered", "Hovered", "hovered")])?;
            buttons.iter().try_for_each(|button| collector.add_button(button, look))?;
        }
    }
    collector.inputs.iter().for_each(|span| r.depends_on(span));
    if collector.missing > 0 {
        r.note(
            "bolt.scene.missing_picture",
            format_args!("{} of its pictures cannot be drawn", collector.missing),
        );
    }
    collector.finish(kind == SPRITES && scene.is_none()).map(Asset::Image)
}

fn point(record: &Record, x: &str, y: &str) -> IVec2 {
    IVec2::new(record.number(x), record.number(y))
}

#[derive(Clone, Copy, PartialEq)]
enum Plane {
    Front,
    Back,
}

struct Collector<'a> {
    subject: &'a Subject<'a>,
    origin: IVec2,
    /// By [`Plane`].
    palettes: [Option<Palette>; 2],
    pieces: Vec<Placed>,
    overlays: Vec<Overlay>,
    /// The other members' bytes that the picture is made from.
    inputs: Vec<Span>,
    missing: usize,
    pixels: u64,
    charges: u64,
}

/// A [`Piece`] whose pixels are not decoded yet.
struct Placed {
    bitmap: Bitmap,
    at: IVec2,
    placement: (Address, Span),
}

impl Collector<'_> {
    /// Any number of lists may show one large picture, so each pays for it from the library's budget.
    fn charge(&mut self, pixels: u64) -> Result<()> {
        self.charges += 1;
        self.subject.member.stored.charge_pixels(self.charges, pixels)
    }

    /// Adds the picture that `record` refers to, and gives its place.
    fn add_picture(
        &mut self,
        record: &Record,
        at: IVec2,
        plane: Plane,
        is_cut_out: bool,
    ) -> Result<Option<Area>> {
        let index = self.subject.index;
        let Some(id) = record.reference("picture") else { return Ok(None) };
        let member = index.member(id).filter(|member| member.record.kind == PICTURE);
        if let Some(member) = member {
            self.inputs.extend([record.span.clone(), member.stored.clone()]);
            // Telling a picture's coding takes a pass over its bytes, whether or not any fits.
            self.charge(member.record.size.min(limits::UNPACKED_BYTES.max.max(member.stored.len)))?;
        }
        let Some((member, Ok((header, Some(bitmap))))) =
            member.map(|it| (it, index.parse(it, picture::read)))
        else {
            self.missing += 1;
            return Ok(None);
        };
        self.pixels += u64::from(bitmap.size.element_product());
        limits::PICTURE_PIXELS.check(self.pixels)?;
        let (palette, transparent) = (self.palette(id, plane), is_cut_out.then_some(0));
        let area = Area { at: at + header.offset, size: bitmap.size };
        let placement = (self.subject.library.address(member), record.span.clone());
        self.pieces.push(Placed {
            bitmap: Bitmap { palette, transparent, ..bitmap },
            at: area.at,
            placement,
        });
        Ok(Some(area))
    }

    fn palette(&self, picture: Id, plane: Plane) -> Option<Palette> {
        let index = self.subject.index;
        let own = || index.palette_of(picture).and_then(|it| index.palette(it.palette, it.is_front));
        self.palettes[plane as usize].clone().or_else(own)
    }

    fn add_sprite(&mut self, sprite: &Record, plane: Plane) -> Result<()> {
        if let Some(area) = self.add_picture(sprite, point(sprite, "x", "y") - self.origin, plane, true)? {
            self.overlays.push(Overlay::new("Sprites", Shape::Box(area), sprite.span.clone()));
        }
        Ok(())
    }

    fn add_button(&mut self, button: &Record, state: &str) -> Result<()> {
        let index = self.subject.index;
        let look =
            index.record(button.reference("looks"), LOOKS).filter(|it| it.number("kind") == SPRITE_LOOK);
        if let Some(sprite) = look.and_then(|look| index.record(look.reference(state), SPRITES)) {
            self.add_sprite(&sprite, if button.number("plane") == 0 { Plane::Front } else { Plane::Back })?;
        }
        // All four edges belong to the rectangle.
        let (first, last) = (point(button, "left", "top"), point(button, "right", "bottom"));
        if let (RECTANGLE_BUTTON, Ok(size)) = (button.number("kind"), UVec2::try_from(last + 1 - first)) {
            let shape = Shape::Box(Area { at: first - self.origin, size });
            self.overlays.push(Overlay::new("Buttons", shape, button.span.clone()));
        }
        Ok(())
    }

    /// Without a scene nothing says where the screen lies, so the canvas is cropped to the sprites.
    fn finish(mut self, is_cropped: bool) -> Result<Raster> {
        let areas = self.pieces.iter().map(|piece| Area { at: piece.at, size: piece.bitmap.size });
        let background = areas.clone().next().filter(|area| area.at == IVec2::ZERO);
        let screen = Area::of_size(background.map_or(SCREEN, |area| area.size.max(SCREEN)));
        let canvas = areas.reduce(Area::union).filter(|_| is_cropped).unwrap_or(screen);
        self.pieces.iter_mut().for_each(|piece| piece.at -= canvas.at);
        for Overlay { shape: Shape::Box(Area { at, .. }) | Shape::Point(at), .. } in &mut self.overlays {
            *at -= canvas.at;
        }
        let canvas_pixels = canvas.size.as_dvec2().element_product() as u64;
        limits::PICTURE_PIXELS.check(canvas_pixels)?;
        self.charge(canvas_pixels + self.pixels)?;
        let Self { pieces, overlays, .. } = self;
        let frame = Frame::on_demand(Area::of_size(canvas.size), move || {
            let decode = |Placed { bitmap, at, placement }: &Placed| {
                Ok(Piece {
                    picture: Arc::new(bitmap.picture()?),
                    at: *at,
                    placement: Some(placement.clone()),
                })
            };
            collage::paste(canvas.size, pieces.iter().map(decode).collect::<Result<_>>()?).map(Arc::new)
        });
        Ok(Raster { canvas: canvas.size, frames: vec![frame], overlays, ..Raster::default() })
    }
}
