//! The text that names a node, and a field or offset in it.

use std::fmt::{self, Write};
use std::sync::Arc;

/// A path that continues into archives, with an optional `#` part: `game.z64/UVMD/12#lods[0]`.
///
/// File names may hold `#` too, so only the library, which can look, splits an address.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub struct Address(Arc<str>);

impl Address {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The address of something below this one. `path` may have several segments.
    pub fn join(&self, path: impl fmt::Display) -> Self {
        const USUAL_PATH_BYTES: usize = 96;
        let mut joined = String::with_capacity(self.0.len() + USUAL_PATH_BYTES);
        joined.extend([self.0.strip_suffix(std::path::is_separator).unwrap_or(&self.0), "/"]);
        // Writing to a string cannot fail.
        let _ = write!(joined, "{path}");
        joined.into()
    }

    /// Whether this names `outer`, or something in it.
    pub fn starts_with(&self, outer: &Self) -> bool {
        let is_boundary = |next: char| next == '#' || std::path::is_separator(next);
        let rest = self.0.strip_prefix(outer.as_str());
        rest.is_some_and(|rest| {
            rest.is_empty() || rest.starts_with(is_boundary) || outer.0.ends_with(is_boundary)
        })
    }

    /// What follows `outer`, if this names it or something in it: `UVTX/0#width`, `#header` or nothing.
    pub fn below(&self, outer: &Self) -> Option<&str> {
        self.starts_with(outer).then(|| self.0[outer.0.len()..].trim_start_matches(std::path::is_separator))
    }

    /// The inverse of [`Address::below`].
    pub fn continued(&self, rest: &str) -> Self {
        match rest.replace(std::path::is_separator, "/").trim_start_matches('/') {
            rest if rest.is_empty() || rest.starts_with('#') => format!("{self}{rest}").into(),
            rest => self.join(rest),
        }
    }

    /// The same place in `to`, if it lies in `from`.
    pub fn moved(&self, from: &Self, to: &Self) -> Self {
        self.below(from).map_or_else(|| self.clone(), |rest| to.continued(rest))
    }

    pub fn with(&self, fragment: &Fragment) -> Self {
        format!("{self}#{fragment}").into()
    }

    pub fn at_field(&self, path: impl Into<String>) -> Self {
        self.with(&Fragment::Field(path.into()))
    }

    pub fn at_offset(&self, start: u64, len: u64) -> Self {
        self.with(&Fragment::Bytes { start, len, layer: None })
    }
}

impl<T: Into<Arc<str>>> From<T> for Address {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// The part of an address after `#`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fragment {
    /// `header.hotspot.x`, `frames[3]`.
    Field(String),
    /// `0x1A40`, `0x1A40+4`, or `0x10+4@MIO0` in a layer inside the node.
    Bytes { start: u64, len: u64, layer: Option<String> },
}

impl Fragment {
    pub fn parse(text: &str) -> Self {
        let (range, layer) = text.split_once('@').map_or((text, None), |(range, layer)| (range, Some(layer)));
        let (start, len) = range.split_once('+').unwrap_or((range, "1"));
        match (Self::number(start), Self::number(len)) {
            (Some(start), Some(len)) => Self::Bytes { start, len, layer: layer.map(str::to_owned) },
            _ => Self::Field(text.to_owned()),
        }
    }

    /// Reads `6720` or `0x1A40`.
    pub fn number(text: &str) -> Option<u64> {
        let text = text.trim();
        match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => text.parse().ok(),
        }
    }
}

impl fmt::Display for Fragment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(path) => f.write_str(path),
            Self::Bytes { start, len, layer } => {
                write!(f, "{start:#X}")?;
                if *len != 1 {
                    write!(f, "+{len}")?;
                }
                layer.iter().try_for_each(|layer| write!(f, "@{layer}"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fragments_print_as_they_parse() {
        for text in ["header.hotspot.x", "frames[3]", "0x1A40", "0x10+4", "0x10+4@MIO0 2"] {
            assert_eq!(Fragment::parse(text).to_string(), text);
        }
        assert_eq!(Fragment::parse("16+0x10"), Fragment::Bytes { start: 16, len: 16, layer: None });
    }
}
