//! The application: draws the bars and panes, then applies what they asked for.

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{CentralPanel, Ui};

use super::bars::{MenuBar, Notices, StatusBar};
use super::command::Command;
use super::dialogs::Dialogs;
use super::editing::{self, Errands};
use super::first_frame::FirstFrame;
use super::focus::Focus;
use super::graphics_faults::GraphicsFaults;
use super::layout::{Layout, Pane};
use super::memory::Pin;
use super::panes::Panes;
use super::preferences::{Preferences, PreferencesFile};
use super::session::{Request, Select, Session};
use super::thumbnails::Thumbnails;
use super::viewers::Position;
use super::watcher::{Change, Watcher};
use super::workbench::{Tool, Workbench};
use super::{Action, Cx, theme};
use crate::bytes::{Address, Result, Severity};
use crate::formats::layouts::Layouts;
use crate::jobs;
use crate::library::{DEMO, Node, Selector, address_of_path};

/// What the demo opens on.
const SHOWPIECE: &str = "demo:/pilotwings/island.z64/UVLV/1";

pub struct App {
    pub(super) session: Session,
    pub(super) panes: Panes,
    pub(super) workbench: Workbench,
    pub(super) notices: Notices,
    pub(super) preferences: Preferences,
    pub(super) first_frame: FirstFrame,
    pub(super) graphics_faults: GraphicsFaults,
    pub(super) focus: Focus,
    preferences_file: Option<PreferencesFile>,
    dialogs: Dialogs,
    errands: Errands,
    menu_bar: MenuBar,
    status_bar: StatusBar,
    thumbnails: Thumbnails,
    watcher: Watcher,
    /// The serial of the view that the watcher and the tree were last told of.
    followed: u64,
}

impl App {
    #[cfg(any(test, feature = "internals"))]
    pub fn new(ctx: &egui::Context, data_folder: Option<PathBuf>, addresses: &[String]) -> Self {
        Self::with_formats(ctx, data_folder, addresses, &[], None)
    }

    /// Without a data folder, nothing is remembered between runs. `formats` and `layouts` hold for this run alone.
    pub fn with_formats(
        ctx: &egui::Context,
        data_folder: Option<PathBuf>,
        addresses: &[String],
        formats: &[(Selector, &str)],
        layouts: Option<&Layouts>,
    ) -> Self {
        theme::install(ctx);
        FirstFrame::allow_passes(ctx);
        let mut notices = Notices::default();
        let opened = data_folder.as_deref().map(PreferencesFile::open).transpose();
        let preferences_file = opened.unwrap_or_else(|error| {
            notices.add(Severity::Warning, error.to_string());
            None
        });
        let preferences =
            preferences_file.as_ref().map(|file| file.preferences().clone()).unwrap_or_default();
        ctx.set_theme(preferences.theme);
        let mut app = Self {
            session: Session::new(
                data_folder.clone(),
                layouts.map(|it| it.moved(|pinned| window_address(pinned.as_str()))),
            ),
            panes: Panes::default(),
            workbench: Workbench::new(data_folder),
            notices,
            preferences,
            preferences_file,
            first_frame: FirstFrame::default(),
            graphics_faults: GraphicsFaults::default(),
            focus: Focus::default(),
            dialogs: Dialogs::default(),
            errands: Errands::default(),
            menu_bar: MenuBar::default(),
            status_bar: StatusBar::default(),
            thumbnails: Thumbnails::default(),
            watcher: Watcher::new(ctx),
            followed: 0,
        };
        app.session.choices = app.preferences.options.clone();
        app.workbench.keep_queries(&mut app.preferences.memory, true);
        let remembered = app.preferences.open_as.iter();
        let remembered = remembered.map(|(file, id)| (Selector::Address(file.as_str().into()), id.as_str()));
        let given = formats.iter().map(|(selector, id)| match selector {
            Selector::Address(file) => (Selector::Address(window_address(file.as_str())), *id),
            name => (name.clone(), *id),
        });
        for (selector, id) in remembered.chain(given) {
            if let Err(error) = app.session.library.open_as(selector, Some(id)) {
                app.notices.add(Severity::Warning, error.to_string());
            }
        }
        for fault in app
            .session
            .library
            .layouts()
            .iter()
            .filter_map(|(_, it)| it.faults.iter().find(|it| it.is_error()))
        {
            app.notices.add(Severity::Warning, format!("A layout is off: {fault}"));
        }
        match addresses {
            [] => app.restore_workspace(ctx),
            _ => addresses.iter().for_each(|address| app.open(ctx, address)),
        }
        app
    }

