//! GameCube disc images: the header and the file table.
//!
//! Sources:
//! - nod, which also reads the compressed images: <https://github.com/encounter/nod>
//! - Dolphin, for GCZ and the encoding of names: <https://github.com/dolphin-emu/dolphin>

mod gcz;
mod packed;
mod resize;

use std::rc::Rc;
use std::sync::OnceLock;

use encoding_rs::{Encoding, SHIFT_JIS, WINDOWS_1252};
use nod::common::Format;
use nod::read::DiscReader;

use crate::asset::{Asset, Kind};
use crate::bytes::limits::Limit;
use crate::bytes::{
    Endian, Error, Field, Label, Layer, Patches, Ranges, Reader, Result, Scalar, Severity, Span, Storage,
    limits,
};
use crate::formats::kit::{Tree, sharing};
use crate::formats::{Candidate, Content, Context, Entry, Identity};

const GAMECUBE_MAGIC: u32 = 0xC233_9F3D;
const BOOT_BYTES: u64 = 0x440;
const SETTINGS_BYTES: u64 = 0x2000;
const ENTRY_BYTES: usize = 12;
const LONGEST_NAME: usize = 255;
/// In every region, as Dolphin has it: the American Pikmin has Japanese file names.
const NAME_ENCODING: &Encoding = SHIFT_JIS;
const FOLDER_PATH: Limit =
    Limit { code: "limit.gamecube.folder_path", name: "the length of a folder's path on a disc", max: 512 };

pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let format = DiscReader::detect(&mut &*candidate.head).ok()??;
    let image = Image { file: candidate.bytes.clone(), format, disc: OnceLock::new() };
    Some(Identity::new(Kind::Container, "GameCube disc", image))
}

struct Image {
    file: Layer,
    format: Format,
    disc: OnceLock<Result<Layer>>,
}

impl Image {
    /// The bytes as they lie on the disc.
    fn disc(&self) -> Result<Layer> {
        if self.format == Format::Iso {
            return Ok(self.file.clone());
        }
        self.disc.get_or_init(|| packed::unpack(&self.file, self.format)).clone()
    }
}

impl Content for Image {
    fn is_branch(&self) -> bool {
        true
    }

    fn dump_files(&self, _: &mut Context) -> Result<Vec<(String, Layer)>> {
        let disc = self.disc()?;
        Ok(if disc == self.file { Vec::new() } else { vec![("ISO image".to_owned(), disc)] })
    }

    fn converts_to(&self, _: &mut Context) -> Option<&'static str> {
        (self.format != Format::Iso).then_some("iso")
    }

    fn copy_files(&self, name: &str, cx: &mut Context) -> Result<Vec<(String, Layer)>> {
        Ok(self.dump_files(cx)?.into_iter().map(|(_, disc)| (name.to_owned(), disc)).collect())
    }

    fn write_back(&self, cx: &mut Context, patches: &mut Patches) -> Result<()> {
        let Ok(disc) = self.disc() else { return Ok(()) };
        let mut contents = Contents::default();
        Reader::silent(&disc).attempt(|r| contents.read(r, &disc));
        resize::store(&contents, &disc, cx, patches)
    }

    fn children(&self, _: &mut Context) -> Result<Vec<Entry>> {
        let Ok(disc) = self.disc() else { return Ok(Vec::new()) };
        let mut contents = Contents::default();
        Reader::silent(&disc).attempt(|r| contents.read(r, &disc));
        let mut tree = Tree::default();
        contents.charge(&disc)?;
        for file @ File { folder, name, span, .. } in &contents.files {
            tree.insert(
                folder.split('/'),
                sharing::entry(name, span.to_layer(name), file.holds_the_header()),
            );
        }
        Ok(tree.into_entries())
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        cx.fact("Container", self.format);
        let disc = self.disc()?;
        if disc != self.file {
            r.member("packed_disc", &self.file.all());
        }
        let mut contents = Contents::default();
        r.attempt(|r| contents.read(r, &disc));
        r.recover(contents.charge(&disc));
        for File { name, span, entry, .. } in contents.files.iter().filter(|file| file.holds_the_header()) {
            sharing::report(
                r,
                "gamecube.file.over_header",
                entry.as_ref().unwrap_or(span),
                name,
                "the disc's header",
            );
        }
        cx.fact("Title", &contents.title);
        cx.fact("Game id", &contents.game_id);
        cx.fact("Files", contents.files.len());
        contents.record_extents(r, &disc).map(|()| Asset::None)
    }
}

