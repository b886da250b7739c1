//! The application: draws the bars and panes, then applies what they asked for.

mod actions;
mod workspace;

use std::path::PathBuf;
use std::time::Duration;

use egui::{CentralPanel, Ui};

use super::bars::{MenuBar, Notices, StatusBar};
use super::command::Command;
use super::dialogs::Dialogs;
use super::editing::Errands;
use super::first_frame::FirstFrame;
use super::focus::Focus;
use super::graphics_faults::GraphicsFaults;
use super::manual::Manual;
use super::panes::Panes;
use super::preferences::{Preferences, PreferencesFile};
use super::session::Session;
use super::task::REDRAW_PATIENCE;
use super::thumbnails::Thumbnails;
use super::viewers::scene::GpuRelease;
use super::watcher::Watcher;
use super::workbench::Workbench;
use super::{Action, Cx, theme};
use crate::bytes::{Result, Severity};
use crate::formats::layouts::Layouts;
use crate::jobs;
use crate::library::{Selector, absolute_address};

pub struct App {
    pub(super) session: Session,
    pub(super) panes: Panes,
    pub(super) workbench: Workbench,
    pub(super) notices: Notices,
    pub(super) preferences: Preferences,
    pub(super) first_frame: FirstFrame,
    pub(super) graphics_faults: GraphicsFaults,
    pub(super) focus: Focus,
    pub(super) manual: Manual,
    preferences_file: Option<PreferencesFile>,
    dialogs: Dialogs,
    errands: Errands,
    menu_bar: MenuBar,
    status_bar: StatusBar,
    thumbnails: Thumbnails,
    watcher: Watcher,
    _gpu_release: GpuRelease,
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
                layouts.map(|it| it.moved(|pinned| absolute_address(pinned.as_str()))),
            ),
            panes: Panes::default(),
            workbench: Workbench::new(data_folder),
            notices,
            preferences,
            preferences_file,
            first_frame: FirstFrame::default(),
            graphics_faults: GraphicsFaults::default(),
            focus: Focus::default(),
            manual: Manual::default(),
            dialogs: Dialogs::default(),
            errands: Errands::default(),
            menu_bar: MenuBar::default(),
            status_bar: StatusBar::default(),
            thumbnails: Thumbnails::default(),
            watcher: Watcher::new(ctx),
            _gpu_release: GpuRelease(ctx.clone()),
            followed: 0,
        };
        app.session.choices = app.preferences.options.clone();
        app.workbench.keep_queries(&mut app.preferences.memory, true);
        let remembered = app.preferences.open_as.iter();
        let remembered = remembered.map(|(file, id)| (Selector::Address(file.as_str().into()), id.as_str()));
        let given = formats.iter().map(|(selector, id)| match selector {
            Selector::Address(file) => (Selector::Address(absolute_address(file.as_str())), *id),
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
            .users()
            .filter_map(|(_, it)| it.faults.iter().find(|it| it.is_error()))
        {
            app.notices.add(Severity::Warning, format!("A layout cannot be used: {fault}"));
        }
        match addresses {
            [] => app.restore_workspace(ctx),
            _ => addresses.iter().for_each(|address| app.open(ctx, address)),
        }
        app
    }

    /// Takes in a request that has ended, and the next edit.
    fn follow_session(&mut self, ctx: &egui::Context) {
        let (mut failure, revision) = (self.session.poll(Duration::ZERO), self.session.revision);
        for (severity, text) in self.session.follow_edits(ctx) {
            self.notices.add(severity, text);
        }
        if self.session.revision != revision {
            self.forget_findings();
            // The edited view has been decoded already, so it can be drawn in this frame.
            failure = failure.or(self.session.poll(REDRAW_PATIENCE));
        }
        if let Some(error) = failure {
            self.notices.add(Severity::Error, error.to_string());
        }
    }

    /// Takes in what happened between frames.
    fn catch_up(&mut self, ctx: &egui::Context) {
        ctx.set_theme(self.preferences.theme);
        self.follow_session(ctx);
        self.errands.poll(ctx, &self.session.editing).into_iter().for_each(|action| self.apply(ctx, action));
        self.session.follow_roots(ctx);
        if let Some(change) = self.watcher.poll() {
            self.follow_change(ctx, change);
        }
        if let Some(view) = self.session.view.as_ref().filter(|view| view.serial != self.followed) {
            self.followed = view.serial;
            self.manual.make_room();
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
            super::focus::drop_typed_text(ctx);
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
        let is_covered = self.manual.ui(ui, &mut cx);
        if !is_covered {
            CentralPanel::no_frame().show(ui, |ui| {
                self.preferences.layout.ui(
                    ui,
                    &mut self.panes,
                    &mut self.workbench,
                    &mut self.focus,
                    &mut cx,
                );
            });
        }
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
        let has_edits = actions.iter().any(|action| matches!(action, Action::Edit(_)));
        actions.into_iter().for_each(|action| self.apply(&ctx, action));
        // An edit starts now, so that it is worked on while this frame is painted.
        if has_edits {
            self.follow_session(&ctx);
        }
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
