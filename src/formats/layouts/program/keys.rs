//! The keys that start with `-`, which turn parsed data into nodes and assets.

use globset::GlobMatcher;
use smol_str::SmolStr;

use super::{ExprId, Switch};
use crate::asset::Kind;
use crate::asset::scene::Up;
use crate::bytes::glob::Step;
use crate::codec::catalogue::{PaletteCoding, PixelFormat, SampleFormat};

/// `-match`
#[derive(Default)]
pub struct Claim {
    /// With none, any name matches.
    pub names: Vec<GlobMatcher>,
    pub condition: Option<ExprId>,
    /// The built-in type that it reads, in place of files.
    pub type_name: Option<SmolStr>,
    /// The fields of that type that it reads, in place of the payload.
    pub field: Option<Vec<Step>>,
    /// The name of a child node that shows its reading, so that the node's own stays.
    pub child: Option<SmolStr>,
}

/// `for` and `if`. With no arrays it runs once.
pub struct Loop {
    pub arrays: Vec<ExprId>,
    pub condition: Option<ExprId>,
}

pub struct FilesKey {
    pub each: Loop,
    pub name: Option<ExprId>,
    pub data: ExprId,
}

pub enum AssetKey {
    Picture(PictureKey),
    Mesh(MeshKey),
    Path(PathKey),
    Sound(SoundKey),
    Table(TableKey),
}

impl AssetKey {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Picture(picture) if picture.each.arrays.is_empty() => Kind::Image,
            Self::Picture(_) => Kind::Sprite,
            Self::Mesh(_) | Self::Path(_) => Kind::Scene,
            Self::Sound(_) => Kind::Sound,
            Self::Table(_) => Kind::Table,
        }
    }
}

pub struct PictureKey {
    pub each: Loop,
    pub data: ExprId,
    pub format: Switch<PixelFormat>,
    pub width: ExprId,
    pub height: Option<ExprId>,
    pub stride: Option<ExprId>,
    pub flip: Option<ExprId>,
    pub palette: Option<PaletteKey>,
    pub transparent: Option<ExprId>,
    pub hotspot: Option<[ExprId; 2]>,
}

pub struct PaletteKey {
    pub condition: Option<ExprId>,
    pub data: Option<ExprId>,
    /// Another node, and where in it the colours start.
    pub file: Option<ExprId>,
    pub offset: Option<ExprId>,
    /// Without one, the other node is an asset that has a palette.
    pub format: Option<Switch<PaletteCoding>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    Triangles,
    Strip,
    Fan,
    Points,
}

pub struct MeshKey {
    pub each: Loop,
    pub position: [ExprId; 3],
    pub uv: Option<[ExprId; 2]>,
    pub normal: Option<[ExprId; 3]>,
    /// Red, green, blue and perhaps alpha.
    pub colour: Vec<ExprId>,
    pub texture: Option<ExprId>,
    pub up: Up,
    pub topology: Topology,
}

pub struct PathKey {
    pub each: Loop,
    pub position: [ExprId; 3],
    pub time: Option<ExprId>,
    pub up: Up,
}

pub struct SoundKey {
    pub data: ExprId,
    pub format: Switch<SampleFormat>,
    pub rate: Option<ExprId>,
    pub channels: Option<ExprId>,
    /// The first sample that repeats, and perhaps the one after the last.
    pub repeat: Vec<ExprId>,
}

pub struct TableKey {
    pub each: Loop,
    /// With none, the plain fields of the innermost loop's struct.
    pub columns: Vec<(SmolStr, ExprId)>,
}
