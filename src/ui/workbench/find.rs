//! Searching whole archives for a value.

use egui::{DragValue, Ui};

use super::listing::{Listing, optional};
use super::search::{Freshness, Scope, Search, file_of, short_address};
use super::subject::Subject;
use super::tabs_ui;
use crate::bytes::{Result, Severity, Value};
use crate::library::{Filter, Node};
use crate::ui::memory::Memory;
use crate::ui::task::Task;
use crate::ui::theme::Icon;
use crate::ui::{Action, Cx, widgets};
use crate::workbench::find;
use crate::workbench::find::{DEFAULT_TOLERANCE, Hit, Needle};

/// Of a longer selection, only the start is looked for.
const LONGEST_BYTES: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Form {
    #[default]
    Hex,
    Text,
    Integer,
    Float,
}

#[derive(Clone)]
struct Question {
    form: Form,
    text: String,
    matches_case: bool,
    size: Option<usize>,
    tolerance: f64,
}

impl Default for Question {
    fn default() -> Self {
        Self {
            form: Form::Hex,
            text: String::new(),
            matches_case: false,
            size: None,
            tolerance: DEFAULT_TOLERANCE,
        }
    }
}

impl Question {
    fn of(value: &Value) -> Option<Self> {
        let (form, text) = match value {
            Value::Int(_) | Value::Hex(_) => (Form::Integer, value.to_string()),
            Value::Float(number) if number.is_finite() => (Form::Float, value.to_string()),
            Value::Text(text) if !text.is_empty() => (Form::Text, text.chars().take(LONGEST_BYTES).collect()),
            Value::Bytes(bytes) if !bytes.is_empty() => {
                let digits: Vec<String> =
                    bytes.iter().take(LONGEST_BYTES).map(|byte| format!("{byte:02X}")).collect();
                (Form::Hex, digits.join(" "))
            }
            _ => return None,
        };
        Some(Self { form, text, ..Self::default() })
    }

    /// What text that cannot be bytes was meant as. Bytes that only lack a digit stay bytes.
    fn likely_form(&self) -> Form {
        let text = self.text.trim();
        let is_spaced_hex =
            text.contains([' ', '?']) && text.chars().all(|it| it.is_ascii_hexdigit() || " ?".contains(it));
        match self.form {
            Form::Hex if Needle::hex(text).is_ok() || is_spaced_hex => Form::Hex,
            Form::Hex if Needle::int(text, None).is_ok() => Form::Integer,
            Form::Hex if Needle::float(text, 0.0, None).is_ok() => Form::Float,
            Form::Hex => Form::Text,
            chosen => chosen,
        }
    }

    fn needle(&self) -> Result<Needle> {
        match self.form {
            Form::Hex => Needle::hex(&self.text),
            Form::Text => Needle::text(&self.text, !self.matches_case),
            Form::Integer => Needle::int(&self.text, self.size),
            Form::Float => Needle::float(&self.text, self.tolerance, self.size),
        }
    }
}

#[derive(Default)]
pub struct Find {
    scope: Scope,
    question: Question,
    is_due: bool,
    freshness: Freshness,
    wants_focus: bool,
    /// Selected bytes to look for, and their node.
    reading: Option<Task<(Value, Node)>>,
    search: Option<Search<Hit>>,
    hits: Listing,
}

impl Find {
    pub fn focus(&mut self) {
        self.wants_focus = true;
    }

    pub fn keep_queries(&mut self, memory: &mut Memory, is_restoring: bool) {
        self.scope.keep("find.scope", memory, is_restoring);
        let mut name = format!("{:?}", self.question.form);
        memory.keep_query("find.form", &mut name, is_restoring);
        memory.keep_query("find.value", &mut self.question.text, is_restoring);
        let mut forms = [Form::Text, Form::Integer, Form::Float].into_iter();
        self.question.form = forms.find(|form| format!("{form:?}") == name).unwrap_or_default();
    }

    pub fn look_in(&mut self, node: &Node) {
        (self.scope, self.search, self.wants_focus) = (Scope::of(node), None, true);
    }

    pub fn can_seek(value: &Value) -> bool {
        Question::of(value).is_some()
    }

    /// Looks for `value` in the file that holds `node`.
    pub fn seek(&mut self, value: &Value, node: &Node) {
        if let Some(question) = Question::of(value) {
            (self.question, self.scope, self.is_due) = (question, Scope::of(file_of(node)), true);
        }
    }

