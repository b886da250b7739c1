//! The renderer's picture as a texture of the window.

use std::sync::{Arc, OnceLock};

use eframe::egui_wgpu::RenderState;
use egui::TextureId;
use glam::{UVec2, Vec2};

use crate::bytes::Result;
use crate::render::{Gpu, Highlight, PreparedScene, Renderer, Uploaded, View};

/// Shaders and pipelines are made once for each window.
#[derive(Clone, Default)]
pub struct SharedGpu(pub Arc<OnceLock<Result<Arc<Gpu>>>>);

impl SharedGpu {
    pub fn of(ctx: &egui::Context) -> Self {
        ctx.data_mut(|data| data.get_temp_mut_or_default::<Self>(egui::Id::NULL).clone())
    }

    pub fn get(&self, window: &RenderState) -> Result<Arc<Gpu>> {
        self.0.get_or_init(|| Gpu::new(window.device.clone(), window.queue.clone())).clone()
    }
}

/// Ends the context's hold on the graphics device when the window ends.
///
/// Other threads keep the context a little longer. If one of them were the last to hold the device, it would
/// unload the driver while the process exits, which crashes.
pub struct GpuRelease(pub egui::Context);

impl Drop for GpuRelease {
    fn drop(&mut self) {
        self.0.data_mut(|data| data.remove::<SharedGpu>(egui::Id::NULL));
    }
}

pub struct Screen {
    pub prepared: Arc<PreparedScene>,
    pub renderer: Renderer,
    window: RenderState,
    drawn: Option<Drawn>,
}

struct Drawn {
    view: View,
    highlight: Highlight,
    size: UVec2,
    texture: TextureId,
}

impl Screen {
    /// Uploads the scene, and makes the pipelines that `view` needs.
    pub fn new(
        gpu: Arc<Gpu>,
        window: RenderState,
        prepared: Arc<PreparedScene>,
        view: &View,
        earlier: Option<&Uploaded>,
    ) -> Result<Self> {
        let renderer = Renderer::after(earlier, gpu, prepared.clone())?;
        renderer.warm_up(view)?;
        Ok(Self { renderer, prepared, window, drawn: None })
    }

    /// Draws only if something has changed.
    pub fn show(&mut self, view: &View, highlight: &Highlight, size: UVec2) -> Result<TextureId> {
        let before = self.drawn.as_ref().filter(|drawn| drawn.size == size);
        if let Some(drawn) = before.filter(|drawn| drawn.view == *view && drawn.highlight == *highlight) {
            return Ok(drawn.texture);
        }
        let picture = self.renderer.draw(view, size, highlight)?;
        let texture = match before {
            Some(drawn) => drawn.texture,
            None => {
                self.release();
                let mut painter = self.window.renderer.write();
                painter.register_native_texture(&self.window.device, &picture, wgpu::FilterMode::Nearest)
            }
        };
        self.drawn = Some(Drawn { view: view.clone(), highlight: highlight.clone(), size, texture });
        Ok(texture)
    }

    /// The size of the last picture.
    pub fn size(&self) -> Vec2 {
        self.drawn.as_ref().map_or(Vec2::ONE, |drawn| drawn.size.as_vec2())
    }

    fn release(&mut self) {
        if let Some(drawn) = self.drawn.take() {
            self.window.renderer.write().free_texture(&drawn.texture);
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.release();
    }
}
