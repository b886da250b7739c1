//! Taking the view out of the window: as a file, on the clipboard, or as a command that draws it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::Ui;
use glam::UVec2;

use super::screen::Screen;
use crate::asset::Picture;
use crate::bytes::{Error, Result, Severity};
use crate::export::{self, Sources};
use crate::library::Node;
use crate::library::writing::write_file;
use crate::render::{Gpu, PreparedScene, Renderer, View};
use crate::ui::dialogs::{Answer, Wanted};
use crate::ui::task::Task;
use crate::ui::theme::Icon;
use crate::ui::viewers::tools::PictureCopier;
use crate::ui::{Action, Cx, session, widgets};

type Save = Box<dyn FnOnce(&Path) -> Result<()> + Send>;

#[derive(Default)]
pub struct Capture {
    /// Where to save, and what.
    destination: Answer,
    save: Option<Save>,
    saving: Option<Task<PathBuf>>,
    copier: PictureCopier,
}

impl Capture {
    pub fn menu_ui(&mut self, ui: &mut Ui, screen: &Screen, view: &View, cx: &mut Cx) {
        let Some(opened) = cx.view.or(cx.session.view.as_ref()) else { return };
        let size = screen.size().as_uvec2();
        let photographer = || {
            let (prepared, view) = (screen.prepared.clone(), view.clone());
            // Only the window's own thread may submit work to the window's device.
            move || Renderer::new(Gpu::headless()?, prepared)?.photograph(&view, size)
        };
        if ui.button(widgets::with_icon(Icon::ImageDown, "Save as PNG…")).clicked() {
            let (photograph, node) = (photographer(), opened.node.clone());
            self.save = Some(Box::new(move |path| save(&photograph()?, path, &node)));
            self.destination = Answer::ask("Save the view", Wanted::NewFile("view.png".into()), cx);
        }
        if ui.button(widgets::with_icon(Icon::Copy, "Copy the picture")).clicked() {
            let photograph = photographer();
            self.copier.start(ui.ctx(), || photograph().map(Arc::new));
        }
        if ui.button(widgets::with_icon(Icon::Terminal, "Copy as a render command")).clicked() {
            match command(opened, &screen.prepared, view, size) {
                Ok(command) => cx.copy(ui, "the command", command),
                Err(error) => cx.act(Action::Notify(Severity::Warning, error.to_string())),
            }
        }
    }

    /// Tells the user when a picture has been saved or copied.
    pub fn report(&mut self, ctx: &egui::Context, cx: &mut Cx) {
        self.copier.report(ctx, cx);
        if let Some(path) = self.destination.take()
            && let Some(save) = self.save.take()
        {
            self.saving = Some(Task::spawn(ctx, move |_| save(&path).map(|()| path)));
        }
        let saved = Task::finish(&mut self.saving);
        cx.actions.extend(saved.map(|result| match result {
            Ok(path) => Action::Notify(Severity::Note, format!("Saved {}", path.display())),
            Err(error) => Action::Notify(Severity::Error, error.to_string()),
        }));
    }
}

fn save(picture: &Picture, path: &Path, node: &Node) -> Result<()> {
    Sources::of(node).protect(path)?;
    // The dialog has already asked about replacing a file.
    write_file(path, export::png(picture)?, true)
}

fn command(opened: &session::View, prepared: &PreparedScene, view: &View, size: UVec2) -> Result<String> {
    let start = ["assetscope", "render", opened.node.address().as_str(), "-o", "view.png"].map(str::to_owned);
    let settings = opened.settings.iter().map(|(key, value)| format!("--set={key}={value}"));
    let words = start
        .into_iter()
        .chain([format!("--size={}x{}", size.x, size.y)])
        .chain(settings)
        .chain(view.flags(prepared));
    // Names come from archives, and must stay text in a shell.
    let quoted = |word: String| if cfg!(windows) { windows_quoted(word) } else { Ok(posix_quoted(word)) };
    Ok(words.map(quoted).collect::<Result<Vec<_>>>()?.join(" "))
}

fn has_only(word: &str, signs: &str) -> bool {
    word.chars().all(|letter| letter.is_ascii_alphanumeric() || signs.contains(letter))
}

fn posix_quoted(word: String) -> String {
    if has_only(&word, "-_=.,:/+") { word } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// For cmd and PowerShell alike. They share double quotes, but no way to escape what is special inside them.
fn windows_quoted(word: String) -> Result<String> {
    let special = word.chars().find(|letter| letter.is_control() || "\"“”„%$`".contains(*letter));
    match special.or(word.ends_with('\\').then_some('\\')) {
        Some(letter) => Err(Error::usage(format!(
            "The command was not copied: the {letter:?} in {word:?} cannot be quoted safely for Windows."
        ))),
        None if has_only(&word, "-_=") => Ok(word),
        None => Ok(format!("\"{word}\"")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_quotes() {
        let words = ["--eye=1,-2.5,3", "DB:>A B", "it's $(x)"].map(|word| posix_quoted(word.to_owned()));
        assert_eq!(words, ["--eye=1,-2.5,3", "'DB:>A B'", r"'it'\''s $(x)'"]);
    }

    #[test]
    fn on_windows_a_name_is_quoted_for_both_shells_or_refused() {
        let words = ["--fov=50", "--eye=1,-2.5,3", r"C:\it's [!].z64/A&B>C"];
        let quoted = words.map(|word| windows_quoted(word.to_owned()).unwrap());
        assert_eq!(quoted, ["--fov=50", r#""--eye=1,-2.5,3""#, r#""C:\it's [!].z64/A&B>C""#]);
        for word in ["a\"b", "a”b", "%PATH%", "$(x)", "a`b", "a\nb", "a\\"] {
            assert!(windows_quoted(word.to_owned()).is_err(), "{word}");
        }
    }
}
