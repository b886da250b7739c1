//! What is being viewed and what is selected: the one state that every pane follows.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::choices::Choices;
use super::editing::{self, Editing, Message};
use super::task::Task;
pub use super::view::{Select, Selection, View};
use crate::bytes::{Address, Error, ErrorKind, Result, Span};
use crate::formats::layouts::Layouts;
use crate::jobs::Progress;
use crate::library::{DEMO, Detail, Document, Library, Node};

const HISTORY_STEPS: usize = 200;

/// A way to get to a view and a selection. The history is a list of these.
#[derive(Clone)]
pub enum Request {
    Address(Address),
    Node(Node, Select),
    /// A node, with a selection that may lie in another one.
    Within(Address, Address),
    /// The innermost asset at a byte that the node shows.
    Inside(Node, Span),
}

struct Step {
    request: Request,
    /// Leads to the same place after its file has been read again.
    by_address: Request,
}

pub struct Session {
    /// With the edits in it, unless they are flipped away.
    pub library: Library,
    pub editing: Editing,
    /// The top of the tree.
    pub roots: Vec<Node>,
    pub view: Option<View>,
    pub selection: Option<Selection>,
    pub choices: Choices,
    /// Goes up whenever what is open may read differently: a file came, went or changed.
    pub revision: u64,
    /// The last view that was decoded again for new roots. If that is cancelled, it is not tried again.
    refreshed: Option<u64>,
    /// Likewise for edits: the revision, and the view and selection that were behind it.
    caught_up: Option<(u64, [Option<u64>; 2])>,
    pending: Option<Task<(View, Option<Selection>)>>,
    pending_since: Instant,
    /// Whether the pending request goes into the history when it succeeds.
    pending_request: Option<Request>,
    history: Vec<Step>,
    /// How many steps of the history are at or before the present.
    history_position: usize,
}

impl Session {
    /// Without `layouts`, it has those of the data folder.
    pub fn new(data_folder: Option<PathBuf>, layouts: Option<Layouts>) -> Self {
        let library = Library::new(Detail::Fields);
        let library = library.with_layouts(layouts.unwrap_or_else(|| {
            let mut layouts = Layouts::clone(library.layouts());
            data_folder.iter().for_each(|folder| layouts.install(&Layouts::folder_in(folder)));
            layouts
        }));
        Self {
            editing: Editing::new(&library, data_folder),
            library,
            roots: Vec::new(),
            view: None,
            selection: None,
            choices: Choices::default(),
            revision: 0,
            refreshed: None,
            caught_up: None,
            pending: None,
            pending_since: Instant::now(),
            pending_request: None,
            history: Vec::new(),
            history_position: 0,
        }
    }

    pub fn set_roots(&mut self, roots: Vec<Node>) {
        self.library.set_roots(roots.iter().map(|root| root.address().clone()).collect());
        for root in
            roots.iter().filter(|root| self.roots.iter().all(|known| known.address() != root.address()))
        {
            self.editing.request(editing::Request::Recall(root.clone()));
        }
        (self.roots, self.refreshed, self.revision) = (roots, None, self.revision + 1);
    }

    /// Decodes the view again if it looked among roots that have changed since, and so finds what they lend.
    pub fn follow_roots(&mut self, ctx: &egui::Context) {
        let outdated = self.view.as_ref().filter(|view| self.library.is_outdated(&view.document));
        if self.pending.is_none()
            && let Some(serial) = outdated.map(|view| view.serial)
            && self.refreshed.replace(serial) != Some(serial)
        {
            self.decode_again(ctx);
        }
    }

    /// Moves the edits on, and brings the view up to them.
    pub fn follow_edits(&mut self, ctx: &egui::Context) -> Vec<Message> {
        let messages =
            self.editing.poll(ctx, self.view.as_ref(), self.pending.is_none() || !self.is_behind());
        let library = self.editing.library();
        if library.revision() != self.library.revision() {
            self.library = library;
            self.look_up_roots();
        }
        if self.pending.is_none()
            && self.is_behind()
            && self.caught_up.replace((self.revision, self.serials())) != self.caught_up
        {
            self.look_up_view(ctx);
        }
        messages
    }

    /// Whether the view or the selection is from before the last edit.
    fn is_behind(&self) -> bool {
        let mut nodes =
            self.view.iter().map(|it| &it.node).chain(self.selection.iter().map(|it| &it.spot.node));
        nodes.any(|node| node.library().revision() != self.library.revision())
    }

    fn serials(&self) -> [Option<u64>; 2] {
        [self.view.as_ref().map(|it| it.serial), self.selection.as_ref().map(|it| it.serial)]
    }

    /// Whether to mark a node as edited.
    pub fn is_edited(&self, node: &Node) -> bool {
        !self.editing.shows_before && self.editing.edited().touches(node)
    }

    /// The node and document whose fields are shown.
    pub fn inspected(&self) -> Option<(&Node, &Arc<Document>)> {
        let selected = self.selection.as_ref().map(|it| (&it.spot.node, &it.spot.document));
        selected.or_else(|| self.view.as_ref().map(|view| (&view.node, &view.document)))
    }

    pub fn address(&self) -> Option<&Address> {
        self.selection.as_ref().map(|it| &it.address).or_else(|| Some(self.view.as_ref()?.node.address()))
    }

    /// How long the window has been waiting for a request, and how far that has come.
    pub fn waiting(&self) -> Option<(Duration, &Progress)> {
        Some((self.pending_since.elapsed(), self.pending.as_ref()?.progress()))
    }

    /// Goes somewhere, and remembers it in the history.
    pub fn go(&mut self, ctx: &egui::Context, request: Request) {
        self.start(ctx, request.clone(), self.view.clone());
        self.pending_request = Some(request);
    }

