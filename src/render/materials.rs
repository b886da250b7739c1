//! Materials and their textures on the device.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Weak};

use glam::{UVec2, Vec2, Vec3, Vec4};

use super::Gpu;
use crate::asset::scene::{Blend, Combiner, Filter, Material, Operand, Texture, Wrap, looped};
use crate::asset::{Picture, Rgba};
use crate::bytes::Result;

/// How much of their distance decals and tints are brought forward.
const DECAL_NUDGE: f32 = 2e-4;
const TINT_NUDGE: f32 = 2e-3;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Uniform {
    colour: Vec4,
    emission: Vec3,
    nudge: f32,
    false_colour: Vec3,
    is_cut_out: u32,
    uv: [[Vec4; 2]; 3],
    combiner: [[[u32; 4]; 2]; 2],
    constants: [Vec4; 2],
    reflection_lookup: u32,
    padding: [u32; 3],
}

/// How texels are averaged for a smaller level.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Averaging {
    /// For opaque surfaces, whose texels all show whatever their alpha.
    Even,
    /// So that the colour of transparent texels does not bleed into leaves and fences.
    ByAlpha,
}

/// Makes bind groups for materials, uploading each picture once.
#[derive(Clone, Default)]
pub struct Binder {
    /// By the picture's address, which the weak reference keeps from being used again.
    textures: HashMap<(usize, Averaging), (Weak<Picture>, wgpu::TextureView)>,
    white: Option<wgpu::TextureView>,
    samplers: HashMap<([Wrap; 2], Filter), wgpu::Sampler>,
    pub warnings: BTreeSet<String>,
}

impl Binder {
    /// `number` chooses the colour that stands for the material.
    pub fn bind(
        &mut self,
        gpu: &Gpu,
        material: &Material,
        number: usize,
        seconds: f32,
    ) -> Result<wgpu::BindGroup> {
        let uniform = Uniform {
            colour: material.colour,
            emission: material.emission,
            nudge: if material.is_decal { DECAL_NUDGE } else { 0.0 },
            false_colour: false_colour(number),
            is_cut_out: (material.blend == Blend::CutOut).into(),
            uv: slots(material).map(|slot| slot.map_or([Vec4::ZERO; 2], |texture| uv_rows(texture, seconds))),
            combiner: material.combiner.as_ref().map(operands).unwrap_or_default(),
            constants: material
                .combiner
                .as_ref()
                .map(|it| [it.primitive, it.environment])
                .unwrap_or_default(),
            reflection_lookup: material.reflection_lookup as u32,
            padding: [0; 3],
        };
        self.bind_slots(gpu, uniform, material)
    }

    pub fn bind_tint(&mut self, gpu: &Gpu, colour: Rgba) -> Result<wgpu::BindGroup> {
        let uniform =
            Uniform { colour: unit_colour(colour), nudge: TINT_NUDGE, ..bytemuck::Zeroable::zeroed() };
        self.bind_slots(gpu, uniform, &Material::default())
    }

    /// Drops the pictures that an animation made and has moved on from.
    pub fn forget_unused(&mut self) {
        self.textures.retain(|_, (picture, _)| picture.strong_count() > 0);
    }

    fn bind_slots(&mut self, gpu: &Gpu, uniform: Uniform, material: &Material) -> Result<wgpu::BindGroup> {
        let buffer = gpu.buffer(wgpu::BufferUsages::UNIFORM, &[uniform])?;
        let slots = slots(material).map(|slot| {
            let key = slot.map_or(([Wrap::Repeat; 2], Filter::Linear), |it| (it.wrap, it.filter));
            let sampler = self.samplers.entry(key).or_insert_with(|| sampler(gpu, key)).clone();
            (self.view(gpu, slot.map(|texture| &texture.picture), material), sampler)
        });
        let textures = slots.iter().flat_map(|(view, sampler)| {
            [wgpu::BindingResource::TextureView(view), wgpu::BindingResource::Sampler(sampler)]
        });
        Ok(gpu.bind(&gpu.pipelines.material_layout, [buffer.as_entire_binding()].into_iter().chain(textures)))
    }

