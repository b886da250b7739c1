//! Writing a library back: the members that changed, and the tables around them.

use super::index::{Header, Index, RECORD_BYTES};
use crate::bytes::{Patches, Reader, Result};
use crate::formats::kit::rebuild::{Splices, set_u32};

const LIBRARY_SIZE_AT: u64 = 12;
/// In the records of groups and of members alike.
const SIZE_AT: u64 = 4;
const OFFSET_AT: u64 = 8;

/// A library on a disc is padded to whole sectors. It grows into that padding first.
pub fn write_back(index: &Index, patches: &mut Patches) -> Result<()> {
    let (library, mut splices) = (&index.bytes, Splices::default());
    for member in index.members() {
        let content = index.content(member);
        if patches.is_pending(&content) {
            member.check_extent()?;
            let plain = content.read_whole()?;
            let mut stored = if member.record.is_compressed() { index.scheme.pack(&plain) } else { plain };
            stored.resize(stored.len().next_multiple_of(2), 0);
            splices.add(member.stored.range(), stored);
        }
    }
    if splices.is_empty() {
        return Ok(());
    }
    let old_size = Reader::quietly(&library.span(0, RECORD_BYTES), |r| {
        r.set_endian(index.endian);
        Header::read(r).map(|header| header.size)
    })?;
    let (mut file, size) = (splices.apply(&library.read_whole()?)?, splices.moved(old_size));
    let mut set = |at: u64, value: u64| set_u32(&mut file, at, value, index.endian);
    set(LIBRARY_SIZE_AT, size)?;
    for (group, record) in index.groups.iter().zip((1..).map(|number| number * RECORD_BYTES)) {
        let (table, end) = (group.record.table(library), splices.moved(group.record.extent(library).end()));
        let start = splices.moved(table.start);
        set(record + SIZE_AT, end - start - table.len)?;
        set(record + OFFSET_AT, start)?;
        for (member, record) in group.members.iter().zip((start..).step_by(RECORD_BYTES as usize)) {
            let content = index.content(member);
            let is_changed = patches.is_pending(&content);
            set(record + SIZE_AT, if is_changed { content.len() } else { member.record.size })?;
            set(record + OFFSET_AT, splices.start_of(&member.stored.range()))?;
        }
    }
    if old_size < library.len() {
        file.resize(size.max(library.len()) as usize, 0);
    }
    patches.replace(library, file)
}
