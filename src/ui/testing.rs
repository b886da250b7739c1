//! Driving the whole window in tests.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Event, Modifiers, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use tempfile::TempDir;

use super::app::App;
use super::session::Selection;
use super::{Action, task};

pub struct Window {
    pub harness: Harness<'static, App>,
    pub data_folder: PathBuf,
    _scratch: Option<TempDir>,
}

impl Window {
    /// Opens at an address, with settings and notes of its own, and no graphics adapter.
    pub fn at(address: impl AsRef<Path>) -> Self {
        Self::scratch(address.as_ref(), false)
    }

    /// With a graphics adapter, for 3D and for screenshots.
    pub fn rendered_at(address: impl AsRef<Path>) -> Self {
        Self::scratch(address.as_ref(), true)
    }

    fn scratch(address: &Path, with_gpu: bool) -> Self {
        let scratch = TempDir::new().unwrap();
        let window = Self::start(scratch.path(), &[address.to_str().unwrap().to_owned()], with_gpu);
        Self { _scratch: Some(scratch), ..window }
    }

    pub fn start(data_folder: &Path, addresses: &[String], with_gpu: bool) -> Self {
        let builder = Harness::builder().with_size([1280.0, 720.0]).with_step_dt(1.0 / 60.0);
        let builder = if with_gpu { builder.wgpu() } else { builder };
        let harness =
            builder.build_eframe(|it| App::new(&it.egui_ctx, Some(data_folder.to_owned()), addresses));
        let mut window = Self { harness, data_folder: data_folder.to_owned(), _scratch: None };
        window.settle();
        window
    }

    pub fn app(&self) -> &App {
        self.harness.state()
    }

    /// Draws frames until no background work is left.
    pub fn settle(&mut self) {
        let (mut quiet_frames, mut started) = (0, 0);
        self.wait_until(|window| {
            let ctx = &window.harness.ctx;
            // A task may start and end within one frame.
            let has_started_any = std::mem::replace(&mut started, task::started(ctx)) != started;
            quiet_frames =
                if has_started_any || task::any_running(ctx) || window.app().session.editing.is_busy() {
                    0
                } else {
                    quiet_frames + 1
                };
            quiet_frames > 3
        });
    }

    pub fn wait_until(&mut self, mut is_done: impl FnMut(&Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < Duration::from_secs(240), "the window never got there");
            if task::any_running(&self.harness.ctx) {
                std::thread::sleep(Duration::from_millis(10));
            }
            self.harness.step();
        }
    }

    pub fn act(&mut self, action: Action) {
        self.start_to(action);
        self.settle();
    }

    pub fn start_to(&mut self, action: Action) {
        let ctx = self.harness.ctx.clone();
        crate::jobs::drawing(|| self.harness.state_mut().apply(&ctx, action));
    }

    /// Clicks the widget with this accessible name.
    pub fn click(&mut self, label: &str) {
        self.click_at(self.rect_of(label).center());
    }

    pub fn click_at(&mut self, position: Pos2) {
        self.press_at(position, PointerButton::Primary, Modifiers::NONE);
    }

    pub fn press_at(&mut self, pos: Pos2, button: PointerButton, modifiers: Modifiers) {
        self.harness.event(Event::PointerMoved(pos));
        for pressed in [true, false] {
            self.harness.event_modifiers(Event::PointerButton { pos, button, pressed, modifiers }, modifiers);
        }
        self.settle();
    }

    pub fn key(&mut self, modifiers: Modifiers, key: egui::Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Types into whatever has the keyboard.
    pub fn type_text(&mut self, text: &str) {
        self.harness.event(Event::Text(text.to_owned()));
        self.settle();
    }

    pub fn choose_from_menu_of(&mut self, label: &str, entry: &str) {
        self.press_at(self.rect_of(label).center(), PointerButton::Secondary, Modifiers::NONE);
        self.click(entry);
    }

    /// Replaces the text of an input, and presses Enter.
    pub fn submit_to(&mut self, input: &str, text: &str) {
        self.click(input);
        self.key(Modifiers::COMMAND, egui::Key::A);
        self.type_text(text);
        self.key(Modifiers::NONE, egui::Key::Enter);
    }

    /// Answers the file dialog that is open.
    pub fn choose_file(&mut self, path: &Path) {
        self.submit_to("Name or path", path.to_str().unwrap());
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.harness.hover_at(from);
        self.settle();
        self.harness.drag_at(from);
        for share in [0.0, 0.5, 1.0] {
            self.harness.hover_at(from.lerp(to, share));
            self.settle();
        }
        self.harness.drop_at(to);
        self.settle();
    }

    /// Whether this text is painted anywhere.
    pub fn paints(&self, text: &str) -> bool {
        let mut shapes = self.harness.output().shapes.iter();
        shapes.any(|it| matches!(&it.shape, egui::Shape::Text(shape) if shape.galley.text().contains(text)))
    }

    pub fn rect_of(&self, label: &str) -> egui::Rect {
        self.harness
            .query_all_by_label(label)
            .next_back()
            .unwrap_or_else(|| panic!("nothing is named {label:?}"))
            .rect()
    }

    /// Where the list of this name is, if it is on screen.
    pub fn list(&self, name: &str) -> Option<egui::Rect> {
        Some(self.harness.query_by_role_and_label(egui::Role::List, name)?.rect())
    }

    /// Whether some widget's name holds this text.
    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    /// The controls on screen that lack a name or a tooltip.
    pub fn unexplained_controls(&self) -> Vec<String> {
        // Menus say what they hold by opening, and the docking library draws the rest without a way in.
        const NEED_NO_TOOLTIP: [&str; 9] =
            ["File", "Edit", "View", "Go", "Tools", "Help", "Close", "Scroll tabs left", "Scroll tabs right"];
        let nodes = self.harness.root().children_recursive().map(|node| node.accesskit_node());
        let controls = nodes.filter(|node| {
            egui::accessibility::is_input(node.role()) && !node.is_hidden() && !node.data().is_read_only()
        });
        // The pointer changes over an edge that can be dragged, which says enough.
        let controls = controls.filter(|node| node.role() != egui::Role::Splitter);
        let bare = controls.filter(|node| node.description().is_none_or(|tooltip| tooltip.is_empty()));
        let bare =
            bare.filter_map(|node| node.label()).filter(|name| !NEED_NO_TOOLTIP.contains(&name.as_str()));
        bare.map(|name| format!("{name} has no tooltip")).chain(self.harness.unnamed_widgets()).collect()
    }

    pub fn selection(&self) -> &Selection {
        self.app().session.selection.as_ref().expect("nothing is selected")
    }

    /// What the address bar holds.
    pub fn address(&self) -> String {
        self.app().session.address().unwrap().to_string()
    }
}
