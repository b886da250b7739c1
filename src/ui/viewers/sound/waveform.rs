//! Drawing any stretch of a sound: from its peaks, and close up from an excerpt.

use std::ops::Range;

use egui::{Align2, Mesh, Painter, Rangef, Rect, Ui, pos2};

use super::peaks::{GRAIN, Peak, Peaks, peak_of};
use crate::asset::{Kind, Sound};
use crate::bytes::Severity;
use crate::ui::playback::Excerpt;
use crate::ui::task::{Derived, PROGRESS_INTERVAL};
use crate::ui::theme::{self, Colours};
use crate::ui::viewers::axis::Scale;
use crate::ui::viewers::remark::remark_ui;

/// From here on in, samples are drawn one by one.
const SAMPLES_PER_POINT_AS_LINE: f64 = 2.0;
const SAMPLES_PER_POINT_AS_DOTS: f64 = 0.15;

pub struct Waveform {
    pub sound: Sound,
    peaks: Derived<(), Peaks>,
    /// By its page.
    excerpt: Derived<usize, Excerpt>,
}

impl Waveform {
    pub fn new(sound: Sound) -> Self {
        Self { sound, peaks: Derived::default(), excerpt: Derived::default() }
    }

    pub fn rate(&self) -> f64 {
        self.sound.rate.max(1).into()
    }

    /// One sample of every channel. A long sound has them at hand only where it is seen close up.
    pub fn levels(&self, position: usize) -> Option<&[i16]> {
        self.excerpt.latest()?.1.at(position)
    }

    /// One channel above the other. `scale` counts samples.
    pub fn ui(&mut self, ui: &Ui, rect: Rect, scale: &Scale) {
        let is_short = self.sound.len <= Excerpt::LEN;
        if is_short || is_close_up(scale) {
            let page =
                if is_short { 0 } else { Excerpt::page_of(scale.visible().start.saturating_sub(GRAIN)) };
            self.excerpt.get(ui.ctx(), page, || {
                let sound = self.sound.clone();
                move |progress| Excerpt::decode(&sound, page, progress)
            });
        }
        let peaks = self.peaks.get(ui.ctx(), (), || {
            let sound = self.sound.clone();
            move |progress| Peaks::of(&sound, progress)
        });
        let failure = peaks.and_then(|it| it.as_ref().map_or_else(Some, |peaks| peaks.failure.as_ref()));
        let failure = failure.map(ToString::to_string);

        let channels = usize::from(self.sound.channels.max(1));
        let height = rect.height() / channels as f32;
        for channel in 0..channels {
            let top = rect.top() + channel as f32 * height;
            let y = Rangef::new(top + 1.0, top + height - 1.0);
            self.paint_channel(&ui.painter_at(rect), channel, scale, y, theme::colours(ui));
        }
        if let Some(progress) = self.peaks.progress().filter(|_| !is_short) {
            ui.ctx().request_repaint_after(PROGRESS_INTERVAL);
            let text = format!("Decoding… {:.0}%", 100.0 * progress.fraction().unwrap_or(0.0));
            remark_ui(ui, rect, Align2::CENTER_CENTER, None, &text);
        } else if let Some(failure) = failure {
            remark_ui(ui, rect, Align2::RIGHT_TOP, Some(Severity::Error), &failure);
        }
    }

    fn peak(&self, channel: usize, samples: Range<usize>, scale: &Scale) -> Option<Peak> {
        let excerpt = self.excerpt.latest().filter(|_| is_close_up(scale));
        match excerpt.and_then(|(_, excerpt)| excerpt.channel(channel, samples.clone())) {
            Some(levels) => peak_of(levels),
            None => self.peaks.latest()?.1.peak(channel, samples),
        }
    }

    fn paint_channel(&self, painter: &Painter, channel: usize, scale: &Scale, y: Rangef, colours: &Colours) {
        let colour = colours.of_kind(Kind::Sound);
        let y_of = |sample: i16| y.center() - f32::from(sample) / 32768.0 * y.span() / 2.0;
        painter.hline(scale.x, y.center(), (1.0, colours.line));
        if scale.units_per_point() > SAMPLES_PER_POINT_AS_LINE {
            let mut mesh = Mesh::default();
            for (x, samples) in scale.columns() {
                // One sample more joins each strip to the next.
                if let Some([low, high]) = self.peak(channel, samples.start..samples.end + 1, scale) {
                    mesh.add_colored_rect(
                        Rect::from_x_y_ranges(x, y_of(high) - 0.5..=y_of(low) + 0.5),
                        colour,
                    );
                }
            }
            painter.add(mesh);
            return;
        }
        let visible = scale.visible();
        let point = |at: usize| Some(pos2(scale.x_of(at as f64 + 0.5), y_of(self.levels(at)?[channel])));
        let points: Vec<_> = (visible.start.saturating_sub(1)..=visible.end).filter_map(point).collect();
        // Separate segments, as the sharp joins of one path would throw spikes.
        points.windows(2).for_each(|ends| _ = painter.line_segment([ends[0], ends[1]], (1.2, colour)));
        if scale.units_per_point() < SAMPLES_PER_POINT_AS_DOTS {
            points.into_iter().for_each(|point| _ = painter.circle_filled(point, 2.5, colour));
        }
    }
}

/// Whether the peaks are too coarse.
fn is_close_up(scale: &Scale) -> bool {
    scale.units_per_point() < GRAIN as f64
}
