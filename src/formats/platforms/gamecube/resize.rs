//! Storing files of another length: where they lie if the next file leaves room, or else in the first gap that does.

use std::ops::Range;

use super::{Contents, File};
use crate::bytes::{Layer, Patches, Ranges, Result};
use crate::formats::Context;
use crate::formats::kit::rebuild::no_room;

/// Streamed sound must start on a multiple of this, and any file may.
const ALIGNMENT: u64 = 32 << 10;
/// In an entry of the file table. The size follows it.
const OFFSET_AT: u64 = 4;

pub fn store(contents: &Contents, disc: &Layer, cx: &mut Context, patches: &mut Patches) -> Result<()> {
    let mut places: Vec<Range<u64>> = contents.files.iter().map(|file| file.span.range()).collect();
    for (index, File { name, span, entry, .. }) in contents.files.iter().enumerate() {
        let new = span.to_layer(name);
        let Some(entry) = entry.as_ref().filter(|_| patches.is_pending(&new)) else { continue };
        places[index] = 0..0;
        let used: Ranges =
            places.iter().cloned().chain(contents.structures.iter().map(|it| it.range())).collect();
        let room_at = |start: u64| {
            used.within(start..disc.len()).next().map_or(disc.len(), |it| it.start).saturating_sub(start)
        };
        let starts =
            || [span.start].into_iter().chain(used.iter().map(|range| range.end.next_multiple_of(ALIGNMENT)));
        let Some(start) = starts().find(|start| room_at(*start) >= new.len()) else {
            let over = new.len() - starts().map(room_at).max().unwrap_or(0);
            return Err(no_room(name, over, "the largest free stretch of the disc"));
        };
        if start != span.start {
            cx.fact(name.to_owned(), format_args!("moved to {start:#X}, where there is room"));
        }
        places[index] = start..start + new.len();
        patches.settle(&new);
        patches.update(&disc.span(start, 0), new.read_whole()?)?;
        patches.update(
            &entry.after(OFFSET_AT),
            [start, new.len()].map(|it| (it as u32).to_be_bytes()).concat(),
        )?;
    }
    Ok(())
}
