//! Archives in both byte orders, name files and loose payloads.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| assetscope::internals::fuzz(
    &["INPUT.DGC", "INPUT.DPS", "INPUT.NGC", "A_1234ABCD_.TMESH", "A_1234ABCD_.TGA"],
    bytes
));
