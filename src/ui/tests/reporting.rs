//! The owner's report.

use super::UNIT;
use crate::jobs::Progress;
use crate::testing::{folder_of, in_repository, open};
use crate::ui::testing::Window;
use crate::workbench::report::Report;

fn start_report(window: &mut Window) {
    window.click("Help");
    window.click("Report on this game…");
}

#[test]
fn the_report_is_on_the_whole_rom_and_is_shown_before_it_is_saved() {
    let mut window = Window::at(format!("{}/UVTX/0", super::ISLAND));
    start_report(&mut window);
    let expected = Report::of(&[open(super::ISLAND)], &Progress::default()).unwrap();
    assert!(window.paints(&expected.to_string()));
    window.click("JSON");
    window.click("Save…");
    let path = window.data_folder.join("report.json");
    window.choose_file(&path);
    assert_eq!(crate::testing::json(&path), serde_json::to_value(&expected).unwrap());
}

#[test]
fn the_report_can_be_on_the_folder_around_the_file() {
    let mut window = Window::at(UNIT);
    start_report(&mut window);
    assert!(!window.paints("tgx: TGW"));
    window.click("What to report on");
    window.click("kohan");
    assert!(window.paints("tgx: TGW"));
}

#[test]
fn the_report_is_never_saved_over_a_file_that_it_is_about() {
    let sprite = std::fs::read(in_repository("assets/demo/kohan/unit.tgr")).unwrap();
    let folder = folder_of(&[("deep/inside/unit.tgr", &sprite)]);
    let (mut window, path) = (Window::at(folder.path()), folder.path().join("deep/inside/unit.tgr"));
    start_report(&mut window);
    window.click("Save…");
    window.choose_file(&path);
    window.click("Replace");
    assert!(window.notices().contains("sources are never replaced"));
    assert_eq!(std::fs::read(path).unwrap(), sprite);
}
