//! Pictures are drawn on whatever adapter there is, which in CI is Mesa's lavapipe.

use std::sync::Arc;

use clap::Parser;
use glam::{IVec2, Mat4, UVec2, Vec2, Vec3};

use super::passes::Passes;
use super::*;
use crate::asset::Rgba;
use crate::asset::scene::samples::*;
use crate::asset::scene::*;
use crate::bytes::Trail;
use crate::jobs::Progress;

const SIZE: UVec2 = UVec2::splat(100);
const BLACK: Rgba = [0, 0, 0, 255];
/// At z = 0, the picture spans -2 to 2, so a square covers pixels 25 to 75.
const HEAD_ON: &str = "--eye 0,0,2 --target 0,0,0 --fov 90 --background 000000";

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    flags: crate::cli::view::ViewArgs,
}

fn flags(words: &str) -> ViewFlags {
    Command::parse_from(["render"].into_iter().chain(words.split_whitespace())).flags.into()
}

fn draw(scene: &Scene, more: &str) -> Picture {
    snapshot(scene, &flags(&format!("{HEAD_ON} {more}")), false, SIZE).unwrap().picture
}

#[track_caller]
fn assert_pixel(picture: &Picture, [x, y]: [i32; 2], expected: Rgba) {
    let found = picture.pixels[picture.index_of(IVec2::new(x, y)).unwrap()];
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2), "{found:?} is not {expected:?}");
}

#[track_caller]
fn assert_middle(scene: &Scene, more: &str, expected: Rgba) {
    assert_pixel(&draw(scene, more), [55, 55], expected);
}

fn pick(scene: &Scene, more: &str, pixel: [f32; 2]) -> Option<(Pick, u64)> {
    let prepared = PreparedScene::new(scene.clone());
    let view = flags(&format!("{HEAD_ON} {more}")).view(&prepared, SIZE.as_vec2()).unwrap();
    let pick = Shot::new(&prepared, &view, SIZE.as_vec2()).pick(pixel.into())?.pick;
    Some((pick, pick.origin(&prepared).map_or(0, |origin| origin.focus.start)))
}

fn half_clear() -> Material {
    Material { blend: Blend::CutOut, ..textured(4, &[[0; 4], [0; 4], RED, RED]) }
}

#[test]
fn a_texture_is_upright_and_multiplies_without_a_colour_space() {
    let mut mesh = square(textured(2, &[RED, GREEN, BLUE, [128, 128, 128, 255]]));
    mesh.vertices.iter_mut().for_each(|vertex| vertex.colour = [128, 255, 255, 255]);
    let picture = draw(&Scene::default().with(Purpose::Content, Vec3::ZERO, mesh), "");
    assert_pixel(&picture, [30, 30], [128, 0, 0, 255]);
    assert_pixel(&picture, [70, 30], GREEN);
    assert_pixel(&picture, [30, 70], BLUE);
    assert_pixel(&picture, [70, 70], [64, 128, 128, 255]);
    assert_pixel(&picture, [10, 10], BLACK);
}

#[test]
fn order_follows_depth_and_not_the_list() {
    let glass = |[r, g, b, _]: Rgba| Material { blend: Blend::Alpha, ..plain([r, g, b, 128]) };
    for projection in ["", "--ortho"] {
        assert_middle(&Scene::of_squares([(0.1, plain(RED)), (0.0, plain(GREEN))]), projection, RED);
        let panes = Scene::of_squares([(0.2, glass(RED)), (0.1, glass(GREEN)), (0.0, plain(BLUE))]);
        assert_middle(&panes, projection, [128, 64, 63, 255]);
        let decal = Material { is_decal: true, ..plain(RED) };
        assert_middle(&Scene::of_squares([(0.0, decal), (0.0, plain(GREEN))]), projection, RED);
    }
    let sky = Scene::of_squares([(0.0, plain(RED))]).with(Purpose::Backdrop, Vec3::Z, square(plain(BLUE)));
    assert_middle(&sky, "", RED);
    assert_pixel(&draw(&sky, ""), [10, 10], BLUE);
}

#[test]
fn cut_outs_and_culled_faces_are_neither_drawn_nor_picked() {
    let scene = Scene::of_squares([(0.01, half_clear()), (0.0, plain(GREEN))]);
    let picture = draw(&scene, "");
    assert_pixel(&picture, [35, 50], GREEN);
    assert_pixel(&picture, [65, 50], RED);
    assert_eq!([35.0, 65.0].map(|x| pick(&scene, "", [x, 50.0]).unwrap().0.object), [1, 0]);

    for (cull, colour) in [(Cull::Back, RED), (Cull::Front, BLACK)] {
        let scene = Scene::of_squares([(0.0, Material { cull, ..plain(RED) })]);
        assert_middle(&scene, "", colour);
        assert_eq!(pick(&scene, "", [55.0, 55.0]).is_some(), colour == RED);
    }
}

