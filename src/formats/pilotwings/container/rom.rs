//! A cartridge image, or the file system cut out of one.

use std::sync::Arc;

use super::table::Layout;
use crate::asset::{Asset, Kind};
use crate::bytes::{Error, Field, Label, Layer, Reader, Result, Role, Severity, Span, Value};
use crate::codec::n64::ByteOrder;
use crate::formats::pilotwings::audit;
use crate::formats::pilotwings::game::{Game, Shelf};
use crate::formats::pilotwings::nodes::{self, Member};
use crate::formats::pilotwings::retail::Release;
use crate::formats::{Candidate, Content, Context, Entry, Identity};

const HEADER_BYTES: u64 = 0x40;
const PROGRAM_START: u64 = 0x1000;

pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let order = ByteOrder::of_rom(candidate.head)?;
    let cartridge = Cartridge { file: candidate.bytes.clone(), rom: order.normalise(candidate.bytes), order };
    Some(match Layout::find(&cartridge.rom) {
        Some(layout) => {
            let files = FileSystem::new(cartridge.rom.clone(), layout, Some(cartridge));
            Identity::new(Kind::Container, "Pilotwings 64 ROM", files)
        }
        None => Identity::new(Kind::Data, "N64 ROM", cartridge),
    })
}

/// On its own, the content of a ROM in which no files were found.
pub struct Cartridge {
    file: Layer,
    /// In big-endian order.
    rom: Layer,
    order: ByteOrder,
}

struct Header {
    checksums: [u32; 2],
    title: String,
    game_code: String,
    region: String,
}

impl Header {
    fn read(r: &mut Reader) -> Result<Self> {
        let word = |r: &mut Reader, name: &'static str| r.u32(name).inspect(|_| r.in_hex());
        for name in ["bus_timing", "clock_rate", "entry_address", "sdk_version"] {
            word(r, name)?;
        }
        let checksums = [word(r, "checksum_1")?, word(r, "checksum_2")?];
        r.skip("padding_0x18", 8)?;
        let title = r.text("title", 20)?.trim().to_owned();
        r.skip("padding_0x34", 7)?;
        r.text(("medium", "N for a cartridge."), 1)?;
        let game_code = r.text("game_code", 2)?;
        let region = r.text(("region", "E America, J Japan, P Europe."), 1)?;
        r.u8("revision")?;
        Ok(Self { checksums, title, game_code, region })
    }

    fn is_pilotwings(&self) -> bool {
        Release::of(self.checksums).is_some() || self.game_code == "PW"
    }
}

impl Cartridge {
    fn header(&self) -> Option<Header> {
        Reader::quietly(&self.rom.span(0, HEADER_BYTES), Header::read).ok()
    }

    /// Reads up to the program.
    fn read_start(&self, r: &mut Reader, cx: &mut Context) -> Result<Header> {
        if self.rom != self.file {
            r.member(
                ("swapped", "The ROM as stored. Its fields count in big-endian order."),
                &self.file.span(0, self.rom.len()),
            );
        }
        let header =
            r.open(&self.rom.span(0, HEADER_BYTES).clipped(), |r| r.group("header", Header::read))?;
        let boot_code = self.rom.span(HEADER_BYTES, PROGRAM_START - HEADER_BYTES).clipped();
        r.add(Field::new("boot_code", boot_code, "bytes", Value::None));
        cx.fact("Title", header.title.escape_debug());
        cx.fact("Byte order", self.order.description());
        Ok(header)
    }
}

impl Content for Cartridge {
    /// Dump databases list ROMs in big-endian order.
    fn dump_files(&self, cx: &mut Context) -> Result<Vec<(String, Layer)>> {
        let name = cx.place.name();
        let name = if self.rom == self.file { name.to_owned() } else { format!("{name}, as big-endian") };
        Ok(vec![(name, self.rom.clone())])
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let header = self.read_start(r, cx)?;
        Err(if header.is_pilotwings() {
            Error::damaged("this Pilotwings 64 ROM has no file table and no files; it may be cut short")
        } else {
            let title = header.title;
            Error::unsupported(format!(
                "this Nintendo 64 ROM, {title:?}, is not Pilotwings 64, so only its bytes are shown"
            ))
        })
    }
}

pub struct FileSystem {
    bytes: Layer,
    layout: Layout,
    cartridge: Option<Cartridge>,
    members: Vec<Member>,
    shelf: Arc<Shelf>,
}

/// By the checksums. A patch changes those, so failing that, the US release is told by its files.
fn release(cartridge: Option<&Cartridge>, layout: &Layout) -> Option<Release> {
    let header = cartridge.and_then(Cartridge::header);
    let count = |file_type| layout.files.iter().filter(|file| file.file_type == file_type).count();
    let may_be_us = header.as_ref().is_none_or(|header| header.region == "E");
    let by_files = || (may_be_us && Release::has_us_files(count)).then_some(Release::America);
    header.as_ref().and_then(|header| Release::of(header.checksums)).or_else(by_files)
}

