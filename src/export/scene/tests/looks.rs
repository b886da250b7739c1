//! Exported surfaces have the colours that the viewer gives them.

use std::sync::Arc;

use glam::{Affine2, Mat4, Vec2, Vec3, Vec4};

use super::reading::Gltf;
use super::*;
use crate::asset::Rgba;

/// The node of a scene's first object, after the root and its layer.
const FIRST: usize = 2;
const TEXELS: [Rgba; 2] = [[200, 40, 90, 255], [10, 130, 250, 64]];

fn unit(colour: Rgba) -> Vec4 {
    Vec4::from(colour.map(f32::from)) / 255.0
}

/// The blend of a [`square`]'s vertices at which its `u` has this value.
fn at_u(u: f32) -> [f32; 4] {
    [(1.0 - u) / 2.0, u / 2.0, u / 2.0, (1.0 - u) / 2.0]
}

fn coloured(material: Material, colours: [Rgba; 4]) -> Scene {
    let mut mesh = square(material);
    mesh.vertices.iter_mut().zip(colours).for_each(|(vertex, colour)| vertex.colour = colour);
    Scene::default().with(Purpose::Content, Vec3::ZERO, mesh)
}

/// `(a - b) * c + d`, with the texture's alpha.
fn combined(inputs: [Input; 4], material: Material) -> Material {
    let first =
        Cycle { colour: inputs.map(Operand::Colour), ..Cycle::passing(Input::Zero, Input::FirstTexture) };
    let cycles = [first, Cycle::passing(Input::Previous, Input::Previous)];
    let primitive = Vec4::new(0.9, 0.5, 0.1, 1.0);
    Material {
        combiner: Some(Combiner { cycles, primitive, environment: Vec4::ZERO, link: None }),
        ..material
    }
}

/// Multiplying in linear light differs from the consoles' way by a few steps in dark colours.
#[track_caller]
fn assert_close(found: Vec4, expected: Vec4) {
    assert!(found.abs_diff_eq(expected, 8.0 / 255.0), "{found} is not {expected}");
}

#[test]
fn a_combiner_is_baked_into_the_texture() {
    use Input::*;
    let vertex = [120, 180, 230, 255];
    for inputs in [
        [FirstTexture, Zero, Vertex, Zero],
        [One, FirstTexture, Vertex, FirstTexture],
        [One, FirstTexture, Primitive, FirstTexture],
        [Primitive, Vertex, FirstTexture, Vertex],
    ] {
        let material = combined(inputs, textured(2, &TEXELS));
        let file = Gltf::of(&coloured(material.clone(), [vertex; 4]), false);
        for (u, texel) in [0.25, 0.75].into_iter().zip(TEXELS) {
            assert_close(file.colour(FIRST, &at_u(u)), material.mix([unit(texel), Vec4::ONE], unit(vertex)));
        }
    }
}

#[test]
fn a_combiner_that_adds_keeps_the_colour_of_each_vertex() {
    let sky = [Input::One, Input::FirstTexture, Input::Vertex, Input::FirstTexture];
    let (texel, colours) = ([60, 60, 60, 255], [[200, 220, 255, 255], BLUE, [0, 40, 120, 255], RED]);
    let material = combined(sky, textured(1, &[texel]));
    let file = Gltf::of(&coloured(material.clone(), colours), false);
    for (vertex, colour) in colours.into_iter().enumerate() {
        let only = std::array::from_fn::<_, 4, _>(|it| f32::from(it == vertex));
        assert_close(file.colour(FIRST, &only), material.mix([unit(texel), Vec4::ONE], unit(colour)));
    }
}

#[test]
fn two_textures_become_one_and_nothing_is_occlusion() {
    let details = [[255; 4], [128, 128, 128, 255]];
    for (wrap, rate) in [(Wrap::Repeat, 2.0), (Wrap::Repeat, 0.5), (Wrap::Clamp, 2.0)] {
        let layer = |texels: &[Rgba], wrap, rate| Texture {
            wrap: [wrap; 2],
            filter: Filter::Point,
            uv_matrix: Affine2::from_scale(Vec2::splat(rate)),
            ..textured(2, texels).textures.remove(0)
        };
        let textures = vec![layer(&TEXELS, wrap, 1.0), layer(&details, Wrap::Repeat, rate)];
        let file = Gltf::of(&coloured(Material { textures, ..Material::default() }, [WHITE; 4]), false);
        assert!(file.list("materials")[0].get("occlusionTexture").is_none());
        assert_eq!(file.list("samplers")[0]["magFilter"], 9728);
        for u in [0.125, 0.375, 0.625, 0.875] {
            let [texel, detail] = [u, u * rate].map(|it| (it * 2.0) as usize % 2);
            assert_close(file.colour(FIRST, &at_u(u)), unit(TEXELS[texel]) * unit(details[detail]));
        }
    }
}

