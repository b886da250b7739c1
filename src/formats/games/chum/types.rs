//! The 28 record types, and what is known of each without reading it.

use std::borrow::Cow;

use crc::{CRC_32_ISO_HDLC, Crc};

use crate::asset::Kind;

/// The id of a name, for the names that are built in.
pub const fn id_of(name: &str) -> u32 {
    const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
    CRC.checksum(name.as_bytes())
}

macro_rules! types {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u32)]
        pub enum Type {
            $($variant = id_of($name),)*
        }

        impl Type {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn from_id(id: u32) -> Option<Self> {
                match id {
                    $(_ if id == Self::$variant as u32 => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

types! {
    Animation = "ANIMATION",
    Bitmap = "BITMAP",
    Camera = "CAMERA",
    CameraZone = "CAMERAZONE",
    CollisionVol = "COLLISIONVOL",
    GameObj = "GAMEOBJ",
    HFog = "HFOG",
    Light = "LIGHT",
    Lod = "LOD",
    Material = "MATERIAL",
    MaterialAnim = "MATERIALANIM",
    MaterialObj = "MATERIALOBJ",
    Mesh = "MESH",
    Node = "NODE",
    Occluder = "OCCLUDER",
    Omni = "OMNI",
    Particles = "PARTICLES",
    RotShape = "ROTSHAPE",
    Rtc = "RTC",
    Skel = "SKEL",
    Skin = "SKIN",
    Sound = "SOUND",
    Spline = "SPLINE",
    Surface = "SURFACE",
    Txt = "TXT",
    UserDefine = "USERDEFINE",
    Warp = "WARP",
    World = "WORLD",
}

impl Type {
    /// An id that is not known goes by its digits.
    pub fn name_of(id: u32) -> Cow<'static, str> {
        Self::from_id(id).map_or_else(|| format!("{id:08X}").into(), |it| it.name().into())
    }

    /// For the types that open with the object header, the kind in it and the flags met in the games.
    pub fn header(self) -> Option<(u16, &'static [u16])> {
        Some(match self {
            Self::Surface => (1, &[392, 396]),
            Self::Spline => (2, &[56, 184, 312, 440]),
            Self::Skin => (3, &[0, 2]),
            Self::RotShape => (4, &[0]),
            Self::Lod => (5, &[0, 2]),
            Self::Mesh => (6, &[0, 4]),
            Self::Camera => (7, &[32]),
            Self::Occluder => (10, &[56]),
            Self::CameraZone => (11, &[56]),
            Self::Light => (12, &[48]),
            Self::HFog => (13, &[48]),
            Self::CollisionVol => (14, &[16]),
            Self::Omni => (16, &[0]),
            Self::Particles => (18, &[96]),
            _ => return None,
        })
    }

    pub fn of_header_kind(kind: u16) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| it.header().is_some_and(|header| header.0 == kind))
    }

    /// Whether the layout is known beyond the object header.
    pub fn has_layout(self) -> bool {
        use Type::*;
        !matches!(self, Animation | CameraZone | Occluder | Particles | Rtc | Skel | World)
    }

    /// Whether the PlayStation 2 games are known to store it in a way of their own.
    pub fn differs_on_ps2(self) -> bool {
        use Type::*;
        matches!(self, GameObj | Mesh | Node | RotShape | Skin | Sound | Surface | Warp)
    }

    pub fn kind(self) -> Kind {
        use Type::*;
        match self {
            Bitmap | Material => Kind::Image,
            MaterialAnim => Kind::Sprite,
            Lod | Mesh | RotShape | Skin | Spline | Surface | Warp => Kind::Scene,
            GameObj | MaterialObj => Kind::Table,
            Sound => Kind::Sound,
            Txt | UserDefine => Kind::Text,
            _ => Kind::Data,
        }
    }
}
