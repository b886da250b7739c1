//! What the assets show, and the way from each element to its bytes and back.

use glam::{Vec2, Vec3};

use super::build::*;
use super::*;
use crate::asset::scene::{Blend, Facing, Falloff, Object, Purpose, ReflectionLookup};
use crate::asset::{Picture, Settings};
use crate::bytes::Trail;
use crate::formats::games::chum::names::hash;
use crate::formats::games::chum::types::Type;
use crate::jobs::Progress;
use crate::library::{Element, Trace};
use crate::testing::folder_of;

fn trace(node: &Node, element: Element) -> Trace {
    node.trace(element, &Settings::new(), &Progress::default()).unwrap()
}

fn place_of(trace: &Trace) -> String {
    format!("{}#{}", trace.spot.node.name(), trace.spot.field_text().unwrap())
}

fn picture(node: &Node, settings: &[(&str, &str)], frame: usize) -> Arc<Picture> {
    node.decoded_with(settings).asset.raster().unwrap().frames[frame].picture().unwrap().unwrap()
}

fn object<'a>(scene: &'a Scene, name: &str) -> &'a Object {
    scene.objects.iter().find(|it| it.name == name).unwrap_or_else(|| panic!("no object {name}"))
}

#[test]
fn elements_lead_to_their_fields() {
    let archive = sample("COVE.DGC");
    let pixel = Element::Pixel { frame: 0, x: 9, y: 1 };
    for (path, element, place) in [
        (geometry("CRATE.TMESH"), Element::Triangle(0), "CRATE.TMESH#strips[0].indices"),
        (geometry("SEA_0.TSURFACE"), Element::Triangle(32), "SEA_0.TSURFACE#patches[1]"),
        (geometry("GULL_LOOP.TSPLINE"), Element::Point(5), "GULL_LOOP.TSPLINE#points[5]"),
        ("TEXTURES/CARDS/C8_RGB565.TGA".into(), pixel, "C8_RGB565.TGA#tiles[1][9]"),
        ("TEXTURES/CARDS/RGBA8.TGA".into(), pixel, "RGBA8.TGA#tiles[2].alpha_red[5]"),
        ("SOUNDS/CHIME_0.WAV".into(), Element::Sample(17), "CHIME_0.WAV#frames[1].residuals[1]"),
    ] {
        assert_eq!(place_of(&trace(&archive.at(&path), element)), place);
    }
    assert_eq!(trace(&archive.at("MATERIALS/SAND.TBITMAP"), pixel).spot.node.name(), "SAND.TGA");
}

#[test]
fn a_triangle_of_the_level_leads_to_its_resource_and_its_node() {
    let archive = sample("COVE.DGC");
    let found = trace(&archive.at("level"), Element::Triangle(0));
    assert!(matches!(found.spot.node.type_name(), "MESH" | "SURFACE" | "ROTSHAPE"));
    let (_, placement) = found.also.iter().find(|(name, _)| *name == "placement").unwrap();
    let spot = archive.locate(placement, &Settings::new(), &Progress::default()).unwrap();
    assert_eq!((spot.node.type_name(), spot.field_text().unwrap().as_str()), ("NODE", "world"));
}

#[test]
fn a_position_leads_to_just_the_triangles_that_use_it() {
    let node = sample("COVE.DGC").at(&geometry("LIGHTHOUSE.TMESH"));
    let (mesh, field) = (first_mesh(&scene(&node)), node.decoded().field("positions[7]"));
    let position = Vec3::from_slice(
        &field.children().iter().map(|it| it.value.as_f64().unwrap() as f32).collect::<Vec<_>>(),
    );
    let traced = mesh.triangle_source.elements(&Trail::new(field.span.clone()));
    assert!(!traced.is_empty());
    for (index, triangle) in mesh.triangles.iter().enumerate() {
        let is_source = mesh.triangle_source.origin(index).unwrap().bytes.ranges.contains(field.span.start);
        assert_eq!(traced.contains(index as u64), is_source);
        assert!(!is_source || triangle.iter().any(|it| mesh.vertices[*it as usize].position == position));
    }
}

#[test]
fn a_palette_entry_leads_to_the_pixels_of_its_colour() {
    let node = sample("COVE.DGC").at("TEXTURES/CARDS/C4_RGB5A3.TGA");
    let picture = picture(&node, &[], 0);
    let (_, entry) = picture.source.origin(0).unwrap().also.remove(0);
    let pixels = picture.source.elements(&Trail::new(entry));
    let same: Vec<_> =
        (0..).zip(&picture.pixels).filter(|it| *it.1 == picture.pixels[0]).map(|it| it.0).collect();
    assert_eq!(pixels.members().collect::<Vec<u64>>(), same);
}

