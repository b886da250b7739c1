//! Finding any asset or command by a few letters of its name.

use std::cmp::Reverse;

use egui::{Align2, Key, Modifiers, Ui, pos2, vec2};
use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use crate::asset::Settings;
use crate::bytes::{Address, FieldPath, Result, Storage};
use crate::jobs::Progress;
use crate::library::{DEMO, Node};
use crate::ui::command::Command;
use crate::ui::layout::Pane;
use crate::ui::panes::node_icon;
use crate::ui::session::searched_roots;
use crate::ui::task::Stream;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets::{self, Rows};
use crate::ui::workbench::Tool;
use crate::ui::{Action, Cx};

const MOST_LISTED: usize = 100;
const ROW_HEIGHT: f32 = 24.0;

#[derive(Default)]
pub struct QuickOpen {
    query: String,
    search: Option<Stream<(u32, Hit)>>,
    /// Best first.
    hits: Vec<(u32, Hit)>,
    cursor: usize,
    list: Rows,
}

enum Hit {
    Command(Command),
    Tool(Tool),
    Node(Node),
    /// Something that the user has named.
    Named(String, Address),
    /// A chunk of a node: its tag, and the path of its field.
    Chunk(Node, String, String),
}

/// Scores text against what was typed.
struct Scorer {
    pattern: Pattern,
    matcher: Matcher,
    buffer: Vec<char>,
    /// One word is a name; several, or a slash, may name its folders too.
    spans_folders: bool,
}

impl Scorer {
    fn new(query: &str) -> Self {
        let pattern = Pattern::parse(query, CaseMatching::Ignore, Normalization::Smart);
        let spans_folders = query.trim().contains([' ', '/']);
        Self {
            pattern,
            matcher: Matcher::new(Config::DEFAULT.match_paths()),
            buffer: Vec::new(),
            spans_folders,
        }
    }

    fn score(&mut self, text: &str) -> Option<u32> {
        self.pattern.score(Utf32Str::new(text, &mut self.buffer), &mut self.matcher)
    }

    /// A match in the name counts for more than one strewn along the path.
    fn score_node(&mut self, node: &Node) -> Option<u32> {
        let caption = node.caption().unwrap_or_default();
        let by_name = self.score(&format!("{} {caption}", node.title())).map(|score| score * 2);
        by_name.or_else(|| {
            self.spans_folders.then(|| self.score(&format!("{} {caption}", path_from_root(node))))?
        })
    }
}

