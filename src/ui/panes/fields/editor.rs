//! Changing a field's value: by typing, from a list, with a colour picker, or by dragging.

use egui::ecolor::{Hsva, HsvaGamma};
use egui::{Area, Frame, Id, Key, Order, Rect, Response, ScrollArea, TextEdit, Ui};

use crate::asset::Settings;
use crate::bytes::{Address, Field};
use crate::edit::{Edit, Input, InputKind};
use crate::ui::editing::{Gesture, Request};
use crate::ui::theme::{self, Icon};
use crate::ui::{Action, Cx, focus, widgets};

/// The field that is being changed. It goes by address, since its row is made anew with every value.
pub struct Target {
    field: Address,
    options: Settings,
    gesture: Gesture,
}

impl Target {
    pub fn new(field: Address, options: Settings) -> Self {
        Self { field, options, gesture: Gesture::default() }
    }

    pub fn set(&self, text: &str, cx: &mut Cx) {
        let edit = Edit::value(self.field.clone(), text).with_options(self.options.clone());
        cx.act(Action::Edit(Request::within(&self.gesture, edit)));
    }
}

/// A box over the field's value. Whatever it holds is shown at once, and Escape takes that back.
pub struct Editor {
    target: Target,
    input: Input,
    /// Keeps its hue while the colour is grey.
    colour: HsvaGamma,
    cell: Rect,
    /// Whether the text is to be selected once the box has the keyboard.
    opening: Option<bool>,
    is_submitted: bool,
}

impl Editor {
    /// What has been `typed` already takes the place of the value.
    pub fn open(target: Target, mut input: Input, cell: Rect, typed: Option<String>, cx: &mut Cx) -> Self {
        let opening = Some(typed.is_none());
        if let Some(typed) = typed {
            target.set(&typed, cx);
            input.text = typed;
        }
        let rgba = if let InputKind::Colour { rgba, .. } = input.kind { rgba } else { [0; 4] };
        Self {
            target,
            input,
            colour: Hsva::from_srgba_unmultiplied(rgba).into(),
            cell,
            opening,
            is_submitted: false,
        }
    }

    /// Gives whether it stays open.
    pub fn ui(&mut self, ctx: &egui::Context, cx: &mut Cx) -> bool {
        focus::claim_letters(ctx);
        let (refusal, is_settled) = (self.target.gesture.refusal(), !cx.session.editing.is_busy());
        if self.is_submitted && is_settled && refusal.is_none() {
            return false;
        }
        self.is_submitted &= !is_settled;
        let (before, is_new) = (self.input.text.clone(), self.opening.is_some());
        let area = Area::new(Id::unique("field editor")).order(Order::Foreground).fade_in(false);
        let shown = area.fixed_pos(self.cell.min - egui::vec2(8.0, 6.0)).show(ctx, |ui| {
            Frame::popup(ui.style()).inner_margin(5).show(ui, |ui| {
                ui.set_width(self.width());
                self.text_ui(ui);
                self.choices_ui(ui);
                match &refusal {
                    Some(error) => ui.label(widgets::marked(
                        ui,
                        Icon::CircleX,
                        theme::colours(ui).error,
                        error.to_string().trim_start_matches(&format!("{}: ", self.target.field)),
                    )),
                    None => ui.label(egui::RichText::new(self.advice()).small().weak()),
                };
            });
        });
        if self.input.text != before {
            self.target.set(&self.input.text, cx);
        }
        let is_left = !is_new && shown.response.clicked_elsewhere();
        let is_escaped = ctx.input_mut(|input| input.consume_key(egui::Modifiers::NONE, Key::Escape));
        if is_escaped || (is_left && refusal.is_some()) {
            cx.act(Action::Edit(Request::Cancel(self.target.gesture.clone())));
        }
        if self.is_submitted && is_settled {
            ctx.request_repaint();
        }
        !(is_left || is_escaped)
    }

    fn width(&self) -> f32 {
        match self.input.kind {
            InputKind::Text | InputKind::Bytes | InputKind::Numbers => 360.0,
            _ => 220.0,
        }
    }

    fn advice(&self) -> String {
        let form = match &self.input.kind {
            InputKind::Integer(range) => format!("{} to {}. ", range.start(), range.end()),
            InputKind::Names(_) => "A name or a number. ".to_owned(),
            InputKind::Text => "Shift+Enter starts a line. ".to_owned(),
            InputKind::Bytes => "In hex. ".to_owned(),
            _ => String::new(),
        };
        format!("{form}Enter keeps it, and Escape cancels.")
    }

