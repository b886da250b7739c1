//! A table's columns as curves over its first.

use egui::Ui;
use egui_plot::{Corner, Legend, Line};

use crate::asset::{Row, Table};
use crate::ui::theme;
use crate::ui::workbench::plots;

/// Takes the upper half of `ui`.
pub fn curves_ui(ui: &mut Ui, table: &Table) {
    let colours = theme::colours(ui);
    let across = table.columns.first().map_or("", String::as_str);
    let plot = plots::named_axes(plots::fixed("curves"), [across, ""]).height(ui.available_height() / 2.0);
    plot.set_margin_fraction([0.02, 0.04].into())
        .legend(Legend::default().position(Corner::RightBottom))
        .show(ui, |plot| {
            let inks = [colours.accent, colours.text, colours.weak].into_iter().cycle();
            for ((column, name), ink) in table.columns.iter().enumerate().skip(1).zip(inks) {
                let point =
                    |row: &Row| Some([row.cells.first()?.as_f64()?, row.cells.get(column)?.as_f64()?]);
                plot.line(
                    Line::new(name, table.rows.iter().filter_map(point).collect::<Vec<_>>()).color(ink),
                );
            }
        });
}
