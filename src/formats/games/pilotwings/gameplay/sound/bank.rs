//! The console's standard instrument bank: records that point at each other by offset.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::bytes::limits::Limit;
use crate::bytes::{Error, Label, Reader, Result, Span};
use crate::codec::n64::vadpcm::{MOST_PREDICTORS, PREDICTOR_BYTES};
use crate::formats::games::pilotwings::container::table::FILES;
use crate::formats::games::pilotwings::gameplay::read_named;

const FOLLOWED_BYTES: Limit = Limit {
    code: "limit.pw64.followed_bytes",
    name: "bytes of records that one sound bank refers to",
    max: 16 << 20,
};
const SIGNATURE: u16 = 0x4231;
const VADPCM: u8 = 0;
const RAW: u8 = 1;

/// What it takes to play one sound.
#[derive(Clone)]
pub struct Effect {
    pub rate: u32,
    /// In the sample data.
    pub data: Range<u64>,
    /// The fields that hold `data`.
    pub data_fields: Span,
    /// `None` for raw samples.
    pub predictors: Option<Span>,
    pub loop_range: Option<Range<usize>>,
}

/// An offset in the bank, and the field that holds it. 0 means none.
#[derive(Clone)]
struct Pointer {
    offset: u32,
    field: Span,
}

type Record = (Label, Box<dyn Fn(&mut Reader) -> Result<()>>);

pub struct Bank {
    bytes: Span,
    /// Records may be shared, so each is named after the first sound that uses it.
    records: BTreeMap<u32, Record>,
    followed: u64,
    pub effects: Vec<Result<Effect>>,
}

impl Bank {
    /// Follows every offset. The error is what stopped it short of the last sound.
    pub fn survey(bytes: Span) -> (Self, Result<()>) {
        let mut bank = Self { bytes, records: BTreeMap::new(), followed: 0, effects: Vec::new() };
        let result = bank.follow_all();
        (bank, result)
    }

    /// Records the fields of everything that the survey reached, in stored order.
    pub fn read_fields(&self, r: &mut Reader) {
        for (offset, (label, read)) in &self.records {
            let Some(gap) = (self.bytes.start + u64::from(*offset)).checked_sub(r.offset()) else { continue };
            // The survey has already met any error here, and charged it to a sound.
            let _ = super::skip_gap(r, gap).and_then(|()| r.group(label.clone(), read));
        }
        r.tail();
    }

    fn follow_all(&mut self) -> Result<()> {
        let start = Pointer { offset: 0, field: self.bytes.sub(0, 0) };
        for (index, bank) in present(self.follow(&start, "file".to_owned(), read_file)?).enumerate() {
            let (rate, instruments) = self.follow(&bank, format!("bank_{index}"), read_bank)?;
            for (index, instrument) in present(instruments).enumerate() {
                for sound in self.follow(&instrument, format!("instrument_{index}"), read_instrument)? {
                    FILES.check(self.effects.len() as u64)?;
                    let effect = self.follow_sound(&sound, rate);
                    self.effects.push(effect);
                }
            }
        }
        Ok(())
    }

    fn follow_sound(&mut self, sound: &Pointer, rate: u32) -> Result<Effect> {
        let name = {
            let index = self.effects.len();
            move |record: &str| format!("{record}_{index}")
        };
        let [envelope, key_map, wave] = self.follow(required(sound, "record")?, name("sound"), read_sound)?;
        self.follow_optional(&envelope, name("envelope"), read_envelope)?;
        self.follow_optional(&key_map, name("key_map"), read_key_map)?;
        let wave = self.follow(required(&wave, "wave")?, name("wave"), read_wave)?;
        let read_loop = if wave.book.is_some() { read_adpcm_loop } else { read_loop };
        let loop_range = self.follow_optional(&wave.repeat, name("loop"), read_loop)?;
        let predictors =
            wave.book.map(|book| self.follow(required(&book, "code book")?, name("code_book"), read_book));
        Ok(Effect {
            rate,
            data: wave.data,
            data_fields: wave.data_fields,
            predictors: predictors.transpose()?,
            loop_range,
        })
    }

    fn follow<T: 'static>(
        &mut self,
        pointer: &Pointer,
        name: String,
        read: fn(&mut Reader) -> Result<T>,
    ) -> Result<T> {
        if u64::from(pointer.offset) >= self.bytes.len {
            let message = format!(
                "the offset {:#X} is outside the bank, which has {} bytes",
                pointer.offset, self.bytes.len
            );
            return Err(Error::damaged("pw64.bank.offset", message).at(pointer.field.clone()));
        }
        self.records
            .entry(pointer.offset)
            .or_insert_with(|| (name.into(), Box::new(move |r| read(r).map(drop))));
        let (value, len) = Reader::quietly(&self.bytes.after(pointer.offset.into()), |r| {
            let start = r.offset();
            Ok((read(r)?, r.offset() - start))
        })?;
        // Lists that are shared could otherwise multiply without end.
        self.followed += len;
        FOLLOWED_BYTES.check(self.followed).map(|()| value)
    }

    fn follow_optional<T: 'static>(
        &mut self,
        pointer: &Pointer,
        name: String,
        read: fn(&mut Reader) -> Result<T>,
    ) -> Result<Option<T>> {
        (pointer.offset != 0).then(|| self.follow(pointer, name, read)).transpose()
    }
}

