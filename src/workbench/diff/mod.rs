//! What differs between two assets or two archives. Junk never counts.

mod align;
mod content;
mod fields;
mod picture;

use std::collections::HashMap;

pub use fields::{Comparison, Pair, Side, differing};
pub use picture::PictureDifference;

use super::survey::{Sink, Skipped};
use crate::asset::Settings;
use crate::bytes::Result;
use crate::jobs::Progress;
use crate::library::Node;

pub struct Change {
    /// From the compared nodes down; empty for themselves.
    pub path: String,
    pub difference: Difference,
}

pub enum Difference {
    Added(Node),
    Removed(Node),
    Changed { left: Node, right: Node, comparison: Comparison },
}

impl Difference {
    /// The later node, where there are two.
    pub fn node(&self) -> &Node {
        let (Self::Added(node) | Self::Removed(node) | Self::Changed { right: node, .. }) = self;
        node
    }

    pub fn label(&self) -> &'static str {
        match self {
            Self::Added(_) => "added",
            Self::Removed(_) => "removed",
            Self::Changed { .. } => "changed",
        }
    }
}

/// Compares two nodes and all below them, pairing members by name.
pub fn diff(left: &Node, right: &Node, progress: &Progress, sink: Sink<Change>) -> Result<Vec<Skipped>> {
    let mut diff = Diff { progress, sink, skipped: Vec::new() };
    progress.expect(1);
    diff.pair("", left, right, false)?;
    Ok(diff.skipped)
}

/// Compares the nodes' own fields and bytes. With `keep_equal`, fields that agree are listed too.
pub fn compare(left: &Node, right: &Node, keep_equal: bool, progress: &Progress) -> Result<Comparison> {
    let decode = |node: &Node| node.decode(&Settings::new(), progress);
    let (old, new) = (decode(left)?, decode(right)?);
    let mut comparison = fields::compare(&old, &new, keep_equal, progress)?;
    if left.is_derived() || right.is_derived() {
        comparison.content_differs =
            content::digest(&old.asset, progress)? != content::digest(&new.asset, progress)?;
    }
    Ok(comparison)
}

struct Diff<'a> {
    progress: &'a Progress,
    sink: Sink<'a, Change>,
    skipped: Vec<Skipped>,
}

impl Diff<'_> {
    /// `is_owned` says that the bytes of derived nodes are compared elsewhere, by the nodes that own them.
    fn pair(&mut self, path: &str, left: &Node, right: &Node, is_owned: bool) -> Result<()> {
        self.progress.check()?;
        if !(is_owned && left.is_derived() && right.is_derived()) {
            match self.own_difference(left, right) {
                Ok(Some(difference)) => (self.sink)(Change { path: path.to_owned(), difference })?,
                Ok(None) => {}
                Err(error) => self.skipped.push(Skipped::unless_cancelled(right, error)?),
            }
        }
        self.progress.advance(1);
        let is_owned = is_owned || !left.is_derived();
        let (old, new) = (self.children(left)?, self.children(right)?);
        self.progress.expect(old.len() as u64);
        let below = |node: &Node| {
            if path.is_empty() { node.name().to_owned() } else { format!("{path}/{}", node.name()) }
        };
        let (partners, added) = pair_by_name(&old, &new);
        for (left, partner) in old.iter().zip(partners) {
            match partner {
                Some(right) => self.pair(&below(left), left, right, is_owned)?,
                None => {
                    self.progress.advance(1);
                    (self.sink)(Change { path: below(left), difference: Difference::Removed(left.clone()) })?;
                }
            }
        }
        added.into_iter().try_for_each(|node| {
            (self.sink)(Change { path: below(node), difference: Difference::Added(node.clone()) })
        })
    }

    fn own_difference(&self, left: &Node, right: &Node) -> Result<Option<Difference>> {
        let progress = self.progress.inner();
        if let (Some(old), Some(new)) = (left.bytes(), right.bytes())
            && !left.is_derived()
            && fields::same_bytes(&old.all(), &new.all(), &progress)?
            && !left.is_branch()
        {
            return Ok(None);
        }
        let comparison = compare(left, right, false, &progress)?;
        Ok(comparison.differs().then(|| Difference::Changed {
            left: left.clone(),
            right: right.clone(),
            comparison,
        }))
    }

    fn children(&mut self, node: &Node) -> Result<Vec<Node>> {
        node.listing(&self.progress.inner()).or_else(|error| {
            self.skipped.push(Skipped::unless_cancelled(node, error)?);
            Ok(Vec::new())
        })
    }
}

