//! A named stretch of bytes and what it means.

use std::fmt::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use smol_str::SmolStr;

use super::{Address, Span, Storage, Value};

/// How well a field's bytes are understood.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    Known,
    /// Decoded, but the meaning is inferred.
    Guess,
    Unknown,
    Padding,
    /// Leftover memory, which differs between copies of one asset.
    Junk,
    /// Stands for a child node or an inner layer, which accounts for these bytes.
    Member,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    Fixed(&'static str),
    /// Taken from the data, such as a chunk tag.
    Found(Arc<str>),
    Index(usize),
}

impl Name {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Fixed(text) => Some(text),
            Self::Found(text) => Some(text),
            Self::Index(_) => None,
        }
    }

    /// Extends a field path by this name.
    pub fn append_to(&self, path: &mut String) {
        if self.text().is_some() && !path.is_empty() {
            path.push('.');
        }
        // Writing to a string cannot fail.
        _ = write!(path, "{self}");
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(text) => f.write_str(text),
            Self::Found(text) => f.write_str(text),
            Self::Index(index) => write!(f, "[{index}]"),
        }
    }
}

/// What a parser says of a field: `"name"`, `("name", "What it means.")`, an index, or [`guess`].
///
/// A name that starts with `unknown`, `padding` or `junk` gives the field that role.
#[derive(Clone, Debug)]
pub struct Label {
    pub name: Name,
    pub doc: SmolStr,
    pub role: Role,
}

/// A field whose meaning is inferred.
pub fn guess(name: &'static str, doc: &'static str) -> Label {
    Label { name: Name::Fixed(name), doc: SmolStr::new_static(doc), role: Role::Guess }
}

impl Label {
    pub fn doc(self, doc: impl Into<SmolStr>) -> Self {
        Self { doc: doc.into(), ..self }
    }

    pub fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }
}

impl From<&'static str> for Label {
    #[inline]
    fn from(name: &'static str) -> Self {
        let roles = [("unknown", Role::Unknown), ("padding", Role::Padding), ("junk", Role::Junk)];
        let role = roles.iter().find(|(prefix, _)| name.starts_with(prefix)).map_or(Role::Known, |it| it.1);
        Self { name: Name::Fixed(name), doc: SmolStr::default(), role }
    }
}

impl From<(&'static str, &'static str)> for Label {
    #[inline]
    fn from((name, doc): (&'static str, &'static str)) -> Self {
        Self { doc: SmolStr::new_static(doc), ..Self::from(name) }
    }
}

impl From<usize> for Label {
    #[inline]
    fn from(index: usize) -> Self {
        Self { name: Name::Index(index), doc: SmolStr::default(), role: Role::Known }
    }
}

/// Text from the data, reduced to what can stand in a field path.
impl From<String> for Label {
    fn from(text: String) -> Self {
        let mut name = text.trim().replace(|letter: char| !letter.is_alphanumeric(), "_");
        if name.chars().next().is_none_or(|first| first.is_ascii_digit()) {
            name.insert(0, '_');
        }
        Self { name: Name::Found(name.into()), doc: SmolStr::default(), role: Role::Known }
    }
}

/// How a number can be typed, besides in digits.
#[derive(Clone, Default)]
pub enum Notation {
    #[default]
    Digits,
    /// The values that have names.
    Names(Arc<[(i64, SmolStr)]>),
    /// A colour, with red in the top five bits.
    Rgb565,
}

/// The line of a layout that a field comes from.
pub struct Definition {
    pub file: Arc<str>,
    pub line: u32,
    /// The bytes of its value, where those are not the field's own: trimmed, processed or computed.
    pub content: Option<Span>,
}

impl Definition {
    /// Stands in a path for the folder of the layouts that come with the program.
    pub const SHIPPED_FOLDER: &str = "built-in:";

    pub fn is_shipped(&self) -> bool {
        self.file.starts_with(Self::SHIPPED_FOLDER)
    }
}

#[derive(Clone)]
pub struct Field {
    pub name: Name,
    pub doc: SmolStr,
    pub role: Role,
    pub span: Span,
    pub storage: Storage,
    pub value: Value,
    /// The value in words: an enum's name, a reference's target.
    pub meaning: Option<Arc<str>>,
    pub notation: Notation,
    pub link: Option<Address>,
    pub definition: Option<Arc<Definition>>,
    /// Lets coverage be counted without making every field below.
    pub layout: ElementLayout,
    /// Lets a search by name pass over fields without making them.
    pub naming: Naming,
    pub(super) inside: Inside,
}

/// What is known of the fields below a field without making them.
#[derive(Clone, Default)]
pub enum ElementLayout {
    #[default]
    Varied,
    /// Every byte below has the field's own role.
    Dense,
    /// Every element has the layout of the first.
    Uniform,
    /// Elements whose indices give equal keys have one layout.
    ByKey(Arc<dyn Fn(usize) -> u32 + Send + Sync>),
}

