//! The `assetscope` program.

/// Decoding makes many short-lived buffers on many threads, and the system's allocator took half its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    assetscope::run()
}
