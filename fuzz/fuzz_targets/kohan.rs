//! TGR sprites and TGX archives.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| assetscope::internals::fuzz(&["input.tgr", "input.tgx"], bytes));
