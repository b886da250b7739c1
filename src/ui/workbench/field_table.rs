//! One field across every asset of its type.

use std::sync::Arc;

use egui::Ui;

use super::listing::{Listing, optional};
use super::search::{Freshness, Scope, Search, short_address};
use super::{plots, tabs_ui};
use crate::bytes::limits::Limit;
use crate::bytes::{Address, Value};
use crate::library::{Filter, Spot};
use crate::ui::memory::Memory;
use crate::ui::task::{Derived, Task};
use crate::ui::theme::Icon;
use crate::ui::{Action, Cx, widgets};
use crate::workbench::notes::Notes;
use crate::workbench::query::{Query, Row, Sheet, Tally, generalise};

const CELLS: Limit = Limit { code: "limit.window.cells", name: "cells in the field table", max: 1_000_000 };
const MOST_POINTS: usize = 20_000;
const MOST_NEIGHBOURS: usize = 200;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Rows,
    Values,
    Histogram,
    Scatter,
}

#[derive(Default)]
pub struct FieldTable {
    scope: Scope,
    /// Types, globs and conditions, each with spaces or commas between them.
    types: String,
    globs: String,
    conditions: String,
    /// The globs of the fields around the tabulated one, offered as further columns.
    neighbours: Vec<String>,
    finding_neighbours: Option<Task<Vec<String>>>,
    is_due: bool,
    freshness: Freshness,
    search: Option<Search<Row>>,
    sheet: Sheet,
    rows: Listing,
    tab: Tab,
    /// The column that is counted or plotted upwards, and the one that is plotted across.
    axes: [usize; 2],
    /// By how many rows there were, roughly, and by the axes.
    summary: Derived<(usize, [usize; 2]), Summary>,
    values: Listing,
    /// The summary that `values` lists.
    listed: Option<(usize, [usize; 2])>,
}

/// What the tabs show of the chosen columns.
struct Summary {
    tallies: Vec<Tally>,
    bars: Vec<egui_plot::Bar>,
    points: Vec<[f64; 2]>,
    point_rows: Vec<usize>,
}

