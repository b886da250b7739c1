//! Handing freed memory back to the system. mimalloc would keep it for some seconds, and for good in an idle window.

use crate::library::memory;

/// For a program whose global allocator is mimalloc.
pub fn install() {
    // By default it returns only whole huge pages. Few of those are wholly free, so little would be returned.
    const SMALLEST_KIB: std::ffi::c_long = 64;
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_min_size, SMALLEST_KIB);
    memory::on_release(|| mimalloc::collect(true));
}
