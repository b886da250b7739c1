//! Gives the Windows program its icon, its manifest and a larger stack.

use std::env;

const ICON: &str = "assets/windows/icon.ico";
const MANIFEST: &str = "assets/windows/assetscope.manifest";

/// What the main thread has on Linux and macOS, and what the limits on nesting assume. Windows gives 1 MiB.
const STACK_BYTES: usize = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=assets/windows");
    if env::var_os("CARGO_CFG_WINDOWS").is_none() {
        return;
    }
    let is_msvc = env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|it| it == "msvc");
    println!("cargo::rustc-link-arg-bins={}{STACK_BYTES}", if is_msvc { "/STACK:" } else { "-Wl,--stack," });

    let mut resources = winresource::WindowsResource::new();
    // The program works without them, and not every toolchain has a resource compiler.
    if let Err(error) = resources.set_icon(ICON).set_manifest_file(MANIFEST).compile_for("assetscope") {
        println!("cargo::warning=the program gets no icon or manifest: {error}");
    }
}
