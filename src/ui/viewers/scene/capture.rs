//! Taking the view out of the window: as a file, on the clipboard, or as a command that draws it.

use std::path::{Path, PathBuf};

use egui::Ui;
use glam::UVec2;

use super::screen::Screen;
use crate::asset::Picture;
use crate::bytes::{Result, Severity};
use crate::export::{self, Sources};
use crate::library::Node;
use crate::render::{Renderer, Stage, View};
use crate::ui::task::Task;
use crate::ui::theme::Icon;
use crate::ui::{Action, Cx, session, widgets};

#[derive(Default)]
pub struct Capture {
    saving: Option<Task<Option<PathBuf>>>,
    copying: Option<Task<Picture>>,
}

impl Capture {
    pub fn menu_ui(&mut self, ui: &mut Ui, screen: &Screen, view: &View, cx: &mut Cx) {
        let Some(opened) = &cx.session.view else { return };
        let size = screen.size().as_uvec2();
        let photographer = || {
            let (gpu, stage, view) = (screen.gpu.clone(), screen.stage.clone(), view.clone());
            move || Renderer::new(gpu, stage)?.photograph(&view, size)
        };
        if ui.button(widgets::with_icon(Icon::ImageDown, "Save as PNG…")).clicked() {
            let (photograph, node) = (photographer(), opened.node.clone());
            self.saving = Some(Task::spawn(ui.ctx(), move |_| {
                let path =
                    rfd::FileDialog::new().add_filter("PNG", &["png"]).set_file_name("view.png").save_file();
                path.map(|path| save(&photograph()?, &path, &node).map(|()| path)).transpose()
            }));
        }
        if ui.button(widgets::with_icon(Icon::Copy, "Copy the picture")).clicked() {
            let photograph = photographer();
            self.copying = Some(Task::spawn(ui.ctx(), |_| photograph()));
        }
        if ui.button(widgets::with_icon(Icon::Terminal, "Copy as a render command")).clicked() {
            cx.copy(ui, "the command", command(opened, &screen.stage, view, size));
        }
    }

    /// Tells the user when a picture has been saved or copied.
    pub fn report(&mut self, ctx: &egui::Context, cx: &mut Cx) {
        let saved = Task::finish(&mut self.saving).and_then(Result::transpose);
        let saved = saved.map(|result| result.map(|path| format!("Saved {}", path.display())));
        let copied = Task::finish(&mut self.copying).map(|picture| {
            ctx.copy_image(widgets::color_image(&picture?));
            Ok("Copied the picture".to_owned())
        });
        cx.actions.extend(saved.into_iter().chain(copied).map(|result| match result {
            Ok(note) => Action::Notify(Severity::Note, note),
            Err(error) => Action::Notify(Severity::Error, error.to_string()),
        }));
    }
}

fn save(picture: &Picture, path: &Path, node: &Node) -> Result<()> {
    let mut sources = Sources::default();
    node.lineage().filter_map(Node::bytes).for_each(|bytes| sources.add(bytes));
    sources.protect(path)?;
    // The dialog has already asked about replacing a file.
    export::write_file(path, export::png(picture)?, true)
}

fn command(opened: &session::View, stage: &Stage, view: &View, size: UVec2) -> String {
    let start = ["assetscope", "render", opened.node.address().as_str(), "-o", "view.png"].map(str::to_owned);
    let settings = opened.settings.iter().map(|(key, value)| format!("--set={key}={value}"));
    let words = start
        .into_iter()
        .chain([format!("--size={}x{}", size.x, size.y)])
        .chain(settings)
        .chain(view.flags(stage));
    words.map(quoted).collect::<Vec<_>>().join(" ")
}

/// Names come from archives, and must stay text in a shell.
fn quoted(word: String) -> String {
    let is_plain = word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_=.,:/+".contains(letter));
    if is_plain { word } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_cannot_leave_its_quotes() {
        let words = ["--eye=1,-2.5,3", "DB:>A B", "it's $(x)"].map(|word| super::quoted(word.to_owned()));
        assert_eq!(words, ["--eye=1,-2.5,3", "'DB:>A B'", r"'it'\''s $(x)'"]);
    }
}
