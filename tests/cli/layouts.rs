//! `--layout` and `layout`.

use serde_json::json;

use crate::sandbox::Sandbox;

const PACK: &[u8] = b"meta: {id: pack, endian: le, encoding: ASCII}
seq:
  - {id: magic, contents: PK9}
  - {id: scale, type: f4}
  - {id: tiles, type: tile, repeat: eos}
instances:
  tag: {value: '[tiles[0].width.to_i, 0xFF].as<bytes>'}
  nothing: {value: 1, if: false}
-files: {for: {t: tiles}, name: t.name, data: t}
types:
  tile:
    seq:
      - {id: name, type: strz}
      - {id: width, type: u1, enum: widths}
      - {id: pixels, size: 4, process: xor(0xFF)}
    -picture: {data: pixels, format: grey8, width: width.to_i}
enums: {widths: {2: narrow}}";

fn sandbox() -> Sandbox {
    let data =
        [b"PK9".as_slice(), &0.1_f32.to_le_bytes(), b"a\0\x02\xFF\xFE\xFD\xFCb\0\x04\0\0\0\0"].concat();
    Sandbox::with(&[
        ("pack.ksy", PACK),
        ("x.bin", &data),
        ("bad.ksy", b"meta: {id: bad}\nseq: [{id: a, type: u2}]"),
    ])
}

#[test]
fn every_command_reads_through_a_layout() {
    let sandbox = sandbox();
    let run = |status, line: &str| sandbox.expect(status, &format!("{line} --layout pack.ksy"));
    let field = |path: &str| run(0, &format!("show x.bin#{path} --json")).json()["fields"][0].clone();
    assert_eq!(field("scale")["value"], json!(f64::from(0.1_f32)));
    assert_eq!((&field("tiles[0].width")["meaning"], &field("tag")["size"]), (&json!("narrow"), &json!(0)));
    run(2, "show x.bin#nothing");
    assert_eq!(run(0, "ls x.bin --json").addresses(), ["x.bin/a", "x.bin/b"]);
    assert_eq!(
        (run(0, "cat x.bin#tag").stdout, run(0, "cat x.bin/a#pixels").stdout),
        (vec![2, 255], vec![0, 1, 2, 3])
    );
    assert!(run(0, "trace x.bin/a --pixel 1,1").text().contains("0xD"));
    assert_eq!(run(0, "check x.bin --json").json()["coverage"]["by_layouts"], 21);
    assert!(run(0, "query x.bin tiles[*].width --where tiles[*].width=narrow").text().contains("tiles[0]"));
    assert!(run(0, "find x.bin --hex 0203").text().contains("pixels"));
    run(0, "export x.bin/a -o out");
    assert_eq!(sandbox.rgba("out/a.png").get_pixel(1, 1).0, [3, 3, 3, 255]);
}

#[test]
fn a_layout_field_is_edited_through_its_process_and_the_copy_differs_by_that_field() {
    let sandbox = sandbox();
    sandbox.expect(0, "edit x.bin --value #tiles[1].width narrow --bytes #0x1@tiles[0].pixels 10 -o y.bin --layout pack.ksy");
    assert_eq!(sandbox.read("y.bin")[10..17], *b"\xFF\xEF\xFD\xFCb\0\x02");
    assert!(sandbox.run(&["diff", "x.bin", "y.bin", "--layout", "pack.ksy"]).text().contains("width"));
}

#[test]
fn faults_have_a_line_and_a_column() {
    let sandbox = sandbox();
    assert_eq!(sandbox.expect(0, "layout check pack.ksy").text(), "");
    assert!(sandbox.expect(1, "layout check pack.ksy bad.ksy").text().starts_with("bad.ksy:2:21: "));
    assert!(sandbox.expect(2, "ls x.bin --layout bad.ksy").stderr.contains("bad.ksy:2:21: "));
    assert!(sandbox.expect(1, "layout check absent.ksy").text().starts_with("absent.ksy:1:1: "));
}

#[test]
fn a_flattened_overlay_in_the_data_folder_is_always_on() {
    let sandbox = sandbox();
    std::fs::write(sandbox.path("mine.yaml"), "-extends: pack\nmeta: {file-extension: bin}").unwrap();
    std::fs::create_dir_all(sandbox.path(".home/layouts")).unwrap();
    std::fs::write(
        sandbox.path(".home/layouts/mine.ksy"),
        sandbox.expect(0, "layout flatten mine.yaml").stdout,
    )
    .unwrap();
    assert!(sandbox.expect(0, "layout list").text().contains("mine.ksy"));
    assert_eq!(sandbox.expect(0, "ls x.bin --json").addresses(), ["x.bin/a", "x.bin/b"]);
}
