//! What the viewed node is, in a few lines.

use egui::{Button, Grid, Label, RichText, ScrollArea, Sense, Ui};

use crate::bytes::ErrorKind;
use crate::formats::Fact;
use crate::library::{FileHashes, Hashes, Node, NodeId};
use crate::ui::task::Derived;
use crate::ui::theme::{self, Icon};
use crate::ui::{Cx, widgets};

#[derive(Default)]
pub struct Summary {
    /// The node whose hashes were asked for. They take a pass over every byte.
    hashed: Option<NodeId>,
    hashes: Derived<Node, Hashes>,
}

impl Summary {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let Some(view) = &cx.session.view else {
            return widgets::placeholder(ui, Icon::Info, "Nothing is open.");
        };
        let node = &view.node;
        let plain = |label: &'static str, value: String| Fact { label: label.into(), value, passed: None };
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
                        ui.weak(&*fact.label);
                        verdict_ui(ui, fact, &fact.value);
                        ui.end_row();
                    }
                });
                if node.bytes().is_some() {
                    ui.add_space(6.0);
                    self.hashes_ui(ui, node, cx);
                }
            });
        });
    }

    fn hashes_ui(&mut self, ui: &mut Ui, node: &Node, cx: &mut Cx) {
        if self.hashed != Some(node.id()) {
            let tooltip = "CRC-32, MD5 and SHA-1, as Redump and No-Intro list them";
            if !widgets::button(ui, true, Button::new("Show the hashes"), tooltip) {
                return;
            }
            *self = Self { hashed: Some(node.id()), ..Self::default() };
        }
        let work = || {
            let node = node.clone();
            move |progress: &_| node.hashes(progress)
        };
        let error_colour = theme::colours(ui).error;
        let fault_ui =
            |ui: &mut Ui, text: String| ui.label(widgets::marked(ui, Icon::CircleX, error_colour, &text));
        match self.hashes.get(ui.ctx(), node.clone(), work) {
            Some(Ok(Hashes { files, damage })) => {
                damage.first().inspect(|problem| _ = fault_ui(ui, problem.to_string()));
                files.iter().for_each(|file| file_hashes_ui(ui, file, cx));
            }
            Some(Err(error)) if error.kind() == ErrorKind::Cancelled => self.hashed = None,
            Some(Err(error)) => _ = fault_ui(ui, error.to_string()),
            None => {
                ui.horizontal(|ui| self.hashes.progress().map(|it| widgets::progress_ui(ui, "Hashing", it)));
            }
        }
    }
}

fn file_hashes_ui(ui: &mut Ui, file: &FileHashes, cx: &mut Cx) {
    const NAME_WIDTH: f32 = 46.0;
    ui.label(format!("{}, {}", file.name, widgets::count(file.size, "byte")));
    for (name, hash) in [("CRC-32", &file.crc32), ("MD5", &file.md5), ("SHA-1", &file.sha1)] {
        ui.horizontal(|ui| {
            let taken = ui.weak(name).rect.width();
            ui.add_space((NAME_WIDTH - taken).max(0.0));
            let label = Label::new(RichText::new(hash).monospace()).wrap().sense(Sense::click());
            if ui.add(label).on_hover_text("Copy").clicked() {
                cx.copy(ui, &format!("the {name}"), hash.clone());
            }
        });
    }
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
