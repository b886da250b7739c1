//! The manual, beside the panes or in place of them.

mod book;
mod markdown;
mod page;
mod pictures;
mod search;
#[cfg(test)]
mod tests;

use egui::{
    Button, CentralPanel, Frame, Key, Label, Margin, Panel, RichText, ScrollArea, Ui, UiBuilder, vec2,
};
use pulldown_cmark::HeadingLevel;

use self::book::{BOOK, FIRST_STEPS, Spot, Target};
use self::markdown::Text;
use self::page::{Face, PageView};
use self::pictures::Pictures;
use self::search::{Hit, Query};
use super::task::Task;
use super::theme::{self, Icon};
use super::{Action, Cx, widgets};
use crate::library::Node;

const LIST_WIDTH: f32 = 300.0;
/// From this width on, the contents stand beside the page.
const WIDE: f32 = 820.0;
/// Longer lines are hard to read.
const WIDEST_PAGE: f32 = 860.0;

#[derive(Default)]
pub struct Manual {
    is_open: bool,
    fills_window: bool,
    /// Whether the contents or the search results take the page's place, where there is no room for both.
    shows_list: bool,
    /// Whether the keys for paging and for going back are meant for it, and not for the panes.
    has_keys: bool,
    current: Visit,
    before: Vec<Visit>,
    after: Vec<Visit>,
    goal: Option<Goal>,
    /// The first text in view.
    top_text: usize,
    /// Finds the page for an asset.
    lookup: Option<Task<Option<Spot>>>,
    typed: String,
    query: Query,
    hits: Vec<Hit>,
    pictures: Pictures,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    page: usize,
    scrolled: f32,
}

/// Where the page is to be scrolled in the next frame.
#[derive(Clone, Copy)]
enum Goal {
    Text(usize),
    Offset(f32),
}

impl Goal {
    fn at(text: usize) -> Self {
        if text == 0 { Self::Offset(0.0) } else { Self::Text(text) }
    }
}

impl Manual {
    /// Opens at the page for a node. If that page is showing already, closes.
    pub fn toggle(&mut self, ctx: &egui::Context, node: Option<Node>) {
        self.lookup = Some(Task::spawn(ctx, move |_| {
            Ok(node.and_then(|node| BOOK.about(&node)).or_else(|| BOOK.find(FIRST_STEPS)))
        }));
    }

    pub fn show_first_steps(&mut self) {
        BOOK.find(FIRST_STEPS).into_iter().for_each(|spot| self.go(spot));
    }

    fn go(&mut self, Spot { page, text }: Spot) {
        let last = std::mem::replace(&mut self.current, Visit { page, scrolled: 0.0 });
        self.before.extend(self.is_open.then_some(last));
        self.after.clear();
        (self.is_open, self.shows_list) = (true, false);
        self.goal = Some(Goal::at(text));
    }

    /// Lets a newly opened asset be seen.
    pub fn make_room(&mut self) {
        self.fills_window = false;
    }

    pub fn has_keys(&self) -> bool {
        self.has_keys
    }

    pub fn step(&mut self, is_back: bool) {
        let (from, to) =
            if is_back { (&mut self.before, &mut self.after) } else { (&mut self.after, &mut self.before) };
        if let Some(visit) = from.pop() {
            to.push(std::mem::replace(&mut self.current, visit));
            (self.goal, self.shows_list) = (Some(Goal::Offset(visit.scrolled)), false);
        }
    }

    fn close(&mut self) {
        *self = Self { fills_window: self.fills_window, ..Self::default() };
    }

