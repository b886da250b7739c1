//! The first text of a new layout: for some bytes, for a field, or for what View as shows.

#[cfg(test)]
mod tests;

use std::fmt::Write;

use super::query::generalise;
use super::view_as::{Form, Reading};
use crate::asset::scene::Up;
use crate::asset::{Kind, Settings};
use crate::bytes::{Address, Endian, Error, Layer, Result, Scalar, Span, Trail};
use crate::codec::catalogue::Colours;
use crate::jobs::Progress;
use crate::library::Node;

/// Which nodes a new layout is for.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Reach {
    #[default]
    One,
    /// Every asset of the type, or every unknown file with the extension.
    Alike,
}

/// A layout that is about to be written for some bytes of a node.
pub struct Starter {
    node: Node,
    /// In the node's payload.
    span: Span,
    /// An identifier.
    pub name: String,
    pub reach: Reach,
}

/// Any text as a layout's id.
pub fn identifier(text: &str) -> String {
    let text = text.to_lowercase();
    let words: Vec<&str> =
        text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let name: String = words.join("_").chars().take(60).collect();
    if name.starts_with(|letter: char| letter.is_ascii_lowercase()) {
        name
    } else {
        format!("my_{name}").trim_end_matches('_').to_owned()
    }
}

/// Text as a YAML scalar.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// `i16be` as `s2be`.
fn number_type(scalar: Scalar) -> String {
    let name = scalar.to_string();
    let order = name
        .trim_start_matches(|letter: char| !letter.is_ascii_digit())
        .trim_start_matches(|it: char| it.is_ascii_digit());
    format!("{}{}{order}", name[..1].replace('i', "s"), scalar.size())
}

/// The same bytes as a layout of `node` counts them.
fn in_payload(node: &Node, span: &Span) -> Result<Span> {
    let payload =
        node.unpacked_bytes()?.ok_or_else(|| Error::usage(format!("{} has no bytes", node.name())))?;
    let ranges = Trail::new(span.clipped()).seen_from(&payload);
    let whole = ranges.hull().filter(|hull| hull.end - hull.start == span.clipped().len);
    let apart = || Error::usage(format!("these bytes do not lie in one piece in {}", node.name()));
    whole.map(|hull| payload.span(hull.start, hull.end - hull.start)).ok_or_else(apart)
}

/// What the nodes that are like this one are called, as in "every *.pic".
pub fn alike(node: &Node) -> Option<String> {
    if is_unknown_file(node) {
        Some(format!("*.{}", node.name().rsplit_once('.')?.1))
    } else {
        Some(node.type_name().to_owned())
    }
}

fn is_unknown_file(node: &Node) -> bool {
    node.is_file() && !node.is_built_in()
}

impl Starter {
    pub fn new(node: &Node, span: &Span, name: &str, reach: Reach) -> Result<Self> {
        Ok(Self { node: node.clone(), span: in_payload(node, span)?, name: identifier(name), reach })
    }

    /// What the program already shows of a node is kept, and the layout's reading becomes its child.
    fn is_child(&self) -> bool {
        self.node.is_branch() || self.node.kind() != Kind::Data
    }

    /// Where the layout's reading will be found.
    pub fn address(&self) -> Address {
        if self.is_child() { self.node.address().join(&self.name) } else { self.node.address().clone() }
    }

    fn opening(&self) -> String {
        let node = &self.node;
        let extension =
            node.name().rsplit_once('.').map(|(_, extension)| format!("*.{}", globset::escape(extension)));
        let name = match self.reach {
            Reach::Alike if !is_unknown_file(node) => None,
            Reach::Alike if extension.is_some() => extension,
            _ => Some(globset::escape(node.name())),
        };
        let rules = [
            (!is_unknown_file(node))
                .then(|| format!("type: {}", quoted(node.built_in_identity().type_name.as_ref()))),
            name.map(|name| format!("name: {}", quoted(&name))),
            self.is_child().then(|| format!("child: {}", self.name)),
        ];
        let rules: Vec<String> = rules.into_iter().flatten().collect();
        format!("{}-match: {{{}}}\n", meta(&self.name, node, &self.span), rules.join(", "))
    }

    /// A size that holds for files of any length, where the bytes go on to the end.
    fn size(span: &Span) -> String {
        if span.end() == span.layer.len() {
            "size-eos: true".to_owned()
        } else {
            format!("size: {}", span.len)
        }
    }

    fn skipped(len: u64, indent: &str) -> String {
        if len == 0 { String::new() } else { format!("{indent}- {{id: unknown, size: {len:#x}}}\n") }
    }

