//! Decoding a sound in the background, and drawing any stretch of it.

use std::sync::Arc;

use egui::{Align2, Mesh, Painter, Rangef, Rect, Ui, pos2};

use crate::asset::{Kind, Sound};
use crate::ui::playback::Recording;
use crate::ui::task::{Derived, PROGRESS_INTERVAL};
use crate::ui::viewers::axis::Scale;
use crate::ui::{theme, widgets};

/// From here on in, samples are drawn one by one.
const SAMPLES_PER_POINT_AS_LINE: f64 = 2.0;
const SAMPLES_PER_POINT_AS_DOTS: f64 = 0.15;

pub struct Waveform {
    pub sound: Sound,
    decoded: Derived<(), Arc<Recording>>,
    failure: Option<String>,
}

impl Waveform {
    pub fn new(sound: Sound) -> Self {
        Self { sound, decoded: Derived::default(), failure: None }
    }

    /// Call it every frame. Says whether decoding is over, for better or worse.
    pub fn load(&mut self, ctx: &egui::Context) -> bool {
        let decoded = self.decoded.get(ctx, (), || {
            let sound = self.sound.clone();
            move |progress| Recording::decode(&sound, progress).map(Arc::new)
        });
        let failure =
            decoded.and_then(|it| it.as_ref().map_or_else(Some, |recording| recording.failure.as_ref()));
        self.failure = failure.map(ToString::to_string);
        decoded.is_some()
    }

    pub fn recording(&self) -> Option<&Arc<Recording>> {
        self.decoded.latest().map(|(_, recording)| recording)
    }

    pub fn rate(&self) -> f64 {
        self.sound.rate.max(1).into()
    }

    /// One channel above the other. `scale` counts samples.
    pub fn paint(&self, ui: &Ui, rect: Rect, scale: &Scale) {
        let (painter, colours) = (ui.painter_at(rect), theme::colours(ui));
        if let Some(recording) = self.recording() {
            let height = rect.height() / recording.channels as f32;
            for channel in 0..recording.channels {
                let y = Rangef::new(0.0, height).expand(-1.0);
                let top = rect.top() + channel as f32 * height;
                paint_channel(
                    &painter,
                    recording,
                    channel,
                    scale,
                    Rangef::new(top + y.min, top + y.max),
                    colours,
                );
            }
        }
        let remark = self.decoded.progress().map(|progress| {
            ui.ctx().request_repaint_after(PROGRESS_INTERVAL);
            (format!("Decoding… {:.0}%", 100.0 * progress.fraction().unwrap_or(0.0)), colours.weak)
        });
        if let Some((text, colour)) = remark.or(self.failure.clone().map(|failure| (failure, colours.error)))
        {
            let align = if self.recording().is_some() { Align2::RIGHT_TOP } else { Align2::CENTER_CENTER };
            widgets::paint_text(&painter, rect.shrink(2.0), align, &text, theme::BODY, colour);
        }
    }
}

fn paint_channel(
    painter: &Painter,
    recording: &Recording,
    channel: usize,
    scale: &Scale,
    y: Rangef,
    colours: &theme::Colours,
) {
    let colour = colours.of_kind(Kind::Sound);
    let y_of = |sample: i16| y.center() - f32::from(sample) / 32768.0 * y.span() / 2.0;
    painter.hline(scale.x, y.center(), (1.0, colours.line));
    if scale.units_per_point() > SAMPLES_PER_POINT_AS_LINE {
        let mut mesh = Mesh::default();
        for (x, samples) in scale.columns() {
            // One sample more joins each strip to the next.
            if let Some([low, high]) = recording.peak(channel, samples.start..samples.end + 1) {
                mesh.add_colored_rect(Rect::from_x_y_ranges(x, y_of(high) - 0.5..=y_of(low) + 0.5), colour);
            }
        }
        painter.add(mesh);
        return;
    }
    let visible = scale.visible();
    let point = |at: usize| Some(pos2(scale.x_of(at as f64 + 0.5), y_of(recording.at(at)?[channel])));
    let points: Vec<_> = (visible.start.saturating_sub(1)..=visible.end).filter_map(point).collect();
    // Separate segments, as the sharp joins of one path would throw spikes.
    points.windows(2).for_each(|ends| _ = painter.line_segment([ends[0], ends[1]], (1.2, colour)));
    if scale.units_per_point() < SAMPLES_PER_POINT_AS_DOTS {
        points.into_iter().for_each(|point| _ = painter.circle_filled(point, 2.5, colour));
    }
}
