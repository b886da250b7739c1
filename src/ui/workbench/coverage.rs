//! The coverage map, its entropy strip and the largest gaps.

use egui::{Color32, Mesh, Rect, Sense, Stroke, StrokeKind, Ui, pos2, vec2};

use super::listing::{Listing, optional};
use super::search::{Scope, Search, file_of, short_address};
use crate::bytes::{Address, Severity, Value};
use crate::library::Node;
use crate::ui::context::Hover;
use crate::ui::task::Task;
use crate::ui::theme::{self, Colours, Icon};
use crate::ui::{Action, Cx, widgets};
use crate::workbench::map::{Cell, Gap, Map, Patch, Piece};
use crate::workbench::runs::{Class, Direction};
use crate::workbench::{map, runs};

const CELL_WIDTH: f32 = 2.0;
const CLASS_HEIGHT: f32 = 15.0;
const ENTROPY_HEIGHT: f32 = 9.0;
const BAND_HEIGHT: f32 = CLASS_HEIGHT + ENTROPY_HEIGHT + 6.0;
/// How much of the pane the map takes.
const MAP_SHARE: f32 = 0.36;

#[derive(Default)]
pub struct CoverageMap {
    scope: Option<Scope>,
    shown: Option<Shown>,
    step: Option<Task<Option<Address>>>,
}

struct Shown {
    /// What was mapped, and the session's revision at the time.
    key: (Scope, u64),
    search: Search<Piece>,
    map: Map,
    cells: Vec<Cell>,
    gaps: Listing,
}

fn colour_of(class: Class, colours: &Colours) -> Color32 {
    match class {
        Class::Decoded => colours.good.lerp_to_gamma(colours.panel, 0.3),
        Class::Unknown => colours.unknown(),
        Class::Padding => colours.weak.lerp_to_gamma(colours.panel, 0.45),
        Class::Unread => colours.nth(3),
    }
}

/// Paints one column of a class. Gaps have a pattern as well as a colour: unknown bytes are hatched, as in
/// the hex pane, and those never read are ruled.
fn fill_class(mesh: &mut Mesh, rect: Rect, column: usize, class: Class, colours: &Colours) {
    const PERIOD: usize = 6;
    mesh.add_colored_rect(rect, colour_of(class, colours));
    let first = match class {
        Class::Unknown => PERIOD - 2 - column * 2 % PERIOD,
        Class::Unread => PERIOD / 2,
        Class::Decoded | Class::Padding => return,
    };
    for top in (first..rect.height() as usize).step_by(PERIOD) {
        let notch = Rect::from_min_size(rect.min + vec2(0.0, top as f32), vec2(rect.width(), 2.0));
        mesh.add_colored_rect(notch.intersect(rect), colours.panel.gamma_multiply(0.5));
    }
}

impl CoverageMap {
    pub fn show(&mut self, node: &Node) {
        self.scope = Some(Scope::of(node));
    }

    /// Goes to the next or previous gap in the file of the inspected node.
    pub fn step(&mut self, ctx: &egui::Context, direction: Direction, cx: &Cx) {
        let Some((node, _)) = cx.session.inspected() else { return };
        let (node, from) = (node.clone(), cx.selection().and_then(|it| it.trail.start().spans().next()));
        self.step = Some(Task::spawn(ctx, move |progress| {
            let found = runs::adjacent_gap(file_of(&node), &node, from.as_ref(), direction, progress)?;
            Ok(found.map(|(node, span)| node.address_of(&span.into())))
        }));
    }

