//! The renderer's picture as a texture of the window.

use std::sync::{Arc, OnceLock};

use eframe::egui_wgpu::RenderState;
use egui::TextureId;
use glam::{UVec2, Vec2};

use crate::asset::Scene;
use crate::bytes::Result;
use crate::render::{Gpu, Highlight, Renderer, Stage, View};
use crate::ui::task::Task;

pub struct Screen {
    pub stage: Arc<Stage>,
    pub gpu: Arc<Gpu>,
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
    /// Measures and uploads the scene in the background.
    pub fn load(ctx: &egui::Context, window: &RenderState, scene: Scene) -> Task<Self> {
        type Shared = Arc<OnceLock<Result<Arc<Gpu>>>>;
        let shared = ctx.data_mut(|data| data.get_temp_mut_or_default::<Shared>(egui::Id::NULL).clone());
        let window = window.clone();
        Task::spawn(ctx, move |progress| {
            let gpu = shared.get_or_init(|| Gpu::new(window.device.clone(), window.queue.clone())).clone()?;
            let stage = Arc::new(Stage::new(scene));
            progress.check()?;
            Ok(Self { renderer: Renderer::new(gpu.clone(), stage.clone())?, stage, gpu, window, drawn: None })
        })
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
