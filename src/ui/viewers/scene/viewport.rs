//! The picture itself, and what the pointer does on it.

use egui::{Align2, CursorIcon, Pos2, Rect, Response, Sense, Shape, Ui, vec2};
use glam::{UVec2, Vec2, Vec3};

use super::selected::name_of;
use super::{Shown, navigation};
use crate::asset::scene::{Bounds, Form, Purpose};
use crate::bytes::Severity;
use crate::render::{self, Aid, Hit, Part, Pick, Shading, Shot};
use crate::ui::context::Hover;
use crate::ui::theme::{self, Icon};
use crate::ui::viewers::remark::remark_ui;
use crate::ui::viewers::tools::surface;
use crate::ui::{Cx, widgets};

const GIZMO_REACH: f32 = 9.0;
const FLYING: &str = "Flying: drag to look, W A S D to move, wheel for speed";

impl Shown {
    pub(super) fn viewport_ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let scale = ui.pixels_per_point();
        let room = ui.available_rect_before_wrap();
        let size = (Vec2::new(room.width(), room.height()) * scale).floor().max(Vec2::ONE);
        // On whole pixels, so that the picture is not resampled.
        let rect = Rect::from_min_size((room.min * scale).round() / scale, vec2(size.x, size.y) / scale);
        let response = surface(ui.allocate_rect(rect, Sense::click_and_drag()), "Scene");
        self.area = Some(rect);
        (self.view.px_per_point, self.view.paper) = (scale, theme::colours(ui).well.to_array());

        self.navigation.fit(&self.prepared, &mut self.view, size);
        let is_editable = self.comparison.is_none() && !self.ruler.is_on && !self.player.is_riding();
        let shot = Shot::new(&self.prepared, &self.view, size);
        let pick = self.selected.pick().filter(|pick| is_editable && shot.placement(pick.object).is_some());
        let handle = pick.and_then(|pick| pick.handle(&self.prepared));
        if self.arrows.follow(&response, &shot, handle.as_ref(), cx) {
            self.navigation.hold();
        } else if self.player.is_riding() && !response.dragged() {
            self.player.zoom_ride(navigation::wheel_factor(ui, &response));
        } else if self.navigation.steer(ui, &response, &self.prepared, &mut self.view, size) {
            self.player.dismount();
        }
        if let Some(camera) = self.player.ride(&self.prepared) {
            self.navigation.go(&mut self.view, camera);
        }
        let hovered = self.point(ui, &response, size, cx);
        self.selected.highlight.traveller = self.player.traveller(&self.prepared, &self.view);

