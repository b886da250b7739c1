//! A layout, a zero, and the bytes that it reads.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| assetscope::internals::fuzz_interpreter(bytes));
