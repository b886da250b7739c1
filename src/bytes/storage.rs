//! How a field's value is stored, which says both how to decode it and how to encode it.

use std::fmt;
use std::ops::RangeInclusive;

use encoding_rs::Encoding;

use super::{Bytes, Error, Result, Scalar, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Number(Scalar),
    /// The adjacent bits that `mask` selects of a number. With `is_flag` it is one bit, read as true or false.
    Bits {
        of: Scalar,
        mask: u64,
        is_flag: bool,
    },
    /// Ends at the first NUL, if there is one. Not for UTF-16, whose letters hold NULs.
    Text(&'static Encoding),
    /// Text that the format has split, trimmed or converted, so that it differs from the stored text.
    ParsedText,
    /// A four-letter code.
    Tag,
    Bytes,
    /// Only the format can decode it. This is its name for the coding, such as `bcd`.
    Custom(&'static str),
    /// Named fields.
    Group,
    /// Elements that differ in size.
    List,
    /// Elements of one size.
    Array,
    /// A child node, or an inner layer.
    Member,
}

impl Storage {
    pub fn is_text(self) -> bool {
        matches!(self, Self::Text(_) | Self::ParsedText)
    }

    /// The values that it can hold, if those are whole numbers.
    pub fn range(self) -> Option<RangeInclusive<i128>> {
        match self {
            Self::Number(scalar) => scalar.range(),
            Self::Bits { mask, .. } => Some(0..=mask.checked_shr(mask.trailing_zeros())?.into()),
            _ => None,
        }
    }

    /// The value that a field's bytes hold, where its storage alone says so.
    pub fn decode(self, stored: &[u8]) -> Option<Value> {
        match self {
            Self::Number(scalar) => scalar.read(stored),
            Self::Bits { of, mask, is_flag } => {
                let bits = (of.read_bits(stored)? & mask).checked_shr(mask.trailing_zeros())?;
                Some(if is_flag { Value::Bool(bits != 0) } else { bits.into() })
            }
            Self::Text(encoding) => Some(text_in(stored, encoding).into()),
            Self::Tag => Some(stored.escape_ascii().to_string().into()),
            Self::Bytes => Some(Value::Bytes(Bytes::copy_from_slice(stored))),
            _ => None,
        }
    }

    /// Changes a field's bytes so that they hold `value`. Bits and bytes that are no part of it stay.
    pub fn encode(self, value: &Value, stored: &mut [u8]) -> Result<()> {
        let len = stored.len();
        self.try_encode(value, stored)
            .ok_or_else(|| Error::usage(format!("{value} cannot be stored as {self} in {len} bytes")))
    }

    fn try_encode(self, value: &Value, stored: &mut [u8]) -> Option<()> {
        match (self, value) {
            (Self::Number(scalar), _) => {
                scalar.write_bits(scalar.bits_of(value)?, stored.get_mut(..scalar.size())?);
            }
            (Self::Bits { of, mask, .. }, _) => {
                let shift = mask.trailing_zeros();
                let largest = mask.checked_shr(shift)?;
                let bits = u64::try_from(value.as_integer()?).ok().filter(|bits| *bits <= largest)?;
                of.write_bits(of.read_bits(stored)? & !mask | bits << shift, stored.get_mut(..of.size())?);
            }
            (Self::Text(encoding), Value::Text(text)) => {
                let (bytes, _, has_strays) = encoding.encode(text);
                let fits = !has_strays && !bytes.contains(&0);
                let (start, rest) = stored.split_at_mut_checked(bytes.len()).filter(|_| fits)?;
                start.copy_from_slice(&bytes);
                rest.iter_mut().take(1).for_each(|end| *end = 0);
            }
            (Self::Tag, Value::Text(tag)) if self.decode(stored)? != *value => {
                (tag.is_ascii() && tag.len() == stored.len())
                    .then(|| stored.copy_from_slice(tag.as_bytes()))?;
            }
            (Self::Tag, Value::Text(_)) => {}
            (Self::Bytes, Value::Bytes(bytes)) if bytes.len() == stored.len() => {
                stored.copy_from_slice(bytes);
            }
            _ => return None,
        }
        Some(())
    }
}

pub(super) fn text_in(stored: &[u8], encoding: &'static Encoding) -> String {
    let text = &stored[..memchr::memchr(0, stored).unwrap_or(stored.len())];
    encoding.decode_without_bom_handling(text).0.into_owned()
}

/// As `show` and JSON name it.
impl fmt::Display for Storage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Number(scalar) => return f.pad(&scalar.to_string()),
            Self::Bits { .. } => "bits",
            Self::Text(_) | Self::ParsedText => "text",
            Self::Tag => "tag",
            Self::Bytes => "bytes",
            Self::Custom(name) => name,
            Self::Group => "group",
            Self::List => "list",
            Self::Array => "array",
            Self::Member => "member",
        })
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1252};
    use proptest::prelude::*;

    use super::*;
    use crate::bytes::Endian;
    use crate::testing::seeded;

    fn number(name: &str) -> Storage {
        Storage::Number(name.parse().unwrap())
    }

    fn encoded(storage: Storage, value: impl Into<Value>, before: &[u8]) -> Option<Vec<u8>> {
        let mut stored = before.to_vec();
        let outcome = storage.encode(&value.into(), &mut stored);
        assert!(outcome.is_ok() || stored == before, "a refusal changed the bytes");
        outcome.ok().map(|()| stored)
    }

    #[test]
    fn wide_numbers_keep_every_digit() {
        assert_eq!(number("f64le").decode(&0.1_f64.to_le_bytes()), Some(Value::Double(0.1)));
        assert_eq!(number("i64be").decode(&i64::MIN.to_be_bytes()), Some(Value::Int(i64::MIN)));
        assert_eq!(encoded(number("u64le"), u64::MAX - 1, &[0; 8]).unwrap(), (u64::MAX - 1).to_le_bytes());
    }

    #[test]
    fn what_does_not_fit_is_refused() {
        assert_eq!(encoded(number("i16le"), -2, &[0; 2]).unwrap(), [0xFE, 0xFF]);
        assert_eq!(encoded(number("i16le"), 32768, &[0; 2]), None);
        assert_eq!(encoded(number("u8"), -1, &[0]), None);
        assert_eq!(encoded(number("u8"), 1.5_f32, &[0]), None);
        assert_eq!(encoded(number("f32be"), Value::Double(1e300), &[0; 4]), None);
        assert_eq!(encoded(Storage::Tag, "LONGER", b"FORM"), None);
        assert_eq!(encoded(Storage::Custom("bcd"), 1, &[0]), None);
    }

    #[test]
    fn bits_change_without_their_neighbours() {
        let bits = Storage::Bits { of: Scalar::unsigned(2, Endian::Little), mask: 0x0FF0, is_flag: false };
        assert_eq!(bits.decode(&[0x21, 0x43]), Some(0x32.into()));
        assert_eq!(encoded(bits, 0xAB, &[0x21, 0x43]).unwrap(), [0xB1, 0x4A]);
        assert_eq!(encoded(bits, 0x100, &[0x21, 0x43]), None);
    }

    #[test]
    fn text_is_stored_in_its_own_encoding() {
        assert_eq!(encoded(Storage::Text(WINDOWS_1252), "é€", b"abcd").unwrap(), b"\xE9\x80\0d");
        assert_eq!(encoded(Storage::Text(SHIFT_JIS), "ソ", b"ab").unwrap(), b"\x83\x5C");
        assert_eq!(encoded(Storage::Text(WINDOWS_1252), "ソ", b"0123456789"), None);
        assert_eq!(encoded(Storage::Text(WINDOWS_1252), "abc", b"ab"), None);
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn every_number_encodes_to_the_bytes_that_it_was_decoded_from(bytes: [u8; 8]) {
            for scalar in Scalar::all() {
                let (storage, stored) = (Storage::Number(scalar), &bytes[..scalar.size()]);
                prop_assert_eq!(encoded(storage, storage.decode(stored).unwrap(), &vec![0; stored.len()]).unwrap(), stored);
            }
        }
    }
}
