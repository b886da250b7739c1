//! Choosing what to export and where, and how it went.

use egui::{Button, Grid, Label, ScrollArea, Ui};

use super::{Answer, Wanted};
use crate::asset::Kind;
use crate::bytes::{ErrorKind, Result};
use crate::export::{self, Format, Request, Summary};
use crate::library::Node;
use crate::ui::preferences::Preferences;
use crate::ui::session::Session;
use crate::ui::task::Task;
use crate::ui::theme::{self, Icon};
use crate::ui::{Action, Cx, widgets};

const FAILURES_LISTED: usize = 200;

pub struct ExportDialog {
    request: Request,
    title: String,
    /// The kinds being exported; `None` when a container may hold any.
    kinds: Option<Vec<Kind>>,
    folder: String,
    browsing: Answer,
    running: Option<Task<Summary>>,
    outcome: Option<Result<Summary>>,
}

impl ExportDialog {
    pub fn new(nodes: Vec<Node>, session: &Session, preferences: &Preferences) -> Self {
        let viewed = session.view.as_ref().filter(|view| nodes.contains(&view.node));
        let settings = viewed.map(|view| view.settings.clone()).unwrap_or_default();
        let leaf_kind = |node: &Node| (node.is_recognised() && !node.is_branch()).then(|| node.kind());
        let home = || Some(std::env::home_dir()?.join("assetscope-export"));
        Self {
            title: match &nodes[..] {
                [node] => format!("Export {}", node.title()),
                _ => format!("Export {} items", nodes.len()),
            },
            kinds: nodes.iter().map(leaf_kind).collect(),
            folder: preferences.export_folder.clone().or_else(home).unwrap_or_default().display().to_string(),
            request: Request { nodes, settings, ..Request::default() },
            browsing: Answer::default(),
            running: None,
            outcome: None,
        }
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn ui(&mut self, ui: &mut Ui, preferences: &mut Preferences, cx: &mut Cx) {
        if let Some(folder) = self.browsing.take() {
            self.folder = folder.display().to_string();
        }
        if let Some(outcome) = Task::finish(&mut self.running) {
            self.outcome = Some(outcome);
        }
        ui.set_width(620.0);
        ui.add_enabled_ui(!self.is_running(), |ui| {
            widgets::title_ui(ui, &self.title);
            Grid::new("export").num_columns(2).spacing([14.0, 10.0]).show(ui, |ui| self.choices_ui(ui, cx));
        });
        ui.add_space(6.0);
        ui.separator();
        ui.horizontal(|ui| {
            widgets::right_to_left(ui, |ui| match &self.running {
                Some(running) => _ = widgets::progress_ui(ui, "Exporting", running.progress()),
                None => self.start_ui(ui, preferences),
            });
        });
        if let Some(outcome) = &self.outcome {
            outcome_ui(ui, outcome, cx);
        }
    }

    fn may_hold(&self, kind: Kind) -> bool {
        self.kinds.as_ref().is_none_or(|kinds| kinds.contains(&kind))
    }

    fn choices_ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        ui.weak("Into");
        ui.horizontal(|ui| {
            widgets::input(ui, &mut self.folder, "Folder", 480.0)
                .on_hover_text("It is made if it does not exist");
            if ui.button("Browse…").on_hover_text("Choose the folder").clicked() {
                self.browsing = Answer::ask("Export into", Wanted::Folder, cx);
            }
        });
        ui.end_row();

        ui.weak("As");
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let (formats, kinds) = (&mut self.request.formats, self.kinds.as_ref());
            let usual = kinds.and_then(|kinds| {
                Format::default_for(*kinds.first()?).filter(|_| kinds.iter().all(|it| *it == kinds[0]))
            });
            let default = usual.map_or("default".to_owned(), |format| format!("default ({format})"));
            if ui
                .add(Button::new(default).selected(formats.is_empty()))
                .on_hover_text("Each kind's usual format")
                .clicked()
            {
                formats.clear();
            }
            for &format in Format::ALL
                .iter()
                .filter(|it| kinds.is_none_or(|kinds| kinds.iter().any(|kind| it.suits(*kind))))
            {
                let is_chosen = formats.contains(&format);
                let help = format.description();
                let button = Button::new(format.to_string()).selected(is_chosen);
                if ui.add(button).on_hover_text(help).clicked() {
                    if is_chosen { formats.retain(|it| *it != format) } else { formats.push(format) }
                }
            }
        });
        ui.end_row();

        ui.label("");
        ui.vertical(|ui| {
            if self.may_hold(Kind::Sprite) {
                ui.checkbox(&mut self.request.trim, "Trim each frame to its own rectangle")
                    .on_hover_text("Otherwise every frame has the size of the sprite's canvas");
            }
            if self.may_hold(Kind::Scene) {
                ui.checkbox(&mut self.request.extras, "Include sky, sea, collision and markers")
                    .on_hover_text("Otherwise only a scene's own geometry is written");
            }
            ui.checkbox(&mut self.request.force, "Overwrite files that exist")
                .on_hover_text("Otherwise they are kept, and listed as failures");
        });
        ui.end_row();
    }

    fn start_ui(&mut self, ui: &mut Ui, preferences: &mut Preferences) {
        let (button, has_folder) = (widgets::main_button(ui, "Export"), !self.folder.trim().is_empty());
        if widgets::button(ui, has_folder, button, "Write the files and a manifest into the folder") {
            let request = Request { folder: self.folder.trim().into(), ..self.request.clone() };
            (preferences.export_folder, self.outcome) = (Some(request.folder.clone()), None);
            self.running = Some(Task::spawn(ui.ctx(), move |progress| export::run(&request, progress)));
        }
    }
}

fn outcome_ui(ui: &mut Ui, outcome: &Result<Summary>, cx: &mut Cx) {
    let colours = theme::colours(ui);
    let (icon, colour, text) = match outcome {
        Ok(Summary { written: 0, failures, .. }) if failures.is_empty() => {
            (Icon::Info, colours.accent, "Nothing here has the chosen format.".to_owned())
        }
        Ok(Summary { written, failures, .. }) => {
            let wrote = format!("Wrote {}", widgets::count(*written as u64, "file"));
            match failures.len() {
                0 => (Icon::CircleCheck, colours.good, format!("{wrote} and the manifest.")),
                failed => (Icon::TriangleAlert, colours.warning, format!("{wrote}. {failed} failed:")),
            }
        }
        Err(error) if error.kind() == ErrorKind::Cancelled => {
            (Icon::Info, colours.accent, "Cancelled. The files written so far are whole.".to_owned())
        }
        Err(error) => (Icon::CircleX, colours.error, error.to_string()),
    };
    ui.add(Label::new(widgets::marked(ui, icon, colour, &text)).wrap());
    let Some(failures) = outcome.as_ref().ok().map(|summary| &summary.failures).filter(|it| !it.is_empty())
    else {
        return;
    };
    ScrollArea::vertical().max_height(220.0).min_scrolled_height(220.0).auto_shrink([false, true]).show(
        ui,
        |ui| {
            let listed = &failures[..failures.len().min(FAILURES_LISTED)];
            for of_one_asset in listed.chunk_by(|one, next| one.address == next.address) {
                let address = &of_one_asset[0].address;
                if ui.link(address.as_str()).on_hover_text("Go there").clicked() {
                    cx.act(Action::Go(address.clone()));
                }
                of_one_asset.iter().for_each(|failure| _ = ui.weak(&failure.message));
            }
            if failures.len() > FAILURES_LISTED {
                ui.label(format!("And {} more.", failures.len() - FAILURES_LISTED));
            }
        },
    );
}
