//! YAML as a tree that remembers where each value stands.
//!
//! Scalars stay text, because Kaitai's numbers and expressions are not YAML's.

mod merge;
mod parse;
mod write;

pub use parse::parse;
use smol_str::SmolStr;

use super::fault::{Checked, Position, suggestion};

#[derive(Clone, Debug)]
pub struct Node {
    pub at: Position,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    /// A plain scalar has no quotes, and so may be a number.
    Scalar {
        text: SmolStr,
        is_plain: bool,
    },
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: SmolStr,
    pub at: Position,
    pub node: Node,
}

impl Node {
    fn expected<T>(&self, wanted: &str) -> Checked<T> {
        let found = match &self.value {
            Value::Null => "nothing".to_owned(),
            Value::Scalar { text, .. } => format!("`{text:.40}`"),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a map".to_owned(),
        };
        Err(self.at.error(format!("expected {wanted}, found {found}")))
    }

    pub fn text(&self) -> Checked<&str> {
        match &self.value {
            Value::Scalar { text, .. } => Ok(text),
            _ => self.expected("one value"),
        }
    }

    pub fn flag(&self) -> Checked<bool> {
        self.word(&[("true", true), ("false", false)])
    }

    /// The meaning of one of a few fixed words.
    pub fn word<T: Copy>(&self, words: &[(&str, T)]) -> Checked<T> {
        let known = words.iter().find(|(word, _)| self.text().is_ok_and(|text| text == *word));
        known.map(|(_, meaning)| Ok(*meaning)).unwrap_or_else(|| {
            let words: Vec<String> = words.iter().map(|(word, _)| format!("`{word}`")).collect();
            self.expected(&words.join(" or "))
        })
    }

    pub fn list(&self) -> Checked<&[Self]> {
        match &self.value {
            Value::List(items) => Ok(items),
            _ => self.expected("a list"),
        }
    }

    /// A list, or one value that stands for a list of itself.
    pub fn one_or_more(&self) -> &[Self] {
        self.list().unwrap_or(std::slice::from_ref(self))
    }

    pub fn entries(&self) -> Checked<&[Entry]> {
        match &self.value {
            Value::Map(entries) => Ok(entries),
            _ => self.expected("a map of keys and values"),
        }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().ok()?.iter().find(|entry| entry.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        Some(&self.entry(key)?.node)
    }

    pub fn require(&self, key: &str) -> Checked<&Self> {
        self.entries()?;
        self.get(key).ok_or_else(|| self.at.error(format!("`{key}` is missing")))
    }

    /// Reads the value of `key`, if there is one.
    pub fn read<'a, T>(&'a self, key: &str, read: impl FnOnce(&'a Self) -> Checked<T>) -> Checked<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Refuses a map that has other keys. Those that start with `-` belong to other programs.
    pub fn allow(&self, keys: &[&[&str]]) -> Checked<()> {
        let known = || keys.iter().flat_map(|keys| keys.iter().copied());
        let is_stray = |entry: &&Entry| !entry.key.starts_with('-') && !known().any(|key| key == entry.key);
        let Some(Entry { key, at, .. }) = self.entries()?.iter().find(is_stray) else { return Ok(()) };
        let hint = Some(suggestion(key, known())).filter(|hint| !hint.is_empty());
        let hint = hint.unwrap_or_else(|| format!("; these do: {}", known().collect::<Vec<_>>().join(", ")));
        Err(at.error(format!("the key `{key}` does not belong here{hint}")))
    }
}
