//! Small images of every kind.

use std::io::Write;

use crate::formats::platforms::cd::sector::{FORM_1_BYTES, FORM_2_BYTES, RAW_BYTES, SYNC};

pub const HELLO: &[u8] = b"hello\n";
const ROOT_BLOCK: usize = 18;

pub fn edc(bytes: &[u8]) -> [u8; 4] {
    crc::Crc::<u32>::new(&crc::CRC_32_CD_ROM_EDC).checksum(bytes).to_le_bytes()
}

/// Bytes that do not repeat and are no known format.
pub fn noise(len: usize) -> Vec<u8> {
    (0..len as u32)
        .map(|at| crc32fast::hash(&(at / 4).to_le_bytes()).to_le_bytes()[at as usize % 4])
        .collect()
}

/// An ISO 9660 volume with these records in its root: the name, the bytes and the flags of each.
pub fn iso_of(records: &[(&str, &[u8], u8)]) -> Vec<u8> {
    let both = |number: usize| [(number as u32).to_le_bytes(), (number as u32).to_be_bytes()].concat();
    let record = |name: &[u8], block: usize, len: usize, flags: u8| {
        let rest = [flags, 0, 0, 1, 0, 0, 1, name.len() as u8];
        let mut record = [&[0, 0][..], &both(block), &both(len), &[0; 7], &rest, name].concat();
        record.resize(record.len().next_multiple_of(2), 0);
        record[0] = record.len() as u8;
        record
    };
    let mut iso = vec![0; (ROOT_BLOCK + 1) * FORM_1_BYTES];
    let mut root = Vec::new();
    for (name, bytes, flags) in records {
        root.extend(record(format!("{name};1").as_bytes(), iso.len() / FORM_1_BYTES, bytes.len(), *flags));
        iso.extend(*bytes);
        // A block of no file follows each.
        iso.resize(iso.len().next_multiple_of(FORM_1_BYTES) + FORM_1_BYTES, 0);
    }
    for (at, bytes) in [
        (16 * FORM_1_BYTES, &b"\x01CD001\x01"[..]),
        (16 * FORM_1_BYTES + 156, &record(&[0], ROOT_BLOCK, FORM_1_BYTES, 2)),
        (17 * FORM_1_BYTES, b"\xFFCD001\x01"),
        (ROOT_BLOCK * FORM_1_BYTES, &root),
    ] {
        iso[at..][..bytes.len()].copy_from_slice(bytes);
    }
    iso
}

/// Holds `HELLO.TXT`, in 21 blocks.
pub fn iso() -> Vec<u8> {
    iso_of(&[("HELLO.TXT", HELLO, 0)])
}

/// A Mode 2 sector with a true EDC, and no parity.
pub fn sector(block: usize, subheader: [u8; 4], data: &[u8]) -> Vec<u8> {
    let time = block + 150;
    let address = [time / 4500, time / 75 % 60, time % 75].map(|part| (part / 10 * 16 + part % 10) as u8);
    let mut body = [&subheader[..], &subheader, data].concat();
    body.resize(8 + if subheader[2] & 0x20 == 0 { FORM_1_BYTES } else { FORM_2_BYTES }, 0);
    let mut sector = [&SYNC[..], &address, &[2], &body, &edc(&body)].concat();
    sector.resize(RAW_BYTES, 0);
    sector
}

pub fn raw(iso: &[u8]) -> Vec<u8> {
    iso.chunks(FORM_1_BYTES).enumerate().flat_map(|(block, data)| sector(block, [0, 0, 8, 0], data)).collect()
}

/// CD audio whose every byte is `level`.
pub fn audio(level: u8, sectors: usize) -> Vec<u8> {
    vec![level; sectors * RAW_BYTES]
}

pub fn wave(samples: &[u8], rate: u32) -> Vec<u8> {
    let word = |number: usize| (number as u32).to_le_bytes();
    let format = [&[1, 0, 2, 0][..], &rate.to_le_bytes(), &(4 * rate).to_le_bytes(), &[4, 0, 16, 0]].concat();
    [
        b"RIFF",
        &word(36 + samples.len())[..],
        b"WAVEfmt ",
        &word(16),
        &format,
        b"data",
        &word(samples.len()),
        samples,
    ]
    .concat()
}

/// The lines of a cue sheet for a file that is one track.
pub fn cue_track(number: u32, name: &str, kind: &str, mode: &str) -> String {
    format!("FILE \"{name}\" {kind}\r\n  TRACK {number:02} {mode}\r\n    INDEX 01 00:00:00\r\n")
}

/// An uncompressed CHD with one entry of metadata. It is `len` bytes long, and zeros after `data`.
pub fn chd(data: &[u8], len: usize, [hunk_bytes, unit_bytes]: [usize; 2], tag: &[u8], text: &str) -> Vec<u8> {
    let (word, long) = (|it: usize| (it as u32).to_be_bytes(), |it: usize| (it as u64).to_be_bytes());
    let metadata = [tag, &word(text.len() + 1), &[0; 8], text.as_bytes(), &[0]].concat();
    let (map_at, count) = (124 + metadata.len(), len.div_ceil(hunk_bytes));
    let (first, stored) = ((map_at + 4 * count).div_ceil(hunk_bytes), data.len().div_ceil(hunk_bytes));
    let map: Vec<u8> = (0..count).flat_map(|it| word(if it < stored { first + it } else { 0 })).collect();
    let sizes = [&long(len)[..], &long(map_at), &long(124), &word(hunk_bytes), &word(unit_bytes)].concat();
    let mut file =
        [b"MComprHD", &word(124)[..], &word(5), &[0; 16], &sizes, &[0; 60], &metadata, &map].concat();
    file.resize(first * hunk_bytes, 0);
    file.extend(data);
    file.resize((first + stored) * hunk_bytes, 0);
    file
}

pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// `pack` gives a block's stored bytes and its flag. Blocks are padded to multiples of four bytes.
pub fn cso(magic: &[u8], version: u8, iso: &[u8], pack: impl Fn(&[u8]) -> (Vec<u8>, bool)) -> Vec<u8> {
    let start = 24 + 4 * (iso.len() / FORM_1_BYTES + 1);
    let (mut index, mut data) = (Vec::new(), Vec::new());
    for (stored, flag) in iso.chunks(FORM_1_BYTES).map(pack).chain([(Vec::new(), false)]) {
        index.extend((((start + data.len()) as u32 / 4) | (u32::from(flag) << 31)).to_le_bytes());
        data.extend(stored);
        data.resize(data.len().next_multiple_of(4), b'X');
    }
    [magic, &[0; 4], &(iso.len() as u64).to_le_bytes(), &[0, 8, 0, 0, version, 2, 0, 0], &index, &data]
        .concat()
}

/// Leaves out what can be computed of each Mode 2 sector. Their parity must be true.
pub fn ecm(bin: &[u8]) -> Vec<u8> {
    let mut file = b"ECM\0".to_vec();
    for sector in bin.chunks(RAW_BYTES) {
        let (kind, end) = if sector[18] & 0x20 == 0 { (2, 2072) } else { (3, 2348) };
        if sector[end..][..4] == edc(&sector[16..end]) {
            file.extend([&[15 << 2][..], &sector[..16], &[kind], &sector[20..end]].concat());
        } else {
            // A record of 2352 bytes.
            file.extend([&[0xBC, 0x49][..], sector].concat());
        }
    }
    [&file[..], &[0xFC, 0xFF, 0xFF, 0xFF, 0x3F], &edc(bin)].concat()
}

/// Each track has its mode, its sector size, the bytes of its pregap and its own.
pub fn nero(tag: &[u8; 4], tracks: &[(u8, u16, &[u8], &[u8])]) -> Vec<u8> {
    let (is_wide, has_pregaps) = (matches!(tag, b"DAOX" | b"ETN2"), tag.starts_with(b"DAO"));
    let offset = |at: usize| (at as u64).to_be_bytes()[if is_wide { 0 } else { 4 }..].to_vec();
    let (mut file, mut chunk) = (Vec::new(), vec![0; if has_pregaps { 22 } else { 0 }]);
    for &(mode, stride, pregap, body) in tracks {
        let start = file.len();
        if has_pregaps {
            file.extend([pregap, body].concat());
            let offsets = [start, start + pregap.len(), file.len()].map(offset).concat();
            chunk.extend([&[0; 12][..], &stride.to_be_bytes(), &[mode, 0, 0, 1], &offsets].concat());
        } else {
            file.extend(body);
            chunk.extend(
                [offset(start), offset(body.len()), vec![0, 0, 0, mode, 0, 0, 0, 0], offset(0)].concat(),
            );
        }
    }
    let footer = [if is_wide { &b"NER5"[..] } else { b"NERO" }, &offset(file.len())].concat();
    [&file[..], tag, &(chunk.len() as u32).to_be_bytes(), &chunk, b"END!\0\0\0\0", &footer].concat()
}

/// An OS-9 module of this type. `extension` follows the common header, and the name follows `body`.
pub fn module(name: &str, [kind, language]: [u8; 2], extension: &[u32], body: &[u8]) -> Vec<u8> {
    let extension: Vec<u8> = extension.iter().flat_map(|word| word.to_be_bytes()).collect();
    let name_at = 48 + extension.len() + body.len();
    let size = (name_at + name.len() + 4).next_multiple_of(2);
    let sizes = [size as u32, 0, name_at as u32].map(u32::to_be_bytes).concat();
    let mut module =
        [&[0x4A, 0xFC, 0, 1][..], &sizes, &[5, 0x55, kind, language, 0x80, 1, 0, 7], &[0; 22]].concat();
    let parity = module.chunks(2).fold([0xFF; 2], |[high, low], word| [high ^ word[0], low ^ word[1]]);
    module.extend([&parity[..], &extension, body, name.as_bytes()].concat());
    module.resize(size - 3, 0);
    let crc = module.iter().fold(0xFF_FFFF_u32, |crc, byte| {
        let step = |crc: u32, _| (crc << 1 ^ if crc & 0x80_0000 == 0 { 0 } else { 0x80_0063 }) & 0xFF_FFFF;
        (0..8).fold(crc ^ u32::from(*byte) << 16, step)
    });
    [&module[..], &(!crc).to_be_bytes()[1..]].concat()
}
