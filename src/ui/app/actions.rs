//! Doing what the panes, menus and shortcuts ask for.

use std::path::Path;

use super::App;
use super::workspace::SHOWPIECE;
use crate::bytes::{Address, Severity};
use crate::library::{Node, address_of_path};
use crate::ui::app::PathBuf;
use crate::ui::command::Command;
use crate::ui::layout::{Layout, Pane};
use crate::ui::memory::Pin;
use crate::ui::session::{Request, Select};
use crate::ui::viewers::Position;
use crate::ui::workbench::Tool;
use crate::ui::{Action, editing};

impl App {
    pub(in crate::ui) fn apply(&mut self, ctx: &egui::Context, action: Action) {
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
            (Action::OpenTool(tool), _) => {
                self.workbench.focus(tool);
                self.show_pane(Pane::Tool(tool));
            }
            (Action::Edit(request), _) => self.session.editing.request(request),
            (Action::Errand(errand), _) => {
                self.errands.start(ctx, errand).into_iter().for_each(|it| self.apply(ctx, it));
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

    pub(super) fn run(&mut self, ctx: &egui::Context, command: Command) {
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
            Command::Back | Command::Forward if self.manual.has_keys() => {
                self.manual.step(command == Command::Back);
            }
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
            Command::Manual => self.manual.toggle(ctx, viewed),
            Command::FirstSteps => self.manual.show_first_steps(),
            Command::Keys => self.dialogs.show_keys(),
            Command::Report => match viewed {
                Some(node) => self.dialogs.start_report(&node),
                None => {
                    self.notices.add(Severity::Note, "Open a game's disc, ROM or folder first".to_owned());
                }
            },
            Command::About => self.dialogs.show_about(),
        }
    }
}
