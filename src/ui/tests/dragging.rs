//! Editing by pointer: handles, colours and pictures.

use egui::{Key, Modifiers, vec2};

use super::{ISLAND, UNIT, Window};
use crate::testing::folder_of;
use crate::ui::Action;

impl Window {
    fn number(&self, path: &str) -> f64 {
        self.value(path).as_f64().unwrap()
    }
}

#[test]
fn a_hotspot_and_an_edge_are_dragged_while_the_picture_stays() {
    let mut window = Window::at(UNIT);
    let picture = window.rect_of("Picture");
    window.drag(window.pixel(24, 40), window.pixel(49, 35));
    assert_eq!(["x", "y"].map(|it| window.number(&format!("header.hotspot.{it}"))), [49.0, 35.0]);
    let left = window.pixel(15, 20).lerp(window.pixel(16, 20), 0.5);
    window.drag(left, left + (window.pixel(0, 9) - window.pixel(4, 0)));
    assert_eq!(["x0", "y0"].map(|it| window.number(&format!("header.click_box.{it}"))), [12.0, 9.0]);
    assert_eq!((window.rect_of("Picture"), window.edit_count()), (picture, 2));
    (0..2).for_each(|_| window.key(Modifiers::COMMAND, Key::Z));
    assert_eq!((window.number("header.hotspot.x"), window.edit_count()), (24.0, 0));
}

#[test]
fn a_ring_is_dragged_upwards_with_camera_and_selection_kept() {
    let mut window = Window::rendered_at(format!("{ISLAND}/UPWT/0#RNGS.records[0].position"));
    let position =
        |window: &Window| ["x", "y", "z"].map(|it| window.number(&format!("RNGS.records[0].position.{it}")));
    let (before, camera, address) = (position(&window), window.camera(), window.address());
    let tip = window.rect_of("Move along Z").center();
    window.drag(tip + vec2(0.0, 6.0), tip - vec2(0.0, 24.0));
    let after = position(&window);
    assert!(after[..2] == before[..2] && after[2] > before[2], "{before:?} became {after:?}");
    assert!(
        (window.rect_of("Move along Z").center().y - (tip.y - 30.0)).abs() < 4.0,
        "it follows the pointer"
    );
    assert_eq!((window.camera(), window.address(), window.edit_count()), (camera, address, 1));
    window.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(position(&window), before);
}

#[test]
fn a_picture_over_the_grass_repaints_the_island() {
    let mut window = Window::rendered_at(format!("{ISLAND}/UVLV/1"));
    window.key(Modifiers::COMMAND, Key::D);
    window.act(Action::Go(format!("{ISLAND}/UVTX/0").into()));
    let size = window.app().session.view.as_ref().unwrap().document.asset.raster().unwrap().canvas;
    let folder = folder_of(&[]);
    image::RgbaImage::from_pixel(size.x, size.y, image::Rgba([255, 0, 0, 255]))
        .save(folder.path().join("red.png"))
        .unwrap();
    let red_in_island = |window: &mut Window| {
        let (scene, screen) = (window.rect_of("Scene"), window.harness.render().unwrap());
        let inside =
            screen.enumerate_pixels().filter(|(x, y, _)| scene.contains(egui::pos2(*x as f32, *y as f32)));
        inside.filter(|(.., pixel)| pixel[0] > 100 && pixel[1] < 30).count()
    };
    let before = red_in_island(&mut window);
    window.click("Import a PNG over this picture");
    window.choose_file(&folder.path().join("red.png"));
    assert!(red_in_island(&mut window) > before + 1000, "{}", window.notices());
    window.key(Modifiers::NONE, Key::F4);
    assert_eq!(red_in_island(&mut window), before);
}

#[test]
fn a_palette_entry_is_picked_from_colours_and_an_enum_from_names() {
    let mut window = Window::at(crate::testing::in_repository("tests/samples/tgr/synthetic/unit_8bit.tgr"));
    window.click("Show the palette");
    window.click_at(window.rect_of("Palette").center() + vec2(3.0, 3.0));
    window.key(Modifiers::NONE, Key::F2);
    let [shade, hue] = ["Shade", "Hue"].map(|name| window.rect_of(name));
    window.drag(shade.center(), shade.right_top() + vec2(9.0, -9.0));
    window.drag(hue.center(), hue.left_center() - vec2(9.0, 0.0));
    assert_eq!(window.value(&window.selected_field()).as_integer(), Some(0xF800));
    window.click("Bytes");
    assert!(!window.shows("New value") && window.edit_count() == 1);

    window.act(Action::Go(format!("{ISLAND}/PDAT/0#RHDR.mission.vehicle").into()));
    window.key(Modifiers::NONE, Key::F2);
    window.click("hang glider");
    assert!(window.number("RHDR.mission.vehicle") == 0.0 && !window.shows("New value"));
}

#[test]
fn a_path_point_a_spline_handle_and_a_placed_object_are_dragged() {
    let spline = "demo:/chum/COVE.DGC/LEVELS/LVL_COVE/3DNODEGEOMETRY/GULL_LOOP.TSPLINE#0xC9";
    let mut window = Window::rendered_at(format!("{ISLAND}/PDAT/0#samples[40].position"));
    let drag_upwards = |window: &mut Window, arrow: &str| {
        let tip = window.rect_of(arrow).center();
        window.drag(tip + vec2(0.0, 6.0), tip - vec2(0.0, 14.0));
        assert!((window.rect_of(arrow).center().y - (tip.y - 20.0)).abs() < 4.0, "{}", window.address());
        // An object may keep its position in several fields. Undo takes them back together.
        assert!(window.edit_count() > 0 && window.notices().is_empty());
        window.key(Modifiers::COMMAND, Key::Z);
        assert_eq!((window.edit_count(), window.rect_of(arrow).center()), (0, tip));
    };
    drag_upwards(&mut window, "Move along Z");
    window.act(Action::Go(spline.into()));
    assert!(window.shows("handle 8"));
    drag_upwards(&mut window, "Move along Y");
    window.act(Action::Go("demo:/chum/COVE.DGC/level".into()));
    window.click("Outliner (O)");
    window.click("Find an object");
    window.type_text("hut");
    window.click_at(window.list("Objects").unwrap().left_top() + vec2(60.0, 8.0));
    window.key(Modifiers::NONE, Key::C);
    window.click("Fold the values away");
    drag_upwards(&mut window, "Move along Y");
}
