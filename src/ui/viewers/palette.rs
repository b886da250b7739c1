//! A palette as swatches, each tied to its bytes.

use egui::{Rect, Sense, StrokeKind, Ui, vec2};

use super::Viewer;
use super::tools::surface;
use super::tracer::Tracer;
use crate::asset::{Asset, Palette};
use crate::bytes::Trail;
use crate::ui::command::Command;
use crate::ui::theme::{self, Icon};
use crate::ui::{Action, Cx, widgets};

pub fn open(asset: &Asset) -> Option<Box<dyn Viewer>> {
    let Asset::Palette(palette) = asset else { return None };
    Some(Box::new(PaletteViewer::new(palette.clone())))
}

pub struct PaletteViewer {
    palette: Palette,
    tracer: Tracer,
}

impl PaletteViewer {
    pub fn new(palette: Palette) -> Self {
        Self { tracer: Tracer::new(palette.source.clone()), palette }
    }

    /// Lights the entries that the selection is, or draws on.
    fn follow(&mut self, ctx: &egui::Context, cx: &mut Cx) {
        self.tracer.follow_with(ctx, cx, |source, cx| {
            let origin = cx.selection().and_then(|selection| selection.origin.as_ref());
            let also = origin.map(|it| it.also.clone());
            move |trail| {
                let drawn_on = also.into_iter().flatten().map(|(_, it)| source.elements(&Trail::new(it)));
                let found: Vec<_> = drawn_on.chain([source.elements(trail)]).collect();
                found.iter().flat_map(|entries| entries.iter()).collect()
            }
        });
    }
}

impl Viewer for PaletteViewer {
    fn contents_ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        if self.palette.colours.is_empty() {
            return widgets::placeholder(ui, Icon::Palette, "This palette has no colours.");
        }
        self.follow(ui.ctx(), cx);
        let colours = theme::colours(ui);
        let (room, response) = ui.allocate_exact_size(ui.available_size(), Sense::click());
        let response = surface(response, "Palette");
        let columns = (self.palette.colours.len() as f32).sqrt().ceil() as usize;
        let columns = columns.next_power_of_two();
        let cells = vec2(columns as f32, self.palette.colours.len().div_ceil(columns) as f32);
        let side = (room.shrink(6.0).size() / cells).min_elem().floor().clamp(1.0, 44.0);
        let corner = (room.center() - cells * side / 2.0).round();
        for (index, colour) in self.palette.colours.iter().enumerate() {
            let at = corner + vec2((index % columns) as f32, (index / columns) as f32) * side;
            let rect = Rect::from_min_size(at, vec2(side, side));
            // The outline shows a swatch of the panel's own colour, and the slash one that is transparent.
            let (swatch, is_opaque) = (rect.shrink(0.5), colour[3] == u8::MAX);
            ui.painter().rect_filled(rect, 1.0, colours.line);
            if !is_opaque {
                ui.painter().line_segment([swatch.left_bottom(), swatch.right_top()], (1.0, colours.strong));
            }
            ui.painter().rect_filled(swatch, 1.0, theme::from_rgba(*colour));
            if self.tracer.lit().contains(index as u64) {
                ui.painter().rect_stroke(rect, 1.0, (3.0, colours.on_highlight), StrokeKind::Inside);
                ui.painter().rect_stroke(rect, 1.0, (2.0, colours.highlight), StrokeKind::Inside);
            }
            // An edge belongs to one of its two swatches.
            if response
                .hover_pos()
                .is_some_and(|it| rect.contains(it) && it.x < rect.max.x && it.y < rect.max.y)
            {
                ui.painter().rect_stroke(rect, 1.0, (1.0, colours.strong), StrokeKind::Outside);
                let digits = hex::encode_upper(&colour[..if is_opaque { 3 } else { 4 }]);
                self.tracer.hover(ui.ctx(), cx, index, format!("colour {index} · #{digits}"));
                if response.double_clicked() {
                    cx.act(Action::Run(Command::EditValue));
                } else if response.clicked() {
                    self.tracer.pick(ui.ctx(), index..index + 1);
                }
            }
        }
    }
}
