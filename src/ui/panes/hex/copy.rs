//! Copying the selected bytes.

use egui::Ui;

use crate::bytes::limits::Limit;
use crate::bytes::{Region, Result, Severity, latin1};
use crate::ui::task::Task;
use crate::ui::{Action, Cx, widgets};

const COPIED_BYTES: Limit =
    Limit { code: "limit.window.copied_bytes", name: "bytes copied to the clipboard", max: 4 << 20 };

#[derive(Clone, Copy)]
pub enum Form {
    Hex,
    Text,
    Array,
}

/// Reads the bytes in the background, since most may be off screen.
#[derive(Default)]
pub struct Copier(Option<Task<(u64, String)>>);

impl Copier {
    pub fn menu_ui(&mut self, ui: &mut Ui, region: &Region, cx: &mut Cx) {
        for (label, form) in
            [("Copy as hex", Form::Hex), ("Copy as text", Form::Text), ("Copy as an array", Form::Array)]
        {
            let is_chosen = match form {
                Form::Hex => widgets::menu_entry(ui, label, egui::Modifiers::COMMAND, egui::Key::C),
                Form::Text | Form::Array => ui.button(label).clicked(),
            };
            if is_chosen {
                self.start(ui.ctx(), region, form);
            }
        }
        if let Some(address) = cx.session.address().filter(|_| ui.button("Copy address").clicked()) {
            cx.copy(ui, "the address", address.to_string());
        }
    }

    pub fn start(&mut self, ctx: &egui::Context, region: &Region, form: Form) {
        let region = region.clone();
        self.0 = Some(Task::spawn(ctx, move |_| Ok((region.ranges.count(), text_of(&region, form)?))));
    }

    pub fn finish(&mut self, ui: &Ui, cx: &mut Cx) {
        match Task::finish(&mut self.0) {
            Some(Ok((count, text))) => cx.copy(ui, &widgets::count(count, "byte"), text),
            Some(Err(error)) => cx.act(Action::Notify(Severity::Warning, error.to_string())),
            None => {}
        }
    }
}

fn text_of(region: &Region, form: Form) -> Result<String> {
    COPIED_BYTES.check(region.ranges.count())?;
    let bytes = region.spans().map(|span| span.read()).collect::<Result<Vec<_>>>()?.concat();
    let joined = |prefix: &str, gap: &str| {
        bytes.iter().map(|it| format!("{prefix}{it:02X}")).collect::<Vec<_>>().join(gap)
    };
    Ok(match form {
        Form::Hex => joined("", " "),
        Form::Text => latin1(&bytes),
        Form::Array => format!("[{}]", joined("0x", ", ")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::Layer;

    #[test]
    fn scattered_bytes_are_copied_in_each_form() {
        let region = Region::new(&Layer::of_bytes("file", &b"A-B\xE9"[..]), [0..1, 2..4]);
        let texts = [Form::Hex, Form::Text, Form::Array].map(|form| text_of(&region, form).unwrap());
        assert_eq!(texts, ["41 42 E9", "ABé", "[0x41, 0x42, 0xE9]"]);
    }
}
