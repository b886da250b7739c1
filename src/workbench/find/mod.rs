//! Searching for bytes, text and numbers, inside compressed members too.

use rayon::prelude::*;
use std::ops::Range;

use memchr::memmem;

use super::survey::{Sink, Skipped, Survey};
use crate::bytes::{
    Address, Endian, Error, Fragment, Layer, Result, Role, Scalar, Span, Storage, Value, latin1,
};
use crate::jobs::Progress;
use crate::library::{Document, Filter, Node};

pub const DEFAULT_TOLERANCE: f64 = 0.001;

/// A chunk is still in the processor's cache when it is searched.
const CHUNK_BYTES: u64 = 256 << 10;
const ORDERS: [Endian; 2] = [Endian::Big, Endian::Little];

/// What to look for, in every way that it may be stored.
pub struct Needle {
    spellings: Vec<Spelling>,
    /// For text that a format decodes: the words, and whether case is ignored.
    words: Option<(String, bool)>,
}

struct Spelling {
    /// `u16le`, `text`.
    name: String,
    test: Test,
    /// What a hit reads as, where all read the same.
    value: Option<Value>,
}

enum Test {
    /// Each byte's value, and which of its bits count.
    Masked(Vec<(u8, u8)>),
    Float {
        scalar: Scalar,
        target: f64,
        tolerance: f64,
    },
}

pub struct Hit {
    pub node: Node,
    pub span: Span,
    pub field: Option<String>,
    /// How the value is stored there.
    pub spelling: String,
    pub value: Value,
}

impl Hit {
    pub fn address(&self) -> Address {
        let Span { layer, start, len } = &self.span;
        let name = (self.node.bytes() != Some(layer)).then(|| layer.name().to_owned());
        self.node.address().with(&Fragment::Bytes { start: *start, len: *len, layer: name })
    }
}

/// A line may break between any two words.
fn comparable(text: &str, ignore_case: bool) -> String {
    let text = text.replace(['\n', '\t'], " ");
    if ignore_case { text.to_lowercase() } else { text }
}

fn exact(bytes: impl IntoIterator<Item = u8>) -> Test {
    Test::Masked(bytes.into_iter().map(|byte| (byte, 0xFF)).collect())
}

impl Needle {
    fn of(spellings: impl IntoIterator<Item = Spelling>) -> Self {
        Self { spellings: Vec::from_iter(spellings), words: None }
    }

    /// Pairs of hexadecimal digits, with `?` for any digit: `4D 49 ?? 3?`.
    pub fn hex(text: &str) -> Result<Self> {
        let words = text.split([' ', ',', '\t', '\n']).map(|word| word.trim_start_matches("0x"));
        let digits = words.flat_map(|word| if word == "?" { "??" } else { word }.chars());
        let nibble = |digit: char| match digit.to_digit(16) {
            Some(value) => Ok((value as u8, 0xF)),
            None if digit == '?' => Ok((0, 0)),
            None => Err(Error::usage(format!("{digit:?} is neither a hexadecimal digit nor ?"))),
        };
        let nibbles: Vec<(u8, u8)> = digits.map(nibble).collect::<Result<_>>()?;
        let (pairs, []) = nibbles.as_chunks::<2>() else {
            return Err(Error::usage("each byte takes two hexadecimal digits"));
        };
        let bytes: Vec<_> =
            pairs.iter().map(|[high, low]| (high.0 << 4 | low.0, high.1 << 4 | low.1)).collect();
        if bytes.iter().all(|(_, mask)| *mask == 0) {
            return Err(Error::usage("give at least one digit to look for"));
        }
        Ok(Self::of([Spelling { name: "bytes".into(), test: Test::Masked(bytes), value: None }]))
    }

