//! Files, types and enums: their names first, and later what is in them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;

use super::Compiler;
use super::names::{ByteOrder, ENDIANS, Scope, identifier};
use super::pending::{Site, Want};
use crate::formats::layouts::encoding::Encoding;
use crate::formats::layouts::fault::{Checked, Position};
use crate::formats::layouts::program::{Enum, Member, ROOT, Type, TypeId};
use crate::formats::layouts::sources;
use crate::formats::layouts::syntax::{self, Form};
use crate::formats::layouts::yaml::{Entry, Node, Value};

const TYPE_KEYS: &[&str] =
    &["meta", "doc", "doc-ref", "to-string", "params", "seq", "types", "instances", "enums"];
const META_KEYS: &[&str] = &[
    "id",
    "title",
    "application",
    "file-extension",
    "xref",
    "tags",
    "license",
    "ks-version",
    "ks-debug",
    "ks-opaque-types",
    "ks-zero-copy-substream",
    "imports",
    "encoding",
    "endian",
    "bit-endian",
];

/// The versions of the language that a layout may ask for.
const VERSIONS: std::ops::RangeInclusive<[u32; 2]> = [0, 6]..=[0, 11];

impl Compiler<'_, '_> {
    /// A file is declared once, so files may import each other.
    pub(super) fn declare_file(&mut self, path: &Path) -> Checked<TypeId> {
        if let Some(known) = self.files.get(&sources::identity(path)) {
            return Ok(*known);
        }
        let files_before = self.sources.files.len();
        let node = self.sources.read(path)?;
        node.entries()?;
        let nameless = || node.at.error("a layout starts with its name, as in `meta: {id: my_format}`");
        let meta = node.get("meta").ok_or_else(nameless)?.clone();
        let name = meta.require("id").and_then(|id| identifier(id.text()?, &id.at))?;
        let id = self.scopes.len();
        // An overlay stands in for what it extends, wherever that is imported.
        for file in &self.sources.files[files_before..] {
            self.files.entry(sources::identity(file)).or_insert(id);
        }
        self.tops.entry(name.clone()).or_insert(id);
        self.declare_type(name, node, None)?;
        if id == ROOT {
            self.program.title = meta.get("title").and_then(|title| Some(title.text().ok()?.to_owned()));
            let extensions = meta.get("file-extension").map_or(&[][..], Node::one_or_more).iter();
            self.program.extensions =
                extensions.filter_map(|it| Some(it.text().ok()?.to_lowercase())).collect();
        }
        for import in meta.read("imports", Node::list)?.unwrap_or_default() {
            let imported =
                self.sources.find(import.text()?, &import.at).and_then(|it| self.declare_file(&it));
            self.keep(imported);
        }
        Ok(id)
    }

    fn declare_type(&mut self, name: SmolStr, mut node: Node, outer: Option<TypeId>) -> Checked<TypeId> {
        let id = self.scopes.len();
        let defaults = outer.map(|outer| self.scopes[outer].defaults.clone()).unwrap_or_default();
        let top = outer.map_or(id, |outer| self.program.types[outer].top);
        self.scopes.push(Scope { name: name.clone(), outer, defaults, ..Scope::default() });
        self.program.types.push(Type { name, top, doc: doc(&node), ..Type::default() });
        node.allow(&[TYPE_KEYS])?;
        node.read("meta", |meta| self.read_meta(id, meta))?;
        for entry in node.read("enums", Node::entries)?.unwrap_or_default() {
            let read = read_enum(entry);
            if let Some(labels) = self.keep(read) {
                self.scopes[id].enums.insert(entry.key.clone(), self.program.enums.len());
                self.program.enums.push(labels);
            }
        }
        node.read("types", Node::entries)?;
        let inner = node.remove("types").map(|types| types.value);
        self.unread.push_back((id, node));
        let Some(Value::Map(inner)) = inner else { return Ok(id) };
        for Entry { key, at, node } in inner {
            let declared = identifier(&key, &at).and_then(|name| self.declare_type(name, node, Some(id)));
            if let Some(inner) = self.keep(declared) {
                self.scopes[id].types.insert(key, inner);
            }
        }
        Ok(id)
    }

    fn read_meta(&mut self, id: TypeId, meta: &Node) -> Checked<()> {
        meta.allow(&[META_KEYS])?;
        meta.read("ks-version", check_version)?;
        let order = meta.read("endian", |node| match node.is_map() {
            true => Ok(ByteOrder::FromData),
            false => node.word(&ENDIANS).map(ByteOrder::Fixed),
        })?;
        let bit_endian = meta.read("bit-endian", |node| node.word(&ENDIANS))?;
        let encoding = meta.read("encoding", |node| self.encoding(node))?;
        let defaults = &mut self.scopes[id].defaults;
        defaults.order = order.unwrap_or(defaults.order);
        defaults.bit_endian = bit_endian.unwrap_or(defaults.bit_endian);
        defaults.encoding = encoding.or(defaults.encoding.take());
        Ok(())
    }

