//! Files that some tool took out of the ROM, and finding what they refer to among their neighbours.

use std::sync::{Arc, OnceLock};

use super::form::{Packaging, Stored, Tag, form_header, tag_text};
use super::rom::FileSystem;
use super::table::Layout;
use crate::asset::{Asset, Kind};
use crate::bytes::{Layer, Reader, Result, cache};
use crate::formats::games::pilotwings::game::{Item, Shelf};
use crate::formats::games::pilotwings::graphics::texture;
use crate::formats::games::pilotwings::nodes;
use crate::formats::games::pilotwings::nodes::Home;
use crate::formats::games::pilotwings::types::{FileType, Numbering};
use crate::formats::{Candidate, Content, Context, Entry, Identity, Place};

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
    let (file_type, stored) = (FileType::known(tag)?, Stored { layer, packaging });
    let inner = nodes::identity(file_type, &stored, Home::Folder, None);
    let file = LooseFile { file_type, stored, inner: inner.content.clone(), own_index: OnceLock::new() };
    Some(Identity { content: Arc::new(file), ..inner })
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

struct LooseFile {
    file_type: &'static FileType,
    stored: Stored,
    inner: Arc<dyn Content>,
    /// Only textures store their index.
    own_index: OnceLock<Option<usize>>,
}

impl Content for LooseFile {
    fn is_branch(&self) -> bool {
        self.inner.is_branch()
    }

    fn children(&self, cx: &mut Context) -> Result<Vec<Entry>> {
        self.inner.children(cx)
    }

    fn unpacked(&self) -> Result<Option<Layer>> {
        self.inner.unpacked()
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        self.inner.decode(r, cx)
    }
}

/// The folder in which a loose file's references are looked up. A raw export has a folder for each type,
/// and then it is the one around those.
pub fn top_of(folder: &dyn Place) -> &dyn Place {
    let is_of_a_type = FileType::all().any(|it| tag_text(it.tag).eq_ignore_ascii_case(folder.name()));
    folder.outer().filter(|_| is_of_a_type).unwrap_or(folder)
}

/// The assets in a folder of loose files and in its folders that are named after types. Textures go by
/// their own index, and the rest by their names.
pub fn shelf_of(top: &dyn Place, own: &Layer) -> Result<Arc<Shelf>> {
    let by_type = FileType::all().filter_map(|it| top.named(&tag_text(it.tag)));
    let by_type: Vec<_> = by_type.filter(|place| place.bytes().is_none()).collect();
    let first_file = top.first_file().or_else(|| by_type.iter().find_map(|folder| folder.first_file()));
    let anchor = first_file.unwrap_or_else(|| own.clone());
    cache::get(&anchor.all(), top.version(), || {
        let folders = by_type.iter().map(|folder| (format!("{}/", folder.name()), folder.inner()));
        let folders: Vec<_> = std::iter::once((String::new(), top.inner())).chain(folders).collect();
        let places = folders.iter().flat_map(|(prefix, places)| places.iter().map(move |it| (prefix, &**it)));
        let files =
            places.filter_map(|(prefix, place)| Some((place.content()?, prefix.as_str(), place.name())));
        Ok(shelve(files.collect(), &anchor))
    })
}

/// Each file comes with the path of its folder and its name.
fn shelve(mut files: Vec<(&LooseFile, &str, &str)>, anchor: &Layer) -> Shelf {
    files.sort_by_cached_key(|(_, _, name)| number_in(name));
    let mut shelf = Shelf::loose(anchor);
    for (file, folder, name) in files {
        let path = format!("{folder}{name}");
        let named_index =
            name.split('.').next().and_then(|stem| stem.parse().ok()).filter(|_| !folder.is_empty());
        let (tag, stored) = (file.file_type.tag, file.stored.clone());
        let item = |path: String, stored| Item { path, stored, user_index: None };
        match stored.packaging {
            Packaging::Payload(chunk) if chunk != *b"COMM" => {}
            _ if tag == *b"UVTX" => {
                if let Some(index) = *file.own_index.get_or_init(|| texture::own_index(&stored)) {
                    shelf.insert(tag, index, item(path, stored));
                }
            }
            Packaging::Form(_) if file.file_type.numbering == Numbering::Chunks => {
                for (index, stored) in nodes::assets_in(&stored).enumerate() {
                    shelf.insert(tag, index, item(format!("{path}/{index}"), stored));
                }
            }
            // Only the last chunk of such a file was kept, and its index is lost.
            _ if file.file_type.numbering == Numbering::Chunks => {}
            _ => match named_index {
                Some(index) => shelf.insert(tag, index, item(path, stored)),
                None => {
                    shelf.has_guessed_models |= tag == *b"UVMD";
                    shelf.push(tag, item(path, stored));
                }
            },
        }
    }
    shelf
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
