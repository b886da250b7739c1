//! Reading, typing and bookmarking the camera.

use egui::{DragValue, Grid, Key, Popup, PopupCloseBehavior, Slider, Ui};

use super::Shown;
use crate::render::{Camera, Side};
use crate::ui::memory::Bookmark;
use crate::ui::theme::Icon;
use crate::ui::{Cx, widgets};

const SIDES: [(Side, &str, Option<Key>); 6] = [
    (Side::Top, "Top", Some(Key::Num7)),
    (Side::Bottom, "Bottom", None),
    (Side::Front, "Front", Some(Key::Num1)),
    (Side::Back, "Back", None),
    (Side::Left, "Left", None),
    (Side::Right, "Right", Some(Key::Num3)),
];

impl Shown {
    pub(super) fn camera_ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let mut side =
            SIDES.into_iter().find(|(.., key)| key.is_some_and(|key| widgets::viewer_key(ui, key)));
        let mut camera = self.view.camera;
        camera.is_orthographic ^= widgets::viewer_key(ui, Key::Num5);
        let menu = widgets::icon_button(ui, Icon::Axis3d, "Camera");
        Popup::menu(&menu).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            for choice @ (_, name, key) in SIDES {
                if ui.add(egui::Button::new(name).shortcut_text(key.map_or("", Key::name))).clicked() {
                    side = Some(choice);
                    ui.close();
                }
            }
            ui.separator();
            ui.checkbox(&mut camera.is_orthographic, "Orthographic (5)");
            let fov = Slider::new(&mut camera.vertical_fov_degrees, 10.0..=120.0)
                .clamping(egui::SliderClamping::Edits);
            ui.add(fov.suffix("°").text("Field of view"))
                .on_hover_text("From the top of the picture to its bottom");
            numbers_ui(ui, &mut camera);
            ui.separator();
            bookmarks_ui(ui, &mut camera, &mut self.bookmark_name, cx);
            if !self.prepared.scene.viewpoints.is_empty() {
                ui.separator();
            }
            egui::ScrollArea::vertical().max_height(200.0).show(ui, |ui| {
                for viewpoint in &self.prepared.scene.viewpoints {
                    if ui.button(widgets::with_icon(Icon::Video, &viewpoint.name)).clicked() {
                        camera = Camera::from(viewpoint);
                        ui.close();
                    }
                }
            });
        });
        if camera != self.view.camera {
            self.player.dismount();
            self.navigation.go(&mut self.view, camera);
        }
        if let Some((side, ..)) = side {
            self.player.dismount();
            self.navigation.look_from(&mut self.view, side.towards_eye(self.prepared.scene.up));
        }
    }
}

fn numbers_ui(ui: &mut Ui, camera: &mut Camera) {
    let speed = camera.distance() / 300.0;
    Grid::new("camera").spacing([4.0, 4.0]).min_col_width(56.0).show(ui, |ui| {
        for (name, point) in [("Eye", &mut camera.eye), ("Target", &mut camera.target)] {
            ui.weak(name);
            for (axis, number) in ["x", "y", "z"].into_iter().zip(point.as_mut()) {
                let input = DragValue::new(number).speed(speed).max_decimals(3).update_while_editing(false);
                ui.add(input)
                    .accessible_name(format!("{name} {axis}"))
                    .on_hover_text(format!("{axis}: drag, or click and type"));
            }
            ui.end_row();
        }
    });
}

fn bookmarks_ui(ui: &mut Ui, camera: &mut Camera, name: &mut String, cx: &mut Cx) {
    let Some(address) = cx.node().map(|node| node.address()) else { return };
    let mut bookmarks = cx.memory.cameras.remove(address).unwrap_or_default();
    ui.horizontal(|ui| {
        let input =
            widgets::input(ui, name, "Name of this view", 200.0).on_hover_text("Enter bookmarks the camera");
        if widgets::submitted(ui, &input)
            | widgets::icon_button(ui, Icon::BookmarkPlus, "Bookmark the camera").clicked()
        {
            let typed = Some(std::mem::take(name)).filter(|name| !name.trim().is_empty());
            let name = typed.unwrap_or_else(|| format!("View {}", bookmarks.len() + 1));
            bookmarks.push(Bookmark::new(name, *camera));
        }
    });
    bookmarks.retain(|bookmark| {
        let row = ui.horizontal(|ui| {
            let is_deleted =
                widgets::icon_button(ui, Icon::X, &format!("Forget {}", bookmark.name)).clicked();
            if ui.button(&bookmark.name).on_hover_text("Look from there").clicked() {
                *camera = bookmark.camera();
            }
            is_deleted
        });
        !row.inner
    });
    if !bookmarks.is_empty() {
        cx.memory.cameras.insert(address.clone(), bookmarks);
    }
}
