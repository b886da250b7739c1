//! Any bytes as a picture, points, sound or records, in the viewers that assets use.

use std::ops::RangeInclusive;

use egui::{Button, DragValue, Popup, PopupCloseBehavior, Slider, SliderClamping, Ui};

use super::palettes::Palettes;
use super::subject::{Pinned, Subject};
use super::{borrowed_viewer_ui, tabs_ui};
use crate::asset::Asset;
use crate::asset::scene::Up;
use crate::bytes::{Result, Scalar, Severity, Span};
use crate::codec::catalogue::{self, Compression, Pcm, PixelFormat, SoundCoding};
use crate::ui::layouts::{LayoutEditor, Start, name_for};
use crate::ui::task::{Derived, Task};
use crate::ui::theme::Icon;
use crate::ui::viewers::{self, Viewer};
use crate::ui::{Action, Cx, widgets};
use crate::workbench::starter::{self, Reach, Starter};
use crate::workbench::view_as::{Form, Points, Reading, Records};

const SLIDER_WIDTH: f32 = 110.0;
const SKIP_WIDTH: f32 = 72.0;

type Key = (Subject, Reading);

#[derive(Default)]
pub struct ViewAs {
    pub subject: Pinned,
    /// The subject that the reading was last used on.
    tried: Option<Subject>,
    reading: Reading,
    pub(super) asset: Derived<Key, Asset>,
    /// What is being decoded. It lags behind a slider, so that every decoding gets to finish.
    requested: Option<Key>,
    shown: Option<Key>,
    viewer: Option<Box<dyn Viewer>>,
    suggestion: Option<Task<Vec<u32>>>,
    /// What Suggest found, best first.
    widths: Vec<u32>,
    palettes: Palettes,
    /// What Keep will call the layout, and what it will be for.
    name: String,
    reach: Reach,
}

fn slider_ui<T: egui::emath::Numeric>(
    ui: &mut Ui,
    name: &str,
    tooltip: &str,
    value: &mut T,
    range: RangeInclusive<T>,
) {
    if ui.available_size_before_wrap().x < SLIDER_WIDTH + 90.0 {
        ui.end_row();
    }
    let label = ui.weak(name);
    ui.spacing_mut().slider_width = SLIDER_WIDTH;
    // The slider and its number are separate widgets, so that each can be given a tooltip.
    let slider = Slider::new(value, range).clamping(SliderClamping::Never).smart_aim(false).show_value(false);
    ui.add(slider).labelled_by(label.id).on_hover_text(tooltip);
    ui.add(DragValue::new(value).speed(0.1)).labelled_by(label.id).on_hover_text(tooltip);
}

/// A whole asset is read decompressed, unless the user is trying a decompressor on it.
fn stored(subject: &Subject, reading: &Reading) -> Result<Span> {
    if reading.compression.is_some() { Ok(subject.span.clone()) } else { subject.bytes() }
}

fn scalar_ui(ui: &mut Ui, scalar: &mut Scalar) -> bool {
    widgets::choice(ui, "Number type", scalar, Scalar::all().map(|it| (it, it)))
}

impl ViewAs {
    pub fn ui(&mut self, ui: &mut Ui, editor: &mut LayoutEditor, cx: &mut Cx) {
        let Some(subject) = self.subject.get(cx) else {
            return widgets::placeholder(
                ui,
                Icon::Eye,
                "Select some bytes to try them as a picture, points, sound or records.",
            );
        };
        // A layout or an edit makes the node anew, and leaves it the same subject.
        let place = |it: &Subject| (it.node.id(), it.span.clone());
        if self.tried.replace(subject.clone()).is_none_or(|before| place(&before) != place(&subject)) {
            (self.reading.skip, self.reading.compression) = (0, None);
            (self.widths, self.name) = (Vec::new(), name_for(&subject.node));
        }
        widgets::toolbar(ui, |ui| self.source_ui(ui, subject.span.len, cx));
        widgets::toolbar(ui, |ui| {
            self.keep_ui(ui, &subject, editor, cx);
            match self.reading.form {
                Form::Picture => self.picture_ui(ui, &subject, cx),
                Form::Points => points_ui(ui, &mut self.reading.points),
                Form::Sound => sound_ui(ui, &mut self.reading.sound_coding, &mut self.reading.pcm),
                Form::Records => records_ui(ui, &mut self.reading.records),
            }
        });
        let wanted = (subject, self.reading.clone());
        if self.asset.progress().is_none() {
            self.requested = None;
        }
        let key = self.requested.get_or_insert_with(|| wanted.clone()).clone();
        if key != wanted {
            ui.ctx().request_repaint();
        }
        let decode = || {
            let (subject, reading) = key.clone();
            move |_: &_| reading.asset(&stored(&subject, &reading)?)
        };
        match self.asset.get(ui.ctx(), key.clone(), decode) {
            Some(Err(error)) => return widgets::failure_ui(ui, error),
            Some(Ok(asset)) if self.shown.as_ref() != Some(&key) => {
                // Other numbers put points somewhere else entirely, so the camera starts anew.
                let keeps_camera = self.shown.replace(key.clone()).is_some_and(|it| it.0 == key.0)
                    && key.1.form != Form::Points;
                if !(keeps_camera && self.viewer.as_mut().is_some_and(|viewer| viewer.replace(asset))) {
                    self.viewer = viewers::open(asset);
                }
            }
            _ => {}
        }
        if let (Some(viewer), Some((subject, _))) = (&mut self.viewer, &self.shown) {
            borrowed_viewer_ui(ui, &subject.node, cx, |ui, cx| viewer.ui(ui, cx));
        }
    }