    /// Gives whether it has left no room for the panes.
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Cx) -> bool {
        match Task::finish_soon(&mut self.lookup) {
            Some(Ok(Some(spot))) if self.is_open && spot.page == self.current.page => self.close(),
            Some(Ok(Some(spot))) => self.go(spot),
            _ => {}
        }
        let (frame, fills_window) =
            (Frame::new().fill(theme::colours(ui).panel), self.is_open && self.fills_window);
        if fills_window {
            CentralPanel::no_frame().frame(frame).show(ui, |ui| self.inside_ui(ui, cx));
        } else if self.is_open {
            let width = ui.available_width();
            let panel =
                Panel::right("manual").frame(frame).resizable(true).default_size((0.34 * width).max(440.0));
            panel.size_range(300.0..=(0.75 * width).max(300.0)).show(ui, |ui| self.inside_ui(ui, cx));
        }
        fills_window
    }

    fn inside_ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let (is_wide, colours) = (ui.available_width() >= WIDE, theme::colours(ui));
        self.has_keys = self.fills_window || ui.rect_contains_pointer(ui.max_rect());
        let filled_window = self.fills_window;
        let bar = Frame::new().fill(colours.chrome).inner_margin(Margin::symmetric(6, 2));
        Panel::top("manual bar").frame(bar).show_separator_line(false).show(ui, |ui| {
            ui.horizontal(|ui| self.toolbar_ui(ui, is_wide));
        });
        if is_wide {
            let panel =
                Panel::left("manual list").frame(Frame::new()).resizable(false).exact_size(LIST_WIDTH);
            panel.show(ui, |ui| self.list_ui(ui));
        }
        if self.fills_window != filled_window {
            return ui.ctx().request_repaint();
        }
        if self.shows_list && !is_wide { self.list_ui(ui) } else { self.page_ui(ui, cx) }
    }

    fn toolbar_ui(&mut self, ui: &mut Ui, is_wide: bool) {
        if !is_wide {
            let mut shows_contents = self.shows_list && self.query.is_empty();
            if widgets::icon_toggle(ui, Icon::List, "Contents", &mut shows_contents).changed() {
                self.typed.clear();
                self.search();
                self.shows_list = shows_contents;
            }
        }
        for (is_back, icon, label) in [
            (true, Icon::ArrowLeft, "Back in the manual"),
            (false, Icon::ArrowRight, "Forward in the manual"),
        ] {
            let is_possible = !if is_back { &self.before } else { &self.after }.is_empty();
            if ui.add_enabled_ui(is_possible, |ui| widgets::icon_button(ui, icon, label)).inner.clicked() {
                self.step(is_back);
            }
        }
        widgets::right_to_left(ui, |ui| {
            let is_closed = widgets::icon_button(ui, Icon::X, "Close the manual").clicked();
            let (icon, label) = match self.fills_window {
                true => (Icon::Minimize2, "Show the panes too"),
                false => (Icon::Maximize2, "Fill the window"),
            };
            if widgets::icon_button(ui, icon, label).clicked() {
                // Lines wrap anew, so an offset would lead elsewhere.
                (self.fills_window, self.goal) = (!self.fills_window, Some(Goal::at(self.top_text)));
            }
            widgets::left_to_right(ui, |ui| {
                let input = widgets::input(
                    ui,
                    &mut self.typed,
                    "Search the manual",
                    ui.available_width().min(420.0) - 10.0,
                )
                .on_hover_text("Finds the sections that hold all these words. Enter opens the first");
                if input.changed() || input.gained_focus() {
                    self.search();
                }
                if let Some(spot) =
                    self.hits.first().map(|hit| hit.spot).filter(|_| widgets::submitted(ui, &input))
                {
                    self.go(spot);
                }
            });
            if is_closed {
                self.close();
            }
        });
    }

    fn search(&mut self) {
        self.query = Query::new(&self.typed);
        self.hits = self.query.hits();
        self.shows_list = !self.query.is_empty();
    }

    fn list_ui(&mut self, ui: &mut Ui) {
        let area = ScrollArea::vertical().id_salt(("list", &self.query)).auto_shrink(false);
        let shown = area.show(ui, |ui| {
            widgets::padded(
                ui,
                |ui| if self.query.is_empty() { self.contents_ui(ui) } else { self.hits_ui(ui) },
            )
        });
        if let Some(spot) = shown.inner {
            self.go(spot);
            ui.ctx().request_repaint();
        }
    }

    /// Every page, and the sections of the current one.
    fn contents_ui(&self, ui: &mut Ui) -> Option<Spot> {
        let (mut chosen, mut part) = (None, None);
        ui.spacing_mut().item_spacing.y = 1.0;
        for (index, page) in BOOK.pages.iter().enumerate() {
            let Some(title) = page.part else { continue };
            if part.replace(title) != Some(title) {
                ui.add_space(8.0);
                ui.label(RichText::new(title).color(theme::colours(ui).accent));
            }
            let is_current = index == self.current.page;
            let is_listed = |(level, text): &(HeadingLevel, usize)| {
                *text == 0 || is_current && *level == HeadingLevel::H2
            };
            for (_, text) in page.markdown.headings().filter(is_listed) {
                let heading = &page.markdown.texts[text].plain;
                let label = if text == 0 {
                    RichText::new(heading)
                } else {
                    RichText::new(format!("     {heading}")).weak()
                };
                let button =
                    Button::selectable(is_current && text == 0, (label, egui::Atom::grow())).truncate();
                let response = ui.add(button.min_size(vec2(ui.available_width(), 20.0)));
                if response.accessible_name(heading).on_hover_text(heading).clicked() {
                    chosen = Some(Spot { page: index, text });
                }
            }
        }
        chosen
    }

    fn hits_ui(&self, ui: &mut Ui) -> Option<Spot> {
        let mut chosen = None;
        ui.weak(match self.hits.len() {
            0 => "No section holds all these words.".to_owned(),
            count => widgets::count(count as u64, "section"),
        });
        for Hit { spot, title, quote } in &self.hits {
            ui.add_space(6.0);
            if ui.link(title).on_hover_text("Go there").clicked() {
                chosen = Some(*spot);
            }
            let face = Face::new(12.5, theme::colours(ui).weak);
            ui.add(Label::new(page::layout(ui, &Text::of(quote), &face, &self.query)).wrap());
        }
        chosen
    }

    fn page_ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let page = &BOOK.pages[self.current.page];
        let mut view = PageView {
            page,
            pictures: &mut self.pictures,
            query: &self.query,
            goal: None,
            clicked: None,
            top_text: None,
        };
        let mut area = ScrollArea::vertical().id_salt(&page.path).auto_shrink(false).animated(false);
        match self.goal.take() {
            Some(Goal::Offset(offset)) => area = area.vertical_scroll_offset(offset),
            Some(Goal::Text(text)) => view.goal = Some(text),
            None => {}
        }
        let shown = area.show(ui, |ui| {
            let room = ui.available_rect_before_wrap();
            let column = room.shrink2(vec2(((room.width() - WIDEST_PAGE) / 2.0).max(16.0), 0.0));
            ui.scope_builder(UiBuilder::new().max_rect(column), |ui| {
                for (key, pages) in [(Key::PageUp, 0.9), (Key::PageDown, -0.9)] {
                    if self.has_keys && widgets::plain_key(ui, key) {
                        ui.scroll_with_delta(vec2(0.0, pages * ui.clip_rect().height()));
                    }
                }
                ui.add_space(14.0);
                view.ui(ui);
                ui.add_space(40.0);
            });
        });
        self.current.scrolled = shown.state.clamped_offset().y;
        self.top_text = view.top_text.unwrap_or(0);
        match view.clicked.and_then(|link| BOOK.follow(page, link)) {
            Some(Target::Spot(spot)) => self.go(spot),
            Some(Target::Demo(address)) => {
                self.make_room();
                cx.act(Action::Go(address.as_str().into()));
            }
            Some(Target::Web(address)) => cx.copy(ui, &address.clone(), address),
            None => return,
        }
        ui.ctx().request_repaint();
    }
}
