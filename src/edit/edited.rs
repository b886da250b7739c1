//! A list of edits, and the library that they make.

use super::apply::apply;
use super::{Change, Edit, Edits};
use crate::bytes::{Address, Error, ErrorKind, Fragment, Layer, Patches, Result};
use crate::jobs::Progress;
use crate::library::{Library, Node};

/// Undo within so many edits replays nothing. Each keeps its own list of patches.
const CHECKPOINTS: usize = 64;

/// Cheap to clone, and never changed.
#[derive(Clone)]
pub struct Edited {
    library: Library,
    edits: Edits,
    steps: Vec<Step>,
    /// The library before the last few edits, and how many edits it has. A drag replaces those again and again.
    earlier: Option<(usize, Library)>,
    /// See [`Library::reloads`].
    reloads: u64,
}

/// What became of one edit.
#[derive(Clone)]
struct Step {
    /// With this edit and all before it.
    patches: Option<Patches>,
    /// What it found in its place.
    outcome: Result<String>,
}

impl Edited {
    pub fn new(library: &Library) -> Self {
        let (library, reloads) = (library.unedited(), library.reloads());
        Self { library, edits: Edits::default(), steps: Vec::new(), earlier: None, reloads }
    }

    pub fn library(&self) -> &Library {
        &self.library
    }

    pub fn edits(&self) -> &Edits {
        &self.edits
    }

    /// Why an edit that is switched on could not be applied. It stays in the list.
    pub fn fault(&self, index: usize) -> Option<&Error> {
        self.steps.get(index)?.outcome.as_ref().err()
    }

    /// What an edit found in its place, if that is not what it was made on.
    pub fn surprise(&self, index: usize) -> Option<&str> {
        let found = self.steps.get(index)?.outcome.as_ref().ok()?;
        (*found != self.edits[index].old).then_some(found)
    }

    /// Whether an edit lies in the node or below it.
    pub fn touches(&self, node: &Node) -> bool {
        let is_current = node.library().revision() == self.library.revision();
        is_current && node.bytes().is_some_and(Layer::is_edited)
            || self.edits.iter().any(|edit| edit.is_on && edit.address.starts_with(node.address()))
    }

    /// The files that have edits.
    pub fn sources(&self) -> Vec<Node> {
        let mut files: Vec<Node> = Vec::new();
        for Edit { address, .. } in self.edits.iter() {
            if !files.iter().any(|file| address.starts_with(file.address())) {
                files.extend(self.library.file_of(address.as_str()));
            }
        }
        files
    }

    /// Other edits in place of these. Only cancelling is an error; see [`Edited::fault`].
    pub fn with(&self, edits: Edits, progress: &Progress) -> Result<Self> {
        let shared = self.edits.iter().zip(edits.iter()).take_while(|(old, new)| old == new).count();
        let mut edited = self.rewound(shared);
        for edit in &edits[edited.steps.len()..] {
            edited.step(edit, progress)?;
        }
        Ok(Self { edits, ..edited })
    }

    /// More edits, all of which must fit. If they are at the addresses of the last ones, they replace those.
    pub fn add(&self, mut new: Vec<Edit>, progress: &Progress) -> Result<Self> {
        let kept = self.edits.len() - self.superseded_by(&mut new);
        let mut edited = self.with(self.edits[..kept].iter().cloned().collect(), progress)?;
        edited.earlier = Some((kept, edited.library.clone()));
        for edit in &mut new {
            edit.old = edited.step(edit, progress)?.clone()?;
        }
        Ok(Self { edits: edited.edits.iter().cloned().chain(new).collect(), ..edited })
    }

    /// How many of the last edits are no longer needed. Bytes that go on from the last bytes take those in.
    fn superseded_by(&self, new: &mut [Edit]) -> usize {
        if let ([only], Some(last)) = (&mut *new, self.edits.last().filter(|last| last.is_on))
            && let Some(joined) = joined_bytes(last, only)
        {
            *only = joined;
            return 1;
        }
        let last = &self.edits[self.edits.len().saturating_sub(new.len())..];
        let is_again = |(old, new): (&Edit, &Edit)| {
            let is_whole =
                |change: &Change| matches!(change, Change::Value(text) if !super::value::has_blanks(text));
            old.is_on
                && old.address == new.address
                && matches!(old.change, Change::Value(_))
                && is_whole(&new.change)
        };
        if last.len() == new.len() && last.iter().zip(&*new).all(is_again) { new.len() } else { 0 }
    }

    /// The state after at most `count` edits. Its list of edits is for the caller to set.
    fn rewound(&self, count: usize) -> Self {
        let is_at_hand = |count: &usize| self.steps[..*count].last().is_some_and(|it| it.patches.is_some());
        let Some(count) = Some(count).filter(is_at_hand).filter(|_| self.reloads == self.library.reloads())
        else {
            return Self::new(&self.library);
        };
        let earlier = self.earlier.clone().filter(|(len, _)| *len <= count);
        let library = match &earlier {
            _ if count == self.steps.len() => self.library.clone(),
            Some((len, library)) if *len == count => library.clone(),
            _ => self.library.with_patches(&self.steps[count - 1].patches.clone().unwrap_or_default()),
        };
        Self {
            library,
            edits: Edits::default(),
            steps: self.steps[..count].to_vec(),
            earlier,
            reloads: self.reloads,
        }
    }

    fn step(&mut self, edit: &Edit, progress: &Progress) -> Result<&Result<String>> {
        progress.check()?;
        let mut patches = self.library.patches();
        let outcome = if edit.is_on {
            apply(edit, &self.library, &mut patches, progress)
        } else {
            Ok(edit.old.clone())
        };
        match &outcome {
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error.clone()),
            Ok(_) if edit.is_on => self.library = self.library.with_patches(&patches),
            _ => {}
        }
        if let Some(old) = self.steps.len().checked_sub(CHECKPOINTS) {
            self.steps[old].patches = None;
        }
        Ok(&self.steps.push_mut(Step { patches: Some(self.library.patches()), outcome }).outcome)
    }
}

/// Whether edits lie over the file that a node is in, and so may have a part in its asset.
pub fn reaches(node: &Node) -> bool {
    let is_edited = |node: &Node| {
        node.bytes().is_some_and(Layer::is_edited)
            || node.is_file() && node.identity().content.partners(&*node.place()).iter().any(Layer::is_edited)
    };
    node.library().revision() != 0 && node.lineage().any(is_edited)
}

/// One edit for two that write touching bytes of one layer.
fn joined_bytes(first: &Edit, second: &Edit) -> Option<Edit> {
    fn parts(edit: &Edit) -> Option<(&str, Option<String>, u64, &[u8])> {
        let (node, fragment) = edit.address.as_str().rsplit_once('#')?;
        match (Fragment::parse(fragment), &edit.change) {
            (Fragment::Bytes { start, layer, .. }, Change::Bytes(bytes)) => Some((node, layer, start, bytes)),
            _ => None,
        }
    }
    let ((node, layer, start, old), (other_node, other_layer, at, new)) = (parts(first)?, parts(second)?);
    let offset = usize::try_from(at.checked_sub(start)?).ok()?;
    if (node, &layer) != (other_node, &other_layer) || offset > old.len() {
        return None;
    }
    let bytes = [&old[..offset], new, old.get(offset + new.len()..).unwrap_or_default()].concat();
    let address = Address::from(node).with(&Fragment::Bytes { start, len: bytes.len() as u64, layer });
    Some(Edit { address, change: Change::Bytes(bytes.into()), ..second.clone() })
}
