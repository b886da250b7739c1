//! Output, exit statuses and addresses.

use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{Sandbox, UNIT, sample};

#[test]
fn ls_gives_one_object_a_line_and_filters_without_case() {
    let sandbox = Sandbox::with(&[]);
    let lines =
        sandbox.expect(0, "ls demo:/kohan --json --kind SPRITE --type tgr --match UNIT.*").json_lines();
    assert_eq!(lines, [json!({ "address": UNIT, "kind": "sprite", "type": "TGR", "size": 45656 })]);
    assert!(sandbox.expect(0, "ls demo: --json").json_lines().iter().all(|line| line["size"].is_null()));
}

#[test]
fn listed_addresses_of_every_type_are_accepted() {
    let sandbox = Sandbox::with(&[]);
    let mut types = std::collections::HashSet::new();
    let lines = sandbox.expect(0, "ls -r demo: --json").json_lines();
    for line in lines.iter().filter(|line| types.insert(line["type"].to_string())) {
        let shown = sandbox.run(&["show", line["address"].as_str().unwrap(), "--json", "--depth", "1"]);
        assert_eq!((shown.status, &shown.json()["type"]), (0, &line["type"]), "{line}");
    }
    assert!(types.len() > 10);
}

#[test]
fn the_demo_is_undamaged_and_check_does_not_depend_on_the_threads() {
    let sandbox = Sandbox::with(&[]);
    let [one, four] = ["1", "4"].map(|jobs| sandbox.expect(0, &format!("check demo: --json --jobs {jobs}")));
    assert_eq!(one.json()["errors"], 0);
    assert!(one.json()["coverage"]["decoded"].as_u64().unwrap() > 100_000);
    assert!(one.stdout == four.stdout);
}

#[test]
fn show_and_cat_follow_fields_and_offsets() {
    let sandbox = Sandbox::with(&[]);
    let shown = sandbox.expect(0, &format!("show {UNIT}#header.hotspot --json")).json();
    let y = &shown["fields"][0]["children"][1];
    assert_eq!(
        json!([y["name"], y["value"], y["offset"], y["size"], y["children"]]),
        json!(["y", 40, 38, 2, []])
    );
    assert_eq!(sandbox.expect(0, &format!("cat {UNIT}#header.hotspot")).stdout, [24, 0, 40, 0]);
    assert_eq!(sandbox.expect(0, &format!("cat {UNIT}#0x8+4")).stdout, b"TGAR");
    assert_eq!(sandbox.expect(0, &format!("cat {UNIT}")).stdout, sample("synthetic/unit_16bit.tgr"));
    let inner = sandbox.expect(0, "show demo:/kohan/base.tgw#0x1024 --json").json();
    assert_eq!(inner["address"], "demo:/kohan/base.tgw/Art/Test/Opcodes.tgr");
    assert_eq!(inner["field"], "header.hotspot.x");
}

#[test]
fn trace_ends_on_disk_and_names_the_palette_entry() {
    let archive = sample("archive/sample_mod.tgx");
    let sandbox = Sandbox::with(&[("mod.tgx", &archive)]);
    let sprite = "mod.tgx/ART/OBJECTS/UNITS/SPEARMAN.TGR";
    let trace = sandbox.expect(0, &format!("trace {sprite} --pixel 24,14 --json")).json();
    let [inner, outer] = [0, 1].map(|layer| &trace["layers"][layer]);
    assert_eq!(outer["file"], "mod.tgx");
    assert_eq!(outer["ranges"][0][0], inner["ranges"][0][0].as_u64().unwrap() + 22528);
    let last = outer["ranges"].as_array().unwrap().last().unwrap();
    let index = archive[(last[0].as_u64().unwrap() + last[1].as_u64().unwrap() - 1) as usize];
    assert_eq!(trace["also"][0]["layers"][0]["ranges"], json!([[1164 + 2 + 2 * u64::from(index), 2]]));
}

#[test]
fn damage_is_status_1_and_keeps_what_was_read() {
    let sandbox = Sandbox::with(&[("quirks.tgr", &sample("synthetic/quirks.tgr"))]);
    assert!(sandbox.expect(1, "check quirks.tgr").text().contains("frames[7].rows[0] at 0x170"));
    assert!(sandbox.expect(1, "show quirks.tgr").text().contains("frame_count = 10"));
    sandbox.expect(1, "export quirks.tgr -o out");
    assert_eq!(sandbox.files("out/quirks").len(), 7);
    let manifest = sandbox.json("out/manifest.json");
    let codes: Vec<_> = manifest["failures"].as_array().unwrap().iter().map(|it| &it["code"]).collect();
    assert_eq!(codes, ["tgr.row.length", "tgr.frame.corners", "data.cut_short"]);
}

#[test]
fn wrong_usage_is_status_2_with_nothing_on_standard_output() {
    let sandbox = Sandbox::with(&[]);
    let lines = [
        "ls missing",
        "chekc",
        "ls demo:/missing",
        "ls demo: --kind nonsense",
        "ls demo: --match [",
        "cat demo:",
        "show UNIT#nonsense",
        "show UNIT#0xFFFFFF",
        "show UNIT --set player=99",
        "show UNIT --set palyer=1",
        "check UNIT --set player=99",
        "export UNIT -o out --set player=99",
        "export UNIT -o out --jobs 0",
        "trace UNIT",
        "trace UNIT --pixel 48,0",
        "trace UNIT --pixel 0,0 --frame 88",
        "trace UNIT --pixel 0,0 --offset 0",
        "trace UNIT --triangle 0",
        "render UNIT -o a.png --size 0x5",
        "render UNIT -o a.png --size 65535x65535",
        "render UNIT -o a.png --frame 88",
        "render demo: -o a.png",
    ];
    for line in lines {
        let outcome = sandbox.expect(2, &line.replace("UNIT", UNIT));
        assert!(outcome.stdout.is_empty() && !outcome.stderr.is_empty(), "{line}");
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = Sandbox::with(&[]);
    let mut command = sandbox.command();
    let mut child =
        command.args(["show", UNIT, "--all"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_name_with_a_hash_opens_with_and_without_a_field() {
    let sandbox = Sandbox::with(&[("take#2.bin", &sample("synthetic/unit_8bit.tgr"))]);
    assert_eq!(sandbox.expect(0, "show take#2.bin --json -d 1").json()["type"], "TGR");
    assert_eq!(sandbox.expect(0, "cat take#2.bin#header.width").stdout, [48, 0]);
}

#[test]
fn render_draws_exact_pixels_and_overlays() {
    let sandbox = Sandbox::with(&[]);
    sandbox.expect(0, &format!("export {UNIT} -o out"));
    sandbox.expect(0, &format!("render {UNIT} -o plain.png --frame 3"));
    assert!(sandbox.rgba("plain.png") == sandbox.rgba("out/unit/003.png"));
    sandbox.expect(0, &format!("render {UNIT} -o marked.png --overlays --size 480x480"));
    assert_eq!(sandbox.rgba("marked.png").get_pixel(245, 405).0, [230, 159, 0, 255]);
}

#[test]
fn the_program_describes_itself() {
    let sandbox = Sandbox::with(&[]);
    assert_eq!(
        sandbox.expect(0, "--version").text().trim(),
        concat!("assetscope ", env!("CARGO_PKG_VERSION"))
    );
    assert!(sandbox.expect(0, "completions bash").text().contains("--pixel"));
}
