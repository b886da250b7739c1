//! Draws shots of one scene to a texture.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};
use wgpu::{BufferUsages, TextureUsages};

use super::gpu::texture_descriptor;
use super::guides::Guides;
use super::letters::Letters;
use super::materials::unit_colour;
use super::passes::{Draw, Paint, Passes};
use super::pipelines::{COLOUR_FORMAT, DEPTH_FORMAT, SAMPLES, Technique};
use super::upload::Upload;
use super::view::Visibility;
use super::wires::Strokes;
use super::{Aid, Gpu, Highlight, PreparedScene, Shot, View};
use crate::asset::{Picture, Rgba};
use crate::bytes::{Error, Result, limits};

pub struct Renderer {
    gpu: Arc<Gpu>,
    prepared: Arc<PreparedScene>,
    pub(super) upload: Upload,
    target: Option<Target>,
    wires: Option<(WiresKey, Quads)>,
    letters: Option<Letters>,
    tints: HashMap<Rgba, wgpu::BindGroup>,
}

/// What a renderer has on the device.
pub struct Uploaded(Upload);

struct Target {
    size: UVec2,
    samples: wgpu::TextureView,
    depth: wgpu::TextureView,
    resolved: wgpu::TextureView,
}

/// What the strokes of paths and markers depend on.
#[derive(PartialEq)]
struct WiresKey {
    visibility: Visibility,
    has_points: bool,
    seconds: Option<f32>,
}

/// Strokes or glyphs on the device.
#[derive(Clone)]
struct Quads {
    buffer: wgpu::Buffer,
    count: u32,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct FrameUniform {
    clip_from_world: Mat4,
    view_from_world: Mat4,
    eye: Vec3,
    px_per_point: f32,
    paper: Vec3,
    shading: u32,
    size_px: Vec2,
    parallel_depth: f32,
    sea_radius: f32,
    fog_colour: Vec4,
    fog_depths: [f32; 2],
    padding: [u32; 2],
}

/// Everything on the device that one picture is drawn from.
struct Frame {
    passes: Passes,
    in_world: wgpu::BindGroup,
    in_pixels: wgpu::BindGroup,
    instances: wgpu::Buffer,
    edges: Option<wgpu::Buffer>,
    grid: Quads,
    wires: [Quads; 3],
    flat: Quads,
    glyphs: Quads,
}

impl Renderer {
    /// Uploads the scene. Drawing uploads no mesh or still texture again.
    pub fn new(gpu: Arc<Gpu>, prepared: Arc<PreparedScene>) -> Result<Self> {
        Self::after(None, gpu, prepared)
    }

    /// [`Renderer::new`] for a scene that may differ little from an `earlier` one, as it does after an edit.
    pub fn after(earlier: Option<&Uploaded>, gpu: Arc<Gpu>, prepared: Arc<PreparedScene>) -> Result<Self> {
        let upload = gpu.guarded(|| Upload::new(&gpu, &prepared, earlier.map(|it| &it.0)))??;
        Ok(Self { gpu, prepared, upload, target: None, wires: None, letters: None, tints: HashMap::new() })
    }

    pub fn uploaded(&self) -> Uploaded {
        Uploaded(self.upload.clone())
    }

    /// Takes over what does not depend on the scene.
    pub fn succeed(&mut self, earlier: &mut Self) {
        (self.target, self.letters, self.tints) =
            (earlier.target.take(), earlier.letters.take(), std::mem::take(&mut earlier.tints));
    }

    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.prepared.warnings.iter().chain(&self.upload.binder.warnings).map(String::as_str)
    }

    /// Makes the pipelines that a view needs. Unlike drawing, this submits nothing to the device's queue, so
    /// it is safe on any thread: a window cannot be resized while another thread submits.
    pub fn warm_up(&self, view: &View) -> Result<()> {
        let passes =
            Passes::of(&Shot::new(&self.prepared, view, Vec2::ONE), &self.upload, &Highlight::default());
        self.gpu.guarded(|| {
            passes.draws().for_each(|draw| drop(self.gpu.pipelines.get(&self.gpu.device, draw.technique)));
        })
    }

    pub fn photograph(&mut self, view: &View, size: UVec2) -> Result<Picture> {
        let drawn = self.draw(view, size, &Highlight::default())?;
        self.gpu.read(drawn.texture())
    }

