//! Small pictures of nodes, made in the background for whatever is on screen.

use std::collections::HashMap;

use egui::{Painter, Rect, TextureHandle, TextureOptions};
use glam::UVec2;

use super::task::Stream;
use super::{theme, widgets};
use crate::asset::{Raster, Settings};
use crate::bytes::{Address, Result, Severity};
use crate::export;
use crate::jobs::Progress;
use crate::library::Library;

const SIZE: UVec2 = UVec2::new(192, 144);
const KEPT: usize = 300;
/// Few enough that scrolling on does not wait long for pictures that have left the screen.
const BATCH: usize = 6;

#[derive(Default)]
pub struct Thumbnail {
    texture: Option<TextureHandle>,
    pub worst_problem: Option<Severity>,
    last_used: u64,
}

#[derive(Default)]
pub struct Thumbnails {
    made: HashMap<Address, Thumbnail>,
    wanted: Vec<Address>,
    making: Option<Stream<(Address, Thumbnail)>>,
    frame: u64,
}

impl Thumbnails {
    /// The thumbnail of a node. If it has not been made, it will be.
    pub fn get(&mut self, address: &Address) -> Option<&Thumbnail> {
        let Some(thumbnail) = self.made.get_mut(address) else {
            self.wanted.push(address.clone());
            return None;
        };
        thumbnail.last_used = self.frame;
        Some(thumbnail)
    }

    /// Draws a node's thumbnail within `rect`, and says whether there is one.
    pub fn paint(&mut self, painter: &Painter, address: &Address, rect: Rect) -> bool {
        let Some(texture) = self.get(address).and_then(|it| it.texture.as_ref()) else { return false };
        let scale = (rect.size() / texture.size_vec2()).min_elem();
        let fitted = Rect::from_center_size(rect.center(), texture.size_vec2() * scale);
        painter.rect_filled(fitted, 0.0, theme::BEHIND_THUMBNAILS);
        widgets::paint_texture(painter, texture.id(), fitted);
        true
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Takes in finished thumbnails and starts on those that this frame asked for.
    pub fn end_frame(&mut self, ctx: &egui::Context, library: &Library) {
        let mut wanted = std::mem::take(&mut self.wanted);
        self.frame += 1;
        if let Some(making) = &mut self.making {
            if making.poll(ctx) {
                ctx.request_repaint();
            }
            let last_used = self.frame;
            self.made
                .extend(making.items.drain(..).map(|(key, made)| (key, Thumbnail { last_used, ..made })));
            if making.progress().is_some() {
                return;
            }
        }
        if self.made.len() > KEPT {
            self.made.retain(|_, thumbnail| thumbnail.last_used + 1 >= self.frame);
        }
        wanted.retain(|address| !self.made.contains_key(address));
        wanted.truncate(BATCH);
        let (library, painter) = (library.clone(), ctx.clone());
        self.making = (!wanted.is_empty()).then(|| {
            Stream::spawn(ctx, move |progress, emit| {
                for address in wanted {
                    let made = crate::jobs::contain_panic(|| make(&painter, &library, &address, progress));
                    emit((address, made.ok().and_then(Result::ok).unwrap_or_default()));
                }
                Ok(())
            })
        });
    }
}

fn make(ctx: &egui::Context, library: &Library, address: &Address, progress: &Progress) -> Result<Thumbnail> {
    let document = library.resolve(address.as_str())?.0.decode(&Settings::new(), progress)?;
    let raster = document.asset.raster();
    let size = raster.map_or(SIZE, |raster| {
        let canvas = raster.canvas.max(UVec2::ONE).as_vec2();
        (canvas * (SIZE.as_vec2() / canvas).min_element().min(1.0)).round().as_uvec2()
    });
    let look = export::Look { frame: raster.and_then(telling_frame), overlays: false };
    let picture = export::preview(&document.asset, size, &look).ok().flatten();
    let options = TextureOptions { magnification: egui::TextureFilter::Nearest, ..TextureOptions::LINEAR };
    let texture =
        picture.map(|picture| ctx.load_texture("thumbnail", widgets::color_image(&picture), options));
    Ok(Thumbnail { texture, worst_problem: document.worst_problem(), last_used: 0 })
}

/// An effect's first frame is often a speck, so take the middle one of the first animation.
fn telling_frame(raster: &Raster) -> Option<usize> {
    let first = raster.animations.iter().find_map(|animation| animation.directions.first());
    let frames = first.map_or(0..raster.frames.len(), |(_, frames)| frames.clone());
    Some(frames.start.midpoint(frames.end))
        .filter(|middle| raster.frames.get(*middle).is_some_and(|it| !it.is_empty()))
}
