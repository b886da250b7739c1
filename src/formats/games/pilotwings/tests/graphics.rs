//! Models, terrain and pictures against their expected values.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{IVec2, Mat4};
use serde_json::json;

use super::*;
use crate::asset::scene::{Blend, Facing, Material, Purpose, Wrap};
use crate::asset::{Kind, Picture};
use crate::testing::sha256;

fn world_points(meshes: &[(&Object, &Mesh)]) -> Vec<Vec3> {
    let placed = |&(object, mesh): &(&Object, &Mesh)| {
        mesh.vertices
            .iter()
            .map(|it| object.world_from_object.transform_point3(it.position))
            .collect::<Vec<_>>()
    };
    meshes.iter().flat_map(placed).collect()
}

/// Hashes the stored index of each corner, as found by following the drawn vertex to its bytes.
fn indices_hash(document: &Document, meshes: &[(&Object, &Mesh)]) -> String {
    let start = document.field("COMM.vertices").span.start;
    let corners = meshes.iter().flat_map(|(_, mesh)| {
        mesh.triangles
            .as_flattened()
            .iter()
            .map(|corner| mesh.vertex_source.origin(*corner as usize).unwrap())
    });
    sha256(
        corners
            .flat_map(|origin| (((origin.focus.start - start) / 16) as u16).to_be_bytes())
            .collect::<Vec<_>>(),
    )
}

fn assert_vertices(document: &Document, expected: &Json) {
    let vertices = document.field("COMM.vertices");
    assert_eq!(vertices.children().len(), number(&expected["vertices"]));
    assert_eq!(sha256(vertices.span.read().unwrap()), expected["vertices_sha256"]);
    let collision = meshes(scene(document), "Collision");
    assert_eq!(triangle_count(&collision), number(&expected["collision_triangles"]));
}

fn picture(document: &Document, frame: usize) -> Arc<Picture> {
    document.asset.raster().unwrap().frames[frame].picture().unwrap().unwrap()
}

fn summary(picture: &Picture) -> Json {
    json!([picture.size.x, picture.size.y, sha256(picture.as_bytes())])
}

fn materials(scene: &Scene) -> Vec<&Material> {
    meshes(scene, "").into_iter().flat_map(|(_, mesh)| &mesh.batches).map(|batch| &*batch.material).collect()
}

fn texture_of(material: &Material) -> Option<usize> {
    material.link.as_ref()?.as_str().rsplit('/').next()?.parse().ok()
}

#[test]
fn models_match_at_every_level_of_detail() {
    for_each("UVMD", |node, expected| {
        let document = node.decoded();
        assert_vertices(&document, expected);
        assert_close(numbers(&document.field("COMM.scale_divisor")), &expected["scale_divisor"]);
        assert_close(numbers(&document.field("COMM.matrix_count")), &expected["matrices"]);
        assert_close(numbers(&document.field("COMM.collision_box_count")), &expected["collision_boxes"]);
        assert_eq!(numbers(&document.field("COMM.transparent")) != [0.0], expected["transparent"]);
        let mut textures = BTreeSet::new();
        for (lod, expected) in items(&expected["lods"]).iter().enumerate() {
            let document = node.decoded_with(&[("lod", &lod.to_string())]);
            let (scene, drawn) = (scene(&document), meshes(scene(&document), "Model"));
            assert_eq!(
                json!(scene.content().map(|part| part.parent).collect::<Vec<_>>()),
                expected["parents"]
            );
            assert_eq!(scene.objects[0].facing != Facing::Fixed, expected["billboard"]);
            assert_eq!(drawn.iter().map(|(_, mesh)| mesh.batches.len()).sum::<usize>(), expected["batches"]);
            assert_eq!(triangle_count(&drawn), expected["triangles"]);
            assert_eq!(indices_hash(&document, &drawn), expected["indices_sha256"]);
            assert_bounds(world_points(&drawn), &expected["bbox"]);
            assert_close(numbers(&document.field(&format!("COMM.lods[{lod}].far"))), &expected["far"]);
            textures.extend(materials(scene).into_iter().filter_map(texture_of));
        }
        assert_eq!(json!(textures), expected["textures"]);
    });
}

