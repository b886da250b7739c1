//! A decoded node as JSON. Fields are expanded while they are written, so a million take no memory.

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;

use crate::asset::{Control, OptionSpec};
use crate::bytes::{Children, Field, Problem, Value};
use crate::library::{Document, Node};

const VERSION: u32 = 1;

/// A node's summary, problems and fields.
pub struct Report<'a> {
    node: &'a Node,
    document: &'a Document,
    /// The one field to give, with its path, rather than all.
    pub only: Option<(String, Field)>,
    /// How many levels of fields to give.
    pub depth: usize,
}

impl<'a> Report<'a> {
    pub fn new(node: &'a Node, document: &'a Document) -> Self {
        Self { node, document, only: None, depth: usize::MAX }
    }
}

impl Serialize for Report<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { node, document, depth, .. } = *self;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("version", &VERSION)?;
        map.serialize_entry("address", node.address())?;
        map.serialize_entry("kind", &node.kind())?;
        map.serialize_entry("type", node.type_name())?;
        map.serialize_entry("size", &node.size())?;
        map.serialize_entry("facts", &document.remarks.facts)?;
        map.serialize_entry("options", &document.remarks.options.iter().map(option).collect::<Vec<_>>())?;
        map.serialize_entry("problems", &document.problems.iter().map(problem).collect::<Vec<_>>())?;
        if node.is_branch() {
            map.serialize_entry("contents_checked", &false)?;
        }
        match &self.only {
            Some((path, field)) => {
                map.serialize_entry("field", path)?;
                map.serialize_entry("fields", &[One { field: field.clone(), depth }])?;
            }
            None => {
                map.serialize_entry("fields", &Several { fields: Some(document.fields.roots()), depth })?;
            }
        }
        map.end()
    }
}

pub fn problem(problem: &Problem) -> serde_json::Value {
    let span = problem.span.as_ref();
    json!({
        "severity": problem.severity,
        "code": problem.code,
        "message": problem.message,
        "field": problem.place,
        "layer": span.map(|span| span.layer.name()),
        "offset": span.map(|span| span.start),
        "size": span.map(|span| span.len),
    })
}

fn option(option: &OptionSpec) -> serde_json::Value {
    let values = match &option.control {
        Control::Switch => json!(["on", "off"]),
        Control::Number(range) => json!({ "min": range.start(), "max": range.end() }),
        Control::Choice(choices) => choices.iter().map(|choice| choice.value.as_str()).collect(),
    };
    json!({
        "key": option.key.as_str(),
        "label": option.label.as_str(),
        "value": option.value,
        "values": values,
        "guess": option.is_guess,
    })
}

struct Several {
    fields: Option<Children>,
    depth: usize,
}

impl Serialize for Several {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = self.fields.iter().flat_map(Children::iter);
        serializer.collect_seq(fields.map(|field| One { field, depth: self.depth }))
    }
}

struct One {
    field: Field,
    depth: usize,
}

impl Serialize for One {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (field, depth) = (&self.field, self.depth.saturating_sub(1));
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("name", &format_args!("{}", field.name))?;
        match field.value {
            // Kaitai's runtimes give every float in double precision, and scripts compare with them.
            Value::Float(number) if field.definition.is_some() => {
                map.serialize_entry("value", &Value::Double(number.into()))?;
            }
            _ => map.serialize_entry("value", &field.value)?,
        }
        if let Some(meaning) = &field.meaning {
            map.serialize_entry("meaning", meaning)?;
        }
        if let Some(link) = &field.link {
            map.serialize_entry("link", link)?;
        }
        map.serialize_entry("type", &field.storage.to_string())?;
        map.serialize_entry("role", &field.role)?;
        map.serialize_entry("layer", field.span.layer.name())?;
        map.serialize_entry("offset", &field.span.start)?;
        map.serialize_entry("size", &field.span.len)?;
        map.serialize_entry("children", &Several { fields: (depth > 0).then(|| field.children()), depth })?;
        map.end()
    }
}
