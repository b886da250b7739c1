//! Every file type, and what decodes it.

use super::container::form::{Stored, Tag};
use super::container::{system, table};
use super::game::Subject;
use super::gameplay::{flight, motion, sound, text};
use super::graphics::{blit, environment, font, level, sequence, texture};
use super::views::{gameplay, land, models};
use crate::asset::{Asset, Kind};
use crate::bytes::{Reader, Result};
use crate::formats::Context;

/// What an index of some type counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numbering {
    Files,
    /// The `COMM` chunks of the type's first file.
    Chunks,
    /// Files, which the game's code also numbers with one counter for all such types.
    User,
}

type Decode = fn(&mut Reader, &mut Context, &Subject) -> Result<Asset>;

pub struct FileType {
    pub tag: Tag,
    pub title: &'static str,
    pub numbering: Numbering,
    /// Must not decompress anything, since listing asks.
    pub kind: fn(&Stored) -> Kind,
    pub refers_to_others: bool,
    pub decode: Decode,
}

impl FileType {
    const fn new(
        tag: &Tag,
        title: &'static str,
        numbering: Numbering,
        kind: fn(&Stored) -> Kind,
        decode: Decode,
    ) -> Self {
        Self { tag: *tag, title, numbering, kind, refers_to_others: true, decode }
    }

    const fn standalone(self) -> Self {
        Self { refers_to_others: false, ..self }
    }

    pub fn all() -> impl Iterator<Item = &'static Self> {
        KNOWN.iter()
    }

    pub fn known(tag: Tag) -> Option<&'static Self> {
        Self::all().find(|file_type| file_type.tag == tag)
    }

    /// The game takes any type that it does not know for a user file.
    pub fn of(tag: Tag) -> &'static Self {
        static OTHER: FileType =
            FileType::new(b"????", "Unknown files", Numbering::User, |_| Kind::Data, decode_opaque)
                .standalone();
        Self::known(tag).unwrap_or(&OTHER)
    }
}

#[rustfmt::skip]
static KNOWN: [FileType; 22] = {
    use Numbering::{Chunks, Files, User};
    [
        FileType::new(b"UVRM", "File table", Files, |_| Kind::Table, table::decode),
        FileType::new(b"UVSY", "System", Files, |_| Kind::Data, system::decode).standalone(),
        FileType::new(b"UVEN", "Environments", Chunks, environment::kind, land::environment),
        FileType::new(b"UVLT", "Lights", Chunks, |_| Kind::Data, decode_opaque).standalone(),
        FileType::new(b"UVTR", "Terrains", Chunks, |_| Kind::Scene, land::terra),
        FileType::new(b"UVLV", "Levels", Chunks, level::kind, land::level),
        FileType::new(b"UVSQ", "Texture sequences", Chunks, |_| Kind::Sprite, sequence::decode),
        FileType::new(b"UVTP", "Texture swaps", Chunks, |_| Kind::Table, environment::decode_swaps),
        FileType::new(b"UVMD", "Models", Files, |_| Kind::Scene, models::model),
        FileType::new(b"UVCT", "Terrain cells", Files, |_| Kind::Scene, land::contour),
        FileType::new(b"UVTX", "Textures", Files, |_| Kind::Image, texture::decode),
        FileType::new(b"UVAN", "Animations", Files, |_| Kind::Scene, models::animation),
        FileType::new(b"UVFT", "Fonts", Files, |_| Kind::Sprite, font::decode).standalone(),
        FileType::new(b"UVBT", "Pictures", Files, |_| Kind::Image, blit::decode).standalone(),
        FileType::new(b"UVSX", "Sound effects", Files, |_| Kind::Table, sound::decode).standalone(),
        FileType::new(b"UPWL", "Island objects", User, |_| Kind::Scene, gameplay::island),
        FileType::new(b"UPWT", "Missions", User, |_| Kind::Scene, gameplay::mission),
        FileType::new(b"SPTH", "Spline paths", User, |_| Kind::Scene, gameplay::spline),
        FileType::new(b"3VUE", "Keyframed motion", User, |_| Kind::Scene, motion::decode),
        FileType::new(b"PDAT", "Recorded flights", User, |_| Kind::Scene, flight::decode),
        FileType::new(b"ADAT", "Text", User, |_| Kind::Table, text::decode).standalone(),
        FileType::new(b"UVRW", "Raw data", User, |_| Kind::Data, decode_opaque).standalone(),
    ]
};

/// Chunks whose payloads nobody has explained.
fn decode_opaque(r: &mut Reader, _: &mut Context, subject: &Subject) -> Result<Asset> {
    subject.own.stored.read(r, |r, _| {
        r.rest("unknown");
        Ok(())
    })?;
    Ok(Asset::None)
}