#[test]
fn cells_match_with_their_placed_models() {
    for_each("UVCT", |node, expected| {
        let document = node.decoded();
        assert_vertices(&document, expected);
        let (scene, ground) = (scene(&document), meshes(scene(&document), "Terrain"));
        assert_eq!(triangle_count(&ground), expected["triangles"]);
        assert_eq!(indices_hash(&document, &ground), expected["indices_sha256"]);
        assert_bounds(world_points(&ground), &expected["bbox"]);
        let states = column(&document, "COMM.groups", "state");
        let states: Vec<String> =
            states.iter().map(|it| hex::encode_upper(it.span.read().unwrap())).collect();
        assert_eq!(json!(states), expected["states"]);
        assert_eq!(document.field("COMM.placements").children().len(), expected["placement_slots"]);
        let roots = scene.content().filter_map(|it| {
            Some((it.name.strip_prefix("UVMD/")?.parse().ok()?, it.world_from_object.w_axis))
        });
        assert_close(roots.flat_map(|(model, at)| [model, at.x, at.y, at.z]), &expected["placements"]);
    });
}

#[test]
fn terras_hold_exactly_what_the_game_draws() {
    for_each("UVTR", |node, expected| {
        let document = node.decoded();
        for field in ["columns", "rows", "bounds"] {
            assert_close(numbers(&document.field(&format!("COMM.{field}"))), &expected[field]);
        }
        assert_close(numbers(&document.field("COMM.cell_size.x")), &expected["cell_size"]);
        let contour = |cell: Field| cell.children().get(3).map(|contour| numbers(&contour)[0] as u16);
        assert_eq!(
            json!(document.field("COMM.cells").children().iter().map(contour).collect::<Vec<_>>()),
            expected["cells"]
        );

        let scene = scene(&document);
        let (ground, models) = (meshes(scene, "Terrain"), meshes(scene, "Models"));
        assert_eq!(triangle_count(&ground), expected["terrain_triangles"]);
        assert_bounds(world_points(&ground), &expected["terrain_bbox"]);
        assert_eq!(
            scene.content().filter(|it| it.name.starts_with("UVMD/")).count(),
            expected["placed_models"]
        );
        assert_eq!(triangle_count(&models), expected["model_triangles_lod0"]);
        assert_bounds(world_points(&models), &expected["models_bbox_lod0"]);
        let total = triangle_count(&ground) + triangle_count(&models);
        assert!(scene.triangle_origin(total - 1).is_some() && scene.triangle_origin(total).is_none());
    });
}

#[test]
fn levels_are_islands_or_tables_of_links() {
    for_each("UVLV", |node, expected| {
        let document = node.decoded();
        let lists = expected.as_object().unwrap();
        lists
            .iter()
            .for_each(|(name, list)| assert_close(numbers(&document.field(&format!("COMM.{name}"))), list));
        let listed: usize = lists.values().map(|list| items(list).len()).sum();
        assert_eq!(document.references.len(), listed);
        match items(&expected["terras"]).len() {
            0 => assert_eq!((node.kind(), rows(&document).len()), (Kind::Table, listed)),
            terras => assert_eq!(
                scene(&document).groups.iter().filter(|it| it.name.starts_with("Terrain")).count(),
                terras
            ),
        }
    });
}

