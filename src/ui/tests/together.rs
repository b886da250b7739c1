//! Several things at once.

use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;

use super::{ISLAND, UNIT, Window};
use crate::asset::Asset;
use crate::asset::scene::{Form, samples};
use crate::render::{Camera, Companion, Part, Pick, PreparedScene};
use crate::testing::{folder_of, in_repository, open};
use crate::ui::Action;
use crate::ui::viewers::Position;
use crate::ui::workbench::Tool;

const CRATE: &str = "demo:/chum/COVE.DGC/LEVELS/LVL_COVE/3DNODEGEOMETRY/CRATE.TMESH";

impl Window {
    fn positions(&self) -> [Option<Position>; 2] {
        let panes = &self.app().panes;
        [&panes.viewer, &panes.pinned.pane].map(|pane| pane.viewer.as_ref()?.position())
    }

    pub(super) fn camera(&self) -> Camera {
        let Some(Position::Scene { camera, .. }) = self.positions()[0] else { panic!("no scene is shown") };
        camera
    }
}

#[test]
fn a_pinned_sprite_stays_steps_along_and_leads_to_its_own_bytes() {
    let mut window = Window::at(UNIT);
    window.key(Modifiers::COMMAND, Key::D);
    window.key(Modifiers::NONE, Key::Period);
    assert_eq!(window.harness.query_all_by_label_contains("frame 1 of 88").count(), 2);
    window.click("Link the camera and frame");
    window.key(Modifiers::NONE, Key::Period);
    assert!(window.shows("frame 1 of 88") && window.shows("frame 2 of 88"));
    window.act(Action::Go("demo:/kohan/terrain.tgr".into()));
    window.click("Picture");
    assert!(window.address().starts_with(UNIT) && window.shows("frame 0 of 3"), "{}", window.address());
}

#[test]
fn linked_scenes_share_a_camera_that_can_be_typed_and_bookmarked() {
    let mut window = Window::rendered_at(CRATE);
    window.click("Camera");
    window.submit_to("Eye x", "4.5");
    window.submit_to("Name of this view", "side");
    let bookmarked = window.camera();
    assert_eq!(bookmarked.eye.x, 4.5);
    window.key(Modifiers::NONE, Key::Escape);
    window.key(Modifiers::COMMAND, Key::D);
    let second = window.rect_of("Scene").center();
    window.drag(second, second + vec2(60.0, 10.0));
    assert!(window.camera() != bookmarked && window.positions()[0] == window.positions()[1]);
    window.click("Close");
    window.click("Camera");
    window.click("side");
    assert_eq!(window.camera(), bookmarked);
}

#[test]
fn two_clicked_points_are_measured() {
    let mut window = Window::rendered_at(CRATE);
    window.key(Modifiers::NONE, Key::Num1);
    window.key(Modifiers::NONE, Key::T);
    // From the front, the crate of side 1 fills nine tenths of the height.
    let scene = window.rect_of("Scene");
    [-0.225, 0.225]
        .into_iter()
        .for_each(|share| window.click_at(scene.center() + vec2(40.0, share * scene.height())));
    assert!(
        window.shows("Distance 0.5 · along the axes 0, -0.5, 0") && window.app().session.selection.is_none()
    );
}

#[test]
fn a_scene_takes_in_another_whose_points_lead_to_their_own_node() {
    let (flight, spline) = (format!("{ISLAND}/PDAT/0"), format!("{ISLAND}/SPTH/0"));
    let mut window = Window::rendered_at(&spline);
    window.act(Action::Go(flight.as_str().into()));
    window.click("Filter");
    window.type_text("SPTH/0");
    window.choose_from_menu_of("0", "Add to the scene of PDAT/0");
    window.click("Outliner (O)");
    assert!(window.shows("SPTH/0: "));
    let [first, scene] = [&flight, &spline].map(|address| {
        match &window.app().session.library.node(address).unwrap().decoded().asset {
            Asset::Scene(scene) => scene.clone(),
            _ => panic!("{address} is no scene"),
        }
    });
    let companion = Companion { node: spline.as_str().into(), title: "SPTH/0".to_owned(), scene };
    let both = PreparedScene::combining(first, vec![companion]).unwrap();
    let curves = both.objects().filter(|(_, object)| matches!(object.form, Form::Curve(_)));
    let origin = Pick { object: curves.last().unwrap().0, part: Part::Point(0) }.origin(&both).unwrap();
    window.act(Action::Pick(origin));
    assert!(window.address().starts_with(&format!("{spline}#")), "{}", window.address());
    window.click("Take out SPTH/0");
    assert!(window.app().preferences.memory.companions.is_empty());
}

#[test]
fn compare_marks_the_object_that_moved_and_back_restores_a_pick() {
    let mut window = Window::rendered_at(CRATE);
    window.click_at(window.rect_of("Scene").center() + vec2(20.0, 30.0));
    let picked = window.selection().origin.clone().unwrap().bytes;
    window.act(Action::Go(UNIT.into()));
    window.key(Modifiers::ALT, Key::ArrowLeft);
    assert!(window.shows("corners") && *window.selection().trail.start() == picked);

    let mut rom = std::fs::read(in_repository("assets/demo/pilotwings/island.z64")).unwrap();
    let height = open(format!("{ISLAND}/UPWT/0")).decoded().field("RNGS.records[0].position.z").span;
    let trail = crate::bytes::Trail::new(height);
    rom[trail.steps().last().unwrap().region.ranges.hull().unwrap().start as usize + 1] ^= 0x40;
    let folder = folder_of(&[("hack.z64", &rom)]);
    window.act(Action::OpenTool(Tool::Compare));
    window.submit_to("Address of A", &format!("{ISLAND}/UPWT/0"));
    window.submit_to("Address of B", folder.path().join("hack.z64/UPWT/0").to_str().unwrap());
    window.click("Scenes");
    assert!(
        window.shows("Scene A") && window.shows("Scene B") && window.shows("2 objects marked in A, 2 in B")
    );
}

#[test]
fn a_card_gives_the_size_in_the_scene_and_the_stored_number_of_a_vertex() {
    let mut window = Window::rendered_at(format!("{ISLAND}/UVMD/1"));
    let document = window.app().session.view.as_ref().unwrap().document.clone();
    let Asset::Scene(scene) = &document.asset else { panic!() };
    let meshes =
        scene.content().filter_map(|it| if let Form::Mesh(mesh) = &it.form { Some(mesh) } else { None });
    let first_of_last = meshes.last().unwrap().vertex_source.origin(0).unwrap();
    window.act(Action::SelectBytes(first_of_last.bytes));
    let field = window.selected_field();
    let stored = field.rsplit_once('[').unwrap().1.trim_end_matches(']');
    assert!(stored != "0" && window.shows(&format!("vertex {stored}")), "{field}");

    let (mut window, _, _folder) = crate::ui::viewers::tests::on_a_blank_file(Window::rendered_at);
    let mut scene = crate::asset::Scene::of_squares([(0.0, samples::plain(samples::RED))]);
    let side = PreparedScene::new(scene.clone()).bounds.unwrap().size().x;
    scene.objects[0].world_from_object = glam::Mat4::from_scale(glam::Vec3::splat(7.0));
    window.show(Asset::Scene(scene));
    window.press_at(window.rect_of("Scene").center(), egui::PointerButton::Primary, Modifiers::SHIFT);
    assert!(window.shows(&format!("{0}, {0}, 0", 7.0 * side)));
}
