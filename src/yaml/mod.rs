//! Reading and writing YAML and JSON as kubectl does.
//!
//! kubectl cuts a file at its `---` lines and hands each piece to a YAML 1.1 parser, unless the file starts with `{`,
//! in which case it first tries a stream of JSON values. Here each piece goes to [`fast`], which knows the common
//! subset of YAML, and to [`full`] when that is unsure. Both give the same tree and spans.

#[cfg(any(test, fuzzing))]
pub(crate) mod agreement;
mod dialect;
pub(crate) mod edit;
mod emit;
mod encoding;
mod error;
mod expansion;
mod fast;
mod full;
mod json;
mod limits;
mod parsed;
mod scalar;
mod split;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use emit::emit;
pub(crate) use encoding::{Decoded, Encoding, decode};
pub use error::SyntaxError;
pub(crate) use limits::{MAX_BYTES, MAX_DEPTH};
pub(crate) use parsed::Parsed;
pub(crate) use scalar::{go_float, resolve};
pub(crate) use split::{Piece, parse_span, split};

use crate::document::{Document, Span};

/// A whole file.
#[derive(Debug)]
pub(crate) struct File {
    /// The content as UTF-8 without a byte order mark. Spans count from its start.
    #[cfg_attr(not(feature = "ksp"), expect(dead_code, reason = "only `ksp` writes files back"))]
    pub text: Arc<String>,
    /// The documents that are not empty or null.
    pub documents: Vec<Parsed>,
}

/// Reads a whole file, up to its first syntax error.
pub(crate) fn read(bytes: impl AsRef<[u8]>) -> Result<File, SyntaxError> {
    let bytes = bytes.as_ref();
    if bytes.len() > MAX_BYTES {
        return Err(SyntaxError::too_large());
    }
    let text = Arc::new(decode(bytes).text);
    let documents = split(&text).into_iter().filter_map(|piece| piece.parse(&text).transpose());
    let documents = documents.collect::<Result<_, _>>().map_err(|error| error.located(&text))?;
    Ok(File { text, documents })
}

/// Reads a text that is exactly one JSON value, with no fall-back to YAML.
pub(crate) fn json(text: Arc<String>) -> Result<Document, SyntaxError> {
    if text.len() > MAX_BYTES {
        return Err(SyntaxError::too_large());
    }
    let whole = json::parse(&text, 0).and_then(|parsed| match json::skip_blanks(&text, parsed.span.end as usize) {
        end if end == text.len() => Ok(parsed.document),
        rest => Err(SyntaxError::new(rest, "text follows the JSON value", "remove it")),
    });
    whole.map_err(|error| error.located(&text))
}

impl Document {
    /// Reads the documents of a YAML or JSON text as kubectl would, leaving out the empty ones.
    ///
    /// ```
    /// let documents = ksp::Document::parse("kind: Pod\n---\nkind: Service\n")?;
    /// assert_eq!(documents[1].kind(), "Service");
    /// # Ok::<(), ksp::SyntaxError>(())
    /// ```
    pub fn parse(text: &str) -> Result<Vec<Document>, SyntaxError> {
        Ok(read(text)?.documents.into_iter().map(|parsed| parsed.document).collect())
    }
}

/// The documents of a text that can be read, for where a broken one is someone else's to report.
pub(crate) fn readable(text: &Arc<String>) -> impl Iterator<Item = Parsed> {
    split(text).into_iter().filter_map(|piece| piece.parse(text).ok()?)
}

/// The trees of the [`readable`] documents.
pub(crate) fn documents(text: &Arc<String>) -> impl Iterator<Item = Document> {
    readable(text).map(|parsed| parsed.document)
}

/// Whether a text, which need not parse, has a `kind` of Secret anywhere.
pub(crate) fn mentions_secret_kind(text: &str) -> bool {
    text.match_indices("kind").any(|(at, word)| {
        let value = text[at + word.len()..].trim_start_matches(|c: char| c.is_whitespace() || "\"':".contains(c));
        value.get(..6).is_some_and(|value| value.eq_ignore_ascii_case("secret"))
    })
}

/// Whether a line of text would be read as something other than a string if it had no quotes.
pub(crate) fn is_ambiguous(text: &str) -> bool {
    if text.is_empty() || text.contains('\n') {
        return false;
    }
    let has_an_indicator = text.as_bytes().windows(2).any(|pair| matches!(pair, [b':', b' ' | b'\t'] | b" #"));
    if text.starts_with(char::is_alphanumeric) && !text.ends_with([':', ' ']) && !has_an_indicator {
        return resolve(text).is_some();
    }
    let parsed = parse_span(&Arc::new(text.to_owned()), Span::new(0, text.len()));
    parsed.is_ok_and(|parsed| parsed.is_none_or(|parsed| parsed.document.root().as_str().is_none()))
}
