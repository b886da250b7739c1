//! Files that ask for more than any machine has. Where memory can be capped, the program gets 1 GiB.

use zip::CompressionMethod::{Deflated, Stored};

use crate::build::{
    CENTRAL, ISO_BLOCK, bolt, chum, iso, iso_record, patched, pilotwings, sprite, zip_of, zip_of_copies,
};
use crate::sandbox::{Sandbox, sample};

const EXPANSION: &str = "limit.file.expansion";
const MEMBERS: &str = "limit.file.members";
const PIXELS: &str = "limit.file.pixels";
const WALKS: [&str; 3] = ["check", "export -o out", "ls -r"];
const DECODES: [&str; 4] = ["check", "export -o out", "show", "render -o out.png"];
/// For a scene that keeps what is within the limit, which would take a while to draw or write.
const PARTLY_DRAWN: [&str; 3] = ["check", "export -o out --as csv", "show"];

fn capped(files: &[(&str, &[u8])]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    if cfg!(target_os = "linux") { sandbox.after_shell("ulimit -d 1048576") } else { sandbox }
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, commands: &[&str], address: &str, code: &str) {
    for command in commands {
        let outcome = sandbox.expect(1, &format!("{command} {address}"));
        let said = outcome.text() + &outcome.stderr;
        assert!(said.contains(&format!("[{code}]")), "{command} {address}: {said}");
    }
}

