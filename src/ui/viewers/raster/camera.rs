//! Zoom and pan, and where they put a canvas on screen.

use egui::emath::GuiRounding;
use egui::{Color32, Painter, Pos2, Rect, Response, Ui, pos2};
use glam::{IVec2, UVec2, Vec2};

use crate::asset::Area;

/// Screen pixels for each pixel of the picture. From 1 up they are whole, so that pixels stay crisp.
const ZOOMS: [f32; 22] = [
    0.031_25, 0.0625, 0.125, 0.25, 0.375, 0.5, 0.75, 1., 2., 3., 4., 5., 6., 8., 10., 12., 16., 24., 32.,
    48., 64., 128.,
];
const SCROLL_PER_ZOOM: f32 = 40.0;

#[derive(Clone, Copy, Default)]
pub struct Camera {
    /// `None` keeps the picture fitted to the pane.
    pub chosen: Option<(f32, Vec2)>,
    /// The zoom and centre of the last frame drawn.
    shown: (f32, Vec2),
    scrolled: f32,
    /// The frames on show, and the area that was fitted for them. An edited hotspot must not move the picture.
    pub fitted: Option<(Area, Area)>,
    /// What the next frame drawn closes in on.
    framing: Option<Area>,
    /// The part of the window that it last drew to.
    pub area: Option<Rect>,
}

impl Camera {
    pub fn fit(&mut self) {
        (self.chosen, self.fitted) = (None, None);
    }

    pub fn frame(&mut self, area: Option<Area>) {
        self.framing = area;
    }

    pub fn zoom_ui(&mut self, ui: &mut Ui) {
        let (zoom, centre) = self.shown;
        let button = egui::Button::new(format!("{:.0}%", zoom * 100.0))
            .frame_when_inactive(false)
            .min_size(egui::vec2(48.0, 20.0));
        if ui
            .add(button)
            .accessible_name("Actual size")
            .on_hover_text("Zoom. Click for actual size.")
            .clicked()
        {
            self.chosen = Some((1.0, centre));
        }
    }

    pub fn place(
        &mut self,
        ui: &Ui,
        response: &Response,
        content: Area,
        is_flipped: bool,
        may_pan: bool,
    ) -> Placement {
        let (view, density) = (response.rect, ui.pixels_per_point());
        let room = Vec2::new(view.width() - 20.0, view.height() - 20.0).max(Vec2::ONE) * density;
        let fitted = |area: Area, share: f32| {
            let fit = (room * share / area.size.as_vec2().max(Vec2::ONE)).min_element().min(32.0 * density);
            (if fit >= 1.0 { fit.floor() } else { fit }, area.at.as_vec2() + area.size.as_vec2() / 2.0)
        };
        self.chosen = self.framing.take().map(|area| fitted(area, 0.7)).or(self.chosen);
        self.area = Some(view);
        let (mut zoom, mut centre) = self.chosen.unwrap_or_else(|| fitted(content, 1.0));
        let direction = Vec2::new(1.0, if is_flipped { -1.0 } else { 1.0 });
        let in_pixels =
            |points: egui::Vec2, zoom: f32| Vec2::new(points.x, points.y) * direction * density / zoom;

        if response.dragged() && may_pan {
            centre -= in_pixels(response.drag_delta(), zoom);
            self.chosen = Some((zoom, centre));
        }
        if let Some(pointer) = response.hover_pos() {
            self.scrolled +=
                ui.input(|input| input.smooth_scroll_delta().y + input.zoom_delta().ln() * 200.0);
            while self.scrolled.abs() >= SCROLL_PER_ZOOM * 0.75 {
                let next = match self.scrolled > 0.0 {
                    true => ZOOMS.into_iter().find(|next| *next > zoom),
                    false => ZOOMS.into_iter().rfind(|next| *next < zoom),
                };
                self.scrolled -= SCROLL_PER_ZOOM.copysign(self.scrolled);
                let (offset, next) = (pointer - view.center(), next.unwrap_or(zoom));
                centre += in_pixels(offset, zoom) - in_pixels(offset, next);
                zoom = next;
                self.chosen = Some((zoom, centre));
            }
        }
        if std::mem::replace(&mut self.shown, (zoom, centre)).0 != zoom {
            ui.ctx().request_repaint();
        }
        let scale = direction * zoom / density;
        let origin = view.center() - egui::Vec2::from((centre * scale).to_array());
        Placement { origin: origin.round_to_pixels(density), scale }
    }
}

/// Where a canvas lies on screen.
#[derive(Clone, Copy)]
pub struct Placement {
    pub origin: Pos2,
    /// Points for each pixel. Negative downwards when the picture is flipped.
    pub scale: Vec2,
}

impl Placement {
    pub fn position(&self, corner: IVec2) -> Pos2 {
        self.point(corner.as_vec2())
    }

    pub fn point(&self, on_canvas: Vec2) -> Pos2 {
        self.origin + egui::Vec2::from((on_canvas * self.scale).to_array())
    }

    pub fn in_pixels(&self, points: egui::Vec2) -> Vec2 {
        Vec2::new(points.x, points.y) / self.scale
    }

    pub fn rect(&self, area: Area) -> Rect {
        Rect::from_two_pos(self.position(area.at), self.position(area.end()))
    }

    pub fn pixel(&self, position: Pos2) -> IVec2 {
        self.in_pixels(position - self.origin).floor().as_ivec2()
    }

    pub fn paint_texture(&self, painter: &Painter, texture: &egui::TextureHandle, at: IVec2, opacity: f32) {
        let [width, height] = texture.size().map(|side| side as u32);
        let (top, bottom) = if self.scale.y < 0.0 { (1.0, 0.0) } else { (0.0, 1.0) };
        let (rect, uv) = (
            self.rect(Area { at, size: UVec2::new(width, height) }),
            Rect::from_min_max(pos2(0.0, top), pos2(1.0, bottom)),
        );
        painter.image(texture.id(), rect, uv, Color32::WHITE.gamma_multiply(opacity));
    }
}
