//! Layouts that would never end, or would take all the memory there is.

use proptest::prelude::*;

use super::{codes, in_memory, layout, read, with};
use crate::bytes::Children;
use crate::formats::layouts::Standing;
use crate::formats::layouts::sources::SHIPPED;
use crate::internals::{exercise_layout, fuzz_expression, fuzz_layout_text};
use crate::jobs::Progress;
use crate::testing::seeded;

#[test]
fn endless_reading_is_refused_by_name() {
    let doubling: String = (1..40).map(|it| format!("  t{it}: {{value: t{0} + t{0}}}\n", it - 1)).collect();
    for (body, code) in [
        ("seq: [{id: a, size: 0, repeat: eos}]", "limit.layout.empty_elements"),
        ("seq: [{id: a, size: 0, repeat: until, repeat-until: false}]", "limit.layout.empty_elements"),
        ("seq: [{id: a, type: test}]", "limit.layout.depth"),
        ("seq: [{id: a, type: test, repeat: eos}]", "limit.layout.depth"),
        (
            "seq: [{id: a, type: t, repeat: expr, repeat-expr: 60000}]\ntypes: {t: {seq: [{id: b, size: 0, repeat: expr, repeat-expr: 60000}]}}",
            "limit.layout.steps",
        ),
        (&format!("instances:\n  t0: {{value: '\"ab\"'}}\n{doubling}"), "limit.layout.made"),
        ("seq: [{id: a, type: u4, repeat: expr, repeat-expr: 0xFFFF_FFFF_FFFF}]", "layout.cut_short"),
        ("seq: [{id: a, size-eos: true, process: 'lzss(0xFFFF_FFFF, 12, 4)'}]", "limit.unpacked_bytes"),
        (
            "seq: [{id: a, size-eos: true}]\n-picture: {data: a, format: grey8, width: 60000, height: 60000}",
            "limit.picture_pixels",
        ),
    ] {
        assert_eq!(codes(&read(body, &[1; 8])).first(), Some(&code), "{body}");
    }
}

#[test]
fn text_that_swells_is_refused_by_name() {
    let aliases: String = (1..30).map(|it| format!("-a{it}: &a{it} [*a{0}, *a{0}]\n", it - 1)).collect();
    let chain: String = (0..5000).map(|it| format!("  v{it}: {{value: v{}}}\n", it + 1)).collect();
    for (body, limit) in [
        (format!("-a0: &a0 x\n{aliases}"), "with its aliases written out"),
        (format!("-a: {}{}", "[".repeat(100), "]".repeat(100)), "levels of YAML"),
        (format!("instances: {{v: {{value: '{}1'}}}}", "(".repeat(5000)), "levels in one expression"),
        (format!("instances: {{v: {{value: 1{}}}}}", " + 1".repeat(5000)), "levels in one expression"),
        (format!("instances:\n{chain}  v5000: {{value: 1}}"), "types and expressions inside each other"),
    ] {
        let faults = layout(&body).faults;
        assert!(faults[0].message.ends_with(limit), "{}", faults[0]);
    }
}

#[test]
fn files_that_are_computed_count_towards_their_files_limits() {
    let swarm = layout(
        "-match: {name: '*'}\n-files: {for: {a: '[1, 2, 3, 4, 5, 6]', b: '[1, 2, 3, 4, 5, 6]'}, data: '[1]'}",
    );
    let node = with(&in_memory(&[("data", b"\0")]).at("data"), Standing::Given, swarm);
    let mut refusals = Vec::new();
    _ = node.walk(&Progress::default(), &mut |_, failure| {
        failure.map_or(Ok(()), |it| Err(refusals.push_mut(it).clone()))
    });
    assert_eq!(refusals[0].code(), "limit.nesting");
}

#[test]
fn work_that_was_cancelled_leaves_no_failure_behind() {
    let body = "seq: [{id: a, type: part}]\n-files: {name: '\"p\"', data: a}\ntypes: {part: {instances: {v: {pos: 0, type: u1}}}}";
    let part = read(body, &[7]).at("p");
    let progress = Progress::default();
    progress.cancel();
    let (settings, place) = (Default::default(), part.place());
    let mut cx = crate::formats::Context::new(&*place, &settings, &progress);
    _ = part.identity().content.decode(&mut crate::bytes::Reader::silent(part.bytes().unwrap()), &mut cx);
    assert_eq!((codes(&part), part.decoded().field("v").value), (vec![], 7.into()));
}

fn count(fields: &Children) -> usize {
    fields.iter().map(|field| 1 + count(&field.children())).sum()
}

#[test]
fn a_walk_does_not_follow_a_circle() {
    let node = read(
        "seq: [{id: next, type: u1}]\ninstances: {there: {pos: next, type: test}, top: {value: _root}}",
        &[1, 0],
    );
    assert_eq!((count(&node.decoded().fields.roots()), codes(&node)), (6, vec![]));
}

#[test]
fn a_walk_through_instances_that_double_at_each_level_ends() {
    let body = "instances: {tree: {pos: 0, type: branch(1)}}
types:
  branch:
    params: [{id: n, type: u8}]
    seq: [{id: rest, size: 4000}]
    instances: {left: {pos: 0, type: branch(n * 2)}, right: {pos: 0, type: branch(n * 2 + 1)}}";
    let node = read(body, &[0; 4000]);
    assert_eq!(codes(&node).last(), Some(&"limit.layout.walk"));
    assert!((1000..10_000).contains(&count(&node.decoded().fields.roots())));
}

const WORDS: [&str; 32] = [
    "i", "f", "s", "b", "e", "a", "a[0]", ".x", ".y", ".to_i", ".to_s", ".size", ".min", ".last", "_io",
    ".pos", "_root", ".as<p>", ".as<u1>", "(", ")", "[", "]", "-", "/", "<<", "%", "+", "==", "true ? ", ":",
    "64",
];

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn any_expression_is_refused_or_evaluated(words in prop::collection::vec(prop::sample::select(&WORDS[..]), 1..6)) {
        fuzz_expression(words.join(" ").as_bytes());
    }

    #[test]
    fn a_shipped_layout_survives_damage_to_itself_and_to_its_file(
        which in 0..4_usize,
        cut in any::<prop::sample::Index>(),
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..3),
        seed in any::<u64>(),
    ) {
        let (name, mut data) = super::shipped::samples().swap_remove(which);
        let text = SHIPPED.get_file(format!("{name}.ksy")).unwrap().contents_utf8().unwrap();
        let at = cut.index(text.len());
        fuzz_layout_text(&[&text.as_bytes()[..at], &text.as_bytes()[at + 1..]].concat());
        damage.iter().for_each(|(at, byte)| *at.get_mut(&mut data) = *byte);
        exercise_layout(text, &data, seed);
    }
}