    pub(super) fn encoding(&mut self, node: &Node) -> Checked<Encoding> {
        let encoding = Encoding::named(node.text()?);
        if let Encoding::Unknown(name) = &encoding {
            self.faults.push(
                node.at.warning(format!("the encoding {name:?} is not known, so its text cannot be read")),
            );
        }
        Ok(encoding)
    }

    /// A type that nothing declares may be a file of its own.
    pub(super) fn find_type(&mut self, path: &[SmolStr], from: TypeId, at: &Position) -> Checked<TypeId> {
        if self.names().find_type(path, from).is_none()
            && let Some(Ok(file)) = path.first().map(|name| self.sources.find(name, at))
        {
            self.declare_file(&file)?;
        }
        self.names().find_type(path, from).ok_or_else(|| at.error(self.names().no_type(path, from)))
    }

    pub(super) fn read_type(&mut self, id: TypeId, node: &Node) {
        let read = self.read_members(id, node).and_then(|()| self.read_keys(id, node));
        self.keep(read);
        let site = Site::of(id);
        let endian = node.get("meta").and_then(|meta| meta.get("endian")).filter(|endian| endian.is_map());
        let endian = endian.map(|endian| self.switch(endian, &site, |_, order| order.word(&ENDIANS)));
        self.program.types[id].endian = endian.and_then(|endian| self.keep(endian));
        let summary = self.optional(node, "to-string", &site, Want::TEXT);
        self.program.types[id].summary = self.keep(summary).flatten().or_else(|| {
            let template = node.get("-webide-representation")?;
            Some(self.add(representation(template.text().ok()?)?.unwritten(), template, &site, Want::Nothing))
        });
    }

    fn read_members(&mut self, id: TypeId, node: &Node) -> Checked<()> {
        let mut members: Vec<Member> = Vec::new();
        for parameter in node.read("params", Node::list)?.unwrap_or_default() {
            let member = self.parameter(id, parameter);
            members.extend(self.keep(member));
        }
        let parameter_count = members.len();
        for (number, field) in node.read("seq", Node::list)?.unwrap_or_default().iter().enumerate() {
            let member = self.field(id, members.len(), number, field);
            let after_bits = members.last().is_some_and(Member::is_bits);
            members.extend(
                self.keep(member).map(|it| Member { follows_bits: after_bits && !it.is_bits(), ..it }),
            );
        }
        let first_instance = members.len();
        for instance in node.read("instances", Node::entries)?.unwrap_or_default() {
            let member = self.instance(id, members.len(), instance);
            members.extend(self.keep(member));
        }
        let mut seen = HashSet::default();
        let repeated = members.iter().filter(|member| !seen.insert(&member.name));
        self.faults
            .extend(repeated.map(|it| it.at.error(format!("this type has a field `{}` already", it.name))));
        let ty = &mut self.program.types[id];
        (ty.members, ty.parameter_count, ty.first_instance) = (members, parameter_count, first_instance);
        Ok(())
    }
}

pub fn doc(node: &Node) -> SmolStr {
    node.get("doc").and_then(|doc| doc.text().ok()).unwrap_or_default().trim().into()
}

fn check_version(node: &Node) -> Checked<()> {
    if matches!(&node.value, Value::Scalar { text, is_plain: true } if text == "0.10") {
        return Err(node.at.error("to YAML this is the number 0.1; put it in quotes"));
    }
    let numbers: Result<Vec<u32>, _> = node.text()?.split('.').map(str::parse).collect();
    match numbers.as_deref() {
        Ok([major, minor] | [major, minor, _]) if VERSIONS.contains(&[*major, *minor]) => Ok(()),
        _ => Err(node.at.error("`ks-version` must lie between 0.6 and 0.11")),
    }
}

fn read_enum(entry: &Entry) -> Checked<Enum> {
    let (mut labels, mut numbers) = (BTreeMap::<i128, Arc<str>>::new(), HashMap::default());
    for Entry { key, at, node } in entry.node.entries()? {
        let number = syntax::integer(key).ok_or_else(|| at.error(format!("`{key}` is not an integer")))?;
        let label = if node.is_map() { node.require("id")? } else { node };
        let name = identifier(label.text()?, &label.at)?;
        if numbers.insert(name.clone(), number).is_some() {
            return Err(label.at.error(format!("this enum has a name `{name}` already")));
        }
        labels.insert(number, name.into());
    }
    let choices = labels
        .iter()
        .filter_map(|(number, name)| Some((i64::try_from(*number).ok()?, SmolStr::new(name))))
        .collect();
    Ok(Enum { name: identifier(&entry.key, &entry.at)?, labels, numbers, choices })
}

/// The Web IDE's summaries, such as `{width:dec} by {height:dec}`.
fn representation(template: &str) -> Option<Form> {
    let part = |(index, text): (usize, &str)| match index % 2 {
        0 => Some(Form::Text(text.into()).unwritten()),
        _ => syntax::parse(text.split(':').next()?).ok(),
    };
    template.split(['{', '}']).enumerate().map(part).collect::<Option<_>>().map(Form::Template)
}
