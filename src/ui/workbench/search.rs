//! What the tools that go through many assets share: where to look, and results as they arrive.

use std::sync::Arc;

use egui::{RichText, Ui};
use parking_lot::Mutex;

use crate::bytes::{Address, Error, ErrorKind, Result};
use crate::jobs::Progress;
use crate::library::{Library, Node};
use crate::ui::memory::Memory;
use crate::ui::session::searched_roots;
use crate::ui::task::Stream;
use crate::ui::theme::{self, Icon};
use crate::ui::{Cx, widgets};
use crate::workbench::{Sink, Skipped};

/// The window keeps no more; the command line has no such limit.
const MOST_RESULTS: usize = 200_000;

/// An address rather than a node, so that it holds when the file is read anew.
#[derive(Clone, Default, PartialEq)]
pub enum Scope {
    #[default]
    Everything,
    Below(Address),
}

/// The outermost archive that holds `node`, or the node itself.
pub fn file_of(node: &Node) -> &Node {
    node.lineage().filter(|outer| outer.bytes().is_some()).last().unwrap_or(node)
}

/// The file's name and the end of the address: `island.z64/UVMD/12`, `COVE.DGC/…/HUT.TMESH`.
pub fn short_address(node: &Node) -> String {
    let file = file_of(node);
    let inner: Vec<&str> = node.lineage().take_while(|outer| *outer != file).map(Node::name).collect();
    match inner[..] {
        [] => file.name().to_owned(),
        [name] => format!("{}/{name}", file.name()),
        [name, folder] => format!("{}/{folder}/{name}", file.name()),
        _ => format!("{}/…/{}", file.name(), node.title()),
    }
}

impl Scope {
    pub fn of(node: &Node) -> Self {
        Self::Below(node.address().clone())
    }

    /// As [`Memory::keep_query`] does for text.
    pub fn keep(&mut self, name: &str, memory: &mut Memory, is_restoring: bool) {
        let mut address = if let Self::Below(address) = self { address.to_string() } else { String::new() };
        memory.keep_query(name, &mut address, is_restoring);
        *self = if address.is_empty() { Self::Everything } else { Self::Below(address.as_str().into()) };
    }

    pub fn nodes(&self, library: &Library) -> Result<Vec<Node>> {
        match self {
            Self::Everything => Ok(searched_roots(library.roots())),
            Self::Below(address) => Ok(vec![library.node(address.as_str())?]),
        }
    }

    /// Offers the viewed node and those around it. Gives whether the choice changed.
    pub fn ui(&mut self, ui: &mut Ui, cx: &Cx) -> bool {
        let mut scopes = vec![Self::Everything];
        let nearby: Vec<&Node> = cx.node().into_iter().flat_map(Node::lineage).collect();
        for scope in
            cx.session.roots.iter().chain(nearby.into_iter().rev()).map(Self::of).chain([self.clone()])
        {
            if !scopes.contains(&scope) {
                scopes.push(scope);
            }
        }
        widgets::choice(
            ui,
            "Where to look",
            self,
            scopes.into_iter().map(|scope| (scope.clone(), scope.label())),
        )
    }

    fn label(&self) -> String {
        let Self::Below(address) = self else { return "All your files".to_owned() };
        if address.as_str() == crate::library::DEMO {
            return "Demo".to_owned();
        }
        let mut names = address.as_str().rsplit(std::path::is_separator);
        match (names.next().unwrap_or_default(), names.next()) {
            (number, Some(folder)) if number.parse::<u64>().is_ok() => format!("{folder}/{number}"),
            (name, _) => name.to_owned(),
        }
    }
}

/// Tells a tool when its results are out of date.
#[derive(Default)]
pub struct Freshness(Option<u64>);

impl Freshness {
    /// True the first time, and once for each time that what is open has changed.
    pub fn has_lapsed(&mut self, cx: &Cx) -> bool {
        self.0.replace(cx.session.revision) != self.0
    }
}

pub struct Search<T> {
    stream: Stream<T>,
    skipped: Arc<Mutex<Vec<Skipped>>>,
}

impl<T: Send + 'static> Search<T> {
    pub fn spawn(
        ctx: &egui::Context,
        work: impl FnOnce(&Progress, Sink<T>) -> Result<Vec<Skipped>> + Send + 'static,
    ) -> Self {
        let skipped = Arc::new(Mutex::new(Vec::new()));
        let shared = skipped.clone();
        let stream = Stream::spawn(ctx, move |progress, emit| {
            let mut count = 0;
            let mut sink = |item| {
                count += 1;
                if count > MOST_RESULTS {
                    return Err(Error::limit(
                        "limit.window.results",
                        "There are more. Narrow the search, or use the command line.",
                    ));
                }
                emit(item);
                Ok(())
            };
            let skipped = work(progress, &mut sink)?;
            *shared.lock() = skipped;
            Ok(())
        });
        Self { stream, skipped }
    }

    /// Everything that has arrived and was not taken out. Call it every frame.
    pub fn poll(&mut self, ctx: &egui::Context) -> &mut Vec<T> {
        self.stream.poll(ctx);
        &mut self.stream.items
    }

    pub fn items(&self) -> &[T] {
        &self.stream.items
    }

    pub fn is_running(&self) -> bool {
        self.stream.progress().is_some()
    }

    /// Progress while it runs, and afterwards whatever the results lack.
    pub fn status_ui(&self, ui: &mut Ui, doing: &str) {
        const REASONS_SHOWN: usize = 12;
        let warning = theme::colours(ui).warning;
        if let Some(progress) = self.stream.progress() {
            widgets::progress_ui(ui, doing, progress);
        } else if let Some(failure) =
            self.failure().filter(|_| !self.items().is_empty() || self.is_cut_short())
        {
            ui.label(RichText::new(failure).color(warning));
        }
        let skipped = self.skipped.lock();
        if !skipped.is_empty() {
            let reasons: Vec<String> = skipped.iter().take(REASONS_SHOWN).map(Skipped::to_string).collect();
            let text = format!("{} not read in full", widgets::count(skipped.len() as u64, "asset"));
            ui.label(widgets::marked(ui, Icon::TriangleAlert, warning, &text))
                .on_hover_text(reasons.join("\n"));
        }
    }

    /// In place of results, when there are none.
    pub fn empty_ui(&self, ui: &mut Ui, icon: Icon, nothing: &str) {
        match self.failure() {
            Some(failure) => widgets::placeholder(ui, Icon::TriangleAlert, &failure),
            None => widgets::placeholder(ui, icon, if self.is_running() { "Looking…" } else { nothing }),
        }
    }

    fn is_cut_short(&self) -> bool {
        self.stream
            .failure
            .as_ref()
            .is_some_and(|it| matches!(it.kind(), ErrorKind::Cancelled | ErrorKind::Limit))
    }

    fn failure(&self) -> Option<String> {
        let failure = self.stream.failure.as_ref()?;
        Some(if failure.kind() == ErrorKind::Cancelled {
            "Stopped early.".to_owned()
        } else {
            failure.to_string()
        })
    }
}
