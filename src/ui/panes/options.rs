//! Controls for whatever options a node declares.

use egui::{ComboBox, DragValue, RichText, Ui};

use crate::asset::{Choice, Control, OptionSpec};
use crate::ui::theme;

/// Gives the option that the user changed, and its new value.
pub fn options_ui(ui: &mut Ui, options: &[OptionSpec]) -> Option<(&'static str, String)> {
    let mut changed = None;
    for option in options {
        let label =
            if option.is_guess { format!("{} (guess)", option.label) } else { option.label.to_owned() };
        // A label and its control stay on one line.
        let label_width =
            ui.painter().layout_no_wrap(label.clone(), theme::BODY, ui.visuals().text_color()).size().x;
        if ui.available_size_before_wrap().x < label_width + control_width(ui, option) {
            ui.end_row();
        }
        let value = ui.push_id(option.key, |ui| ui.horizontal(|ui| control_ui(ui, option, &label)).inner);
        value.response.on_hover_text(format!("On the command line: --set {}={}", option.key, option.value));
        changed = value.inner.map(|value| (option.key, value)).or(changed);
        ui.add_space(4.0);
    }
    changed
}

fn control_width(ui: &Ui, option: &OptionSpec) -> f32 {
    let text = match &option.control {
        Control::Choice(choices) => chosen(choices, option).map_or(String::new(), short_label),
        Control::Switch | Control::Number(_) => option.value.clone(),
    };
    ui.painter().layout_no_wrap(text, theme::BODY, ui.visuals().text_color()).size().x + 56.0
}

fn chosen<'a>(choices: &'a [Choice], option: &OptionSpec) -> Option<&'a Choice> {
    choices.iter().find(|choice| choice.value == option.value)
}

fn short_label(choice: &Choice) -> String {
    const LONGEST: usize = 26;
    match choice.label.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{}…", &choice.label[..cut]),
        None => choice.label.clone(),
    }
}

fn with_swatch(ui: &Ui, choice: &Choice, label: String) -> egui::WidgetText {
    let mut job = egui::text::LayoutJob::default();
    let swatch = choice.swatch.map(|colour| RichText::new("■ ").monospace().color(theme::from_rgba(colour)));
    for text in swatch.into_iter().chain([RichText::new(label)]) {
        text.append_to(&mut job, ui.style(), theme::BODY.into(), egui::Align::Center);
    }
    job.into()
}

fn control_ui(ui: &mut Ui, option: &OptionSpec, label: &str) -> Option<String> {
    match &option.control {
        Control::Switch => {
            let mut is_on = option.value == "on";
            ui.checkbox(&mut is_on, label).changed().then(|| if is_on { "on" } else { "off" }.to_owned())
        }
        Control::Number(range) => {
            let named_by = ui.weak(label).id;
            let mut number = option.value.parse().unwrap_or(*range.start());
            let response =
                ui.add(DragValue::new(&mut number).range(range.clone()).update_while_editing(false));
            response.labelled_by(named_by).changed().then(|| number.to_string())
        }
        Control::Choice(choices) => {
            ui.weak(label);
            let current = chosen(choices, option).map(|choice| with_swatch(ui, choice, short_label(choice)));
            let shown = ComboBox::from_id_salt("choices").selected_text(current.unwrap_or_default()).show_ui(
                ui,
                |ui| {
                    let mut clicked = None;
                    for choice in choices {
                        let text = with_swatch(ui, choice, choice.label.clone());
                        if ui
                            .selectable_label(choice.value == option.value, text)
                            .accessible_name(&choice.label)
                            .clicked()
                        {
                            clicked = Some(choice.value.clone());
                        }
                    }
                    clicked
                },
            );
            shown.response.accessible_name(format!("Choose: {label}"));
            shown.inner.flatten()
        }
    }
}
