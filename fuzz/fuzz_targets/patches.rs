//! BPS and IPS patches.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| assetscope::internals::fuzz_patches(bytes));
