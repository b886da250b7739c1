//! Random fields of every family are edited, saved and found again, with no other change.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::bytes::{Children, Field, FieldPath, Role, Storage};
use crate::workbench::diff::{self, Difference};

/// Saving may change fields with these in their names, and editing them would move others.
const BOOKKEEPING: [&str; 9] = ["size", "length", "offset", "start", "end", "checksum", "crc", "edc", "ecc"];

/// Goes down at random to a number.
fn pick(roots: Children, choices: &[Index]) -> Option<(FieldPath, Field)> {
    let (mut path, mut siblings) = (FieldPath::new(), roots);
    for choice in choices {
        let index = (siblings.len() > 0).then(|| choice.index(siblings.len()))?;
        let field = siblings.get(index).filter(|it| it.role != Role::Member)?;
        path.push(index as u32);
        if let Storage::Number(_) = field.storage {
            return Some((path, field));
        }
        siblings = field.children();
    }
    None
}

/// Each field that differs, by its address below the tops.
fn differences(left: &Node, right: &Node) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let mut collect = |change: diff::Change| {
        let Difference::Changed { right: node, comparison, .. } = change.difference else {
            panic!("{}", change.path)
        };
        for pair in &comparison.pairs {
            // What stores a member changes with it, and so does the padding around that.
            let field = pair.field.clone().unwrap_or_default();
            let is_storage = node.kind() == crate::Kind::Container
                || field.contains("mio0")
                || field.contains("user_data");
            let name = field.rsplit('.').next().unwrap_or_default();
            if !is_storage
                && !field.is_empty()
                && !BOOKKEEPING.iter().any(|word| name.split('_').any(|it| it == *word))
            {
                found.insert(format!("{}#{field}", path_in(right, &node)));
            }
        }
        Ok(())
    };
    diff::diff(left, right, &Progress::default(), &mut collect).unwrap();
    found
}

fn edit_and_find(path: &str, tries: Vec<(Index, [Index; 8])>) -> Result<(), TestCaseError> {
    let (mut session, mut meant) = (Session::of(path), BTreeSet::new());
    let mut nodes = session.source.descendants(&Progress::default()).unwrap();
    nodes
        .retain(|it| it.bytes().is_some() && !it.is_derived() && !it.is_branch() && it.type_name() != "UVRM");
    for (node, choices) in tries {
        let rest = path_in(&session.source, node.get(&nodes));
        let before = session.node(&rest).decoded();
        let Some((path, field)) = pick(before.fields.roots(), &choices) else { continue };
        let (name, address) =
            (before.fields.path_text(&path), format!("{rest}#{}", before.fields.path_text(&path)));
        let text = field.value.as_integer().map_or("12.5".to_owned(), |it| (it ^ 1).to_string());
        if meant.len() == 6
            || meant.contains(&address)
            || field.has_children()
            || BOOKKEEPING.iter().any(|it| name.contains(it))
        {
            continue;
        }
        let undo = session.edited.clone();
        session.set(&address, &text);
        // A count or a type changes how the rest is read, which is right, but is not what is looked for here.
        let own = differences(&undo.library().current(node.get(&nodes)).unwrap(), &session.node(&rest));
        if own.into_iter().eq([format!("#{name}")])
            && session.node(&rest).decoded().problems.len() == before.problems.len()
        {
            meant.insert(address);
        } else {
            session.edited = undo;
        }
    }
    prop_assert!(!meant.is_empty());
    let copy = open(session.try_save(&suggested_name(&session.source, Output::Copy), Output::Copy).unwrap());
    prop_assert_eq!(&differences(&session.source, &copy), &meant);
    for address in &meant {
        prop_assert_eq!(typed(&copy, address), typed(&session.node(""), address));
    }
    Ok(())
}

fn tries(count: usize) -> impl Strategy<Value = Vec<(Index, [Index; 8])>> {
    prop::collection::vec(any::<(Index, [Index; 8])>(), count)
}

proptest! {
    #![proptest_config(crate::testing::seeded(4))]

    #[test]
    fn in_pilotwings(tries in tries(60)) {
        edit_and_find("tests/samples/pilotwings64/moved.v64", tries)?;
    }

    #[test]
    fn in_kohan(tries in tries(60)) {
        edit_and_find("tests/samples/tgr/archive/sample_mod.tgx", tries)?;
    }

    #[test]
    fn in_chum(tries in tries(40)) {
        edit_and_find(LEVEL, tries)?;
    }

    #[test]
    fn on_a_cd_i_disc(tries in tries(400)) {
        edit_and_find(DISC, tries)?;
    }
}
