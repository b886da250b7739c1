//! What every pane is given, and how it answers.

use std::path::PathBuf;

use eframe::egui_wgpu::RenderState;
use smol_str::SmolStr;

use super::command::Command;
use super::session::{Selection, Session};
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
        self.session.view.as_ref().map(|view| &view.node)
    }

    /// Copies text, and says so.
    pub fn copy(&mut self, ui: &egui::Ui, what: &str, text: String) {
        ui.ctx().copy_text(text);
        self.act(Action::Notify(Severity::Note, format!("Copied {what}")));
    }
}