#[test]
fn the_level_is_lit_under_a_sky_and_shares_its_meshes() {
    let scene = scene(&sample("COVE.DGC").at("level"));
    let sky = object(&scene, "SKY");
    assert_eq!(
        (scene.groups[sky.group].purpose, sky.facing),
        (Purpose::Backdrop, Facing::Surrounds { headroom: 0.0 })
    );
    let lighting = object(&scene, "LIGHTHOUSE").lighting.as_ref().unwrap();
    assert_eq!((lighting.ambient, lighting.points.len()), (Vec3::new(0.5, 0.53, 0.6), 1));
    assert_eq!(
        (scene.viewpoints[0].name.as_str(), scene.viewpoints[0].vertical_fov_radians),
        ("OVERVIEW", 0.75)
    );
    let (Form::Mesh(first), Form::Mesh(second)) =
        (&object(&scene, "BUOY_0").form, &object(&scene, "BUOY_1").form)
    else {
        panic!()
    };
    assert!(Arc::ptr_eq(first, second));
    assert!(scene.objects.iter().enumerate().all(|(index, it)| it.parent < Some(index)));
}

#[test]
fn editor_stand_ins_are_kept_out_of_the_content() {
    let name = "DB:>GAMEOBJ>SCRIPT_OBJ.TLOD";
    let archive = archive_of(&[square("M"), lod(name, &["M"]), node("N", "", name)]);
    let scene = scene(&archive.at("level"));
    assert_eq!((scene.objects.len(), scene.content().count()), (1, 0));
}

#[test]
fn options_change_the_tessellation_the_net_and_the_weights() {
    let archive = sample("COVE.DGC");
    let land = scene_with(&archive.at(&geometry("LAND_0_0.TSURFACE")), &[("steps", "2"), ("net", "on")]);
    assert_eq!((first_mesh(&land).triangles.len(), land.objects.len()), (36 * 8, 2 + 217));
    let colours = |weights| -> Vec<_> {
        let mesh = first_mesh(&scene_with(&archive.at("GAMEOBJ/BUOY.TSKIN"), &[("weights", weights)]));
        mesh.vertices.iter().map(|vertex| vertex.colour).collect()
    };
    assert!(colours("off").iter().all(|colour| *colour == [255; 4]));
    // A vertex's weights add up to one, and red runs from 64 to 255.
    let (low, high) = (colours("BONE_LOW"), colours("BONE_HIGH"));
    assert_ne!(low, high);
    assert!(
        low.iter().zip(high).all(|(low, high)| (u16::from(low[0]) + u16::from(high[0])).abs_diff(318) <= 2)
    );
}

#[test]
fn materials_blend_hide_and_move() {
    let archive = sample("COVE.DGC");
    let material = |name: &str| first_mesh(&scene(&archive.at(&geometry(name)))).batches[0].material.clone();
    assert!(material("COLLIDE_WALL.TMESH").is_hidden);
    let blends =
        ["CRATE.TMESH", "REEDS.TROTSHAPE", "SEA_0.TSURFACE", "FLARE.TROTSHAPE"].map(|it| material(it).blend);
    assert_eq!(blends, [Blend::Opaque, Blend::CutOut, Blend::Alpha, Blend::Glow]);

    let water = material("SEA_0.TSURFACE").animation.clone().unwrap();
    let offset = |seconds| (water.at)(seconds).textures[0].uv_matrix.transform_point2(Vec2::ZERO);
    let quarter = offset(water.seconds / 4.0) - offset(0.0);
    assert!(
        quarter.length() > 0.1
            && (offset(water.seconds / 2.0) - offset(0.0)).abs_diff_eq(quarter * 2.0, 1e-4)
    );
    assert!(offset(water.seconds).abs_diff_eq(offset(0.0), 1e-4));

    let glow = archive.at("MATERIALS/GLOW.TBITMAP");
    let frames = 0..glow.decoded().asset.raster().unwrap().frames.len();
    let mut owners: Vec<_> =
        frames.map(|frame| picture(&glow, &[], frame).source.origin(0).unwrap().owner.unwrap()).collect();
    owners.dedup();
    assert!(owners[0].as_str().ends_with("GLOW_0.TGA") && owners[1].as_str().ends_with("GLOW_1.TGA"));
}

#[test]
fn a_track_leaves_the_base_alone_until_its_first_key_unless_that_is_held() {
    let track = |keys: &[u32]| [vec![0, 2], words(&[keys.len() as u32 / 4]), words(keys)].concat();
    let blue_from_half_a_second = track(&[30 << 16, 0, 0, 1f32.to_bits()]);
    let tracks = [track(&[]).repeat(4), blue_from_half_a_second, track(&[]).repeat(5)].concat();
    let payload = [vec![0], words(&[1f32.to_bits()]), tracks, words(&[hash("RED")])].concat();
    let archive = archive_of(&[(Type::MaterialAnim, "A".into(), payload), material("RED", "")]);
    let colour = |setting, frame| picture(&archive.at("A"), &[("before-keys", setting)], frame).pixels[0];
    let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    assert_eq!([colour("base", 0), colour("base", 15), colour("first", 0)], [red, blue, blue]);
}