    fn view(&mut self, gpu: &Gpu, picture: Option<&Arc<Picture>>, material: &Material) -> wgpu::TextureView {
        let is_whole = |it: &&Arc<Picture>| {
            !it.pixels.is_empty() && it.pixels.len() as u64 == u64::from(it.size.x) * u64::from(it.size.y)
        };
        let Some(picture) = picture.filter(is_whole) else {
            return self.white.get_or_insert_with(|| gpu.texture(UVec2::ONE, 1, &[[0xFF; 4]])).clone();
        };
        let (name, is_opaque) = (&material.name, material.blend == Blend::Opaque);
        let averaging = if is_opaque { Averaging::Even } else { Averaging::ByAlpha };
        let upload = || {
            let mut levels = mip_levels(picture, averaging);
            levels.retain(|(size, _)| size.max_element() <= gpu.largest_side());
            let (stored, size) = (picture.size, levels[0].0);
            if size != stored {
                self.warnings.insert(format!(
                    "A {}×{} texture of {name} is larger than this adapter allows, and is drawn at {}×{}",
                    stored.x, stored.y, size.x, size.y
                ));
            }
            let pixels: Vec<&[Rgba]> = levels.iter().map(|(_, pixels)| &**pixels).collect();
            (Arc::downgrade(picture), gpu.texture(size, levels.len() as u32, &pixels.concat()))
        };
        self.textures.entry((Arc::as_ptr(picture).addr(), averaging)).or_insert_with(upload).1.clone()
    }
}

/// The material as it is at a time.
pub fn at_time(material: &Material, seconds: f32) -> Cow<'_, Material> {
    match &material.animation {
        Some(animation) => Cow::Owned((animation.at)(looped(seconds, animation.seconds))),
        None => Cow::Borrowed(material),
    }
}

fn slots(material: &Material) -> [Option<&Texture>; 3] {
    [material.textures.first(), material.textures.get(1), material.reflection.as_ref()]
}

/// As the shader numbers them.
fn operands(combiner: &Combiner) -> [[[u32; 4]; 2]; 2] {
    const ALPHA_BIT: u32 = 8;
    let number = |operand: Operand| match operand {
        Operand::Colour(input) => input as u32,
        Operand::Alpha(input) => input as u32 | ALPHA_BIT,
    };
    combiner.cycles.map(|cycle| [cycle.colour.map(number), cycle.alpha.map(number)])
}

pub fn unit_colour(colour: Rgba) -> Vec4 {
    Vec4::from(colour.map(f32::from)) / 255.0
}

/// Steps round the hues by the golden ratio, so that neighbours differ.
fn false_colour(number: usize) -> Vec3 {
    let hue = (number as f32 * 0.618_034 + 0.55).fract();
    let waves =
        Vec3::new(0.0, 1.0 / 3.0, 2.0 / 3.0).map(|phase| ((hue - phase) * std::f32::consts::TAU).cos());
    0.6 + waves * [0.34, 0.22][number / 5 % 2]
}

fn uv_rows(texture: &Texture, seconds: f32) -> [Vec4; 2] {
    // Two repeats bring even a mirrored texture back to where it was.
    let offset = texture.uv_matrix.translation + texture.scroll * seconds % Vec2::splat(2.0);
    let rows = texture.uv_matrix.matrix2.transpose();
    [rows.x_axis.extend(offset.x).extend(1.0), rows.y_axis.extend(offset.y).extend(1.0)]
}

fn sampler(gpu: &Gpu, (wrap, filter): ([Wrap; 2], Filter)) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let is_software = gpu.device.adapter_info().device_type == wgpu::DeviceType::Cpu;
    let mode = if filter == Filter::Point { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: mode,
        min_filter: mode,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        anisotropy_clamp: if is_software || filter == Filter::Point { 1 } else { 16 },
        ..Default::default()
    })
}

/// The picture, halved again and again down to one pixel.
fn mip_levels(picture: &Picture, averaging: Averaging) -> Vec<(UVec2, Cow<'_, [Rgba]>)> {
    let halved = |(size, pixels): &(UVec2, Cow<[Rgba]>)| {
        let half = (*size / 2).max(UVec2::ONE);
        let at = |x: u32, y: u32| pixels[(y.min(size.y - 1) * size.x + x.min(size.x - 1)) as usize];
        let corners = (0..half.y).flat_map(|y| (0..half.x).map(move |x| (x * 2, y * 2)));
        let mixed =
            corners.map(|(x, y)| mean([at(x, y), at(x + 1, y), at(x, y + 1), at(x + 1, y + 1)], averaging));
        (*size != UVec2::ONE).then(|| (half, mixed.collect()))
    };
    std::iter::successors(Some((picture.size, Cow::from(picture.pixels.as_slice()))), halved).collect()
}

fn mean(texels: [Rgba; 4], averaging: Averaging) -> Rgba {
    let (mut sums, mut weights, mut alphas) = ([0; 3], 0, 0);
    for [red, green, blue, alpha] in texels {
        let weight = if averaging == Averaging::ByAlpha { alpha as u32 + 1 } else { 1 };
        sums =
            [sums[0] + red as u32 * weight, sums[1] + green as u32 * weight, sums[2] + blue as u32 * weight];
        weights += weight;
        alphas += alpha as u32;
    }
    let channel = |sum: u32| ((sum + weights / 2) / weights) as u8;
    [channel(sums[0]), channel(sums[1]), channel(sums[2]), ((alphas + 2) / 4) as u8]
}
