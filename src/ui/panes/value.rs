//! The selected bytes, read as every kind of number.

use egui::{Align, Label, Layout, RichText, Ui};
use egui_extras::{Column, TableBuilder};

use crate::bytes::{Bytes, Endian, Scalar, Value, latin1};
use crate::codec::n64::TexelFormat;
use crate::codec::rgb565::rgb565;
use crate::ui::task::Derived;
use crate::ui::theme::{self, Icon};
use crate::ui::{Cx, widgets};

const LONGEST_TEXT: u64 = 64;

#[derive(Default)]
pub struct ValuePane {
    /// By the selection's serial: its first bytes, running on past its end as far as a number needs.
    /// Then its length, and the byte order of the fields around it.
    bytes: Derived<u64, (Bytes, u64, Endian)>,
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
            Some((it.serial, focus.or_else(|| it.trail.start().spans().next())?, it.spot.document.clone()))
        });
        let Some((serial, span, document)) = selected else {
            return widgets::placeholder(ui, Icon::Hash, "Select some bytes to read them as numbers.");
        };
        let read = self.bytes.get(ui.ctx(), serial, || {
            move |_| {
                Ok((
                    span.sub(0, span.len.clamp(8, LONGEST_TEXT)).clipped().read()?,
                    span.len,
                    document.fields.byte_order(&span).unwrap_or(Endian::Little),
                ))
            }
        });
        if let Some(Err(error)) = read {
            return widgets::failure_ui(ui, error);
        }
        let Some((_, (bytes, len, order))) = self.bytes.latest() else { return };
        let selected = &bytes[..bytes.len().min(*len as usize)];
        widgets::padded(ui, |ui| readings_ui(ui, bytes, selected, *order));
    }
}

/// Signed, with this many bits after the point.
fn fixed_point(name: &'static str, size: usize, fraction_bits: u32, bytes: &[u8]) -> Reading {
    let scaled =
        |value: Value| (value.as_f64().unwrap_or_default() / f64::from(1 << fraction_bits)).to_string();
    Reading {
        name,
        size,
        texts: read_both(Scalar::signed(size, Endian::Big), bytes).map(|both| both.map(scaled)),
    }
}

/// Readings of just the selected size stand out.
fn readings_ui(ui: &mut Ui, bytes: &[u8], selected: &[u8], first: Endian) {
    const ROW_HEIGHT: f32 = 15.0;
    let colours = theme::colours(ui);
    let pair = read_both(Scalar::unsigned(2, Endian::Big), bytes);
    let pair = pair.map(|both| both.map(|word| word.as_integer().unwrap_or(0) as u16));
    let bits = match (selected.len(), pair) {
        (2.., Some(pair)) => Some(pair.map(|it| format!("{:08b} {:08b}", it >> 8, it & 0xFF))),
        _ => bytes.first().map(|byte| [*byte; 2].map(|it| format!("{it:08b}"))),
    };
    let text = latin1(selected).replace(char::is_control, "·");
    let swatches = |name| {
        Some(pair?.map(match name {
            "RGB565" => rgb565,
            "RGBA5551" => |word: u16| TexelFormat::Rgba16.colour(word.into()),
            _ => return None,
        }))
    };
    let others = [
        Reading {
            name: "RGB565",
            size: 2,
            texts: swatches("RGB565").map(|both| both.map(|[r, g, b, _]| format!("{r}, {g}, {b}"))),
        },
        Reading {
            name: "RGBA5551",
            size: 2,
            texts: swatches("RGBA5551")
                .map(|both| both.map(|[r, g, b, a]| format!("{r}, {g}, {b}, {}", a >> 7))),
        },
        fixed_point("s10.5", 2, 5, bytes),
        fixed_point("s7.8", 2, 8, bytes),
        fixed_point("s15.16", 4, 16, bytes),
        Reading { name: "bits", size: selected.len(), texts: bits },
        Reading {
            name: "text",
            size: selected.len(),
            texts: Some([text.clone(), text.chars().rev().collect()]),
        },
    ];
    let orders = if first == Endian::Little { [0, 1] } else { [1, 0] };
    ui.spacing_mut().item_spacing.y = 1.0;
    let table = TableBuilder::new(ui).striped(true).cell_layout(Layout::left_to_right(Align::Center));
    let table = table.column(Column::exact(64.0)).columns(Column::remainder().clip(true), 2).header(
        ROW_HEIGHT,
        |mut row| {
            for title in [""].into_iter().chain(orders.map(|order| ["Little-endian", "Big-endian"][order])) {
                row.col(|ui| _ = ui.label(RichText::new(title).small().weak()));
            }
        },
    );
    table.body(|mut body| {
        let mut readings: Vec<Reading> = numbers(bytes).into_iter().chain(others).collect();
        // The pane is short, so the readings that fit the selection come first.
        readings.sort_by_key(|reading| reading.size != selected.len());
        for Reading { name, size, texts } in readings {
            body.row(ROW_HEIGHT, |mut row| {
                row.col(|ui| _ = ui.weak(name));
                let texts = texts.unwrap_or_default();
                for (order, text) in orders.map(|order| (order, &texts[order])) {
                    row.col(|ui| {
                        if let Some(both) = swatches(name) {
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
