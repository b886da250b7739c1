//! A plain file dialog, for systems that have none.

use std::path::{Path, PathBuf};

use egui::{Align2, Key, Ui, pos2, vec2};

use super::Wanted;
use crate::asset::Kind;
use crate::bytes::{Error, Result};
use crate::ui::task::Derived;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets::{self, Rows};

pub struct Browser {
    wanted: Wanted,
    folder: PathBuf,
    /// A name in the folder, or any path.
    name: String,
    entries: Derived<PathBuf, Vec<Entry>>,
    list: Rows,
    wants_focus: bool,
    complaint: Option<String>,
}

struct Entry {
    name: String,
    is_folder: bool,
}

/// Folders first, and nothing hidden.
fn entries_of(folder: &Path) -> Result<Vec<Entry>> {
    let listed = folder.read_dir().map_err(|error| Error::io(folder.display(), error))?.flatten();
    let entries = listed.map(|it| Entry {
        name: it.file_name().to_string_lossy().into_owned(),
        is_folder: it.path().is_dir(),
    });
    let mut entries: Vec<Entry> = entries.filter(|entry| !entry.name.starts_with('.')).collect();
    entries.sort_by(|a, b| {
        b.is_folder.cmp(&a.is_folder).then_with(|| natord::compare_ignore_case(&a.name, &b.name))
    });
    Ok(entries)
}

impl Browser {
    /// It starts where a suggested file lies, or else in the `last` folder.
    pub fn new(wanted: Wanted, last: Option<PathBuf>) -> Self {
        let suggested = if let Wanted::NewFile(path) = &wanted { path.as_path() } else { Path::new("") };
        let beside = suggested.parent().filter(|folder| folder.is_dir()).map(PathBuf::from);
        Self {
            folder: beside.or(last).or_else(|| std::env::current_dir().ok()).unwrap_or_default(),
            name: suggested.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            wanted,
            entries: Derived::default(),
            list: Rows::default(),
            wants_focus: true,
            complaint: None,
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Gives the path once it is chosen.
    pub fn ui(&mut self, ui: &mut Ui, title: &str) -> Option<PathBuf> {
        ui.set_width(560.0);
        widgets::title_ui(ui, title);
        ui.horizontal(|ui| {
            if widgets::icon_button(ui, Icon::ArrowUp, "Enclosing folder").clicked() {
                self.enter(self.folder.parent().unwrap_or(&self.folder).to_owned());
            }
            let (room, folder) = (ui.available_rect_before_wrap(), self.folder.to_string_lossy());
            widgets::paint_name(
                ui.painter(),
                room,
                Align2::LEFT_CENTER,
                &folder,
                theme::BODY,
                theme::colours(ui).strong,
            );
        });
        let opened = ui
            .allocate_ui(vec2(ui.available_width(), theme::ROW_HEIGHT * 15.0), |ui| self.entries_ui(ui))
            .inner;
        ui.separator();
        let (is_entered, is_clicked) = ui.horizontal(|ui| self.name_ui(ui)).inner;
        self.complaint.iter().for_each(|text| _ = ui.colored_label(theme::colours(ui).warning, text));

        let path =
            opened.or_else(|| (is_entered || is_clicked).then(|| self.folder.join(self.name.trim())))?;
        match &self.wanted {
            Wanted::Folder if path.is_dir() && (is_entered || is_clicked) => return Some(path),
            _ if path.is_dir() => self.enter(path),
            Wanted::File | Wanted::Files if path.is_file() => return Some(path),
            Wanted::NewFile(_) if path.parent().is_some_and(Path::is_dir) => return Some(path),
            Wanted::NewFile(_) | Wanted::Folder => {
                self.complaint = Some("There is no such folder.".to_owned());
            }
            Wanted::File | Wanted::Files => self.complaint = Some("There is no such file.".to_owned()),
        }
        self.wants_focus = true;
        None
    }

    fn enter(&mut self, folder: PathBuf) {
        // The name of a file to write goes along from folder to folder.
        if !matches!(self.wanted, Wanted::NewFile(_)) || self.folder.join(self.name.trim()) == folder {
            self.name.clear();
        }
        (self.folder, self.list, self.complaint) = (folder.components().collect(), Rows::default(), None);
    }

    /// Gives whether Enter was pressed, and whether the button was.
    fn name_ui(&mut self, ui: &mut Ui) -> (bool, bool) {
        let input = widgets::input(ui, &mut self.name, "Name or path", 460.0)
            .on_hover_text("Type a name, or a full path to go to any folder");
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            widgets::focus_and_select_all(&input, &self.name);
        }
        let verb = if matches!(self.wanted, Wanted::NewFile(_)) { "Save" } else { "Choose" };
        (widgets::submitted(ui, &input), widgets::button(ui, true, widgets::main_button(ui, verb), "Enter"))
    }

    /// Gives the entry that was opened.
    fn entries_ui(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let folder = self.folder.clone();
        let entries = match self.entries.get(ui.ctx(), folder.clone(), || move |_| entries_of(&folder)) {
            Some(Ok(entries)) => entries.as_slice(),
            Some(Err(error)) => {
                self.complaint = Some(error.to_string());
                &[]
            }
            None => &[],
        };
        let (colours, visible) =
            (theme::colours(ui), self.list.show(ui, "Folder", entries.len() as u64, theme::ROW_HEIGHT));
        for row in visible.range.clone() {
            let Entry { name, is_folder } = &entries[row as usize];
            let rect = visible.begin_row(ui, row, *name == self.name, || name.clone());
            let (icon, kind) =
                if *is_folder { (Icon::Folder, Kind::Container) } else { (Icon::File, Kind::Data) };
            widgets::paint_icon(
                &visible.painter,
                pos2(rect.left() + 12.0, rect.center().y),
                icon,
                colours.of_kind(kind),
            );
            let room = rect.with_min_x(rect.left() + 26.0);
            widgets::paint_name(&visible.painter, room, Align2::LEFT_CENTER, name, theme::BODY, colours.text);
        }
        let current = entries.iter().position(|entry| entry.name == self.name).map(|row| row as u64);
        let clicked = visible.hovered().filter(|_| visible.response.clicked());
        let row = clicked.or(visible.moved(current)).or(current.filter(|_| visible.key(Key::Enter)))?;
        let entry = &entries[row as usize];
        self.list.reveal(row);
        // A click on a folder must not overwrite the name of a file to write.
        if !(entry.is_folder && clicked.is_some() && matches!(self.wanted, Wanted::NewFile(_))) {
            self.name.clone_from(&entry.name);
        }
        (visible.response.double_clicked() || visible.key(Key::Enter)).then(|| self.folder.join(&entry.name))
    }
}
