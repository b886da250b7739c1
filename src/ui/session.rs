//! What is being viewed and what is selected: the one state that every pane follows.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::choices::Choices;
use super::task::Task;
use crate::asset::{Origin, Settings};
use crate::bytes::{Address, Error, ErrorKind, Field, FieldPath, Region, Result, Span, Trail};
use crate::jobs::Progress;
use crate::library::{Detail, Document, Library, Node, Spot};

const HISTORY_STEPS: usize = 200;

/// A node, decoded with some settings.
#[derive(Clone)]
pub struct View {
    pub node: Node,
    pub document: Arc<Document>,
    pub settings: Settings,
    /// Differs for every document that is shown.
    pub serial: u64,
}

#[derive(Clone)]
pub struct Selection {
    pub trail: Arc<Trail>,
    /// The node and field that own the bytes. In a level, that is not the node in the viewer.
    pub spot: Spot,
    /// The spot's field, and its path in words.
    pub field: Option<(Field, String)>,
    /// Present if an element was picked in a viewer.
    pub origin: Option<Origin>,
    pub address: Address,
    /// Differs for every selection.
    pub serial: u64,
}

/// A way to get to a view and a selection. The history is a list of these.
#[derive(Clone)]
pub enum Request {
    Address(Address),
    Node(Node, Select),
    /// The innermost asset at a byte that the node shows.
    Inside(Node, Span),
}

#[derive(Clone)]
pub enum Select {
    Nothing,
    Origin(Origin),
    /// Bytes, looked for first among the fields of this node.
    Bytes(Node, Region),
    Field(Node, FieldPath),
    /// What an address names, without leaving the node in the viewer.
    Address(Address),
}

pub struct Session {
    pub library: Library,
    /// The top of the tree.
    pub roots: Vec<Node>,
    pub view: Option<View>,
    pub selection: Option<Selection>,
    choices: Choices,
    /// The last view that was decoded again for new roots. If that is cancelled, it is not tried again.
    refreshed: Option<u64>,
    pending: Option<Task<(View, Option<Selection>)>>,
    pending_since: Instant,
    /// Whether the pending request goes into the history when it succeeds.
    pending_request: Option<Request>,
    history: Vec<Request>,
    /// How many steps of the history are at or before the present.
    history_position: usize,
}

fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Session {
    pub fn new() -> Self {
        Self {
            library: Library::new(Detail::Fields),
            roots: Vec::new(),
            view: None,
            selection: None,
            choices: Choices::default(),
            refreshed: None,
            pending: None,
            pending_since: Instant::now(),
            pending_request: None,
            history: Vec::new(),
            history_position: 0,
        }
    }

    pub fn set_roots(&mut self, roots: Vec<Node>) {
        self.library.set_roots(roots.iter().map(|root| root.address().clone()).collect());
        (self.roots, self.refreshed) = (roots, None);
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
            self.start(ctx, self.history[self.history_position - 1].clone(), self.view.clone());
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
        let roots =
            self.roots.iter().map(|root| self.library.node(root.address().as_str()).unwrap_or(root.clone()));
        self.roots = roots.collect();
        for step in &mut self.history {
            if let Request::Node(node, _) | Request::Inside(node, _) = step {
                *step = Request::Address(node.address().clone());
            }
        }
        let Some(view) = &self.view else { return };
        let (library, address, select) = (self.library.clone(), view.node.address().clone(), self.reselect());
        let settings = view.settings.clone();
        self.spawn(ctx, move |progress| {
            let view = View::decode(library.node(address.as_str())?, settings, progress)?;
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
    pub fn poll(&mut self) -> Option<Error> {
        let (view, selection) = match Task::finish(&mut self.pending)? {
            Ok(outcome) => outcome,
            Err(error) => return (error.kind() != ErrorKind::Cancelled).then_some(error),
        };
        if let Some(request) = self.pending_request.take() {
            self.remember(request);
        }
        (self.view, self.selection) = (Some(view), selection);
        None
    }

    fn remember(&mut self, request: Request) {
        self.history.truncate(self.history_position);
        // Dragging through bytes is one step.
        let is_drag = |request: &Request| matches!(request, Request::Node(_, Select::Bytes(..)));
        if is_drag(&request) && self.history.last().is_some_and(is_drag) {
            self.history.pop();
        }
        self.history.push(request);
        self.history.drain(..self.history.len().saturating_sub(HISTORY_STEPS));
        self.history_position = self.history.len();
    }

    fn reselect(&self) -> Select {
        self.selection
            .as_ref()
            .map_or(Select::Nothing, |selection| Select::Address(selection.address.clone()))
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
                    let view = view_of(node)?;
                    let selection = view.select(select, progress)?;
                    return Ok((view, selection));
                }
                Request::Inside(node, byte) => node.address_of(&byte.into()),
                Request::Address(address) => address,
            };
            let (node, fragment) = library.resolve(address.as_str())?;
            let spot = node.spot(fragment.as_ref(), &choices.for_node(&node), progress)?;
            Ok((view_of(spot.node.clone())?, Selection::of(spot, None)))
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

impl View {
    fn decode(node: Node, settings: Settings, progress: &Progress) -> Result<Self> {
        match node.document(&settings, progress) {
            // An option that was set on another file, or before a reload, may not suit this one.
            Err(error) if error.kind() == ErrorKind::Usage && !settings.is_empty() => {
                Self::decode(node, Settings::new(), progress)
            }
            document => Ok(Self { document: document?, node, settings, serial: next_serial() }),
        }
    }

    fn select(&self, select: Select, progress: &Progress) -> Result<Option<Selection>> {
        let unset = Settings::new();
        let settings_of = |node: &Node| if *node == self.node { &self.settings } else { &unset };
        let document_of = |node: &Node| match *node == self.node {
            true => Ok(self.document.clone()),
            false => node.document(&unset, progress),
        };
        Ok(match select {
            Select::Nothing => None,
            Select::Origin(origin) => {
                Selection::of(self.node.spot_of(&origin, &self.settings, progress)?, Some(origin))
            }
            Select::Field(node, path) => {
                let document = document_of(&node)?;
                let bytes = document.fields.get(&path).map(|field| field.span.into());
                Selection::of(Spot { node, document, field: Some(path), bytes }, None)
            }
            Select::Address(address) => {
                let found = self.node.library().resolve(address.as_str());
                let spot =
                    found.and_then(|(node, part)| node.spot(part.as_ref(), settings_of(&node), progress));
                // What was selected may be gone from a changed file.
                spot.ok().and_then(|spot| Selection::of(spot, None))
            }
            Select::Bytes(near, region) => {
                let trail = Trail::new(region.clone());
                let document = document_of(&near)?;
                let holds_layer = |node: &&Node| node.bytes().is_some_and(|own| region.layer.is_within(own));
                let spot = match (document.field_at(&trail), near.lineage().find(holds_layer)) {
                    (None, Some(outer)) => outer.locate(&trail, settings_of(outer), progress)?,
                    (found, _) => {
                        Spot { node: near.clone(), document, field: found.map(|it| it.0), bytes: None }
                    }
                };
                Selection::of(Spot { bytes: Some(region), ..spot }, None)
            }
        })
    }
}

impl Selection {
    fn of(spot: Spot, origin: Option<Origin>) -> Option<Self> {
        let trail = Arc::new(Trail::new(spot.bytes.clone()?));
        let field =
            spot.field.as_ref().and_then(|path| spot.document.fields.get(path)).zip(spot.field_text());
        // An element's bytes may be scattered, so it goes by its field.
        let by_field =
            origin.as_ref().and(field.as_ref()).map(|(_, text)| spot.node.address().at_field(text));
        Some(Self {
            trail,
            address: by_field.unwrap_or_else(|| spot.address()),
            spot,
            field,
            origin,
            serial: next_serial(),
        })
    }
}
