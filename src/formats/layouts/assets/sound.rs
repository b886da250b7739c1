//! `-sound`

use super::Maker;
use crate::asset::Sound;
use crate::codec::catalogue::{Pcm, SampleFormat};
use crate::formats::layouts::datum::StructId;
use crate::formats::layouts::program::SoundKey;
use crate::formats::layouts::run::{Failure, Machine, Outcome, Scope};

const RATES: std::ops::RangeInclusive<f64> = 100.0..=1_000_000.0;
const CHANNELS: std::ops::RangeInclusive<u16> = 1..=32;

impl Maker<'_> {
    pub(super) fn sound(&mut self, machine: &mut Machine, key: &SoundKey, this: StructId) -> Outcome<Sound> {
        let (scope, line) = (Scope::of(this), &machine.program.expressions[key.data].at);
        let wrong = |message: String| Failure::new("layout.sound", message).on_line(line);
        let data = machine.evaluate(key.data, &scope)?;
        let data = self.view.data(machine, &data).map_err(|failure| failure.on_line(line))?;
        let format = machine
            .choose(&key.format, &scope)?
            .ok_or_else(|| wrong("no case gives its format".to_owned()))?
            .1;
        let rate = key.rate.map_or(Ok(*RATES.start()), |rate| machine.float(rate, &scope))?;
        let channels = key.channels.map_or(Ok(1), |channels| machine.count(channels, &scope))?;
        if !RATES.contains(&rate) || !CHANNELS.contains(&channels) {
            return Err(wrong(format!("{channels} channels at {rate} samples a second cannot be played")));
        }
        let sound = match *format {
            SampleFormat::Plain(scalar) => Pcm { scalar, rate: rate.round() as u32, channels }.sound(&data),
            SampleFormat::Coded(coding) => coding.sound(&data, rate.round() as u32),
        };
        let sound = sound.map_err(|error| Failure::from(error).on_line(line))?;
        let mut bound = |id| Ok(machine.integer(id, &scope)?.clamp(0, sound.len as i128) as usize);
        let bounds = key.repeat.iter().map(|id| bound(*id)).collect::<Outcome<Vec<_>>>()?;
        let loop_range = bounds.first().map(|start| *start..bounds.get(1).copied().unwrap_or(sound.len));
        Ok(Sound { loop_range: loop_range.filter(|range| !range.is_empty()), ..sound })
    }
}
