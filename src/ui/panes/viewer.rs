//! The asset, under its name and options.

use egui::{RichText, Ui};

use super::gallery::Gallery;
use super::node_icon;
use super::options::option_row_ui;
use crate::asset::Asset;
use crate::bytes::{Address, Severity};
use crate::ui::command::Command;
use crate::ui::session::View;
use crate::ui::theme::{self, Icon};
use crate::ui::viewers::{self, Viewer};
use crate::ui::workbench::Workbench;
use crate::ui::{Action, Cx, widgets};

#[derive(Default)]
pub struct ViewerPane {
    /// The serial and address of the view that the viewer was made for.
    shown: Option<(u64, Address)>,
    viewer: Option<Box<dyn Viewer>>,
    gallery: Gallery,
    prefers_gallery: bool,
    /// Whether to tell a newcomer that the picture can be clicked.
    pub shows_hint: bool,
}

impl ViewerPane {
    pub fn ui(&mut self, ui: &mut Ui, workbench: &mut Workbench, cx: &mut Cx) {
        let Some(view) = &cx.session.view else {
            (self.shown, self.viewer) = (None, None);
            return welcome_ui(ui, cx);
        };
        self.follow(view);
        widgets::toolbar(ui, |ui| self.heading_ui(ui, view, cx));
        ui.painter().hline(
            ui.max_rect().x_range(),
            ui.cursor().top(),
            (1.0, theme::colours(ui).line.gamma_multiply(0.6)),
        );
        let failure = view.document.problems.iter().rfind(|problem| problem.severity > Severity::Note);
        let is_branch = view.node.is_branch();
        ui.scope_builder(egui::UiBuilder::new().id_salt("asset").max_rect(ui.available_rect_before_wrap()), |ui| {
            ui.spacing_mut().item_spacing = ui.ctx().global_style().spacing.item_spacing;
            match (&mut self.viewer, failure) {
                (Some(viewer), _) if !self.prefers_gallery => {
 viewer.ui(ui, cx);
 if self.shows_hint { paint_hint(ui, &view.document.asset); }
}
                _ if is_branch => self.gallery.ui(ui, view, workbench, cx),
                (_, Some(problem)) => widgets::placeholder(ui, theme::severity_icon(problem.severity), &problem.to_string()),
                _ if view.document.fields.roots().len() > 0 => {
                    widgets::placeholder(ui, Icon::ListTree, "This has no picture. Its fields and bytes are in the other panes.");
                }
                _ => widgets::placeholder(
                    ui,
                    Icon::Binary,
                    "The format is not known. Its bytes are in the hex pane: select some and right-click to try them as a picture, points or sound.",
                ),
            }
        });
    }

    fn follow(&mut self, view: &View) {
        if self.shown.as_ref().is_some_and(|(serial, _)| *serial == view.serial) {
            return;
        }
        let before = self.shown.replace((view.serial, view.node.address().clone()));
        let is_same_node = before.is_some_and(|(_, address)| address == *view.node.address());
        let asset = &view.document.asset;
        if !(is_same_node && self.viewer.as_mut().is_some_and(|viewer| viewer.replace(asset))) {
            (self.viewer, self.prefers_gallery) = (viewers::open(asset), false);
        }
    }

    fn heading_ui(&mut self, ui: &mut Ui, view: &View, cx: &mut Cx) {
        let (node, colours) = (&view.node, theme::colours(ui));
        let (icon, colour) = node_icon(ui, node);
        ui.add_space(2.0);
        ui.label(RichText::new(icon.unicode()).color(colour));
        ui.label(RichText::new(node.title()).color(colours.strong).size(14.0));
        if let Some(caption) = node.caption() {
            ui.weak(caption);
        }
        if self.viewer.is_some() && node.is_branch() {
            widgets::icon_toggle(
                ui,
                Icon::LayoutGrid,
                "Show what is inside as a gallery",
                &mut self.prefers_gallery,
            );
        }
        ui.add_space(8.0);
        if let Some((key, value)) = option_row_ui(ui, &view.document.remarks.options) {
            cx.act(Action::SetOption(key, value));
        }
    }
}

fn paint_hint(ui: &Ui, asset: &Asset) {
    const BELOW_THE_TOOLBAR: f32 = 56.0;
    let text = match asset {
        Asset::Scene(_) => "Click anything in the picture to land on the bytes that made it.",
        Asset::Sprite(_) | Asset::Image(_) => "Click any pixel to land on the bytes that made it.",
        _ => return,
    };
    let colours = theme::colours(ui);
    let galley = ui.painter().layout_job(widgets::marked(ui, Icon::MousePointerClick, colours.accent, text));
    let rect = egui::Rect::from_center_size(
        ui.max_rect().center_top() + egui::vec2(0.0, BELOW_THE_TOOLBAR),
        galley.size(),
    );
    ui.painter().rect(
        rect.expand2(egui::vec2(12.0, 6.0)),
        14.0,
        colours.panel,
        (1.0, colours.accent),
        egui::StrokeKind::Inside,
    );
    ui.painter().galley(rect.min, galley, colours.text);
}

fn welcome_ui(ui: &mut Ui, cx: &mut Cx) {
    if cx.session.waiting().is_some() {
        return widgets::placeholder(ui, Icon::FolderOpen, "Opening…");
    }
    widgets::placeholder(ui, Icon::FolderOpen, "Drop a sprite, ROM, archive, disc image or folder here.");
    ui.add_space(8.0);
    ui.vertical_centered(|ui| {
        for command in Command::FILE {
            if ui.add_sized([140.0, 24.0], egui::Button::new(command.label())).clicked() {
                cx.act(Action::Run(command));
            }
        }
    });
}