#[derive(Default)]
struct Contents {
    game_id: String,
    title: String,
    /// The header and the file table.
    structures: Vec<Span>,
    files: Vec<File>,
}

struct File {
    /// With `/` between its segments.
    folder: Rc<str>,
    name: String,
    span: Span,
    /// In the file table, which does not list the system's files.
    entry: Option<Span>,
}

impl File {
    fn holds_the_header(&self) -> bool {
        self.span.start < BOOT_BYTES && self.span.len > 0
    }
}

struct TableEntry {
    is_folder: bool,
    name_at: usize,
    start: u32,
    /// For a folder, the number of the first entry after it.
    len: u32,
}

impl Contents {
    fn read(&mut self, r: &mut Reader, disc: &Layer) -> Result<()> {
        let header = disc.span(0, BOOT_BYTES + SETTINGS_BYTES);
        let (program_at, table) = r.open(&header, |r| r.group("header", |r| self.read_header(r)))?;
        self.structures.extend([header.clone(), table.clone()]);
        let system = [
            ("apploader.img", apploader(&disc.all().after(header.len))),
            ("main.dol", program(&disc.all().after(program_at))),
        ];
        for (name, span) in system {
            let found = span.ok().filter(|span| program_at > 0 && disc.all().contains(span));
            self.files.extend(found.map(|span| File {
                folder: "sys".into(),
                name: name.to_owned(),
                span,
                entry: None,
            }));
        }
        r.open(&table, |r| r.group("file_table", |r| self.read_table(r)))
    }

    fn charge(&self, disc: &Layer) -> Result<()> {
        sharing::charge_surplus(
            &disc.all(),
            disc.len(),
            self.files.iter().map(|file| file.span.clipped().len),
        )
    }

    /// Gives where the program starts, and the file table.
    fn read_header(&mut self, r: &mut Reader) -> Result<(u64, Span)> {
        self.game_id = r.text("game_id", 6)?;
        r.u8("disc_number")?;
        r.u8("version")?;
        r.u8("audio_streaming")?;
        r.u8("stream_buffer_size")?;
        r.skip("padding", 18)?;
        let magic = r.hex::<u32>("magic")?;
        if magic != GAMECUBE_MAGIC {
            return Err(Error::unsupported(
                "gamecube.wii",
                "this is a Wii disc; only GameCube discs are read",
            ));
        }
        // The fourth letter of the id is the region.
        let encoding = if self.game_id.as_bytes().get(3) == Some(&b'J') { SHIFT_JIS } else { WINDOWS_1252 };
        self.title = read_text(r, "title", 0x3E0, encoding)?;
        r.skip("unknown_debug", 0x20)?;
        let program_at = r.hex::<u32>("program_offset")?;
        let (table_at, table_len) = (r.hex::<u32>("table_offset")?, r.u32("table_size")?);
        r.u32(("largest_table_size", "Over all the discs of a game."))?;
        r.hex::<u32>("table_memory_address")?;
        r.hex::<u32>("files_offset")?;
        r.u32("files_size")?;
        r.skip("padding", 4)?;
        r.rest("unknown_settings");
        Ok((program_at.into(), r.layer().span(table_at.into(), table_len.into())))
    }

