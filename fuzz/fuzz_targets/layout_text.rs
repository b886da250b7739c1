//! The YAML of a layout, and its checking.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| assetscope::internals::fuzz_layout_text(bytes));
