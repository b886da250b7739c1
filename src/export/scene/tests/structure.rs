//! What glTF carries besides surfaces: animation, skins, cameras, names and addresses.

use std::sync::Arc;

use glam::{Mat4, Vec3};
use serde_json::json;

use super::reading::Gltf;
use super::*;

/// Where a tower that slides, and its sails that turn, are at a time.
fn windmill_at(seconds: f32) -> [Mat4; 2] {
    let tower = Mat4::from_translation(Vec3::X * seconds) * Mat4::from_scale(Vec3::splat(2.0));
    [tower, tower * Mat4::from_translation(Vec3::Y) * Mat4::from_rotation_z(seconds * 5.0)]
}

pub fn windmill() -> Scene {
    let mut scene = Scene::of_squares([(0.0, plain(RED)), (0.0, plain(BLUE)), (9.0, plain(GREEN))]);
    scene.objects.iter_mut().zip(windmill_at(0.0)).for_each(|(object, at)| object.world_from_object = at);
    scene.objects[1].parent = Some(0);
    let pose_at =
        Arc::new(|seconds, matrices: &mut [Mat4]| matrices[..2].copy_from_slice(&windmill_at(seconds)));
    scene.motions.push(Motion { name: "turning".into(), seconds: 2.0, pose_at });
    scene
}

/// Two meshes on one pair of bones. The last vertex has no bone.
pub fn puppet() -> Scene {
    let bones: Arc<[Bone]> = [("hip", Vec3::NEG_Y), ("neck", Vec3::Y)]
        .map(|(name, position)| Bone { name: name.into(), position })
        .into();
    let none = (0, 0.0);
    let weights = vec![
        [(0, 1.0), none, none, none],
        [(1, 0.7), (0, 0.3), none, none],
        [(1, 1.0), none, none, none],
        [none; 4],
    ];
    let mut scene = Scene::of_squares([(3.0, plain(RED)), (3.0, plain(BLUE))]);
    let skin = Arc::new(Skin { bones, weights });
    scene.objects.iter_mut().for_each(|object| object.skin = Some(skin.clone()));
    scene
}

fn demo(address: &str) -> Gltf {
    let Asset::Scene(scene) = &testing::open(address).decoded().asset else { panic!("{address}") };
    Gltf::of(scene, false)
}

#[test]
fn a_motion_moves_its_nodes_as_the_viewer_does() {
    let file = Gltf::of(&windmill(), false);
    let [animation] = file.list("animations") else { panic!() };
    assert_eq!((&animation["name"], animation["channels"].as_array().unwrap().len()), (&json!("turning"), 2));
    let times = file.numbers(&animation["samplers"][0]["input"]);
    assert_eq!((times.len(), times[60]), (61, 2.0));
    for key in [0, 17, 60] {
        for (name, expected) in ["object 0", "object 1"].into_iter().zip(windmill_at(times[key])) {
            assert!(file.world_from_node(file.node(name), Some(key)).abs_diff_eq(expected, 1e-4));
        }
    }
}

#[test]
fn a_traveller_follows_each_path_in_seconds() {
    let mut scene = village();
    let Form::Curve(curve) = &mut scene.objects[2].form else { panic!() };
    Arc::get_mut(curve).unwrap().time_per_second = 0.25;
    let file = Gltf::of(&scene, false);
    assert_eq!(file.numbers(&file.list("animations")[0]["samplers"][0]["input"]), [0.0, 4.0]);
    let end = file.world_from_node(file.node("Traveller"), Some(1)).w_axis.truncate();
    assert!(end.abs_diff_eq(Vec3::new(2.0, 3.0, -2.0), 1e-5));
}

#[test]
fn the_meshes_of_a_model_share_a_skeleton_that_leaves_them_in_place() {
    let file = Gltf::of(&puppet(), false);
    let [skin] = file.list("skins") else { panic!() };
    let inverses = file.numbers(&skin["inverseBindMatrices"]);
    for (name, inverse) in ["root", "hip", "neck"].into_iter().zip(inverses.chunks(16)) {
        let bound = file.world_from_node(file.node(name), None) * Mat4::from_cols_slice(inverse);
        assert!(bound.abs_diff_eq(Mat4::from_translation(Vec3::Z * 3.0), 1e-6));
    }
    let skinned: Vec<_> =
        (0..file.list("nodes").len()).filter(|it| file.json["nodes"][it]["skin"] == 0).collect();
    assert_eq!(skinned.len(), 2);
    let attributes = &file.primitive(skinned[0])["attributes"];
    assert_eq!(
        file.numbers(&attributes["JOINTS_0"]),
        [1, 0, 0, 0, 2, 1, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0].map(|it| it as f32)
    );
    let weights = file.numbers(&attributes["WEIGHTS_0"]);
    assert!((weights[4] - 0.7).abs() < 1e-4 && weights[12] == 1.0);
}

#[test]
fn a_viewpoint_is_a_camera_that_looks_at_its_target() {
    let mut scene = village();
    let (eye, target) = (Vec3::new(0.0, -10.0, 5.0), Vec3::new(0.0, 0.0, 5.0));
    scene.viewpoints.push(Viewpoint { name: "South".into(), eye, target, vertical_fov_radians: 0.5 });
    let file = Gltf::of(&scene, false);
    assert_eq!(file.list("cameras")[0]["perspective"]["yfov"], 0.5);
    let expected = Mat4::from_translation(Vec3::new(0.0, 5.0, 10.0));
    assert!(file.world_from_node(file.node("South"), None).abs_diff_eq(expected, 1e-5));
}

#[test]
fn markers_are_written_where_the_terrain_is_only_their_context() {
    let ring =
        Marker { shape: MarkerShape::Ring { axis: Vec3::Y, radius: 1.0 }, colour: RED, is_labelled: true };
    let meshes = |terrain| {
        let scene = Scene::default().with(terrain, Vec3::ZERO, square(plain(GREEN)));
        Gltf::of(&scene.with(Purpose::Guide, Vec3::Y, Form::Marker(ring.clone())), false).list("meshes").len()
    };
    assert_eq!([meshes(Purpose::Content), meshes(Purpose::Context)], [1, 2]);
}

#[test]
fn nodes_and_images_name_their_sources() {
    let file = demo("demo:/chum/COVE.DGC/level");
    assert!(file.list("nodes").iter().all(|node| node["extras"]["address"].is_string()));
    let extras = &file.json["nodes"][file.node("LIGHTHOUSE")]["extras"];
    let type_at = |address: &Value| testing::open(address.as_str().unwrap()).type_name().to_owned();
    assert_eq!([type_at(&extras["address"]), type_at(&extras["links"]["resource"])], ["NODE", "MESH"]);
    let sand = file.list("images").iter().find(|image| image["name"] == "SAND").unwrap();
    assert_eq!(type_at(&sand["extras"]["address"]), "BITMAP");
}

#[test]
fn the_rings_of_a_mission_have_a_surface_that_can_be_rendered() {
    let modes = |address| -> Vec<Vec<_>> {
        let file = demo(address);
        let modes = |mesh: &serde_json::Value| {
            mesh["primitives"].as_array().unwrap().iter().map(|it| it["mode"].as_u64()).collect()
        };
        file.list("meshes").iter().map(modes).filter(|modes: &Vec<_>| modes[0].is_some()).collect()
    };
    let mission = modes("demo:/pilotwings/island.z64/UPWT/0");
    assert!(mission.len() > 5 && mission.iter().all(|modes| modes[1..] == [None]), "{mission:?}");
    assert_eq!(modes("demo:/chum/COVE.DGC/level"), [[Some(3)], [Some(3)]]);
}
