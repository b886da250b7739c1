//! The name file: lines of `-853289997 "WORLD"` that turn ids back into text.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::scope::Scope;
use crate::asset::{Asset, Row, Table};
use crate::bytes::{Layer, Reader, Result, Value, latin1};
use crate::formats::{Content, Context};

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
struct Listing {
    units: Vec<u8>,
    mark_len: usize,
    unit_len: usize,
}

/// Ranges count in code units.
struct Line<'a> {
    range: Range<usize>,
    entry: Option<Named<'a>>,
}

struct Named<'a> {
    id: u32,
    name: Cow<'a, str>,
    number: Range<usize>,
    quoted: Range<usize>,
}

impl Listing {
    fn new(stored: &[u8]) -> Self {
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
    fn lines(&self) -> impl Iterator<Item = Line<'_>> {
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

/// Reads the lines as fields, and lists them with the records that they name.
pub fn table(r: &mut Reader, file: &Layer, scope: &Scope) -> Result<Table> {
    let mut table = Table::new(&["Name", "Id", "Type"], []);
    r.open(&file.all(), |r| {
        let listing = Listing::new(r.peek());
        r.skip("byte_order_mark", listing.mark_len)?;
        r.group("names", |r| {
            listing.lines().enumerate().try_for_each(|(index, line)| {
                table.rows.extend(r.group(index, |r| read_line(r, &listing, line, scope))?);
                Ok(())
            })
        })?;
        r.rest("padding");
        Ok(())
    })?;
    Ok(table)
}

fn read_line(r: &mut Reader, listing: &Listing, line: Line, scope: &Scope) -> Result<Option<Row>> {
    let len = |units: Range<usize>| units.len() * listing.unit_len;
    let Some(Named { id, name, number, quoted }) = line.entry else {
        let is_blank = listing.units[line.range.clone()].trim_ascii().is_empty();
        r.skip(if is_blank { "padding" } else { "unknown" }, len(line.range))?;
        if !is_blank {
            r.note("this line is not a number and a quoted name, and is passed over");
        }
        return Ok(None);
    };
    let start = r.offset();
    r.decoded("id", len(number.clone()), "decimal", Value::Hex(id.into()))?;
    r.skip("padding", len(number.end..quoted.start))?;
    r.decoded("name", len(quoted.clone()), "text", &*name)?;
    if hash(&name) != id {
        r.note(format_args!("the name hashes to {:08X}, but is listed as {id:08X}", hash(&name)));
    }
    let target = scope.find_at_home(id);
    if let Some(target) = &target {
        r.link(target.address.clone());
    }
    r.skip("padding_line_end", len(quoted.end..line.range.end))?;
    let type_name = target.as_ref().map_or(Value::None, |it| it.record.type_name().as_ref().into());
    Ok(Some(Row {
        cells: vec![(*name).into(), Value::Hex(id.into()), type_name],
        span: Some(r.since(start)),
        links: target.map(|it| ("record", it.address)).into_iter().collect(),
        ..Row::default()
    }))
}

/// A name file with no data file beside it.
pub struct Orphan(pub Layer);

impl Content for Orphan {
    fn decode(&self, r: &mut Reader, _: &mut Context) -> Result<Asset> {
        r.warn("this file holds only names: the assets are in a .DGC or .DPS file of the same name, which is missing");
        table(r, &self.0, &Scope::silent()).map(Asset::Table)
    }
}