#[test]
fn a_distant_chequer_fades_to_grey() {
    let pixels: Vec<_> =
        (0..512 * 512).map(|at| if (at + at / 512) % 2 == 0 { WHITE } else { BLACK }).collect();
    let picture = draw(&Scene::of_squares([(0.0, textured(512, &pixels))]), "");
    (30..70).for_each(|x| assert_pixel(&picture, [x, 41], [128, 128, 128, 255]));
}

#[test]
fn each_shading_shows_its_own_thing() {
    let scene = Scene::of_squares([(0.0, textured(1, &[RED]))]);
    assert_middle(&scene, "--shading colours", WHITE);
    assert_middle(&scene, "--shading normals", [128, 128, 255, 255]);
    assert_middle(&scene, "--shading lit", [213, 0, 0, 255]);
    let brightness = |picture: &Picture, x: usize| picture.pixels[50 * 100 + x][1];
    let wires = draw(&scene, "--shading wireframe");
    assert!(brightness(&wires, 49) > brightness(&wires, 60) + 40, "the diagonal is drawn");
    let two = draw(&Scene::of_squares([(0.5, half_clear()), (0.0, plain(RED))]), "--shading materials");
    assert_ne!(brightness(&two, 35), brightness(&two, 65));
}

#[test]
fn light_and_fog_follow_the_object() {
    let mut scene = Scene::of_squares([(0.0, plain(WHITE))]);
    let mut lighting = Lighting {
        ambient: Vec3::X * 0.5,
        colour: Vec3::Y,
        towards_light: Vec3::Z,
        points: Vec::new(),
        fog: None,
        is_stand_in: false,
    };
    scene.objects[0].lighting = Some(Arc::new(lighting.clone()));
    assert_middle(&scene, "", [128, 255, 0, 255]);
    let falloff = Falloff::Linear;
    lighting.points.push(PointLight {
        position: Vec3::Z * 50.0,
        colour: Vec3::Z,
        inner: 0.0,
        outer: 100.0,
        falloff,
    });
    lighting.fog = Some(HeightFog { colour: Vec3::X, fog_from_world: Mat4::from_scale(Vec3::splat(10.0)) });
    scene.objects[0].lighting = Some(Arc::new(lighting));
    let picture = draw(&scene, "");
    assert_pixel(&picture, [50, 30], [128, 255, 128, 255]);
    assert_pixel(&picture, [50, 70], RED);
}

#[test]
fn a_point_light_may_fall_off_inversely_and_emission_shines_through_height_fog() {
    let lit = |material, lighting: Lighting| {
        let mut scene = Scene::of_squares([(0.0, material)]);
        scene.objects[0].lighting = Some(Arc::new(lighting));
        scene
    };
    let (position, falloff) = (Vec3::Z * 100.0, Falloff::Inverse);
    let lamp = Lighting {
        ambient: Vec3::ZERO,
        colour: Vec3::ZERO,
        towards_light: Vec3::Z,
        points: vec![PointLight { position, colour: Vec3::X, inner: 20.0, outer: 40.0, falloff }],
        fog: None,
        is_stand_in: false,
    };
    assert_middle(&lit(plain(WHITE), lamp.clone()), "", [64, 0, 0, 255]);
    let fog = Some(HeightFog { colour: Vec3::Z, fog_from_world: Mat4::ZERO });
    let glowing = Material { emission: Vec3::Y, ..plain(WHITE) };
    assert_middle(&lit(glowing, Lighting { fog, ..lamp }), "", [0, 255, 255, 255]);
}

#[test]
fn fog_thickens_with_projected_depth_and_thins_for_a_high_camera() {
    let mut scene = Scene::of_squares([(0.0, plain(RED))]);
    let fog = Fog { colours: vec![(0.0, Vec3::Z)], start: 1.0, end: 4.0, thins_above: None, sea_radius: 1e6 };
    scene.fog = Some(fog.clone());
    // At twice the start, half of the way is gone in projected depth, of three quarters in all.
    assert_middle(&scene, "", [85, 0, 170, 255]);
    assert_pixel(&draw(&scene, ""), [5, 5], BLUE);
    ["--ortho", "--shading colours"].into_iter().for_each(|view| assert_middle(&scene, view, RED));
    scene.objects[0].fogging = Fogging::Haze;
    assert_middle(&scene, "", RED);
    scene.objects[0].fogging = Fogging::Full;
    (scene.up, scene.fog) = (Up::Z, Some(Fog { thins_above: Some(1.0), ..fog }));
    assert_middle(&scene, "", RED);
}

