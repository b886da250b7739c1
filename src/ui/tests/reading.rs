//! What the window says is what is so.

use egui::{Key, Modifiers};

use super::{ISLAND, UNIT, Window};
use crate::bytes::{Severity, Trail};
use crate::testing::{folder_of, in_repository, open};
use crate::ui::Action;
use crate::ui::theme::Icon;

#[test]
fn go_to_offset_works_while_something_is_selected() {
    let mut window = Window::at(UNIT);
    for offset in [0x1000, 0x2000, 0x24] {
        window.enter(Key::G, &format!("{offset:X}"));
        assert_eq!(window.selected().first(), Some(&(offset..offset + 1)));
    }
}

#[test]
fn an_offset_into_compressed_bytes_lands_on_what_was_typed() {
    let texture = open(format!("{ISLAND}/UVTX/0"));
    let packed =
        Trail::new(texture.bytes().unwrap().all()).steps().last().unwrap().region.ranges.hull().unwrap();
    let offset = packed.end - 60;
    let window = Window::at(format!("{ISLAND}#{offset:#X}"));
    assert_eq!(window.selection().spot.node.address(), texture.address());
    assert_eq!(window.selection().trail.start().ranges, (offset..offset + 1).into());
    assert_eq!(window.address(), format!("{ISLAND}#{offset:#X}"));
}

#[test]
fn scattered_bytes_are_called_so_and_can_be_stepped_through() {
    let mut window = Window::at(UNIT);
    let layer = window.app().session.view.as_ref().unwrap().node.bytes().unwrap().clone();
    window.act(Action::SelectBytes(crate::bytes::Region::new(&layer, [0x10..0x12, 0x3000..0x3003])));
    assert!(window.shows("5 bytes in 2 ranges from 0x10 to 0x3002") && !window.shows("Bytes at 003000"));
    (0..2).for_each(|_| window.click("Next range (])"));
    assert!(window.shows("Range 2 of 2: 0x3000, 3 bytes") && window.shows("Bytes at 003000"));
}

#[test]
fn what_is_picked_unfolds_and_what_was_picked_before_folds() {
    let mut window = Window::at(format!("{ISLAND}/PDAT/0"));
    let crate::asset::Asset::Scene(scene) =
        window.app().session.view.as_ref().unwrap().document.asset.clone()
    else {
        panic!()
    };
    let mut pick = |point| {
        window.act(Action::Pick(scene.point_origin(point).unwrap()));
        let field = window.selected_field();
        assert!(window.shows(&format!("{field}.")), "{field}");
        field
    };
    let (first, _) = (pick(3), pick(4));
    assert!(!window.shows(&format!("{first}.")));
}

#[test]
fn folded_rows_say_what_they_hold_and_offsets_name_their_layer() {
    assert!(Window::at(format!("{ISLAND}/UVLV/1")).paints("9 items: "));
    assert!(Window::at(format!("{ISLAND}/UVTX/2#COMM.width")).paints("@MIO0"));
}

#[test]
fn an_unknown_field_has_a_mark_that_padding_lacks() {
    let is_marked = |name: &str| {
        let layout = format!("meta: {{id: one}}\n-match: {{name: a.one}}\nseq: [{{id: {name}, type: u1}}]");
        let files = folder_of(&[("a.one", &[0]), ("home/layouts/one.ksy", layout.as_bytes())]);
        let file = files.path().join("a.one").display().to_string();
        let window = Window::start(&files.path().join("home"), &[file], false);
        assert!(window.paints(name));
        window.paints(&Icon::CircleQuestionMark.unicode().to_string())
    };
    assert_eq!(["unknown_1", "padding", "width"].map(is_marked), [true, false, false]);
}

#[test]
fn links_sort_numbers_as_numbers() {
    let mut window = Window::at(format!("{ISLAND}/UVLV/1"));
    window.harness.set_size(egui::vec2(1280.0, 4000.0));
    window.settle();
    window.click("Links");
    assert!([2, 9, 10].map(|number| window.rect_of(&format!("uses UVTX/{number}")).top()).is_sorted());
}