impl ElementLayout {
    /// Elements with equal keys have one layout, unless it is [`ElementLayout::Varied`].
    pub fn key_of(&self, index: usize) -> u32 {
        if let Self::ByKey(key_of) = self { key_of(index) } else { 0 }
    }
}

/// What is known of the names below a field without making them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Naming {
    #[default]
    Varied,
    /// Everything below has an index and no name.
    Numbered,
    /// Elements that have [equal keys](ElementLayout::key_of) have the same names, bit fields included.
    Alike,
}

pub type MakeElement = Arc<dyn Fn(usize) -> Field + Send + Sync>;
/// The elements that may share bytes with a range of offsets.
pub type LocateElements = Arc<dyn Fn(Range<u64>) -> Range<usize> + Send + Sync>;

#[derive(Clone, Default)]
pub(super) enum Inside {
    #[default]
    Nothing,
    /// Bit fields. They explain the value but own no bytes.
    Parts(Arc<[Field]>),
    Listed(Arc<[Field]>),
    /// Made on demand. The tree is [told](super::Apart) of any that lie outside the field's own span.
    Deferred {
        make: Arc<dyn Fn() -> Vec<Field> + Send + Sync>,
        is_empty: bool,
    },
    /// Elements that fill the field's span, made one at a time. Without `locate` they are of one size.
    Elements {
        count: usize,
        make: MakeElement,
        locate: Option<LocateElements>,
    },
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {} at {}", self.name, self.summary(), self.span)
    }
}

impl Field {
    pub fn new(label: impl Into<Label>, span: Span, storage: Storage, value: Value) -> Self {
        let Label { name, doc, role } = label.into();
        Self {
            name,
            doc,
            role,
            span,
            storage,
            value,
            meaning: None,
            notation: Notation::Digits,
            link: None,
            definition: None,
            layout: ElementLayout::Varied,
            inside: Inside::Nothing,
            naming: Naming::Varied,
        }
    }

    /// Bytes that are not loaded to be shown.
    pub fn opaque(label: impl Into<Label>, span: Span) -> Self {
        Self::new(label, span, Storage::Bytes, Value::None)
    }

    pub fn with_children(self, children: Vec<Self>) -> Self {
        let (layout, naming) = Default::default();
        Self { inside: Inside::Listed(children.into()), layout, naming, ..self }
    }

    /// Children that are made each time they are wanted.
    pub fn with_deferred(self, make: impl Fn() -> Vec<Self> + Send + Sync + 'static) -> Self {
        Self { inside: Inside::Deferred { make: Arc::new(make), is_empty: false }, ..self }
    }

    pub fn with_elements(self, count: usize, make: MakeElement, locate: Option<LocateElements>) -> Self {
        Self { inside: Inside::Elements { count, make, locate }, ..self }
    }

    /// Whether its elements are made one at a time, in the order of their offsets.
    pub fn has_lazy_elements(&self) -> bool {
        matches!(self.inside, Inside::Elements { .. })
    }

    /// The bytes of its value.
    pub fn content(&self) -> &Span {
        self.definition.as_ref().and_then(|it| it.content.as_ref()).unwrap_or(&self.span)
    }

    /// Whether its bytes are its own. A member's children lie in another layer.
    pub fn owns_bytes(&self) -> bool {
        self.is_leaf() || self.role == Role::Member
    }

    /// The children in its own layer that own some of `bounds`, and their positions.
    pub fn children_at(&self, bounds: Range<u64>) -> impl Iterator<Item = (usize, Self)> {
        let is_within = |child: &Self| child.span.len > 0 && child.span.layer == self.span.layer;
        self.children().overlapping(bounds).filter(move |(_, child)| is_within(child))
    }

    pub fn has_children(&self) -> bool {
        match &self.inside {
            Inside::Nothing => false,
            Inside::Parts(fields) | Inside::Listed(fields) => !fields.is_empty(),
            Inside::Deferred { is_empty, .. } => !is_empty,
            Inside::Elements { count, .. } => *count > 0,
        }
    }

    /// Whether this field itself owns its bytes, rather than children of it.
    pub fn is_leaf(&self) -> bool {
        matches!(self.inside, Inside::Parts(_)) || !self.has_children()
    }

    /// Whether every byte is known to have the field's own role.
    pub fn has_one_role(&self) -> bool {
        self.owns_bytes() || matches!(self.layout, ElementLayout::Dense)
    }

    /// For an array, its length.
    pub fn element_count(&self) -> Option<usize> {
        match &self.inside {
            Inside::Elements { count, .. } => Some(*count),
            Inside::Listed(fields) if fields.first()?.name.text().is_none() => Some(fields.len()),
            _ => None,
        }
    }

