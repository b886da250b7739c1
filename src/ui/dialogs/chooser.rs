//! Asking for files and folders: with the system's dialog, or with our own where the system has none.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::browser::Browser;
use crate::ui::task::Task;
use crate::ui::{Action, Cx, widgets};

/// The system's dialog answers alike when it is cancelled and when it is missing. Nobody cancels this fast.
const QUICKEST_CANCEL: Duration = Duration::from_millis(600);

#[derive(Clone, PartialEq)]
pub enum Wanted {
    File,
    Files,
    Folder,
    /// A file to write, with the name and perhaps the folder to suggest. The user agrees to any replacing.
    NewFile(PathBuf),
}

#[derive(Clone)]
pub struct Question {
    title: String,
    wanted: Wanted,
    answer: Answer,
}

/// Where the chosen paths arrive.
#[derive(Clone, Default)]
pub struct Answer(Arc<Mutex<Vec<PathBuf>>>);

impl Answer {
    pub fn ask(title: impl Into<String>, wanted: Wanted, cx: &mut Cx) -> Self {
        let answer = Self::default();
        cx.act(Action::Ask(answer.to(title, wanted)));
        answer
    }

    pub fn to(&self, title: impl Into<String>, wanted: Wanted) -> Question {
        Question { title: title.into(), wanted, answer: self.clone() }
    }

    pub fn take(&self) -> Option<PathBuf> {
        self.0.lock().pop()
    }

    pub fn take_all(&self) -> Vec<PathBuf> {
        std::mem::take(&mut self.0.lock())
    }
}

enum Dialog {
    /// Gives `None` if the system has no dialog.
    System(Task<Option<Vec<PathBuf>>>),
    Own(Box<Browser>),
    Replacing(PathBuf),
}

#[derive(Default)]
pub struct Chooser {
    asking: Option<(Question, Dialog)>,
    /// Where our own dialog was last.
    folder: Option<PathBuf>,
}

impl Chooser {
    pub fn ask(&mut self, ctx: &egui::Context, question: Question) {
        let Question { title, wanted, .. } = question.clone();
        self.asking =
            Some((question, Dialog::System(Task::spawn(ctx, move |_| Ok(ask_system(&title, &wanted))))));
    }

    /// Whether our own dialog is up, in place of any other.
    pub fn is_showing(&self) -> bool {
        matches!(self.asking, Some((_, Dialog::Own(_) | Dialog::Replacing(_))))
    }

    /// The first time, our own dialog starts in the folder that is `near`.
    pub fn ui(&mut self, ctx: &egui::Context, near: Option<&Path>) {
        let Some((question, stage)) = self.asking.take() else { return };
        self.folder = self.folder.take().or(near.map(Path::to_owned));
        let answer = |paths| {
            *question.answer.0.lock() = paths;
            ctx.request_repaint();
            None
        };
        let next = match stage {
            Dialog::System(task) => {
                let mut running = Some(task);
                match Task::finish(&mut running) {
                    None => running.map(Dialog::System),
                    Some(Ok(Some(paths))) => answer(paths),
                    Some(_) => Some(self.own_dialog(ctx, &question)),
                }
            }
            Dialog::Own(mut browser) => {
                let shown = widgets::dialog(ctx, egui::Id::unique("files"))
                    .show(ctx, |ui| browser.ui(ui, &question.title));
                let is_dismissed = shown.should_close();
                self.folder = Some(browser.folder().to_owned());
                match (shown.inner, &question.wanted) {
                    (Some(path), Wanted::NewFile(_)) if path.exists() => Some(Dialog::Replacing(path)),
                    (Some(path), _) => answer(vec![path]),
                    (None, _) if is_dismissed => answer(Vec::new()),
                    (None, _) => Some(Dialog::Own(browser)),
                }
            }
            Dialog::Replacing(path) => match replacing_ui(ctx, &path) {
                None => Some(Dialog::Replacing(path)),
                Some(true) => answer(vec![path]),
                Some(false) => Some(self.own_dialog(ctx, &question)),
            },
        };
        self.asking = next.map(|stage| (question, stage));
    }

    fn own_dialog(&self, ctx: &egui::Context, question: &Question) -> Dialog {
        ctx.request_repaint();
        Dialog::Own(Box::new(Browser::new(question.wanted.clone(), self.folder.clone())))
    }
}

/// Blocks until the user has chosen. Tests never reach out to the desktop.
fn ask_system(title: &str, wanted: &Wanted) -> Option<Vec<PathBuf>> {
    if cfg!(test) {
        return None;
    }
    let (dialog, asked) = (rfd::FileDialog::new().set_title(title), Instant::now());
    let paths = match wanted {
        Wanted::File => dialog.pick_file().map(|path| vec![path]),
        Wanted::Files => dialog.pick_files(),
        Wanted::Folder => dialog.pick_folder().map(|path| vec![path]),
        Wanted::NewFile(path) => {
            let dialog = dialog.set_file_name(path.file_name().unwrap_or_default().to_string_lossy());
            let beside = path.parent().filter(|folder| folder.is_dir());
            beside.into_iter().fold(dialog, rfd::FileDialog::set_directory).save_file().map(|path| vec![path])
        }
    };
    paths.or_else(|| (asked.elapsed() >= QUICKEST_CANCEL).then(Vec::new))
}

/// Gives whether the file may be replaced, once the user has said.
fn replacing_ui(ctx: &egui::Context, path: &Path) -> Option<bool> {
    let shown = widgets::dialog(ctx, egui::Id::unique("replace")).show(ctx, |ui| {
        ui.set_width(420.0);
        widgets::title_ui(ui, "Replace the file?");
        ui.label(format!("{} exists.", path.display()));
        let button = widgets::main_button(ui, "Replace");
        ui.horizontal(|ui| {
            widgets::right_to_left(ui, |ui| widgets::button(ui, true, button, "Write over it"))
        })
        .inner
    });
    let is_dismissed = shown.should_close();
    (shown.inner || is_dismissed).then_some(shown.inner)
}
