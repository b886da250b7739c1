//! Opening, closing and reloading the files of the workspace.

use std::path::{Path, PathBuf};

use super::App;
use crate::bytes::{Address, Severity};
use crate::library::{DEMO, Node, Selector, absolute_address};
use crate::ui::session::Request;
use crate::ui::view::Select;
use crate::ui::watcher::Change;

/// What the demo opens on.
pub(super) const SHOWPIECE: &str = "demo:/pilotwings/island.z64/UVLV/1";

impl App {
    pub(super) fn restore_workspace(&mut self, ctx: &egui::Context) {
        let library = &self.session.library;
        let roots = self.preferences.workspace.iter().filter_map(|root| library.node(root.as_str()).ok());
        self.session.set_roots(roots.collect());
        let is_open =
            |address: &Address| self.session.roots.iter().any(|root| address.starts_with(root.address()));
        let last = self.preferences.address.as_ref().map(|address| absolute_address(address.as_str()));
        match (last.filter(is_open), self.session.roots.first()) {
            (Some(address), _) => match self.preferences.selection.clone() {
                Some(selected) => self.session.go(ctx, Request::Within(address, selected)),
                None => self.session.go(ctx, Request::Address(address)),
            },
            (None, Some(root)) => self.session.go(ctx, Request::Node(root.clone(), Select::Nothing)),
            (None, None) => self.open(ctx, SHOWPIECE),
        }
    }

    /// Goes to an address, adding its file to the workspace if it lies outside. The window's are all absolute.
    pub(super) fn open(&mut self, ctx: &egui::Context, address: &str) {
        let address = absolute_address(address);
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

    pub(super) fn add_root(&mut self, node: Node) {
        if !self.session.roots.iter().any(|root| node.address().starts_with(root.address())) {
            if node.path().is_some() {
                self.preferences.add_recent(node.address());
            }
            self.session.set_roots(self.session.roots.iter().cloned().chain([node]).collect());
            self.forget_findings();
        }
    }

    pub(super) fn open_as(&mut self, ctx: &egui::Context, file: Address, id: Option<String>) {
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

    pub(super) fn close(&mut self, ctx: &egui::Context, address: &Address) {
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

    pub(super) fn reload(&mut self, ctx: &egui::Context, paths: &[PathBuf]) {
        // A file's neighbours may be part of it: a cue sheet's tracks, an archive's names.
        for path in paths {
            self.session.library.forget(if path.is_dir() { path } else { path.parent().unwrap_or(path) });
        }
        self.session.reload(ctx);
        self.forget_findings();
    }

    /// Drops what was made from files or roots that have changed.
    pub(super) fn forget_findings(&mut self) {
        self.thumbnails.clear();
        self.panes.problems = Default::default();
    }

    pub(super) fn follow_change(
        &mut self,
        ctx: &egui::Context,
        Change { path, what, is_loss, before }: Change,
    ) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.notices.add(if is_loss { Severity::Warning } else { Severity::Note }, format!("{name} {what}."));
        if path.exists() {
            if self.session.editing.sources().iter().any(|source| source.path() == Some(&path)) {
                self.notices.add(
                    Severity::Warning,
                    format!("{name} has unsaved edits. They are kept, and applied to the changed file."),
                );
            }
            self.panes.hex.mark_changes_since(before);
            self.reload(ctx, &[path]);
        }
    }
}