#[test]
fn value_reads_colours_and_fixed_point_with_the_games_byte_order_first() {
    let folder = folder_of(&[("dump", &[0xF8, 0x01, 0x80, 0x00])]);
    let mut window = Window::at(format!("{}#0+2", folder.path().join("dump").display()));
    window.click("Value");
    assert!(window.shows("255, 0, 0, 1") && window.shows("-7.99609375"));
    for (address, is_big) in
        [(format!("{ISLAND}/UVTX/2#COMM.width"), true), (format!("{UNIT}#header.hotspot.x"), false)]
    {
        window.act(Action::Go(address.into()));
        assert_eq!(window.rect_of("Big-endian").left() < window.rect_of("Little-endian").left(), is_big);
    }
}

#[test]
fn notes_are_not_counted_as_problems() {
    let mut window = Window::at(UNIT);
    let files = window.app().session.roots[0].at("kohan").children(&Default::default()).unwrap();
    let noted =
        files.into_iter().find(|file| file.decoded().worst_problem() == Some(Severity::Note)).unwrap();
    window.act(Action::Show(noted));
    assert!(!window.shows("Problems ("));
    window.act(Action::Open(vec![in_repository("tests/samples/tgr/synthetic/quirks.tgr")]));
    assert!(window.shows("Problems ("));
}

#[test]
fn tables_leave_the_demo_out_and_follow_what_is_opened() {
    let terrain = std::fs::read(in_repository("assets/demo/kohan/terrain.tgr")).unwrap();
    let folder = folder_of(&[("a.tgr", &terrain), ("b.tgr", &terrain)]);
    let mut window = Window::at(UNIT);
    window.act(Action::Open(vec![folder.path().join("a.tgr")]));
    window.choose_from_menu_of("header.frame_count", "Tabulate across every TGR");
    assert!(window.shows("1 row") && !window.shows("unit.tgr, 88"));
    window.act(Action::Open(vec![folder.path().join("b.tgr")]));
    assert!(window.shows("2 rows") && window.shows("b.tgr, 3"));
    for (filter, message) in [
        ("frames>2", "There is no column \"frames\""),
        ("frame_count>", "needs a value"),
        ("frame_count>x", "holds numbers"),
    ] {
        window.submit_to("Filter rows", filter);
        assert!(window.shows(message) && !window.shows("0 of 2 rows"), "{filter}");
    }
}

#[test]
fn quick_open_finds_chunks_by_their_tags() {
    let mut window = Window::at(UNIT);
    window.key(Modifiers::COMMAND, Key::P);
    window.type_text("ppos");
    window.click("Match PPOS in PDAT/0");
    assert_eq!(window.address(), format!("{ISLAND}/PDAT/0#samples[0].header.tag"));
}

#[test]
fn in_the_rom_a_compressed_value_leads_with_its_literal() {
    let mut window = Window::at(format!("{ISLAND}/UVTX/0#COMM.width"));
    let low_byte = window.selection().field.as_ref().unwrap().0.span.sub(1, 1);
    let width = low_byte.read().unwrap();
    window.act(Action::SelectBytes(low_byte.into()));
    window.click("Layer island.z64");
    window.harness.event(egui::Event::PointerGone);
    window.settle();
    let rom = window.selection().trail.steps().last().unwrap().region.clone();
    let literal =
        rom.ranges.members().filter(|at| rom.layer.span(*at, 1).read().unwrap() == width).last().unwrap();
    assert!(window.shows(&format!("island.z64 literal at {literal:#X}")) && window.shows("flags"));
    window.click("Next range (])");
    assert!(window.shows(&format!("{literal:#X}, 1 byte of literals")));
}

#[test]
fn a_disc_names_the_sector_of_a_pixel_and_shows_it_in_the_track() {
    let mut window = Window::at("demo:/cdi/disc.chd/tcanim.toc/4#video[1].lines[100][11]");
    assert!(window.shows("· sector 366, 00:06:66, channel 15 ·"));
    window.click("All 6 layers");
    window.click("Layer track 1");
    window.rect_of("sector 366, 00:06:66, channel 15");
}
