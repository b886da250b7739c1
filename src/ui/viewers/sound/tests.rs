use egui::{Key, Modifiers, pos2};

use crate::testing::in_repository;
use crate::ui::Action;
use crate::ui::testing::Window;

/// 12,096 samples of 4-bit ADPCM: 54 groups of 128 bytes and 224 samples.
fn window() -> Window {
    Window::at(in_repository("tests/samples/cdi/boltlib0.blt/01/0109"))
}

fn selected_group(window: &Window) -> u64 {
    window.selection().trail.start().ranges.hull().unwrap().start / 128
}

fn click_along(window: &mut Window, fraction: f32) {
    let wave = window.rect_of("Waveform");
    window.click_at(pos2(wave.left() + wave.width() * fraction, wave.center().y));
}

#[test]
fn a_click_selects_the_bytes_of_the_sample_there() {
    let mut window = window();
    click_along(&mut window, 40.5 / 54.0);
    assert_eq!(selected_group(&window), 40);
    assert!(window.shows("0:00.24 / 0:00.32"));
}

#[test]
fn selected_bytes_lead_to_their_samples() {
    let mut window = window();
    let bytes = window.app().session.view.as_ref().unwrap().node.bytes().unwrap().span(7 * 128, 128);
    window.act(Action::SelectBytes(bytes.into()));
    window.click("Zoom to the selection (C)");
    click_along(&mut window, 0.85);
    assert_eq!(selected_group(&window), 7);
}

#[test]
fn a_key_steps_to_the_next_sample() {
    let mut window = window();
    window.key(Modifiers::NONE, Key::Period);
    assert_eq!(window.selection().origin.as_ref().unwrap().focus.range(), 20..21);
}

#[test]
fn playing_runs_to_the_end_and_stops() {
    let mut window = window();
    window.key(Modifiers::NONE, Key::Space);
    window.wait_until(|window| window.shows("0:00.32 / 0:00.32") && window.shows("Play (Space)"));
}