    /// Fields to go on from.
    pub fn blank(&self) -> String {
        let rest = format!("  - {{id: unknown_data, {}}}\n", Self::size(&self.span));
        format!("{}seq:\n{}{HINT}{rest}", self.opening(), Self::skipped(self.span.start, "  "))
    }

    /// A layout that gives children to this field in every asset of the node's type.
    pub fn for_field(node: &Node, path: &str, bytes: &Span, name: &str) -> String {
        let rule = format!(
            "-match:\n  type: {}\n  field: {}\n",
            quoted(node.type_name()),
            quoted(&generalise(path))
        );
        format!(
            "{}{rule}seq:\n{HINT}  - {{id: unknown, size-eos: true}}\n",
            meta(&identifier(name), node, bytes)
        )
    }

    /// A layout that shows what `reading` does.
    pub fn keeping(&self, reading: &Reading) -> Result<String> {
        let bytes = reading.bytes(&self.span)?;
        let prefix = if reading.compression.is_some() { "packed." } else { "" };
        let Body { field, key, types, instances } = match reading.form {
            Form::Picture => self.picture(reading, &bytes, prefix)?,
            Form::Points => points(reading, &bytes, prefix)?,
            Form::Sound => sound(reading, &bytes, prefix),
            Form::Records => records(reading, &bytes, prefix)?,
        };
        let (seq, types) = match reading.compression {
            None => (format!("{}  - {field}\n", Self::skipped(bytes.start, "  ")), types),
            Some(compression) => {
                let packed = format!(
                    "{{id: packed, {}, process: {}, type: unpacked}}",
                    Self::size(&self.span),
                    compression.id()
                );
                let unpacked = format!(
                    "  unpacked:\n    seq:\n{}      - {field}\n",
                    Self::skipped(bytes.start, "      ")
                );
                (format!("{}  - {packed}\n", Self::skipped(self.span.start, "  ")), unpacked + &types)
            }
        };
        let section =
            |name: &str, text: &str| if text.is_empty() { String::new() } else { format!("{name}:\n{text}") };
        Ok([
            self.opening(),
            section("seq", &seq),
            section("instances", &instances),
            key,
            section("types", &types),
        ]
        .concat())
    }

    fn picture(&self, reading: &Reading, bytes: &Span, prefix: &str) -> Result<Body> {
        let layout = &reading.picture;
        let (shown, mut body) = (layout.raster(bytes)?.canvas, Body::default());
        let mut key = format!(
            "-picture:\n  data: {prefix}pixels\n  format: {}\n  width: {}\n",
            layout.format.id(),
            shown.x
        );
        let stride = layout.row_bytes().map(|bytes| bytes + layout.row_padding);
        let is_cut = u64::from(shown.y) < layout.format.height_of(&layout.without_padding(bytes), shown.x)?;
        let rows = u64::from(shown.y.div_ceil(layout.format.tile().y));
        let taken =
            layout.format.picture_bytes(shown).map(|len| len + rows * layout.row_padding).filter(|_| is_cut);
        if is_cut && taken.is_none() {
            _ = writeln!(key, "  height: {}", shown.y);
        }
        if let Some(stride) = stride.filter(|_| layout.row_padding > 0) {
            _ = writeln!(key, "  stride: {stride}");
        }
        // It is text in an expression, inside text in YAML.
        let file =
            |owner: &Address| format!("'{}'", quoted(&relative(&self.address(), owner)).replace('\'', "''"));
        match (layout.format.colour_count(), &layout.colours, &reading.palette_node) {
            (Some(count), Colours::Stored(span, coding), owner) => {
                let (owner, format) = (owner.as_ref().unwrap_or(&self.node), coding.id());
                let stored = in_payload(owner, &span.sub(0, coding.most_bytes(count)))?;
                if owner.id() == self.node.id() {
                    body.instances =
                        format!("  colours: {{pos: {:#x}, size: {}}}\n", stored.start, stored.len);
                    _ = writeln!(key, "  palette: {{data: colours, format: {format}}}");
                } else {
                    _ = writeln!(
                        key,
                        "  palette: {{file: {}, offset: {:#x}, format: {format}}}",
                        file(owner.address()),
                        stored.start
                    );
                }
            }
            (Some(_), Colours::Lent(lent), _) => {
                _ = writeln!(key, "  palette: {{file: {}}}", file(&lent.owner));
            }
            _ => {}
        }
        let field = format!(
            "{{id: pixels, {}}}",
            Self::size(&bytes.sub(0, taken.unwrap_or(bytes.len).min(bytes.len)))
        );
        Ok(Body { field, key, ..body })
    }
}

const HINT: &str = "  # Each line is a field, such as {id: count, type: u2}.\n";

