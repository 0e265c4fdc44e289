//! Making users' text safe to print.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::finding::Severity;

/// Whether a terminal would act on the character, or reorder the text around it, instead of showing it.
pub(super) fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}')
}

/// The text on one line, with an escape such as `\n` or `\u{1b}` for each character that is unprintable.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    text.chars()
        .map(|c| if is_unprintable(c) { c.escape_default().to_string() } else { c.into() })
        .collect::<String>()
        .into()
}

/// "1 file", "2 files".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `error[rule]` or `warning[rule]`.
pub(super) fn heading(severity: Severity, rule: &str, color: bool) -> String {
    let heading = format!("{}[{rule}]", severity.name());
    match severity {
        _ if !color => heading,
        Severity::Error => format!("\x1b[1;31m{heading}\x1b[0m"),
        Severity::Warning => format!("\x1b[1;33m{heading}\x1b[0m"),
    }
}

/// Streams JSON in which the unprintable characters that JSON allows raw are escaped too.
pub(super) fn write_json(value: &impl serde::Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(Escaping(out), value)?;
    writeln!(out)
}

/// serde_json writes whole characters at a time.
struct Escaping<'a>(&'a mut dyn Write);

impl Write for Escaping<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().all(|&byte| byte < 0x7F) {
            return self.0.write(bytes);
        }
        for c in String::from_utf8_lossy(bytes).chars() {
            if is_unprintable(c) { write!(self.0, "\\u{:04x}", u32::from(c)) } else { write!(self.0, "{c}") }?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A JSON list whose items are made as they are written.
pub(super) struct Streamed<I>(pub I);

impl<I: Iterator<Item: serde::Serialize> + Clone> serde::Serialize for Streamed<I> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}
