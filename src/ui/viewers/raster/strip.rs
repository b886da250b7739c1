//! The frames side by side, under the picture.

use egui::{Align2, Rect, Sense, StrokeKind, Ui, UiBuilder, Vec2, vec2};

use super::RasterViewer;
use crate::ui::theme::{self, Icon};
use crate::ui::viewers::axis::{SCROLLBAR_HEIGHT, scrollbar_ui};
use crate::ui::widgets;

const CELL: f32 = 48.0;

#[derive(Default)]
pub struct Strip {
    /// How many frames are scrolled out of sight.
    start: f64,
    /// The frame that it was last scrolled to.
    followed: Option<usize>,
}

impl RasterViewer {
    pub(super) fn strip_ui(&mut self, ui: &mut Ui) {
        let whole = ui.allocate_space(vec2(ui.available_width(), CELL + SCROLLBAR_HEIGHT)).1;
        let (row, track) = whole.shrink2(vec2(4.0, 0.0)).split_top_bottom_at_y(whole.top() + CELL);
        let (count, len) = (self.raster.frames.len(), f64::from(row.width() / CELL));
        let Strip { start, followed } = &mut self.strip;
        if followed.replace(self.player.frame) != *followed {
            let frame = self.player.frame as f64;
            *start = start.max(frame + 2.0 - len).min(frame - 1.0);
        }
        if ui.rect_contains_pointer(whole) {
            let scroll = ui.input(|input| input.smooth_scroll_delta());
            *start -= f64::from((scroll.x + scroll.y) / CELL);
        }
        *start = scrollbar_ui(ui, track, *start, len, count as f64);

        let (start, mut ui) = (*start, ui.new_child(UiBuilder::new().max_rect(row)));
        ui.shrink_clip_rect(row);
        for index in start as usize..((start + len).ceil() as usize).min(count) {
            let left = ((index as f64 - start) as f32 * CELL).round();
            self.cell_ui(
                &ui,
                index,
                Rect::from_min_size(row.min + vec2(left, 0.0), Vec2::splat(CELL)).shrink(2.0),
            );
        }
    }

    fn cell_ui(&mut self, ui: &Ui, index: usize, rect: Rect) {
        let (colours, name) = (theme::colours(ui), format!("Frame {index}"));
        let response = ui.interact(rect, ui.scope_id().with(index), Sense::CLICK);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &name));
        let response =
            response.on_hover_text(format!("{name}  {}", self.raster.frames[index].label).trim_end());
        let plays = self.player.frames(&self.raster).contains(&index);
        let outline = match index == self.player.frame {
            true => (2.0, colours.accent),
            false => (f32::from(response.hovered()), colours.weak),
        };
        let fill = if plays { colours.control } else { colours.well };
        ui.painter().rect(rect, 3.0, fill, outline, StrokeKind::Inside);
        self.paint_small(ui, index, rect.shrink(3.0));
        let (corner, font) = (rect.left_top() + vec2(3.0, 1.0), egui::FontId::proportional(9.5));
        ui.painter().text(corner, Align2::LEFT_TOP, index, font, colours.weak);
        if response.clicked() {
            self.player.stop();
            self.set_frame(index);
        }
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
