//! The viewer inside the whole window, drawn on a real adapter.

use clap::Parser;
use egui::{Event, Key, Modifiers, OutputCommand, PointerButton, Pos2, vec2};
use glam::{UVec2, Vec2, Vec3};

use super::screen::SharedGpu;
use crate::asset::scene::samples::*;
use crate::asset::scene::{Form, Purpose};
use crate::asset::{Asset, Scene};
use crate::render::{self, PreparedScene, Shot, View, ViewFlags};
use crate::ui::Action;
use crate::ui::testing::Window;
use crate::ui::viewers::tests::on_a_blank_file;

const GEOMETRY: &str = "demo:/chum/COVE.DGC/LEVELS/LVL_COVE/3DNODEGEOMETRY";

/// A cube from (-0.5, 0, -0.5) to (0.5, 1, 0.5), whose front is one strip with its indices at 0x140.
fn crate_window() -> Window {
    Window::rendered_at(format!("{GEOMETRY}/CRATE.TMESH"))
}

fn spline_window() -> Window {
    Window::rendered_at(format!("{GEOMETRY}/GULL_LOOP.TSPLINE"))
}

#[derive(Parser)]
struct Copied {
    #[arg(num_args = 2)]
    words: Vec<String>,
    #[arg(short)]
    output: String,
    #[arg(long)]
    size: String,
    #[command(flatten)]
    flags: crate::cli::view::ViewArgs,
}

impl Window {
    fn scene(&self) -> Scene {
        let Asset::Scene(scene) = &self.app().session.view.as_ref().unwrap().document.asset else { panic!() };
        scene.clone()
    }

    /// The view, as the user would take it to the command line.
    fn copied(&mut self) -> (ViewFlags, UVec2) {
        self.click("Save or copy the view");
        let label =
            crate::ui::widgets::with_icon(crate::ui::theme::Icon::Terminal, "Copy as a render command");
        let pos = self.rect_of(&label).center();
        self.harness.event(Event::PointerMoved(pos));
        for pressed in [true, false] {
            self.harness.event(Event::PointerButton {
                pos,
                button: PointerButton::Primary,
                pressed,
                modifiers: Modifiers::NONE,
            });
        }
        self.harness.step();
        let commands = &self.harness.output().platform_output.commands;
        let Some(OutputCommand::CopyText(command)) = commands.first() else { panic!("nothing was copied") };
        let Copied { flags, size, .. } = Copied::parse_from(command.replace('"', "").split(' '));
        let (width, height) = size.split_once('x').unwrap();
        self.settle();
        (flags.into(), UVec2::new(width.parse().unwrap(), height.parse().unwrap()))
    }

    fn scene_view(&mut self) -> View {
        let (flags, size) = self.copied();
        flags.view(&PreparedScene::new(self.scene()), size.as_vec2()).unwrap()
    }

    fn position_of(&mut self, point: Vec3) -> Pos2 {
        let (prepared, view, rect) =
            (PreparedScene::new(self.scene()), self.scene_view(), self.rect_of("Scene"));
        let pixel =
            Shot::new(&prepared, &view, Vec2::new(rect.width(), rect.height())).project(point).unwrap();
        rect.min + vec2(pixel.x, pixel.y)
    }

    fn selected_focus(&self) -> (u64, u64) {
        let focus = &self.selection().origin.as_ref().unwrap().focus;
        (focus.start, focus.len)
    }
}

#[test]
fn a_triangle_leads_to_its_bytes_its_corners_and_its_texture() {
    let mut window = crate_window();
    let upper_left_of_front = window.position_of(Vec3::new(-0.25, 0.75, 0.5));
    window.click_at(upper_left_of_front);
    assert_eq!(window.selected_focus(), (0x140, 6));
    window.key(Modifiers::NONE, Key::Escape);
    assert!(window.app().session.selection.is_none());

    let corner = window.position_of(Vec3::new(0.497, 0.99, 0.5));
    window.click_at(corner);
    assert_eq!(window.selected_focus(), (0x80, 12));
    window.click("Texture with UVs");
    assert!(window.address().contains("/TEXTURES/"), "{}", window.address());
}

