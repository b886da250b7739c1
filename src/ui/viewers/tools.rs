//! The tools that several viewers have, so that they look and work alike.

use std::sync::Arc;

use egui::{ColorImage, Key, Response, Ui};

use crate::asset::Picture;
use crate::bytes::{Result, Severity};
use crate::ui::task::Task;
use crate::ui::theme::Icon;
use crate::ui::{Action, Cx, widgets};

/// Names something that is drawn by hand and takes the pointer.
pub fn surface(response: Response, name: &str) -> Response {
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, name));
    response
}

/// Says whether the user asked to see everything.
pub fn fit_ui(ui: &mut Ui) -> bool {
    widgets::icon_button(ui, Icon::Maximize, "Fit (F)").clicked() || widgets::viewer_key(ui, Key::F)
}

/// Gives `selected` back if the user asked to see it close up.
pub fn zoom_to_selection_ui<T>(ui: &mut Ui, selected: Option<T>) -> Option<T> {
    let button = |ui: &mut Ui| widgets::icon_button(ui, Icon::Focus, "Zoom to the selection (C)");
    let is_clicked = ui.add_enabled_ui(selected.is_some(), button).inner.clicked();
    selected.filter(|_| is_clicked || widgets::viewer_key(ui, Key::C))
}

/// Puts a picture on the clipboard, once it has been made in the background.
#[derive(Default)]
pub struct PictureCopier(Option<Task<ColorImage>>);

impl PictureCopier {
    pub fn start(
        &mut self,
        ctx: &egui::Context,
        make: impl FnOnce() -> Result<Arc<Picture>> + Send + 'static,
    ) {
        self.0 = Some(Task::spawn(ctx, |_| Ok(widgets::color_image(&*make()?))));
    }

    /// Call it every frame.
    pub fn report(&mut self, ctx: &egui::Context, cx: &mut Cx) {
        let copied = Task::finish(&mut self.0).map(|image| image.map(|image| ctx.copy_image(image)));
        cx.actions.extend(copied.map(|result| match result {
            Ok(()) => Action::Notify(Severity::Note, "Copied the picture".to_owned()),
            Err(error) => Action::Notify(Severity::Error, error.to_string()),
        }));
    }
}