    fn read_table(&mut self, r: &mut Reader) -> Result<()> {
        let count = Reader::quietly(&r.ahead().sub(8, 4), |r| r.u32("count"))?;
        limits::MEMBERS.check(count.into())?;
        r.ahead().charge_members((count as usize).min(r.remaining() / ENTRY_BYTES))?;
        let entries = r.array("entries", count as usize, ENTRY_BYTES, read_entry)?;
        let names = r.lazy("names", r.remaining(), read_names)?;
        let mut open_folders: Vec<(Rc<str>, usize)> = Vec::new();
        for (index, entry) in entries.iter().enumerate().skip(1) {
            open_folders.retain(|(_, end)| *end > index);
            let mut complain = |message: String| {
                r.report("gamecube.entry", Severity::Error, Some(entries.span_of(index)), message);
            };
            let Some(stored) = names.get(entry.name_at..) else {
                complain(format!("the name of entry {index} lies outside the table"));
                continue;
            };
            let name = text(&stored[..stored.len().min(LONGEST_NAME)], NAME_ENCODING);
            let folder = open_folders.last().map(|(path, _)| path.clone()).unwrap_or_default();
            if entry.is_folder {
                FOLDER_PATH.check((folder.len() + name.len()) as u64)?;
                open_folders.push((format!("{folder}/{name}").into(), entry.len as usize));
                continue;
            }
            let span = entries.span.layer.span(entry.start.into(), entry.len.into());
            if span.clipped().len < span.len {
                complain(format!(
                    "{name} passes the end of the disc by {} bytes",
                    span.end() - span.layer.len()
                ));
            }
            self.files.push(File { folder, name, span, entry: Some(entries.span_of(index)) });
        }
        Ok(())
    }

    fn record_extents(&self, r: &mut Reader, disc: &Layer) -> Result<()> {
        r.group("files", |r| {
            self.files.iter().enumerate().for_each(|(index, file)| r.member(index, &file.span));
            Ok(())
        })?;
        let used = self.files.iter().map(|file| &file.span).chain(&self.structures);
        let used: Ranges = used.map(|span| span.clipped().range()).collect();
        let starts = used.iter().map(|range| range.end);
        let ends = used.iter().skip(1).map(|range| range.start).chain([disc.len()]);
        r.group(("padding", "The filler between files."), |r| {
            for (index, (start, end)) in starts.zip(ends).filter(|(start, end)| start < end).enumerate() {
                r.add(Field::opaque(index, disc.span(start, end - start)));
            }
            Ok(())
        })
    }
}

/// Up to the first NUL.
fn text(stored: &[u8], encoding: &'static Encoding) -> String {
    let len = memchr::memchr(0, stored).unwrap_or(stored.len());
    encoding.decode_without_bom_handling(&stored[..len]).0.into_owned()
}

fn read_text(
    r: &mut Reader,
    label: impl Into<Label>,
    len: usize,
    encoding: &'static Encoding,
) -> Result<String> {
    let text = text(r.peek().get(..len).unwrap_or_default(), encoding);
    r.decoded(label, len, Storage::ParsedText, text.as_str()).map(|()| text)
}

fn read_entry(r: &mut Reader) -> Result<TableEntry> {
    let is_folder = r.u8("is_folder")? != 0;
    let name_at = r.peek().iter().take(3).fold(0, |offset, byte| offset << 8 | usize::from(*byte));
    r.decoded("name_offset", 3, Storage::Number(Scalar::unsigned(3, Endian::Big)), name_at)?;
    let start = if is_folder { r.u32("parent")? } else { r.hex::<u32>("offset")? };
    let len = r.u32(if is_folder { "next_entry" } else { "size" })?;
    Ok(TableEntry { is_folder, name_at, start, len })
}

fn read_names(r: &mut Reader) -> Result<()> {
    for index in 0usize.. {
        let Some(len) = memchr::memchr(0, r.peek()) else { break };
        read_text(r, index, len + 1, NAME_ENCODING)?;
    }
    Ok(())
}

/// The loader's header gives the sizes of its two parts.
fn apploader(from: &Span) -> Result<Span> {
    let [code, trailer] = Reader::quietly(&from.sub(0x14, 8), |r| r.value::<[u32; _]>("sizes"))?;
    Ok(from.sub(0, 0x20 + u64::from(code) + u64::from(trailer)))
}

/// A DOL program ends with the furthest of its 18 sections.
fn program(from: &Span) -> Result<Span> {
    let column = |at| Reader::quietly(&from.sub(at, 18 * 4), |r| r.value::<[u32; 18]>("sections"));
    let ends =
        column(0)?.into_iter().zip(column(0x90)?).map(|(start, len)| u64::from(start) + u64::from(len));
    Ok(from.sub(0, ends.fold(0x100, u64::max)))
}
