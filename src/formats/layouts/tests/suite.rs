//! Kaitai's own conformance tests.

use std::path::{Path, PathBuf};

use super::real::{differences, expected};
use super::{find, load, number, pinned};
use crate::bytes::{Field, Severity, Value};
use crate::formats::layouts::{Layout, yaml};
use crate::library::Node;
use crate::testing::{in_shared, json, open};

/// These need a `process` that is a class in the host language.
const CUSTOM: [&str; 4] = [
    "process_custom",
    "process_custom_no_args",
    "process_repeat_usertype_dynarg_custom",
    "process_term_struct",
];

fn suite(path: &str) -> PathBuf {
    in_shared("samples/layouts/suite").join(path)
}

fn of_suite(path: &Path, draft: Option<&str>) -> Layout {
    load(path, draft, &[suite("formats/ks_path")])
}

fn parsed(case: &serde_json::Value) -> Node {
    let layout = of_suite(&suite(case["ksy"].as_str().unwrap()), None);
    pinned(&open(suite(case["bin"].as_str().unwrap())), layout)
}

/// A value in a form that is equal for equal values, however they were made.
fn plain(field: &Field) -> String {
    let list = |items: Vec<String>| format!("[{}]", items.join(", "));
    match &field.value {
        Value::Bytes(_) => list(field.content().read().unwrap().iter().map(u8::to_string).collect()),
        Value::None if field.element_count().is_some() => {
            list(field.children().iter().map(|it| plain(&it)).collect())
        }
        Value::None => format!("no value: {:?}", field.meaning),
        Value::Text(text) => format!("{text:?}"),
        Value::Hex(number) => number.to_string(),
        other => other.to_string(),
    }
}

