//! Members that share bytes. Discs do so to save room, but it is also how a small file multiplies without end.

use crate::bytes::{Code, Layer, Reader, Result, Severity, Span};
use crate::formats::{Entry, Identity};

/// What the members hold beyond the length of `archive` counts as decompressed.
pub fn charge_surplus(
    archive: &Span,
    archive_len: u64,
    member_lens: impl Iterator<Item = u64>,
) -> Result<()> {
    archive.charge_expansion(member_lens.fold(0, u64::saturating_add).saturating_sub(archive_len))
}

/// A member that covers what makes its archive one would open as that archive again, so it is not looked into.
pub fn entry(name: &str, bytes: Layer, is_closed: bool) -> Entry {
    Entry { identity: is_closed.then(Identity::unknown), ..Entry::file(name, bytes) }
}

/// Says why an [`entry`] is closed. `record` is what lists it.
pub fn report(r: &mut Reader, code: Code, record: &Span, name: &str, covered: &str) {
    let message = format!("{name:?} overlaps {covered}, and opens only as bytes");
    r.report(code, Severity::Warning, Some(record.clone()), message);
}
