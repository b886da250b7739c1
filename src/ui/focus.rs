//! Which pane the keys go to.

use egui::{Context, Id, Rect, Ui};

use super::layout::Pane;

pub struct Focus {
    pane: Pane,
    /// Whether the pane has yet to hand the keyboard to its list.
    is_arriving: bool,
    /// The widget that had the keyboard in the last frame.
    widget: Option<Id>,
    /// Where the keyboard has just gone, if it has moved to another widget.
    moved_to: Option<Rect>,
    /// The panes on screen, in the order of drawing.
    shown: Vec<Pane>,
}

/// What holds for the pane that is being drawn.
#[derive(Clone, Copy, Default)]
struct Current {
    has_keys: bool,
    is_arriving: bool,
}

fn current<R>(ctx: &Context, access: impl FnOnce(&mut Current) -> R) -> R {
    ctx.data_mut(|data| access(data.get_temp_mut_or_default(Id::unique("focus"))))
}

/// Whether plain keys are meant for the pane that is being drawn.
pub fn has_keys(ctx: &Context) -> bool {
    current(ctx, |it| it.has_keys)
}

/// True once, for the first list of a pane that the keys have just been sent to.
pub fn take_arrival(ctx: &Context) -> bool {
    current(ctx, |it| std::mem::take(&mut it.is_arriving))
}

/// Says that a widget other than a text box takes all plain keys, Escape too. Call it in every frame that it does.
pub fn claim_letters(ctx: &Context) {
    let pass = ctx.cumulative_pass_nr();
    ctx.data_mut(|data| data.insert_temp(Id::unique("letters"), pass));
}

/// Call it when a shortcut opens an input. What is typed before that is up must not be written over bytes.
pub fn drop_typed_text(ctx: &Context) {
    ctx.input_mut(|input| input.events.retain(|event| !matches!(event, egui::Event::Text(_))));
}

/// Whether letters are text, and not commands.
pub fn is_typing(ctx: &Context) -> bool {
    let claimed = ctx.data(|data| data.get_temp::<u64>(Id::unique("letters")));
    ctx.text_edit_focused() || claimed.is_some_and(|pass| pass + 1 >= ctx.cumulative_pass_nr())
}

impl Default for Focus {
    fn default() -> Self {
        Self { pane: Pane::Viewer, is_arriving: false, widget: None, moved_to: None, shown: Vec::new() }
    }
}

impl Focus {
    pub fn pane(&self) -> Pane {
        self.pane
    }

    /// Leaves it to the pane which of its inputs gets the keyboard.
    pub fn give_to(&mut self, pane: Pane) {
        self.pane = pane;
    }

    /// Gives the keyboard to the pane's list.
    pub fn move_to(&mut self, ctx: &Context, pane: Pane) {
        (self.pane, self.is_arriving) = (pane, true);
        ctx.memory_mut(egui::Memory::stop_text_input);
        ctx.request_repaint();
    }

    /// Goes to the next or previous pane on screen.
    pub fn step(&mut self, ctx: &Context, by: isize) {
        let position = self.shown.iter().position(|pane| *pane == self.pane).unwrap_or(0);
        let next = (position.cast_signed() + by).checked_rem_euclid(self.shown.len().cast_signed());
        if let Some(next) = next {
            self.move_to(ctx, self.shown[next.cast_unsigned()]);
        }
    }

    pub fn begin_frame(&mut self, ctx: &Context) {
        let widget = ctx.memory(egui::Memory::focused);
        let moved = widget.filter(|_| std::mem::replace(&mut self.widget, widget) != widget);
        let response = moved.and_then(|id| ctx.read_response(id));
        self.moved_to = response.filter(|it| it.layer_id == egui::LayerId::background()).map(|it| it.rect);
        self.shown.clear();
    }

    /// Call it before a pane is drawn.
    pub fn enter(&mut self, ui: &Ui, pane: Pane) {
        let is_pressed = ui.input(|it| it.pointer.any_pressed()) && ui.rect_contains_pointer(ui.max_rect());
        let is_reached = self.moved_to.is_some_and(|widget| ui.max_rect().contains(widget.center()));
        if pane != self.pane && (is_pressed || (is_reached && !self.is_arriving)) {
            self.pane = pane;
            ui.ctx().request_repaint();
        }
        self.shown.push(pane);
        // These have no use for letters, so a sprite can be played while the tree is walked.
        let passes_keys_on =
            matches!(self.pane, Pane::Files | Pane::Problems | Pane::Summary | Pane::Links | Pane::Value);
        let has_keys = pane == self.pane || (pane == Pane::Viewer && passes_keys_on);
        let is_arriving = pane == self.pane && std::mem::take(&mut self.is_arriving);
        current(ui.ctx(), |it| *it = Current { has_keys, is_arriving });
    }

    pub fn end_frame(&mut self, ctx: &Context) {
        current(ctx, |it| *it = Current::default());
        let fallback = [Pane::Viewer, Pane::Hex, Pane::Files].into_iter().find(|it| self.shown.contains(it));
        if let Some(pane) = fallback.filter(|_| !self.shown.contains(&self.pane)) {
            self.pane = pane;
            ctx.request_repaint();
        }
    }
}
