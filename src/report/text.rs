//! Making users' text safe to print.

use std::borrow::Cow;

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

/// JSON in which the unprintable characters that JSON allows raw are escaped too.
pub(super) fn write_json(value: &impl serde::Serialize, out: &mut dyn std::io::Write) -> std::io::Result<()> {
    let json = serde_json::to_string_pretty(value)?;
    let mut rest = json.as_str();
    while let Some((at, c)) = rest.char_indices().find(|&(_, c)| c != '\n' && is_unprintable(c)) {
        write!(out, "{}\\u{:04x}", &rest[..at], u32::from(c))?;
        rest = &rest[at + c.len_utf8()..];
    }
    writeln!(out, "{rest}")
}
