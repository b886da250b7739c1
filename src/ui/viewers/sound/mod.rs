//! A sound as a waveform that plays, with every sample tied to its bytes.

mod peaks;
#[cfg(test)]
mod tests;
mod waveform;

use std::ops::Range;

use egui::{Align2, PointerButton, Rangef, Rect, Response, Sense, Ui, pos2, vec2};
use thousands::Separable;
pub use waveform::Waveform;

use super::Viewer;
use super::axis::{Axis, RULER_HEIGHT, SCROLLBAR_HEIGHT, Scale};
use super::tools::{fit_ui, surface, zoom_to_selection_ui};
use super::tracer::Tracer;
use crate::asset::{Asset, Sound};
use crate::export::Seen;
use crate::ui::playback::{Transport, clock};
use crate::ui::theme::{self, Icon};
use crate::ui::{Cx, widgets};

const FEWEST_SAMPLES_IN_VIEW: f64 = 16.0;

pub fn open(asset: &Asset) -> Option<Box<dyn Viewer>> {
    let Asset::Sound(sound) = asset else { return None };
    Some(Box::new(SoundViewer::new(sound.clone())))
}

struct SoundViewer {
    waveform: Waveform,
    tracer: Tracer,
    axis: Axis,
    transport: Transport,
    /// The samples that were dragged over, which play alone.
    marked: Option<Range<usize>>,
}

impl SoundViewer {
    fn new(sound: Sound) -> Self {
        Self {
            tracer: Tracer::new(sound.source.clone()),
            axis: Axis::new(sound.len as f64, FEWEST_SAMPLES_IN_VIEW),
            transport: Transport::default(),
            marked: None,
            waveform: Waveform::new(sound),
        }
    }

    /// In samples.
    fn playhead(&self) -> f64 {
        self.transport.seconds() * self.waveform.rate()
    }

    fn seek(&mut self, sample: usize) {
        self.transport.seek((sample as f64 + 0.5) / self.waveform.rate());
    }

    fn play_on(&mut self, ctx: &egui::Context) {
        let (sound, before) = (&self.waveform.sound, self.playhead());
        let own_loop =
            sound.loop_range.clone().filter(|range| self.transport.is_looping() && !range.is_empty());
        let section = self.marked.clone().or(own_loop).unwrap_or(0..sound.len);
        let [start, end] = [section.start, section.end].map(|sample| sample as f64 / self.waveform.rate());
        self.transport.tick(ctx, start..end, Some(sound));
        self.axis.follow(before, self.playhead());
    }

    fn pick(&mut self, ctx: &egui::Context, sample: usize) {
        self.marked = None;
        self.seek(sample);
        self.tracer.pick(ctx, sample..sample + 1);
    }

    fn tools_ui(&mut self, ui: &mut Ui) {
        let (before, last) = (self.playhead(), self.waveform.sound.len.saturating_sub(1));
        if let Some(by) = self.transport.buttons_ui(ui, "sample") {
            self.pick(ui.ctx(), (before as usize).saturating_add_signed(by).min(last));
        }
        self.axis.follow(before, self.playhead());
        ui.separator();
        if fit_ui(ui) {
            self.axis.show_all();
        }
        let hull = self.tracer.lit().hull().map(|hull| hull.start as usize..hull.end as usize);
        let selected = self.marked.clone().or(hull);
        if let Some(samples) = zoom_to_selection_ui(ui, selected) {
            self.axis.frame(samples.start as f64..samples.end as f64, 0.8);
        }
        self.axis.zoom_ui(ui, Some(self.playhead()));
        ui.separator();
        let sound = &self.waveform.sound;
        self.transport.status_ui(ui, sound.seconds());
        let channels = match sound.channels {
            1 => "mono".to_owned(),
            2 => "stereo".to_owned(),
            count => format!("{count} channels"),
        };
        ui.add_space(4.0);
        let format = format!("{} Hz {channels}", sound.rate.separate_with_commas());
        ui.add(egui::Label::new(egui::RichText::new(format).weak()).extend());
    }