    /// Gives the same texture for as long as the size stays the same.
    pub fn draw(&mut self, view: &View, size: UVec2, highlight: &Highlight) -> Result<wgpu::TextureView> {
        let (gpu, prepared) = (self.gpu.clone(), self.prepared.clone());
        limits::PICTURE_PIXELS.check(u64::from(size.x) * u64::from(size.y))?;
        if size.min_element() == 0 || size.max_element() > gpu.largest_side() {
            let most = gpu.largest_side();
            return Err(Error::usage(format!("this adapter draws pictures from 1 to {most} pixels a side")));
        }
        let shot = Shot::new(&prepared, view, size.as_vec2());
        let target = match self.target.take().filter(|target| target.size == size) {
            Some(target) => target,
            None => gpu.guarded(|| Target::new(&gpu, size))?,
        };
        gpu.guarded(|| self.prepare(&shot, highlight).map(|frame| self.submit(&shot, &target, &frame)))??;
        Ok(self.target.insert(target).resolved.clone())
    }

    fn prepare(&mut self, shot: &Shot, highlight: &Highlight) -> Result<Frame> {
        let gpu = self.gpu.clone();
        self.upload.set_time(&gpu, shot.view.seconds)?;
        let passes = Passes::of(shot, &self.upload, highlight);
        for draw in &passes.tints {
            if let Paint::Tint(colour) = draw.paint
                && let Entry::Vacant(slot) = self.tints.entry(colour)
            {
                slot.insert(self.upload.binder.bind_tint(&gpu, colour)?);
            }
        }
        let has_edges = passes.tints.iter().any(|draw| draw.technique == Technique::Edges);
        let guides = Guides::of(shot);
        let scale = shot.view.px_per_point;
        self.letters.take_if(|letters| letters.px_per_point != scale);
        let mut glyphs = Vec::new();
        for text in &guides.texts {
            glyphs.extend(self.letters.get_or_insert_with(|| Letters::new(&gpu, scale)).set(text));
        }
        let [in_world, in_pixels] = FrameUniform::of(shot).map(|uniform| -> Result<_> {
            let buffer = gpu.buffer(BufferUsages::UNIFORM, &[uniform])?;
            let resources = [buffer.as_entire_binding(), self.upload.lightings.as_entire_binding()];
            Ok(gpu.bind(&gpu.pipelines.frame_layout, resources))
        });
        Ok(Frame {
            in_world: in_world?,
            in_pixels: in_pixels?,
            instances: gpu.buffer(BufferUsages::VERTEX, &passes.instances)?,
            edges: has_edges.then(|| self.upload.edges(&gpu, shot.prepared)).transpose()?,
            grid: Quads::new(&gpu, &guides.grid.0)?,
            wires: [
                self.scene_wires(shot)?,
                Quads::new(&gpu, &Strokes::of_bounds(shot).0)?,
                Quads::new(&gpu, &Strokes::of_highlight(shot, highlight).0)?,
            ],
            flat: Quads::new(&gpu, &guides.flat.0)?,
            glyphs: Quads::new(&gpu, &glyphs)?,
            passes,
        })
    }

    fn scene_wires(&mut self, shot: &Shot) -> Result<Quads> {
        let view = shot.view;
        let key = WiresKey {
            visibility: view.visibility.clone(),
            has_points: view.draws(Aid::Points),
            seconds: (!shot.prepared.scene.motions.is_empty()).then_some(view.seconds),
        };
        let wires = match self.wires.take().filter(|(made_for, _)| *made_for == key) {
            Some((_, wires)) => wires,
            None => Quads::new(&self.gpu, &Strokes::of_scene(shot).0)?,
        };
        Ok(self.wires.insert((key, wires)).1.clone())
    }

