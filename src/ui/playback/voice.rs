//! A sound on its way to the sound device.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::{Excerpt, device};
use crate::asset::Sound;
use crate::bytes::{Error, Result};
use crate::jobs::{Job, Progress};

/// How soon a jump, or the end of playing, is noticed.
const FEEDING_INTERVAL: Duration = Duration::from_millis(10);

/// Where the sound has got to, in samples. Past its end it counts on in silence.
#[derive(Default)]
pub struct Cursor {
    pub position: usize,
    pub repeat: Option<Range<usize>>,
    excerpts: Vec<Excerpt>,
}

impl Cursor {
    /// Waits in silence where nothing has been decoded yet.
    fn fill(&mut self, channels: usize, output: &mut [i16]) {
        output.fill(0);
        for slot in output.chunks_exact_mut(channels) {
            if let Some(repeat) = self.repeat.as_ref().filter(|repeat| self.position >= repeat.end) {
                self.position = repeat.start;
            }
            let Some(excerpt) = self.excerpts.iter().find(|it| it.range().contains(&self.position)) else {
                return;
            };
            excerpt.at(self.position).inspect(|samples| slot.copy_from_slice(samples));
            self.position += 1;
        }
    }

    /// The pages to hold, the more urgent first.
    fn wanted(&self) -> [usize; 2] {
        [self.position, self.repeat.as_ref().map_or(self.position, |it| it.start)].map(Excerpt::page_of)
    }
}

/// Decodes what the cursor lacks, and drops what it has passed. The device is not kept waiting meanwhile.
fn feed(cursor: &Mutex<Cursor>, sound: &Sound, progress: &Progress) -> Result<()> {
    let wanted = cursor.lock().wanted();
    for page in wanted {
        if !cursor.lock().excerpts.iter().any(|it| it.page() == page) {
            let excerpt = Excerpt::decode(sound, page, progress)?;
            cursor.lock().excerpts.push(excerpt);
        }
    }
    cursor.lock().excerpts.retain(|it| wanted.contains(&it.page()));
    Ok(())
}

/// Plays until it is dropped. Opening a device can take a while, so a thread of its own holds and feeds it.
pub struct Voice {
    pub cursor: Arc<Mutex<Cursor>>,
    pub rate: f64,
    playing: Job<Result<()>>,
}

impl Voice {
    pub fn start(sound: Sound, seconds: f64) -> Self {
        let rate = f64::from(sound.rate.max(1));
        let cursor =
            Arc::new(Mutex::new(Cursor { position: (seconds * rate) as usize, ..Cursor::default() }));
        let shared = cursor.clone();
        let play = move |progress: &Progress| {
            let (channels, cursor) = (sound.channels.max(1), shared.clone());
            let fill = move |output: &mut [i16]| cursor.lock().fill(channels.into(), output);
            let _device = device::open(channels.into(), sound.rate.max(1), fill)
                .map_err(|cause| Error::io("cannot open a device", cause))?;
            while progress.check().is_ok() {
                feed(&shared, &sound, progress)?;
                std::thread::sleep(FEEDING_INTERVAL);
            }
            Ok(())
        };
        Self { cursor, rate, playing: Job::spawn(play, || ()) }
    }

    /// Why it has fallen silent. That is given once.
    pub fn failure(&self) -> Option<Error> {
        self.playing.wait(Duration::ZERO)?.unwrap_or_else(|interrupted| Err(interrupted.into())).err()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::playback::excerpt::tests::{Steps, sound};

    fn fed(sound: &Sound, cursor: Cursor) -> Cursor {
        let cursor = Mutex::new(cursor);
        feed(&cursor, sound, &Progress::default()).unwrap();
        cursor.into_inner()
    }

    fn played<const N: usize>(cursor: &mut Cursor) -> [i16; N] {
        let mut output = [9; N];
        cursor.fill(2, &mut output);
        output
    }

    #[test]
    fn the_device_gets_the_loop_without_a_gap_and_silence_past_the_end() {
        let sound = sound(2, 3, vec![1, -1, 2, -2, 3, -3]);
        let mut cursor = fed(&sound, Cursor { repeat: Some(1..3), ..Cursor::default() });
        assert_eq!(played(&mut cursor), [1, -1, 2, -2, 3, -3, 2, -2, 3, -3]);
        (cursor.position, cursor.repeat) = (2, None);
        assert_eq!(played(&mut cursor), [3, -3, 0, 0, 0, 0, 0, 0, 0, 0]);
        assert_eq!(cursor.position, 7);
    }

    #[test]
    fn a_long_sound_is_fed_ahead_of_the_cursor_and_dropped_behind_it() {
        let sound = sound(2, 1 << 29, Steps);
        let mut cursor = fed(&sound, Cursor::default());
        cursor.position = Excerpt::LEN - 1;
        let mut cursor = fed(&sound, cursor);
        assert_eq!(played(&mut cursor), [2097, -2097, 2097, -2097]);

        (cursor.position, cursor.repeat) = (9_000_000, Some(1000..9_000_001));
        assert_eq!((played(&mut cursor), cursor.position), ([0, 0], 9_000_000), "it waits after a jump");
        let mut cursor = fed(&sound, cursor);
        assert_eq!(played(&mut cursor), [9000, -9000, 1, -1]);
        assert_eq!(cursor.excerpts.len(), 2);
    }
}
