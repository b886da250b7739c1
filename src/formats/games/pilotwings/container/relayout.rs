//! Writing a file system back once files have changed their sizes: the files, the table, and room for both.
//!
//! Sources:
//! - roto-n64's research, for where the code holds the address of the music: <https://github.com/roto-n64/pw64>

use super::form::{Stored, Tag, tag_text};
use super::table::{ENTRY_BYTES, Layout, NO_FILE};
use crate::bytes::{Endian, Error, Layer, Patches, Result};
use crate::formats::Context;
use crate::formats::kit::rebuild::{Splices, no_room, set_u32};

/// The game reads these in place, and would hang on a compressed chunk.
const NEVER_PACKED: [&Tag; 5] = [b"UVEN", b"UVLV", b"UVTR", b"UVTP", b"UVSQ"];
/// What follows the files starts on a multiple of this, and its samples rely on that.
const AUDIO_ALIGNMENT: usize = 16;
/// In the US release, the `lui` and `addiu` that make each address in the audio: three times that of the
/// sequences, then the instruments', then twice the samples'.
const AUDIO_ADDRESSES: [(usize, usize); 6] = [
    (0x49B4, 0x49B8),
    (0x49FC, 0x4A04),
    (0x4A18, 0x4A1C),
    (0x5508, 0x5510),
    (0x550C, 0x5518),
    (0x5550, 0x5554),
];
/// The end of the files, which is only printed.
const PRINTED_ADDRESS: (usize, usize) = (0x2F1A8, 0x2F1AC);

/// `stored` has the table, if there is one, and then the files. A cartridge keeps its length.
pub fn write_back(
    bytes: &Layer,
    layout: &Layout,
    stored: &[&Stored],
    is_cartridge: bool,
    cx: &mut Context,
    patches: &mut Patches,
) -> Result<()> {
    let (table, files) = stored.split_at(layout.table.iter().len());
    let (mut splices, mut sizes) = (Splices::default(), Vec::new());
    for (file, stored) in layout.files.iter().zip(files) {
        let is_resized = patches.is_pending(&stored.layer);
        if is_resized {
            require_loadable(stored, file.file_type)?;
            splices.add(file.span.range(), stored.layer.read_whole()?);
        }
        sizes.push(is_resized.then(|| stored.layer.len()));
    }
    let mut rom = bytes.read_whole()?;
    let (Some(first), Some(last), true) = (layout.files.first(), layout.files.last(), is_cartridge) else {
        return patches.replace(bytes, splices.apply(&rom)?);
    };
    let old_end = last.span.end() as usize;
    let mut new = splices.apply(rom.get(..old_end).unwrap_or(&rom))?;
    if let (Some(old), [table]) = (&layout.table, table) {
        let mut table = resized(table, &sizes, patches)?;
        if let Some(over @ 1..) = (old.start + table.len() as u64).checked_sub(first.span.start) {
            return Err(no_room("the file table", over, "lie between its start and the first file"));
        }
        table.resize(table.len().max(old.len as usize), 0);
        new[old.start as usize..][..table.len()].copy_from_slice(&table);
    }
    new.resize(new.len().max(old_end), 0);
    let shift = make_room(&mut rom, old_end, new.len())?;
    rom[..new.len()].copy_from_slice(&new);
    if shift > 0 {
        for place in AUDIO_ADDRESSES.into_iter().chain([PRINTED_ADDRESS]) {
            address_at(&rom, place).inspect(|address| set_address(&mut rom, place, address + shift));
        }
        cx.fact(
            "Audio",
            format_args!("moved by {shift} bytes to make room, and the code's addresses with it"),
        );
    }
    patches.replace(bytes, rom)
}

