//! The row of tools above the picture, and their keys.

use egui::{ComboBox, Key, Popup, PopupCloseBehavior, Ui};

use super::{Shown, set_member, toggle};
use crate::render::{Aid, Shading};
use crate::ui::theme::Icon;
use crate::ui::viewers::tools::{fit_ui, zoom_to_selection_ui};
use crate::ui::{Cx, widgets};

const AIDS: [(Aid, &str); 5] = [
    (Aid::Bounds, "Bounds (B)"),
    (Aid::Axes, "Axis gizmo"),
    (Aid::Labels, "Labels"),
    (Aid::Points, "Path points and handles"),
    (Aid::Hidden, "Hidden materials"),
];

impl Shown {
    pub(super) fn tools_ui(&mut self, ui: &mut Ui, has_outliner: &mut bool, cx: &mut Cx) {
        let key = |ui: &Ui, key| widgets::viewer_key(ui, key);
        if fit_ui(ui) {
            self.player.dismount();
            self.navigation.frame_all();
        }
        if zoom_to_selection_ui(ui, self.selected.highlight.marked.first()).is_some() {
            self.frame_selection();
        }
        self.navigation.is_flying ^= key(ui, Key::V);
        widgets::icon_toggle(ui, Icon::Plane, "Fly (V)", &mut self.navigation.is_flying);
        self.camera_ui(ui, cx);
        self.ruler.is_on ^= key(ui, Key::T);
        widgets::icon_toggle(ui, Icon::RulerDimensionLine, "Measure (T)", &mut self.ruler.is_on);
        ui.separator();
        self.shading_ui(ui);
        if widgets::icon_toggle(ui, Icon::Grid3x3, "Grid (G)", &mut self.view.draws(Aid::Grid)).clicked()
            || key(ui, Key::G)
        {
            toggle(&mut self.view.aids, Aid::Grid);
        }
        if key(ui, Key::B) {
            toggle(&mut self.view.aids, Aid::Bounds);
        }
        let layers = widgets::icon_button(ui, Icon::Layers, "Layers and overlays");
        Popup::menu(&layers)
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
            .show(|ui| self.layers_ui(ui));
        *has_outliner ^= key(ui, Key::O);
        widgets::icon_toggle(ui, Icon::ListTree, "Outliner (O)", has_outliner);
        Popup::menu(&widgets::icon_button(ui, Icon::Camera, "Save or copy the view"))
            .show(|ui| self.capture.menu_ui(ui, &self.screen, &self.view, cx));
        ui.add_space(4.0);
        companions_ui(ui, cx);
        // It would take a line of its own in a narrow pane.
        if ui.available_size_before_wrap().x
            > widgets::text_width(ui, self.outliner.totals(), crate::ui::theme::BODY)
        {
            ui.weak(self.outliner.totals());
        }

        if let Some(pick) = self.selected.pick().filter(|_| key(ui, Key::H)) {
            toggle(&mut self.view.visibility.hidden_objects, pick.object);
        }
    }

    fn shading_ui(&mut self, ui: &mut Ui) {
        let (all, shading) = (&Shading::ALL, &mut self.view.shading);
        if widgets::viewer_key(ui, Key::M) {
            *shading = all[(*shading as usize + 1) % all.len()];
        }
        let combo = ComboBox::from_id_salt("shading").width(104.0).selected_text(shading_name(*shading));
        let combo = combo.show_ui(ui, |ui| {
            for choice in all {
                let help = choice.description();
                ui.selectable_value(shading, *choice, shading_name(*choice)).on_hover_text(help);
            }
        });
        combo.response.accessible_name("Shading").on_hover_text("Shading (M)");
    }

    fn layers_ui(&mut self, ui: &mut Ui) {
        let hidden = &mut self.view.visibility.hidden_groups;
        egui::ScrollArea::vertical().max_height(280.0).show(ui, |ui| {
            for (index, group) in self
                .prepared
                .scene
                .groups
                .iter()
                .enumerate()
                .filter(|(index, _)| self.outliner.has_members(*index))
            {
                if ui.checkbox(&mut !hidden.contains(&index), &group.name).changed() {
                    toggle(hidden, index);
                }
            }
        });
        ui.separator();
        for (aid, label) in AIDS {
            let mut is_on = self.view.draws(aid);
            ui.checkbox(&mut is_on, label);
            set_member(&mut self.view.aids, aid, is_on);
        }
        let objects = &mut self.view.visibility.hidden_objects;
        if !objects.is_empty()
            && ui.button(format!("Show {}", widgets::count(objects.len() as u64, "hidden object"))).clicked()
        {
            objects.clear();
        }
    }
}

fn shading_name(shading: Shading) -> &'static str {
    match shading {
        Shading::Textured => "Textured",
        Shading::Colours => "Vertex colours",
        Shading::Lit => "Lit",
        Shading::Wireframe => "Wireframe",
        Shading::Normals => "Normals",
        Shading::Materials => "By material",
    }
}

/// The other scenes that are shown in this one. A click takes one out.
fn companions_ui(ui: &mut Ui, cx: &mut Cx) {
    let Some(address) = cx.node().map(|node| node.address()) else { return };
    let Some(companions) = cx.memory.companions.get_mut(address) else { return };
    companions.retain(|companion| {
        let name = super::card::short(companion);
        let chip = ui.button(format!("{name} {}", Icon::X.unicode()));
        !chip
            .accessible_name(format!("Take out {name}"))
            .on_hover_text(format!("Take {companion} out of this scene"))
            .clicked()
    });
    if companions.is_empty() {
        cx.memory.companions.remove(address);
    }
}