    fn text_ui(&mut self, ui: &mut Ui) {
        let is_entered =
            ui.input_mut(|it| !it.modifiers.shift && it.consume_key(egui::Modifiers::NONE, Key::Enter));
        self.is_submitted |= is_entered && self.opening.is_none();
        let edit = match self.input.kind {
            InputKind::Text => TextEdit::multiline(&mut self.input.text)
                .desired_rows(1)
                .return_key(egui::KeyboardShortcut::new(egui::Modifiers::SHIFT, Key::Enter)),
            _ => TextEdit::singleline(&mut self.input.text),
        };
        let edit = edit.id(Id::unique("field editor text")).desired_width(f32::INFINITY);
        let response = ui.add(edit).accessible_name("New value").on_hover_text("It is shown as you type");
        match self.opening.take_if(|_| !ui.is_sizing_pass()) {
            Some(true) => widgets::focus_and_select_all(&response, &self.input.text),
            Some(false) => {
                response.request_focus();
                // With no stored state, the cursor is at the end.
                egui::text_edit::TextEditState::default().store(ui.ctx(), response.id);
            }
            None => {}
        }
    }

    fn choices_ui(&mut self, ui: &mut Ui) {
        match &self.input.kind {
            InputKind::Names(names) => {
                ScrollArea::vertical().max_height(200.0).min_scrolled_height(200.0).show(ui, |ui| {
                    ui.set_width(ui.available_width());
                    for (number, name) in names.iter() {
                        let choice = ui.selectable_label(self.input.text == *name, name.as_str());
                        if choice.on_hover_text(number.to_string()).clicked() {
                            let is_unique = names.iter().filter(|(_, other)| other == name).count() == 1;
                            self.input.text = if is_unique { name.to_string() } else { number.to_string() };
                            self.is_submitted = true;
                        }
                    }
                });
            }
            &InputKind::Colour { has_alpha, .. } => {
                let digits = |colour: HsvaGamma| {
                    hex::encode_upper(
                        &Hsva::from(colour).to_srgba_unmultiplied()[..3 + usize::from(has_alpha)],
                    )
                };
                let typed = hex::decode(self.input.text.trim().trim_start_matches('#')).unwrap_or_default();
                if let [red, green, blue, ref alpha @ ..] = typed[..]
                    && hex::encode_upper(&typed) != digits(self.colour)
                {
                    self.colour =
                        Hsva::from_srgba_unmultiplied([red, green, blue, *alpha.first().unwrap_or(&u8::MAX)])
                            .into();
                }
                if widgets::colour_picker_ui(ui, &mut self.colour, has_alpha) {
                    self.input.text = format!("#{}", digits(self.colour));
                }
            }
            _ => {}
        }
    }
}

/// A number that is being dragged sideways.
pub struct Sweep {
    target: Target,
    kind: InputKind,
    start: f64,
    /// How far it has been dragged, in steps.
    steps: f64,
    text: String,
}

impl Sweep {
    pub fn suits(input: &Input) -> bool {
        matches!(input.kind, InputKind::Integer(_) | InputKind::Float)
    }

    pub fn start(target: Target, input: Input, field: &Field) -> Option<Self> {
        // Beyond this a float cannot hold every whole number, and sweeping would change the low digits at random.
        const LARGEST: f64 = 9e15;
        let start = field.value.as_f64().filter(|start| start.abs() < LARGEST && Self::suits(&input))?;
        Some(Self { target, kind: input.kind, start, steps: 0.0, text: input.text })
    }

    /// Gives whether it goes on. Shift is ten times as fast, and Ctrl a tenth.
    pub fn follow(&mut self, response: &Response, cx: &mut Cx) -> bool {
        const POINTS_PER_WHOLE: f64 = 4.0;
        let ctx = &response.ctx;
        focus::claim_letters(ctx);
        if ctx.input(|input| input.key_pressed(Key::Escape)) {
            cx.act(Action::Edit(Request::Cancel(self.target.gesture.clone())));
            return false;
        }
        let speed = ctx.input(|it| {
            if it.modifiers.shift {
                10.0
            } else if it.modifiers.command {
                0.1
            } else {
                1.0
            }
        });
        self.steps += f64::from(response.drag_delta().x) * speed;
        let text = match &self.kind {
            InputKind::Integer(range) => {
                let number = (self.start + self.steps / POINTS_PER_WHOLE).round() as i128;
                number.clamp(*range.start(), *range.end()).to_string()
            }
            _ => {
                let power = (self.start.abs().max(1.0) / 100.0).log10().floor();
                let decimals = (1.0 - power).max(0.0) as usize;
                format!("{:.decimals$}", self.start + self.steps * 10_f64.powf(power))
            }
        };
        if self.steps != 0.0 && text != self.text {
            self.target.set(&text, cx);
            self.text = text;
        }
        ctx.set_cursor_icon(egui::CursorIcon::ResizeHorizontal);
        response.dragged()
    }
}
