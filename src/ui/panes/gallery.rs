//! Thumbnails of everything in a container.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use egui::{Align2, Key, Modifiers, Rect, StrokeKind, Ui, pos2, vec2};

use super::nodes::{Chosen, node_icon, search};
use crate::asset::{Kind, Settings};
use crate::bytes::Severity;
use crate::library::Node;
use crate::ui::context::Hover;
use crate::ui::names::Names;
use crate::ui::session::View;
use crate::ui::task::Stream;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets::{self, Rows, VisibleRows};
use crate::ui::workbench::Workbench;
use crate::ui::{Action, Cx};

const USUAL_TILE_WIDTH: f32 = 124.0;
const TILE_WIDTHS: RangeInclusive<f32> = 80.0..=260.0;
/// What a tile needs besides its picture.
const CAPTION_HEIGHT: f32 = 33.0;

#[derive(Default)]
pub struct Gallery {
    /// The container, and whether only assets with problems were looked for.
    searched: Option<(Node, bool)>,
    found: Option<Stream<Node>>,
    kinds: BTreeSet<Kind>,
    types: BTreeSet<String>,
    kind: Option<Kind>,
    type_name: Option<String>,
    name: String,
    only_problems: bool,
    /// How many of the found have each title.
    titles: HashMap<String, usize>,
    /// Those that pass the filters, and how many of the found have been tried.
    shown: Vec<Node>,
    sifted: usize,
    chosen: Chosen,
    cursor: Option<usize>,
    list: Rows,
}

impl Gallery {
    pub fn ui(&mut self, ui: &mut Ui, view: &View, workbench: &mut Workbench, cx: &mut Cx) {
        self.update(ui.ctx(), &view.node, cx.names);
        widgets::toolbar(ui, |ui| self.filters_ui(ui, cx));
        if self.shown.is_empty() {
            return self.empty_ui(ui, view);
        }
        let width = tile_width(cx);
        let height = (width * 0.75).round() + CAPTION_HEIGHT;
        let columns = (((ui.available_width() - 16.0) / width) as usize).max(1);
        let visible = self.list.show(ui, "Gallery", self.shown.len().div_ceil(columns) as u64, height);
        let cell_rect = |index: usize| {
            let row = visible.rect((index / columns) as u64).shrink2(vec2(3.0, 0.0));
            let width = row.width() / columns as f32;
            Rect::from_min_size(row.min + vec2((index % columns) as f32 * width, 0.0), vec2(width, height))
                .shrink(3.0)
        };
        let indices = visible.range.start as usize * columns
            ..(visible.range.end as usize * columns).min(self.shown.len());
        let pointer = visible.response.hover_pos();
        let hovered = indices.clone().find(|index| pointer.is_some_and(|it| cell_rect(*index).contains(it)));
        self.follow_input(ui, &visible, hovered, columns, cx);
        if self.chosen.len() > 0 {
            visible.response.context_menu(|ui| self.chosen.menu_ui(ui, workbench, cx));
        }
        for index in indices {
            self.paint_cell(ui, &visible, index, cell_rect(index), hovered == Some(index), cx);
        }
    }

    fn empty_ui(&self, ui: &mut Ui, view: &View) {
        let Some(found) = &self.found else { return };
        let damage = view.document.problems.iter().find(|problem| problem.severity > Severity::Note);
        let is_filtered = self.only_problems || !found.items.is_empty();
        let (icon, text) = match (&found.failure, damage) {
            _ if found.progress().is_some() => (Icon::LayoutGrid, "Looking…".to_owned()),
            (Some(failure), _) => (Icon::TriangleAlert, format!("The search stopped: {failure}")),
            _ if is_filtered => (Icon::LayoutGrid, "No assets here pass the filters.".to_owned()),
            (_, Some(problem)) => (theme::severity_icon(problem.severity), problem.to_string()),
            _ => (Icon::LayoutGrid, "There are no assets in here.".to_owned()),
        };
        widgets::placeholder(ui, icon, &text);
    }

