//! A recording on its way to the sound device.

use std::ops::Range;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, OnceLock};

use maudio::MaResult;
use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::Device;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};
use parking_lot::Mutex;

use super::Recording;

/// All but the null backend, which would swallow the sound without a word.
const BACKENDS: [Backend; 9] = {
    use Backend::{Alsa, Audio4, CoreAudio, DSound, Jack, Oss, PulseAudio, Sndio, Wasapi};
    [Wasapi, DSound, CoreAudio, Sndio, Audio4, Oss, PulseAudio, Alsa, Jack]
};

/// Where the sound has got to, in samples. Past the recording's end it counts on in silence.
#[derive(Default)]
pub struct Cursor {
    pub position: usize,
    pub repeat: Option<Range<usize>>,
}

impl Cursor {
    fn fill(&mut self, recording: &Recording, output: &mut [i16]) {
        for slot in output.chunks_exact_mut(recording.channels) {
            if let Some(repeat) = self.repeat.as_ref().filter(|repeat| self.position >= repeat.end) {
                self.position = repeat.start;
            }
            match recording.at(self.position) {
                Some(samples) => slot.copy_from_slice(samples),
                None => slot.fill(0),
            }
            self.position += 1;
        }
    }
}

/// Plays until it is dropped. Opening a device can take a while, so a thread of its own holds it.
pub struct Voice {
    pub cursor: Arc<Mutex<Cursor>>,
    pub rate: f64,
    opened: Arc<OnceLock<Result<(), String>>>,
    _hang_up: Sender<()>,
}

impl Voice {
    pub fn start(recording: Arc<Recording>, seconds: f64) -> Self {
        let (_hang_up, held) = channel();
        let rate = f64::from(recording.rate);
        let cursor = Arc::new(Mutex::new(Cursor { position: (seconds * rate) as usize, repeat: None }));
        let voice = Self { cursor: cursor.clone(), rate, opened: Arc::default(), _hang_up };
        let opened = voice.opened.clone();
        std::thread::spawn(move || {
            let device = open(recording, cursor);
            opened.get_or_init(|| device.as_ref().map(drop).map_err(ToString::to_string));
            let _ = held.recv();
        });
        voice
    }

    /// Whether the device plays, or why not. `None` while it is being opened.
    pub fn state(&self) -> Option<&Result<(), String>> {
        self.opened.get()
    }
}

fn open(recording: Arc<Recording>, cursor: Arc<Mutex<Cursor>>) -> MaResult<Device<i16>> {
    let context = ContextBuilder::new().preferred_backends(BACKENDS).build()?;
    let mut device = DeviceBuilder::playback()
        .i16()
        .context(&context)
        .playback_channels(recording.channels as u32)
        .sample_rate(SampleRate::Custom(recording.rate))
        .with_callback(move |_, output| cursor.lock().fill(&recording, output))?;
    device.device_start()?;
    Ok(device)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::playback::recording::tests::recording;

    #[test]
    fn the_device_gets_the_loop_without_a_gap_and_silence_past_the_end() {
        let recording = recording(2, vec![1, -1, 2, -2, 3, -3]);
        let mut output = [9; 10];
        Cursor { position: 0, repeat: Some(1..3) }.fill(&recording, &mut output);
        assert_eq!(output, [1, -1, 2, -2, 3, -3, 2, -2, 3, -3]);
        Cursor { position: 2, repeat: None }.fill(&recording, &mut output);
        assert_eq!(output, [3, -3, 0, 0, 0, 0, 0, 0, 0, 0]);
    }
}
