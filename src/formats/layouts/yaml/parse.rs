//! From text to the tree, within limits.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use saphyr_parser::{Event, Marker, Parser, ScalarStyle};

use super::{Entry, Node, Value};
use crate::formats::layouts::fault::{Checked, Position};
use crate::formats::layouts::limits;

/// What a value of this many bytes counts as, since every alias of it is parsed again.
const BYTES_PER_VALUE: usize = 64;

pub fn parse(text: &str, file: &Arc<str>) -> Checked<Node> {
    let start = Position::start_of(file);
    limits::TEXT_BYTES.check(text.len() as u64).map_err(|error| start.error(error))?;
    let mut builder = Builder {
        events: Parser::new_from_str(text.trim_start_matches('\u{FEFF}')),
        file,
        anchors: HashMap::default(),
        count: 0,
        deepest: 0,
    };
    let mut document = None;
    loop {
        match builder.next()? {
            (Event::StreamEnd, _) => return Ok(document.unwrap_or(Node { at: start, value: Value::Null })),
            (Event::DocumentStart(_), at) if document.is_some() => {
                return Err(at.error("a layout is one YAML document, and a second starts here"));
            }
            (Event::DocumentStart(_), _) => {
                let first = builder.next()?;
                document = Some(builder.node(first, 1)?);
            }
            _ => {}
        }
    }
}

/// The parser's words, or for the two commonest slips what to do about them.
fn explain(info: &str) -> String {
    if info.contains("parsing a block") {
        "this line is not indented like those that it belongs with".to_owned()
    } else if info.contains("mapping values are not allowed") {
        "this `: ` cannot start a value here; put an expression that has one in quotes, or check the indentation".to_owned()
    } else {
        format!("this is not valid YAML: {info}")
    }
}

struct Anchored {
    node: Node,
    count: u64,
    height: u64,
}

struct Builder<'a> {
    events: Parser<'a, saphyr_parser::StrInput<'a>>,
    file: &'a Arc<str>,
    anchors: HashMap<usize, Anchored>,
    /// The values so far, with aliases written out.
    count: u64,
    deepest: u64,
}

impl<'a> Builder<'a> {
    fn position(&self, marker: &Marker) -> Position {
        Position { file: self.file.clone(), line: marker.line() as u32, column: marker.col() as u32 + 1 }
    }

    fn next(&mut self) -> Checked<(Event<'a>, Position)> {
        match self.events.next() {
            Some(Ok((event, span))) => Ok((event, self.position(&span.start))),
            Some(Err(error)) => Err(self.position(error.marker()).error(explain(error.info()))),
            None => Ok((Event::StreamEnd, Position::start_of(self.file))),
        }
    }

    fn charge(&mut self, count: u64, depth: u64, at: &Position) -> Checked<()> {
        (self.count, self.deepest) = (self.count + count, self.deepest.max(depth));
        let within = limits::YAML_VALUES.check(self.count).and(limits::YAML_DEPTH.check(depth));
        within.map_err(|error| at.error(error))
    }

    fn node(&mut self, (event, at): (Event<'a>, Position), depth: u64) -> Checked<Node> {
        let (count_before, deepest_before) = (self.count, std::mem::take(&mut self.deepest));
        self.charge(1, depth, &at)?;
        let (value, anchor) = match event {
            Event::Alias(anchor) => (self.alias(anchor, depth, &at)?, 0),
            Event::Scalar(text, style, anchor, _) => {
                self.charge((text.len() / BYTES_PER_VALUE) as u64, depth, &at)?;
                let is_plain = style == ScalarStyle::Plain;
                let is_null = is_plain && matches!(&*text, "" | "~" | "null" | "Null" | "NULL");
                (if is_null { Value::Null } else { Value::Scalar { text: text.into(), is_plain } }, anchor)
            }
            Event::SequenceStart(anchor, _) => (Value::List(self.items(depth + 1)?), anchor),
            Event::MappingStart(anchor, _) => (Value::Map(entries(self.items(depth + 1)?)?), anchor),
            _ => return Err(at.error("the text ends early")),
        };
        let node = Node { at, value };
        if anchor != 0 {
            let (count, height) = (self.count - count_before, self.deepest - depth);
            self.anchors.insert(anchor, Anchored { node: node.clone(), count, height });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    fn alias(&mut self, anchor: usize, depth: u64, at: &Position) -> Checked<Value> {
        let inside = || at.error("this alias is inside the value that it stands for");
        let &Anchored { count, height, .. } = self.anchors.get(&anchor).ok_or_else(inside)?;
        self.charge(count, depth + height, at)?;
        Ok(self.anchors[&anchor].node.value.clone())
    }

    fn items(&mut self, depth: u64) -> Checked<Vec<Node>> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd | Event::MappingEnd, _) => return Ok(items),
                item => items.push(self.node(item, depth)?),
            }
        }
    }
}

/// Pairs keys with their values. The key `<<` brings in other maps' entries, below the map's own.
fn entries(items: Vec<Node>) -> Checked<Vec<Entry>> {
    let (mut entries, mut merged, mut seen) = (Vec::new(), Vec::new(), HashSet::default());
    let mut items = items.into_iter();
    while let (Some(key), Some(mut node)) = (items.next(), items.next()) {
        let Value::Scalar { text, .. } = key.value else {
            return Err(key.at.error("a key must be one value; put this one in quotes"));
        };
        if text == "<<" {
            for map in node.one_or_more() {
                merged.extend_from_slice(map.entries()?);
            }
            continue;
        }
        if !seen.insert(text.clone()) {
            return Err(key.at.error(format!("the key `{text}` is given twice")));
        }
        // The parser puts an empty value where the next one starts.
        if matches!(node.value, Value::Null) {
            node.at = key.at.clone();
        }
        entries.push(Entry { key: text, at: key.at, node });
    }
    entries.extend(merged.into_iter().filter(|entry| seen.insert(entry.key.clone())));
    Ok(entries)
}
