//! Folders and archives inside each other, sound and unsound.

use zip::CompressionMethod::{Deflated, Stored};

use crate::sandbox::{Sandbox, sample, zip_of};

const CENTRAL: &[u8] = b"PK\x01\x02";

/// Overwrites bytes at `offset` from every place where `mark` starts.
fn patched(mut bytes: Vec<u8>, mark: &[u8], offset: usize, patch: &[u8]) -> Vec<u8> {
    for start in memchr::memmem::find_iter(&bytes.clone(), mark) {
        bytes[start + offset..][..patch.len()].copy_from_slice(patch);
    }
    bytes
}

#[test]
fn archives_nest_and_traces_say_where_they_stop_being_exact() {
    let inner = zip_of(Stored, &[("mods/mod.tgx", &sample("archive/sample_mod.tgx"))]);
    let sandbox = Sandbox::with(&[("outer.zip", &zip_of(Deflated, &[("inner.zip", &inner)]))]);
    let sprite = "outer.zip/inner.zip/mods/mod.tgx/ART/OBJECTS/UNITS/SPEARMAN.TGR";
    assert_eq!(sandbox.expect(0, &format!("cat {sprite}")).stdout, sample("synthetic/unit_8bit.tgr"));
    let trace = sandbox.expect(0, &format!("trace {sprite} --offset 0x24 --json")).json();
    let layers = trace["layers"].as_array().unwrap();
    assert_eq!(layers.iter().map(|it| it["exact"] == true).collect::<Vec<_>>(), [true, true, true, false]);
    assert_eq!(inner[layers[2]["ranges"][0][0].as_u64().unwrap() as usize], 24);
    assert_eq!(layers[3]["file"], "outer.zip");
    let report = sandbox.expect(0, "check outer.zip --type zip --json").json();
    assert_eq!((&report["coverage"]["unread"], &report["warnings"]), (&0.into(), &0.into()));
}

#[test]
fn streamed_and_zip64_archives_open() {
    use std::io::Write;
    let mut zip = zip::ZipWriter::new_stream(Vec::new());
    for (name, is_large) in [("small", false), ("large", true)] {
        zip.start_file(name, zip::write::SimpleFileOptions::default().large_file(is_large)).unwrap();
        zip.write_all(name.as_bytes()).unwrap();
    }
    let sandbox = Sandbox::with(&[("a.zip", &zip.finish().unwrap().into_inner())]);
    for name in ["small", "large"] {
        assert_eq!(sandbox.expect(0, &format!("cat a.zip/{name}")).text(), name);
    }
}

#[test]
fn a_member_too_large_for_memory_is_read_by_position() {
    let mut large = vec![0; 17 << 20];
    large.extend(b"end");
    let sandbox = Sandbox::with(&[("a.zip", &zip_of(Deflated, &[("large", &large)]))]);
    assert_eq!(sandbox.expect(0, "cat a.zip/large#0x1100000+3").stdout, b"end");
}

#[test]
fn namesakes_get_addresses_of_their_own() {
    let zip = patched(zip_of(Stored, &[("name1", b"first"), ("name2", b"second")]), b"name2", 4, b"1");
    let sandbox = Sandbox::with(&[("a.zip", &zip)]);
    let addresses = sandbox.expect(0, "ls a.zip --json").addresses();
    let contents: Vec<_> =
        addresses.iter().map(|it| sandbox.expect(0, &format!("cat {it}")).text()).collect();
    assert_eq!(contents, ["first", "second"]);
}

#[test]
fn a_cut_zip_keeps_the_members_before_the_cut() {
    let zip = zip_of(Deflated, &[("first", b"kept"), ("second", &sample("synthetic/unit_8bit.tgr"))]);
    let sandbox = Sandbox::with(&[("cut.zip", &zip[..zip.len() / 2]), ("stub.zip", &zip[..10])]);
    assert_eq!(sandbox.expect(0, "cat cut.zip/first").stdout, b"kept");
    assert!(sandbox.expect(1, "check cut.zip").text().contains("cut short"));
    sandbox.expect(1, "export cut.zip -o out --as raw");
    assert!(sandbox.expect(1, "ls stub.zip").stderr.contains("cut short"));
}

