//! What survives a restart.

use egui::{Key, Modifiers};

use super::{ISLAND, UNIT, Window};
use crate::library::address_of_path;
use crate::testing::{folder_of, in_repository};
use crate::ui::Action;
use crate::ui::workbench::Tool;

#[test]
fn options_sorts_queries_open_folders_and_the_selection_come_back() {
    let home = folder_of(&[]);
    let table = address_of_path(&in_repository("tests/samples/cdi/boltlib0.blt/members"));
    let mut window = Window::start(home.path(), std::slice::from_ref(&table), false);
    window.submit_to("Filter rows", "id=0109");
    window.click("Sort by id");
    let order = window.app().preferences.memory.tables[&table.as_str().into()].clone();
    window.act(Action::Go(format!("{ISLAND}/UVTX/0").into()));
    window.act(Action::Go(format!("{UNIT}#header.hotspot.y").into()));
    window.act(Action::SetOption("player".into(), "red".to_owned()));
    window.act(Action::OpenTool(Tool::Compare));
    window.submit_to("Address of A", "demo:/kohan/terrain.tgr");
    let open_folders = window.app().preferences.memory.open_folders.clone();
    drop(window);

    let mut window = Window::start(home.path(), &[], false);
    assert_eq!(window.address(), format!("{UNIT}#header.hotspot.y"));
    assert_eq!(window.app().session.view.as_ref().unwrap().settings["player"], "red");
    assert!(window.paints("demo:/kohan/terrain.tgr"));
    assert!(open_folders.contains(&format!("{ISLAND}/UVTX").into()));
    assert_eq!(window.app().preferences.memory.open_folders, open_folders);
    window.act(Action::Go(table.as_str().into()));
    assert!(window.shows("1 of ") && order.sort.is_some());
    assert!(window.app().preferences.memory.tables[&table.as_str().into()] == order);
}

#[test]
fn a_search_looks_where_it_looked_before_a_restart() {
    let home = folder_of(&[]);
    let mut window = Window::start(home.path(), &[UNIT.to_owned()], false);
    window.act(Action::OpenTool(Tool::Find));
    window.click("Where to look");
    window.click("Demo");
    assert!(!window.paints("All your files"));
    drop(window);

    let mut window = Window::start(home.path(), &[], false);
    window.act(Action::OpenTool(Tool::Find));
    assert!(window.shows("Where to look") && !window.paints("All your files"));
}

#[test]
fn given_names_show_in_the_tree_in_fields_and_in_quick_open() {
    let mut window = Window::at(UNIT);
    let mut name = |part: &str, name: &str| {
        window.act(Action::Go(format!("demo:/kohan/terrain.tgr{part}").into()));
        window.key(Modifiers::COMMAND, Key::B);
        window.type_text(name);
        window.click("Save");
    };
    name("", "meadow");
    name("#0x25", "high byte");
    assert!(window.shows("terrain.tgr, named meadow") && window.paints("high byte in x"));
    window.act(Action::Go(UNIT.into()));
    window.enter(Key::P, "high byte");
    assert_eq!(window.address(), "demo:/kohan/terrain.tgr#0x25");
    window.enter(Key::P, "meadow");
    assert_eq!(window.address(), "demo:/kohan/terrain.tgr");
}
