//! What `export` writes, and what it leaves alone.

use std::collections::HashSet;
use std::io::Cursor;

use serde_json::{Value as Json, json};
use zip::CompressionMethod::Stored;

use crate::build::zip_of;
use crate::sandbox::{Sandbox, UNIT, sample, sha256};

const EVERY_FORMAT: &str = "png,sheet,apng,gif,gpl,glb,obj,wav,csv,txt,raw";

fn unit_frames() -> Vec<Json> {
    let expected: Json = serde_json::from_slice(&sample("expected.json")).unwrap();
    expected["synthetic/unit_16bit.tgr"]["frames"].as_array().unwrap().clone()
}

#[test]
fn frames_hold_the_expected_pixels_on_the_canvas_and_trimmed() {
    let sandbox = Sandbox::with(&[]);
    sandbox.expect(0, &format!("export {UNIT} -o canvas"));
    sandbox.expect(0, &format!("export {UNIT} -o rgba --trim"));
    for (index, expected) in unit_frames().iter().enumerate() {
        for folder in ["canvas", "rgba"] {
            let pixels = sandbox.rgba(&format!("{folder}/unit/{index:03}.png")).into_raw();
            assert_eq!(sha256(pixels), expected[format!("{folder}_sha256")]);
        }
    }
}

#[test]
fn a_sheet_describes_its_frames_tags_and_pivot() {
    for (flag, hash) in [("--force", "canvas_sha256"), ("--trim", "rgba_sha256")] {
        let sandbox = Sandbox::with(&[]);
        sandbox.expect(0, &format!("export {UNIT} -o . --as sheet {flag}"));
        let data = sandbox.json("unit.sheet.json");
        let sheet = sandbox.rgba(data["meta"]["image"].as_str().unwrap());
        for (index, expected) in unit_frames().iter().enumerate() {
            let [x, y, w, h] =
                ["x", "y", "w", "h"].map(|it| data["frames"][index]["frame"][it].as_u64().unwrap() as u32);
            let cell = image::imageops::crop_imm(&sheet, x, y, w, h).to_image();
            assert_eq!(sha256(cell.into_raw()), expected[hash]);
        }
        let tag = json!({ "name": "walk_SW", "from": 4, "to": 7, "direction": "forward" });
        assert_eq!(data["meta"]["frameTags"][1], tag);
        assert_eq!(data["meta"]["slices"][0]["keys"][0]["pivot"], json!({ "x": 24, "y": 40 }));
    }
}

#[test]
fn animations_hold_one_direction_each() {
    let sandbox = Sandbox::with(&[]);
    sandbox.expect(0, &format!("export {UNIT} -o . --as apng,gif"));
    let mut apng = png::Decoder::new(Cursor::new(sandbox.read("unit/walk_SW.apng"))).read_info().unwrap();
    assert_eq!(apng.info().animation_control().unwrap().num_frames, 4);
    let mut pixels = vec![0; 48 * 48 * 4];
    for expected in &unit_frames()[4..8] {
        apng.next_frame(&mut pixels).unwrap();
        assert_eq!(sha256(&pixels), expected["canvas_sha256"]);
    }
    let gif = gif::DecodeOptions::new().read_info(Cursor::new(sandbox.read("unit/walk_SW.gif"))).unwrap();
    assert_eq!(gif.into_iter().map(|frame| frame.unwrap().delay).collect::<Vec<_>>(), [10; 4]);
}

#[test]
fn the_whole_demo_exports_with_a_true_manifest() {
    let sandbox = Sandbox::with(&[]);
    sandbox.expect(0, &format!("export demo: -o out --as {}", EVERY_FORMAT.replace("gif,", "")));
    let manifest = sandbox.json("out/manifest.json");
    assert_eq!((&manifest["version"], &manifest["failures"]), (&json!(1), &json!([])));
    let records = manifest["files"].as_array().unwrap();
    assert_eq!(records.len() + 1, sandbox.files("out").len());
    for record in records {
        let bytes = sandbox.read(&format!("out/{}", record["path"].as_str().unwrap()));
        assert_eq!(sha256(&bytes), record["sha256"], "{record}");
        assert!(record["layers"][0]["ranges"].is_array(), "{record}");
        if record["format"] == "wav" {
            assert!(hound::WavReader::new(Cursor::new(bytes)).unwrap().duration() > 0, "{record}");
        }
    }
    let formats: HashSet<_> = records.iter().map(|record| record["format"].as_str().unwrap()).collect();
    assert_eq!(formats, EVERY_FORMAT.split(',').filter(|format| *format != "gif").collect());
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let sandbox = Sandbox::with(&[]);
    sandbox.expect(0, "export demo:/kohan demo:/pilotwings -o one --jobs 1");
    sandbox.expect(0, "export demo:/kohan demo:/pilotwings -o four --jobs 4");
    assert!(sandbox.read("one/manifest.json") == sandbox.read("four/manifest.json"));
}

