//! One line on what is under the pointer, or else what is selected.

use std::sync::Arc;
use std::time::Duration;

use egui::{Frame, Label, Margin, Panel, RichText, Ui};

use crate::bytes::{Region, Trail};
use crate::jobs::Progress;
use crate::ui::context::Hover;
use crate::ui::session::Selection;
use crate::ui::task::Derived;
use crate::ui::{Cx, theme, widgets};

/// Work that is done sooner than this is not worth a flicker.
const PATIENCE: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct StatusBar {
    hover: Option<Hover>,
    /// Following bytes out to their file may replay a decoder.
    trail: Derived<Region, Arc<Trail>>,
}

impl StatusBar {
    /// The bytes under the pointer, or those that it has just left.
    pub fn hovered(&self) -> Option<Arc<Trail>> {
        self.hover.as_ref()?.bytes.as_ref()?;
        self.trail.latest().map(|(_, trail)| trail.clone())
    }

    pub fn set_hover(&mut self, ctx: &egui::Context, hover: Option<Hover>) {
        let before = self.hovered();
        if hover.as_ref().map(|it| &it.text) != self.hover.as_ref().map(|it| &it.text) {
            ctx.request_repaint();
        }
        match hover.as_ref().and_then(|hover| hover.bytes.clone()) {
            Some(bytes) => _ = self.trail.get(ctx, bytes.clone(), || |_: &_| Ok(Arc::new(Trail::new(bytes)))),
            None => self.trail = Derived::default(),
        }
        self.hover = hover;
        if before.as_deref().map(Trail::start) != self.hovered().as_deref().map(Trail::start) {
            ctx.request_repaint();
        }
    }

    /// Gives whether the user cancelled the request that is being waited for.
    pub fn ui(&self, ui: &mut Ui, saving: Option<&Progress>, cx: &Cx) -> bool {
        let colours = theme::colours(ui);
        let frame = Frame::new().fill(colours.chrome).inner_margin(Margin::symmetric(10, 2));
        let panel = Panel::bottom("status").frame(frame).show_separator_line(false).exact_size(24.0);
        let line = match (&self.hover, cx.selection()) {
            (Some(hover), _) => RichText::new(with_place(hover.text.clone(), self.hovered().as_deref())),
            (None, Some(selection)) => RichText::new(describe(selection)),
            (None, None) => RichText::default(),
        };
        let shown = panel.show(ui, |ui| {
            widgets::right_to_left(ui, |ui| {
                saving.map(|progress| widgets::progress_ui(ui, "Saving", progress));
                // Only a long edit, such as a patch, counts its progress.
                let editing = cx.session.editing.progress().filter(|progress| progress.fraction().is_some());
                editing.map(|progress| widgets::progress_ui(ui, "Editing", progress));
                let is_cancelled = match cx.session.waiting() {
                    Some((waited, progress)) if waited >= PATIENCE => {
                        widgets::progress_ui(ui, "Reading", progress)
                    }
                    Some((waited, _)) => {
                        ui.ctx().request_repaint_after(PATIENCE - waited);
                        false
                    }
                    None => false,
                };
                widgets::left_to_right(ui, |ui| ui.add(Label::new(line).truncate()));
                is_cancelled
            })
        });
        shown.inner
    }
}

fn describe(selection: &Selection) -> String {
    let field = selection.field.as_ref().map_or("no field", |(_, text)| text);
    with_place(Hover::new(field, selection.origin.as_ref()).text, Some(&selection.trail))
}

/// Adds where the bytes lie in the file on disk.
fn with_place(text: String, trail: Option<&Trail>) -> String {
    let outermost = trail.and_then(|trail| trail.steps().last());
    let Some((step, hull)) = outermost.and_then(|step| Some((step, step.region.ranges.hull()?))) else {
        return text;
    };
    let (name, size) = (step.region.layer.name(), widgets::count(step.region.ranges.count(), "byte"));
    if let count @ 2.. = step.region.ranges.iter().len() {
        return format!(
            "{text} · {name}, {size} in {count} ranges from {:#X} to {:#X}",
            hull.start,
            hull.end - 1
        );
    }
    format!("{text} · {name} {:#X}, {}{size}", hull.start, if step.exact { "" } else { "in a block of " })
}
