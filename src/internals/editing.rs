//! Editing, for the benchmarks and the fuzz target.

use std::hint::black_box;

use crate::asset::scene::Form;
use crate::asset::{Asset, Settings};
use crate::bytes::{Layer, Result};
use crate::edit::{Edit, Edited, patch};
use crate::jobs::Progress;
use crate::library::{Detail, Library};

/// A library as the window has it, with edits over it.
pub struct Editor(Edited);

impl Default for Editor {
    fn default() -> Self {
        Self(Edited::new(&Library::new(Detail::Fields)))
    }
}

impl Editor {
    /// Types a value into a field.
    pub fn set(&mut self, field: &str, text: &str) -> Result<()> {
        self.0 = self.0.add(vec![Edit::value(field.into(), text)], &Progress::default())?;
        Ok(())
    }

    /// Makes all that the renderer is given for the scene at `address`.
    pub fn show(&self, address: &str) -> Result<()> {
        let document = self.0.library().node(address)?.document(&Settings::new(), &Progress::default())?;
        let Asset::Scene(scene) = &document.asset else { return Ok(()) };
        for object in &scene.objects {
            if let Form::Mesh(mesh) = &object.form {
                black_box(mesh.vertices.len());
            }
        }
        Ok(())
    }
}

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
