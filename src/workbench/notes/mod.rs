//! Bookmarks, names, types and comments that follow their bytes around.

mod anchor;
mod place;
mod store;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

pub use anchor::Anchor;
pub use place::{NoteLocation, Target};
use serde::{Deserialize, Serialize};
pub use store::Store;

use super::query::{generalise, paths_matching};
use super::survey::{Sink, Survey};
use crate::asset::Settings;
use crate::bytes::{Address, Error, FieldPath, Result, Scalar, Span, Value};
use crate::jobs::Progress;
use crate::library::{Document, Filter, Node};

/// With no name, type or comment it is a bookmark.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub id: String,
    /// Seconds since 1970. Of two copies of a note, the later one is kept.
    pub modified: u64,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(default, rename = "type", skip_serializing_if = "Option::is_none")]
    pub scalar: Option<Scalar>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub comment: String,
    /// Whether it holds for this field in every element, and in every asset of the type.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub every_asset: bool,
    #[serde(flatten)]
    pub place: NoteLocation,
    pub asset: Anchor,
    #[serde(flatten)]
    pub unknown: UnknownKeys,
}

/// What another program or a later release has put in the file. It is written back as it was.
type UnknownKeys = serde_json::Map<String, serde_json::Value>;

impl Note {
    pub fn new(node: &Node, document: &Document, target: &Target) -> Result<Self> {
        let outside = || Error::usage(format!("the place for the note is not part of {}", node.address()));
        Ok(Self {
            id: format!("{:016x}", RandomState::new().hash_one(SystemTime::now())),
            modified: 0,
            name: String::new(),
            scalar: None,
            comment: String::new(),
            every_asset: false,
            place: NoteLocation::of(document, target).ok_or_else(outside)?,
            asset: Anchor::of(node)?,
            unknown: UnknownKeys::new(),
        })
    }

    /// Only a whole field has a counterpart in other assets.
    pub fn can_apply_everywhere(&self) -> bool {
        self.place.field.is_some() && self.place.range.is_none()
    }

    /// The name, or else the start of the comment.
    pub fn title(&self) -> &str {
        [self.name.as_str(), self.comment.lines().next().unwrap_or_default()]
            .into_iter()
            .find(|it| !it.is_empty())
            .unwrap_or("Bookmark")
    }

    /// The bytes as the note's type reads them.
    pub fn value_at(&self, span: &Span) -> Option<Value> {
        const ENOUGH_FOR_A_LIST: u64 = 256;
        self.scalar?.read_all(&span.sub(0, span.len.min(ENOUGH_FOR_A_LIST)).read().ok()?)
    }
}

/// A note, and where it lies in an open asset.
#[derive(Clone)]
pub struct Placed {
    pub note: Note,
    pub node: Node,
    pub field: Option<FieldPath>,
    pub span: Option<Span>,
    /// Whether its field or bytes are gone, so that it shows on the asset as a whole.
    pub is_adrift: bool,
}