#[test]
fn a_sky_stays_around_a_camera_of_any_height() {
    let mut scene = Scene::default().with(Purpose::Backdrop, Vec3::NEG_Z, square(plain(BLUE)));
    scene.objects[0].facing = Facing::Surrounds { headroom: 0.5 };
    for height in [-900.0, 0.2, 5000.0] {
        let words = format!("--eye 70,{height},0 --target 70,{height},-1");
        assert_pixel(&snapshot(&scene, &flags(&words), false, SIZE).unwrap().picture, [50, 50], BLUE);
    }
}

#[test]
fn point_filtering_keeps_the_edges_of_texels() {
    let mut material = textured(2, &[RED, BLUE]);
    assert_pixel(&draw(&Scene::of_squares([(0.0, material.clone())]), ""), [49, 50], [133, 0, 122, 255]);
    material.textures[0].filter = Filter::Point;
    assert_pixel(&draw(&Scene::of_squares([(0.0, material)]), ""), [49, 50], RED);
}

#[test]
fn combiners_share_one_pipeline_and_decide_what_a_click_passes_through() {
    let with_alpha = |alpha| {
        let cycles = [Cycle::passing(Input::Vertex, alpha); 2];
        let combiner =
            Combiner { cycles, primitive: glam::Vec4::ZERO, environment: glam::Vec4::ZERO, link: None };
        Material { combiner: Some(combiner), ..half_clear() }
    };
    let scene = Scene::of_squares([(0.2, with_alpha(Input::Zero)), (0.1, with_alpha(Input::One))]);
    assert_eq!([35.0, 65.0].map(|x| pick(&scene, "", [x, 50.0]).unwrap().0.object), [1, 1]);
    let prepared = Arc::new(PreparedScene::new(scene));
    let view = View::of(&prepared, SIZE.as_vec2());
    let renderer = Renderer::new(Gpu::headless().unwrap(), prepared.clone()).unwrap();
    let passes =
        Passes::of(&Shot::new(&prepared, &view, SIZE.as_vec2()), &renderer.upload, &Highlight::default());
    assert_eq!(passes.solid[0].technique, passes.solid[1].technique);
}

#[test]
fn a_blended_surface_hides_later_ones_only_if_it_writes_depth() {
    let glass = |colour, writes_depth| Material { blend: Blend::Alpha, writes_depth, ..plain(colour) };
    for (writes_depth, seen) in [(true, RED), (false, GREEN)] {
        // The near square is part of a mesh whose middle is far away, so it is drawn first.
        let mut near = square(glass(RED, writes_depth));
        let first = near.vertices[0];
        near.vertices.push(Vertex { position: Vec3::Z * -9.0, ..first });
        let scene =
            Scene::of_squares([(0.0, glass(GREEN, false))]).with(Purpose::Content, Vec3::Z * 0.1, near);
        assert_middle(&scene, "", seen);
    }
}

#[test]
fn a_reflection_is_looked_up_by_the_normal_the_eye_or_the_light() {
    let mut texture = textured(4, &[RED, GREEN, BLUE, WHITE]).textures.remove(0);
    // Stretches -1 to 1 over the texture, across for x and back for y.
    texture.uv_matrix = glam::Affine2::from_cols(Vec2::X * 0.5, Vec2::X * -0.5, Vec2::splat(0.6));
    texture.filter = Filter::Point;
    let lookups =
        [(ReflectionLookup::Normal, BLUE), (ReflectionLookup::Eye, GREEN), (ReflectionLookup::Light, RED)];
    for (reflection_lookup, seen) in lookups {
        let mirror = Material { reflection: Some(texture.clone()), reflection_lookup, ..plain(BLACK) };
        assert_pixel(&draw(&Scene::of_squares([(0.0, mirror)]), ""), [72, 50], seen);
    }
}

