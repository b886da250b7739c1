//! One line on what is under the pointer, or else what is selected.

use std::sync::Arc;
use std::time::Duration;

use egui::{Frame, Label, Margin, Panel, RichText, Ui};

use crate::bytes::{Region, Span, Trail};
use crate::jobs::Progress;
use crate::library::Whereabouts;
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
    trail: Derived<Region, (Arc<Trail>, String)>,
    /// Where the selection lies in its file, by its serial.
    selected: Derived<u64, String>,
}

impl StatusBar {
    /// The bytes under the pointer, or those that it has just left.
    pub fn hovered(&self) -> Option<Arc<Trail>> {
        self.hover.as_ref()?.bytes.as_ref()?;
        self.trail.latest().map(|(_, (trail, _))| trail.clone())
    }

    pub fn set_hover(&mut self, ctx: &egui::Context, hover: Option<Hover>) {
        let before = self.hovered();
        if hover.as_ref().map(|it| &it.text) != self.hover.as_ref().map(|it| &it.text) {
            ctx.request_repaint();
        }
        match hover.as_ref().and_then(|hover| hover.bytes.clone()) {
            Some(bytes) => {
                _ = self.trail.get(ctx, bytes.clone(), || {
                    |_: &_| {
                        let trail = Trail::new(bytes);
                        let place = place_of(&trail, None);
                        Ok((Arc::new(trail), place))
                    }
                });
            }
            None => self.trail = Derived::default(),
        }
        self.hover = hover;
        if before.as_deref().map(Trail::start) != self.hovered().as_deref().map(Trail::start) {
            ctx.request_repaint();
        }
    }

    fn describe(&mut self, ctx: &egui::Context, selection: &Selection) -> String {
        self.selected.get_soon(ctx, selection.serial, || {
            let (trail, focus) =
                (selection.trail.clone(), selection.origin.as_ref().map(|it| it.focus.clone()));
            move |_| Ok(place_of(&trail, focus.as_ref()))
        });
        let place = self
            .selected
            .latest()
            .filter(|(serial, _)| **serial == selection.serial)
            .map_or("", |(_, place)| place);
        let field = selection.field.as_ref().map_or("no field", |(_, text)| text);
        Hover::new(field, selection.origin.as_ref()).text + place
    }

    /// Gives whether the user cancelled the request that is being waited for.
    pub fn ui(&mut self, ui: &mut Ui, saving: Option<&Progress>, cx: &Cx) -> bool {
        let colours = theme::colours(ui);
        let frame = Frame::new().fill(colours.chrome).inner_margin(Margin::symmetric(10, 2));
        let panel = Panel::bottom("status").frame(frame).show_separator_line(false).exact_size(24.0);
        let line = match (&self.hover, cx.selection()) {
            (Some(hover), _) => {
                let place =
                    self.trail.latest().filter(|_| hover.bytes.is_some()).map_or("", |(_, (_, place))| place);
                RichText::new(format!("{}{place}", hover.text))
            }
            (None, Some(selection)) => RichText::new(self.describe(ui.ctx(), selection)),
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

/// Where the bytes lie in the file on disk, to follow other text.
fn place_of(trail: &Trail, focus: Option<&Span>) -> String {
    let outermost = trail.steps().last().and_then(|step| Some((step, step.region.ranges.hull()?)));
    let Some((step, hull)) = outermost else { return String::new() };
    let (Region { layer, ranges }, whereabouts) = (&step.region, Whereabouts::of(trail, focus));
    let (size, duties) = (widgets::count(ranges.count(), "byte"), whereabouts.duties_in(layer));
    let place = match (ranges.iter().len(), whereabouts.lead_in(layer)) {
        _ if !step.exact => format!("{:#X}, in a block of {size}", hull.start),
        (count, Some(lead)) => {
            let shares: Vec<_> =
                duties.iter().map(|(duty, it)| format!("{} of {}", it.count(), duty.plural())).collect();
            format!(
                "literal at {lead:#X}; {size} in {}: {}",
                widgets::count(count as u64, "range"),
                shares.join(", ")
            )
        }
        (1, None) => format!("{:#X}, {size}", hull.start),
        (count, None) => format!("{size} in {count} ranges from {:#X} to {:#X}", hull.start, hull.end - 1),
    };
    let sector = whereabouts.sector.map(|sector| format!(" · {sector}")).unwrap_or_default();
    format!("{sector} · {} {place}", layer.name())
}
