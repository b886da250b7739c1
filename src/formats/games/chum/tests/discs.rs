//! The sample level on small disc images.

use nod::common::Format;
use nod::read::{DiscOptions, DiscReader};
use nod::write::{DiscWriter, FormatOptions, ProcessOptions};
use proptest::prelude::*;

use super::build::*;
use super::damage::drive;
use super::*;
use crate::asset::Settings;
use crate::jobs::Progress;
use crate::library::{Coverage, Element};
use crate::testing::seeded;

const PROGRAM_AT: usize = 0x2600;
const TABLE_AT: usize = 0x2800;
/// A TGC keeps the first megabyte for the system.
const NAMES_AT: usize = 0x10_0000;
const DATA_AT: usize = 0x10_8000;

/// Holds `DATA/COVE.DGC` and `DATA/COVE.NGC`.
fn gamecube_disc(data: &[u8], names: &[u8]) -> Vec<u8> {
    const FOLDER: u32 = 1 << 24;
    let entries = [
        [FOLDER, 0, 4],
        [FOLDER, 0, 4],
        [5, DATA_AT as u32, data.len() as u32],
        [14, NAMES_AT as u32, names.len() as u32],
    ];
    let table = [&words(entries.as_flattened())[..], b"DATA\0COVE.DGC\0COVE.NGC\0"].concat();
    let mut disc = vec![0; (DATA_AT + data.len()).next_multiple_of(0x8000)];
    for (at, bytes) in [
        (0, &b"GTSE00"[..]),
        (0x1C, &words(&[0xC233_9F3D])),
        (0x20, b"Lantern Cove"),
        (0x420, &words(&[PROGRAM_AT as u32, TABLE_AT as u32, table.len() as u32, table.len() as u32])),
        (PROGRAM_AT, &words(&[0x100])),
        (PROGRAM_AT + 0x90, &words(&[0x20])),
        (0x434, &words(&[NAMES_AT as u32, (DATA_AT - NAMES_AT + data.len()) as u32])),
        (TABLE_AT, &table),
        (NAMES_AT, names),
        (DATA_AT, data),
    ] {
        disc[at..][..bytes.len()].copy_from_slice(bytes);
    }
    disc
}

fn sample_disc() -> Vec<u8> {
    gamecube_disc(&sample_bytes("COVE.DGC"), &sample_bytes("COVE.NGC"))
}

fn packed(disc: Vec<u8>, format: Format) -> Vec<u8> {
    let reader = DiscReader::new_stream(Box::new(disc), &DiscOptions::default()).unwrap();
    let writer = DiscWriter::new(reader, &FormatOptions::new(format)).unwrap();
    let mut image = Vec::new();
    let append = |bytes: crate::bytes::Bytes, _, _| {
        image.extend_from_slice(&bytes);
        Ok(())
    };
    let header = writer.process(append, &ProcessOptions::default()).unwrap().header;
    image[..header.len()].copy_from_slice(&header);
    image
}

/// Checks that a spline point on a disc is traced to its offset there, and gives the outermost layer's name.
fn assert_traced_to_disc(archive: &Node, name: &str, data_at: usize) -> String {
    let path = geometry("GULL_LOOP.TSPLINE");
    let trace = archive.at(&path).trace(Element::Point(3), &Settings::new(), &Progress::default()).unwrap();
    let last = &trace.trail.steps().last().unwrap().region;
    let start = (data_at + offset_of(&sample(name), &path, "points[3]")) as u64;
    assert_eq!(last.ranges, (start..start + 12).into());
    last.layer.name().to_owned()
}

#[test]
fn a_plain_image_opens_and_every_byte_is_accounted_for() {
    let image = opened(&[("game.iso", &sample_disc())]);
    assert_eq!(fact(&image, "Title").unwrap(), "Lantern Cove");
    assert_eq!(image.at("sys/main.dol").size(), Some(0x120));
    assert_eq!(assert_traced_to_disc(&image.at("DATA/COVE.DGC"), "COVE.DGC", DATA_AT), "game.iso");
    assert_eq!(Coverage::of(&image, &image.decoded()).unread, 0);
    assert_sound(&image);
}

#[test]
fn a_file_that_covers_the_header_does_not_open_as_the_disc_again() {
    let mut disc = sample_disc();
    let whole = words(&[0, disc.len() as u32]);
    disc[TABLE_AT + 3 * 12 + 4..][..8].copy_from_slice(&whole);
    let image = opened(&[("game.iso", &disc)]);
    assert_eq!(image.at("DATA/COVE.NGC").type_name(), "unknown");
    assert_eq!(image.at("DATA/COVE.DGC").type_name(), "DGC");
    let codes: Vec<_> = image.decoded().problems.iter().map(|problem| problem.code).collect();
    assert_eq!(codes, ["gamecube.file.over_header"]);
}

