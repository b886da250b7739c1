//! What only a ROM with the US release's numbering shows, and the details in which real files differ from the sample.

use glam::Mat4;

use super::damage::{unwrapped_files, with_field};
use super::*;
use crate::asset::Rgba;
use crate::asset::scene::{Filter, Fogging, Input, Material, Operand, Purpose};
use crate::bytes::Severity;

/// The sample's files, repeated until there are as many of each type as in the US release, and in its order.
fn us_files(edit: impl Fn(&str, &mut Vec<u8>)) -> (Node, TempDir) {
    let file = |path: &str| {
        let mut bytes = unwrapped_files().iter().find(|(it, _)| it == path).unwrap().1.clone();
        edit(path, &mut bytes);
        bytes
    };
    let count = |prefix: &str| unwrapped_files().iter().filter(|(path, _)| path.starts_with(prefix)).count();
    let sample = island();
    let repeated = |file_type: &[u8; 4], index: usize, times: usize| {
        let chunk = sample.at(&format!("{}/{index}", str::from_utf8(file_type).unwrap()));
        let chunk = chunk.bytes().unwrap().all().read().unwrap();
        form(file_type, &vec![(b"COMM", &chunk[8..]); times])
    };
    let own = unwrapped_files().iter().filter(|(path, _)| path.starts_with("UV")).map(
        |(path, _)| match &path[..] {
            "UVTR" => repeated(b"UVTR", 0, 10),
            "UVEN" => repeated(b"UVEN", 2, 24),
            _ => file(path),
        },
    );
    #[rustfmt::skip]
    let more = [
        ("UVMD/0", 363 - count("UVMD")), ("UVTX/0", 463 - count("UVTX")), ("UVAN/0", 115 - count("UVAN")),
        ("UPWL/0", 4), ("SPTH/0", 1), ("UPWT/0", 1), ("UPWT/1", 60), ("ADAT/0", 1), ("SPTH/0", 5), ("3VUE/0", 12), ("PDAT/0", 25),
        ("SPTH/1", 2),
    ];
    let more = more.into_iter().map(|(path, times)| file(path).repeat(times));
    open_bytes("files", &own.chain(more).collect::<Vec<_>>().concat())
}

/// The US files with fields of one of the sample's files changed.
fn us_files_with(path: &str, changes: &[(&str, &[u8])]) -> (Node, TempDir) {
    let document = us_files(|_, _| ()).0.at(path).decoded();
    us_files(|it, bytes| {
        for (field, value) in changes.iter().filter(|_| it == path) {
            bytes[document.field(field).span.start as usize..][..value.len()].copy_from_slice(value);
        }
    })
}

/// The models that code places in a layer.
fn actors<'a>(scene: &'a Scene, layer: &str) -> Vec<&'a Object> {
    scene.objects.iter().filter(|it| it.note.is_some() && scene.groups[it.group].name == layer).collect()
}

fn model_of(object: &Object) -> usize {
    object.links[0].1.as_str().rsplit('/').next().unwrap().parse().unwrap()
}

fn pose(scene: &Scene, seconds: f32) -> Vec<Mat4> {
    let mut matrices: Vec<_> = scene.objects.iter().map(|object| object.world_from_object).collect();
    scene.motions.iter().for_each(|motion| (motion.pose_at)(seconds, &mut matrices));
    matrices
}

#[track_caller]
fn assert_at(scene: &Scene, name: &str, seconds: f32, expected: [f32; 3]) {
    let found = pose(scene, seconds)[scene.objects.iter().position(|it| it.name == name).unwrap()].w_axis;
    assert!(found.truncate().abs_diff_eq(expected.into(), 0.05), "{name} is at {found}");
}

fn material_with(scene: &Scene, is_wanted: impl Fn(&Material) -> bool) -> &Material {
    let batches = meshes(scene, "").into_iter().flat_map(|(_, mesh)| &mesh.batches);
    batches.map(|batch| &*batch.material).find(|material| is_wanted(material)).unwrap()
}

