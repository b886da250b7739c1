//! The parts of editing that need a file from the user: importing and saving.

use std::path::{Path, PathBuf};

use super::{Editing, Request};
use crate::asset::Settings;
use crate::bytes::{Address, ErrorKind, Result, Severity};
use crate::edit::{self, Change, Edit, Output, Saved};
use crate::jobs::Progress;
use crate::library::Node;
use crate::ui::Action;
use crate::ui::dialogs::{Answer, Wanted};
use crate::ui::task::Task;
use crate::ui::workbench::Tool;

#[derive(Clone)]
pub enum Errand {
    /// A folder is packed as an archive.
    Save(Node, Output),
    ImportPicture {
        node: Address,
        frame: usize,
        options: Settings,
    },
    Replace(Node),
    LayPatch(Node),
    OpenList(Node),
}

#[derive(Default)]
pub struct Errands {
    /// Finding a name to suggest may read the source.
    naming: Option<Task<(Errand, PathBuf)>>,
    asked: Option<(Errand, Answer)>,
    /// The source that a patch is being laid over, and how many edits there were.
    patching: Option<(Address, usize)>,
    saving: Option<Task<Saved>>,
}

impl Errand {
    fn title(&self) -> String {
        match self {
            Self::Save(folder, _) if folder.is_recognised() && folder.is_folder() => {
                format!("Pack {}", folder.name())
            }
            Self::Save(source, Output::Copy) => format!("Save an edited copy of {}", source.name()),
            Self::Save(source, Output::Bps) => format!("Save a BPS patch for {}", source.name()),
            Self::Save(source, Output::Edits) => format!("Save the edits of {}", source.name()),
            Self::ImportPicture { .. } => "Import a PNG of the same size".to_owned(),
            Self::Replace(node) => format!("Replace {} with", node.title()),
            Self::LayPatch(source) => format!("Lay a BPS or IPS patch over {}", source.name()),
            Self::OpenList(source) => format!("Open a list of edits for {}", source.name()),
        }
    }
}

impl Errands {
    pub fn start(&mut self, ctx: &egui::Context, errand: Errand) -> Option<Action> {
        let Errand::Save(source, output) = errand.clone() else {
            return Some(self.ask(errand, Wanted::File));
        };
        if self.saving.is_some() {
            return Some(Action::Notify(Severity::Note, "Another file is still being saved".to_owned()));
        }
        self.naming = Some(Task::spawn(ctx, move |_| {
            let folder =
                source.lineage().find_map(Node::path).and_then(Path::parent).unwrap_or(Path::new(""));
            Ok((errand, folder.join(edit::suggested_name(&source, output))))
        }));
        None
    }

    fn ask(&mut self, errand: Errand, wanted: Wanted) -> Action {
        let answer = Answer::default();
        let question = answer.to(errand.title(), wanted);
        self.asked = Some((errand, answer));
        Action::Ask(question)
    }

    pub fn progress(&self) -> Option<&Progress> {
        self.saving.as_ref().map(Task::progress)
    }

    /// Call it every frame.
    pub fn poll(&mut self, ctx: &egui::Context, editing: &Editing) -> Vec<Action> {
        let mut actions: Vec<Action> = Task::finish(&mut self.saving).map(report).into_iter().collect();
        match Task::finish(&mut self.naming) {
            Some(Ok((errand, path))) => actions.push(self.ask(errand, Wanted::NewFile(path))),
            Some(Err(error)) => actions.push(report(Err(error))),
            None => {}
        }
        if let Some((source, count)) = self.patching.take_if(|_| !editing.is_busy())
            && editing.edited().edits().len() > count
        {
            actions.push(Action::CompareEdits(source));
        }
        // What is saved has to include the edits that are still on their way.
        let asked = self.asked.as_ref().filter(|_| !editing.is_busy());
        let Some((errand, path)) = asked.and_then(|(errand, answer)| Some((errand.clone(), answer.take()?)))
        else {
            return actions;
        };
        let of_file = |address: Address, change: fn(_) -> Change, options: Settings| {
            let path = path.clone();
            Action::Edit(Request::add(move |_| Ok(Edit::file(address, change, &path)?.with_options(options))))
        };
        match errand {
            Errand::Save(source, output) => {
                let edited = editing.edited().clone();
                // The user has agreed to replace that file, if it is there.
                let save =
                    move |progress: &_| edit::save(&edited, &source, &path, output, path.exists(), progress);
                self.saving = Some(Task::spawn(ctx, save));
            }
            Errand::ImportPicture { node, frame, options } => {
                actions.push(of_file(node.at_field(format!("frames[{frame}]")), Change::Picture, options));
            }
            Errand::Replace(node) => {
                actions.push(of_file(node.address().clone(), Change::Replace, Settings::new()));
            }
            Errand::LayPatch(source) => {
                actions.push(of_file(source.address().clone(), Change::Patch, Settings::new()));
                self.patching = Some((source.address().clone(), editing.edited().edits().len()));
            }
            Errand::OpenList(source) => {
                actions
                    .extend([Action::Edit(Request::OpenList(source, path)), Action::OpenTool(Tool::Edits)]);
            }
        }
        actions
    }
}

fn report(outcome: Result<Saved>) -> Action {
    match outcome {
        Ok(Saved { files, notes }) => {
            let files: Vec<String> = files.iter().map(|path| path.display().to_string()).collect();
            // A note has to stay until it has been read.
            let severity = if notes.is_empty() { Severity::Note } else { Severity::Warning };
            let lines = [format!("Saved {}", files.join(" and "))].into_iter().chain(notes);
            Action::Notify(severity, lines.collect::<Vec<_>>().join("\n"))
        }
        Err(error) if error.kind() == ErrorKind::Cancelled => {
            Action::Notify(Severity::Note, "Nothing was saved".to_owned())
        }
        Err(error) => {
            Action::Notify(Severity::Error, format!("Nothing was saved: {error}. The edits are still here."))
        }
    }
}
