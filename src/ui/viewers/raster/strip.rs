//! The frames side by side, under the picture.

use egui::{Align2, Rect, ScrollArea, Sense, StrokeKind, Ui, Vec2, vec2};

use super::RasterViewer;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets;

const CELL: f32 = 48.0;

impl RasterViewer {
    pub(super) fn strip_ui(&mut self, ui: &mut Ui) {
        let (count, colours) = (self.raster.frames.len(), theme::colours(ui));
        ui.style_mut().always_scroll_the_only_direction = true;
        ScrollArea::horizontal().auto_shrink([false, true]).show_viewport(ui, |ui, viewport| {
            let whole = ui.allocate_space(vec2(count as f32 * CELL + 8.0, CELL + 4.0)).1;
            let cell = |index: usize| {
                Rect::from_min_size(whole.min + vec2(index as f32 * CELL + 4.0, 0.0), Vec2::splat(CELL))
                    .shrink(2.0)
            };
            if self.strip_followed.replace(self.player.frame) != self.strip_followed {
                ui.scroll_to_rect_animation(
                    cell(self.player.frame).expand(CELL),
                    None,
                    egui::style::ScrollAnimation::none(),
                );
            }
            let playing = self.player.frames(&self.raster);
            for index in
                (viewport.left() / CELL) as usize..((viewport.right() / CELL) as usize + 1).min(count)
            {
                let (rect, is_current) = (cell(index), index == self.player.frame);
                let response = ui
                    .interact(rect, ui.scope_id().with(index), Sense::CLICK)
                    .accessible_name(format!("Frame {index}"));
                let fill = if playing.contains(&index) { colours.control } else { colours.well };
                let outline = if is_current {
                    (2.0, colours.accent)
                } else {
                    (f32::from(response.hovered()), colours.weak)
                };
                ui.painter().rect(rect, 3.0, fill, outline, StrokeKind::Inside);
                self.paint_small(ui, index, rect.shrink(3.0));
                ui.painter().text(
                    rect.left_top() + vec2(3.0, 1.0),
                    Align2::LEFT_TOP,
                    index,
                    egui::FontId::proportional(9.5),
                    colours.weak,
                );
                if response.clicked() {
                    self.player.stop();
                    self.set_frame(index);
                }
            }
        });
    }

    fn paint_small(&mut self, ui: &Ui, index: usize, room: Rect) {
        let (canvas, area) = (self.raster.canvas.as_vec2(), self.raster.frames[index].area);
        let scale = room.width() / canvas.max_element().max(1.0);
        let corner = room.center() + Vec2::from(((area.at.as_vec2() - canvas / 2.0) * scale).to_array());
        match self.frames.get(index) {
            Some(Ok(Some(loaded))) => {
                let rect = Rect::from_min_size(corner, loaded.texture.size_vec2() * scale);
                widgets::paint_texture(&ui.painter_at(room), loaded.texture.id(), rect);
            }
            Some(Err(_)) => {
                widgets::paint_icon(ui.painter(), room.center(), Icon::CircleX, theme::colours(ui).error);
            }
            Some(Ok(None)) | None => {}
        }
    }
}
