//! What every pane is given, and how it answers.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui_wgpu::RenderState;
use smol_str::SmolStr;

use super::command::Command;
use super::dialogs::Question;
use super::editing::{Errand, Request};
use super::layout::Pane;
use super::memory::Memory;
use super::names::Names;
use super::session::{Selection, Session, View};
use super::thumbnails::Thumbnails;
use super::workbench::Tool;
use crate::asset::Origin;
use crate::bytes::{Address, FieldPath, Region, Severity, Span, Trail};
use crate::library::Node;

/// Something that the user asked for. Actions are applied after the frame is drawn.
pub enum Action {
    /// Adds files or folders to the workspace, and shows the last.
    Open(Vec<PathBuf>),
    /// Takes a root out of the workspace.
    Close(Address),
    /// Reads a file as the format of this id from now on, or with `None` as whatever it seems to be.
    OpenAs(Address, Option<String>),
    Go(Address),
    /// Goes to the innermost asset at a byte that the node shows.
    Enter(Node, Span),
    Show(Node),
    /// Selects the bytes behind an element of the asset.
    Pick(Origin),
    SelectBytes(Region),
    /// Selects a field of the document in the Fields pane.
    SelectField(FieldPath),
    Deselect,
    SetOption(SmolStr, String),
    Export(Vec<Node>),
    OpenTool(Tool),
    Edit(Request),
    Errand(Errand),
    /// Compares a source as it is on disk with what the edits make of it.
    CompareEdits(Address),
    /// Shows a node in the second viewer.
    Pin(Node),
    /// Sends the keys to a pane.
    Focus(Pane),
    /// Asks the user for a file or folder.
    Ask(Question),
    Run(Command),
    /// Shows a message until it is dismissed or, for a note, briefly.
    Notify(Severity, String),
}

/// What the pointer is over.
#[derive(Clone)]
pub struct Hover {
    /// For the status bar: `pixel 12, 40 · RGB565 0x7BEF`.
    pub text: String,
    pub bytes: Option<Region>,
}

impl Hover {
    pub fn new(what: impl Into<String>, origin: Option<&Origin>) -> Self {
        let values = origin.into_iter().flat_map(|origin| &origin.values);
        let text = values.fold(what.into(), |text, (name, value)| format!("{text} · {name} {value}"));
        Self { text, bytes: origin.map(|origin| origin.bytes.clone()) }
    }
}

pub struct Cx<'a> {
    pub session: &'a Session,
    /// What the viewer shows. Within a second viewer, it is what that one shows.
    pub view: Option<&'a View>,
    pub names: &'a Arc<Names>,
    pub memory: &'a mut Memory,
    /// The bytes under the pointer, in whichever pane it is.
    pub hovered: Option<&'a Trail>,
    pub thumbnails: &'a mut Thumbnails,
    pub gpu: Option<&'a RenderState>,
    pub actions: Vec<Action>,
    /// Set it, each frame, to what the pointer is over.
    pub hover: Option<Hover>,
}

impl<'a> Cx<'a> {
    pub fn act(&mut self, action: Action) {
        self.actions.push(action);
    }

    pub fn selection(&self) -> Option<&'a Selection> {
        self.session.selection.as_ref()
    }

    /// The node in the viewer.
    pub fn node(&self) -> Option<&'a Node> {
        self.view.map(|view| &view.node)
    }

    /// Draws a viewer of another view, so that its picks lead to that view's node.
    pub fn with_view(&mut self, view: &View, viewer_ui: impl FnOnce(&mut Cx)) {
        let mut inner = Cx {
            view: Some(view),
            memory: self.memory,
            thumbnails: self.thumbnails,
            actions: Vec::new(),
            hover: self.hover.take(),
            ..*self
        };
        viewer_ui(&mut inner);
        let pick = |mut origin: Origin| {
            origin.owner.get_or_insert_with(|| view.node.address().clone());
            Action::Pick(origin)
        };
        self.hover = inner.hover;
        self.actions.extend(inner.actions.into_iter().filter_map(|action| match action {
            Action::Pick(origin) => Some(pick(origin)),
            Action::SelectBytes(bytes) => {
                let first = Origin::new(bytes.spans().next()?);
                Some(pick(Origin { bytes, ..first }))
            }
            other => Some(other),
        }));
    }

    /// Copies text, and says so.
    pub fn copy(&mut self, ui: &egui::Ui, what: &str, text: String) {
        ui.ctx().copy_text(text);
        self.act(Action::Notify(Severity::Note, format!("Copied {what}")));
    }
}
