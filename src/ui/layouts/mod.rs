//! The layout editor. What is typed is checked, saved and applied at once, all in the background.

mod draft;
mod pane;
mod text;
mod watcher;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::draft::Draft;
pub use self::pane::name_for;
use self::text::TextPane;
use self::watcher::{Change, Watcher};
use super::context::{Action, Cx};
use super::dialogs::Answer;
use super::editing::Request;
use super::task::Task;
use super::workbench::Tool;
use crate::bytes::{Address, Definition, Error, FieldPath, FieldTree, Result, Severity};
use crate::formats::layouts::{Layout, Layouts, Standing};
use crate::library::writing::write_file;
use crate::workbench::starter::identifier;

/// The text of a new layout that will have this id, and where its reading will be found.
pub type Start = Box<dyn FnOnce(&str) -> Result<(String, Option<Address>)> + Send>;

pub struct LayoutEditor {
    /// Where new layouts go, and are always on.
    folder: Option<PathBuf>,
    draft: Option<Draft>,
    opening: Option<Task<(Draft, Option<Address>)>>,
    /// Where to go once the draft is on.
    destination: Option<Address>,
    text: TextPane,
    watcher: Option<Watcher>,
    watched: Option<Arc<Layouts>>,
    /// The serial of the selection that the text has followed.
    followed: u64,
    seeking: Option<Task<Option<FieldPath>>>,
    /// The answers of the dialogs for a layout to open, and for where to share one.
    to_open: Answer,
    to_share: Answer,
    /// Work that ends in a sentence for the user.
    errand: Option<Task<String>>,
}

fn change(cx: &mut Cx, change: impl FnOnce(&mut Layouts) + Send + 'static) {
    cx.act(Action::Edit(Request::Layouts(Box::new(change))));
}

impl LayoutEditor {
    pub fn new(data_folder: Option<&Path>) -> Self {
        let (draft, opening, destination, text, watcher, watched) = Default::default();
        let (followed, seeking, to_open, to_share, errand) = Default::default();
        let folder = data_folder.map(Layouts::folder_in);
        Self {
            folder,
            draft,
            opening,
            destination,
            text,
            watcher,
            watched,
            followed,
            seeking,
            to_open,
            to_share,
            errand,
        }
    }

    fn refuge(&self) -> Option<PathBuf> {
        self.folder.as_ref().map(|folder| folder.join("unsaved"))
    }

    pub fn open(&mut self, ctx: &egui::Context, path: PathBuf, layouts: &Layouts) {
        if self.draft.as_ref().is_none_or(|draft| draft.path != path) {
            let (loader, refuge) = (layouts.loader.clone(), self.refuge());
            self.opening = Some(Task::spawn(ctx, move |_| Ok((Draft::open(&path, &loader, refuge)?, None))));
        }
    }

