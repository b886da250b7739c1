//! The layouts that come with the program, on files that are made here.

use super::assets::{mesh, picture};
use super::{codes, in_memory};
use crate::asset::{Asset, Kind};
use crate::bytes::Severity;
use crate::internals::promises::inspect;
use crate::jobs::Progress;
use crate::library::{Detail, Library};

fn words(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn halves(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| (*value as u16).to_le_bytes()).collect()
}

fn padded(name: &str, len: usize) -> Vec<u8> {
    name.bytes().chain(std::iter::repeat(0)).take(len).collect()
}

/// Index `n` is red at level `n`.
fn palette() -> Vec<u8> {
    (0..=255).flat_map(|level| [level, 0, 0]).collect()
}

/// A header, the members, and a directory of what `entry` makes of each name, offset and size.
fn archive(
    header: impl Fn(i32) -> Vec<u8>,
    members: &[(&str, Vec<u8>)],
    entry: fn(&str, i32, i32) -> Vec<u8>,
) -> Vec<u8> {
    let (mut bodies, mut directory) = (Vec::new(), Vec::new());
    for (name, body) in members {
        directory.extend(entry(name, 12 + bodies.len() as i32, body.len() as i32));
        bodies.extend(body);
    }
    [header(12 + bodies.len() as i32), bodies, directory].concat()
}

/// One triangle, in a plain frame and in a group of two poses.
fn model() -> Vec<u8> {
    let floats = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    let pose = |height: u8| {
        [vec![0; 8], padded("stand", 16), vec![0, 0, 0, 0, 4, 0, 0, 0, 0, 0, height, 0]].concat()
    };
    let header = [
        b"IDPO".to_vec(),
        words(&[6]),
        floats(&[2.0, 2.0, 2.0, 1.0, 0.0, 0.0, 9.0, 0.0, 0.0, 0.0]),
        words(&[1, 2, 1, 3, 1, 2, 0, 0, 0]),
    ];
    let group = [words(&[1, 2, 0, 0]), floats(&[0.1, 0.2]), pose(5), pose(6)].concat();
    [header.concat(), words(&[0]), vec![7, 8], words(&[0; 9]), words(&[1, 0, 1, 2, 0]), pose(4), group]
        .concat()
}

fn pak() -> Vec<u8> {
    let header = |directory| [b"PACK".to_vec(), words(&[directory, 128])].concat();
    let members = [("progs/flag.mdl", model()), ("gfx/palette.lmp", palette())];
    archive(header, &members, |name, offset, len| [padded(name, 56), words(&[offset, len])].concat())
}

/// A map of one wall and one step.
fn wad() -> Vec<u8> {
    let side = |sector| [vec![0; 28], halves(&[sector])].concat();
    let sector =
        |floor| [halves(&[floor, 128]), padded("FLOOR", 8), padded("NONE", 8), halves(&[160, 0, 0])].concat();
    let members = [
        ("PLAYPAL", palette()),
        ("E1M1", vec![]),
        ("THINGS", halves(&[32, -32, 90, 1, 7])),
        ("LINEDEFS", halves(&[0, 1, 0, 0, 0, 0, -1, 1, 0, 0, 0, 0, 0, 1])),
        ("SIDEDEFS", [side(0), side(1)].concat()),
        ("VERTEXES", halves(&[0, 0, 64, 0])),
        ("SEGS", vec![]),
        ("SSECTORS", vec![]),
        ("NODES", vec![]),
        ("SECTORS", [sector(0), sector(16)].concat()),
        ("REJECT", vec![0]),
        ("BLOCKMAP", vec![]),
        ("DSBEEP", [halves(&[3, 11025, 2, 0]), vec![128, 192]].concat()),
        ("F_START", vec![]),
        ("FLOOR", vec![9; 4096]),
        ("F_END", vec![]),
        ("ENDOOM", vec![1; 4096]),
    ];
    let header = |directory| [b"IWAD".to_vec(), words(&[members.len() as i32, directory])].concat();
    archive(header, &members, |name, offset, len| [words(&[offset, len]), padded(name, 8)].concat())
}

