//! What menus, shortcuts and the quick-open box can do.

use egui::{Key, KeyboardShortcut, Modifiers, ThemePreference};

use crate::edit::Output;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    OpenFiles,
    OpenFolder,
    OpenDemo,
    Export,
    Save(Output),
    Undo,
    Redo,
    EditValue,
    FlipEdits,
    CompareEdits,
    ImportPicture,
    Replace,
    LayPatch,
    OpenEdits,
    Reload,
    Quit,
    Back,
    Forward,
    Up,
    QuickOpen,
    EditAddress,
    CopyAddress,
    GoToOffset,
    FindInBytes,
    NextPane,
    PreviousPane,
    Pin,
    ResetOptions,
    ResetLayout,
    Theme(ThemePreference),
    Manual,
    FirstSteps,
    Keys,
    Report,
    About,
}

impl Command {
    pub const FILE: [Self; 3] = [Self::OpenFiles, Self::OpenFolder, Self::OpenDemo];
    pub const FILE_END: [Self; 6] = [
        Self::Save(Output::Copy),
        Self::Save(Output::Bps),
        Self::Save(Output::Edits),
        Self::Export,
        Self::Reload,
        Self::Quit,
    ];
    pub const EDIT: [Self; 5] =
        [Self::Undo, Self::Redo, Self::EditValue, Self::FlipEdits, Self::CompareEdits];
    pub const EDIT_END: [Self; 4] = [Self::ImportPicture, Self::Replace, Self::LayPatch, Self::OpenEdits];
    pub const VIEW: [Self; 6] = [
        Self::Theme(ThemePreference::System),
        Self::Theme(ThemePreference::Light),
        Self::Theme(ThemePreference::Dark),
        Self::Pin,
        Self::ResetOptions,
        Self::ResetLayout,
    ];
    pub const GO: [Self; 10] = [
        Self::Back,
        Self::Forward,
        Self::Up,
        Self::QuickOpen,
        Self::EditAddress,
        Self::CopyAddress,
        Self::GoToOffset,
        Self::FindInBytes,
        Self::NextPane,
        Self::PreviousPane,
    ];
    pub const HELP: [Self; 5] = [Self::Manual, Self::FirstSteps, Self::Keys, Self::Report, Self::About];

    pub fn all() -> impl Iterator<Item = Self> {
        [&Self::FILE[..], &Self::FILE_END, &Self::EDIT, &Self::EDIT_END, &Self::VIEW, &Self::GO, &Self::HELP]
            .concat()
            .into_iter()
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::OpenFiles => "Open files…",
            Self::OpenFolder => "Open folder…",
            Self::OpenDemo => "Open the demo",
            Self::Export => "Export…",
            Self::Save(Output::Copy) => "Save an edited copy…",
            Self::Save(Output::Bps) => "Save a BPS patch…",
            Self::Save(Output::Edits) => "Save a list of the edits…",
            Self::Undo => "Undo",
            Self::Redo => "Redo",
            Self::EditValue => "Edit the selected field",
            Self::FlipEdits => "Flip between before and after",
            Self::CompareEdits => "Compare before and after",
            Self::ImportPicture => "Import a PNG over this picture…",
            Self::Replace => "Replace with a file…",
            Self::LayPatch => "Apply a patch to this file…",
            Self::OpenEdits => "Open a list of edits…",
            Self::Reload => "Reload from disk",
            Self::Quit => "Quit",
            Self::Back => "Back",
            Self::Forward => "Forward",
            Self::Up => "Enclosing folder or archive",
            Self::QuickOpen => "Quick open…",
            Self::EditAddress => "Go to address…",
            Self::CopyAddress => "Copy address",
            Self::GoToOffset => "Go to offset…",
            Self::FindInBytes => "Find in these bytes…",
            Self::NextPane => "Next pane",
            Self::PreviousPane => "Previous pane",
            Self::Pin => "Pin in a second viewer",
            Self::ResetOptions => "Reset this asset's options",
            Self::ResetLayout => "Reset the panes",
            Self::Theme(ThemePreference::System) => "System theme",
            Self::Theme(ThemePreference::Light) => "Light theme",
            Self::Theme(ThemePreference::Dark) => "Dark theme",
            Self::Manual => "Manual for this asset",
            Self::FirstSteps => "First steps",
            Self::Keys => "Keys and mouse",
            Self::Report => "Report on this game…",
            Self::About => "About assetscope",
        }
    }

    /// Its shortcut as this system writes it, or nothing.
    pub fn keys(self, ctx: &egui::Context) -> String {
        self.shortcut().map(|keys| ctx.format_shortcut(&keys)).unwrap_or_default()
    }

    fn shortcut(self) -> Option<KeyboardShortcut> {
        let (command, shifted) = (Modifiers::COMMAND, Modifiers::COMMAND | Modifiers::SHIFT);
        let (modifiers, key) = match self {
            Self::OpenFiles => (command, Key::O),
            Self::OpenFolder => (shifted, Key::O),
            Self::Export => (command, Key::E),
            Self::Save(Output::Copy) => (command, Key::S),
            Self::Save(Output::Bps) => (shifted, Key::S),
            Self::Undo => (command, Key::Z),
            Self::Redo => (shifted, Key::Z),
            Self::EditValue => (Modifiers::NONE, Key::F2),
            Self::FlipEdits => (Modifiers::NONE, Key::F4),
            Self::ImportPicture => (command, Key::I),
            Self::Reload => (Modifiers::NONE, Key::F5),
            Self::Quit => (command, Key::Q),
            Self::Back => (Modifiers::ALT, Key::ArrowLeft),
            Self::Forward => (Modifiers::ALT, Key::ArrowRight),
            Self::Up => (Modifiers::ALT, Key::ArrowUp),
            Self::QuickOpen => (command, Key::P),
            Self::EditAddress => (command, Key::L),
            Self::CopyAddress => (shifted, Key::L),
            Self::GoToOffset => (command, Key::G),
            Self::FindInBytes => (command, Key::F),
            Self::NextPane => (Modifiers::NONE, Key::F6),
            Self::PreviousPane => (Modifiers::SHIFT, Key::F6),
            Self::Pin => (command, Key::D),
            Self::Manual => (Modifiers::NONE, Key::F1),
            Self::Keys => (Modifiers::SHIFT, Key::F1),
            _ => return None,
        };
        Some(KeyboardShortcut::new(modifiers, key))
    }

    /// Whether its keys mean something else in a text box.
    fn yields_to_typing(self) -> bool {
        matches!(self, Self::Back | Self::Forward | Self::Up | Self::Undo | Self::Redo)
    }

    /// The command whose shortcut was pressed.
    pub fn pressed(input: &mut egui::InputState, is_typing: bool) -> Option<Self> {
        let mut commands: Vec<_> =
            Self::all().filter_map(|command| Some((command, command.shortcut()?))).collect();
        commands.retain(|(command, _)| !(is_typing && command.yields_to_typing()));
        // A shortcut also matches with Shift held, so those that need it are tried first.
        commands.sort_by_key(|(_, shortcut)| !shortcut.modifiers.shift);
        let by_key = commands.into_iter().find(|(_, shortcut)| input.consume_shortcut(shortcut));
        let buttons =
            [(Self::Back, egui::PointerButton::Extra1), (Self::Forward, egui::PointerButton::Extra2)];
        let by_button = || buttons.into_iter().find(|(_, button)| input.pointer.button_pressed(*button));
        by_key.map(|it| it.0).or_else(|| by_button().map(|it| it.0))
    }
}
