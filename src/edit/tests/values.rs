//! Typing into fields and bytes, and what follows from it.

use super::*;
use crate::asset::Asset;
use crate::asset::scene::Form;

#[test]
fn numbers_names_bits_colours_groups_and_text_read_back() {
    let mut sprite = Session::of("tests/samples/tgr/synthetic/unit_8bit.tgr");
    let cases = [
        ("#header.hotspot.x", "-3", "-3"),
        ("#header.version_minor", "0x1F", "31"),
        ("#header.file_type", "PORTRAIT", "portrait"),
        ("#header.flags.translucent", "on", "true"),
        ("#header.source_size", "7, 8", "7, 8"),
        ("#header.source_size", ",9", "7, 9"),
        ("#palette.colours[1]", "#FF8000", "#FF8200"),
    ];
    for (field, text, expected) in cases {
        sprite.set(field, text);
        assert_eq!([typed(&sprite.node(""), field), typed(&sprite.saved(), field)], [expected; 2]);
    }
    let mut rom = Session::of(ROM);
    rom.set("#header.title", "Café");
    assert_eq!(rom.saved().bytes().unwrap().span(0x20, 20).read().unwrap(), b"Caf\xE9                "[..]);
}

#[test]
fn what_does_not_fit_is_refused_with_its_range_and_changes_nothing() {
    let mut sprite = Session::of(UNIT);
    sprite.set("#header.hotspot.y", "1");
    assert!(sprite.refusal("#header.hotspot.x", "32768").ends_with("from -32768 to 32767"));
    assert!(sprite.refusal("#header.file_type", "cat").ends_with("object, portrait, terrain, alpha mask"));
    assert!(sprite.refusal("#header.hotspot", "1,2,3").contains("takes 2 numbers"));
    assert!(sprite.refusal("#header.hotspot.y", "1.5").contains("whole number"));
    assert!(sprite.refusal("#header.absent", "1").contains("no such field"));
    assert_eq!(typed(&sprite.node(""), "#header.hotspot.y"), "1");
    let mut rom = Session::of(ROM);
    assert!(rom.refusal(RING, "1e39").contains("3.4e38"));
    assert!(rom.refusal("#header.title", &"x".repeat(23)).contains("3 more than the 20"));
    assert!(rom.refusal("#header.title", "ソ").contains("windows-1252"));
}

#[test]
fn a_sweep_is_one_edit_and_so_is_typing_along_bytes() {
    let mut rom = Session::of(ROM);
    let old = typed(&rom.source, RING);
    ["1", "2", "3"].iter().for_each(|text| rom.set(RING, text));
    let node = rom.node("UVTX/0");
    let texels = node.decoded().field("COMM.texels").span;
    for (at, byte) in [(0, 0x10), (0, 0x12), (1, 0x34)] {
        rom.try_add(vec![Edit::bytes(&node, &texels.after(at), vec![byte], &Progress::default()).unwrap()])
            .unwrap();
    }
    let list: Vec<_> = rom.edited.edits().iter().map(|it| (it.address.clone(), it.new_text())).collect();
    assert_eq!(list, [(rom.address(RING), "3".into()), (rom.address("UVTX/0#0x14+2@MIO0"), "12 34".into())]);
    assert_eq!(rom.edited.edits()[0].old, old);
}

#[test]
fn edits_switch_off_and_on_and_undo_in_any_order() {
    let mut sprite = Session::of(UNIT);
    let (before, pixels) = (typed(&sprite.source, "#header.hotspot.x"), frame(&sprite.source, 0));
    sprite.set("#header.hotspot.x", "99");
    let blue = Picture { pixels: vec![[0, 0, 255, 255]; pixels.pixels.len()].into(), ..pixels.clone() };
    sprite.try_paint("#frames[0]", &blue).unwrap();
    let all = sprite.edited.edits().clone();
    let state = |edits: Edits| {
        let node = sprite
            .edited
            .with(edits, &Progress::default())
            .unwrap()
            .library()
            .current(&sprite.source)
            .unwrap();
        (typed(&node, "#header.hotspot.x") == before, frame(&node, 0).pixels == pixels.pixels)
    };
    assert_eq!([state(all.switched(0, false)), state(all.without(1))], [(true, false), (false, true)]);
    assert_eq!([state(Edits::default()), state(all)], [(true, true), (false, false)]);
}