    fn update(&mut self, ctx: &egui::Context, container: &Node, names: &Names) {
        if self.searched.as_ref().is_some_and(|(known, _)| known.id() != container.id()) {
            *self = Self::default();
        }
        let only_problems = self.only_problems;
        if self.searched.replace((container.clone(), only_problems)) != self.searched {
            let top = container.clone();
            self.found = Some(search(ctx, vec![top.clone()], move |node, progress| {
                if *node == top || node.is_folder() || (node.kind() == Kind::Container && !only_problems) {
                    return Ok(None);
                }
                let is_wanted = !only_problems
                    || node.decode(&Settings::new(), &progress.inner())?.worst_problem()
                        > Some(Severity::Note);
                Ok(is_wanted.then(|| node.clone()))
            }));
            self.sift_again();
        }
        let Some(found) = &mut self.found else { return };
        found.poll(ctx);
        let words: Vec<String> = self.name.split_whitespace().map(str::to_lowercase).collect();
        for node in &found.items[self.sifted..] {
            *self.titles.entry(node.title()).or_default() += 1;
            let text =
                || format!("{} {}", node.title(), names.caption_of(node).unwrap_or_default()).to_lowercase();
            let is_named = words.iter().all(|word| text().contains(word));
            self.kinds.insert(node.kind());
            self.types.insert(node.type_name().to_owned());
            let is_of_type = self.type_name.as_ref().is_none_or(|name| name == node.type_name());
            if is_named && is_of_type && self.kind.is_none_or(|kind| kind == node.kind()) {
                self.shown.push(node.clone());
            }
        }
        if std::mem::replace(&mut self.sifted, found.items.len()) != self.sifted && self.cursor.is_none() {
            // What has nothing to show comes last, unless that would move what the user has chosen.
            self.shown.sort_by_key(|node| node.kind() == Kind::Data);
        }
    }

    fn sift_again(&mut self) {
        (self.shown, self.sifted, self.cursor) = (Vec::new(), 0, None);
        (self.chosen, self.list, self.titles) = Default::default();
    }

