use std::fs;

use super::*;
use crate::testing::{folder_of, open};
use crate::workbench::toy::Toy;

fn note_on(node: &Node, target: &Target) -> Note {
    Note::new(node, &node.decoded(), target).unwrap()
}

fn addresses(note: &Note, root: &Node) -> Vec<String> {
    let mut found = Vec::new();
    let mut keep = |placed: Placed| {
        found.push(placed.address().to_string());
        Ok(())
    };
    Notes::from_iter([note.clone()])
        .below(std::slice::from_ref(root), &Progress::default(), &mut keep)
        .unwrap();
    found
}

fn noise(seed: u32) -> Vec<u8> {
    (0..1000_u32).flat_map(|index| crc32fast::hash(&(index * 7 + seed).to_le_bytes()).to_le_bytes()).collect()
}

#[test]
fn a_note_follows_a_file_that_was_moved_renamed_and_patched() {
    let mut patched = noise(1);
    patched.splice(100..104, *b"a longer patch");
    let folder = folder_of(&[("old/a.bin", &noise(1)), ("new/b.bin", &patched), ("new/a.bin", &noise(2))]);
    let original = open(folder.path().join("old/a.bin"));
    let note = note_on(&original, &Target::Bytes(original.bytes().unwrap().span(0x200, 4)));
    let found = addresses(&note, &open(folder.path().join("new")));
    assert!(matches!(&found[..], [only] if only.ends_with("b.bin#0x20A+4")), "{found:?}");
}

#[test]
fn a_note_stays_on_a_rewritten_member_and_off_its_neighbours() {
    let rings = |radius| Toy::new(&[(radius, 0), (7, 7)]);
    let pack = |middle| Toy::archive(&[("a", rings(1)), ("b", middle), ("c", rings(3))]);
    let note = note_on(&pack(rings(2)).at("b"), &Target::Field("rings[1].unknown".into()));
    assert_eq!(addresses(&note, &pack(rings(2))), ["pack/b#rings[1].unknown"]);
    assert_eq!(addresses(&note, &pack(Toy::new(&[(900, 901); 9]))), ["pack/b#rings[1].unknown"]);
    assert_eq!(addresses(&note, &pack(Toy::new(&[]))), ["pack/b"]);
    assert_eq!(addresses(&note, &rings(2).node()), ["toy#rings[1].unknown"]);
    assert!(addresses(&note, &Toy::archive(&[("b", Toy::new(&[(900, 901); 9]))])).is_empty());
}

#[test]
fn notes_on_a_cue_sheet_show_on_the_chd_of_that_disc() {
    const CUE: &[u8] = b"FILE \"rip.bin\" BINARY\n  TRACK 01 CDI/2352\n    INDEX 01 00:00:00\n";
    const SECTOR_BYTES: u64 = 2352;
    let chd = open("demo:/cdi/disc.chd");
    let text = chd.at("abstract.txt");
    let mut outwards = std::iter::successors(text.bytes(), |layer| Some(&layer.origins().first()?.layer));
    let track = outwards.find(|layer| layer.len() > 100 * SECTOR_BYTES && layer.len() % SECTOR_BYTES == 0);
    let folder = folder_of(&[("rip.cue", CUE), ("rip.bin", &track.unwrap().all().read().unwrap())]);
    let cue = open(folder.path().join("rip.cue"));

    let on_text = Target::Bytes(cue.at("abstract.txt").bytes().unwrap().span(4, 8));
    assert_eq!(addresses(&note_on(&cue, &Target::Asset), &chd), ["demo:/cdi/disc.chd"]);
    assert_eq!(
        addresses(&note_on(&cue.at("abstract.txt"), &on_text), &chd),
        ["demo:/cdi/disc.chd/abstract.txt#0x4+8"]
    );
}

fn any_note() -> Note {
    note_on(&Toy::new(&[]).node(), &Target::Asset)
}

#[test]
fn writers_at_the_same_time_lose_nothing() {
    let folder = folder_of(&[]);
    let write_five =
        || (0..5).for_each(|_| Store::in_folder(folder.path()).update(|it| it.put(any_note())).unwrap());
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(write_five))));
    assert_eq!(Store::in_folder(folder.path()).load().unwrap().all().len(), 20);
}

#[test]
fn a_damaged_or_newer_file_is_reported_and_kept() {
    let newer = r#"{"format": "assetscope-notes", "version": 2, "notes": {"shape": "other"}}"#;
    let wrong_note = r#"{"format": "assetscope-notes", "version": 1, "notes": [{}]}"#;
    for (text, complaint) in
        [("", "damaged"), ("{\"format\": ", "damaged"), (wrong_note, "damaged"), (newer, "newer")]
    {
        let folder = folder_of(&[("notes.json", text.as_bytes())]);
        let store = Store::in_folder(folder.path());
        let error = store.update(|notes| notes.put(any_note())).unwrap_err();
        assert!(error.to_string().contains(complaint), "{error}");
        assert!(Notes::default().write(&store.path()).is_err());
        assert_eq!(fs::read_to_string(store.path()).unwrap(), text);
    }
}

#[test]
fn importing_keeps_the_later_copy_of_each_note() {
    let (mut ours, note) = (Notes::default(), any_note());
    ours.put(note.clone());
    let (stale, mut theirs) = (ours.clone(), ours.clone());
    theirs.put(Note { comment: "edited".into(), scalar: Some(Scalar::U8), ..note });
    theirs.put(any_note());
    let folder = folder_of(&[]);
    theirs.write(&folder.path().join("shared.json")).unwrap();
    assert_eq!(ours.merge(Notes::read(&folder.path().join("shared.json")).unwrap()), 2);
    assert_eq!(ours.merge(stale), 0);
    assert_eq!(ours, theirs);
}
