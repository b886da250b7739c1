//! Making the first frame a finished one.
//!
//! Each pane asks for its contents when it is first drawn, and most arrive sooner than a frame is painted.
//! The window is not on screen yet, so it is laid out again as they arrive, and painted once.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use super::task;

const MOST_PASSES: NonZeroUsize = NonZeroUsize::new(16).unwrap();

pub struct FirstFrame {
    /// What is slower than this is shown as it loads.
    pub patience: Duration,
    started: Option<Instant>,
}

impl Default for FirstFrame {
    fn default() -> Self {
        Self { patience: Duration::from_millis(80), started: None }
    }
}

impl FirstFrame {
    pub fn allow_passes(ctx: &egui::Context) {
        ctx.options_mut(|options| options.max_passes = MOST_PASSES);
    }

    /// Call it at the end of every pass.
    pub fn end_pass(&mut self, ctx: &egui::Context) {
        if ctx.cumulative_frame_nr() > 0 {
            return ctx.options_mut(|options| options.max_passes = egui::Options::default().max_passes);
        }
        let deadline = *self.started.get_or_insert_with(Instant::now) + self.patience;
        while task::any_running(ctx) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_micros(100));
        }
        if Instant::now() < deadline && ctx.has_requested_repaint() {
            ctx.request_discard("the first frame is not finished");
        }
    }
}
