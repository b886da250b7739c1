//! Moving the camera with the mouse and keys.

use egui::{Key, PointerButton, Response, Ui};
use glam::{Vec2, Vec3};

use crate::render::{Camera, Highlight, PreparedScene, Shot, View};

const ORBIT_RADIANS_PER_POINT: f32 = 0.007;
const LOOK_RADIANS_PER_POINT: f32 = 0.004;
const ZOOM_PER_WHEEL_POINT: f32 = 0.0022;
/// Distances to the target in a second.
const FLYING_SPEED: f32 = 0.45;

#[derive(Clone, Default)]
pub struct Navigation {
    pub is_flying: bool,
    following: Following,
    fitted_size: Option<Vec2>,
    /// After flying, the target may lie anywhere, and is a poor thing to orbit.
    has_lost_target: bool,
}

/// Until the user moves the camera, it is fitted anew whenever the picture's size changes.
#[derive(Clone, Copy, Default, PartialEq)]
enum Following {
    #[default]
    Opening,
    Everything,
    User,
}

impl Navigation {
    pub fn has_moved(&self) -> bool {
        self.following == Following::User
    }

    pub fn go(&mut self, view: &mut View, camera: Camera) {
        if camera.is_sound() {
            (view.camera, self.following) = (camera, Following::User);
        }
    }

    /// Stops fitting the camera to the scene, as if the user had moved it.
    pub fn hold(&mut self) {
        self.following = Following::User;
    }

    pub fn frame_all(&mut self) {
        (self.following, self.fitted_size, self.has_lost_target) = (Following::Everything, None, false);
    }

    /// Frames the highlight with some of its surroundings.
    pub fn frame(&mut self, prepared: &PreparedScene, view: &mut View, highlight: &Highlight, size: Vec2) {
        let mut outline = highlight.outline(&Shot::new(prepared, view, size));
        if let (&[point], Some(bounds)) = (outline.as_slice(), prepared.bounds) {
            let margin = bounds.size().length() * 0.03;
            outline.extend(
                Vec3::AXES.into_iter().flat_map(|axis| [point - axis * margin, point + axis * margin]),
            );
        }
        if !outline.is_empty() {
            let mut camera = view.camera.framing(prepared.scene.up, &outline, size);
            camera.zoom(1.7, camera.target);
            self.go(view, camera);
            self.has_lost_target = false;
        }
    }

    /// Looks along an axis without perspective.
    pub fn look_from(&mut self, view: &mut View, towards_eye: Vec3) {
        view.camera = view.camera.looking_from(towards_eye);
        if !self.has_moved() {
            self.frame_all();
        }
    }

    pub fn fit(&mut self, prepared: &PreparedScene, view: &mut View, size: Vec2) {
        if self.fitted_size.replace(size) != Some(size) {
            view.camera = match self.following {
                Following::Opening => view.opening(prepared, size),
                Following::Everything => view.framing_all(prepared, size),
                Following::User => view.camera,
            };
        }
    }

    /// Says whether the user moved the camera.
    pub fn steer(
        &mut self,
        ui: &Ui,
        response: &Response,
        prepared: &PreparedScene,
        view: &mut View,
        size: Vec2,
    ) -> bool {
        let mut camera = view.camera;
        let shot = || Shot::new(prepared, view, size);
        let drag = Vec2::new(response.drag_delta().x, response.drag_delta().y);
        if drag != Vec2::ZERO {
            let is_turning =
                response.dragged_by(PointerButton::Primary) && !ui.input(|it| it.modifiers.shift);
            if !(is_turning && self.is_flying) && std::mem::take(&mut self.has_lost_target) {
                shot().surface_at(size / 2.0).into_iter().for_each(|point| camera.focus_on(point));
            }
            if is_turning {
                self.turn(prepared, &mut camera, drag);
            } else {
                camera.pan(prepared.scene.up, drag / response.rect.height());
            }
        }
        let factor = wheel_factor(ui, response);
        if let Some(pointer) = response.hover_pos().filter(|_| factor != 1.0) {
            if self.is_flying && !camera.is_orthographic {
                camera.zoom(factor.recip(), camera.eye);
            } else {
                let (shot, pixel) = (shot(), super::viewport::pixel_at(response.rect, pointer, size));
                let surface = shot.surface_at(pixel).filter(|_| !camera.is_orthographic);
                camera.zoom(factor, surface.unwrap_or_else(|| shot.at_target_depth(pixel)));
            }
        }
        if crate::ui::focus::has_keys(ui.ctx()) {
            self.fly(ui, prepared, &mut camera);
        }
        let has_moved = camera != view.camera;
        if has_moved {
            self.go(view, camera);
        }
        has_moved
    }

    fn turn(&mut self, prepared: &PreparedScene, camera: &mut Camera, drag: Vec2) {
        let up = prepared.scene.up;
        // A view along an axis lost its perspective without being asked, and gets it back likewise.
        camera.is_orthographic &= !camera.is_along_axis();
        if self.is_flying {
            camera.look(up, drag * LOOK_RADIANS_PER_POINT);
            self.has_lost_target = true;
        } else {
            camera.orbit(up, drag * ORBIT_RADIANS_PER_POINT);
        }
    }

    fn fly(&mut self, ui: &Ui, prepared: &PreparedScene, camera: &mut Camera) {
        let (up, is_typing) = (prepared.scene.up, ui.ctx().text_edit_focused());
        let axes = camera.world_from_view(up);
        // Without perspective, going forward would show nothing.
        let forward = if camera.is_orthographic { axes.y_axis } else { -axes.z_axis };
        let ways = [(Key::D, Key::A, axes.x_axis), (Key::W, Key::S, forward), (Key::E, Key::Q, up.axis())];
        let step = ui.input(|input| {
            let held = |key| f32::from(input.key_down(key) && !input.modifiers.command && !is_typing);
            let way: Vec3 = ways.into_iter().map(|(on, back, way)| way * (held(on) - held(back))).sum();
            way.normalize_or_zero() * input.stable_dt.min(0.2) * if input.modifiers.shift { 4.0 } else { 1.0 }
        });
        if step != Vec3::ZERO {
            camera.shift(step * camera.distance() * FLYING_SPEED);
            self.has_lost_target = true;
            ui.ctx().request_repaint();
        }
    }
}

/// What the wheel or a pinch multiplies distances by in this frame.
pub fn wheel_factor(ui: &Ui, response: &Response) -> f32 {
    let factor = ui.input(|it| (-it.smooth_scroll_delta().y * ZOOM_PER_WHEEL_POINT).exp() / it.zoom_delta());
    if response.hovered() { factor } else { 1.0 }
}
