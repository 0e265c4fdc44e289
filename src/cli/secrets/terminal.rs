//! What the secrets commands print: results on standard output, and everything else on standard error.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use super::Failure;
pub(super) use crate::report::{count, printable};

/// Writes a command's whole result at once.
pub(super) fn print(bytes: &[u8]) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        // The reader has gone, and says why itself. The status still tells that not everything arrived.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(2),
        result => result.map_err(|error| format!("cannot write to standard output: {error}").into()),
    }
}

/// One line for the user.
pub(super) fn note(line: impl AsRef<str>) {
    // With standard error gone there is nobody left to tell.
    writeln!(io::stderr(), "{}", printable(line.as_ref())).ok();
}

/// Fails with all of `problems`, if there are any. The last is the command's error, and the others are printed.
pub(super) fn fail_on(mut problems: Vec<String>) -> Result<(), Failure> {
    let Some(last) = problems.pop() else { return Ok(()) };
    problems.iter().for_each(|problem| crate::cli::complain("ksp", &printable(problem)));
    Err(printable(&last).into())
}

/// A line on the terminal that counts, once a run has taken long enough to be wondered about.
pub(super) struct Progress {
    label: String,
    /// When the line is next drawn. There is none if standard error is not a terminal.
    due: Option<Instant>,
    ticks: usize,
    is_shown: bool,
}

impl Default for Progress {
    fn default() -> Progress {
        let due = io::stderr().is_terminal().then(|| Instant::now() + Duration::from_secs(1));
        Progress { label: String::new(), due, ticks: 0, is_shown: false }
    }
}

impl Progress {
    /// Says which of how many things is being worked on. `index` counts from 0.
    pub fn start(&mut self, what: &str, index: usize, total: usize) {
        self.label = format!("{what} {} of {total}", index + 1);
    }

    /// Shows that the work goes on.
    pub fn tick(&mut self) {
        if self.label.is_empty() || self.due.is_none_or(|due| Instant::now() < due) {
            return;
        }
        (self.ticks, self.is_shown) = (self.ticks + 1, true);
        write!(io::stderr(), "\r\x1b[K{} {}", ["|", "/", "-", "\\"][self.ticks % 4], self.label).ok();
        self.due = Some(Instant::now() + Duration::from_millis(100));
    }

    pub fn clear(&mut self) {
        if std::mem::take(&mut self.is_shown) {
            write!(io::stderr(), "\r\x1b[K").ok();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