    /// Expands the field. Nothing is remembered, so keep the result while it is in use.
    pub fn children(&self) -> Children {
        Children(match &self.inside {
            Inside::Nothing => Expanded::Listed(Arc::default()),
            Inside::Parts(fields) | Inside::Listed(fields) => Expanded::Listed(fields.clone()),
            Inside::Deferred { make, .. } => Expanded::Listed(make().into()),
            Inside::Elements { count, make, locate } => Expanded::Elements {
                count: *count,
                range: self.span.range(),
                make: make.clone(),
                locate: locate.clone(),
            },
        })
    }

    /// The value for people: with its meaning, or for a small group its members' values.
    pub fn summary(&self) -> String {
        const SHORT_GROUP: usize = 4;
        match (&self.value, &self.meaning, &self.inside) {
            (Value::None, Some(meaning), _) => meaning.to_string(),
            (value, Some(meaning), _) => format!("{value} ({meaning})"),
            (Value::None, None, Inside::Listed(fields))
                if (1..=SHORT_GROUP).contains(&fields.len())
                    && fields.iter().all(|field| field.value.as_f64().is_some()) =>
            {
                fields.iter().map(|field| field.value.to_string()).collect::<Vec<_>>().join(", ")
            }
            (Value::None, None, _) => match self.element_count() {
                Some(1) => "1 item".to_owned(),
                Some(count) => format!("{count} items"),
                None => String::new(),
            },
            (value, None, _) => value.to_string(),
        }
    }
}

/// The children of a field.
#[derive(Clone)]
pub struct Children(Expanded);

#[derive(Clone)]
enum Expanded {
    Listed(Arc<[Field]>),
    Elements { count: usize, range: Range<u64>, make: MakeElement, locate: Option<LocateElements> },
}

impl From<Arc<[Field]>> for Children {
    fn from(fields: Arc<[Field]>) -> Self {
        Self(Expanded::Listed(fields))
    }
}

impl Children {
    pub fn len(&self) -> usize {
        match &self.0 {
            Expanded::Listed(fields) => fields.len(),
            Expanded::Elements { count, .. } => *count,
        }
    }

    pub fn get(&self, index: usize) -> Option<Field> {
        match &self.0 {
            Expanded::Listed(fields) => fields.get(index).cloned(),
            Expanded::Elements { count, make, .. } => (index < *count).then(|| make(index)),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Field> {
        (0..self.len()).filter_map(|index| self.get(index))
    }

    /// The children that share bytes with `bounds`, and their positions.
    pub fn overlapping(&self, bounds: Range<u64>) -> impl Iterator<Item = (usize, Field)> + use<> {
        let candidates = match &self.0 {
            Expanded::Listed(fields) => 0..fields.len(),
            Expanded::Elements { locate: Some(locate), .. } => locate(bounds.clone()),
            Expanded::Elements { count, range, .. } => {
                let stride = ((range.end - range.start) / (*count as u64).max(1)).max(1);
                let first = bounds.start.saturating_sub(range.start) / stride;
                let end = bounds.end.saturating_sub(range.start).div_ceil(stride).min(*count as u64);
                first.min(end) as usize..end as usize
            }
        };
        let children = self.clone();
        let fields = candidates.filter_map(move |index| Some((index, children.get(index)?)));
        fields.filter(move |(_, field)| field.span.start < bounds.end && bounds.start < field.span.end())
    }

    /// The path segment of a child. Later namesakes are `name~2`, `name~3`.
    pub fn segment(&self, index: usize) -> Option<Name> {
        let Expanded::Listed(fields) = &self.0 else {
            return (index < self.len()).then_some(Name::Index(index));
        };
        let name = &fields.get(index)?.name;
        let Some(text) = name.text() else { return Some(name.clone()) };
        Some(match fields[..index].iter().filter(|field| field.name.text() == Some(text)).count() {
            0 => name.clone(),
            earlier => Name::Found(format!("{text}~{}", earlier + 1).into()),
        })
    }

    /// The inverse of [`Children::segment`].
    pub fn position(&self, segment: &str) -> Option<usize> {
        let index = segment.strip_suffix(']').and_then(|digits| digits.parse().ok());
        match (&self.0, index) {
            (Expanded::Elements { count, .. }, _) => index.filter(|index| index < count),
            (Expanded::Listed(fields), Some(index)) => {
                fields.iter().position(|it| it.name == Name::Index(index))
            }
            (Expanded::Listed(fields), None) => {
                let (name, nth) = segment.split_once('~').unwrap_or((segment, "1"));
                let mut namesakes = fields.iter().enumerate().filter(|(_, it)| it.name.text() == Some(name));
                Some(namesakes.nth(nth.parse::<usize>().ok()?.checked_sub(1)?)?.0)
            }
        }
    }
}
