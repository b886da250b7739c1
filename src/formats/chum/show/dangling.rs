//! Counting the references of a level that lead to no record.

use foldhash::HashSet;

use super::stage::Stage;
use crate::bytes::{Reader, Result, Severity};
use crate::formats::Context;
use crate::formats::chum::types::Type;

/// Follows `ids` to everything that it takes to draw them, and says how many ids on the way are missing.
pub fn report(stage: &Stage, mut ids: Vec<u32>, r: &mut Reader, cx: &mut Context) -> Result<()> {
    let (mut seen, mut dangling) = (HashSet::default(), Vec::new());
    while let Some(id) = ids.pop() {
        if id == 0 || !seen.insert(id) {
            continue;
        }
        cx.progress.check()?;
        match (stage.needs.get(&id), stage.scope.find(id)) {
            (Some(needs), _) => ids.extend(needs),
            (None, None) => dangling.push(stage.scope.label(id)),
            (None, Some(target)) if target.record.kind_of() == Some(Type::Bitmap) => {}
            (None, Some(target)) => ids.extend(target.record.load().map(|it| it.needs()).unwrap_or_default()),
        }
    }
    let (count, total) = (dangling.len(), seen.len());
    cx.fact("Dangling references", format!("{count} of {total}"));
    if let Some(first) = dangling.iter().min() {
        let message = format!(
            "{count} of the level's {total} references dangle, such as {first}, so things are white or missing. \
             Open the archive that holds them, or put it in this folder or the one above: \
             it is SPONGE for SpongeBob, and GAMEOBJ for Jimmy Neutron"
        );
        r.report(Severity::Note, None, message);
    }
    Ok(())
}
