//! The window on settings and notes that the first release (commit 1d58b0c) wrote.

use std::fs;

use egui::ThemePreference;

use super::{UNIT, Window};
use crate::testing::{folder_of, in_repository, json};
use crate::ui::Action;
use crate::ui::preferences::PreferencesFile;
use crate::ui::workbench::Tool;

/// Every pane of a settings file, in the order of their names.
fn panes(settings: &serde_json::Value) -> Vec<String> {
    let tiles = settings["layout"]["tiles"]["tiles"].as_object().unwrap().values();
    let mut panes: Vec<_> = tiles.filter_map(|tile| Some(tile.get("Pane")?.to_string())).collect();
    panes.sort();
    panes
}

#[test]
fn its_settings_and_notes_open_whole() {
    let folder = in_repository("tests/samples/first-release");
    let read = PreferencesFile::open(&folder).unwrap().preferences().clone();
    assert_eq!((read.theme, read.has_picked), (ThemePreference::Light, true));
    assert_eq!(read.workspace, ["/tmp/games/terrain.tgr".into(), "demo:".into()]);

    let [settings, notes] = ["settings.json", "notes.json"].map(|it| fs::read(folder.join(it)).unwrap());
    let home = folder_of(&[("settings.json", &settings), ("notes.json", &notes)]);
    let mut window = Window::start(home.path(), &[], false);
    assert_eq!((window.address().as_str(), window.notices().as_str()), (UNIT, ""));
    window.harness.state_mut().save_preferences();
    let [old, new] = [&folder, home.path()].map(|it| json(&it.join("settings.json")));
    for key in ["theme", "recent", "address", "export_folder", "has_picked"] {
        assert_eq!(new[key], old[key], "{key}");
    }
    assert_eq!((&new["version"], panes(&new)), (&2.into(), panes(&old)));

    window.act(Action::OpenTool(Tool::Notes));
    assert!(window.shows("Walks in eight directions") && window.shows("lighting"));
}
