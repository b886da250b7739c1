//! What lies between a module's header and its CRC.

use super::header::Header;
use crate::bytes::{Field, Hex, Ranges, Reader, Result, Span};

pub fn read(r: &mut Reader, header: &Header) {
    let body = &header.body;
    let mut known = Vec::new();
    for (label, span) in &header.names {
        r.attempt(|r| r.open(span, |r| r.text(*label, r.remaining())));
        known.push(span.range());
    }
    if let Some(data) = header.data() {
        r.member("data", &data);
        known.push(data.range());
    }
    let mut read_at = |start: Option<u64>, label: &'static str, read: fn(&mut Reader) -> Result<()>| {
        let Some(start) = start else { return };
        let end = r.attempt(|r| r.at(start, |r| r.group(label, read).map(|()| r.offset())));
        known.extend(end.map(|end| start..end));
    };
    read_at(header.initial_data, "initial_data", read_initial_data);
    read_at(header.relocations, "relocations", read_relocations);

    // No field says where the code ends. It is what the other parts leave.
    let (known, mut reached): (Ranges, _) = (known.into_iter().collect(), body.start);
    let ends = known.within(body.range()).chain(std::iter::once(body.end()..body.end()));
    for next in ends {
        let gap = body.layer.span(reached, next.start - reached);
        reached = next.end;
        r.attempt(|r| {
            r.open(&gap, |r| {
                if header.has_code() && r.peek().iter().any(|byte| *byte != 0) {
                    r.rest(("code", "68000 machine code, and the constants that lie in it."));
                }
                r.tail();
                Ok(())
            })
        });
    }
}

fn read_initial_data(r: &mut Reader) -> Result<()> {
    r.hex::<u32>(("destination", "Where among the variables these bytes are copied to."))?;
    let len = r.u32("size")? as usize;
    r.skip("bytes", len)
}

/// Two lists of the variables that hold an address, which the loader adjusts. A run of no entries ends each.
fn read_relocations(r: &mut Reader) -> Result<()> {
    ["to_code", "to_data"].into_iter().try_for_each(|list| {
        r.deferred(list, |r| {
            for index in 0usize.. {
                let count = r.group(index, |r| {
                    r.u16(("high_word", "The upper half of each offset in this run."))?;
                    let count = usize::from(r.u16("count")?);
                    r.values::<Hex<u16>>("low_words", count)?;
                    Ok(count)
                })?;
                if count == 0 {
                    break;
                }
            }
            Ok(())
        })
    })
}

/// What follows the last module. A ROM image is filled up with ones.
pub fn read_filler(r: &mut Reader, filler: &Span) -> Result<()> {
    if filler.len > 0 {
        let is_blank = |block: Span| block.read().map(|it| it.iter().all(|byte| matches!(byte, 0 | 0xFF)));
        let has_more = filler.blocks(1 << 20).map(is_blank).find(|it| !matches!(it, Ok(true))).transpose()?;
        let label = if has_more.is_some() { "unknown_tail" } else { "padding" };
        r.add(Field::opaque(label, filler.clone()));
    }
    Ok(())
}