#[test]
fn glow_adds_its_light_and_its_black_is_clear() {
    let orange = [200, 100, 0, 255];
    let material = Material { blend: Blend::Glow, ..textured(2, &[[0, 0, 0, 255], orange]) };
    let file = Gltf::of(&coloured(material, [WHITE; 4]), false);
    assert_eq!(file.list("materials")[0]["alphaMode"], "BLEND");
    assert_eq!(file.colour(FIRST, &at_u(0.25)).w, 0.0);
    let glow = file.colour(FIRST, &at_u(0.75));
    assert_close((glow * glow.w).with_w(1.0), unit(orange));
}

#[test]
fn the_games_light_and_fog_go_into_the_vertices_of_each_copy() {
    let lighting = Lighting {
        ambient: Vec3::splat(0.25),
        colour: Vec3::new(0.5, 0.25, 0.0),
        towards_light: Vec3::Z,
        points: Vec::new(),
        fog: Some(HeightFog { colour: Vec3::Z, fog_from_world: Mat4::IDENTITY }),
        is_stand_in: false,
    };
    let exported = |lighting: Lighting| {
        let mesh = Form::from(square(plain(WHITE)));
        let mut scene = Scene::default().with(Purpose::Content, Vec3::ZERO, mesh.clone()).with(
            Purpose::Content,
            Vec3::ZERO,
            mesh,
        );
        scene.objects[1].world_from_object = Mat4::from_rotation_y(3.0);
        scene.objects.iter_mut().for_each(|object| object.lighting = Some(Arc::new(lighting.clone())));
        Gltf::of(&scene, false)
    };
    let (file, top, bottom) = (exported(lighting.clone()), [0.0, 0.0, 1.0], [1.0]);
    assert_close(file.colour(FIRST, &top), Vec4::new(0.75, 0.5, 0.25, 1.0));
    assert_close(file.colour(FIRST + 1, &top), Vec4::new(0.25, 0.25, 0.25, 1.0));
    assert_close(file.colour(FIRST, &bottom), unit(BLUE));
    let [first, second] = [FIRST, FIRST + 1].map(|node| &file.primitive(node)["attributes"]["POSITION"]);
    assert_eq!(first, second);

    let file = exported(Lighting { is_stand_in: true, ..lighting });
    assert_close(file.colour(FIRST, &top), Vec4::ONE);
    assert!(file.list("meshes").len() == 1 && file.list("materials")[0].get("extensions").is_none());
}

#[test]
fn what_the_viewer_hides_keeps_its_triangles_but_cannot_be_seen() {
    let hidden = Scene::of_squares([(0.0, Material { is_hidden: true, ..plain([255, 0, 255, 255]) })]);
    let collision = Scene::default().with(Purpose::Collision, Vec3::ZERO, square(plain(GREEN)));
    for scene in [hidden, collision] {
        let file = Gltf::of(&scene, true);
        assert_eq!((triangles_in(&file.json), file.colour(FIRST, &[1.0]).w), (2, 0.0));
        assert_eq!(file.list("materials")[0]["alphaMode"], "MASK");
        let materials = String::from_utf8(obj(&scene, "a", true).unwrap().remove(1).1).unwrap();
        assert!(materials.lines().any(|line| line == "d 0"), "{materials}");
    }
}

#[test]
fn a_decal_stands_just_off_its_ground_on_the_side_that_shows() {
    for (up, cull, side) in [(Up::Z, Cull::None, 1.0), (Up::Y, Cull::Back, 1.0), (Up::Y, Cull::Front, -1.0)] {
        let mut scene =
            Scene::of_squares([(0.0, plain(GREEN)), (0.0, Material { is_decal: true, cull, ..plain(RED) })]);
        scene.up = up;
        let file = Gltf::of(&scene, false);
        let normal = file.world_from_node(0, None).transform_vector3(Vec3::Z) * side;
        assert!(file.positions(FIRST).iter().all(|it| it.dot(normal).abs() < 1e-6));
        assert!(file.positions(FIRST + 1).iter().all(|it| (5e-5..5e-4).contains(&it.dot(normal))));
    }
}

#[test]
fn a_sky_encloses_the_scene() {
    let mut scene = Scene::of_squares([(-50.0, plain(RED)), (50.0, plain(RED))]).with(
        Purpose::Backdrop,
        Vec3::Z,
        square(plain(BLUE)),
    );
    scene.objects[2].facing = Facing::Surrounds { headroom: 0.0 };
    let file = Gltf::of(&scene, true);
    assert!(file.positions(file.node("object 2")).iter().all(|corner| corner.abs().min_element() > 100.0));
}

#[test]
fn obj_takes_its_opacity_from_the_alpha() {
    let material = Material { blend: Blend::Alpha, ..textured(2, &TEXELS) };
    let files = obj(&coloured(material, [WHITE; 4]), "a", false).unwrap();
    assert!(str::from_utf8(&files[1].1).unwrap().contains("map_d -imfchan m -clamp on a_1.png"));
    assert_eq!(files[3].0, "a_1.png");
    assert_eq!(
        image::load_from_memory(&files[3].1).unwrap().into_rgba8().into_raw(),
        [[255; 4], [64; 4]].concat()
    );
}
