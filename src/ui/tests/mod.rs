//! The window, used as a person would.

mod access;
mod browsing;
mod bytes;
mod damage;
mod dragging;
mod editing;
mod files;
mod keys;
mod layouts;
mod memory;
mod panes;
mod reading;
mod released;
mod reporting;
mod saving;
mod sprites;
mod together;
mod waiting;

use egui::{Key, Modifiers, Pos2};

use super::testing::Window;

const UNIT: &str = "demo:/kohan/unit.tgr";

const ISLAND: &str = "demo:/pilotwings/island.z64";

impl Window {
    /// The middle of a pixel of the canvas.
    fn pixel(&self, x: u32, y: u32) -> Pos2 {
        let view = self.app().session.view.as_ref().unwrap();
        let (rect, canvas) = (self.rect_of("Picture"), view.document.asset.raster().unwrap().canvas);
        rect.lerp_inside([(x as f32 + 0.5) / canvas.x as f32, (y as f32 + 0.5) / canvas.y as f32])
    }

    /// The selected bytes, as offsets in the selection's own layer.
    fn selected(&self) -> Vec<std::ops::Range<u64>> {
        self.selection().trail.start().ranges.iter().collect()
    }

    fn selected_field(&self) -> String {
        self.selection().spot.field_text().unwrap()
    }

    /// Types into the input that a Ctrl shortcut leads to.
    fn enter(&mut self, key: Key, text: &str) {
        self.key(Modifiers::COMMAND, key);
        self.type_text(text);
        self.key(Modifiers::NONE, Key::Enter);
    }

    fn notices(&self) -> String {
        self.app().notices.0.iter().map(|notice| notice.message.as_str()).collect()
    }
}
