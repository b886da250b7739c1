//! Cue sheets and CloneCD sets as people have them.

use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

use super::build::{HELLO, audio, cue_track, ecm, iso, raw, wave};
use super::*;

fn data_track(name: &str) -> String {
    cue_track(1, name, "BINARY", "MODE2/2352")
}

fn assert_says_hello(disc: &Node) {
    assert_eq!(bytes(&disc.at("HELLO.TXT")), HELLO);
}

#[test]
fn a_redump_set_is_walked_once_and_dumps_as_its_files() {
    let (data, sound) = (raw(&iso()), [audio(0, 2), audio(7, 3)].concat());
    let second = "FILE \"Game (Track 2).bin\" BINARY\nTRACK 02 AUDIO\nINDEX 00 00:00:00\nINDEX 01 00:00:02\n";
    let cue = data_track("Game (Track 1).bin") + second;
    let files = [("Game.cue", cue.as_bytes()), ("Game (Track 1).bin", &data), ("Game (Track 2).bin", &sound)];
    let (disc, folder) = opened(&files);
    assert_eq!(times_walked(&folder, "HELLO.TXT"), 1);
    assert_eq!(dump(&disc), [("Track 01".to_owned(), data), ("Track 02".to_owned(), sound)]);
}

#[test]
fn a_gap_that_is_appended_to_the_file_before_belongs_to_the_next_track() {
    let third = "TRACK 03 AUDIO\nINDEX 00 00:00:10\nFILE \"3.wav\" WAVE\nINDEX 01 00:00:00\n";
    let cue = data_track("disc.bin") + &cue_track(2, "2.wav", "WAVE", "AUDIO") + third;
    let (disc, _folder) = opened(&[
        ("disc.cue", cue.as_bytes()),
        ("disc.bin", &raw(&iso())),
        ("2.wav", &wave(&[audio(2, 10), audio(0, 5)].concat(), 44_100)),
        ("3.wav", &wave(&audio(3, 8), 44_100)),
    ]);
    assert_eq!(names(&disc), ["HELLO.TXT", "track-02", "track-03", "census"]);
    assert_eq!(bytes(&disc.at("track-02")), audio(2, 10));
    assert_eq!(bytes(&disc.at("track-03")), audio(3, 8));
    assert_eq!(dump(&disc)[2].1, [audio(0, 5), audio(3, 8)].concat());
    assert_eq!(disc.problems_below(Severity::Warning), [""; 0]);
}

#[test]
fn a_wrong_sector_size_is_corrected_with_a_warning() {
    let raw = raw(&iso());
    let headerless = raw.chunks(RAW_BYTES).flat_map(|sector| &sector[16..]).copied().collect();
    let images = [(2048, iso()), (2336, headerless), (2352, raw)];
    for (actual, image) in &images {
        for declared in [2048, 2336, 2352, 2448].into_iter().filter(|declared| declared != actual) {
            let cue = cue_track(1, "a.bin", "BINARY", &format!("MODE2/{declared}"))
                + "TRACK 02 AUDIO\nINDEX 01 00:00:21\n";
            let (disc, _folder) =
                opened(&[("a.cue", cue.as_bytes()), ("a.bin", &[&image[..], &audio(5, 2)].concat())]);
            assert_says_hello(&disc);
            assert_eq!(bytes(&disc.at("track-02")), audio(5, 2));
            let [warning] = &disc.problems_below(Severity::Warning)[..] else {
                panic!("{actual} as {declared}")
            };
            assert!(warning.ends_with(&format!("cue.sector_size {actual} {declared}")), "{warning}");
        }
    }
}