#[test]
fn the_card_moves_away_from_what_was_clicked() {
    let mut window = crate_window();
    let scene = window.rect_of("Scene");
    window.harness.event(Event::PointerMoved(scene.center()));
    window.harness.event(Event::Zoom(3.0));
    window.settle();
    for x in [0.25, 0.75, 0.25] {
        let clicked = scene.lerp_inside([x, 0.4]);
        window.click_at(clicked);
        let cross = window.rect_of("Deselect (Escape)").center();
        assert_eq!(cross.x < scene.center().x, x > 0.5, "{cross} at {x}");
        window.key(Modifiers::NONE, Key::Escape);
    }
}

#[test]
fn a_path_point_leads_to_its_floats_and_they_lead_back() {
    let mut window = spline_window();
    let knot = window.position_of(Vec3::new(-23.43563, 8.92721, 0.0));
    window.click_at(knot);
    assert_eq!(window.selected_focus(), (0x98, 12));

    let layer = window.selection().trail.start().layer.clone();
    window.act(Action::SelectBytes(layer.span(0xC9, 1).into()));
    assert!(window.shows("handle 8"));
    window.act(Action::SelectBytes(layer.span(0x68, 36).into()));
    assert!(window.shows("Selected: 3 points in 1 object"));
}

#[test]
fn the_copied_command_draws_what_the_window_shows() {
    let mut window = Window::rendered_at("demo:/chum/COVE.DGC/level");
    // The hint for newcomers lies over the picture until something has been picked.
    window.click("Scene");
    window.key(Modifiers::NONE, Key::Escape);
    window.harness.event(Event::PointerGone);
    for key in [Key::Num7, Key::M, Key::M, Key::G] {
        window.key(Modifiers::NONE, key);
    }
    let screen = window.harness.render().unwrap();
    let (corner, (flags, size)) = (window.rect_of("Scene").min, window.copied());
    let drawn = render::snapshot(&window.scene(), &flags, false, size).unwrap().picture;
    let shown =
        image::imageops::crop_imm(&screen, corner.x as u32, corner.y as u32, size.x, size.y).to_image();
    let furthest = shown.as_raw().iter().zip(drawn.as_bytes()).map(|(a, b)| a.abs_diff(*b)).max();
    assert!(furthest <= Some(1), "they differ by {furthest:?}");
    assert!(drawn.pixels.iter().filter(|[red, green, blue, _]| green > red && green > blue).count() > 1000);
}

#[test]
fn the_outliner_hides_and_picks() {
    let mut window = crate_window();
    window.click("Outliner (O)");
    let scene = window.scene();
    let (index, mesh) =
        scene.objects.iter().enumerate().find(|(_, it)| matches!(it.form, Form::Mesh(_))).unwrap();
    window.click(&mesh.name);
    assert!(window.shows("24 vertices"));
    window.click(&format!("Show {}", mesh.name));
    assert_eq!(window.scene_view().visibility.hidden_objects, [index].into());
}

#[test]
fn riding_moves_the_camera_and_stopping_leaves_the_window_idle() {
    let mut window = spline_window();
    let overview = window.scene_view().camera;
    window.click("Ride along (R)");
    assert!(window.harness.ctx.has_requested_repaint());
    let (first, second) = (window.scene_view().camera, window.scene_view().camera);
    assert!(first.distance() < overview.distance() / 4.0 && first.eye != second.eye);
    window.click("Ride along (R)");
    assert_eq!(window.scene_view().camera, overview);

    let mut window = spline_window();
    window.harness.run_steps(60);
    assert!(!window.harness.ctx.has_requested_repaint());
}