impl FileSystem {
    pub fn new(bytes: Layer, layout: Layout, cartridge: Option<Cartridge>) -> Self {
        let members = nodes::number(&layout);
        let shelf = nodes::shelve(&bytes, &members, release(cartridge.as_ref(), &layout));
        Self { bytes, layout, cartridge, members, shelf: Arc::new(shelf) }
    }

    /// Records what lies between the files, which is padding if it is all one filler byte.
    fn record_gap(&self, r: &mut Reader, label: impl Into<Label>, start: u64, end: u64) -> Result<()> {
        let span = self.bytes.span(start, end.saturating_sub(start)).clipped();
        let bytes = span.read()?;
        if let Some(first) = bytes.first() {
            let is_filler = matches!(first, 0 | 0xFF) && bytes[1..] == bytes[..bytes.len() - 1];
            let label = if is_filler { Label::from("padding") } else { label.into().role(Role::Unknown) };
            r.add(Field::new(label, span, "bytes", Value::Bytes(bytes)));
        }
        Ok(())
    }

    fn record_files(&self, r: &mut Reader, game: &Game, mut reached: u64) -> Result<()> {
        let member = |r: &mut Reader, label: Label, span: &Span, path: &str| {
            let mut field = Field::new(label.role(Role::Member), span.clipped(), "member", path.into());
            field.link = Some(game.address_of(path));
            r.add(field);
        };
        if let Some(table) = &self.layout.table {
            self.record_gap(r, ("program", "The game's code and its constants."), reached, table.start)?;
            member(r, "file_table".into(), table, "UVRM/0");
            reached = table.end();
        }
        let files = self.members.iter().skip(self.layout.table.iter().len());
        let (start, end) = match (self.layout.files.first(), self.layout.files.last()) {
            (Some(first), Some(last)) => (first.span.start, last.span.end()),
            _ => (reached, reached),
        };
        self.record_gap(r, "before_files", reached, start)?;
        r.group("files", |r| {
            files
                .enumerate()
                .for_each(|(index, it)| member(r, index.into(), &it.span, it.stored.layer.name()));
            Ok(())
        })?;
        self.record_gap(
            r,
            ("after_files", "In a retail ROM, the music and its instruments."),
            end,
            self.bytes.len(),
        )
    }

    fn report_damage(&self, r: &mut Reader) -> Result<()> {
        let files = &self.layout.files;
        let end = files.last().map_or(0, |last| last.span.end());
        let cut = files.iter().filter(|file| file.span.end() > self.bytes.len()).count();
        if cut > 0 {
            let message = format!(
                "the data ends early: {cut} of {} files are incomplete, and the last should end at {end:#X}",
                files.len()
            );
            r.report(Severity::Error, Some(self.bytes.span(self.bytes.len(), 0)), message);
        }
        let after = self.bytes.span(end, 4).clipped();
        match (&self.layout.table, &self.cartridge) {
            (None, Some(_)) => {
                let message = "the file table is missing or damaged, so the files were found by following their headers";
                r.report(Severity::Error, files.first().map(|first| first.span.sub(0, 4)), message);
            }
            (None, None) if after.read()?.iter().any(|byte| *byte != 0) => {
                r.report(
                    Severity::Error,
                    Some(after),
                    "no FORM starts here, so any further files cannot be found",
                );
            }
            _ => {}
        }
        Ok(())
    }
}

impl Content for FileSystem {
    fn is_branch(&self) -> bool {
        true
    }

    fn dump_files(&self, cx: &mut Context) -> Result<Vec<(String, Layer)>> {
        self.cartridge.as_ref().map_or(Ok(Vec::new()), |cartridge| cartridge.dump_files(cx))
    }

    fn children(&self, _: &mut Context) -> Result<Vec<Entry>> {
        Ok(nodes::by_type(&self.members, &self.shelf))
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let game = Game::new(self.shelf.clone(), cx.place.address().clone());
        let header = self.cartridge.as_ref().map(|cartridge| cartridge.read_start(r, cx)).transpose()?;
        let unpatched = header.as_ref().and_then(|header| Release::of(header.checksums));
        match (unpatched, game.release()) {
            (Some(release), _) => cx.fact("Release", release.name()),
            (None, Some(release)) => {
                cx.fact("Release", format!("{} or a patch of it, going by its files", release.name()));
            }
            (None, None) if header.is_some() => cx.fact("Release", "not a known one, going by its checksums"),
            (None, None) => {}
        }
        self.record_files(r, &game, if self.cartridge.is_some() { PROGRAM_START } else { 0 })?;
        self.report_damage(r)?;
        cx.fact("Files", self.layout.files.len());
        if let (Some(table), Some(first)) = (&self.layout.table, self.layout.files.first()) {
            cx.fact("File table", format!("at {:#X}, files from {:#X}", table.start, first.span.start));
        }
        if unpatched == Some(Release::America) {
            audit::compare(r, cx, &self.layout, &game);
        }
        Ok(Asset::None)
    }
}
