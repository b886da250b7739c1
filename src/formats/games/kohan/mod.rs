//! TimeGate's Kohan: TGR sprites, and the TGX and TGW archives that hold them.
//!
//! Sources:
//! - tgrlib, by tim-de and Sceadu, for sprites: <https://github.com/tim-de/tgrlib>
//! - pytgx, by tim-de, for archives: <https://github.com/tim-de/pytgx>

mod archive;
mod chunks;
mod frames;
mod guesses;
mod header;
mod repaint;
mod sprite;
#[cfg(test)]
mod tests;
mod tile;

use crate::asset::Kind;
use crate::formats::Confidence::Certain;
use crate::formats::{Candidate, Guesses, Identity, Packer, Registry, Signature};

pub fn register(registry: &mut Registry) {
    registry.add_with("tgr", "Kohan sprite", Certain, probe_sprite).described_in("kohan.md");
    registry.add_with("tgx", "Kohan archive", Certain, probe_archive).described_in("kohan.md").mark_release();
    registry.extend(Guesses(guesses::GUESSES));
    for magic in [b"\x0C\0\x01\0", b"\x0F\0\x01\0"] {
        registry.extend(Signature { magic, len: |head, _| archive::archive_len(head) });
    }
    registry.extend(Packer { extension: "tgx", pack: archive::pack });
    frames::CODINGS.iter().for_each(|coding| registry.extend(coding));
}

fn probe_sprite(&Candidate { head, bytes, is_chosen, .. }: &Candidate) -> Option<Identity> {
    let is_sprite = head.starts_with(b"FORM") && head.get(8..12) == Some(b"TGAR");
    (is_sprite || is_chosen).then(|| Identity::new(Kind::Sprite, "TGR", sprite::Sprite(bytes.clone())))
}

fn probe_archive(&Candidate { head, bytes, is_chosen, .. }: &Candidate) -> Option<Identity> {
    let type_name = archive::type_name(head).or(is_chosen.then_some("TGX"))?;
    Some(Identity::new(Kind::Container, type_name, archive::Archive(bytes.clone())))
}
