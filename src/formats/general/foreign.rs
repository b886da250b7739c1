//! Archives that cannot be read here. They are named, so that none is taken for an empty one.

use crate::bytes::Error;
use crate::formats::{Candidate, Identity};

/// Each one's name, and its signature with the offset where that lies.
const ARCHIVES: &[(&str, usize, &[u8])] = &[
    ("RAR", 0, b"Rar!\x1A\x07"),
    ("XZ", 0, b"\xFD7zXZ\0"),
    ("Zstandard", 0, b"\x28\xB5\x2F\xFD"),
    ("LZ4", 0, b"\x04\x22\x4D\x18"),
    ("lzip", 0, b"LZIP\x01"),
    ("compress", 0, b"\x1F\x9D\x90"),
    ("CAB", 0, b"MSCF\0\0\0\0"),
    ("InstallShield", 0, b"ISc("),
    ("ACE", 7, b"**ACE**"),
    ("StuffIt", 0, b"StuffIt (c)1997-"),
    ("StuffIt", 10, b"rLau"),
    ("tar", 257, b"ustar\0"),
    ("tar", 257, b"ustar  \0"),
];

pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let name = match candidate.head {
        [b'B', b'Z', b'h', b'1'..=b'9', rest @ ..] if rest.starts_with(b"1AY&SY") => "bzip2",
        [_, _, b'-', b'l', b'h', b'0'..=b'7' | b'd', b'-', rest @ ..]
            if matches!(rest.get(13), Some(0..=3)) =>
        {
            "LHA"
        }
        // The main header of an ARJ archive is short, and has the file type 2.
        [0x60, 0xEA, _, 0..=10, 30..=46, _, _, _, _, _, 2, ..] => "ARJ",
        head => {
            ARCHIVES
                .iter()
                .find(|(_, at, signature)| head.get(*at..).is_some_and(|it| it.starts_with(signature)))?
                .0
        }
    };
    let advice = format!("{name} archives cannot be read; unpack this one with another tool first");
    Some(Identity::unreadable_archive(name, Error::unsupported("archive.unsupported", advice)))
}
