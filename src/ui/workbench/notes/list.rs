//! The pane that lists every note.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Button, Ui};

use super::Notebook;
use super::editor::Editor;
use crate::bytes::{Result, Severity, Value};
use crate::jobs::Progress;
use crate::library::{Node, NodeId};
use crate::ui::dialogs::{Answer, Wanted};
use crate::ui::names::Names;
use crate::ui::task::Derived;
use crate::ui::theme::Icon;
use crate::ui::workbench::listing::Listing;
use crate::ui::workbench::search::short_address;
use crate::ui::{Action, Cx, widgets};
use crate::workbench::notes::{Note, Notes, Placed};

/// Where each note lies in what is open, by id.
type Places = HashMap<String, Placed>;

type Found = (Arc<Places>, Arc<Names>);

#[derive(Default)]
pub struct List {
    places: Derived<(Vec<NodeId>, u64), Found>,
    listing: Listing,
    importing: Answer,
    exporting: (Answer, Notes),
    /// What the rows were made from.
    listed: (Arc<Notes>, Arc<Places>),
}

fn locate(notes: &Notes, roots: &[Node], progress: &Progress) -> Result<Found> {
    let mut places = Places::new();
    notes.below(roots, progress, &mut |placed| {
        // Of equal assets, the one under the name that the note was made on is the one meant.
        if !places.contains_key(&placed.note.id)
            || placed.node.address().as_str().ends_with(&placed.note.asset.label())
        {
            places.insert(placed.note.id.clone(), placed);
        }
        Ok(())
    })?;
    let names = Names::of(places.values());
    Ok((Arc::new(places), Arc::new(names)))
}

fn cells(note: &Note, placed: Option<&Placed>) -> Vec<Value> {
    let asset = match placed {
        _ if note.every_asset => format!("every {}", note.asset.type_name),
        Some(placed) => short_address(&placed.node),
        None => format!("{} (not open)", note.asset.label()),
    };
    let place = note.place.label() + if placed.is_some_and(|it| it.is_adrift) { " (gone)" } else { "" };
    let scalar = note.scalar.map(String::from).unwrap_or_default();
    [note.name.clone(), asset, place, scalar, note.comment.clone()].map(Value::from).into()
}

impl Notebook {
    pub(super) fn find_places(&mut self, ctx: &egui::Context, cx: &Cx) {
        let roots = &cx.session.roots;
        self.list.places.get(ctx, (roots.iter().map(Node::id).collect(), self.revision), || {
            let (notes, roots) = (self.notes.clone(), roots.clone());
            move |progress: &_| locate(&notes, &roots, progress)
        });
    }

    pub fn names(&self) -> Arc<Names> {
        self.list.places.latest().map(|(_, (_, names))| names.clone()).unwrap_or_default()
    }

    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        if let Some(failure) = &self.failure {
            return widgets::failure_ui(ui, failure);
        }
        self.use_chosen_files(ui.ctx());
        self.find_places(ui.ctx(), cx);
        let notes = self.notes.clone();
        let places = self.list.places.latest().map(|(_, (places, _))| places.clone()).unwrap_or_default();
        if !Arc::ptr_eq(&self.list.listed.0, &notes) || !Arc::ptr_eq(&self.list.listed.1, &places) {
            self.list.listed = (notes.clone(), places.clone());
            self.list.listing.refresh();
        }
        widgets::toolbar(ui, |ui| self.tools_ui(ui, &notes, &places, cx));
        if notes.all().is_empty() {
            let advice =
                "Select a field or some bytes and press Ctrl+B to bookmark, name or comment on them.";
            return widgets::placeholder(ui, Icon::Bookmark, &widgets::native_keys(ui, advice));
        }
        let columns = ["name", "asset", "place", "type", "comment"];
        if let Some(note) =
            self.list.listing.ui(ui, &columns, notes.all(), |note| cells(note, places.get(&note.id)))
        {
            cx.act(match places.get(&note.id) {
                Some(placed) => Action::Go(placed.address()),
                None => {
                    Action::Notify(Severity::Note, format!("Open {} to go to this note", note.asset.label()))
                }
            });
        }
    }

    fn tools_ui(&mut self, ui: &mut Ui, notes: &Notes, places: &Places, cx: &mut Cx) {
        if ui
            .button(widgets::with_icon(Icon::BookmarkPlus, "Add"))
            .on_hover_text(widgets::native_keys(ui, "A note on the selection (Ctrl+B)"))
            .clicked()
        {
            self.edit_at_selection(ui.ctx(), cx);
        }
        let chosen = self.list.listing.cursor().and_then(|index| notes.all().get(index));
        let edit = Button::new(widgets::with_icon(Icon::Pencil, "Edit"));
        if widgets::button(ui, chosen.is_some(), edit, "Change or delete the chosen note") {
            let span_of = |note: &Note| places.get(&note.id)?.span.clone();
            self.editor = chosen.map(|note| Editor::new(note.clone(), span_of(note), false));
        }
        if ui
            .button("Import…")
            .on_hover_text("Add the notes in a file, and update yours where the file has newer versions")
            .clicked()
        {
            self.list.importing = Answer::ask("Import notes", Wanted::File, cx);
        }
        ui.add_enabled_ui(!notes.all().is_empty(), |ui| {
            ui.menu_button("Export", |ui| {
                if ui.button("All notes…").clicked() {
                    self.export(Notes::clone(notes), cx);
                }
                if ui.button("Notes on what is open…").clicked() {
                    self.export(
                        notes.all().iter().filter(|it| places.contains_key(&it.id)).cloned().collect(),
                        cx,
                    );
                }
            })
            .response
            .on_disabled_hover_text("There are no notes yet")
            .on_hover_text("Write notes to a file that can be shared");
        });
        self.list.places.progress().map(|progress| widgets::progress_ui(ui, "Finding", progress));
    }

    fn export(&mut self, notes: Notes, cx: &mut Cx) {
        self.list.exporting =
            (Answer::ask("Export notes", Wanted::NewFile("shared-notes.json".into()), cx), notes);
    }

    fn use_chosen_files(&mut self, ctx: &egui::Context) {
        if let Some(path) = self.list.importing.take() {
            self.change(ctx, move |store| {
                let theirs = Notes::read(&path)?;
                let count = theirs.all().len();
                Ok(Some(format!(
                    "{} of {count} notes were new or newer than yours",
                    store.update(|notes| notes.merge(theirs))?
                )))
            });
        }
        if let Some(path) = self.list.exporting.0.take() {
            let notes = std::mem::take(&mut self.list.exporting.1);
            self.change(ctx, move |store| {
                store.export(&notes, &path)?;
                Ok(Some(format!("Exported {}", widgets::count(notes.all().len() as u64, "note"))))
            });
        }
    }
}