    /// Changes the selection within the view.
    pub fn select(&mut self, ctx: &egui::Context, select: Select) {
        if let Some(view) = &self.view {
            self.go(ctx, Request::Node(view.node.clone(), select));
        }
    }

    pub fn can_step(&self, by: isize) -> bool {
        self.history_position.checked_add_signed(by).is_some_and(|to| (1..=self.history.len()).contains(&to))
    }

    /// Goes back or forward.
    pub fn step(&mut self, ctx: &egui::Context, by: isize) {
        if self.can_step(by) {
            self.history_position = self.history_position.saturating_add_signed(by);
            self.start(ctx, self.history[self.history_position - 1].request.clone(), self.view.clone());
        }
    }

    pub fn set_option(&mut self, ctx: &egui::Context, key: &str, value: String) {
        if let Some(view) = &self.view {
            self.choices.set(view, key, value);
            self.decode_again(ctx);
        }
    }

    pub fn reset_options(&mut self, ctx: &egui::Context) {
        if let Some(view) = &self.view {
            self.choices.reset(&view.node);
            self.decode_again(ctx);
        }
    }

    /// Looks everything up again by its address, after files have changed.
    pub fn reload(&mut self, ctx: &egui::Context) {
        self.editing.request(editing::Request::Replay);
        self.look_up_roots();
        self.look_up_view(ctx);
    }

    fn look_up_roots(&mut self) {
        let roots =
            self.roots.iter().map(|root| self.library.node(root.address().as_str()).unwrap_or(root.clone()));
        (self.roots, self.revision) = (roots.collect(), self.revision + 1);
        self.history.iter_mut().for_each(|step| step.request = step.by_address.clone());
    }

    fn look_up_view(&mut self, ctx: &egui::Context) {
        let Some(view) = &self.view else { return };
        let (library, address, select) = (self.library.clone(), view.node.address().clone(), self.reselect());
        let settings = view.settings.clone();
        self.spawn(ctx, move |progress| {
            // A layout that is being written may no longer list what was in view.
            let view = View::decode(library.last_existing(address.as_str())?, settings, progress)?;
            let selection = view.select(select, progress)?;
            Ok((view, selection))
        });
    }

    pub fn clear(&mut self) {
        (self.view, self.selection, self.pending) = (None, None, None);
    }

    pub fn cancel(&mut self) {
        self.pending = None;
    }

    /// Takes in a finished request, and gives its error if it failed.
    pub fn poll(&mut self, patience: Duration) -> Option<Error> {
        let (view, selection) = match Task::finish_within(&mut self.pending, patience)? {
            Ok(outcome) => outcome,
            Err(error) => return (error.kind() != ErrorKind::Cancelled).then_some(error),
        };
        if let Some(request) = self.pending_request.take() {
            let node = view.node.address().clone();
            let by_address = match &selection {
                Some(it) => Request::Within(node, it.address.clone()),
                None => Request::Address(node),
            };
            self.remember(Step { request, by_address });
        }
        (self.view, self.selection) = (Some(view), selection);
        None
    }

    fn remember(&mut self, step: Step) {
        self.history.truncate(self.history_position);
        // Dragging through bytes is one step.
        let is_drag = |step: &Step| matches!(step.request, Request::Node(_, Select::Bytes(..)));
        if is_drag(&step) && self.history.last().is_some_and(is_drag) {
            self.history.pop();
        }
        self.history.push(step);
        self.history.drain(..self.history.len().saturating_sub(HISTORY_STEPS));
        self.history_position = self.history.len();
    }

    fn reselect(&self) -> Select {
        self.selection
            .as_ref()
            .map_or(Select::Nothing, |selection| Select::Again(Box::new(selection.clone())))
    }

    fn decode_again(&mut self, ctx: &egui::Context) {
        if let Some(view) = &self.view {
            self.start(ctx, Request::Node(view.node.clone(), self.reselect()), None);
        }
    }

    fn start(&mut self, ctx: &egui::Context, request: Request, current: Option<View>) {
        let (library, choices) = (self.library.clone(), self.choices.clone());
        self.spawn(ctx, move |progress| {
            let view_of = |node: Node| match current.filter(|view| view.node == node) {
                Some(view) => Ok(view),
                None => View::decode(node.clone(), choices.for_node(&node), progress),
            };
            let address = match request {
                Request::Node(node, select) => {
                    let view = view_of(library.current(&node)?)?;
                    let selection = view.select(select, progress)?;
                    return Ok((view, selection));
                }
                Request::Within(node, selected) => {
                    let view = view_of(library.node(node.as_str())?)?;
                    let selection = view.select(Select::Address(selected), progress)?;
                    return Ok((view, selection));
                }
                Request::Inside(node, byte) => node.address_of(&byte.into()),
                Request::Address(address) => address,
            };
            let (node, fragment) = library.resolve(address.as_str())?;
            let (owner, selection) =
                Selection::named(&node, fragment.as_ref(), &choices.for_node(&node), progress)?;
            Ok((view_of(owner)?, selection))
        });
    }

    fn spawn(
        &mut self,
        ctx: &egui::Context,
        work: impl FnOnce(&Progress) -> Result<(View, Option<Selection>)> + Send + 'static,
    ) {
        self.pending = Some(Task::spawn(ctx, work));
        (self.pending_since, self.pending_request) = (Instant::now(), None);
    }
}

/// What a search of everything looks in. The demo would only mix its made-up rows into the user's own.
pub fn searched_roots(mut roots: Vec<Node>) -> Vec<Node> {
    let is_own = |root: &Node| root.address().as_str() != DEMO;
    if roots.iter().any(is_own) {
        roots.retain(is_own);
    }
    roots
}
