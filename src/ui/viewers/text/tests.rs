use egui::{Key, Modifiers, vec2};

use crate::testing::folder_of;
use crate::ui::Action;
use crate::ui::testing::Window;

/// Each of the 20,000 lines takes 18 bytes.
fn with_window(test: impl FnOnce(Window)) {
    let text: Vec<u8> =
        (0..20_000).flat_map(|line| format!("café line {line:05}\r\n").into_bytes()).collect();
    test(Window::at(folder_of(&[("notes.txt", &text)]).path().join("notes.txt")));
}

#[test]
fn a_click_selects_the_byte_of_a_character() {
    with_window(|mut window| {
        window
            .click_at(window.rect_of("café line 00002").left_center() + vec2(super::GUTTER_WIDTH + 2.0, 0.0));
        assert_eq!(window.selection().trail.start().ranges, (36..37).into());
        window.key(Modifiers::NONE, Key::ArrowDown);
        window.key(Modifiers::NONE, Key::ArrowRight);
        assert_eq!(window.selection().trail.start().ranges, (55..56).into());
    });
}

#[test]
fn a_search_selects_the_bytes_of_its_match() {
    with_window(|mut window| {
        window.click("Find in the text");
        window.type_text("É LINE 1999");
        window.key(Modifiers::NONE, Key::Enter);
        window.key(Modifiers::NONE, Key::Enter);
        let start = 19_991 * 18 + 3;
        assert_eq!(window.selection().trail.start().ranges, (start..start + 12).into());
        assert!(window.shows("2 of 10 found") && window.shows("café line 19991"));
    });
}

#[test]
fn selected_bytes_bring_their_line_into_view() {
    with_window(|mut window| {
        assert!(!window.shows("café line 12345"));
        let bytes = window.app().session.view.as_ref().unwrap().node.bytes().unwrap().span(12_345 * 18, 4);
        window.act(Action::SelectBytes(bytes.into()));
        assert!(window.shows("café line 12345"));
    });
}
