//! The manual's screenshots, decoded in the background when they come into view.

use std::io::Cursor;

use egui::{ColorImage, Sense, TextureHandle, TextureOptions, Ui, Vec2, WidgetInfo, vec2};
use foldhash::HashMap;

use crate::bytes::{Error, Result};
use crate::jobs::Progress;
use crate::ui::task::Derived;
use crate::ui::{theme, widgets};

/// By the address of the embedded file. Each is kept at the size that it is drawn at.
#[derive(Default)]
pub struct Pictures(HashMap<usize, Derived<[u32; 2], TextureHandle>>);

impl Pictures {
    pub fn ui(&mut self, ui: &mut Ui, file: &'static [u8], caption: &str) {
        let Some(full) = size_of_png(file) else { return };
        let (rect, response) =
            ui.allocate_exact_size(full * (ui.available_width() / full.x).min(1.0), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Image, true, caption));
        if !ui.is_rect_visible(rect) {
            return;
        }
        // The adapter would shrink it by skipping pixels, which makes small text unreadable.
        let size = (rect.size() * ui.pixels_per_point()).min(full).round().max(Vec2::splat(1.0));
        let (size, ctx) = ([size.x as u32, size.y as u32], ui.ctx().clone());
        let picture = self.0.entry(file.as_ptr().addr()).or_default();
        picture.follow(ui.ctx(), size, || {
            move |_: &Progress| Ok(ctx.load_texture("manual", decode(file, size)?, TextureOptions::LINEAR))
        });
        if let Some((_, texture)) = picture.latest() {
            widgets::paint_texture(ui.painter(), texture.id(), rect);
        }
        ui.painter().rect_stroke(rect, 0.0, (1.0, theme::colours(ui).line), egui::StrokeKind::Outside);
    }
}

fn size_of_png(file: &[u8]) -> Option<Vec2> {
    let (width, height) = png::Decoder::new(Cursor::new(file)).read_header_info().ok()?.size();
    Some(vec2(width as f32, height as f32))
}

pub fn decode(file: &[u8], [width, height]: [u32; 2]) -> Result<ColorImage> {
    let full = image::load_from_memory(file).map_err(|error| Error::io("a picture of the manual", error))?;
    let shrunk =
        image::imageops::resize(&full.into_rgba8(), width, height, image::imageops::FilterType::CatmullRom);
    Ok(ColorImage::from_rgba_unmultiplied([width as usize, height as usize], &shrunk))
}
