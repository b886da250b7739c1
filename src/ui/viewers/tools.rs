//! The tools that several viewers have, so that they look and work alike.

use std::collections::VecDeque;
use std::sync::Arc;

use egui::{ColorImage, Key, Response, Ui};

use crate::asset::{Origin, Picture};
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

/// The latest picks in all viewers of one sort, each with a hash of its view and its bytes.
type Picks<T> = VecDeque<(egui::Id, T)>;

fn pick_key(origin: &Origin, cx: &Cx) -> egui::Id {
    egui::Id::unique((cx.node().map(|node| node.address()), &origin.bytes, &origin.also))
}

/// Many elements may share their bytes, so going back has to know which of them was clicked.
pub fn remember_pick<T: Clone + Send + Sync + 'static>(
    ctx: &egui::Context,
    origin: &Origin,
    pick: T,
    cx: &Cx,
) {
    const KEPT: usize = 200;
    ctx.data_mut(|data| {
        let picks: &mut Picks<T> = data.get_temp_mut_or_default(egui::Id::NULL);
        picks.push_front((pick_key(origin, cx), pick));
        picks.truncate(KEPT);
    });
}

pub fn recall_pick<T: Clone + Send + Sync + 'static>(
    ctx: &egui::Context,
    origin: &Origin,
    cx: &Cx,
) -> Option<T> {
    let key = pick_key(origin, cx);
    ctx.data_mut(|data| {
        let picks: &mut Picks<T> = data.get_temp_mut_or_default(egui::Id::NULL);
        picks.iter().find(|(known, _)| *known == key).map(|(_, pick)| pick.clone())
    })
}
