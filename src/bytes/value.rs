//! What a field or a table cell holds.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use super::Bytes;

/// Bytes shown of a long run.
const PREVIEW_BYTES: usize = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// A group, or bytes that were not loaded.
    #[default]
    None,
    Bool(bool),
    Int(i64),
    /// A number best read in hexadecimal: an offset, a hash, flags.
    Hex(u64),
    Float(f32),
    Double(f64),
    Text(Arc<str>),
    Bytes(Bytes),
}

impl Value {
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Hex(number) => Some(number as f64),
            Self::Float(number) => Some(number.into()),
            Self::Double(number) => Some(number),
            _ => None,
        }
    }

    pub fn as_integer(&self) -> Option<i128> {
        match *self {
            Self::Bool(flag) => Some(flag.into()),
            Self::Int(number) => Some(number.into()),
            Self::Hex(number) => Some(number.into()),
            _ => None,
        }
    }

    /// Numbers by size, then everything else as a person would sort it.
    pub fn compare(&self, other: &Self) -> Ordering {
        match (self.as_f64(), other.as_f64()) {
            (Some(left), Some(right)) => left.total_cmp(&right),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => natord::compare_ignore_case(&self.to_string(), &other.to_string()),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Bool(flag) => flag.fmt(f),
            Self::Int(number) => number.fmt(f),
            Self::Hex(number) => write!(f, "{number:#X}"),
            // Unlike `Display`, this keeps huge and tiny values short.
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Double(number) => write!(f, "{number:?}"),
            Self::Text(text) => f.write_str(text),
            Self::Bytes(bytes) => {
                for (index, byte) in bytes.iter().take(PREVIEW_BYTES).enumerate() {
                    write!(f, "{}{byte:02X}", if index == 0 { "" } else { " " })?;
                }
                if bytes.len() > PREVIEW_BYTES { f.write_str(" …") } else { Ok(()) }
            }
        }
    }
}

impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::None => serializer.serialize_none(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Int(number) => serializer.serialize_i64(*number),
            Self::Hex(number) => serializer.serialize_u64(*number),
            Self::Float(number) if number.is_finite() => serializer.serialize_f32(*number),
            Self::Double(number) if number.is_finite() => serializer.serialize_f64(*number),
            Self::Float(_) | Self::Double(_) | Self::Text(_) | Self::Bytes(_) => serializer.collect_str(self),
        }
    }
}

macro_rules! value_from {
    ($($source:ty),* => |$it:ident| $value:expr) => {$(
        impl From<$source> for Value {
            fn from($it: $source) -> Self {
                $value
            }
        }
    )*};
}

value_from!(u8, i8, u16, i16, u32, i32 => |number| Self::Int(number.into()));
value_from!(i64 => |number| Self::Int(number));
value_from!(u64, usize => |number| i64::try_from(number).map_or(Self::Hex(number as u64), Self::Int));
value_from!(f32 => |number| Self::Float(number));
value_from!(bool => |flag| Self::Bool(flag));
value_from!(&str, String => |text| Self::Text(text.into()));

/// The games' 8-bit text. As on the web, Latin-1 stands for Windows-1252, which adds quotes and dashes to it.
pub fn latin1(bytes: &[u8]) -> String {
    encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned()
}