#[test]
fn time_moves_objects_and_materials() {
    let at = Arc::new(|seconds| plain(if seconds < 1.0 { RED } else { GREEN }));
    let blinking = Material { animation: Some(MaterialAnimation { seconds: 2.0, at }), ..plain(WHITE) };
    let mut scene = Scene::of_squares([(0.0, blinking)]);
    assert_middle(&scene, "--time 1.5", GREEN);
    assert_middle(&scene, "--time 2.5", RED);
    let slide =
        |seconds: f32, matrices: &mut [Mat4]| matrices[0] = Mat4::from_translation(Vec3::X * seconds * 3.0);
    scene.motions.push(Motion { name: "slide".into(), seconds: 1.0, pose_at: Arc::new(slide) });
    assert_middle(&scene, "--time 0.5", BLACK);
}

#[test]
fn a_billboard_turns_to_the_camera() {
    let mut scene = Scene::of_squares([(0.0, Material { cull: Cull::Back, ..plain(RED) })]);
    scene.objects[0].world_from_object = Mat4::from_rotation_y(2.0);
    assert_middle(&scene, "", BLACK);
    scene.objects[0].facing = Facing::Upright(Vec3::Z);
    assert_pixel(&draw(&scene, ""), [27, 27], RED);
}

#[test]
fn hidden_things_appear_on_request() {
    let ghost = Material { is_hidden: true, ..plain(WHITE) };
    let scene = Scene::of_squares([(0.1, ghost), (0.0, plain(RED))]).with(
        Purpose::Collision,
        Vec3::Z,
        square(plain(WHITE)),
    );
    assert_middle(&scene, "", RED);
    assert_middle(&scene, "--hide content", BLACK);
    assert_middle(&scene, "--hide-object 1", BLACK);
    for (more, object) in [("", 1), ("--draw hidden", 0), ("--show collision", 2)] {
        assert_eq!(pick(&scene, more, [60.0, 55.0]).unwrap().0.object, object);
        assert_eq!(draw(&scene, more).pixels[5560] == RED, object == 1);
    }
    let error = snapshot(&scene, &flags("--show sky"), false, SIZE).err().unwrap();
    assert!(error.to_string().ends_with("Content, Collision"), "{error}");
}

#[test]
fn triangles_vertices_and_points_lead_to_their_bytes_and_back() {
    let points = [Vec3::new(-1.6, 1.6, 0.0), Vec3::new(1.6, 1.6, 0.0)];
    let scene = Scene::of_squares([(0.0, plain(RED))]).with(Purpose::Content, Vec3::ZERO, path(&points));
    assert_pixel(&draw(&scene, ""), [50, 10], GREEN);
    for projection in ["", "--ortho"] {
        let at = |x, y| pick(&scene, projection, [x, y]).map(|(pick, offset)| (pick.part, offset));
        assert_eq!(at(60.0, 60.0), Some((Part::Triangle(0), 0x100)));
        assert_eq!(at(40.0, 40.0), Some((Part::Triangle(1), 0x110)));
        assert_eq!(at(73.0, 73.0), Some((Part::Vertex(1), 0x210)));
        assert_eq!(at(88.0, 13.0), Some((Part::Point(1), 0x310)));
        assert_eq!(at(50.0, 90.0), None);
    }

    let prepared = Arc::new(PreparedScene::new(scene));
    let picked = Pick { object: 0, part: Part::Triangle(1) };
    let selected = Trail::new(picked.origin(&prepared).unwrap().focus);
    let highlight = Highlight::of_bytes(&prepared, &selected, &Progress::default()).unwrap();
    assert_eq!(highlight, Highlight::of_pick(&prepared, picked));
    let (gpu, view) = (Gpu::headless().unwrap(), flags(HEAD_ON).view(&prepared, SIZE.as_vec2()).unwrap());
    let drawn = Renderer::new(gpu.clone(), prepared).unwrap().draw(&view, SIZE, &highlight).unwrap();
    let picture = gpu.read(drawn.texture()).unwrap();
    assert_pixel(&picture, [60, 60], RED);
    assert_pixel(&picture, [40, 40], [255, 88, 20, 255]);
}

#[test]
fn a_thousand_placements_are_one_draw_call() {
    let mesh = Form::from(square(plain(RED)));
    let place = |scene: Scene, index| scene.with(Purpose::Content, Vec3::X * index as f32, mesh.clone());
    let prepared = Arc::new(PreparedScene::new((0..1000).fold(Scene::default(), place)));
    let view = View::of(&prepared, SIZE.as_vec2());
    let renderer = Renderer::new(Gpu::headless().unwrap(), prepared.clone()).unwrap();
    let passes =
        Passes::of(&Shot::new(&prepared, &view, SIZE.as_vec2()), &renderer.upload, &Highlight::default());
    assert_eq!(passes.solid.iter().map(|draw| draw.instances.len()).collect::<Vec<_>>(), [1000]);
    assert_eq!(renderer.upload.vertices.size(), 4 * size_of::<Vertex>() as u64);
}

