//! Small files of each format, made for one test.

use std::io::{Cursor, Write};

use zip::CompressionMethod;

/// Starts each entry of a zip's directory.
pub const CENTRAL: &[u8] = b"PK\x01\x02";
pub const ISO_BLOCK: usize = 2048;

/// Overwrites bytes at `offset` from every place where `mark` starts.
pub fn patched(mut bytes: Vec<u8>, mark: &[u8], offset: usize, patch: &[u8]) -> Vec<u8> {
    for start in memchr::memmem::find_iter(&bytes.clone(), mark) {
        bytes[start + offset..][..patch.len()].copy_from_slice(patch);
    }
    bytes
}

pub fn zip_of(method: CompressionMethod, members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Deflates `bytes` once, and stores the result under the names `0`, `1` and so on.
pub fn zip_of_copies(bytes: &[u8], count: usize) -> Vec<u8> {
    let one = zip_of(CompressionMethod::Deflated, &[("one", bytes)]);
    let mut one = zip::ZipArchive::new(Cursor::new(one)).unwrap();
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..count {
        zip.raw_copy_file_rename(one.by_index(0).unwrap(), index.to_string()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn iso_record(name: &[u8], block: usize, size: usize, is_directory: bool) -> Vec<u8> {
    let both = |number: usize| [(number as u32).to_le_bytes(), (number as u32).to_be_bytes()].concat();
    let tail = [if is_directory { 2 } else { 0 }, 0, 0, 1, 0, 0, 1, name.len() as u8];
    let mut record = [&[0, 0][..], &both(block), &both(size), &[0; 7], &tail, name].concat();
    record.resize(record.len().next_multiple_of(2), 0);
    record[0] = record.len() as u8;
    record
}

/// An ISO 9660 image with `parts` from block 18 on, each padded to whole blocks. The first is the root.
pub fn iso(parts: &[&[u8]]) -> Vec<u8> {
    let mut label = b"\x01CD001\x01".to_vec();
    label.resize(156, 0);
    label.extend(iso_record(&[0], 18, parts[0].len(), true));
    let mut image = vec![0; 16 * ISO_BLOCK];
    for part in [&label[..], b"\xFFCD001\x01"].iter().chain(parts) {
        image.extend(*part);
        image.resize(image.len().next_multiple_of(ISO_BLOCK), 0);
    }
    image
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

fn chunk(tag: &[u8; 4], payload: &[u8]) -> Vec<u8> {
    [&tag[..], &words(&[payload.len() as u32]), payload].concat()
}

fn identity_matrix() -> Vec<u8> {
    words(&glam::Mat4::IDENTITY.to_cols_array().map(f32::to_bits))
}

/// A Kohan sprite on a square canvas. All its frames point at the same `rows`, or with none are empty.
pub fn sprite(side: u16, frames: u16, rows: &[u8]) -> Vec<u8> {
    let shorts = |values: &[u16]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    let offset = if rows.is_empty() { 0 } else { 70 + 12 * u32::from(frames) };
    let last = side.saturating_sub(1);
    let entry = [shorts(&[0, 0, last, last]), offset.to_le_bytes().into()].concat();
    let head = shorts(&[0, 4, frames, 16, 0x0201, 0, side, side, 0, 0, 0, 0, 0, 0, side, side, 0, 0, 0, 0]);
    let header = chunk(b"HEDR", &[head, entry.repeat(frames.into()), shorts(&[0])].concat());
    let chunks = [header, if rows.is_empty() { Vec::new() } else { chunk(b"FRAM", rows) }].concat();
    [&b"FORM"[..], &words(&[chunks.len() as u32]), b"TGAR", &chunks].concat()
}

/// CD-i BOLT libraries.
pub mod bolt {
    use super::words;

    /// A member's type and bytes.
    pub type Member = (u8, Vec<u8>);

    pub fn library(groups: &[Vec<Member>]) -> Vec<u8> {
        let (mut records, mut data, start) = (Vec::new(), Vec::new(), 16 + 16 * groups.len() as u32);
        for members in groups {
            let table = start + data.len() as u32;
            let first = table + 16 * members.len() as u32;
            let mut offset = first;
            for (kind, bytes) in members {
                data.extend(words(&[0x0800_0000 | u32::from(*kind), bytes.len() as u32, offset, 0]));
                offset += bytes.len() as u32;
            }
            data.extend(members.iter().flat_map(|(_, bytes)| bytes));
            records.extend(words(&[members.len() as u32 % 256, offset - first, table, 0]));
        }
        [b"BOLT".to_vec(), words(&[0, groups.len() as u32, start + data.len() as u32]), records, data]
            .concat()
    }

    pub fn picture(width: u16, height: u16, lines: &[u8]) -> Member {
        let header = [0x0300, 0xFFFF, 8, 0, 0, width, height, 0, 0, 0, 0, 0].map(u16::to_be_bytes).concat();
        (8, [&header, lines].concat())
    }

    /// A list of one sprite, which shows the library's first member.
    pub fn sprite_list() -> Member {
        (27, vec![0; 8])
    }
}

/// Files of Pilotwings 64.
pub mod pilotwings {
    use super::{chunk, identity_matrix, words};

    fn form(file_type: &[u8; 4], chunks: &[u8]) -> Vec<u8> {
        chunk(b"FORM", &[file_type, chunks].concat())
    }

    /// A model whose MIO0 block claims `len` bytes. It makes them too, as far as `matches` of 18 go.
    pub fn packed_zeros(len: u32, matches: u32) -> Vec<u8> {
        let mut flags = vec![0; (matches as usize + 1).div_ceil(32) * 4];
        flags[0] = 0x80;
        let matches_at = 16 + flags.len() as u32;
        let header = [&b"MIO0"[..], &words(&[len, matches_at, matches_at + 2 * matches])].concat();
        let block = [header, flags, [0xF0, 0].repeat(matches as usize), vec![0]].concat();
        form(b"UVMD", &chunk(b"GZIP", &[&b"COMM"[..], &words(&[len]), &block].concat()))
    }

    /// `side` × `side` cells, all of them contour 0.
    pub fn terrain(side: u8) -> Vec<u8> {
        let cell = [&[1], &identity_matrix()[..], &[0; 3]].concat();
        let payload = [vec![0; 24], vec![side; 2], vec![0; 12], cell.repeat(usize::from(side).pow(2))];
        form(b"UVTR", &chunk(b"COMM", &payload.concat()))
    }

    /// Places model 0 so many times.
    pub fn contour(placements: u16) -> Vec<u8> {
        let placement = [&[1][..], &[0; 64 + 18]].concat();
        let counts = [0, 0, placements, 0].map(u16::to_be_bytes).concat();
        form(b"UVCT", &chunk(b"COMM", &[counts, placement.repeat(placements.into()), vec![0; 20]].concat()))
    }

    /// One part that draws one triangle so many times.
    pub fn model(triangles: u16) -> Vec<u8> {
        let payload = [
            vec![0, 3, 1, 1, 0, 0, 0, 0],
            vec![0; 3 * 16],
            vec![1, 0, 1, 0, 0],
            [0, 0xFFF, 3, triangles, triangles + 1].map(u16::to_be_bytes).concat(),
            vec![0, 0, 0x20],
            [0x40, 0x12].repeat(triangles.into()),
            vec![0; 4],
            identity_matrix(),
            words(&[1.0f32.to_bits(); 3]),
        ];
        form(b"UVMD", &chunk(b"COMM", &payload.concat()))
    }
}

/// Chum World's records, and an archive of them.
pub mod chum {
    use super::{identity_matrix, words};

    fn id(name: &str) -> u32 {
        crc32fast::hash(name.as_bytes())
    }

    fn record(type_name: &str, name: &str, payload: &[Vec<u8>]) -> Vec<u8> {
        let payload = payload.concat();
        [words(&[payload.len() as u32 + 16, id(type_name), id(name), id(name)]), payload].concat()
    }

    pub fn archive(records: &[Vec<u8>]) -> Vec<u8> {
        let mut chunk = [words(&[records.len() as u32]), records.concat()].concat();
        chunk.resize(chunk.len().next_multiple_of(0x800), 0);
        let mut data = b"TotemTech Data v1.73".to_vec();
        data.resize(0x100, 0);
        data.extend(words(&[chunk.len() as u32]));
        data.resize(0x800, 0);
        [data, chunk].concat()
    }

    pub fn node(name: &str, resource: &str) -> Vec<u8> {
        record(
            "NODE",
            name,
            &[words(&[0, 0, 0, 0, id(resource), 0]), vec![0; 256], identity_matrix().repeat(2)],
        )
    }

    /// Holds `part` so many times.
    pub fn model(name: &str, part: &str, count: usize) -> Vec<u8> {
        let parts = [words(&[count as u32]), words(&[id(part)]).repeat(count)].concat();
        record("LOD", name, &[vec![0; 96], vec![0, 5, 0, 0], vec![0; 27], parts, words(&[0])])
    }

    /// One strip, back and forth over the corners of a square.
    pub fn mesh(name: &str, squares: usize) -> Vec<u8> {
        let positions = words(&[0., 0., 0., 1., 0., 0., 0., 1., 0., 1., 1., 0.].map(f32::to_bits));
        let strip = [
            words(&[4 * squares as u32]),
            words(&[0x0000_0001, 0x0002_0003]).repeat(squares),
            words(&[0, 2]),
        ];
        let geometry = [words(&[4]), positions, words(&[0, 0, 1]), strip.concat(), words(&[0; 7])];
        record("MESH", name, &[vec![0; 96], vec![0, 6, 0, 0], geometry.concat()])
    }
}
