//! Writing an archive: around members that changed their length, or anew from a folder.

use super::{
    ALIGNMENT, Archive, Directory, HEADER_BYTES, LENGTH_AT, ROW_BYTES, SIGNATURE, TGX_MAGIC, path_hash,
    xor_of_words,
};
use crate::bytes::{Endian, Error, Layer, Patches, Reader, Result, limits};
use crate::formats::Context;
use crate::formats::kit::rebuild::{Splices, set_u32};

const CHECKSUM_AT: u64 = 0x10;
const TABLES_AT: u64 = 0x3C;
const PATH_BYTES: usize = 80;
/// Where the rows of the name table and of the length table hold a member's length.
const LENGTHS_AT: [u64; 2] = [0x54, 0x08];
/// What the community's packer writes in the header, and the game accepts. Its meaning is not known.
const UNKNOWN_0X04: u32 = 0x1F;
const UNKNOWN_0X18: [u8; 12] = *b"\xAA\x97\xA7\xEF\x52\x13\x83\xE1\xD7\xCD\xC1\x85";
/// 1.0.0.
const FIRST_VERSION: u32 = 1_000_000;

impl Archive {
    pub(super) fn write(&self, cx: &Context, patches: &mut Patches) -> Result<()> {
        let Ok(directory) = self.read_directory(&mut Reader::silent(&self.0)) else { return Ok(()) };
        let layers: Vec<_> =
            directory.members.iter().map(|it| Some(it.layer()).filter(|it| patches.is_pending(it))).collect();
        if layers.iter().any(Option::is_some) {
            return patches.replace(&self.0, self.rebuilt(&directory, &layers)?);
        }
        match &directory.header.checksum {
            (0, _) => Ok(()),
            (old, field) => patches.mend(field, (old ^ self.xor_of_words(cx)?).to_le_bytes().to_vec()),
        }
    }

    /// A member that has outgrown the padding after it moves the later ones by whole blocks.
    fn rebuilt(
        &self,
        Directory { header, members, .. }: &Directory,
        new: &[Option<Layer>],
    ) -> Result<Vec<u8>> {
        let (mut splices, mut slots) = (Splices::default(), Vec::new());
        let starts =
            members.iter().map(|it| it.span.start).chain(header.tables.map(|[offset, _]| offset.into()));
        for (member, new) in members.iter().zip(new) {
            let mut slot = member.span.range();
            if let Some(new) = new {
                if member.is_shared {
                    return Err(Error::usage(format!(
                        "{} shares its bytes, and so cannot change its length",
                        member.path
                    )));
                }
                // An empty member may lie where another starts.
                let is_taken = slot.is_empty()
                    && members.iter().any(|it| it.span.start == slot.start && it.span.len > 0);
                let next = starts
                    .clone()
                    .filter(|start| *start > slot.start || is_taken && *start == slot.start)
                    .min();
                slot.end = next.unwrap_or(self.0.len()).max(slot.start);
                let (mut bytes, room) = (new.read_whole()?, slot.end - slot.start);
                if slot.end < self.0.len() || member.span.end() < slot.end {
                    bytes.resize(
                        (room + new.len().saturating_sub(room).next_multiple_of(ALIGNMENT)) as usize,
                        0,
                    );
                }
                splices.add(slot.clone(), bytes);
            }
            slots.push(slot);
        }
        let mut file = splices.apply(&self.0.read_whole()?)?;
        let (len, tables) =
            (file.len() as u64, header.tables.map(|[offset, _]| splices.moved(offset.into())));
        let mut set = |at: u64, value: u64| set_u32(&mut file, at, value, Endian::Little);
        set(LENGTH_AT as u64, len)?;
        (0..).zip(tables).try_for_each(|(index, offset)| set(TABLES_AT + 8 * index, offset))?;
        for ((member, new), slot) in members.iter().zip(new).zip(&slots) {
            let row = |table: usize| tables[table] + u64::from(member.index) * ROW_BYTES[table] as u64;
            let (start, len) = new.as_ref().map_or((splices.moved(slot.start), member.span.len), |it| {
                (splices.start_of(slot), it.len())
            });
            set(row(2), start)?;
            set(row(2) + 4, start + len)?;
            if new.is_some() {
                set(splices.moved(member.row.start) + LENGTHS_AT[0], len)?;
                (member.index < header.tables[1][1]).then(|| set(row(1) + LENGTHS_AT[1], len)).transpose()?;
            }
        }
        Ok(file)
    }
}

/// A mod of these files, in the order of their hashes, by which the game looks them up.
pub fn pack(files: &[(String, Layer)]) -> Result<Vec<u8>> {
    let mut members: Vec<_> = files.iter().map(|(path, bytes)| (path.replace('/', "\\"), bytes)).collect();
    if let Some((path, _)) = members.iter().find(|(path, _)| !path.is_ascii() || path.len() >= PATH_BYTES) {
        return Err(Error::usage(format!(
            "{path:?} cannot be packed: a path takes at most {} ASCII letters",
            PATH_BYTES - 1
        )));
    }
    members.sort_by_cached_key(|(path, _)| (path_hash(path), path.to_ascii_uppercase()));
    if let Some([(first, _), (second, _)]) =
        members.array_windows().find(|[a, b]| a.0.eq_ignore_ascii_case(&b.0))
    {
        return Err(Error::usage(format!("{first:?} and {second:?} would be one file to the game")));
    }
    limits::REBUILT_BYTES.check(members.iter().map(|(_, bytes)| bytes.len() + ALIGNMENT + 256).sum())?;
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    let count = members.len() as u32;
    let [names, lengths, positions, end] = [0, 1, 2, 3]
        .map(|table| HEADER_BYTES as u32 + count * ROW_BYTES[..table].iter().sum::<usize>() as u32);
    let (mut file, mut tables) = (vec![0; end as usize], [const { Vec::<u8>::new() }; 3]);
    for (index, (path, bytes)) in (0..).zip(&members) {
        file.resize((file.len() + 1).next_multiple_of(ALIGNMENT as usize), 0);
        let (start, len) = (file.len() as u32, bytes.len() as u32);
        file.extend(bytes.read_whole()?);
        tables[0].extend(format!("{path:\0<PATH_BYTES$}").bytes().chain(words(&[
            path_hash(path),
            len,
            1,
            index,
            0,
            0,
        ])));
        tables[1].extend(words(&[0, 0, len, 1, index]));
        tables[2].extend(words(&[start, start + len]));
    }
    let header = [
        words(&[TGX_MAGIC, UNKNOWN_0X04, SIGNATURE, FIRST_VERSION, 0, file.len() as u32]),
        UNKNOWN_0X18.to_vec(),
        vec![0; 24],
        words(&[names, count, lengths, count, positions, count]),
        vec![0; 32],
    ];
    file[..end as usize].copy_from_slice(&[header.concat(), tables.concat()].concat());
    let checksum = xor_of_words(&file);
    set_u32(&mut file, CHECKSUM_AT, checksum.into(), Endian::Little).map(|()| file)
}
