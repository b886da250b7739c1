//! Files that were copied off a disc.

use super::build::{noise, sector};
use super::*;
use crate::asset::Kind;

fn rl7(lines: [usize; 3]) -> Vec<u8> {
    let (empty, striped) = (&b"\x80\0"[..], &b"\x80\x20\x81\x40\x82\x40\x80\0"[..]);
    let mut file = [empty.repeat(lines[0]), striped.repeat(lines[1]), empty.repeat(lines[2])].concat();
    file.resize(4096, 0);
    file
}

#[test]
fn a_bare_rl7_screen_is_a_picture_and_no_rl7_is_a_real_time_file() {
    for (lines, size) in [([100, 160, 20], "384x280"), ([4, 236, 0], "384x240")] {
        let (file, _folder) = opened(&[("picture.bin", &rl7(lines))]);
        assert_eq!(fact(&file.decoded(), "Inferred"), format!("RL7, {size}"));
        assert_eq!(file.decoded().worst_problem(), None);
    }
    for lines in [[100, 50, 0], [4, 50, 0]] {
        assert_eq!(opened(&[("picture.bin", &rl7(lines))]).0.type_name(), "unknown");
    }
}

#[test]
fn a_stream_of_mpeg_packs_is_mpeg_whatever_its_coding() {
    for (marker, subheader, version) in
        [(0x44, [1, 1, 0x62, 0x80], 2), (0x44, [1, 1, 0x64, 0x80], 2), (0x21, [1, 1, 0x62, 0], 1)]
    {
        let pack = [&[0, 0, 1, 0xBA, marker][..], &noise(128), &[0; 2191]].concat();
        let sectors: Vec<u8> = (0..4).flat_map(|block| sector(block, subheader, &pack)).collect();
        let (file, _folder) = opened(&[("svcd.dat", &sectors)]);
        let [stream] = &file.children(&Progress::default()).unwrap()[..] else { panic!() };
        assert_eq!((stream.kind(), stream.type_name()), (Kind::Data, "MPEG"));
        assert!(fact(&stream.decoded(), "Coding").starts_with(&format!("MPEG-{version}")));
        assert_eq!(bytes(stream), pack.repeat(4));
    }
}

#[test]
fn a_pal_file_has_as_many_colours_as_triples() {
    for count in [2, 64, 255] {
        let (file, _folder) = opened(&[("bank.pal", &(0..3 * count).map(|at| at as u8).collect::<Vec<_>>())]);
        let Asset::Palette(palette) = &file.decoded().asset else { panic!("{count}") };
        assert_eq!((palette.colours.len(), palette.colours[1]), (count, [3, 4, 5, 255]));
    }
    assert_eq!(opened(&[("paint.pal", b"JASC-PAL\r\n0100\r\n1\r\n0 0 0\r\n\n")]).0.kind(), Kind::Text);
}

#[test]
fn a_toc_finds_its_files_in_a_folder_as_on_the_disc() {
    let disc = demo();
    let is_wanted = |name: &String| name.ends_with(".rtf") || name.ends_with(".toc");
    let copies: Vec<_> =
        names(&disc).into_iter().filter(is_wanted).map(|name| (bytes(&disc.at(&name)), name)).collect();
    let folder =
        folder_of(&copies.iter().map(|(bytes, name)| (name.as_str(), &bytes[..])).collect::<Vec<_>>());
    let toc = open(folder.path().join("tcanim.toc"));
    assert_eq!(fact(&toc.decoded(), "Entries on"), "11 of 11");
    assert_eq!(toc.problems_below(Severity::Warning), [""; 0]);
}
