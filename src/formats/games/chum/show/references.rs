//! Following references to everything that it takes to draw something.

use std::sync::Arc;

use foldhash::HashSet;

use super::loader::Loader;
use crate::bytes::cache::key;
use crate::bytes::{Reader, Result, Severity};
use crate::formats::Context;
use crate::formats::games::chum::records::Record;
use crate::formats::games::chum::types::Type;
use crate::jobs::Progress;

pub struct Followed {
    /// How many different ids were met.
    total: usize,
    /// The names of those that lead to no record.
    dangling: Vec<String>,
}

/// Damage in any record on the way is reported with whatever `r` reads.
pub fn follow(loader: &Loader, mut ids: Vec<u32>, r: &mut Reader, progress: &Progress) -> Result<Followed> {
    let (mut seen, mut dangling) = (HashSet::default(), Vec::new());
    while let Some(id) = ids.pop() {
        if id == 0 || !seen.insert(id) {
            continue;
        }
        progress.check()?;
        let Some(target) = loader.scope.find(id) else {
            dangling.push(loader.scope.label(id));
            continue;
        };
        r.depends_on(&target.record.bytes.all());
        match loader.needs.get(&id) {
            Some(needs) => ids.extend(needs),
            None if target.record.kind_of() == Some(Type::Bitmap) => {}
            None => ids.extend(needs_of(&target.record)?.iter()),
        }
    }
    Ok(Followed { total: seen.len(), dangling })
}

/// Cached, or else a check would read a mesh again for each model that has it as a part.
fn needs_of(record: &Record) -> Result<Arc<Vec<u32>>> {
    let read = || Ok(record.load().map(|payload| payload.needs()).unwrap_or_default());
    record.bytes.all().cached(&NeedsOf(record.type_id), read)
}

impl Followed {
    pub fn report_for_level(&self, r: &mut Reader, cx: &mut Context) {
        let (count, total) = (self.dangling.len(), self.total);
        cx.fact("Dangling references", format!("{count} of {total}"));
        if let Some(first) = self.dangling.iter().min() {
            let message = format!(
                "{count} of the level's {total} references dangle, such as {first}, so things are white or \
                 missing. Open the archive that holds them, or put it in this folder or the one above: it is \
                 SPONGE for SpongeBob, and GAMEOBJ for Jimmy Neutron"
            );
            r.report("chum.level.dangling", Severity::Note, None, message);
        }
    }
}

// A payload of this type.
key!(struct NeedsOf(u32) => Vec<u32>);
