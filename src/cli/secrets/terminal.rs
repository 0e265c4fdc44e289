//! What the secrets commands print: results on standard output, and everything else on standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::report::{Format, Report, printable};
use crate::secrets::tree::Opener;
use crate::secrets::{Failure, Observer};
use crate::sync::lock;

/// A run that has taken this long is wondered about.
const PROGRESS_AFTER: Duration = Duration::from_secs(1);
const PROGRESS_EVERY: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";
/// This many uses of the private key are felt.
const WORTH_A_REKEY: usize = 20;

/// An error in writing to standard error is ignored throughout: there is nobody left to tell.
#[derive(Default)]
pub(super) struct Terminal(Mutex<Progress>);

/// A line that counts.
#[derive(Default)]
struct Progress {
    label: String,
    /// When the line is next drawn. There is none before the work starts, or if standard error is not a terminal.
    due: Option<Instant>,
    ticks: usize,
    is_shown: bool,
}

impl Terminal {
    /// Writes a command's whole result at once. It is byte for byte, except that a terminal gets no character that
    /// it would act on.
    pub fn print(&self, bytes: &[u8]) -> Result<(), Failure> {
        self.clear();
        let mut out = io::stdout().lock();
        let shown = out.is_terminal().then(|| for_reading(bytes)).filter(|shown| shown.as_bytes() != bytes);
        if shown.is_some() {
            self.warn("what a terminal cannot show is escaped; a file or a pipe gets it as it is");
        }
        match out.write_all(shown.as_ref().map_or(bytes, String::as_bytes)).and_then(|()| out.flush()) {
            // The reader has gone, and says why itself. The status still tells that not everything arrived.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(2),
            result => result.map_err(|error| format!("cannot write to standard output: {error}").into()),
        }
    }

    /// Prints the findings, if there are any.
    pub fn tell(&self, report: &Report, format: Format, color: bool) {
        if !report.diagnostics.is_empty() {
            self.clear();
            let mut out = io::BufWriter::new(io::stderr().lock());
            report.write(format, color, &mut out).and_then(|()| out.flush()).ok();
        }
    }

    /// Tells someone who has waited for the private key how to wait less.
    pub fn advise_rekey(&self, opener: &Opener) {
        let uses = opener.key_uses();
        if uses >= WORTH_A_REKEY && io::stderr().is_terminal() {
            let advice = "after `ksp rekey`, once for each set of recipients";
            self.note(&format!("this used your private key {uses} times; {advice}"));
        }
    }

    fn clear(&self) {
        if std::mem::take(&mut lock(&self.0).is_shown) {
            write!(io::stderr(), "{CLEAR_LINE}").ok();
        }
    }
}

impl Observer for Terminal {
    fn note(&self, line: &str) {
        self.clear();
        writeln!(io::stderr(), "{}", printable(line)).ok();
    }

    fn start(&self, what: &str, index: usize, total: usize) {
        let mut progress = lock(&self.0);
        progress.label = format!("{what} {} of {total}", index + 1);
        if index == 0 && io::stderr().is_terminal() {
            progress.due = Some(Instant::now() + PROGRESS_AFTER);
        }
    }

    fn tick(&self) {
        const SPINNER: [char; 4] = ['|', '/', '-', '\\'];
        let mut progress = lock(&self.0);
        if progress.due.is_some_and(|due| Instant::now() >= due) {
            progress.ticks += 1;
            progress.is_shown = true;
            progress.due = Some(Instant::now() + PROGRESS_EVERY);
            write!(io::stderr(), "{CLEAR_LINE}{} {}", SPINNER[progress.ticks % SPINNER.len()], progress.label).ok();
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.clear();
    }
}

/// Tabs and line ends stay. Every other control character, and every byte that is not UTF-8, becomes an escape.
fn for_reading(bytes: &[u8]) -> String {
    let mut shown = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for piece in chunk.valid().split_inclusive(['\n', '\t']) {
            let text = piece.strip_suffix("\r\n").or(piece.strip_suffix(['\n', '\t'])).unwrap_or(piece);
            shown.extend([&*printable(text), &piece[text.len()..]]);
        }
        shown.push_str(&chunk.invalid().escape_ascii().to_string());
    }
    shown
}