    fn submit(&self, shot: &Shot, target: &Target, frame: &Frame) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = target.begin(&mut encoder, shot.paper());
        let Passes { backdrop, solid, decals, blended, tints, .. } = &frame.passes;
        pass.set_bind_group(0, &frame.in_world, &[]);
        self.draw_meshes(&mut pass, frame, backdrop.iter().chain(solid).chain(decals));
        self.draw_quads(&mut pass, Technique::Grid, &frame.grid);
        self.draw_meshes(&mut pass, frame, blended.iter().chain(tints));
        for wires in &frame.wires {
            self.draw_quads(&mut pass, Technique::HiddenStrokes, wires);
            self.draw_quads(&mut pass, Technique::Strokes, wires);
        }
        pass.set_bind_group(0, &frame.in_pixels, &[]);
        self.draw_quads(&mut pass, Technique::Grid, &frame.flat);
        if let Some(letters) = &self.letters {
            pass.set_bind_group(1, &letters.atlas, &[]);
            self.draw_quads(&mut pass, Technique::Glyphs, &frame.glyphs);
        }
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
    }

    fn draw_meshes<'a>(
        &self,
        pass: &mut wgpu::RenderPass,
        frame: &Frame,
        draws: impl Iterator<Item = &'a Draw>,
    ) {
        pass.set_vertex_buffer(0, self.upload.vertices.slice(..));
        pass.set_vertex_buffer(1, frame.instances.slice(..));
        let mut technique = None;
        for draw in draws {
            let (indices, per_triangle) = match (&frame.edges, draw.technique) {
                (Some(edges), Technique::Edges) => (edges, 6),
                _ => (&self.upload.triangles, 3),
            };
            if technique.replace(draw.technique) != Some(draw.technique) {
                pass.set_pipeline(&self.gpu.pipelines.get(&self.gpu.device, draw.technique));
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            }
            let paint = match draw.paint {
                Paint::Material(number) => Some(&self.upload.materials[number].bound),
                Paint::Tint(colour) => self.tints.get(&colour),
            };
            pass.set_bind_group(1, paint, &[]);
            let indices = draw.triangles.start * per_triangle..draw.triangles.end * per_triangle;
            pass.draw_indexed(indices, 0, draw.instances.clone());
        }
    }

    fn draw_quads(&self, pass: &mut wgpu::RenderPass, technique: Technique, quads: &Quads) {
        if quads.count > 0 {
            pass.set_pipeline(&self.gpu.pipelines.get(&self.gpu.device, technique));
            pass.set_vertex_buffer(0, quads.buffer.slice(..));
            pass.draw(0..4, 0..quads.count);
        }
    }
}

impl Quads {
    fn new<T: bytemuck::Pod>(gpu: &Gpu, items: &[T]) -> Result<Self> {
        Ok(Self { buffer: gpu.buffer(BufferUsages::VERTEX, items)?, count: items.len() as u32 })
    }
}

impl FrameUniform {
    /// For positions in the scene, and for positions in pixels.
    fn of(shot: &Shot) -> [Self; 2] {
        let camera = &shot.view.camera;
        let (fog, height) = (shot.fog(), camera.eye.dot(shot.prepared.scene.up.axis()));
        let in_world = Self {
            clip_from_world: shot.clip_from_world,
            view_from_world: shot.view_from_world,
            eye: camera.eye,
            sea_radius: fog.map_or(1.0, |fog| fog.sea_radius),
            fog_colour: fog.map_or(Vec4::ZERO, |fog| shot.colour_of(fog).extend(1.0)),
            fog_depths: fog.map_or([1.0, 2.0], |fog| fog.depths_from(height)),
            padding: [0; 2],
            size_px: shot.size_px,
            px_per_point: shot.view.px_per_point,
            shading: shot.view.shading as u32,
            paper: unit_colour(shot.paper()).truncate(),
            parallel_depth: if camera.is_orthographic { camera.distance() / (2.0 * shot.reach) } else { 0.0 },
        };
        let clip_from_pixel = Mat4::from_translation(Vec3::new(-1.0, 1.0, 0.0))
            * Mat4::from_scale((Vec2::new(2.0, -2.0) / shot.size_px).extend(1.0));
        [in_world, Self { clip_from_world: clip_from_pixel, parallel_depth: 0.0, ..in_world }]
    }
}

impl Target {
    fn new(gpu: &Gpu, size: UVec2) -> Self {
        let attachment = |format, sample_count, usage| {
            let descriptor = texture_descriptor(size, format, TextureUsages::RENDER_ATTACHMENT | usage);
            gpu.device
                .create_texture(&wgpu::TextureDescriptor { sample_count, ..descriptor })
                .create_view(&Default::default())
        };
        Self {
            size,
            samples: attachment(COLOUR_FORMAT, SAMPLES, TextureUsages::empty()),
            depth: attachment(DEPTH_FORMAT, SAMPLES, TextureUsages::empty()),
            resolved: attachment(COLOUR_FORMAT, 1, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC),
        }
    }

    fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder, paper: Rgba) -> wgpu::RenderPass<'a> {
        let [r, g, b, _] = paper.map(|channel| f64::from(channel) / 255.0);
        let store = wgpu::StoreOp::Discard;
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.samples,
                depth_slice: None,
                resolve_target: Some(&self.resolved),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }), store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}
