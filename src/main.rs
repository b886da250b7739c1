//! The `assetscope` program.

fn main() -> std::process::ExitCode {
    assetscope::run()
}