    pub fn update(&mut self, cx: &mut Cx) {
        match Task::finish(&mut self.step) {
            Some(Ok(Some(address))) => cx.act(Action::Go(address)),
            Some(Ok(None)) => {
                cx.act(Action::Notify(Severity::Note, "No more unknown ranges that way".to_owned()));
            }
            Some(Err(error)) => cx.act(Action::Notify(Severity::Warning, error.to_string())),
            None => {}
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let Some(mut scope) = self.scope.clone().or_else(|| Some(Scope::of(file_of(cx.node()?)))) else {
            return widgets::placeholder(ui, Icon::Map, "Open a file to see how much of it is understood.");
        };
        let key = (scope.clone(), cx.session.revision);
        let mut shown =
            self.shown.take().filter(|it| it.key == key).unwrap_or_else(|| Shown::start(ui.ctx(), key, cx));
        let pieces = std::mem::take(shown.search.poll(ui.ctx()));
        if !pieces.is_empty() {
            shown.map.extend(pieces);
            shown.cells.clear();
            shown.gaps.refresh();
        }
        widgets::toolbar(ui, |ui| {
            if scope.ui(ui, cx) {
                self.scope = Some(scope);
            }
            let steps = [
                (Icon::ChevronLeft, "Previous unknown range (Shift+U)", Direction::Previous),
                (Icon::ChevronRight, "Next unknown range (U)", Direction::Next),
            ];
            for (icon, label, direction) in steps {
                if widgets::icon_button(ui, icon, label).clicked() {
                    self.step(ui.ctx(), direction, cx);
                }
            }
            ui.weak(format!("{}, with compressed data unpacked", widgets::size(shown.map.total.total())));
            shown.search.status_ui(ui, "Mapping");
        });
        shown.ui(ui, cx);
        self.shown = Some(shown);
    }
}

impl Shown {
    fn start(ctx: &egui::Context, key: (Scope, u64), cx: &Cx) -> Self {
        let (scope, library) = (key.0.clone(), cx.session.library.clone());
        let search =
            Search::spawn(ctx, move |progress, sink| map::survey(&scope.nodes(&library)?, progress, sink));
        Self { key, search, map: Map::default(), cells: Vec::new(), gaps: Listing::default() }
    }