    fn filters_ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let changed = widgets::input(ui, &mut self.name, "Filter by name", 110.0)
            .on_hover_text("Words of a name or caption")
            .changed()
            | filter_ui(ui, "kind", &mut self.kind, &self.kinds)
            | filter_ui(ui, "type", &mut self.type_name, &self.types)
            | ui.checkbox(&mut self.only_problems, "With problems")
                .on_hover_text("Only assets with a warning or an error")
                .changed();
        if changed {
            self.sift_again();
            ui.ctx().request_repaint();
        }
        let mut width = tile_width(cx);
        ui.spacing_mut().slider_width = 70.0;
        let slider = ui.add(egui::Slider::new(&mut width, TILE_WIDTHS).show_value(false));
        if slider.accessible_name("Tile size").on_hover_text("The size of the tiles").changed() {
            cx.memory.tile_width = Some(width);
        }
        if ui.available_size_before_wrap().x < 150.0 {
            ui.end_row();
        }
        widgets::right_to_left(ui, |ui| {
            let (nodes, which) = if self.chosen.len() > 0 {
                (self.chosen.len(), "chosen")
            } else {
                (self.shown.len(), "shown")
            };
            let button = egui::Button::new(format!("Export {nodes} {which}…"));
            let tooltip = widgets::native_keys(ui, "Choose with Ctrl, Shift and Ctrl+A");
            if widgets::button(ui, nodes > 0, button, &tooltip) {
                cx.act(Action::Export(if self.chosen.len() > 0 {
                    self.chosen.to_vec()
                } else {
                    self.shown.clone()
                }));
            }
            if let Some(progress) = self.found.as_ref().and_then(Stream::progress) {
                widgets::progress_ui(ui, "Looking", progress);
            }
        });
    }

    fn follow_input(
        &mut self,
        ui: &Ui,
        visible: &VisibleRows,
        hovered: Option<usize>,
        columns: usize,
        cx: &mut Cx,
    ) {
        let (response, modifiers) = (&visible.response, ui.input(|input| input.modifiers));
        let page = visible.page() as isize * columns as isize;
        let steps = [
            (Key::ArrowLeft, -1),
            (Key::ArrowRight, 1),
            (Key::ArrowUp, -(columns as isize)),
            (Key::ArrowDown, columns as isize),
            (Key::PageUp, -page),
            (Key::PageDown, page),
            (Key::Home, isize::MIN),
            (Key::End, isize::MAX),
        ];
        let stepped = steps.into_iter().find(|(key, _)| visible.key(*key));
        let stepped = stepped.map(|(_, by)| {
            self.cursor.map_or(0, |it| it.saturating_add_signed(by)).min(self.shown.len() - 1)
        });
        let is_outside_choice =
            |index: &usize| response.secondary_clicked() && !self.chosen.contains(&self.shown[*index]);
        if let Some(index) =
            hovered.filter(|index| response.clicked() || is_outside_choice(index)).or(stepped)
        {
            self.chosen.click(index, modifiers, |index| self.shown.get(index));
            self.cursor = Some(index);
            self.list.reveal((index / columns) as u64);
        }
        if visible.key(Key::A) && modifiers.matches_exact(Modifiers::COMMAND) {
            self.chosen.set(&self.shown);
        }
        let opened =
            hovered.filter(|_| response.double_clicked()).or(self.cursor.filter(|_| visible.key(Key::Enter)));
        if let Some(node) = opened.and_then(|index| self.shown.get(index)) {
            cx.act(Action::Show(node.clone()));
        }
        if let Some(node) = hovered.and_then(|index| self.shown.get(index)) {
            cx.hover = Some(Hover::new(format!("{} · double-click to open", node.address()), None));
        }
    }

    /// Namesakes are told apart by where they lie.
    fn caption_of(&self, node: &Node, cx: &Cx) -> String {
        if self.titles.get(&node.title()).is_some_and(|count| *count > 1) && cx.names.given_to(node).is_none()
        {
            let container = cx.node().map_or("", |it| it.address().as_str());
            let folder = node.parent().and_then(|parent| parent.address().as_str().strip_prefix(container));
            return format!(
                "in {}",
                folder.map(|it| it.trim_start_matches('/')).filter(|it| !it.is_empty()).unwrap_or("here")
            );
        }
        cx.names.caption_of(node).unwrap_or(node.type_name()).to_owned()
    }

    fn paint_cell(
        &self,
        ui: &Ui,
        visible: &VisibleRows,
        index: usize,
        rect: Rect,
        is_hovered: bool,
        cx: &mut Cx,
    ) {
        let (node, colours, painter) = (&self.shown[index], theme::colours(ui), &visible.painter);
        let is_chosen = self.chosen.contains(node);
        let outline = if is_chosen {
            colours.accent
        } else if is_hovered {
            colours.weak
        } else {
            colours.line.gamma_multiply(0.5)
        };
        painter.rect(
            rect,
            5.0,
            if is_chosen { colours.selected } else { colours.well },
            (1.0, outline),
            StrokeKind::Inside,
        );
        let (picture, captions) = rect.shrink(5.0).split_top_bottom_at_y(rect.bottom() - 35.0);
        let (icon, colour) = node_icon(ui, node);
        if !cx.thumbnails.paint(painter, node.address(), picture) {
            let font = egui::FontId::proportional(28.0);
            painter.text(
                picture.center(),
                Align2::CENTER_CENTER,
                icon.unicode(),
                font,
                colour.gamma_multiply(0.55),
            );
        }
        let (upper, lower) = captions.translate(vec2(0.0, 2.0)).split_top_bottom_at_fraction(0.55);
        // The line below has the type, so a long name can do without its extension.
        let title = node.title();
        let stem =
            title.rsplit_once('.').filter(|_| widgets::text_width(ui, &title, theme::BODY) > upper.width());
        widgets::paint_name(
            painter,
            upper,
            Align2::CENTER_CENTER,
            stem.map_or(&title, |(stem, _)| stem),
            theme::BODY,
            colours.text,
        );
        let caption = self.caption_of(node, cx);
        widgets::paint_name(painter, lower, Align2::CENTER_CENTER, &caption, theme::SMALL, colours.weak);
        if cx.session.is_edited(node) {
            painter.circle_filled(rect.left_top() + vec2(10.0, 10.0), 4.0, colours.edited());
        }
        let worst = cx.thumbnails.get(node.address()).and_then(|thumbnail| thumbnail.worst_problem);
        if let Some(severity) = worst.filter(|severity| *severity > Severity::Note) {
            let corner = pos2(rect.right() - 12.0, rect.top() + 12.0);
            painter.circle_filled(corner, 9.0, colours.panel);
            widgets::paint_icon(
                painter,
                corner,
                theme::severity_icon(severity),
                colours.of_severity(severity),
            );
        }
        let place = caption.strip_prefix("in ").map(|folder| format!(" in {folder}")).unwrap_or_default();
        visible
            .name_item(ui, index as u64, rect, is_chosen, || format!("Thumbnail of {}{place}", node.title()));
    }
}

/// Gives whether the choice changed.
fn filter_ui<T: Clone + PartialEq + ToString>(
    ui: &mut Ui,
    what: &str,
    chosen: &mut Option<T>,
    choices: &BTreeSet<T>,
) -> bool {
    let each = choices.iter().map(|choice| (Some(choice.clone()), choice.to_string()));
    let choices = [(None, format!("All {what}s"))].into_iter().chain(each);
    widgets::choice(ui, &format!("Show only one {what}"), chosen, choices)
}

fn tile_width(cx: &Cx) -> f32 {
    cx.memory.tile_width.filter(|width| TILE_WIDTHS.contains(width)).unwrap_or(USUAL_TILE_WIDTH)
}
