//! Names, tooltips, glyphs and the list of keys.

use std::collections::BTreeSet;
use std::path::Path;

use egui::{Key, Modifiers};

use super::{UNIT, Window};
use crate::testing::in_repository;
use crate::ui::command::Command;
use crate::ui::workbench::Tool;
use crate::ui::{Action, theme};

/// Gathers what is unexplained in every state that it is taken through.
struct Tour {
    window: Window,
    found: BTreeSet<String>,
}

impl Tour {
    fn at(address: impl AsRef<Path>) -> Self {
        let window = Window::at(address);
        Self { found: window.unexplained_controls().into_iter().collect(), window }
    }

    fn then(&mut self, step: impl FnOnce(&mut Window)) -> &mut Self {
        step(&mut self.window);
        self.found.extend(self.window.unexplained_controls());
        self
    }

    fn act(&mut self, action: Action) -> &mut Self {
        self.then(|window| window.act(action))
    }

    fn click(&mut self, labels: &[&str]) -> &mut Self {
        labels.iter().fold(self, |tour, label| tour.then(|window| window.click(label)))
    }

    fn assert_all_explained(&self) {
        assert!(self.found.is_empty(), "{:#?}", self.found);
    }
}

#[test]
fn every_control_of_the_panes_and_dialogs_has_a_name_and_a_tooltip() {
    let mut tour = Tour::at("demo:/kohan");
    for command in
        [Command::Export, Command::QuickOpen, Command::Keys, Command::Report, Command::About, Command::Manual]
    {
        tour.act(Action::Run(command)).then(|window| window.key(Modifiers::NONE, Key::Escape));
    }
    tour.act(Action::Go(format!("{UNIT}#header.hotspot").into()));
    tour.click(&["Value", "Summary", "Links", "Base address", "Base address"]);
    tour.act(Action::Go(in_repository("tests/samples/tgr/synthetic/quirks.tgr").to_str().unwrap().into()));
    tour.act(Action::Run(Command::ResetLayout));
    assert!(tour.window.shows("error: "));
    for root in tour.window.app().session.roots.clone() {
        tour.act(Action::Close(root.address().clone()));
    }
    assert!(tour.window.shows("Drop a sprite"));
    tour.assert_all_explained();
}

#[test]
fn every_control_of_the_tools_has_a_name_and_a_tooltip() {
    let mut tour = Tour::at("demo:/kohan/terrain.tgr#header.frame_count");
    tour.act(Action::OpenTool(Tool::Coverage));
    tour.then(|window| window.choose_from_menu_of("header.frame_count", "Tabulate across every TGR"));
    tour.click(&["Values", "Histogram", "Scatter"]);
    tour.act(Action::OpenTool(Tool::Compare));
    tour.then(|window| window.submit_to("Address of A", "demo:/kohan/terrain.tgr"));
    tour.then(|window| window.submit_to("Address of B", "demo:/kohan/opcodes.tgr")).click(&["Difference"]);
    tour.act(Action::OpenTool(Tool::Find)).click(&["Text", "Integer", "Float"]);
    tour.act(Action::OpenTool(Tool::ViewAs)).click(&["Points", "Sound", "Records"]);
    tour.act(Action::OpenTool(Tool::Statistics)).click(&["Strings"]);
    tour.act(Action::OpenTool(Tool::Notes)).then(|window| window.key(Modifiers::COMMAND, Key::B));
    tour.click(&["Save"]).then(|window| window.key(Modifiers::COMMAND, Key::B));
    assert!(tour.window.shows("Delete the note"));
    tour.assert_all_explained();
}

/// Messages, captions and field notes come from every module, so all the source is read.
#[test]
fn the_fonts_have_every_character_of_the_source_and_of_latin_1() {
    fn gather(path: &Path, letters: &mut BTreeSet<char>) {
        if path.is_dir() {
            path.read_dir().unwrap().for_each(|entry| gather(&entry.unwrap().path(), letters));
        } else if !path.iter().any(|name| name == "tests" || name == "tests.rs") {
            let source = std::fs::read_to_string(path).unwrap();
            let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            letters.extend(code.filter(|line| !line.trim_start().starts_with("//")).flat_map(str::chars));
        }
    }
    let mut letters: BTreeSet<char> = ('\u{A1}'..='\u{FF}').collect();
    gather(&in_repository("src"), &mut letters);
    assert!(letters.contains(&'…'));
    // Only the code page of old zip files has it. Like other scripts in names, it is left to the system's fonts.
    letters.remove(&'ⁿ');
    Window::at(UNIT).harness.ctx.fonts_mut(|fonts| {
        letters.retain(|it| {
            !it.is_ascii() && [theme::BODY, theme::MONO].iter().any(|font| !fonts.has_glyph(font, *it))
        });
    });
    assert_eq!(letters, BTreeSet::new());
}

#[test]
fn the_help_lists_the_shortcut_of_every_command() {
    let mut window = Window::at(UNIT);
    window.key(Modifiers::SHIFT, Key::F1);
    let keys = Command::all().map(|command| command.keys(&window.harness.ctx)).filter(|it| !it.is_empty());
    for keys in keys.chain(["Ctrl+B", "Ctrl+K", "Space, L"].map(str::to_owned)) {
        window.rect_of(&keys);
    }
}
