//! What the parser found wrong or surprising, the tests that passed, and the state of what a container holds.

use std::cmp::Reverse;

use egui::{Button, Label, ScrollArea, Sense, Ui};

use super::summary::verdict_ui;
use crate::asset::Settings;
use crate::bytes::{Address, ErrorKind, Problem, Result, Severity};
use crate::jobs::Progress;
use crate::library::check::check;
use crate::library::{Filter, Node};
use crate::ui::context::Hover;
use crate::ui::task::Task;
use crate::ui::theme::{self, Icon};
use crate::ui::{Action, Cx, widgets};

/// The command line lists any number.
const LISTED_BELOW: usize = 200;

/// Warnings and errors, the worst first, each with the address of its node.
type Findings = Vec<(Address, Problem)>;

#[derive(Default)]
pub struct Problems {
    checks: Vec<Check>,
}

/// A check of everything below a node. It holds for the containers inside that node too.
struct Check {
    top: Address,
    running: Option<Task<Findings>>,
    findings: Option<Result<Findings>>,
}

fn findings_below(node: Node, progress: &Progress) -> Result<Findings> {
    let outcome = check(&[node], &Filter::default(), &Settings::new(), progress)?;
    let mut findings = Findings::new();
    for checked in outcome.kept {
        let problems = checked.problems.into_iter().filter(|problem| problem.severity > Severity::Note);
        findings.extend(problems.map(|problem| (checked.node.address().clone(), problem)));
    }
    findings.sort_by_key(|(_, problem)| Reverse(problem.severity));
    Ok(findings)
}

impl Problems {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let Some(view) = &cx.session.view else {
            return widgets::placeholder(ui, Icon::CircleCheck, "Nothing is open.");
        };
        let document = &view.document;
        let verdicts: Vec<_> = document.remarks.facts.iter().filter(|fact| fact.passed.is_some()).collect();
        if document.problems.is_empty() && verdicts.is_empty() && !view.node.is_branch() {
            return widgets::placeholder(ui, Icon::CircleCheck, "No problems found.");
        }
        let mut problems: Vec<&Problem> = document.problems.iter().collect();
        problems.sort_by_key(|problem| Reverse(problem.severity));
        if view.node.is_branch() {
            widgets::toolbar(ui, |ui| self.state_ui(ui, &view.node));
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            widgets::padded(ui, |ui| {
                for fact in verdicts {
                    verdict_ui(ui, fact, &format!("{}: {}", fact.label, fact.value));
                }
                for problem in problems {
                    problem_ui(ui, problem, cx);
                }
                self.below_ui(ui, &view.node, cx);
            });
        });
    }

    fn check_of(&self, node: &Node) -> Option<&Check> {
        self.checks.iter().rfind(|check| node.address().starts_with(&check.top))
    }

    /// What a finished check found inside `node`.
    pub fn found_in<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a (Address, Problem)> {
        let findings = self.check_of(node).and_then(|check| check.findings.as_ref()?.as_ref().ok());
        let is_inside = |address: &Address| address != node.address() && address.starts_with(node.address());
        findings.into_iter().flatten().filter(move |(address, _)| is_inside(address))
    }

    /// Says how what `node` holds has fared, or offers to find out.
    pub fn state_ui(&mut self, ui: &mut Ui, node: &Node) {
        for check in &mut self.checks {
            check.findings = Task::finish(&mut check.running).or(check.findings.take());
        }
        self.checks
            .retain(|check| !matches!(&check.findings, Some(Err(it)) if it.kind() == ErrorKind::Cancelled));
        let colours = theme::colours(ui);
        let state_ui = |ui: &mut Ui, icon, colour, text: &str| {
            let response = ui.label(widgets::marked(ui, icon, colour, text));
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, text));
        };
        match self.check_of(node) {
            Some(Check { running: Some(task), .. }) => {
                _ = widgets::progress_ui(ui, "Checking", task.progress());
            }
            Some(Check { findings: Some(Err(error)), .. }) => {
                state_ui(ui, Icon::CircleX, colours.error, &error.to_string());
            }
            Some(_) => {
                let count =
                    |severity| self.found_in(node).filter(|(_, it)| it.severity == severity).count() as u64;
                let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
                let counts = format!(
                    "Inside: {}, {}.",
                    widgets::count(errors, "error"),
                    widgets::count(warnings, "warning")
                );
                match self.found_in(node).next().map(|(_, worst)| worst.severity) {
                    Some(worst) => {
                        state_ui(ui, theme::severity_icon(worst), colours.of_severity(worst), &counts);
                    }
                    None => state_ui(ui, Icon::CircleCheck, colours.good, "No problems found inside."),
                }
            }
            None => {
                if widgets::button(
                    ui,
                    true,
                    Button::new("Check inside"),
                    "Decode everything that it holds, and list the problems",
                ) {
                    let top = node.clone();
                    let running = Some(Task::spawn(ui.ctx(), move |progress| findings_below(top, progress)));
                    self.checks.push(Check { top: node.address().clone(), running, findings: None });
                }
                match node.has_known_errors() {
                    true => {
                        state_ui(
                            ui,
                            Icon::CircleX,
                            colours.error,
                            "Errors were found, and not everything is checked yet.",
                        );
                    }
                    false => state_ui(ui, Icon::Info, colours.weak, "Its contents are not checked yet."),
                }
            }
        }
    }

    fn below_ui(&self, ui: &mut Ui, node: &Node, cx: &mut Cx) {
        for (address, problem) in self.found_in(node).take(LISTED_BELOW) {
            let path = address.as_str()[node.address().as_str().len()..].trim_start_matches('/');
            let response =
                line_ui(ui, problem.severity, &format!("{path}: {problem}")).on_hover_text("Go there");
            if response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
                cx.act(Action::Go(address.clone()));
            }
        }
        match self.found_in(node).skip(LISTED_BELOW).count() {
            0 => {}
            more => _ = ui.weak(format!("And {more} more, which `assetscope check` lists.")),
        }
    }
}

fn line_ui(ui: &mut Ui, severity: Severity, text: &str) -> egui::Response {
    let marked =
        widgets::marked(ui, theme::severity_icon(severity), theme::colours(ui).of_severity(severity), text);
    let response = ui.add(Label::new(marked).wrap().sense(Sense::click()));
    response
        .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("{severity}: {text}")));
    response
}

fn problem_ui(ui: &mut Ui, problem: &Problem, cx: &mut Cx) {
    let tooltip = if problem.span.is_some() {
        "Select its bytes"
    } else {
        "This problem has no particular bytes to select"
    };
    let response = line_ui(ui, problem.severity, &problem.to_string()).on_hover_text(tooltip);
    let Some(span) = &problem.span else { return };
    if response.hovered() {
        cx.hover = Some(Hover { text: problem.place.clone(), bytes: Some(span.clone().into()) });
    }
    if response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
        // What is missing at the end of a file has no bytes, so show where it stops.
        let start = span.start.min(span.layer.len().saturating_sub(1));
        cx.act(Action::SelectBytes(span.layer.span(start, span.len.max(1)).into()));
    }
}