/// Makes the last member claim this size.
fn last_claiming(mut zip: Vec<u8>, size: u32) -> Vec<u8> {
    let entry = memchr::memmem::rfind(&zip, CENTRAL).unwrap();
    zip[entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
    zip
}

#[test]
fn none_of_a_flat_zip_bomb_is_inflated() {
    for (count, size) in [(1, 0xF000_0000_u32), (40, 100 << 20)] {
        let zip = patched(zip_of_copies(&[0; 9000], count), CENTRAL, 24, &size.to_le_bytes());
        let sandbox = capped(&[("a.zip", &zip)]);
        assert_refused(&sandbox, &WALKS, "a.zip", EXPANSION);
        assert_refused(&sandbox, &["show"], "a.zip", EXPANSION);
        assert_refused(&sandbox, &["cat", "show", "render -o out.png"], "a.zip/0", EXPANSION);
        assert_eq!(sandbox.files("out"), ["manifest.json"]);
    }
}

#[test]
fn the_neighbours_of_a_bomb_still_open() {
    let zip = last_claiming(zip_of(Deflated, &[("text", b"kept"), ("bomb", &[0; 9000])]), 0xF000_0000);
    assert_eq!(capped(&[("a.zip", &zip)]).expect(0, "cat a.zip/text").stdout, b"kept");
}

#[test]
fn zips_inside_a_zip_share_its_budget() {
    let inner = zip_of_copies(&vec![0; 1 << 20], 200);
    let sandbox = capped(&[("outer.zip", &zip_of_copies(&inner, 2))]);
    sandbox.expect(0, "ls -r outer.zip/1");
    assert_refused(&sandbox, &["ls -r"], "outer.zip", EXPANSION);
}

#[test]
fn nested_zips_of_many_members_are_refused() {
    let inner = zip_of_copies(b"", 14_000);
    let sandbox = capped(&[("a.zip", &zip_of_copies(&zip_of_copies(&inner, 2), 2))]);
    assert_refused(&sandbox, &["check --type zip", "export --as png -o out", "ls -r"], "a.zip", MEMBERS);
}

#[test]
fn the_largest_archive_fits_in_memory_and_larger_ones_are_refused() {
    let most = zip_of_copies(b"", 250_000);
    let four = zip_of(Stored, &["a", "b", "c", "d"].map(|name| (name, &most[..])));
    let sandbox =
        capped(&[("most.zip", &most), ("four.zip", &four), ("more.zip", &zip_of_copies(b"", 250_001))]);
    assert_eq!(sandbox.expect(0, "ls most.zip").text().lines().count(), 250_000);
    assert_refused(&sandbox, &["ls"], "more.zip", "limit.members");
    assert_refused(&sandbox, &["check --type zip --jobs 4"], "four.zip", MEMBERS);
}

#[test]
fn endless_nesting_is_refused() {
    let zip = (0..30).fold(Vec::new(), |inner, _| zip_of(Stored, &[("a.zip", &inner)]));
    assert_refused(&capped(&[("a.zip", &zip)]), &WALKS, "a.zip", "limit.nesting");
}

#[test]
fn members_that_share_bytes_do_not_multiply() {
    let mut archive = sample("archive/sample_mod.tgx");
    let whole = [0, archive.len() as u32].map(u32::to_le_bytes).concat();
    let positions = u32::from_le_bytes(archive[0x4C..0x50].try_into().unwrap()) as usize;
    archive[positions..][..7 * 8].copy_from_slice(&whole.repeat(7));
    let zip = patched(zip_of(Stored, &[("a", b"same"), ("b", b"same")]), CENTRAL, 42, &[0; 4]);
    let image = iso(&[&iso_record(b"SELF.ISO", 0, 19 * ISO_BLOCK, false).repeat(7)]);
    let sandbox = capped(&[("a.tgx", &archive), ("a.zip", &zip), ("a.iso", &image)]);
    let outcomes = [
        ("a.tgx", 7, 1, "[tgx.member.overlap]"),
        ("a.zip", 1, 1, "[zip.member.overlap]"),
        ("a.iso", 7, 0, "[cd.file.over_label]"),
    ];
    for (name, members, status, code) in outcomes {
        let listed = sandbox.expect(0, &format!("ls -r {name} --json --kind data,text"));
        assert_eq!(listed.addresses().len(), members, "{name}");
        assert!(sandbox.expect(status, &format!("check {name}")).text().contains(code), "{name}");
    }
}

#[test]
fn files_of_a_disc_may_share_sectors_only_within_the_budget() {
    let mut records = iso_record(b"SAME", 58, 1 << 20, false).repeat(50);
    records.resize(ISO_BLOCK, 0);
    let sandbox = capped(&[("a.iso", &iso(&[&records.repeat(40), &vec![1; 1 << 20]]))]);
    assert_refused(&sandbox, &[&WALKS[..], &["show"]].concat(), "a.iso", EXPANSION);
}

#[test]
fn images_that_list_one_image_many_times_are_refused() {
    let around =
        |inner: Vec<u8>, _| iso(&[&iso_record(b"IN.ISO", 19, inner.len(), false).repeat(40), &inner]);
    let sandbox = capped(&[("a.iso", &(0..10).fold(b"text".to_vec(), around))]);
    assert_refused(&sandbox, &["ls -r"], "a.iso", MEMBERS);
}

#[test]
fn a_huge_mio0_block_is_refused() {
    let sandbox = capped(&[("model", &pilotwings::packed_zeros(u32::MAX, 100))]);
    assert_refused(&sandbox, &DECODES, "model", "limit.unpacked_bytes");
    assert_refused(&sandbox, &["export -o out --as raw"], "model", "limit.unpacked_bytes");
}

#[test]
fn mio0_blocks_share_the_budget_of_the_zip_around_them() {
    let model = pilotwings::packed_zeros(1 + 18 * 300_000, 300_000);
    let zip = zip_of(Deflated, &[("model", &model), ("filler", &[0; 9000])]);
    // The filler leaves the model's own bytes, and 1 MiB where its block needs five.
    let filled = last_claiming(zip.clone(), ((255 << 20) + 256 * zip.len() - model.len()) as u32);
    let sandbox = capped(&[("roomy.zip", &zip), ("full.zip", &filled)]);
    // All zeros is no valid model, which `cat` would say. A raw export only copies the bytes.
    assert_eq!(sandbox.expect(0, "export roomy.zip/model --as raw -o -").stdout.len(), 20 + 1 + 18 * 300_000);
    sandbox.expect(0, "ls -r full.zip");
    assert_refused(&sandbox, &DECODES, "full.zip/model", EXPANSION);
}

#[test]
fn a_sprite_of_65535_by_65535_is_refused() {
    let huge = patched(sample("synthetic/unit_8bit.tgr"), b"HEDR", 0x14, &[0xFF; 4]);
    assert_refused(&capped(&[("huge.tgr", &huge)]), &DECODES, "huge.tgr", "limit.picture_pixels");
}

#[test]
fn frames_that_share_their_rows_or_are_empty_do_not_multiply() {
    let (huge, narrow) = (
        sprite(5792, 15_000, &[3, 0, 0].repeat(5792)),
        sprite(60, 900, &[&[103, 0, 0][..], &[0; 100]].concat().repeat(60)),
    );
    let sandbox =
        capped(&[("huge.tgr", &huge), ("empty.tgr", &sprite(5792, 100, &[])), ("rows.tgr", &narrow)]);
    assert_refused(&sandbox, &DECODES, "huge.tgr", PIXELS);
    assert_refused(&sandbox, &DECODES, "empty.tgr", PIXELS);
    assert_refused(&sandbox, &DECODES, "rows.tgr", "limit.tgr.row_bytes");
}

#[test]
fn lists_that_show_one_large_picture_share_the_librarys_budget() {
    let picture = bolt::picture(4000, 8000, &[0x81, 0].repeat(8000));
    let library = bolt::library(&[[vec![picture], vec![bolt::sprite_list(); 255]].concat()]);
    // A query decodes every member but draws none, which an unoptimised build would be slow at.
    let said = capped(&[("a.blt", &library)]).expect(1, "query a.blt @name").stderr;
    assert_eq!(said.matches(PIXELS).count(), 255 - 4, "{said}");
}

#[test]
fn large_pictures_are_exported_one_at_a_time() {
    let empty = sprite(4000, 1, &[]);
    let sandbox = capped(&[("a.zip", &zip_of_copies(&empty, 16))]);
    sandbox.expect(0, "export a.zip -o out --jobs 16");
    assert_eq!(sandbox.files("out").len(), 16 + 1);
}

#[test]
fn a_query_for_everything_names_its_limit() {
    let said = capped(&[]).expect(1, "query demo: **.*").stderr;
    assert!(said.contains("[limit.query.table_cells]") && said.contains("name fewer fields"), "{said}");
}

#[test]
fn terrain_that_multiplies_its_models_is_refused() {
    for (triangles, limit) in [(1, "limit.scene_objects"), (60_000, "limit.scene_triangles")] {
        let sandbox = capped(&[
            ("0_UVTR", &pilotwings::terrain(100)),
            ("1_UVCT", &pilotwings::contour(1000)),
            ("2_UVMD", &pilotwings::model(triangles)),
        ]);
        assert_refused(&sandbox, &DECODES, "0_UVTR/0", limit);
    }
}

#[test]
fn nodes_that_multiply_their_models_are_refused() {
    for (squares, limit) in [(1, "limit.scene_objects"), (5000, "limit.scene_triangles")] {
        let nodes = (0..70).map(|index| chum::node(&format!("N{index}"), "L"));
        let records: Vec<_> = nodes.chain([chum::mesh("M", squares), chum::model("L", "M", 4000)]).collect();
        assert_refused(&capped(&[("A.DGC", &chum::archive(&records))]), &PARTLY_DRAWN, "A.DGC/level", limit);
    }
}

#[test]
fn an_earlier_error_does_not_hide_a_limit() {
    let nodes = (0..70).map(|index| chum::node(&format!("N{index}"), "L"));
    let models = [chum::mesh("M", 1), chum::model("L", "M", 4000), chum::model("LOOP", "LOOP", 1)];
    let records: Vec<_> = [chum::node("FIRST", "LOOP")].into_iter().chain(nodes).chain(models).collect();
    let said =
        capped(&[("A.DGC", &chum::archive(&records))]).expect(1, "export -o out --as csv A.DGC/level").stderr;
    assert!(said.contains("[chum.model.cycle]") && said.contains("[limit.scene_objects]"), "{said}");
}

#[test]
fn models_inside_models_are_refused() {
    for (width, height, limit) in [(100, 12, "limit.chum.model_pieces"), (1, 500, "limit.chum.model_depth")] {
        let floors = (0..height).map(|it| chum::model(&format!("L{}", it + 1), &format!("L{it}"), width));
        let records: Vec<_> =
            floors.chain([chum::mesh("L0", 1), chum::node("N", &format!("L{height}"))]).collect();
        assert_refused(&capped(&[("A.DGC", &chum::archive(&records))]), &PARTLY_DRAWN, "A.DGC/level", limit);
    }
}

#[cfg(unix)]
#[test]
fn links_that_go_round_are_not_followed() {
    let sandbox = capped(&[("top/a/file", b"text"), ("top/b/file", b"text")]);
    for (link, target) in [("top/own", "."), ("top/a/to-b", "../b"), ("top/b/to-a", "../a")] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    assert_eq!(sandbox.expect(0, "ls -r top --json --kind text").addresses().len(), 4);
    assert_eq!(sandbox.expect(0, "check top").text().matches("leads back").count(), 3);
    sandbox.expect(0, "export top -o out");
    assert_eq!(sandbox.files("out").len(), 4 + 1);
}

#[cfg(unix)]
#[test]
fn links_that_double_at_every_step_are_refused() {
    let sandbox = capped(&[]);
    for step in 0..30 {
        std::fs::create_dir(sandbox.path(&step.to_string())).unwrap();
        for name in ["a", "b"] {
            std::os::unix::fs::symlink(format!("../{}", step + 1), sandbox.path(&format!("{step}/{name}")))
                .unwrap();
        }
    }
    assert_refused(&sandbox, &WALKS, "0", "limit.disk.links");
}
