//! An owner's report, shown in full before it is copied or saved.

use std::path::PathBuf;

use egui::{Button, Frame, Label, RichText, ScrollArea, Ui};

use super::{Answer, Wanted};
use crate::bytes::{Error, Severity};
use crate::export::Sources;
use crate::jobs::Progress;
use crate::library::Node;
use crate::library::writing::write_file;
use crate::ui::task::{Derived, Task};
use crate::ui::{Action, Cx, theme, widgets};
use crate::workbench::report::Report;

const PURPOSE: &str = "This program was written without retail copies of the games, so a report on yours helps, even a clean one. It holds hashes, counts and codes: no game data, and no names of files or folders. Nothing is sent; paste it into an issue of the project.";

pub struct ReportDialog {
    /// The viewed file, and the archives and folders around it that are open, outermost first.
    subjects: Vec<Node>,
    chosen: usize,
    is_json: bool,
    /// As text and as JSON.
    report: Derived<usize, [String; 2]>,
    destination: Answer,
    saving: Option<Task<PathBuf>>,
}

impl ReportDialog {
    pub fn new(viewed: &Node) -> Self {
        let is_whole = |node: &&Node| node.is_file() || node.lineage().all(Node::is_folder);
        let mut subjects: Vec<Node> = viewed.lineage().filter(is_whole).cloned().collect();
        subjects.reverse();
        // A disc or a ROM is a whole game, and the folder that it lies in may hold much else.
        let chosen = subjects.iter().position(Node::is_file).unwrap_or(subjects.len().saturating_sub(1));
        let (report, destination) = Default::default();
        Self { subjects, chosen, is_json: false, report, destination, saving: None }
    }

    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let room = ui.ctx().content_rect().size();
        ui.set_width((room.x - 80.0).min(980.0));
        widgets::title_ui(ui, "Report on this game");
        ui.label(PURPOSE);
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            ui.weak("About");
            widgets::choice(
                ui,
                "What to report on",
                &mut self.chosen,
                self.subjects.iter().map(Node::name).enumerate(),
            );
            ui.add_space(10.0);
            ui.weak("As");
            ui.selectable_value(&mut self.is_json, false, "Text").on_hover_text("For pasting");
            ui.selectable_value(&mut self.is_json, true, "JSON").on_hover_text("For programs");
        });
        let Some(subject) = self.subjects.get(self.chosen).cloned() else { return };
        let work = || {
            let subject = subject.clone();
            move |progress: &Progress| {
                let report = Report::of(&[subject], progress)?;
                let json =
                    serde_json::to_string_pretty(&report).map_err(|error| Error::io("the report", error))?;
                Ok([report.to_string(), json])
            }
        };
        match self.report.get(ui.ctx(), self.chosen, work).cloned() {
            Some(Ok(forms)) => {
                let text = &forms[usize::from(self.is_json)];
                text_ui(ui, text, room.y - 260.0);
                ui.horizontal(|ui| widgets::right_to_left(ui, |ui| self.buttons_ui(ui, text, subject, cx)));
            }
            Some(Err(error)) => _ = ui.colored_label(theme::colours(ui).error, error.to_string()),
            None => {
                let progress = self.report.progress();
                if ui
                    .horizontal(|ui| {
                        progress.is_some_and(|it| widgets::progress_ui(ui, "Checking and hashing", it))
                    })
                    .inner
                {
                    ui.close();
                }
            }
        }
    }

    fn buttons_ui(&mut self, ui: &mut Ui, text: &str, subject: Node, cx: &mut Cx) {
        let copy = widgets::main_button(ui, "Copy");
        if widgets::button(ui, true, copy, "Copy all of it") {
            cx.copy(ui, "the report", text.to_owned());
        }
        if widgets::button(ui, true, Button::new("Save…").min_size([84.0, 24.0].into()), "Write it to a file")
        {
            let name = if self.is_json { "assetscope-report.json" } else { "assetscope-report.txt" };
            self.destination = Answer::ask("Save the report", Wanted::NewFile(name.into()), cx);
        }
        if let Some(path) = self.destination.take() {
            let text = text.to_owned();
            self.saving = Some(Task::spawn(ui.ctx(), move |_| {
                let mut sources = Sources::of(&subject);
                // The report has read all of a folder, even what the window has not.
                if subject.path().is_some_and(|folder| path.starts_with(folder)) {
                    sources.add_path(&path);
                }
                sources.protect(&path)?;
                write_file(&path, text, true).map(|()| path)
            }));
        }
        cx.actions.extend(Task::finish(&mut self.saving).map(|saved| match saved {
            Ok(path) => Action::Notify(Severity::Note, format!("Saved {}", path.display())),
            Err(error) => Action::Notify(Severity::Error, error.to_string()),
        }));
    }
}

fn text_ui(ui: &mut Ui, text: &str, height: f32) {
    Frame::new().fill(theme::colours(ui).well).corner_radius(4).inner_margin(8).show(ui, |ui| {
        ScrollArea::both().max_height(height).min_scrolled_height(height).auto_shrink([false, true]).show(
            ui,
            |ui| {
                ui.add(Label::new(RichText::new(text).font(theme::MONO)).extend().selectable(true));
            },
        );
    });
}
