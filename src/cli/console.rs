//! Keeping a console from staying open behind the window on Windows.
//!
//! The program is a console program there, since only then do shells wait for its output and its exit status.
//! Before Windows 11 24H2, which heeds the manifest, a double-click opens a console for such a program.

use std::io::{self, IsTerminal};
use std::os::windows::process::CommandExt;
use std::process::{Command, Stdio};

/// The flag of `CreateProcess` for a process with no console.
const DETACHED_PROCESS: u32 = 0x8;

/// Starts the program again without a console, if it has one. Gives whether this process can then end.
pub fn leave() -> bool {
    let start = |program| {
        let mut command = Command::new(program);
        command.args(std::env::args_os().skip(1)).creation_flags(DETACHED_PROCESS);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    };
    io::stderr().is_terminal() && std::env::current_exe().and_then(start).is_ok()
}