#[test]
fn an_edit_that_loses_its_field_is_kept_and_blocks_saving_until_it_is_off() {
    let mut sprite = Session::of(UNIT);
    sprite.set("#header.animations[1].first_frame", "0");
    let later = sprite.edited.edits().clone();
    sprite.edited = Edited::new(sprite.source.library());
    sprite.set("#header.animation_count", "1");
    sprite.edited = sprite.edited.with(sprite.edited.edits().joined(&later), &Progress::default()).unwrap();
    assert!(sprite.edited.fault(0).is_none() && sprite.edited.fault(1).is_some());
    assert!(sprite.failure().to_string().contains("switch it off"));
    sprite.edited =
        sprite.edited.with(sprite.edited.edits().switched(1, false), &Progress::default()).unwrap();
    assert_eq!(typed(&sprite.saved(), "#header.animation_count"), "1");
}

#[test]
fn an_edit_that_breaks_the_format_is_saved_and_shows_its_problems() {
    let mut sprite = Session::of(UNIT);
    sprite.set("#header.bit_depth", "7");
    let copy = open(sprite.try_save("broken.tgr", Output::Copy).unwrap());
    for node in [sprite.node(""), copy] {
        assert!(node.problems_below(Severity::Error)[0].contains("tgr.bit_depth"));
    }
}

#[test]
fn bytes_fields_and_nodes_are_marked_and_keep_their_ids() {
    let mut rom = Session::of(ROM);
    rom.set("UVTX/0#COMM.surface_type", "4");
    rom.set(RING, "180");
    let (texture, before) = (rom.node("UVTX/0"), rom.source.at("UVTX/0"));
    let [edited, other] = ["COMM.surface_type", "COMM.width"].map(|it| texture.decoded().field(it).span);
    assert!(edited.is_edited() && !other.is_edited() && edited.layer.edited() == edited.range().into());
    assert!(
        texture.id() == before.id()
            && texture != before
            && edited == before.decoded().field("COMM.surface_type").span
    );
    assert_eq!(
        ["", "UVTX", "UVTX/0", "UVTX/1", "UVMD"].map(|it| rom.edited.touches(&rom.node(it))),
        [true, true, true, false, false]
    );
    assert_eq!(rom.node("").bytes().unwrap().edited().count(), 4);
}

#[test]
fn a_texture_changes_the_meshes_that_use_it_and_the_rest_of_the_island_is_reused() {
    edit_the_island_of("UVTR/0");
}

#[test]
fn edits_reach_the_island_that_missions_share() {
    edit_the_island_of("UPWT/0");
}

fn edit_the_island_of(shown: &str) {
    let mut rom = Session::of(ROM);
    let meshes = |node: Node| {
        let Asset::Scene(scene) = node.decoded().asset.clone() else { panic!() };
        scene
            .objects
            .iter()
            .filter_map(|it| if let Form::Mesh(mesh) = &it.form { Some(mesh.clone()) } else { None })
            .collect::<Vec<_>>()
    };
    let (before, address) = (meshes(rom.node(shown)), rom.address("UVTX/0"));
    for colour in [[255, 0, 0, 255], [0, 0, 255, 255]] {
        let old = frame(&rom.node("UVTX/0"), 0);
        rom.try_paint("UVTX/0", &Picture { pixels: vec![colour; old.pixels.len()].into(), ..old }).unwrap();
        let (mut painted, mut reused) = (0, 0);
        for (old, new) in before.iter().zip(meshes(rom.node(shown))) {
            let textures = new.batches.iter().flat_map(|batch| &batch.material.textures);
            let own: Vec<_> = textures.filter(|it| it.link.as_ref() == Some(&address)).collect();
            assert!(own.iter().all(|it| it.picture.pixels[0] == colour));
            assert_eq!(Arc::ptr_eq(old, &new), own.is_empty(), "{}", new.name);
            assert!(old.shares_geometry_with(&new), "{}", new.name);
            *if own.is_empty() { &mut reused } else { &mut painted } += 1;
        }
        assert!(painted > 0 && reused > 0);
    }
    rom.set("UVCT/0#COMM.vertices[0].position.z", "9999");
    let after = meshes(rom.node(shown));
    let rebuilt = before.iter().zip(&after).filter(|(old, new)| !old.shares_geometry_with(new));
    let heights = |mesh: &crate::asset::scene::Mesh| mesh.survey().bounds.unwrap().max.z;
    assert!(rebuilt.clone().all(|(_, new)| new.name.starts_with("UVCT/0")));
    assert!(rebuilt.into_iter().any(|(old, new)| heights(new) > heights(old)));
}

#[test]
fn a_line_of_a_text_file_may_change_its_length() {
    let folder =
        crate::testing::folder_of(&[("unit.ini", b"[Unit]\r\nName = Caf\xE9 ; old\r\nCost = 5\r\n")]);
    let mut ini = Session::of(folder.path().join("unit.ini"));
    ini.set("#Unit.Cost", "1200");
    ini.set("#Unit.Name", "Thé");
    assert_eq!(content(&ini.saved()), b"[Unit]\r\nName = Th\xE9 ; old\r\nCost = 1200\r\n");
}
