use proptest::prelude::*;

use super::*;
use crate::bytes::Pieces;
use crate::bytes::cache::Cache;
use crate::codec::n64::Mio0;

fn read(layer: &Layer) -> Vec<u8> {
    layer.all().read().unwrap().to_vec()
}

/// Every other group of four bytes of a swapped slice.
fn view_of(file: &Layer) -> Layer {
    let mut pieces = Pieces::default();
    pieces.push_strided(&file.span(3, 90).to_layer("slice").all().reversed("swapped", 4).span(1, 4), 8, 10);
    pieces.into_layer("pieces")
}

/// A file with `abababab` in MIO0 at 2.
fn packed() -> Layer {
    let block = b"..MIO0\0\0\0\x08\0\0\0\x14\0\0\0\x16\xC0\0\0\0\x30\x01ab..";
    Layer::in_memory("file", &block[..], &Cache::default())
}

fn unpacked(file: &Layer) -> Layer {
    file.span(2, 24).to_layer("member").all().unpacked("MIO0", 8, Mio0)
}

proptest! {
    #![proptest_config(crate::testing::seeded(64))]

    #[test]
    fn what_is_written_through_views_reads_back_and_is_marked(
        writes in prop::collection::vec((0..30usize, prop::collection::vec(100..=255u8, 1..10)), 1..6),
    ) {
        let file = Layer::in_memory("file", (0..100).collect::<Vec<u8>>(), &Cache::default());
        let (before, mut patches) = (view_of(&file), Patches::default());
        let mut expected = read(&before);
        for (start, bytes) in writes {
            expected[start..][..bytes.len()].copy_from_slice(&bytes);
            patches.write(&before.span(start as u64, 0), bytes).unwrap();
        }
        let after = view_of(&file.under(&patches));
        prop_assert_eq!(read(&after), &expected[..]);
        let changed = (0..).zip(&expected).filter(|(_, byte)| **byte >= 100).map(|(at, _)| at..at + 1);
        prop_assert_eq!(after.edited(), changed.collect());
        prop_assert!(after == before && after.content_id() != before.content_id());
        prop_assert!(read(&before).iter().all(|byte| *byte < 100));
    }
}

#[test]
fn an_edit_of_decompressed_bytes_changes_only_those_and_the_content_of_what_stores_them() {
    let (file, mut patches) = (packed(), Patches::default());
    patches.write(&unpacked(&file).span(0, 0), &b"X"[..]).unwrap();
    let edited = file.under(&patches);
    assert_eq!((read(&unpacked(&edited)), read(&edited)), (b"Xbababab".to_vec(), read(&file)));
    let is_same = |start, len| {
        let [before, after] = [&file, &edited].map(|it| it.span(start, len).to_layer("part").content_id());
        before == after
    };
    assert!(is_same(0, 2) && is_same(26, 2) && !is_same(2, 24));
    let refusal = patches.write(&edited.span(24, 0), &b"Y"[..]).unwrap_err();
    assert!(refusal.to_string().contains("store MIO0"), "{refusal}");
}

#[test]
fn an_edit_of_compressed_bytes_is_decompressed_anew() {
    let (file, mut patches) = (packed(), Patches::default());
    assert_eq!(read(&unpacked(&file)), b"abababab");
    patches.write(&file.span(24, 0), &b"X"[..]).unwrap();
    assert_eq!(read(&unpacked(&file.under(&patches))), b"XbXbXbXb");
}

#[test]
fn a_replacement_has_its_own_length_and_ends_the_edits_inside() {
    let (file, mut patches) = (packed(), Patches::default());
    let member = |patches: &Patches| file.under(patches).span(2, 24).to_layer("member");
    patches.write(&unpacked(&file).span(0, 0), &b"X"[..]).unwrap();
    patches.replace(&member(&patches), &b"short"[..]).unwrap();
    patches.write(&member(&patches).span(0, 0), &b"S"[..]).unwrap();
    assert_eq!(read(&member(&patches)), b"Short");
    assert!(patches.is_pending(&member(&patches)) && !patches.is_pending(&unpacked(&file)));
}

#[test]
fn what_the_user_typed_is_not_mended() {
    let (file, mut patches) = (packed(), Patches::default());
    patches.write(&file.span(0, 0), &b"A"[..]).unwrap();
    [0, 1].into_iter().for_each(|at| patches.mend(&file.span(at, 0), &b"B"[..]).unwrap());
    assert_eq!(read(&file.under(&patches))[..2], *b"AB");
}

#[test]
fn of_a_replacement_only_what_is_new_is_marked() {
    let (file, mut patches) =
        (Layer::in_memory("file", &b"5:hello, world"[..], &Cache::default()), Patches::default());
    patches.write(&file.span(9, 0), &b"W"[..]).unwrap();
    patches.replace(&file.under(&patches), &b"7:hello!!, World"[..]).unwrap();
    assert_eq!(file.under(&patches).edited(), [0..1, 7..9, 11..12].into_iter().collect());
    assert!(!file.under(&patches).span(2, 5).is_edited() && file.under(&patches).span(2, 6).is_edited());
}
