//! ROMs, file systems and loose files.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| assetscope::internals::fuzz(
    &["input.z64", "0007_UVMD.bin", "UVMD_0xE5138_0_COMM.bin"],
    bytes
));
