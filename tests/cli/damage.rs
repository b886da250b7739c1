//! Every command says the same of damaged data, and dumps can be compared with the databases.

use serde_json::json;
use zip::CompressionMethod::Deflated;

use crate::build::{CENTRAL, bolt, patched, sprite, zip_of};
use crate::sandbox::Sandbox;

const READERS: [&str; 5] = ["check", "show", "cat", "export -o out --force", "render -o out.png"];

#[track_caller]
fn assert_all_say(sandbox: &Sandbox, commands: &[&str], address: &str, fault: &str) {
    for command in commands {
        let (name, flags) = command.split_once(' ').unwrap_or((command, ""));
        let outcome = sandbox.expect(1, format!("{name} {address} {flags}").trim_end());
        let said = outcome.text() + &outcome.stderr;
        assert!(said.contains(fault), "{command} {address}: {said}");
    }
}

#[test]
fn a_sprite_with_no_canvas_is_an_error() {
    let sandbox = Sandbox::with(&[("empty.tgr", &sprite(0, 1, &[]))]);
    assert_all_say(&sandbox, &READERS, "empty.tgr", "[tgr.canvas.empty]");
    assert!(!sandbox.path("out.png").exists());
}

#[test]
fn a_broken_bolt_picture_is_an_error() {
    let one_bad_line = [[0x81, 0].repeat(7), vec![0x81, 9, 0x81, 0]].concat();
    let pictures =
        vec![bolt::picture(8, 8, &[1; 9]), bolt::picture(8, 8, &one_bad_line), bolt::picture(8, 8, &[1; 33])];
    let sandbox = Sandbox::with(&[("a.blt", &bolt::library(&[pictures]))]);
    assert_all_say(&sandbox, &READERS, "a.blt/00/0000", "[bolt.picture.broken]");
    assert_all_say(&sandbox, &READERS, "a.blt/00/0001", "[bolt.picture.broken]");
    // This one may be of a coding that nobody has described yet.
    assert!(sandbox.expect(0, "check a.blt/00/0002").text().contains("[bolt.picture.coding]"));
    assert_all_say(&sandbox, &["render -o out.png"], "a.blt/00/0002", "[bolt.picture.coding]");
}

#[test]
fn a_container_says_that_its_contents_are_not_checked() {
    let sandbox = Sandbox::with(&[]);
    assert!(sandbox.expect(0, "show demo:/kohan/base.tgw").text().contains("has not been checked"));
    assert_eq!(sandbox.expect(0, "show demo:/kohan/base.tgw --json -d 1").json()["contents_checked"], false);
    assert!(!sandbox.expect(0, "show demo:/kohan/unit.tgr").text().contains("has not been checked"));
}

#[test]
fn ls_says_why_a_file_lists_nothing() {
    let encrypted = patched(zip_of(Deflated, &[("member", b"text")]), CENTRAL, 8, &[1]);
    let sandbox = Sandbox::with(&[("a.zip", &encrypted), ("blob", &[0xFE, 0, 1])]);
    assert!(sandbox.expect(1, "ls a.zip/member").stderr.contains("[zip.member.unsupported]"));
    assert!(sandbox.expect(0, "ls blob").stderr.contains("no known format"));
}

#[test]
fn hashes_are_the_published_ones_inside_archives_too() {
    let million = vec![b'a'; 1_000_000];
    let sandbox = Sandbox::with(&[("abc", b"abc"), ("a.zip", &zip_of(Deflated, &[("million", &million)]))]);
    let lines = sandbox.expect(0, "hash abc a.zip/million --json").json_lines();
    let abc = json!({ "name": "abc", "size": 3, "crc32": "352441c2",
        "md5": "900150983cd24fb0d6963f7d28e17f72", "sha1": "a9993e364706816aba3e25717850c26c9cd0d89d" });
    assert_eq!(lines[0], json!({ "address": "abc", "files": [abc] }));
    assert_eq!(lines[1]["files"][0]["sha1"], "34aa973cd4c4daa4f61eeb2bdbad27316534016f");
    assert!(sandbox.expect(0, "hash abc").text().contains("CRC-32  352441c2"));
    sandbox.expect(2, "hash demo:");
}

#[test]
fn a_raw_export_of_a_disc_opens_again_whole() {
    let sandbox = Sandbox::with(&[]);
    sandbox.expect(0, "export demo:/cdi/disc.chd --as raw -o out");
    for name in ["anims.rtf", "tcanim.toc", "boltlib0.blt"] {
        let [original, copy] = ["demo:/cdi/disc.chd", "out"].map(|place| {
            let listed = sandbox.expect(0, &format!("ls -r {place}/{name} --json")).json_lines();
            listed.iter().map(|line| json!([line["type"], line["size"]])).collect::<Vec<_>>()
        });
        assert!(!copy.is_empty() && copy == original, "{name}");
    }
    assert!(sandbox.expect(0, "check out/tcanim.toc").text().contains("11 of 11"));
}

#[test]
fn ls_says_why_a_track_is_missing() {
    let track = |number, name| format!("FILE {name} BINARY\nTRACK {number} AUDIO\nINDEX 01 00:00:00\n");
    let sheet = track(1, "1.flac") + &track(2, "2.bin");
    let sandbox = Sandbox::with(&[("a.cue", sheet.as_bytes()), ("1.flac", b"fLaC"), ("2.bin", &[1; 2352])]);
    let outcome = sandbox.expect(0, "ls a.cue --json");
    assert_eq!(outcome.addresses(), ["a.cue/track-02"]);
    assert!(
        outcome.stderr.contains("1.flac") && outcome.stderr.contains("[cue.sound.compressed]"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn check_groups_the_repeats_of_a_problem_by_its_code() {
    let empty = sprite(0, 1, &[]);
    let files = ["a", "b", "c", "d", "e"].map(|name| (name, &empty[..]));
    let sandbox = Sandbox::with(&[&files[..], &[("f", &empty[..30])]].concat());
    let lines = |line| -> Vec<_> {
        let text = sandbox.expect(1, line).text();
        text.lines().filter(|it| it.ends_with("[tgr.canvas.empty]")).map(str::to_owned).collect()
    };
    assert_eq!(lines("check . --all").len(), 5);
    assert_eq!(lines("check .")[3..], ["error: 5 in all, in 5 nodes (--all prints them) [tgr.canvas.empty]"]);
    let report = sandbox.expect(1, "check . --json").json();
    let group = json!({ "code": "tgr.canvas.empty", "severity": "error", "count": 5, "nodes": 5 });
    assert!(report["codes"].as_array().unwrap().contains(&group), "{report}");
    assert_eq!(report["nodes"][0]["problems"][0]["code"], "tgr.canvas.empty");
}
