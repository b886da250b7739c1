//! The file formats, and which kinds of asset have which.

use std::fmt;

use crate::asset::scene::Form;
use crate::asset::{Asset, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Png,
    Indexed,
    Sheet,
    Apng,
    Gif,
    Avi,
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
            Self::Indexed => "The same as PNG files with the asset's own palette",
            Self::Sheet => "All frames in one PNG, with Aseprite-style JSON",
            Self::Apng => "Animated PNG, one for each animation and direction",
            Self::Gif => "The same with 256 colours and no translucency",
            Self::Avi => "One video of the exact frames, with their sound",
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

    pub const ALL: [Self; 14] = {
        use Format::*;
        [Png, Indexed, Sheet, Apng, Gif, Avi, Gpl, Glb, Obj, Wav, Csv, Txt, Raw, Json]
    };

    /// The formats that are particular to a kind, its defaults first.
    fn of(kind: Kind) -> &'static [Self] {
        match kind {
            Kind::Container => &[],
            Kind::Sprite => &[Self::Png, Self::Indexed, Self::Sheet, Self::Apng, Self::Gif, Self::Gpl],
            Kind::Image => &[Self::Png, Self::Indexed, Self::Gpl],
            Kind::Palette => &[Self::Png, Self::Gpl],
            Kind::Scene => &[Self::Glb, Self::Obj, Self::Csv],
            Kind::Sound => &[Self::Wav],
            Kind::Timeline => &[Self::Csv, Self::Png, Self::Wav, Self::Apng, Self::Gif, Self::Avi],
            Kind::Table => &[Self::Csv],
            Kind::Text => &[Self::Txt],
            Kind::Data => &[Self::Raw],
        }
    }

    /// A timeline also gives its frames and its sound, where it has those.
    pub fn defaults_for(kind: Kind) -> &'static [Self] {
        let all = Self::of(kind);
        &all[..all.len().min(if kind == Kind::Timeline { 3 } else { 1 })]
    }

    /// Whether an asset of a kind that it suits has anything to write in it.
    pub fn applies_to(self, asset: &Asset) -> bool {
        match (self, asset) {
            (Self::Png | Self::Gpl, Asset::Palette(_)) => true,
            (Self::Indexed | Self::Gpl, _) => asset.raster().is_some_and(|raster| raster.palette.is_some()),
            (Self::Png | Self::Sheet | Self::Apng | Self::Gif | Self::Avi, _) => asset.raster().is_some(),
            (Self::Wav, _) => asset.sound().is_some(),
            (Self::Csv, Asset::Scene(scene)) => scene.content().any(|it| matches!(it.form, Form::Curve(_))),
            _ => true,
        }
    }

    /// What its files end in.
    pub fn ending(self) -> String {
        if self == Self::Indexed { ".indexed.png".to_owned() } else { format!(".{self}") }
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