    fn follow_pointer(&mut self, ui: &Ui, response: &Response, scale: &Scale, cx: &mut Cx) {
        let last = self.waveform.sound.len.saturating_sub(1);
        let sample_at = |position: egui::Pos2| (scale.unit_at(position.x) as usize).min(last);
        let Some(sample) = response.interact_pointer_pos().or(response.hover_pos()).map(sample_at) else {
            return;
        };
        let mut what = format!("sample {sample} · {}", clock(sample as f64 / self.waveform.rate(), 3));
        if let Some(levels) = self.waveform.levels(sample) {
            what += &format!(" · level {}", levels.iter().map(i16::to_string).collect::<Vec<_>>().join(", "));
        }
        self.tracer.hover(ui.ctx(), cx, sample, what);
        let anchor = ui.input(|input| input.pointer.press_origin()).map(sample_at);
        if response.clicked() {
            self.pick(ui.ctx(), sample);
        } else if let Some(anchor) = anchor.filter(|_| response.dragged_by(PointerButton::Primary)) {
            self.marked = Some(anchor.min(sample)..anchor.max(sample) + 1);
        } else if let Some(marked) =
            self.marked.clone().filter(|_| response.drag_stopped_by(PointerButton::Primary))
        {
            self.seek(marked.start);
            self.tracer.pick(ui.ctx(), marked);
        }
    }

    fn paint(&mut self, ui: &Ui, area: Rect, wave: Rect, scale: &Scale) {
        let (painter, colours) = (ui.painter_at(area), theme::colours(ui));
        painter.rect_filled(wave, 0.0, colours.well);
        if let Some(samples) = &self.waveform.sound.loop_range {
            let band = Rect::from_x_y_ranges(scale.span(samples), wave.y_range());
            painter.rect_filled(band, 0.0, colours.accent.gamma_multiply(0.1));
            for x in [band.left(), band.right()] {
                painter.vline(x, band.y_range(), (1.0, colours.accent));
            }
            painter.text(
                band.left_bottom() + vec2(4.0, -3.0),
                Align2::LEFT_BOTTOM,
                "loop",
                theme::SMALL,
                colours.accent,
            );
        }
        let marked = self.marked.as_ref().map(|marked| (marked.start as u64..marked.end as u64).into());
        scale.paint_lit(&painter, wave.y_range(), marked.as_ref().unwrap_or(self.tracer.lit()), colours);
        self.waveform.ui(ui, wave.shrink2(vec2(0.0, 4.0)), scale);
        scale.paint_playhead(&painter, Rangef::new(area.top(), wave.bottom()), self.playhead(), colours);
    }
}

impl Viewer for SoundViewer {
    fn seen(&self) -> Seen {
        Seen { samples: self.marked.clone(), ..Seen::default() }
    }

    fn replace(&mut self, asset: &Asset) -> bool {
        let Asset::Sound(sound) = asset else { return false };
        let before = std::mem::replace(self, Self::new(sound.clone()));
        if before.axis.total() == self.axis.total() {
            self.axis = before.axis;
        }
        true
    }

    fn contents_ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        if self.waveform.sound.len == 0 {
            return widgets::placeholder(ui, Icon::AudioWaveform, "This sound has no samples.");
        }
        self.play_on(ui.ctx());
        if self.tracer.follow(ui.ctx(), cx) {
            self.marked = None;
            self.axis.reveal(self.tracer.lit());
        }
        widgets::toolbar(ui, |ui| self.tools_ui(ui));
        let (area, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let inner = area.shrink2(vec2(6.0, 0.0));
        let wave =
            Rect::from_min_max(inner.min + vec2(0.0, RULER_HEIGHT), inner.max - vec2(0.0, SCROLLBAR_HEIGHT));
        let response =
            surface(ui.interact(wave, ui.make_persistent_id("wave"), Sense::click_and_drag()), "Waveform");
        let dragged = if response.dragged_by(PointerButton::Primary) { 0.0 } else { response.drag_delta().x };
        self.axis.steer(ui, inner, dragged);
        self.axis.scrollbar_ui(ui, Rect::from_min_max(pos2(wave.left(), wave.bottom()), inner.max));
        let scale = self.axis.scale(wave.x_range());
        if let Some(unit) = scale.scrubber_ui(ui, Rangef::new(inner.top(), wave.top()), self.waveform.rate())
        {
            self.seek((unit as usize).min(self.waveform.sound.len - 1));
        }
        self.follow_pointer(ui, &response, &scale, cx);
        self.paint(ui, area, wave, &scale);
    }
}
