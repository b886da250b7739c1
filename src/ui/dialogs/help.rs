//! The list of keys, and what the program is.

use egui::{Grid, RichText, ScrollArea, Ui};

use crate::ui::command::Command;
use crate::ui::{theme, viewers, widgets, workbench};

const LISTS: &[(&str, &str)] = &[
    ("Arrows, Page Up, Page Down, Home, End", "Move; left and right close and open"),
    ("Enter", "Open, or follow a reference"),
    ("Ctrl+click, Shift+click", "Choose several"),
    ("Right-click", "Export, copy and the tools"),
];

const HEX: &[(&str, &str)] = &[
    ("Drag, Shift+arrows", "Select bytes"),
    ("Ctrl+Home, Ctrl+End", "First and last byte"),
    ("Double-click, Enter", "Select the field, or open the asset, at a byte"),
    ("Ctrl+C", "Copy as hex"),
];

const VIEWERS: &[(&str, &str)] = &[
    ("Click", "Select the bytes behind it"),
    ("Drag, wheel", "Move and zoom"),
    ("F", "Fit"),
    ("Space", "Play or pause"),
    ("Comma, full stop", "Step back and forward"),
    ("G", "Grid"),
    ("L", "Loop a sound or an animation"),
];

pub fn keys_ui(ui: &mut Ui) {
    let keyed = Command::all().filter_map(|it| Some((ui.ctx().format_shortcut(&it.shortcut()?), it.label())));
    let commands: Vec<(String, &str)> = keyed.collect();
    let commands: Vec<(&str, &str)> =
        commands.iter().map(|(keys, label)| (keys.as_str(), label.trim_end_matches('…'))).collect();
    let left = [("Everywhere", &commands[..]), ("Trees and lists", LISTS), ("Hex", HEX)];
    let right = [("Every viewer", VIEWERS), ("3D", viewers::SCENE_KEYS), ("Tools", workbench::KEYS)];
    let room = ui.ctx().content_rect().size();
    ui.set_width((room.x - 80.0).min(900.0));
    title_ui(ui, "Keys and mouse");
    ScrollArea::vertical().max_height(room.y - 170.0).min_scrolled_height(room.y - 170.0).show(ui, |ui| {
        ui.columns_const(|columns: &mut [Ui; 2]| {
            for (ui, sections) in columns.iter_mut().zip([left, right]) {
                sections.into_iter().for_each(|(title, keys)| section_ui(ui, title, keys));
            }
        });
    });
}

fn section_ui(ui: &mut Ui, title: &str, keys: &[(&str, &str)]) {
    ui.add_space(8.0);
    ui.label(RichText::new(title).color(theme::colours(ui).accent));
    let half = ui.available_width() / 2.0 - 10.0;
    Grid::new(title)
        .num_columns(2)
        .min_col_width(half)
        .max_col_width(half)
        .min_row_height(15.0)
        .striped(true)
        .show(ui, |ui| {
            for (keys, effect) in keys {
                ui.strong(*keys);
                ui.label(*effect);
                ui.end_row();
            }
        });
}

pub fn about_ui(ui: &mut Ui) {
    ui.set_width(420.0);
    title_ui(ui, concat!("assetscope ", env!("CARGO_PKG_VERSION")));
    ui.label(concat!(env!("CARGO_PKG_DESCRIPTION"), "."));
    ui.add_space(6.0);
    ui.weak("The demo collection is synthetic and holds nothing from any game. The manual credits the researchers behind each format.");
    ui.weak(concat!("Licence: ", env!("CARGO_PKG_LICENSE"), ". Icons by Lucide."));
}

pub fn title_ui(ui: &mut Ui, title: &str) {
    ui.horizontal(|ui| {
        ui.heading(title);
        if widgets::right_to_left(ui, |ui| widgets::icon_button(ui, theme::Icon::X, "Close").clicked()) {
            ui.close();
        }
    });
    ui.add_space(6.0);
}
