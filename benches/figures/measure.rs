//! Timing of closures and of other programs.

use std::ffi::OsStr;
use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use crate::Result;

const LEAST_RUNS: usize = 3;
const LEAST_TIME: Duration = Duration::from_secs(1);

/// The seconds that `work` takes.
pub fn time<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    black_box(work()?);
    Ok(start.elapsed().as_secs_f64())
}

/// The least result of each trial. They take turns, so that a busy spell of the machine costs them alike.
pub fn best<const N: usize>(trials: [&dyn Fn() -> Result<f64>; N]) -> Result<[f64; N]> {
    let (start, mut least, mut runs) = (Instant::now(), [f64::INFINITY; N], 0);
    while runs < LEAST_RUNS || start.elapsed() < LEAST_TIME {
        for (least, trial) in least.iter_mut().zip(trials) {
            *least = least.min(trial()?);
        }
        runs += 1;
    }
    Ok(least)
}

/// A pool of one thread, for a fair race with a peer that has no more.
pub fn one_thread() -> Result<rayon::ThreadPool> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(1).build()?)
}

pub fn address(path: &Path) -> Result<&str> {
    Ok(path.to_str().ok_or("the path is not UTF-8")?)
}

pub fn command(program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null());
    command
}

pub fn assetscope(arguments: &[&str]) -> Command {
    command(env!("CARGO_BIN_EXE_assetscope"), arguments)
}

/// This benchmark, started again.
pub fn child(arguments: &[&str]) -> Result<Command> {
    Ok(command(std::env::current_exe()?, arguments))
}

/// What a command printed. It has to succeed.
pub fn output(command: &mut Command) -> Result<Output> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(
            format!("{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr)).into()
        );
    }
    Ok(output)
}

/// The seconds from a command's start to its end, with its output thrown away.
pub fn time_command(command: &mut Command) -> Result<f64> {
    time(|| output(command.stdout(Stdio::null())))
}

/// The most megabytes that a command holds in memory, according to GNU `time`.
pub fn peak_megabytes(measured: &Command) -> Result<f64> {
    let mut time = command("time", &["--format=%M"]);
    time.arg(measured.get_program()).args(measured.get_args());
    Ok(megabytes(last_number(&output(&mut time)?.stderr)?))
}

pub fn megabytes(kibibytes: f64) -> f64 {
    kibibytes * 1024.0 / 1e6
}

/// The seconds that a peer says it took, which leaves out the start of its interpreter.
pub fn time_peer(peer: &str, input: &Path) -> Result<f64> {
    let mut words = peer.split_whitespace();
    let program = words.next().ok_or("the peer's command is empty")?;
    last_number(&output(command(program, &[]).args(words).arg(input))?.stdout)
}

fn last_number(printed: &[u8]) -> Result<f64> {
    Ok(str::from_utf8(printed)?.lines().next_back().unwrap_or_default().trim().parse()?)
}