#[test]
fn each_island_has_its_own_life_in_layers() {
    let (root, _folder) = us_files(|_, _| ());
    let gliders = [0x10B, 0x10C, 0x10D, 0x10E];
    type Layers<'a> = &'a [(&'a str, &'a [usize])];
    let islands: [(&str, Layers); 4] = [
        ("UVTR/0", &[("Boats", &[3, 1]), ("Gliders", &gliders[..3]), ("Whales", &[])]),
        ("UVTR/1", &[("Boats", &[3, 0x29]), ("Whales", &[0xD7]), ("Fountain", &[0x26])]),
        (
            "UVTR/3",
            &[
                ("Space shuttle", &[0x56]),
                ("Boats", &[0x52]),
                ("Missi", &[0x58]),
                ("Planes", &[0x27, 0x1B]),
                ("Gliders", &gliders),
            ],
        ),
        ("UVTR/7", &[("Ski lift", &[0xA7; 20]), ("Whales", &[0xD7; 5]), ("Star models", &[0xF2])]),
    ];
    for (terra, layers) in islands {
        let document = root.at(terra).decoded();
        assert_eq!(document.worst_problem(), None, "{:?}", document.problems);
        for (layer, models) in layers {
            assert_eq!(
                actors(scene(&document), layer).into_iter().map(model_of).collect::<Vec<_>>(),
                *models
            );
        }
        assert!(
            [0.0, 7.3, 1e4].iter().flat_map(|time| pose(scene(&document), *time)).all(|it| it.is_finite())
        );
    }
    assert!(
        scene(&root.at("UVTR/2").decoded()).objects.iter().all(|it| it.name != "glider 0"),
        "a cave has none"
    );
}

#[test]
fn things_move_as_the_code_moves_them() {
    let (root, _folder) = us_files(|_, _| ());
    let holiday = root.at("UVTR/0").decoded();
    assert_at(scene(&holiday), "speedboat", 22.5, [-600.0, -900.0, 0.0]);
    assert_at(scene(&holiday), "sailing boat", 45.0, [700.0, -200.0, 0.0]);
    let states = root.at("UVTR/3").decoded();
    assert_at(scene(&states), "cruise ship", 36.0, [950.0, -2150.0, 8.8]);
    assert_at(scene(&states), "Missi", 0.0, [1705.0, -659.0, 55.0]);
    assert_at(scene(&states), "space shuttle", 6.0, [2870.0, -2230.0, 57.51]);
    assert_at(scene(&states), "space shuttle", 9.0, [2870.0, -2230.0, 87.51]);
    assert_at(scene(&root.at("UVTR/7").decoded()), "whale 0", 8.0, [1156.66, 1965.82, -7.0]);

    let path = root.at("SPTH/6").decoded();
    let key = curve(&path).points[2].pose;
    assert_at(
        scene(&states),
        "airliner",
        key.time * 1.2,
        key.position.with_z(key.position.z.max(42.432)).to_array(),
    );
    let airliner = actors(scene(&states), "Planes")[0];
    assert_eq!(airliner.origin.as_ref().unwrap().focus, root.at("SPTH/6").bytes().unwrap().all());
}

#[test]
fn a_ferris_wheel_turns_where_the_terrain_places_it_and_its_cabins_stay_upright() {
    // Model 12 is the Ferris wheel, which here is a copy of the three-part windmill.
    let windmill = unwrapped_files().iter().find(|(path, _)| path == "UVMD/0").unwrap().1.clone();
    let field =
        us_files(|_, _| ()).0.at("UVCT/0").decoded().field("COMM.placements[0].model").span.start as usize;
    let (root, _folder) = us_files(|path, bytes| match path {
        "UVMD/12" => bytes.clone_from(&windmill),
        "UVCT/0" => bytes[field..field + 2].copy_from_slice(&[0, 12]),
        _ => {}
    });
    let document = root.at("UVCT/0").decoded();
    let scene = scene(&document);
    let wheel = scene.objects.iter().position(|it| it.name == "UVMD/12").unwrap() + 1;
    let (before, after) = (pose(scene, 0.0), pose(scene, 2.0));
    let turn = |part: usize| glam::Quat::from_mat4(&(before[part].inverse() * after[part])).to_scaled_axis();
    assert!(turn(wheel).abs_diff_eq(Vec3::Y * 34f32.to_radians(), 1e-3), "{}", turn(wheel));
    assert_eq!(scene.objects[wheel + 1].parent, Some(wheel));
    assert!(turn(wheel + 1).length() < 1e-3);
}