    fn keep_ui(&mut self, ui: &mut Ui, subject: &Subject, editor: &mut LayoutEditor, cx: &mut Cx) {
        let about = "Turn this into a layout: an asset in the tree, which can be exported and shared";
        let button = ui
            .add(Button::new(widgets::with_icon(Icon::Save, "Keep…")))
            .accessible_name("Keep…")
            .on_hover_text(about);
        Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            let input = widgets::input(ui, &mut self.name, "Name of the layout", 190.0)
                .on_hover_text("The layout's file gets this name too");
            let one = format!("For {}", subject.node.title());
            ui.radio_value(&mut self.reach, Reach::One, one)
                .on_hover_text("Also for every other file of the same name");
            if let Some(alike) = starter::alike(&subject.node) {
                ui.radio_value(&mut self.reach, Reach::Alike, format!("For every {alike}"))
                    .on_hover_text("In this and every later run");
            }
            if widgets::button(ui, true, widgets::main_button(ui, "Keep"), about)
                || widgets::submitted(ui, &input)
            {
                let (subject, reading, reach) = (subject.clone(), self.reading.clone(), self.reach);
                let start: Start = Box::new(move |name| {
                    let starter = Starter::new(&subject.node, &stored(&subject, &reading)?, name, reach)?;
                    Ok((starter.keeping(&reading)?, Some(starter.address())))
                });
                editor.start(ui.ctx(), &self.name, start, cx);
                ui.close();
            }
        });
    }

    fn source_ui(&mut self, ui: &mut Ui, len: u64, cx: &Cx) {
        let reading = &mut self.reading;
        let forms = [
            (Form::Picture, "Picture", "As pixels"),
            (Form::Points, "Points", "As three coordinates in each record"),
            (Form::Sound, "Sound", "As samples"),
            (Form::Records, "Records", "As a table of numbers"),
        ];
        tabs_ui(ui, &mut reading.form, &forms);
        ui.separator();
        self.subject.ui(ui, cx);
        let schemes = Compression::ALL.map(|it| (Some(it), it.to_string()));
        widgets::choice(
            ui,
            "Decompress",
            &mut reading.compression,
            [(None, "as stored".to_owned())].into_iter().chain(schemes),
        );
        // The number comes after the slider, which would otherwise move as the number grows.
        let (step, room) = (reading.step(), ui.available_size_before_wrap().x - SKIP_WIDTH);
        if room < SLIDER_WIDTH / 2.0 {
            ui.end_row();
        }
        let mut steps = reading.skip / step;
        ui.spacing_mut().slider_width = if room < SLIDER_WIDTH / 2.0 { 2.0 * SLIDER_WIDTH } else { room };
        let slider =
            Slider::new(&mut steps, 0..=len.saturating_sub(1) / step).clamping(SliderClamping::Never);
        if ui
            .add(slider.show_value(false).smart_aim(false))
            .accessible_name("Position")
            .on_hover_text("Move through the bytes")
            .changed()
        {
            reading.skip = steps * step + reading.skip % step;
        }
        let skip = ui.add(DragValue::new(&mut reading.skip).prefix("+").speed(0.1));
        skip.accessible_name("Bytes to skip").on_hover_text("Bytes to skip");
    }

    fn picture_ui(&mut self, ui: &mut Ui, subject: &Subject, cx: &mut Cx) {
        match Task::finish(&mut self.suggestion) {
            Some(Ok(widths)) if !widths.is_empty() => {
                (self.reading.picture.width, self.widths) = (widths[0], widths);
            }
            Some(Ok(_)) => cx.act(Action::Notify(Severity::Note, "No width stands out".to_owned())),
            Some(Err(error)) => cx.act(Action::Notify(Severity::Warning, error.to_string())),
            None => {}
        }
        let layout = &mut self.reading.picture;
        widgets::choice(
            ui,
            "Pixel format",
            &mut layout.format,
            PixelFormat::all(cx.session.library.registry().extensions().copied()).map(|it| (it, it)),
        );
        slider_ui(ui, "Width", "Pixels in a row", &mut layout.width, 1..=512);
        layout.width = layout.width.clamp(1, catalogue::WIDEST);
        let about = "The width at which neighbouring rows are most alike";
        let wants_suggestion = widgets::button(ui, self.suggestion.is_none(), Button::new("Suggest"), about);
        for (rank, width) in self.widths.iter().enumerate() {
            let about = if rank == 0 { "The best width" } else { "A runner-up" };
            ui.selectable_value(&mut layout.width, *width, width.to_string()).on_hover_text(about);
        }
        if let Some(row_bytes) = layout.row_bytes() {
            let mut stride = row_bytes + layout.row_padding;
            let input = ui.add(
                DragValue::new(&mut stride)
                    .range(row_bytes..=row_bytes + (1 << 20))
                    .prefix("stride ")
                    .speed(0.1),
            );
            input.accessible_name("Stride").on_hover_text("Bytes from one row, or row of tiles, to the next");
            layout.row_padding = stride - row_bytes;
        }
        let rows = DragValue::new(&mut layout.most_rows).range(1..=catalogue::TALLEST).suffix(" rows");
        ui.add(rows).accessible_name("Most rows").on_hover_text("The most rows to show");
        if layout.format.colour_count().is_some() {
            self.palettes.ui(ui, &mut self.reading, &subject.node, cx);
        }
        if wants_suggestion {
            let (subject, reading) = (subject.clone(), self.reading.clone());
            let suggest = move |progress: &_| {
                reading.picture.format.suggest_widths(&reading.bytes(&stored(&subject, &reading)?)?, progress)
            };
            self.suggestion = Some(Task::spawn(ui.ctx(), suggest));
        }
    }
}