#[test]
fn a_trace_into_a_packed_image_ends_at_the_disc_offset() {
    for format in [Format::Rvz, Format::Wia, Format::Gcz, Format::Ciso, Format::Wbfs, Format::Tgc] {
        let image = opened(&[("game.bin", &packed(sample_disc(), format))]);
        let archive = image.at("DATA/COVE.NGC");
        assert_eq!(assert_traced_to_disc(&archive, "COVE.DGC", DATA_AT), "disc", "{format}");
        assert_eq!(bytes_of(&image.at("DATA/COVE.DGC")), sample_bytes("COVE.DGC"), "{format}");
        assert_eq!(fact(&archive.at("level"), "Nodes").unwrap(), "91", "{format}");
    }
}

/// As Dolphin writes it, with every other block stored as it is.
fn gcz(disc: &[u8], block_bytes: usize) -> Vec<u8> {
    let zlib = |bytes: &[u8]| {
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        std::io::Write::write_all(&mut encoder, bytes).unwrap();
        encoder.finish().unwrap()
    };
    let (mut offsets, mut checksums, mut data) = (Vec::new(), Vec::new(), Vec::new());
    for (number, block) in (0u64..).zip(disc.chunks(block_bytes)) {
        let stored = if number % 2 == 1 { block.to_vec() } else { zlib(block) };
        offsets.extend((data.len() as u64 | number << 63).to_le_bytes());
        // A zlib stream ends with the Adler-32 of what it holds.
        checksums.extend(zlib(&stored).iter().rev().take(4));
        data.extend(stored);
    }
    let sizes = [0xB10B_C001, data.len() as u64, disc.len() as u64].map(u64::to_le_bytes).concat();
    let blocks = [block_bytes, disc.len() / block_bytes].map(|it| (it as u32).to_le_bytes()).concat();
    [sizes, blocks, offsets, checksums, data].concat()
}

#[test]
fn a_gcz_opens_with_small_blocks_and_a_damaged_one_costs_only_its_file() {
    let mut image = gcz(&sample_disc(), 0x4000);
    let whole = opened(&[("game.gcz", &image)]);
    assert_eq!(bytes_of(&whole.at("DATA/COVE.DGC")), sample_bytes("COVE.DGC"));
    assert_sound(&whole);
    let stored_block = memchr::memmem::find(&image, &sample_bytes("COVE.DGC")[0x4000..0x8000]).unwrap();
    image[stored_block + 100] ^= 1;
    let damaged = opened(&[("game.gcz", &image)]);
    assert_reports(&damaged.at("DATA/COVE.DGC"), Severity::Error, "image.block 67");
    assert_eq!(bytes_of(&damaged.at("DATA/COVE.NGC")), sample_bytes("COVE.NGC"));
}

#[test]
fn a_damaged_block_in_the_middle_of_an_unknown_file_is_reported() {
    let data: Vec<u8> = (0..3 << 20).map(|at: u32| (at % 251) as u8 * u8::from(at > 8)).collect();
    let mut disc = gamecube_disc(&data, b"names");
    disc[TABLE_AT + 4 * 12..][..13].copy_from_slice(b"DATA\0BULK.DAT");
    let mut image = packed(disc, Format::Rvz);
    assert_eq!(opened(&[("a.rvz", &image)]).at("DATA/BULK.DAT").decoded().worst_problem(), None);
    let middle = image.len() * 2 / 3;
    image[middle..][..600].fill(0xFF);
    let damaged = opened(&[("a.rvz", &image)]);
    assert_reports(&damaged.at("DATA/BULK.DAT"), Severity::Error, "gamecube.block");
}

#[test]
fn names_and_japanese_titles_are_shift_jis() {
    let mut disc = sample_disc();
    let stored = b"\x95\x5C\x83\x5C";
    disc[TABLE_AT + 4 * 12..][..4].copy_from_slice(stored);
    disc[0x20..0x24].copy_from_slice(stored);
    disc[3] = b'J';
    let image = opened(&[("game.iso", &disc)]);
    assert_eq!(bytes_of(&image.at("表ソ/COVE.NGC")), sample_bytes("COVE.NGC"));
    assert_eq!(fact(&image, "Title").unwrap(), "表ソern Cove");
}

#[test]
fn a_container_cannot_state_any_block_size() {
    for (format, at) in [(Format::Ciso, 4), (Format::Gcz, 24), (Format::Rvz, 0x54), (Format::Wbfs, 8)] {
        let mut image = packed(sample_disc(), format);
        image[at..][..4].fill(0x7F);
        let [too_large, zero] = match format {
            Format::Gcz => ["limit.image.block_bytes", "image.block_size"],
            _ => ["limit.gamecube.block_bytes", "gamecube.image"],
        };
        assert_reports(&opened(&[("a.bin", &image)]), Severity::Error, too_large);
        image[at..][..4].fill(0);
        assert_reports(&opened(&[("a.bin", &image)]), Severity::Error, zero);
    }
}

