//! The picture itself: drawing and picking.

use egui::{
    Align2, Color32, Mesh, Painter, Pos2, Rect, Response, Sense, StrokeKind, TextureOptions, Ui, UiBuilder,
};
use glam::{IVec2, UVec2, Vec2};

use super::camera::Placement;
use super::overlays::Drawn;
use super::{Background, Look, Pixel, RasterViewer};
use crate::asset::Area;
use crate::bytes::Severity;
use crate::ui::context::Hover;
use crate::ui::task::Task;
use crate::ui::viewers::remark::remark_ui;
use crate::ui::viewers::tools::{recall_pick, remember_pick, surface};
use crate::ui::{Action, Cx, theme};

const SHEET_GAP: u32 = 4;

impl RasterViewer {
    pub(super) fn canvas_ui(&mut self, ui: &mut Ui, look: &Look, cx: &mut Cx) {
        if let Some(Ok(picked)) = Task::finish(&mut self.picking) {
            cx.actions.extend(picked.as_ref().map(|(_, origin)| Action::Pick(origin.clone())));
            picked.iter().for_each(|(pixel, origin)| remember_pick(ui.ctx(), origin, *pixel, cx));
        }
        let origin = cx.selection().and_then(|selection| selection.origin.as_ref());
        self.picked = origin.and_then(|origin| recall_pick(ui.ctx(), origin, cx));
        let (view, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        let response = surface(response, "Picture area");
        let (painter, colours) = (ui.painter_at(view), theme::colours(ui));
        let (canvas, current) = (Area::of_size(self.raster.canvas), self.player.frame);
        let mut overlays = self.overlays(current, ui, cx);
        overlays.retain(|overlay| !look.hidden_overlays.contains(overlay.name));
        let (cells, content) = self.cells(view);
        // A hotspot off the canvas is ordinary, so it is fitted too unless it is far away.
        let with_overlays =
            self.raster.pivot.map_or(content, |at| content.union(Area { at, size: UVec2::ONE }));
        let wanted = if with_overlays.size.cmple(content.size.saturating_mul(UVec2::splat(2))).all() {
            with_overlays
        } else {
            content
        };
        self.camera.fitted.take_if(|(frames, _)| *frames != content);
        let (_, content) = *self.camera.fitted.get_or_insert((content, wanted));
        // In its first frame a drag may yet turn out to be on a handle.
        let may_pan = self.drag.is_none() && !response.drag_started();
        let sheet = self.camera.place(ui, &response, content, look.is_flipped, may_pan);
        paint_around(
            &painter,
            view,
            if self.is_sheet { Rect::NOTHING } else { sheet.rect(canvas) },
            colours.well,
        );
        let mut of_current = None;

        self.frames.get_first(current);
        let (mut pointed, mut is_on_overlay) = (None, false);
        for (frame, corner) in cells {
            let placement = Placement { origin: sheet.position(corner), ..sheet };
            let rect = placement.rect(canvas);
            if rect.intersects(view) {
                self.paint_frame(ui, &painter, &placement, frame, look, cx);
            }
            let pointer = response.hover_pos().filter(|_| !response.dragged());
            pointed = pointer
                .filter(|it| rect.contains(*it))
                .map(|it| (placement, Pixel { frame, point: placement.pixel(it) }))
                .or(pointed);
            if frame == current {
                of_current = Some(placement);
                overlays.iter().rev().for_each(|overlay| overlay.paint(&painter, &placement));
                let label = ui.interact(rect, response.id.with("canvas"), Sense::hover());
                label.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Picture"));
                let under =
                    pointer.and_then(|it| overlays.iter().find(|overlay| overlay.is_under(&placement, it)));
                is_on_overlay = self.follow_overlay(under, pointed.map(|it| it.1), &response, cx);
            }
            if rect.intersects(view) {
                self.absence_ui(
                    ui,
                    frame,
                    if self.is_sheet { rect.intersect(view) } else { view.shrink(16.0) },
                );
            }
        }
        if self.is_sheet && self.frames.is_overfull {
            let text = "Too many frames to show at once. Zoom in to see the rest.";
            remark_ui(ui, view.shrink(16.0), Align2::CENTER_BOTTOM, None, text);
        }
        match pointed {
            _ if is_on_overlay => {}
            Some((placement, pixel)) => self.follow_pixel(&painter, &placement, pixel, &response, cx),
            None if response.clicked() => cx.act(Action::Deselect),
            None => {}
        }
        if let Some(placement) = of_current.filter(|_| cx.view.is_some()) {
            self.handles_ui(&painter, &response, &placement, &overlays, cx);
        }
    }

    /// Says why a frame has no picture.
    fn absence_ui(&mut self, ui: &mut Ui, frame: usize, room: Rect) {
        let (severity, text) = match self.frames.get(frame) {
            Some(Ok(None)) => (None, "Empty frame".to_owned()),
            Some(Err(error)) => (Some(Severity::Error), error.to_string()),
            Some(Ok(Some(_))) | None => return,
        };
        remark_ui(
            &ui.new_child(UiBuilder::new().id_salt(frame)),
            room,
            Align2::CENTER_CENTER,
            severity,
            &text,
        );
    }

    /// The frames on show with their corners, and the area of them all.
    fn cells(&self, view: Rect) -> (Vec<(usize, IVec2)>, Area) {
        let (count, canvas) = (self.raster.frames.len(), self.raster.canvas);
        if !self.is_sheet {
            return (vec![(self.player.frame, IVec2::ZERO)], Area::of_size(canvas));
        }
        let pitch = (canvas + SHEET_GAP).as_vec2();
        let columns = ((count as f32 * view.aspect_ratio() * pitch.y / pitch.x).sqrt().round() as usize)
            .clamp(1, count.max(1));
        let corner = |column: usize, row: usize| (Vec2::new(column as f32, row as f32) * pitch).as_ivec2();
        let size =
            corner(columns, count.div_ceil(columns)).as_uvec2().saturating_sub(UVec2::splat(SHEET_GAP));
        (
            (0..count).map(|frame| (frame, corner(frame % columns, frame / columns))).collect(),
            Area::of_size(size),
        )
    }

    fn paint_frame(
        &mut self,
        ui: &Ui,
        painter: &Painter,
        placement: &Placement,
        index: usize,
        look: &Look,
        cx: &Cx,
    ) {
        let (colours, canvas) = (theme::colours(ui), Area::of_size(self.raster.canvas));
        let rect = placement.rect(canvas);
        paint_background(ui, painter, rect, look.background);
        let ghosts =
            [(-2, 0.12), (1, 0.2), (-1, 0.3)].into_iter().filter(|_| look.has_onion_skin && !self.is_sheet);
        let layers: Vec<(usize, f32)> = ghosts
            .map(|(by, opacity)| (self.player.stepped(&self.raster, by), opacity))
            .filter(|it| it.0 != index)
            .collect();
        for (frame, opacity) in layers.into_iter().chain([(index, 1.0)]) {
            let at = self.raster.frames.get(frame).map_or(IVec2::ZERO, |frame| frame.area.at);
            if let Some(Ok(Some(loaded))) = self.frames.get(frame) {
                placement.paint_texture(painter, &loaded.texture, at, opacity);
            }
        }
        if look.has_grid && placement.scale.x >= 4.0 {
            let seen = rect.intersect(painter.clip_rect());
            let (first, last) = (placement.pixel(seen.min), placement.pixel(seen.max));
            let stroke = (1.0 / ui.pixels_per_point(), Color32::from_gray(128).gamma_multiply(0.45));
            (first.x..=last.x).for_each(|x| {
                _ = painter.vline(placement.position(IVec2::splat(x)).x, seen.y_range(), stroke);
            });
            let rows = first.y.min(last.y)..=first.y.max(last.y);
            rows.for_each(|y| {
                _ = painter.hline(seen.x_range(), placement.position(IVec2::splat(y)).y, stroke);
            });
        }
        self.paint_selection(painter, placement, index, colours, cx);
    }

    fn paint_selection(
        &self,
        painter: &Painter,
        placement: &Placement,
        frame: usize,
        colours: &theme::Colours,
        cx: &Cx,
    ) {
        if let Some(patch) = self.lit.patch(frame, cx) {
            let mut fill = Mesh::default();
            patch.stretches.iter().for_each(|it| {
                fill.add_colored_rect(placement.rect(*it), colours.highlight.gamma_multiply(0.22));
            });
            painter.add(fill);
            for stroke in [(3.0, colours.on_highlight.gamma_multiply(0.7)), (1.5, colours.highlight)] {
                patch
                    .outline
                    .iter()
                    .for_each(|ends| _ = painter.line_segment(ends.map(|it| placement.position(it)), stroke));
            }
        }

        if let Some(pixel) = self.picked.filter(|pixel| pixel.frame == frame) {
            let rect = placement.rect(Area { at: pixel.point, size: UVec2::ONE });
            for stroke in [(3.5, colours.on_highlight), (1.5, colours.highlight)] {
                painter.circle_stroke(rect.center(), rect.width() * 0.71 + 5.0, stroke);
            }
        }
    }

    /// Gives whether the overlay took the pointer. A box's edge yields to a visible pixel beside it.
    fn follow_overlay(
        &mut self,
        overlay: Option<&Drawn>,
        pixel: Option<Pixel>,
        response: &Response,
        cx: &mut Cx,
    ) -> bool {
        let is_visible = pixel.is_some_and(|Pixel { frame, point }| {
            let at = self.raster.frames.get(frame).map_or(IVec2::ZERO, |frame| frame.area.at);
            let Some(Ok(Some(loaded))) = self.frames.get(frame) else { return false };
            loaded.picture.index_of(point - at).is_some_and(|index| loaded.picture.pixels[index][3] > 0)
        });
        overlay.filter(|_| !is_visible).inspect(|overlay| overlay.point_at(response.clicked(), cx)).is_some()
    }

    fn follow_pixel(
        &mut self,
        painter: &Painter,
        placement: &Placement,
        pixel: Pixel,
        response: &Response,
        cx: &mut Cx,
    ) {
        let (Some(frame), Some(outcome)) =
            (self.raster.frames.get(pixel.frame), self.frames.get(pixel.frame))
        else {
            return;
        };
        let picture = outcome.as_ref().ok().and_then(|loaded| Some(&loaded.as_ref()?.picture));
        let trace = || {
            let (frame, picture) = (frame.clone(), picture.cloned());
            move |_: &_| Ok(frame.origin_in(picture.as_deref(), pixel.point))
        };
        self.hovered.follow(&response.ctx, pixel, trace);
        // The last pixel's values stand in for a frame or two, or the bar would flicker.
        let origin = self.hovered.latest().and_then(|(_, origin)| origin.as_ref());
        let in_frame =
            if self.raster.frames.len() > 1 { format!(" · frame {}", pixel.frame) } else { String::new() };
        cx.hover = Some(Hover::new(format!("pixel {}, {}{in_frame}", pixel.point.x, pixel.point.y), origin));
        response.ctx.set_cursor_icon(egui::CursorIcon::Crosshair);
        for (width, colour) in [(2.0, Color32::BLACK), (1.0, Color32::WHITE)] {
            painter.rect_stroke(
                placement.rect(Area { at: pixel.point, size: UVec2::ONE }),
                0.0,
                (width, colour),
                StrokeKind::Outside,
            );
        }
        if response.clicked() {
            let trace = trace();
            self.picking =
                Some(Task::spawn(&response.ctx, move |progress| Ok(Some(pixel).zip(trace(progress)?))));
            self.player.stop();
            self.set_frame(pixel.frame);
        }
    }
}

/// Fills `view` but for `covered`. Without a GPU, each layer of paint there would cost milliseconds.
fn paint_around(painter: &Painter, view: Rect, covered: Rect, colour: Color32) {
    let (hole, mut mesh) = (covered.shrink(1.0).intersect(view), Mesh::default());
    if hole.is_positive() {
        let band = Rect::from_x_y_ranges(view.x_range(), hole.y_range());
        let sides = [
            view.with_max_y(hole.top()),
            view.with_min_y(hole.bottom()),
            band.with_max_x(hole.left()),
            band.with_min_x(hole.right()),
        ];
        sides.into_iter().for_each(|side| mesh.add_colored_rect(side, colour));
    } else {
        mesh.add_colored_rect(view, colour);
    }
    painter.add(mesh);
}

fn paint_background(ui: &Ui, painter: &Painter, rect: Rect, background: Background) {
    const CHECK: f32 = 8.0;
    let colours = theme::colours(ui);
    let plain = match background {
        Background::Checks => colours.control.lerp_to_gamma(colours.weak, 0.12),
        Background::Black => Color32::BLACK,
        Background::White => Color32::WHITE,
        Background::Grass => theme::GRASS,
        Background::Magenta => Color32::MAGENTA,
    };
    if background != Background::Checks {
        painter.rect_filled(rect, 0.0, plain);
        return;
    }
    let id = egui::Id::unique(("checks", plain));
    let texture = ui.data(|data| data.get_temp::<egui::TextureHandle>(id)).unwrap_or_else(|| {
        let other = plain.blend(colours.weak.gamma_multiply(0.14));
        let image = egui::ColorImage::new([2, 2], vec![other, plain, plain, other]);
        let texture = ui.ctx().load_texture("checks", image, TextureOptions::NEAREST_REPEAT);
        ui.data_mut(|data| data.insert_temp(id, texture.clone()));
        texture
    });
    let uv = Rect::from_min_size(Pos2::ZERO, rect.size() / (2.0 * CHECK));
    painter.image(texture.id(), rect, uv, Color32::WHITE);
}
