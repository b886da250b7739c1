//! A timeline's pictures, each shown at its time.

use egui::Ui;

use crate::asset::Raster;
use crate::ui::playback::Transport;
use crate::ui::viewers::raster::{RasterViewer, seconds_of};
use crate::ui::{Action, Cx};

const FRAMES_AHEAD: usize = 8;

pub struct Film {
    viewer: RasterViewer,
    /// When each frame ends, in seconds.
    ends: Vec<f64>,
}

fn ends(raster: &Raster) -> Vec<f64> {
    let seconds = raster.frames.iter().map(seconds_of);
    let ends = seconds.scan(0.0, |time, seconds| {
        *time += f64::from(seconds.unwrap_or(Raster::FRAME_SECONDS));
        Some(*time)
    });
    ends.collect()
}

impl Film {
    pub fn new(raster: Raster) -> Self {
        Self { ends: ends(&raster), viewer: RasterViewer::new(raster) }
    }

    pub fn set_raster(&mut self, raster: Raster) {
        self.ends = ends(&raster);
        self.viewer.set_raster(raster);
    }

    pub fn frame(&self) -> usize {
        self.viewer.frame()
    }

    pub fn seconds(&self) -> f64 {
        self.ends.last().copied().unwrap_or(0.0)
    }

    /// The last frame stays until the sound is over.
    fn frame_at(&self, seconds: f64) -> usize {
        self.ends.partition_point(|end| *end <= seconds).min(self.ends.len().saturating_sub(1))
    }

    fn stop_at(&self, frame: usize, transport: &mut Transport) {
        transport.pause();
        transport.seek(frame.checked_sub(1).and_then(|before| self.ends.get(before)).copied().unwrap_or(0.0));
    }

    pub fn step(&self, by: isize, transport: &mut Transport) {
        let frame = self.frame_at(transport.seconds()).saturating_add_signed(by);
        self.stop_at(frame.min(self.ends.len().saturating_sub(1)), transport);
    }

    pub fn status_ui(&self, ui: &mut Ui) {
        let (count, digits) = (self.ends.len(), self.ends.len().to_string().len());
        let text = egui::RichText::new(format!("frame {:digits$} of {count}", self.viewer.frame()));
        ui.add(egui::Label::new(text.monospace().weak()).extend());
    }

    pub fn ui(&mut self, ui: &mut Ui, transport: &mut Transport, cx: &mut Cx) {
        // The sound never waits: where decoding falls behind, the last picture stays and frames are dropped.
        let due = self.frame_at(transport.seconds());
        if self.viewer.prepare(due) {
            self.viewer.set_frame(due);
        }
        if transport.is_playing() {
            (1..=FRAMES_AHEAD)
                .for_each(|ahead| _ = self.viewer.prepare((due + ahead) % self.ends.len().max(1)));
        }
        let (shown, earlier_actions) = (self.viewer.frame(), cx.actions.len());
        self.viewer.picture_ui(ui, cx);
        let is_picked = cx.actions[earlier_actions..].iter().any(|action| matches!(action, Action::Pick(_)));
        // The viewer goes by itself to a frame that the selected bytes make.
        if self.viewer.frame() != shown || (is_picked && transport.is_playing()) {
            self.stop_at(self.viewer.frame(), transport);
        }
    }
}
