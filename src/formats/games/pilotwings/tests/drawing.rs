//! What the renderer makes of the game's materials and skies.

use std::process::Command;
use std::sync::{Arc, LazyLock};

use glam::{UVec2, Vec4};
use proptest::prelude::*;

use super::*;
use crate::asset::scene::samples::{square, textured};
use crate::asset::scene::{Blend, Combiner, Input, Material, Purpose};
use crate::asset::{Picture, Rgba};
use crate::formats::games::pilotwings::graphics::combiner;
use crate::render::{Camera, Gpu, PreparedScene, Renderer, View};
use crate::testing::in_shared;

fn photograph(scene: &Scene, size: UVec2, adjust: impl FnOnce(&mut View)) -> Picture {
    let prepared = Arc::new(PreparedScene::new(scene.clone()));
    let mut view = View::of(&prepared, size.as_vec2());
    adjust(&mut view);
    Renderer::new(Gpu::headless().unwrap(), prepared).unwrap().photograph(&view, size).unwrap()
}

/// Looks down the Z axis at the square from -`half` to `half`.
fn from_above(half: f32) -> Camera {
    Camera { eye: Vec3::Z * half, target: Vec3::ZERO, vertical_fov_degrees: 90.0, is_orthographic: true }
}

fn is_within(found: Rgba, expected: [f32; 3], tolerance: f32) -> bool {
    found.into_iter().zip(expected).all(|(found, expected)| (f32::from(found) - expected).abs() <= tolerance)
}

/// The combiner as the hardware manual tabulates it, with nothing shared with the decoder.
fn plainly(word: u64, [mut first, mut next, primitive, vertex, environment]: [[f32; 4]; 5]) -> [f32; 4] {
    let field = |shift: u32, width: u32| (word >> shift) as usize % (1 << width);
    let cycles = [
        ([field(52, 4), field(28, 4), field(47, 5), field(15, 3)], [44, 12, 41, 9].map(|at| field(at, 3))),
        ([field(37, 4), field(24, 4), field(32, 5), field(6, 3)], [21, 3, 18, 0].map(|at| field(at, 3))),
    ];
    let mut previous = [0.0; 4];
    for (colour, alpha) in cycles {
        let inputs = [previous, first, next, primitive, vertex, environment];
        previous = std::array::from_fn(|channel| {
            let [a, b, c, d] =
                std::array::from_fn(|slot| match (channel, slot, [colour, alpha][channel / 3][slot]) {
                    (3, 2, 0) => 0.0,
                    (_, _, code @ 0..=5) => inputs[code][channel],
                    (_, 0 | 3, 6) | (3, 1, 6) => 1.0,
                    (0..=2, 2, code @ 7..=12) => inputs[code - 7][3],
                    _ => 0.0,
                });
            (a - b) * c + d
        });
        std::mem::swap(&mut first, &mut next);
    }
    previous.map(|channel| channel.clamp(0.0, 1.0))
}

/// Most values of a field mean zero, so the others are chosen more often than chance would.
fn word() -> impl Strategy<Value = u64> {
    let operand = |&(_, shift, width): &(&str, u32, u32)| {
        let useful = if width == 5 { 14 } else { 7 };
        prop_oneof![3 => 0..useful as u64, 1 => 0..1u64 << width].prop_map(move |code| code << shift)
    };
    combiner::OPERANDS.iter().map(operand).collect::<Vec<_>>().prop_map(|fields| fields.into_iter().sum())
}

const GRID: u32 = 16;

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..crate::testing::seeded(2) })]

    #[test]
    fn any_combiner_word_is_drawn_as_a_plain_evaluation_gives_it(
        cases in prop::collection::vec((word(), any::<[Rgba; 5]>()), (GRID * GRID) as usize),
    ) {
        const BEHIND: Rgba = [30, 200, 90, 255];
        let unit = |colour: Rgba| colour.map(|it| f32::from(it) / 255.0);
        for blend in [Blend::Opaque, Blend::Alpha] {
            let mut scene = Scene::default();
            for (index, &(word, colours @ [first, next, primitive, vertex, environment])) in (0..).zip(&cases) {
                let combiner = Combiner {
                    cycles: combiner::cycles(word, false, [Input::FirstTexture, Input::SecondTexture]),
                    primitive: unit(primitive).into(),
                    environment: unit(environment).into(),
                    link: None,
                };
                let on_cpu = combiner.evaluate([first, next].map(|it| unit(it).into()), unit(vertex).into());
                prop_assert!(on_cpu.abs_diff_eq(Vec4::from(plainly(word, colours.map(unit))), 1e-5), "{word:016X}");
                let textures = [first, next].map(|texel| textured(1, &[texel]).textures).concat();
                let mut mesh = square(Material { textures, combiner: Some(combiner), blend, ..Material::default() });
                mesh.vertices.iter_mut().for_each(|corner| corner.colour = vertex);
                let at = UVec2::new(index % GRID, GRID - 1 - index / GRID).as_vec2() * 2.0 + 1.0 - GRID as f32;
                scene = scene.with(Purpose::Content, at.extend(0.0), mesh);
            }
            let camera = from_above(GRID as f32);
            let picture = photograph(&scene, UVec2::splat(GRID), |view| (view.camera, view.paper) = (camera, BEHIND));
            for (&(word, colours), found) in cases.iter().zip(picture.pixels) {
                let mixed = Vec4::from(plainly(word, colours.map(unit)));
                let seen = Vec4::from(unit(BEHIND)).lerp(mixed, if blend == Blend::Alpha { mixed.w } else { 1.0 });
                let expected = (seen.truncate() * 255.0).to_array();
                prop_assert!(is_within(found, expected, 2.0), "{word:016X}: {found:?} is not {expected:?}");
            }
        }
    }
}

