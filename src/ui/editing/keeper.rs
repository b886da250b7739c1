//! Writing unsaved edits to the journal after every change.

use std::time::Duration;

use super::Message;
use crate::bytes::{Result, Severity};
use crate::edit::{Edits, Journal};
use crate::jobs::Progress;
use crate::library::Node;
use crate::ui::task::Task;

/// The files that have edits, and the edits.
type Kept = (Vec<Node>, Edits);

pub struct Keeper {
    journal: Option<Journal>,
    /// What the journal is known to hold.
    kept: Kept,
    /// What it was last asked to hold. After a failure, the next change tries again.
    asked: Edits,
    writing: Option<Task<Kept>>,
}

fn write(journal: &Journal, (old_sources, old): &Kept, new: Kept, progress: &Progress) -> Result<Kept> {
    let (sources, edits) = &new;
    let emptied = old_sources.iter().filter(|old| sources.iter().all(|it| it.address() != old.address()));
    for source in
        sources.iter().chain(emptied).filter(|it| old.below(it.address()) != edits.below(it.address()))
    {
        journal.keep(source, edits, progress)?;
    }
    Ok(new)
}

impl Keeper {
    pub fn new(journal: Option<Journal>) -> Self {
        Self { journal, kept: Kept::default(), asked: Edits::default(), writing: None }
    }

    /// Notes that the journal holds these already. Writing them anew would hide that their source has changed.
    pub fn take_as_kept(&mut self, sources: &[Node], edits: &Edits) {
        let is_new = |source: &&Node| self.kept.0.iter().all(|known| known.address() != source.address());
        for source in sources.iter().filter(is_new).cloned().collect::<Vec<_>>() {
            self.kept.1 = edits.below(source.address()).joined(&self.kept.1);
            self.kept.0.push(source);
        }
    }

    pub fn is_busy(&self, edits: &Edits) -> bool {
        self.journal.is_some() && (self.writing.is_some() || self.asked != *edits)
    }

    /// Call it every frame.
    pub fn follow(&mut self, ctx: &egui::Context, sources: &[Node], edits: &Edits) -> Option<Message> {
        let failure =
            Task::finish(&mut self.writing).and_then(|outcome| outcome.map(|it| self.kept = it).err());
        if let Some(journal) = self.journal.clone().filter(|_| self.writing.is_none() && self.asked != *edits)
        {
            let (old, new) = (self.kept.clone(), (sources.to_vec(), edits.clone()));
            self.writing = Some(Task::spawn(ctx, move |progress| write(&journal, &old, new, progress)));
            self.asked = edits.clone();
        }
        let advice = "They are still here, but save them before you quit.";
        failure.map(|error| (Severity::Error, format!("The edits cannot be kept on disk: {error}. {advice}")))
    }

    /// Waits for the journal to hold these edits. The window is gone, so nobody can be told of a failure.
    pub fn finish(&mut self, sources: &[Node], edits: &Edits, patience: Duration) {
        if let Some(Ok(kept)) = Task::finish_within(&mut self.writing, patience) {
            self.kept = kept;
        }
        if let Some(journal) = &self.journal {
            _ = write(journal, &self.kept, (sources.to_vec(), edits.clone()), &Progress::default());
        }
    }
}
