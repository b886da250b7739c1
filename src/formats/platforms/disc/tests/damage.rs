use proptest::prelude::*;

use super::*;
use crate::library::Coverage;
use crate::testing::{assert_survives, seeded};

#[test]
fn a_toc_entry_that_misses_is_located_and_the_rest_still_play() {
    for (high, cause) in [(0, "merlin.toc.entry 1 178 15 31"), (0x70, "merlin.toc.entry 1 28850 480")] {
        let mut bin = BIN.to_vec();
        rewrite(&mut bin, TOC_BLOCK, |toc| (toc[10], toc[11]) = (high, toc[11] + 1));
        let (disc, _folder) = with_cue(&bin);
        let (toc, document) = (disc.at("tcanim.toc"), disc.at("tcanim.toc").decoded());
        assert_eq!(fact(&document, "Entries on"), "10 of 11");
        let errors = problems(&toc, Severity::Error);
        assert!(
            errors.starts_with("at 0x8 of tcanim.toc: merlin.toc.entry 1") && errors.contains(cause),
            "{errors}"
        );
        let rows = &timeline(&document).table.rows;
        assert_eq!((0..11).filter(|row| rows[*row].is_flagged).collect::<Vec<_>>(), [1]);
        let sound = pcm_hash(toc.at("0").decoded().asset.sound().unwrap());
        assert_eq!(sound, EXPECTED["animations"][0]["audio"]["pcm_sha256"]);
    }
}

#[test]
fn each_kind_of_damaged_sector_is_named() {
    let mut bin = BIN.to_vec();
    let at = |sector: usize| (ANIMS_BLOCK + sector) * RAW_BYTES;
    bin[at(1) + 100] ^= 1;
    bin[at(9) + 20] ^= 1;
    bin[at(200)..at(202)].fill(0x20);
    bin[33 * RAW_BYTES + 30] ^= 1;
    let (disc, _folder) = with_cue(&bin);
    let errors = problems(&disc.at("anims.rtf"), Severity::Error) + &problems(&disc, Severity::Error);
    let wanted = ["cd.sector.edc 1", "cd.sector.subheader 9", "cd.sector.sync 200 201", "cd.sector.edc 0"];
    assert!(errors.lines().count() == 4 && wanted.iter().all(|it| errors.contains(it)), "{errors}");
}

#[test]
fn a_cut_off_image_keeps_what_it_has() {
    let (disc, _folder) = with_cue(&BIN[..(ANIMS_BLOCK + 300) * RAW_BYTES + 7]);
    let errors = problems(&disc, Severity::Error);
    assert!(
        errors.contains("cd.partial_sector 7 1") && errors.contains("cd.file.cut_short 480 464 300"),
        "{errors}"
    );
    assert_eq!(fact(&disc.at("tcanim.toc/1").decoded(), "Video"), "20 RL7 frames, framing \"exclusive\"");
}

#[test]
fn a_damaged_hunk_costs_only_its_sectors() {
    let mut chd = bytes(&demo()).to_vec();
    chd[300_000..300_020].fill(0x55);
    let (disc, _folder) = opened(&[("disc.chd", &chd)]);
    let errors = disc.problems_below(Severity::Error).join("\n");
    assert!(errors.contains("cd.sector.unreadable") && !errors.contains("internal"), "{errors}");
    assert_eq!(bytes(&disc.at("help.rtf")), bytes(&demo().at("help.rtf")));
}

#[test]
fn whatever_lies_on_a_damaged_sector_says_so() {
    let mut bin = BIN.to_vec();
    bin[33 * RAW_BYTES + 30] ^= 1;
    let sound = (ANIMS_BLOCK..).find(|block| bin[block * RAW_BYTES + 18] & 4 != 0).unwrap();
    bin[sound * RAW_BYTES + 100] ^= 1;
    let (disc, _folder) = with_cue(&bin);
    assert!(problems(&disc.at("cdi_merlin"), Severity::Error).contains("cd.sector.edc 0"));
    let wanted = format!("cd.sector.edc {}\n", sound - ANIMS_BLOCK);
    let (loose, _folder) = opened(&[("anims.rtf", &bytes(&disc.at("anims.rtf")))]);
    for node in [disc.at("tcanim.toc/0"), disc.at("anims.rtf/15-audio-00/0"), loose.at("15-audio-00")] {
        let errors = problems(&node, Severity::Error);
        assert!(errors.contains(&wanted) && errors.lines().count() == 1, "{node:?}: {errors}");
    }
    for path in ["abstract.txt", "tcanim.toc/1", "anims.rtf/15-audio-00/1", "anims.rtf/15-video/0"] {
        assert_eq!(problems(&disc.at(path), Severity::Error), "", "{path}");
    }
}

#[test]
fn a_stream_says_that_it_has_lost_a_sector() {
    let mut bin = BIN.to_vec();
    let sound = (ANIMS_BLOCK..).filter(|block| bin[block * RAW_BYTES + 18] & 4 != 0).nth(1).unwrap();
    bin[sound * RAW_BYTES..][..RAW_BYTES].fill(0x20);
    let (disc, _folder) = with_cue(&bin);
    let errors = problems(&disc.at("anims.rtf/15-audio-00/0"), Severity::Error);
    assert!(errors.contains("cd.stream.gap"), "{errors}");
    assert_eq!(problems(&disc.at("anims.rtf/15-audio-00/1"), Severity::Error), "");
}

