//! Whole discs, against values from an independent implementation.

mod build;
mod containers;
mod cues;
mod damage;
mod images;
mod loose;
mod merlin;
mod modules;
mod sampler;

use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

use crate::asset::{Asset, Picture, Settings, Sound, Table, Timeline};
use crate::bytes::{Bytes, Reader, Severity};
use crate::formats::Context;
use crate::formats::platforms::cd::census::Census;
use crate::formats::platforms::cd::image::chd;
use crate::formats::platforms::cd::sector::{Layout, RAW_BYTES};
use crate::formats::platforms::cdi::real_time::RealTimeFile;
use crate::jobs::Progress;
use crate::library::{Document, Node};
use crate::testing::{folder_of, in_repository, json, open, sha256};

const CUE: &str = "FILE \"disc.bin\" BINARY\n  TRACK 01 CDI/2352\n    INDEX 01 00:00:00\n";
const TOC_BLOCK: usize = 32;
const ANIMS_BLOCK: usize = 464;

static EXPECTED: LazyLock<Value> = LazyLock::new(|| json(&in_repository("tests/samples/cdi/expected.json")));

/// The demo disc's raw sectors.
static BIN: LazyLock<Bytes> = LazyLock::new(|| {
    let file = demo().bytes().unwrap().clone();
    chd::read(&mut Reader::silent(&file), &file).unwrap().tracks[0].sectors.span.read().unwrap()
});

fn demo() -> Node {
    open(in_repository("assets/demo/cdi/disc.chd"))
}

/// Opens the first of these files. They exist for as long as the folder is kept.
fn opened(files: &[(&str, &[u8])]) -> (Node, TempDir) {
    let folder = folder_of(files);
    (open(folder.path().join(files[0].0)), folder)
}

fn with_cue(bin: &[u8]) -> (Node, TempDir) {
    opened(&[("disc.cue", CUE.as_bytes()), ("disc.bin", bin)])
}

/// Changes a sector's user data and keeps its EDC true.
fn rewrite(bin: &mut [u8], block: usize, change: impl FnOnce(&mut [u8])) {
    let sector = &mut bin[block * RAW_BYTES..][..RAW_BYTES];
    let checked = Layout::Raw.checked_bytes(Layout::Raw.subheader(sector));
    change(&mut sector[24..checked.end]);
    let edc = crc::Crc::<u32>::new(&crc::CRC_32_CD_ROM_EDC).checksum(&sector[checked.clone()]);
    sector[checked.end..][..4].copy_from_slice(&edc.to_le_bytes());
}

fn bytes(node: &Node) -> Bytes {
    node.bytes().unwrap().all().read().unwrap()
}

/// A real-time file's user data, or any other file's bytes.
fn payload(node: &Node) -> Bytes {
    let Some(file) = node.place().shared_content::<RealTimeFile>() else { return bytes(node) };
    let census = Census::of(&file.sectors, &Progress::default()).unwrap();
    census.payload("all", &census.positions(|_| true)).all().read().unwrap()
}

fn pcm_hash(sound: &Sound) -> String {
    sha256(sound.pcm().unwrap().into_iter().flat_map(i16::to_le_bytes).collect::<Vec<_>>())
}

fn rgb(picture: &Picture) -> Vec<u8> {
    picture.pixels.iter().flat_map(|[red, green, blue, _]| [*red, *green, *blue]).collect()
}

fn timeline(document: &Document) -> &Timeline {
    let Asset::Timeline(timeline) = &document.asset else {
        panic!("not a timeline: {:?}", document.problems)
    };
    timeline
}

fn column(table: &Table, name: &str) -> Vec<String> {
    let index = table.columns.iter().position(|column| column == name).unwrap();
    table.rows.iter().map(|row| row.cells[index].to_string()).collect()
}

fn fact(document: &Document, start: &str) -> String {
    document.remarks.facts.iter().find(|fact| fact.label.starts_with(start)).unwrap().value.clone()
}

fn problems(node: &Node, severity: Severity) -> String {
    let problems = node.decoded().problems.clone().into_iter().filter(|it| it.severity == severity);
    problems.map(|problem| problem.placed() + "\n").collect()
}

fn names(node: &Node) -> Vec<String> {
    node.children(&Progress::default()).unwrap().iter().map(|child| child.name().to_owned()).collect()
}

/// How many nodes of this name a walk of the folder meets.
fn times_walked(folder: &TempDir, name: &str) -> usize {
    let nodes = open(folder.path()).descendants(&Progress::default()).unwrap();
    nodes.iter().filter(|node| node.name() == name).count()
}

/// What would be hashed for a dump database.
fn dump(node: &Node) -> Vec<(String, Vec<u8>)> {
    let (settings, progress) = (Settings::new(), Progress::default());
    let files = node.identity().content.dump_files(&mut Context::new(&*node.place(), &settings, &progress));
    files.unwrap().into_iter().map(|(name, layer)| (name, layer.all().read().unwrap().into())).collect()
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn assert_has_the_files(disc: &Node, expected: &Value) {
    assert_eq!(problems(disc, Severity::Error), "");
    for file in each(&expected["files"]) {
        assert_eq!(sha256(payload(&disc.at(text(&file["name"])))), file["sha256"], "{}", file["name"]);
    }
}