    /// As Windows-1252, UTF-8 and both orders of UTF-16. Only the case of ASCII letters can be ignored.
    pub fn text(text: &str, ignore_case: bool) -> Result<Self> {
        if text.is_empty() {
            return Err(Error::usage("give some text to look for"));
        }
        let mask = |unit: u16| match u8::try_from(unit) {
            Ok(letter) if ignore_case && letter.is_ascii_alphabetic() => !0x20_u16,
            _ => !0,
        };
        let narrow = |bytes: Vec<u8>| {
            let masks = bytes.into_iter().map(|byte| (byte, mask(byte.into()) as u8));
            Test::Masked(masks.map(|(byte, mask)| (byte & mask, mask)).collect())
        };
        let wide = |order: fn(u16) -> [u8; 2]| {
            let units =
                text.encode_utf16().map(|unit| order(unit & mask(unit)).into_iter().zip(order(mask(unit))));
            Test::Masked(units.flatten().collect())
        };
        let (eight_bit, _, is_unmappable) = encoding_rs::WINDOWS_1252.encode(text);
        let tests = [
            ("utf16be", (text.len() > 1).then(|| wide(u16::to_be_bytes))),
            ("utf16le", (text.len() > 1).then(|| wide(u16::to_le_bytes))),
            ("utf8", (!text.is_ascii()).then(|| narrow(text.into()))),
            ("text", (!is_unmappable).then(|| narrow(eight_bit.into_owned()))),
        ];
        let spellings = tests.into_iter().filter_map(|(name, test)| {
            Some(Spelling { name: name.into(), test: test?, value: (name != "text").then(|| text.into()) })
        });
        Ok(Self { words: Some((comparable(text, ignore_case), ignore_case)), ..Self::of(spellings) })
    }

    /// In `size` bytes; by default in four and in two, or in eight if it needs them.
    pub fn int(text: &str, size: Option<usize>) -> Result<Self> {
        let text = text.trim();
        let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
        let magnitude = Fragment::number(digits)
            .ok_or_else(|| Error::usage(format!("{text:?} is not a whole number")))?;
        let number = sign * i128::from(magnitude);
        let value = i64::try_from(number).map_or(Value::Hex(magnitude), Value::Int);
        let spell = |size: usize| {
            let of_sign = if number < 0 { Scalar::signed } else { Scalar::unsigned };
            let is_possible = (1..=8).contains(&size) && value.as_integer() == Some(number);
            let orders = ORDERS.into_iter().take(if is_possible { size } else { 0 });
            let spellings = orders.filter_map(|endian| {
                let (scalar, mut stored) = (of_sign(size, endian), vec![0; size]);
                Storage::Number(scalar).encode(&value, &mut stored).ok()?;
                Some(Spelling { name: scalar.to_string(), test: exact(stored), value: Some(value.clone()) })
            });
            spellings.collect::<Vec<_>>()
        };
        let spellings = match size {
            Some(size) => spell(size),
            None if spell(4).is_empty() => spell(8),
            None => [4, 2].into_iter().flat_map(spell).collect(),
        };
        if spellings.is_empty() {
            return Err(Error::usage(format!("{number} does not fit in {} bytes", size.unwrap_or(8))));
        }
        Ok(Self::of(spellings))
    }

    /// In four bytes, unless `size` says eight.
    pub fn float(text: &str, tolerance: f64, size: Option<usize>) -> Result<Self> {
        let target = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
        let target = target.ok_or_else(|| Error::usage(format!("{text:?} is not a finite number")))?;
        if !(0.0..f64::INFINITY).contains(&tolerance) {
            return Err(Error::usage("the tolerance must be zero or more"));
        }
        let (size, target) = match size {
            // The nearest f32 is a hit even where floats lie further apart than the tolerance.
            None | Some(4) => (4, f64::from(target as f32)),
            Some(8) => (8, target),
            Some(size) => return Err(Error::usage(format!("a float has 4 or 8 bytes, not {size}"))),
        };
        let spellings = ORDERS.map(|endian| Scalar::float(size, endian)).map(|scalar| Spelling {
            name: scalar.to_string(),
            test: Test::Float { scalar, target, tolerance },
            value: None,
        });
        Ok(Self::of(spellings))
    }

    fn longest(&self) -> u64 {
        self.spellings.iter().map(|spelling| spelling.test.len() as u64).max().unwrap_or(1)
    }

    fn occurs_in(&self, bytes: &[u8]) -> bool {
        self.spellings.iter().any(|spelling| spelling.test.starts(bytes, 1).len() == 1)
    }

    /// The matches by offset. One that lies inside a longer one says nothing new and is left out.
    fn matches(&self, bytes: &[u8]) -> Vec<(Range<usize>, &Spelling)> {
        let mut found = Vec::new();
        for spelling in &self.spellings {
            let starts = spelling.test.starts(bytes, usize::MAX).into_iter();
            found.extend(starts.map(|start| (start..start + spelling.test.len(), spelling)));
        }
        found.sort_by_key(|(range, _)| range.start);
        let mut reached = 0;
        found.retain(|(range, _)| {
            let is_new = range.end > reached;
            reached = reached.max(range.end);
            is_new
        });
        found
    }
}

