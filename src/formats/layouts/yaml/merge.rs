//! Laying an overlay over the layout that it extends.

use foldhash::HashMap;
use smol_str::SmolStr;

use super::{Entry, Node, Value};
use crate::formats::layouts::fault::{Checked, suggestion};

impl Node {
    /// Maps merge, `null` deletes, and anything else replaces. A map given for `seq` amends fields by id.
    pub fn amend(&mut self, overlay: Self) -> Checked<()> {
        match (&mut self.value, overlay.value) {
            (Value::Map(entries), Value::Map(changes)) => amend_map(entries, changes),
            (_, value) => {
                *self = Self { at: overlay.at, value };
                Ok(())
            }
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Self> {
        let Value::Map(entries) = &mut self.value else { return None };
        Some(entries.remove(entries.iter().position(|entry| entry.key == key)?).node)
    }

    fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }
}

fn amend_map(entries: &mut Vec<Entry>, changes: Vec<Entry>) -> Checked<()> {
    let positions: HashMap<SmolStr, usize> = entries.iter().map(|entry| entry.key.clone()).zip(0..).collect();
    for change in changes {
        let Some(known) = positions.get(&change.key).map(|position| &mut entries[*position].node) else {
            entries.push(change);
            continue;
        };
        match (&mut known.value, change.node.value) {
            (Value::List(fields), Value::Map(changes)) if change.key == "seq" => amend_seq(fields, changes)?,
            (_, value) => known.amend(Node { at: change.node.at, value })?,
        }
    }
    entries.retain(|entry| !entry.node.is_null());
    Ok(())
}

fn amend_seq(fields: &mut Vec<Node>, changes: Vec<Entry>) -> Checked<()> {
    let id_of = |(position, field): (usize, &Node)| Some((field.get("id")?.text().ok()?.into(), position));
    let positions: HashMap<SmolStr, usize> = fields.iter().enumerate().filter_map(id_of).collect();
    for Entry { key, at, node } in changes {
        let hint = || suggestion(&key, positions.keys().map(SmolStr::as_str));
        let missing =
            || at.error(format!("the layout that this extends has no field `{key}` here{}", hint()));
        fields[*positions.get(&key).ok_or_else(missing)?].amend(node)?;
    }
    fields.retain(|field| !field.is_null());
    Ok(())
}