    fn restore_workspace(&mut self, ctx: &egui::Context) {
        let library = &self.session.library;
        let roots = self.preferences.workspace.iter().filter_map(|root| library.node(root.as_str()).ok());
        self.session.set_roots(roots.collect());
        let is_open =
            |address: &Address| self.session.roots.iter().any(|root| address.starts_with(root.address()));
        match (self.preferences.address.clone().filter(is_open), self.session.roots.first()) {
            (Some(address), _) => match self.preferences.selection.clone() {
                Some(selected) => self.session.go(ctx, Request::Within(address, selected)),
                None => self.session.go(ctx, Request::Address(address)),
            },
            (None, Some(root)) => self.session.go(ctx, Request::Node(root.clone(), Select::Nothing)),
            (None, None) => self.open(ctx, SHOWPIECE),
        }
    }

    /// Goes to an address, adding its file to the workspace if it lies outside.
    fn open(&mut self, ctx: &egui::Context, address: &str) {
        let address = window_address(address);
        // A name that is not on the disk as it is spelt has to be looked for, which is left to the request.
        let path = Path::new(address.as_str().rsplit_once('#').map_or(address.as_str(), |(path, _)| path));
        let is_found = address.as_str().starts_with(DEMO)
            || Path::new(address.as_str()).exists()
            || path.exists()
            || path.ancestors().any(Path::is_file);
        if is_found && let Ok(top) = self.session.library.top_of(address.as_str()) {
            self.add_root(top);
        }
        self.session.go(ctx, Request::Address(address));
    }

    fn add_root(&mut self, node: Node) {
        if !self.session.roots.iter().any(|root| node.address().starts_with(root.address())) {
            if node.path().is_some() {
                self.preferences.add_recent(node.address());
            }
            self.session.set_roots(self.session.roots.iter().cloned().chain([node]).collect());
            self.forget_findings();
        }
    }