impl Test {
    fn len(&self) -> usize {
        match self {
            Self::Masked(bytes) => bytes.len(),
            Self::Float { scalar, .. } => scalar.size(),
        }
    }

    /// The offsets of the first `most` matches.
    fn starts(&self, haystack: &[u8], most: usize) -> Vec<usize> {
        let pattern = match *self {
            Self::Masked(ref pattern) => pattern,
            Self::Float { scalar, target, tolerance } => {
                let is_near = |number: f64| (number - target).abs() <= tolerance;
                let windows = haystack.windows(scalar.size()).enumerate();
                let near =
                    windows.filter(|(_, it)| scalar.read(it).and_then(|it| it.as_f64()).is_some_and(is_near));
                return near.map(|(start, _)| start).take(most).collect();
            }
        };
        // The longest stretch without wildcards finds the candidates; if empty, it is found everywhere.
        let literal =
            pattern.split(|(_, mask)| *mask != 0xFF).max_by_key(|run| run.len()).unwrap_or_default();
        let lead = (0..pattern.len()).find(|lead| pattern[*lead..].starts_with(literal)).unwrap_or(0);
        let literal: Vec<u8> = literal.iter().map(|(byte, _)| *byte).collect();
        let finder = memmem::Finder::new(&literal);
        let find_from = |from: usize| Some(from + finder.find(haystack.get(from..)?)?);
        let candidates = std::iter::successors(find_from(lead), |at| find_from(at + 1)).map(|at| at - lead);
        let is_match = |start: &usize| {
            let stored = haystack.get(*start..start + pattern.len());
            stored.is_some_and(|it| it.iter().zip(pattern).all(|(byte, (value, mask))| byte & mask == *value))
        };
        candidates.filter(is_match).take(most).collect()
    }
}

impl Spelling {
    fn value_of(&self, stored: &[u8]) -> Value {
        self.value.clone().unwrap_or_else(|| match self.test {
            Test::Float { scalar, .. } => scalar.read(stored).unwrap_or_default(),
            Test::Masked(_) if self.name == "text" => latin1(stored).into(),
            Test::Masked(_) => Value::Bytes(stored.to_vec().into()),
        })
    }
}

/// Searches `roots` and all below them. Each hit is given once, in the innermost asset that holds it.
pub fn find(
    roots: &[Node],
    filter: &Filter,
    needle: &Needle,
    progress: &Progress,
    sink: Sink<Hit>,
) -> Result<Vec<Skipped>> {
    let mut survey = Survey::of(roots, filter, progress)?;
    survey.nodes.retain(|node| node.bytes().is_some() && (!node.is_derived() || roots.contains(node)));
    let mut unreadable = Vec::new();
    // Every core sifts, and only the few chunks with a match are searched again for their hits, in order.
    let sift = |node: &Node, document: Document| {
        let search = Search { node, document: &document, needle, progress };
        let mut layers: Vec<&Layer> = document.layers().collect();
        // A cue sheet has fields in the files beside it, and the search would not otherwise reach those.
        if roots.contains(node) && !node.is_derived() || !node.companions().is_empty() {
            layers.extend(document.fields.layers().filter(|it| document.layers().all(|own| own != *it)));
        }
        let spans = layers.into_iter().flat_map(|layer| search.own_spans(layer));
        let sifted: Vec<Vec<Chunk>> = spans.map(|span| search.sift(&span)).collect::<Result<_>>()?;
        // Most have nothing, and are best freed by the core that made them.
        let may_have_hits = needle.words.is_some() || sifted.iter().any(|chunks| !chunks.is_empty());
        Ok(may_have_hits.then_some((document, sifted)))
    };
    let report = |node: &Node, kept: Option<(Document, Vec<Vec<Chunk>>)>| {
        let Some((document, sifted)) = kept else { return Ok(()) };
        let search = Search { node, document: &document, needle, progress };
        for chunks in sifted {
            if let Some(error) = search.scan(&chunks, sink)? {
                unreadable.push(Skipped::unless_cancelled(node, error)?);
            }
        }
        search.decoded_text(sink)
    };
    let mut skipped = survey.run(progress, sift, report)?;
    unreadable.retain(|new| skipped.iter().all(|known| known.address != new.address));
    skipped.extend(unreadable);
    Ok(skipped)
}

