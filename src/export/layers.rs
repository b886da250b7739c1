//! A trail of bytes as `trace --json` and the manifest give it.

use crate::bytes::Trail;

/// Some bytes, as one layer counts them.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct LayerRanges {
    /// A file, an archive member, or a coding such as `MIO0`.
    pub name: String,
    /// Each range's start and length.
    pub ranges: Vec<[u64; 2]>,
    /// The path, if the layer is a file on disk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// False if the ranges are whole blocks that hold the bytes somewhere.
    pub exact: bool,
}

impl LayerRanges {
    /// Innermost first.
    pub(crate) fn of(trail: &Trail) -> Vec<Self> {
        let layers = trail.steps().iter().map(|step| Self {
            name: step.region.layer.name().to_owned(),
            ranges: step.region.spans().map(|span| [span.start, span.len]).collect(),
            file: step.region.layer.file().map(|path| path.display().to_string()),
            exact: step.exact,
        });
        layers.collect()
    }

    /// Replaces more than `count` ranges by one that spans them.
    pub(super) fn at_most(self, count: usize) -> Self {
        match self.ranges[..] {
            [[start, _], .., [last, len]] if self.ranges.len() > count => {
                Self { ranges: vec![[start, last + len - start]], exact: false, ..self }
            }
            _ => self,
        }
    }
}
