use std::io::{Seek, SeekFrom, Write};

use egui::{Key, Modifiers};

use super::{UNIT, Window};
use crate::testing::folder_of;

#[test]
fn a_huge_file_scrolls_exactly_to_its_last_byte() {
    const LEN: u64 = (4 << 30) + 3;
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.seek(SeekFrom::Start(LEN - 1)).unwrap();
    file.write_all(&[0xAB]).unwrap();
    let mut window = Window::at(file.path());
    window.harness.state_mut().preferences.memory.bytes_per_row = Some(16);
    window.click("Bytes");
    window.key(Modifiers::COMMAND, Key::End);
    assert_eq!(window.selected().first(), Some(&(LEN - 1..LEN)));
    assert!(window.shows("Bytes at 100000000") && !window.shows("Bytes at 100000010"));
    window.click("Value");
    assert!(window.shows("171") && window.shows("-85") && window.shows("10101011"));
}

#[test]
fn the_keyboard_extends_a_selection_that_reads_both_ways() {
    let folder = folder_of(&[("dump", &[0, 0, 0, 0, 0x3F, 0x80, 0, 0, 1])]);
    let mut window = Window::at(folder.path().join("dump"));
    window.click("Base address");
    window.click("0x80000000");
    window.type_text("0x80200000");
    window.key(Modifiers::NONE, Key::Escape);
    window.enter(Key::G, "80200004");
    (0..3).for_each(|_| window.key(Modifiers::SHIFT, Key::ArrowRight));
    assert!(window.address().ends_with("dump#0x4+4") && window.shows("Bytes at 80200000"));
    window.click("Value");
    assert!(window.shows("32831") && window.shows("1065353216"));
}

#[test]
fn find_goes_from_match_to_match() {
    let mut window = Window::at(UNIT);
    window.click("Find text instead of hex");
    window.enter(Key::F, "FRAM");
    let first = window.selected()[0].clone();
    window.key(Modifiers::NONE, Key::Enter);
    let second = window.selected()[0].clone();
    assert!(first.end < second.start);
    assert_eq!(window.selection().trail.start().spans().next().unwrap().read().unwrap(), &b"FRAM"[..]);
}

#[test]
fn the_breadcrumb_shows_the_selection_in_the_archive() {
    let mut window = Window::at("demo:/kohan/base.tgw/Art/Test/Opcodes.tgr#header.hotspot");
    assert!(window.shows("Bytes at 000020"));
    window.click("Layer base.tgw");
    assert!(window.shows("Bytes at 001020") && !window.shows("Bytes at 000020"));
}

#[test]
fn an_offset_in_an_archive_leads_to_the_field_inside() {
    let mut window = Window::at(UNIT);
    window.enter(Key::L, "demo:/kohan/base.tgw#0x1024+2");
    assert_eq!(window.address(), "demo:/kohan/base.tgw/Art/Test/Opcodes.tgr#header.hotspot.x");
    window.enter(Key::L, "demo:/kohan/nothing");
    assert!(window.notices().contains("holds no \"nothing\""));
}
