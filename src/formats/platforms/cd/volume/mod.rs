//! The file system: the Green Book's, and ISO 9660, which it is a variant of.

mod directory;
mod label;

use std::collections::{HashSet, VecDeque};
use std::ops::Range;

pub use self::directory::Record;
pub use self::label::Label;
use super::image::Image;
use super::sector::FORM_1_BYTES;
pub use super::standard::{LABEL_BLOCK, Standard};
use crate::bytes::{Endian, Error, Layer, Reader, Result, Span, limits};

const MOST_LABELS: usize = 32;
const TERMINATOR: u8 = 255;

impl Standard {
    /// ISO 9660 stores each number in both byte orders; the Green Book leaves the first copy zero.
    fn number<T>(
        self,
        r: &mut Reader,
        name: &'static str,
        read: fn(&mut Reader, &'static str) -> Result<T>,
    ) -> Result<T> {
        if self == Self::GreenBook {
            r.skip("padding", size_of::<T>())?;
            return read(r, name);
        }
        r.set_endian(Endian::Little);
        let number = read(r, name);
        r.set_endian(Endian::Big);
        read(r, "big_endian_copy")?;
        number
    }
}

/// A file or directory, and the directories that lead to it.
#[derive(Clone)]
pub struct Listed {
    pub folders: Vec<String>,
    pub record: Record,
}

pub struct Volume {
    pub label: Label,
    /// Files, and directories that hold nothing.
    pub listed: Vec<Listed>,
    /// The blocks of the labels and directories.
    pub structures: Vec<(&'static str, Range<i64>)>,
}

/// `None` if the disc has no label.
pub fn read(r: &mut Reader, image: &Image) -> Result<Option<Volume>> {
    let Some(sectors) = image.data(LABEL_BLOCK..LABEL_BLOCK + MOST_LABELS as i64) else { return Ok(None) };
    let head = |index: usize| sectors.peek(index, 8).and_then(|head| Some((head[0], Standard::of(&head)?)));
    let mut heads: Vec<(u8, Standard)> = Vec::new();
    while let Some(next) = head(heads.len()).filter(|_| heads.last().is_none_or(|it| it.0 != TERMINATOR)) {
        heads.push(next);
    }
    let Some(&(_, standard)) = heads.first() else { return Ok(None) };
    let primary = heads.iter().position(|(kind, _)| *kind == 1).unwrap_or(0);
    let labels = sectors.plain("disc label", (heads.len() * FORM_1_BYTES) as u64);
    let label = r.open(&labels.all(), |r| label::read_all(r, standard, primary))?;
    let structures = vec![("label_sectors", LABEL_BLOCK..LABEL_BLOCK + heads.len() as i64)];
    let mut walk =
        Walk { image, seen: HashSet::new(), volume: Volume { label, listed: Vec::new(), structures } };
    r.attempt(|r| walk.read_directories(r));
    Ok(Some(walk.volume))
}

struct Walk<'a> {
    image: &'a Image,
    /// Directory blocks. None is read twice, which bounds the work by the size of the image.
    seen: HashSet<i64>,
    volume: Volume,
}

impl Walk<'_> {
    fn read_directories(&mut self, r: &mut Reader) -> Result<()> {
        let root = self.root(r)?;
        let mut pending = VecDeque::from([(Vec::new(), root)]);
        r.group("directories", |r| {
            while let Some((path, record)) = pending.pop_front() {
                let name = if path.is_empty() { "root".to_owned() } else { path.join("/") };
                let records = r.attempt(|r| r.group(name, |r| self.read_directory(r, &path, &record)));
                let records = records.unwrap_or_default();
                if let ([folders @ .., _], []) = (&path[..], &records[..]) {
                    self.volume.listed.push(Listed { folders: folders.into(), record });
                }
                for record in records {
                    limits::MEMBERS.check((self.volume.listed.len() + pending.len()) as u64)?;
                    if record.is_directory {
                        pending.push_back(([&path[..], std::slice::from_ref(&record.name)].concat(), record));
                    } else {
                        self.volume.listed.push(Listed { folders: path.clone(), record });
                    }
                }
            }
            Ok(())
        })
    }

    /// The Green Book's label has no record of the root: the path table leads to it.
    fn root(&mut self, r: &mut Reader) -> Result<Record> {
        let Label { standard, root, path_table_block, path_table_bytes, path_table_field, .. } =
            self.volume.label.clone();
        if let Some(root) = root {
            return Ok(root);
        }
        let table =
            self.payload("path table", path_table_block.into(), path_table_bytes.into(), &path_table_field)?;
        self.volume.structures.push(("path_table_sectors", blocks(path_table_block.into(), table.len())));
        let (block, field) = r.open(&table.all(), |r| r.group("path_table", directory::read_path_table))?;
        let first = self.payload("root directory", block, FORM_1_BYTES as u64, &field)?;
        let own = Reader::quietly(&first.all(), |r| Record::read(r, standard))?;
        Ok(Record { block, span: field, ..own })
    }

    fn read_directory(&mut self, r: &mut Reader, path: &[String], record: &Record) -> Result<Vec<Record>> {
        let name = format!("directory /{}", path.join("/"));
        limits::PATH_DEPTH.check(2 * path.len() as u64).map_err(|error| error.at(record.span.clone()))?;
        let layer = self.payload(&name, record.block, record.size, &record.span)?;
        limits::UNPACKED_BYTES.check(layer.len()).map_err(|error| error.at(record.span.clone()))?;
        let extent = blocks(record.block, layer.len());
        if !extent.clone().all(|block| self.seen.insert(block)) {
            let message = format!("the {name} leads back to a directory that is listed already");
            return Err(Error::damaged("cd.directory.cycle", message).at(record.span.clone()));
        }
        self.volume.structures.push(("directory_sectors", extent));
        let standard = self.volume.label.standard;
        let records = r.open(&layer.all(), |r| Ok(directory::read(r, standard)))?;
        layer.all().charge_members(records.len()).map(|()| records)
    }

    /// `field` is what points there.
    fn payload(&self, name: &str, block: i64, len: u64, field: &Span) -> Result<Layer> {
        let past = || {
            Error::damaged(
                "cd.structure.past_end",
                format!("the {name} lies at block {block}, past the end of the image"),
            )
        };
        let sectors = self.image.data(blocks(block, len)).ok_or_else(|| past().at(field.clone()))?;
        Ok(sectors.plain(name, len))
    }
}

/// The blocks that `len` bytes take. A directory counts 2048 to each, whatever their form.
fn blocks(first: i64, len: u64) -> Range<i64> {
    first..first + len.div_ceil(FORM_1_BYTES as u64) as i64
}
