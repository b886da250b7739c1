//! Choosing what to export and where, and how it went.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Button, DragValue, Grid, Key, Label, ScrollArea, Ui};

use super::{Answer, Wanted};
use crate::asset::{Kind, Raster};
use crate::bytes::{ErrorKind, Region, Result};
use crate::export::{self, Format, Part, Request, Seen, Summary};
use crate::jobs::Progress;
use crate::library::{Document, Node};
use crate::ui::preferences::Preferences;
use crate::ui::session::Session;
use crate::ui::task::{Derived, Task};
use crate::ui::theme::{self, Icon};
use crate::ui::{Action, Cx, widgets};

const FAILURES_LISTED: usize = 200;
const BACKGROUNDS: [(Option<[u8; 3]>, &str); 5] = [
    (None, "Transparent"),
    (Some([0; 3]), "On black"),
    (Some([255; 3]), "On white"),
    (Some([72, 104, 56]), "On grass"),
    (Some([255, 0, 255]), "On magenta"),
];

pub struct ExportDialog {
    request: Request,
    title: String,
    /// The asset, if it is the one in the viewer that is being exported.
    viewed: Option<Arc<Document>>,
    /// What can be exported besides the whole, each with its name.
    parts: Vec<(Part, String)>,
    /// The kinds of all that is being exported.
    kinds: Derived<(), BTreeSet<Kind>>,
    folder: String,
    browsing: Answer,
    running: Option<Task<Summary>>,
    outcome: Option<(PathBuf, Result<Summary>)>,
}

impl ExportDialog {
    pub fn new(nodes: Vec<Node>, session: &Session, preferences: &Preferences) -> Self {
        let viewed =
            session.view.as_ref().filter(|view| matches!(&nodes[..], [only] if only.id() == view.node.id()));
        let selected =
            session.selection.as_ref().filter(|_| viewed.is_some()).map(|it| it.trail.start().clone());
        let name_bytes = |bytes: Region| {
            let name = format!("The selected {}", widgets::count(bytes.ranges.count(), "byte"));
            (Part::Bytes(bytes), name)
        };
        let (choices, home) =
            (session.choices.clone(), || Some(std::env::home_dir()?.join("assetscope-export")));
        Self {
            title: match &nodes[..] {
                [node] => format!("Export {}", node.title()),
                _ => format!("Export {} items", nodes.len()),
            },
            viewed: viewed.map(|view| view.document.clone()),
            parts: selected.map(name_bytes).into_iter().collect(),
            kinds: Derived::default(),
            folder: preferences.export_folder.clone().or_else(home).unwrap_or_default().display().to_string(),
            request: Request {
                nodes,
                settings_of: Some(Arc::new(move |node| choices.for_node(node))),
                keeps_folders: true,
                ..Request::default()
            },
            browsing: Answer::default(),
            running: None,
            outcome: None,
        }
    }

