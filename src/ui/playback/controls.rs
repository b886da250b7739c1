//! The buttons and keys that every player has.

use egui::{Key, Ui};

use crate::ui::theme::Icon;
use crate::ui::widgets;

/// Says whether the user asked to play or to pause.
pub fn play_ui(ui: &mut Ui, is_playing: bool) -> bool {
    let (icon, label) =
        if is_playing { (Icon::Pause, "Pause (Space)") } else { (Icon::Play, "Play (Space)") };
    // The key is taken first, or it would also press whichever button has the focus.
    widgets::viewer_key(ui, Key::Space) | widgets::icon_button(ui, icon, label).clicked()
}

/// One step back or on. Gives which was asked for.
pub fn step_ui(ui: &mut Ui, noun: &str) -> Option<isize> {
    let steps = [(Icon::StepBack, "Previous", Key::Comma, -1), (Icon::StepForward, "Next", Key::Period, 1)];
    steps.into_iter().fold(None, |asked, (icon, which, key, by)| {
        let label = format!("{which} {noun} ({})", key.symbol_or_name());
        let is_asked = widgets::icon_button(ui, icon, &label).clicked() || widgets::viewer_key(ui, key);
        is_asked.then_some(by).or(asked)
    })
}

pub fn loop_ui(ui: &mut Ui, is_looping: &mut bool) {
    *is_looping ^= widgets::viewer_key(ui, Key::L);
    widgets::icon_toggle(ui, Icon::Repeat, "Loop (L)", is_looping);
}