fn require_loadable(stored: &Stored, file_type: Tag) -> Result<()> {
    let fault = if !stored.layer.len().is_multiple_of(2) {
        format!("its length, {}, is odd", stored.layer.len())
    } else if NEVER_PACKED.contains(&&file_type) && stored.chunks().any(|chunk| chunk.is_packed()) {
        format!("a {} file must not be compressed", tag_text(file_type))
    } else {
        return Ok(());
    };
    Err(Error::usage(format!("the game could not load {}: {fault}", stored.layer.name())))
}

/// The table, with the sizes that have changed.
fn resized(table: &Stored, sizes: &[Option<u64>], patches: &Patches) -> Result<Vec<u8>> {
    let chunk =
        table.chunks().filter(|chunk| chunk.tag == *b"TABL").last().ok_or_else(|| table.lacks(b"TABL"))?;
    let mut entries = chunk.payload().read()?.to_vec();
    let of_files = entries.chunks_exact_mut(ENTRY_BYTES).filter(|entry| !entry.starts_with(&NO_FILE));
    for (entry, size) in of_files.zip(sizes) {
        size.map_or(Ok(()), |size| set_u32(entry, 4, size, Endian::Big))?;
    }
    table.spliced(&table.changed_chunks(patches, |it| (it.stored == chunk.stored).then(|| entries.clone()))?)
}

/// Frees the ROM up to `wanted`, and gives how far the audio had to move for that.
fn make_room(rom: &mut [u8], files_end: usize, wanted: usize) -> Result<usize> {
    let is_filler = |byte: &&u8| matches!(byte, 0 | 0xFF);
    let audio = audio_start(rom).filter(|start| (files_end..rom.len()).contains(start));
    let free_end =
        audio.unwrap_or_else(|| match files_end + rom[files_end..].iter().take_while(is_filler).count() {
            end if end == rom.len() => end,
            end => files_end.max(end - end % AUDIO_ALIGNMENT),
        });
    let Some(over @ 1..) = wanted.checked_sub(free_end) else { return Ok(0) };
    let Some(audio) = audio else {
        let room = if free_end == rom.len() {
            "the ROM has left".to_owned()
        } else {
            format!("lie before the data at {free_end:#X}, which can only be moved in the US release")
        };
        return Err(no_room("the file system", over as u64, room));
    };
    let (shift, filler) = (over.next_multiple_of(AUDIO_ALIGNMENT), rom.last().filter(is_filler).copied());
    let spare = rom[audio..].iter().rev().take_while(|byte| Some(**byte) == filler).count();
    if shift > spare {
        return Err(no_room("the file system", (shift - spare) as u64, "the ROM has left after its audio"));
    }
    rom.copy_within(audio..rom.len() - shift, audio + shift);
    rom[audio..audio + shift].fill(0);
    Ok(shift)
}

/// Where the code says that the audio starts, if it is the US release's code.
fn audio_start(rom: &[u8]) -> Option<usize> {
    let [first, second, third, instruments, end, samples] =
        AUDIO_ADDRESSES.map(|place| address_at(rom, place));
    let is_consistent =
        first == second && first == third && first < instruments && instruments < end && end == samples;
    first.filter(|_| is_consistent)
}

fn address_at(rom: &[u8], (high, low): (usize, usize)) -> Option<usize> {
    const LUI: u8 = 0x0F;
    const ADDIU: u8 = 0x09;
    let operand = |at: usize, opcode: u8| match *rom.get(at..at + 4)? {
        [first, _, high, low] if first >> 2 == opcode => Some([high, low]),
        _ => None,
    };
    let (high, low) = (u16::from_be_bytes(operand(high, LUI)?), i16::from_be_bytes(operand(low, ADDIU)?));
    (usize::from(high) << 16).checked_add_signed(low.into())
}

/// `addiu` extends the sign of the lower half, which the upper half makes up for.
fn set_address(rom: &mut [u8], (high, low): (usize, usize), address: usize) {
    for (at, half) in [(high, (address + 0x8000) >> 16), (low, address)] {
        rom[at + 2..at + 4].copy_from_slice(&(half as u16).to_be_bytes());
    }
}
