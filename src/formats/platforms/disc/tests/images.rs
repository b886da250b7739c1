//! Images that are one file: CHD, CSO, ECM, Nero, and ISO 9660 itself.

use super::build::{HELLO, audio, cso, deflate, ecm, iso, iso_of, nero, noise, raw};
use super::*;
use crate::bytes::Trail;
use crate::library::Coverage;

fn assert_is_whole(disc: &Node) {
    assert_eq!(bytes(&disc.at("HELLO.TXT")), HELLO);
    assert_eq!(disc.problems_below(Severity::Note), [""; 0]);
    assert_eq!(Coverage::of(disc, &disc.decoded()).unread, 0);
}

/// One small volume of `genisoimage`'s, packed by `chdman createdvd` and `createcd`, `maxcso` and `bin2ecm`.
fn sample(name: &str) -> Vec<u8> {
    std::fs::read(in_repository("tests/samples/discs").join(name)).unwrap()
}

#[test]
fn images_that_other_programs_wrote_give_back_their_input() {
    const ISO: &str = "b87902e6cc32042c33f3b7800c3f3d79eecc095c6de215d9518a278ee3ef9362";
    const MODE_1: &str = "4ca4613da7f6c1975482b3c6a5375740b806f46ace416c77763f47d669d2586f";
    let cases = [
        ("dvd.chd", ISO),
        ("dvd-zstd.chd", ISO),
        ("dvd-as-cd.chd", ISO),
        ("dvd.cso", ISO),
        ("dvd-v2.cso", ISO),
        ("dvd.zso", ISO),
        ("mode1.bin.ecm", MODE_1),
    ];
    for (name, hash) in cases {
        let (disc, _folder) = opened(&[("image", &sample(name))]);
        assert_eq!(bytes(&disc.at("HELLO.TXT")), HELLO, "{name}");
        assert_eq!(disc.problems_below(Severity::Note), [""; 0], "{name}");
        assert_eq!(sha256(&dump(&disc)[0].1), hash, "{name}");
    }
}

#[test]
fn a_dvd_opens_as_an_uncompressed_chd() {
    let iso = iso();
    let (disc, _folder) = opened(&[("a.chd", &build::chd(&iso, iso.len(), [4096, 2048], b"DVD ", ""))]);
    assert_eq!(bytes(&disc.at("HELLO.TXT")), HELLO);
    assert_eq!(dump(&disc), [("ISO image".to_owned(), iso)]);
    let (hard_disk, _folder) = opened(&[("a.chd", &build::chd(&[1], 65_536, [4096, 512], b"GDDD", ""))]);
    assert!(problems(&hard_disk, Severity::Warning).contains("chd.not_a_disc"));
}

#[test]
fn a_chd_of_cd_frames_may_be_as_long_as_a_dvd_only_with_cooked_sectors() {
    let frames: Vec<u8> = iso().chunks(2048).flat_map(|block| [block, &[0; 400]].concat()).collect();
    let image = |mode: &str, count: usize| {
        let track = format!("TRACK:1 TYPE:{mode} SUBTYPE:NONE FRAMES:{count}");
        opened(&[("a.chd", &build::chd(&frames, count * 2448, [64 * 2448, 2448], b"CHT2", &track))])
    };
    let (dvd, _folder) = image("MODE1", 4_173_824);
    assert_eq!(bytes(&dvd.at("HELLO.TXT")), HELLO);
    assert!(problems(&image("MODE2_RAW", 600_000).0, Severity::Error).contains("limit.chd.sectors"));
    assert!(problems(&image("MODE1", 5_000_000).0, Severity::Error).contains("limit.image.image_bytes"));
}

