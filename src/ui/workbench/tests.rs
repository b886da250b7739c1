//! Each tool, driven through the window.

use egui::{Event, Key, Modifiers, PointerButton};

use super::Tool;
use crate::library::Coverage;
use crate::testing::{folder_of, in_repository, open};
use crate::ui::Action;
use crate::ui::testing::Window;
use crate::workbench::notes::Store;

const TERRAIN: &str = "demo:/kohan/terrain.tgr";

impl Window {
    fn open_tool(&mut self, tool: Tool) {
        self.act(Action::OpenTool(tool));
    }

    fn selected_bytes(&self) -> Vec<u8> {
        self.selection().trail.start().spans().flat_map(|span| span.read().unwrap()).collect()
    }
}

#[test]
fn the_coverage_map_has_the_figures_of_check_and_leads_to_each_gap() {
    let (mut window, node) = (Window::at(TERRAIN), open(TERRAIN));
    window.open_tool(Tool::Coverage);
    let coverage = Coverage::of(&node, &node.decoded());
    assert!(
        window.shows(&format!("{:.1}% unknown", 100.0 * coverage.unknown as f64 / coverage.total() as f64))
    );
    let longest = node.decoded().field("frames[2].unknown_tail").span;
    window.click(&format!("8, unknown, terrain.tgr, {:#X}, frames[2].unknown_tail", longest.start));
    assert_eq!(window.address(), format!("{TERRAIN}#frames[2].unknown_tail"));
    window.key(Modifiers::SHIFT, Key::U);
    assert_eq!(window.address(), format!("{TERRAIN}#frames[1].unknown_tail"));
    window.key(Modifiers::NONE, Key::U);
    assert_eq!(window.selected_bytes(), [0, 1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn a_field_is_tabulated_from_its_menu_and_rows_lead_back() {
    let mut window = Window::at(in_repository("assets/demo/kohan"));
    window.act(Action::Go(in_repository("assets/demo/kohan/terrain.tgr").to_str().unwrap().into()));
    window.choose_from_menu_of("header.frame_count", "Tabulate across every TGR");
    assert!(window.shows("6 rows") && window.shows("terrain.tgr, 3"));
    window.click("unit.tgr, 88");
    assert!(window.address().ends_with("unit.tgr#header.frame_count"), "{}", window.address());
    window.click("Add a column");
    window.click("Add header.bit_depth");
    assert!(window.shows("unit.tgr, 88, 16"));
    window.click("Values");
    assert!(window.shows("88, 1, unit.tgr"));
    window.click("Histogram");
    window.click("Scatter");
    window.submit_to("Where", "frame_count>1000");
    assert!(window.shows("none passes the condition"));
}

#[test]
fn a_patched_pixel_shows_in_fields_bytes_and_the_difference() {
    let original = std::fs::read(in_repository("assets/demo/kohan/terrain.tgr")).unwrap();
    let mut patched = original.clone();
    patched[0x100] ^= 0x1F;
    let folder = folder_of(&[("a/t.tgr", &original), ("a/old.txt", b"x"), ("b/t.tgr", &patched)]);
    let mut window = Window::at(folder.path());
    window.open_tool(Tool::Compare);
    window.submit_to("Address of A", folder.path().join("a").to_str().unwrap());
    window.submit_to("Address of B", folder.path().join("b").to_str().unwrap());
    assert!(window.shows("removed, old.txt") && window.shows("changed, t.tgr, 1 difference, 1 byte"));
    window.click("Bytes");
    assert!(window.shows("Bytes of frames[0]"));
    window.click("Difference");
    assert!(window.shows("1 changed pixel in 1 frame"));
}

#[test]
fn a_hit_names_its_field_and_leads_to_its_bytes() {
    let mut window = Window::at("demo:/kohan/unit.tgr");
    window.choose_from_menu_of("header.size", "Find this value");
    window.click("unit.tgr, header.size, 0x10, u32be, 1136");
    assert_eq!(window.address(), "demo:/kohan/unit.tgr#header.size");
    window.submit_to("Value to find", "twelve");
    assert!(window.shows("is not a whole number"));
}

/// Smooth rows of 40 bytes, with some text in the last.
fn unknown_picture() -> Vec<u8> {
    let level = |x: u32, y: u32| {
        (180.0 + 60.0 * (f64::from(x * x) / 90.0 + f64::from(y / 4) / 3.0).sin()) as u8 | 0x80
    };
    (0..40 * 39).map(|it| level(it % 40, it / 40)).chain(*b"\0a label\0").collect()
}

#[test]
fn unknown_bytes_become_a_picture_whose_pixels_lead_back_to_them() {
    let folder = folder_of(&[("data.bin", &unknown_picture())]);
    let mut window = Window::at(folder.path().join("data.bin"));
    window.open_tool(Tool::ViewAs);
    window.click("Suggest");
    let picture = |window: &Window| {
        let (_, asset) = window.app().workbench.view_as.asset.latest().unwrap();
        asset.raster().unwrap().canvas.to_array()
    };
    assert_eq!(picture(&window), [40, 40]);

    let slider = window.rect_of("Position");
    let press = Event::PointerButton {
        pos: slider.center(),
        button: PointerButton::Primary,
        pressed: true,
        modifiers: Modifiers::NONE,
    };
    [Event::PointerMoved(slider.center()), press].into_iter().for_each(|event| window.harness.event(event));
    window.settle();
    assert!((19..=21).contains(&picture(&window)[1]), "the picture follows a slider that is still held");
    window.click_at(slider.left_center() + egui::vec2(1.0, 0.0));

    window.click_at(window.rect_of("Picture").lerp_inside([0.3, 0.7]));
    let picked = window.selection().trail.start().ranges.hull().unwrap();
    assert_eq!(window.selected_bytes(), [unknown_picture()[picked.start as usize]]);

    window.click("Records");
    let record = picked.start as usize / 16 * 16;
    let first = u16::from_be_bytes([unknown_picture()[record], unknown_picture()[record + 1]]);
    assert!(window.shows(&format!("{record:#X}, {first}, ")), "the table scrolls to the selected record");
}

#[test]
fn statistics_find_the_row_length_and_the_strings() {
    let folder = folder_of(&[("data.bin", &unknown_picture())]);
    let mut window = Window::at(folder.path().join("data.bin"));
    window.open_tool(Tool::Statistics);
    assert!(window.shows("Peaks at 40") && window.shows("over 1,569 bytes"));
    window.click("Strings");
    window.click("0x619, a label");
    assert_eq!(window.selected_bytes(), b"a label");
}

#[test]
fn a_note_shows_in_the_panes_and_in_another_window() {
    let home = folder_of(&[]);
    let mut window = Window::start(home.path(), &[format!("{TERRAIN}#frames[1].unknown_tail")], false);
    let mut other = Window::start(home.path(), &[TERRAIN.to_owned()], false);
    window.key(Modifiers::COMMAND, Key::B);
    window.type_text("counter");
    window.click("Apply to this field in every TGR");
    window.click("Save");
    other.key(Modifiers::COMMAND, Key::B);
    other.click("Save");
    assert_eq!(Store::in_folder(home.path()).load().unwrap().all().len(), 2);

    let (workbench, document) =
        (&other.app().workbench, &other.app().session.view.as_ref().unwrap().document);
    let field = document.field("frames[2].unknown_tail");
    assert_eq!(
        workbench.note_on(|| "frames[2].unknown_tail".to_owned(), &field).unwrap().0.as_deref(),
        Some("counter")
    );
    assert!(workbench.notes_in(&field.span.layer).contains(&(field.span.range(), "counter".to_owned())));
    other.open_tool(Tool::Notes);
    other.click("counter, every TGR, frames[1].unknown_tail, , ");
    assert_eq!(other.selected_bytes(), [0, 1, 2, 3]);
}

#[test]
fn a_damaged_notes_file_is_reported_and_not_saved_over() {
    let home = folder_of(&[("notes.json", b"{ \"format\": ")]);
    let mut window = Window::start(home.path(), &[TERRAIN.to_owned()], false);
    assert!(window.shows("notes.json is damaged"));
    window.key(Modifiers::COMMAND, Key::B);
    window.click("Save");
    assert_eq!(std::fs::read(home.path().join("notes.json")).unwrap(), b"{ \"format\": ");
}
