//! How a number is stored.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::{Error, Result, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Endian {
    #[default]
    Big,
    Little,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Form {
    Unsigned,
    Signed,
    Float,
}

/// Written as fields are: `u8`, `i16le`, `f32be`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Scalar {
    form: Form,
    size: u8,
    endian: Endian,
}

impl Scalar {
    pub const U8: Self = Self::unsigned(1, Endian::Big);
    pub const I16BE: Self = Self::signed(2, Endian::Big);
    pub const F32BE: Self = Self::float(4, Endian::Big);

    /// Of 1 to 8 bytes.
    pub const fn unsigned(size: usize, endian: Endian) -> Self {
        Self::new(Form::Unsigned, size, endian)
    }

    /// Of 1 to 8 bytes, in two's complement.
    pub const fn signed(size: usize, endian: Endian) -> Self {
        Self::new(Form::Signed, size, endian)
    }

    /// Of 4 or 8 bytes.
    pub const fn float(size: usize, endian: Endian) -> Self {
        Self::new(Form::Float, size, endian)
    }

    const fn new(form: Form, size: usize, endian: Endian) -> Self {
        Self { form, size: size as u8, endian: if size == 1 { Endian::Big } else { endian } }
    }

    /// The types that a user can choose from.
    pub fn all() -> impl Iterator<Item = Self> {
        use Form::{Float, Signed, Unsigned};
        let integers = [1, 2, 4, 8].into_iter().flat_map(|size| [(Unsigned, size), (Signed, size)]);
        integers.chain([(Float, 4), (Float, 8)]).flat_map(|(form, size)| {
            let orders = [Endian::Big, Endian::Little].into_iter().take(size);
            orders.map(move |endian| Self::new(form, size, endian))
        })
    }

    pub fn with_endian(self, endian: Endian) -> Self {
        Self::new(self.form, self.size(), endian)
    }

    pub fn is_float(self) -> bool {
        self.form == Form::Float
    }

    pub fn size(self) -> usize {
        self.size.into()
    }

    /// The value at the start of `bytes`, if they are enough.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> Option<Value> {
        Some(match (self.form, self.size) {
            (Form::Unsigned, _) => (self.read_integer(bytes)? as u64).into(),
            (Form::Signed, _) => (self.read_integer(bytes)? as i64).into(),
            (Form::Float, 4) => f32::from_bits(self.read_bits(bytes)? as u32).into(),
            (Form::Float, _) => Value::Double(f64::from_bits(self.read_bits(bytes)?)),
        })
    }

    /// `None` for a float too.
    #[inline(always)]
    pub fn read_integer(self, bytes: &[u8]) -> Option<i128> {
        let (bits, spare) = (self.read_bits(bytes)?, 64 - 8 * u32::from(self.size));
        match self.form {
            Form::Unsigned => Some(bits.into()),
            Form::Signed => Some(((bits << spare).cast_signed() >> spare).into()),
            Form::Float => None,
        }
    }

    #[inline]
    pub(super) fn read_bits(self, bytes: &[u8]) -> Option<u64> {
        let little = match *bytes.get(..self.size())? {
            [a] => a.into(),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            ref odd => odd.iter().rfold(0, |bits: u64, byte| bits << 8 | u64::from(*byte)),
        };
        Some(match self.endian {
            Endian::Big => little.swap_bytes().unbounded_shr(64 - 8 * u32::from(self.size)),
            Endian::Little => little,
        })
    }

    /// `None` for a float.
    pub fn range(self) -> Option<RangeInclusive<i128>> {
        let width = 8 * u32::from(self.size);
        match self.form {
            Form::Unsigned => Some(0..=(1 << width) - 1),
            Form::Signed => Some(-(1 << (width - 1))..=(1 << (width - 1)) - 1),
            Form::Float => None,
        }
    }

    /// The bits that stand for `value`, if it is a number of this sort and fits.
    pub(super) fn bits_of(self, value: &Value) -> Option<u64> {
        match (self.range(), value) {
            (Some(range), _) => value.as_integer().filter(|it| range.contains(it)).map(|it| it as u64),
            (None, Value::Float(number)) if self.size == 4 => Some(number.to_bits().into()),
            (None, _) if self.size == 8 => Some(value.as_f64()?.to_bits()),
            (None, _) => {
                let (wide, narrow) = (value.as_f64()?, value.as_f64()? as f32);
                (narrow.is_finite() == wide.is_finite()).then_some(narrow.to_bits().into())
            }
        }
    }

    pub(super) fn write_bits(self, bits: u64, stored: &mut [u8]) {
        stored.iter_mut().zip(bits.to_le_bytes()).for_each(|(place, byte)| *place = byte);
        if self.endian == Endian::Big {
            stored.reverse();
        }
    }

    /// The value as a sound's level, where the type's whole range is -1 to 1.
    pub fn read_level(self, bytes: &[u8]) -> Option<f64> {
        let (value, half_range) = (self.read(bytes)?.as_f64()?, (1_u64 << (8 * self.size - 1)) as f64);
        Some(match self.form {
            Form::Unsigned => value / half_range - 1.0,
            Form::Signed => value / half_range,
            Form::Float => value,
        })
    }

    /// `bytes` as one value, or as the text of a list where they hold several.
    pub fn read_all(self, bytes: &[u8]) -> Option<Value> {
        const LONGEST_LIST: usize = 16;
        if bytes.len() < 2 * self.size() {
            return self.read(bytes);
        }
        let values = bytes.chunks_exact(self.size()).filter_map(|stored| self.read(stored));
        let mut texts: Vec<String> = values.take(LONGEST_LIST + 1).map(|value| value.to_string()).collect();
        if let Some(last) = texts.get_mut(LONGEST_LIST) {
            "…".clone_into(last);
        }
        Some(texts.join(", ").into())
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = match self.form {
            Form::Unsigned => 'u',
            Form::Signed => 'i',
            Form::Float => 'f',
        };
        let order = match self.endian {
            _ if self.size == 1 => "",
            Endian::Big => "be",
            Endian::Little => "le",
        };
        write!(f, "{letter}{}{order}", self.size * 8)
    }
}

impl FromStr for Scalar {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::all().find(|scalar| scalar.to_string().eq_ignore_ascii_case(text)).ok_or_else(|| {
            let names: Vec<String> = Self::all().map(String::from).collect();
            Error::usage(format!("{text:?} is not one of the types {}", names.join(", ")))
        })
    }
}

impl TryFrom<String> for Scalar {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Scalar> for String {
    fn from(scalar: Scalar) -> Self {
        scalar.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_form_in_both_orders() {
        let read = |name: &str| name.parse::<Scalar>().unwrap().read(&[0xBF, 0x80, 0, 0]);
        assert_eq!(read("i8"), Some(Value::Int(-65)));
        assert_eq!(read("u16le"), Some(Value::Int(0x80BF)));
        assert_eq!(read("i16le"), Some(Value::Int(0x80BF - 0x10000)));
        assert_eq!(read("f32be"), Some(Value::Float(-1.0)));
        assert_eq!(read("f64be"), None);
        assert_eq!(Scalar::I16BE.read_all(&[0, 1, 0xFF, 0xFF, 9]), Some("1, -1".into()));
    }
}
