//! Results to standard output; progress and messages to standard error.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::LazyLock;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use crate::bytes::{Error, Problem, Result};
use crate::jobs::Progress;
use crate::library::Node;

/// Also how long work may take before a bar appears.
const REDRAW: Duration = Duration::from_millis(200);

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Buffered standard output. When its reader goes away, the program ends quietly with the status so far.
///
/// Text and JSON are made unable to steer a terminal. Only what goes through [`Write`] is passed on as it is.
pub struct Stdout(BufWriter<Pipe>);

struct Pipe {
    has_failed: bool,
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut out = io::stdout().lock();
        match BARS.suspend(|| out.write_all(bytes).and_then(|()| out.flush())) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                std::process::exit(self.has_failed.into())
            }
            result => result.map(|()| bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// JSON need not escape the control characters from U+007F on, but terminals obey them.
struct EscapingJson;

impl serde_json::ser::Formatter for EscapingJson {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, text: &str) -> io::Result<()> {
        write_escaped(writer, text, |writer, letter| write!(writer, "\\u{:04x}", u32::from(letter)))
    }
}

/// Writes `text`, leaving its control characters to `escape`.
fn write_escaped<W: ?Sized + Write>(
    writer: &mut W,
    mut text: &str,
    escape: impl Fn(&mut W, char) -> io::Result<()>,
) -> io::Result<()> {
    while let Some((at, letter)) = text.char_indices().find(|(_, letter)| letter.is_control()) {
        writer.write_all(&text.as_bytes()[..at])?;
        escape(writer, letter)?;
        text = &text[at + letter.len_utf8()..];
    }
    writer.write_all(text.as_bytes())
}

impl Stdout {
    pub fn new() -> Self {
        Self(BufWriter::new(Pipe { has_failed: false }))
    }

    /// What `writeln!` calls. Of the control characters, only line feeds and tabs stay as they are.
    pub fn write_fmt(&mut self, text: fmt::Arguments) -> Result<()> {
        Ok(write_escaped(&mut self.0, &text.to_string(), |out, letter| match letter {
            '\n' | '\t' => write!(out, "{letter}"),
            _ => write!(out, "{}", letter.escape_default()),
        })?)
    }

    /// One value on one line.
    pub fn json(&mut self, value: &impl serde::Serialize) -> Result<()> {
        let mut serializer = serde_json::Serializer::with_formatter(&mut self.0, EscapingJson);
        value.serialize(&mut serializer).map_err(|error| Error::io("standard output", error))?;
        writeln!(self)
    }

    /// Makes the exit status 1. Call it before printing what failed, since the reader may leave at any line.
    pub fn fail_if(&mut self, has_failed: bool) {
        self.0.get_mut().has_failed |= has_failed;
    }

    /// Flushes, so that a full disk is reported, and gives the exit status.
    pub fn finish(mut self, has_failed: bool) -> Result<ExitCode> {
        self.fail_if(has_failed);
        self.0.flush()?;
        Ok(ExitCode::from(u8::from(self.0.get_ref().has_failed)))
    }

    /// For `-o -`, which writes a file's bytes.
    pub fn for_file() -> Result<Self> {
        match io::stdout().is_terminal() {
            true => Err(Error::usage("standard output is a terminal; pipe or redirect it, or name a file")),
            false => Ok(Self::new()),
        }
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

/// Whether the name of an output stands for standard output.
pub fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Prints a node's problems to standard error, and says whether there were any.
pub fn report<'a>(node: &Node, problems: impl IntoIterator<Item = &'a Problem>) -> bool {
    let print = |problem: &&Problem| warn(format_args!("{}: {}", node.address(), problem.with_code()));
    problems.into_iter().inspect(print).count() > 0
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
