//! Storing a file of another length in the sectors that it has.

use super::file::{File, Stored};
use crate::bytes::{Error, Layer, Patches, Result};
use crate::formats::kit::rebuild::no_room;
use crate::formats::platforms::cd::sector::{FORM_1_BYTES, FORM_2_BYTES, Subheader};
use crate::formats::platforms::cd::volume::Standard;

/// In a directory record. ISO 9660 has the size in both byte orders, and the Green Book only in the second.
const SIZE_AT: u64 = 10;
/// From the start of a sector's user data, in both copies of its subheader.
const SUBMODES_BEFORE: [u64; 2] = [6, 2];

/// `new` is the file's layer. Sectors that it no longer needs are emptied.
pub fn store(extents: &[File], new: &Layer, standard: Standard, patches: &mut Patches) -> Result<()> {
    let File { record, stored, .. } = &extents[0];
    let (sectors, user_bytes) = match (stored, extents.len()) {
        (Stored::Plain(sectors), 1) => (sectors, FORM_1_BYTES),
        (Stored::Library(sectors), 1) => (sectors, FORM_2_BYTES),
        (Stored::Nothing, _) => return Err(no_room(&record.name, new.len(), "it has, with no sectors")),
        _ => {
            let (name, old) = (&record.name, new.origins().iter().map(|it| it.len).sum::<u64>());
            let message = format!(
                "{name} is stored as whole sectors or in several extents, and must keep its {old} bytes"
            );
            return Err(Error::limit("edit.no_room", format!("{message}; it has {}", new.len())));
        }
    };
    let (mut bytes, room) = (new.read_whole()?, sectors.len() * user_bytes);
    if bytes.len() > room {
        return Err(no_room(
            &record.name,
            (bytes.len() - room) as u64,
            format_args!("its {} sectors hold", sectors.len()),
        ));
    }
    patches.settle(new);
    bytes.resize(room, 0);
    for (index, payload) in bytes.chunks(user_bytes).enumerate() {
        patches.update(&sectors.user_data(index, user_bytes), payload.to_vec())?;
    }
    // The directory counts a library in whole sectors, so that keeps them all.
    if let Stored::Library(_) = stored {
        return Ok(());
    }
    let size = new.len() as u32;
    if standard == Standard::Iso9660 {
        patches.mend(&record.span.after(SIZE_AT), size.to_le_bytes().to_vec())?;
    }
    patches.mend(&record.span.after(SIZE_AT + 4), size.to_be_bytes().to_vec())?;
    let last = (new.len() as usize).div_ceil(user_bytes).saturating_sub(1);
    let ends = sectors.subheader(last).zip(sectors.subheader(sectors.len().saturating_sub(1)));
    if let Some((new_last, old_last)) = ends.filter(|_| sectors.layout.has_subheader()) {
        let submode =
            new_last.submode | old_last.submode & (Subheader::END_OF_RECORD | Subheader::END_OF_FILE);
        let data = sectors.user_data(last, 0);
        SUBMODES_BEFORE
            .iter()
            .try_for_each(|it| patches.mend(&data.layer.span(data.start - it, 1), vec![submode]))?;
    }
    Ok(())
}