#[test]
fn damaged_and_foreign_images_say_what_is_wrong() {
    let mut disc = sample_disc();
    assert_reports(&opened(&[("a.iso", &disc[..DATA_AT + 100])]), Severity::Error, "gamecube.entry");
    assert_reports(
        &opened(&[("a.rvz", &packed(disc.clone(), Format::Rvz)[..100])]),
        Severity::Error,
        "gamecube.image",
    );
    disc[0x18..0x20].copy_from_slice(&words(&[0x5D1C_9EA3, 0]));
    assert_reports(&opened(&[("a.iso", &disc)]), Severity::Warning, "gamecube.wii");
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn no_change_to_the_file_table_makes_an_internal_error(
        changes in prop::collection::vec((prop_oneof![0x420..0x430usize, TABLE_AT..TABLE_AT + 72], any::<u8>()), 1..4),
    ) {
        let (data, names) = pair(&[square("M")]);
        let mut disc = gamecube_disc(&data, &names);
        changes.into_iter().for_each(|(at, byte)| disc[at] = byte);
        let image = opened(&[("game.iso", &disc)]);
        image.descendants(&Progress::default()).unwrap().iter().for_each(drive);
    }
}

/// A plain ISO 9660 volume with these files in its root.
fn ps2_disc(files: &[&str]) -> (Vec<u8>, usize) {
    const SECTOR: usize = 2048;
    const ROOT: usize = 20;
    let both = |number: usize| [(number as u32).to_le_bytes(), (number as u32).to_be_bytes()].concat();
    let record = |name: &[u8], sector: usize, len: usize, flags: u8| {
        let rest = [flags, 0, 0, 1, 0, 0, 1, name.len() as u8];
        let mut record = [&[0, 0][..], &both(sector), &both(len), &[0; 7], &rest, name].concat();
        record.resize(record.len().next_multiple_of(2), 0);
        record[0] = record.len() as u8;
        record
    };
    let first_file_at = (ROOT + 1) * SECTOR;
    let mut disc = vec![0; first_file_at];
    let mut folder = [record(&[0], ROOT, SECTOR, 2), record(&[1], ROOT, SECTOR, 2)].concat();
    for name in files {
        let bytes = sample_bytes(name);
        folder.extend(record(format!("{name};1").as_bytes(), disc.len() / SECTOR, bytes.len(), 0));
        disc.extend(bytes);
        disc.resize(disc.len().next_multiple_of(SECTOR), 0);
    }
    for (at, bytes) in [
        (16 * SECTOR, &b"\x01CD001\x01\0PLAYSTATION"[..]),
        (16 * SECTOR + 80, &both(disc.len() / SECTOR)),
        (16 * SECTOR + 128, &[0, 8, 8, 0]),
        (16 * SECTOR + 156, &record(&[0], ROOT, SECTOR, 2)),
        (17 * SECTOR, b"\xFFCD001\x01"),
        (ROOT * SECTOR, &folder),
    ] {
        disc[at..][..bytes.len()].copy_from_slice(bytes);
    }
    (disc, first_file_at)
}

#[test]
fn a_ps2_image_opens_with_its_names() {
    let (disc, data_at) = ps2_disc(&["COVE.DPS", "COVE.NPS"]);
    let image = opened(&[("game.iso", &disc)]);
    assert_eq!(assert_traced_to_disc(&image.at("COVE.DPS"), "COVE.DPS", data_at), "game.iso");
    assert_sound(&image);
}

#[test]
fn a_file_that_outgrows_its_place_moves_to_a_gap_or_is_refused() {
    use crate::edit::{Change, Edit, Edited, Output, save};
    use crate::testing::{folder_of, open};

    let (folder, progress) = (folder_of(&[("game.iso", &sample_disc())]), Progress::default());
    let (source, path) = (open(folder.path().join("game.iso")), folder.path().join("copy.iso"));
    let replace = |name: &str, bytes: &[u8]| {
        let edit = Edit::new(source.address().join(name), Change::Replace(bytes.to_vec().into()));
        let edited = Edited::new(source.library()).add(vec![edit], &progress).unwrap();
        save(&edited, &source, &path, Output::Copy, true, &progress).map(|_| open(&path))
    };
    let longer = [sample_bytes("COVE.DGC"), vec![0; 64 << 10]].concat();
    let copy = replace("DATA/COVE.DGC", &longer).unwrap();
    let moved = copy.at("DATA/COVE.DGC");
    assert!(bytes_of(&moved) == longer && moved.bytes().unwrap().origins()[0].start < DATA_AT as u64);
    assert!(bytes_of(&copy.at("DATA/COVE.NGC")) == sample_bytes("COVE.NGC"));
    let refusal = replace("DATA/COVE.DGC", &vec![0; 2 << 20]).unwrap_err();
    assert_eq!(refusal.code(), "edit.no_room");
}
