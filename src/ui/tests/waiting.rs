//! The window leaves reading and parsing to other threads. `jobs::may_take_long` fails a test where it does not.

use std::collections::HashSet;
use std::sync::mpsc::{Receiver, channel};

use egui::{Key, Modifiers, PointerButton, vec2};
use parking_lot::Mutex;

use super::Window;
use crate::asset::{Asset, Kind};
use crate::bytes::{Layer, Reader, Result, Source};
use crate::formats::{Content, Context, Entry, Identity};
use crate::jobs::Progress;
use crate::library::DEMO;
use crate::ui::Action;

#[test]
#[cfg(debug_assertions)]
fn reading_while_drawing_is_caught() {
    let read = || crate::jobs::drawing(|| _ = Layer::of_bytes("file", vec![0]).all().read());
    assert!(std::thread::spawn(read).join().is_err());
}

#[test]
fn one_asset_of_every_type_can_be_pointed_at_and_clicked_all_over() {
    let mut window = Window::at(DEMO);
    let nodes = window.app().session.roots[0].descendants(&Progress::default()).unwrap();
    let mut seen = HashSet::new();
    for node in nodes.iter().filter(|node| !node.is_folder() && seen.insert((node.kind(), node.type_name())))
    {
        window.act(Action::Show(node.clone()));
        assert_eq!(window.address(), node.address().as_str());
        if !node.is_branch() {
            window.click_at(window.harness.ctx.content_rect().center() - vec2(40.0, 100.0));
        }
        for list in ["Bytes", "Fields"] {
            let Some(rect) = window.list(list) else { continue };
            window.click_at(rect.left_top() + vec2(120.0, 10.0));
            window.key(Modifiers::NONE, Key::ArrowRight);
            window.key(Modifiers::NONE, Key::ArrowDown);
            window.press_at(rect.left_top() + vec2(120.0, 10.0), PointerButton::Secondary, Modifiers::NONE);
            window.key(Modifiers::NONE, Key::Escape);
        }
        assert_eq!(window.notices(), "", "{node:?}");
    }
    assert!(seen.len() > 50, "{seen:?}");
}

#[test]
fn the_window_comes_to_rest_with_the_pointer_between_swatches() {
    let mut window = Window::at("demo:/cdi/disc.chd/boltlib0.blt/01/0100");
    window.click_at(window.rect_of("Palette").center().round());
    assert!(window.selection().origin.is_some());
}

/// Zeros that can be read only once the sender is gone.
struct Stalled(Mutex<Receiver<()>>);

impl std::hash::Hash for Stalled {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl Source for Stalled {
    fn read_into(&self, _: u64, buffer: &mut [u8]) -> Result<()> {
        _ = self.0.lock().recv();
        buffer.fill(0);
        Ok(())
    }
}

struct Sectors(Layer);

impl Content for Sectors {
    fn decode(&self, r: &mut Reader, _: &mut Context) -> Result<Asset> {
        r.distant_array("sectors", &self.0.all(), 4, |r, _| r.u32("word"));
        Ok(Asset::None)
    }
}

#[test]
fn frames_are_drawn_while_the_disk_does_not_answer() {
    let (stall, stalled) = channel();
    let layer = Layer::derive("slow", 16, [], Stalled(stalled.into()));
    let entry = Entry::known("slow", layer.clone(), Identity::new(Kind::Data, "slow", Sectors(layer)));
    let mut window = Window::at(DEMO);
    let node = window.app().session.library.node_of(entry);
    window.start_to(Action::Show(node));
    window.wait_until(|window| window.address() == "slow");
    window.harness.run_steps(10);
    assert!(!window.shows("sectors[0]"));
    drop(stall);
    window.settle();
    assert!(window.shows("sectors[3]"));
}