#[test]
fn no_flipped_bit_of_a_chd_changes_anything_in_silence() {
    for name in ["dvd.chd", "dvd-as-cd.chd"] {
        let whole = sample(name);
        let original = dump(&opened(&[("a.chd", &whole)]).0);
        // The magic is left alone, since without it the file is no CHD.
        for at in (8..whole.len()).filter(|at| *at < 240 || at % 5 == 0) {
            let mut damaged = whole.clone();
            damaged[at] ^= 1 << (at % 8);
            let (disc, _folder) = opened(&[("a.chd", &damaged)]);
            let found = disc.problems_below(Severity::Warning).join("\n");
            assert!(!found.contains("internal"), "{name} at {at}: {found}");
            let is_digest = (64..124).contains(&at);
            assert!(!found.is_empty() || (!is_digest && dump(&disc) == original), "{name} at {at}");
        }
    }
}

#[test]
fn the_sha1_of_a_chd_is_verified_on_request() {
    let verdict = |chd: &[u8]| {
        let document = opened(&[("a.chd", chd)]).0.decoded_with(&[("sha1", "on")]);
        (fact(&document, "SHA-1 of the data"), document.worst_problem())
    };
    let mut chd = sample("dvd.chd");
    assert_eq!(verdict(&chd), ("as in the header".to_owned(), None));
    // A length that takes as many hunks, which nothing else would notice.
    let len = u64::from_be_bytes(*chd[32..].first_chunk().unwrap());
    chd[32..40].copy_from_slice(&if len % 4096 == 0 { len - 2048 } else { len + 2048 }.to_be_bytes());
    assert_eq!(verdict(&chd), ("not as in the header".to_owned(), Some(Severity::Error)));
}

/// A zero, a match that repeats it 2042 times, and five more zeros.
fn lz4_of_zeros() -> Vec<u8> {
    [&[0x1F, 0, 1, 0][..], &[255; 7], &[238, 0x50], &[0; 5]].concat()
}

#[test]
fn every_kind_of_cso_block_is_read_despite_its_padding() {
    let is_blank = |block: &[u8]| block.iter().all(|byte| *byte == 0);
    let images = [
        cso(b"CISO", 1, &iso(), |it| if is_blank(it) { (deflate(it), false) } else { (it.into(), true) }),
        cso(
            b"CISO",
            2,
            &iso(),
            |it| if is_blank(it) { (lz4_of_zeros(), true) } else { (deflate(it), false) },
        ),
        cso(b"CISO", 2, &iso(), |it| (it.into(), false)),
        cso(b"ZISO", 1, &iso(), |it| if is_blank(it) { (lz4_of_zeros(), false) } else { (it.into(), true) }),
    ];
    for image in images {
        let (disc, _folder) = opened(&[("a", &image)]);
        assert_is_whole(&disc);
        assert_eq!(dump(&disc)[0].1, iso());
    }
}

#[test]
fn a_damaged_block_is_reported_by_the_file_on_it_and_traced_to() {
    let iso = iso_of(&[("A.DAT", &noise(10 * 2048), 0), ("HELLO.TXT", HELLO, 0)]);
    let mut image = cso(b"CISO", 1, &iso, |block| (deflate(block), false));
    let (disc, _folder) = opened(&[("a.cso", &image)]);
    let byte = disc.at("A.DAT").bytes().unwrap().span(5 * 2048, 1);
    let stored = Trail::new(byte).seen_from(disc.bytes().unwrap()).hull().unwrap();
    assert!(image[stored.start as usize..].starts_with(&deflate(&iso[24 * 2048..25 * 2048])));
    image[stored.start as usize] = 0xFF;
    let (disc, _folder) = opened(&[("a.cso", &image)]);
    let [error] = &disc.problems_below(Severity::Note)[..] else { panic!() };
    assert!(error.contains("A.DAT") && error.ends_with("image.block 24"), "{error}");
    let (cut, _folder) = opened(&[("a.cso", &image[..stored.start as usize])]);
    assert!(problems(&cut.at("A.DAT"), Severity::Error).contains("image.block 24 28"));
}

