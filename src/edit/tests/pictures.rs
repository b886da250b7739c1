//! Pictures laid over frames, textures and bitmaps.

use glam::UVec2;

use super::*;

/// Every format stores these exactly.
const COLOURS: [[u8; 4]; 2] = [[255; 4], [0, 0, 0, 255]];

/// With a block of `COLOURS` over the middle of its top left quarter.
fn marked(mut picture: Picture, colours: [[u8; 4]; 2]) -> Picture {
    let UVec2 { x: width, y: height } = picture.size;
    for (x, y) in (0..=height / 2).flat_map(|y| (0..=width / 2).map(move |x| (x, y))) {
        picture.pixels[(y * width + x) as usize] = colours[(x + y / 2) as usize % 2];
    }
    picture
}

fn visible(picture: &Picture) -> Vec<[u8; 4]> {
    picture.pixels.iter().map(|it| if it[3] == 0 { [0; 4] } else { *it }).collect()
}

#[test]
fn every_kind_of_sprite_takes_a_picture_and_its_other_frames_stay() {
    for name in
        ["unit_8bit", "unit_16bit", "opcodes_16bit", "opcodes_8bit", "wide_lines", "terrain", "alpha_mask"]
    {
        let mut sprite = Session::of(format!("tests/samples/tgr/synthetic/{name}.tgr"));
        let count = sprite.source.decoded().asset.raster().unwrap().frames.len();
        let mut expected: Vec<_> = (0..count).map(|index| frame(&sprite.source, index)).collect();
        sprite.try_paint("#frames[0]", &expected[0]).unwrap();
        assert_eq!(content(&sprite.node("")), content(&sprite.source), "{name}");
        let is_empty =
            |index: &usize| sprite.source.decoded().asset.raster().unwrap().frames[*index].is_empty();
        for index in (0..count).filter(is_empty).chain([0, count / 2, count - 1]).collect::<Vec<_>>() {
            expected[index] = marked(expected[index].clone(), COLOURS);
            sprite.try_paint(&format!("#frames[{index}]"), &expected[index]).unwrap();
        }
        let copy = sprite.saved();
        assert!((0..count).all(|index| visible(&frame(&copy, index)) == visible(&expected[index])), "{name}");
        assert_eq!(
            copy.problems_below(Severity::Warning).len(),
            sprite.source.problems_below(Severity::Warning).len()
        );
    }
}

#[test]
fn player_pixels_stay_player_pixels_where_the_picture_is_unchanged() {
    let mut sprite = Session::of(UNIT);
    let in_red = |node: &Node| {
        let raster = node.decoded_with(&[("player", "red")]).asset.raster().unwrap().clone();
        raster.on_canvas(&raster.frames[0]).unwrap().pixels.clone()
    };
    let (mut picture, mut red) = (frame(&sprite.source, 0), in_red(&sprite.source));
    assert_ne!(picture.pixels, red);
    for row in (0..red.len()).step_by(picture.size.x as usize) {
        (picture.pixels[row], red[row]) = (COLOURS[0], COLOURS[0]);
    }
    sprite.try_paint("#frames[0]", &picture).unwrap();
    assert_eq!(in_red(&sprite.saved()), red);
}

#[test]
fn every_texture_and_bitmap_takes_a_picture() {
    for (path, type_name) in
        [(ROM, "UVTX"), (ROM, "UVBT"), (LEVEL, "BITMAP"), ("tests/samples/chum/COVE.DPS", "BITMAP")]
    {
        let (mut session, mut expected) = (Session::of(path), Vec::new());
        for node in of_type(&session.source, type_name) {
            let (old, rest) = (frame(&node, 0), path_in(&session.source, &node));
            let is_intensity =
                node.decoded().remarks.facts.iter().any(|it| ["I4", "I8"].contains(&&*it.value));
            let is_cut = node.decoded().remarks.options.iter().any(|it| it.key == "filter5");
            // The palette may be full, so these are colours that it has.
            let own = [old.pixels[old.pixels.len() - 1], old.pixels[old.pixels.len() / 2]];
            let has_palette = node.decoded().asset.raster().unwrap().palette.is_some();
            let new = marked(old, if is_intensity || has_palette && !is_cut { own } else { COLOURS });
            session.try_paint(&rest, &new).unwrap();
            expected.push((rest, new));
        }
        let copy = session.saved();
        for (rest, new) in expected {
            assert!(visible(&frame(&copy.at(&rest), 0)) == visible(&new), "{rest}");
        }
    }
}

#[test]
fn mipmaps_follow_the_picture() {
    let mut rom = Session::of(ROM);
    let old = frame(&rom.source.at("UVTX/0"), 0);
    let stripes = (0..old.pixels.len()).map(|index| [[255, 0, 0, 255], [0, 0, 255, 255]][index % 2]);
    rom.try_paint("UVTX/0", &Picture { pixels: stripes.collect(), ..old }).unwrap();
    let texture = rom.saved().at("UVTX/0");
    for level in ["1", "2"] {
        let picture = texture.decoded_with(&[("mip", level)]).asset.raster().unwrap().frames[0].picture();
        assert!(picture.unwrap().unwrap().pixels.iter().all(|it| *it == [132, 0, 132, 255]));
    }
}

#[test]
fn a_paletted_bitmap_gets_new_colours_until_there_are_too_many() {
    let mut level = Session::of(LEVEL);
    for node in of_type(&level.source, "BITMAP") {
        let Some(room) = node.decoded().asset.raster().unwrap().palette.as_ref().map(|it| it.colours.len())
        else {
            continue;
        };
        let (old, rest) = (frame(&node, 0), path_in(&level.source, &node));
        let with_colours = |count: usize| {
            let colour = |index: usize| {
                [index % 8, index / 8 % 8, index / 64].map(|it| [0, 33, 66, 99, 156, 189, 222, 255][it])
            };
            let pixels =
                (0..old.pixels.len()).map(|index| colour(index % count)).map(|[r, g, b]| [r, g, b, 255]);
            Picture { pixels: pixels.collect(), ..old.clone() }
        };
        let refusal = level.try_paint(&rest, &with_colours(room + 1)).unwrap_err().to_string();
        assert!(refusal.ends_with(&format!("would need {}, and holds {room}", room + 1)), "{refusal}");
        level.try_paint(&rest, &with_colours(room)).unwrap();
        let pairs = frame(&level.node(&rest), 0)
            .pixels
            .into_iter()
            .flatten()
            .zip(with_colours(room).pixels.into_iter().flatten());
        assert!(pairs.into_iter().all(|(found, meant)| found.abs_diff(meant) <= 2), "{rest}");
    }
    assert!(!level.edited.edits().is_empty());
}

#[test]
fn a_picture_of_another_size_or_no_picture_is_refused() {
    let mut sprite = Session::of(UNIT);
    let (small, canvas) = (Picture::blank(UVec2::new(3, 2)).unwrap(), frame(&sprite.source, 0));
    let refusal = sprite.try_paint("#frames[0]", &small).unwrap_err().to_string();
    assert!(
        refusal.contains(&format!("is 3 × 2, but must be {} × {}", canvas.size.x, canvas.size.y)),
        "{refusal}"
    );
    assert!(sprite.try_paint("", &canvas).unwrap_err().to_string().contains("name a frame"));
    assert!(
        sprite
            .try_change("#frames[0]", Change::Picture("text".into()))
            .unwrap_err()
            .to_string()
            .contains("cannot be read")
    );
}
