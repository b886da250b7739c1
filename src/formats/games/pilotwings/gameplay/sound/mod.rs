//! `UVSX`: the sound effects, as an instrument bank in `.CTL` and its samples in `.TBL`.

mod bank;

use std::collections::HashSet;

use self::bank::{Bank, Effect};
use crate::asset::{Asset, Kind, Row, Sound, Table};
use crate::bytes::{Error, Layer, Naming, Reader, Result, Role, Span, Value, Values};
use crate::codec::n64::vadpcm::{self, CodeBook, FRAME_BYTES, FRAME_SAMPLES};
use crate::formats::games::pilotwings::container::form;
use crate::formats::games::pilotwings::container::form::{Stored, Tag};
use crate::formats::games::pilotwings::game::Subject;
use crate::formats::{Content, Context, Entry, Identity};

const COLUMNS: [&str; 6] = ["sound", "coding", "rate", "samples", "seconds", "loops"];
const RAW_SAMPLE_BYTES: usize = 2;

/// One sound and its sample data.
struct Wave {
    effect: Effect,
    data: Span,
    layer: Layer,
}

impl Wave {
    fn coding(&self) -> &'static str {
        if self.effect.predictors.is_some() { "VADPCM" } else { "PCM16" }
    }

    fn samples(&self) -> usize {
        let len = self.data.len as usize;
        if self.effect.predictors.is_some() {
            len / FRAME_BYTES * FRAME_SAMPLES
        } else {
            len / RAW_SAMPLE_BYTES
        }
    }
}

fn payload(stored: &Stored, tag: &Tag) -> Result<Span> {
    stored
        .chunks()
        .find(|chunk| chunk.tag == *tag)
        .map(|chunk| chunk.payload())
        .ok_or_else(|| stored.lacks(tag))
}

fn waves(bank: &Bank, samples: &Span) -> Vec<Result<Wave>> {
    let waves = bank.effects.iter().cloned().enumerate().map(|(index, effect)| {
        let effect = effect?;
        if effect.data.end > samples.len {
            let message = format!(
                "the samples would end at {:#X}, but .TBL has {} bytes",
                effect.data.end, samples.len
            );
            return Err(Error::damaged("pw64.sound.past_end", message).at(effect.data_fields));
        }
        let data = samples.sub(effect.data.start, effect.data.end - effect.data.start);
        Ok(Wave { effect, layer: data.to_layer(format!("sound {index}")), data })
    });
    waves.collect()
}

pub fn entries(stored: &Stored) -> Vec<Entry> {
    let (Ok(bank), Ok(samples)) = (payload(stored, b".CTL"), payload(stored, b".TBL")) else {
        return Vec::new();
    };
    let mut claimed = HashSet::new();
    let entries =
        waves(&Bank::survey(bank).0, &samples).into_iter().enumerate().map(|(index, wave)| match wave {
            Ok(wave) => {
                let is_derived = !claimed.insert(wave.data.start);
                Entry {
                    is_derived,
                    ..Entry::known(
                        index.to_string(),
                        wave.layer.clone(),
                        Identity::new(Kind::Sound, wave.coding(), wave),
                    )
                }
            }
            Err(error) => Entry::derived(index.to_string(), Identity::failed(error)),
        });
    entries.collect()
}

/// Bytes between records: padding if they are zeros.
fn skip_gap(r: &mut Reader, len: u64) -> Result<()> {
    r.limited(len as usize, |r| {
        r.tail();
        Ok(())
    })
}

fn hand_on_samples(r: &mut Reader, waves: &[Result<Wave>]) -> Result<()> {
    let mut stored: Vec<_> = waves
        .iter()
        .enumerate()
        .filter_map(|(index, wave)| Some((index, &wave.as_ref().ok()?.data)))
        .collect();
    stored.sort_by_key(|(_, data)| data.start);
    for (index, data) in stored {
        if let Some(gap) = data.start.checked_sub(r.offset()) {
            skip_gap(r, gap)?;
            r.bytes(index, data.len as usize)?;
            r.last().mark(Role::Member);
        }
    }
    r.tail();
    Ok(())
}

pub fn decode(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let stored = &subject.own.stored;
    let (bank_bytes, samples) = (payload(stored, b".CTL"), payload(stored, b".TBL"));
    let survey = bank_bytes.clone().map(Bank::survey);
    let waves = match (&survey, &samples) {
        (Ok((bank, _)), Ok(samples)) => waves(bank, samples),
        _ => Vec::new(),
    };
    stored.read(r, |r, _| {
        let is_here = |payload: &Result<Span>| payload.as_ref().is_ok_and(|payload| *payload == r.ahead());
        match &survey {
            Ok((bank, _)) if is_here(&bank_bytes) => bank.read_fields(r),
            _ if is_here(&samples) => hand_on_samples(r, &waves)?,
            _ => form::ignore(r),
        }
        Ok(())
    })?;
    r.recover(survey?.1);
    samples?;
    cx.fact("Sounds", waves.len());
    let rows = waves.iter().enumerate().map(|(index, wave)| {
        let mut row = Row { cells: vec![index.into()], is_flagged: wave.is_err(), ..Row::default() };
        row.links.push(("sound", subject.own.address.join(index)));
        if let Ok(wave) = wave {
            let seconds = (wave.samples() as f32 / wave.effect.rate as f32 * 1000.0).round() / 1000.0;
            let loops = wave.effect.loop_range.is_some();
            row.cells.extend([
                wave.coding().into(),
                wave.effect.rate.into(),
                wave.samples().into(),
                seconds.into(),
                loops.into(),
            ]);
            row.span = Some(wave.data.clone());
        }
        row.cells.resize(COLUMNS.len(), Value::None);
        row
    });
    Ok(Asset::Table(Table::new(&COLUMNS, rows)))
}

impl Content for Wave {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let (all, rate, len) = (self.layer.all(), self.effect.rate, self.samples());
        let raw = r.open(&all, |r| {
            let raw = match self.effect.predictors {
                Some(_) => {
                    r.lazy_array("frames", len / FRAME_SAMPLES, FRAME_BYTES, read_frame).map(|_| None)?
                }
                None => Some(r.values::<i16>("samples", len)?),
            };
            r.last().mark_naming(Naming::Alike);
            r.rest("padding");
            Ok(raw)
        })?;
        let mut sound = match &self.effect.predictors {
            Some(predictors) => vadpcm::checked_sound(&all, CodeBook::read(predictors)?, rate)?,
            None => {
                Sound::mono(rate, raw.iter().flat_map(Values::iter).collect(), all, RAW_SAMPLE_BYTES as u64)
            }
        };
        sound.loop_range =
            self.effect.loop_range.clone().map(|it| it.start..it.end.min(len)).filter(|it| !it.is_empty());
        cx.fact("Coding", self.coding());
        Ok(Asset::Sound(sound))
    }
}

fn read_frame(r: &mut Reader) -> Result<()> {
    r.hex::<u8>("header")?;
    r.last().bits("shift", 0xF0).bits("predictor", 0x0F);
    r.skip(("residuals", "Sixteen signed nibbles, the high one first."), FRAME_BYTES - 1)
}
