//! The list of keys, and what the program is.

use egui::{Grid, RichText, ScrollArea, Ui};

use crate::ui::command::Command;
use crate::ui::{theme, viewers, widgets, workbench};

/// Keys, and what they do.
type Keys<'a> = &'a [(&'a str, &'a str)];

/// Besides the commands' own.
const WINDOW: Keys = &[
    ("Ctrl+Plus, Ctrl+Minus, Ctrl+0", "Larger, smaller and normal text size"),
    ("Escape", "Close a dialog or a menu"),
];

const LISTS: Keys = &[
    ("Arrows, Page Up/Down, Home, End", "Move; left and right close and open"),
    ("Enter, double-click", "Open, or follow a reference"),
    ("Ctrl+click, Shift+click", "Choose several"),
    ("Ctrl+A", "Choose all of a gallery"),
    ("Right-click", "Export, copy and the tools"),
];

const FIELDS: Keys = &[
    ("Enter, double-click, a digit", "Edit the value"),
    ("Drag a number", "Change it; faster with Shift, finer with Ctrl"),
];
const HEX: Keys = &[
    ("Drag, Shift+arrows, Ctrl+A", "Select bytes"),
    ("Ctrl+Home, Ctrl+End", "First and last byte"),
    ("Enter, double-click", "The field or asset at a byte"),
    ("Enter, Shift+Enter, when finding", "Next and previous match"),
    ("[, ]", "Previous and next range of a scattered selection"),
    ("Ctrl+C", "Copy as hex"),
    ("Digits, Ctrl+V", "Write over the bytes; in the text column, as text"),
];

pub fn keys_ui(ui: &mut Ui) {
    let keyed: Vec<_> = Command::all().map(|command| (command.keys(ui.ctx()), command.label())).collect();
    let keyed = keyed.iter().filter(|(keys, _)| !keys.is_empty());
    let commands = keyed.map(|(keys, label)| (keys.as_str(), label.trim_end_matches('…')));
    let commands: Vec<(&str, &str)> = commands.chain(WINDOW.iter().copied()).collect();
    let sections: [&[(&str, Keys)]; 3] = [
        &[("Everywhere", &commands)],
        &[("Trees and lists", LISTS), ("Fields", FIELDS), ("Hex", HEX), ("Tools", workbench::KEYS)],
        viewers::KEYS,
    ];
    let room = ui.ctx().content_rect().size();
    ui.set_width((room.x - 80.0).min(1200.0));
    widgets::title_ui(ui, "Keys and mouse");
    ScrollArea::vertical().max_height(room.y - 140.0).min_scrolled_height(room.y - 140.0).show(ui, |ui| {
        ui.columns_const(|columns: &mut [Ui; 3]| {
            for (ui, sections) in columns.iter_mut().zip(sections) {
                sections.iter().for_each(|(title, keys)| section_ui(ui, title, keys));
            }
        });
    });
}

fn section_ui(ui: &mut Ui, title: &str, keys: Keys) {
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
                ui.strong(widgets::native_keys(ui, keys));
                ui.label(widgets::native_keys(ui, effect));
                ui.end_row();
            }
        });
}

pub fn about_ui(ui: &mut Ui) {
    ui.set_width(420.0);
    widgets::title_ui(ui, concat!("assetscope ", env!("CARGO_PKG_VERSION")));
    ui.label(concat!(env!("CARGO_PKG_DESCRIPTION"), "."));
    ui.add_space(6.0);
    ui.weak("The demo collection is synthetic and holds nothing from any game. The manual credits the researchers behind each format.");
    ui.weak(concat!("Licence: ", env!("CARGO_PKG_LICENSE"), ". Icons by Lucide."));
}