#[test]
fn a_name_is_matched_against_the_folder_with_a_note() {
    let cases = [
        (WINDOWS_1252.encode(&data_track("Wizard’s.bin")).0.into_owned(), "Wizard’s.bin"),
        (SHIFT_JIS.encode(&data_track("ソフト.bin")).0.into_owned(), "ソフト.bin"),
        (WINDOWS_1251.encode(&data_track("D:\\Игра.bin")).0.into_owned(), "ИГРА.BIN"),
        (data_track("Fée.bin").into_bytes(), "Fe\u{301}e.bin"),
    ];
    for (cue, name) in cases {
        let (disc, _folder) = opened(&[("disc.cue", &cue), (name, &raw(&iso())), ("other.bin", b"")]);
        assert_says_hello(&disc);
        assert!(problems(&disc, Severity::Note).contains("cue.file.guessed"), "{name}");
    }
}

#[test]
fn the_only_image_in_the_folder_stands_in_unless_another_sheet_could_own_it() {
    let (cue, bin) = (data_track("C:\\WORK\\OLD.BIN"), raw(&iso()));
    let files = [("disc.cue", cue.as_bytes()), ("new.bin", &bin), ("._new.bin", b"x"), ("._disc.cue", b"x")];
    assert_says_hello(&opened(&files).0);
    for rival in ["second.cue", "second.img"] {
        let (disc, _folder) = opened(&[&files[..], &[(rival, b"x")]].concat());
        assert_eq!(names(&disc), [""; 0], "{rival}");
    }
}

#[test]
fn line_ends_byte_order_marks_and_remarks_change_nothing() {
    // U+4E0A has the byte of a line feed in UTF-16.
    let text =
        "REM a line of the log that the ripping program wrote\r\n".repeat(200) + &data_track("é上.bin");
    let marked = format!("\u{FEFF}{text}");
    let utf_16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
    let cues: [Vec<u8>; 5] = [
        text.replace('\r', "").into(),
        text.replace('\n', "").into(),
        marked.clone().into(),
        utf_16(u16::to_le_bytes),
        utf_16(u16::to_be_bytes),
    ];
    for (cue, name) in cues.iter().flat_map(|cue| [(cue, "disc.cue"), (cue, "disc.txt")]) {
        let (disc, _folder) = opened(&[(name, cue), ("é上.bin", &raw(&iso()))]);
        assert_says_hello(&disc);
        assert_eq!(disc.decoded().worst_problem(), None);
    }
}

#[test]
fn an_unreadable_track_costs_only_itself() {
    let cue = data_track("disc.bin")
        + &cue_track(2, "2.snd", "WAVE", "AUDIO")
        + "TRACK 03 AUDIO\nINDEX 00 00:00:10\nFILE 3.wav BINARY\nINDEX 01 00:00:00\n";
    let (bin, third) = (raw(&iso()), wave(&audio(3, 2), 44_100));
    let cases = [
        ("2.snd", b"fLaC\x80\0\0\x22".to_vec(), Severity::Warning, "cue.sound.compressed 2"),
        ("2.snd", vec![0xFF, 0xFB, 0x90, 0], Severity::Warning, "cue.sound.compressed 2"),
        ("2.snd", wave(&audio(2, 12), 22_050), Severity::Warning, "cue.sound.format 2 2 16 22050"),
        ("elsewhere", Vec::new(), Severity::Error, "cue.file.missing 2"),
    ];
    for (name, second, severity, message) in cases {
        let (disc, _folder) =
            opened(&[("disc.cue", cue.as_bytes()), ("disc.bin", &bin), (name, &second), ("3.wav", &third)]);
        assert_eq!(names(&disc), ["HELLO.TXT", "track-03", "census"]);
        assert_eq!(bytes(&disc.at("track-03")), audio(3, 2));
        assert_eq!(disc.decoded().worst_problem(), Some(severity));
        assert!(problems(&disc, severity).contains(message), "{message}");
    }
}

#[test]
fn a_faulty_line_does_not_move_the_track_before_it() {
    let bin = [raw(&iso()), audio(2, 2)].concat();
    let lines = [
        "TRACK 02 AUDIO\nINDEX 01 0:21",
        "TRACK 02 AUDIO\nINDEX 01 00:00:00",
        "TRACK 02 AUDO\nINDEX 01 00:00:21",
    ];
    for faulty in lines {
        let (disc, _folder) =
            opened(&[("a.cue", (data_track("a.bin") + faulty).as_bytes()), ("a.bin", &bin)]);
        assert_says_hello(&disc);
        assert!(problems(&disc, Severity::Error).contains("cue.line"), "{faulty}");
    }
}

