//! Patterns for field paths, such as `rings[*].unknown*`.

use globset::{GlobBuilder, GlobMatcher};

use super::{Error, Result};

pub enum Step {
    Name(GlobMatcher),
    /// `name~*`: every field of that name.
    EachNamed(GlobMatcher),
    Index(usize),
    /// `[*]`: every element.
    Each,
    /// `**`
    AnyDepth,
}

/// A pattern for one name, in any letter case.
pub fn glob(text: &str) -> Result<GlobMatcher> {
    Ok(GlobBuilder::new(text).case_insensitive(true).build().map_err(Error::usage)?.compile_matcher())
}

pub fn parse(text: &str) -> Result<Vec<Step>> {
    let wrong = |why: &str| Error::usage(format!("cannot read the field glob {text:?}: {why}"));
    let step = |segment: &str| {
        Ok(match (segment, segment.strip_suffix(']'), segment.strip_suffix("~*")) {
            ("**", ..) => Step::AnyDepth,
            (_, Some("*"), _) => Step::Each,
            (_, Some(digits), _) => {
                Step::Index(digits.parse().map_err(|_| wrong("brackets hold a number or *"))?)
            }
            (_, _, Some(name)) => Step::EachNamed(glob(name)?),
            _ => Step::Name(glob(segment)?),
        })
    };
    if text.matches('[').count() != text.matches(']').count() {
        return Err(wrong("a bracket is not closed"));
    }
    let steps: Vec<Step> =
        text.split(['.', '[']).filter(|it| !it.is_empty()).map(step).collect::<Result<_>>()?;
    if steps.is_empty() { Err(wrong("it names no field")) } else { Ok(steps) }
}
