//! Dragging a hotspot, or the edge of a box.

use egui::{Color32, CursorIcon, Painter, PointerButton, Pos2, Rect, Response, StrokeKind, Vec2};

use super::RasterViewer;
use super::camera::Placement;
use super::overlays::Drawn;
use crate::asset::Handle;
use crate::ui::viewers::drag::Drag;
use crate::ui::{Action, Cx};

/// How near the pointer must be, in points.
const REACH: f32 = 5.0;
const KNOB: Vec2 = Vec2::splat(7.0);

/// Where a handle can be taken hold of: all of a point's cross, or the whole length of an edge.
fn grip(overlay: &Drawn, handle: &Handle, placement: &Placement) -> (Rect, CursorIcon) {
    let (whole, at, axes) =
        (placement.rect(overlay.area()), placement.point(handle.position.truncate()), handle.axes());
    match (axes.x, axes.y) {
        (true, false) => {
            (Rect::from_x_y_ranges(at.x..=at.x, whole.y_range()).expand(REACH), CursorIcon::ResizeHorizontal)
        }
        (false, true) => {
            (Rect::from_x_y_ranges(whole.x_range(), at.y..=at.y).expand(REACH), CursorIcon::ResizeVertical)
        }
        _ => (whole.expand(2.0 * REACH), CursorIcon::Move),
    }
}

impl RasterViewer {
    /// Draws the handles, and starts and follows a drag of one.
    pub(super) fn handles_ui(
        &mut self,
        painter: &Painter,
        response: &Response,
        placement: &Placement,
        overlays: &[Drawn],
        cx: &mut Cx,
    ) {
        let handles =
            overlays.iter().flat_map(|overlay| overlay.handles.iter().map(move |handle| (overlay, handle)));
        for (overlay, handle) in handles.clone().filter(|(overlay, _)| overlay.handles.len() > 1) {
            let knob = Rect::from_center_size(placement.point(handle.position.truncate()), KNOB);
            painter.rect(
                knob,
                1.0,
                overlay.colour,
                (1.0, Color32::from_black_alpha(180)),
                StrokeKind::Outside,
            );
        }
        let pressed = response.ctx.input(|input| input.pointer.press_origin());
        let pointer =
            pressed.or(response.hover_pos()).filter(|_| response.hovered() || response.drag_started());
        let held = |pointer: Pos2| {
            let grips = handles.map(|(overlay, handle)| (overlay, handle, grip(overlay, handle, placement)));
            // A hotspot often lies on an edge, and is the smaller target.
            grips
                .filter(|(.., (rect, _))| rect.contains(pointer))
                .min_by_key(|(overlay, ..)| overlay.handles.len())
        };
        if let Some((pointer, (overlay, handle, (_, cursor)))) = pointer.and_then(|it| Some((it, held(it)?)))
        {
            response.ctx.set_cursor_icon(cursor);
            if response.drag_started_by(PointerButton::Primary) {
                self.drag = Drag::start(handle.clone(), cx).map(|drag| (drag, pointer));
                cx.actions.extend(overlay.origin().map(Action::Pick));
                self.player.stop();
            }
        }
        if let Some((drag, from)) = &mut self.drag {
            let moved = response.interact_pointer_pos().map(|to| placement.in_pixels(to - *from).round());
            let to = moved.map(|moved| drag.handle.position + moved.extend(0.0));
            if !drag.follow(response, to, cx) {
                self.drag = None;
            }
        }
    }
}
