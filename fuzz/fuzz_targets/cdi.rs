//! Disc images, cue sheets, real-time files, pictures, sounds, TOCs and BOLT libraries.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| assetscope::internals::fuzz(
    &["input.bin", "input.cue", "anims.rtf", "tcanim.toc"],
    bytes
));
