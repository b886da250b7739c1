//! Nothing of the user's is harmed: not their files, links and pipes, nor their terminal.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::process::Command;

use serde_json::json;
use zip::CompressionMethod::Stored;

use crate::build::zip_of;
use crate::sandbox::{Sandbox, UNIT, in_repository, sample};

const TILE: &str = "demo:/kohan/alpha_mask.tgr";

fn mode(sandbox: &Sandbox, name: &str) -> u32 {
    sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn render_keeps_off_every_file_that_it_reads_but_replaces_its_own_picture() {
    let [data, names] =
        ["DGC", "NGC"].map(|it| fs::read(in_repository(&format!("assets/demo/chum/COVE.{it}"))).unwrap());
    let sandbox = Sandbox::with(&[("COVE.DGC", &data), ("COVE.NGC", &names)]);
    symlink("COVE.NGC", sandbox.path("alias.png")).unwrap();
    let render = "render COVE.DGC/TEXTURES/CARDS/C4_RGB5A3.TGA -o";
    for target in ["COVE.NGC", "./COVE.DGC", "alias.png"] {
        assert!(sandbox.expect(1, &format!("{render} {target}")).stderr.contains("source"));
    }
    assert!(sandbox.read("COVE.DGC") == data && sandbox.read("COVE.NGC") == names);
    for _ in 0..2 {
        sandbox.expect(0, &format!("{render} card.png"));
    }
}

#[test]
fn a_neighbour_that_is_only_recognised_is_no_source() {
    let model = fs::read(in_repository("tests/samples/pilotwings64/loose/0042_UVTX.bin")).unwrap();
    let sandbox = Sandbox::with(&[("0042_UVTX.bin", &model)]);
    for _ in 0..2 {
        sandbox.expect(0, "render 0042_UVTX.bin -o texture.png");
        sandbox.expect(0, "export 0042_UVTX.bin -o . --force");
    }
}

#[test]
fn no_writer_replaces_a_pipe() {
    let sandbox = Sandbox::with(&[
        ("a.zip", &zip_of(Stored, &[("member", b"text")])),
        ("out/other", b""),
        ("two/other", b""),
    ]);
    let pipes = ["pipe", "out/member", "two/manifest.json"];
    assert!(Command::new("mkfifo").args(pipes.map(|name| sandbox.path(name))).status().unwrap().success());
    let lines = [
        &format!("render {UNIT} -o pipe"),
        "notes export pipe --force",
        "export a.zip --as raw -o out --force",
        "export a.zip -o two --force",
    ];
    for line in lines {
        assert!(sandbox.expect(1, line).stderr.contains("a pipe or a device"), "{line}");
    }
    assert!(pipes.iter().all(|name| sandbox.path(name).metadata().unwrap().file_type().is_fifo()));
}

#[test]
fn a_named_link_is_written_through_and_a_link_in_an_export_is_refused() {
    let zip = zip_of(Stored, &[("member", b"text")]);
    let sandbox = Sandbox::with(&[
        ("a.zip", &zip),
        ("real/old.png", b"old"),
        ("real/mine", b"mine"),
        ("out/other", b""),
    ]);
    fs::set_permissions(sandbox.path("real/old.png"), Permissions::from_mode(0o640)).unwrap();
    let links =
        [("old", "real/old.png"), ("new", "real/new.png"), ("loop", "loop"), ("out/member", "../real/mine")];
    links.iter().for_each(|(link, target)| symlink(target, sandbox.path(link)).unwrap());
    for (status, link) in [(0, "old"), (0, "new"), (1, "loop")] {
        sandbox.expect(status, &format!("render {UNIT} -o {link}"));
    }
    assert!(
        sandbox.rgba("real/old.png") == sandbox.rgba("real/new.png")
            && mode(&sandbox, "real/old.png") == 0o640
    );
    assert!(sandbox.expect(1, "export a.zip --as raw -o out --force").stderr.contains("a link"));
    assert!(
        sandbox.read("real/mine") == b"mine" && links.iter().all(|(link, _)| sandbox.path(link).is_symlink())
    );
}

#[test]
fn a_dash_is_standard_output() {
    let sandbox = Sandbox::with(&[]);
    sandbox.expect(0, &format!("render {UNIT} -o file.png"));
    assert!(sandbox.expect(0, &format!("render {UNIT} -o -")).stdout == sandbox.read("file.png"));
    assert!(
        sandbox.expect(0, &format!("export {TILE} --as raw -o -")).stdout
            == sample("synthetic/alpha_mask.tgr")
    );
    for several in [UNIT, "demo:/kohan"] {
        assert!(sandbox.expect(2, &format!("export {several} -o -")).stdout.is_empty());
    }
    sandbox.expect(0, &format!("notes add {UNIT} --name first"));
    assert_eq!(sandbox.expect(0, "notes export -").json()["notes"][0]["name"], "first");
    assert!(!sandbox.path("-").exists());
}

#[test]
fn an_exports_folder_is_never_its_own_source() {
    let sandbox = Sandbox::with(&[("mod/a.txt", b"text"), ("other/b.txt", b"text")]);
    for _ in 0..2 {
        sandbox.expect(0, "export mod -o mod/out --force");
        assert_eq!(sandbox.files("mod/out"), ["a.txt", "manifest.json"]);
    }
    symlink("other", sandbox.path("alias")).unwrap();
    for folder in ["other", "alias", "mod/../other"] {
        sandbox.expect(2, &format!("export other -o {folder} --force"));
    }
    assert!(sandbox.expect(1, "export mod other -o . --as json").stderr.contains("is a source"));
    assert_eq!(sandbox.files("other"), ["b.txt"]);
}

#[test]
fn saving_notes_keeps_the_link_the_mode_and_unknown_keys() {
    let note = json!({ "id": "a", "modified": 1, "author": "kept", "range": { "offset": 1, "size": 2, "colour": "red" },
        "asset": { "type": "TGR", "path": "unit.tgr", "region": [1] } });
    let file =
        json!({ "format": "assetscope-notes", "version": 1, "notes": [note], "team": { "name": "ours" } });
    let sandbox = Sandbox::with(&[("synced.json", file.to_string().as_bytes()), (".home/other", b"")]);
    fs::set_permissions(sandbox.path("synced.json"), Permissions::from_mode(0o600)).unwrap();
    symlink("../synced.json", sandbox.path(".home/notes.json")).unwrap();
    sandbox.expect(0, &format!("notes add {UNIT}"));
    for store in ["synced.json", ".home/notes.json"] {
        let refusal = sandbox.expect(2, &format!("notes export {store} {TILE} --force")).stderr;
        assert!(refusal.contains("where your notes are kept"), "{refusal}");
    }
    let saved = sandbox.json("synced.json");
    assert_eq!((&saved["notes"][0], &saved["team"]), (&note, &file["team"]));
    assert_eq!(saved["notes"].as_array().unwrap().len(), 2);
    assert!(sandbox.path(".home/notes.json").is_symlink() && mode(&sandbox, "synced.json") == 0o600);
}

#[test]
fn a_closed_pipe_keeps_the_status() {
    let sandbox = Sandbox::with(&[("quirks.tgr", &sample("synthetic/quirks.tgr"))]);
    let diff = format!("diff {UNIT} quirks.tgr");
    let lines = [
        "check quirks.tgr",
        "check quirks.tgr --json",
        "show quirks.tgr --all",
        "cat quirks.tgr",
        "query quirks.tgr width",
        &diff,
    ];
    for (line, status) in lines.map(|line| (line, 1)).into_iter().chain([("check demo:/kohan", 0)]) {
        let (_, closed) = std::io::pipe().unwrap();
        let output = sandbox.command().args(line.split(' ')).stdout(closed).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}");
    }
}

