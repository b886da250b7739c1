//! What can be done to the list of edits.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use super::{Message, State, UNDO_STEPS};
use crate::bytes::{Address, Error, Result, Severity};
use crate::edit::{Edit, Edited, Edits, Recalled, read_list};
use crate::formats::layouts::Layouts;
use crate::jobs::Progress;
use crate::library::Node;
use crate::ui::widgets;

type Make = Box<dyn FnOnce(&Progress) -> Result<Vec<Edit>> + Send>;

pub enum Request {
    /// Edits that may take reading to make.
    Add(Make, Option<Gesture>),
    /// Takes back all that a gesture has done.
    Cancel(Gesture),
    Undo,
    Redo,
    Switch(usize, bool),
    Remove(usize),
    Discard(Address),
    /// Adds a shared list of edits to a source.
    OpenList(Node, PathBuf),
    /// Brings back the unsaved edits of a file or folder that has just been opened.
    Recall(Node),
    /// Applies all edits anew, since a file was read again.
    Replay,
    /// Changes which layouts are on. The edits are then applied anew, since they may lie in a layout's fields.
    Layouts(Box<dyn FnOnce(&mut Layouts) + Send>),
}

/// One sweep, drag or spell of typing. However many values it tries, it is one step of undo.
#[derive(Clone)]
pub struct Gesture {
    id: u64,
    /// Why its last value was refused.
    refusal: Arc<Mutex<Option<Error>>>,
}

impl Default for Gesture {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT.fetch_add(1, Ordering::Relaxed), refusal: Arc::default() }
    }
}

impl Gesture {
    pub fn refusal(&self) -> Option<Error> {
        self.refusal.lock().clone()
    }
}

impl Request {
    pub fn add(make: impl FnOnce(&Progress) -> Result<Edit> + Send + 'static) -> Self {
        Self::Add(Box::new(|progress| Ok(vec![make(progress)?])), None)
    }

    pub fn within(gesture: &Gesture, edit: Edit) -> Self {
        Self::Add(Box::new(|_| Ok(vec![edit])), Some(gesture.clone()))
    }

    pub(super) fn gesture(&self) -> Option<u64> {
        match self {
            Self::Add(_, Some(gesture)) | Self::Cancel(gesture) => Some(gesture.id),
            _ => None,
        }
    }

    pub(super) fn is_by_user(&self) -> bool {
        !matches!(self, Self::Recall(_) | Self::Replay | Self::Layouts(_))
    }
}