#[test]
fn unreadable_filler_is_only_a_note() {
    let mut bin = build::raw(&build::iso());
    bin[3 * RAW_BYTES + 16..4 * RAW_BYTES].fill(0x55);
    let (disc, _folder) = opened(&[("disc.bin", &bin)]);
    assert_eq!(disc.problems_below(Severity::Warning), [""; 0]);
    assert!(problems(&disc, Severity::Note).contains("cd.sector.edc 3 0"));
}

#[test]
fn a_damaged_first_hunk_does_not_cost_the_disc() {
    let mut chd = bytes(&demo()).to_vec();
    chd[demo().decoded().field("hunks").span.start as usize + 20] ^= 1;
    let (disc, _folder) = opened(&[("disc.chd", &chd)]);
    assert!(problems(&disc, Severity::Error).contains("image.block 0"));
    assert_eq!(bytes(&disc.at("help.rtf")), bytes(&demo().at("help.rtf")));
}

fn chunk(tag: &[u8], body: &[u8]) -> Vec<u8> {
    [tag, &(body.len() as u32).to_be_bytes(), body, &vec![0; body.len() % 2]].concat()
}

fn picture_file(model: u8) -> Vec<u8> {
    let header = chunk(b"IHDR", &[0, 4, 0, 4, 0, 2, 0, model, 0, 8, 1, 16, 128, 128]);
    let (palette, pixels) =
        (chunk(b"PLTE", &[0, 1, 0, 1, 9, 8, 7]), chunk(b"IDAT", &[1, 0x81, 0, 0x80, 2, 0x81, 0, 0]));
    chunk(b"FORM", &[b"IMAG".to_vec(), header, palette, chunk(b"IPAR", &[0; 22]), pixels].concat())
}

fn sound_file() -> Vec<u8> {
    let common = chunk(b"COMM", &[0, 1, 0, 0, 1, 0, 0, 4, 0x40, 0x0D, 0x93, 0xA8, 0, 0, 0, 0, 0, 0]);
    chunk(
        b"FORM",
        &[b"AIFF".to_vec(), common, chunk(b"APCM", &[&[0; 8][..], &[0x11; 256]].concat())].concat(),
    )
}

#[test]
fn iff_files_decode_and_every_truncation_of_them_is_reported() {
    let (file, _folder) = opened(&[("a", &picture_file(8))]);
    let picture = file.decoded().asset.raster().unwrap().frames[0].picture().unwrap().unwrap();
    assert_eq!(picture.pixels.iter().map(|it| it[0]).collect::<Vec<_>>(), [9, 9, 9, 9, 0, 0, 9, 9]);
    let (file, _folder) = opened(&[("a", &sound_file())]);
    assert_eq!(file.decoded().asset.sound().map(|sound| (sound.rate, sound.len)), Some((18_900, 256)));
    for (whole, least) in [(picture_file(8), 20), (sound_file(), 42)] {
        for len in (least..whole.len()).step_by(3) {
            let (file, _folder) = opened(&[("a", &whole[..len])]);
            assert_eq!(file.decoded().worst_problem(), Some(Severity::Error), "silent at {len} bytes");
        }
    }
}

fn mutated(mut bytes: Vec<u8>, changes: &[(usize, u8)], cut: Option<usize>) -> Vec<u8> {
    let len = bytes.len();
    changes.iter().for_each(|(at, value)| bytes[at % len] = *value);
    bytes.truncate(cut.map_or(len, |cut| cut % len));
    bytes
}

fn changes(within: usize) -> impl Strategy<Value = Vec<(usize, u8)>> {
    prop::collection::vec((0..within, prop_oneof![any::<u8>(), Just(0), Just(0xFF)]), 1..6)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn no_change_to_the_volume_breaks_the_reader(
        changes in changes(4 * 200),
        cut in prop::option::weighted(0.3, 0..400 * RAW_BYTES),
        seed: u64,
    ) {
        let in_bin = |(at, value): (usize, u8)| ([16, 30, 31, TOC_BLOCK][at / 200] * RAW_BYTES + 24 + at % 200, value);
        let changes: Vec<_> = changes.into_iter().map(in_bin).collect();
        assert_survives(&[("disc", &mutated(BIN[..400 * RAW_BYTES].into(), &changes, cut))], seed);
    }

    #[test]
    fn no_change_to_a_real_time_file_breaks_the_reader(changes in changes(8 * 100), cut: Option<usize>, seed: u64) {
        let changes: Vec<_> = changes.into_iter().map(|(at, value)| (at / 100 * RAW_BYTES + 16 + at % 100, value)).collect();
        let file = BIN[ANIMS_BLOCK * RAW_BYTES..][..30 * RAW_BYTES].into();
        assert_survives(&[("file", &mutated(file, &changes, cut))], seed);
    }

    #[test]
    fn no_change_to_a_small_file_breaks_the_reader(changes in changes(128), model in 1..11u8, seed: u64) {
        for whole in [picture_file(model), sound_file()] {
            assert_survives(&[("file", &mutated(whole, &changes, None))], seed);
        }
        let cue = mutated(CUE.repeat(2).into_bytes(), &changes, None);
        assert_survives(&[("disc.cue", &cue), ("disc.bin", &BIN[..40 * RAW_BYTES])], seed);
        let (chd, _folder) = opened(&[("disc.chd", &mutated(bytes(&demo()).to_vec(), &changes, None))]);
        assert!(!problems(&chd, Severity::Error).contains(": internal"));
        Coverage::of(&chd, &chd.decoded());
    }
}