    pub(super) fn apply(&mut self, ctx: &egui::Context, action: Action) {
        let inspected = self.session.inspected().map(|(node, _)| node.clone());
        match (action, inspected) {
            (Action::Open(paths), _) => {
                let is_layout =
                    |path: &PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ksy"));
                let (layouts, files): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_layout);
                files.iter().for_each(|path| self.open(ctx, &address_of_path(path)));
                self.preferences.layout.reveal(Pane::Viewer);
                for path in layouts {
                    self.workbench.layouts.open(ctx, path, self.session.library.layouts());
                    self.show_pane(Pane::Tool(Tool::Layouts));
                }
            }
            (Action::Close(address), _) => self.close(ctx, &address),
            (Action::OpenAs(file, id), _) => self.open_as(ctx, file, id),
            (Action::Go(address), _) => self.open(ctx, address.as_str()),
            (Action::Enter(node, byte), _) => self.session.go(ctx, Request::Inside(node, byte)),
            (Action::Show(node), _) => self.session.go(ctx, Request::Node(node, Select::Nothing)),
            (Action::Pick(origin), _) => {
                self.preferences.has_picked = true;
                self.session.select(ctx, Select::Origin(origin));
            }
            (Action::SelectBytes(bytes), Some(node)) => self.session.select(ctx, Select::Bytes(node, bytes)),
            (Action::SelectField(path), Some(node)) => self.session.select(ctx, Select::Field(node, path)),
            (Action::SelectBytes(_) | Action::SelectField(_), None) => {}
            (Action::Deselect, _) => self.session.select(ctx, Select::Nothing),
            (Action::SetOption(key, value), _) => self.session.set_option(ctx, &key, value),
            (Action::Export(nodes), _) => {
                let seen = self.panes.viewer.viewer.as_ref().map(|viewer| viewer.seen()).unwrap_or_default();
                self.dialogs.start_export(nodes, seen, &self.session, &self.preferences);
            }
            (Action::OpenTool(tool), _) => self.show_pane(Pane::Tool(tool)),
            (Action::Edit(request), _) => self.session.editing.request(request),
            (Action::Errand(errand), _) => {
                self.errands.start(ctx, errand).into_iter().for_each(|it| self.apply(ctx, it))
            }
            (Action::CompareEdits(source), _) => {
                self.workbench.compare_edits(&source);
                self.show_pane(Pane::Tool(Tool::Compare));
            }
            (Action::Pin(node), _) => {
                let (address, options) = (node.address().clone(), self.session.choices.for_node(&node));
                self.preferences.memory.pin = Some(Pin { address, options, is_linked: true });
                self.preferences.layout.reveal(Pane::Pinned);
            }
            (Action::Focus(pane), _) => {
                self.preferences.layout.reveal(pane);
                self.focus.move_to(ctx, pane);
            }
            (Action::Ask(question), _) => self.dialogs.chooser.ask(ctx, question),
            (Action::Run(command), _) => self.run(ctx, command),
            (Action::Notify(severity, message), _) => self.notices.add(severity, message),
        }
        ctx.request_repaint();
    }

    fn show_pane(&mut self, pane: Pane) {
        self.preferences.layout.reveal(pane);
        self.focus.give_to(pane);
    }

    fn run(&mut self, ctx: &egui::Context, command: Command) {
        let viewed = self.session.view.as_ref().map(|view| view.node.clone());
        match command {
            Command::OpenFiles => self.dialogs.choose_files(ctx),
            Command::OpenFolder => self.dialogs.choose_folder(ctx),
            Command::OpenDemo => self.open(ctx, SHOWPIECE),
            Command::Export => {
                let chosen = self.panes.files.chosen();
                let nodes = if chosen.len() > 1 { chosen } else { viewed.into_iter().collect() };
                self.apply(ctx, Action::Export(nodes));
            }
            Command::Reload => {
                let paths: Vec<_> =
                    self.session.roots.iter().filter_map(Node::path).map(Path::to_owned).collect();
                self.reload(ctx, &paths);
            }
            Command::Quit => ctx.send_viewport_cmd(egui::ViewportCommand::Close),
            Command::Back => self.session.step(ctx, -1),
            Command::Forward => self.session.step(ctx, 1),
            Command::Up => {
                if let Some(outer) = viewed.as_ref().and_then(Node::enclosing) {
                    self.open(ctx, outer.address().as_str());
                }
            }
            Command::QuickOpen => self.dialogs.show_quick_open(),
            Command::EditAddress => self.menu_bar.edit_address(),
            Command::CopyAddress => {
                ctx.copy_text(self.session.address().map(Address::to_string).unwrap_or_default());
                self.notices.add(Severity::Note, "Copied the address".to_owned());
            }
            Command::GoToOffset | Command::FindInBytes => {
                self.show_pane(Pane::Hex);
                self.panes.hex.focus(command);
            }
            Command::FlipEdits => {
                self.session.editing.shows_before ^= true;
                ctx.request_repaint();
            }
            Command::EditValue => {
                self.show_pane(Pane::Fields);
                self.panes.fields.edit_selected();
            }
            Command::Save(_)
            | Command::Undo
            | Command::Redo
            | Command::CompareEdits
            | Command::ImportPicture
            | Command::Replace
            | Command::LayPatch
            | Command::OpenEdits => {
                let position = self.panes.viewer.viewer.as_ref().and_then(|viewer| viewer.position());
                let frame =
                    if let Some(Position::Raster { frame, .. }) = position { Some(frame) } else { None };
                editing::menus::action_of(command, &self.session, frame)
                    .into_iter()
                    .for_each(|it| self.apply(ctx, it));
            }
            Command::NextPane => self.focus.step(ctx, 1),
            Command::PreviousPane => self.focus.step(ctx, -1),
            Command::Pin => viewed.into_iter().for_each(|node| self.apply(ctx, Action::Pin(node))),
            Command::ResetOptions => self.session.reset_options(ctx),
            Command::ResetLayout => self.preferences.layout = Layout::default(),
            Command::Theme(theme) => self.preferences.theme = theme,
            Command::Help => self.dialogs.show_help(),
            Command::About => self.dialogs.show_about(),
        }
    }

    fn open_as(&mut self, ctx: &egui::Context, file: Address, id: Option<String>) {
        if let Err(error) = self.session.library.open_as(Selector::Address(file.clone()), id.as_deref()) {
            return self.notices.add(Severity::Error, error.to_string());
        }
        match id {
            Some(id) => self.preferences.open_as.insert(file.to_string(), id),
            None => self.preferences.open_as.remove(file.as_str()),
        };
        self.reload(ctx, &[]);
        self.session.go(ctx, Request::Address(file));
    }

    fn close(&mut self, ctx: &egui::Context, address: &Address) {
        let (closed, kept): (Vec<Node>, _) =
            self.session.roots.iter().cloned().partition(|it| it.address() == address);
        self.session.set_roots(kept);
        self.forget_findings();
        closed.iter().filter_map(Node::path).for_each(|path| self.session.library.forget(path));
        if self.session.view.as_ref().is_some_and(|view| view.node.address().starts_with(address)) {
            self.session.clear();
            ctx.send_viewport_cmd(egui::ViewportCommand::Title("assetscope".to_owned()));
        }
    }

    fn reload(&mut self, ctx: &egui::Context, paths: &[PathBuf]) {
        // A file's neighbours may be part of it: a cue sheet's tracks, an archive's names.
        for path in paths {
            self.session.library.forget(if path.is_dir() { path } else { path.parent().unwrap_or(path) });
        }
        self.session.reload(ctx);
        self.forget_findings();
    }

    /// Drops what was made from files or roots that have changed.
    fn forget_findings(&mut self) {
        self.thumbnails.clear();
        self.panes.problems = Default::default();
    }

    fn follow_change(&mut self, ctx: &egui::Context, Change { path, what, is_loss, before }: Change) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.notices.add(if is_loss { Severity::Warning } else { Severity::Note }, format!("{name} {what}."));
        if path.exists() {
            if self.session.editing.sources().iter().any(|source| source.path() == Some(&path)) {
                self.notices.add(
                    Severity::Warning,
                    format!("{name} has unsaved edits. They are kept, and laid over it as it is now."),
                );
            }
            self.panes.hex.mark_changes_since(before);
            self.reload(ctx, &[path]);
        }
    }

    /// Takes in what happened between frames.
    fn catch_up(&mut self, ctx: &egui::Context) {
        ctx.set_theme(self.preferences.theme);
        let (failure, revision) = (self.session.poll(Duration::ZERO), self.session.revision);
        self.session
            .follow_edits(ctx)
            .into_iter()
            .for_each(|(severity, text)| self.notices.add(severity, text));
        let is_edited = self.session.revision != revision;
        if is_edited {
            self.forget_findings();
        }
        // After an edit the view has been decoded already, so it arrives within this frame.
        for error in
            failure.or_else(|| is_edited.then(|| self.session.poll(super::task::MOMENT))?).into_iter()
        {
            self.notices.add(Severity::Error, error.to_string());
        }
        self.errands.poll(ctx, &self.session.editing).into_iter().for_each(|action| self.apply(ctx, action));
        self.session.follow_roots(ctx);
        if let Some(change) = self.watcher.poll() {
            self.follow_change(ctx, change);
        }
        if let Some(view) = self.session.view.as_ref().filter(|view| view.serial != self.followed) {
            self.followed = view.serial;
            self.watcher.follow(view);
            let file = view.node.lineage().find(|node| node.path().is_some()).cloned();
            ctx.send_viewport_cmd(egui::ViewportCommand::Title(format!(
                "{} - assetscope",
                view.node.title()
            )));
            file.into_iter().for_each(|file| self.add_root(file));
        }
        let dropped: Vec<PathBuf> =
            ctx.input(|it| it.raw.dropped_files.iter().map(|it| it.path().to_owned()).collect());
        if !dropped.is_empty() {
            self.apply(ctx, Action::Open(dropped));
        }
        let is_typing = ctx.text_edit_focused();
        if let Some(command) = ctx.input_mut(|input| Command::pressed(input, is_typing)) {
            self.run(ctx, command);
        }
    }

    pub(super) fn save_preferences(&mut self) {
        self.save_with(PreferencesFile::save);
    }

    fn save_with(&mut self, save: fn(&mut PreferencesFile, &Preferences) -> Result<()>) {
        self.preferences.workspace = self.session.roots.iter().map(|root| root.address().clone()).collect();
        self.preferences.address = self.session.view.as_ref().map(|view| view.node.address().clone());
        self.preferences.selection = self.session.selection.as_ref().map(|it| it.address.clone());
        if self.preferences.options != self.session.choices {
            self.preferences.options = self.session.choices.clone();
        }
        self.workbench.keep_queries(&mut self.preferences.memory, false);
        if let Some(Err(error)) = self.preferences_file.as_mut().map(|file| save(file, &self.preferences)) {
            self.notices.add(Severity::Warning, format!("The settings cannot be saved. {error}"));
            self.preferences_file = None;
        }
    }

    fn draw(&mut self, ui: &mut Ui, frame: &eframe::Frame) {
        let ctx = ui.ctx().clone();
        self.catch_up(&ctx);
        self.panes.viewer.shows_hint = !self.preferences.has_picked;
        let hovered = self.status_bar.hovered();
        // The panes change it while the menus and the layout borrow the other preferences.
        let mut memory = std::mem::take(&mut self.preferences.memory);
        let names = self.workbench.names();
        let mut cx = Cx {
            names: &names,
            session: &self.session,
            view: self.session.view.as_ref(),
            memory: &mut memory,
            hovered: hovered.as_deref(),
            thumbnails: &mut self.thumbnails,
            gpu: frame.wgpu_render_state(),
            actions: Vec::new(),
            hover: None,
        };
        self.workbench.update(&ctx, &mut cx);
        self.menu_bar.ui(ui, &self.preferences, &mut cx);
        let is_cancelled = self.status_bar.ui(ui, self.errands.progress(), &cx);
        CentralPanel::no_frame().show(ui, |ui| {
            self.preferences.layout.ui(ui, &mut self.panes, &mut self.workbench, &mut self.focus, &mut cx);
        });
        self.dialogs.ui(&ctx, &mut self.preferences, &mut cx);
        self.notices.ui(&ctx);
        self.graphics_faults.ui(ui);

        let Cx { actions, hover, .. } = cx;
        self.preferences.memory = memory;
        self.status_bar.set_hover(&ctx, hover);
        self.thumbnails.end_frame(&ctx, &self.session.library);
        if is_cancelled {
            self.session.cancel();
        }
        actions.into_iter().for_each(|action| self.apply(&ctx, action));
        // An idle window draws no frames, so a change that waited for a timer could be lost with the process.
        if self.session.waiting().is_none() && !ctx.input(|input| input.pointer.any_down()) {
            self.save_with(PreferencesFile::save_soon);
        }
        self.first_frame.end_pass(&ctx);
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        jobs::drawing(|| self.draw(ui, frame));
    }

    /// The background of every pane. Clearing costs far less than painting, without a GPU.
    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }

    fn save(&mut self, _: &mut dyn eframe::Storage) {
        self.save_preferences();
    }

    fn auto_save_interval(&self) -> Duration {
        Duration::from_secs(5)
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }
}

/// The window spells every address from the root of the disk, or from that of the demo.
fn window_address(address: &str) -> Address {
    let absolute = absolute(Path::new(address)).filter(|_| !address.starts_with(DEMO));
    absolute.map_or(address.into(), |path| Address::from(address_of_path(&path)))
}

/// Without `..`, so that one file has one address. What follows may lie inside an archive.
fn absolute(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let Some(roundabout) = path.ancestors().find(|start| start.ends_with("..")) else { return Some(path) };
    Some(
        roundabout
            .canonicalize()
            .ok()?
            .components()
            .chain(path.strip_prefix(roundabout).ok()?.components())
            .collect(),
    )
}
