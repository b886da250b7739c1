//! Every sample, cut short and damaged, through everything that a user can do with it.

use std::path::PathBuf;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use super::{exercise, exercise_scan};
use crate::testing::{in_repository, open, seeded};

const CASES_PER_FILE: u32 = 12;
/// Most of what decides how a file is read lies near its start.
const HEADER_BYTES: usize = 256;

fn files_in(folders: &[&str]) -> Vec<PathBuf> {
    let nodes = folders
        .iter()
        .flat_map(|folder| open(in_repository(folder)).descendants(&Default::default()).unwrap());
    let paths = nodes.filter_map(|node| node.path().filter(|path| path.is_file()).map(PathBuf::from));
    let paths: Vec<_> = paths.filter(|path| path.extension().is_none_or(|it| it != "json")).collect();
    assert!(!paths.is_empty());
    paths
}

fn survives_damage(folders: &[&str]) {
    for path in files_in(folders) {
        let (name, original) = (path.file_name().unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
        with_damage(name, &original, CASES_PER_FILE, |bytes, seed| exercise(&[(name, bytes)], seed));
    }
}

fn with_damage(name: &str, original: &[u8], cases: u32, run: impl Fn(&[u8], u64)) {
    let values = prop_oneof![Just(0), Just(0x7F), Just(0x80), Just(0xFF), any::<u8>()];
    // Many changes would leave nothing of a small file to recognise.
    let most_changes = (original.len() / 32).clamp(4, 48);
    let changes = prop::collection::vec((any::<Index>(), any::<bool>(), values), 0..most_changes);
    let damage = (changes, prop::option::weighted(0.3, any::<Index>()), any::<u64>());
    let outcome = TestRunner::new(seeded(cases)).run(&damage, |(changes, cut, seed)| {
        let (mut bytes, len) = (original.to_vec(), original.len());
        for (number, (place, is_early, value)) in changes.into_iter().enumerate() {
            bytes[place.index(if is_early && number < 3 { len.min(HEADER_BYTES) } else { len })] = value;
        }
        bytes.truncate(cut.map_or(len, |cut| cut.index(len)));
        run(&bytes, seed);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{name}: {failure}"));
}

#[test]
fn general() {
    for (name, original) in crate::formats::samples() {
        with_damage(name, &original, 8 * CASES_PER_FILE, |bytes, seed| {
            exercise(&[(name, bytes)], seed);
            exercise_scan(bytes, seed);
        });
    }
}

#[test]
fn kohan() {
    survives_damage(&["assets/demo/kohan", "tests/samples/tgr/archive"]);
}

#[test]
fn pilotwings() {
    survives_damage(&["assets/demo/pilotwings"]);
}

#[test]
fn chum() {
    survives_damage(&["assets/demo/chum", "tests/samples/chum"]);
}

#[test]
fn cdi() {
    survives_damage(&["assets/demo/cdi"]);
}