#[test]
fn an_ecm_file_restores_every_byte_and_notices_any_change() {
    let bin = &BIN[..120 * RAW_BYTES];
    let mut file = ecm(bin);
    let (disc, _folder) = opened(&[("disc.bin.ecm", &file)]);
    assert_eq!(dump(&disc)[0].1, bin);
    assert_eq!(problems(&disc.at("cdi_merlin"), Severity::Error), "");
    let (cut, _folder) = opened(&[("disc.bin.ecm", &file[..file.len() - 3000])]);
    assert!(problems(&cut, Severity::Error).contains("ecm.stream"));
    assert_eq!(bytes(&cut.at("cdi_merlin")), bytes(&demo().at("cdi_merlin")));
    let text = memchr::memmem::find(&file, b"stand-in for the program").unwrap();
    file[text] ^= 1;
    let (disc, _folder) = opened(&[("disc.bin.ecm", &file)]);
    assert!(problems(&disc.at("cdi_merlin"), Severity::Error).contains("ecm.edc"));
}

#[test]
fn a_nero_image_opens_with_its_tracks_in_every_version() {
    let (sound, silence) = (audio(4, 3), audio(0, 150));
    for (mode, stride, data) in [(6, 2352, raw(&iso())), (0, 2048, iso())] {
        let lead_in = vec![0; 150 * usize::from(stride)];
        for tag in [b"DAOX", b"DAOI", b"ETN2", b"ETNF"] {
            let image = nero(tag, &[(mode, stride, &lead_in, &data), (7, 2352, &silence, &sound)]);
            let (disc, _folder) = opened(&[("disc", &image)]);
            assert_is_whole(&disc);
            assert_eq!(bytes(&disc.at("track-02")), sound);
            assert!(fact(&disc.decoded(), "Sectors").starts_with("174"));
            assert_eq!(dump(&disc)[0].1, data);
        }
    }
    let (music, _folder) = opened(&[("disc", &nero(b"DAOX", &[(7, 2352, &silence, &sound)]))]);
    assert_eq!(bytes(&music.at("track-01")), sound);
}

#[test]
fn a_nero_image_with_damaged_chunks_keeps_its_files() {
    let mut image = nero(b"ETN2", &[(6, 2352, &[], &raw(&iso()))]);
    image[21 * RAW_BYTES + 4] = 0x7F;
    let (disc, _folder) = opened(&[("disc.nrg", &image)]);
    assert!(problems(&disc, Severity::Error).contains("nero.no_tracks"));
    assert_eq!(bytes(&disc.at("HELLO.TXT")), HELLO);
}

#[test]
fn the_extents_of_a_file_are_joined() {
    let whole = noise(7000);
    let iso =
        iso_of(&[("A", &whole[..4096], 0x80), ("A", &whole[4096..6144], 0x80), ("A", &whole[6144..], 0)]);
    for image in [raw(&iso), iso] {
        let (disc, _folder) = opened(&[("a.iso", &image)]);
        assert_eq!(bytes(&disc.at("A")), whole);
        assert_eq!(fact(&disc.decoded(), "Files"), "1");
        assert_eq!(disc.problems_below(Severity::Note), [""; 0]);
    }
    let (disc, _folder) = opened(&[("a.iso", &iso_of(&[("A", &whole[..4096], 0x80), ("B", HELLO, 0)]))]);
    assert_eq!(names(&disc), ["A", "B"]);
    assert!(problems(&disc, Severity::Error).contains("cd.file.extent"));
}

proptest::proptest! {
    #![proptest_config(crate::testing::seeded(48))]

    #[test]
    fn no_change_to_an_image_breaks_the_reader(changes in proptest::collection::vec((0..120usize, 0..=255u8), 1..5), seed: u64) {
        let nero = nero(b"DAOX", &[(0, 2048, &[], &iso()), (7, 2352, &[], &audio(1, 1))]);
        let cso = cso(b"CISO", 2, &iso(), |block| (deflate(block), false));
        for (mut image, is_at_end) in [(nero, true), (cso, false), (sample("dvd.zso"), false), (sample("mode1.bin.ecm"), false)] {
            let start = if is_at_end { image.len() - 120 } else { 0 };
            changes.iter().for_each(|(at, byte)| image[start + at] = *byte);
            crate::testing::assert_survives(&[("image", &image)], seed);
        }
    }
}
