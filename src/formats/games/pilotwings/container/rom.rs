//! A cartridge image, or the file system cut out of one.

use std::any::Any;
use std::sync::Arc;

use super::relayout;
use super::table::Layout;
use crate::asset::{Asset, Kind};
use crate::bytes::{
    Error, Field, Label, Layer, Patches, Reader, Result, Role, Severity, Span, Storage, Value,
};
use crate::formats::games::pilotwings::game::{Catalog, Game};
use crate::formats::games::pilotwings::nodes::Member;
use crate::formats::games::pilotwings::retail::Release;
use crate::formats::games::pilotwings::{audit, nodes};
use crate::formats::kit::Resolver;
use crate::formats::platforms::n64::{Cartridge, PROGRAM_START};
use crate::formats::{Candidate, Content, Context, Entry, Identity, Place};

/// Claims a ROM that has the game's files, or that says it is the game.
pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let cartridge = Cartridge::of(candidate)?;
    if let Some(layout) = Layout::find(&cartridge.rom) {
        let files = FileSystem::new(cartridge.rom.clone(), layout, Some(cartridge));
        return Some(Identity::new(Kind::Container, "Pilotwings 64 ROM", files));
    }
    let header = cartridge.header()?;
    let is_the_game = Release::of(header.checksums).is_some() || header.game_code == "PW";
    (is_the_game || candidate.is_chosen)
        .then(|| Identity::new(Kind::Data, "N64 ROM", WithoutFiles(cartridge)))
}

struct WithoutFiles(Cartridge);

impl Content for WithoutFiles {
    fn dump_files(&self, cx: &mut Context) -> Result<Vec<(String, Layer)>> {
        self.0.dump_files(cx)
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        self.0.read_start(r, cx)?;
        Err(Error::damaged(
            "pw64.rom.no_files",
            "this Pilotwings 64 ROM has no file table and no files; it may be cut short",
        ))
    }
}

pub struct FileSystem {
    bytes: Layer,
    layout: Layout,
    cartridge: Option<Cartridge>,
    members: Vec<Member>,
    catalog: Arc<Catalog>,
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
        let catalog = nodes::catalog_of(&members, release(cartridge.as_ref(), &layout));
        Self { bytes, layout, cartridge, members, catalog: Arc::new(catalog) }
    }

    /// Records what lies between the files, which is padding if it is all one filler byte.
    fn record_gap(&self, r: &mut Reader, label: impl Into<Label>, start: u64, end: u64) -> Result<()> {
        let span = self.bytes.span(start, end.saturating_sub(start)).clipped();
        let bytes = span.read()?;
        if let Some(first) = bytes.first() {
            let is_filler = matches!(first, 0 | 0xFF) && bytes[1..] == bytes[..bytes.len() - 1];
            let label = if is_filler { Label::from("padding") } else { label.into().role(Role::Unknown) };
            r.add(Field::new(label, span, Storage::Bytes, Value::Bytes(bytes)));
        }
        Ok(())
    }

    fn record_files(&self, r: &mut Reader, game: &Game, mut reached: u64) -> Result<()> {
        let member = |r: &mut Reader, label: Label, span: &Span, path: &str| {
            let mut field =
                Field::new(label.role(Role::Member), span.clipped(), Storage::Member, path.into());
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
            r.report(
                "pw64.rom.cut_short",
                Severity::Error,
                Some(self.bytes.span(self.bytes.len(), 0)),
                message,
            );
        }
        let after = self.bytes.span(end, 4).clipped();
        match (&self.layout.table, &self.cartridge) {
            (None, Some(_)) => {
                let message = "the file table is missing or damaged, so the files were found by following their headers";
                r.report(
                    "pw64.rom.no_table",
                    Severity::Error,
                    files.first().map(|first| first.span.sub(0, 4)),
                    message,
                );
            }
            (None, None) if after.read()?.iter().any(|byte| *byte != 0) => {
                r.report(
                    "pw64.files.broken_chain",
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

    fn resolver(&self, place: &dyn Place) -> Option<Box<dyn Any>> {
        Some(Box::new(Resolver::new(self.catalog.clone(), place)))
    }

    fn write_back(&self, cx: &mut Context, patches: &mut Patches) -> Result<()> {
        let stored: Vec<_> = self.members.iter().map(|member| &member.stored).collect();
        if stored.iter().any(|file| patches.is_pending(&file.layer)) {
            return relayout::write_back(
                &self.bytes,
                &self.layout,
                &stored,
                self.cartridge.is_some(),
                cx,
                patches,
            );
        }
        let unedited = cx.place.unedited().and_then(|place| place.shared_content::<Self>());
        match (&self.cartridge, unedited.as_ref().and_then(|it| it.cartridge.as_ref())) {
            (Some(cartridge), Some(unedited)) => cartridge.mend_checksums(unedited, cx, patches),
            _ => Ok(()),
        }
    }

    fn children(&self, _: &mut Context) -> Result<Vec<Entry>> {
        Ok(nodes::by_type(&self.members, &self.catalog))
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let game = Game(Resolver::new(self.catalog.clone(), cx.place));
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