#[test]
fn a_level_offers_the_other_readers_ways_as_guesses() {
    let level = sample("COVE.DGC").at("level");
    let document = level.decoded();
    let guesses = document.remarks.options.iter().filter(|it| it.is_guess).map(|it| it.key.as_str());
    assert_eq!(guesses.collect::<Vec<_>>(), ["omni", "blend-depth", "reflection", "before-keys"]);
    let ways = |settings: &[(&str, &str)]| {
        let scene = scene_with(&level, settings);
        let material = first_mesh(&scene).batches[0].material.clone();
        let falloff = object(&scene, "LIGHTHOUSE").lighting.as_ref().unwrap().points[0].falloff;
        (falloff, material.writes_depth, material.reflection_lookup)
    };
    assert_eq!(ways(&[]), (Falloff::Linear, false, ReflectionLookup::Normal));
    assert_eq!(
        ways(&[("omni", "inverse"), ("blend-depth", "on"), ("reflection", "light")]),
        (Falloff::Inverse, true, ReflectionLookup::Light)
    );
    assert!(
        object(&scene_with(&level, &[("lights", "off")]), "LIGHTHOUSE")
            .lighting
            .as_ref()
            .unwrap()
            .is_stand_in
    );
}

#[test]
fn a_skin_binds_its_mesh_alone_and_in_the_level() {
    let archive = sample("COVE.DGC");
    let (alone, level) = (scene(&archive.at("GAMEOBJ/BUOY.TSKIN")), scene(&archive.at("level")));
    for object in [&alone.objects[0], object(&level, "BUOY_0")] {
        let (Form::Mesh(mesh), Some(skin)) = (&object.form, &object.skin) else { panic!() };
        let [low, high] = &*skin.bones else { panic!() };
        assert_eq!([&low.name, &high.name], ["BONE_LOW", "BONE_HIGH"]);
        assert!(low.position.y < high.position.y);
        assert_eq!(skin.weights.len(), mesh.vertices.len());
        for (vertex, weights) in mesh.vertices.iter().zip(&skin.weights) {
            assert!((weights.iter().map(|it| it.1).sum::<f32>() - 1.0).abs() < 1e-6);
            assert!(vertex.position.y < high.position.y || weights[0].0 == 1);
        }
    }
}

#[test]
fn text_is_windows_1252_unless_an_option_says_otherwise() {
    let archive = archive_of(&[(Type::Txt, "T".into(), [&words(&[5])[..], b"l\x92\xE9t\xE9"].concat())]);
    let text = |encoding: &[_]| match &archive.at("T").decoded_with(encoding).asset {
        Asset::Text(text) => text.text.clone(),
        _ => panic!(),
    };
    assert_eq!([text(&[]), text(&[("encoding", "windows-1251")])], ["l’été", "l’йtй"]);
}

#[test]
fn a_swatch_is_its_texture_moved_and_tinted() {
    let path = "MATERIALS/SAND.TBITMAP_MAT";
    let texture = picture(&sample("COVE.DGC").at("TEXTURES/SAND.TGA"), &[], 0);
    let swatch =
        |field, value: f32| picture(&altered("COVE.DGC", path, field, &value.to_be_bytes()).at(path), &[], 0);
    assert_eq!(swatch("colour.red", 1.0).pixels, texture.pixels);
    assert_eq!(swatch("colour.red", 0.5).pixels[0][0], texture.pixels[0][0].div_ceil(2));
    let mut moved = texture.pixels.clone();
    moved.rotate_right(texture.pixels.len() / 4);
    assert_eq!(swatch("uv_matrix[7]", -0.25).pixels, moved);
}

#[test]
fn bitmap_switches_give_the_other_readings() {
    let cards = sample("COVE.DGC").at("TEXTURES/CARDS");
    assert_eq!(picture(&cards.at("RGB8.TGA"), &[("swap", "on")], 0).pixels[0], [0, 0, 255, 255]);
    assert_eq!(
        picture(&cards.at("RGB8_FILTER5.TGA"), &[("filter5", "off")], 0).pixels.last().unwrap()[3],
        255
    );
}

#[test]
fn a_ps2_palette_is_interleaved_and_half_opaque_unless_switched() {
    let header = [16, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 2, 0, 3, 0, 0, 1];
    let palette = (0..=255).flat_map(|index| [index, 0, 0, 128]);
    let payload: Vec<u8> = header.into_iter().chain(0..16).chain(palette).collect();
    let folder = folder_of(&[("A.TGA", &payload)]);
    let bitmap = open(folder.path().join("A.TGA"));
    let usual = picture(&bitmap, &[], 0);
    assert_eq!(usual.pixels[9], [17, 0, 0, 255]);
    assert_eq!(usual.source.origin(9).unwrap().also[0].1.ranges, (34 + 17 * 4..34 + 18 * 4).into());
    assert_eq!(
        picture(&bitmap, &[("interleave", "off"), ("half-alpha", "off")], 0).pixels[9],
        [9, 0, 0, 128]
    );
}