#[test]
fn props_and_islands_are_framed_alike() {
    let covered = |scale: f32, side: &str| {
        let mut scene = Scene::of_squares([(0.0, plain(RED))]);
        scene.objects[0].world_from_object =
            Mat4::from_scale(Vec3::splat(scale)) * Mat4::from_translation(Vec3::ONE);
        let picture = snapshot(&scene, &flags(side), false, SIZE).unwrap().picture;
        picture.pixels.iter().filter(|pixel| **pixel == RED).count()
    };
    assert_eq!([0.01, 4000.0].map(|scale| covered(scale, "--view front")), [90 * 90; 2]);
    assert!(covered(0.01, "") > 4000 && covered(0.01, "").abs_diff(covered(4000.0, "")) < 20);
}

#[test]
fn a_scene_may_open_at_its_first_viewpoint() {
    let mut scene = Scene::of_squares([(0.0, plain(RED))]);
    let away =
        Viewpoint { name: "Away".into(), eye: Vec3::Z, target: Vec3::Z * 2.0, vertical_fov_radians: 1.0 };
    scene.viewpoints.push(away);
    let middle =
        |scene: &Scene, words| snapshot(scene, &flags(words), false, SIZE).unwrap().picture.pixels[5050];
    assert_eq!([middle(&scene, ""), middle(&scene, "--viewpoint away")], [RED, View::DARK_PAPER]);
    scene.opens_at_viewpoint = true;
    assert_eq!([middle(&scene, ""), middle(&scene, "--view front")], [View::DARK_PAPER, RED]);
}

#[test]
fn a_view_survives_the_command_line() {
    let prepared = PreparedScene::new(Scene::of_squares([(0.0, plain(RED))]).with(
        Purpose::Collision,
        Vec3::Z,
        Form::Empty,
    ));
    let mut view = View::of(&prepared, Vec2::ONE);
    view.camera.orbit(Up::Y, Vec2::new(2.3, -0.7));
    view.camera = Camera { is_orthographic: true, vertical_fov_degrees: 33.3, ..view.camera };
    view.visibility.hidden_groups = [0].into();
    view.visibility.hidden_objects = [0, 1].into();
    view.aids.extend(Aid::USUAL);
    view = View { shading: Shading::Normals, seconds: 0.1, paper: BLUE, px_per_point: 1.5, ..view };
    assert_eq!(flags(&view.flags(&prepared).join(" ")).view(&prepared, Vec2::ONE).unwrap(), view);
}

#[test]
fn labels_are_drawn_and_can_be_clicked() {
    let marker = Marker { shape: MarkerShape::Point, colour: WHITE, is_labelled: true };
    let scene = Scene::default().with(Purpose::Guide, Vec3::ZERO, Form::Marker(marker));
    let bright = |more| draw(&scene, more).pixels[..4400].iter().filter(|pixel| pixel[0] > 128).count();
    assert!(bright("") == 0 && bright("--draw labels") > 40);
    assert!(
        pick(&scene, "", [70.0, 36.0]).is_none() && pick(&scene, "--draw labels", [70.0, 36.0]).is_some()
    );
}

#[test]
fn what_cannot_be_drawn_gives_a_message_and_the_rest_a_picture() {
    let side = Gpu::headless().unwrap().largest_side() * 2;
    let mut torn = square(plain(GREEN));
    torn.vertices[0].position.x = f32::NAN;
    torn.triangles[1][2] = 99;
    let scene = Scene::of_squares([(0.0, textured(side, &vec![RED; side as usize]))])
        .with(Purpose::Content, Vec3::Z * 0.1, torn)
        .with(Purpose::Content, Vec3::NAN, square(plain(BLUE)))
        .with(Purpose::Content, Vec3::ZERO, path(&[Vec3::ZERO, Vec3::splat(3e38)]));
    let Snapshot { picture, warnings } = snapshot(&scene, &flags(""), true, SIZE * 3).unwrap();
    assert_pixel(&picture, [130, 110], RED);
    assert!(
        warnings[0].contains("not numbers") && warnings[0].ends_with("object 2 and 2 more"),
        "{warnings:?}"
    );
    assert!(warnings[1].contains("larger than this adapter allows"), "{warnings:?}");
    assert!(snapshot(&scene, &flags(""), false, UVec2::new(side, 1)).is_err());
    assert_pixel(&draw(&Scene::default(), ""), [50, 50], BLACK);
}
