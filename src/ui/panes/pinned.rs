//! A second viewer, which stays on one asset.

use egui::Ui;

use super::viewer::ViewerPane;
use crate::asset::Settings;
use crate::bytes::Address;
use crate::ui::session::View;
use crate::ui::task::Derived;
use crate::ui::theme::Icon;
use crate::ui::viewers::Link;
use crate::ui::workbench::Workbench;
use crate::ui::{Action, Cx, widgets};

#[derive(Default)]
pub struct PinnedPane {
    /// By the session's revision too.
    view: Derived<(Address, Settings, u64), View>,
    pub pane: ViewerPane,
    link: Link,
}

impl PinnedPane {
    pub fn ui(&mut self, ui: &mut Ui, first: &mut ViewerPane, workbench: &mut Workbench, cx: &mut Cx) {
        let Some(mut pin) = cx.memory.pin.clone() else {
            return widgets::placeholder(ui, Icon::Pin, "Pin an asset to keep it here.");
        };
        let key = (pin.address.clone(), pin.options.clone(), cx.session.revision);
        let decode = || {
            let (library, (address, options, _)) = (cx.session.library.clone(), key.clone());
            move |progress: &_| View::decode(library.node(address.as_str())?, options, progress)
        };
        if let Some(Err(error)) = self.view.get(ui.ctx(), key.clone(), decode) {
            return widgets::failure_ui(ui, error);
        }
        let Some((_, view)) = self.view.latest() else {
            return widgets::placeholder(ui, Icon::Pin, "Opening…");
        };
        let viewed = cx.node().cloned();
        cx.with_view(view, |cx| {
            self.pane.ui(ui, workbench, cx, |ui, cx| {
                widgets::icon_toggle(ui, Icon::Link, "Link the camera and frame", &mut pin.is_linked);
                if widgets::icon_button(ui, Icon::ArrowLeftRight, "Swap the two viewers").clicked() {
                    cx.actions.extend(viewed.map(Action::Pin));
                    cx.act(Action::Show(view.node.clone()));
                }
            });
            // It has options of its own, so that one asset can be seen two ways.
            cx.actions.retain(|action| match action {
                Action::SetOption(key, value) => {
                    pin.options.insert(key.to_string(), value.clone());
                    ui.ctx().request_repaint();
                    false
                }
                _ => true,
            });
        });
        match (&mut first.viewer, &mut self.pane.viewer) {
            (Some(first), Some(second)) if pin.is_linked => {
                self.link.follow(ui.ctx(), &mut **first, &mut **second);
            }
            _ => self.link = Link::default(),
        }
        cx.memory.pin = Some(pin);
    }
}
