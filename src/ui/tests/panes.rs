//! Where the panes are, and which of them the keys go to.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::{UNIT, Window};
use crate::testing::{folder_of, in_repository};
use crate::ui::Action;
use crate::ui::layout::Pane;
use crate::ui::workbench::Tool;

#[test]
fn every_tool_opens_beside_the_viewer_and_gives_the_space_back() {
    let mut window = Window::at(UNIT);
    let alone = window.rect_of("Picture area");
    for tool in Tool::ALL {
        window.act(Action::OpenTool(*tool));
        let viewer = window.rect_of("Picture area");
        assert!(
            window.shows("frame 0 of 88") && viewer.width() > 300.0 && viewer.width() < alone.width(),
            "{tool:?}"
        );
    }
    let mut window = Window::at(UNIT);
    window.act(Action::OpenTool(Tool::Notes));
    window.click("Close");
    assert_eq!(window.rect_of("Picture area").x_range(), alone.x_range());
}

#[test]
fn a_tool_that_version_1_left_over_the_viewer_moves_beside_it() {
    let stored = std::fs::read(in_repository("tests/samples/settings/v1/settings.json")).unwrap();
    let mut settings: serde_json::Value = serde_json::from_slice(&stored).unwrap();
    let tiles = settings["layout"]["tiles"]["tiles"].as_object_mut().unwrap();
    let viewer: u64 = tiles.iter().find(|(_, tile)| tile["Pane"] == "Viewer").unwrap().0.parse().unwrap();
    tiles.insert("900".to_owned(), serde_json::json!({ "Pane": { "Tool": "Statistics" } }));
    let mut groups = tiles.values_mut().filter_map(|tile| tile.pointer_mut("/Container/Tabs"));
    let group = groups.find(|it| it["children"].as_array().unwrap().contains(&viewer.into())).unwrap();
    *group = serde_json::json!({ "children": [viewer, 900], "active": 900 });
    let home = folder_of(&[("settings.json", settings.to_string().as_bytes())]);
    let window = Window::start(home.path(), &[UNIT.to_owned()], false);
    assert!(window.shows("frame 0 of 88") && window.shows("Strings") && window.notices().is_empty());
}

#[test]
fn a_folder_and_an_unknown_file_get_the_window_and_the_tree_stays_put() {
    let folder = folder_of(&[("dump", &[7; 4000])]);
    let mut window = Window::at(UNIT);
    let (tree, stored) = (window.list("Files"), window.app().preferences.layout.clone());
    window.act(Action::Go("demo:/kohan".into()));
    let gallery = window.list("Gallery").unwrap();
    assert!(gallery.right() > 1260.0 && gallery.bottom() > 680.0, "{gallery:?}");
    assert!((window.list("Files").unwrap().width() - tree.unwrap().width()).abs() < 2.0);
    window.act(Action::Open(vec![folder.path().join("dump")]));
    let hex = window.list("Bytes").unwrap();
    assert!(
        hex.height() > 500.0 && hex.width() > 750.0 && window.shows("The format is not known"),
        "{hex:?}"
    );
    assert!(window.app().preferences.layout == stored);
}

#[test]
fn keys_go_to_the_pane_with_the_focus_and_f6_moves_it() {
    let mut window = Window::at(UNIT);
    window.click("Bytes at 000010");
    window.key(Modifiers::NONE, Key::Period);
    assert!(window.shows("frame 0 of 88") && window.app().focus.pane() == Pane::Hex);
    window.key(Modifiers::SHIFT, Key::F6);
    window.key(Modifiers::NONE, Key::Period);
    assert!(window.shows("frame 1 of 88") && window.app().focus.pane() == Pane::Viewer);
    (0..2).for_each(|_| window.key(Modifiers::NONE, Key::F6));
    window.key(Modifiers::NONE, Key::Home);
    assert_eq!((window.app().focus.pane(), window.selected()[0].start), (Pane::Fields, 0));
}

#[test]
fn quick_open_hands_the_keys_to_the_tree_and_a_text_box_keeps_its_own() {
    let mut window = Window::at(UNIT);
    window.enter(Key::P, "terrain.tgr");
    window.key(Modifiers::NONE, Key::ArrowDown);
    assert_eq!(window.address(), UNIT);
    window.click("Filter");
    window.key(Modifiers::ALT, Key::ArrowLeft);
    assert_eq!(window.address(), UNIT);
}

#[test]
fn without_a_system_dialog_files_are_chosen_in_our_own() {
    let folder = folder_of(&[("notes.txt", b"some words\n")]);
    let mut window = Window::at(UNIT);
    window.key(Modifiers::COMMAND, Key::O);
    window.choose_file(&folder.path().join("notes.txt"));
    assert!(window.address().ends_with("notes.txt"), "{}", window.address());
}

#[test]
fn the_gallery_filters_by_name_and_tells_namesakes_apart() {
    let folder = folder_of(&[("a/same.txt", b"one\n"), ("b/same.txt", b"two\n"), ("other.txt", b"three\n")]);
    let mut window = Window::at(folder.path());
    let usual = window.rect_of("Thumbnail of other.txt");
    window.click_at(window.rect_of("Tile size").right_center() - egui::vec2(2.0, 0.0));
    assert!(window.rect_of("Thumbnail of other.txt").width() > 1.5 * usual.width());
    window.click("Filter by name");
    window.type_text("SAM");
    assert!(window.shows("Thumbnail of same.txt in a") && window.shows("Thumbnail of same.txt in b"));
    assert!(!window.shows("Thumbnail of other.txt"));
}

#[test]
fn a_menu_on_another_row_leaves_the_viewer_and_the_choice_as_they_were() {
    let mut window = Window::at(UNIT);
    window.choose_from_menu_of("terrain.tgr", "Pin in a second viewer");
    assert!(window.shows("frame 0 of 88") && window.shows("frame 0 of 3"));
    assert_eq!(format!("{:?}", window.app().panes.files.chosen()), format!("[{UNIT}]"));
}

#[test]
fn a_tool_offers_no_import_over_the_viewed_asset() {
    let mut window = Window::at(UNIT);
    window.act(Action::OpenTool(Tool::ViewAs));
    let count = |label| window.harness.query_all_by_label(label).count();
    assert_eq!(["Copy the picture", "Import a PNG over this picture"].map(count), [2, 1]);
}

#[test]
fn find_takes_the_keyboard_when_it_is_opened_from_the_menu() {
    let mut window = Window::at(UNIT);
    ["Tools", "Find"].into_iter().for_each(|label| window.click(label));
    window.type_text("48 45 44 52");
    window.key(Modifiers::NONE, Key::Enter);
    assert!(window.shows("unit.tgr, header.tag"));
}
