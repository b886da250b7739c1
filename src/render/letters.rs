//! Text in the picture itself, so that a saved view has its labels and numbers.

use std::collections::HashMap;

// Only the font rasteriser, which needs no user interface.
use egui::epaint::text::{FontDefinitions, Fonts, TextOptions};
use egui::epaint::{Color32, FontId};
use glam::{UVec2, Vec2, Vec3};

use super::Gpu;
use crate::asset::Rgba;

const FONT_POINTS: f32 = 11.0;
const CELL_POINTS: Vec2 = Vec2::new(6.6, 13.0);

pub struct Text {
    pub text: String,
    /// Pixels, and depth.
    pub centre: Vec3,
    pub colour: Rgba,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Glyph {
    corner: Vec3,
    size_px: Vec2,
    atlas_px: Vec2,
    colour: Rgba,
}

/// In pixels.
pub fn size(text: &str, px_per_point: f32) -> Vec2 {
    Vec2::new(text.chars().count() as f32, 1.0) * (CELL_POINTS * px_per_point).round()
}

/// Latin-1, which is what the games' names are in, at one size.
pub struct Letters {
    pub px_per_point: f32,
    pub atlas: wgpu::BindGroup,
    /// With corners counted from that of their cell.
    glyphs: HashMap<char, Glyph>,
}

impl Letters {
    pub fn new(gpu: &Gpu, px_per_point: f32) -> Self {
        let options = TextOptions { max_texture_side: 2048, ..TextOptions::default() };
        let mut fonts = Fonts::new(options, FontDefinitions::default());
        let mut rasterise = |letter: char| {
            let font = FontId::monospace(FONT_POINTS);
            let galley =
                fonts.with_pixels_per_point(px_per_point).layout_no_wrap(letter.into(), font, Color32::WHITE);
            let glyph = galley.rows.first()?.glyphs.first()?;
            let offset = (glyph.pos + glyph.uv_rect.offset) * px_per_point;
            let [min, max] = [glyph.uv_rect.min, glyph.uv_rect.max].map(|it| Vec2::from(it.map(f32::from)));
            let corner = Vec3::new(offset.x, offset.y, 0.0).round();
            Some((letter, Glyph { corner, size_px: max - min, atlas_px: min, colour: [0; 4] }))
        };
        let glyphs = (' '..='~').chain('¡'..='ÿ').filter_map(&mut rasterise).collect();
        let image = fonts.image();
        let size = UVec2::from(image.size.map(|side| side as u32));
        let pixels: Vec<Rgba> = image.pixels.iter().map(Color32::to_array).collect();
        let texture = gpu.texture(size, 1, &pixels);
        let atlas = gpu.bind(&gpu.pipelines.atlas_layout, [wgpu::BindingResource::TextureView(&texture)]);
        Self { px_per_point, atlas, glyphs }
    }

    pub fn set(&self, Text { text, centre, colour }: &Text) -> impl Iterator<Item = Glyph> {
        let start = (centre.truncate() - size(text, self.px_per_point) / 2.0).round().extend(centre.z);
        let advance = Vec3::X * size(" ", self.px_per_point).x;
        text.chars().enumerate().filter_map(move |(column, letter)| {
            let glyph = self.glyphs.get(&letter).or_else(|| self.glyphs.get(&'?'))?;
            Some(Glyph { corner: start + advance * column as f32 + glyph.corner, colour: *colour, ..*glyph })
        })
    }
}
