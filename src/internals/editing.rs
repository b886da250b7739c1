//! The patch readers, for their fuzz target.

use crate::bytes::Layer;
use crate::edit::patch;
use crate::jobs::Progress;

/// Reads `bytes` as an IPS patch and as the actions of a BPS patch, and makes a patch between its two halves.
pub fn fuzz_patches(bytes: &[u8]) {
    let (source, rest) = bytes.split_at(bytes.first().map_or(0, |len| bytes.len().min((*len).into())));
    let _ = patch::apply(&[patch::ips::MAGIC, rest].concat(), source);
    // With right checksums, since a fuzzer would never find those.
    let sum = crc32fast::hash(source).to_le_bytes();
    let unsealed = [patch::bps::MAGIC, rest, &sum, &sum].concat();
    let _ = patch::apply(&[&unsealed[..], &crc32fast::hash(&unsealed).to_le_bytes()].concat(), source);

    let [old, new] = [source, rest].map(|it| Layer::of_bytes("file", it.to_vec()));
    let made = patch::bps::between(&old, &new, &Progress::default()).and_then(|it| patch::apply(&it, source));
    assert!(made.is_ok_and(|target| target == rest), "a patch did not make its target");
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn the_patch_readers_survive_any_bytes(bytes in prop::collection::vec(prop_oneof![0..4u8, 0x80..0x90u8, any::<u8>()], 0..200)) {
            super::fuzz_patches(&bytes);
        }
    }
}