impl Placed {
    pub fn address(&self) -> Address {
        match (&self.field, &self.note.place.field, &self.span) {
            (Some(_), Some(path), _) => self.node.address().at_field(path),
            (_, _, Some(span)) => self.node.address_of(&span.clone().into()),
            _ => self.node.address().clone(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes(Vec<Note>);

impl FromIterator<Note> for Notes {
    fn from_iter<I: IntoIterator<Item = Note>>(notes: I) -> Self {
        Self(notes.into_iter().collect())
    }
}

impl Notes {
    pub fn all(&self) -> &[Note] {
        &self.0
    }

    /// Adds a note, or replaces its earlier copy, as of now.
    pub fn put(&mut self, mut note: Note) {
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs());
        let earlier = self.0.iter().find(|it| it.id == note.id).map(|it| it.modified.saturating_add(1));
        note.modified = now.max(earlier.unwrap_or(0));
        note.every_asset &= note.can_apply_everywhere();
        self.merge(Self(vec![note]));
    }

    /// Whether there was such a note.
    pub fn remove(&mut self, id: &str) -> bool {
        self.0.extract_if(.., |note| note.id == id).count() > 0
    }

    /// Takes the notes of `other` that are new or later, and says how many.
    pub fn merge(&mut self, other: Self) -> usize {
        let mut positions: HashMap<String, usize> = self.0.iter().map(|it| it.id.clone()).zip(0..).collect();
        let mut taken = 0;
        for note in other.0 {
            let position = *positions.entry(note.id.clone()).or_insert(self.0.len());
            match self.0.get_mut(position) {
                Some(known) if known.modified >= note.modified => continue,
                Some(known) => *known = note,
                None => self.0.push(note),
            }
            taken += 1;
        }
        taken
    }

    /// The notes that hold for every asset of a type.
    pub fn names_for(&self, type_name: &str) -> TypeNames {
        let mut notes: Vec<&Note> =
            self.0.iter().filter(|it| it.every_asset && it.asset.type_name == type_name).collect();
        notes.sort_by_key(|note| note.modified);
        TypeNames(
            notes
                .into_iter()
                .filter_map(|note| Some((slot(note.place.field.as_ref()?), note.clone())))
                .collect(),
        )
    }

    /// The notes that were made on this asset, or on what it was before.
    pub fn on(&self, node: &Node, progress: &Progress) -> Result<Vec<Placed>> {
        let mut notes: Vec<&Note> = self.0.iter().filter(|note| note.asset.may_match(node)).collect();
        if !notes.is_empty() {
            let anchor = Anchor::of(node)?;
            notes.retain(|note| note.asset.matches(&anchor));
        }
        let place = |note: &Note| {
            let found = note.place.find(&*node.document(&Settings::new(), progress)?);
            let (is_adrift, (field, span)) = (found.is_none(), found.unwrap_or_default());
            Ok(Placed { note: note.clone(), node: node.clone(), field, span, is_adrift })
        };
        notes.into_iter().map(place).collect()
    }

    /// The note that is at `target`, or else a new one, and whether it is new.
    pub fn at(&self, node: &Node, target: &Target, progress: &Progress) -> Result<(Placed, bool)> {
        let document = node.document(&Settings::new(), progress)?;
        let fresh = Note::new(node, &document, target)?;
        let (field, span) = fresh.place.find(&document).unwrap_or_default();
        let is_here = |it: &Placed| !it.is_adrift && (&it.field, &it.span) == (&field, &span);
        let own = self.on(node, progress)?.into_iter().find(is_here).map(|placed| placed.note);
        let path = fresh.place.field.as_deref().filter(|_| fresh.can_apply_everywhere());
        let known = own.or_else(|| self.names_for(node.type_name()).get(path?).cloned());
        let is_new = known.is_none();
        Ok((
            Placed { note: known.unwrap_or(fresh), node: node.clone(), field, span, is_adrift: false },
            is_new,
        ))
    }

    /// The notes on `roots` and all below them.
    pub fn below(&self, roots: &[Node], progress: &Progress, sink: Sink<Placed>) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let nodes = Survey::of(roots, &Filter::default(), progress)?.nodes;
        progress.expect(nodes.len() as u64);
        for node in nodes {
            // An asset that cannot be read cannot be recognised either.
            self.on(&node, &progress.inner()).unwrap_or_default().into_iter().try_for_each(&mut *sink)?;
            progress.check()?;
            progress.advance(1);
        }
        Ok(())
    }
}

/// A field's path in any element. A last index stays, since it is all that names the field.
fn slot(path: &str) -> String {
    let last_index = path.rfind('[').filter(|_| path.ends_with(']'));
    let (outer, last) = path.split_at(last_index.unwrap_or(path.len()));
    generalise(outer) + last
}

/// The notes that hold for every asset of one type, by field.
#[derive(Clone, Default)]
pub struct TypeNames(HashMap<String, Note>);

impl TypeNames {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, path: &str) -> Option<&Note> {
        if self.is_empty() { None } else { self.0.get(&slot(path)) }
    }

    /// The bytes of one asset that the notes apply to; of a long array, the first elements.
    pub fn spans_in(
        &self,
        node: &Node,
        document: &Document,
        progress: &Progress,
    ) -> Result<Vec<(Span, &Note)>> {
        const ELEMENTS_KEPT: usize = 1000;
        let mut spans = Vec::new();
        for (glob, note) in &self.0 {
            let paths = paths_matching(glob, node, document, progress)?.into_iter().take(ELEMENTS_KEPT);
            let fields = paths.filter_map(|path| document.fields.get(&document.fields.find(&path)?));
            spans.extend(fields.map(|field| (field.span, note)));
        }
        Ok(spans)
    }

    /// The glob for the field that was given this name.
    pub fn path_of(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .filter(|(_, note)| note.name.eq_ignore_ascii_case(name))
            .map(|(path, _)| path.as_str())
            .min()
    }
}
