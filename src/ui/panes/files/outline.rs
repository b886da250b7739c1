//! The rows of the tree: which nodes are open, and their children as they are listed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use crate::bytes::{Address, Result};
use crate::jobs::Progress;
use crate::library::{Node, NodeId};
use crate::ui::task::Task;

#[derive(Clone)]
pub enum Item {
    Node(Node),
    /// An archive's members of one type.
    Group {
        key: Address,
        name: String,
        members: Arc<[Item]>,
    },
    /// Stands in for children that are not there, or not yet.
    Remark(String),
}

impl Item {
    pub fn node(&self) -> Option<&Node> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }

    /// What it is opened by, if it can be.
    pub fn key(&self) -> Option<&Address> {
        match self {
            Self::Node(node) => (node.is_recognised() && node.is_branch()).then(|| node.address()),
            Self::Group { key, .. } => Some(key),
            Self::Remark(_) => None,
        }
    }
}

pub struct Row {
    pub item: Item,
    pub depth: usize,
}

#[derive(Default)]
pub struct Outline {
    pub rows: Vec<Row>,
    open: BTreeSet<Address>,
    /// Whether `open` has been taken from an earlier run.
    is_restored: bool,
    by_type: bool,
    roots: Vec<Node>,
    listed: HashMap<NodeId, Arc<[Item]>>,
    /// What was listed before an edit. It stands in until it has been listed again.
    outdated: HashMap<NodeId, Arc<[Item]>>,
    listing: HashMap<NodeId, Option<Task<Vec<Item>>>>,
    is_current: bool,
}

impl Outline {
    pub fn is_open(&self, key: &Address) -> bool {
        self.open.contains(key)
    }

    pub fn set_open(&mut self, key: &Address, is_open: bool) {
        let changed = if is_open { self.open.insert(key.clone()) } else { self.open.remove(key) };
        self.is_current &= !changed;
    }

    /// Opens everything that `node` lies in.
    pub fn open_above(&mut self, node: &Node) {
        for outer in std::iter::successors(node.enclosing(), |node| node.enclosing()) {
            self.set_open(outer.address(), true);
            if self.by_type {
                self.set_open(&group_key(outer, node.type_name()), true);
            }
        }
    }

    /// Takes the open rows from `kept` the first time, and afterwards keeps that up to date.
    pub fn share_open_rows(&mut self, kept: &mut BTreeSet<Address>) {
        if !std::mem::replace(&mut self.is_restored, true) {
            self.open.clone_from(kept);
        } else if *kept != self.open {
            kept.clone_from(&self.open);
        }
    }

    pub fn is_listing(&self) -> bool {
        !self.listing.is_empty()
    }

    /// Brings the rows up to date, and says whether they changed.
    pub fn update(&mut self, ctx: &egui::Context, roots: &[Node], by_type: bool) -> bool {
        // Opening one more file leaves the others as they were listed.
        let are_kept = roots.len() >= self.roots.len()
            && roots.iter().zip(&self.roots).all(|(new, old)| new.id() == old.id());
        if by_type != self.by_type || !are_kept {
            *self = Self {
                open: std::mem::take(&mut self.open),
                is_restored: self.is_restored,
                by_type,
                ..Self::default()
            };
        } else if !roots.starts_with(&self.roots) {
            self.outdated.extend(self.listed.drain());
            self.listing.clear();
        }
        if roots != self.roots {
            (self.roots, self.is_current) = (roots.to_vec(), false);
        }
        self.listing.retain(|id, task| {
            let Some(result) = Task::finish(task) else { return true };
            self.listed
                .insert(*id, result.unwrap_or_else(|error| vec![Item::Remark(error.to_string())]).into());
            self.is_current = false;
            false
        });
        if std::mem::replace(&mut self.is_current, true) {
            return false;
        }
        self.rows.clear();
        roots.iter().for_each(|root| self.push(ctx, &Item::Node(root.clone()), 0));
        true
    }

    fn push(&mut self, ctx: &egui::Context, item: &Item, depth: usize) {
        self.rows.push(Row { item: item.clone(), depth });
        let children = match item {
            Item::Node(node) if self.is_open(node.address()) => self.children_of(ctx, node),
            Item::Group { key, members, .. } if self.is_open(key) => members.clone(),
            _ => return,
        };
        children.iter().for_each(|child| self.push(ctx, child, depth + 1));
    }

    fn children_of(&mut self, ctx: &egui::Context, node: &Node) -> Arc<[Item]> {
        self.listed.get(&node.id()).cloned().unwrap_or_else(|| {
            let (owned, by_type) = (node.clone(), self.by_type);
            let spawn = || Some(Task::spawn(ctx, move |progress| list(&owned, by_type, progress)));
            // An outdated node is left to wait for the listing of its parent, which brings its successor.
            if self.roots.iter().any(|root| root.library().revision() == node.library().revision()) {
                self.listing.entry(node.id()).or_insert_with(spawn);
            }
            self.outdated
                .get(&node.id())
                .cloned()
                .unwrap_or_else(|| Arc::new([Item::Remark("reading…".to_owned())]))
        })
    }
}

fn group_key(archive: &Node, type_name: &str) -> Address {
    archive.address().at_field(type_name)
}

fn list(node: &Node, by_type: bool, progress: &Progress) -> Result<Vec<Item>> {
    if !by_type || node.is_folder() {
        return Ok(node.children(progress)?.into_iter().map(Item::Node).collect());
    }
    let mut groups: BTreeMap<String, Vec<Item>> = BTreeMap::new();
    let mut pending = node.children(progress)?;
    pending.reverse();
    while let Some(member) = pending.pop() {
        progress.check()?;
        match member.is_folder() {
            true => pending.extend(member.children(progress)?.into_iter().rev()),
            false => groups.entry(member.type_name().to_owned()).or_default().push(Item::Node(member)),
        }
    }
    let group = |(name, members): (String, Vec<Item>)| Item::Group {
        key: group_key(node, &name),
        name,
        members: members.into(),
    };
    Ok(groups.into_iter().map(group).collect())
}
