//! The layout that is being written. Every change goes to its file, so there is nothing to save or to lose.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::bytes::{Error, Result, Severity};
use crate::formats::layouts::{Layout, Loader, read_text};
use crate::library::writing::replace_durably;
use crate::ui::editing::Message;
use crate::ui::task::Task;

/// Loaded from a text, and that text.
type Loaded = (Arc<Layout>, String);

pub struct Draft {
    pub path: PathBuf,
    /// Its lines end in `\n`, whatever they do in the file.
    pub text: String,
    /// The text as it was last checked, which may be broken.
    pub checked: Arc<Layout>,
    checked_text: String,
    checking: Option<Task<Loaded>>,
    /// What the file is known to hold, and what it was last asked to.
    stored: String,
    asked: String,
    writing: Option<Task<(String, Option<Message>)>>,
    /// Where the text goes if its own file cannot be written.
    refuge: Option<PathBuf>,
}

fn with_plain_ends(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// Gives what the file holds now, and anything that the user has to know.
fn write(path: &Path, stored: String, text: &str, refuge: Option<&Path>) -> (String, Option<Message>) {
    let name = path.file_name().unwrap_or_default();
    let ended = if stored.contains("\r\n") { text.replace('\n', "\r\n") } else { text.to_owned() };
    let written = || -> Result<_> {
        let theirs = read_text(path)
            .map(Some)
            .or_else(|it| if it.kind() == ErrorKind::NotFound { Ok(None) } else { Err(it) })?;
        let backup = theirs
            .filter(|theirs| *theirs != stored)
            .map(|theirs| (path.with_added_extension("bak"), theirs));
        backup.iter().try_for_each(|(backup, theirs)| replace_durably(backup, theirs))?;
        replace_durably(path, &ended)?;
        let told = |(backup, _): (PathBuf, _)| {
            format!("Another program changed it meanwhile. That text is in {}.", backup.display())
        };
        Ok(backup.map(|backup| (Severity::Warning, told(backup))))
    };
    match written() {
        Ok(message) => (ended, message),
        Err(error) => {
            let copy =
                refuge.map(|folder| folder.join(name)).filter(|copy| replace_durably(copy, &ended).is_ok());
            let kept = copy.map_or("The text is only in this window".to_owned(), |it| {
                format!("The text is in {}", it.display())
            });
            (stored, Some((Severity::Error, format!("The layout cannot be saved: {error}. {kept}."))))
        }
    }
}

impl Draft {
    /// It reads files, so it belongs in a task.
    pub fn open(path: &Path, loader: &Loader, refuge: Option<PathBuf>) -> Result<Self> {
        let stored = read_text(path).map_err(|error| Error::io(path.display(), error))?;
        let text = with_plain_ends(&stored);
        let checked = Arc::new(loader.load(path, Some(&text)));
        let (path, checked_text, asked) = (path.to_owned(), text.clone(), text.clone());
        Ok(Self { path, text, checked, checked_text, checking: None, stored, asked, writing: None, refuge })
    }

    pub fn is_saved(&self) -> bool {
        self.writing.is_none() && self.stored.lines().eq(self.text.lines())
    }

    /// Takes in what another program has saved, unless something has been typed since the last save here.
    pub fn follow_file(&mut self, stored: String) {
        if self.writing.is_none() && self.asked == self.text && self.is_saved() && stored != self.stored {
            self.text = with_plain_ends(&stored);
            (self.stored, self.asked) = (stored, self.text.clone());
        }
    }

    /// Has the text checked again, because a file that it imports has changed.
    pub fn recheck(&mut self) {
        self.checked_text.clear();
    }

    /// Gives the layout when a new text has been checked. Texts that were typed meanwhile are skipped.
    pub fn check(&mut self, ctx: &egui::Context, loader: &Loader) -> Option<Arc<Layout>> {
        let mut finished = Task::finish(&mut self.checking);
        if finished.is_none() && self.checking.is_none() && self.text != self.checked_text {
            let (loader, path, text) = (loader.clone(), self.path.clone(), self.text.clone());
            self.checking =
                Some(Task::spawn(ctx, move |_| Ok((Arc::new(loader.load(&path, Some(&text))), text))));
            finished = Task::finish_soon(&mut self.checking);
        }
        (self.checked, self.checked_text) = finished?.ok()?;
        ctx.request_repaint();
        Some(self.checked.clone())
    }

    /// Call it every frame.
    pub fn save(&mut self, ctx: &egui::Context) -> Option<Message> {
        let message = Task::finish(&mut self.writing).and_then(Result::ok).and_then(|(stored, message)| {
            self.stored = stored;
            message
        });
        if self.writing.is_none() && self.text != self.asked {
            self.asked.clone_from(&self.text);
            let (path, stored, text, refuge) =
                (self.path.clone(), self.stored.clone(), self.text.clone(), self.refuge.clone());
            self.writing =
                Some(Task::spawn(ctx, move |_| Ok(write(&path, stored, &text, refuge.as_deref()))));
        }
        message
    }
}

/// However the draft is closed, what was typed last reaches the disk.
impl Drop for Draft {
    fn drop(&mut self) {
        const PATIENCE: Duration = Duration::from_secs(3);
        if let Some(Ok((stored, _))) = Task::finish_within(&mut self.writing, PATIENCE) {
            self.stored = stored;
        }
        if !self.stored.lines().eq(self.text.lines()) {
            write(&self.path, std::mem::take(&mut self.stored), &self.text, self.refuge.as_deref());
        }
    }
}
