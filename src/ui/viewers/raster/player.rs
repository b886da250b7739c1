//! Playing frames by animation and direction.

use std::ops::Range;
use std::time::Duration;

use egui::{ComboBox, DragValue, Ui};

use super::frames::Frames;
use crate::asset::{Frame, Raster};
use crate::export::Seen;
use crate::ui::playback;

const FRAMES_AHEAD: usize = 6;

pub struct Player {
    pub frame: usize,
    /// The animation and its direction; `None` for all frames in order.
    sequence: Option<(usize, usize)>,
    /// While playing, when the frame came on.
    shown_at: Option<f64>,
    is_looping: bool,
    /// Used where the file stores no timing.
    frames_per_second: f32,
}

impl Player {
    pub fn new(raster: &Raster) -> Self {
        let mut player = Self {
            frame: 0,
            sequence: None,
            shown_at: None,
            is_looping: true,
            frames_per_second: Raster::FRAME_SECONDS.recip(),
        };
        player.sequence = sequences(raster).next().map(|(sequence, _)| sequence);
        player.frame = player.frames(raster).start;
        player
    }

    pub fn seen(&self, raster: &Raster) -> Seen {
        let has_no_timing = raster.frames.iter().any(|frame| frame.seconds.is_none());
        Seen {
            frame: Some(self.frame),
            frames: Some(self.frames(raster)).filter(|frames| frames.len() < raster.frames.len()),
            frames_per_second: has_no_timing.then_some(self.frames_per_second),
            samples: None,
        }
    }

    pub fn stop(&mut self) {
        self.shown_at = None;
    }

    /// Goes to a frame, and to its animation unless all frames are playing.
    pub fn show(&mut self, raster: &Raster, frame: usize) {
        self.frame = frame.min(raster.frames.len().saturating_sub(1));
        if !self.frames(raster).contains(&self.frame) {
            self.sequence = sequences(raster).find(|(_, frames)| frames.contains(&self.frame)).map(|it| it.0);
        }
    }

    /// The frames that play.
    pub fn frames(&self, raster: &Raster) -> Range<usize> {
        let found = sequences(raster).find(|(sequence, _)| Some(*sequence) == self.sequence);
        found.map_or(0..raster.frames.len(), |(_, frames)| frames)
    }

    /// The frame so many steps on, going round.
    pub fn stepped(&self, raster: &Raster, by: isize) -> usize {
        let frames = self.frames(raster);
        let step = self.frame as isize - frames.start as isize + by;
        frames.start + step.rem_euclid(frames.len().max(1) as isize) as usize
    }

    fn is_over(&self, raster: &Raster) -> bool {
        !self.is_looping && self.frame + 1 >= self.frames(raster).end
    }

    pub fn ui(&mut self, ui: &mut Ui, raster: &Raster, frames: &mut Frames) {
        let now = ui.input(|input| input.time);
        if playback::play_ui(ui, self.shown_at.is_some()) {
            self.shown_at = self.shown_at.xor(Some(now));
            if self.shown_at.is_some() && self.is_over(raster) {
                self.frame = self.stepped(raster, 1);
            }
        }
        if let Some(by) = playback::step_ui(ui, "frame") {
            (self.frame, self.shown_at) = (self.stepped(raster, by), None);
        }
        playback::loop_ui(ui, &mut self.is_looping);
        if sequences(raster).any(|(_, frames)| frames.len() < raster.frames.len()) {
            self.sequence_ui(ui, raster);
        }
        if raster.frames.iter().any(|frame| frame.seconds.is_none()) {
            let speed = DragValue::new(&mut self.frames_per_second)
                .range(1.0..=60.0)
                .speed(0.1)
                .max_decimals(0)
                .suffix(" fps");
            ui.add(speed)
                .accessible_name("Frames a second")
                .on_hover_text("Frames a second. The file stores no timing.");
        }
        let label = raster.frames.get(self.frame).map_or("", |frame| &frame.label);
        ui.weak(format!("frame {} of {}  {label}", self.frame, raster.frames.len()));
        self.advance(ui.ctx(), now, raster, frames);
    }

    fn sequence_ui(&mut self, ui: &mut Ui, raster: &Raster) {
        const ALL: &str = "All frames";
        let (before, step) = (self.sequence, self.frame.saturating_sub(self.frames(raster).start));
        let current =
            before.and_then(|(index, direction)| Some((index, direction, raster.animations.get(index)?)));
        let combo = ComboBox::from_id_salt("animation")
            .selected_text(current.map_or(ALL, |it| &it.2.name))
            .show_ui(ui, |ui| {
                ui.selectable_value(&mut self.sequence, None, ALL);
                for (index, animation) in
                    raster.animations.iter().enumerate().filter(|(_, it)| !it.directions.is_empty())
                {
                    // Keep facing the same way, though animations differ in how many directions they have.
                    let facing = current.map_or(0, |(_, old, it)| {
                        old * animation.directions.len() / it.directions.len().max(1)
                    });
                    ui.selectable_value(&mut self.sequence, Some((index, facing)), &animation.name);
                }
            });
        combo.response.accessible_name("Animation").on_hover_text("Animation");
        if let Some((index, direction, animation)) = current.filter(|it| it.2.directions.len() > 1) {
            let name = |direction: usize| match animation.directions.get(direction) {
                Some((name, _)) if !name.is_empty() => name.clone(),
                _ => format!("direction {direction}"),
            };
            let combo =
                ComboBox::from_id_salt("direction").selected_text(name(direction)).show_ui(ui, |ui| {
                    for direction in 0..animation.directions.len() {
                        ui.selectable_value(&mut self.sequence, Some((index, direction)), name(direction));
                    }
                });
            combo.response.accessible_name("Direction").on_hover_text("Direction");
        }
        if self.sequence != before && self.sequence.is_some() {
            let frames = self.frames(raster);
            self.frame = frames.start + step % frames.len().max(1);
        }
    }

    fn advance(&mut self, ctx: &egui::Context, now: f64, raster: &Raster, frames: &mut Frames) {
        let Some(shown_at) = self.shown_at else { return };
        if self.is_over(raster) {
            self.stop();
            return ctx.request_repaint();
        }
        let own = raster.frames.get(self.frame).and_then(seconds_of);
        let seconds = f64::from(own.unwrap_or(self.frames_per_second.recip()));
        let is_next_ready = frames.get(self.stepped(raster, 1)).is_some();
        (2..=FRAMES_AHEAD).for_each(|ahead| _ = frames.get(self.stepped(raster, ahead as isize)));
        if now >= shown_at + seconds && is_next_ready {
            (self.frame, self.shown_at) =
                (self.stepped(raster, 1), Some((shown_at + seconds).max(now - seconds)));
        }
        ctx.request_repaint_after(Duration::from_secs_f64((shown_at + seconds - now).max(0.0)));
    }
}

/// How long a frame shows, if the data says so and can be believed.
pub fn seconds_of(frame: &Frame) -> Option<f32> {
    frame.seconds.filter(|it| (0.001..3600.0).contains(it))
}

/// Every direction of every animation that has frames, cut to the frames that exist.
fn sequences(raster: &Raster) -> impl Iterator<Item = ((usize, usize), Range<usize>)> {
    let all = raster.animations.iter().enumerate().flat_map(|(index, animation)| {
        animation
            .directions
            .iter()
            .enumerate()
            .map(move |(direction, (_, frames))| ((index, direction), frames))
    });
    all.map(|(sequence, it)| (sequence, it.start..it.end.min(raster.frames.len())))
        .filter(|(_, frames)| !frames.is_empty())
}
