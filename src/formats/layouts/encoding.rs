//! The text encodings that a layout can name.

use std::borrow::Cow;

use encoding_rs::{UTF_16BE, UTF_16LE};
use oem_cp::code_table::DECODING_TABLE_CP_MAP;
use smol_str::SmolStr;

/// The web's standard takes ASCII and ISO-8859-1 for Windows-1252, and lacks the code pages of DOS.
#[derive(Clone, Debug)]
pub enum Encoding {
    Ascii,
    Latin1,
    Dos(u16),
    Web(&'static encoding_rs::Encoding),
    /// The layout still loads, and fails only where it reads such text.
    Unknown(SmolStr),
}

impl Encoding {
    pub fn named(name: &str) -> Self {
        let bare: String = name.chars().filter(|letter| !"-_ ".contains(*letter)).collect();
        let bare = bare.to_ascii_lowercase();
        let page = ["cp", "ibm"].iter().find_map(|prefix| bare.strip_prefix(prefix)?.parse().ok());
        match (bare.as_str(), page.filter(|page| DECODING_TABLE_CP_MAP.contains_key(page))) {
            ("ascii" | "usascii", _) => Self::Ascii,
            ("iso88591" | "latin1" | "l1", _) => Self::Latin1,
            ("cp932", _) => Self::Web(encoding_rs::SHIFT_JIS),
            (_, Some(page)) => Self::Dos(page),
            _ => encoding_rs::Encoding::for_label_no_replacement(name.as_bytes())
                .map_or_else(|| Self::Unknown(name.into()), Self::Web),
        }
    }

    /// The bytes of one code unit, and so of a terminator.
    pub fn unit(&self) -> usize {
        if matches!(self, Self::Web(it) if [UTF_16LE, UTF_16BE].contains(it)) { 2 } else { 1 }
    }

    /// `None` if the bytes are not text in this encoding.
    #[inline]
    pub fn decode<'a>(&self, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
        match self {
            Self::Ascii => str::from_utf8(bytes).ok().filter(|text| text.is_ascii()).map(Cow::from),
            Self::Latin1 => Some(encoding_rs::mem::decode_latin1(bytes)),
            Self::Dos(page) => DECODING_TABLE_CP_MAP.get(page)?.decode_string_checked(bytes).map(Cow::from),
            Self::Web(encoding) => encoding.decode_without_bom_handling_and_without_replacement(bytes),
            Self::Unknown(_) => None,
        }
    }

    /// The encoding in which an edit can be written back.
    pub fn for_editing(&self) -> Option<&'static encoding_rs::Encoding> {
        match self {
            Self::Ascii | Self::Latin1 => Some(encoding_rs::WINDOWS_1252),
            Self::Web(encoding) if self.unit() == 1 => Some(encoding),
            _ => None,
        }
    }

    pub fn name(&self) -> Cow<'_, str> {
        match self {
            Self::Ascii => "ASCII".into(),
            Self::Latin1 => "ISO-8859-1".into(),
            Self::Dos(page) => format!("IBM{page}").into(),
            Self::Web(encoding) => encoding.name().into(),
            Self::Unknown(name) => name.as_str().into(),
        }
    }
}
