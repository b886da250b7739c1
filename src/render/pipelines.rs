//! Shaders, and the pipelines made from them as they are first needed.

use std::collections::HashMap;

use parking_lot::Mutex;
use wgpu::{BlendFactor, CompareFunction, PrimitiveTopology, VertexStepMode, vertex_attr_array};

use crate::asset::scene::{Blend, Cull};

/// Not an sRGB format: colours blend as they are stored.
pub const COLOUR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub const SAMPLES: u32 = 4;

const VERTEX: &[wgpu::VertexAttribute] =
    &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Unorm8x4];
const INSTANCE: &[wgpu::VertexAttribute] = &vertex_attr_array![4 => Float32x3, 5 => Float32x3, 6 => Float32x3, 7 => Float32x3, 8 => Uint32, 9 => Uint32];
const STROKE: &[wgpu::VertexAttribute] =
    &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4, 3 => Float32, 4 => Uint32];
const GLYPH: &[wgpu::VertexAttribute] =
    &vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32x2, 3 => Unorm8x4];

/// One way of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Technique {
    Surface(Surface),
    /// Triangles in one translucent colour, over those that they coincide with.
    Tint,
    Edges,
    Strokes,
    /// Strokes, faintly, where something hides them.
    HiddenStrokes,
    /// Strokes that give way to surfaces in their own plane.
    Grid,
    Glyphs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Surface {
    pub blend: Blend,
    pub writes_depth: bool,
    pub cull: Cull,
    pub is_decal: bool,
    pub is_backdrop: bool,
    /// Has a second texture or a reflection.
    pub is_layered: bool,
    /// Has a combiner. Which one is data, so it needs no pipeline of its own.
    pub is_combined: bool,
    pub is_lit: bool,
}

