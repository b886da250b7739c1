use super::{Opened, build};
use crate::asset::Kind;
use crate::bytes::Severity;
use crate::jobs::Progress;

fn flipped(mut bytes: Vec<u8>, mark: &[u8]) -> Vec<u8> {
    let at = memchr::memmem::find(&bytes, mark).unwrap();
    bytes[at] ^= 1;
    bytes
}

fn names(file: &Opened) -> Vec<String> {
    file.node.children(&Progress::default()).unwrap().iter().map(|it| it.name().to_owned()).collect()
}

#[test]
fn a_zip_opens_behind_a_program_whether_or_not_its_offsets_count_that() {
    let zip = build::zip(b"a", b"text", 8, &[]);
    let unadjusted = [b"MZ\0\0", &zip[..]].concat();
    let mut adjusted = unadjusted.clone();
    let entry = memchr::memmem::find(&adjusted, b"PK\x01\x02").unwrap();
    [entry + 42, adjusted.len() - 6].into_iter().for_each(|at| adjusted[at] += 4);
    for bytes in [unadjusted, adjusted] {
        let file = Opened::new("setup.exe", &bytes);
        assert_eq!((file.read("a"), file.problems(Severity::Note)), (b"text".to_vec(), String::new()));
        assert_eq!(file.document().field("prefix").span.range(), 0..4);
    }
    assert_eq!(
        Opened::new("a.exe", b"MZ\0\0PK\x05\x06\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0").node.type_name(),
        "unknown"
    );
}

#[test]
fn a_unicode_path_counts_only_while_it_matches_the_name() {
    for (recorded_for, name) in [(b"\x82\xAE\xA8\xAD", "Воин"), (b"else", "é«¿¡")] {
        let zip = build::zip(b"\x82\xAE\xA8\xAD", b"text", 0, &build::unicode_path(recorded_for, "Воин"));
        assert_eq!(names(&Opened::new("a.zip", &zip)), [name]);
    }
}

#[test]
fn a_member_that_fails_its_checksum_is_an_error_and_its_neighbours_are_not() {
    let solid = build::seven_zip(build::COPY, &[("bad", b"spoilt"), ("good", b"kept")]);
    let lone = build::seven_zip(build::COPY, &[("bad", b"spoilt")]);
    for archive in [solid, lone, build::zip(b"bad", b"spoilt", 0, &[])] {
        let file = Opened::new("archive", &flipped(archive, b"spoilt"));
        let errors = file.node.at("bad").problems_below(Severity::Error).concat();
        assert!(errors.contains("member.crc"), "{errors}");
        if let Some(good) = file.node.child("good").unwrap() {
            assert_eq!((file.read("good"), good.problems_below(Severity::Note).len()), (b"kept".to_vec(), 0));
        }
    }
}

#[test]
fn a_gzip_member_is_named_by_the_header_or_else_by_the_file() {
    for (stored, file, name) in [
        ("dir/é.txt", "b.gz", "é.txt"),
        ("", "b.txt.GZ", "b.txt"),
        ("", "b.tgz", "b.tar"),
        ("", "b", "unpacked"),
    ] {
        assert_eq!(Opened::new(file, &build::gzip(stored, b"text")).read(name), b"text");
    }
}

#[test]
fn gzip_streams_in_a_row_are_one_file_and_what_follows_them_is_noted() {
    let file = Opened::new(
        "a.gz",
        &[build::gzip("a", b"one "), build::gzip("b", b"two"), b"junk".to_vec()].concat(),
    );
    assert_eq!((file.read("a"), file.problems(Severity::Warning)), (b"one two".to_vec(), String::new()));
    assert!(file.problems(Severity::Note).ends_with("stream.tail 4"));
}

#[test]
fn a_damaged_gzip_keeps_what_it_gave_and_the_member_says_so() {
    let text: Vec<u8> = (0..20_000).flat_map(|number: u32| format!("{number} ").into_bytes()).collect();
    let whole = build::gzip("a", &text);
    let wrong = flipped(whole.clone(), &crc32fast::hash(&text).to_le_bytes());
    for (bytes, cause) in [(&wrong[..], "stream.broken"), (&whole[..whole.len() / 2], "stream.broken")] {
        let file = Opened::new("a.gz", bytes);
        assert!(file.read("a").len() > 30_000 && text.starts_with(&file.read("a")));
        let errors = file.node.at("a").problems_below(Severity::Error).concat();
        assert!(errors.contains(cause), "{errors}");
    }
}

#[test]
fn bombs_are_refused_by_the_budget() {
    let zeros = vec![0; 1 << 20];
    let mut claiming = build::seven_zip(build::COPY, &[("a", b"12345")]);
    let size_at = memchr::memmem::find(&claiming, &[12, 0xFF, 5]).unwrap();
    claiming[size_at + 6] = 1;
    for (at, covered) in [(28, 37..claiming.len()), (8, 12..32)] {
        let checksum = crc32fast::hash(&claiming[covered]);
        claiming[at..at + 4].copy_from_slice(&checksum.to_le_bytes());
    }
    for bomb in [build::gzip("a", &zeros).repeat(400), claiming] {
        let errors = Opened::new("bomb", &bomb).problems(Severity::Error);
        assert!(errors.contains("limit.file.expansion"), "{errors}");
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    let tar = [&[b'a'][..], &[0; 256], b"ustar\0", &[0; 249]].concat();
    let cases: [(&[u8], &str, &str); 7] = [
        (b"Rar!\x1A\x07\x01\0", "archive.unsupported", "RAR"),
        (b"BZh91AY&SY\0", "archive.unsupported", "bzip2"),
        (&tar, "archive.unsupported", "tar"),
        (b"PK\x07\x08PK\x03\x04\0\0", "zip.split", "split"),
        (&build::zip(b"a", b"text", 14, &[]), "zip.members.unsupported 1 1", "LZMA"),
        (&build::seven_zip(&[6, 0xF1, 7, 1], &[("a", b"text")]), "7z.members.unsupported", "encrypted"),
        (&build::seven_zip(&[4, 0xF7, 0x11, 1], &[("a", b"text")]), "7z.members.unsupported", "ZSTD"),
    ];
    for (bytes, code, name) in cases {
        let file = Opened::new("archive", bytes);
        let problems = &file.document().problems;
        let is_named = problems.iter().any(|it| it.coded().starts_with(code) && it.message.contains(name));
        assert!(file.node.kind() == Kind::Container && is_named, "{name}: {problems:?}");
    }
}
