//! What the parser found wrong or surprising, and the tests that passed.

use egui::{Label, ScrollArea, Sense, Ui};

use super::summary::verdict_ui;
use crate::bytes::Problem;
use crate::ui::context::Hover;
use crate::ui::theme::{self, Icon};
use crate::ui::{Action, Cx, widgets};

pub fn problems_ui(ui: &mut Ui, cx: &mut Cx) {
    let Some(view) = &cx.session.view else {
        return widgets::placeholder(ui, Icon::CircleCheck, "Nothing is open.");
    };
    let document = &view.document;
    let verdicts: Vec<_> = document.remarks.facts.iter().filter(|fact| fact.passed.is_some()).collect();
    if document.problems.is_empty() && verdicts.is_empty() {
        return widgets::placeholder(ui, Icon::CircleCheck, "No problems found.");
    }
    let mut problems: Vec<&Problem> = document.problems.iter().collect();
    problems.sort_by_key(|problem| std::cmp::Reverse(problem.severity));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        widgets::padded(ui, |ui| {
            for fact in verdicts {
                verdict_ui(ui, fact, &format!("{}: {}", fact.label, fact.value));
            }
            for problem in problems {
                problem_ui(ui, problem, cx);
            }
        });
    });
}

fn problem_ui(ui: &mut Ui, problem: &Problem, cx: &mut Cx) {
    let (icon, colour) =
        (theme::severity_icon(problem.severity), theme::colours(ui).of_severity(problem.severity));
    let text = problem.to_string();
    let label = Label::new(widgets::marked(ui, icon, colour, &text)).wrap().sense(Sense::click());
    let tooltip =
        if problem.span.is_some() { "Select its bytes" } else { "This is about no bytes in particular" };
    let response = ui.add(label);
    response.widget_info(|| {
        egui::WidgetInfo::labeled(egui::Role::Button, true, format!("{}: {text}", problem.severity))
    });
    let response = response.on_hover_text(tooltip);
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
