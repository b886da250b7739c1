//! Dragging a handle of an asset, which changes the fields behind it.

use egui::{CursorIcon, Key, Response};
use glam::Vec3;

use crate::asset::Handle;
use crate::edit::Edit;
use crate::library::Node;
use crate::ui::context::Hover;
use crate::ui::editing::{Gesture, Request};
use crate::ui::{Action, Cx, focus};

pub struct Drag {
    /// As it was when the drag began, and so is the handle.
    node: Node,
    pub handle: Handle,
    /// Where the handle has been taken.
    pub position: Vec3,
    gesture: Gesture,
}

impl Drag {
    pub fn start(handle: Handle, cx: &Cx) -> Option<Self> {
        Some(Self {
            node: cx.node()?.clone(),
            position: handle.position,
            handle,
            gesture: Gesture::default(),
        })
    }

    /// Takes the handle `to` a place, if the pointer names one. Gives whether the drag goes on.
    pub fn follow(&mut self, response: &Response, to: Option<Vec3>, cx: &mut Cx) -> bool {
        let ctx = &response.ctx;
        focus::claim_letters(ctx);
        if ctx.input(|input| input.key_pressed(Key::Escape)) {
            cx.act(Action::Edit(Request::Cancel(self.gesture.clone())));
            return false;
        }
        if let Some(to) = to.filter(|to| to.is_finite() && *to != self.position) {
            let (node, handle) = (self.node.clone(), self.handle.clone());
            let make = Box::new(move |progress: &_| Edit::drag(&node, &handle, to, progress));
            cx.act(Action::Edit(Request::Add(make, Some(self.gesture.clone()))));
            self.position = to;
        }
        ctx.set_cursor_icon(CursorIcon::Grabbing);
        let moved = super::scene::triple(self.position - self.handle.position);
        let text = self
            .gesture
            .refusal()
            .map_or(format!("moved by {moved} · Escape puts it back"), |it| it.to_string());
        cx.hover = Some(Hover::new(text, None));
        response.dragged()
    }
}