pub struct Pipelines {
    pub frame_layout: wgpu::BindGroupLayout,
    pub material_layout: wgpu::BindGroupLayout,
    pub atlas_layout: wgpu::BindGroupLayout,
    surface_shader: wgpu::ShaderModule,
    stroke_shader: wgpu::ShaderModule,
    glyph_shader: wgpu::ShaderModule,
    made: Mutex<HashMap<Technique, wgpu::RenderPipeline>>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let shader = |label, source: &str| {
            let source =
                wgpu::ShaderSource::Wgsl([include_str!("../../shaders/frame.wgsl"), source].concat().into());
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
        };
        let layout = |types: &[wgpu::BindingType]| {
            let entry = |(binding, &ty)| {
                let is_uniform =
                    matches!(ty, wgpu::BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, .. });
                let visibility = if is_uniform {
                    wgpu::ShaderStages::VERTEX_FRAGMENT
                } else {
                    wgpu::ShaderStages::FRAGMENT
                };
                wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
            };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let buffer = |ty| wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let uniform = buffer(wgpu::BufferBindingType::Uniform);
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        Self {
            frame_layout: layout(&[uniform, buffer(wgpu::BufferBindingType::Storage { read_only: true })]),
            material_layout: layout(&[uniform, texture, sampler, texture, sampler, texture, sampler]),
            atlas_layout: layout(&[texture]),
            surface_shader: shader("surface", include_str!("../../shaders/surface.wgsl")),
            stroke_shader: shader("stroke", include_str!("../../shaders/stroke.wgsl")),
            glyph_shader: shader("glyph", include_str!("../../shaders/glyph.wgsl")),
            made: Mutex::default(),
        }
    }

    pub fn get(&self, device: &wgpu::Device, technique: Technique) -> wgpu::RenderPipeline {
        self.made.lock().entry(technique).or_insert_with(|| self.make(device, technique)).clone()
    }

    fn make(&self, device: &wgpu::Device, technique: Technique) -> wgpu::RenderPipeline {
        let (module, second_layout, buffers) = match technique {
            Technique::Surface(_) | Technique::Tint | Technique::Edges => {
                let buffers =
                    vec![packed(VertexStepMode::Vertex, VERTEX), packed(VertexStepMode::Instance, INSTANCE)];
                (&self.surface_shader, Some(&self.material_layout), buffers)
            }
            Technique::Strokes | Technique::HiddenStrokes | Technique::Grid => {
                (&self.stroke_shader, None, vec![packed(VertexStepMode::Instance, STROKE)])
            }
            Technique::Glyphs => {
                (&self.glyph_shader, Some(&self.atlas_layout), vec![packed(VertexStepMode::Instance, GLYPH)])
            }
        };
        let layouts: Vec<_> = [&self.frame_layout].into_iter().chain(second_layout).map(Some).collect();
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &layouts,
            ..Default::default()
        });
        let constants = technique.constants();
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let is_tint = matches!(technique, Technique::Tint | Technique::Edges);
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&format!("{technique:?}")),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("place"),
                compilation_options: options.clone(),
                buffers: &buffers,
            },
            primitive: technique.primitive(),
            depth_stencil: Some(technique.depth()),
            multisample: wgpu::MultisampleState {
                count: SAMPLES,
                mask: !0,
                alpha_to_coverage_enabled: technique.blend() == Blend::CutOut,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(if is_tint { "tint" } else { "shade" }),
                compilation_options: options,
                targets: &[Some(technique.target())],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

impl Technique {
    fn blend(self) -> Blend {
        if let Self::Surface(surface) = self { surface.blend } else { Blend::Alpha }
    }

    fn constants(self) -> Vec<(&'static str, f64)> {
        let surface = |switches: [bool; 4]| {
            ["IS_LAYERED", "IS_COMBINED", "IS_LIT", "IS_BACKDROP"]
                .into_iter()
                .zip(switches.map(f64::from))
                .collect()
        };
        let stroke = |opacity, nudge| vec![("OPACITY", opacity), ("NUDGE", nudge)];
        match self {
            Self::Surface(it) => surface([it.is_layered, it.is_combined, it.is_lit, it.is_backdrop]),
            Self::Tint | Self::Edges => surface([false; 4]),
            Self::Strokes => stroke(1.0, 0.01),
            Self::HiddenStrokes => stroke(0.22, 0.01),
            Self::Grid => stroke(1.0, -0.01),
            Self::Glyphs => Vec::new(),
        }
    }

    fn primitive(self) -> wgpu::PrimitiveState {
        let (topology, cull) = match self {
            Self::Surface(surface) => (PrimitiveTopology::TriangleList, surface.cull),
            Self::Tint => (PrimitiveTopology::TriangleList, Cull::None),
            Self::Edges => (PrimitiveTopology::LineList, Cull::None),
            _ => (PrimitiveTopology::TriangleStrip, Cull::None),
        };
        let cull_mode = match cull {
            Cull::None => None,
            Cull::Back => Some(wgpu::Face::Back),
            Cull::Front => Some(wgpu::Face::Front),
        };
        wgpu::PrimitiveState { topology, cull_mode, ..Default::default() }
    }

    /// Depth is reversed, so greater is nearer.
    fn depth(self) -> wgpu::DepthStencilState {
        let (writes, compare, slope_scale) = match self {
            Self::Surface(Surface { is_backdrop: true, .. }) => (false, CompareFunction::Always, 0.0),
            Self::Surface(Surface { is_decal: true, .. }) | Self::Tint => {
                (false, CompareFunction::GreaterEqual, 1.0)
            }
            Self::HiddenStrokes => (false, CompareFunction::Less, 0.0),
            Self::Surface(surface) => (surface.writes_depth, CompareFunction::GreaterEqual, 0.0),
            _ => (false, CompareFunction::GreaterEqual, 0.0),
        };
        wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(writes),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: wgpu::DepthBiasState { slope_scale, ..Default::default() },
        }
    }

    fn target(self) -> wgpu::ColorTargetState {
        let factors = match self.blend() {
            Blend::Opaque | Blend::CutOut => None,
            Blend::Alpha => Some((BlendFactor::SrcAlpha, BlendFactor::OneMinusSrcAlpha)),
            Blend::Glow => Some((BlendFactor::One, BlendFactor::OneMinusSrc)),
        };
        let blend = factors.map(|(src_factor, dst_factor)| wgpu::BlendState {
            color: wgpu::BlendComponent { src_factor, dst_factor, operation: wgpu::BlendOperation::Add },
            alpha: wgpu::BlendComponent::REPLACE,
        });
        // The picture stays opaque.
        wgpu::ColorTargetState { format: COLOUR_FORMAT, blend, write_mask: wgpu::ColorWrites::COLOR }
    }
}

fn packed(
    step_mode: VertexStepMode,
    attributes: &[wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'_>> {
    let array_stride = attributes.iter().map(|attribute| attribute.format.size()).sum();
    Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
}