    /// Offers what the viewer shows, if its asset is the one being exported.
    pub fn seeing(mut self, Seen { frame, frames, frames_per_second, samples }: Seen) -> Self {
        let Some(document) = &self.viewed else { return self };
        let has_several = document.asset.raster().is_some_and(|raster| raster.frames.len() > 1);
        let parts = [
            frame
                .filter(|_| has_several)
                .map(|frame| (Part::Frames(frame..frame + 1), format!("Frame {frame}"))),
            frames.map(|frames| (Part::Frames(frames), "This animation and direction".to_owned())),
            samples.map(|samples| (Part::Samples(samples), "The marked stretch".to_owned())),
        ];
        self.parts.splice(..0, parts.into_iter().flatten());
        self.request.frames_per_second = frames_per_second;
        self
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn ui(&mut self, ui: &mut Ui, preferences: &mut Preferences, cx: &mut Cx) {
        if let Some(folder) = self.browsing.take() {
            self.folder = folder.display().to_string();
        }
        if let Some(outcome) = Task::finish(&mut self.running) {
            self.outcome = Some((self.folder.trim().into(), outcome));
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
        if let Some((folder, outcome)) = &self.outcome {
            outcome_ui(ui, folder, outcome, cx);
        }
    }

    /// `None` until they are known, which for an archive means listing all of it.
    fn kinds(&mut self, ctx: &egui::Context) -> Option<BTreeSet<Kind>> {
        let nodes = &self.request.nodes;
        if let ([only], true) = (&nodes[..], self.request.part != Part::Whole) {
            return Some([only.kind()].into());
        }
        let work = || {
            let nodes = nodes.clone();
            move |progress: &Progress| {
                let below =
                    nodes.iter().map(|node| node.descendants(progress)).collect::<Result<Vec<_>>>()?;
                Ok(below.iter().flatten().map(Node::kind).collect())
            }
        };
        self.kinds.get(ctx, (), work)?.as_ref().ok().cloned()
    }

    fn formats(&self, kinds: &BTreeSet<Kind>) -> Vec<Format> {
        let is_alone = self.request.part != Part::Whole
            || self.request.nodes.iter().all(|it| it.is_recognised() && !it.is_branch());
        let asset = self.viewed.as_ref().filter(|_| is_alone).map(|document| &document.asset);
        let suits_part = |format: &Format| match &self.request.part {
            Part::Whole => true,
            Part::Frames(frames) if frames.len() == 1 => matches!(format, Format::Png | Format::Indexed),
            Part::Frames(_) | Part::Animation(_) => {
                !matches!(format, Format::Gpl | Format::Csv | Format::Raw | Format::Json)
            }
            Part::Samples(_) => *format == Format::Wav,
            Part::Bytes(_) => false,
        };
        let applies = |it: &Format| {
            kinds.iter().any(|kind| it.suits(*kind)) && asset.is_none_or(|asset| it.applies_to(asset))
        };
        Format::ALL.into_iter().filter(suits_part).filter(applies).collect()
    }

    fn formats_ui(&mut self, ui: &mut Ui, offered: &[Format], usual: &[Format]) {
        ui.spacing_mut().item_spacing.x = 4.0;
        let (formats, names) =
            (&mut self.request.formats, usual.iter().map(Format::to_string).collect::<Vec<_>>());
        let default =
            if names.len() <= 3 { format!("default ({})", names.join(", ")) } else { "default".to_owned() };
        if ui
            .add(Button::new(default).selected(formats.is_empty()))
            .on_hover_text("Each kind's usual format")
            .clicked()
        {
            formats.clear();
        }
        for &format in offered {
            let is_chosen = formats.contains(&format);
            if ui
                .add(Button::new(format.to_string()).selected(is_chosen))
                .on_hover_text(format.description())
                .clicked()
            {
                if is_chosen { formats.retain(|it| *it != format) } else { formats.push(format) }
            }
        }
    }

    fn animation_ui(&mut self, ui: &mut Ui, has_drawing: bool) {
        let Request { frames_per_second, drawing, .. } = &mut self.request;
        let raster = self.viewed.as_ref().and_then(|document| document.asset.raster());
        if raster.is_none_or(|raster| raster.frames.iter().any(|frame| frame.seconds.is_none())) {
            let rate = frames_per_second.get_or_insert(Raster::FRAME_SECONDS.recip());
            ui.add(DragValue::new(rate).range(1.0..=60.0).speed(0.1).max_decimals(0).suffix(" fps"))
                .on_hover_text("Used where the file stores no timing");
        }
        if has_drawing {
            let scales = [1, 2, 3, 4, 6, 8].map(|scale| (scale, format!("{scale}× the size")));
            widgets::choice(ui, "Scale", &mut drawing.scale, scales);
            widgets::choice(ui, "Background", &mut drawing.background, BACKGROUNDS);
        }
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

        if !self.parts.is_empty() {
            ui.weak("What");
            ui.horizontal_wrapped(|ui| {
                for (part, name) in [(Part::Whole, "All of it".to_owned())].iter().chain(&self.parts) {
                    ui.radio_value(&mut self.request.part, part.clone(), name);
                }
            });
            ui.end_row();
        }
        let kinds = self.kinds(ui.ctx()).unwrap_or_default();
        let offered = self.formats(&kinds);
        self.request.formats.retain(|format| offered.contains(format));
        let is_usual = |it: &&Format| kinds.iter().any(|kind| Format::defaults_for(*kind).contains(it));
        let usual: Vec<Format> = offered.iter().filter(is_usual).copied().collect();
        if !offered.is_empty() {
            ui.weak("As");
            ui.horizontal_wrapped(|ui| self.formats_ui(ui, &offered, &usual));
            ui.end_row();
        }
        let chosen = if self.request.formats.is_empty() { usual } else { self.request.formats.clone() };
        let has = |formats: &[Format]| formats.iter().any(|format| chosen.contains(format));
        if has(&[Format::Apng, Format::Gif, Format::Sheet]) {
            ui.weak("Playing");
            ui.horizontal(|ui| self.animation_ui(ui, has(&[Format::Apng, Format::Gif])));
            ui.end_row();
        }

        ui.label("");
        ui.vertical(|ui| {
            if kinds.contains(&Kind::Sprite) && has(&[Format::Png, Format::Indexed, Format::Sheet]) {
                ui.checkbox(&mut self.request.trim, "Trim each frame to its own rectangle")
                    .on_hover_text("Otherwise every frame has the size of the sprite's canvas");
            }
            if has(&[Format::Glb, Format::Obj]) {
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
        let is_entered =
            has_folder && !ui.ctx().any_popup_open() && ui.input(|input| input.key_pressed(Key::Enter));
        // Enter on another button presses that one.
        let is_elsewhere = ui
            .memory(|it| it.focused())
            .is_some_and(|id| ui.ctx().read_response(id).is_some_and(|it| it.clicked()));
        let tooltip = "Write the files and a manifest into the folder (Enter)";
        if widgets::button(ui, has_folder, button, tooltip) || is_entered && !is_elsewhere {
            let request = Request { folder: self.folder.trim().into(), ..self.request.clone() };
            (preferences.export_folder, self.outcome) = (Some(request.folder.clone()), None);
            self.running = Some(Task::spawn(ui.ctx(), move |progress| export::run(&request, progress)));
        }
    }
}

fn outcome_ui(ui: &mut Ui, folder: &Path, outcome: &Result<Summary>, cx: &mut Cx) {
    let colours = theme::colours(ui);
    let (icon, colour, text) = match outcome {
        Ok(Summary { written: 0, failures, .. }) if failures.is_empty() => {
            (Icon::Info, colours.accent, "Nothing here has the chosen format.".to_owned())
        }
        Ok(Summary { written, failures, first_path, .. }) => {
            let wrote = match first_path.as_ref().filter(|_| *written == 1) {
                Some(only) => format!("Wrote {}", folder.join(only).display()),
                None => {
                    format!("Wrote {} into {}", widgets::count(*written as u64, "file"), folder.display())
                }
            };
            match failures.len() {
                0 => (Icon::CircleCheck, colours.good, format!("{wrote}, with a manifest.")),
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
