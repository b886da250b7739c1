//! A palette as swatches, each tied to its bytes.

use egui::{Rect, Sense, StrokeKind, Ui, vec2};

use super::Viewer;
use crate::asset::{Asset, Palette};
use crate::bytes::Ranges;
use crate::ui::context::Hover;
use crate::ui::task::Derived;
use crate::ui::{Action, Cx, theme};

pub fn open(asset: &Asset) -> Option<Box<dyn Viewer>> {
    let Asset::Palette(palette) = asset else { return None };
    Some(Box::new(PaletteViewer::new(palette.clone())))
}

pub struct PaletteViewer {
    palette: Palette,
    selected: Derived<u64, Ranges>,
}

impl PaletteViewer {
    pub fn new(palette: Palette) -> Self {
        Self { palette, selected: Derived::default() }
    }

    /// The entries that the selection is, or draws on.
    fn selected(&mut self, ctx: &egui::Context, cx: &Cx) -> Ranges {
        let Some(selection) = cx.selection() else { return Ranges::default() };
        let found = self.selected.get(ctx, selection.serial, || {
            let (source, trail) = (self.palette.source.clone(), selection.trail.clone());
            let also = selection.origin.iter().flat_map(|origin| origin.also.clone()).collect::<Vec<_>>();
            move |_| {
                let trails = also
                    .into_iter()
                    .map(|(_, region)| crate::bytes::Trail::new(region))
                    .chain([(*trail).clone()]);
                Ok(trails.flat_map(|trail| source.elements(&trail).iter().collect::<Vec<_>>()).collect())
            }
        });
        found.and_then(|it| it.as_ref().ok()).cloned().unwrap_or_default()
    }
}

impl Viewer for PaletteViewer {
    fn replace(&mut self, _: &Asset) -> bool {
        false
    }

    fn ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let (selected, colours) = (self.selected(ui.ctx(), cx), theme::colours(ui));
        let (room, response) = ui.allocate_exact_size(ui.available_size(), Sense::click());
        let response = response.accessible_name("Palette");
        let columns = (self.palette.colours.len() as f32).sqrt().ceil() as usize;
        let columns = columns.next_power_of_two();
        let cells = vec2(columns as f32, self.palette.colours.len().div_ceil(columns).max(1) as f32);
        let side = (room.shrink(6.0).size() / cells).min_elem().floor().clamp(1.0, 44.0);
        let corner = (room.center() - cells * side / 2.0).round();
        for (index, colour) in self.palette.colours.iter().enumerate() {
            let at = corner + vec2((index % columns) as f32, (index / columns) as f32) * side;
            let rect = Rect::from_min_size(at, vec2(side, side));
            ui.painter().rect_filled(rect.shrink(0.5), 1.0, theme::from_rgba(*colour));
            if selected.contains(index as u64) {
                ui.painter().rect_stroke(rect, 1.0, (3.0, colours.on_highlight), StrokeKind::Inside);
                ui.painter().rect_stroke(rect, 1.0, (2.0, colours.highlight), StrokeKind::Inside);
            }
            if response.hover_pos().is_some_and(|pointer| rect.contains(pointer)) {
                ui.painter().rect_stroke(rect, 1.0, (1.0, colours.strong), StrokeKind::Inside);
                let origin = self.palette.source.origin(index);
                cx.hover = Some(Hover::new(
                    format!("colour {index} · #{}", hex::encode_upper(&colour[..3])),
                    origin.as_ref(),
                ));
                cx.actions.extend(origin.filter(|_| response.clicked()).map(Action::Pick));
            }
        }
    }
}
