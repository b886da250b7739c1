//! Telling the program when much memory has been freed. Only the program knows its allocator.

use std::sync::OnceLock;

static RELEASE: OnceLock<fn()> = OnceLock::new();

/// From now on, `release` is called between documents and after a file is closed.
pub fn on_release(release: fn()) {
    RELEASE.get_or_init(|| release);
}

pub(super) fn release() {
    RELEASE.get().inspect(|release| release());
}