        let highlight = self.comparison.as_ref().map_or(&self.selected.highlight, |it| &it.marks);
        match self.screen.show(&self.view, highlight, UVec2::new(size.x as u32, size.y as u32)) {
            Ok(texture) => widgets::paint_texture(ui.painter(), texture, rect),
            Err(error) => {
                ui.scope_builder(egui::UiBuilder::new().max_rect(rect), |ui| {
                    widgets::placeholder(ui, Icon::CircleX, &error.to_string());
                });
            }
        }
        if let Some(hit) = hovered {
            preview(ui, rect, &Shot::new(&self.prepared, &self.view, size), hit.pick);
        }
        self.arrows.paint(ui, &response, &Shot::new(&self.prepared, &self.view, size), handle.as_ref(), cx);
        self.ruler.paint(
            ui,
            rect,
            &Shot::new(&self.prepared, &self.view, size),
            hovered.map(|hit| hit.position),
        );
        self.remarks_ui(ui, rect);
        if std::mem::take(&mut self.is_card_due) {
            self.uncover_highlight();
        }
        if let Some(pick) = self.card.ui(ui, rect, &self.prepared, &self.view, &self.selected, cx) {
            self.choose(ui.ctx(), pick, cx);
        }
    }

    pub(super) fn choose(&mut self, ctx: &egui::Context, pick: Option<Pick>, cx: &mut Cx) {
        self.selected.set(ctx, &self.prepared, pick, cx);
        self.show_pick();
    }

    fn uncover_highlight(&mut self) {
        let shot = Shot::new(&self.prepared, &self.view, self.screen.size());
        let middle =
            Bounds::around(self.selected.highlight.outline(&shot)).and_then(|it| shot.project(it.centre()));
        if let Some(pixel) = middle {
            let in_points = |x, y| vec2(x, y) / self.view.px_per_point;
            self.card.keep_clear_of(in_points(pixel.x, pixel.y), in_points(shot.size_px.x, shot.size_px.y));
        }
    }

    pub(super) fn frame_selection(&mut self) {
        self.player.dismount();
        self.navigation.frame(&self.prepared, &mut self.view, &self.selected.highlight, self.screen.size());
    }

    /// Reports and picks what is under the pointer.
    fn point(&mut self, ui: &Ui, response: &Response, size: Vec2, cx: &mut Cx) -> Option<Hit> {
        let pointer = response.hover_pos().filter(|_| !response.dragged())?;
        let (shot, pixel) =
            (Shot::new(&self.prepared, &self.view, size), pixel_at(response.rect, pointer, size));
        let is_near = |(_, tip): &(Vec3, Vec2)| tip.distance(pixel) < GIZMO_REACH * self.view.px_per_point;
        if let Some((axis, _)) =
            render::gizmo_tips(&shot).into_iter().rfind(is_near).filter(|_| self.view.draws(Aid::Axes))
        {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
            cx.hover = Some(Hover::new("Click to look along this axis", None));
            if response.clicked() {
                // A second click looks from the other side.
                let is_there = shot.world_from_view.z_axis.abs_diff_eq(axis, 1e-4);
                self.player.dismount();
                self.navigation.look_from(&mut self.view, if is_there { -axis } else { axis });
            }
            return None;
        }
        let mut hit = shot.pick(pixel);
        if let Some(Hit { pick, position }) = &mut hit {
            *position = stored_position(&shot, *pick).unwrap_or(*position);
            if ui.input(|input| input.modifiers.shift) {
                *pick = Pick { object: self.placed_ancestor(pick.object), part: Part::Whole };
            }
            let of = match pick.part {
                Part::Whole => String::new(),
                _ => format!(" of {}", self.prepared.scene.objects[pick.object].name),
            };
            let what =
                format!("{}{of} · at {}", name_of(&self.prepared, *pick), super::card::triple(*position));
            cx.hover =
                Some(Hover { text: what, bytes: pick.origin(&self.prepared).map(|origin| origin.bytes) });
        }
        if self.ruler.is_on {
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
            hit.iter().filter(|_| response.clicked()).for_each(|hit| self.ruler.add(hit.position));
        } else if response.double_clicked() {
            self.frame_selection();
        } else if response.clicked() {
            self.card.keep_clear_of(pointer - response.rect.min, response.rect.size());
            self.choose(ui.ctx(), hit.map(|hit| hit.pick), cx);
        }
        hit
    }

    /// The object that the data places, of which this may be only a part.
    fn placed_ancestor(&self, object: usize) -> usize {
        let objects = &self.prepared.scene.objects;
        self.prepared.lineage(object).find(|it| objects[*it].origin.is_some()).unwrap_or(object)
    }

    /// Warnings and hints, along the bottom.
    fn remarks_ui(&self, ui: &Ui, rect: Rect) {
        let is_empty = self.prepared.measures.iter().all(|it| it.bounds.is_none());
        let hints = [
            self.comparison.as_ref().map(|it| it.name.to_owned()),
            self.ruler.remark(),
            self.selected.summary(&self.prepared),
            self.navigation.is_flying.then(|| FLYING.to_owned()),
            self.colours_hint().filter(|_| self.view.shading == Shading::Colours),
            is_empty.then(|| "There is nothing to draw".to_owned()),
        ];
        let warnings = self.screen.renderer.warnings().take(3).map(|text| (Some(Severity::Warning), text));
        let mut room = rect.shrink(6.0);
        for (severity, text) in warnings.chain(hints.iter().flatten().map(|text| (None, text.as_str()))) {
            room.max.y = remark_ui(ui, room, Align2::LEFT_BOTTOM, severity, text).top() - 3.0;
        }
    }

    /// Why a scene looks blank without its textures.
    fn colours_hint(&self) -> Option<String> {
        let (plain, all) = (self.prepared.uncoloured_meshes, self.prepared.meshes.len());
        let which =
            if plain == all { "This has".to_owned() } else { format!("{plain} of {all} meshes have") };
        (plain * 2 > all).then(|| format!("{which} no vertex colours, so only the materials' colours show"))
    }
}

pub fn pixel_at(rect: Rect, pointer: Pos2, size: Vec2) -> Vec2 {
    let share = (pointer - rect.min) / rect.size();
    Vec2::new(share.x, share.y) * size
}

/// Outlines what a click would pick. It is painted over the picture, which need not be drawn again.
fn preview(ui: &Ui, rect: Rect, shot: &Shot, pick: Pick) -> Option<()> {
    let painter = ui.painter_at(rect);
    let object = &shot.prepared.scene.objects[pick.object];
    let world_from_object = shot.placement(pick.object)?;
    let on_screen = |point: Vec3| {
        let pixel = shot.project(world_from_object.transform_point3(point))? / shot.view.px_per_point;
        Some(rect.min + vec2(pixel.x, pixel.y))
    };
    let colours = theme::colours(ui);
    let strokes = [(3.0, colours.on_highlight.gamma_multiply(0.35)), (1.2, colours.highlight)];
    let dot = match (&object.form, pick.part) {
        (Form::Mesh(mesh), Part::Triangle(index))
            if shot.prepared.scene.purpose(object) != Purpose::Backdrop =>
        {
            let [a, b, c] = mesh.corners(index)?.map(|vertex| on_screen(vertex.position));
            let edges = [[a?, b?], [b?, c?], [c?, a?]];
            painter.extend(
                strokes.into_iter().flat_map(|stroke| edges.map(|edge| Shape::line_segment(edge, stroke))),
            );
            return Some(());
        }
        (Form::Mesh(mesh), Part::Vertex(index)) => mesh.vertices.get(index)?.position,
        (Form::Curve(curve), Part::Point(index)) => curve.points.get(index)?.pose.position,
        (_, Part::Whole) => {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
            return None;
        }
        _ => return None,
    };
    let centre = on_screen(dot)?;
    painter.extend(strokes.map(|stroke| Shape::circle_stroke(centre, 6.0, stroke)));
    Some(())
}

/// Where a vertex or a path point is, which is not quite where the pointer met it.
fn stored_position(shot: &Shot, Pick { object, part }: Pick) -> Option<Vec3> {
    let own = match (&shot.prepared.scene.objects[object].form, part) {
        (Form::Mesh(mesh), Part::Vertex(index)) => mesh.vertices.get(index)?.position,
        (Form::Curve(curve), Part::Point(index)) => curve.points.get(index)?.pose.position,
        _ => return None,
    };
    Some(shot.placement(object)?.transform_point3(own))
}
