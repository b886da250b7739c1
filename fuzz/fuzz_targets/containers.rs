//! Zip files, ISO 9660 and GameCube images, CHD and text.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| assetscope::internals::fuzz(&["input.zip", "input.iso"], bytes));