impl QuickOpen {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        ui.set_width(560.0);
        let steps = [(Key::ArrowDown, 1), (Key::ArrowUp, -1)];
        let step =
            steps.into_iter().find(|(key, _)| ui.input_mut(|input| input.consume_key(Modifiers::NONE, *key)));
        let input = widgets::input(ui, &mut self.query, "Name of an asset or a command", f32::INFINITY)
            .on_hover_text("Type a few letters of a name. Further words can match the folders that it is in");
        let is_submitted = widgets::submitted(ui, &input);
        input.request_focus();
        if input.changed() || self.search.is_none() {
            self.start(ui.ctx(), cx);
        }
        self.take_in_hits(ui.ctx());
        if let Some((_, by)) = step {
            self.cursor = self.cursor.saturating_add_signed(by).min(self.hits.len().saturating_sub(1));
            self.list.reveal(self.cursor as u64);
        }
        let clicked =
            ui.allocate_ui(vec2(ui.available_width(), ROW_HEIGHT * 12.0), |ui| self.hits_ui(ui)).inner;
        if let Some((_, hit)) =
            clicked.or(is_submitted.then_some(self.cursor)).and_then(|index| self.hits.get(index))
        {
            cx.act(match hit {
                Hit::Command(command) => Action::Run(*command),
                Hit::Tool(tool) => Action::OpenTool(*tool),
                Hit::Node(node) => Action::Show(node.clone()),
                Hit::Named(_, address) => Action::Go(address.clone()),
                Hit::Chunk(node, _, path) => Action::Go(node.address().at_field(path)),
            });
            if !matches!(hit, Hit::Command(_) | Hit::Tool(_)) {
                cx.act(Action::Focus(Pane::Files));
            }
            ui.close();
        }
    }

    fn start(&mut self, ctx: &egui::Context, cx: &Cx) {
        let mut scorer = Scorer::new(&self.query);
        let commands = Command::all().map(|command| (command.label(), Hit::Command(command)));
        let tools = Tool::ALL.iter().map(|tool| (tool.title(), Hit::Tool(*tool)));
        self.hits =
            tools.chain(commands).filter_map(|(label, hit)| Some((scorer.score(label)? * 2, hit))).collect();
        // The user's own words count for most.
        let named = cx.names.all.iter().filter_map(|(name, address)| {
            Some((scorer.score(name)? * 3, Hit::Named(name.clone(), address.clone())))
        });
        self.hits.extend(named);
        self.hits.sort_by_key(|(score, _)| Reverse(*score));
        (self.cursor, self.list) = Default::default();
        let roots = if self.query.trim().is_empty() {
            Vec::new()
        } else {
            let is_in_demo = cx.node().is_some_and(|node| node.address().as_str().starts_with(DEMO));
            if is_in_demo { cx.session.roots.clone() } else { searched_roots(cx.session.roots.clone()) }
        };
        let tag = self.query.trim().to_ascii_uppercase();
        let tag = (tag.len() == 4 && tag.bytes().all(|letter| letter.is_ascii_alphanumeric())).then_some(tag);
        self.search = Some(Stream::spawn(ctx, move |progress, emit| {
            let mut assets = Vec::new();
            for root in &roots {
                root.walk(progress, &mut |node: &Node, _| {
                    scorer
                        .score_node(node)
                        .into_iter()
                        .for_each(|score| emit((score, Hit::Node(node.clone()))));
                    assets.extend(tag.is_some().then(|| node.clone()));
                    Ok(())
                })?;
            }
            // Chunks come last, since looking for them reads the assets.
            let Some(tag) = tag else { return Ok(()) };
            let score = scorer.score(&tag).unwrap_or(0) * 2;
            for node in assets.into_iter().filter(|node| !node.is_branch()) {
                progress.check()?;
                if let Ok(Some(path)) = chunk_of(&node, &tag, progress) {
                    emit((score.saturating_sub(1), Hit::Chunk(node, tag.clone(), path)));
                }
            }
            Ok(())
        }));
    }

    fn take_in_hits(&mut self, ctx: &egui::Context) {
        if let Some(search) = &mut self.search
            && search.poll(ctx)
        {
            self.hits.append(&mut search.items);
            self.hits.sort_by_key(|(score, _)| Reverse(*score));
            self.hits.truncate(MOST_LISTED);
        }
    }

    /// Gives the hit that was clicked.
    fn hits_ui(&mut self, ui: &mut Ui) -> Option<usize> {
        let (colours, visible) =
            (theme::colours(ui), self.list.show(ui, "Matches", self.hits.len() as u64, ROW_HEIGHT));
        if self.hits.is_empty() {
            let text = if self.search.as_ref().and_then(Stream::progress).is_some() {
                "Looking…"
            } else {
                "Nothing matches."
            };
            widgets::paint_text(
                &visible.painter,
                visible.response.rect,
                Align2::CENTER_CENTER,
                text,
                theme::BODY,
                colours.weak,
            );
        }
        for index in visible.range.clone() {
            let ((icon, colour), name, detail) = match &self.hits[index as usize].1 {
                Hit::Command(command) => {
                    ((Icon::ChevronRight, colours.weak), command.label().to_owned(), command.keys(ui.ctx()))
                }
                Hit::Tool(tool) => {
                    ((Icon::Wrench, colours.weak), tool.title().to_owned(), tool.purpose().to_owned())
                }
                Hit::Named(name, address) => {
                    let place = address.as_str().rsplit_terminator('/').take(2).collect::<Vec<_>>();
                    (
                        (Icon::Bookmark, colours.warning),
                        name.clone(),
                        place.into_iter().rev().collect::<Vec<_>>().join("/"),
                    )
                }
                Hit::Chunk(node, tag, _) => {
                    (node_icon(ui, node), format!("{tag} in {}", node.title()), path_from_root(node))
                }
                Hit::Node(node) => {
                    let name = format!("{}  {}", node.title(), node.caption().unwrap_or_default());
                    (node_icon(ui, node), name, path_from_root(node))
                }
            };
            let rect = visible
                .begin_row(ui, index, index as usize == self.cursor, || format!("Match {}", name.trim()));
            widgets::paint_icon(&visible.painter, pos2(rect.left() + 13.0, rect.center().y), icon, colour);
            let room = rect.shrink2(vec2(6.0, 0.0)).with_min_x(rect.left() + 27.0);
            let named = widgets::paint_text(
                &visible.painter,
                room,
                Align2::LEFT_CENTER,
                &name,
                theme::BODY,
                colours.text,
            );
            let rest = room.with_min_x(named.right() + 12.0);
            widgets::paint_name(
                &visible.painter,
                rest,
                Align2::RIGHT_CENTER,
                &detail,
                theme::SMALL,
                colours.weak,
            );
        }
        visible.hovered().filter(|_| visible.response.clicked()).map(|index| index as usize)
    }
}

fn path_from_root(node: &Node) -> String {
    let mut names: Vec<&str> = node.lineage().map(Node::name).collect();
    names.reverse();
    names.join("/")
}

/// The path of the first field that holds this tag. Only assets whose bytes spell it are decoded.
fn chunk_of(node: &Node, tag: &str, progress: &Progress) -> Result<Option<String>> {
    const LARGEST_ASSET: u64 = 4 << 20;
    const PLACES_TRIED: usize = 8;
    let Some(layer) = node.bytes().filter(|layer| layer.len() <= LARGEST_ASSET) else { return Ok(None) };
    let bytes = layer.all().read()?;
    let places: Vec<usize> = memchr::memmem::find_iter(&bytes, tag).take(PLACES_TRIED).collect();
    if places.is_empty() {
        return Ok(None);
    }
    let fields = node.decode(&Settings::new(), &progress.inner())?.fields;
    let is_tag = |path: &FieldPath| fields.get(path).is_some_and(|field| field.storage == Storage::Tag);
    let found = places.into_iter().filter_map(|at| fields.holding(&layer.span(at as u64, 4))).find(is_tag);
    Ok(found.map(|path| {
        fields.path_text(if fields.find(tag).is_some_and(|it| path.starts_with(&it)) {
            &path[..1]
        } else {
            &path
        })
    }))
}