#[test]
fn environments_swaps_and_sequences_match() {
    for_each("UVEN", |node, expected| {
        let document = node.decoded();
        for field in ["models", "background", "fog"] {
            assert_close(numbers(&document.field(&format!("COMM.{field}"))), &expected[field]);
        }
        assert_eq!(numbers(&document.field("COMM.fog_on")) != [0.0], expected["fog_on"]);
        assert_eq!(node.kind() == Kind::Palette, matches!(document.asset, Asset::Palette(_)));
    });
    for_each("UVTP", |node, expected| assert_eq!(json!(rows(&node.decoded())), *expected));
    for_each("UVSQ", |node, expected| {
        let document = node.decoded();
        assert_close(
            ["mode", "rate"].iter().flat_map(|it| numbers(&document.field(&format!("COMM.{it}")))),
            &json!([expected["mode"], expected["rate"]]),
        );
        for (frame, texture) in items(&expected["textures"]).iter().enumerate() {
            assert_eq!(
                summary(&picture(&document, frame))[2],
                super::expected()["UVTX"][number(texture)]["rgba_sha256"]
            );
        }
    });
}

#[test]
fn the_sky_brings_its_own_textures_and_stays_out_of_the_content() {
    let level = island().at("UVLV/1");
    let uses = |options: &[(&str, &str)], texture| {
        materials(scene(&level.decoded_with(options))).into_iter().any(|it| texture_of(it) == Some(texture))
    };
    assert_eq!(
        [option(&level.decoded(), "sky"), option(&island().at("UVLV/2").decoded(), "sky")],
        ["2", "5"]
    );
    assert!(uses(&[], 5) && !uses(&[], 12));
    assert!(
        uses(&[("sky", "6")], 12) && !uses(&[("sky", "6")], 5) && uses(&[("sky", "6"), ("swap", "none")], 5)
    );

    let document = level.decoded();
    let scene = scene(&document);
    let backdrops = scene.objects.iter().filter(|it| scene.groups[it.group].purpose == Purpose::Backdrop);
    assert_eq!(
        backdrops.map(|it| (it.name.as_str(), it.facing != Facing::Fixed)).collect::<Vec<_>>(),
        [("UVMD/12", true), ("UVMD/11", false)]
    );
}

#[test]
fn state_words_and_tiles_become_materials() {
    let document = island().at("UVLV/1").decoded();
    let materials = materials(scene(&document));
    let with = |texture| *materials.iter().find(|it| texture_of(it) == Some(texture)).unwrap();
    assert_eq!((with(0).blend, with(0).textures.len(), with(7).blend), (Blend::Opaque, 1, Blend::Alpha));
    assert_eq!(with(2).textures[0].wrap, [Wrap::Mirror, Wrap::Repeat]);
    assert!(materials.iter().any(|it| it.blend == Blend::CutOut) && materials.iter().any(|it| it.is_decal));
    assert!(materials.iter().any(|it| it.reflection.is_some()));
    let layered: Vec<_> = materials.iter().filter_map(|it| it.textures.first_chunk::<2>()).collect();
    assert!(layered.iter().any(|[a, b]| Arc::ptr_eq(&a.picture, &b.picture)
        && a.uv_matrix != b.uv_matrix
        && a.scroll != b.scroll));
    assert!(layered.iter().any(|[a, b]| a.link != b.link));
}

