//! Pictures, WAV, IFF and RIFF, INI files, text, AppleDouble and compressed blocks, as files and through `scan`.
#![no_main]

use assetscope::internals::{exercise_scan, fuzz, fuzz_beside};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match bytes.first() {
        Some(b'[' | b';') => fuzz_beside("input.ini", bytes, &[("a.wav", b"")]),
        _ => fuzz(&["input.bin", "input.tga", "input.ini"], bytes),
    }
    exercise_scan(bytes, bytes.len() as u64);
});