#[test]
fn json_is_the_field_tree_that_show_prints() {
    let sandbox = Sandbox::with(&[]);
    sandbox.expect(0, "export demo:/kohan/terrain.tgr -o . --as json");
    assert!(sandbox.json("terrain.json") == sandbox.expect(0, "show demo:/kohan/terrain.tgr --json").json());
}

#[test]
fn mpeg_streams_are_written_as_they_are() {
    const PAYLOAD: usize = 2324;
    let sector = |[submode, coding]: [u8; 2], fill: u8| {
        let pack = [&[0, 0, 1, 0xBA][..], &[fill; PAYLOAD - 4]].concat();
        [[1, 0, submode, coding].repeat(2), pack, vec![0; 4]].concat()
    };
    let (video, audio) = ([0x62, 0x0F], [0x64, 0x7F]);
    let sectors = [sector(video, 1), sector(audio, 2), sector(video, 3), sector(audio, 4)];
    let sandbox = Sandbox::with(&[("film.rtf", &sectors.concat())]);
    assert_eq!(sandbox.expect(0, "ls film.rtf --type MPEG --json").addresses().len(), 2);
    sandbox.expect(0, "export film.rtf -o out");
    for (name, own) in [("0-video", [0, 2]), ("0-audio", [1, 3])] {
        assert!(sandbox.read(&format!("out/{name}")) == own.map(|it| &sectors[it][8..][..PAYLOAD]).concat());
    }
}

#[test]
fn hostile_names_stay_inside_and_apart() {
    let long = "x".repeat(400);
    let names = [
        "../up",
        "/root",
        "C:\\drive",
        "a/../../b",
        "NUL",
        "con.txt",
        "twin",
        "TWIN",
        "twin/inner",
        "bell\x07",
        "dot.",
        "manifest.json",
        "*?",
        "\\\\server\\share\\file",
        "file:stream",
        "aux .tar.gz",
        "stra\u{DF}e",
        "STRASSE",
        &long,
    ];
    let members: Vec<_> = names.iter().map(|name| (*name, name.as_bytes())).collect();
    let sandbox = Sandbox::with(&[("a.zip", &zip_of(Stored, &members))]);
    sandbox.expect(0, "export a.zip -o deep/er/out --as raw");
    let files = sandbox.files("deep/er/out");
    assert_eq!(sandbox.files(".").len(), files.len() + 1);
    assert_eq!(files.iter().map(|name| name.to_lowercase()).collect::<HashSet<_>>().len(), names.len() + 1);
    let contents: HashSet<_> =
        files.iter().map(|name| sandbox.read(&format!("deep/er/out/{name}"))).collect();
    assert!(names.iter().all(|name| contents.contains(name.as_bytes())));
    assert!(files.contains(&"_NUL".to_owned()) && !files.concat().contains([':', '*', '\x07']));
}

#[test]
fn existing_files_are_kept_without_force() {
    let sandbox = Sandbox::with(&[("out/unit/000.png", b"mine")]);
    assert!(sandbox.expect(1, &format!("export {UNIT} -o out")).stderr.contains("--force"));
    assert_eq!((sandbox.read("out/unit/000.png"), sandbox.files("out/unit").len()), (b"mine".to_vec(), 88));
    sandbox.expect(0, &format!("export {UNIT} -o out --force"));
    assert_eq!(sandbox.rgba("out/unit/000.png").width(), 48);
    sandbox.expect(0, &format!("export {UNIT} -o out --as sheet --set player=red"));
    let manifest = sandbox.json("out/manifest.json");
    assert_eq!(manifest["files"].as_array().unwrap().len(), 90);
    assert_eq!(manifest["files"][89]["options"]["player"], "1");
}

#[test]
fn a_foreign_manifest_is_kept() {
    let sandbox = Sandbox::with(&[("out/manifest.json", b"{}")]);
    sandbox.expect(1, &format!("export {UNIT} -o out"));
    assert_eq!(sandbox.read("out/manifest.json"), b"{}");
}