#[test]
fn a_wrong_checksum_or_size_is_an_error() {
    let data = vec![1; 9000];
    for (method, offset) in [(Stored, 16), (Deflated, 16), (Deflated, 24)] {
        let zip = patched(zip_of(method, &[("member", &data)]), CENTRAL, offset, &[0x55]);
        Sandbox::with(&[("a.zip", &zip)]).expect(1, "check a.zip");
    }
}

#[test]
fn other_methods_and_encryption_are_named() {
    for (offset, patch, words) in [(10, 14, "LZMA"), (8, 1, "encrypted")] {
        let zip = patched(zip_of(Deflated, &[("member", b"text")]), CENTRAL, offset, &[patch]);
        let sandbox = Sandbox::with(&[("a.zip", &zip)]);
        assert!(sandbox.expect(1, "cat a.zip/member").stderr.contains(words));
        assert!(sandbox.expect(0, "check a.zip").text().contains(words));
    }
}

#[test]
fn a_bomb_is_refused_by_name_before_anything_is_written() {
    let zip = patched(zip_of(Deflated, &[("bomb", &[0; 9000])]), CENTRAL, 24, &[0, 0, 0, 0xF0]);
    let sandbox = Sandbox::with(&[("a.zip", &zip)]);
    assert!(sandbox.expect(1, "check a.zip").text().contains("limit"));
    assert!(sandbox.expect(1, "export a.zip -o out").stderr.contains("bytes decompressed from this file"));
    assert_eq!(sandbox.files("out"), ["manifest.json"]);
}

#[test]
fn endless_nesting_is_refused() {
    let zip = (0..30).fold(Vec::new(), |inner, _| zip_of(Stored, &[("a.zip", &inner)]));
    assert!(
        Sandbox::with(&[("a.zip", &zip)]).expect(1, "check a.zip").text().contains("layers inside layers")
    );
}

#[test]
fn members_that_share_bytes_do_not_multiply() {
    let mut archive = sample("archive/sample_mod.tgx");
    let whole = [0, archive.len() as u32].map(u32::to_le_bytes).concat();
    let positions = u32::from_le_bytes(archive[0x4C..0x50].try_into().unwrap()) as usize;
    archive[positions..][..7 * 8].copy_from_slice(&whole.repeat(7));
    let zip = patched(zip_of(Stored, &[("a", b"same"), ("b", b"same")]), CENTRAL, 42, &[0; 4]);
    let sandbox = Sandbox::with(&[("a.tgx", &archive), ("a.zip", &zip)]);
    assert_eq!(sandbox.expect(0, "ls -r a.tgx --json --kind data").addresses().len(), 7);
    for name in ["a.tgx", "a.zip"] {
        assert!(sandbox.expect(1, &format!("check {name}")).text().contains("overlaps"));
    }
}

#[test]
fn a_sprite_of_65535_by_65535_is_refused() {
    let sprite = patched(sample("synthetic/unit_8bit.tgr"), b"HEDR", 0x14, &[0xFF; 4]);
    let sandbox = Sandbox::with(&[("huge.tgr", &sprite)]);
    for line in ["export huge.tgr -o out", "render huge.tgr -o huge.png"] {
        assert!(sandbox.expect(1, line).stderr.contains("pixels in one picture"));
    }
}

#[cfg(unix)]
#[test]
fn a_link_back_to_its_own_folder_is_not_followed() {
    let sandbox = Sandbox::with(&[("top/file", b"text")]);
    std::os::unix::fs::symlink(".", sandbox.path("top/loop")).unwrap();
    assert_eq!(sandbox.expect(0, "ls -r top --json").addresses().len(), 2);
    assert!(sandbox.expect(0, "check top").text().contains("leads back"));
}