    pub fn seek_bytes(&mut self, ctx: &egui::Context, subject: &Subject) {
        let Subject { node, span, .. } = subject.clone();
        let start = span.sub(0, span.len.min(LONGEST_BYTES as u64));
        self.reading = Some(Task::spawn(ctx, move |_| Ok((Value::Bytes(start.read()?), node))));
    }

    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        match Task::finish(&mut self.reading) {
            Some(Ok((bytes, node))) => self.seek(&bytes, &node),
            Some(Err(error)) => cx.act(Action::Notify(Severity::Warning, error.to_string())),
            None => {}
        }
        widgets::toolbar(ui, |ui| {
            self.question_ui(ui, cx);
            self.search.iter().for_each(|search| search.status_ui(ui, "Searching"));
        });
        self.is_due |= self.freshness.has_lapsed(cx) && self.search.is_some();
        if std::mem::take(&mut self.is_due) && !self.question.text.is_empty() {
            let meant = self.question.likely_form();
            if std::mem::replace(&mut self.question.form, meant) != meant {
                cx.act(Action::Notify(
                    Severity::Note,
                    format!("That is not hexadecimal bytes, so it is searched for as {meant:?}."),
                ));
            }
            let (question, scope, library) =
                (self.question.clone(), self.scope.clone(), cx.session.library.clone());
            self.hits = Listing::default();
            self.search = Some(Search::spawn(ui.ctx(), move |progress, sink| {
                find::find(&scope.nodes(&library)?, &Filter::default(), &question.needle()?, progress, sink)
            }));
        }
        let Some(search) = &mut self.search else {
            let advice = "Type a value and press Enter. Compressed members are searched too, and numbers in both byte orders.";
            return widgets::placeholder(ui, Icon::Search, advice);
        };
        if search.poll(ui.ctx()).is_empty() {
            let may_be_other = self.question.form == Form::Hex && !self.question.text.contains([' ', '?']);
            let advice =
                if may_be_other { " This was read as hexadecimal bytes; try Text or Integer." } else { "" };
            return search.empty_ui(ui, Icon::SearchX, &format!("Nothing was found.{advice}"));
        }
        let cells = |Hit { node, span, field, spelling, value }: &Hit| {
            vec![
                short_address(node).into(),
                optional(field.as_deref()),
                Value::Hex(span.start),
                spelling.as_str().into(),
                value.clone(),
            ]
        };
        if let Some(hit) =
            self.hits.ui(ui, &["asset", "field", "offset", "as", "value"], search.items(), cells)
        {
            cx.act(Action::Go(hit.address()));
        }
    }

    fn question_ui(&mut self, ui: &mut Ui, cx: &Cx) {
        let question = &mut self.question;
        self.is_due |= self.scope.ui(ui, cx);
        let forms = [
            (Form::Hex, "Bytes", "Pairs of hex digits, with ? for any digit"),
            (Form::Text, "Text", "As Latin-1, UTF-8 or UTF-16"),
            (Form::Integer, "Integer", "A whole number, in both byte orders"),
            (Form::Float, "Float", "A floating-point number, in both byte orders"),
        ];
        if tabs_ui(ui, &mut question.form, &forms) {
            (question.size, self.wants_focus) = (None, true);
        }
        let example = match question.form {
            Form::Hex => "4D 49 ?? 3?",
            Form::Text => "some words",
            Form::Integer => "300, -5 or 0x12C",
            Form::Float => "12.5",
        };
        let input = egui::TextEdit::singleline(&mut question.text).id_salt("needle").hint_text(example);
        let input = ui
            .add(input.desired_width(150.0))
            .accessible_name("Value to find")
            .on_hover_text("Enter searches for it");
        if std::mem::take(&mut self.wants_focus) {
            widgets::focus_and_select_all(&input, &question.text);
        }
        self.is_due |=
            widgets::submitted(ui, &input) | widgets::icon_button(ui, Icon::Search, "Search").clicked();
        match question.form {
            Form::Hex => {}
            Form::Text => {
                self.is_due |= widgets::icon_toggle(
                    ui,
                    Icon::CaseSensitive,
                    "Match letter case",
                    &mut question.matches_case,
                )
                .changed();
            }
            Form::Integer => {
                let sizes = [
                    (None, "2 or 4 bytes"),
                    (Some(1), "1 byte"),
                    (Some(2), "2 bytes"),
                    (Some(4), "4 bytes"),
                    (Some(8), "8 bytes"),
                ];
                self.is_due |= widgets::choice(ui, "Size", &mut question.size, sizes);
            }
            Form::Float => {
                self.is_due |=
                    widgets::choice(ui, "Size", &mut question.size, [(None, "f32"), (Some(8), "f64")]);
                let tolerance =
                    DragValue::new(&mut question.tolerance).prefix("± ").speed(0.001).range(0.0..=f64::MAX);
                let tolerance = ui.add(tolerance).accessible_name("Tolerance").on_hover_text("Tolerance");
                self.is_due |= tolerance.lost_focus() || tolerance.drag_stopped();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_be_bytes_is_taken_for_a_number_or_text() {
        let form = |text: &str| Question { text: text.to_owned(), ..Question::default() }.likely_form();
        assert_eq!(["4D49", "4D 4", "3? 0"].map(form), [Form::Hex; 3]);
        assert_eq!(["300", "-5", "0x12C"].map(form), [Form::Integer; 3]);
        assert_eq!(["12.5", "hang glider", "nan"].map(form), [Form::Float, Form::Text, Form::Text]);
    }
}