#[test]
fn a_source_is_never_replaced() {
    let sprite = sample("synthetic/backdrop_1024x768.tgr");
    let sandbox = Sandbox::with(&[("art.png", &sprite)]);
    assert!(sandbox.expect(1, "export art.png -o . --force").stderr.contains("source"));
    sandbox.expect(1, "render art.png -o art.png");
    assert!(sandbox.read("art.png") == sprite);
}

#[test]
fn a_folder_that_cannot_be_written_is_a_listed_failure() {
    let sandbox = Sandbox::with(&[("file", b""), ("out/unit", b"in the way")]);
    sandbox.expect(1, &format!("export {UNIT} -o file/out"));
    sandbox.expect(1, "export demo:/kohan -o out");
    assert_eq!(sandbox.json("out/manifest.json")["failures"][0]["address"], UNIT);
    assert!(sandbox.files("out").iter().all(|name| !name.ends_with(".part")));
    assert_eq!(sandbox.files("out/terrain").len(), 3);
}

#[test]
fn the_drafts_of_a_killed_export_are_cleared_by_the_next() {
    let drafts = ["out/.assetscope-a1B2c3.part", "out/unit/.assetscope-d4E5f6.part"];
    let sandbox = Sandbox::with(&[(drafts[0], b"ha"), (drafts[1], b"lf"), ("out/mine.part", b"kept")]);
    sandbox.expect(0, &format!("export {UNIT} -o out"));
    assert!(drafts.iter().all(|draft| !sandbox.path(draft).exists()));
    assert_eq!(sandbox.read("out/mine.part"), b"kept");
}

/// The middle member is too large for the limit that `prelude` sets on a file's size.
#[cfg(unix)]
fn with_small_disk(prelude: &'static str) -> Sandbox {
    let zip = zip_of(Stored, &[("a", b"fits"), ("b", &[7; 1 << 20]), ("c", b"fits")]);
    Sandbox::with(&[("a.zip", &zip), ("out/b", b"old")]).after_shell(prelude)
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_no_half_file_and_lists_the_failures() {
    let sandbox = with_small_disk("trap '' XFSZ && ulimit -f 64");
    sandbox.expect(1, "export a.zip -o out --as raw --force");
    assert_eq!(sandbox.files("out"), ["a", "b", "c", "manifest.json"]);
    assert_eq!(sandbox.read("out/b"), b"old");
    let failures = &sandbox.json("out/manifest.json")["failures"];
    assert_eq!((&failures[0]["address"], &failures[1]), (&json!("a.zip/b"), &Json::Null));
    assert!(failures[0]["message"].as_str().unwrap().starts_with("out/b: "), "{failures}");
}

#[cfg(unix)]
#[test]
fn with_no_room_for_the_manifest_every_failure_is_printed() {
    let sandbox = with_small_disk("trap '' XFSZ && ulimit -f 0");
    let stderr = sandbox.expect(1, &format!("export {UNIT} -o out")).stderr;
    assert_eq!(sandbox.files("out"), ["b"]);
    assert!(stderr.contains("out/unit/087.png: ") && stderr.ends_with("89 failures\n"), "{stderr}");
}

#[cfg(unix)]
#[test]
fn a_kill_in_the_middle_of_a_file_leaves_the_old_one() {
    let sandbox = with_small_disk("ulimit -c 0 && ulimit -f 64");
    let arguments = "export a.zip -o out --as raw --force --jobs 1".split(' ');
    assert_eq!(sandbox.command().args(arguments).status().unwrap().code(), None);
    assert_eq!([sandbox.read("out/a"), sandbox.read("out/b")], [&b"fits"[..], b"old"]);
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{Mode, OFlags, open};
        let has_unnamed_files = open(sandbox.path("out"), OFlags::TMPFILE | OFlags::RDWR, Mode::RUSR).is_ok();
        assert_eq!(sandbox.files("out").len(), if has_unnamed_files { 2 } else { 3 });
    }
}

