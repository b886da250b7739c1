//! The layout of the animation index, and the files that it names.

use std::sync::Arc;

use super::is_descriptor;
use crate::bytes::{Array, Endian, Reader, Result};
use crate::formats::Place;
use crate::formats::platforms::cdi::real_time::RealTimeFile;

pub const HEADER_BYTES: usize = 4;
pub const ENTRY_BYTES: usize = 4;
pub const NAME_BYTES: usize = 16;

pub fn declared_len(files: usize, count: usize) -> u64 {
    (HEADER_BYTES + count * ENTRY_BYTES + files * NAME_BYTES) as u64
}

#[derive(Clone, Copy)]
pub struct Pointer {
    pub file: usize,
    pub sector: usize,
}

pub struct Index {
    /// What the counts in the header add up to.
    pub declared_len: u64,
    pub entries: Array<Pointer>,
    pub names: Array<String>,
}

/// A file that the index names.
pub struct Named {
    pub name: String,
    pub place: Option<Box<dyn Place>>,
    /// `None` if it is missing or has lost its subheaders.
    pub file: Option<Arc<RealTimeFile>>,
}

impl Index {
    pub fn read(r: &mut Reader, endian: Endian) -> Result<Self> {
        r.u8("version")?;
        let file_count = usize::from(r.u8("file_count")?);
        let count = usize::from(r.u16(("animation_count", "The high byte has only been seen as zero."))?);
        let entries = r.array("entries", count.min(r.remaining() / ENTRY_BYTES), ENTRY_BYTES, move |r| {
            let file = r.u8(("file", "Its place in the list of names."))?.into();
            r.u8(("unknown_0x01", "Always 8."))?;
            r.set_endian(endian);
            let doc = "Counts every sector from the file's first. The disc itself settles the byte order.";
            let sector = r.u16(("sector", doc))?.into();
            r.set_endian(Endian::Big);
            Ok(Pointer { file, sector })
        })?;
        let present = file_count.min(r.remaining() / NAME_BYTES);
        let names =
            r.array("names", present, NAME_BYTES, |r| r.text(("name", "Without its .rtf."), NAME_BYTES))?;
        r.tail();
        Ok(Self { declared_len: declared_len(file_count, count), entries, names })
    }

    pub fn files(&self, toc: &dyn Place) -> Vec<Named> {
        let files = self.names.iter().map(|name| {
            let name = format!("{}.rtf", name.replace(char::is_control, "_"));
            let place = toc.sibling(&name);
            Named { name, file: place.as_deref().and_then(<dyn Place>::shared_content), place }
        });
        files.collect()
    }

    /// Whether each entry lands on a descriptor, which takes one sector apiece to tell.
    pub fn landings(&self, files: &[Named]) -> Vec<bool> {
        let subheader =
            |entry: &Pointer| files.get(entry.file)?.file.as_ref()?.sectors.subheader(entry.sector);
        self.entries.iter().map(|entry| subheader(entry).is_some_and(is_descriptor)).collect()
    }
}

/// An index, and the files that it names.
pub struct Resolved {
    pub index: Index,
    pub endian: Endian,
    pub files: Vec<Named>,
    pub landings: Vec<bool>,
}