/// Some bytes that are searched at once, with enough around them to find what lies across their edges.
struct Chunk {
    span: Span,
    /// How many of the bytes come before the first at which a hit may start.
    lead: u64,
}

struct Search<'a> {
    node: &'a Node,
    document: &'a Document,
    needle: &'a Needle,
    progress: &'a Progress,
}

impl Search<'_> {
    /// The layer without its members, but for enough of their edges to find what lies across them.
    fn own_spans(&self, layer: &Layer) -> Vec<Span> {
        let (all, edge) = (layer.all(), self.needle.longest() - 1);
        let (mut spans, mut start) = (Vec::new(), 0);
        for (_, field) in self.document.fields.tips(&all).filter(|_| !self.node.is_derived()) {
            let inside = field.span.start + edge..field.span.end().saturating_sub(edge);
            if field.role == Role::Member && !inside.is_empty() && inside.end > start {
                spans.push(layer.span(start, inside.start.saturating_sub(start)));
                start = inside.end;
            }
        }
        spans.push(all.after(start));
        spans
    }

    /// The chunks that have a match or cannot be read.
    fn sift(&self, span: &Span) -> Result<Vec<Chunk>> {
        let overlap = self.needle.longest() - 1;
        let chunks = (0..span.len.div_ceil(CHUNK_BYTES)).into_par_iter().filter_map(|number| {
            let (offset, lead) = (number * CHUNK_BYTES, overlap.min(number * CHUNK_BYTES));
            let span = span.sub(offset - lead, lead + (CHUNK_BYTES + overlap).min(span.len - offset));
            self.progress.check().ok()?;
            let is_empty = span.read().is_ok_and(|bytes| !self.needle.occurs_in(&bytes));
            (!is_empty).then_some(Chunk { span, lead })
        });
        let chunks = chunks.collect();
        Ok(self.progress.check().map(|()| chunks)?)
    }

    /// Gives the failure that cut the scan short, if any. An error is the sink's, or a cancellation.
    fn scan(&self, chunks: &[Chunk], sink: Sink<Hit>) -> Result<Option<Error>> {
        for &Chunk { span: ref chunk, lead } in chunks {
            self.progress.check()?;
            let bytes = match chunk.read() {
                Ok(bytes) => bytes,
                Err(error) => return Ok(Some(error)),
            };
            for (range, spelling) in self.needle.matches(&bytes) {
                self.progress.check()?;
                let span = chunk.sub(range.start as u64, range.len() as u64);
                if (lead..lead + CHUNK_BYTES).contains(&(range.start as u64))
                    && let Some(hit) = self.hit(span, spelling, &bytes[range])
                {
                    sink(hit)?;
                }
            }
        }
        Ok(None)
    }

    /// Text in a coding of the format's own, which a scan of the bytes passes over.
    fn decoded_text(&self, sink: Sink<Hit>) -> Result<()> {
        let (Some((words, ignore_case)), fields) = (&self.needle.words, &self.document.fields) else {
            return Ok(());
        };
        for all in fields.layers().map(Layer::all) {
            for (path, field) in fields.tips(&all) {
                if let Value::Text(text) = &field.value
                    && comparable(text, *ignore_case).contains(words)
                    && field.span.read().is_ok_and(|stored| self.needle.matches(&stored).is_empty())
                {
                    sink(Hit {
                        node: self.node.clone(),
                        span: field.span.clone(),
                        field: Some(fields.path_text(path)),
                        spelling: "decoded".to_owned(),
                        value: field.value.clone(),
                    })?;
                }
            }
        }
        Ok(())
    }

    /// Nothing for bytes within a member, where they are found again.
    fn hit(&self, span: Span, spelling: &Spelling, stored: &[u8]) -> Option<Hit> {
        let fields = &self.document.fields;
        let path = fields.holding(&span);
        let field = path.as_ref().and_then(|path| fields.get(path));
        if !self.node.is_derived()
            && field.is_some_and(|it| it.role == Role::Member && it.span.contains(&span))
        {
            return None;
        }
        let (field, value) = (path.map(|path| fields.path_text(&path)), spelling.value_of(stored));
        Some(Hit { node: self.node.clone(), span, field, spelling: spelling.name.clone(), value })
    }
}

#[cfg(test)]
mod tests;
