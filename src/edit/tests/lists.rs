//! Edits as files: shared lists, and the journal.

use super::*;
use crate::testing::folder_of;

/// As version 1 wrote it. Every later release must read this.
const VERSION_1: &str = r#"{
  "format": "assetscope edits",
  "version": 1,
  "source": { "name": "unit.tgr", "size": 1, "crc32": "00000000" },
  "edits": [
    { "address": "~header.hotspot.x", "value": "-3", "old": "24", "on": true },
    { "address": "~0x26+2", "bytes": "0700", "old": "00 00", "options": { "player": "red" }, "on": true },
    { "address": "~frames[0]", "picture": "00", "old": "", "on": false },
    { "address": "", "replace": "00", "old": "", "on": false },
    { "address": "", "patch": "00", "old": "", "on": false }
  ]
}"#;

#[test]
fn version_1_is_read_and_a_later_version_is_refused() {
    let text = VERSION_1.replace('~', "#");
    let later = text.replace("\"version\": 1", "\"version\": 2");
    let folder = folder_of(&[("old", text.as_bytes()), ("later", later.as_bytes())]);
    let mut sprite = Session::of(UNIT);
    let read = |name| read_list(&folder.path().join(name), &sprite.source, &Progress::default());
    assert!(read("later").unwrap_err().to_string().contains("need a newer assetscope"));
    let Recalled { edits, has_source_changed, .. } = read("old").unwrap();
    sprite.edited = sprite.edited.with(edits, &Progress::default()).unwrap();
    assert!(has_source_changed && sprite.edited.edits().len() == 5);
    assert_eq!(typed(&sprite.node(""), "#header.hotspot"), "-3, 7");
}

#[test]
fn a_list_gives_the_same_edits_on_a_copy_of_its_source() {
    let mut rom = Session::of(ROM);
    rom.set(RING, "180");
    rom.write("UVTX/0#0x14@MIO0", &noise(9));
    let (list, folder) = (
        rom.try_save("mine.json", Output::Edits).unwrap(),
        folder_of(&[("other.z64", &content(&rom.source))]),
    );
    let mut other = Session::of(folder.path().join("other.z64"));
    let recalled = read_list(&list, &other.source, &Progress::default()).unwrap();
    other.edited = other.edited.with(recalled.edits, &Progress::default()).unwrap();
    assert!(!recalled.has_source_changed && content(&other.saved()) == content(&rom.saved()));
}

#[test]
fn the_journal_keeps_edits_when_their_source_changes_and_never_loses_a_file_that_it_cannot_read() {
    let (unit, progress) = (std::fs::read(in_repository(UNIT)).unwrap(), Progress::default());
    let folder = folder_of(&[("art/unit.tgr", &unit)]);
    let path = folder.path().join("art/unit.tgr");
    let mut sprite = Session::of(&path);
    sprite.set("#header.hotspot.x", "-3");
    let journal = Journal::new(sprite.folder.path().join("edits"));
    journal.keep(&sprite.node(""), sprite.edited.edits(), &progress).unwrap();
    let recall = |root: &Path| {
        let [only] = &journal.recall(&open(root), &progress).unwrap()[..] else { panic!() };
        assert_eq!(only.edits, *sprite.edited.edits());
        only.has_source_changed
    };
    assert!(!recall(&path) && !recall(folder.path()));
    std::fs::write(&path, [&unit[..], b"more"].concat()).unwrap();
    assert!(recall(&path));

    let files = || {
        sprite
            .folder
            .path()
            .join("edits")
            .read_dir()
            .unwrap()
            .map(|it| it.unwrap().path())
            .collect::<Vec<_>>()
    };
    std::fs::write(&files()[0], "of a later version").unwrap();
    assert!(journal.recall(&open(&path), &progress).is_err());
    journal.keep(&sprite.source, &Edits::default(), &progress).unwrap();
    assert_eq!(std::fs::read_to_string(&files()[0]).unwrap(), "of a later version");
    assert!(journal.recall(&open(&path), &progress).unwrap().is_empty());
}

#[test]
fn edits_apply_again_to_a_file_that_was_reloaded() {
    let folder = folder_of(&[("unit.tgr", &std::fs::read(in_repository(UNIT)).unwrap())]);
    let mut sprite = Session::of(folder.path().join("unit.tgr"));
    sprite.set("#header.hotspot.x", "-3");
    sprite.edited.library().forget(&folder.path().join("unit.tgr"));
    sprite.edited = sprite.edited.with(sprite.edited.edits().clone(), &Progress::default()).unwrap();
    assert_eq!(typed(&sprite.node(""), "#header.hotspot.x"), "-3");
}
