//! Keeping a Secret's values out of the server's errors, which end up in terminals and CI logs.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value as Json;

use crate::document::encode_base64;

const REDACTED: &str = "[redacted]";
/// A shorter value is only taken out where it stands as a word. Else `a` would leave no message readable.
const DISTINCTIVE: usize = 6;

/// The server quotes a patch that it cannot decode, or the whole patched Secret, with values that we never saw.
static QUOTED_OBJECT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(Invalid value: )"(?:map\[|\{|\[\{)(?:[^"\\]|\\.)*""#).expect("the pattern is valid")
});

pub(super) struct Redactor {
    /// Every way in which a value might be written, the longest first.
    spellings: Vec<String>,
}

impl Redactor {
    pub fn new(values: &[Vec<u8>]) -> Redactor {
        let mut spellings = Vec::new();
        for value in values {
            // As JSON has bytes, and as Go prints them.
            spellings.extend([encode_base64(value), format!("{value:?}").replace(',', "")]);
            let text = String::from_utf8_lossy(value);
            // A message may quote one line of a file, or stop at the first line break.
            let lines = text.lines().map(str::trim).filter(|line| line.len() >= DISTINCTIVE);
            for text in lines.chain([text.trim()]) {
                let once = escaped(text);
                let for_html = once.replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026");
                spellings.extend([text.to_owned(), escaped(&once), escaped(&for_html), once, for_html]);
            }
        }
        spellings.retain(|spelling| !matches!(spelling.as_str(), "" | "[]"));
        spellings.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        spellings.dedup();
        Redactor { spellings }
    }

    pub fn text(&self, text: &str) -> String {
        let mut text = QUOTED_OBJECT.replace_all(text, format!("${{1}}\"{REDACTED}\"")).into_owned();
        for spelling in &self.spellings {
            if spelling.len() <= text.len() && text.contains(spelling) {
                text = remove(&text, spelling);
            }
        }
        text
    }

    /// An error's body. Of a Status, the code and the reasons, which a client acts on, are left as they are.
    pub fn body(&self, body: &[u8]) -> Vec<u8> {
        let status = serde_json::from_slice::<Json>(body).ok().filter(|json| json["kind"] == "Status");
        let Some(mut status) = status else { return self.text(&String::from_utf8_lossy(body)).into() };
        let redact = |holder: &mut Json| {
            for name in ["message", "field"] {
                if let Some(Json::String(text)) = holder.get_mut(name) {
                    *text = self.text(text);
                }
            }
        };
        redact(&mut status);
        status.pointer_mut("/details/causes").and_then(Json::as_array_mut).into_iter().flatten().for_each(redact);
        status.to_string().into()
    }
}

/// As it would stand between quotes.
fn escaped(text: &str) -> String {
    let quoted = Json::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

fn remove(text: &str, spelling: &str) -> String {
    let (mut kept, mut from) = (String::new(), 0);
    for (start, _) in text.match_indices(spelling) {
        let end = start + spelling.len();
        let is_in_word =
            text[..start].ends_with(char::is_alphanumeric) || text[end..].starts_with(char::is_alphanumeric);
        if spelling.len() >= DISTINCTIVE || !is_in_word {
            kept.extend([&text[from..start], REDACTED]);
            from = end;
        }
    }
    kept + &text[from..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(value: &str, message: &str) -> String {
        Redactor::new(&[value.into()]).text(message)
    }

    #[test]
    fn a_value_goes_in_every_spelling() {
        let value = "pa\"ss<word\nsecond line\n";
        for spelling in [
            value.trim(),
            "second line",
            r#"pa\"ss<word\nsecond line"#,
            r#"pa\\\"ss\\u003cword\\nsecond line"#,
            &encode_base64(value.as_bytes()),
        ] {
            assert_eq!(redacted(value, &format!("x{spelling}y")), "x[redacted]y");
        }
        assert_eq!(redacted("hi", "got [104 105]"), "got [redacted]");
    }

    #[test]
    fn a_short_value_leaves_words_whole() {
        assert_eq!(redacted("al", r#"Invalid value: "al""#), r#"Invalid value: "[redacted]""#);
        assert_eq!(redacted("", "as it was []"), "as it was []");
    }

    #[test]
    fn a_quoted_object_goes_whatever_it_holds() {
        let message = r#"patch: Invalid value: "{\"data\":{\"a\":\"b3RoZXI=\"}}": unknown field "dta""#;
        assert_eq!(redacted("", message), r#"patch: Invalid value: "[redacted]": unknown field "dta""#);
    }
}
