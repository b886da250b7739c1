//! Editing's commands, and its entries in menus and bars.

use egui::{Button, RichText, Ui};

use super::{Errand, Request};
use crate::bytes::Severity;
use crate::edit::Output;
use crate::library::Node;
use crate::ui::command::Command;
use crate::ui::session::Session;
use crate::ui::theme::{self, Icon};
use crate::ui::workbench::Tool;
use crate::ui::{Action, Cx, widgets};

type Start = fn(Node) -> Errand;

/// The outermost file around a node, which is what gets saved.
fn source_of(node: &Node) -> Option<&Node> {
    node.lineage().filter(|outer| outer.bytes().is_some()).last()
}

/// What one of editing's commands comes to. `frame` is the one in the viewer.
pub fn action_of(command: Command, session: &Session, frame: Option<usize>) -> Option<Action> {
    let (view, sources) = (session.view.as_ref(), session.editing.sources());
    let viewed = view.and_then(|view| source_of(&view.node));
    let is_viewed =
        |source: &&Node| view.is_some_and(|view| view.node.address().starts_with(source.address()));
    let edited = sources.iter().find(is_viewed).or(sources.first().filter(|_| sources.len() == 1));
    let say = |text: &str| Action::Notify(Severity::Note, text.to_owned());
    let with_edited = |action: &dyn Fn(Node) -> Action| match edited {
        Some(source) => action(source.clone()),
        None if sources.is_empty() => {
            say("Nothing has been edited. Double-click a field's value to change it")
        }
        None => Action::OpenTool(Tool::Edits),
    };
    let with_file = |node: Option<&Node>, errand: Start| {
        node.map_or_else(|| say("View a file first"), |node| Action::Errand(errand(node.clone())))
    };
    Some(match command {
        Command::Undo => Action::Edit(Request::Undo),
        Command::Redo => Action::Edit(Request::Redo),
        Command::Save(output) => with_edited(&|source| Action::Errand(Errand::Save(source, output))),
        Command::CompareEdits => with_edited(&|source| Action::CompareEdits(source.address().clone())),
        Command::ImportPicture => match view.filter(|view| view.document.asset.raster().is_some()) {
            Some(view) => Action::Errand(Errand::ImportPicture {
                node: view.node.address().clone(),
                frame: frame.unwrap_or(0),
                options: view.settings.clone(),
            }),
            None => say("View a sprite or a texture first"),
        },
        Command::Replace => {
            with_file(view.map(|view| &view.node).filter(|it| it.bytes().is_some()), Errand::Replace)
        }
        Command::LayPatch => with_file(viewed, Errand::LayPatch),
        Command::OpenEdits => with_file(viewed, Errand::OpenList),
        _ => return None,
    })
}

/// Entries for the context menu of a node.
pub fn node_menu_ui(ui: &mut Ui, node: &Node, cx: &mut Cx) {
    let entries: [(bool, &str, Start); 3] = [
        (node.bytes().is_some(), Command::Replace.label(), Errand::Replace),
        (source_of(node) == Some(node), Command::LayPatch.label(), Errand::LayPatch),
        (node.bytes().is_none() && node.path().is_some(), "Pack as a TGX…", |folder| {
            Errand::Save(folder, Output::Copy)
        }),
    ];
    for (applies, label, errand) in entries {
        if applies && ui.button(label).clicked() {
            cx.act(Action::Errand(errand(node.clone())));
        }
    }
}

/// For the menu bar, from right to left: how many edits there are, and whether they are shown.
pub fn badge_ui(ui: &mut Ui, cx: &mut Cx) {
    let (editing, colours) = (&cx.session.editing, theme::colours(ui));
    let count = editing.edited().edits().len() as u64;
    if count == 0 {
        return;
    }
    let text = RichText::new(widgets::with_icon(Icon::Pencil, widgets::count(count, "edit")))
        .color(colours.edited());
    let badge = ui.button(text).accessible_name(format!("List {}", widgets::count(count, "edit")));
    if badge.on_hover_text("List, switch and save the edits").clicked() {
        cx.act(Action::OpenTool(Tool::Edits));
    }
    let label = if editing.shows_before { "Before the edits" } else { "After" };
    let tooltip = format!("{} ({})", Command::FlipEdits.label(), Command::FlipEdits.keys(ui.ctx()));
    if widgets::button(ui, true, Button::selectable(editing.shows_before, label), &tooltip) {
        cx.act(Action::Run(Command::FlipEdits));
    }
}
