//! Files that some tool took out of the ROM, and finding what they refer to among their neighbours.

use super::form::{Packaging, Stored, Tag, form_header};
use super::rom::FileSystem;
use super::table::Layout;
use crate::asset::Kind;
use crate::formats::games::pilotwings::game::{Catalog, Item};
use crate::formats::games::pilotwings::graphics::texture;
use crate::formats::games::pilotwings::nodes::{self, AssetNode};
use crate::formats::games::pilotwings::types::{FileType, Numbering};
use crate::formats::kit::Resolver;
use crate::formats::kit::loose::{self, Neighbour};
use crate::formats::{Candidate, Identity, Place};

pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let layer = candidate.bytes.clone();
    let (tag, packaging) = match form_header(candidate.head) {
        Some((tag, len))
            if tag == *b"UVSY" && candidate.head.get(len as usize..).and_then(form_header).is_some() =>
        {
            let files = FileSystem::new(layer.clone(), Layout::walk(&layer, 0), None);
            return Some(Identity::new(Kind::Container, "Pilotwings 64 files", files));
        }
        Some((tag, _)) => (tag, Packaging::Form(tag)),
        None => payload_name(candidate.name).map(|(tag, chunk)| (tag, Packaging::Payload(chunk)))?,
    };
    let node = AssetNode::new(FileType::known(tag)?, &Stored { layer, packaging });
    Some(nodes::identity(AssetNode { neighbours: Some(neighbours), ..node }))
}

/// The file type and chunk tag in a name like `UVMD_0xE5138_0_COMM.bin`. Nothing else marks a bare payload.
fn payload_name(name: &str) -> Option<(Tag, Tag)> {
    let name = name.to_ascii_uppercase();
    let parts: Vec<&str> = name.strip_suffix(".BIN").unwrap_or(&name).split('_').collect();
    let [file_type, offset, counter, chunk] = parts[..] else { return None };
    u32::from_str_radix(offset.strip_prefix("0X")?, 16).and(counter.parse::<u32>()).ok()?;
    Some((file_type.as_bytes().try_into().ok()?, format!("{chunk:4}").as_bytes().try_into().ok()?))
}

/// The number in a name, whether that is a table index or an offset. Reading decimal as hexadecimal keeps
/// the order, which is all that is wanted.
fn number_in(name: &str) -> Option<u64> {
    let mut words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    words
        .find_map(|word| u64::from_str_radix(word.trim_start_matches("0x").trim_start_matches("0X"), 16).ok())
}

fn neighbours(place: &dyn Place) -> Option<Resolver<Catalog>> {
    let top = top_of(place.outer()?);
    let catalog = loose::catalog(top, |name, depth| depth == 1 && is_type_name(name), catalog_of);
    Some(Resolver::new(catalog.ok()?, top))
}

/// The folder in which a loose file's references are looked up. A raw export has a folder for each type,
/// and then it is the one around those.
fn top_of(folder: &dyn Place) -> &dyn Place {
    if is_type_name(folder.name()) { folder.outer().unwrap_or(folder) } else { folder }
}

fn is_type_name(name: &str) -> bool {
    FileType::all().any(|it| it.tag.eq_ignore_ascii_case(name.as_bytes()))
}

/// Textures go by their own index, and the rest by their names.
fn catalog_of(mut files: Vec<Neighbour>) -> Catalog {
    files.sort_by_cached_key(|file| number_in(file.place.name()));
    let mut catalog = Catalog::loose();
    for Neighbour { place, path } in files {
        let Some(file) = place.content::<AssetNode>().filter(|it| it.neighbours.is_some()) else { continue };
        let named_index =
            place.name().split('.').next().and_then(|stem| stem.parse().ok()).filter(|_| path.contains('/'));
        let (tag, stored) = (file.file_type.tag, file.stored.clone());
        let item = |path: String, stored| Item { path, stored, user_index: None };
        match stored.packaging {
            Packaging::Payload(chunk) if chunk != *b"COMM" => {}
            _ if tag == *b"UVTX" => {
                if let Some(index) = *file.own_index.get_or_init(|| texture::own_index(&stored)) {
                    catalog.insert(tag, index, item(path, stored));
                }
            }
            _ if file.holds_assets() => {
                for (index, stored) in nodes::assets_in(&stored).enumerate() {
                    catalog.insert(tag, index, item(format!("{path}/{index}"), stored));
                }
            }
            // Only the last chunk of such a file was kept, and its index is lost.
            _ if file.file_type.numbering == Numbering::Chunks => {}
            _ => match named_index {
                Some(index) => catalog.insert(tag, index, item(path, stored)),
                None => {
                    catalog.has_guessed_models |= tag == *b"UVMD";
                    catalog.push(tag, item(path, stored));
                }
            },
        }
    }
    catalog
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_of_every_known_extractor_give_a_number() {
        let numbers = ["0007_UVMD.bin", "UVMD_005b88", "UVMD_0xE5138_0_COMM.bin", "cottage"].map(number_in);
        assert_eq!(numbers, [Some(7), Some(0x5B88), Some(0xE5138), None]);
        assert_eq!(payload_name("uvtx_0x240100_0_comm.bin"), Some((*b"UVTX", *b"COMM")));
        assert_eq!(payload_name("UVTX_old_0_COMM.bin"), None);
    }
}