fn words(text: &str) -> Vec<String> {
    text.split([' ', ',']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn conditions(text: &str) -> Vec<String> {
    text.split(',').map(str::trim).filter(|condition| !condition.is_empty()).map(str::to_owned).collect()
}

fn place_of(row: &Row) -> String {
    let asset = short_address(&row.node);
    match &row.element {
        Some(element) => format!("{asset}#{element}"),
        None => asset,
    }
}

fn address_in(row: &Row, column: &str) -> Address {
    let path = row.cell(column).and_then(|cell| cell.path.as_deref());
    path.map_or_else(|| row.address(), |path| row.node.address().at_field(path))
}

/// The globs of the fields around a field.
fn neighbours_of(spot: &Spot) -> Vec<String> {
    let (path, fields) = (spot.field.as_deref().unwrap_or_default(), &spot.document.fields);
    let parent = &path[..path.len().saturating_sub(1)];
    let siblings = fields.get(parent).map_or_else(|| fields.roots(), |group| group.children());
    let globs = (0..siblings.len().min(MOST_NEIGHBOURS) as u32)
        .map(|it| generalise(&fields.path_text(&[parent, &[it]].concat())));
    let mut neighbours: Vec<String> = globs.chain(["@index", "@size"].map(str::to_owned)).collect();
    neighbours.dedup();
    neighbours
}

impl FieldTable {
    /// `path` is that of the spot's field.
    pub fn tabulate(&mut self, ctx: &egui::Context, spot: &Spot, path: &str) {
        let (types, globs, spot) = (spot.node.type_name().to_owned(), generalise(path), spot.clone());
        *self = Self {
            scope: self.scope.clone(),
            types,
            globs,
            finding_neighbours: Some(Task::spawn(ctx, move |_| Ok(neighbours_of(&spot)))),
            is_due: true,
            axes: [0, 1],
            ..Self::default()
        };
    }

    pub fn keep_queries(&mut self, memory: &mut Memory, is_restoring: bool) {
        self.scope.keep("table.scope", memory, is_restoring);
        memory.keep_query("table.types", &mut self.types, is_restoring);
        memory.keep_query("table.fields", &mut self.globs, is_restoring);
        memory.keep_query("table.where", &mut self.conditions, is_restoring);
    }

    pub fn is_about(&self, type_name: &str) -> bool {
        self.types == type_name
    }

    pub fn add_column(&mut self, path: &str) {
        self.globs = format!("{} {}", self.globs, generalise(path));
        (self.is_due, self.axes[1]) = (true, self.sheet.columns().len());
    }

    fn start(&mut self, ctx: &egui::Context, notes: &Arc<Notes>, cx: &Cx) {
        let (globs, conditions, types) =
            (words(&self.globs), conditions(&self.conditions), conditions(&self.types));
        let (scope, library, notes) = (self.scope.clone(), cx.session.library.clone(), notes.clone());
        (self.sheet, self.summary, self.listed) = Default::default();
        self.rows.refresh();
        self.search = (!globs.is_empty()).then(|| {
            Search::spawn(ctx, move |progress, sink| {
                let (query, filter) =
                    (Query::new(&globs, &conditions)?, Filter::new(Vec::new(), types, &[])?);
                let mut cells = 0;
                let mut keep = |row: Row| {
                    cells += row.cells.len() as u64;
                    CELLS.check(cells).and_then(|()| sink(row))
                };
                Ok(query.run(&scope.nodes(&library)?, &filter, &notes, progress, &mut keep)?.skipped)
            })
        });
    }

    pub fn ui(&mut self, ui: &mut Ui, notes: &Arc<Notes>, cx: &mut Cx) {
        widgets::toolbar(ui, |ui| self.question_ui(ui, cx));
        if std::mem::take(&mut self.is_due) | self.freshness.has_lapsed(cx) {
            self.start(ui.ctx(), notes, cx);
        }
        let Some(search) = &mut self.search else {
            let advice = "Right-click a field to tabulate it across every asset of its type, or type field names above.";
            return widgets::placeholder(ui, Icon::Table, advice);
        };
        search.poll(ui.ctx()).drain(..).for_each(|row| self.sheet.push(row));
        if self.sheet.rows.is_empty() {
            widgets::toolbar(ui, |ui| search.status_ui(ui, "Reading"));
            return search.empty_ui(
                ui,
                Icon::Table,
                "No asset here has such a field, or none passes the condition.",
            );
        }
        // While rows arrive, summing up only as their number doubles keeps the window quick.
        let rows = self.sheet.rows.len();
        let revision = if search.is_running() { rows.ilog2() as usize } else { usize::MAX };
        widgets::toolbar(ui, |ui| self.tabs_ui(ui));
        match self.tab {
            Tab::Rows => self.rows_ui(ui, cx),
            _ => self.summary_ui(ui, revision, cx),
        }
    }

    fn question_ui(&mut self, ui: &mut Ui, cx: &Cx) {
        self.is_due |= self.scope.ui(ui, cx);
        let spare = (ui.available_size_before_wrap().x - 130.0).max(240.0);
        let inputs = [
            (&mut self.types, "Type", 64.0, "Only assets of this type"),
            (
                &mut self.globs,
                "Fields",
                spare * 0.68,
                "header.width, header.*, frames[*].width, **.width, @size",
            ),
            (
                &mut self.conditions,
                "Where",
                spare * 0.32,
                "width>=64, name=tree*, flags&4; commas between several",
            ),
        ];
        for (text, hint, width, help) in inputs {
            let input = widgets::input(ui, text, hint, width).on_hover_text(help);
            self.is_due |= widgets::submitted(ui, &input);
        }
        self.neighbours.extend(Task::finish(&mut self.finding_neighbours).into_iter().flatten().flatten());
        let shown = words(&self.globs);
        let others: Vec<String> =
            self.neighbours.iter().filter(|glob| !shown.contains(glob)).cloned().collect();
        let add = ui
            .add_enabled_ui(!others.is_empty(), |ui| widgets::icon_button(ui, Icon::Plus, "Add a column"))
            .inner;
        egui::Popup::menu(&add).show(|ui| {
            egui::ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
                for glob in others {
                    if ui.button(&glob).accessible_name(format!("Add {glob}")).clicked() {
                        self.add_column(&glob);
                    }
                }
            });
        });
    }

    fn tabs_ui(&mut self, ui: &mut Ui) {
        let tabs = [
            (Tab::Rows, "Rows", "Every asset or element"),
            (Tab::Values, "Values", "How often each value occurs"),
            (Tab::Histogram, "Histogram", "How the numbers are spread"),
            (Tab::Scatter, "Scatter", "One column against another"),
        ];
        tabs_ui(ui, &mut self.tab, &tabs);
        let columns = self.sheet.columns();
        let choices = || columns.iter().map(|column| last_name(column)).enumerate();
        if self.tab != Tab::Rows && columns.len() > 1 {
            ui.separator();
            widgets::choice(ui, "Column", &mut self.axes[0], choices());
            if self.tab == Tab::Scatter {
                ui.weak("against");
                widgets::choice(ui, "Column across", &mut self.axes[1], choices());
            }
        }
        self.search.iter().for_each(|search| search.status_ui(ui, "Reading"));
    }

    fn rows_ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let columns = self.sheet.columns();
        let cells = |row: &Row| {
            [place_of(row).into()].into_iter().chain(columns.iter().map(|it| row.value(it))).collect()
        };
        let is_unique = |name: &str| columns.iter().filter(|other| last_name(other) == name).count() == 1;
        let short = columns
            .iter()
            .map(|column| Some(last_name(column)).filter(|name| is_unique(name)).unwrap_or(column));
        let headings: Vec<&str> = ["address"].into_iter().chain(short).collect();
        if let Some(row) = self.rows.ui(ui, &headings, &self.sheet.rows, cells) {
            cx.act(Action::Go(address_in(row, columns[0])));
        }
    }

    fn summary_ui(&mut self, ui: &mut Ui, revision: usize, cx: &mut Cx) {
        let (columns, rows) = (self.sheet.columns(), &self.sheet.rows);
        let axes = self.axes.map(|axis| axis.min(columns.len() - 1));
        let [upward, across] = axes.map(|axis| columns[axis]);
        let summarise = || {
            let pairs: Vec<[Value; 2]> = rows.iter().map(|it| [it.value(across), it.value(upward)]).collect();
            move |_: &_| Ok(Summary::of(pairs))
        };
        if let Some(Err(error)) = self.summary.get(ui.ctx(), (revision, axes), summarise) {
            return widgets::failure_ui(ui, error);
        }
        let Some((key, summary)) = self.summary.latest().filter(|(key, _)| key.1 == axes) else { return };
        if self.listed.replace(*key) != Some(*key) {
            self.values.refresh();
        }
        let chosen_row = match self.tab {
            Tab::Histogram | Tab::Scatter if summary.bars.is_empty() => {
                let advice = "This column holds no numbers. Give its field a type in a note to plot it.";
                return widgets::placeholder(ui, Icon::ChartColumn, advice);
            }
            Tab::Scatter if columns.len() < 2 => {
                return widgets::placeholder(
                    ui,
                    Icon::ChartScatter,
                    "Add a second column with + to plot one against the other.",
                );
            }
            Tab::Histogram => {
                let chart = plots::bars(ui, summary.bars.clone());
                let plot = plots::named_axes(plots::fixed("histogram"), [upward, "rows"]);
                let plot = plots::fitted(plot, 0, summary.bars.iter().map(|bar| bar.argument));
                let plot = plots::fitted(plot, 1, summary.bars.iter().map(|bar| bar.value));
                widgets::padded(ui, |ui| plot.show(ui, |plot| plot.bar_chart(chart)));
                None
            }
            Tab::Scatter => {
                let name_of = |point: usize| place_of(&rows[summary.point_rows[point]]);
                let point = widgets::padded(ui, |ui| {
                    plots::scatter_ui(ui, [across, upward], &summary.points, name_of)
                });
                point.map(|point| summary.point_rows[point])
            }
            Tab::Rows | Tab::Values => summary.values_ui(ui, &mut self.values, rows, upward),
        };
        if let Some(row) = chosen_row {
            cx.act(Action::Go(address_in(&rows[row], upward)));
        }
    }
}

