//! Cutting a file into its documents, which can then be parsed in any order.

use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;

use super::limits::MAX_DOCUMENTS;
use super::{Parsed, SyntaxError, fast, full, json};
use crate::document::Span;

/// One document's share of a file.
pub(crate) struct Piece {
    pub span: Span,
    /// JSON has to be parsed to find its end, and a bad separator is known at once.
    ready: Option<Box<Result<Parsed, SyntaxError>>>,
}

impl Piece {
    fn ready(span: Span, result: Result<Parsed, SyntaxError>) -> Piece {
        Piece { span, ready: Some(Box::new(result)) }
    }

    /// An empty or null document gives nothing.
    pub fn parse(self, text: &Arc<String>) -> Result<Option<Parsed>, SyntaxError> {
        match self.ready {
            Some(result) => result.map(|parsed| parsed.document.root().is_set().then_some(parsed)),
            None => parse_span(text, self.span),
        }
    }
}

pub(crate) fn split(text: &Arc<String>) -> Vec<Piece> {
    let mut pieces = Vec::new();
    if !text.trim_start().starts_with('{') {
        split_yaml(text, 0, &mut pieces);
    } else {
        split_json(text, &mut pieces);
    }
    match pieces.get(MAX_DOCUMENTS) {
        Some(surplus) => {
            let error = SyntaxError::too_many_documents(surplus.span.start as usize);
            vec![Piece::ready(Span::new(0, text.len()), Err(error))]
        }
        None => pieces,
    }
}

fn split_json(text: &Arc<String>, pieces: &mut Vec<Piece>) {
    let mut start = 0;
    while json::skip_blanks(text, start) < text.len() && pieces.len() <= MAX_DOCUMENTS {
        match json::parse(text, start) {
            Ok(parsed) => {
                start = parsed.span.end as usize;
                pieces.push(Piece::ready(parsed.span, Ok(parsed)));
            }
            Err(error) => {
                return fall_back(text, start, error, pieces);
            }
        }
    }
}

/// kubectl tries YAML when the first or second value is not JSON, and reports the JSON error if that fails too.
fn fall_back(text: &Arc<String>, start: usize, error: SyntaxError, pieces: &mut Vec<Piece>) {
    let (values, mut rest) = (pieces.len(), Vec::new());
    if values <= 1 && !error.is_limit {
        let line_end = text[start..].find('\n').map(|length| start + length + 1);
        split_yaml(text, line_end.filter(|&end| text[start..end].trim().is_empty()).unwrap_or(start), &mut rest);
    }
    let looks_like_json =
        text[start..].trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'));
    match rest.first() {
        Some(first) if !looks_like_json || parse_span(text, first.span).is_ok() => pieces.append(&mut rest),
        _ => pieces.push(Piece::ready(Span::new(start, text.len()), Err(error))),
    }
}

fn split_yaml(text: &str, from: usize, pieces: &mut Vec<Piece>) {
    let bytes = text.as_bytes();
    let mut start = from;
    static SEPARATOR: LazyLock<Finder> = LazyLock::new(|| Finder::new("\n---"));
    let first = bytes[from..].starts_with(b"---").then_some(from);
    for line in first.into_iter().chain(SEPARATOR.find_iter(&bytes[from..]).map(|newline| from + newline + 1)) {
        let end = memchr::memchr(b'\n', &bytes[line..]).map_or(text.len(), |length| line + length + 1);
        let rest = &text[line + 3..end];
        // kubectl leaves a separator in the text when nothing came before it, and YAML takes `---#` for a word.
        if line == start && rest.starts_with('#') {
            continue;
        }
        if pieces.len() > MAX_DOCUMENTS {
            return;
        }
        if line > start {
            pieces.push(Piece { span: Span::new(start, line), ready: None });
        }
        if !rest.trim().is_empty() && !rest.trim().starts_with('#') {
            let message =
                "kubectl takes a line that starts with `---` for a separator, and allows only a comment after it";
            let error = SyntaxError::new(
                line,
                message,
                "leave `---` alone on its line, or indent the line if it is part of a value",
            );
            let error = if line == start { error.well_formed() } else { error };
            pieces.push(Piece::ready(Span::new(line, end), Err(error)));
        }
        start = end;
    }
    if start < text.len() {
        pieces.push(Piece { span: Span::new(start, text.len()), ready: None });
    }
}

/// Reads the YAML document in `span` of `text`. An empty or null one gives nothing.
pub(crate) fn parse_span(text: &Arc<String>, span: Span) -> Result<Option<Parsed>, SyntaxError> {
    let parsed = fast::parse(text, span)?.map_or_else(|| full::parse(text, span), |parsed| Ok(Some(parsed)))?;
    Ok(parsed.filter(|parsed| parsed.document.root().is_set() || parsed.ignored.is_some()))
}
