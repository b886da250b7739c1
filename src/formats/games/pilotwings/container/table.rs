//! The file table, `UVRM`, and finding the files of a ROM without knowing where its release keeps them.

use memchr::memmem;

use super::form::{self, FORM_HEADER_BYTES, Stored, Tag, form_header, tag_text};
use crate::asset::{Asset, Row, Table};
use crate::bytes::limits::Limit;
use crate::bytes::{Array, Layer, Reader, Result, Span, Value};
use crate::formats::Context;
use crate::formats::games::pilotwings::game::Subject;

/// Indices are 16 bits wide, and the US release has 1,272 files.
pub const FILES: Limit =
    Limit { code: "limit.pw64.files", name: "files in one Pilotwings 64 file system", max: 65_536 };
/// How many FORMs of the right type are tried before the search gives up.
const MOST_CANDIDATES: usize = 64;
const SEARCH_BLOCK_BYTES: u64 = 1 << 20;
const LONGEST_GAP_BYTES: u64 = 64 << 10;
/// The type of an entry that only skips bytes.
pub const NO_FILE: Tag = [0; 4];
pub const ENTRY_BYTES: usize = 8;

/// A file, where it should lie. In a ROM that was cut short that may be past the end.
#[derive(Clone)]
pub struct File {
    pub file_type: Tag,
    pub span: Span,
}

/// Where the files are.
pub struct Layout {
    /// `None` if the files were found by walking from one to the next.
    pub table: Option<Span>,
    pub files: Vec<File>,
}

impl Layout {
    pub fn find(rom: &Layer) -> Option<Self> {
        let mut unconfirmed = None;
        for layout in forms_of_type(rom, *b"UVRM").filter_map(Self::from_table) {
            if layout.files.first().is_some_and(|first| {
                header_at(rom, first.span.start).is_some_and(|it| it.0 == first.file_type)
            }) {
                return Some(layout);
            }
            unconfirmed.get_or_insert(layout);
        }
        let mut walked = forms_of_type(rom, *b"UVSY").map(|first| Self::walk(rom, first.start));
        walked.find(|layout| layout.files.len() > 1).or(unconfirmed)
    }

    /// The FORMs that follow one another from `start`.
    pub fn walk(bytes: &Layer, start: u64) -> Self {
        let file_at = |start: u64| {
            header_at(bytes, start).map(|(file_type, len)| File { file_type, span: bytes.span(start, len) })
        };
        let files = std::iter::successors(file_at(start), |file| file_at(file.span.end()));
        Self { table: None, files: files.take(FILES.max as usize).collect() }
    }

    fn from_table(table: Span) -> Option<Self> {
        let stored = Stored::form(table.to_layer("UVRM/0"), *b"UVRM");
        let entries = Reader::quietly(&stored.layer.all(), |r| read_entries(r, &stored)).ok()?;
        let gap = table.layer.span(table.end().next_multiple_of(4), LONGEST_GAP_BYTES).clipped();
        let (first_type, _) = *entries.iter().find(|(file_type, _)| *file_type != NO_FILE)?;
        let mut next = gap.start + first_file_in(&gap.read().ok()?, first_type) as u64;
        let placed =
            entries.iter().skip_while(|(file_type, _)| *file_type == NO_FILE).map(|&(file_type, size)| {
                let span = table.layer.span(next, size.into());
                next = span.end();
                File { file_type, span }
            });
        let files: Vec<File> = placed.filter(|file| file.file_type != NO_FILE).collect();
        (!files.is_empty()).then_some(Self { table: Some(table), files })
    }
}

/// The game knows where its files start, so the bytes between the table and them may be anything. If the
/// first file's header is damaged, the best guess is that they are zeros.
fn first_file_in(gap: &[u8], file_type: Tag) -> usize {
    let mut starts = (0..gap.len()).step_by(4);
    let first_form = starts.find_map(|start| Some((start, form_header(&gap[start..])?.0)));
    let zeros = || 4 * gap.as_chunks::<4>().0.iter().take_while(|word| **word == [0; 4]).count();
    first_form.filter(|(_, found)| *found == file_type).map_or_else(zeros, |(start, _)| start)
}

fn header_at(bytes: &Layer, start: u64) -> Option<(Tag, u64)> {
    form_header(&bytes.span(start, FORM_HEADER_BYTES as u64).read().ok()?)
}

/// Searches a block at a time, so that an early find spares the rest of the ROM.
fn forms_of_type(rom: &Layer, wanted: Tag) -> impl Iterator<Item = Span> {
    let blocks = (0..rom.len()).step_by(SEARCH_BLOCK_BYTES as usize);
    let found = blocks.flat_map(move |start| {
        let block = rom
            .span(start, SEARCH_BLOCK_BYTES + FORM_HEADER_BYTES as u64 - 1)
            .clipped()
            .read()
            .unwrap_or_default();
        let aligned = memmem::find_iter(&block, b"FORM").filter(|at| at.is_multiple_of(4));
        let forms = aligned.filter_map(|at| {
            let (_, len) = form_header(&block[at..]).filter(|(file_type, _)| *file_type == wanted)?;
            Some(rom.span(start + at as u64, len))
        });
        forms.take(MOST_CANDIDATES).collect::<Vec<_>>()
    });
    found.take(MOST_CANDIDATES)
}

fn read_entries(r: &mut Reader, stored: &Stored) -> Result<Array<(Tag, u32)>> {
    let mut entries = None;
    stored.read(r, |r, tag| {
        if tag != b"TABL" {
            form::ignore(r);
            return Ok(());
        }
        let count = r.remaining() / ENTRY_BYTES;
        FILES.check(count as u64)?;
        entries = Some(r.array("entries", count, ENTRY_BYTES, |r| {
            Ok((
                r.tag(("type", "Zeros skip bytes that hold no file."))?,
                r.u32(("size", "With the FORM header."))?,
            ))
        })?);
        Ok(())
    })?;
    entries.ok_or_else(|| stored.lacks(b"TABL"))
}

pub fn decode(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let entries = read_entries(r, &subject.own.stored)?;
    cx.fact("Entries", entries.len());
    let (mut offset, mut files) = (0, subject.game.file_addresses());
    let rows = entries.iter().enumerate().map(|(index, &(file_type, size))| {
        offset += u64::from(size);
        let is_file = file_type != NO_FILE;
        let type_name = if is_file { tag_text(file_type) } else { "none".to_owned() };
        Row {
            cells: vec![index.into(), type_name.into(), Value::Hex(offset - u64::from(size)), size.into()],
            span: Some(entries.span_of(index)),
            links: is_file
                .then(|| files.next())
                .flatten()
                .map(|address| ("file", address))
                .into_iter()
                .collect(),
            is_flagged: false,
        }
    });
    Ok(Asset::Table(Table::new(&["index", "type", "offset from the first file", "size"], rows)))
}