#[test]
fn textures_match_at_every_mip_level() {
    for_each("UVTX", |node, expected| {
        let document = node.decoded();
        let full = picture(&document, 0);
        assert_eq!(summary(&full), json!([expected["width"], expected["height"], expected["rgba_sha256"]]));
        assert_eq!(json!(full.pixels[full.index_of(IVec2::new(3, 1)).unwrap()]), expected["texel_x3_y1"]);
        assert_eq!(fact(&document, "Format"), expected["format"]);
        assert_eq!(fact(&document, "Mip levels"), (items(&expected["mipmaps"]).len() + 1).to_string());
        for (level, mipmap) in (1..).zip(items(&expected["mipmaps"])) {
            assert_eq!(summary(&picture(&node.decoded_with(&[("mip", &format!("{level}"))]), 0)), *mipmap);
        }
        assert_eq!(document.fields.find("COMM.mio0").is_some(), expected["compressed"]);
        assert_eq!(
            json!(["s", "t"].map(|axis| document.field(&format!("COMM.wrap_{axis}")).meaning)),
            expected["wrap"]
        );
        assert_eq!(json!(document.field("COMM.index_and_flags.gradual_alpha").value), expected["blend"]);
        assert_eq!(
            numbers(&document.field("COMM.second_texture"))[0] as u64,
            expected["second_texture"].as_u64().unwrap_or(0xFFF)
        );
        assert_close(numbers(&document.field("COMM.scroll_tile_0")), &expected["scroll_tile0"]);
        assert_close(numbers(&document.field("COMM.scroll_tile_1")), &expected["scroll_tile1"]);
        let flipped = picture(&node.decoded_with(&[("flip", "on")]), 0);
        assert!(
            flipped.pixels.chunks(full.size.x as usize).rev().eq(full.pixels.chunks(full.size.x as usize))
        );
    });
}

#[test]
fn pictures_and_fonts_match() {
    for_each("UVBT", |node, expected| {
        assert_eq!(
            summary(&picture(&node.decoded(), 0)),
            json!([expected["width"], expected["height"], expected["rgba_sha256"]])
        );
        assert_eq!(fact(&node.decoded(), "Format"), expected["format"]);
    });
    for_each("UVFT", |node, expected| {
        let (sheets, glyphs) = (node.decoded(), node.decoded_with(&[("show", "glyphs")]));
        let count = |document: &Document| document.asset.raster().unwrap().frames.len();
        assert_eq!(
            json!((0..count(&sheets)).map(|it| summary(&picture(&sheets, it))).collect::<Vec<_>>()),
            expected["sheets"]
        );
        assert_eq!(
            json!([fact(&sheets, "Characters"), fact(&sheets, "Format")]),
            json!([expected["characters"], expected["format"]])
        );
        assert_eq!(count(&glyphs), expected["glyphs"]);
        for index in 0..count(&glyphs) {
            let record =
                |name: &str| numbers(&sheets.field(&format!("BITM.glyphs[{index}].{name}")))[0] as i32;
            let glyph = picture(&glyphs, index);
            assert_eq!(json!(glyph.size.to_array()), expected["glyph_size"]);
            let mut cutting = Picture::blank(glyph.size).unwrap();
            cutting.paste(
                &picture(&sheets, record("sheet") as usize),
                -IVec2::new(record("corner.x"), record("corner.y")),
            );
            assert_eq!(glyph.pixels, cutting.pixels);
        }
    });
}

#[test]
fn an_animation_turns_its_model_the_way_the_engine_does() {
    for_each("UVAN", |node, expected| {
        let document = node.decoded();
        for field in ["model", "first_frame", "last_frame"] {
            assert_close(numbers(&document.field(&format!("COMM.{field}"))), &expected[field]);
        }
        assert_close(
            ["PART.part", "PART~2.part"].iter().flat_map(|it| numbers(&document.field(it))),
            &expected["parts"],
        );
        assert_close(
            column(&document, "PART.keys", "frame").iter().flat_map(numbers),
            &expected["key_frames"],
        );
        let scene = scene(&document);
        let (motion, mut pose) = (&scene.motions[0], vec![Mat4::IDENTITY; scene.objects.len()]);
        (motion.pose_at)(motion.seconds * 2.0 / 16.0, &mut pose);
        let own = pose[scene.objects[2].parent.unwrap()].inverse() * pose[2];
        assert_close(own.x_axis.truncate().to_array(), &expected["part2_x_axis_at_frame3"]);
    });
    let windmill = island().at("UVMD/0");
    assert!(scene(&windmill.decoded()).motions.is_empty());
    assert_eq!(scene(&windmill.decoded_with(&[("animation", "0")])).motions.len(), 1);
}