/// Each side of an assertion becomes an instance, in an overlay.
#[test]
#[ignore = "reads ../shared"]
fn every_assertion_holds() {
    let (mut held, mut wrong) = (0, Vec::new());
    for entry in suite("spec/ks").read_dir().unwrap() {
        let spec =
            yaml::parse(&std::fs::read_to_string(entry.unwrap().path()).unwrap(), &"spec".into()).unwrap();
        let text = |node: &yaml::Node, key| node.get(key).and_then(|it| Some(it.text().ok()?.to_owned()));
        let (id, asserts) =
            (text(&spec, "id").unwrap(), spec.get("asserts").map_or(&[][..], |it| it.one_or_more()));
        if asserts.is_empty() || CUSTOM.contains(&id.as_str()) {
            continue;
        }
        let mut overlay = format!("-extends: {id}\ninstances:\n");
        for (index, assertion) in asserts.iter().enumerate() {
            for side in ["actual", "expected"] {
                let expression = text(assertion, side).filter(|it| it != "null").map(serde_json::Value::from);
                overlay.extend(expression.map(|it| format!("  {side}_{index}: {{value: {it}}}\n")));
            }
        }
        let layout = of_suite(&suite("formats/overlay.ksy"), Some(&overlay));
        if !layout.is_usable() {
            wrong.push(format!("{id}: {}", layout.faults[0]));
            continue;
        }
        let document = pinned(&open(suite("src").join(text(&spec, "data").unwrap())), layout).decoded();
        for (index, assertion) in asserts.iter().enumerate() {
            let [actual, expected] =
                ["actual", "expected"].map(|side| find(&document, &format!("{side}_{index}")));
            let holds = match (&actual, &expected) {
                _ if assertion.get("exception").is_some() => {
                    document.problems.iter().any(|it| Some(&it.place) == text(assertion, "actual").as_ref())
                }
                (None, None) => true,
                // Kaitai compares floats to six places, since the expected ones are written short.
                (Some(actual), Some(expected)) if let Some(number) = number(actual) => {
                    expected.value.as_f64().is_some_and(|it| (it - number).abs() <= 1e-6 * it.abs().max(1.0))
                }
                (Some(actual), Some(expected)) => {
                    plain(actual) == plain(expected) && !plain(actual).starts_with("no value")
                }
                _ => false,
            };
            held += usize::from(holds);
            wrong.extend(
                (!holds)
                    .then(|| format!("{id} {:?}: {actual:?}, not {expected:?}", text(assertion, "actual"))),
            );
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(held, 1406);
}

/// The same, as a user would ask: by address, with no overlay.
#[test]
#[ignore = "reads ../shared"]
fn asserted_fields_have_addresses() {
    let cases = json(&suite("cases.json"));
    let mut wrong = Vec::new();
    for group in cases.as_array().unwrap().chunk_by(|left, right| left["ksy"] == right["ksy"]) {
        let rename = |case: &serde_json::Value| {
            let mut case = case.clone();
            case["value"] = case["expected"].take();
            case
        };
        let found = differences(&parsed(&group[0]), &group.iter().map(rename).collect::<Vec<_>>(), 1e-6);
        wrong.extend(found.iter().map(|it| format!("{}: {it}", group[0]["ksy"])));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "reads ../shared"]
fn whole_parses_match_in_values_and_offsets() {
    let mut wrong = Vec::new();
    for dump in expected(&suite("dumps.json")).as_array().unwrap() {
        let node = parsed(dump);
        let found = differences(&node, dump["fields"].as_array().unwrap(), 0.0);
        wrong.extend(found.iter().map(|it| format!("{}: {it}", dump["ksy"])));
        crate::internals::promises::inspect(&node);
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "reads ../shared"]
fn parses_fail_and_succeed_where_they_must() {
    let cases = json(&suite("cases-other.json"));
    let has_failed =
        |case: &&serde_json::Value| parsed(case).decoded().worst_problem() == Some(Severity::Error);
    let names = |key: &str, is_wrong: &dyn Fn(&&serde_json::Value) -> bool| {
        cases[key]
            .as_array()
            .unwrap()
            .iter()
            .filter(is_wrong)
            .map(|it| it["ksy"].to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(names("must_fail", &|case| !has_failed(case)), [""; 0]);
    assert_eq!(names("must_parse", &has_failed), [""; 0]);
}

#[test]
#[ignore = "reads ../shared"]
fn invalid_layouts_are_refused_where_kaitai_finds_the_fault() {
    let cases = json(&suite("cases-other.json"));
    let mut wrong = Vec::new();
    for case in cases["invalid_ksy"].as_array().unwrap() {
        let path = suite(case["ksy"].as_str().unwrap());
        let layout = of_suite(&path, None);
        let lines = lines_of(&path, &case["problems"][0]);
        let is_placed = layout.faults.iter().any(|it| it.is_error() && lines.contains(&it.at.line));
        wrong.extend(
            (layout.is_usable() || !is_placed)
                .then(|| format!("{}: {lines:?} {:?}", case["ksy"], layout.faults)),
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(cases["invalid_ksy"].as_array().unwrap().len(), 143);
    for case in cases["warning_only_ksy"].as_array().unwrap() {
        assert!(of_suite(&suite(case["ksy"].as_str().unwrap()), None).is_usable(), "{case}");
    }
}

/// The lines of the field, instance or top-level key that a YAML path such as `/seq/0/size` lies in.
fn lines_of(file: &Path, problem: &serde_json::Value) -> std::ops::RangeInclusive<u32> {
    fn last_line(node: &yaml::Node) -> u32 {
        let entries = node.entries().unwrap_or_default().iter().map(|entry| &entry.node);
        entries.chain(node.list().unwrap_or_default()).map(last_line).max().unwrap_or(node.at.line)
    }
    let file = file.with_file_name(problem["file"].as_str().unwrap_or_default());
    let top = std::fs::read_to_string(file).ok().and_then(|text| yaml::parse(&text, &"case".into()).ok());
    let (Some(path), Some(top)) = (problem["path"].as_str(), top) else { return 1..=u32::MAX };
    let steps: Vec<&str> = path.split('/').skip(1).collect();
    let member = steps.iter().rposition(|it| ["seq", "instances", "params", "enums"].contains(it));
    let (mut node, mut first) = (&top, 1);
    for step in steps.iter().take(member.map_or(1, |at| at + 2)) {
        let element = step.parse().ok().and_then(|index: usize| node.list().ok()?.get(index));
        let found = element.map(|it| (it, it.at.line)).or(node.entry(step).map(|it| (&it.node, it.at.line)));
        (node, first) = found.unwrap_or((node, first));
    }
    first..=last_line(node)
}