#[test]
fn a_mission_shows_the_games_rings_at_their_records_and_its_cave() {
    let changes: &[(&str, &[u8])] = &[
        ("COMM.level", &[1]),
        ("RNGS.records[0].area", &[0, 0, 0, 1]),
        ("RNGS.records[0].size", &[3, 1]),
        ("RNGS.records[0].unlock_count", &[0]),
        ("RNGS.records[0].kind", &[1]),
        ("RNGS.records[1].kind", &[2]),
        ("RNGS.records[2].kind", &[3]),
    ];
    let (root, _folder) = us_files_with("UPWT/0", changes);
    let document = root.at("UPWT/0").decoded();
    let with_cave = scene(&document);
    let rings = actors(with_cave, "Ring models");
    assert_eq!([model_of(rings[0]), model_of(rings[1]), rings.len()], [0xE6, 0xF1, 8]);
    assert_eq!(rings[1].origin.as_ref().unwrap().focus, document.field("RNGS.records[2]").span);
    assert_eq!(with_cave.purpose(rings[0]), Purpose::Content);
    let pads = |scene: &Scene| actors(scene, "Pad models").into_iter().map(model_of).collect::<Vec<_>>();
    assert_eq!([pads(with_cave), pads(scene(&root.at("UPWT/1").decoded()))], [[0xD4, 0xD4], [0x103, 0xD4]]);
    let has_cave = |scene: &Scene| scene.groups.iter().any(|group| group.name == "Terrain of UVTR/2");
    assert!(has_cave(with_cave));
    assert!(!has_cave(scene(&us_files_with("UPWT/0", &changes[..1]).0.at("UPWT/0").decoded())));
}

#[test]
fn what_the_code_decides_needs_the_us_numbering() {
    let has_life =
        |root: &Node| scene(&root.at("UPWT/0").decoded()).objects.iter().any(|it| it.note.is_some());
    let (files, _folder) = us_files(|_, _| ());
    let as_rom = |region: u8| {
        let mut header = island_bytes()[..0x1000].to_vec();
        header[0x3E] = region;
        open_bytes("rom", &[&header, &files.bytes().unwrap().all().read().unwrap()[..]].concat())
    };
    let (patched, japanese) = (as_rom(b'E'), as_rom(b'J'));
    assert_eq!([&files, &patched.0, &japanese.0, &island()].map(has_life), [true, true, false, false]);
    assert_eq!(fact(&patched.0.decoded(), "Release"), "US or a patch of it, going by its files");
}

