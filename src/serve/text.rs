//! Users' text in the servers' answers.

/// Text that is safe in a header and on a terminal.
pub(super) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
