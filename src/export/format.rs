//! The file formats, and which kinds of asset have which.

use std::fmt;

use crate::asset::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Png,
    Sheet,
    Apng,
    Gif,
    Gpl,
    Glb,
    Obj,
    Wav,
    Csv,
    Txt,
    Raw,
    Json,
}

impl Format {
    pub fn description(self) -> &'static str {
        match self {
            Self::Png => "Exact pixels, one file for each frame",
            Self::Sheet => "All frames in one PNG, with Aseprite-style JSON",
            Self::Apng => "Animated PNG, one for each animation and direction",
            Self::Gif => "The same with 256 colours and no translucency",
            Self::Gpl => "GIMP palette",
            Self::Glb => "Binary glTF, with its textures",
            Self::Obj => "Wavefront OBJ, with its materials and textures",
            Self::Wav => "16-bit sound at the source's own rate",
            Self::Csv => "A table, or a scene's curve points",
            Self::Txt => "UTF-8 text",
            Self::Raw => "The bytes, decompressed",
            Self::Json => "The field tree",
        }
    }

    pub const ALL: [Self; 12] = {
        use Format::*;
        [Png, Sheet, Apng, Gif, Gpl, Glb, Obj, Wav, Csv, Txt, Raw, Json]
    };

    /// The formats that are particular to a kind, its default first.
    fn of(kind: Kind) -> &'static [Self] {
        match kind {
            Kind::Container => &[],
            Kind::Sprite => &[Self::Png, Self::Sheet, Self::Apng, Self::Gif],
            Kind::Image => &[Self::Png],
            Kind::Palette => &[Self::Png, Self::Gpl],
            Kind::Scene => &[Self::Glb, Self::Obj, Self::Csv],
            Kind::Sound => &[Self::Wav],
            Kind::Timeline => &[Self::Csv, Self::Png, Self::Apng, Self::Gif, Self::Wav],
            Kind::Table => &[Self::Csv],
            Kind::Text => &[Self::Txt],
            Kind::Data => &[Self::Raw],
        }
    }

    pub fn default_for(kind: Kind) -> Option<Self> {
        Self::of(kind).first().copied()
    }

    /// A container has no raw form of its own, because its members are written instead.
    pub fn suits(self, kind: Kind) -> bool {
        self == Self::Json || (self == Self::Raw && kind != Kind::Container) || Self::of(kind).contains(&self)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
