//! The user's edits: applied one after another in the background, with undo, and kept on disk.

mod errands;
mod keeper;
pub mod menus;
pub mod pane;
mod request;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Duration;

pub use self::errands::{Errand, Errands};
use self::keeper::Keeper;
pub use self::request::{Gesture, Request};
use super::session::View;
use super::task::{REDRAW_PATIENCE, Task};
use crate::bytes::{Address, Error, ErrorKind, Result, Severity};
use crate::edit::{Edited, Edits, Journal};
use crate::jobs::Progress;
use crate::library::{Library, Node};

const UNDO_STEPS: usize = 1000;

pub type Message = (Severity, String);

pub struct Editing {
    state: State,
    /// Whether the panes show the sources as they are on disk.
    pub shows_before: bool,
    waiting: VecDeque<Request>,
    running: Option<Task<(State, Vec<Message>)>>,
    is_recalling: bool,
    keeper: Keeper,
}

/// A request turns one state into the next, so one that fails leaves no trace.
#[derive(Clone)]
struct State {
    edited: Edited,
    /// The files that have edits.
    sources: Vec<Node>,
    undo: Vec<Edits>,
    redo: Vec<Edits>,
    /// The gesture that made the last change, which may go on without another step of undo.
    gesture: Option<u64>,
    journal: Option<Journal>,
    /// The files and folders whose unsaved edits have been looked for.
    recalled: Vec<Address>,
}

impl Editing {
    /// Without a data folder, edits last only as long as the window.
    pub fn new(library: &Library, data_folder: Option<PathBuf>) -> Self {
        let journal = data_folder.map(|folder| Journal::new(folder.join("edits")));
        let (sources, undo, redo, gesture) = Default::default();
        Self {
            keeper: Keeper::new(journal.clone()),
            state: State {
                edited: Edited::new(library),
                sources,
                undo,
                redo,
                gesture,
                journal,
                recalled: Vec::new(),
            },
            shows_before: false,
            waiting: VecDeque::new(),
            running: None,
            is_recalling: false,
        }
    }

    pub fn edited(&self) -> &Edited {
        &self.state.edited
    }

    pub fn sources(&self) -> &[Node] {
        &self.state.sources
    }

    /// What the panes are to read.
    pub fn library(&self) -> Library {
        let library = self.edited().library();
        if self.shows_before { library.unedited() } else { library.clone() }
    }

    pub fn can_undo(&self) -> bool {
        !self.state.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.state.redo.is_empty()
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some() || !self.waiting.is_empty()
    }

    pub fn progress(&self) -> Option<&Progress> {
        self.running.as_ref().map(Task::progress)
    }

    pub fn request(&mut self, request: Request) {
        self.shows_before &= !request.is_by_user();
        // Of a sweep that outruns the redrawing, only the newest value matters.
        self.waiting.pop_back_if(|last| request.gesture().is_some() && last.gesture() == request.gesture());
        self.waiting.push_back(request);
    }

    /// Takes in what has been done. With `is_drawn`, the last change is on screen and the next may start.
    pub fn poll(&mut self, ctx: &egui::Context, view: Option<&View>, is_drawn: bool) -> Vec<Message> {
        let mut finished = Task::finish(&mut self.running);
        let may_start = finished.is_none() && self.running.is_none();
        let is_kept = !self.keeper.is_busy(self.state.edited.edits());
        let is_due = |next: &mut Request| may_start && if next.is_by_user() { is_drawn } else { is_kept };
        if let Some(request) = self.waiting.pop_front_if(is_due) {
            self.is_recalling = matches!(request, Request::Recall(_));
            let (state, view) = (self.state.clone(), view.filter(|_| request.is_by_user()).cloned());
            self.running = Some(Task::spawn(ctx, move |progress| {
                let (state, messages) = state.after(request, progress)?;
                // The view is wanted next. Decoding it here saves waiting for another frame in between.
                if let Some(View { node, settings, .. }) = view {
                    _ = state
                        .edited
                        .library()
                        .current(&node)
                        .and_then(|node| node.document(&settings, progress));
                }
                Ok((state, messages))
            }));
            finished = Task::finish_within(&mut self.running, REDRAW_PATIENCE);
        }
        let mut messages = Vec::new();
        match finished {
            Some(Ok(outcome)) => {
                (self.state, messages) = outcome;
                if self.is_recalling {
                    self.keeper.take_as_kept(&self.state.sources, self.state.edited.edits());
                }
            }
            Some(Err(error)) => messages.extend(refusal(&error)),
            None => {}
        }
        if self.running.is_none() && !self.waiting.is_empty() && is_drawn && is_kept {
            ctx.request_repaint();
        }
        self.shows_before &= !self.edited().edits().is_empty();
        messages.extend(self.keeper.follow(ctx, &self.state.sources, self.state.edited.edits()));
        messages
    }
}

fn refusal(error: &Error) -> Option<Message> {
    (error.kind() != ErrorKind::Cancelled)
        .then(|| (Severity::Warning, format!("Nothing was changed: {error}")))
}

/// However the window ends, what was typed last reaches the disk.
impl Drop for Editing {
    fn drop(&mut self) {
        const PATIENCE: Duration = Duration::from_secs(3);
        if let Some(Ok((state, _))) = Task::finish_within(&mut self.running, PATIENCE) {
            self.state = state;
            if self.is_recalling {
                self.keeper.take_as_kept(&self.state.sources, self.state.edited.edits());
            }
        }
        for request in self.waiting.drain(..).filter(Request::is_by_user) {
            let after: Result<_> = self.state.clone().after(request, &Progress::default());
            after.into_iter().for_each(|(state, _)| self.state = state);
        }
        self.keeper.finish(&self.state.sources, self.state.edited.edits(), PATIENCE);
    }
}