    /// Writes a new layout into the data folder, under a name that is free, and opens it.
    pub fn start(&mut self, ctx: &egui::Context, name: &str, start: Start, cx: &mut Cx) {
        let (folder, name) = (self.folder.clone(), identifier(name));
        let (loader, refuge) = (cx.session.library.layouts().loader.clone(), self.refuge());
        self.opening = Some(Task::spawn(ctx, move |_| {
            let folder = folder.ok_or_else(|| Error::usage("there is no data folder to keep a layout in"))?;
            let names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}_{number}")));
            let mut paths = names.map(|name| (folder.join(format!("{name}.ksy")), name));
            let (path, name) = paths.find(|(path, _)| path.symlink_metadata().is_err()).unwrap_or_default();
            let (text, destination) = start(&name)?;
            write_file(&path, text, false)?;
            Ok((Draft::open(&path, &loader, refuge)?, destination))
        }));
        cx.act(Action::OpenTool(Tool::Layouts));
    }

    /// Brings up the line that a field comes from.
    pub fn show(&mut self, ctx: &egui::Context, definition: &Definition, layouts: &Layouts) {
        self.open(ctx, PathBuf::from(&*definition.file), layouts);
        (self.text.lit_line, self.text.goal) = (Some(definition.line), Some((definition.line, None)));
    }

    /// Runs every frame, whether or not the pane is shown.
    pub fn update(&mut self, ctx: &egui::Context, cx: &mut Cx) {
        let layouts = cx.session.library.layouts();
        self.watch(ctx, layouts, cx);
        if let Some(path) = self.to_open.take() {
            self.open(ctx, path, layouts);
        }
        match Task::finish(&mut self.opening) {
            Some(Ok((draft, destination))) => {
                // A file that others only import stays as it is.
                if !layouts.iter().any(|(_, layout)| layout.files.contains(&draft.path)) {
                    self.put(&draft.checked, cx);
                }
                (self.draft, self.destination) = (Some(draft), destination);
            }
            Some(Err(error)) => cx.act(Action::Notify(Severity::Warning, error.to_string())),
            None => {}
        }
        match Task::finish(&mut self.errand) {
            Some(Ok(news)) => cx.act(Action::Notify(Severity::Note, news)),
            Some(Err(error)) => cx.act(Action::Notify(Severity::Error, error.to_string())),
            None => {}
        }
        if let Some(Ok(Some(path))) = Task::finish(&mut self.seeking) {
            cx.act(Action::SelectField(path));
        }
        let Some(draft) = &mut self.draft else { return };
        draft.save(ctx).into_iter().for_each(|(severity, text)| cx.act(Action::Notify(severity, text)));
        let is_on = layouts.at(&draft.path).is_some();
        self.destination.take_if(|_| is_on).into_iter().for_each(|address| cx.act(Action::Go(address)));
        // While the text is broken, the last good state stays.
        if let Some(layout) = draft.check(ctx, &layouts.loader).filter(|layout| is_on && layout.is_usable()) {
            self.put(&layout, cx);
        }
    }

    fn put(&self, layout: &Arc<Layout>, cx: &mut Cx) {
        let is_installed = layout.path.parent() == self.folder.as_deref();
        let (standing, layout) =
            (if is_installed { Standing::Installed } else { Standing::Given }, layout.clone());
        change(cx, move |layouts| layouts.put(standing, &layout));
    }

    fn watch(&mut self, ctx: &egui::Context, layouts: &Arc<Layouts>, cx: &mut Cx) {
        let watcher = self.watcher.get_or_insert_with(|| Watcher::new(ctx, self.folder.clone()));
        if !self.watched.replace(layouts.clone()).is_some_and(|known| Arc::ptr_eq(&known, layouts)) {
            watcher.follow(layouts);
        }
        let Some(Change { path, text, layouts: reloaded }) = watcher.poll() else { return };
        ctx.request_repaint();
        let own = self.draft.as_ref().map(|draft| draft.path.clone());
        match (&mut self.draft, text) {
            (Some(draft), Some(text)) if draft.path == path => draft.follow_file(text),
            (Some(draft), _) if draft.path != path && draft.checked.files.contains(&path) => draft.recheck(),
            (_, None) if own.as_ref() != Some(&path) => {
                return change(cx, move |layouts| layouts.retain(|_, it| it.path != path));
            }
            _ => {}
        }
        for layout in reloaded.iter().filter(|layout| own.as_ref() != Some(&layout.path)) {
            let fault = layout.faults.iter().find(|fault| fault.is_error());
            if fault.is_none() || layouts.at(&layout.path).is_none() {
                self.put(layout, cx);
            }
            // The pane shows the faults of the file that is being typed in.
            let fault = fault.filter(|_| own.as_ref() != Some(&path));
            fault.into_iter().for_each(|fault| cx.act(Action::Notify(Severity::Warning, fault.to_string())));
        }
    }

    /// Selects the first field that comes from a line of the draft.
    fn seek(&mut self, ctx: &egui::Context, line: u32, cx: &Cx) {
        let (Some(draft), Some((_, document))) = (&self.draft, cx.session.inspected()) else { return };
        let (file, document) = (draft.path.clone(), document.clone());
        self.seeking = Some(Task::spawn(ctx, move |_| Ok(field_from(&document.fields, &file, line))));
    }
}

/// Shallow fields and early elements come first, and a long search is given up.
fn field_from(fields: &FieldTree, file: &Path, line: u32) -> Option<FieldPath> {
    const ELEMENTS: usize = 64;
    const MOST_GROUPS: usize = 5000;
    let mut pending = VecDeque::from([(FieldPath::new(), None)]);
    for _ in 0..MOST_GROUPS {
        let (outer, group): (FieldPath, Option<crate::bytes::Field>) = pending.pop_front()?;
        let children = group.as_ref().map_or_else(|| fields.roots(), |group| group.children());
        let most =
            if group.is_some_and(|group| group.element_count().is_some()) { ELEMENTS } else { usize::MAX };
        for (index, field) in (0..).zip(children.iter().take(most)) {
            let path: FieldPath = outer.iter().copied().chain([index]).collect();
            if field.definition.as_ref().is_some_and(|it| it.line == line && Path::new(&*it.file) == file) {
                return Some(path);
            }
            if field.has_children() && pending.len() < MOST_GROUPS {
                pending.push_back((path, Some(field)));
            }
        }
    }
    None
}
