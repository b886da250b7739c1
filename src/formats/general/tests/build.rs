//! Small files, written byte by byte or by the libraries' encoders.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::{DeflateEncoder, ZlibEncoder};
use image::{DynamicImage, ImageFormat, RgbImage};

pub const COPY: &[u8] = &[0];
pub const DEFLATE: &[u8] = &[4, 1, 8];

fn le16(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|it| it.to_le_bytes()).collect()
}

fn le32(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|it| it.to_le_bytes()).collect()
}

pub fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn gzip(name: &str, bytes: &[u8]) -> Vec<u8> {
    let builder =
        if name.is_empty() { flate2::GzBuilder::new() } else { flate2::GzBuilder::new().filename(name) };
    let mut encoder = builder.write(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// One member. Deflate with no match of the longest length is Deflate64 too.
pub fn zip(name: &[u8], bytes: &[u8], method: u16, extra: &[u8]) -> Vec<u8> {
    let packed = if method == 0 { bytes.to_vec() } else { deflate(bytes) };
    let sizes = le32(&[crc32fast::hash(bytes), packed.len() as u32, bytes.len() as u32]);
    let common =
        [le16(&[21, 0, method, 0, 33]), sizes, le16(&[name.len() as u16, extra.len() as u16])].concat();
    let body = [b"PK\x03\x04", &common[..], name, extra, &packed].concat();
    let directory = [b"PK\x01\x02\x14\0", &common[..], &[0; 14], name, extra].concat();
    let end = [le16(&[0, 0, 1, 1]), le32(&[directory.len() as u32, body.len() as u32]), le16(&[0])].concat();
    [&body[..], &directory, b"PK\x05\x06", &end].concat()
}

pub fn unicode_path(old_name: &[u8], path: &str) -> Vec<u8> {
    [&le16(&[0x7075, 5 + path.len() as u16])[..], &[1], &le32(&[crc32fast::hash(old_name)]), path.as_bytes()]
        .concat()
}

/// One block that holds all the members. It is really packed only by [`DEFLATE`].
pub fn seven_zip(method: &[u8], members: &[(&str, &[u8])]) -> Vec<u8> {
    let number = |value: usize| [&[0xFF][..], &(value as u64).to_le_bytes()].concat();
    let joined = members.iter().flat_map(|it| it.1).copied().collect::<Vec<_>>();
    let packed = if method == DEFLATE { deflate(&joined) } else { joined.clone() };
    let count = members.len() as u8;
    let sizes: Vec<u8> = members[..members.len() - 1].iter().flat_map(|it| number(it.1.len())).collect();
    let checksums = le32(&members.iter().map(|it| crc32fast::hash(it.1)).collect::<Vec<_>>());
    let names = le16(&members.iter().flat_map(|it| it.0.encode_utf16().chain([0])).collect::<Vec<_>>());
    let streams = [&[1, 4, 6, 0, 1, 9][..], &number(packed.len()), &[0]].concat();
    let blocks =
        [&[7, 11, 1, 0, 1, method.len() as u8][..], method, &[12], &number(joined.len()), &[0]].concat();
    let parts = [&[8, 13, count, 9][..], &sizes, &[10, 1], &checksums, &[0, 0]].concat();
    let files = [&[5, count, 17][..], &number(names.len() + 1), &[0], &names, &[0, 0]].concat();
    let header = [streams, blocks, parts, files].concat();
    let start = le32(&[packed.len() as u32, 0, header.len() as u32, 0, crc32fast::hash(&header)]);
    [&b"7z\xBC\xAF\x27\x1C\0\x04"[..], &le32(&[crc32fast::hash(&start)]), &start, &packed, &header].concat()
}

pub fn apple_double() -> Vec<u8> {
    [&b"\0\x05\x16\x07\0\x02\0\0Mac OS X        \0\x01\0\0\0\x09\0\0\0\x26\0\0\0\x20"[..], &[0; 32]].concat()
}

pub fn riff_chunk(tag: &[u8; 4], data: &[u8]) -> Vec<u8> {
    [&tag[..], &le32(&[data.len() as u32]), data, &vec![0; data.len() % 2]].concat()
}

pub fn iff_chunk(tag: &[u8; 4], data: &[u8]) -> Vec<u8> {
    [&tag[..], &(data.len() as u32).to_be_bytes(), data, &vec![0; data.len() % 2]].concat()
}

pub fn iff() -> Vec<u8> {
    let inner = iff_chunk(b"FORM", &[&b"PART"[..], &iff_chunk(b"BODY", &[1, 2, 3])].concat());
    iff_chunk(
        b"FORM",
        &[&b"TEST"[..], &iff_chunk(b"NAME", b"odd"), &inner, &iff_chunk(b"LAST", &[4; 10])].concat(),
    )
}

/// At 8000 samples a second. `before_data` is whole chunks.
pub fn wav(coding: u16, channels: u16, bits: u16, data: &[u8], before_data: &[u8]) -> Vec<u8> {
    let frame = channels * bits.div_ceil(8);
    let format =
        [le16(&[coding, channels]), le32(&[8000, 8000 * u32::from(frame)]), le16(&[frame, bits])].concat();
    riff_chunk(
        b"RIFF",
        &[&b"WAVE"[..], &riff_chunk(b"fmt ", &format), before_data, &riff_chunk(b"data", data)].concat(),
    )
}

pub fn sampler(start: u32, last: u32) -> Vec<u8> {
    riff_chunk(b"smpl", &le32(&[0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, start, last, 0, 0]))
}

/// 5 by 3 pixels, of which the first two of each row are alike.
pub fn picture() -> RgbImage {
    RgbImage::from_fn(5, 3, |x, y| [10 * x.max(1) as u8, 100 + y as u8, 200].into())
}

pub fn encoded(format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::from(picture()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png_of(size: [u32; 2], rest_of_header: [u8; 5], rows: &[u8]) -> Vec<u8> {
    let chunk = |tag: &[u8], data: &[u8]| {
        let body = [tag, data].concat();
        [&(data.len() as u32).to_be_bytes()[..], &body, &crc32fast::hash(&body).to_be_bytes()].concat()
    };
    let (header, packed) =
        ([size.map(u32::to_be_bytes).as_flattened(), &rest_of_header].concat(), zlib(rows));
    let (first, second) = packed.split_at(packed.len() / 2);
    let chunks =
        [chunk(b"IHDR", &header), chunk(b"IDAT", first), chunk(b"IDAT", second), chunk(b"IEND", &[])];
    [&b"\x89PNG\r\n\x1A\n"[..], &chunks.concat()].concat()
}

/// 3 by 3 greys, each the number of its pixel, in the five passes that have any.
pub fn interlaced_png() -> Vec<u8> {
    png_of([3, 3], [8, 0, 0, 0, 1], &[0, 0, 0, 2, 0, 6, 8, 0, 1, 0, 7, 0, 3, 4, 5])
}

pub const FRAMES: [[u8; 8]; 2] = [[255, 0, 0, 255, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 255, 255]];

/// [`FRAMES`], of 2 by 1 pixels, for a quarter of a second each.
pub fn apng() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(2, 0).and_then(|()| encoder.set_frame_delay(1, 4)).unwrap();
    let mut writer = encoder.write_header().unwrap();
    FRAMES.iter().for_each(|frame| writer.write_image_data(frame).unwrap());
    writer.finish().unwrap();
    bytes
}

/// The same as [`apng`].
pub fn animated_gif() -> Vec<u8> {
    let mut encoder = gif::Encoder::new(Vec::new(), 2, 1, &[]).unwrap();
    for mut pixels in FRAMES {
        let frame = gif::Frame::from_rgba(2, 1, &mut pixels);
        encoder
            .write_frame(&gif::Frame { delay: 25, dispose: gif::DisposalMethod::Background, ..frame })
            .unwrap();
    }
    encoder.into_inner().unwrap()
}

/// RLE4, with the indices 0 1 0 1 2 over 2 1 0 2 2. Colour `n` has a blue of `10 * n`.
pub fn rle_bmp() -> Vec<u8> {
    let pixels = [0, 3, 0x21, 0x00, 2, 0x22, 0, 0, 4, 0x01, 1, 0x20, 0, 1];
    let info = [le32(&[40, 5, 2]), le16(&[1, 4]), le32(&[2, pixels.len() as u32, 0, 0, 3, 0])].concat();
    [&b"BM"[..], &le32(&[80, 0, 66]), &info, &le32(&[0, 10, 20]), &pixels].concat()
}

/// The same pixels as [`rle_bmp`], top row first, with a packet that goes on into the second row.
pub fn indexed_tga() -> Vec<u8> {
    let header = [&[0, 1, 9][..], &le16(&[0, 3]), &[24], &le16(&[0, 0, 5, 2]), &[8, 0x20]].concat();
    [&header[..], &[0, 0, 0, 10, 0, 0, 20, 0, 0], &[3, 0, 1, 0, 1, 0x81, 2, 1, 1, 0, 0x81, 2]].concat()
}
