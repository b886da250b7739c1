//! The name file: lines of `-853289997 "WORLD"` that turn ids back into text.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use crate::bytes::{Layer, Result, latin1};

const USUAL_LINE_UNITS: usize = 48;

/// Names by id. They lie in one text, since there are thousands.
#[derive(Clone, Default)]
pub struct Names {
    text: String,
    by_id: HashMap<u32, Range<usize>>,
}

impl Names {
    pub fn insert(&mut self, id: u32, name: &str) {
        self.by_id.insert(id, self.text.len()..self.text.len() + name.len());
        self.text.push_str(name);
    }

    pub fn get(&self, id: u32) -> Option<&str> {
        self.text.get(self.by_id.get(&id)?.clone())
    }

    pub fn len(&self) -> usize {
        self.by_id.len()
    }
}

/// The id of a name: the CRC-32 of its Windows-1252 bytes.
pub fn hash(name: &str) -> u32 {
    crc32fast::hash(&encoding_rs::WINDOWS_1252.encode(name).0)
}

/// The text of a name file, one byte to a code unit however an editor has saved it.
pub struct Listing {
    pub units: Vec<u8>,
    pub mark_len: usize,
    pub unit_len: usize,
}

/// Ranges count in code units.
pub struct Line<'a> {
    pub range: Range<usize>,
    pub entry: Option<Named<'a>>,
}

pub struct Named<'a> {
    pub id: u32,
    pub name: Cow<'a, str>,
    pub number: Range<usize>,
    pub quoted: Range<usize>,
}

impl Listing {
    pub fn new(stored: &[u8]) -> Self {
        let (mark_len, unit_len, low_byte) = match stored {
            [0xEF, 0xBB, 0xBF, ..] => (3, 1, 0),
            [0xFF, 0xFE, ..] => (2, 2, 0),
            [0xFE, 0xFF, ..] => (2, 2, 1),
            _ => (0, 1, 0),
        };
        let mut units: Vec<u8> = match unit_len {
            1 => stored[mark_len..].to_vec(),
            _ => stored[mark_len..].chunks_exact(unit_len).map(|unit| unit[low_byte]).collect(),
        };
        units.truncate(memchr::memchr(0, &units).unwrap_or(units.len()));
        Self { units, mark_len, unit_len }
    }

    /// Each line includes the line ends and blank lines after it.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let rest = self.units.get(start..).filter(|rest| !rest.is_empty())?;
            let len = memchr::memchr2(b'\r', b'\n', rest).unwrap_or(rest.len());
            let end = start + rest.len() - rest[len..].trim_ascii_start().len();
            let line = Line { range: start..end, entry: Named::parse(&rest[..len], start) };
            start = end;
            Some(line)
        })
    }
}

impl<'a> Named<'a> {
    fn parse(line: &'a [u8], start: usize) -> Option<Self> {
        let open = memchr::memchr(b'"', line)?;
        let close = memchr::memrchr(b'"', line).filter(|close| *close > open)?;
        let digits = str::from_utf8(line[..open].trim_ascii()).ok()?;
        let id = digits.parse().map(i32::cast_unsigned).or_else(|_| digits.parse()).ok()?;
        let stored = &line[open + 1..close];
        let name = str::from_utf8(stored).map_or_else(|_| latin1(stored).into(), Cow::from);
        let number = start..start + line[..open].trim_ascii_end().len();
        Some(Self { id, name, number, quoted: start + open..start + close + 1 })
    }
}

pub fn read(file: &Layer) -> Result<Names> {
    let listing = Listing::new(&file.all().read()?);
    let len = listing.units.len();
    let mut names =
        Names { text: String::with_capacity(len), by_id: HashMap::with_capacity(len / USUAL_LINE_UNITS) };
    listing.lines().filter_map(|line| line.entry).for_each(|entry| names.insert(entry.id, &entry.name));
    Ok(names)
}

/// Whether one of the first lines holds a name beside its own hash, which no other text does by chance.
pub fn is_name_file(head: &[u8]) -> bool {
    let listing = Listing::new(head);
    let mut entries = listing.lines().take(4).filter_map(|line| line.entry);
    entries.any(|entry| entry.id != 0 && hash(&entry.name) == entry.id)
}