/// `rings[*].position.x` as `position.x`.
fn last_name(column: &str) -> &str {
    let start = column.rfind("].").map(|at| at + 2).or_else(|| Some(column.find('.')? + 1));
    &column[start.unwrap_or(0)..]
}

impl Summary {
    /// From each row's value across, and its value upward.
    fn of(pairs: Vec<[Value; 2]>) -> Self {
        let number = |value: &Value| value.as_f64().filter(|number| number.is_finite());
        let numbers: Vec<f64> = pairs.iter().filter_map(|[_, upward]| number(upward)).collect();
        let sampled = pairs.iter().enumerate().step_by(pairs.len().div_ceil(MOST_POINTS).max(1));
        let (points, point_rows) = sampled
            .filter_map(|(index, [across, upward])| Some(([number(across)?, number(upward)?], index)))
            .unzip();
        let tallies = Tally::of(pairs.into_iter().map(|[_, upward]| vec![upward]));
        Self { tallies, bars: plots::histogram(&numbers), points, point_rows }
    }

    /// Gives the first row with the value that was chosen.
    fn values_ui(&self, ui: &mut Ui, listing: &mut Listing, rows: &[Row], column: &str) -> Option<usize> {
        let cells = |Tally { values, count, first_row }: &Tally| {
            let row = &rows[*first_row];
            let meaning = optional(row.cell(column).and_then(|cell| cell.meaning.as_deref()));
            [values.clone(), vec![(*count).into(), place_of(row).into(), meaning]].concat()
        };
        Some(listing.ui(ui, &["value", "count", "first in", "meaning"], &self.tallies, cells)?.first_row)
    }
}
