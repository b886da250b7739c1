//! The sector that starts each animation. Its structure is inferred from one published sample.

use crate::asset::{Asset, Kind, Row, Table};
use crate::bytes::{Error, Reader, Result, Severity, Span, guess};
use crate::formats::{Content, Context, Identity};

const LAST_TIME: u16 = 0xFFFF;
const PLAY: u8 = 1;
const END_OF_LIST: [u8; 6] = [0, 0, 0, 0, 0xFF, 0];

pub struct Event {
    pub time: u16,
    pub opcode: u8,
    pub parameters: Vec<u16>,
    pub span: Span,
}

#[derive(Default)]
pub struct Descriptor {
    pub block_lengths: Vec<u32>,
    pub events: Vec<Event>,
}

impl Descriptor {
    /// Fails with the first test that the sector does not pass.
    pub fn test(sector: &Span) -> Result<Self> {
        Reader::quietly(sector, Self::read)
    }

    /// Records the blocks if the sector passes its tests, and otherwise notes why it does not.
    pub fn record(r: &mut Reader, sector: &Span) -> Option<Self> {
        match Self::test(sector) {
            Ok(_) => r.attempt(|r| {
                r.open(sector, |r| r.group(guess("descriptor", "Its layout is inferred."), Self::read))
            }),
            Err(failure) => {
                let failure = failure.into_problem();
                let message = format!("the descriptor does not fit the inferred layout: {}", failure.message);
                r.report("merlin.descriptor.layout", Severity::Note, failure.span, message);
                r.attempt(|r| r.open(sector, |r| r.skip("unknown_descriptor", r.remaining())));
                None
            }
        }
    }

    /// The parameter of opcode 1, which may be the number of frames.
    pub fn frame_count(&self) -> Option<u16> {
        self.events.iter().find(|event| event.opcode == PLAY)?.parameters.first().copied()
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let mut descriptor = Self::default();
        r.group("blocks", |r| {
            while !r.peek().starts_with(&[0; 4]) {
                r.group(descriptor.block_lengths.len(), |r| descriptor.read_block(r))?;
            }
            Ok(())
        })?;
        r.u32(("end", "A length of zero."))?;
        if descriptor.events.is_empty() {
            return Err(
                r.damaged("merlin.descriptor.no_events", "there is no second block to hold the events")
            );
        }
        r.tail();
        Ok(descriptor)
    }

    fn read_block(&mut self, r: &mut Reader) -> Result<()> {
        let len = r.u32(("length", "Counts itself."))?;
        let body = (len as usize).checked_sub(4).filter(|body| *body <= r.remaining());
        let body = body.ok_or_else(|| {
            r.damaged("merlin.descriptor.block", format!("a block of {len} bytes cannot lie in the sector"))
        })?;
        self.block_lengths.push(len);
        r.limited(body, |r| match self.block_lengths.len() {
            1 if body >= 28 => read_set_up(r),
            2 => read_events(r).map(|events| self.events = events),
            _ => Ok(()),
        })
    }
}

fn read_set_up(r: &mut Reader) -> Result<()> {
    r.u8(("screen_sectors", "40 sectors hold one 384x240 screen."))?;
    r.tuple::<u8, _>("channels", ["sound", "video", "background"])?;
    r.skip("unknown_0x04", 10)?;
    r.tuple::<u16, _>(("list_offsets", "From the start of the block's body."), ["a", "b"])?;
    r.u16(("item_size", "Or a count."))?;
    r.skip("unknown_0x14", 8)?;
    for name in ["list_a", "list_b"] {
        let Some(count) = r.peek().as_chunks().0.iter().position(|item| *item == END_OF_LIST) else { break };
        r.group(name, |r| {
            (0..count).try_for_each(|_| r.skip("unknown_item", END_OF_LIST.len()))?;
            r.skip("end", END_OF_LIST.len())
        })?;
    }
    Ok(())
}

fn read_events(r: &mut Reader) -> Result<Vec<Event>> {
    r.u8(("rate", "Perhaps frames a second."))?;
    r.skip("unknown_0x01", 5)?;
    r.group("events", |r| {
        let mut events: Vec<Event> = Vec::new();
        while r.remaining() > 0 {
            let event = r.group(events.len(), read_event)?;
            r.last().means(|| format!("at {}: opcode {} {:?}", event.time, event.opcode, event.parameters));
            if events.last().is_some_and(|last| last.time > event.time) {
                return Err(r.damaged("merlin.event.order", "an event comes before the one that precedes it"));
            }
            events.push(event);
        }
        match events.last() {
            Some(last) if last.time == LAST_TIME => Ok(events),
            _ => Err(r.damaged("merlin.event.last", "the last event's time is not 0xFFFF")),
        }
    })
}

fn read_event(r: &mut Reader) -> Result<Event> {
    let start = r.offset();
    let (time, len) = (r.u16("time")?, r.u8(("length", "Of the whole event."))?);
    if len < 4 || !len.is_multiple_of(2) {
        return Err(Error::damaged("merlin.event.size", format!("an event cannot be {len} bytes long"))
            .at(r.last_span()));
    }
    let opcode = r.u8("opcode")?;
    let parameters = (2..len / 2).map(|_| r.u16("parameter")).collect::<Result<_>>()?;
    Ok(Event { time, opcode, parameters, span: r.since(start) })
}

pub struct DescriptorSector(Span);

impl DescriptorSector {
    pub fn identity(payload: &Span) -> Identity {
        let kind = if Descriptor::test(payload).is_ok() { Kind::Table } else { Kind::Data };
        Identity::new(kind, "descriptor", Self(payload.clone()))
    }
}

impl Content for DescriptorSector {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let Some(descriptor) = Descriptor::record(r, &self.0) else { return Ok(Asset::None) };
        cx.fact("Layout", "inferred from one real sample; this sector passes its tests");
        cx.fact("Block lengths", joined(&descriptor.block_lengths));
        let rows = descriptor.events.into_iter().map(|Event { time, opcode, parameters, span }| {
            let reading = match (time, opcode) {
                (LAST_TIME, _) => "end",
                (_, 0) => "set up the display?",
                (_, PLAY) => "play this many frames?",
                _ => "unknown",
            };
            let cells = vec![time.into(), opcode.into(), joined(&parameters).into(), reading.into()];
            Row { cells, span: Some(span), ..Row::default() }
        });
        Ok(Asset::Table(Table::new(&["time", "opcode", "parameters", "reading (inferred)"], rows)))
    }
}

fn joined(numbers: &[impl ToString]) -> String {
    numbers.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::Layer;

    /// The fields of the one published descriptor's second block, after an empty first.
    fn sector(times: [u16; 2]) -> Span {
        let [first, last] = times.map(u16::to_be_bytes);
        let parts: [&[u8]; 6] = [
            &[0, 0, 0, 4, 0, 0, 0, 20, 10, 1, 3, 20, 0, 0],
            &first,
            &[6, 1, 0, 180],
            &last,
            &[4, 19],
            &[0; 8],
        ];
        Layer::of_bytes("sector", parts.concat()).all()
    }

    #[test]
    fn events_must_be_in_order_and_end_properly() {
        assert_eq!(Descriptor::test(&sector([1, LAST_TIME])).unwrap().frame_count(), Some(180));
        for (times, cause) in [([5, 4], "merlin.event.order"), ([1, 2], "merlin.event.last 0xFFFF")] {
            assert!(Descriptor::test(&sector(times)).err().unwrap().placed().contains(cause));
        }
    }
}
