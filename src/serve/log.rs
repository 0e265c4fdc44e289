//! Logs, as one JSON object a line. JSON's escaping keeps a user's text from forging a line or driving a terminal.

use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use chrono::{DateTime, SecondsFormat, Utc};
use serde::Serialize;

use crate::sync::lock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Info,
    Warn,
}

#[derive(Clone)]
pub(crate) struct Log {
    sink: Arc<Mutex<dyn Write + Send>>,
    least: Level,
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
        Log { sink: Arc::new(Mutex::new(sink)), least }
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
        let time = DateTime::<Utc>::from(SystemTime::now()).to_rfc3339_opts(SecondsFormat::Millis, true);
        let Ok(json) = serde_json::to_string(&Line { time, level, message, fields }) else { return };
        let line = without_controls(json) + "\n";
        // A log that cannot be written is no reason to stop answering.
        let _ = lock(&self.sink).write_all(line.as_bytes());
    }
}

/// JSON allows DEL and the controls from U+0080 to U+009F raw, and a terminal acts on them.
fn without_controls(json: String) -> String {
    if !json.contains(char::is_control) {
        return json;
    }
    json.chars().map(|c| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}