#[test]
fn no_command_prints_a_control_character() {
    const NASTY: &str = "a\x1B]0;TITLE\x07\u{9B}31m\x7F\r.txt";
    let note = json!({ "id": NASTY, "modified": 1, "name": NASTY, "comment": NASTY, "every_asset": true,
        "field": "header.width", "asset": { "type": "TGR", "path": NASTY } });
    let notes = json!({ "format": "assetscope-notes", "version": 1, "notes": [note] }).to_string();
    let [ours, theirs] = [NASTY, "b"].map(|name| zip_of(Stored, &[(name, NASTY.as_bytes())]));
    let sandbox =
        Sandbox::with(&[("a.zip", &ours), ("b.zip", &theirs), (".home/notes.json", notes.as_bytes())]);
    let (by_note, counted) = (format!("query {UNIT} header.*"), "query a.zip --count-by directory[*].name");
    let lines = [
        "query a.zip directory[*].name",
        counted,
        &by_note,
        "find a.zip --hex 61????????????????????????",
        "show a.zip --all",
        "diff a.zip b.zip",
        "ls -r a.zip",
        "notes list",
    ];
    for line in lines.into_iter().flat_map(|line| [line.to_owned(), format!("{line} --json")]) {
        let outcome = sandbox.run(&line.split(' ').collect::<Vec<_>>());
        let said = outcome.text() + &outcome.stderr;
        assert!(
            outcome.status < 2 && !said.contains(|it: char| it.is_control() && !"\n\t".contains(it)),
            "{line}: {said:?}"
        );
    }
    assert_eq!(sandbox.expect(0, "notes list --json").json()["name"], NASTY);
    assert!(sandbox.expect(0, &by_note).text().contains(r"a\u{1b}]0;TITLE"));
}

#[cfg(target_os = "linux")]
#[test]
fn paths_that_are_not_utf_8_have_addresses_of_their_own() {
    use std::os::unix::ffi::OsStrExt;
    let names = [&b"%E8"[..], b"\xE8", b"\xE9", b"%E8\xE9", b"\xE8%E9"].map(std::ffi::OsStr::from_bytes);
    let sandbox = Sandbox::with(&[]);
    let folder = std::path::Path::new(std::ffi::OsStr::from_bytes(b"caf\xE9"));
    fs::create_dir(sandbox.path("").join(folder)).unwrap();
    for name in names {
        fs::write(sandbox.path("").join(folder).join(name), name.as_bytes()).unwrap();
        assert_eq!(
            sandbox.command().arg("cat").arg(folder.join(name)).output().unwrap().stdout,
            name.as_bytes()
        );
    }
    let addresses = sandbox.expect(0, "ls ./caf%E9 --json").addresses();
    let mut contents: Vec<_> =
        addresses.iter().map(|it| sandbox.expect(0, &format!("cat {it}")).stdout).collect();
    contents.sort();
    contents.dedup();
    assert_eq!(contents.len(), names.len(), "{addresses:?}");
}