/// Numbers are taken to be in the byte order of the nearest ones that are known.
fn meta(name: &str, node: &Node, bytes: &Span) -> String {
    let (trail, mut outwards) = (
        Trail::new(bytes.sub(0, 1)),
        node.lineage().take_while(|it| it.path().is_none_or(|path| path.is_file())),
    );
    let order = outwards.find_map(|node| {
        let document = node.described(&Settings::new(), &Progress::default()).ok()?;
        let near = |layer: &Layer| Some(layer.span(trail.seen_from(layer).hull()?.start, 1));
        document.layers().find_map(|layer| document.fields.byte_order(&near(layer)?))
    });
    let endian = if order == Some(Endian::Big) { "be" } else { "le" };
    format!("meta:\n  id: {name}\n  endian: {endian}\n  encoding: ISO-8859-1\n")
}

/// The way from the folder around one node to another node.
fn relative(from: &Address, to: &Address) -> String {
    let [from, to] = [from, to].map(|address| address.as_str().split(['/', '\\']).collect::<Vec<_>>());
    let shared = from[..from.len() - 1].iter().zip(&to).take_while(|(left, right)| left == right).count();
    std::iter::repeat_n("..", from.len() - 1 - shared)
        .chain(to[shared..].iter().copied())
        .collect::<Vec<_>>()
        .join("/")
}

/// The field that holds an asset's data, the key that shows it, and what else those need.
#[derive(Default)]
struct Body {
    field: String,
    key: String,
    types: String,
    instances: String,
}

/// An array of `item`s of `stride` bytes that have these numbers.
fn array(bytes: &Span, item: &str, stride: usize, numbers: &[(String, Scalar)]) -> Result<Body> {
    let used: usize = numbers.iter().map(|(_, scalar)| scalar.size()).sum();
    let rest = stride
        .checked_sub(used)
        .ok_or_else(|| Error::usage(format!("{used} bytes do not fit a stride of {stride}")))?;
    let count = match bytes.end() == bytes.layer.len() {
        true => format!("(_io.size - _io.pos) / sizeof<{item}>"),
        false => (bytes.len / stride as u64).to_string(),
    };
    let mut types = format!("  {item}:\n    seq:\n");
    numbers.iter().for_each(|(name, scalar)| {
        _ = writeln!(types, "      - {{id: {name}, type: {}}}", number_type(*scalar));
    });
    types += &Starter::skipped(rest as u64, "      ");
    Ok(Body {
        field: format!("{{id: {item}s, type: {item}, repeat: expr, repeat-expr: {count}}}"),
        types,
        ..Body::default()
    })
}

fn points(reading: &Reading, bytes: &Span, prefix: &str) -> Result<Body> {
    let points = reading.points;
    let (name, topology) = if points.is_path { ("-path", "") } else { ("-mesh", "  topology: points\n") };
    let up = if points.up == Up::Z { "z" } else { "y" };
    let key =
        format!("{name}:\n  for: {{p: {prefix}points}}\n  position: [p.x, p.y, p.z]\n{topology}  up: {up}\n");
    Ok(Body {
        key,
        ..array(bytes, "point", points.stride, &["x", "y", "z"].map(|axis| (axis.to_owned(), points.scalar)))?
    })
}

fn sound(reading: &Reading, bytes: &Span, prefix: &str) -> Body {
    let format = reading.sound_coding.map_or_else(|| number_type(reading.pcm.scalar), |coding| coding.id());
    let mut key = format!("-sound:\n  data: {prefix}samples\n  format: {format}\n");
    if reading.sound_coding.is_none_or(|coding| coding.takes_rate()) {
        _ = writeln!(key, "  rate: {}", reading.pcm.rate);
    }
    if reading.sound_coding.is_none() {
        _ = writeln!(key, "  channels: {}", reading.pcm.channels);
    }
    Body { field: format!("{{id: samples, {}}}", Starter::size(bytes)), key, ..Body::default() }
}

fn records(reading: &Reading, bytes: &Span, prefix: &str) -> Result<Body> {
    let mut numbers: Vec<(String, Scalar)> = Vec::new();
    for (heading, offset, scalar) in reading.records.columns()? {
        let name = Some(identifier(&heading))
            .filter(|name| !heading.starts_with('+') && numbers.iter().all(|it| it.0 != *name));
        numbers.push((name.unwrap_or_else(|| format!("unknown_{offset:02x}")), scalar));
    }
    let key = format!("-table:\n  for: {{record: {prefix}records}}\n");
    Ok(Body { key, ..array(bytes, "record", reading.records.stride, &numbers)? })
}
