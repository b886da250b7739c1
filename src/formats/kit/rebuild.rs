//! What the formats' writers share: a file with some stretches exchanged, and room in a palette.

use std::hash::Hash;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::bytes::{Endian, Error, Layer, Result};
use crate::formats::Place;

/// Stretches of a file that get other bytes, of any length. They must not overlap.
#[derive(Default)]
pub struct Splices(Vec<(Range<u64>, Vec<u8>)>);

impl Splices {
    pub fn add(&mut self, old: Range<u64>, new: Vec<u8>) {
        let position = self.0.partition_point(|(other, _)| (other.start, other.end) <= (old.start, old.end));
        self.0.insert(position, (old, new));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Where an offset of the old file ends up. It comes after whatever is inserted there.
    pub fn moved(&self, offset: u64) -> u64 {
        let before = self.0.iter().take_while(|(old, _)| old.end <= offset);
        before.fold(offset, |offset, (old, new)| offset + new.len() as u64 - (old.end - old.start))
    }

    /// Where the new bytes for the stretch `old` start.
    pub fn start_of(&self, old: &Range<u64>) -> u64 {
        let before = self.0.iter().take_while(|(other, _)| other != old && other.end <= old.start);
        before.fold(old.start, |offset, (old, new)| offset + new.len() as u64 - (old.end - old.start))
    }

    pub fn apply(&self, file: &[u8]) -> Result<Vec<u8>> {
        let (mut rebuilt, mut reached) = (Vec::with_capacity(file.len()), 0);
        for (old, new) in &self.0 {
            rebuilt.extend(file.get(reached..old.start as usize).ok_or_else(misplaced)?);
            rebuilt.extend(new);
            reached = old.end as usize;
        }
        rebuilt.extend(file.get(reached..).ok_or_else(misplaced)?);
        Ok(rebuilt)
    }
}

fn misplaced() -> Error {
    Error::damaged("edit.rebuild", "the file cannot be rebuilt, since its parts overlap or pass its end")
}

/// The files of a copy called `name`, whose partners go by its stem and keep their extensions.
pub fn with_partners(name: &str, place: &dyn Place, partners: Vec<Layer>) -> Vec<(String, Layer)> {
    let own = place.bytes().filter(|_| !partners.is_empty()).map(|bytes| (name.to_owned(), bytes.clone()));
    let renamed = |file: Layer| (format!("{}{}", stem(name), &file.name()[stem(file.name()).len()..]), file);
    own.into_iter().chain(partners.into_iter().map(renamed)).collect()
}

pub fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Stores a size or an offset of 32 bits.
pub fn set_u32(file: &mut [u8], at: u64, value: u64, endian: Endian) -> Result<()> {
    let value = u32::try_from(value)
        .map_err(|_| no_room("the file", value - u64::from(u32::MAX), "32 bits can count"))?;
    let place = file.get_mut(at as usize..).and_then(<[u8]>::first_chunk_mut).ok_or_else(misplaced)?;
    *place = if endian == Endian::Big { value.to_be_bytes() } else { value.to_le_bytes() };
    Ok(())
}

/// `room` ends the sentence "… bytes more than".
pub fn no_room(what: impl std::fmt::Display, over: u64, room: impl std::fmt::Display) -> Error {
    Error::limit(
        "edit.no_room",
        format!("there is no room for {what}: it takes {over} bytes more than {room}"),
    )
}

/// The index of each of the `wanted` colours. One that the palette lacks takes an entry that is neither
/// wanted nor `kept`, or failing that a new one, up to `capacity`.
pub fn fit_palette<C: Copy + Eq + Hash>(
    palette: &mut Vec<C>,
    capacity: usize,
    kept: &HashSet<usize>,
    wanted: impl IntoIterator<Item = C>,
) -> Result<HashMap<C, usize>> {
    let (mut indices, mut missing, mut seen) = (HashMap::default(), Vec::new(), HashSet::default());
    for colour in wanted.into_iter().filter(|colour| seen.insert(*colour)) {
        let equal = || (0..palette.len().min(capacity)).filter(|index| palette[*index] == colour);
        match equal().find(|index| kept.contains(index)).or_else(|| equal().next()) {
            Some(index) => _ = indices.insert(colour, index),
            None => missing.push(colour),
        }
    }
    let taken: HashSet<usize> = indices.values().chain(kept).copied().collect();
    let free: Vec<usize> = (0..capacity).filter(|index| !taken.contains(index)).collect();
    if let Some(over @ 1..) = missing.len().checked_sub(free.len()) {
        let needed = capacity + over;
        return Err(Error::usage(format!(
            "too many colours: the palette would need {needed}, and holds {capacity}"
        )));
    }
    for (colour, index) in missing.into_iter().zip(free) {
        palette.resize(palette.len().max(index + 1), colour);
        palette[index] = colour;
        indices.insert(colour, index);
    }
    Ok(indices)
}
