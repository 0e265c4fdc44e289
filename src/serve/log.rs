//! Logs, as one JSON object a line. JSON's escaping keeps a user's text from forging a line or driving a terminal.
//!
//! A thread of its own does the writing, so that a log which nobody reads holds up no request.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, SystemTime};

use chrono::{DateTime, SecondsFormat, Utc};
use serde::Serialize;
use serde_json::json;

/// The bytes that may wait to be written. Further lines are dropped, and counted.
const LARGEST_BACKLOG: usize = 4 << 20;
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Info,
    Warn,
}

#[derive(Clone)]
pub(crate) struct Log {
    queue: Sender<Job>,
    backlog: Arc<Backlog>,
    least: Level,
}

enum Job {
    Write(String),
    /// Answers once all that came before has been written.
    Flush(Sender<()>),
}

#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    dropped_lines: AtomicUsize,
}

#[derive(Serialize)]
struct Line<'a, Fields> {
    time: String,
    level: Level,
    message: &'a str,
    #[serde(flatten)]
    fields: Fields,
}

impl Log {
    pub fn new(sink: impl Write + Send + 'static, least: Level) -> Log {
        let ((queue, jobs), backlog) = (mpsc::channel(), Arc::<Backlog>::default());
        let shared = backlog.clone();
        // A log that cannot be written is no reason to stop answering.
        let _ = std::thread::Builder::new().name("log".into()).spawn(move || write_jobs(jobs, &shared, sink));
        Log { queue, backlog, least }
    }

    pub fn info(&self, message: &str, fields: impl Serialize) {
        self.write(Level::Info, message, fields);
    }

    pub fn warn(&self, message: &str, fields: impl Serialize) {
        self.write(Level::Warn, message, fields);
    }

    /// `fields` is a struct, a map or `()`.
    pub fn write(&self, level: Level, message: &str, fields: impl Serialize) {
        if level < self.least {
            return;
        }
        if self.backlog.bytes.load(Relaxed) >= LARGEST_BACKLOG {
            self.backlog.dropped_lines.fetch_add(1, Relaxed);
            return;
        }
        let line = line(level, message, fields);
        self.backlog.bytes.fetch_add(line.len(), Relaxed);
        let _ = self.queue.send(Job::Write(line));
    }

    /// Waits until all lines so far are written, but not for long.
    pub fn flush(&self) {
        let (done, wait) = mpsc::channel();
        let _ = self.queue.send(Job::Flush(done));
        let _ = wait.recv_timeout(FLUSH_TIMEOUT);
    }
}

fn write_jobs(jobs: Receiver<Job>, backlog: &Backlog, mut sink: impl Write) {
    for job in jobs {
        match job {
            Job::Write(text) => {
                let _ = sink.write_all(text.as_bytes());
                let has_caught_up = backlog.bytes.fetch_sub(text.len(), Relaxed) == text.len();
                if has_caught_up && let lines @ 1.. = backlog.dropped_lines.swap(0, Relaxed) {
                    let _ =
                        sink.write_all(line(Level::Warn, "log lines were dropped", json!({"lines": lines})).as_bytes());
                }
            }
            Job::Flush(done) => {
                let _ = sink.flush();
                let _ = done.send(());
            }
        }
    }
}

fn line(level: Level, message: &str, fields: impl Serialize) -> String {
    let time = DateTime::<Utc>::from(SystemTime::now()).to_rfc3339_opts(SecondsFormat::Millis, true);
    let json = serde_json::to_string(&Line { time, level, message, fields });
    json.map(|json| without_controls(json) + "\n").unwrap_or_default()
}

/// JSON allows DEL and the controls from U+0080 to U+009F raw, and a terminal acts on them.
fn without_controls(json: String) -> String {
    if !json.contains(char::is_control) {
        return json;
    }
    json.chars().map(|c| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};

    use super::*;

    #[test]
    fn lines_that_nobody_reads_are_dropped_and_counted() {
        let (reader, writer) = std::io::pipe().unwrap();
        let (log, text) = (Log::new(writer, Level::Info), "x".repeat(LARGEST_BACKLOG / 8));
        (0..11).for_each(|_| log.info(&text, ()));
        drop(log);
        let lines: Vec<String> = BufReader::new(reader).lines().map(Result::unwrap).collect();
        assert_eq!(lines.len(), 9);
        assert!(lines[8].ends_with(r#""message":"log lines were dropped","lines":3}"#), "{}", lines[8]);
    }
}
