//! The selected bytes, read as every kind of number.

use egui::{Align, Label, Layout, RichText, Ui};
use egui_extras::{Column, TableBuilder};

use crate::bytes::{Bytes, Endian, Scalar, Value, latin1};
use crate::codec::rgb565::rgb565;
use crate::ui::task::Derived;
use crate::ui::theme::{self, Icon};
use crate::ui::{Cx, widgets};

const LONGEST_TEXT: u64 = 64;

#[derive(Default)]
pub struct ValuePane {
    /// By the selection's serial: its first bytes, running on past its end as far as a number needs.
    bytes: Derived<u64, (Bytes, u64)>,
}

/// One way to read the bytes, little-endian and big-endian.
struct Reading {
    name: &'static str,
    size: usize,
    texts: Option<[String; 2]>,
}

const NUMBERS: [(&str, Scalar); 10] = {
    use Endian::Big;
    [
        ("u8", Scalar::unsigned(1, Big)),
        ("i8", Scalar::signed(1, Big)),
        ("u16", Scalar::unsigned(2, Big)),
        ("i16", Scalar::signed(2, Big)),
        ("u32", Scalar::unsigned(4, Big)),
        ("i32", Scalar::signed(4, Big)),
        ("f32", Scalar::float(4, Big)),
        ("u64", Scalar::unsigned(8, Big)),
        ("i64", Scalar::signed(8, Big)),
        ("f64", Scalar::float(8, Big)),
    ]
};

/// Little-endian, then big-endian.
fn read_both(scalar: Scalar, bytes: &[u8]) -> Option<[Value; 2]> {
    Some([scalar.with_endian(Endian::Little).read(bytes)?, scalar.with_endian(Endian::Big).read(bytes)?])
}

fn numbers(bytes: &[u8]) -> [Reading; NUMBERS.len()] {
    let in_decimal = |value: Value| value.as_integer().map_or_else(|| value.to_string(), |it| it.to_string());
    NUMBERS.map(|(name, scalar)| Reading {
        name,
        size: scalar.size(),
        texts: read_both(scalar, bytes).map(|both| both.map(in_decimal)),
    })
}

impl ValuePane {
    pub fn ui(&mut self, ui: &mut Ui, cx: &Cx) {
        let selected = cx.selection().and_then(|it| {
            let focus = it.origin.as_ref().map(|origin| origin.focus.clone());
            Some((it.serial, focus.or_else(|| it.trail.start().spans().next())?))
        });
        let Some((serial, span)) = selected else {
            return widgets::placeholder(ui, Icon::Hash, "Select some bytes to read them as numbers.");
        };
        let read = self.bytes.get(ui.ctx(), serial, || {
            move |_| Ok((span.sub(0, span.len.clamp(8, LONGEST_TEXT)).clipped().read()?, span.len))
        });
        if let Some(Err(error)) = read {
            return widgets::failure_ui(ui, error);
        }
        let Some((_, (bytes, len))) = self.bytes.latest() else { return };
        let selected = &bytes[..bytes.len().min(*len as usize)];
        widgets::padded(ui, |ui| readings_ui(ui, bytes, selected));
    }
}

/// Readings of just the selected size stand out.
fn readings_ui(ui: &mut Ui, bytes: &[u8], selected: &[u8]) {
    const ROW_HEIGHT: f32 = 15.0;
    let colours = theme::colours(ui);
    let pair = read_both(Scalar::unsigned(2, Endian::Big), bytes);
    let pair = pair.map(|both| both.map(|word| word.as_integer().unwrap_or(0) as u16));
    let bits = match (selected.len(), pair) {
        (2.., Some(pair)) => Some(pair.map(|it| format!("{:08b} {:08b}", it >> 8, it & 0xFF))),
        _ => bytes.first().map(|byte| [*byte; 2].map(|it| format!("{it:08b}"))),
    };
    let text = latin1(selected).replace(char::is_control, "·");
    let swatches = pair.map(|pair| pair.map(rgb565));
    let others = [
        Reading {
            name: "RGB565",
            size: 2,
            texts: swatches.map(|both| both.map(|[r, g, b, _]| format!("{r}, {g}, {b}"))),
        },
        Reading { name: "bits", size: selected.len(), texts: bits },
        Reading {
            name: "text",
            size: selected.len(),
            texts: Some([text.clone(), text.chars().rev().collect()]),
        },
    ];
    ui.spacing_mut().item_spacing.y = 1.0;
    let table = TableBuilder::new(ui).striped(true).cell_layout(Layout::left_to_right(Align::Center));
    let table = table.column(Column::exact(48.0)).columns(Column::remainder().clip(true), 2).header(
        ROW_HEIGHT,
        |mut row| {
            for title in ["", "Little-endian", "Big-endian"] {
                row.col(|ui| _ = ui.label(RichText::new(title).small().weak()));
            }
        },
    );
    table.body(|mut body| {
        for Reading { name, size, texts } in numbers(bytes).into_iter().chain(others) {
            body.row(ROW_HEIGHT, |mut row| {
                row.col(|ui| _ = ui.weak(name));
                for (order, text) in texts.unwrap_or_default().into_iter().enumerate() {
                    row.col(|ui| {
                        if let Some(both) = swatches.filter(|_| name == "RGB565") {
                            ui.label(RichText::new("■").monospace().color(theme::from_rgba(both[order])));
                        }
                        let colour = if size == selected.len() { colours.strong } else { colours.weak };
                        ui.add(
                            Label::new(RichText::new(text).monospace().color(colour))
                                .selectable(true)
                                .truncate(),
                        );
                    });
                }
            });
        }
    });
}