#[test]
fn a_formula_reads_as_one_would_write_it() {
    let formulas = |word| {
        let cycles = combiner::cycles(word, false, [Input::FirstTexture; 2]);
        Combiner { cycles, primitive: Vec4::ZERO, environment: Vec4::ZERO, link: None }.formulas()
    };
    assert_eq!(formulas(0xFC26_A004_1F10_93FF), ["texel × vertex", "texel.a × vertex.a"]);
    assert_eq!(formulas(0xFC62_7FFF_1FFC_FC38), ["(1 − texel) × vertex + texel", "1"]);
    assert_eq!(formulas(0xFC61_FE04_1F10_FDFF), ["((1 − texel) × primitive + texel) × vertex", "vertex.a"]);
}

/// A file that the independent generator of ROMs with the retail structure writes.
fn shaped(name: &str) -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = std::env::current_exe().unwrap().with_file_name("pilotwings-shaped");
        let status = Command::new("python3").arg(in_shared("tools/pw64_shaped.py")).arg(&folder).status();
        assert!(status.unwrap().success());
        folder
    });
    FOLDER.join(name)
}

#[test]
#[ignore = "needs ../shared"]
fn every_swatch_has_its_colour() {
    let expected = json(&shaped("expected.json"));
    let rom = open(shaped("flat.z64"));
    // The last sky has one model, which a swatch can replace.
    let slot = rom.at("UVEN/23").decoded().field("COMM.models[0].model").span;
    let slot = crate::bytes::Trail::new(slot).seen_from(rom.bytes().unwrap()).hull().unwrap().start as usize;
    assert_eq!(items(&expected["swatches"]).len(), 24);
    for swatch in items(&expected["swatches"]) {
        let (model, when) = (number(&swatch["model"]), swatch["when"].as_str().unwrap());
        let as_sky = || {
            let mut bytes = std::fs::read(shaped("flat.z64")).unwrap();
            bytes[slot..slot + 2].copy_from_slice(&(model as u16).to_be_bytes());
            open_bytes("rom", &bytes).0.at("UVEN/23").decoded()
        };
        let with_fog = |fog| rom.at(&format!("UVMD/{model}")).decoded_with(&[("fog", fog)]);
        let documents = match when {
            "always" => vec![with_fog("on"), with_fog("off")],
            "with fog off" => vec![with_fog("off")],
            "as part of a sky" => vec![as_sky()],
            _ => vec![rom.at(&format!("UVMD/{model}")).decoded()],
        };
        for document in documents {
            let found = photograph(scene(&document), UVec2::splat(9), |view| view.camera = from_above(20.0))
                .pixels[40];
            assert!(
                is_within(found, floats(&swatch["rgb"]).try_into().unwrap(), 4.0),
                "{found:?} for {swatch}"
            );
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_island_opens_under_its_sky_and_clear_of_the_fog() {
    const SIZE: UVec2 = UVec2::new(160, 100);
    let rom = open(shaped("shaped.z64"));
    for (level, skies) in [(1, [2, 5, 6]), (3, [7, 5, 11]), (5, [12, 16, 17]), (10, [18, 16, 21])] {
        for (sky, time) in skies.into_iter().zip(["day", "dusk", "night"]) {
            let with_fog = |fog| {
                rom.at(&format!("UVLV/{level}")).decoded_with(&[("sky", &sky.to_string()), ("fog", fog)])
            };
            let document = with_fog("on");
            let picture = photograph(scene(&document), SIZE, |_| ());
            let top_row = picture.pixels[..SIZE.x as usize].iter().map(|it| Vec4::from(it.map(f32::from)));
            let [red, _, blue, _] = (top_row.sum::<Vec4>() / SIZE.x as f32).to_array();
            let is_right = match time {
                "day" => blue > 230.0 && red < blue,
                "dusk" => red > blue + 30.0,
                _ => blue < 80.0,
            };
            assert!(is_right, "level {level} by {time} has a sky of red {red} and blue {blue}");

            let mut without_dome = scene(&document).clone();
            without_dome.groups.iter_mut().for_each(|group| group.visible &= group.name != "Sky");
            assert_ne!(
                photograph(&without_dome, SIZE, |_| ()).pixels[..SIZE.x as usize],
                picture.pixels[..SIZE.x as usize]
            );

            let middle = (SIZE.x * (SIZE.y + 1) / 2) as usize;
            let clear = photograph(scene(&with_fog("off")), SIZE, |_| ()).pixels[middle];
            let clear = [0, 1, 2].map(|channel| f32::from(clear[channel]));
            assert!(is_within(picture.pixels[middle], clear, 8.0), "fog hides level {level} by {time}");
        }
    }
}
