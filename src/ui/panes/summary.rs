//! What the viewed node is, in a few lines.

use egui::{Grid, Label, ScrollArea, Ui};

use crate::formats::Fact;
use crate::ui::theme::{self, Icon};
use crate::ui::{Cx, widgets};

pub fn summary_ui(ui: &mut Ui, cx: &Cx) {
    let Some(view) = &cx.session.view else {
        return widgets::placeholder(ui, Icon::Info, "Nothing is open.");
    };
    let node = &view.node;
    let plain = |label: &str, value: String| Fact { label: label.to_owned(), value, passed: None };
    let own = [
        Some(plain("Type", format!("{} ({})", node.type_name(), node.kind()))),
        node.size().map(|size| plain("Size", widgets::count(size, "byte"))),
    ];
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        widgets::padded(ui, |ui| {
            let facts = || own.iter().flatten().chain(&view.document.remarks.facts);
            let labels =
                facts().map(|it| widgets::text_width(ui, &it.label, theme::BODY)).fold(0.0, f32::max);
            let room = ui.available_width() - 12.0;
            let widest = room - labels.min(room / 2.0);
            Grid::new("facts").num_columns(2).max_col_width(widest).min_row_height(16.0).show(ui, |ui| {
                for fact in facts() {
                    ui.weak(&fact.label);
                    verdict_ui(ui, fact, &fact.value);
                    ui.end_row();
                }
            });
        });
    });
}

/// `text`, marked with whether the fact's test passed if it is one.
pub fn verdict_ui(ui: &mut Ui, fact: &Fact, text: &str) {
    let colours = theme::colours(ui);
    let label = match fact.passed {
        None => Label::new(text).selectable(true),
        Some(true) => Label::new(widgets::marked(ui, Icon::CircleCheck, colours.good, text)),
        Some(false) => Label::new(widgets::marked(ui, Icon::CircleAlert, colours.warning, text)),
    };
    ui.add(label.wrap());
}
