//! The language's corners, and the fields that it makes.

use proptest::prelude::*;

use super::{codes, find, read};
use crate::bytes::{Role, Storage, Trail, Value};
use crate::internals::promises::inspect;
use crate::library::Coverage;
use crate::testing::seeded;

fn value(expression: &str) -> String {
    let text = serde_json::Value::from(expression);
    read(&format!("instances: {{v: {{value: {text}}}}}"), b"").decoded().field("v").summary()
}

#[test]
fn operators_follow_kaitai_and_not_c() {
    for (expression, expected) in [
        ("-5 / 3", "-2"),
        ("-5 % 3", "1"),
        ("5 % -3", "-1"),
        ("6 & 3 == 2", "true"),
        ("not 1 == 2 and true", "true"),
        ("0xFFFF_FFFF_FFFF_FFFF - 0b11", "0xFFFFFFFFFFFFFFFC"),
        ("-0x8000_0000_0000_0000", "-9223372036854775808"),
        ("(true ? 1 : 2.0) / 2", "0.5"),
        ("[0x66, 0x6f].to_s('ASCII')", "fo"),
        ("[0 + 1, 2]", "2 items"),
        ("1.to_s + f\"{2 * 3}!\"", "16!"),
        ("[0x80].to_s('ISO-8859-1') == \"\\u0080\"", "true"),
        ("[0xE1].to_s('cp437')", "ß"),
        ("1 / 0", "1 / 0 has no value"),
    ] {
        assert_eq!(value(expression), expected, "{expression}");
    }
}

#[test]
fn a_failed_parse_keeps_what_came_before_and_names_both_places() {
    let body = "seq:\n  - {id: items, type: item, repeat: eos}\ntypes:\n  item:\n    seq:\n      - {id: a, type: u1}\n      - {id: b, type: u2}";
    let document = read(body, &[1, 2, 0, 3, 4]).decoded();
    assert_eq!(
        (document.field("items[0].b").value, document.field("items[1].a").value),
        (2.into(), 3.into())
    );
    assert!(find(&document, "items[1].b").is_none());
    let [problem] = document.problems.as_slice() else { panic!("{:?}", document.problems) };
    assert_eq!(problem.placed(), "items[1].b at 0x4: layout.cut_short 2 1 8");
}

#[test]
fn offsets_count_in_the_node_and_process_makes_a_layer() {
    let body = "seq:
  - {id: skipped, size: 2}
  - {id: plain, size: 2, type: pair}
  - {id: hidden, size: 2, type: pair, process: 'xor([0xFF, 0x0F])'}
  - {size: 3, pad-right: 0}
types: {pair: {seq: [{id: a, type: u1}, {id: b, type: u1}]}}";
    let node = read(body, &[0, 0, 1, 2, 0xFC, 0x0B, 7, 0, 0]);
    let document = node.decoded();
    assert_eq!(document.field("plain.b").span.range(), 3..4);
    let hidden = document.field("hidden.b");
    assert_eq!((hidden.value, hidden.span.start, hidden.span.layer.name()), (4.into(), 1, "hidden"));
    let (path, _) = document.field_at(&Trail::new(node.bytes().unwrap().span(5, 1))).unwrap();
    assert_eq!(document.fields.path_text(&path), "hidden.b");
    let padded = document.field("_unnamed3");
    assert_eq!((padded.span.len, padded.content().read().unwrap()), (3, vec![7].into()));
    assert_eq!(Coverage::of(&node, &document), Coverage { decoded: 9, by_layouts: 9, ..Coverage::default() });
    inspect(&node);
}

#[test]
fn bytes_lead_to_an_instance_deep_in_an_array() {
    let body = "seq: [{id: entries, type: entry, repeat: expr, repeat-expr: 2}]
types:
  entry:
    seq: [{id: ofs, type: u1}]
    instances: {absent: {value: 1, if: false}, body: {pos: ofs, type: body}}
  body: {seq: [{id: x, type: u1}, {id: unknown_y, type: u1}]}";
    let node = read(body, &[5, 3, 0, 10, 11, 12, 13]);
    let document = node.decoded();
    let at = |offset| {
        document
            .fields
            .holding(&node.bytes().unwrap().span(offset, 1))
            .map(|it| document.fields.path_text(&it))
    };
    assert_eq!(
        [2, 4, 5].map(at),
        [None, Some("entries[1].body.unknown_y".into()), Some("entries[0].body.x".into())]
    );
    assert_eq!(document.field("entries[0].body.unknown_y").role, Role::Unknown);
    let coverage = Coverage::of(&node, &document);
    assert_eq!((coverage.decoded, coverage.unknown, coverage.unread), (4, 2, 1));
}

#[test]
fn a_root_parameter_is_an_option_that_starts_at_zero() {
    let node = read("params: [{id: skip, type: u1}]\nseq: [{size: skip}, {id: v, type: u1}]", &[7, 8, 9]);
    assert_eq!(node.decoded().field("v").value, 7.into());
    assert_eq!(node.decoded_with(&[("skip", "2")]).field("v").value, 9.into());
}

#[test]
fn an_array_of_one_size_is_not_read_until_it_is_looked_at() {
    let mut data = vec![b'a'; 2000];
    data[1999] = 0xFF;
    let node = read("seq: [{id: names, type: str, size: 2, repeat: eos}]", &data);
    assert_eq!((codes(&node), node.decoded().field("names").storage), (vec![], Storage::Array));
    assert_eq!(node.decoded().field("names[999]").value, Value::None);
    assert_eq!(node.decoded().field("names[998]").value, "aa".into());
}

#[test]
fn an_element_that_saw_its_array_grow_is_not_read_again() {
    let body = "seq: [{id: items, type: item(items.size), repeat: eos}]
types: {item: {params: [{id: before, type: u4}], seq: [{id: body, size: before + 1}]}}";
    assert_eq!(read(body, &[0; 6]).decoded().field("items[1].body").span.range(), 1..3);
}

proptest! {
    #![proptest_config(seeded(32))]

    /// Elements are forgotten and read again, which must not be seen from outside.
    #[test]
    fn elements_of_any_size_are_found_by_index_and_by_offset(bodies in prop::collection::vec(0..5_u8, 1..40)) {
        let data: Vec<u8> = bodies.iter().flat_map(|len| std::iter::repeat_n(*len, usize::from(*len) + 1)).collect();
        let layout = "seq: [{id: items, type: item, repeat: eos}]
types: {item: {seq: [{id: len, type: u1}, {id: body, type: u1, repeat: expr, repeat-expr: len}]}}";
        let (node, mut offset) = (read(layout, &data), 0);
        let document = node.decoded();
        for (index, len) in bodies.iter().enumerate() {
            prop_assert_eq!(document.field(&format!("items[{index}]")).span.range(), offset..offset + 1 + u64::from(*len));
            let found = document.fields.holding(&node.bytes().unwrap().span(offset, 1)).unwrap();
            prop_assert_eq!(document.fields.path_text(&found), format!("items[{index}].len"));
            offset += 1 + u64::from(*len);
        }
    }
}