#[test]
fn dusk_and_night_recolour_vertices_and_texels() {
    let one = 1f32.to_be_bytes();
    let recoloured = |flag: u8, options: &[(&str, &str)]| -> Rgba {
        let changes: &[(&str, &[u8])] = &[
            ("COMM.vertices[0].flag", &[0, flag]),
            ("COMM.vertices[0].colour", &[201, 101, 51, 255]),
            ("COMM.tint_weight", &one),
        ];
        let (root, _folder) = us_files_with("UVCT/0", changes);
        let (document, stored) = (root.at("UVTR/0").decoded_with(options), root.at("UVCT/0").decoded());
        let ground = meshes(scene(&document), "Terrain")[0].1;
        let is_first = |index: &usize| {
            ground.vertex_source.origin(*index).unwrap().focus == stored.field("COMM.vertices[0]").span
        };
        ground.vertices[(0..ground.vertices.len()).find(is_first).unwrap()].colour
    };
    assert_eq!(recoloured(1, &[("sky", "2")]), [201, 101, 51, 255]);
    assert_eq!(recoloured(1, &[("sky", "6"), ("recolour", "off")]), [201, 101, 51, 255]);
    // Times 0.7, 0.7 and 1 is 140, 70, 51; then half way to the grey of the brightest channel.
    assert_eq!(recoloured(1, &[("sky", "6")]), [140, 105, 95, 255]);
    // With the factors cubed it is 68, 34, 51.
    assert_eq!(recoloured(0, &[("sky", "6")]), [68, 51, 59, 255]);
    // Three tenths of the way to 191, 102, 51 is 198, 101, 51; then half the saturation and four fifths of the light.
    assert_eq!(recoloured(1, &[("sky", "5")]), [158, 119, 99, 255]);

    for (weight, is_changed) in [(one, true), ([0; 4], false)] {
        let (root, _folder) = us_files_with("UVTX/0", &[("COMM.tint_weight", &weight)]);
        let texels = |sky| {
            let document = root.at("UVTR/0").decoded_with(&[("sky", sky)]);
            material_with(scene(&document), |it| it.name.starts_with("UVTX 0,")).textures[0]
                .picture
                .pixels
                .clone()
        };
        assert_eq!(texels("2") != texels("21"), is_changed);
    }
}

#[test]
fn fog_has_the_games_depths_and_replaces_the_combiner_of_translucent_batches() {
    let level = island().at("UVLV/1");
    let (fogged, clear) = (level.decoded(), level.decoded_with(&[("fog", "off")]));
    let fog = scene(&fogged).fog.as_ref().unwrap();
    assert_eq!(fog.depths_from(10.0).map(f32::round), [222.0, 2000.0]);
    assert!(fog.depths_from(2500.0)[0] > 7500.0 && scene(&clear).fog.is_none());
    let exact = level.decoded_with(&[("thin_fog", "off")]);
    assert_eq!(scene(&exact).fog.as_ref().unwrap().depths_from(2500.0), fog.depths_from(10.0));
    assert_eq!(
        [0, 1, 2].map(|index| scene(&fogged).objects[index].fogging),
        [Fogging::None, Fogging::Haze, Fogging::Full]
    );

    let surf = |document| {
        material_with(scene(document), |it| it.name.starts_with("UVTX 7,")).combiner.clone().unwrap()
    };
    assert_eq!((surf(&fogged).formulas()[1].as_str(), surf(&fogged).link), ("texel.a", None));
    assert!(surf(&clear).cycles.iter().any(|cycle| cycle.alpha.contains(&Operand::Colour(Input::Vertex))));
}

#[test]
fn a_combiner_links_to_its_command_and_a_texture_can_ask_for_point_filtering() {
    let document = island().at("UVMD/1").decoded();
    let material = material_with(scene(&document), |it| it.name.starts_with("UVTX 5,"));
    let (node, path) =
        material.combiner.as_ref().unwrap().link.as_ref().unwrap().as_str().split_once('#').unwrap();
    let texture = open(node).decoded();
    assert_eq!(texture.field(path).span.read().unwrap()[0], 0xFC);

    let commands = texture.field("COMM.display_list").children();
    let filter = commands.iter().position(|it| it.span.read().unwrap()[..4] == [0xBA, 0, 0x0C, 2]).unwrap();
    let (root, _folder) =
        with_field("UVTX/5", &format!("COMM.display_list[{filter}]"), &[0xBA, 0, 0x0C, 2, 0, 0, 0, 0]);
    let blocky = root.at("UVMD/1").decoded();
    let blocky = material_with(scene(&blocky), |it| it.name.starts_with("UVTX 5,"));
    assert_eq!([material, blocky].map(|it| it.textures[0].filter), [Filter::Linear, Filter::Point]);
}

