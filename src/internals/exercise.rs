//! Everything that a user can do with a file, for fuzzing and for mutation tests.

use super::promises::{
    Elements, assert_not_internal, assert_same_at_every_detail, assert_typed, assert_usable,
};
use crate::asset::{Control, Settings};
use crate::bytes::{Bytes, Children, ErrorKind, FieldPath, FieldTree, Trail};
use crate::export::{self, Format};
use crate::jobs::Progress;
use crate::library::{Detail, Document, Library, Node};
use crate::workbench::scan;
use crate::workbench::scan::{Depth, Hit};

/// Opens `files` as one folder, then lists, decodes, traces and exports some of what they hold.
///
/// `seed` chooses which nodes, fields, elements and options. Every fault is a panic.
pub fn exercise(files: &[(&str, &[u8])], seed: u64) {
    let files = files.iter().map(|(name, bytes)| (*name, Bytes::copy_from_slice(bytes)));
    exercise_below(&Library::in_memory(Detail::Fields, files), seed);
}

pub(super) fn exercise_below(top: &Node, seed: u64) {
    let mut dice = Dice(seed);
    for _ in 0..NODES_VISITED {
        let mut node = top.clone();
        while let Some(child) =
            dice.choose(&unless_bad(node.children(&Progress::default())).unwrap_or_default())
        {
            node = child.clone();
            if !node.is_folder() && dice.below(4) == 0 {
                break;
            }
        }
        visit(&node, &mut dice);
    }
}

const NODES_VISITED: usize = 4;
/// Exports of more than this would spend the time on encoding.
const LARGEST_EXPORT: u64 = 1 << 18;

/// SplitMix64.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ (mixed >> 31)) % bound.max(1) as u64) as usize
    }

    fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }
}

fn unless_bad<T>(result: crate::bytes::Result<T>) -> Option<T> {
    result.inspect_err(|error| assert_ne!(error.kind(), ErrorKind::Internal, "{error}")).ok()
}

fn visit(node: &Node, dice: &mut Dice) {
    let (progress, mut settings) = (Progress::default(), Settings::new());
    let Some(mut document) = unless_bad(node.document(&settings, &progress)) else { return };
    let chosen = dice.choose(&document.remarks.options).filter(|_| dice.below(2) == 0);
    if let Some(option) = chosen {
        let value = match &option.control {
            Control::Switch => if option.value == "on" { "off" } else { "on" }.to_owned(),
            Control::Number(range) => [range.start(), range.end()][dice.below(2)].to_string(),
            Control::Choice(choices) => dice.choose(choices).map(|it| it.value.clone()).unwrap_or_default(),
        };
        settings.insert(option.key.to_string(), value);
        document = unless_bad(node.document(&settings, &progress)).unwrap_or(document);
    }
    assert_usable(&document);
    assert_same_at_every_detail(node, &settings);
    visit_field(&document.fields, document.fields.roots(), &mut FieldPath::new(), dice);
    if let Some(bytes) = node.bytes().filter(|bytes| !bytes.is_empty()) {
        let trail = Trail::new(bytes.span(dice.below(bytes.len() as usize) as u64, 4));
        unless_bad(node.locate(&trail, &settings, &progress)).map(|spot| spot.address());
    }
    if trace_asset(&document, dice) + node.size().unwrap_or(0) <= LARGEST_EXPORT && !node.is_branch() {
        export_one(node, settings, dice);
    }
}

/// Goes down one line of fields, checking that each is found again by its path.
fn visit_field(fields: &FieldTree, siblings: Children, path: &mut FieldPath, dice: &mut Dice) {
    let index = dice.below(siblings.len());
    let Some(field) = siblings.get(index) else { return };
    path.push(index as u32);
    let text = fields.path_text(path);
    assert_eq!(fields.find(&text).as_ref(), Some(&*path), "{text} = {}", field.summary());
    assert_typed(&field);
    fields.holding(&field.span);
    visit_field(fields, field.children(), path, dice);
}

/// Traces a pixel and some other element to their bytes and back, and gives roughly how many there are.
fn trace_asset(document: &Document, dice: &mut Dice) -> u64 {
    let raster = document.asset.raster();
    let picture = raster.and_then(|it| unless_bad(dice.choose(&it.frames)?.picture())?);
    let (pixels, others) = (picture.as_deref().map(Elements::of_picture), Elements::of(&document.asset));
    for elements in pixels.iter().chain(dice.choose(&others)) {
        elements.assert_round_trip(dice.below(elements.1));
    }
    let elements: u64 = others.iter().map(|elements| elements.1 as u64).sum();
    let canvases = raster.map_or(0.0, |it| it.canvas.as_dvec2().element_product() * it.frames.len() as f64);
    elements.saturating_add(canvases as u64)
}

fn export_one(node: &Node, settings: Settings, dice: &mut Dice) {
    let formats: Vec<Format> =
        Format::ALL.iter().copied().filter(|format| format.suits(node.kind())).collect();
    let (Some(&format), Ok(folder)) = (dice.choose(&formats), tempfile::tempdir()) else { return };
    let request = export::Request {
        nodes: vec![node.clone()],
        folder: folder.path().to_owned(),
        formats: vec![format],
        trim: dice.below(2) == 0,
        extras: dice.below(2) == 0,
        settings,
        ..Default::default()
    };
    let failures = unless_bad(export::run(&request, &Progress::default())).map(|summary| summary.failures);
    failures.iter().flatten().for_each(|failure| assert_not_internal(&failure.message));
}

/// One run of a fuzz target. The input's hash chooses its name and what is done with it.
pub fn fuzz(names: &[&str], bytes: &[u8]) {
    let seed = crc32fast::hash(bytes);
    exercise(&[(names[seed as usize % names.len()], bytes)], seed.into());
}

/// [`fuzz`] for an input that may name the files beside it, as a cue sheet or an INI file does.
pub fn fuzz_beside(name: &str, bytes: &[u8], others: &[(&str, &[u8])]) {
    exercise(&[&[(name, bytes)], others].concat(), crc32fast::hash(bytes).into());
}

/// Scans `bytes`. Each hit must be what its address opens as, and the first few are exercised.
pub fn exercise_scan(bytes: &[u8], seed: u64) {
    let top = Library::in_memory(Detail::Fields, [("input", [&[0], bytes].concat().into())]);
    let (mut dice, mut count) = (Dice(seed), 0);
    let mut visit_hit = |Hit { node, unpacked, .. }| {
        let opened = node.parent().map(|parent| parent.open_named_bytes(node.name()));
        assert_eq!(opened.and_then(unless_bad).flatten().as_ref(), Some(&node));
        count += 1;
        [Some(node), unpacked]
            .iter()
            .flatten()
            .filter(|_| count <= NODES_VISITED)
            .for_each(|it| visit(it, &mut dice));
        Ok(())
    };
    let skipped = unless_bad(scan::scan(&top, Depth::Files, &Progress::default(), &mut visit_hit));
    skipped.iter().flatten().for_each(|skipped| assert_not_internal(&skipped.reason));
}
