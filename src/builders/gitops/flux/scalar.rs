//! Flux fills in variables in an object's YAML text, and parses that again. This does the same for one string.

use std::sync::Arc;

use crate::document::{Document, Span};
use crate::yaml;

/// How Go's YAML writer puts down a string that has a dollar sign in it, whatever its style was in the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    Plain,
    Single,
    Double,
    Block,
}

impl Quoting {
    pub fn of(text: &str) -> Quoting {
        let is_special = |c: char| c.is_control() && c != '\n' || c > '\u{FFFD}' || c == '\u{FEFF}';
        let starts_oddly = text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
            || ["- ", "? ", "---", "..."].iter().any(|start| text.starts_with(start));
        if text.contains(is_special) {
            Quoting::Double
        } else if text.contains('\n') {
            if text.ends_with(' ') || text.contains(" \n") { Quoting::Double } else { Quoting::Block }
        } else if starts_oddly || text.ends_with([' ', ':']) || text.contains(": ") || text.contains(" #") {
            Quoting::Single
        } else {
            Quoting::Plain
        }
    }

    /// The text in which the variables are filled in.
    pub fn write(self, text: &str) -> String {
        match self {
            Quoting::Plain | Quoting::Block => text.to_owned(),
            Quoting::Single => format!("'{}'", text.replace('\'', "''")),
            Quoting::Double => serde_json::Value::from(text).to_string(),
        }
    }

    /// The value that `written` is read back as, under a key or else as an item. Nothing if it is not YAML.
    pub fn read(self, written: &str, is_under_key: bool) -> Option<Document> {
        if self == Quoting::Block {
            return Some(Document::new(written));
        }
        let text = Arc::new(format!("{} {written}\n", if is_under_key { "k:" } else { "-" }));
        let parsed = yaml::parse_span(&text, Span::new(0, text.len())).ok()??;
        Some(Document::new(parsed.document.root().children().next()?))
    }
}
