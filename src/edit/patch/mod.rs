//! BPS and IPS patches.
//!
//! Sources:
//! - byuu's specification of BPS, which is in the public domain
//! - The IPS format, with the truncation extension of Lunar IPS

pub mod bps;
pub mod ips;

use super::apply::own_bytes;
use super::list::crc32;
use crate::asset::Settings;
use crate::bytes::{Error, Layer, Patches, Result};
use crate::formats::Context;
use crate::jobs::Progress;
use crate::library::Node;

fn damaged(format: &str, at: usize, cause: impl std::fmt::Display) -> Error {
    Error::usage(format!("the {format} patch is damaged at {at:#X}: {cause}"))
}

/// What a patch of either format makes of `source`.
pub fn apply(patch: &[u8], source: &[u8]) -> Result<Vec<u8>> {
    match patch {
        _ if patch.starts_with(bps::MAGIC) => bps::Patch::read(patch)?.apply(source),
        _ if patch.starts_with(ips::MAGIC) => ips::apply(patch, source),
        _ => Err(Error::usage("this is neither a BPS nor an IPS patch")),
    }
}

/// Gives the old bytes in words.
pub(super) fn lay_over(
    node: &Node,
    patch: &[u8],
    patches: &mut Patches,
    progress: &Progress,
) -> Result<String> {
    let target = target_of(node, patch, progress)?;
    if patches.is_pending_inside(&target) {
        return Err(Error::usage("a patch must come before the edits of compressed or resized members"));
    }
    let old = target.read_whole()?;
    patches.replace(&target, apply(patch, &old)?)?;
    Ok(super::size_and_crc(&old))
}

/// Patches are made for a ROM in big-endian order, and for the tracks of a disc rather than its cue sheet.
fn target_of(node: &Node, patch: &[u8], progress: &Progress) -> Result<Layer> {
    let (own, content, place, options) =
        (own_bytes(node)?, &node.identity().content, node.place(), Settings::new());
    let dumped = content.dump_files(&mut Context::new(&*place, &options, progress)).unwrap_or_default();
    let mut dumped = dumped.into_iter().map(|(_, layer)| layer);
    if !patch.starts_with(bps::MAGIC) {
        // IPS has no checksum to choose by.
        return Ok(dumped.next().filter(|_| dumped.len() == 0).unwrap_or_else(|| own.clone()));
    }
    let patch = bps::Patch::read(patch)?;
    for layer in [own.clone()].into_iter().chain(content.partners(&*place)).chain(dumped) {
        if layer.len() == patch.source_len && crc32(&layer, progress)? == patch.source_crc {
            return Ok(layer);
        }
    }
    Err(patch.other_source(own.len(), crc32(own, progress)?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn patch_of(source: &[u8], target: &[u8]) -> Vec<u8> {
        let [source, target] = [source, target].map(|it| Layer::of_bytes("file", it.to_vec()));
        bps::between(&source, &target, &Progress::default()).unwrap()
    }

    /// A BPS patch with these bytes after its signature, and right checksums.
    fn sealed(body: &[u8], source: &[u8], target: &[u8]) -> Vec<u8> {
        let sums = [source, target].map(|it| crc32fast::hash(it).to_le_bytes());
        let patch = [bps::MAGIC, body, sums.as_flattened()].concat();
        [&patch[..], &crc32fast::hash(&patch).to_le_bytes()].concat()
    }

    fn refusal(patch: &[u8], source: &[u8]) -> String {
        apply(patch, source).unwrap_err().to_string()
    }

    #[test]
    fn each_action_of_bps_does_what_the_specification_says() {
        // Sizes 4 and 9, no metadata. Read 1, give "X", copy 2 from source 2, copy 5 from target 2.
        let body = [0x84, 0x89, 0x80, 0x80, 0x81, b'X', 0x86, 0x84, 0x93, 0x84];
        assert_eq!(apply(&sealed(&body, b"abcd", b"aXcdcdcdc"), b"abcd").unwrap(), b"aXcdcdcdc");
    }

    #[test]
    fn a_patch_for_another_file_or_with_a_flipped_bit_is_refused() {
        let mut patch = patch_of(b"the source", b"the target");
        assert!(refusal(&patch, b"the sourcE").contains("is for another file"));
        patch[8] ^= 1;
        assert!(refusal(&patch, b"the source").contains("checksum"));
    }

    #[test]
    fn a_tiny_patch_cannot_ask_for_a_huge_file() {
        let body = [0x80, 0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x80, 0x80];
        assert!(refusal(&sealed(&body, b"", b""), b"").contains("limit"));
    }

    #[test]
    fn bytes_that_only_moved_are_not_in_the_patch() {
        let source: Vec<u8> =
            (0..20_000u32).flat_map(|it| it.wrapping_mul(0x9E37_79B9).to_le_bytes()).collect();
        let target = [&source[..999], b"inserted", &source[999..], &[0xFF; 5000]].concat();
        let patch = patch_of(&source, &target);
        assert!(patch.len() < 64, "{}", patch.len());
        assert_eq!(apply(&patch, &source).unwrap(), target);
    }

    #[test]
    fn ips_overwrites_fills_grows_and_truncates() {
        let patch = b"PATCH\0\0\x01\0\x02XY\0\0\x05\0\0\0\x03zEOF";
        assert_eq!(apply(patch, b"abcd").unwrap(), b"aXYd\0zzz");
        assert_eq!(apply(&[&patch[..], b"\0\0\x03"].concat(), b"abcd").unwrap(), b"aXY");
        assert!((0..patch.len()).all(|len| apply(&patch[..len], b"abcd").is_err()));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn a_patch_makes_its_target(source in prop::collection::vec(0..3u8, 0..300), target in prop::collection::vec(0..3u8, 0..300)) {
            prop_assert_eq!(apply(&patch_of(&source, &target), &source).unwrap(), target);
        }

        #[test]
        fn any_actions_give_the_promised_file_or_an_error(actions in prop::collection::vec(0x7C..0x98u8, 0..12)) {
            let patch = sealed(&[&[0x84, 0x86, 0x80], &actions[..]].concat(), b"aaaa", b"aaaaaa");
            prop_assert!(apply(&patch, b"aaaa").map_or(true, |target| target == b"aaaaaa"));
        }
    }
}
