use egui::{Key, Modifiers, PointerButton};

use super::{UNIT, Window};
use crate::testing::in_repository;
use crate::ui::Action;
use crate::ui::app::App;
use crate::ui::workbench::Tool;

#[test]
fn the_tree_is_walked_by_keyboard_and_previews_at_once() {
    let mut window = Window::at(UNIT);
    window.click("alpha_mask.tgr");
    for key in
        [Key::ArrowDown, Key::ArrowRight, Key::End, Key::Home, Key::ArrowDown, Key::ArrowDown, Key::ArrowDown]
    {
        window.key(Modifiers::NONE, key);
    }
    assert_eq!(window.address(), "demo:/kohan");
    for key in [Key::ArrowRight, Key::ArrowDown, Key::ArrowRight] {
        window.key(Modifiers::NONE, key);
    }
    assert_eq!(window.address(), "demo:/kohan/base.tgw/Art");
    window.key(Modifiers::NONE, Key::ArrowLeft);
    assert_eq!(window.address(), "demo:/kohan/base.tgw");
}

#[test]
fn the_filter_looks_inside_archives() {
    let mut window = Window::at(in_repository("tests/samples/tgr/archive"));
    window.click("Filter");
    window.type_text("MASK");
    assert!(window.shows("sample_base.tgw") && window.shows("mask.TGR"));
    window.click("Art");
    assert!(window.address().ends_with("/Art") && !window.shows("ReadMe.txt"));
}

#[test]
fn an_archive_can_be_grouped_by_type() {
    let mut window = Window::at("demo:/kohan/base.tgw/ReadMe.txt");
    window.click("Group each archive by type");
    window.click("TGR");
    window.click("Opcodes.tgr");
    assert_eq!(window.address(), "demo:/kohan/base.tgw/Art/Test/Opcodes.tgr");
}

#[test]
fn quick_open_matches_loosely_and_runs_commands() {
    let mut window = Window::at(UNIT);
    window.enter(Key::P, "base opcds");
    assert_eq!(window.address(), "demo:/kohan/base.tgw/Art/Test/Opcodes.tgr");
    window.enter(Key::P, "light theme");
    assert_eq!(window.harness.ctx.theme(), egui::Theme::Light);
}

#[test]
fn the_gallery_filters_by_problem_and_exports_what_is_chosen() {
    let mut window = Window::at(in_repository("tests/samples/tgr/synthetic"));
    for name in ["alpha_mask.tgr", "terrain.tgr"] {
        let thumbnail = window.rect_of(&format!("Thumbnail of {name}")).center();
        window.press_at(thumbnail, PointerButton::Primary, Modifiers::COMMAND);
    }
    window.harness.state_mut().preferences.export_folder = Some(window.data_folder.join("out"));
    window.click("Export 2 chosen…");
    window.click("sheet");
    window.click("Export");
    assert!(window.shows("Wrote 4 files"));
    window.click("Close");

    window.click("With problems");
    assert!(window.shows("Thumbnail of quirks.tgr") && window.shows("Export 1 shown"));
}

#[test]
fn a_texture_lists_the_models_that_use_it() {
    let mut window = Window::at("demo:/pilotwings/island.z64/UVTX/5");
    window.click("Links");
    assert!(window.shows("used by UVMD/1#"));
}

#[test]
fn an_idle_window_asks_for_no_frames() {
    let assert_rests = |window: &mut Window| {
        window.harness.run_steps(60);
        assert!(!window.harness.ctx.has_requested_repaint(), "{:?}", window.harness.ctx.repaint_causes());
    };
    assert_rests(&mut Window::at("demo:/kohan"));
    let mut window = Window::at(format!("{UNIT}#header"));
    assert_rests(&mut window);
    window.harness.hover_at(window.pixel(24, 14));
    window.settle();
    assert_rests(&mut window);
    for tool in Tool::ALL {
        window.act(Action::OpenTool(*tool));
        assert_rests(&mut window);
    }
}

#[test]
fn the_first_frame_has_the_sprite_and_asks_for_no_second() {
    let ctx = egui::Context::default();
    let mut app = App::new(&ctx, None, &[UNIT.to_owned()]);
    app.first_frame.patience = std::time::Duration::from_secs(240);
    let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1280.0, 720.0)));
    let input = egui::RawInput { screen_rect, ..Default::default() };
    let mut output =
        ctx.run_ui(input, |ui| eframe::App::ui(&mut app, ui, &mut eframe::Frame::_new_kittest()));
    output.textures_delta.clear();

    let textures = ctx.tex_manager();
    let is_frame = |id| textures.read().meta(id).is_some_and(|texture| texture.name == "frame");
    assert!(output.shapes.iter().any(|clipped| is_frame(clipped.shape.texture_id())));
    assert!(!ctx.has_requested_repaint(), "{:?}", ctx.repaint_causes());
}

#[test]
fn a_newcomer_is_told_to_click_until_they_have() {
    let mut window = Window::at(UNIT);
    assert!(window.shows("Click any pixel"));
    window.click_at(window.pixel(24, 14));
    assert!(!window.shows("Click any pixel"));
}
