//! The editor's toolbar and its list of faults, and the ways to start a layout.

use std::path::{Path, PathBuf};

use egui::{Button, Id, Panel, ScrollArea, Ui};

use super::text::Mark;
use super::{LayoutEditor, Start, change};
use crate::bytes::{Error, Field};
use crate::formats::layouts::{Layout, Standing, read_text};
use crate::library::writing::write_file;
use crate::library::{Node, Spot};
use crate::ui::context::{Action, Cx};
use crate::ui::dialogs::{Answer, Wanted};
use crate::ui::task::Task;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets;
use crate::ui::workbench::{Subject, Tool};
use crate::workbench::starter::{Reach, Starter};

const FAULTS_HEIGHT: f32 = 84.0;

fn title_of(path: &Path, layout: &Layout) -> String {
    let name = path.file_name().unwrap_or_default().display();
    if layout.is_shipped() { format!("{name} (built in)") } else { name.to_string() }
}

/// What a layout for a node is called at first.
pub fn name_for(node: &Node) -> String {
    if node.is_file() {
        node.name().rsplit_once('.').map_or(node.name(), |(stem, _)| stem).to_owned()
    } else {
        node.type_name().to_owned()
    }
}

impl LayoutEditor {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        self.follow_selection(ui.ctx(), cx);
        widgets::toolbar(ui, |ui| self.toolbar_ui(ui, cx));
        let marks = self.marks(cx);
        if self.draft.is_none() {
            let text = "A layout describes a format in a page of text. Open one, or start one for the selected bytes.";
            return widgets::placeholder(ui, Icon::FileCode, text);
        }
        Panel::bottom(Id::unique("layout faults")).frame(egui::Frame::NONE).resizable(false).show(ui, |ui| {
            widgets::padded(ui, |ui| self.faults_ui(ui, &marks, cx));
        });
        let Some(draft) = &mut self.draft else { return };
        let id = Id::unique(("layout text", &draft.path));
        // A line of a file that is still being opened has to wait for it.
        let waiting = self.text.goal.take_if(|_| self.opening.is_some());
        let clicked = match draft.checked.is_shipped() {
            true => self.text.ui(ui, id, &mut draft.text.as_str(), &marks),
            false => self.text.ui(ui, id, &mut draft.text, &marks),
        };
        self.text.goal = waiting;
        clicked.into_iter().for_each(|line| self.seek(ui.ctx(), line, cx));
    }

    /// The text follows the selected field. With nothing open, it shows the layout of the asset in view.
    fn follow_selection(&mut self, ctx: &egui::Context, cx: &Cx) {
        let (layouts, selection) = (cx.session.library.layouts(), cx.selection());
        let serial = selection.map_or(0, |it| it.serial);
        if std::mem::replace(&mut self.followed, serial) != serial {
            let definition = selection.and_then(|it| it.field.as_ref()?.0.definition.as_ref());
            // Typing makes the selection anew, which must not pull the text away from under the cursor.
            let is_typing = self.draft.as_ref().is_some_and(|it| {
                ctx.memory(|memory| memory.has_focus(Id::unique(("layout text", &it.path))))
            });
            match definition {
                Some(definition) if !is_typing => self.show(ctx, definition, layouts),
                _ => {
                    self.text.lit_line = definition
                        .filter(|it| self.draft.as_ref().is_some_and(|own| own.path == Path::new(&*it.file)))
                        .map(|it| it.line);
                }
            }
        }
        let facts = cx.view.iter().flat_map(|view| &view.document.remarks.facts);
        let in_view = facts.filter_map(|fact| layouts.at(Path::new(&fact.value))).next();
        if let Some(layout) = in_view.filter(|_| self.draft.is_none() && self.opening.is_none()) {
            self.open(ctx, layout.path.clone(), layouts);
        }
    }

    /// The faults of the text; if it has no errors, what went wrong in reading the asset with it.
    fn marks(&self, cx: &Cx) -> Vec<Mark> {
        let Some(layout) = self.draft.as_ref().map(|draft| &draft.checked) else { return Vec::new() };
        let faults = layout.faults.iter().map(|fault| match Path::new(&*fault.at.file) == layout.path {
            true => Mark {
                line: fault.at.line,
                column: Some(fault.at.column),
                severity: fault.severity,
                message: fault.message.clone(),
            },
            false => Mark { line: 1, column: None, severity: fault.severity, message: fault.to_string() },
        });
        let problems = cx.view.iter().filter(|_| layout.is_usable()).flat_map(|view| &view.document.problems);
        let problems = problems.filter_map(|it| {
            Some(Mark {
                line: layout.line_of(it)?,
                column: None,
                severity: it.severity,
                message: it.to_string(),
            })
        });
        faults.chain(problems).take(100).collect()
    }

    fn faults_ui(&mut self, ui: &mut Ui, marks: &[Mark], cx: &Cx) {
        let Some(draft) = &self.draft else { return };
        if marks.is_empty() {
            let is_pinned = pins(cx, &draft.path).is_some();
            let reach = if is_pinned { "this asset".to_owned() } else { draft.checked.reach() };
            let saved = if draft.checked.is_shipped() {
                "Built in"
            } else if draft.is_saved() {
                "Saved"
            } else {
                "Saving"
            };
            let text = widgets::marked(
                ui,
                Icon::Check,
                theme::colours(ui).good,
                &format!("{saved}. It reads {reach}."),
            );
            ui.add(egui::Label::new(text).truncate()).on_hover_text(draft.path.to_string_lossy());
            return;
        }
        ScrollArea::vertical().max_height(FAULTS_HEIGHT).auto_shrink([false, true]).show(ui, |ui| {
            for mark in marks {
                let (icon, colour) =
                    (theme::severity_icon(mark.severity), theme::colours(ui).of_severity(mark.severity));
                let text =
                    widgets::marked(ui, icon, colour, &format!("Line {}: {}", mark.line, mark.message));
                if ui.add(Button::new(text).frame(false).wrap()).on_hover_text("Go to this line").clicked() {
                    self.text.goal = Some((mark.line, Some(mark.column.unwrap_or(1))));
                }
            }
        });
    }

    fn toolbar_ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let layouts = cx.session.library.layouts();
        let mut all: Vec<_> = layouts
            .iter()
            .map(|(_, layout)| (Some(layout.path.clone()), title_of(&layout.path, layout)))
            .collect();
        let mut chosen = self.draft.as_ref().map(|draft| draft.path.clone());
        all.extend(self.draft.iter().map(|draft| (chosen.clone(), title_of(&draft.path, &draft.checked))));
        all.extend(chosen.is_none().then(|| (None, "Choose a layout".to_owned())));
        all.sort_by_key(|(path, title)| (title.ends_with(')'), path.clone()));
        all.dedup();
        if widgets::choice(ui, "Layout", &mut chosen, all) {
            self.text = Default::default();
            chosen.into_iter().for_each(|path| self.open(ui.ctx(), path, layouts));
        }
        let subject =
            Subject::of_selection(cx).filter(|it| it.span.len > 1).or_else(|| Subject::of_node(cx.node()?));
        let new = ui.add_enabled_ui(subject.is_some(), |ui| {
            widgets::icon_button(ui, Icon::FilePlus, "New layout for the selection or the asset")
        });
        subject
            .filter(|_| new.inner.clicked())
            .into_iter()
            .for_each(|subject| self.start_for(ui.ctx(), subject, cx));
        if widgets::icon_button(ui, Icon::FolderOpen, "Open a layout…").clicked() {
            self.to_open = Answer::ask("Open a layout", Wanted::File, cx);
        }
        let Some((path, layout)) =
            self.draft.as_ref().map(|draft| (draft.path.clone(), draft.checked.clone()))
        else {
            return;
        };
        let (mut is_pinned, viewed) =
            (pins(cx, &path).is_some(), cx.node().filter(|node| node.bytes().is_some()));
        let can_pin = viewed.is_some() && (is_pinned || layout.is_usable());
        let pin = ui.add_enabled_ui(can_pin, |ui| {
            widgets::icon_toggle(
                ui,
                Icon::Pin,
                "Use this layout for this asset, even if its -match does not fit",
                &mut is_pinned,
            )
        });
        if let Some(address) = viewed.filter(|_| pin.inner.clicked()).map(|node| node.address().clone()) {
            let layout = layout.clone();
            change(cx, move |layouts| {
                layouts.retain(|standing, _| *standing != Standing::Pinned(address.clone()));
                is_pinned.then(|| layouts.add(Standing::Pinned(address), layout));
            });
        }
        ui.separator();
        self.file_ui(ui, &path, &layout, cx);
    }

    fn file_ui(&mut self, ui: &mut Ui, path: &Path, layout: &Layout, cx: &mut Cx) {
        let (loader, own) = (cx.session.library.layouts().loader.clone(), path.to_owned());
        // An overlay is merged with what it extends, which whoever gets the copy may lack.
        let is_overlay = self
            .draft
            .as_ref()
            .is_some_and(|draft| draft.text.lines().any(|line| line.starts_with("-extends")));
        let whole_text = move || match is_overlay {
            true => loader.flatten(&own).map_err(Error::usage),
            false => read_text(&own).map_err(|error| Error::io(own.display(), error)),
        };
        if let Some(copy) = self.to_share.take() {
            let share = move |_: &_| {
                write_file(&copy, whole_text()?, true).map(|()| format!("Saved {}", copy.display()))
            };
            return self.errand = Some(Task::spawn(ui.ctx(), share));
        }
        if widgets::button(
            ui,
            layout.is_usable(),
            Button::new("Share…"),
            "Save a copy as one file, for others to open",
        ) {
            self.to_share =
                Answer::ask("Share the layout", Wanted::NewFile(format!("{}.ksy", layout.name()).into()), cx);
        }
        if path.parent() == self.folder.as_deref() {
            if widgets::icon_button(ui, Icon::Trash2, "Turn it off, and move it to the folder \"removed\"")
                .clicked()
            {
                self.remove(ui.ctx(), path.to_owned(), cx);
            }
            return;
        }
        let (label, about) = match layout.is_shipped() {
            true => ("Edit a copy", "Your copy is used in place of the built-in layout"),
            false => ("Install", "Copy it to the data folder, so that it applies in every later run"),
        };
        if widgets::button(ui, true, Button::new(label), about) {
            let given = path.to_owned();
            change(cx, move |layouts| {
                layouts.retain(|standing, it| *standing != Standing::Given || it.path != given);
            });
            self.start(ui.ctx(), &layout.name(), Box::new(move |_| Ok((whole_text()?, None))), cx);
        }
    }

    fn remove(&mut self, ctx: &egui::Context, path: PathBuf, cx: &mut Cx) {
        let (draft, removed) = (self.draft.take(), path.clone());
        change(cx, move |layouts| layouts.retain(|_, layout| layout.path != removed));
        self.errand = Some(Task::spawn(ctx, move |_| {
            drop(draft);
            let (folder, name) = (path.with_file_name("removed"), path.file_name().unwrap_or_default());
            let mut places = (1..).map(|number| {
                folder.join(if number == 1 {
                    name.into()
                } else {
                    PathBuf::from(format!("{number} {}", name.display()))
                })
            });
            let place = places.find(|place| place.symlink_metadata().is_err()).unwrap_or_default();
            std::fs::create_dir_all(&folder)
                .and_then(|()| std::fs::rename(&path, &place))
                .map_err(|it| Error::io(path.display(), it))?;
            Ok(format!("Moved to {}", place.display()))
        }));
    }

    pub fn start_for(&mut self, ctx: &egui::Context, subject: Subject, cx: &mut Cx) {
        let (name, reach) =
            (name_for(&subject.node), if subject.node.is_file() { Reach::One } else { Reach::Alike });
        let start: Start = Box::new(move |name| {
            let starter = Starter::new(&subject.node, &subject.bytes()?, name, reach)?;
            Ok((starter.blank(), Some(starter.address())))
        });
        self.start(ctx, &name, start, cx);
    }

    /// Entries for the context menu of a field.
    pub fn field_menu_ui(&mut self, ui: &mut Ui, spot: &Spot, field: &Field, path: &str, cx: &mut Cx) {
        if let Some(definition) = &field.definition {
            if ui.button("Show its line in the layout").clicked() {
                self.show(ui.ctx(), definition, cx.session.library.layouts());
                cx.act(Action::OpenTool(Tool::Layouts));
            }
        } else if field.span.len > 0
            && ui.button(format!("Describe it in every {}", spot.node.type_name())).clicked()
        {
            let (node, path, name) =
                (spot.node.clone(), path.to_owned(), format!("{} {}", spot.node.type_name(), field.name));
            let bytes = field.span.clone();
            self.start(
                ui.ctx(),
                &name,
                Box::new(move |name| Ok((Starter::for_field(&node, &path, &bytes, name), None))),
                cx,
            );
        }
    }
}

/// The layout, if it is pinned to the asset in view.
fn pins<'a>(cx: &Cx<'a>, path: &Path) -> Option<&'a Layout> {
    let pinned = Standing::Pinned(cx.node()?.address().clone());
    cx.session
        .library
        .layouts()
        .iter()
        .find(|(standing, layout)| **standing == pinned && layout.path == path)
        .map(|(_, it)| &**it)
}