#[test]
fn pilots_share_the_animations_that_a_level_loads_with_them() {
    let lists: [&[u16]; 10] = [&[], &[], &[], &[1, 290], &[], &[], &[], &[0], &[], &[]];
    let counted = |list: &&[u16]| [&[list.len() as u16], *list].concat();
    let level: Vec<u8> = lists.iter().flat_map(counted).flat_map(u16::to_be_bytes).collect();
    let (root, _folder) = us_files(|path, bytes| {
        if path == "UVLV" {
            *bytes = form(b"UVLV", &[(b"COMM", &level)]);
        }
    });
    assert_eq!(scene(&root.at("UVMD/290").decoded_with(&[("animation", "0")])).motions.len(), 1);
    let is_offered = |model| root.at(model).decoded().remarks.options.iter().any(|it| it.key == "animation");
    assert_eq!(["UVMD/291", "UVMD/1"].map(is_offered), [false; 2], "not loaded with it; too few parts");
    assert_eq!(scene(&root.at("UVAN/0").decoded_with(&[("model", "290")])).objects[0].name, "UVMD/290");
}

#[test]
fn a_terrain_switch_has_its_second_area_at_0x20() {
    let record: Vec<u8> = (0..13u32).flat_map(u32::to_be_bytes).collect();
    let (node, _folder) =
        open_bytes("island", &form(b"UPWL", &[(b"LEVL", &[0, 0, 0, 0, 1, 0, 0, 0]), (b"TPTS", &record)]));
    let area = |name: &str| node.decoded().field(&format!("TPTS.records[0].{name}")).value;
    assert_eq!([area("area_in_front"), area("area_behind")], [Value::Int(6), Value::Int(8)]);
}

#[test]
fn glyph_0xca_is_a_slash() {
    let (node, _folder) =
        open_bytes("text", &form(b"ADAT", &[(b"NAME", b"A\0"), (b"DATA", &[0, 1, 0, 0xCA, 0, 2, 0, 0xFF])]));
    assert_eq!(rows(&node.decoded())[0][1].to_string(), "1/2");
}

#[test]
fn the_bytes_between_the_table_and_the_files_may_be_anything() {
    let (mut bytes, rom) = (island_bytes(), island().decoded());
    let gap = rom.field("file_table").span.end() as usize..rom.field("files[0]").span.start as usize;
    assert!(gap.len() >= 4);
    bytes[gap].fill(0x5A);
    assert_eq!(open_bytes("rom", &bytes).0.problems_below(Severity::Note), [""; 0]);
}

#[test]
fn a_load_past_the_vertices_is_only_a_note_while_nothing_draws_from_there() {
    let model = |triangle: u8| {
        let batch = [0, 0x70, 0x0F, 0xFF, 0, 4, 0, 1, 0, 2, 0, 0, 0x30, 0x40, triangle];
        let floats: Vec<u8> = [&[1.0], &Mat4::IDENTITY.to_cols_array()[..], &[1.0; 3]]
            .concat()
            .into_iter()
            .flat_map(f32::to_be_bytes)
            .collect();
        let payload = [&[0, 3, 1, 1, 0, 0, 0, 0], &[0; 48][..], &[1, 0, 1, 0, 0], &batch, &floats].concat();
        open_bytes("model", &form(b"UVMD", &[(b"COMM", &payload)])).0.decoded()
    };
    let (harmless, drawn) = (model(0x12), model(0x13));
    assert_eq!(
        (harmless.worst_problem(), triangle_count(&meshes(scene(&harmless), "Model"))),
        (Some(Severity::Note), 1)
    );
    assert_eq!(drawn.worst_problem(), Some(Severity::Error));
}

#[test]
fn an_intensity_texture_is_its_own_alpha_unless_opaque_grey_is_asked_for() {
    let textures = children(&island().at("UVTX"));
    let texture = textures.iter().find(|it| fact(&it.decoded(), "Format") == "I4").unwrap();
    let pixels = |options| {
        texture.decoded_with(options).asset.raster().unwrap().frames[0]
            .picture()
            .unwrap()
            .unwrap()
            .pixels
            .clone()
    };
    let (stored, opaque) = (pixels(&[]), pixels(&[("opaque", "on")]));
    assert!(stored.iter().all(|it| it[3] == it[0]) && stored.iter().any(|it| it[3] < 255));
    assert!(stored.iter().zip(opaque).all(|(&[grey, ..], opaque)| opaque == [grey, grey, grey, 255]));
}
