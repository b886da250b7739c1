//! The layers from the file inwards.

use std::ops::Range;

use egui::{Popup, Response, RichText, Ui};

use crate::bytes::Layer;
use crate::ui::panes::outwards;
use crate::ui::theme::{self, Icon};
use crate::ui::{Cx, widgets};

/// A name's padding, and the arrow before it.
const CRUMB_MARGIN: f32 = 20.0;
const MENU_WIDTH: f32 = 26.0;

/// The layers around `current` and inside it, as far as the selection or the node's fields go.
pub fn layers_through(current: &Layer, cx: &Cx) -> Vec<Layer> {
    let selected = cx.selection().into_iter().flat_map(|it| {
        let of_field = it.field.as_ref().map(|(field, _)| field.span.layer.clone());
        [Some(it.trail.start().layer.clone()), of_field].into_iter().flatten()
    });
    let inner = cx.session.inspected().into_iter().flat_map(|(_, document)| document.layers().cloned());
    let candidates: Vec<Layer> = selected.chain(inner).filter(|layer| layer.is_within(current)).collect();
    let innermost = candidates.iter().rev().max_by_key(|layer| layer.depth()).unwrap_or(current);
    let mut layers: Vec<Layer> = outwards(innermost).cloned().collect();
    if !layers.contains(current) {
        layers.push(current.clone());
    }
    layers.reverse();
    layers
}

/// Shows the names that fit in full, and a menu of them all if some do not. Gives the one that was clicked.
pub fn ui<'a>(ui: &mut Ui, layers: &'a [Layer], current: &Layer) -> Option<&'a Layer> {
    let width_of = |layer: &Layer| widgets::text_width(ui, layer.name(), theme::BODY) + CRUMB_MARGIN;
    let widths: Vec<f32> = layers.iter().map(width_of).collect();
    let position = layers.iter().position(|layer| layer == current).unwrap_or(0);
    let shown = fitting(&widths, position, ui.available_width());
    let mut clicked = None;
    if shown.len() < layers.len() {
        let menu = widgets::icon_button(ui, Icon::Layers, &format!("All {} layers", layers.len()));
        Popup::menu(&menu).show(|ui| {
            clicked = layers.iter().filter(|layer| layer_ui(ui, layer, current).clicked()).last();
        });
    }
    ui.spacing_mut().item_spacing.x = 0.0;
    ui.spacing_mut().button_padding.x = 4.0;
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    let arrow_ui = |ui: &mut Ui| ui.label(RichText::new(Icon::ChevronRight.unicode()).small().weak());
    for index in shown.clone() {
        if index > 0 {
            arrow_ui(ui);
        }
        if layer_ui(ui, &layers[index], current).clicked() {
            clicked = Some(&layers[index]);
        }
    }
    if shown.end < layers.len() {
        arrow_ui(ui);
    }
    clicked
}

fn layer_ui(ui: &mut Ui, layer: &Layer, current: &Layer) -> Response {
    let response = ui.selectable_label(layer == current, layer.name());
    let about = format!("{} · {}", layer.name(), widgets::count(layer.len(), "byte"));
    response.accessible_name(format!("Layer {}", layer.name())).on_hover_text(about)
}

/// The neighbours of `current` that fit beside it, inner ones first.
fn fitting(widths: &[f32], current: usize, room: f32) -> Range<usize> {
    if widths.iter().sum::<f32>() <= room {
        return 0..widths.len();
    }
    let fits = |range: Range<usize>| widths[range].iter().sum::<f32>() <= room - MENU_WIDTH;
    let end = (current + 1..=widths.len()).rfind(|end| fits(current..*end)).unwrap_or(current + 1);
    (0..current).find(|start| fits(*start..end)).unwrap_or(current)..end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_current_layer_is_always_shown() {
        let shown = |current, room| fitting(&[100.0; 4], current, room);
        assert_eq!(
            [shown(3, 400.0), shown(3, 300.0), shown(0, 300.0), shown(2, 50.0)],
            [0..4, 2..4, 0..2, 2..3]
        );
    }
}
