//! The selected bytes, read as every kind of number.

use egui::{Grid, Label, RichText, ScrollArea, Ui};

use crate::bytes::{Bytes, latin1};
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

macro_rules! readings {
    ($bytes:expr; $($type:ident)*) => {
        [$(Reading {
            name: stringify!($type),
            size: size_of::<$type>(),
            texts: $bytes.first_chunk().map(|it| [$type::from_le_bytes(*it), $type::from_be_bytes(*it)].map(|it| format!("{it:?}"))),
        }),*]
    };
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
        self.bytes.get(ui.ctx(), serial, || {
            move |_| Ok((span.sub(0, span.len.clamp(8, LONGEST_TEXT)).clipped().read()?, span.len))
        });
        let Some((_, (bytes, len))) = self.bytes.latest() else { return };
        let selected = &bytes[..bytes.len().min(*len as usize)];
        ScrollArea::both()
            .auto_shrink(false)
            .show(ui, |ui| widgets::padded(ui, |ui| readings_ui(ui, bytes, selected)));
    }
}

fn readings_ui(ui: &mut Ui, bytes: &[u8], selected: &[u8]) {
    let colours = theme::colours(ui);
    let value = |ui: &mut Ui, text: &str, fits: bool| {
        let colour = if fits { colours.strong } else { colours.weak };
        ui.add(Label::new(RichText::new(text).monospace().color(colour)).selectable(true));
    };
    let grid = Grid::new("readings").striped(true).min_row_height(14.0).spacing([10.0, 1.0]);
    grid.num_columns(3).show(ui, |ui| {
        for title in ["", "Little-endian", "Big-endian"] {
            ui.label(RichText::new(title).small().weak());
        }
        ui.end_row();
        let pair = bytes.first_chunk().map(|it| [u16::from_le_bytes(*it), u16::from_be_bytes(*it)]);
        let bits = match (selected.len(), pair) {
            (2.., Some(pair)) => Some(pair.map(|it| format!("{:08b} {:08b}", it >> 8, it & 0xFF))),
            _ => bytes.first().map(|byte| [*byte; 2].map(|it| format!("{it:08b}"))),
        };
        let numbers = readings!(bytes; u8 i8 u16 i16 u32 i32 f32 u64 i64 f64);
        let bits = Reading { name: "bits", size: selected.len(), texts: bits };
        for Reading { name, size, texts } in numbers.into_iter().chain([bits]) {
            ui.weak(name);
            texts.iter().flatten().for_each(|text| value(ui, text, size == selected.len()));
            ui.end_row();
        }
        ui.weak("RGB565");
        for colour in pair.into_iter().flatten().map(rgb565) {
            ui.horizontal(|ui| {
                ui.label(RichText::new("■").monospace().color(theme::from_rgba(colour)));
                value(ui, &format!("{}, {}, {}", colour[0], colour[1], colour[2]), selected.len() == 2);
            });
        }
        ui.end_row();
    });
    ui.horizontal(|ui| {
        ui.weak("text");
        value(ui, &latin1(selected).replace(char::is_control, "·"), true);
    });
}
