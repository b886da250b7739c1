//! A colour picker. That of egui needs an emoji font, which we do not carry.

use egui::ecolor::HsvaGamma;
use egui::{Color32, Mesh, Sense, Ui, Vec2, vec2};

/// Gives whether the colour was changed.
pub fn colour_picker_ui(ui: &mut Ui, colour: &mut HsvaGamma, has_alpha: bool) -> bool {
    let before = *colour;
    let opaque = HsvaGamma { a: 1.0, ..before };
    let shade = |at: Vec2| HsvaGamma { s: at.x, v: 1.0 - at.y, ..opaque };
    if let Some(at) = gradient_ui(ui, "Shade", 120.0, vec2(before.s, 1.0 - before.v), shade) {
        (colour.s, colour.v) = (at.x, 1.0 - at.y);
    }
    let hue = |at: Vec2| HsvaGamma { h: at.x, s: 1.0, v: 1.0, a: 1.0 };
    colour.h = gradient_ui(ui, "Hue", 14.0, vec2(before.h, 0.5), hue).map_or(before.h, |at| at.x);
    if has_alpha {
        let opacity = |at: Vec2| HsvaGamma { a: at.x, ..before };
        colour.a = gradient_ui(ui, "Opacity", 14.0, vec2(before.a, 0.5), opacity).map_or(before.a, |at| at.x);
    }
    *colour != before
}

/// Places count from 0 to 1 both ways. Gives the one that is being pressed.
fn gradient_ui(
    ui: &mut Ui,
    name: &str,
    height: f32,
    current: Vec2,
    colour_at: impl Fn(Vec2) -> HsvaGamma,
) -> Option<Vec2> {
    const STEPS: u32 = 12;
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, name));
    let mut mesh = Mesh::default();
    for (row, column) in (0..=STEPS).flat_map(|row| (0..=STEPS).map(move |column| (row, column))) {
        let at = vec2(column as f32, row as f32) / STEPS as f32;
        mesh.colored_vertex(rect.lerp_inside(at), colour_at(at).into());
        if row > 0 && column > 0 {
            let (here, above) = (row * (STEPS + 1) + column, (row - 1) * (STEPS + 1) + column);
            mesh.indices.extend([above - 1, above, here, above - 1, here, here - 1]);
        }
    }
    ui.painter().add(mesh);
    for stroke in [(3.0, Color32::BLACK), (1.5, Color32::WHITE)] {
        ui.painter().circle_stroke(rect.lerp_inside(current), 5.0, stroke);
    }
    Some((rect.clamp(response.interact_pointer_pos()?) - rect.min) / rect.size())
}
