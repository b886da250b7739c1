//! The asset, under its name and options.

use egui::{RichText, Ui};

use super::gallery::Gallery;
use super::node_icon;
use super::options::option_row_ui;
use crate::asset::Asset;
use crate::bytes::{Address, Severity};
use crate::library::Document;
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
    pub viewer: Option<Box<dyn Viewer>>,
    gallery: Gallery,
    prefers_gallery: bool,
    /// Whether to tell a newcomer that the picture can be clicked.
    pub shows_hint: bool,
}

impl ViewerPane {
    /// `tools_ui` draws what follows the asset's name.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        workbench: &mut Workbench,
        cx: &mut Cx,
        tools_ui: impl FnOnce(&mut Ui, &mut Cx),
    ) {
        let Some(view) = cx.view else {
            (self.shown, self.viewer) = (None, None);
            return welcome_ui(ui, cx);
        };
        self.follow(view);
        widgets::toolbar(ui, |ui| self.heading_ui(ui, view, cx, tools_ui));
        ui.painter().hline(
            ui.max_rect().x_range(),
            ui.cursor().top(),
            (1.0, theme::colours(ui).line.gamma_multiply(0.6)),
        );
        widgets::viewer_area(ui, |ui| match &mut self.viewer {
            Some(viewer) if !self.prefers_gallery => {
                viewer.ui(ui, cx);
                if let Some(picture) =
                    viewer.picture_area().filter(|_| self.shows_hint && cx.selection().is_none())
                {
                    hint_ui(ui, picture, &view.document.asset);
                }
            }
            _ if view.node.is_branch() => self.gallery.ui(ui, view, workbench, cx),
            _ => no_picture_ui(ui, &view.document),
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

    fn heading_ui(&mut self, ui: &mut Ui, view: &View, cx: &mut Cx, tools_ui: impl FnOnce(&mut Ui, &mut Cx)) {
        let (node, colours) = (&view.node, theme::colours(ui));
        let (icon, colour) = node_icon(ui, node);
        ui.add_space(2.0);
        ui.label(RichText::new(icon.unicode()).color(colour));
        ui.label(RichText::new(cx.names.title_of(node)).color(colours.strong).size(14.0));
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
        tools_ui(ui, cx);
        ui.add_space(4.0);
        if let Some((key, value)) = option_row_ui(ui, &view.document.remarks.options) {
            cx.act(Action::SetOption(key, value));
        }
    }
}

pub fn has_anything_to_show(View { node, document, .. }: &View) -> bool {
    !matches!(document.asset, Asset::None)
        || node.is_branch()
        || !document.remarks.options.is_empty()
        || document.worst_problem() > Some(Severity::Note)
        || node.size() == Some(0)
}

fn no_picture_ui(ui: &mut Ui, document: &Document) {
    if let Some(problem) = document.problems.iter().rfind(|problem| problem.severity > Severity::Note) {
        widgets::placeholder(ui, theme::severity_icon(problem.severity), &problem.to_string());
    } else if document.bytes.as_ref().is_some_and(|bytes| bytes.is_empty()) {
        widgets::placeholder(ui, Icon::File, "This file is empty.");
    } else {
        widgets::placeholder(ui, Icon::ListTree, "This has no picture.");
    }
}

fn hint_ui(ui: &Ui, picture: egui::Rect, asset: &Asset) {
    const MARGIN: f32 = 24.0;
    /// A scene has its axes in the top right corner.
    const AXES_WIDTH: f32 = 84.0;
    let text = match asset {
        Asset::Scene(_) => "Click anything in the picture to land on the bytes that made it.",
        Asset::Sprite(_) | Asset::Image(_) => "Click any pixel to land on the bytes that made it.",
        _ => return,
    };
    let colours = theme::colours(ui);
    let mut job = widgets::marked(ui, Icon::MousePointerClick, colours.accent, text);
    let picture =
        picture.with_max_x(picture.right() - if matches!(asset, Asset::Scene(_)) { AXES_WIDTH } else { 0.0 });
    job.wrap.max_width = (picture.width() - 2.0 * MARGIN).max(AXES_WIDTH);
    let galley = ui.painter().layout_job(job);
    let rect =
        egui::Align2::CENTER_TOP.anchor_size(picture.center_top() + egui::vec2(0.0, 16.0), galley.size());
    ui.painter().rect(
        rect.expand2(egui::vec2(12.0, 6.0)),
        14.0,
        colours.panel,
        (1.0, colours.accent),
        egui::StrokeKind::Inside,
    );
    ui.painter().galley(rect.min, galley, colours.text);
    let hint = ui.interact(rect, ui.make_persistent_id("hint"), egui::Sense::hover());
    hint.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, text));
}

fn welcome_ui(ui: &mut Ui, cx: &mut Cx) {
    if cx.session.waiting().is_some() {
        return widgets::placeholder(ui, Icon::FolderOpen, "Opening…");
    }
    widgets::placeholder(ui, Icon::FolderOpen, "Drop a sprite, ROM, archive, disc image or folder here.");
    ui.add_space(8.0);
    ui.vertical_centered(|ui| {
        for (command, about) in [
            (Command::OpenFiles, "Formats are recognised by content"),
            (Command::OpenFolder, "Everything in it, archives included"),
            (Command::OpenDemo, "A made-up sample for each game"),
        ] {
            if ui.add_sized([140.0, 24.0], egui::Button::new(command.label())).on_hover_text(about).clicked()
            {
                cx.act(Action::Run(command));
            }
        }
    });
}
