//! Edits on their way to and from the disk.

use std::fs;
use std::path::PathBuf;

use egui::{Key, Modifiers};
use tempfile::TempDir;

use super::Window;
use crate::edit::Output;
use crate::library::address_of_path;
use crate::testing::{folder_of, in_repository};
use crate::ui::Action;
use crate::ui::command::Command;

/// A sprite on disk, whose hotspot has been moved to x = 3.
struct Modder {
    window: Window,
    folder: TempDir,
    original: Vec<u8>,
}

impl Modder {
    fn new() -> Self {
        let original = fs::read(in_repository("assets/demo/kohan/unit.tgr")).unwrap();
        let folder = folder_of(&[("unit.tgr", &original)]);
        let address = format!("{}#header.hotspot.x", folder.path().join("unit.tgr").display());
        let mut window = Window::start(&folder.path().join("home"), &[address], false);
        window.edit("3");
        Self { window, folder, original }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Of everything in the folder, hidden drafts included.
    fn names(&self) -> std::collections::BTreeSet<std::ffi::OsString> {
        self.folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect()
    }

    fn run(&mut self, command: Command, name: &str) {
        self.window.act(Action::Run(command));
        self.window.choose_file(&self.path(name));
    }

    fn restart(self) -> Self {
        drop(self.window);
        Self { window: Window::start(&self.folder.path().join("home"), &[], false), ..self }
    }
}

#[test]
fn a_copy_a_patch_and_a_list_are_saved_and_open_again() {
    let mut it = Modder::new();
    for (output, name) in [(Output::Copy, "copy.tgr"), (Output::Bps, "fix.bps"), (Output::Edits, "fix.json")]
    {
        it.run(Command::Save(output), name);
        assert!(
            it.window.notices().contains(&format!("Saved {}", it.path(name).display())),
            "{}",
            it.window.notices()
        );
    }
    let mut expected = it.original.clone();
    expected[0x24] = 3;
    assert!(
        fs::read(it.path("copy.tgr")).unwrap() == expected
            && fs::read(it.path("unit.tgr")).unwrap() == it.original
    );

    for (command, name) in [(Command::OpenEdits, "fix.json"), (Command::LayPatch, "fix.bps")] {
        it.window.key(Modifiers::COMMAND, Key::Z);
        assert_eq!(it.window.edit_count(), 0);
        it.run(command, name);
        assert_eq!(it.window.value("header.hotspot.x"), 3.into());
    }
    assert!(
        it.window.shows(&format!("header.hotspot.x, {}, 3", it.original[0x24])),
        "Compare shows the patch by field"
    );
}

#[test]
fn what_cannot_be_done_says_why_writes_nothing_and_loses_no_edit() {
    let mut it = Modder::new();
    it.run(Command::Save(Output::Copy), "unit.tgr");
    it.window.click("Replace");
    assert!(
        it.window.notices().contains("is a source") && fs::read(it.path("unit.tgr")).unwrap() == it.original
    );

    it.run(Command::Save(Output::Bps), "fix.bps");
    it.window.act(Action::Go("demo:/kohan/terrain.tgr".into()));
    it.run(Command::LayPatch, "fix.bps");
    assert!(it.window.notices().contains("Nothing was changed"), "{}", it.window.notices());
    assert!(!it.window.shows("Address of A"), "there is nothing to compare");

    image::RgbaImage::new(3, 5).save(it.path("small.png")).unwrap();
    it.run(Command::ImportPicture, "small.png");
    assert!(
        it.window.notices().contains("the picture is 3 × 5, but must be 32 × 32"),
        "{}",
        it.window.notices()
    );
    assert_eq!(it.window.edit_count(), 1);
}

#[test]
fn a_member_with_no_room_is_not_saved_and_stays_an_edit() {
    let mut it = Modder::new();
    let disc = it.path("dvd.cso");
    fs::copy(in_repository("tests/samples/discs/dvd.cso"), &disc).unwrap();
    let nodes = crate::testing::open(&disc).descendants(&Default::default()).unwrap();
    let member = nodes.iter().rfind(|node| node.is_file()).unwrap();
    let longer = member.size().unwrap().next_multiple_of(2048) + 5;
    fs::write(it.path("long.bin"), vec![0; longer as usize]).unwrap();
    it.window.act(Action::Go(member.address().clone()));
    it.run(Command::Replace, "long.bin");
    let before = it.names();
    it.run(Command::Save(Output::Copy), "copy.iso");
    let notices = it.window.notices();
    assert!(notices.contains("Nothing was saved") && notices.contains("no room"), "{notices}");
    assert!(notices.contains(member.name()) && notices.contains("5 bytes more"), "{notices}");
    let viewed = &it.window.app().session.view.as_ref().unwrap().node;
    assert_eq!((it.names(), it.window.edit_count(), viewed.size()), (before, 2, Some(longer)));
}

#[test]
fn a_picture_with_too_many_colours_is_refused_and_earlier_edits_stay() {
    let mut it = Modder::new();
    let nodes = crate::testing::open("demo:/chum/COVE.DGC").descendants(&Default::default()).unwrap();
    let bitmap = nodes.iter().find(|node| node.name() == "C4_RGB5A3.TGA").unwrap();
    let size = bitmap.decoded().asset.raster().unwrap().canvas;
    let colour = |x: u32, y: u32| image::Rgba([(x % 5 * 60) as u8, (y % 4 * 80) as u8, 0, 255]);
    image::RgbaImage::from_fn(size.x, size.y, colour).save(it.path("gaudy.png")).unwrap();
    it.window.act(Action::Go(bitmap.address().clone()));
    it.run(Command::ImportPicture, "gaudy.png");
    let notices = it.window.notices();
    assert!(
        notices.contains("Nothing was changed") && notices.contains("need 20, and holds 16"),
        "{notices}"
    );
    assert!(it.window.edit_count() == 1 && !it.window.shows("COVE.DGC is edited"));
}

#[test]
fn a_save_that_the_disk_refuses_leaves_nothing_and_can_be_tried_again() {
    let mut it = Modder::new();
    let (before, too_long) = (it.names(), format!("{}.tgr", "x".repeat(300)));
    it.run(Command::Save(Output::Copy), &too_long);
    let notices = it.window.notices();
    assert!(notices.contains("Nothing was saved") && notices.contains(&too_long), "{notices}");
    assert_eq!((it.names(), it.window.edit_count()), (before, 1));
    it.run(Command::Save(Output::Copy), "copy.tgr");
    assert_eq!(fs::read(it.path("copy.tgr")).unwrap()[0x24], 3);
}

#[test]
fn unsaved_edits_survive_a_restart_and_a_change_of_their_source() {
    let mut it = Modder::new();
    assert_eq!(
        it.path("home/edits").read_dir().unwrap().count(),
        1,
        "they are on disk before the window ends"
    );
    it = it.restart();
    assert!(
        it.window.value("header.hotspot.x") == 3.into() && it.window.notices().contains("1 unsaved edit")
    );
    it.window.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(it.window.edit_count(), 1);

    let mut changed = it.original.clone();
    changed[0x26] = 9;
    fs::write(it.path("unit.tgr"), changed).unwrap();
    it.window.wait_until(|window| window.notices().contains("They are kept"));
    it.window.settle();
    assert_eq!(
        ["x", "y"].map(|axis| it.window.value(&format!("header.hotspot.{axis}"))),
        [3.into(), 9.into()]
    );
    it = it.restart();
    assert!(
        it.window.notices().contains("has changed since") && it.window.value("header.hotspot.x") == 3.into()
    );

    it.window.click("List 1 edit");
    it.window.click("Discard the edits of unit.tgr");
    assert_eq!(it.restart().window.edit_count(), 0);
}

#[test]
fn a_journal_that_cannot_be_written_is_reported_and_the_edits_stay() {
    let home = folder_of(&[("edits", b"a file where the folder should be")]);
    let mut window = Window::start(home.path(), &[format!("{}#header.hotspot.x", super::UNIT)], false);
    window.edit("3");
    assert!(
        window.notices().contains("cannot be kept on disk") && window.value("header.hotspot.x") == 3.into()
    );
}

#[test]
fn a_member_is_replaced_with_a_file_and_export_sees_it() {
    let mut it = Modder::new();
    fs::write(it.path("new.txt"), "Other words\n").unwrap();
    it.window.act(Action::Go("demo:/kohan/base.tgw/ReadMe.txt".into()));
    it.run(Command::Replace, "new.txt");
    assert!(it.window.paints("Other words") && it.window.shows("base.tgw is edited"));
    it.window.harness.state_mut().preferences.export_folder = Some(it.path("out"));
    it.window.key(Modifiers::COMMAND, Key::E);
    it.window.click("Export");
    let manifest = crate::testing::json(&it.path("out/manifest.json"));
    let written = it.path("out").join(manifest["files"][0]["path"].as_str().unwrap());
    assert_eq!(fs::read_to_string(written).unwrap(), "Other words\n");
}

#[test]
fn a_folder_is_packed_with_its_edits() {
    let mut it = Modder::new();
    let folder = folder_of(&[("mod/Art/unit.tgr", &it.original)]);
    it.window.act(Action::Open(vec![folder.path().join("mod")]));
    it.window
        .act(Action::Go(format!("{}/mod/Art/unit.tgr#header.hotspot.y", folder.path().display()).into()));
    it.window.edit("7");
    it.window.choose_from_menu_of("mod", "Pack as a TGX…");
    it.window.choose_file(&it.path("mod.tgx"));
    let packed = crate::testing::open(it.path("mod.tgx/Art/unit.tgr").to_str().unwrap());
    assert_eq!(packed.decoded().field("header.hotspot.y").value, 7.into());
}

#[test]
fn editing_a_file_that_is_not_open_keeps_its_earlier_edits() {
    let mut it = Modder::new();
    let file = address_of_path(&it.path("unit.tgr"));
    it.window.act(Action::Close(file.as_str().into()));
    it = it.restart();
    assert_eq!(it.window.edit_count(), 0);
    let edit = crate::edit::Edit::value(format!("{file}#header.hotspot.y").into(), "4");
    it.window.act(Action::Edit(crate::ui::editing::Request::add(|_| Ok(edit))));
    assert_eq!(it.window.edit_count(), 2);
}