fn points_ui(ui: &mut Ui, points: &mut Points) {
    let was_packed = points.stride == 3 * points.scalar.size();
    if scalar_ui(ui, &mut points.scalar) && was_packed {
        points.stride = 3 * points.scalar.size();
    }
    slider_ui(ui, "Stride", "Bytes from one point to the next", &mut points.stride, 3..=128);
    widgets::choice(ui, "Up axis", &mut points.up, [(Up::Y, "Y up"), (Up::Z, "Z up")]);
    ui.checkbox(&mut points.is_path, "Join as a path")
        .on_hover_text("Draw a line through the points, in order");
}

fn sound_ui(ui: &mut Ui, coding: &mut Option<SoundCoding>, pcm: &mut Pcm) {
    let codings = SoundCoding::all().map(|it| (Some(it), it.to_string()));
    widgets::choice(ui, "Sound coding", coding, [(None, "PCM".to_owned())].into_iter().chain(codings));
    if coding.is_none() {
        scalar_ui(ui, &mut pcm.scalar);
        widgets::choice(ui, "Channels", &mut pcm.channels, [(1, "mono"), (2, "stereo")]);
    }
    if coding.is_none_or(SoundCoding::takes_rate) {
        slider_ui(ui, "Rate", "Samples a second", &mut pcm.rate, 4000..=48_000);
        pcm.rate = pcm.rate.clamp(1000, 192_000);
    }
}

fn records_ui(ui: &mut Ui, records: &mut Records) {
    slider_ui(ui, "Stride", "Bytes in a record", &mut records.stride, 1..=128);
    records.stride = records.stride.max(1);
    widgets::input(ui, &mut records.layout, "Types of the columns", 250.0).on_hover_text(
        "For example id:u16be flags:u16be f32be. The last type repeats until the record is full.",
    );
    let mut every: Option<Scalar> = records.layout.trim().parse().ok();
    if widgets::choice(ui, "All as", &mut every, Scalar::all().map(|it| (Some(it), it))) {
        records.layout = every.map(String::from).unwrap_or_default();
    }
}
