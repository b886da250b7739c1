mod archives;
mod build;
mod ini;
mod pictures;
mod scanning;
mod sounds;

use std::sync::Arc;

use tempfile::TempDir;

use crate::bytes::Severity;
use crate::library::{Document, Node};
use crate::testing::{folder_of, open};

/// A small sound file of every format here.
pub fn samples() -> Vec<(&'static str, Vec<u8>)> {
    use image::ImageFormat::{Bmp, Gif, Jpeg, Png, Tga};
    let text = b"Words, words, words, words, words, words, words, words.";
    vec![
        ("a.png", build::encoded(Png)),
        ("a.bmp", build::encoded(Bmp)),
        ("a.tga", build::encoded(Tga)),
        ("a.gif", build::encoded(Gif)),
        ("a.jpg", build::encoded(Jpeg)),
        ("interlaced.png", build::interlaced_png()),
        ("animated.png", build::apng()),
        ("animated.gif", build::animated_gif()),
        ("rle.bmp", build::rle_bmp()),
        ("indexed.tga", build::indexed_tga()),
        ("a.wav", build::wav(1, 2, 16, &[1, 0, 2, 0, 3, 0, 4, 0], &build::sampler(0, 1))),
        ("a.iff", build::iff()),
        ("a.ini", b"[Unit]\r\nName = \"Caf\xE9\" ; note\r\nSound=Game\\a.wav\r\nSpeed = 1.5\r\n".to_vec()),
        ("._a", build::apple_double()),
        ("a.gz", build::gzip("a.txt", text)),
        ("a.zlib", build::zlib(text)),
        ("a.mio0", crunch64::mio0::compress(text).unwrap().into()),
        ("a.yay0", crunch64::yay0::compress(text).unwrap().into()),
        ("a.szs", crunch64::yaz0::compress(text).unwrap().into()),
        ("a.7z", build::seven_zip(build::DEFLATE, &[("dir/a", text), ("b", b"second")])),
        ("a.zip", build::zip(b"a", text, 9, &[])),
        ("a.exe", [b"MZ\0\0".to_vec(), build::zip(b"a", text, 0, &build::unicode_path(b"a", "é"))].concat()),
    ]
}

/// A file on disk, for as long as this lasts.
struct Opened {
    node: Node,
    _folder: TempDir,
}

impl Opened {
    fn new(name: &str, bytes: &[u8]) -> Self {
        let folder = folder_of(&[(name, bytes)]);
        Self { node: open(folder.path().join(name)), _folder: folder }
    }

    fn document(&self) -> Arc<Document> {
        self.node.decoded()
    }

    fn problems(&self, least: Severity) -> String {
        self.node.problems_below(least).join("\n")
    }

    fn read(&self, path: &str) -> Vec<u8> {
        self.node.at(path).bytes().unwrap().all().read().unwrap().to_vec()
    }
}

#[test]
fn every_sample_is_told_by_its_content_and_read_whole() {
    let types = "PNG BMP TGA GIF JPEG PNG PNG GIF BMP TGA WAV IFF INI AppleDouble GZIP ZLIB MIO0 Yay0 Yaz0 7Z ZIP ZIP";
    for ((name, bytes), type_name) in samples().into_iter().zip(types.split(' ')) {
        for name in [name, "nameless", "misnamed.txt"] {
            let file = Opened::new(name, &bytes);
            assert_eq!(
                (file.node.type_name(), file.problems(Severity::Note).as_str()),
                (type_name, ""),
                "{name}"
            );
            assert_eq!(crate::library::Coverage::of(&file.node, &file.document()).unread, 0, "{type_name}");
        }
    }
}

#[test]
fn a_sample_that_is_cut_short_says_so() {
    // Text has no end to miss, and the other three are known only by being whole.
    let has_end = |name: &str| !matches!(name, "a.ini" | "._a" | "a.zlib" | "a.exe");
    for (name, bytes) in samples().into_iter().filter(|(name, _)| has_end(name)) {
        for len in (20..bytes.len()).step_by(3) {
            let problems = Opened::new(name, &bytes[..len]).problems(Severity::Error);
            assert!(!problems.is_empty() && !problems.contains(": internal"), "{name} at {len}: {problems}");
        }
    }
}

#[test]
fn notes_that_start_with_a_signature_are_text() {
    for start in ["MIO0", "Yaz0", "GIF89a", "FORM", "RIFF", "BM", "LIST", "x^"] {
        let text = format!("{start} is how such a file starts, as these notes say.");
        assert_eq!(Opened::new("notes", text.as_bytes()).node.type_name(), "TEXT", "{start}");
    }
}

#[test]
fn macos_metadata_is_not_taken_for_the_file_that_it_is_named_after() {
    for name in ["._WELCOME_C355667F_.TXT", "._LEVEL.DGC", "._tcanim.toc", "._disc.cue", "._a.zip"] {
        let file = Opened::new(name, &build::apple_double());
        assert_eq!((file.node.type_name(), file.problems(Severity::Note).as_str()), ("AppleDouble", ""));
    }
}
