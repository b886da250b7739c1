use std::fs;

use egui::{Key, Modifiers, ThemePreference};

use super::Window;
use crate::bytes::{Layer, Ranges, Region, Source};
use crate::library::address_of_path;
use crate::testing::{folder_of, in_repository};
use crate::ui::Action;
use crate::ui::command::Command;
use crate::ui::preferences::PreferencesFile;

fn unit() -> Vec<u8> {
    fs::read(in_repository("assets/demo/kohan/unit.tgr")).unwrap()
}

#[test]
fn a_patched_file_reloads_in_place_with_its_changes_marked() {
    let mut bytes = unit();
    let folder = folder_of(&[("unit.tgr", &bytes)]);
    let path = folder.path().join("unit.tgr");
    let mut window = Window::at(format!("{}#header.hotspot.x", path.display()));
    window.click("Actual size");
    let picture = window.rect_of("Picture");

    bytes[0x24] = 9;
    fs::write(&path, &bytes).unwrap();
    window.wait_until(|window| window.notices().contains("unit.tgr changed"));
    window.settle();

    assert_eq!(window.selection().spot.document.field("header.hotspot.x").value, 9.into());
    assert!(window.address().ends_with("#header.hotspot.x") && window.rect_of("Picture") == picture);
    assert!(window.shows("Bytes at 000020, changed") && !window.shows("Bytes at 000010, changed"));
}

#[test]
fn a_dropped_file_opens() {
    #[derive(Debug)]
    struct Dropped(std::path::PathBuf);

    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &std::path::Path {
            &self.0
        }

        fn bytes(&self) -> Result<Vec<u8>, String> {
            Err("files are opened by path".to_owned())
        }
    }

    let folder = folder_of(&[("renamed.dat", &unit())]);
    let mut window = Window::at("demo:/kohan/base.tgw/ReadMe.txt");
    window
        .harness
        .input_mut()
        .dropped_files
        .push(std::sync::Arc::new(Dropped(folder.path().join("renamed.dat"))));
    window.settle();
    assert!(window.address().ends_with("renamed.dat") && window.shows("frame 0 of 88"));
}

#[test]
fn a_file_that_shrinks_or_vanishes_gives_a_message() {
    let folder = folder_of(&[("unit.tgr", &unit())]);
    let path = folder.path().join("unit.tgr");
    let mut window = Window::at(&path);
    fs::write(&path, &unit()[..3000]).unwrap();
    window.wait_until(|window| window.notices().contains("shrank"));
    window.settle();
    assert!(window.shows("error: "));
    fs::remove_file(&path).unwrap();
    window.wait_until(|window| window.notices().contains("gone from the disk"));
    window.enter(Key::L, super::UNIT);
    assert!(window.shows("frame 0 of 88"));
}

#[test]
fn a_panic_in_a_worker_gives_a_message_and_the_window_lives_on() {
    #[derive(Hash)]
    struct Faulty;

    impl Source for Faulty {
        fn read_into(&self, _: u64, _: &mut [u8]) -> crate::bytes::Result<()> {
            panic!("a fault in reading")
        }

        fn up(&self, ranges: &Ranges) -> Vec<Region> {
            assert!(!ranges.contains(1), "a fault in tracing");
            Vec::new()
        }
    }

    let mut window = Window::at(super::UNIT);
    let layer = Layer::derive("faulty", 16, vec![Layer::of_bytes("file", vec![0; 16]).all()], Faulty);
    window.act(Action::SelectBytes(layer.span(1, 1).into()));
    assert!(window.notices().contains("internal error, please report it: a fault in tracing"));
    window.act(Action::SelectBytes(layer.span(0, 1).into()));
    assert!(window.shows("internal error, please report it: a fault in reading"));

    window.click_at(window.pixel(24, 14));
    assert_eq!(window.selected_field(), "frames[0].rows[4].runs[2].colour");
}

#[test]
fn the_workspace_theme_and_recent_files_come_back() {
    let folder = folder_of(&[("sprites/unit.tgr", &unit())]);
    let mut first = Window::start(folder.path(), &["demo:/kohan".to_owned()], false);
    first.act(Action::Open(vec![folder.path().join("sprites")]));
    first.enter(Key::P, "sprites/unit");
    first.act(Action::Run(Command::Theme(ThemePreference::Light)));
    first.click("Summary");
    first.harness.state_mut().save_preferences();

    let mut second = Window::start(folder.path(), &[], false);
    assert!(second.address().ends_with("unit.tgr") && second.address() == first.address());
    assert_eq!(second.harness.ctx.theme(), egui::Theme::Light);
    assert!(second.shows("Demo") && second.shows("TGR (sprite)"));
    assert_eq!(second.app().preferences.recent.len(), 1);
    second.key(Modifiers::ALT, Key::ArrowUp);
    assert!(second.address().ends_with("sprites"));
}

#[test]
fn damaged_or_newer_settings_are_reported_and_left_alone() {
    for (stored, cause) in [("{ oops", "line 1"), (r#"{"version": 99}"#, "newer")] {
        let folder = folder_of(&[("settings.json", stored.as_bytes())]);
        let mut window = Window::start(folder.path(), &[super::UNIT.to_owned()], false);
        window.harness.state_mut().save_preferences();
        assert!(window.notices().contains(cause) && window.shows("Picture"));
        assert_eq!(fs::read_to_string(folder.path().join("settings.json")).unwrap(), stored);
    }
}

#[test]
fn settings_of_version_1_open_whole() {
    let file = PreferencesFile::open(&in_repository("tests/samples/settings/v1")).unwrap();
    let preferences = file.preferences();
    assert_eq!((preferences.theme, preferences.has_picked), (ThemePreference::Light, true));
    assert_eq!(preferences.workspace, ["demo:".into()]);
}

#[test]
fn a_chosen_format_is_remembered_for_that_file_until_it_is_taken_back() {
    let (folder, data) = (folder_of(&[("a.tgr", &unit()), ("b.tgr", &unit())]), folder_of(&[]));
    let [a, b] = ["a.tgr", "b.tgr"].map(|name| address_of_path(&folder.path().join(name)));
    let type_in = |window: &Window| window.app().session.view.as_ref().unwrap().node.type_name().to_owned();
    let mut window = Window::start(data.path(), std::slice::from_ref(&a), false);
    ["File", "Open as…", "IFF or RIFF chunks"].into_iter().for_each(|label| window.click(label));
    assert_eq!(type_in(&window), "IFF");
    drop(window);

    assert_eq!(type_in(&Window::start(data.path(), &[b], false)), "TGR");
    let mut window = Window::start(data.path(), std::slice::from_ref(&a), false);
    assert_eq!(type_in(&window), "IFF");
    window.act(Action::OpenAs(a.as_str().into(), None));
    assert_eq!((type_in(&window).as_str(), window.app().preferences.open_as.len()), ("TGR", 0));
}
