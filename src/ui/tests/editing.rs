//! Changing values and bytes.

use egui::{Event, Key, Modifiers, Pos2, vec2};

use super::{ISLAND, UNIT, Window};
use crate::bytes::Value;
use crate::ui::Action;
use crate::ui::command::Command;
use crate::ui::workbench::Tool;

impl Window {
    /// Types over the selected field.
    pub(super) fn edit(&mut self, text: &str) {
        self.key(Modifiers::NONE, Key::F2);
        self.type_text(text);
        self.key(Modifiers::NONE, Key::Enter);
    }

    /// As the Fields pane has it.
    pub(super) fn value(&self, path: &str) -> Value {
        self.app().session.inspected().unwrap().1.field(path).value
    }

    pub(super) fn edit_count(&self) -> usize {
        self.app().session.editing.edited().edits().len()
    }

    fn value_cell(&self, path: &str) -> Pos2 {
        self.rect_of(path).lerp_inside([0.5, 0.5])
    }
}

#[test]
fn a_typed_value_shows_at_once_is_marked_and_is_one_step_of_undo() {
    let mut window = Window::at(format!("{UNIT}#header.hotspot.x"));
    window.click("Actual size");
    let (old, picture) = (window.value("header.hotspot.x"), window.rect_of("Picture"));
    let pivot =
        |window: &Window| window.app().session.view.as_ref().unwrap().document.asset.raster().unwrap().pivot;
    window.key(Modifiers::NONE, Key::F2);
    window.type_text("1");
    assert_eq!(pivot(&window).unwrap().x, 1);
    window.type_text("7");
    window.key(Modifiers::NONE, Key::Enter);
    assert_eq!((window.value("header.hotspot.x"), window.edit_count()), (17.into(), 1));
    assert!(window.address().ends_with("#header.hotspot.x") && window.rect_of("Picture") == picture);
    for mark in
        ["header.hotspot.x is edited", "header is edited", "unit.tgr is edited", "Bytes at 000020, edited"]
    {
        assert!(window.shows(mark), "{mark}");
    }
    assert!(!window.shows("New value") && !window.shows("header.hotspot.y is edited"));

    window.key(Modifiers::NONE, Key::F4);
    assert!(
        window.value("header.hotspot.x") == old
            && window.shows("Before the edits")
            && !window.shows("is edited")
    );
    window.key(Modifiers::NONE, Key::F4);
    window.key(Modifiers::COMMAND, Key::Z);
    assert_eq!((window.value("header.hotspot.x"), window.edit_count()), (old, 0));
    window.key(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(window.value("header.hotspot.x"), 17.into());
}

#[test]
fn a_value_that_does_not_fit_names_the_range_and_escape_takes_all_back() {
    let mut window = Window::at(format!("{UNIT}#header.hotspot.y"));
    window.edit("5");
    window.key(Modifiers::NONE, Key::F2);
    window.type_text("9");
    window.type_text("99999");
    window.key(Modifiers::NONE, Key::Enter);
    assert!(window.shows("New value") && window.shows("does not fit") && window.shows("32767"));
    window.key(Modifiers::NONE, Key::Escape);
    assert_eq!((window.value("header.hotspot.y"), window.edit_count()), (5.into(), 1));
    assert!(!window.shows("New value") && window.notices().is_empty());
}

#[test]
fn a_number_is_swept_by_dragging_and_typed_without_asking() {
    let mut window = Window::at(format!("{UNIT}#header.hotspot.x"));
    let (old, cell) =
        (window.value("header.hotspot.x").as_f64().unwrap(), window.value_cell("header.hotspot.x"));
    window.drag(cell, cell + vec2(40.0, 0.0));
    assert_eq!((window.value("header.hotspot.x").as_f64(), window.edit_count()), (Some(old + 10.0), 1));
    window.type_text("-");
    window.type_text("3");
    window.key(Modifiers::NONE, Key::Enter);
    assert_eq!(window.value("header.hotspot.x"), (-3).into());
    (0..2).for_each(|_| window.key(Modifiers::COMMAND, Key::Z));
    assert_eq!(window.value("header.hotspot.x").as_f64(), Some(old));
}

#[test]
fn hex_is_typed_and_pasted_in_a_decompressed_layer() {
    let mut window = Window::at(format!("{ISLAND}/UVTX/0#0x40@MIO0"));
    let bytes =
        |window: &Window| window.selection().trail.start().layer.span(0x40, 5).read().unwrap().to_vec();
    let old = bytes(&window);
    window.enter(Key::G, "40");
    window.type_text("a");
    assert!(window.paints("A_") && window.edit_count() == 0);
    window.type_text("B12");
    window.harness.event(Event::Paste("0xFE, 0x01".to_owned()));
    window.settle();
    assert_eq!(bytes(&window), [0xAB, 0x12, 0xFE, 0x01, old[4]]);
    assert_eq!((window.selected()[0].start, window.edit_count()), (0x44, 1));
    window.harness.event(Event::Paste("no hex".to_owned()));
    window.settle();
    assert!(window.notices().contains("Nothing was changed") && bytes(&window)[4] == old[4]);
}

#[test]
fn letters_in_the_text_column_are_text_and_a_broken_format_shows_its_problems() {
    let mut window = Window::at(UNIT);
    let row = window.rect_of("Bytes at 000000");
    window.click_at(row.right_center() + vec2(32.0, 0.0));
    let start = window.selected()[0].start;
    window.harness.key_press(Key::U);
    window.type_text("u");
    assert_eq!(window.selection().trail.start().layer.span(start, 1).read().unwrap(), &b"u"[..]);
    window.key(Modifiers::COMMAND, Key::Z);
    window.act(Action::Go(format!("{UNIT}#header.frame_count").into()));
    window.edit("9000");
    assert!(window.shows("Problems (") && window.edit_count() == 1);
}

#[test]
fn the_edits_pane_lists_switches_and_compares() {
    let mut window = Window::at(format!("{UNIT}#header.hotspot.x"));
    let old = window.value("header.hotspot.x");
    window.edit("3");
    window.click("List 1 edit");
    assert!(window.shows(&format!("unit.tgr#header.hotspot.x: {old} → 3")));
    assert_eq!(window.unexplained_controls(), [""; 0]);
    window.click("Switch off unit.tgr#header.hotspot.x");
    assert_eq!(window.value("header.hotspot.x"), old);
    window.click("Switch on unit.tgr#header.hotspot.x");
    window.act(Action::Run(Command::CompareEdits));
    assert!(window.shows(&format!("header.hotspot.x, {old}, 3")));
    window.act(Action::OpenTool(Tool::Edits));
    window.click("Remove unit.tgr#header.hotspot.x");
    assert_eq!((window.value("header.hotspot.x"), window.edit_count()), (old, 0));
}

#[test]
fn a_line_of_text_grows_as_it_is_typed_and_stays_one_edit() {
    let mut window = Window::at(format!("{ISLAND}/ADAT/0#DATA.text"));
    window.key(Modifiers::NONE, Key::F2);
    ["Mine", ",", " and a good deal longer than before"].into_iter().for_each(|text| window.type_text(text));
    window.key(Modifiers::NONE, Key::Enter);
    assert_eq!(
        (window.value("DATA.text"), window.edit_count()),
        ("Mine, and a good deal longer than before".into(), 1)
    );
}

#[test]
fn what_is_typed_quickly_for_an_input_is_not_written_over_the_bytes() {
    let mut window = Window::at(UNIT);
    let key =
        |key, modifiers| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
    window.key(Modifiers::COMMAND, Key::G);
    window
        .harness
        .input_mut()
        .events
        .extend([Event::Text("1AA0".to_owned()), key(Key::Enter, Modifiers::NONE)]);
    window.settle();
    assert_eq!((window.selected()[0].start, window.edit_count()), (0x1AA0, 0));
    window
        .harness
        .input_mut()
        .events
        .extend([key(Key::P, Modifiers::COMMAND), Event::Text("face".to_owned())]);
    window.settle();
    assert!(window.list("Matches").is_some() && window.edit_count() == 0);
}

#[test]
fn a_flag_flips_and_a_field_of_a_layout_is_edited_like_any_other() {
    let mut window = Window::at(format!("{UNIT}#header.flags.player_colour"));
    window.key(Modifiers::NONE, Key::F2);
    assert_eq!(
        ["player_colour", "transparent"].map(|it| window.value(&format!("header.flags.{it}"))),
        [true.into(), false.into()]
    );

    let layout = "meta: {id: pic}\n-match: {name: '*.pic'}\nseq: [{id: width, type: u1}, {id: pixels, size-eos: true}]\n\
        -picture: {data: pixels, format: grey8, width: width}\n";
    let files =
        crate::testing::folder_of(&[("a.pic", &[4; 25]), ("home/layouts/pic.ksy", layout.as_bytes())]);
    let mut window = Window::start(
        &files.path().join("home"),
        &[format!("{}/a.pic#width", files.path().display())],
        false,
    );
    window.edit("8");
    let raster = window.app().session.view.as_ref().unwrap().document.asset.raster().unwrap();
    assert_eq!(raster.canvas.to_array(), [8, 3]);
}