#[test]
fn a_cue_finds_its_file_as_ecm() {
    let (disc, folder) = opened(&[("other.cue", CUE.as_bytes()), ("disc.bin.ecm", &ecm(&BIN))]);
    assert_has_the_files(&disc, &EXPECTED);
    assert_eq!(times_walked(&folder, "tcanim.toc"), 1);
}

/// Each entry is a session, a point, its control bits and a block.
fn control_file(entries: &[[u32; 4]], tracks: &str) -> String {
    let entry = |(index, [session, point, control, block]): (usize, &[u32; 4])| {
        format!(
            "[Entry {index}]\r\nSession={session}\r\nPoint={point:#04x}\r\nADR=0x01\r\nControl={control:#04x}\r\nPLBA={block}\r\n"
        )
    };
    format!("[CloneCD]\r\nVersion=3\r\n{}{tracks}", entries.iter().enumerate().map(entry).collect::<String>())
}

#[test]
fn a_clone_cd_set_opens_with_its_tracks_and_is_walked_once() {
    let image = [raw(&iso()), audio(0, 2), audio(2, 3), audio(3, 4)].concat();
    let entries = [[1, 0xA2, 0, 26], [1, 1, 4, 0], [1, 2, 0, 23], [2, 3, 0, 11_426], [2, 0xA2, 0, 11_430]];
    let (cue, pregap) = (data_track("a.img"), "[TRACK 2]\r\nMODE=0\r\nINDEX 0=21\r\nINDEX 1=23\r\n");
    let without_data_track = [&entries[..1], &entries[2..]].concat();
    for control in [control_file(&entries, pregap), control_file(&without_data_track, pregap)] {
        let (disc, folder) =
            opened(&[("a.ccd", control.as_bytes()), ("a.img", &image), ("a.cue", cue.as_bytes())]);
        assert_says_hello(&disc);
        assert_eq!(bytes(&disc.at("track-02")), audio(2, 3));
        assert_eq!(bytes(&disc.at("track-03")), audio(3, 4));
        assert_eq!(disc.decoded().worst_problem(), None);
        assert_eq!(times_walked(&folder, "HELLO.TXT"), 1);
    }
    let control = control_file(&entries, pregap);
    let (cut, _folder) = opened(&[("a.ccd", control.as_bytes()), ("a.img", &image[..24 * RAW_BYTES])]);
    assert!(problems(&cut, Severity::Error).contains("ccd.track.cut_short 2"));
    let (alone, _folder) = opened(&[("a.ccd", control.as_bytes())]);
    assert!(problems(&alone, Severity::Error).contains("ccd.file.missing"));
}

proptest::proptest! {
    #![proptest_config(crate::testing::seeded(64))]

    #[test]
    fn no_change_to_a_sheet_breaks_the_reader(
        changes in proptest::collection::vec((0..400usize, proptest::sample::select(b"0129 \n:\"-x\xE9".to_vec())), 1..6),
        seed: u64,
    ) {
        let cue = data_track("a.img") + "TRACK 02 AUDIO\nINDEX 00 00:00:21\nFILE a.img WAVE\nINDEX 01 00:00:01\n";
        let control = control_file(&[[1, 1, 4, 0], [1, 2, 0, 22], [1, 0xA2, 0, 23]], "[TRACK 2]\nINDEX 0=21\nINDEX 1=22");
        for (name, mut sheet) in [("a.cue", cue.into_bytes()), ("a.ccd", control.into_bytes())] {
            let len = sheet.len();
            changes.iter().for_each(|(at, byte)| sheet[at % len] = *byte);
            crate::testing::assert_survives(&[(name, &sheet), ("a.img", &[raw(&iso()), audio(1, 2)].concat())], seed);
        }
    }
}
