//! Holds the source to the import table of docs/architecture.md.

#![cfg(test)]

mod imports;

use std::collections::{BTreeMap, BTreeSet};

use imports::{Module, modules};

/// A module may import those of later rows. Modules in one row may not import each other.
const ROWS: &[&[&str]] = &[
    &["main", "lib", "internals"],
    &["cli", "api"],
    &["ui"],
    &["export"],
    &["render", "workbench", "edit"],
    &["library"],
    &["formats"],
    &["formats/games", "formats/layouts"],
    &["formats/platforms", "formats/general"],
    &["formats/kit"],
    &["formats/context", "formats/entry", "formats/guess", "formats/registry"],
    &["codec"],
    &["asset"],
    &["bytes"],
    &["jobs"],
];

/// Outside crates, and the only modules that may use them.
const OWNERS: &[(&[&str], &[&str])] = &[
    (&["clap", "clap_complete", "indicatif", "mimalloc"], &["cli", "main"]),
    (
        &[
            "eframe",
            "egui",
            "egui_extras",
            "egui_plot",
            "egui_tiles",
            "epaint",
            "rfd",
            "maudio",
            "pulldown_cmark",
        ],
        &["ui"],
    ),
    (&["wgpu"], &["render", "ui"]),
    (&["saphyr_parser"], &["formats/layouts"]),
    (&["chd", "nod", "zip", "sevenz_rust2"], &["formats/platforms", "formats/general"]),
];

fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The row of a module, and its entry there. Each game is an entry of its own.
fn place(path: &str) -> (usize, String) {
    let entries =
        ROWS.iter().enumerate().flat_map(|(row, entries)| entries.iter().map(move |entry| (row, *entry)));
    let (row, entry) = entries
        .filter(|(_, entry)| is_within(path, entry))
        .max_by_key(|(_, entry)| entry.len())
        .unwrap_or_else(|| panic!("{path} is in no row of the table"));
    let depth = if entry == "formats/games" { 3 } else { entry.split('/').count() };
    (row, path.split('/').take(depth).collect::<Vec<_>>().join("/"))
}

fn crossings(modules: &BTreeMap<String, Module>) -> Vec<String> {
    let mut found = Vec::new();
    for (path, module) in modules {
        let (row, entry) = place(path);
        // A folder's own file holds what its children share.
        for target in
            module.imports.iter().filter(|target| !is_within(path, target) && !is_within(target, path))
        {
            let (target_row, target_entry) = place(target);
            if target_row <= row && target_entry != entry {
                found.push(format!("{path} imports {target}"));
            }
        }
        for (crates, _) in
            OWNERS.iter().filter(|(_, owners)| !owners.iter().any(|owner| is_within(path, owner)))
        {
            found.extend(
                crates
                    .iter()
                    .filter(|name| module.crates.contains(**name))
                    .map(|name| format!("{path} uses {name}")),
            );
        }
    }
    found
}

/// The files of `formats` that import themselves through others.
fn in_circles(modules: &BTreeMap<String, Module>) -> Vec<&str> {
    let next = |path: &str| -> Vec<&str> {
        modules[path].imports.iter().map(String::as_str).filter(|target| !is_within(path, target)).collect()
    };
    let returns = |start: &&str| {
        let (mut seen, mut pending) = (BTreeSet::new(), next(start));
        while let Some(path) = pending.pop() {
            if seen.insert(path) {
                pending.extend(next(path));
            }
        }
        seen.contains(start)
    };
    modules.keys().map(String::as_str).filter(|path| is_within(path, "formats")).filter(returns).collect()
}

#[test]
fn imports_point_down_the_table() {
    assert_eq!(crossings(&modules(&imports::sources())), [""; 0]);
}

#[test]
fn no_files_of_a_format_import_each_other_in_a_circle() {
    assert_eq!(in_circles(&modules(&imports::sources())), [""; 0]);
}

#[test]
fn crossings_and_circles_are_found_however_they_are_spelt() {
    let sources = [
        ("asset", "#[derive(clap::ValueEnum)] enum Kind {} #[cfg(test)] mod tests { use crate::ui; }"),
        ("ui", ""),
        ("bytes", "fn f() { println!(\"{}\", crate::ui::X); }"),
        ("formats/games/a/x", "use super::{y::Y, super::b};"),
        ("formats/games/a/y", "fn f() -> super::x::X {}"),
        ("formats/games/b", "use egui::Ui;"),
    ];
    let modules = modules(&sources.map(|(path, text)| (path.to_owned(), text.to_owned())).into());
    let expected = [
        "asset uses clap",
        "bytes imports ui",
        "formats/games/a/x imports formats/games/b",
        "formats/games/b uses egui",
    ];
    assert_eq!(crossings(&modules), expected);
    assert_eq!(in_circles(&modules), ["formats/games/a/x", "formats/games/a/y"]);
}
