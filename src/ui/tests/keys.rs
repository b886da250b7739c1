//! What the keys are called on each system.

use std::path::Path;

use egui::os::OperatingSystem;
use egui::{Key, Modifiers};

use super::{UNIT, Window};
use crate::testing::in_repository;
use crate::ui::Action;
use crate::ui::command::Command;
use crate::ui::workbench::Tool;

#[test]
fn on_a_mac_the_list_of_keys_says_cmd() {
    let mut window = Window::at(UNIT);
    window.harness.ctx.set_os(OperatingSystem::Mac);
    window.act(Action::Run(Command::Keys));
    assert!(window.shows("Cmd+click") && window.shows("finer with Cmd") && !window.shows("Ctrl"));
    window.key(Modifiers::NONE, Key::Escape);
    window.act(Action::OpenTool(Tool::Notes));
    assert!(window.shows("press Cmd+B"));
}

/// The lines that name Ctrl, but are neither a row of the list of keys nor on their way to `native_keys`.
fn fixed_names(path: &Path) -> Vec<String> {
    if path.is_dir() {
        let entries = path.read_dir().unwrap().map(|entry| entry.unwrap().path());
        let is_test = |path: &Path| path.file_stem().is_some_and(|name| name == "tests");
        return entries.filter(|it| !is_test(it)).flat_map(|it| fixed_names(&it)).collect();
    }
    let source = std::fs::read_to_string(path).unwrap();
    let lines: Vec<_> = source.lines().map(str::trim).filter(|line| !line.starts_with("//")).collect();
    let is_translated = |near: &[&str]| near.iter().any(|line| line.contains("native_keys("));
    let fixed = lines.windows(3).filter(|it| it[1].contains("Ctrl") && !it[1].starts_with("(\""));
    fixed.filter(|near| !is_translated(near)).map(|it| format!("{}: {}", path.display(), it[1])).collect()
}

#[test]
fn no_text_says_ctrl_on_every_system() {
    assert_eq!(fixed_names(&in_repository("src/ui")), [""; 0]);
}
