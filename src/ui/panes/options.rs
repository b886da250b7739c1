//! Controls for whatever options a node declares.

use egui::{ComboBox, DragValue, RichText, Ui};
use smol_str::SmolStr;

use crate::asset::{Choice, Control, OptionSpec};
use crate::ui::{theme, widgets};

type Change = (SmolStr, String);

/// As many options as fit in the row, and a button that unfolds the rest.
pub fn option_row_ui(ui: &mut Ui, options: &[OptionSpec]) -> Option<Change> {
    const BUTTON_WIDTH: f32 = 70.0;
    let ends: Vec<f32> = options
        .iter()
        .scan(0.0, |end, option| {
            *end += width_of(ui, option);
            Some(*end)
        })
        .collect();
    let room = ui.available_size_before_wrap().x;
    let room = if ends.last().is_some_and(|end| *end > room) { room - BUTTON_WIDTH } else { room };
    let (shown, hidden) = options.split_at(ends.partition_point(|end| *end <= room));
    let changed = options_ui(ui, shown);
    if hidden.is_empty() {
        return changed;
    }
    let id = ui.make_persistent_id("more options");
    let mut is_open = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    ui.toggle_value(&mut is_open, format!("{} more", hidden.len())).on_hover_text("Show the other options");
    ui.data_mut(|data| data.insert_temp(id, is_open));
    if is_open { options_ui(ui, hidden).or(changed) } else { changed }
}

/// Gives the option that the user changed, and its new value.
fn options_ui(ui: &mut Ui, options: &[OptionSpec]) -> Option<Change> {
    let mut changed = None;
    for option in options {
        // A label and its control stay on one line.
        if ui.available_size_before_wrap().x < width_of(ui, option) {
            ui.end_row();
        }
        let label = label_of(option);
        let value =
            ui.push_id(option.key.clone(), |ui| ui.horizontal(|ui| control_ui(ui, option, &label)).inner);

        changed = value.inner.map(|value| (option.key.clone(), value)).or(changed);
        ui.add_space(4.0);
    }
    changed
}

fn label_of(option: &OptionSpec) -> String {
    if option.is_guess { format!("{} (guess)", option.label) } else { option.label.to_string() }
}

fn width_of(ui: &Ui, option: &OptionSpec) -> f32 {
    let (value, frame) = match &option.control {
        Control::Choice(choices) => (chosen(choices, option).map_or(String::new(), short_label), 54.0),
        Control::Number(_) => (option.value.clone(), 46.0),
        Control::Switch => (String::new(), 30.0),
    };
    widgets::text_width(ui, &(label_of(option) + &value), theme::BODY) + frame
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
    let tooltip = format!("On the command line: --set {}={}", option.key, option.value);
    match &option.control {
        Control::Switch => {
            let mut is_on = option.value == "on";
            ui.checkbox(&mut is_on, label)
                .on_hover_text(tooltip)
                .changed()
                .then(|| if is_on { "on" } else { "off" }.to_owned())
        }
        Control::Number(range) => {
            let named_by = ui.weak(label).id;
            let mut number = option.value.parse().unwrap_or(*range.start());
            let response =
                ui.add(DragValue::new(&mut number).range(range.clone()).update_while_editing(false));
            response.labelled_by(named_by).on_hover_text(tooltip).changed().then(|| number.to_string())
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
            shown.response.accessible_name(format!("Choose: {label}")).on_hover_text(tooltip);
            shown.inner.flatten()
        }
    }
}
