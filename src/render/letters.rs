//! Text in the picture itself, so that a saved view has its labels and numbers.

use std::collections::HashMap;

use ab_glyph::{Font, FontRef};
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
        let cell = (CELL_POINTS * px_per_point).round();
        // Accents may reach out of a cell, so each letter gets a square of twice its height.
        let side = 2 * cell.y as u32;
        let size = UVec2::splat(16 * side);
        let mut pixels: Vec<Rgba> = vec![[0; 4]; size.element_product() as usize];
        let font = FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).ok();
        let mut rasterise = |letter: char| {
            let font = font.as_ref()?;
            let scale = FONT_POINTS * px_per_point * font.height_unscaled() / font.units_per_em()?;
            let baseline = (cell.y * font.ascent_unscaled() / font.height_unscaled()).round();
            let outline =
                font.outline_glyph(font.glyph_id(letter).with_scale_and_position(scale, (0.0, baseline)));
            let start = UVec2::new(letter as u32 % 16, letter as u32 / 16) * side;
            let bounds = outline.as_ref().map(|it| it.px_bounds()).unwrap_or_default();
            outline.inspect(|outline| {
                outline.draw(|x, y, coverage| {
                    if let Some(pixel) = pixels.get_mut(((start.y + y) * size.x + start.x + x) as usize) {
                        // Light letters on a dark ground look thin with their true coverage.
                        *pixel = [255, 255, 255, (coverage * (2.0 - coverage) * 255.0) as u8];
                    }
                });
            });
            let (corner, size_px) =
                (Vec3::new(bounds.min.x, bounds.min.y, 0.0), Vec2::new(bounds.width(), bounds.height()));
            Some((letter, Glyph { corner, size_px, atlas_px: start.as_vec2(), colour: [0; 4] }))
        };
        let glyphs = (' '..='~').chain('¡'..='ÿ').filter_map(&mut rasterise).collect();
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