#[test]
fn a_frame_or_an_animation_is_exported_alone_at_its_rate_scale_and_background() {
    let sandbox = Sandbox::with(&[]);
    sandbox.expect(0, &format!("export {UNIT} -o out --frames 5"));
    sandbox.expect(
        0,
        &format!("export {UNIT} -o out --animation walk_sw --as apng --fps 20 --scale 3 --background 102030"),
    );
    assert_eq!(sandbox.files("out"), ["manifest.json", "unit_005.png", "unit_walk_SW.apng"]);
    assert_eq!(sha256(sandbox.rgba("out/unit_005.png").into_raw()), unit_frames()[5]["canvas_sha256"]);
    let mut apng = png::Decoder::new(Cursor::new(sandbox.read("out/unit_walk_SW.apng"))).read_info().unwrap();
    let mut pixels = vec![0; 144 * 144 * 4];
    apng.next_frame(&mut pixels).unwrap();
    let (frames, delay) =
        (apng.info().animation_control().unwrap().num_frames, apng.info().frame_control().unwrap().delay_num);
    assert_eq!((frames, delay, &pixels[..4]), (4, 50, &[0x10, 0x20, 0x30, 255][..]));
    assert!(sandbox.expect(2, &format!("export {UNIT} -o out --animation fly")).stderr.contains("walk_SW"));
    sandbox.expect(2, &format!("export {UNIT} -o out --frames 9999"));
}

#[test]
fn a_paletted_sprite_gives_indexed_pictures_of_the_same_pixels_and_its_palette() {
    let sandbox = Sandbox::with(&[("unit.tgr", &sample("synthetic/unit_8bit.tgr"))]);
    sandbox.expect(0, "export unit.tgr -o out --as png,indexed,gpl,sheet");
    assert!(sandbox.rgba("out/unit/003.indexed.png") == sandbox.rgba("out/unit/003.png"));
    let indexed =
        png::Decoder::new(Cursor::new(sandbox.read("out/unit/003.indexed.png"))).read_info().unwrap();
    let palette = String::from_utf8(sandbox.read("out/unit.gpl")).unwrap();
    let first: Vec<u8> =
        palette.lines().nth(4).unwrap().split_whitespace().take(3).map(|it| it.parse().unwrap()).collect();
    assert_eq!(indexed.info().palette.as_ref().unwrap()[..3], first);
    assert_eq!(sandbox.json("out/unit.sheet.json")["meta"]["slices"][1]["name"], "Bounding box");
}

#[test]
fn a_stretch_of_sound_is_those_samples_of_the_whole() {
    let sandbox = Sandbox::with(&[]);
    let sound = &sandbox.expect(0, "ls -r demo:/chum --kind sound --json").addresses()[0];
    let samples = |flags: &str| {
        let wav = sandbox.expect(0, &format!("export {sound} -o -{flags}")).stdout;
        hound::WavReader::new(&wav[..]).unwrap().into_samples::<i16>().map(Result::unwrap).collect::<Vec<_>>()
    };
    assert_eq!(samples(" --samples 100-1099"), samples("")[100..1100]);
}

#[test]
fn namesakes_from_different_folders_can_keep_their_folders() {
    let (sandbox, rom) = (Sandbox::with(&[]), "demo:/pilotwings/island.z64");
    sandbox.expect(0, &format!("export {rom}/UVRM/0 {rom}/ADAT/0 -o out --keep-folders"));
    sandbox.expect(0, &format!("export {rom}/UVTX/0 -o out --keep-folders"));
    assert_eq!(sandbox.files("out"), ["ADAT/0.csv", "UVRM/0.csv", "UVTX/0.png", "manifest.json"]);
}

#[test]
fn an_animation_on_a_disc_gives_its_frames_and_sound_and_one_video_that_holds_both() {
    let sandbox = Sandbox::with(&[]);
    let animation = &sandbox.expect(0, "ls -r demo:/cdi --type animation --json").addresses()[0];
    sandbox.expect(0, &format!("export {animation} -o plain"));
    let files = sandbox.files("plain");
    let wav = sandbox.read(&format!("plain/{}", files.iter().find(|it| it.ends_with(".wav")).unwrap()));
    let first = sandbox.read(&format!("plain/{}", files.iter().find(|it| it.ends_with("000.png")).unwrap()));
    let video = sandbox.expect(0, &format!("export {animation} -o - --as avi --type animation")).stdout;

    // Through the index, as a player that seeks would.
    let word = |at: usize| u32::from_le_bytes(video[at..at + 4].try_into().unwrap()) as usize;
    let movie = memchr::memmem::find(&video, b"movi").unwrap();
    let index = movie + word(movie - 4) + 8;
    let chunks = |tag: &'static [u8]| {
        let entries = (index..video.len()).step_by(16).filter(|at| video[*at..].starts_with(tag));
        entries.map(|at| &video[movie + word(at + 8) + 8..][..word(at + 12)]).collect::<Vec<_>>()
    };
    assert!(word(4) == video.len() - 8 && chunks(b"00dc")[0] == first);
    assert!(chunks(b"01wb").concat().len() > 1000 && wav.ends_with(&chunks(b"01wb").concat()));
}
