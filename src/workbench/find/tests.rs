use super::*;
use crate::testing::{folder_of, open};
use crate::workbench::toy::Toy;

fn hits(root: &Node, needle: Result<Needle>) -> Vec<String> {
    let mut found = Vec::new();
    let mut keep = |hit: Hit| {
        found.push(format!("{} {} {}", hit.address(), hit.spelling, hit.field.unwrap_or_default()));
        Ok(())
    };
    let roots = std::slice::from_ref(root);
    find(roots, &Filter::default(), &needle.unwrap(), &Progress::default(), &mut keep).unwrap();
    found
}

fn pack() -> Node {
    Toy::archive(&[("a", Toy::new(&[(0x1234, 0x0707)])), ("b", Toy::new(&[(0x0707, 0x3412)]))])
}

#[test]
fn numbers_are_found_once_in_both_orders_with_their_fields() {
    let found = hits(&pack(), Needle::int("0x1234", None));
    assert_eq!(found, ["pack/a#0x8+2 u16be rings[0].radius", "pack/b#0xA+2 u16le rings[0].unknown"]);
    assert_eq!(hits(&pack(), Needle::int("-21846", Some(2))).len(), 2);
}

#[test]
fn floats_are_found_within_the_tolerance() {
    let near = |text| hits(&pack().at("a"), Needle::float(text, DEFAULT_TOLERANCE, None));
    assert_eq!(near("1.5009"), ["pack/a#0x2+4 f32be header.unknown_0x02"]);
    assert!(near("1.502").is_empty());
}

#[test]
fn wildcards_and_case_and_member_edges() {
    assert_eq!(hits(&pack(), Needle::hex("?? 3? 07")), ["pack/a#0x8+3 bytes rings[0]"]);
    assert_eq!(hits(&pack(), Needle::text("TAIL", true)).len(), 2);
    assert!(hits(&pack(), Needle::text("TAIL", false)).is_empty());
    assert_eq!(hits(&pack(), Needle::hex("6C0001")), ["pack#0x13+3 bytes [0]"]);
}

#[test]
fn a_match_across_chunks_is_found_once() {
    let edge = (1_u64 << 20).next_multiple_of(CHUNK_BYTES) as usize;
    let mut bytes = vec![1; edge + 64];
    bytes[edge - 2..][..4].copy_from_slice(&[0, 0, 0x12, 0x34]);
    let folder = folder_of(&[("big", &bytes)]);
    let found = hits(&open(folder.path().join("big")), Needle::int("4660", None));
    assert!(matches!(&found[..], [only] if only.ends_with("#0xFFFFE+4 u32be ")), "{found:?}");
}

#[test]
fn wrong_needles_are_refused() {
    let needles = [Needle::hex("4"), Needle::hex("??"), Needle::hex("zz"), Needle::int("256", Some(1))];
    let more = [Needle::text("", false), Needle::float("nan", 0.0, None), Needle::float("1", -1.0, None)];
    assert!(needles.iter().chain(&more).all(Result::is_err));
}

#[test]
fn text_is_found_in_the_games_own_coding() {
    let strings = open(crate::testing::in_repository("assets/demo/pilotwings/island.z64")).at("ADAT/0");
    let line = strings.decoded().field("DATA~3.text").value.to_string();
    let found = hits(&strings, Needle::text(&line.replace('\n', " ").to_uppercase(), true));
    assert!(found.iter().any(|hit| hit.ends_with("decoded DATA~3.text")), "{line}: {found:?}");
    assert!(hits(&strings, Needle::text("in no line", true)).is_empty());
}