/// Four pixels of four bits, and two palettes.
fn tim() -> Vec<u8> {
    let colours =
        (0..32).map(|index| if index < 16 { index } else { (index - 16) << 10 }).collect::<Vec<_>>();
    [
        words(&[0x10, 8, 76, 0]),
        halves(&[16, 2]),
        halves(&colours),
        words(&[14, 0]),
        halves(&[1, 1]),
        vec![0xF0, 0],
    ]
    .concat()
}

pub fn samples() -> Vec<(&'static str, Vec<u8>)> {
    vec![("quake_pak", pak()), ("quake_mdl", model()), ("doom_wad", wad()), ("psx_tim", tim())]
}

#[test]
fn each_is_faultless_and_knows_its_files_by_any_name() {
    assert!(Library::new(Detail::Fields).layouts().iter().all(|(_, layout)| layout.faults.is_empty()));
    for (id, bytes) in samples() {
        let node = in_memory(&[("renamed.BIN", &bytes)]).at("renamed.BIN");
        assert_eq!((node.type_name(), node.problems_below(Severity::Error)), (id, vec![]));
        node.descendants(&Progress::default()).unwrap().iter().for_each(inspect);
    }
    assert_eq!(
        in_memory(&[("other.pak", b"not the same PACK\0\xFF")]).at("other.pak").type_name(),
        "unknown"
    );
}

#[test]
fn a_model_in_an_archive_finds_its_palette_and_its_poses() {
    let model = in_memory(&[("pak0.pak", &pak())]).at("pak0.pak/progs/flag.mdl");
    assert_eq!(picture(&model.at("skin 0").decoded()).pixels, [[7, 0, 0, 255], [8, 0, 0, 255]]);
    let apex = |options: &[_]| mesh(&model.decoded_with(options)).vertices[1].position.to_array();
    assert_eq!([apex(&[]), apex(&[("frame", "1"), ("pose", "1")])], [[1.0, 0.0, 8.0], [1.0, 0.0, 12.0]]);
    assert_eq!(
        codes(&in_memory(&[("alone.mdl", &self::model())]).at("alone.mdl")),
        ["layout.palette.missing"]
    );
}

#[test]
fn a_wad_has_flats_sounds_things_and_walls() {
    let wad = in_memory(&[("doom.wad", &wad())]).at("doom.wad");
    assert_eq!(picture(&wad.at("flats/FLOOR").decoded()).pixels[4095], [9, 0, 0, 255]);
    assert_eq!(wad.at("sounds/DSBEEP").decoded().asset.sound().unwrap().pcm().unwrap(), [0, 16384]);
    assert_eq!(wad.at("ENDOOM").kind(), Kind::Data);
    let Asset::Table(things) = &wad.at("maps/E1M1/THINGS").decoded().asset else { panic!("no table") };
    assert_eq!(things.rows[0].cells, [32.into(), (-32).into(), 90.into(), "player_1".into(), 7.into()]);
    let walls = mesh(&wad.at("maps/E1M1/LINEDEFS").decoded());
    assert_eq!((walls.triangles.len(), walls.vertices[11].position.to_array()), (4, [0.0, 0.0, 16.0]));
    let sectors = wad.at("maps/E1M1/SECTORS").decoded();
    assert_eq!(sectors.field("sectors[1].floor_flat").link.as_ref(), Some(wad.at("flats/FLOOR").address()));
    assert_eq!(
        (sectors.field("sectors[1].ceiling_flat").link, sectors.field("sectors[1]").span.start),
        (None, 26)
    );
}

#[test]
fn a_tim_has_its_first_pixel_in_the_low_bits() {
    let tim = in_memory(&[("a.tim", &tim())]).at("a.tim");
    assert_eq!(picture(&tim.decoded()).pixels[..2], [[0, 0, 0, 255], [123, 0, 0, 255]]);
    assert_eq!(picture(&tim.decoded_with(&[("palette", "1")])).pixels[1], [0, 0, 123, 255]);
}

/// `Layouts::may_read` relies on it, so that they need not be compiled for a built-in format's assets.
#[test]
fn none_claims_the_assets_of_another_format() {
    let library = Library::new(Detail::Fields);
    let claims: Vec<_> = library.layouts().iter().filter_map(|(_, layout)| layout.claim()).collect();
    assert!(!claims.is_empty() && claims.iter().all(|claim| claim.type_name.is_none()));
}