/// Each old node's partner, and the new nodes that are left. Letter case only breaks ties.
fn pair_by_name<'a>(old: &[Node], new: &'a [Node]) -> (Vec<Option<&'a Node>>, Vec<&'a Node>) {
    let mut partners = vec![None; old.len()];
    let mut unpaired: Vec<Option<&Node>> = new.iter().map(Some).collect();
    for key in [str::to_owned, str::to_lowercase] {
        let keyed =
            unpaired.iter().enumerate().filter_map(|(index, node)| Some((key((*node)?.name()), index)));
        let positions: HashMap<String, usize> = keyed.collect();
        for (node, partner) in old.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner = positions.get(&key(node.name())).and_then(|index| unpaired[*index].take());
        }
    }
    (partners, unpaired.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workbench::toy::Toy;

    fn changes(left: &Node, right: &Node) -> Vec<String> {
        let mut lines = Vec::new();
        let mut keep = |change: Change| {
            lines.push(format!("{} {}", change.difference.label(), change.path));
            if let Difference::Changed { comparison, .. } = change.difference {
                let text = |side: &Option<Side>| side.as_ref().map_or("-".to_owned(), |it| it.text.clone());
                let pairs = comparison.pairs.iter();
                lines.extend(
                    pairs.map(|it| format!("{}: {} > {}", it.label(), text(&it.left), text(&it.right))),
                );
            }
            Ok(())
        };
        assert!(diff(left, right, &Progress::default(), &mut keep).unwrap().is_empty());
        lines
    }

    fn toy() -> Toy {
        Toy::new(&[(1, 2), (3, 4)])
    }

    #[test]
    fn junk_is_ignored_and_nothing_else_is() {
        for offset in 0..toy().0.len() {
            let found = changes(&toy().node(), &toy().patched(offset, 0x55).node());
            assert_eq!(found.is_empty(), (6..8).contains(&offset), "{offset}: {found:?}");
        }
    }

    #[test]
    fn members_are_added_removed_and_changed() {
        let old = Toy::archive(&[("gone", toy()), ("same", toy()), ("edited", toy())]);
        let new = Toy::archive(&[
            ("SAME", toy()),
            ("edited", toy().patched(13, 9).patched(17, b'H')),
            ("new", toy()),
        ]);
        let expected =
            ["removed gone", "changed edited", "rings[1].radius: 3 > 9", "0x11+1: 68 > 48", "added new"];
        assert_eq!(changes(&old, &new), expected);
    }

    #[test]
    fn a_longer_array_shifts_nothing_after_it() {
        let found = changes(&toy().node(), &Toy::new(&[(1, 2), (3, 4), (5, 6)]).node());
        assert_eq!(found, ["changed ", "header.count: 2 > 3", "rings[2]: - > 5, 6"]);
    }

    #[test]
    fn one_insertion_is_one_difference() {
        let (old, new) = (Toy::new(&[(1, 2), (3, 4), (5, 6)]), Toy::new(&[(7, 7), (1, 2), (3, 4), (5, 9)]));
        let expected = ["changed ", "header.count: 3 > 4", "rings[2].unknown: 6 > 9", "rings[0]: - > 7, 7"];
        assert_eq!(changes(&old.clone().node(), &new.clone().node()), expected);
        let [old, new] = [old, new].map(|it| it.node().decoded());
        let pairs = fields::compare(&old, &new, false, &Progress::default()).unwrap().pairs;
        assert_eq!(pairs[1].right_field.as_deref(), Some("rings[3].unknown"));
    }
}