#[test]
fn geometry_is_uploaded_once_whatever_the_user_does() {
    // Each part has a size that nothing else has.
    let mut mesh = square(textured(1, &[RED; 1024]));
    let first = mesh.vertices[0];
    mesh.vertices.resize(1001, first);
    mesh.triangles.resize(1003, [0; 3]);
    let (vertices, indices, texels) = (size_of_val(&*mesh.vertices), size_of_val(&*mesh.triangles), 2047 * 4);
    let (mut window, _, _folder) = on_a_blank_file(Window::rendered_at);
    window.show(Asset::Scene(Scene::default().with(Purpose::Content, Vec3::ZERO, mesh)));
    let gpu = SharedGpu::of(&window.harness.ctx).0.get().unwrap().clone().unwrap();

    let (middle, at_rest) = (window.rect_of("Scene").center(), gpu.uploads.lock().len());
    window.harness.hover_at(middle);
    window.harness.run_steps(20);
    assert_eq!(gpu.uploads.lock().len(), at_rest, "pointing draws nothing anew");

    window.click("Scene");
    assert!(window.shows("Texture with UVs"));
    window.harness.drag_at(middle + vec2(90.0, 0.0));
    window.harness.hover_at(middle + vec2(130.0, 20.0));
    window.harness.drop_at(middle + vec2(130.0, 20.0));
    window.settle();
    let keys = [Key::C, Key::Num7, Key::Num5, Key::F, Key::B, Key::G, Key::O, Key::H, Key::H];
    for key in keys.into_iter().chain([Key::M; 12]) {
        let before = gpu.uploads.lock().len();
        window.key(Modifiers::NONE, key);
        assert!(gpu.uploads.lock().len() > before, "{key:?} draws anew");
    }
    let times = |size| gpu.uploads.lock().iter().filter(|it| **it == size).count();
    let edges = 2 * indices;
    assert_eq!([vertices, indices, edges, texels].map(times), [1; 4]);
}

#[test]
fn what_cannot_be_drawn_gives_a_message_and_the_viewer_works_on() {
    let (mut window, _, _folder) = on_a_blank_file(Window::rendered_at);
    let mut torn = square(plain(GREEN));
    torn.vertices[0].position.x = f32::NAN;
    // Wider than any adapter allows.
    let scene = Scene::of_squares([(0.0, textured(1 << 17, &vec![RED; 1 << 17]))])
        .with(Purpose::Content, Vec3::Z * 0.1, torn)
        .with(Purpose::Content, Vec3::NAN, square(plain(BLUE)))
        .with(Purpose::Content, Vec3::ZERO, path(&[Vec3::Y, Vec3::NAN, Vec3::X, Vec3::INFINITY]));
    window.show(Asset::Scene(scene));
    assert!(window.shows("not numbers") && window.shows("larger than this adapter allows"));
    let middle = window.rect_of("Scene").center() + vec2(-20.0, 20.0);
    let screen = window.harness.render().unwrap();
    assert_eq!(screen.get_pixel(middle.x as u32, middle.y as u32).0, RED);

    window.click("Outliner (O)");
    for object in ["object 1", "object 2", "object 3"] {
        window.click(object);
        for key in [Key::C, Key::Period, Key::B, Key::R, Key::R, Key::F] {
            window.key(Modifiers::NONE, key);
        }
        assert!(window.scene_view().camera.is_sound());
    }
    window.harness.render().unwrap();
}

#[test]
fn a_scene_without_vertex_colours_says_why_it_is_blank() {
    let mut window = crate_window();
    assert!(!window.shows("no vertex colours"));
    window.key(Modifiers::NONE, Key::M);
    assert!(window.shows("no vertex colours"));
}

#[test]
fn without_an_adapter_the_viewer_says_so() {
    assert!(Window::at(format!("{GEOMETRY}/CRATE.TMESH")).shows("no graphics adapter"));
}

#[test]
fn the_device_goes_with_the_window_and_not_with_its_context() {
    let window = crate_window();
    let ctx = window.harness.ctx.clone();
    let gpu = std::sync::Arc::downgrade(SharedGpu::of(&ctx).0.get().unwrap().as_ref().unwrap());
    drop(window);
    assert!(gpu.upgrade().is_none());
}
