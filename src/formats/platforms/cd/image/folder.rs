//! Finds the data files of a cue sheet or a control file, which are often not named quite as it says.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::ecm;
use crate::bytes::{Error, Layer, Reader, Result};
use crate::formats::Place;
pub use crate::formats::kit::rebuild::stem;

pub const IMAGE_EXTENSIONS: [&str; 3] = ["bin", "img", "iso"];

/// The bytes of a data file as they were ripped.
pub fn unwrapped(r: &mut Reader, data: &Layer) -> Result<Layer> {
    if data.head(ecm::MAGIC.len() as u64)? == ecm::MAGIC { ecm::unpack(r, data) } else { Ok(data.clone()) }
}

/// The folder or archive that holds a sheet.
pub struct Folder<'a> {
    pub sheet: &'a dyn Place,
    /// By folded name. Made only when a name is not found as it is written.
    listing: OnceCell<HashMap<String, Vec<Box<dyn Place>>>>,
}

/// Letter case does not count, nor whether an accent is a character of its own, as it is on macOS.
fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

pub fn segments(path: &str) -> Vec<&str> {
    path.split(['/', '\\']).filter(|segment| *segment != ".").collect()
}

impl<'a> Folder<'a> {
    pub fn of(sheet: &'a dyn Place) -> Self {
        Self { sheet, listing: OnceCell::new() }
    }

    /// The file at this path, in any ASCII letter case.
    pub fn exact(&self, path: &[&str]) -> Option<Layer> {
        let (first, rest) = path.split_first()?;
        self.file_below(&*self.sheet.sibling(first)?, rest)
    }

    /// The file at this path with any spelling of its accents, or else its ECM file.
    pub fn similar(&self, path: &[&str]) -> Option<Layer> {
        let find = |path: &[&str]| {
            self.exact(path).or_else(|| {
                let (first, rest) = path.split_first().filter(|(first, _)| !first.is_ascii())?;
                let [only] = &self.listing().get(&folded(first))?[..] else { return None };
                self.file_below(&**only, rest)
            })
        };
        let (name, folders) = path.split_last()?;
        find(path).or_else(|| find(&[folders, &[format!("{name}.ecm").as_str()]].concat()))
    }

    /// The only file with one of these endings. With a second sheet in the folder, it could be that one's.
    pub fn only(&self, endings: &[String]) -> Option<Layer> {
        // macOS keeps the metadata of each file in a companion whose name starts with `._`.
        let visible = || self.listing().iter().filter(|(name, _)| !name.starts_with("._"));
        let sheets = visible().filter(|(name, _)| name.ends_with(".cue") || name.ends_with(".ccd"));
        if sheets.flat_map(|(_, places)| places).any(|sheet| stem(sheet.name()) != stem(self.sheet.name())) {
            return None;
        }
        let is_wanted =
            |name: &str| endings.iter().any(|it| name.trim_end_matches(".ecm").ends_with(&folded(it)));
        let mut found = visible().filter(|(name, _)| is_wanted(name)).flat_map(|(_, places)| places);
        let only = found.next().filter(|_| found.next().is_none())?;
        self.file_below(&**only, &[])
    }

    /// Refuses a file that a link on disk leads out of the sheet's folder tree.
    pub fn confine(&self, data: Layer) -> Result<Layer> {
        let (Some(path), Some(sheet)) = (data.file(), self.sheet.bytes().and_then(Layer::file)) else {
            return Ok(data);
        };
        let folder_of = |sheet: &Path| sheet.parent()?.canonicalize().ok();
        let folders = [std::path::absolute(sheet), sheet.canonicalize()].map(|sheet| folder_of(&sheet.ok()?));
        let is_inside = |path: &Path| folders.iter().flatten().any(|folder| path.starts_with(folder));
        if path.canonicalize().is_ok_and(|path| is_inside(&path)) {
            Ok(data)
        } else {
            Err(outside(data.name()))
        }
    }

    fn file_below(&self, top: &dyn Place, path: &[&str]) -> Option<Layer> {
        match path {
            [] => top.bytes().filter(|bytes| Some(*bytes) != self.sheet.bytes()).cloned(),
            [name, rest @ ..] => self.file_below(&*top.named(name)?, rest),
        }
    }

    fn listing(&self) -> &HashMap<String, Vec<Box<dyn Place>>> {
        self.listing.get_or_init(|| {
            let mut listing = HashMap::<_, Vec<_>>::new();
            for place in self.sheet.outer().map(Place::inner).unwrap_or_default() {
                // Bytes of a name that are not UTF-8 then read as the same bytes do in the sheet.
                let on_disk = place.bytes().and_then(Layer::file).and_then(Path::file_name);
                let name = folded(&on_disk.map_or(place.name().into(), |name| name.to_string_lossy()));
                listing.entry(name).or_default().push(place);
            }
            listing
        })
    }
}

pub fn outside(name: &str) -> Error {
    Error::damaged(
        "cue.file.outside",
        format!("{name:?} lies outside the cue sheet's folder, so it is not read"),
    )
}