fn present(pointers: Vec<Pointer>) -> impl Iterator<Item = Pointer> {
    pointers.into_iter().filter(|pointer| pointer.offset != 0)
}

fn required<'a>(pointer: &'a Pointer, what: &str) -> Result<&'a Pointer> {
    let absent = || {
        Error::damaged("pw64.bank.missing_part", format!("the sound has no {what}")).at(pointer.field.clone())
    };
    if pointer.offset == 0 { Err(absent()) } else { Ok(pointer) }
}

fn read_pointer(r: &mut Reader, name: &'static str) -> Result<Pointer> {
    let offset = r.hex::<u32>((name, "From the start of the .CTL payload; 0 for none."))?;
    Ok(Pointer { offset, field: r.last_span() })
}

fn read_pointers(r: &mut Reader, name: &'static str, count: u16) -> Result<Vec<Pointer>> {
    Ok(r.array(name, count.into(), 4, |r| read_pointer(r, "offset"))?.items)
}

fn read_file(r: &mut Reader) -> Result<Vec<Pointer>> {
    let signature = r.hex::<u16>("signature")?;
    if signature != SIGNATURE {
        return Err(r.damaged(
            "pw64.bank.signature",
            format!("the bank starts with {signature:#06X}, not {SIGNATURE:#06X}"),
        ));
    }
    let count = r.u16("bank_count")?;
    read_pointers(r, "banks", count)
}

fn read_bank(r: &mut Reader) -> Result<(u32, Vec<Pointer>)> {
    let count = r.u16("instrument_count")?;
    r.skip("padding", 2)?;
    let rate = r.u32("sample_rate")?;
    if !(1..=192_000).contains(&rate) {
        return Err(r.damaged("pw64.bank.rate", format!("{rate} Hz cannot be a sample rate")));
    }
    let percussion = read_pointer(r, "percussion")?;
    let mut instruments = read_pointers(r, "instruments", count)?;
    instruments.push(percussion);
    Ok((rate, instruments))
}

fn read_bytes(r: &mut Reader, names: &[&'static str]) -> Result<()> {
    names.iter().try_for_each(|name| r.u8(*name).map(drop))
}

fn read_instrument(r: &mut Reader) -> Result<Vec<Pointer>> {
    read_bytes(r, &["volume", "pan", "priority", "flags"])?;
    for name in ["tremolo", "vibrato"] {
        r.tuple::<u8, _>(name, ["type", "rate", "depth", "delay"])?;
    }
    r.i16("bend_range")?;
    let count = r.u16("sound_count")?;
    read_pointers(r, "sounds", count)
}

fn read_sound(r: &mut Reader) -> Result<[Pointer; 3]> {
    let pointers = [read_pointer(r, "envelope")?, read_pointer(r, "key_map")?, read_pointer(r, "wave")?];
    read_bytes(r, &["pan", "volume"])?;
    r.skip("padding", 2)?;
    Ok(pointers)
}

fn read_envelope(r: &mut Reader) -> Result<()> {
    r.tuple::<i32, _>("microseconds", ["attack", "decay", "release"])?;
    read_bytes(r, &["attack_volume", "decay_volume"])
}

fn read_key_map(r: &mut Reader) -> Result<()> {
    read_bytes(r, &["lowest_velocity", "highest_velocity", "lowest_key", "highest_key", "base_key"])?;
    r.value::<i8>(("detune", "In cents.")).map(drop)
}

struct Wave {
    data: Range<u64>,
    data_fields: Span,
    repeat: Pointer,
    book: Option<Pointer>,
}

fn read_wave(r: &mut Reader) -> Result<Wave> {
    let start = u64::from(r.hex::<u32>(("data_offset", "From the start of the .TBL payload."))?);
    let data_fields = r.last_span().sub(0, 8);

    let data = start..start + u64::from(r.u32("data_length")?);
    let coding = read_named(r, "type", &["VADPCM", "raw 16-bit"])?;
    if coding > RAW {
        return Err(r.damaged("pw64.bank.wave_type", format!("there is no wave type {coding}")));
    }
    r.skip("padding", 3)?;
    let repeat = read_pointer(r, "loop")?;
    Ok(Wave {
        data,
        data_fields,
        repeat,
        book: (coding == VADPCM).then(|| read_pointer(r, "code_book")).transpose()?,
    })
}

fn read_loop(r: &mut Reader) -> Result<Range<usize>> {
    let range = r.u32("start")? as usize..r.u32("end")? as usize;
    if r.u32("count")? == u32::MAX {
        r.last().means(|| "for ever");
    }
    Ok(range)
}

fn read_adpcm_loop(r: &mut Reader) -> Result<Range<usize>> {
    let range = read_loop(r)?;
    r.values::<i16>(("state", "The decoder's samples at the start of the loop."), 16)?;
    Ok(range)
}

fn read_book(r: &mut Reader) -> Result<Span> {
    let order = r.u32("order")?;
    if order != 2 {
        return Err(Error::unsupported(
            "pw64.bank.order",
            format!("predictors of order {order} are not supported"),
        ));
    }
    let count = r.u32("predictor_count")? as usize;
    if count > MOST_PREDICTORS {
        return Err(
            r.damaged("pw64.bank.predictors", format!("frames cannot choose among {count} predictors"))
        );
    }
    r.lazy_array("predictors", count, PREDICTOR_BYTES, |r| r.values::<i16>("weights", 16))?;
    Ok(r.last_span())
}
