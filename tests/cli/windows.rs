//! What is different on Windows: the spellings of a path, wildcards, and cmd.

use std::os::windows::process::CommandExt;
use std::process::Command;

use crate::sandbox::{Sandbox, sample};

fn with_sprites() -> Sandbox {
    let sprite = sample("synthetic/terrain.tgr");
    Sandbox::with(&[("Art/a.tgr", &sprite), ("Art/b.tgr", &sprite), ("Art/c.txt", b"text")])
}

#[test]
fn every_spelling_of_a_path_gives_one_address() {
    let sandbox = with_sprites();
    let listed = |folder: &str| sandbox.run(&["ls", "--json", folder]).addresses().remove(0);
    for folder in ["Art", r"art\", "ART/"] {
        assert_eq!(listed(folder), "Art/a.tgr");
    }
    let whole = sandbox.path("Art").display().to_string();
    let (drive, rest) = whole.split_at(2);
    let expected = format!("{}/a.tgr", whole.replace('\\', "/"));
    let lower_case = format!("{}{}", drive.to_lowercase(), rest.replace("Art", "art"));
    for folder in [&whole, &lower_case, &format!(r"\\?\{whole}"), &format!("{drive}Art")] {
        assert_eq!(listed(folder), expected, "{folder}");
    }
}

#[test]
fn what_is_stored_has_addresses_that_open_on_every_system() {
    let sandbox = with_sprites();
    sandbox.expect(0, r"export art\A.TGR --as sheet -o out\sheets");
    assert_eq!(sandbox.json("out/sheets/manifest.json")["files"][0]["address"], "Art/a.tgr");
    sandbox.expect(
        0,
        r"edit demo:\pilotwings\island.z64 --value UVTX\0#COMM.wrap_s 1 --as edits -o a.edits.json",
    );
    assert_eq!(sandbox.json("a.edits.json")["edits"][0]["address"], "UVTX/0#COMM.wrap_s");
}

#[test]
fn wildcards_are_expanded_in_addresses_and_nowhere_else() {
    let sandbox = with_sprites();
    assert_eq!(sandbox.expect(0, r"check Art\*.tgr --json").json()["checked"], 2);
    assert_eq!(sandbox.expect(0, "ls Art --match ?.t?t --json").addresses(), ["Art/c.txt"]);
    assert!(sandbox.expect(2, "check Art/*.wav").stderr.contains("*.wav"));
}

#[test]
fn cmd_gets_the_output_and_waits_for_the_exit_status() {
    let sandbox = with_sprites();
    let program = std::path::absolute(env!("CARGO_BIN_EXE_assetscope")).unwrap();
    let run = |line: &str| {
        let mut cmd = Command::new("cmd");
        cmd.current_dir(sandbox.path("")).env("ASSETSCOPE_HOME", sandbox.path(".home"));
        cmd.raw_arg(format!("/c \"\"{}\" {line}\"", program.display())).output().unwrap().status.code()
    };
    assert_eq!(run(r"cat Art\a.tgr > copy"), Some(0));
    assert!(sandbox.read("copy") == sandbox.read("Art/a.tgr"));
    assert_eq!(run("show missing"), Some(2));
}
