use egui::{Key, Modifiers};

use super::{UNIT, Window};
use crate::testing::{in_repository, sha256};

#[test]
fn clicking_a_pixel_selects_its_opcode_and_colour() {
    let mut window = Window::at(UNIT);
    window.click_at(window.pixel(24, 14));

    assert_eq!(window.selected_field(), "frames[0].rows[4].runs[2].colour");
    let stored = window.selection().trail.start().spans().next().unwrap().read().unwrap();
    let raster = window.selection().spot.document.asset.raster().unwrap();
    let picture = raster.on_canvas(&raster.frames[0]).unwrap();
    let colour = crate::codec::rgb565::rgb565(u16::from_le_bytes([stored[1], stored[2]]));
    assert_eq!((stored.len(), stored[0] >> 5), (3, 1), "a fill run");
    assert_eq!(picture.pixels[picture.index_of([24, 14].into()).unwrap()], colour);
    assert!(window.shows("Bytes at 0004C0") && window.shows("frames[0].rows[4].runs[2].opcode"));
}

#[test]
fn clicking_a_byte_reveals_its_field_and_lights_its_pixels() {
    let mut window = Window::rendered_at(UNIT);
    window.enter(Key::G, "0x4C0");
    let (inside, outside) = (window.pixel(23, 14), window.pixel(24, 30));
    let colours = |window: &mut Window| {
        let screen = window.harness.render().unwrap();
        [inside, outside].map(|at| *screen.get_pixel(at.x as u32, at.y as u32))
    };
    let before = colours(&mut window);

    let row = window.rect_of("Bytes at 0004C0");
    window.click_at(row.lerp_inside([6.4 / 16.0, 0.5]));

    assert_eq!(window.selected().first(), Some(&(0x4C6..0x4C7)));
    assert_eq!(window.selected_field(), "frames[0].rows[4].runs[2].colour");
    let after = colours(&mut window);
    assert!(after[0] != before[0] && after[1] == before[1], "{before:?} became {after:?}");
}

#[test]
fn bytes_of_another_frame_bring_that_frame_up() {
    let window = Window::at(format!("{UNIT}#frames[40].rows[8]"));
    assert!(window.shows("frame 40 of 88"));
}

#[test]
fn the_hotspot_leads_to_its_fields_and_back_returns() {
    let mut window = Window::at(UNIT);
    window.click("Hotspot");
    assert_eq!(window.address(), format!("{UNIT}#header.hotspot"));
    window.click("header.hotspot");
    window.key(Modifiers::NONE, Key::ArrowRight);
    window.key(Modifiers::NONE, Key::ArrowRight);
    assert_eq!(window.selected().first(), Some(&(0x24..0x26)));

    window.key(Modifiers::ALT, Key::ArrowLeft);
    assert_eq!(window.address(), format!("{UNIT}#header.hotspot"));
    window.key(Modifiers::ALT, Key::ArrowRight);
    assert_eq!(window.address(), format!("{UNIT}#header.hotspot.x"));
}

#[test]
fn an_animation_plays_within_its_direction() {
    let mut window = Window::at(UNIT);
    window.click("Direction");
    window.click("SW");
    assert!(window.shows("frame 4 of 88"));
    window.click("Play (Space)");
    window.wait_until(|window| window.shows("frame 7 of 88"));
    window.wait_until(|window| !window.shows("frame 7 of 88"));
    assert!(window.shows("frame 4 of 88"));
}

#[test]
fn the_player_colour_holds_for_the_next_sprite_and_for_export() {
    let mut window = Window::at("demo:/kohan/opcodes.tgr");
    window.click("Choose: Player colour");
    window.click("Red");
    window.click("unit.tgr");
    let folder = window.data_folder.join("out");
    window.harness.state_mut().preferences.export_folder = Some(folder.clone());
    window.key(Modifiers::COMMAND, Key::E);
    window.click("Export");

    assert!(window.shows("Wrote 88 files"));
    let manifest = crate::testing::json(&folder.join("manifest.json"));
    let written =
        image::open(folder.join(manifest["files"][0]["path"].as_str().unwrap())).unwrap().into_rgba8();
    let red = crate::testing::open(UNIT).decoded_with(&[("player", "red")]);
    let raster = red.asset.raster().unwrap();
    assert_eq!(sha256(written.as_raw()), sha256(raster.on_canvas(&raster.frames[0]).unwrap().as_bytes()));
}

#[test]
fn a_problem_leads_to_its_bytes_and_failed_exports_are_listed() {
    let mut window = Window::at(in_repository("tests/samples/tgr/synthetic/quirks.tgr"));
    let document = window.app().session.view.as_ref().unwrap().document.clone();
    let problem = document.problems.iter().find(|it| it.severity == crate::bytes::Severity::Error).unwrap();
    window.click(&format!("error: {problem}"));
    assert_eq!(window.selected()[0].start, problem.span.as_ref().unwrap().start);

    window.harness.state_mut().preferences.export_folder = Some(window.data_folder.join("out"));
    window.key(Modifiers::COMMAND, Key::E);
    window.click("Export");
    assert!(window.shows("3 failed"));
}
