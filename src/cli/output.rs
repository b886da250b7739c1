//! Results to standard output; progress and messages to standard error.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use crate::bytes::{Error, Result};
use crate::jobs::Progress;

/// Also how long work may take before a bar appears.
const REDRAW: Duration = Duration::from_millis(200);

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Buffered standard output. When its reader goes away, the program ends quietly.
pub struct Stdout(BufWriter<Pipe>);

struct Pipe;

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut out = io::stdout().lock();
        match BARS.suspend(|| out.write_all(bytes).and_then(|()| out.flush())) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
            result => result.map(|()| bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stdout {
    pub fn new() -> Self {
        Self(BufWriter::new(Pipe))
    }

    /// What `writeln!` calls.
    pub fn write_fmt(&mut self, text: fmt::Arguments) -> Result<()> {
        Ok(self.0.write_fmt(text)?)
    }

    /// One value on one line.
    pub fn json(&mut self, value: &impl serde::Serialize) -> Result<()> {
        serde_json::to_writer(&mut self.0, value).map_err(|error| Error::io("standard output", error))?;
        writeln!(self)
    }

    /// Flushes, so that a full disk is reported, and gives the exit status.
    pub fn finish(mut self, failed: bool) -> Result<ExitCode> {
        self.0.flush()?;
        Ok(status(failed))
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn status(failed: bool) -> ExitCode {
    ExitCode::from(u8::from(failed))
}

pub fn warn(message: impl Display) {
    // There is nowhere left to report a failure of standard error.
    let _ = BARS.suspend(|| writeln!(io::stderr(), "assetscope: {}", plain(&message.to_string())));
}

/// Text from a file, made unable to steer the terminal or to break a line.
pub fn plain(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() { shown.extend(letter.escape_default()) } else { shown.push(letter) }
    }
    shown
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Runs `work`, with a bar if it takes a while and standard error is a terminal.
pub fn with_progress<T>(label: &str, work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    let (running, finished) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {elapsed}");
            let bar = ProgressBar::hidden().with_message(label.to_owned());
            let bar = BARS.add(bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())));
            while finished.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
                let (done, expected) = progress.counts();
                bar.set_length(expected);
                bar.set_position(done);
            }
            bar.finish_and_clear();
        });
        let _running = running;
        work(progress)
    })
}