    fn ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let total = self.map.total;
        if total.total() == 0 {
            return self.search.empty_ui(
                ui,
                Icon::Map,
                "This has no bytes of its own. Choose the archive around it.",
            );
        }
        widgets::toolbar(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 12.0;
            for class in Class::ALL {
                let bytes = total.in_class(class);
                let share = |bytes: u64| 100.0 * bytes as f64 / total.total() as f64;
                let own = match total.by_layouts {
                    own @ 1.. if class == Class::Decoded => format!(" ({:.1}% by your layouts)", share(own)),
                    _ => String::new(),
                };
                let text = format!("{:.1}% {}{own}", share(bytes), class.label());
                legend_ui(ui, Some(class), &text).on_hover_text(widgets::count(bytes, "byte"));
            }
            legend_ui(ui, None, "entropy").on_hover_text(
                "The lower strip, from 0 to 8 bits a byte. Compressed data and noise fill it.",
            );
        });
        self.map_ui(ui, cx);
        if self.map.gaps.is_empty() {
            return self.search.empty_ui(ui, Icon::CircleCheck, "Every byte is accounted for.");
        }
        let cells = |Gap { node, span, class, field }: &Gap| {
            vec![
                span.len.into(),
                class.label().into(),
                short_address(node).into(),
                Value::Hex(span.start),
                optional(field.as_deref()),
            ]
        };
        if let Some(gap) =
            self.gaps.ui(ui, &["gap size", "state", "asset", "offset", "field"], &self.map.gaps, cells)
        {
            cx.act(Action::Go(gap.node.address_of(&gap.span.clone().into())));
        }
    }

    /// The map runs in bands like lines of text, each with its entropy below it.
    fn map_ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let colours = theme::colours(ui);
        let bands = ((ui.available_height() * MAP_SHARE / BAND_HEIGHT) as usize).max(1);
        let size = vec2(ui.available_width(), bands as f32 * BAND_HEIGHT + 4.0);
        let (whole, response) = ui.allocate_exact_size(size, Sense::click());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Coverage map"));
        let area = whole.shrink2(vec2(8.0, 2.0));
        let columns = ((area.width() / CELL_WIDTH) as usize).max(1);
        if self.cells.len() != bands * columns {
            self.cells = self.map.cells(bands * columns);
        }
        let corner = |index: usize| {
            area.min.round()
                + vec2((index % columns) as f32 * CELL_WIDTH, (index / columns) as f32 * BAND_HEIGHT)
        };
        let inspected = cx.session.inspected().map(|(node, _)| node);
        let is_inspected = |cell: &Cell| self.map.patch(cell.patch).map(|patch| &patch.node) == inspected;
        let marks_inspected = inspected.is_some_and(|node| Scope::of(node) != self.key.0);
        let mut mesh = Mesh::default();
        for (index, cell) in self.cells.iter().enumerate() {
            let part = |top: f32, height: f32| {
                Rect::from_min_size(corner(index) + vec2(0.0, top), vec2(CELL_WIDTH, height))
            };
            let mut top = 0.0;
            for class in Class::ALL {
                let height =
                    CLASS_HEIGHT * cell.coverage.in_class(class) as f32 / cell.coverage.total() as f32;
                fill_class(&mut mesh, part(top, height), index, class, colours);
                top += height;
            }
            let mut fill = |top, height, colour| mesh.add_colored_rect(part(top, height), colour);
            let level = ENTROPY_HEIGHT * cell.entropy / 8.0;
            fill(CLASS_HEIGHT + 1.0, ENTROPY_HEIGHT, colours.well);
            fill(CLASS_HEIGHT + 1.0 + ENTROPY_HEIGHT - level, level, colours.accent.gamma_multiply(0.6));
            if marks_inspected && is_inspected(cell) {
                fill(-3.0, 3.0, colours.highlight);
            }
        }
        ui.painter().add(mesh);

        let Some(pointer) = response.hover_pos().map(|it| area.clamp(it) - area.min) else { return };
        let index = (pointer.y / BAND_HEIGHT) as usize * columns
            + ((pointer.x / CELL_WIDTH) as usize).min(columns - 1);
        let Some((cell, patch)) = self.cells.get(index).and_then(|it| Some((it, self.map.patch(it.patch)?)))
        else {
            return;
        };
        let outline = Rect::from_min_max(
            corner(index),
            pos2(corner(index).x + CELL_WIDTH, corner(index).y + BAND_HEIGHT - 5.0),
        );
        ui.painter().rect_stroke(outline, 0.0, Stroke::new(1.0, colours.strong), StrokeKind::Outside);
        cx.hover = Some(Hover { text: describe(cell, patch), bytes: None });
        if response.on_hover_text_at_pointer(describe(cell, patch)).clicked() {
            let gap = patch.first_gap.clone().map(|it| patch.span.layer.span(it.start, it.end - it.start));
            cx.act(Action::Go(patch.node.address_of(&gap.unwrap_or_else(|| patch.span.sub(0, 1)).into())));
        }
    }
}

/// With no class, it stands for the entropy.
fn legend_ui(ui: &mut Ui, class: Option<Class>, text: &str) -> egui::Response {
    const COLUMNS: usize = 6;
    let (mut job, mut mesh, colours) =
        (egui::text::LayoutJob::default(), Mesh::default(), theme::colours(ui));
    job.append(text, COLUMNS as f32 * CELL_WIDTH + 4.0, egui::TextFormat::simple(theme::BODY, colours.text));
    let label = ui.add(egui::Label::new(job).extend());
    for column in 0..COLUMNS {
        let corner = label.rect.left_center().round() + vec2(column as f32 * CELL_WIDTH, -6.0);
        let rect = Rect::from_min_size(corner, vec2(CELL_WIDTH, 12.0));
        match class {
            Some(class) => fill_class(&mut mesh, rect, column, class, colours),
            None => {
                mesh.add_colored_rect(rect.with_min_y(rect.center().y), colours.accent.gamma_multiply(0.6));
            }
        }
    }
    ui.painter().add(mesh);
    label
}

fn describe(cell: &Cell, patch: &Patch) -> String {
    let classes = Class::ALL.into_iter().filter(|class| cell.coverage.in_class(*class) > 0);
    let classes: Vec<&str> = classes.map(Class::label).collect();
    format!(
        "{} at {} · {} · entropy {:.1}",
        short_address(&patch.node),
        patch.span,
        classes.join(", "),
        cell.entropy
    )
}
