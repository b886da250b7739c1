use super::{Opened, build, samples};
use crate::jobs::Progress;
use crate::library::{Detail, Library, Node};
use crate::testing::in_repository;
use crate::workbench::scan::{Depth, Hit, scan};

fn noise(len: usize) -> Vec<u8> {
    (0..len as u32 / 4)
        .flat_map(|it| crc32fast::hash(&it.wrapping_mul(0x9E37_79B9).to_be_bytes()).to_le_bytes())
        .collect()
}

fn hits(node: &Node, depth: Depth) -> Vec<Hit> {
    let mut hits = Vec::new();
    let mut keep = |hit| {
        hits.push(hit);
        Ok(())
    };
    let skipped = scan(node, depth, &Progress::default(), &mut keep).unwrap();
    assert!(skipped.is_empty(), "{skipped:?}");
    hits
}

#[test]
fn every_format_with_a_signature_is_found_at_its_exact_place() {
    let mut hidden = samples();
    hidden.retain(|(name, _)| !matches!(*name, "a.tga" | "indexed.tga" | "a.ini" | "._a" | "a.exe"));
    for path in [
        "tgr/synthetic/terrain.tgr",
        "tgr/archive/sample_base.tgw",
        "cdi/boltlib0.blt",
        "pilotwings64/loose/0007_UVMD.bin",
    ] {
        hidden.push((path, std::fs::read(in_repository(&format!("tests/samples/{path}"))).unwrap()));
    }
    // The sample is padded beyond the size that its header states.
    hidden.iter_mut().filter(|(name, _)| name.ends_with(".blt")).for_each(|(_, file)| file.truncate(63_986));
    // The first signature lies across the end of the first block that is read.
    let (mut bytes, mut expected) = (noise(1 << 20)[2..].to_vec(), Vec::new());
    for (name, file) in &hidden {
        let type_name = Opened::new("file", file).node.type_name().to_owned();
        expected.push((bytes.len() as u64, file.len() as u64, type_name, *name));
        bytes.extend([file, &b"MIO0FORMRIFFBMGIF89a\x78\x9C\x1F\x8B\x08"[..], &noise(40)].concat());
    }
    let file = Opened::new("rom", &bytes);
    let found = hits(&file.node, Depth::Files);
    let places = found
        .iter()
        .zip(&hidden)
        .map(|(hit, (name, _))| (hit.span.start, hit.span.len, hit.node.type_name().to_owned(), *name));
    assert_eq!((places.collect::<Vec<_>>(), found.len()), (expected, hidden.len()));
    for hit in found.iter().filter(|hit| hit.node.type_name() != "ZIP") {
        let without_length = file.node.address().join(format_args!("@{}", hit.span.start));
        assert_eq!(file.node.library().node(without_length.as_str()).unwrap(), hit.node);
    }
}

#[test]
fn a_byte_swapped_rom_is_scanned_in_its_right_order() {
    let block = crunch64::yay0::compress(&build::encoded(image::ImageFormat::Bmp)).unwrap();
    let mut rom = [&[0x80, 0x37, 0x12, 0x40][..], &[0; 0x1FFC], &block].concat();
    rom.resize(0x4000, 0);
    rom.chunks_mut(2).for_each(<[u8]>::reverse);
    let file = Opened::new("other.v64", &rom);
    let [Hit { unpacked: Some(picture), span, .. }] = &hits(&file.node, Depth::Files)[..] else { panic!() };
    assert_eq!((span.start, picture.type_name()), (0x2000, "BMP"));
    assert_eq!(Library::new(Detail::AssetsOnly).node(picture.address().as_str()).unwrap().type_name(), "BMP");
}

#[test]
fn members_are_scanned_only_when_that_is_asked_for() {
    let member = [&[0; 200][..], &build::zlib(b"text")].concat();
    let file = Opened::new("a.gz", &build::gzip("member", &member));
    assert!(hits(&file.node, Depth::Files).is_empty());
    assert!(hits(&file.node, Depth::Members)[0].node.address().as_str().ends_with("a.gz/member/@0xC8+12"));
}

#[test]
fn any_bytes_open_as_a_file_and_wrong_ones_say_why() {
    let file = Opened::new("data", b"\0\0[A]\nB = 5\n\0\0");
    let open = |name: &str| file.node.library().node(file.node.address().join(name).as_str());
    assert_eq!(open("@2+10").unwrap().decoded().field("A.B").value, 5.into());
    assert_eq!((open("@0x2").unwrap().size(), open("@2+1").unwrap().size()), (Some(12), Some(1)));
    for (name, words) in
        [("@14", "past the end"), ("@2+13", "only 12 bytes"), ("@2@x", "no layer"), ("@x", "holds no")]
    {
        assert!(open(name).unwrap_err().to_string().contains(words), "{name}");
    }
}

#[test]
fn streams_that_each_run_through_all_the_others_meet_the_budget() {
    // Each is an endless row of stored blocks, whose data is the header of the next.
    let file = Opened::new("trap", &[&[0][..], &b"\x78\x9C\0\x02\0\xFD\xFF".repeat(40_000)].concat());
    let skipped = scan(&file.node, Depth::Files, &Progress::default(), &mut |_| Ok(())).unwrap();
    assert_eq!(skipped[0].code, "limit.file.expansion");
}