impl State {
    pub(super) fn after(mut self, request: Request, progress: &Progress) -> Result<(Self, Vec<Message>)> {
        let (mut before, mut messages) = (self.edited.edits().clone(), Vec::new());
        let (gesture, is_going_on) =
            (request.gesture(), request.gesture().is_some() && request.gesture() == self.gesture);
        let is_a_step =
            !matches!(request, Request::Undo | Request::Redo | Request::Cancel(_)) && request.is_by_user();
        let edits = match request {
            Request::Add(make, gesture) => {
                let added = make(progress).and_then(|edits| {
                    self.recall_before(&edits, &mut messages, progress)?;
                    before = self.edited.edits().clone();
                    // Each value of a gesture takes the place of the one before.
                    let start = self.undo.last().filter(|_| is_going_on).unwrap_or(&before);
                    self.edited.with(start.clone(), progress)?.add(edits, progress)
                });
                gesture.iter().for_each(|it| *it.refusal.lock() = added.as_ref().err().cloned());
                match added {
                    Ok(edited) => self.edited = edited,
                    // Whoever still holds the gesture shows the refusal where the user is looking.
                    Err(_) if gesture.is_some_and(|it| Arc::strong_count(&it.refusal) > 1) => {
                        return Ok((self, messages));
                    }
                    Err(error) => return Err(error),
                }
                None
            }
            Request::Cancel(_) => self.undo.pop_if(|_| is_going_on),
            Request::Undo => self.undo.pop().inspect(|_| self.redo.push(before.clone())),
            Request::Redo => self.redo.pop().inspect(|_| self.undo.push(before.clone())),
            Request::Switch(index, is_on) => Some(before.switched(index, is_on)),
            Request::Remove(index) => Some(before.without(index)),
            Request::Discard(source) => Some(before.outside(&source)),
            Request::OpenList(source, path) => {
                let Recalled { edits, has_source_changed, .. } = read_list(&path, &source, progress)?;
                let warning = format!("These edits were made on a file that differs from {}.", source.name());
                messages.extend(has_source_changed.then_some((Severity::Warning, warning)));
                Some(before.joined(&edits))
            }
            Request::Recall(root) => self.recall(&root, &mut messages, progress),
            Request::Layouts(change) => {
                let library = self.edited.library().unedited();
                let mut layouts = Layouts::clone(library.layouts());
                change(&mut layouts);
                self.edited = Edited::new(&library.with_layouts(layouts)).with(before.clone(), progress)?;
                None
            }
            Request::Replay => Some(before.clone()).filter(|edits| !edits.is_empty()),
        };
        if let Some(edits) = edits {
            self.edited = self.edited.with(edits, progress)?;
            let faults =
                (0..self.edited.edits().len()).filter(|index| self.edited.fault(*index).is_some()).count();
            let warning = format!(
                "{} cannot be applied. The Edits pane says why.",
                widgets::count(faults as u64, "edit")
            );
            messages.extend((faults > 0).then_some((Severity::Warning, warning)));
        }
        if is_a_step && !is_going_on && *self.edited.edits() != before {
            self.undo.push(before);
            self.undo.drain(..self.undo.len().saturating_sub(UNDO_STEPS));
            (self.redo, self.gesture) = (Vec::new(), gesture);
        } else if !is_a_step {
            self.gesture = None;
        }
        self.sources = self.edited.sources();
        Ok((self, messages))
    }

    /// A scene may borrow from a file that is not open. Its earlier edits must not be lost to the new ones.
    fn recall_before(
        &mut self,
        new: &[Edit],
        messages: &mut Vec<Message>,
        progress: &Progress,
    ) -> Result<()> {
        for Edit { address, .. } in new {
            if !self.recalled.iter().any(|root| address.starts_with(root))
                && let Ok(file) = self.edited.library().file_of(address.as_str())
                && let Some(edits) = self.recall(&file, messages, progress)
            {
                self.edited = self.edited.with(edits, progress)?;
                self.sources = self.edited.sources();
            }
        }
        Ok(())
    }

    /// Gives all the edits, if any came back.
    fn recall(&mut self, root: &Node, messages: &mut Vec<Message>, progress: &Progress) -> Option<Edits> {
        let failed = |error: &Error| {
            messages.push((Severity::Warning, format!("Unsaved edits cannot be read: {error}")));
        };
        self.recalled.push(root.address().clone());
        let mut recalled = self.journal.as_ref()?.recall(root, progress).inspect_err(failed).ok()?;
        // The edits of a file that was closed and opened again have stayed here.
        recalled.retain(|it| self.edited.edits().below(&it.source).is_empty());
        let mut all = None;
        for Recalled { source, edits, has_source_changed } in recalled {
            let name = source.as_str().rsplit('/').next().unwrap_or_default();
            let count = widgets::count(edits.len() as u64, "unsaved edit");
            messages.push(match has_source_changed {
                true => {
                    (Severity::Warning, format!("{name} has changed since it was edited. Kept: {count}."))
                }
                false => (Severity::Note, format!("{name} has {count}")),
            });
            // Undo is about what was done in this run, and must not take these away.
            self.undo.iter_mut().chain(&mut self.redo).for_each(|step| *step = edits.joined(step));
            all = Some(edits.joined(all.as_ref().unwrap_or(self.edited.edits())));
        }
        all
    }
}
