use egui::{Key, Modifiers, vec2};

use crate::asset::{Asset, Row, Table};
use crate::testing::in_repository;
use crate::ui::Action;
use crate::ui::testing::Window;
use crate::ui::viewers::tests::on_a_blank_file;

fn window() -> Window {
    Window::at(in_repository("tests/samples/cdi/boltlib0.blt/members"))
}

fn click_first_row(window: &mut Window) {
    window.click_at(window.rect_of("Sort by id").center_bottom() + vec2(0.0, 8.0));
}

fn selected_bytes(window: &Window) -> std::ops::Range<u64> {
    window.selection().trail.steps().last().unwrap().region.ranges.hull().unwrap()
}

#[test]
fn a_row_selects_its_bytes_and_the_keys_move_on() {
    let mut window = window();
    click_first_row(&mut window);
    assert_eq!(selected_bytes(&window), 96..112);
    window.key(Modifiers::NONE, Key::ArrowDown);
    assert_eq!(selected_bytes(&window), 112..128);
    window.key(Modifiers::NONE, Key::Enter);
    assert!(window.address().ends_with("/00/0001"));
}

#[test]
fn filtered_and_sorted_rows_keep_their_bytes_and_links() {
    let mut window = window();
    window.click("Filter rows");
    window.type_text("picture size>90000");
    assert!(window.shows("3 of 314 rows"));
    window.click("Sort by stored");
    window.click("Sort by stored");
    click_first_row(&mut window);
    // The record of 0201, the second of its group's table at 23,670.
    assert_eq!(selected_bytes(&window), 23_686..23_702);
    window.click("Open member");
    assert!(window.address().ends_with("/03/0301"));
}

#[test]
fn the_keys_bring_the_last_column_of_a_wide_table_into_view() {
    let (mut window, _, _folder) = on_a_blank_file(Window::at);
    let names: Vec<_> = (0..20).map(|column| format!("column {column}")).collect();
    let row = Row { cells: vec![1234.into(); 20], ..Row::default() };
    window.show(Asset::Table(Table { columns: names, rows: vec![row], ..Table::default() }));
    assert!(!window.shows("Sort by column 19"));
    window.click("Table");
    (0..20).for_each(|_| window.key(Modifiers::NONE, Key::ArrowRight));
    assert!(window.shows("Sort by column 19") && !window.shows("Sort by column 0"));
}

#[test]
fn selected_bytes_bring_their_row_into_view() {
    let mut window = window();
    assert!(!window.shows("04FF, 3"));
    let library = window.app().session.view.as_ref().unwrap().node.parent().unwrap().bytes().unwrap().clone();
    window.act(Action::SelectBytes(library.span(63_473, 1).into()));
    assert!(window.shows("04FF, 3"));
}
