//! The arrows by which a picked point or object is dragged.

use egui::{Color32, CursorIcon, PointerButton, Pos2, Rect, Response, Shape, Ui, vec2};
use glam::{Vec2, Vec3};

use crate::asset::Handle;
use crate::render::{AXES, Shot};
use crate::ui::context::Hover;
use crate::ui::viewers::drag::Drag;
use crate::ui::{Cx, theme};

/// In points.
const LENGTH: f32 = 56.0;
const REACH: f32 = 8.0;
/// An arrow that is shorter than this on screen points at the camera, and cannot be dragged along.
const SHORTEST: f32 = 14.0;

#[derive(Clone, Copy, PartialEq)]
enum Grip {
    /// Moves across the picture.
    Middle,
    Axis(usize),
}

#[derive(Default)]
pub struct Arrows {
    /// With the grip, and the place in the scene where the pointer took hold.
    drag: Option<(Drag, Grip, Vec3)>,
}

fn on_screen(shot: &Shot, rect: Rect, point: Vec3) -> Option<Pos2> {
    shot.project(point).map(|pixel| rect.min + vec2(pixel.x, pixel.y) / shot.view.px_per_point)
}

/// Each grip that is in sight, as a line from the handle to its tip.
fn grips(shot: &Shot, rect: Rect, handle: &Handle, at: Vec3) -> Vec<(Grip, [Pos2; 2])> {
    let Some(middle) = on_screen(shot, rect, at) else { return Vec::new() };
    let arrows = (0..3).filter(|axis| handle.axes().test(*axis)).filter_map(|axis| {
        let tip = on_screen(shot, rect, at + Vec3::AXES[axis] * LENGTH * shot.units_per_point(at))?;
        (tip.distance(middle) >= SHORTEST).then_some((Grip::Axis(axis), [middle, tip]))
    });
    [(Grip::Middle, [middle; 2])].into_iter().chain(arrows).collect()
}

fn distance_to([start, end]: [Pos2; 2], point: Pos2) -> f32 {
    let share = (point - start).dot(end - start) / (end - start).length_sq().max(1.0);
    start.lerp(end, share.clamp(0.0, 1.0)).distance(point)
}

/// The place on the grip's line or plane through `anchor` that the pointer is nearest to.
fn place_under(shot: &Shot, rect: Rect, pointer: Pos2, grip: Grip, anchor: Vec3) -> Option<Vec3> {
    let ray = shot.ray(Vec2::new(pointer.x - rect.left(), pointer.y - rect.top()) * shot.view.px_per_point);
    let back = shot.world_from_view.z_axis;
    let along = if let Grip::Axis(axis) = grip { Some(Vec3::AXES[axis]) } else { None };
    let normal = along.map_or(back, |along| back.reject_from_normalized(along));
    let depth =
        Some((anchor - ray.start).dot(normal) / ray.direction.dot(normal)).filter(|depth| *depth > 0.0)?;
    let hit = ray.start + ray.direction * depth;
    Some(along.map_or(hit, |along| anchor + along * along.dot(hit - anchor)))
}

impl Arrows {
    fn grip_at(shot: &Shot, rect: Rect, handle: &Handle, pointer: Pos2) -> Option<Grip> {
        let near = grips(shot, rect, handle, handle.position)
            .into_iter()
            .map(|(grip, line)| (grip, distance_to(line, pointer)));
        let rank = |(grip, distance): &(Grip, f32)| if *grip == Grip::Middle { 0.0 } else { *distance };
        near.filter(|(_, distance)| *distance <= REACH)
            .min_by(|a, b| rank(a).total_cmp(&rank(b)))
            .map(|it| it.0)
    }

    /// Gives whether the pointer is dragging the handle, and so is not for the camera.
    pub fn follow(&mut self, response: &Response, shot: &Shot, handle: Option<&Handle>, cx: &mut Cx) -> bool {
        let (rect, pressed) = (response.rect, response.ctx.input(|input| input.pointer.press_origin()));
        if let Some((handle, pointer)) =
            handle.zip(pressed).filter(|_| response.drag_started_by(PointerButton::Primary))
            && let Some(grip) = Self::grip_at(shot, rect, handle, pointer)
            && let Some(from) = place_under(shot, rect, pointer, grip, handle.position)
        {
            self.drag = Drag::start(handle.clone(), cx).map(|drag| (drag, grip, from));
        }
        let Some((drag, grip, from)) = &mut self.drag else { return false };
        let start = drag.handle.position;
        // A move is rounded to about a point on screen, so that the stored numbers stay short.
        let step = 10_f32.powf(shot.units_per_point(start).log10().floor());
        let under = response.interact_pointer_pos().and_then(|it| place_under(shot, rect, it, *grip, start));
        if !drag.follow(response, under.map(|to| start + ((to - *from) / step).round() * step), cx) {
            self.drag = None;
        }
        true
    }

    pub fn paint(&self, ui: &Ui, response: &Response, shot: &Shot, handle: Option<&Handle>, cx: &mut Cx) {
        let (rect, colours) = (response.rect, theme::colours(ui));
        let (handle, at, active) = match (&self.drag, handle) {
            (Some((drag, grip, _)), _) => (&drag.handle, drag.position, Some(*grip)),
            (None, Some(handle)) => (
                handle,
                handle.position,
                response.hover_pos().and_then(|it| Self::grip_at(shot, rect, handle, it)),
            ),
            (None, None) => return,
        };
        if active.is_some() && self.drag.is_none() {
            ui.ctx().set_cursor_icon(CursorIcon::Grab);
            cx.hover = Some(Hover::new("Drag to move it, which edits its fields", None));
        }
        let (painter, outline) = (ui.painter_at(rect), Color32::from_black_alpha(190));
        for (grip, [start, tip]) in grips(shot, rect, handle, at).into_iter().rev() {
            let (name, own) = match grip {
                Grip::Middle => ("Move across the picture".to_owned(), Color32::WHITE),
                Grip::Axis(axis) => (format!("Move along {}", AXES[axis].0), theme::from_rgba(AXES[axis].1)),
            };
            let colour = if active == Some(grip) { colours.highlight } else { own };
            if grip == Grip::Middle {
                painter.extend(
                    [(4.0, outline), (2.0, colour)].map(|it| Shape::circle_stroke(start, REACH - 1.0, it)),
                );
            } else {
                let way = (tip - start).normalized();
                let (base, side) = (tip - way * 11.0, way.rot90() * 5.5);
                painter.extend(
                    [(4.5, outline), (2.5, colour)]
                        .map(|it| Shape::line_segment([start + way * REACH, base], it)),
                );
                painter.add(Shape::convex_polygon(
                    vec![tip, base + side, base - side],
                    colour,
                    (1.0, outline),
                ));
            }
            let named = ui.interact(
                Rect::from_center_size(tip, vec2(2.0, 2.0)),
                response.id.with(&name),
                egui::Sense::hover(),
            );
            named.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, &name));
        }
    }
}
